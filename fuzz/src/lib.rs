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
    assert!(!field("message").to_string().contains("could not write its patch"));
    let warnings: Vec<String> = serde_json::from_value(field("warnings")).unwrap_or_default();
    let warnings = warnings.concat();
    assert!(warnings.len() <= 4096 && !warnings.contains(char::is_control));
}

pub fn are_valid(settings: &Value) -> bool {
    operator_guard::validate_settings(settings.to_string().as_bytes())
        .starts_with(br#"{"valid":true"#)
}

/// The ConfigMap that tests/fixtures/record-v1.json describes, with `n` in some of its fields.
pub fn config_map(n: u8) -> Value {
    let config =
        json!({"a/b": n, "added": {"leaf": {}}, "image": n, "longer": ["a", n], "shorter": [n]});
    json!({"data": {"config": config.to_string(), "text": format!("text {n}")}, "binaryData": {"blob": "AQID"}})
}

/// An operator's write is allowed, passes a validating instance, and changes nothing when repeated.
pub fn reconciles(settings: &Value, stored: &Value) {
    let sent = config_map(9);
    let once = update(settings, stored, &sent, OPERATOR).unwrap();
    assert_eq!(update(settings, &once, &sent, OPERATOR).unwrap(), once);
    let mut validating = settings.clone();
    validating["mutate"] = false.into();
    update(&validating, stored, &once, OPERATOR).unwrap();
}
