//! The chart renders only settings that the module accepts: invalid ones stop a policy server.

use std::path::Path;

use anyhow::{Result, ensure};
use e2e_tests::{
    engine::{EMBEDDED, Engine, text},
    files_in, project_path, read_document,
    scenario::Scenario,
    workloads,
};
use serde_json::{Map, Value, json};

use crate::{
    Suite,
    helm::{self, Release},
};

/// Each with whether the chart lets it through.
const PATTERNS: &[(&str, bool)] = &[
    (r"^[a-z][a-z0-9-]{1,20}$", true),
    (r"^(?i)(gold|silver)\.\d+$", true),
    (r"^[[:alpha:]\-_]+\{$", true),
    (r"^[^-]{2,}", true),
    (r"^[\w-.]+$", true),
    (r"[a-z\d-_]", true),
    (r"^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.){1,5}$", true),
    (r"^(?P<id>[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$", true),
    (r"^([a-z]|[0-9]){1,20}-([a-z]|[0-9]){1,20}$", true),
    (r"^[)[:alpha:](-)]\)\Q)\E$", true),
    (r"(?P<a>x)(?P<a>y)", true),
    (r"(?ii)a", true),
    (r"(\w\w\w\w\w\w\w\w){1000}", true),
    (r"(((\w\w\w\w\w\w\w\w){10}){10}){10}", true),
    (r"((([^a][^b][^c][^d][^e][^f][^g][^h]){10}){10}){10}", false),
    (r"(?x) a", false),
    (r"\p{L}", true),
    (r"\Qa\E", true),
    (r"a{,3}", true),
    (r"a{", true),
    (r"[a&&b]", true),
    (r"[a[b]]", true),
    (r"\101", true),
    (r"a)(b", false),
    (r"(?=a)", false),
    ("a\\", false),
];

pub fn register(suite: &mut Suite) -> Result<()> {
    let skipped = helm::absence();
    let cases: Value = read_document(&project_path("e2e-tests/settings-cases.yaml"))?;
    let valid = cases["valid"].as_array().unwrap().iter().map(|settings| {
        let mut values = settings.clone();
        // The chart sets this for each instance.
        values.as_object_mut().unwrap().remove("mutate");
        (values, true)
    });
    let invalid = cases["invalid"].as_array().unwrap().iter();
    let patterns = PATTERNS.iter().map(|&(pattern, is_valid)| {
        (json!({"labels": {"required": [{"key": "a", "pattern": pattern}]}}), is_valid)
    });
    let invalid = invalid.map(|case| (case["settings"].clone(), false));
    for (values, is_valid) in valid.chain(invalid).chain(patterns) {
        let verb = if is_valid { "renders" } else { "refuses" };
        suite.add(&format!("chart: {verb} {values}"), skipped, move || {
            let rendered = Release::of(&values);
            ensure!(rendered.is_ok() == is_valid, "{rendered:?}");
            if let Err(refusal) = &rendered {
                assert_eq!(helm::unworded(&refusal.to_string()), None);
            }
            for policy in rendered.unwrap_or_default().policies() {
                assert_eq!(EMBEDDED.settings_error(&policy["spec"]["settings"])?, None);
            }
            Ok(())
        });
    }
    suite.add("chart: takes the values of 0.1.0", skipped, takes_released_values);
    suite.on_public_data(
        "chart: by default each image of KServe's is a hotfix",
        images_are_hotfixes,
    );
    Ok(())
}

/// Every value that 0.1.0 had, set as its manual showed, gives the policy the same settings.
fn takes_released_values() -> Result<()> {
    let values: Value = read_document(&project_path("e2e-tests/fixtures/values-0.1.0.yaml"))?;
    // `helm upgrade --reuse-values` leaves out the defaults that a later chart adds.
    let mut reused = values.clone();
    let defaults: Value = read_document(&project_path(helm::CHART).join("values.yaml"))?;
    for key in defaults.as_object().unwrap().keys() {
        reused.as_object_mut().unwrap().entry(key).or_insert(Value::Null);
    }
    reused["failurePolicy"]["objects"] = Value::Null;

    for release in [Release::of(&values)?, Release::of(&reused)?] {
        for (name, section, failure_policy) in [
            ("config-maps", "configMaps", "Fail"),
            ("labels-mutating", "labels", "Fail"),
            ("labels-validating", "labels", "Fail"),
            ("prerequisites", "prerequisites", "Ignore"),
        ] {
            let spec = release.spec(name);
            let mut settings = spec["settings"][section].clone();
            if let Some(labels) = settings.as_object_mut() {
                labels.remove("labelledKinds");
            }
            assert_eq!(settings, values[section]);
            assert_eq!(spec["failurePolicy"], failure_policy);
            assert_eq!(spec["backgroundAudit"], name != "labels-mutating");
            assert_eq!(EMBEDDED.settings_error(&spec["settings"])?, None);
        }
    }
    Ok(())
}

fn images_are_hotfixes(engine: &dyn Engine, data: &Path) -> Result<()> {
    let settings = json!({"configMaps": workloads::charts_config_maps()?});
    for file in files_in(&data.join("kserve"))? {
        let shipped: Value = read_document(&file)?;
        let (edited, fixed_images) = with_images(&shipped, "fix");
        let (upgraded, next_images) = with_images(&shipped, "next");
        ensure!(!next_images.is_empty(), "{} has no image", file.display());
        let scenario: Scenario = serde_json::from_value(json!({
            "name": file,
            "settings": settings,
            "stored": shipped,
            "steps": [
                {"edit": {"data": edited["data"]}},
                {"by": "operator", "replace": shipped, "expect": {"stored": fixed_images}},
                {"by": "operator", "replace": upgraded, "expect": {"stored": next_images, "keeps": []}},
            ],
        }))?;
        scenario.play(engine)?;
    }
    Ok(())
}

/// The ConfigMap with every image and image version set to `value`, and those by their pointers.
fn with_images(config_map: &Value, value: &str) -> (Value, Map<String, Value>) {
    let (mut changed, mut images) = (config_map.clone(), Map::new());
    for (key, stored) in changed["data"].as_object_mut().unwrap() {
        if let Ok(mut document) = serde_json::from_str(text(stored)) {
            set_images(&mut document, &format!("/data/{key}"), value, &mut images);
            *stored = document.to_string().into();
        }
    }
    (changed, images)
}

fn set_images(document: &mut Value, pointer: &str, value: &str, images: &mut Map<String, Value>) {
    for (name, field) in document.as_object_mut().into_iter().flatten() {
        let pointer = format!("{pointer}/{name}");
        if name.to_lowercase().contains("image") && !name.starts_with("imagePull") {
            *field = value.into();
            images.insert(pointer, value.into());
        } else {
            set_images(field, &pointer, value, images);
        }
    }
}
