//! Large and repetitive texts are answered within the engine's time and memory, and lose no edit.

use anyhow::{Result, ensure};
use e2e_tests::{
    engine::{no_cluster, payload, text},
    meter::METER,
    scenario::request,
    workloads::{OPERATOR, config_map},
};
use serde_json::Value;

use super::settings;
use crate::{Suite, limits::validate};

const MAX_LINES: usize = 16 * 1024;

/// Line `n` of a text, with a value in it.
type Line = fn(n: usize, value: u8) -> String;

const ZONES: Line = |n, value| match n % 4 {
    0 => format!("zone-{n}.example.com:53 {{\n"),
    3 => "}\n".to_owned(),
    _ => format!("    setting-{} {value}\n", n % 4),
};

pub fn register(suite: &mut Suite) {
    let shapes: [(&str, Line); 3] = [
        ("like blocks", ZONES),
        ("distinct lines", |n, value| format!("host-{n} {value}\n")),
        ("one line over and over", |_, value| format!("setting-one {value}\n")),
    ];
    for (name, line) in shapes {
        suite.add(
            &format!("limits: 16,000 lines of {name} merge through edits and upgrades"),
            None,
            move || merges_large(line),
        );
        suite.add(
            &format!("limits: ten times the {name} cost at most 15 times as much"),
            None,
            move || is_linear(line),
        );
    }
    // Each line has the value, so the operator changes all of them.
    let rewritten: [(&str, Line); 3] = [
        ("directives", |n, value| format!("allow host-{n} {value}\n")),
        ("like blocks", |n, value| match n % 3 {
            0 => "[[rule]]\n".to_owned(),
            1 => format!("host = {n}\n"),
            _ => format!("limit = {value}\n"),
        }),
        ("lists with commas", |n, value| match n % 4 {
            0 => format!("list-{n} = [\n"),
            1 => format!("  {value},\n"),
            2 => format!("  {n}\n"),
            _ => "]\n".to_owned(),
        }),
    ];
    for (name, line) in rewritten {
        suite.add(
            &format!("limits: ten times the {name}, all rewritten, cost at most 15 times as much"),
            None,
            move || is_linear_when_rewritten(line),
        );
    }
    suite.add("limits: a text whose halves change places is merged", None, swapped_halves);
    suite.add("limits: 1 MB of one-character lines counts whole", None, one_character_lines);

    // Each makes a text at the limits that has little in common with that of another seed.
    type Noise = fn(u64) -> String;
    let noises: [(&str, Noise); 5] = [
        ("one-character lines", |seed| noise(seed, MAX_LINES, |n| format!("{}\n", n % 4))),
        ("shuffled lines", |seed| noise(seed, MAX_LINES, |n| format!("{}\n", n % 15_000))),
        ("lines of like words", |seed| {
            noise(seed, MAX_LINES, |n| format!("{} {} {} {n}\n", n % 2, n % 3, n % 5))
        }),
        ("words in one line", |seed| noise(seed, 250_000, |n| format!("{} ", n % 4))),
        ("nested lines", |seed| {
            noise(seed, MAX_LINES, |n| format!("{}{}\n", " ".repeat(n % 11), n % 3))
        }),
    ];
    for (name, noise) in noises {
        suite.add(
            &format!("limits: three unrelated texts of {name} are answered"),
            None,
            move || {
                let (stored, _) = write(&noise(2), &config_map(&noise(1)), "alice")?;
                let (stored, _) = write(&noise(3), &stored, OPERATOR)?;
                ensure!(stored["data"]["config"] != noise(3), "the edit is lost");
                ensure!(write(&noise(3), &stored, OPERATOR)?.0 == stored, "the repeat changed it");
                Ok(())
            },
        );
    }
}

fn noise(mut state: u64, count: usize, piece: fn(usize) -> String) -> String {
    let mut next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        piece((state >> 48) as usize)
    };
    (0..count).map(|_| next()).collect()
}

