//! Every release must read the records of every earlier one. Add fixtures; never change one.
#![cfg(test)]

mod support;

use serde_json::{Value, json};
use support::{EDITOR, OPERATOR, RECORD, update};

const VERSION_1: &str = include_str!("fixtures/record-v1.json");

fn settings() -> Value {
    json!({"configMaps": [{"name": "demo"}]})
}

fn parse(text: &Value) -> Value {
    serde_json::from_str(text.as_str().unwrap()).unwrap()
}

fn stored_with(record: &str) -> Value {
    let config = json!({"a/b": null, "added": {"leaf": {}}, "adopted": "mine", "longer": ["a", "mine"], "shorter": ["a"]});
    json!({
        "metadata": {"annotations": {RECORD: record}},
        "data": {"config": config.to_string(), "large": "mine", "text": "mine"},
        "binaryData": {"blob": "AQID"},
    })
}

fn upgrade() -> Value {
    let config = json!({"a/b": 2, "adopted": "new", "gone": 2, "longer": ["c"], "shorter": ["b", "c"], "new": 2});
    json!({"data": {"config": config.to_string(), "large": "new", "text": "new"}, "binaryData": {"blob": "BBBB"}})
}

#[test]
fn version_1_holds_every_kind_of_override_through_an_upgrade() {
    let result = update(&settings(), &stored_with(VERSION_1), &upgrade(), OPERATOR).unwrap();
    assert_eq!(
        parse(&result["data"]["config"]),
        json!({"a/b": null, "added": {"leaf": {}}, "adopted": "mine", "longer": ["c", "mine"], "shorter": ["c"], "new": 2})
    );
    assert_eq!([&result["data"]["large"], &result["data"]["text"]], ["mine", "mine"]);
    assert_eq!(result["binaryData"]["blob"], "AQID");
}

#[test]
fn version_1_gives_the_operators_values_back() {
    let stored = stored_with(VERSION_1);
    let mut release = stored.clone();
    release["metadata"]["annotations"]["operator-guard/release"] = "*".into();
    let result = update(&settings(), &stored, &release, EDITOR).unwrap();
    assert_eq!(
        parse(&result["data"]["config"]),
        json!({"a/b": 1, "adopted": "mine", "gone": {"x": 1}, "longer": ["a"], "shorter": ["a", "b"]})
    );
    assert_eq!([&result["data"]["text"], &result["binaryData"]["blob"]], ["theirs", "AAAA"]);
}

#[test]
fn version_1_is_written_back_whole() {
    let stored = stored_with(VERSION_1);
    let result = update(&settings(), &stored, &stored, EDITOR).unwrap();
    assert_eq!(parse(&result["metadata"]["annotations"][RECORD]), parse(&VERSION_1.into()));
}

#[test]
fn a_record_that_is_not_fully_understood_changes_nothing() {
    let deep = format!(
        r#"{{"path": "/config/a", "value": {}{}}}"#,
        "[".repeat(50_000),
        "]".repeat(50_000)
    );
    for entries in [
        r#"{"path": "/text", "fromTheFuture": 1}"#,
        r#"{"path": "/text"}, {"path": "/text"}"#,
        r#"{"path": "/config"}, {"path": "/config/a"}"#,
        r#"{"path": "/text", "value": "a", "removed": true}"#,
        r#"{"path": "/text", "value": 1}"#,
        r#"{"path": "/text", "operatorLacks": "/other"}"#,
        r#"{"path": "", "removed": true}"#,
        r#"{"path": "/a~"}"#,
        "7",
        &deep,
    ] {
        let stored = stored_with(&format!(r#"{{"version": 1, "overrides": [{entries}]}}"#));
        assert!(
            update(&settings(), &stored, &upgrade(), OPERATOR).unwrap() == stored,
            "{entries:.80}"
        );
    }
}
