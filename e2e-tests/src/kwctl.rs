//! The real `kwctl run` as an [`Engine`]. It replays the look-ups that the embedded host recorded.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use anyhow::{Context, Result, ensure};
use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::engine::{EMBEDDED, Engine, Exchange, Outcome, Responder};

pub struct Kwctl;

impl Engine for Kwctl {
    fn validate(&self, request: &Value, settings: &Value, cluster: &Responder) -> Result<Outcome> {
        let exchanges = EMBEDDED.validate(request, settings, cluster)?.exchanges;
        let output = run(request, settings, &exchanges)?;
        ensure!(output.status.success(), "kwctl: {}", String::from_utf8_lossy(&output.stderr));
        Ok(Outcome { exchanges, ..outcome_of(request, &serde_json::from_slice(&output.stdout)?)? })
    }

    fn settings_error(&self, settings: &Value) -> Result<Option<String>> {
        let mut request =
            crate::scenario::request(&json!({"apiVersion": "v1", "kind": "Pod"}), None, "alice");
        request["operation"] = "DELETE".into();
        let output = run(&request, settings, &[])?;
        // kwctl prints the message with its quotes escaped.
        let message = String::from_utf8_lossy(&output.stderr).replace("\\\"", "\"");
        Ok((!output.status.success()).then_some(message))
    }

    fn in_process(&self) -> &dyn Engine {
        &*EMBEDDED
    }
}

/// Reads the AdmissionResponse that kwctl or policy-server gave to `request`.
pub fn outcome_of(request: &Value, response: &Value) -> Result<Outcome> {
    let patched = |patch: &str| -> Result<Value> {
        let patch: json_patch::Patch = serde_json::from_slice(&BASE64_STANDARD.decode(patch)?)?;
        let mut object = request["object"].clone();
        json_patch::patch(&mut object, &patch)?;
        Ok(object)
    };
    Ok(Outcome {
        accepted: response["allowed"] == true,
        code: serde_json::from_value(response["status"]["code"].clone())?,
        message: response["status"]["message"].as_str().map(str::to_owned),
        warnings: serde_json::from_value(response["warnings"].clone()).unwrap_or_default(),
        audit_annotations: response["auditAnnotations"].as_object().cloned().unwrap_or_default(),
        mutated_object: response["patch"].as_str().map(patched).transpose()?,
        exchanges: Vec::new(),
    })
}

fn run(request: &Value, settings: &Value, exchanges: &[Exchange]) -> Result<Output> {
    let folder = tempfile::tempdir()?;
    let file = |name: &str, content: &Value| -> Result<_> {
        let path = folder.path().join(name);
        fs::write(&path, content.to_string())?;
        Ok(path)
    };
    let mut kwctl = Command::new("kwctl");
    kwctl
        .args(["run", "--allow-context-aware", "--request-path"])
        .arg(file("request.json", request)?);
    kwctl.arg("--replay-host-capabilities-interactions");
    kwctl.arg(file("session.json", &exchanges.iter().map(recorded).collect())?);
    keep_offline(&mut kwctl, folder.path())?;
    kwctl
        .arg(file("policy.yaml", &manifest(settings, exchanges)?)?)
        .output()
        .context("running kwctl")
}

/// Given the bare module, kwctl would grant only the kinds in its metadata.
fn manifest(settings: &Value, exchanges: &[Exchange]) -> Result<Value> {
    let gets = exchanges.iter().filter(|call| call.operation == "get_resource");
    let kinds = gets.map(
        |call| json!({"apiVersion": call.request["api_version"], "kind": call.request["kind"]}),
    );
    Ok(json!({
        "apiVersion": "policies.kubewarden.io/v1",
        "kind": "ClusterAdmissionPolicy",
        "metadata": {"name": "operator-guard"},
        "spec": {
            "module": format!("file://{}", crate::module_path().canonicalize()?.display()),
            "mutating": true,
            "rules": [],
            "settings": settings,
            "contextAwareResources": kinds.collect::<Value>(),
        },
    }))
}

/// Left alone, kwctl and policy-server use the ambient cluster and contact Sigstore.
pub fn keep_offline(command: &mut Command, folder: &Path) -> Result<()> {
    let trust = folder.join("trust.json");
    fs::write(&trust, "{}")?;
    command.arg("--sigstore-trust-config").arg(trust);
    command.env("KUBECONFIG", folder.join("no-kubeconfig")).env_remove("KUBERNETES_SERVICE_HOST");
    Ok(())
}

/// One entry of kwctl's session file.
fn recorded(exchange: &Exchange) -> Value {
    let asked = &exchange.request;
    let request = match exchange.operation.as_str() {
        "can_i" => {
            let fields = json!({"request": asked["subject_access_review"], "disable_cache": asked["disable_cache"]});
            format!("!KubernetesCanI {fields}")
        }
        _ => format!("!KubernetesGetResource {asked}"),
    };
    let response = match &exchange.response {
        Ok(payload) => json!({"type": "Success", "payload": payload.to_string()}),
        Err(message) => json!({"type": "Error", "message": message}),
    };
    json!({"type": "Exchange", "request": request, "response": response})
}
