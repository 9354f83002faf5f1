//! What holds after each operator's write of any history: the edits outlive a deletion.

use json::Json;
use serde_json::{Value, json};

use crate::{
    Checked, check,
    support::{EDITOR, OPERATOR, update},
};

/// Exports the edits of `stored`, which is what the policy has made of `shipped`. Both `restore` and
/// an import over a new object must give the same `spec` again.
pub fn check_round_trip(stored: &Value, shipped: &Value) -> Checked {
    let (policy, kind) = (merge::Policy::default(), stored["kind"].as_str().unwrap());
    let guard =
        guard::Guard { policy, fields: None, managed_annotation: "frozen".into(), restore: None };
    let saved = guard::export(&guard, "", kind, &Json::from_valid(stored.to_string())).unwrap();
    let guard = json!({"apiVersion": "v1", "kind": kind, "name": "demo"});
    let mut restoring = guard.clone();
    (restoring["namespaces"], restoring["restore"]) = (json!(["apps"]), saved.clone().into());
    let settings = json!({"objects": [guard]});

    let mut created = shipped.clone();
    created["metadata"]["namespace"] = "apps".into();
    let mut importing = shipped.clone();
    importing["metadata"]["annotations"]["operator-guard/import"] = saved.clone().into();
    let mut adopting = importing.clone();
    adopting["spec"] = stored["spec"].clone();
    let mut edited = shipped.clone();
    edited["spec"] = stored["spec"].clone();
    for (way, result) in [
        ("restore", update(&json!({"objects": [restoring]}), &Value::Null, &created, OPERATOR)),
        ("an import", update(&settings, shipped, &importing, EDITOR)),
        ("an adoption", update(&settings, &edited, &adopting, EDITOR)),
    ] {
        let result = result.map_err(|denial| denial.to_string())?;
        let reconciled =
            update(&settings, &result, shipped, OPERATOR).map_err(|it| it.to_string())?;
        for object in [&result, &reconciled] {
            check!(object["spec"] == stored["spec"], "{way} of {saved} gives {object}");
        }
    }
    Ok(())
}
