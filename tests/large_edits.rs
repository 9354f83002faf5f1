//! The size of what is edited makes no difference to its upgrade.
#![cfg(test)]

mod support;

use serde_json::{Value, json};
use support::{EDITOR, OPERATOR, RECORD, update};

/// What is stored once `mine` has been made of `base`, and `theirs` has been shipped twice.
fn upgraded(base: Value, mine: Value, theirs: Value) -> Value {
    let settings = json!({
        "configMaps": [{"name": "demo"}],
        "objects": [{"apiVersion": "v1", "kind": "Pod", "name": "demo"}],
    });
    let edited = update(&settings, &base, &mine, EDITOR).unwrap();
    let once = update(&settings, &edited, &theirs, OPERATOR).unwrap();
    assert!(update(&settings, &once, &theirs, OPERATOR).unwrap() == once, "a repeat changed it");
    once
}

fn config_map(text: &str) -> Value {
    json!({"data": {"file": text}})
}

#[test]
fn a_long_script_in_args_takes_an_upgrade() {
    let pod = |first: &str, last: &str| {
        let steps: String = (0..900).map(|step| format!("echo 'step {step} of many'\n")).collect();
        let container = json!({"name": "a", "args": ["-c", format!("{first}\n{steps}{last}\n")]});
        json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [container]}})
    };
    let result = upgraded(pod("set -e", "run"), pod("set -ex", "run"), pod("set -e", "run --new"));
    assert!(result["spec"] == pod("set -ex", "run --new")["spec"]);
}

fn alerts(count: usize, threshold: u8, team: impl Fn(usize) -> &'static str) -> Value {
    let alert = |n| {
        let labels = json!({"team": team(n)});
        json!({"alert": format!("Alert{n}"), "expr": format!("load{n} > {threshold}"), "labels": labels})
    };
    config_map(&json!({"rules": Vec::from_iter((0..count).map(alert))}).to_string())
}

#[test]
fn a_label_on_each_of_a_hundred_alerts_hides_no_new_expression() {
    let result = upgraded(
        alerts(100, 1, |_| "none"),
        alerts(100, 1, |_| "mine"),
        alerts(100, 2, |_| "none"),
    );
    assert!(result["data"] == alerts(100, 2, |_| "mine")["data"]);
}

#[test]
fn an_edited_rule_is_found_among_three_hundred_that_all_change() {
    let one = |n| if n == 150 { "mine" } else { "none" };
    let result =
        upgraded(alerts(300, 1, |_| "none"), alerts(300, 1, one), alerts(300, 2, |_| "none"));
    assert!(result["data"] == alerts(300, 2, one)["data"]);
}

fn bundle(numbers: impl Iterator<Item = usize>) -> Value {
    let certificate = |number| {
        let lines: String = (0..20).map(|line| format!("{number:032}{line:032}\n")).collect();
        format!("# Root {number}\n-----BEGIN CERTIFICATE-----\n{lines}-----END CERTIFICATE-----\n")
    };
    config_map(&numbers.map(certificate).collect::<String>())
}

#[test]
fn an_added_certificate_hides_neither_a_new_root_nor_a_withdrawn_one() {
    let result = upgraded(bundle(0..30), bundle((0..30).chain([99])), bundle(1..31));
    assert!(result["data"] == bundle((1..30).chain([99, 30]))["data"]);
}

#[test]
fn a_bundle_that_the_editor_has_replaced_takes_none_of_the_operators() {
    let result = upgraded(bundle(0..2), bundle(98..100), bundle(0..3));
    assert!(result["data"] == bundle(98..100)["data"]);
    let record: Value =
        result["metadata"]["annotations"][RECORD].as_str().unwrap().parse().unwrap();
    assert_eq!(record["overrides"][0]["moved"], true);
}

#[test]
fn a_file_that_the_editor_has_stripped_of_its_comments_takes_an_upgrade() {
    let file = |has_comments: bool, last: u8| {
        let comment = |n| {
            if has_comments {
                format!("# What setting {n} does, at some length.\n")
            } else {
                String::new()
            }
        };
        let settings: String =
            (0..3000).map(|n| format!("{}setting{n}: 1\n", comment(n))).collect();
        config_map(&format!("{settings}last: {last}\n"))
    };
    let result = upgraded(file(true, 1), file(false, 1), file(true, 2));
    assert!(result["data"] == file(false, 2)["data"]);
}
