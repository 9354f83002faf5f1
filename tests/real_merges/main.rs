//! Real pairs of changes from public histories, through a guard that has nothing but a name.
//!
//! `cargo test --test real_merges -- --include-ignored` prints the figures of docs/formats.md.
//! With `REAL_MERGES=folder` it plays other histories of the same form. Each case that is not right
//! is saved under `target/tmp/real_merges`.
#![cfg(test)]

mod cases;
#[path = "../support/mod.rs"]
mod support;

use std::{collections::BTreeMap, io::Write, path::Path, process::Command};

use cases::{Case, Syntax};
use serde_json::{Value, json};
use support::{EDITOR, OPERATOR, RECORD, respond, update};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Right,
    RightAndFlagged,
    /// The result is not the answer, and both a warning and the record say that it needs a look.
    Flagged,
    /// The answer has a comment that nobody wrote, so no merge could give it.
    OutOfReach,
    /// It is one of [`KNOWN`].
    Known,
    Unflagged,
    Denied,
    ChangedByRepeat,
}

/// The public cases that are not the answer and have no flag, by the ends of their names.
const KNOWN: [&str; 6] = [
    // In the YAML inside a string of YAML, the editor has removed spaces at the end of a line.
    "d42841118675, texts 39 and 34",
    // Both sides append to one list, and the answer has the operator's items first.
    "ede558c469fc, texts 281 and 263",
    // The editor spells out a default, which an API server would fill in again.
    "de2d1b523135, texts 325 and 324",
    // The editor adds or removes the final newline of a script, which is no edit.
    "9698ef7c406c, texts 275 and 274",
    "c802069e0884, texts 284 and 279",
    "f5578a8b5191, texts 287 and 274",
];

fn is_known(case: &Case) -> bool {
    KNOWN.iter().any(|end| case.name.ends_with(end))
}

/// Past the test harness, which hides what a passing test prints.
fn report(line: &str) {
    writeln!(std::io::stderr(), "{line}").unwrap();
}

/// The verdict with the text that was stored, or the policy's denial.
fn play(case: &Case) -> Result<(Verdict, String), Value> {
    let base = case.object(&case.base);
    let theirs = case.object(&case.theirs);
    let settings = &match case.syntax {
        Syntax::Object => {
            json!({"objects": [{"apiVersion": base["apiVersion"], "kind": base["kind"], "name": "demo"}]})
        }
        _ => json!({"configMaps": [{"name": "demo"}]}),
    };
    let edited = update(settings, &base, &case.object(&case.mine), EDITOR)?;
    let merged = update(settings, &edited, &theirs, OPERATOR)?;
    let told = respond(settings, &edited, &theirs, OPERATOR);
    let result = case.text(&merged);
    let repeated = update(settings, &merged, &theirs, OPERATOR)?;
    if repeated != merged {
        println!("{:.2000}", json_patch::diff(&merged, &repeated).to_string());
        return Ok((Verdict::ChangedByRepeat, result));
    }
    let verdict = match (case.is_answer(&result), is_flagged(&merged, &told)) {
        (true, false) => Verdict::Right,
        (true, true) => Verdict::RightAndFlagged,
        (false, true) => Verdict::Flagged,
        (false, false) if case.has_invented_answer() => Verdict::OutOfReach,
        (false, false) if is_known(case) => Verdict::Known,
        (false, false) => Verdict::Unflagged,
    };
    if verdict >= Verdict::Flagged {
        println!("It was told: {}", told["warnings"]);
    }
    Ok((verdict, result))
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
    let saved = Path::new(env!("CARGO_TARGET_TMPDIR")).join("real_merges");
    let mut verdicts = Vec::new();
    let mut counts = BTreeMap::<Syntax, BTreeMap<Verdict, usize>>::new();
    for (number, case) in cases.iter().enumerate() {
        let (verdict, result) =
            play(case).unwrap_or_else(|denial| (Verdict::Denied, denial.to_string()));
        *counts.entry(case.syntax).or_default().entry(verdict).or_default() += 1;
        verdicts.push(verdict);
        if verdict >= Verdict::Flagged {
            println!("{number} {verdict:?} {:?}: {}", case.syntax, case.name);
            case.save(&saved.join(number.to_string()), &result);
        }
    }
    for (syntax, counts) in &counts {
        report(&format!("{syntax:?}: {counts:?}"));
    }
    let right = verdicts.iter().filter(|verdict| **verdict < Verdict::Flagged).count();
    report(&format!("The policy: {right} of {} are right.", cases.len()));
    assert!(verdicts.iter().all(|verdict| *verdict < Verdict::Unflagged), "not all is flagged");
    if cases::other_folder().is_some() {
        assert!(right * 100 >= cases.len() * 98, "under 98% are right");
    } else {
        let claim = Claim::in_manual();
        assert_eq!(cases.len(), claim.cases);
        let known = verdicts.iter().filter(|verdict| **verdict == Verdict::Known).count();
        assert_eq!(known, KNOWN.len(), "a known case has been mended, and must leave the list");
        assert!(right >= claim.right, "docs/formats.md claims {}", claim.right);
    }
}

/// What the manual says of the public histories.
struct Claim {
    cases: usize,
    right: usize,
}

impl Claim {
    /// Reads the last row of the table under "Results on real changes".
    fn in_manual() -> Self {
        let page = include_str!("../../docs/formats.md");
        let row = page.lines().find_map(|line| line.strip_prefix("| All |")).unwrap();
        let mut numbers = row.split('|').map(|cell| cell.trim().replace(',', "").parse().unwrap());
        Self { cases: numbers.next().unwrap(), right: numbers.next().unwrap() }
    }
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

fn merged_by_git(case: &Case) -> String {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("git_merge_file");
    case.save(&folder, "");
    let arguments = ["merge-file", "--ours", "--stdout", "mine", "base", "theirs"];
    let output = Command::new("git").args(arguments).current_dir(folder).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    match case.syntax == Syntax::Object {
        true => yaml_serde::from_str::<Value>(&text).unwrap_or_default().to_string(),
        false => text,
    }
}
