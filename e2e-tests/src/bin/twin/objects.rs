//! The two objects of a history, and the form in which they can be compared.

use e2e_tests::engine::text;
use serde_json::{Value, json};

use crate::change::{Change, changed};

pub const NAMESPACE: &str = "twin";
pub const FREEZE: &str = "opendatahub.io/managed";

/// How many histories may be played at a time. Each has two node ports, which lie in the band that
/// the API server allocates last.
pub const SLOTS: usize = 32;

/// Stands for the object's own node port, since no two Services can share one.
const NODE_PORT: &str = "a node port";

/// The policy's own, a copy of the manifest with its name, and a count of writes.
const IGNORED_ANNOTATIONS: [&str; 4] =
    [FREEZE, "operator-guard/", "kubectl.kubernetes.io/last-applied", "deprecated.daemonset."];

/// The guarded object, or its twin.
pub struct Subject {
    pub namespace: &'static str,
    pub name: String,
    pub node_port: usize,
}

impl Subject {
    pub fn guarded(slot: usize) -> Self {
        Self { namespace: NAMESPACE, name: format!("guarded-{slot}"), node_port: 30_000 + slot }
    }

    pub fn twin(slot: usize) -> Self {
        let node_port = 30_000 + SLOTS + slot;
        Self { namespace: NAMESPACE, name: format!("unedited-{slot}"), node_port }
    }

    /// What is sent for a release, in which a ConfigMap's keys are objects and not yet text.
    pub fn manifest(&self, release: &Value) -> Value {
        let mut object = release.clone();
        object["metadata"]["name"] = self.name.as_str().into();
        object["metadata"]["namespace"] = self.namespace.into();
        for (_, value) in keys(&mut object).filter(|(_, value)| value.is_object()) {
            *value = format!("{value:#}").into();
        }
        for port in ports(&mut object).filter(|port| port["nodePort"] == NODE_PORT) {
            port["nodePort"] = self.node_port.into();
        }
        object
    }

    /// What a person sends, who leaves the text of the other keys alone.
    pub fn edited(&self, stored: &Value, changes: &[Change]) -> Value {
        let before = opened(stored);
        let mut after = changed(&before, changes);
        for (key, value) in keys(&mut after).filter(|(key, value)| before["data"][key] == **value) {
            *value = stored["data"][key].clone();
        }
        self.manifest(&after)
    }

    /// Without what tells any two objects apart, what is allocated, and the policy's annotations.
    pub fn comparable(&self, stored: &Value) -> Value {
        let mut object = opened(stored);
        let mut annotations =
            object["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
        annotations
            .retain(|key, _| !IGNORED_ANNOTATIONS.iter().any(|start| key.starts_with(start)));
        object["metadata"] =
            json!({"labels": object["metadata"]["labels"], "annotations": annotations});
        for field in ["clusterIP", "clusterIPs", "healthCheckNodePort"] {
            object.get_mut("spec").and_then(Value::as_object_mut).map(|spec| spec.remove(field));
        }
        for port in ports(&mut object) {
            port["nodePort"] = (port["nodePort"] == self.node_port).then_some(NODE_PORT).into();
        }
        object["status"] = Value::Null;
        object
    }
}

fn opened(stored: &Value) -> Value {
    let mut object = stored.clone();
    for (_, value) in keys(&mut object) {
        if let Ok(document @ Value::Object(_)) = serde_json::from_str(text(value)) {
            *value = document;
        }
    }
    object
}

fn keys(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.get_mut("data").and_then(Value::as_object_mut).into_iter().flatten()
}

fn ports(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.pointer_mut("/spec/ports").and_then(Value::as_array_mut).into_iter().flatten()
}
