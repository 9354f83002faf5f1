//! The records of release 0.2.0.

use serde_json::{Value, json};

use crate::{
    parse, released, settings,
    support::{EDITOR, OPERATOR, RECORD, update},
};

pub const OF_CONFIG_MAP: &str = include_str!("../fixtures/record-v2.json");
pub const OF_OBJECT: &str = include_str!("../fixtures/record-v2-object.json");

/// Objects that a build of 0.2.0 stored, each with what it made of an upgrade and of `release=*`.
const RESULTS: &str = include_str!("../fixtures/results-0.2.0.json");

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
    let result = update(&settings(), &stored(), &upgrade, OPERATOR).unwrap();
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
fn another_edit_writes_every_field_back() {
    let mut edited = stored();
    edited["data"]["z"] = "mine".into();
    let result = update(&settings(), &stored(), &edited, EDITOR).unwrap();
    let record = parse(&result["metadata"]["annotations"][RECORD]);

    let mut expected = parse(&OF_CONFIG_MAP.into());
    expected["version"] = 3.into();
    expected["overrides"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|entry| entry["since"] = 2.into());
    // Pairing finds the repeated flags anew, and one digest does the work of two.
    expected["overrides"][3].as_object_mut().unwrap().remove("repeatedFlags");
    expected.as_object_mut().unwrap().remove("merged");
    let edit = json!({"path": "/z", "value": "mine", "operatorLacks": "/z", "by": EDITOR});
    expected["overrides"].as_array_mut().unwrap().push(edit);
    assert_ne!(record["replaces"], expected["replaces"]);
    expected["replaces"] = record["replaces"].clone();
    assert_eq!(record, expected);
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

#[test]
fn the_records_of_0_2_0_give_its_results() {
    for case in serde_json::from_str::<Vec<Value>>(RESULTS).unwrap() {
        let (settings, stored) = (&case["settings"], &case["stored"]);
        let content = |object: &Value| json!([object["data"], object["spec"]]);
        let mut release = stored.clone();
        release["metadata"]["annotations"]["operator-guard/release"] = "*".into();
        for (sent, user, result) in
            [(&case["upgrade"], OPERATOR, "upgraded"), (&release, EDITOR, "released")]
        {
            let now = update(settings, stored, sent, user).unwrap();
            assert_eq!(content(&now), content(&case[result]), "{result}: {}", case["name"]);
        }
        let reconciled = update(settings, stored, &case["shipped"], OPERATOR).unwrap();
        assert_eq!(reconciled, *stored, "reconciled: {}", case["name"]);
    }
}
