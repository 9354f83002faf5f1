//! The JSON Schemas of the settings and of the chart's values, from their sources in `schemas/`.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{read, refusals};

pub fn settings() -> Result<Value> {
    let mut schema = worded_settings()?;
    refusals::remove_words(&mut schema);
    Ok(schema)
}

fn worded_settings() -> Result<Value> {
    let mut schema = read("tools/package/schemas/settings.yaml")?;
    add_common_rules(&mut schema);
    members(&mut schema, "definitions").for_each(|(_, definition)| add_common_rules(definition));
    Ok(schema)
}

/// The chart's own values, and the sections of the settings.
pub fn chart_values() -> Result<Value> {
    let settings = worded_settings()?;
    let mut schema = read("tools/package/schemas/chart-values.yaml")?;
    for section in ["configMaps", "objects", "labels", "prerequisites"] {
        schema["properties"][section] = settings["properties"][section].clone();
    }
    schema["properties"]["extraConfigMaps"] = settings["properties"]["configMaps"].clone();
    for (name, definition) in settings["definitions"].as_object().into_iter().flatten() {
        schema["definitions"][name] = definition.clone();
    }
    // Under `optIn`, a ConfigMap is named by its kind like any other object.
    let mut with_kind = settings["definitions"]["configMapGuard"].clone();
    for key in ["apiVersion", "kind"] {
        with_kind["properties"][key] = json!({"type": "string"});
    }
    schema["definitions"]["configMapGuardWithKind"] = with_kind;
    refusals::put_into_words(&mut schema)?;
    Ok(schema)
}

/// What the module's reader does with every map and list.
fn add_common_rules(schema: &mut Value) {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    for (name, property) in members(schema, "properties") {
        add_common_rules(property);
        if !required.contains(&name.as_str().into()) {
            allow_null(property);
        }
    }
    if let Some(items) = schema.get_mut("items") {
        allow_null(items);
        schema["uniqueItems"] = true.into();
    }
}

/// Unlike `anyOf`, a condition leaves a validator's message with the one cause that matters.
fn allow_null(schema: &mut Value) {
    if let Some(only) = schema["type"].as_str() {
        schema["type"] = json!([only, "null"]);
    } else if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.push(Value::Null);
    } else {
        *schema = json!({"if": {"type": "null"}, "else": schema.take()});
    }
}

fn members<'a>(
    schema: &'a mut Value,
    keyword: &str,
) -> impl Iterator<Item = (&'a String, &'a mut Value)> {
    schema.get_mut(keyword).and_then(Value::as_object_mut).into_iter().flatten()
}
