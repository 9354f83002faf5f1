//! Requests of any size, for the benchmark and the tests of limits.

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use crate::{
    canned::CannedCluster,
    engine::{EMBEDDED, Engine, Responder, no_cluster},
    project_path, read_document,
    scenario::request,
};

pub const OPERATOR: &str = "system:serviceaccount:kserve:operator";

/// Three required labels and one guarded ConfigMap.
pub fn settings() -> Value {
    json!({
        "configMaps": [{"name": "inferenceservice-config"}],
        "labels": {"required": ["ba", "team", "example.com/component"]},
    })
}

pub fn settings_with_pattern() -> Value {
    let mut settings = settings();
    settings["labels"]["required"][1] = json!({"key": "team", "pattern": "^[a-z][a-z0-9-]{1,20}$"});
    settings
}

/// The `configMaps` that a default install runs with.
pub fn charts_config_maps() -> Result<Value> {
    let mut values: Value = read_document(&project_path("deploy/operator-guard/values.yaml"))?;
    Ok(values["configMaps"].take())
}

pub fn labels() -> Value {
    json!({"ba": "ml", "team": "vision", "example.com/component": "ray-head"})
}

/// A cluster in which the owner of [`pod`] has all the labels.
pub fn cluster() -> Responder {
    let metadata = json!({"name": "demo", "uid": "owner", "labels": labels()});
    let objects =
        vec![json!({"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": metadata})];
    CannedCluster { objects, ..CannedCluster::default() }.responder()
}

fn pod_spec(variables: usize) -> Value {
    let variable = |n| json!({"name": format!("SETTING_{n}"), "value": format!("value-{n}")});
    json!({"containers": [{"name": "ray", "image": "ray:2", "env": (0..variables).map(variable).collect::<Value>()}]})
}

pub fn pod(scale: usize, labels: Value) -> Value {
    let owner = json!({"apiVersion": "ray.io/v1", "kind": "RayCluster", "name": "demo", "uid": "owner", "controller": true});
    let metadata = json!({"generateName": "demo-", "namespace": "apps", "labels": labels, "ownerReferences": [owner]});
    request(
        &json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec(80 * scale)}),
        None,
        OPERATOR,
    )
}

pub fn unlabelled_ray_job(worker_groups: usize) -> Value {
    let group = json!({"template": {"spec": pod_spec(10)}});
    let cluster = json!({"headGroupSpec": group, "workerGroupSpecs": vec![&group; worker_groups]});
    let metadata = json!({"name": "train", "namespace": "apps"});
    let job = json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": metadata, "spec": {"rayClusterSpec": cluster}});
    request(&job, None, "alice")
}

/// The guarded ConfigMap, with one key that holds `text`.
pub fn config_map(text: &str) -> Value {
    let metadata =
        json!({"name": "inferenceservice-config", "namespace": "apps", "labels": labels()});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"config": text}})
}

/// The text of a JSON object with `count` fields.
pub fn fields(count: usize, value: impl Fn(usize) -> Value) -> String {
    let fields: Map<_, _> = (0..count).map(|n| (format!("f{n:05}"), value(n))).collect();
    Value::Object(fields).to_string()
}

pub fn quiet_reconcile(scale: usize) -> Value {
    let object = config_map(&fields(200 * scale, |_| "shipped".into()));
    request(&object, Some(&object), OPERATOR)
}

/// An upgrade that changes every field, of which an editor has changed one in ten.
pub fn merge(scale: usize) -> Result<Value> {
    let version =
        |value: fn(usize) -> &'static str| config_map(&fields(200 * scale, |n| value(n).into()));
    let edited = version(|n| if n % 10 == 0 { "edited" } else { "shipped" });
    let edit = request(&edited, Some(&version(|_| "shipped")), "alice");
    let stored = EMBEDDED.validate(&edit, &settings(), &no_cluster())?.mutated_object;
    let stored = stored.context("the edit was not recorded")?;
    let mut upgrade = stored.clone();
    upgrade["data"] = version(|_| "upgraded")["data"].take();
    Ok(request(&upgrade, Some(&stored), OPERATOR))
}
