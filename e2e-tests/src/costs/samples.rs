//! The everyday requests: a Ray Pod's creation, and a reconcile of KServe's ConfigMap.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Job, Workload, fixtures, kubectl_edit};
use crate::{engine::text, read_document, workloads};

const EDITED: &str = "/data/logger/memoryLimit";

/// Two requests, from which the workloads are derived.
pub struct Samples {
    pod: Value,
    config_map: Value,
}

impl Samples {
    pub fn own() -> Self {
        Self { pod: fixtures::pod_creation(), config_map: fixtures::config_map_reconcile() }
    }

    pub fn public(data: &Path) -> Result<Self> {
        Ok(Self {
            pod: read_document(&data.join("bench/ray-pod-create.json"))?,
            config_map: read_document(&data.join("bench/config-map-reconcile.json"))?,
        })
    }

    pub fn labelled_pod(&self) -> Workload {
        Workload::new(self.pod.clone(), workloads::settings(), Job::Pass)
    }

    pub fn pod_with_pattern(&self) -> Workload {
        let mut workload = self.labelled_pod();
        workload.settings["labels"]["required"][1] =
            json!({"key": "team", "pattern": "^[a-z][a-z0-9-]{1,20}$"});
        workload
    }

    /// The labelled Pod, under rules with sources and all that the chart adds to them.
    pub fn pod_under_chart(&self) -> Workload {
        let mut workload = self.labelled_pod();
        for rule in workload.settings["labels"]["required"].as_array_mut().into_iter().flatten() {
            *rule = json!({"key": rule, "from": ["owner", "namespace"]});
        }
        let added = json!({
            "configMaps": null,
            "mutate": false,
            "mutatedBy": "operator-guard-labels-mutating",
            "labels": {"labelledKinds": []},
        });
        json_patch::merge(&mut workload.settings, &added);
        workload
    }

    /// The Pod lacks one of its three labels, and its owner has it.
    pub fn injected_pod(&self) -> Workload {
        let mut workload = self.labelled_pod();
        workload.settings["labels"]["inherit"] = json!(["owner"]);
        let metadata = &mut workload.request["object"]["metadata"];
        let owner = &metadata["ownerReferences"][0];
        workload.cluster.objects.push(json!({
            "apiVersion": owner["apiVersion"],
            "kind": owner["kind"],
            "metadata": {"name": owner["name"], "uid": owner["uid"], "labels": workloads::labels()},
        }));
        json_patch::merge(metadata, &json!({"labels": {"team": null}}));
        Workload { job: Job::patch("/metadata/labels/team", "vision"), ..workload }
    }

    pub fn unedited_config_map(&self) -> Workload {
        Workload::new(self.config_map.clone(), workloads::settings(), Job::Pass)
    }

    /// The operator applies its ConfigMap again, under the chart's settings, over one edited field.
    pub fn reconcile_over_edit(&self) -> Result<Workload> {
        let shipped = &self.config_map["object"];
        let logger = text(&shipped["data"]["logger"]);
        let (before, after) = logger.split_once(r#""1Gi""#).context("no limit to edit")?;
        let mut edited = shipped.clone();
        edited["data"]["logger"] = format!(r#"{before}"4Gi"{after}"#).into();
        let settings = json!({"configMaps": workloads::charts_config_maps()?});
        Workload::new(kubectl_edit(&edited, shipped), settings, Job::patch(EDITED, "4Gi"))
            .then_applied(shipped, Job::patch(EDITED, "4Gi"))
    }
}
