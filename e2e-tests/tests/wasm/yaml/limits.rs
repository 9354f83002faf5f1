//! The largest and oddest YAML is answered within the engine's time and memory, and loses nothing.

use anyhow::{Result, ensure};
use e2e_tests::{
    engine::{no_cluster, payload},
    meter::METER,
    scenario::request,
    workloads::{OPERATOR, config_map},
};
use serde_json::{Value, json};

use super::settings;
use crate::{Suite, limits::validate};

/// Makes what a document holds beside the two keys that change.
type Bulk = fn() -> String;

pub fn register(suite: &mut Suite) {
    let merged: [(&str, Bulk); 13] = [
        ("19,900 fields", || fields(19_900)),
        ("19,900 empty items", || format!("l:\n{}", "-\n".repeat(19_900))),
        ("a line of 19,900 items", || format!("l: [{}]\n", "1234567, ".repeat(19_900))),
        ("6,600 named items", || {
            (0..6_600).fold("l:\n".to_owned(), |text, n| text + &format!("- name: n{n}\n  a: on\n"))
        }),
        ("250,000 comments", || "#\n".repeat(250_000)),
        ("a block scalar of 170,000 lines", || format!("s: |\n{}", " a\n".repeat(170_000))),
        ("a plain scalar of 170,000 lines", || format!("s:\n{}", " a\n".repeat(170_000))),
        ("lists nested 100 deep", || {
            format!("l:\n{}", format!("{}a\n", "- ".repeat(99)).repeat(200))
        }),
        ("an alias bomb", || {
            let level =
                |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
            format!("a0: &a0 x\n{}", (1..700).map(level).collect::<String>())
        }),
        // These are too deep for a tree, and are merged as lines.
        ("101 levels", || format!("l:\n{}a\n", "- ".repeat(100))),
        ("250,000 levels of dashes", || format!("l:\n{}a\n", "- ".repeat(250_000))),
        ("250,000 levels of brackets", || {
            format!("l: {}{}\n", "[".repeat(250_000), "]".repeat(250_000))
        }),
        ("4,000 documents", || format!("{}---\n", "--- a\n".repeat(4_000))),
    ];
    for (name, bulk) in merged {
        suite.add(&format!("limits: YAML with {name} is merged"), None, move || is_merged(&bulk()));
    }
    let whole: [(&str, Bulk); 2] = [
        ("1 MB of one-character lines", || format!("l:\n{}", "-\n".repeat(500_000))),
        ("250,000 items", || format!("l:\n{}", "-\n".repeat(250_000))),
    ];
    for (name, bulk) in whole {
        suite.add(&format!("limits: YAML with {name} counts whole"), None, move || {
            is_whole(&bulk())
        });
    }
    suite.add("limits: an edit of every value in the largest YAML survives", None, every_value);
    suite.add("limits: YAML that a merge would make too large stays as it is", None, outgrown);
    suite.add("limits: ten times the YAML costs at most 15 times as much", None, linear);
    suite.add("limits: YAML that nobody edited is not opened", None, unopened);
}

fn fields(count: usize) -> String {
    (0..count).map(|n| format!("k{n}: 1\n")).collect()
}

fn version(bulk: &str, mine: u8, theirs: u8) -> Value {
    config_map(&format!("mine: {mine}\n{bulk}theirs: {theirs}\n"))
}

/// What the API server would store, and what the writer is told.
fn write(new: &Value, old: &Value, user: &str) -> Result<(Value, String)> {
    let outcome = validate(&request(new, Some(old), user), &settings())?;
    ensure!(outcome.accepted, "{}", outcome.told());
    let told = outcome.told();
    Ok((outcome.mutated_object.unwrap_or_else(|| new.clone()), told))
}

/// The `data` after an edit and an upgrade, and what the editor was told.
fn history([shipped, edited, upgraded]: [Value; 3]) -> Result<(Value, String)> {
    let (stored, told) = write(&edited, &shipped, "alice")?;
    let (mut stored, _) = write(&upgraded, &stored, OPERATOR)?;
    ensure!(write(&upgraded, &stored, OPERATOR)?.0 == stored, "repeating the write changed it");
    Ok((stored["data"].take(), told))
}

