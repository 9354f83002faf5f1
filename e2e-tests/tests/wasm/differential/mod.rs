//! Each form of the settings has a reader and a schema, and the chart's templates check what no schema
//! can. Seeded random settings show that the three agree, with the module as the judge.
//!
//! `DIFFERENTIAL_ROUNDS=20` runs twenty times as many cases.

mod grammar;
mod paths;
mod patterns;

use std::{collections::BTreeMap, env, ops::Range};

use anyhow::{Result, ensure};
use e2e_tests::engine::{EMBEDDED, Engine};
use serde_json::{Value, json};

use crate::{
    Suite,
    helm::{self, Release},
    settings::SCHEMA,
};

/// The module's words for the mistakes that lie between two settings, or inside a pattern or a
/// pinned value. No JSON Schema can tell these, so the chart's templates must.
const BEYOND_A_SCHEMA: [&str; 6] = [
    "these settings check nothing",
    "is a duplicate",
    "and denied by",
    "breaks its own rule",
    ".pattern: ",
    "is nested too deeply",
];

/// What the chart refuses although the module would take it. To Helm, 7 and "7" "are equal".
const ONLY_THE_CHART_REFUSES: [&str; 7] = [
    "is no JSON",
    "the chart does not know",
    "use one version",
    "checking Secrets",
    "the chart can check",
    "skipNamespaces",
    "are equal",
];

pub fn register(suite: &mut Suite) {
    suite.add("differential: the schema and the module agree", None, schema_agrees);
    suite.add("differential: the schema and the module take the same paths", None, paths::agree);
    let skipped = helm::absence();
    suite.add("differential: the module accepts what the chart renders", skipped, chart_is_safe);
    suite.add(
        "differential: the chart and the module read patterns alike",
        skipped,
        patterns::agree,
    );
}

fn rounds() -> u64 {
    env::var("DIFFERENTIAL_ROUNDS").map_or(1, |rounds| rounds.parse().expect("a number of rounds"))
}

fn seeds(count: u64) -> Range<u64> {
    0..count * rounds()
}

/// Fails with the shortest few, which are the easiest to read.
fn none_of(mut disagreements: Vec<String>) -> Result<()> {
    let count = disagreements.len();
    disagreements.sort_by_key(String::len);
    disagreements.dedup();
    disagreements.truncate(12);
    ensure!(count == 0, "{count} disagreements, among them:\n{}", disagreements.join("\n"));
    Ok(())
}

fn beyond_a_schema(error: &str) -> Option<&'static str> {
    BEYOND_A_SCHEMA.into_iter().find(|words| error.contains(words))
}

/// Leaves out what the schema alone refuses: a repeated item that is no string, and a wrong key of
/// `formats`, `listKeys` or `matchLabels` whose value is null.
fn without_idle_parts(value: &Value) -> Value {
    match value {
        Value::Array(items) => (items.iter().enumerate())
            .filter(|(index, item)| !items[..*index].contains(item))
            .map(|(_, item)| without_idle_parts(item))
            .collect(),
        Value::Object(map) => (map.iter())
            .map(|(key, value)| {
                let mut value = without_idle_parts(value);
                if let (
                    "formats" | "listKeys" | "matchLabels" | "namespaceLabels",
                    Value::Object(entries),
                ) = (&**key, &mut value)
                {
                    entries.retain(|_, value| !value.is_null());
                }
                (key, value)
            })
            .collect(),
        scalar => scalar.clone(),
    }
}

fn schema_agrees() -> Result<()> {
    let (mut accepted, mut disagreements) = (0, Vec::new());
    for seed in seeds(20_000) {
        let settings = grammar::draw("settings", seed);
        match EMBEDDED.settings_error(&settings)? {
            None => {
                accepted += 1;
                if let Err(error) = SCHEMA.validate(&without_idle_parts(&settings)) {
                    let place = &error.instance_path;
                    disagreements.push(format!("only the schema refuses {settings}, at {place}"));
                }
            }
            Some(error) if beyond_a_schema(&error).is_none() && SCHEMA.is_valid(&settings) => {
                disagreements.push(format!("only the module refuses {settings}: {error}"));
            }
            Some(_) => {}
        }
    }
    none_of(disagreements)?;
    ensure!(seeds(4_000).end < accepted && accepted < seeds(16_000).end, "{accepted} were valid");
    Ok(())
}

