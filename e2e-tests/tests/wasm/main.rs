//! All tests of the built module, in one program so that the module is compiled once.
//!
//! A test that lacks kwctl, helm or the public data is skipped. The last lines count those, by reason.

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
    for (reason, trials) in suite.skipped {
        let count = trials.iter().filter(|trial| !arguments.is_filtered_out(trial)).count();
        if count > 0 && !arguments.list {
            println!("Skipped {count} of the optional tests in docs/development.md: {reason}.");
        }
    }
    Ok(conclusion.exit_code())
}

#[derive(Default)]
struct Suite {
    trials: Vec<Trial>,
    /// The tests that cannot run, by the reason.
    skipped: BTreeMap<String, Vec<Trial>>,
}

impl Suite {
    fn add(
        &mut self,
        name: &str,
        skipped: Option<&str>,
        test: impl FnOnce() -> Result<()> + Send + 'static,
    ) {
        let trial = Trial::test(name, || test().map_err(|error| format!("{error:#}").into()));
        match skipped {
            Some(reason) => self.skipped.entry(reason.to_owned()).or_default().push(trial),
            None => self.trials.push(trial),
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