fn edit_and_upgrade(bulk: &str) -> Result<(Value, String)> {
    history([(1, 1), (2, 1), (1, 2)].map(|(mine, theirs)| version(bulk, mine, theirs)))
}

fn is_merged(bulk: &str) -> Result<()> {
    let (data, told) = edit_and_upgrade(bulk)?;
    ensure!(data == version(bulk, 2, 2)["data"], "it is not merged: {told}");
    Ok(())
}

fn is_whole(bulk: &str) -> Result<()> {
    let (data, told) = edit_and_upgrade(bulk)?;
    ensure!(data == version(bulk, 2, 1)["data"], "the edit is not kept whole");
    ensure!(told.contains("too large or too deep"), "{told}");
    Ok(())
}

fn every_value() -> Result<()> {
    let versions =
        [": 1", ": 2", ": 3"].map(|value| config_map(&fields(19_900).replace(": 1", value)));
    let edited = versions[1]["data"].clone();
    ensure!(history(versions)?.0 == edited, "the edit is lost");
    Ok(())
}

/// No result is stored that the policy could not read again.
fn outgrown() -> Result<()> {
    let with = |key: &str, bytes| config_map(&format!("a: 1\n{key}: {}\n", "x".repeat(bytes)));
    let (stored, _) = write(&with("mine", 50_000), &config_map("a: 1\n"), "alice")?;
    let (result, told) = write(&with("theirs", 500_000), &stored, OPERATOR)?;
    ensure!(result["data"] == stored["data"] && told.contains("unmerged"), "{told}");
    let (result, _) = write(&with("theirs", 1), &result, OPERATOR)?;
    let text = format!("a: 1\nmine: {}\ntheirs: x\n", "x".repeat(50_000));
    ensure!(result["data"]["config"] == text, "the next upgrade does not arrive");
    Ok(())
}

fn instructions(new: &Value, old: &Value, user: &str, settings: &Value) -> Result<u64> {
    Ok(METER
        .measure(&payload(&request(new, Some(old), user), settings), &no_cluster())?
        .instructions)
}

fn linear() -> Result<()> {
    let cost = |count: usize| -> Result<[u64; 2]> {
        // One value in a hundred is edited.
        let shipped = version(&fields(count), 1, 1);
        let edited = version(&fields(count).replace("00: 1", "00: 2"), 1, 1);
        let (stored, _) = write(&edited, &shipped, "alice")?;
        let edit = instructions(&edited, &shipped, "alice", &settings())?;
        Ok([edit, instructions(&version(&fields(count), 1, 2), &stored, OPERATOR, &settings())?])
    };
    for (small, large) in cost(1_900)?.into_iter().zip(cost(19_000)?) {
        println!("{small} and {large} instructions");
        ensure!(large <= 15 * small, "{small} and {large} instructions");
    }
    Ok(())
}

fn unopened() -> Result<()> {
    let with_level = |level: &str, theirs| {
        let mut object = version(&fields(10_000), 1, theirs);
        object["data"]["level"] = level.into();
        object
    };
    let (shipped, edited) = (with_level("info", 1), with_level("debug", 1));
    let (stored, _) = write(&edited, &shipped, "alice")?;
    let whole = json!({"configMaps": [{"name": "*", "formats": {"*": "whole"}}]});
    let yaml = json!({"configMaps": [{"name": "*", "formats": {"*": "yaml", "level": "whole"}}]});
    for (new, old, user) in
        [(&edited, &shipped, "alice"), (&with_level("info", 2), &stored, OPERATOR)]
    {
        let (with, without) =
            (instructions(new, old, user, &yaml)?, instructions(new, old, user, &whole)?);
        println!("{with} instructions as yaml, and {without} as whole");
        // Opening one of these texts takes a hundred million.
        ensure!(with < without + 100_000, "{with} instructions against {without}");
    }
    Ok(())
}
