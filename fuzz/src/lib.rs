//! What the fuzz targets share.

#[path = "../../tests/support/mod.rs"]
mod support;

use operator_guard::{Access, Cluster, Decision, ObjectQuery};
use serde_json::{Value, json};
pub use support::{EDITOR, OPERATOR, RECORD, update};

/// Every object exists, owns itself and is not ready. Nothing is permitted.
struct Loops;

impl Cluster for Loops {
    fn get(&self, query: &ObjectQuery) -> Result<String, String> {
        let owner =
            json!({"apiVersion": "v1", "kind": query.kind, "name": query.name, "uid": "ray-1"});
        let metadata = json!({"uid": "ray-1", "labels": {"team": "a"}, "ownerReferences": [owner]});
        Ok(json!({"metadata": metadata, "status": {"conditions": [{"type": "Ready"}]}}).to_string())
    }

    fn can_i(&self, _: &Access) -> Result<Decision, String> {
        Ok(Decision::default())
    }
}

/// Any payload gets a well-formed answer that the API server would pass on whole.
pub fn answers_well(payload: &[u8]) {
    let response = operator_guard::validate(payload, &Loops);
    // The object may be anything that the request was, so it is left unparsed.
    let fields: std::collections::BTreeMap<String, &serde_json::value::RawValue> =
        serde_json::from_slice(&response).unwrap();
    let field = |name: &str| {
        fields.get(name).map_or(Value::Null, |raw| serde_json::from_str(raw.get()).unwrap())
    };
    assert!(field("accepted") == true || field("code").is_number());
    if let Some(patched) = fields.get("mutated_object") {
        // The engine turns a patch on a denial, or one that is no object, into an error.
        assert!(field("accepted") == true && patched.get().starts_with('{'));
    }
    let warnings: Vec<String> = serde_json::from_value(field("warnings")).unwrap_or_default();
    let warnings = warnings.concat();
    assert!(warnings.len() <= 4096 && !warnings.contains(char::is_control));
}

pub fn are_valid(settings: &Value) -> bool {
    operator_guard::validate_settings(settings.to_string().as_bytes())
        .starts_with(br#"{"valid":true"#)
}

/// Makes one version of a guarded object, with `n` in some of its fields.
pub type Versions = fn(n: u8) -> Value;

pub const GUARDED: [Versions; 2] = [config_map, workload];

/// The ConfigMap that tests/fixtures/record-v1.json describes, and a key of each format.
fn config_map(n: u8) -> Value {
    let config =
        json!({"a/b": n, "added": {"leaf": {}}, "image": n, "longer": ["a", n], "shorter": [n]});
    let data = json!({
        "config": config.to_string(),
        "text": format!("text {n}"),
        "list": json!([{"zone": "a", "size": n}, {"zone": n}]).to_string(),
        "yaml": format!("mode: 0{n} # c\njobs:\n- name: a\n  args: [--v={n}]\n- name: b{n}\n"),
        "lines": format!(". {{\n  cache {n}\n  loop\n}}\n"),
    });
    json!({"data": data, "binaryData": {"blob": "AQID"}})
}

fn workload(n: u8) -> Value {
    let container = json!({
        "name": "a",
        "image": format!("a:{n}"),
        "args": [format!("--v={n}")],
        "env": [{"name": format!("E{n}"), "value": "1"}],
        "resources": {"limits": {"cpu": n.to_string()}},
    });
    let spec = json!({"replicas": n, "template": {"spec": {"containers": [container]}}});
    json!({"apiVersion": "v1", "kind": "ReplicationController", "metadata": {"name": "demo"}, "spec": spec})
}

/// Guards both of [`GUARDED`] by the settings that they share.
pub fn settings(mut shared: Value) -> Value {
    shared["name"] = "demo".into();
    let mut object = shared.clone();
    object["apiVersion"] = "v1".into();
    object["kind"] = "ReplicationController".into();
    shared["formats"] = json!({"list": "json", "yaml": "yaml", "lines": "lines"});
    json!({"configMaps": [shared], "objects": [object]})
}

/// An operator's write is allowed, passes a validating instance, and changes nothing when repeated.
pub fn reconciles(settings: &Value, stored: &Value, version: Versions) {
    let sent = version(9);
    let once = update(settings, stored, &sent, OPERATOR).unwrap();
    assert_eq!(update(settings, &once, &sent, OPERATOR).unwrap(), once);
    let mut validating = settings.clone();
    validating["mutate"] = false.into();
    update(&validating, stored, &once, OPERATOR).unwrap();
}
