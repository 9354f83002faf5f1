//! The records of release 0.2.0.

use serde_json::{Value, json};

use crate::{
    parse, released, settings,
    support::{OPERATOR, RECORD, update},
    upgraded,
};

const OF_CONFIG_MAP: &str = include_str!("../fixtures/record-v2.json");
const OF_OBJECT: &str = include_str!("../fixtures/record-v2-object.json");

/// A text that is too large to be copied into a record.
fn large(first: &str, last: &str) -> String {
    let lines: String = (0..5000).map(|n| format!("line {n}\n")).collect();
    [first, &lines, last].concat()
}

fn stored() -> Value {
    let config = json!({
        "added": {"leaf": 1}, "adopted": ["a"], "args": ["--peer=a", "--peer=mine"],
        "assumed": 2, "both": 2, "carried": 2, "items": [{"name": "a"}], "moved": 2,
    });
    json!({
        "metadata": {"annotations": {RECORD: OF_CONFIG_MAP}},
        "data": {"config": config.to_string(), "large.conf": large("", "mine\n"), "small.conf": "cache 120\n"},
        "binaryData": {"blob": "AQID"},
    })
}

#[test]
fn it_holds_every_kind_of_override_through_an_upgrade() {
    let config = json!({
        "adopted": ["b"], "args": ["--v=2", "--peer=a"], "assumed": 3, "both": 3, "carried": 3,
        "items": [{"name": "gone", "cpu": 1}, {"name": "dropped", "cpu": 1}], "moved": 3,
    });
    let upgrade = json!({
        "data": {"config": config.to_string(), "large.conf": large("new\n", "theirs\n"), "small.conf": "new\ncache 60\n"},
        "binaryData": {"blob": "BBBB"},
    });
    let result = upgraded(&settings(), &stored(), &upgrade);
    let expected = json!({
        "added": {"leaf": 1}, "adopted": ["a", "b"], "args": ["--peer=a", "--peer=mine"],
        "assumed": 2, "both": 2, "carried": 2, "items": [{"name": "dropped", "cpu": 2}],
        "moved": 2,
    });
    assert_eq!(parse(&result["data"]["config"]), expected);
    assert!(result["data"]["large.conf"] == large("new\n", "mine\n"));
    assert_eq!(
        [&result["data"]["small.conf"], &result["binaryData"]["blob"]],
        ["new\ncache 120\n", "AQID"]
    );
}

#[test]
fn it_gives_back_the_operators_values_that_are_certain() {
    let result = released(&stored());
    let expected = json!({
        "adopted": ["a"], "args": ["--v=1", "--peer=a"], "assumed": 2, "both": 2, "carried": 2,
        "items": [{"name": "gone"}, {"name": "a"}], "moved": 1,
    });
    assert_eq!(parse(&result["data"]["config"]), expected);
    assert!(result["data"]["large.conf"] == large("", "theirs\n"));
    assert_eq!(
        [&result["data"]["small.conf"], &result["binaryData"]["blob"]],
        ["cache 60\n", "AAAA"]
    );
}

#[test]
fn the_record_of_an_object_holds_for_its_kind_alone() {
    let widget = |size: u8| json!({"kind": "Widget", "spec": {"size": size}});
    for (kind, expected) in [("Widget", 2), ("Gadget", 3)] {
        let mut stored = widget(2);
        stored["metadata"] = json!({"annotations": {RECORD: OF_OBJECT.replace("Widget", kind)}});
        let result = update(&settings(), &stored, &widget(3), OPERATOR).unwrap();
        assert_eq!(result["spec"]["size"], expected, "{kind}");
    }
}