/// helm takes a tenth of a second, so it gets some cases of each sort out of many, and the most of
/// those where the templates alone stand between a mistake and the policy server.
fn chart_is_safe() -> Result<()> {
    let mut taken: BTreeMap<&str, u64> = BTreeMap::new();
    let (mut rendered, mut disagreements) = (0, Vec::new());
    for seed in seeds(20_000) {
        let values = grammar::draw("values", seed);
        let settings = as_settings(&values);
        let error = EMBEDDED.settings_error(&settings)?;
        let (sort, quota) = match (&error, SCHEMA.is_valid(&settings)) {
            (_, false) => ("refused by the schema", 30),
            (None, true) => ("valid", 50),
            (Some(error), true) => (beyond_a_schema(error).unwrap_or("other"), 15),
        };
        let count = taken.entry(sort).or_default();
        *count += 1;
        if *count > quota * rounds() {
            continue;
        }
        match Release::of(&values) {
            Ok(release) => {
                rendered += 1;
                for policy in release.policies() {
                    let error = EMBEDDED.settings_error(&policy["spec"]["settings"])?;
                    disagreements.extend(error.map(|error| format!("rendered {values}: {error}")));
                }
            }
            Err(refusal) => {
                let refusal = refusal.to_string();
                disagreements.extend(helm::unworded(&refusal).map(|it| format!("{values}: {it}")));
                let is_known = ONLY_THE_CHART_REFUSES.iter().any(|words| refusal.contains(words));
                if sort == "valid" && !is_known {
                    disagreements.push(format!("refused {values}: {refusal}"));
                }
            }
        }
    }
    none_of(disagreements)?;
    ensure!(rendered > 30 * rounds(), "only {rendered} were rendered");
    Ok(())
}

/// Near enough to what the chart makes of the values to sort the cases by.
fn as_settings(values: &Value) -> Value {
    let mut settings = values.as_object().unwrap().clone();
    settings.retain(|key, _| !["skipNamespaces", "labelledKinds"].contains(&key.as_str()));
    let mut added = Vec::new();
    for source in ["guards", "optIn"] {
        match (source, settings.remove(source)) {
            (_, None | Some(Value::Null)) => {}
            ("guards", Some(Value::Object(guards))) => added.extend(guards.into_values()),
            ("optIn", Some(Value::Array(entries))) => {
                added.extend(entries.into_iter().map(opted_in))
            }
            // As an unknown key, it makes the settings as invalid as the values are.
            (_, Some(junk)) => drop(settings.insert(source.to_owned(), junk)),
        }
    }
    for guard in added {
        let section = if guard.get("kind").is_some() { "objects" } else { "configMaps" };
        match settings.entry(section).or_insert(Value::Null) {
            Value::Array(guards) => guards.push(guard),
            absent @ Value::Null => *absent = json!([guard]),
            _ => {}
        }
    }
    settings.into()
}

fn opted_in(entry: Value) -> Value {
    let Value::Object(mut guard) = entry else { return entry };
    if !guard.contains_key("kind") {
        guard.insert("kind".to_owned(), Value::Null);
    } else if guard["kind"] == "ConfigMap" && guard.get("apiVersion") == Some(&json!("v1")) {
        guard.retain(|key, _| key != "apiVersion" && key != "kind");
    }
    if let labels @ (Value::Null | Value::Object(_)) =
        guard.entry("matchLabels").or_insert(Value::Null)
    {
        labels["operator-guard/enabled"] = "true".into();
    }
    guard.into()
}
