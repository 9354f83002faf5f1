//! The limits on keeping edits that docs/limits.md states, each tried at its figure and one past it.

use anyhow::{Result, ensure};
use e2e_tests::{
    scenario::request,
    workloads::{self, config_map, fields},
};
use serde_json::{Value, json};

use super::validate;
use crate::Suite;

/// A stored ConfigMap and an editor's version of it, of the given size.
type Edit = fn(usize) -> [Value; 2];

pub fn register(suite: &mut Suite) {
    // The words are those that the editor is told only past the limit.
    let limits: [(&str, usize, &str, Edit); 3] = [
        ("levels of JSON are merged", 100, "too deep to merge", |depth| {
            [1, 2].map(|n| {
                config_map(&format!("{}{n}{}", r#"{"a":"#.repeat(depth), "}".repeat(depth)))
            })
        }),
        ("items of a list are merged", 10_000, "as a whole list", |count| {
            [count - 1, count].map(|count| with_list((0..count).collect()))
        }),
        ("paths in a command are taken", 128, "more than 128 paths", |count| {
            let stored = config_map(&fields(count, Value::from));
            let paths: Vec<String> = (0..count).map(|n| format!("config/f{n:05}")).collect();
            let mut sent = stored.clone();
            sent["metadata"]["annotations"] = json!({"operator-guard/keep": paths.join(",")});
            [stored, sent]
        }),
    ];
    for (name, limit, words, edit) in limits {
        suite.add(&format!("limits: {limit} {name}, and no more"), None, move || {
            let (within, past) = (told(edit(limit))?, told(edit(limit + 1))?);
            ensure!(within.contains("now keeps") && !within.contains(words), "{within}");
            ensure!(past.contains(words), "{past}");
            Ok(())
        });
    }
    suite.add(
        "limits: 1000 changed objects are searched for a duplicate field, and no more",
        None,
        duplicates,
    );
}

fn with_list(list: Value) -> Value {
    config_map(&json!({"list": list}).to_string())
}

fn told([stored, sent]: [Value; 2]) -> Result<String> {
    Ok(validate(&request(&sent, Some(&stored), "alice"), &workloads::settings())?.told())
}

fn duplicates() -> Result<()> {
    // The key itself is the first object, and the last has the duplicate.
    for (count, is_found) in [(1000, true), (1001, false)] {
        let objects = |n: u8| fields(count - 1, |_| json!({"a": n}));
        let edited = objects(2).replace("}}", r#","a":2}}"#);
        let told = told([config_map(&objects(1)), config_map(&edited)])?;
        ensure!(told.contains("duplicate field") == is_found, "{count} objects: {told}");
    }
    Ok(())
}
