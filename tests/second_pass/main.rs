//! A sent record passes for the policy's own output only if it could have been that.
#![cfg(test)]

#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};

use support::{EDITOR, OPERATOR, RECORD, update};

fn settings() -> Value {
    json!({"configMaps": [{"name": "demo"}]})
}

fn edited(stored: &Value, key: &str, user: &str) -> Value {
    let mut sent = stored.clone();
    sent["data"][key] = "mine".into();
    update(&settings(), stored, &sent, user).unwrap()
}

/// What is stored, and the policy's output for an edit of the key `b` over that.
fn first_pass() -> (Value, Value) {
    let stored = edited(&json!({"data": {"a": "theirs", "b": "theirs"}}), "a", EDITOR);
    let output = edited(&stored, "b", EDITOR);
    (stored, output)
}

#[test]
fn it_does_not_stand_for_another_writer() {
    let (stored, output) = first_pass();
    assert_eq!(update(&settings(), &stored, &output, "bob").unwrap(), edited(&stored, "b", "bob"));

    let by_operator = update(&settings(), &stored, &output, OPERATOR).unwrap();
    let record = by_operator["metadata"]["annotations"][RECORD].as_str().unwrap();
    assert!(record.contains(r#""/a""#) && !record.contains(r#""/b""#), "{record}");
}

#[test]
fn it_does_not_stand_where_the_data_lacks_its_new_edit() {
    let (stored, mut output) = first_pass();
    output["data"]["b"] = "theirs".into();
    assert_eq!(update(&settings(), &stored, &output, EDITOR).unwrap(), stored);
}

#[test]
fn it_does_not_stand_over_a_later_version_of_the_object() {
    let (stored, output) = first_pass();
    let later = edited(&stored, "c", "bob");
    let mut sent = output;
    sent["data"]["c"] = "mine".into();
    let result = update(&settings(), &later, &sent, EDITOR).unwrap();
    assert_eq!(result, edited(&later, "b", EDITOR));
}
