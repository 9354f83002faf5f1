//! The test cases of Gatekeeper's and Kubewarden's label policies, translated to our settings.
//!
//! docs/labels.md lists each difference and each untranslatable case that is counted here.

use std::path::Path;

use anyhow::{Result, ensure};
use e2e_tests::{
    canned::CannedCluster,
    engine::{Engine, Outcome, text},
    read_document,
    scenario::request,
};
use serde_json::{Value, json};

use crate::Suite;

pub fn register(suite: &mut Suite) {
    suite.on_public_data("peers: Gatekeeper's required labels", gatekeeper);
    suite.on_public_data("peers: Kubewarden's label policies", kubewarden);
}

fn items(list: &Value) -> Vec<Value> {
    list.as_array().cloned().unwrap_or_default()
}

fn pod_with(labels: Value) -> Value {
    request(
        &json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "labels": labels}}),
        None,
        "alice",
    )
}

/// `None` where we refuse the settings.
fn run(
    engine: &dyn Engine,
    request: &Value,
    mut labels: Value,
    cluster: &CannedCluster,
) -> Result<Option<Outcome>> {
    labels["scope"] = "objects".into();
    let settings = json!({"labels": labels});
    if engine.settings_error(&settings)?.is_some() {
        return Ok(None);
    }
    engine.validate(request, &settings, &cluster.responder()).map(Some)
}

fn gatekeeper(engine: &dyn Engine, data: &Path) -> Result<()> {
    let folder = data.join("peer-cases/gatekeeper-library");
    let (mut agreed, mut refused) = (0, Vec::new());
    for case in items(&read_document(&folder.join("expected.json"))?) {
        let parameters = &case["parameters"];
        let rule = |label: &Value| json!({"key": label["key"], "pattern": label["allowedRegex"], "message": parameters["message"]});
        let required: Value = items(&parameters["labels"]).iter().map(rule).collect();
        let request = match case["file"].as_str() {
            Some(file) => request(&read_document(&folder.join(file))?, None, "alice"),
            None => pod_with(case["labels"].clone()),
        };
        let Some(outcome) =
            run(engine, &request, json!({"required": required}), &CannedCluster::default())?
        else {
            refused.push(case["name"].clone());
            continue;
        };
        ensure!(
            case["allowed"] == outcome.accepted && outcome.told().contains(text(&case["message"])),
            "{case}: {outcome:?}"
        );
        agreed += 1;
    }
    assert_eq!(agreed, 16);
    assert_eq!(refused, ["no_required_labels", "no_required_labels_empty"]);
    Ok(())
}

fn translate(theirs: &Value) -> Option<Value> {
    let values = &theirs["values"];
    if let Some(criteria) = theirs["criteria"].as_str() {
        return match criteria {
            "containsAllOf" => Some(json!({"required": values})),
            "doesNotContainAnyOf" => Some(json!({"denied": values})),
            _ => None,
        };
    }
    if let Some(keys) = theirs.get("propagatedLabels") {
        return Some(json!({"required": keys, "inherit": ["namespace"], "action": "warn"}));
    }
    let patterns = theirs["constrained_labels"].as_object().into_iter().flatten();
    let constrained: Value =
        patterns.map(|(key, pattern)| json!({"key": key, "pattern": pattern})).collect();
    Some(
        json!({"required": theirs["mandatory_labels"], "denied": theirs["denied_labels"], "constrained": constrained}),
    )
}

fn kubewarden(engine: &dyn Engine, data: &Path) -> Result<()> {
    let folder = data.join("peer-cases/kubewarden-policies");
    let (mut agreed, mut untranslatable, mut differing) = (0, 0, Vec::new());
    let suites = items(&read_document(&folder.join("expected.json"))?);
    for case in suites.iter().flat_map(|suite| items(&suite["cases"])) {
        let Some(labels) = translate(&case["settings"]) else {
            untranslatable += 1;
            continue;
        };
        let request = match case["request"].as_str() {
            Some(file) => read_document(&folder.join(file))?,
            None => pod_with(
                items(&case["label_keys"])
                    .iter()
                    .map(|key| (text(key).to_owned(), json!("x")))
                    .collect(),
            ),
        };
        let mut cluster = CannedCluster::default();
        if let Some(file) = case["replay"].as_str() {
            let session: Value = read_document(&folder.join(file))?;
            cluster.objects.push(serde_json::from_str(text(&session[0]["response"]["payload"]))?);
        }
        let ours = match run(engine, &request, labels, &cluster)? {
            None => "invalid-settings",
            Some(Outcome { accepted: false, .. }) => "deny",
            Some(Outcome { mutated_object: None, .. }) => "allow",
            Some(Outcome { mutated_object: Some(object), .. }) => {
                assert_eq!(object["metadata"]["labels"], case["expected_labels"]);
                "mutate"
            }
        };
        if case["outcome"] == ours {
            agreed += 1;
        } else {
            differing.push(format!("{}: {ours}", text(&case["name"])));
        }
    }
    assert_eq!((agreed, untranslatable), (31, 35));
    let on_purpose = [
        "accept when no settings are provided: invalid-settings",
        "Mutate resource with wrong labels value: allow",
    ];
    assert_eq!(differing, on_purpose);
    Ok(())
}
