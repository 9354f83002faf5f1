//! Usage: `twin CATALOGUE WRITER SEED...`, with `KUBECONFIG` naming a test cluster whose policy
//! guards `guarded-*` in the namespace `twin`, and with the writer's program on `PATH`.
//!
//! `catalogue → history → the same operator's writes to a guarded object and its twin → oracle`
//!
//! While edits stand, the two may differ only at those edits, and each edit is shown or flagged. A
//! repeated write changes nothing. After a release and one write of the operator's, the two are equal.

mod api;
mod catalogue;
mod change;
mod dependent;
mod difference;
mod ending;
mod objects;
mod oracle;
mod place;
mod play;
mod record;
mod shrink;
mod writer;

use std::{collections::BTreeMap, env, path::Path, sync::Mutex, thread};

use anyhow::{Context, Result, bail, ensure};
use e2e_tests::engine::text;

use crate::{
    api::Api,
    catalogue::Catalogue,
    play::{Played, play},
    writer::Writer,
};

/// So many histories bring about each of these cases of dependent fields, if the catalogue is any good.
const MANY: usize = 1000;
const COMMON_CASES: [&str; 5] = [
    "limits",
    "httpGet",
    "a Service's type",
    "a mount without its volume",
    "a dropped key or object",
];

fn main() -> Result<()> {
    let [catalogue, name, seeds @ ..] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        bail!("usage: twin CATALOGUE WRITER SEED...");
    };
    let catalogue: Catalogue = e2e_tests::read_document(Path::new(catalogue))?;
    let writer = Writer::named(name).with_context(|| format!("there is no writer {name}"))?;
    let api = Api::new(Path::new(&env::var("KUBECONFIG")?))?;
    let draw = |seed| catalogue.draw(seed, writer as u64, writer.only_kind());
    let seeds: Vec<u64> = seeds.iter().map(|seed| seed.parse()).collect::<Result<_, _>>()?;
    ensure!(!seeds.is_empty(), "no seed was given");
    let is_replay = seeds.len() == 1;

    let mut all = in_slots(writer, seeds, |slot, seed| {
        Ok((seed, play(&api, writer, slot, &draw(seed)).with_context(|| format!("seed {seed}"))?))
    })?;
    all.sort_by_key(|(seed, played)| (played.steps, *seed));
    let verdict = sum_up(&all);

    let mut by_kind: BTreeMap<String, (Vec<u64>, Played)> = BTreeMap::new();
    for (seed, played) in all {
        match played.failure.as_ref().map(|failure| failure.kind.clone()) {
            Some(kind) => by_kind.entry(kind).or_insert((Vec::new(), played)).0.push(seed),
            None if is_replay => println!("    {}", played.log.join("\n    ")),
            None => {}
        }
    }
    in_slots(writer, by_kind.into_values().collect(), |slot, (seeds, mut played)| {
        let history = draw(seeds[0]);
        let kind = text(&history.object["kind"]).to_owned();
        // With a program, it takes minutes.
        if is_replay || !writer.is_program() {
            played = shrink::shrunk(history, played, |it| play(&api, writer, slot, it))?;
        }
        let (failure, steps) = (played.failure.context("it passed")?, played.log.join("\n    "));
        println!(
            "\nTWIN_ONLY={name}:{}, a {kind}: {failure}\n    {steps}\n    (seeds that fail alike: {seeds:?})",
            seeds[0]
        );
        Ok(())
    })?;
    verdict
}

/// Works through the jobs on several threads, each of which has a number of its own.
fn in_slots<Job: Send, Done: Send>(
    writer: Writer,
    jobs: Vec<Job>,
    work: impl Fn(usize, Job) -> Result<Done> + Sync,
) -> Result<Vec<Done>> {
    let jobs = Mutex::new(jobs.into_iter());
    let next = || jobs.lock().ok()?.next();
    let work_in = |slot| std::iter::from_fn(next).map(|job| work(slot, job)).collect::<Vec<_>>();
    thread::scope(|scope| {
        let slots = 0..writer.histories_at_a_time();
        let threads: Vec<_> = slots.map(|slot| scope.spawn(move || work_in(slot))).collect();
        threads.into_iter().flat_map(|it| it.join().expect("a thread panicked")).collect()
    })
}

fn sum_up(all: &[(u64, Played)]) -> Result<()> {
    let count = |test: &dyn Fn(&Played) -> bool| all.iter().filter(|(_, it)| test(it)).count();
    let (failed, cut_short) = (count(&|it| it.failure.is_some()), count(&|it| it.is_cut_short));
    let steps: usize = all.iter().map(|(_, played)| played.log.len()).sum();
    let dependent = count(&|it| !it.cases.is_empty());
    println!(
        "{} histories of {steps} steps: {dependent} met dependent fields, and {cut_short} ended early because the twin was refused or looped.",
        all.len()
    );
    ensure!(failed == 0, "{failed} of {} histories failed", all.len());
    ensure!(all.len() == 1 || cut_short * 2 <= all.len(), "most histories ended early");
    for case in COMMON_CASES.iter().filter(|_| all.len() >= MANY) {
        ensure!(count(&|it| it.cases.contains(case)) > 0, "no history met the case of {case}");
    }
    Ok(())
}
