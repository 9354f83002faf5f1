//! All tests of the built module, in one program so that the module is compiled once.
//!
//! A test that lacks kwctl, helm or the public data is listed as ignored, with the reason in its name.

mod bad_input;
mod budgets;
mod chart;
mod chart_guards;
mod chart_instances;
mod differential;
mod examples;
mod helm;
mod kinds;
mod limits;
mod lines;
mod manual;
mod peers;
mod public_data;
mod recipes;
mod settings;
mod yaml;

use std::{collections::BTreeMap, path::Path, process::ExitCode};

use anyhow::Result;
use e2e_tests::{
    engine::{EMBEDDED, Engine},
    files_in, is_on_path,
    kwctl::Kwctl,
    project_path, scenario,
};
use libtest_mimic::{Arguments, Trial};

const NO_PUBLIC_DATA: &str = "../shared/data is absent";

fn main() -> Result<ExitCode> {
    let mut suite = Suite::default();
    for file in files_in(&project_path("e2e-tests/scenarios"))? {
        let stem = file.file_stem().unwrap().to_string_lossy();
        for scenario in scenario::load(&file)? {
            let name = format!("{stem}: {}", scenario.name);
            suite.on_both_engines(&name, None, move |engine| scenario.play(engine).map(drop));
        }
    }
    settings::register(&mut suite)?;
    examples::register(&mut suite)?;
    chart::register(&mut suite)?;
    chart_guards::register(&mut suite);
    chart_instances::register(&mut suite);
    differential::register(&mut suite);
    bad_input::register(&mut suite);
    limits::register(&mut suite);
    budgets::register(&mut suite);
    public_data::register(&mut suite);
    peers::register(&mut suite);
    kinds::register(&mut suite);
    yaml::register(&mut suite);
    lines::register(&mut suite);
    recipes::register(&mut suite)?;
    manual::register(&mut suite)?;

    let arguments = Arguments::from_args();
    let conclusion = libtest_mimic::run(&arguments, suite.trials);
    if !arguments.list && conclusion.num_filtered_out == 0 {
        println!("{}", summary(&suite.skipped));
    }
    Ok(conclusion.exit_code())
}

fn summary(skipped: &BTreeMap<String, usize>) -> String {
    if skipped.is_empty() {
        return "No optional test was skipped.".to_owned();
    }
    let reasons = skipped.iter().map(|(reason, count)| format!("{count} because {reason}"));
    format!(
        "Optional tests skipped: {}. To run them, add the missing programs to PATH and the missing \
         data to its folder (see \"Optional tests\" in docs/development.md).",
        reasons.collect::<Vec<_>>().join(", ")
    )
}

#[derive(Default)]
struct Suite {
    trials: Vec<Trial>,
    /// How many tests are skipped for each reason.
    skipped: BTreeMap<String, usize>,
}

impl Suite {
    fn add(
        &mut self,
        name: &str,
        skipped: Option<&str>,
        test: impl FnOnce() -> Result<()> + Send + 'static,
    ) {
        let name = skipped.map_or(name.to_owned(), |reason| format!("{name} (skipped: {reason})"));
        let trial = Trial::test(name, || test().map_err(|error| format!("{error:#}").into()));
        self.trials.push(trial.with_ignored_flag(skipped.is_some()));
        if let Some(reason) = skipped {
            *self.skipped.entry(reason.to_owned()).or_default() += 1;
        }
    }

    fn on_both_engines(
        &mut self,
        name: &str,
        skipped: Option<&str>,
        test: impl Fn(&dyn Engine) -> Result<()> + Clone + Send + 'static,
    ) {
        let copy = test.clone();
        self.add(&format!("embedded: {name}"), skipped, move || copy(&*EMBEDDED));
        let skipped = skipped.or((!is_on_path("kwctl")).then_some("kwctl is not on PATH"));
        self.add(&format!("kwctl: {name}"), skipped, move || test(&Kwctl));
    }

    fn on_public_data(&mut self, name: &str, test: fn(&dyn Engine, &Path) -> Result<()>) {
        let data = e2e_tests::public_data();
        let skipped = data.is_none().then_some(NO_PUBLIC_DATA);
        self.on_both_engines(name, skipped, move |engine| test(engine, data.as_ref().unwrap()));
    }
}
