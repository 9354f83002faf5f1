//! The fields that version 3 adds.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    parse,
    support::{EDITOR, OPERATOR, RECORD, update},
    version_2,
};

const VERSION_3: &str = include_str!("../fixtures/record-v3.json");
const MANUAL: &str = include_str!("../../docs/record.md");
const FREEZE: &str = "opendatahub.io/managed";

fn settings() -> Value {
    json!({"configMaps": [{"name": "demo", "listKeys": {"config/ports": ["port", "protocol"]}}]})
}

fn frozen() -> Value {
    let config = json!({
        "args": ["sh", "-c", "agent"], "by": {"cn=admins": 2}, "earlier": 2, "extra": 1,
        "keyed": [{"name": "b"}, {"name": "a"}], "ports": [{"port": 53, "protocol": "UDP", "to": 2}],
        "routes": [{"from": "a", "to": "b", "wait": 2}],
    });
    let annotations = json!({RECORD: VERSION_3, FREEZE: "false"});
    json!({"metadata": {"annotations": annotations}, "data": {"config": config.to_string()}})
}

#[test]
fn it_holds_every_kind_of_edit_through_an_upgrade() {
    let mut lifted = frozen();
    lifted["metadata"]["annotations"] = json!({RECORD: VERSION_3});
    let lifted = update(&settings(), &frozen(), &lifted, EDITOR).unwrap();
    assert_eq!(parse(&lifted["data"]["config"]).get("extra"), None);

    let tcp = json!({"port": 53, "protocol": "TCP", "to": 1});
    let config = json!({
        "args": ["agent", "--new"], "by": {"cn=admins": 3}, "earlier": 3,
        "keyed": [{"name": "a"}, {"name": "b"}, {"name": "c"}],
        "ports": [tcp, {"port": 53, "protocol": "UDP", "to": 1}],
        "routes": [{"from": "a", "to": "b", "wait": 1, "new": 1}],
    });
    let upgrade = json!({"data": {"config": config.to_string()}});
    let expected = json!({
        "args": ["agent", "--debug", "--v", "2", "--new"], "by": {"cn=admins": 2}, "earlier": 2,
        "keyed": [{"name": "b"}, {"name": "a"}, {"name": "c"}],
        "ports": [tcp, {"port": 53, "protocol": "UDP", "to": 2}],
        "routes": [{"from": "a", "to": "b", "wait": 2, "new": 1}],
    });
    let result = update(&settings(), &lifted, &upgrade, OPERATOR).unwrap();
    assert_eq!(parse(&result["data"]["config"]), expected);
}

#[test]
fn another_edit_writes_every_field_back() {
    let mut edited = frozen();
    edited["data"]["z"] = "mine".into();
    let result = update(&settings(), &frozen(), &edited, EDITOR).unwrap();
    let mut record = parse(&result["metadata"]["annotations"][RECORD]);
    assert_eq!(record["overrides"].as_array_mut().unwrap().pop().unwrap()["path"], "/z");
    record["replaces"] = "0123456789abcdef".into();
    // Under a freeze no stored text need be made from the operator's, so the bases alone are dropped.
    let mut expected = parse(&VERSION_3.into());
    expected.as_object_mut().unwrap().remove("bases").unwrap();
    assert_eq!(record, expected);
}

#[test]
fn the_manual_describes_every_field_of_the_fixtures() {
    let records =
        [version_2::OF_CONFIG_MAP, version_2::OF_OBJECT, VERSION_3].map(|it| parse(&it.into()));
    let entries = records.iter().flat_map(|record| record["overrides"].as_array().unwrap());
    let names =
        records.iter().chain(entries.clone()).flat_map(|object| object.as_object().unwrap().keys());
    let doubts = entries.filter_map(|entry| entry["inferred"].as_str());
    let in_fixtures: BTreeSet<&str> = names.map(String::as_str).chain(doubts).collect();

    let described = BTreeSet::from_iter(MANUAL.split(['`']));
    assert_eq!(in_fixtures.difference(&described).next(), None);
}
