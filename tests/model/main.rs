//! Random histories of one object, compared step by step with a model of what the manual promises.
//!
//! `catalogue → steps that the oracle allows → a server → the oracle's values and flags`
//!
//! The server is the native policy, or the cluster in `MODEL_KUBECONFIG`. A history that fails is
//! shrunk and saved as a scenario. "Seeded tests" in docs/development.md has the commands.
#![cfg(test)]

mod catalogue;
mod cluster;
mod document;
mod exemptions;
mod history;
#[path = "../support/no_cluster.rs"]
mod no_cluster;
mod oracle;
mod play;
mod programs;
mod record;
mod server;
mod texts;
mod writer;

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::{Arc, LazyLock, atomic::AtomicUsize},
};

use anyhow::{Result, bail, ensure};
use e2e_tests::{files_in, project_path, read_document, scenario::spelling};
use libtest_mimic::{Arguments, Trial};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed, TestError, TestRunner},
};
use proptest_state_machine::strategy::Sequential;
use serde_json::{Value, json};

use crate::{
    catalogue::{CATALOGUE, Kind},
    cluster::Cluster,
    document::Change,
    exemptions::{Caps, TALLY},
    history::{Scenario, Step, any_step, any_style, closing_steps},
    oracle::{Model, Skip},
    server::Native,
    texts::Style,
    writer::Writer,
};

static KUBECONFIG: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| env::var_os("MODEL_KUBECONFIG").map(PathBuf::from));

/// The histories of one test.
struct Series {
    name: String,
    kind: &'static Kind,
    writer: Writer,
    histories: u32,
    /// Whether the files have comments and padding, of which the model knows nothing.
    is_styled: bool,
}

/// What a history is drawn from.
#[derive(Clone, Debug)]
struct State {
    model: Model,
    /// The topic that most changes are on.
    contested: usize,
    style: Style,
}

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for scenario in all_scenarios()? {
        let name = format!("scenario: {}", scenario.name);
        if can_play(scenario.writer) && scenario.steps.iter().all(can_take) {
            trials.push(trial(name, move || play(&scenario, &AtomicUsize::new(0))));
        }
    }
    for series in all_series() {
        trials.push(trial(series.name.clone(), move || series.run()));
    }
    let arguments = Arguments::from_args();
    let conclusion = libtest_mimic::run(&arguments, trials);
    // The caps are for the whole mix.
    let is_whole = conclusion.num_filtered_out == 0 && !arguments.list;
    if is_whole && !TALLY.lock().unwrap().report(&caps()?) {
        return Ok(ExitCode::FAILURE);
    }
    Ok(conclusion.exit_code())
}

fn all_scenarios() -> Result<Vec<Scenario>> {
    let mut all = Vec::new();
    for file in files_in(&project_path("tests/model/scenarios"))? {
        all.append(&mut serde_json::from_value(read_document(&file)?)?);
    }
    Ok(all)
}

fn caps() -> Result<Caps> {
    let server = if KUBECONFIG.is_some() { "cluster" } else { "native" };
    let all: Value = read_document(&project_path("tests/model/caps.yaml"))?;
    Ok(serde_json::from_value(all[server].clone())?)
}

fn trial(name: String, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, || test().map_err(|error| format!("{error:#}").into()))
}

fn can_play(writer: Writer) -> bool {
    KUBECONFIG.is_some() || !writer.needs_cluster()
}

fn can_take(step: &Step) -> bool {
    if KUBECONFIG.is_some() { !step.needs_own_settings() } else { !step.needs_cluster() }
}

fn play(scenario: &Scenario, taken: &AtomicUsize) -> Result<()> {
    match &*KUBECONFIG {
        Some(kubeconfig) => play::play(&Cluster::new(kubeconfig)?, scenario, taken),
        None => play::play(&Native::new()?, scenario, taken),
    }
}

fn number_from(variable: &str) -> Option<u32> {
    env::var(variable).ok().map(|number| number.parse().expect(variable))
}

fn all_series() -> Vec<Series> {
    let mut all = Vec::new();
    for writer in Writer::ALL.into_iter().filter(|writer| can_play(*writer)) {
        for kind in &CATALOGUE.kinds {
            let histories = match (writer, kind.name()) {
                (Writer::Kubeadm, "Deployment") => 2,
                (Writer::Kubeadm, _) => 0,
                // Its scalar lies in the selector, which only one applier can own.
                (Writer::TwoAppliers, "Service") => 0,
                (Writer::Kubectl, _) => kind.share.div_ceil(2),
                (Writer::Helm3 | Writer::Helm4, "ConfigMap" | "Deployment" | "Service") => 2,
                (Writer::Ansible, "ConfigMap" | "Deployment") => 1,
                _ if writer.is_program() => 0,
                _ if writer.needs_cluster() => kind.share * 2,
                _ if KUBECONFIG.is_some() => kind.share,
                _ => kind.share * 8,
            };
            let name = format!("{} writes a {}", spelling(&json!(writer)), kind.name());
            all.push(Series { name, kind, writer, histories, is_styled: false });
            if KUBECONFIG.is_none()
                && writer == Writer::Put
                && ["ConfigMap", "Widget"].contains(&kind.name())
            {
                let name =
                    format!("a comment or padding changes no merged value in a {}", kind.name());
                all.push(Series { name, kind, writer, histories, is_styled: true });
            }
        }
    }
    all.retain(|series| series.histories > 0);
    all
}

