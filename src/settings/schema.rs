//! `declarations → JSON Schema`, for `make generate`. None of this is in the module.
//!
//! Beside the keywords of draft 7 there is `mustBe`. It ends Helm's sentence "value must be …" for
//! the keywords next to it, and `tools/package` refuses a `pattern` or the like without one.

#![allow(clippy::indexing_slicing, reason = "a key is only ever set in a map or in null")]

use serde_json::Map;
pub use serde_json::{Value, json};

pub use super::form::Form;

/// Holds a named schema beside each reference to it, until [`gather_definitions`] moves it.
const DEFINITION: &str = "definition";

/// The settings' schema, and the constants that the chart's templates share with the module.
pub fn settings_grammar() -> Value {
    let mut schema = super::SettingsKeys::schema();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "operator-guard settings".into();
    schema["anyOf"] = json!([
        has("configMaps", filled()),
        has("objects", filled()),
        has("labels", json!({"type": "object"})),
        has("annotations", json!({"type": "object"})),
        has("prerequisites", filled()),
    ]);
    let mut definitions = Map::new();
    gather_definitions(&mut schema, &mut definitions);
    schema["definitions"] = definitions.into();

    let exempt: Vec<_> = super::labels::PLATFORM.iter().map(|glob| glob.as_str()).collect();
    let constants = json!({"controllers": crate::workload::CONTROLLERS, "exemptNamespaces": exempt, "maxPinDepth": merge::formats::MAX_DEPTH});
    let mut grammar = json!({"schema": schema, "constants": constants});
    grammar.sort_all_objects();
    grammar
}

/// A reference to `schema`, which goes under `definitions` by this name.
pub fn named(name: &str, schema: Value) -> Value {
    // Draft 7 ignores whatever stands beside a `$ref`, so a caller can add to this one.
    json!({"allOf": [{"$ref": format!("#/definitions/{name}"), DEFINITION: [name, schema]}]})
}

fn gather_definitions(schema: &mut Value, definitions: &mut Map<String, Value>) {
    match schema {
        Value::Array(parts) => {
            for part in parts {
                gather_definitions(part, definitions);
            }
        }
        Value::Object(keywords) => {
            for part in keywords.values_mut() {
                gather_definitions(part, definitions);
            }
            if let Some(Value::Array(definition)) = keywords.remove(DEFINITION)
                && let [Value::String(name), defined] = definition.as_slice()
            {
                let earlier = definitions.insert(name.clone(), defined.clone());
                assert!(earlier.is_none_or(|earlier| earlier == *defined), "two are named {name}");
            }
            if keywords.len() == 1
                && let Some(Value::Array(parts)) = keywords.get("allOf")
                && let [only] = parts.as_slice()
            {
                *schema = only.clone();
            }
        }
        _ => {}
    }
}

/// One key of a section.
pub struct Key {
    name: &'static str,
    is_required: bool,
    schema: Value,
}

impl Key {
    fn new(name: &'static str, description: &str, is_required: bool, schema: Value) -> Self {
        let mut schema = if is_required { schema } else { or_null(schema) };
        schema["description"] = description.trim().into();
        Self { name, is_required, schema }
    }
}

/// A key that `Section::required` reads.
pub fn required<F: Form>(name: &'static str, description: &str) -> Key {
    Key::new(name, description, true, F::schema())
}

/// A key that `Section::optional` reads.
pub fn optional<F: Form>(name: &'static str, description: &str) -> Key {
    Key::new(name, description, false, F::schema())
}

/// A key that `Section::list` reads.
pub fn list<Item: Form>(name: &'static str, description: &str) -> Key {
    Key::new(name, description, false, list_of::<Item>())
}

/// A key that `Section::filled_list` reads.
pub fn filled_list<Item: Form>(name: &'static str, description: &str) -> Key {
    let mut schema = list_of::<Item>();
    schema["minItems"] = 1.into();
    schema["mustBe"] = "a list with at least one item; or leave it out for the default".into();
    Key::new(name, description, false, schema)
}

/// A map with `keys`, and with those of the section `shared` if there is one.
pub fn section(
    shared: impl IntoIterator<Item = Value>,
    keys: impl IntoIterator<Item = Key>,
) -> Value {
    let empty = json!({"type": "object", "additionalProperties": false, "required": []});
    let mut schema = shared.into_iter().next().unwrap_or(empty);
    for key in keys {
        schema["properties"][key.name] = key.schema;
        if key.is_required
            && let Value::Array(required) = &mut schema["required"]
        {
            required.push(key.name.into());
        }
    }
    schema
}

/// A schema that must also meet `conditions`, in their order.
pub fn with(mut schema: Value, conditions: impl IntoIterator<Item = Value>) -> Value {
    let own = schema["allOf"].as_array().cloned().unwrap_or_default();
    schema["allOf"] = own.into_iter().chain(conditions).collect();
    schema
}

/// What `reader::list` takes: it passes over `null`, and refuses duplicates.
pub fn list_of<Item: Form>() -> Value {
    json!({"type": "array", "uniqueItems": true, "items": or_null(Item::schema())})
}

/// What `reader::map` takes: it passes over `null`.
pub fn map_of(key: Value, value: Value) -> Value {
    json!({"type": "object", "propertyNames": key, "additionalProperties": or_null(value)})
}

/// What `reader::choice` takes.
pub fn one_of<T>(choices: &[(&str, T)]) -> Value {
    json!({"enum": Vec::from_iter(choices.iter().map(|(name, _)| *name))})
}

/// What `reader::text` takes.
pub fn text() -> Value {
    // Helm reads every number as a float, which holds no longer integer exactly.
    let longest = (1_i64 << 53) - 1;
    let schema = json!({
        "type": ["string", "integer", "boolean"],
        "minimum": -longest,
        "maximum": longest,
        "mustBe": "a text; put a decimal or a very long number in quotes, or it loses digits",
    });
    named("Text", schema)
}

/// A text that matches `pattern`, which `must_be` puts into words.
pub fn text_like(pattern: &str, must_be: &str) -> Value {
    json!({"allOf": [text()], "pattern": pattern, "mustBe": must_be})
}

/// Anything but a string that matches `pattern`.
pub fn unlike(pattern: &str, must_be: &str) -> Value {
    json!({"not": {"type": "string", "pattern": pattern}, "mustBe": must_be})
}

/// A list with an item that is not `null`.
pub fn filled() -> Value {
    let schema =
        json!({"type": "array", "contains": given(), "mustBe": "a list with at least one item"});
    named("Filled", schema)
}

/// Anything but `null`.
pub fn given() -> Value {
    json!({"not": {"type": "null"}})
}

/// A map that has `key`, with a value that meets `schema`.
pub fn has(key: &str, schema: Value) -> Value {
    json!({"type": "object", "required": [key], "properties": {key: schema}})
}

/// A map whose `key` meets `schema`, if it has that key.
pub fn at(key: &str, schema: Value) -> Value {
    json!({"properties": {key: schema}})
}

/// Unlike `anyOf`, a condition leaves a validator's message with the one cause that matters.
fn or_null(mut schema: Value) -> Value {
    let Some(only) = schema.get("type").and_then(Value::as_str) else {
        return json!({"if": {"type": "null"}, "else": schema});
    };
    schema["type"] = json!([only, "null"]);
    schema
}
