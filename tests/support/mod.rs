//! A guarded ConfigMap behind the native policy, as an API server would hold it.

mod no_cluster;

use no_cluster::NoCluster;
use serde_json::{Value, json};

pub const EDITOR: &str = "alice";
pub const OPERATOR: &str = "system:serviceaccount:kserve:operator";
pub const RECORD: &str = "operator-guard/overrides";

/// The policy's answer to an UPDATE, or to a CREATE where `old` is null.
pub fn respond(settings: &Value, old: &Value, new: &Value, user: &str) -> Value {
    let text = |field| new.get(field).and_then(Value::as_str);
    let (group, _) = text("apiVersion").and_then(|it| it.split_once('/')).unwrap_or_default();
    let request = json!({
        "kind": {"group": group, "version": "v1", "kind": text("kind").unwrap_or("ConfigMap")},
        "operation": if old.is_null() { "CREATE" } else { "UPDATE" },
        "name": "demo",
        "userInfo": {"username": user},
        "object": new,
        "oldObject": old,
    });
    let payload = json!({"request": request, "settings": settings}).to_string();
    let response = operator_guard::validate(payload.as_bytes(), &NoCluster);
    serde_json::from_slice(&response).unwrap_or_default()
}

/// The object to store, or the denial.
pub fn update(settings: &Value, old: &Value, new: &Value, user: &str) -> Result<Value, Value> {
    let response = respond(settings, old, new, user);
    match response.get("accepted") {
        Some(Value::Bool(true)) => Ok(response.get("mutated_object").unwrap_or(new).clone()),
        _ => Err(response),
    }
}
