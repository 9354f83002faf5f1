//! Real pairs of changes from public histories, through a guard that has nothing but a name.
//!
//! `cargo test --test real_merges -- --include-ignored` prints the figures of docs/formats.md.
#![cfg(test)]

mod cases;
#[path = "../support/mod.rs"]
mod support;

use std::{collections::BTreeMap, fs, io::Write, path::Path, process::Command};

use cases::{Case, Syntax};
use serde_json::{Value, json};
use support::{EDITOR, OPERATOR, RECORD, respond, update};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Right,
    RightAndFlagged,
    /// The result is not the answer, and both a warning and the record say that it needs a look.
    Flagged,
    Unflagged,
    Denied,
    ChangedByRepeat,
}

/// Past the test harness, which hides what a passing test prints.
fn report(line: &str) {
    writeln!(std::io::stderr(), "{line}").unwrap();
}

fn play(case: &Case) -> Result<Verdict, Value> {
    let [base, mine, theirs] = [&case.base, &case.mine, &case.theirs].map(|it| case.object(it));
    let settings = &match case.syntax {
        Syntax::Object => {
            json!({"objects": [{"apiVersion": base["apiVersion"], "kind": base["kind"], "name": "demo"}]})
        }
        _ => json!({"configMaps": [{"name": "demo"}]}),
    };
    let edited = update(settings, &base, &mine, EDITOR)?;
    let merged = update(settings, &edited, &theirs, OPERATOR)?;
    let told = respond(settings, &edited, &theirs, OPERATOR);
    if update(settings, &merged, &theirs, OPERATOR)? != merged {
        return Ok(Verdict::ChangedByRepeat);
    }
    Ok(match (case.is_answer(&case.text(&merged)), is_flagged(&merged, &told)) {
        (true, false) => Verdict::Right,
        (true, true) => Verdict::RightAndFlagged,
        (false, true) => Verdict::Flagged,
        (false, false) => Verdict::Unflagged,
    })
}

fn is_flagged(object: &Value, response: &Value) -> bool {
    let record = object["metadata"]["annotations"][RECORD].as_str().unwrap_or("{}");
    let record: Value = record.parse().unwrap();
    let has_flag =
        |entry: &Value| ["conflict", "moved", "dormant"].iter().any(|it| entry[it] == true);
    let mut warnings = response["warnings"].as_array().into_iter().flatten();
    record["overrides"].as_array().into_iter().flatten().any(has_flag)
        && warnings.any(|warning| !warning.as_str().unwrap().contains("kept its edits at"))
}

#[test]
fn a_name_is_enough_for_real_changes() {
    let Some(cases) = cases::all() else { return };
    let verdicts = Vec::from_iter(cases.iter().map(|case| play(case).unwrap_or(Verdict::Denied)));
    let mut counts = BTreeMap::<Syntax, BTreeMap<Verdict, usize>>::new();
    for (case, verdict) in cases.iter().zip(&verdicts) {
        *counts.entry(case.syntax).or_default().entry(*verdict).or_default() += 1;
        if *verdict >= Verdict::Flagged {
            println!("{verdict:?}: {}", case.name);
        }
    }
    counts.iter().for_each(|(syntax, counts)| report(&format!("{syntax:?}: {counts:?}")));
    let right = verdicts.iter().filter(|verdict| **verdict < Verdict::Flagged).count();
    report(&format!("The policy: {right} of {} are right.", cases.len()));
    assert!(right * 100 >= cases.len() * 97);
    assert!(verdicts.iter().all(|verdict| *verdict <= Verdict::Flagged));
}

#[test]
#[ignore = "it measures git, for comparison"]
fn git_merge_file() {
    let Some(cases) = cases::all() else { return };
    let mut counts = BTreeMap::<Syntax, usize>::new();
    for case in cases.iter().filter(|case| case.is_answer(&merged_by_git(case))) {
        *counts.entry(case.syntax).or_default() += 1;
    }
    let right: usize = counts.values().sum();
    report(&format!("git merge-file --ours: {right} of {} are right: {counts:?}", cases.len()));
    assert!(right > cases.len() / 2, "git did not run as it should");
}

/// An object is given to git as kubectl prints it: as YAML, with sorted fields.
fn merged_by_git(case: &Case) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let is_object = case.syntax == Syntax::Object;
    for (name, text) in [("mine", &case.mine), ("base", &case.base), ("theirs", &case.theirs)] {
        let yaml =
            is_object.then(|| yaml_serde::to_string(&text.parse::<Value>().unwrap()).unwrap());
        fs::write(folder.join(name), yaml.as_ref().unwrap_or(text)).unwrap();
    }
    let arguments = ["merge-file", "--ours", "--stdout", "mine", "base", "theirs"];
    let output = Command::new("git").args(arguments).current_dir(folder).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    match is_object {
        true => yaml_serde::from_str::<Value>(&text).unwrap_or_default().to_string(),
        false => text,
    }
}