/// What the API server would store, and what the writer is told.
fn write(sent: &str, stored: &Value, user: &str) -> Result<(Value, String)> {
    let sent = config_map(sent);
    let outcome = validate(&request(&sent, Some(stored), user), &settings())?;
    let told = outcome.told();
    ensure!(outcome.accepted, "{told}");
    Ok((outcome.mutated_object.unwrap_or(sent), told))
}

/// In every 200 lines, the editor sets one value and the operator another.
fn version(line: Line, lines: usize, editors: u8, operators: u8) -> String {
    let value = |n: usize| match n % 200 {
        41 => editors,
        142 => operators,
        _ => 0,
    };
    (0..lines).map(|n| line(n, value(n))).collect()
}

fn merges_large(line: Line) -> Result<()> {
    let version = |editors, operators| version(line, 16_000, editors, operators);
    ensure!(version(0, 0).len() >= 180 * 1024, "the text is too short");
    let mut stored = config_map(&version(0, 0));
    for (editors, operators) in [(1, 2), (3, 4)] {
        (stored, _) = write(&version(editors, operators - 2), &stored, "alice")?;
        // The operator first sends the editor's lines back, and then its own text.
        for sent in [version(editors, operators + 1), version(0, operators)] {
            (stored, _) = write(&sent, &stored, OPERATOR)?;
            ensure!(write(&sent, &stored, OPERATOR)?.0 == stored, "the repeat changed it");
        }
        ensure!(text(&stored["data"]["config"]) == version(editors, operators), "it is not merged");
    }
    Ok(())
}

/// The instructions that the upgrade to `theirs` takes, whose result must be `both`.
fn upgrade_cost(base: &str, mine: &str, theirs: &str, both: &str) -> Result<u64> {
    let (stored, _) = write(mine, &config_map(base), "alice")?;
    let upgrade = request(&config_map(theirs), Some(&stored), OPERATOR);
    let cost = METER.measure(&payload(&upgrade, &settings()), &no_cluster())?;
    let merged = cost.outcome()?.mutated_object.unwrap_or_default();
    ensure!(merged["data"]["config"] == both, "it is not merged");
    Ok(cost.instructions)
}

fn is_linear(line: Line) -> Result<()> {
    let cost = |lines: usize| {
        let version = |editors, operators| version(line, lines, editors, operators);
        upgrade_cost(&version(0, 0), &version(1, 0), &version(0, 2), &version(1, 2))
    };
    let (small, large) = (cost(1_600)?, cost(16_000)?);
    ensure!(large <= 15 * small, "{small} and {large} instructions");
    Ok(())
}

fn is_linear_when_rewritten(line: Line) -> Result<()> {
    let cost = |lines: usize| {
        let version = |top: &str, value| -> String {
            let body: String = (0..lines).map(|n| line(n, value)).collect();
            format!("top = {top}\n{body}")
        };
        upgrade_cost(&version("a", 0), &version("b", 0), &version("a", 1), &version("b", 1))
    };
    let (small, medium, large) = (cost(24)?, cost(240)?, cost(2_400)?);
    ensure!(
        medium <= 15 * small && large <= 15 * medium,
        "{small}, {medium} and {large} instructions"
    );
    Ok(())
}

fn swapped_halves() -> Result<()> {
    let version = |first: &str, from: usize| {
        let lines = (0..16_000).map(|n| format!("{}\n", (from + n) % 16_000));
        format!("{first}\n{}", lines.collect::<String>())
    };
    let (stored, _) = write(&version("mine", 0), &config_map(&version("theirs", 0)), "alice")?;
    let (stored, _) = write(&version("theirs", 7_000), &stored, OPERATOR)?;
    ensure!(stored["data"]["config"] == version("mine", 7_000), "it is not merged");
    Ok(())
}

fn one_character_lines() -> Result<()> {
    let version = |first: &str, last: &str| format!("{first}\n{}{last}\n", "x\n".repeat(499_998));
    let (stored, told) = write(&version("e", "x"), &config_map(&version("x", "x")), "alice")?;
    ensure!(told.contains("too large or too deep to merge"), "{told}");
    let (stored, _) = write(&version("x", "o"), &stored, OPERATOR)?;
    ensure!(stored["data"]["config"] == version("e", "x"), "the edit is not kept whole");
    Ok(())
}
