//! Every release must read the records of every earlier one. Add fixtures; never change one.
#![cfg(test)]

#[path = "../support/mod.rs"]
mod support;
mod version_1;
mod version_2;
mod version_3;
mod version_4;

use serde_json::{Value, json};
use support::{EDITOR, OPERATOR, RECORD, update};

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
    alike_once_rewritten(&settings(), stored, |stored| {
        let mut release = stored.clone();
        release["metadata"]["annotations"]["operator-guard/release"] = "*".into();
        update(&settings(), stored, &release, EDITOR).unwrap()
    })
}

fn upgraded(settings: &Value, stored: &Value, upgrade: &Value) -> Value {
    alike_once_rewritten(settings, stored, |stored| {
        update(settings, stored, upgrade, OPERATOR).unwrap()
    })
}

/// What `write` makes of `stored`. It must make the same of it after an edit elsewhere has turned the
/// record into today's form.
fn alike_once_rewritten(
    settings: &Value,
    stored: &Value,
    write: impl Fn(&Value) -> Value,
) -> Value {
    let mut labelled = stored.clone();
    labelled["metadata"]["labels"]["note"] = "mine".into();
    let rewritten = update(settings, stored, &labelled, EDITOR).unwrap();
    assert_eq!(parse(&rewritten["metadata"]["annotations"][RECORD])["version"], 4);

    let (result, later) = (write(stored), write(&rewritten));
    assert!(content(&result) == content(&later), "{:.2000}", content(&later).to_string());
    result
}

/// A rewritten record has lost the spaces in its values, so JSON texts count by what they mean.
fn content(object: &Value) -> Value {
    let meaning =
        |text: &Value| serde_json::from_str(text.as_str().unwrap()).unwrap_or(text.clone());
    let keys = object["data"].as_object().into_iter().flatten();
    let data: Value = keys.map(|(key, text)| (key, meaning(text))).collect();
    json!([data, object["binaryData"], object["spec"]])
}
