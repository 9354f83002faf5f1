//! The merge's four rules, over seeded random histories of one ConfigMap: do no harm, invent
//! nothing, keep the edit when unsure, and say only what is true.
//!
//! `HISTORIES=100000 cargo test --test histories` runs more of them, and `SEED=7` only that one.
//! A history that fails is cut down to the steps that matter before it is printed.
#![cfg(test)]

mod ledger;
mod modelled;
mod objects;
mod places;
mod restoring;
mod second_pass;
mod secrets;
mod server;
mod shapeless;
#[path = "../support/mod.rs"]
mod support;
mod twins;

use fastrand::Rng;

use self::server::Server;

const STEPS: usize = 24;
const MAX_FAILURES_SHOWN: usize = 5;

/// The error says which rule was broken.
type Checked<T = ()> = Result<T, String>;

macro_rules! check {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
use check;

trait History: Sized {
    fn start(rng: &mut Rng, server: &mut Server) -> Checked<Self>;
    fn step(&mut self, rng: &mut Rng, server: &mut Server) -> Checked;
}

fn seeds() -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|number| number.parse::<u64>().unwrap());
    number("SEED").map_or(0..number("HISTORIES").unwrap_or(200), |seed| seed..seed + 1)
}

/// `rare` are seeds past the usual ones whose histories have each shown a fault.
fn run<H: History>(rare: &[u64]) {
    let rare = rare.iter().copied().filter(|_| std::env::var("SEED").is_err());
    let seeds = seeds().chain(rare);
    let failures: Vec<String> = seeds.filter_map(failure::<H>).take(MAX_FAILURES_SHOWN).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// Each step has a seed of its own, so that the others stay much the same without it.
fn failure<H: History>(seed: u64) -> Option<String> {
    let mut rng = Rng::with_seed(seed);
    let (start, mut steps) = (rng.u64(..), Vec::from_iter((0..STEPS).map(|_| rng.u64(..))));
    let mut failure = play::<H>(start, &steps).err()?;
    for index in (0..STEPS).rev().chain((0..STEPS).rev()) {
        let fewer: Vec<u64> =
            steps.iter().take(index).chain(steps.iter().skip(index + 1)).copied().collect();
        if let Some(Err(shorter)) = (index < steps.len()).then(|| play::<H>(start, &fewer)) {
            (steps, failure) = (fewer, shorter);
        }
    }
    Some(format!("seed {seed}\n{failure}"))
}

fn play<H: History>(start: u64, steps: &[u64]) -> Checked {
    let mut server = Server::default();
    let played = H::start(&mut Rng::with_seed(start), &mut server).and_then(|mut history| {
        steps.iter().try_for_each(|&seed| history.step(&mut Rng::with_seed(seed), &mut server))
    });
    played.map_err(|fault| format!("{server}\nFAULT: {fault}"))
}
