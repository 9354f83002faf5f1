//! Usage: `kubectl get --raw /openapi/v2 | list_keys`
//!
//! Holds the key by which the policy pairs the items of each list to the one that the API server
//! declares, for every kind that the server has.

// Indexing a `Value` gives null, and never panics.
#![allow(clippy::indexing_slicing)]

use std::{collections::BTreeSet, error::Error, io};

use guard::profile::Profile;
use merge::{
    Policy, Rules, Scope,
    lists::Identity,
    path::{Path, Step},
};
use serde_json::Value;

/// Nothing is guarded below these, or else the schema refers to itself there.
const SKIPPED: [&str; 3] = ["status", "metadata", "openAPIV3Schema"];

struct KeyedList<'a> {
    path: Path,
    key: Vec<&'a str>,
    item: &'a Value,
}

fn main() -> Result<(), Box<dyn Error>> {
    let document: Value = serde_json::from_reader(io::stdin().lock())?;
    let definitions = &document["definitions"];
    let (mut compared, mut faults) = (0, BTreeSet::new());
    for schema in definitions.as_object().into_iter().flat_map(|all| all.values()) {
        let kind = &schema["x-kubernetes-group-version-kind"][0];
        let (group, kind) = (text(&kind["group"]), text(&kind["kind"]));
        // Nobody can write a ComponentStatus.
        if kind.is_empty() || kind.ends_with("List") || kind == "ComponentStatus" {
            continue;
        }
        let (policy, schema_of_kind) = (&Policy::default(), &Profile::of(group, kind).schema);
        let rules = Rules {
            policy,
            schema: schema_of_kind,
            scope: &|_| Scope::All,
            text_levels: 0,
            meter: &merge::Meter::unlimited(),
            shelf: &merge::texts::Shelf::default(),
        };
        for KeyedList { path, key, item } in keyed_lists(definitions, schema, Path::default()) {
            let identity = Identity::of(&rules, &path);
            let is_in_item =
                |key: &&[&str]| key.iter().all(|it| item["properties"][it].is_object());
            let ours = identity.keys().into_iter().find(is_in_item).unwrap_or_default();
            compared += 1;
            if ours != key {
                faults.insert(format!("{kind} {}: {key:?}, and ours is {ours:?}", path.pointer()));
            }
        }
    }
    faults.iter().for_each(|fault| println!("{fault}"));
    match (compared, faults.len()) {
        (0, _) => Err("the document declares no key".into()),
        (_, 0) => Ok(()),
        (_, differing) => Err(format!("{differing} of {compared} keys differ").into()),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn keyed_lists<'a>(definitions: &'a Value, schema: &'a Value, path: Path) -> Vec<KeyedList<'a>> {
    let resolve = |schema: &'a Value| match text(&schema["$ref"]).rsplit_once('/') {
        Some((_, name)) => &definitions[name],
        None => schema,
    };
    let (schema, mut lists) = (resolve(schema), Vec::new());
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        if !SKIPPED.contains(&name.as_str()) {
            lists.extend(keyed_lists(definitions, field, path.child(name.as_str())));
        }
    }
    if let Some(item) = schema.get("items").map(resolve) {
        lists.extend(keyed_lists(definitions, item, path.child(Step::item("", ""))));
        if let Some(key) = schema["x-kubernetes-list-map-keys"].as_array() {
            lists.push(KeyedList { path, key: key.iter().map(text).collect(), item });
        }
    }
    lists
}
