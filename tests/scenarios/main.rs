//! Every scenario of `e2e-tests/scenarios`, played on the native code.
//!
//! `e2e-tests` plays the same ones through the built module. This run needs no wasm build, so it is
//! the quick one for a change in progress, and the one that a mutation test can use.
#![cfg(test)]

mod native;

use std::process::ExitCode;

use anyhow::Result;
use e2e_tests::{files_in, project_path, scenario};
use libtest_mimic::{Arguments, Trial};

fn main() -> Result<ExitCode> {
    let mut trials = Vec::new();
    for file in files_in(&project_path("e2e-tests/scenarios"))? {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        for scenario in scenario::load(&file)? {
            let name = format!("{stem}: {}", scenario.name);
            trials.push(Trial::test(name, move || match scenario.play(&native::Native) {
                Ok(_) => Ok(()),
                Err(error) => Err(format!("{error:#}").into()),
            }));
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
