//! Ten times the input costs about ten times the instructions, so that no size times out.

use anyhow::{Result, ensure};
use e2e_tests::{
    scenario::request,
    workloads::{self, OPERATOR, config_map, fields},
};
use serde_json::{Value, json};

use super::measure;
use crate::Suite;

const SIZES: [usize; 2] = [300, 3000];

/// Sorting and searching add a little to the tenfold.
const MAX_GROWTH: u64 = 15;

/// The text of a key with this many members, in one of four versions.
type Shape = fn(usize, Version) -> String;

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Shipped,
    Edited,
    Emptied,
    Upgraded,
}

pub fn register(suite: &mut Suite) {
    let shapes: [(&str, Shape); 4] = [
        ("objects", |count, version| {
            fields(kept(count, version), |_| json!({"a": version as u8, "text": "x".repeat(70)}))
        }),
        ("keyed items", |count, version| {
            list(kept(count, version), |n| json!({"name": format!("n{n}"), "a": version as u8}))
        }),
        ("flags", |count, version| {
            list(kept(count, version), |n| format!("--f{n}={}", version as u8).into())
        }),
        ("items of a set", |count, version| {
            list(kept(count, version) * (1 + usize::from(version == Version::Edited)), Value::from)
        }),
    ];
    for (name, shape) in shapes {
        let name = format!(
            "limits: the cost of editing, merging, removing and releasing {name} grows with their number"
        );
        suite.add(&name, None, move || grows_linearly(shape));
    }
    suite.add(
        "limits: unknown paths in a command cost at most ten times as much as keeping every field",
        None,
        unknown_paths,
    );
    suite.add("limits: globs over a long name cost in step with its length", None, long_names);
}

fn kept(count: usize, version: Version) -> usize {
    if version == Version::Emptied { 0 } else { count }
}

fn list(count: usize, item: impl Fn(usize) -> Value) -> String {
    json!({"list": (0..count).map(item).collect::<Value>()}).to_string()
}

/// The instructions, and what is stored unless the write is denied.
fn write(new: &Value, old: &Value, user: &str) -> Result<(u64, Option<Value>)> {
    let cost = measure(&request(new, Some(old), user), &workloads::settings())?;
    let outcome = cost.outcome()?;
    let stored = outcome.accepted.then(|| outcome.mutated_object.unwrap_or_else(|| new.clone()));
    Ok((cost.instructions, stored))
}

fn with_command(object: &Value, command: &str, paths: &str) -> Value {
    let mut object = object.clone();
    object["metadata"]["annotations"][format!("operator-guard/{command}")] = paths.into();
    object
}

fn costs(shape: Shape, count: usize) -> Result<Vec<(&'static str, u64)>> {
    let version = |version| config_map(&shape(count, version));
    let mut costs = Vec::new();
    let mut step = |name, new: &Value, old: &Value, user| -> Result<Value> {
        let (instructions, stored) = write(new, old, user)?;
        costs.push((name, instructions));
        stored.ok_or_else(|| anyhow::anyhow!("{name} is denied"))
    };
    let shipped = version(Version::Shipped);
    step("keep", &with_command(&shipped, "keep", "*"), &shipped, "alice")?;
    let edited = step("the edit", &version(Version::Edited), &shipped, "alice")?;
    step("the upgrade", &version(Version::Upgraded), &edited, OPERATOR)?;
    step("release", &with_command(&edited, "release", "*"), &edited, "alice")?;
    let emptied = step("the removal", &version(Version::Emptied), &edited, "alice")?;
    step("the upgrade of the removal", &version(Version::Upgraded), &emptied, OPERATOR)?;
    step("release of the removal", &with_command(&emptied, "release", "*"), &emptied, "alice")?;
    Ok(costs)
}

fn grows_linearly(shape: Shape) -> Result<()> {
    let [small, large] = SIZES.map(|count| costs(shape, count));
    for ((step, small), (_, large)) in small?.into_iter().zip(large?) {
        println!("{step}: {small} and {large} instructions");
        ensure!(large <= small * MAX_GROWTH, "{step} takes {small} and then {large} instructions");
    }
    Ok(())
}

/// A matcher that tries again at each letter takes the product of the two lengths.
fn long_names() -> Result<()> {
    let stored = config_map(&json!({"a".repeat(400_000): 1}).to_string());
    let path = |n| format!("config/*{}b{n}*", "a".repeat(20_000));
    for count in [4, 5] {
        let paths = Vec::from_iter((0..count).map(path)).join(",");
        let (cost, result) = write(&with_command(&stored, "keep", &paths), &stored, "alice")?;
        println!("{count} paths: {cost} instructions");
        ensure!(result.is_none(), "it takes paths that name nothing");
        ensure!(
            cost < if count == 4 { 1_000_000_000 } else { 50_000_000 },
            "{count} paths take {cost}"
        );
    }
    Ok(())
}

fn unknown_paths() -> Result<()> {
    let stored = config_map(&fields(2000, Value::from));
    let (all, _) = write(&with_command(&stored, "keep", "*"), &stored, "alice")?;
    for (command, form) in
        [("keep", "config/unknown"), ("keep", "*/*unknown"), ("release", "config/unknown")]
    {
        let paths: Vec<String> = (0..128).map(|n| format!("{form}{n}")).collect();
        let (unknown, result) =
            write(&with_command(&stored, command, &paths.join(",")), &stored, "alice")?;
        println!("{command} {form}: {unknown} instructions, and {all} to keep all");
        ensure!(result.is_none(), "{command} takes paths that name nothing");
        ensure!(
            unknown <= 10 * all,
            "{command} {form} takes {unknown} instructions, and * takes {all}"
        );
    }
    Ok(())
}
