//! Facts that stand in more than one hand-written file, and must be the same in each.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::{read, text};

/// What the policy reads or checks without its being an owner.
const OTHER_KINDS: [&str; 4] = ["v1 ConfigMap", "v1 Namespace", "v1 Secret", "v1 ServiceAccount"];
const OTHER_RESOURCES: [&str; 2] = ["v1 configmaps", "serving.kserve.io/v1beta1 inferenceservices"];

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

    let owners = &read("deploy/operator-guard/values.yaml")?["ownerKinds"];
    let readable = pairs(&metadata["contextAwareResources"], "kind");
    agree("contextAwareResources", readable, pairs(owners, "kind"), &OTHER_KINDS)?;
    agree("rules", resources(&metadata["rules"]), pairs(owners, "resource"), &OTHER_RESOURCES)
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

fn pairs(kinds: &Value, field: &str) -> BTreeSet<String> {
    let pair = |kind: &Value| format!("{} {}", text(&kind["apiVersion"]), text(&kind[field]));
    items(kinds).map(pair).collect()
}

fn resources(rules: &Value) -> BTreeSet<String> {
    let mut resources = BTreeSet::new();
    for rule in items(rules) {
        for group in items(&rule["apiGroups"]) {
            for version in items(&rule["apiVersions"]) {
                let api_version = format!("{}/{}", text(group), text(version));
                let api_version = api_version.trim_start_matches('/');
                resources.extend(
                    items(&rule["resources"]).map(|name| format!("{api_version} {}", text(name))),
                );
            }
        }
    }
    resources
}