impl Series {
    /// Plays every history, and shrinks each that fails.
    fn run(&self) -> Result<()> {
        let first = number_from("MODEL_FIRST").unwrap_or(0);
        let numbers = first..first + self.histories * number_from("MODEL_SCALE").unwrap_or(1);
        let mut reports = Vec::new();
        for number in numbers {
            if let Err(error) = self.run_one(number) {
                reports.push(format!("History {number}: {error}"));
            }
        }
        ensure!(reports.is_empty(), "{}", reports.join("\n\n"));
        Ok(())
    }

    fn run_one(&self, number: u32) -> Result<()> {
        let mut seed = DefaultHasher::new();
        (&self.name, number).hash(&mut seed);
        let mut runner = TestRunner::new(Config {
            cases: 1,
            rng_seed: RngSeed::Fixed(seed.finish()),
            failure_persistence: None,
            max_shrink_iters: number_from("MODEL_SHRINKS").unwrap_or(40).max(1),
            ..Config::default()
        });
        let result = runner.run(&self.strategy(), |(start, steps, taken)| {
            play(&self.scenario(start, steps), &taken.unwrap_or_default())
                .map_err(|error| TestCaseError::fail(format!("{error:#}")))
        });
        match result {
            Ok(()) => Ok(()),
            Err(TestError::Fail(reason, (start, steps, _))) => {
                bail!("{reason}\n{}", save(&self.scenario(start, steps), number)?)
            }
            Err(TestError::Abort(reason)) => bail!("{reason}"),
        }
    }

    /// The counter tells the shrinker how many steps were taken before a failure.
    fn strategy(&self) -> impl Strategy<Value = (State, Vec<Step>, Option<Arc<AtomicUsize>>)> {
        let (model, is_styled) = (Model::new(self.kind, self.writer), self.is_styled);
        let topic_count = self.kind.topics().len();
        let start = move || {
            let (model, style) = (
                model.clone(),
                if is_styled { any_style() } else { Just(Style::default()).boxed() },
            );
            ((0..topic_count).no_shrink(), style).prop_map(move |(contested, style)| State {
                model: model.clone(),
                contested,
                style,
            })
        };
        Sequential::new(
            (8..=16).into(),
            start,
            |state: &State, step| can_take(step) && model_after(&state.model, step).is_some(),
            |state| any_step(&state.model, state.contested).no_shrink(),
            |state, step| State { model: state.model.after(step).unwrap(), ..state },
        )
    }

    fn scenario(&self, start: State, mut steps: Vec<Step>) -> Scenario {
        let mut model = steps.iter().fold(start.model, |model, step| model.after(step).unwrap());
        for step in closing_steps() {
            if let Some(next) = model_after(&model, &step) {
                model = next;
                steps.push(step);
            }
        }
        let (name, kind) = (self.name.clone(), self.kind.name().to_owned());
        Scenario { name, kind, writer: self.writer, style: start.style, steps }
    }
}

fn model_after(model: &Model, step: &Step) -> Option<Model> {
    // The operator must be able to write again, or the history could not go on.
    let next =
        model.after(step).and_then(|next| next.after(&Step::Upgrade(Change::new())).and(Ok(next)));
    if let Err(Skip::Open(exemption)) = next {
        exemption.count();
    }
    next.ok()
}

/// Returns the scenario's text, and where it is.
fn save(scenario: &Scenario, number: u32) -> Result<String> {
    let mut text = format!("- name: {}\n  kind: {}\n", scenario.name, scenario.kind);
    text += &format!(
        "  writer: {}\n  style: {}\n  steps:\n",
        json!(scenario.writer),
        json!(scenario.style)
    );
    for step in &scenario.steps {
        text += &format!("    - {}\n", json!(step));
    }
    let file = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("{}-{number}.yaml", scenario.name.replace(' ', "-")));
    fs::write(&file, &text)?;
    Ok(format!(
        "{text}To keep this history as a test, move {} to tests/model/scenarios.",
        file.display()
    ))
}
