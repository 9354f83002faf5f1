//! Every release must read the records of every earlier one. Add fixtures; never change one.
#![cfg(test)]

#[path = "../support/mod.rs"]
mod support;
mod version_1;
mod version_2;
mod version_3;

use serde_json::{Value, json};
use support::{EDITOR, update};

fn settings() -> Value {
    json!({
        "configMaps": [{"name": "demo", "follow": ["*/image"], "formats": {"*.conf": "lines"}}],
        "objects": [{"apiVersion": "v1", "kind": "Widget", "name": "demo"}],
    })
}

fn parse(text: &Value) -> Value {
    serde_json::from_str(text.as_str().unwrap()).unwrap()
}

fn released(stored: &Value) -> Value {
    let mut release = stored.clone();
    release["metadata"]["annotations"]["operator-guard/release"] = "*".into();
    update(&settings(), stored, &release, EDITOR).unwrap()
}
