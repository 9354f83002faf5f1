//! Today's record.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    parse,
    support::{EDITOR, OPERATOR, RECORD, update},
};

const VERSION_4: &str = include_str!("../fixtures/record-v4.json");
const MANUAL: &str = include_str!("../../docs/record.md");

fn stored() -> Value {
    let config = json!({"adopted": ["a"], "claimed": 2, "image": "a:fix", "list": ["a", "mine"], "undone": 2});
    json!({
        "metadata": {"annotations": {RECORD: VERSION_4}, "labels": {"team": "mine"}},
        "data": {"config": config.to_string(), "old": "text"},
    })
}

#[test]
fn it_holds_every_kind_of_edit_through_an_upgrade() {
    let config = json!({"adopted": ["b"], "claimed": 3, "gone": {"size": 1}, "image": "a:2", "list": ["b"], "undone": 1});
    let upgrade =
        json!({"metadata": {"labels": {"team": "new"}}, "data": {"config": config.to_string()}});
    let result =
        update(&json!({"configMaps": [{"name": "demo"}]}), &stored(), &upgrade, OPERATOR).unwrap();
    let expected = json!({
        "adopted": ["a", "b"], "claimed": 2, "gone": {"size": 2}, "image": "a:fix", "list": ["b", "mine"], "undone": 1,
    });
    assert_eq!(parse(&result["data"]["config"]), expected);
    assert_eq!(result["metadata"]["labels"]["team"], "mine");
}

#[test]
fn another_edit_writes_every_field_back() {
    let mut edited = stored();
    edited["data"]["z"] = "mine".into();
    let result =
        update(&json!({"configMaps": [{"name": "demo"}]}), &stored(), &edited, EDITOR).unwrap();
    let mut record = parse(&result["metadata"]["annotations"][RECORD]);
    record["overrides"].as_array_mut().unwrap().retain(|entry| entry["path"] != "/z");
    record["replaces"] = "0123456789abcdef".into();
    assert_eq!(record, parse(&VERSION_4.into()));
}

#[test]
fn the_manual_describes_every_field() {
    let record = parse(&VERSION_4.into());
    let objects = record["overrides"].as_array().unwrap().iter().chain([&record]);
    let names: BTreeSet<&str> =
        objects.flat_map(|object| object.as_object().unwrap().keys()).map(String::as_str).collect();
    let described = BTreeSet::from_iter(MANUAL.split('`'));
    assert_eq!(names.difference(&described).next(), None);
}
