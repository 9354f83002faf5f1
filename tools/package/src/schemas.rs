//! The JSON Schemas of the settings and of the chart's values, from what `src/settings` declares.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::{read, refusals};

/// The schema for text editors and other validators.
pub fn settings(declared: &Value) -> Value {
    let mut schema = declared.clone();
    refusals::remove_words(&mut schema);
    schema
}

/// The chart's own values, and the sections of the settings.
pub fn chart_values(declared: &Value) -> Result<Value> {
    let mut schema = read("tools/package/chart-values.yaml")?;
    for keyword in ["properties", "definitions"] {
        let members = declared[keyword].as_object().context("the grammar has no schema")?;
        // The chart sets these for each instance.
        let is_value = |name: &str| !["mutate", "mutatedBy"].contains(&name);
        for (name, member) in members.iter().filter(|(name, _)| is_value(name)) {
            schema[keyword][name] = member.clone();
        }
    }
    // Under `optIn`, a ConfigMap is named by its kind like any other object.
    let mut with_kind = declared["definitions"]["ConfigMapKeys"].clone();
    for key in ["apiVersion", "kind"] {
        with_kind["properties"][key] = json!({"type": "string"});
    }
    schema["definitions"]["configMapKeysWithKind"] = with_kind;
    refusals::put_into_words(&mut schema)?;
    Ok(schema)
}
