//! The largest and oddest inputs are answered within the engine's memory, and lose nothing.

mod growth;
mod objects;
mod room;
mod thresholds;
mod work;

use anyhow::{Result, ensure};
use e2e_tests::{
    canned::CannedCluster,
    engine::{Outcome, payload, text},
    meter::{Cost, METER},
    scenario::{request, value_at},
    workloads::{self, OPERATOR, config_map, fields},
};
use serde_json::{Value, json};

use crate::Suite;

const MAX_MEMORY_BYTES: usize = 128 << 20;
/// What docs/limits.md promises of any request. It is a count, so no machine's speed matters.
const MAX_INSTRUCTIONS: u64 = 2_000_000_000;
const MAX_ANNOTATIONS_BYTES: usize = 256 * 1024;
const RECORD: &str = "/metadata/annotations/operator-guard~1overrides";

pub fn register(suite: &mut Suite) {
    growth::register(suite);
    objects::register(suite);
    room::register(suite);
    thresholds::register(suite);
    work::register(suite);
    // Each makes a value of about 1 MB, in which every leaf is the digit that it is given.
    type Shape = fn(u8) -> String;
    let shapes: [(&str, Shape); 10] = [
        ("60,000 fields", |n| fields(60_000, |_| format!("val{n}").into())),
        ("1,000 objects of 60 fields", |n| {
            fields(1000, |_| serde_json::from_str(&fields(60, |_| n.into())).unwrap())
        }),
        ("50,000 small objects", |n| fields(50_000, |_| json!({"a": n}))),
        ("as many objects as fit", |n| {
            fields(11_000, |_| (0..14).fold(n.into(), |inner, _| json!({"": inner})))
        }),
        ("a binary tree of objects", |n| {
            (0..16).fold(n.to_string(), |inner, _| format!(r#"{{"a":{inner},"b":{inner}}}"#))
        }),
        ("a value nested 50,000 deep", |n| {
            format!("{}{n}{}", r#"{"a":"#.repeat(50_000), "}".repeat(50_000))
        }),
        ("a value 16 deep throughout", |n| {
            format!("{}{}{}", r#"{"a":"#.repeat(15), fields(60_000, |_| n.into()), "}".repeat(15))
        }),
        ("a list of 500,000 items", |n| json!({"list": vec![n; 500_000]}).to_string()),
        ("a 500 kB name over 30,000 fields", |n| {
            format!(r#"{{"{}":{}}}"#, "k".repeat(500_000), fields(30_000, |_| n.into()))
        }),
        ("text", |n| n.to_string().repeat(1_000_000)),
    ];
    for (name, shape) in shapes {
        suite.add(&format!("limits: an edit of {name} survives"), None, move || {
            edit_survives(shape)
        });
    }
    suite.add("limits: 60,000 edited keys survive", None, many_keys);
    suite.add("limits: a collapsed key follows images, and spares other keys", None, collapse);
    suite.add(
        "limits: other annotations of 258 kB leave the operator's write small enough",
        None,
        crowded_annotations,
    );
    suite.add(
        "limits: with no room for a record, an edit is refused rather than lost",
        None,
        no_room,
    );
    suite.add("limits: thousands of wrong labels fit in one response", None, many_labels);
    suite.add("limits: a spec past the limits is reported as not checked", None, odd_specs);
    suite.add(
        "limits: look-ups are capped, and the rest is reported as not checked",
        None,
        capped_lookups,
    );
}

fn measure(request: &Value, settings: &Value) -> Result<Cost> {
    METER.measure(&payload(request, settings), &CannedCluster::default().responder())
}

pub fn validate(request: &Value, settings: &Value) -> Result<Outcome> {
    let cost = measure(request, settings)?;
    println!(
        "{} instructions, {} MiB, {:?}",
        cost.instructions,
        cost.memory_bytes >> 20,
        cost.time
    );
    ensure!(cost.memory_bytes <= MAX_MEMORY_BYTES, "{} MiB", cost.memory_bytes >> 20);
    ensure!(cost.instructions <= MAX_INSTRUCTIONS, "{} instructions", cost.instructions);
    let outcome = cost.outcome()?;
    ensure!(outcome.warnings.concat().len() <= 4096, "the warnings are too long");
    Ok(outcome)
}

/// What the API server would store.
fn write(new: &Value, old: &Value, user: &str) -> Result<Value> {
    let settings = json!({"configMaps": [{"name": "*", "follow": ["*/image"]}]});
    let outcome = validate(&request(new, Some(old), user), &settings)?;
    ensure!(outcome.accepted, "{}", outcome.told());
    let stored = outcome.mutated_object.unwrap_or_else(|| new.clone());
    let annotations = stored["metadata"]["annotations"].as_object().into_iter().flatten();
    let bytes: usize = annotations.map(|(key, value)| key.len() + text(value).len()).sum();
    ensure!(bytes <= MAX_ANNOTATIONS_BYTES, "{bytes} bytes of annotations");
    Ok(stored)
}

/// Edits, upgrades twice, and returns what is stored.
fn history(shipped: &Value, edited: &Value, upgraded: &Value) -> Result<Value> {
    let stored = write(upgraded, &write(edited, shipped, "alice")?, OPERATOR)?;
    ensure!(write(upgraded, &stored, OPERATOR)? == stored, "repeating the write changed it");
    Ok(stored)
}

fn edit_survives(shape: fn(u8) -> String) -> Result<()> {
    let [shipped, edited, mut upgraded] = [1, 2, 3].map(|n| config_map(&shape(n)));
    upgraded["data"]["new"] = "key".into();
    let stored = history(&shipped, &edited, &upgraded)?;
    ensure!(stored["data"]["config"] == edited["data"]["config"], "the edit is lost");
    ensure!(stored["data"]["new"] == "key", "the new key is lost");
    Ok(())
}

fn many_keys() -> Result<()> {
    let [shipped, edited, upgraded] = ["1", "2", "3"].map(|value| {
        let mut object = config_map("");
        object["data"] = serde_json::from_str(&fields(60_000, |_| value.into())).unwrap();
        object
    });
    ensure!(history(&shipped, &edited, &upgraded)?["data"] == edited["data"], "the edit is lost");
    Ok(())
}

/// 2,000 fields of `value` beside an image, and a small key with an edit of its own.
fn crowded(value: u8, image: u8, note_bytes: usize) -> Value {
    let mut big: Value = serde_json::from_str(&fields(2000, |_| value.into())).unwrap();
    big["image"] = image.into();
    let mut object = config_map(&big.to_string());
    object["data"]["small"] = json!({"limit": value, "other": image}).to_string().into();
    object["metadata"]["annotations"] = json!({"note": "x".repeat(note_bytes)});
    object
}

fn assert_merged(stored: &Value) {
    for (pointer, expected) in
        [("config/f01999", 2), ("config/image", 3), ("small/limit", 2), ("small/other", 3)]
    {
        assert_eq!(
            value_at(stored, &format!("/data/{pointer}")),
            Some(expected.into()),
            "{pointer}"
        );
    }
}

fn collapse() -> Result<()> {
    let stored =
        history(&crowded(1, 1, 250_000), &crowded(2, 1, 250_000), &crowded(3, 3, 250_000))?;
    assert_merged(&stored);
    let expected = json!([
        {"path": "/config", "moved": true, "by": "alice"},
        {"path": "/small/limit", "value": 2, "operatorValue": 3, "moved": true, "by": "alice"},
    ]);
    assert_eq!(value_at(&stored, &format!("{RECORD}/overrides")), Some(expected));
    Ok(())
}

fn crowded_annotations() -> Result<()> {
    for note_bytes in [150_000, 190_000, 258_000, 262_020] {
        assert_merged(&history(&crowded(1, 1, 0), &crowded(2, 1, 0), &crowded(3, 3, note_bytes))?);
    }
    Ok(())
}

fn no_room() -> Result<()> {
    let edit = request(&crowded(2, 1, 262_100), Some(&crowded(1, 1, 262_100)), "alice");
    let outcome = validate(&edit, &workloads::settings())?;
    ensure!(!outcome.accepted && outcome.told().contains("no room"), "{}", outcome.told());
    Ok(())
}

fn many_labels() -> Result<()> {
    let pod = workloads::pod(1, serde_json::from_str(&fields(100_000, |_| "\u{7}".into()))?);
    for action in ["warn", "deny"] {
        let outcome = validate(&pod, &json!({"labels": {"denied": ["*"], "action": action}}))?;
        assert_eq!(outcome.accepted, action == "warn");
        ensure!(
            outcome.told().contains(" more") && outcome.told().len() < 4096,
            "{}",
            outcome.told()
        );
    }
    Ok(())
}

fn odd_specs() -> Result<()> {
    let template = json!({"spec": {"containers": []}});
    let padded = json!({"template": template, "padding": vec![json!({}); 600_000]});
    for (spec, expected) in [
        (
            (0..100).fold(template.clone(), |inner, _| json!({"a": inner})),
            "could not be checked in full",
        ),
        (
            (0..40).fold(padded.clone(), |inner, _| json!({"a": inner})),
            "could not be checked in full",
        ),
        (json!({"all": vec![&template; 60_000]}), "could not be checked in full"),
        (
            json!({"all": vec![json!({"containers": 1}); 100_000], "one": template}),
            "spec.one.metadata.labels",
        ),
        (padded, "spec.template.metadata.labels"),
    ] {
        let object = json!({"apiVersion": "example.com/v1", "kind": "Swarm", "metadata": {"name": "x"}, "spec": spec});
        let outcome = validate(
            &request(&object, None, "alice"),
            &json!({"labels": {"required": ["a"], "scope": "pods"}}),
        )?;
        ensure!(!outcome.accepted && outcome.told().contains(expected), "{}", outcome.told());
    }
    Ok(())
}

fn capped_lookups() -> Result<()> {
    let secrets: Value = (0..50_000).map(|n| json!({"name": format!("s{n}")})).collect();
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "x", "namespace": "a"}, "spec": {"imagePullSecrets": secrets}});
    let outcome = validate(
        &request(&pod, None, "alice"),
        &json!({"prerequisites": [{"references": ["secrets"]}]}),
    )?;
    let [missing, unchecked] = &outcome.warnings[..] else { panic!("{}", outcome.told()) };
    ensure!(missing.contains("Secret a/s31, which do not exist"), "{missing}");
    ensure!(
        unchecked.contains("not checked for Secret a/s32,")
            && unchecked.contains("at most 32 look-ups"),
        "{unchecked}"
    );
    Ok(())
}
