//! The records of release 0.1.0.

use serde_json::{Value, json};

use crate::{
    parse, released, settings,
    support::{OPERATOR, RECORD, update},
    upgraded,
};

const VERSION_1: &str = include_str!("../fixtures/record-v1.json");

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
fn it_holds_every_kind_of_override_through_an_upgrade() {
    let result = upgraded(&settings(), &stored_with(VERSION_1), &upgrade());
    assert_eq!(
        parse(&result["data"]["config"]),
        json!({"a/b": null, "added": {"leaf": {}}, "adopted": "mine", "longer": ["c", "mine"], "shorter": ["c"], "new": 2})
    );
    assert_eq!([&result["data"]["large"], &result["data"]["text"]], ["mine", "mine"]);
    assert_eq!(result["binaryData"]["blob"], "AQID");
}

#[test]
fn it_gives_the_operators_values_back() {
    let result = released(&stored_with(VERSION_1));
    // Version 1 did not note it when the operator came to ship an added parent, so that stays.
    assert_eq!(
        parse(&result["data"]["config"]),
        json!({"a/b": 1, "added": {}, "adopted": "mine", "gone": {"x": 1}, "longer": ["a"], "shorter": ["a", "b"]})
    );
    assert_eq!([&result["data"]["text"], &result["binaryData"]["blob"]], ["theirs", "AAAA"]);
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
        r#"{"path": "/text", "by": "a field of version 2"}"#,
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

/// 0.1.0 merged each of these into a list that nobody had written.
#[test]
fn items_that_are_flags_or_objects_are_read_as_such() {
    let [a1, a2, b1, b2] =
        [("a", 1), ("a", 2), ("b", 1), ("b", 2)].map(|(name, v)| json!({"name": name, "v": v}));
    for [entry, stored, upgrade, expected] in [
        [
            json!({"addedItems": ["--retries", "3"], "operatorValue": ["--workers", "2"]}),
            json!(["--workers", "2", "--retries", "3"]),
            json!(["--workers", "3"]),
            json!(["--workers", "3", "--retries", "3"]),
        ],
        [
            json!({"addedItems": ["y"], "operatorValue": ["--hosts", "x"]}),
            json!(["--hosts", "x", "y"]),
            json!(["--hosts", "x", "--new"]),
            json!(["--hosts", "x", "y", "--new"]),
        ],
        [
            json!({"addedItems": ["--a", "1"]}),
            json!(["--a", "1"]),
            json!(["--a", "2"]),
            json!(["--a", "1"]),
        ],
        [
            json!({"removedItems": ["--b=1"], "operatorValue": ["--a", "--b=1"]}),
            json!(["--a"]),
            json!(["--a", "--b=2"]),
            json!(["--a"]),
        ],
        [json!({"addedItems": [a1]}), json!([a1]), json!([a2, b2]), json!([a1, b2])],
        [
            json!({"removedItems": [b1], "operatorValue": [a1, b1]}),
            json!([a1]),
            json!([a2, b2]),
            json!([a2]),
        ],
        [
            json!({"addedItems": [{"host": "a"}], "operatorValue": []}),
            json!([{"host": "a"}]),
            json!([{"host": "a", "weight": 0}]),
            json!([{"host": "a", "weight": 0}]),
        ],
    ] {
        let mut record = json!({"version": 1, "overrides": [entry]});
        record["overrides"][0]["path"] = "/k/list".into();
        let stored = with_record(&json!({"k": {"list": stored}}), &record);
        let upgrade = config_map(&json!({"k": {"list": upgrade}}));
        let once = update(&settings(), &stored, &upgrade, OPERATOR).unwrap();
        assert_eq!(tree(&once)["k"]["list"], expected, "{record}");
        let twice = update(&settings(), &once, &upgrade, OPERATOR).unwrap();
        assert_eq!(twice["data"], once["data"], "{record}");
    }
}

fn config_map(tree: &Value) -> Value {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let keys = tree.as_object().unwrap().iter();
    json!({"data": keys.map(|(key, value)| (key, text(value))).collect::<Value>()})
}

fn with_record(tree: &Value, record: &Value) -> Value {
    let mut object = config_map(tree);
    object["metadata"] = json!({"annotations": {RECORD: record.to_string()}});
    object
}

fn tree(object: &Value) -> Value {
    let parse = |text: &Value| serde_json::from_str(text.as_str().unwrap()).unwrap_or(text.clone());
    object["data"].as_object().unwrap().iter().map(|(key, text)| (key, parse(text))).collect()
}
