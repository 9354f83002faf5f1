//! Facts that stand in more than one hand-written file, and must be the same in each.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{read, text};

/// What the policy reads or checks without its being an owner.
const OTHER_KINDS: [&str; 8] = [
    "v1 Service",
    "storage.k8s.io/v1 StorageClass",
    "scheduling.k8s.io/v1 PriorityClass",
    "v1 ConfigMap",
    "v1 Namespace",
    "v1 PersistentVolumeClaim",
    "v1 Secret",
    "v1 ServiceAccount",
];
const OTHER_RESOURCES: [&str; 2] = ["configmaps.", "inferenceservices.serving.kserve.io"];

pub fn check() -> Result<()> {
    let metadata = read("policy-metadata.yml")?;
    let chart = read("deploy/operator-guard/Chart.yaml")?;
    let version = env!("CARGO_PKG_VERSION");
    for (place, value) in [
        ("policy-metadata.yml", &metadata["annotations"]["io.kubewarden.policy.version"]),
        ("version in Chart.yaml", &chart["version"]),
        ("appVersion in Chart.yaml", &chart["appVersion"]),
    ] {
        ensure!(value == version, "{place} has the version {value}, and Cargo.toml {version}");
    }

    let values = read("deploy/operator-guard/values.yaml")?;
    let usage = text(&metadata["annotations"]["io.kubewarden.policy.usage"]);
    let example = usage.split("```").find_map(|block| block.strip_prefix("yaml"));
    let example: Value = yaml_serde::from_str(example.context("the usage has no example")?)?;
    ensure!(
        example["configMaps"] == values["configMaps"],
        "configMaps in the usage in policy-metadata.yml differs from the chart's"
    );

    let owners = &values["ownerKinds"];
    let readable = kinds(&metadata["contextAwareResources"]);
    agree("contextAwareResources", readable, kinds(owners), &OTHER_KINDS)?;
    agree("rules", in_rules(&metadata["rules"]), resources(owners), &OTHER_RESOURCES)
}

fn agree(
    field: &str,
    in_metadata: BTreeSet<String>,
    mut in_chart: BTreeSet<String>,
    others: &[&str],
) -> Result<()> {
    in_chart.extend(others.iter().map(|&other| other.to_owned()));
    let differing: Vec<_> = in_metadata.symmetric_difference(&in_chart).collect();
    ensure!(
        differing.is_empty(),
        "{field} in policy-metadata.yml and the chart's ownerKinds differ in {differing:?}"
    );
    Ok(())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn kinds(list: &Value) -> BTreeSet<String> {
    let name = |kind: &Value| format!("{} {}", text(&kind["apiVersion"]), text(&kind["kind"]));
    items(list).map(name).collect()
}

fn resources(kinds: &Value) -> BTreeSet<String> {
    let name = |kind: &Value| {
        let (group, _) = text(&kind["apiVersion"]).split_once('/').unwrap_or_default();
        format!("{}.{group}", text(&kind["resource"]))
    };
    items(kinds).map(name).collect()
}

fn in_rules(rules: &Value) -> BTreeSet<String> {
    let mut resources = BTreeSet::new();
    for rule in items(rules) {
        for group in items(&rule["apiGroups"]) {
            let name = |resource| format!("{}.{}", text(resource), text(group));
            resources.extend(items(&rule["resources"]).map(name));
        }
    }
    resources
}
