//! Stands in for policy-server in `make test-cluster`, on loopback, with the same policies.yml.
//!
//! Usage: `webhook MODULE POLICIES PORT CERTIFICATE KEY`. Look-ups go through `kubectl`, with the
//! identity in `KUBECONFIG`, so that the API server's RBAC applies to them.

use std::{
    collections::HashMap,
    env,
    io::Write,
    net::SocketAddr,
    path::Path as FilePath,
    process::{Command, Stdio},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use axum::{Json, Router, extract::Path, http::StatusCode, routing::post};
use axum_server::tls_rustls::RustlsConfig;
use base64::{Engine as _, prelude::BASE64_STANDARD};
use e2e_tests::{
    canned::{self, Fault},
    engine::{Embedded, Engine, Responder},
    read_document,
};
use serde_json::{Value, json};

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [module, policies, port, certificate, key] = &arguments[..] else {
        bail!("usage: webhook MODULE POLICIES PORT CERTIFICATE KEY");
    };
    let engine = Arc::new(Embedded::load(FilePath::new(module))?);
    let policies: HashMap<String, Value> = read_document(FilePath::new(policies))?;
    for (name, policy) in &policies {
        if let Some(error) = engine.settings_error(&policy["settings"])? {
            bail!("{name} has invalid settings: {error}");
        }
    }
    let validate = move |Path(name): Path<String>, Json(review): Json<Value>| async move {
        let policy = policies.get(&name).cloned().ok_or(StatusCode::NOT_FOUND)?;
        let answer =
            tokio::task::spawn_blocking(move || answer(&engine, &policy, &review["request"]));
        let answer = answer.await.map_err(anyhow::Error::from).flatten();
        answer
            .map(Json)
            .inspect_err(|error| eprintln!("{error:#}"))
            .or(Err(StatusCode::INTERNAL_SERVER_ERROR))
    };
    let address = SocketAddr::from(([127, 0, 0, 1], port.parse()?));
    let server =
        axum_server::bind_rustls(address, RustlsConfig::from_pem_file(certificate, key).await?);
    Ok(server
        .serve(Router::new().route("/validate/{name}", post(validate)).into_make_service())
        .await?)
}

fn answer(engine: &Embedded, policy: &Value, request: &Value) -> Result<Value> {
    let outcome = engine.validate(request, &policy["settings"], &gated_cluster(policy.clone()))?;
    let mut response = json!({
        "uid": request["uid"],
        "allowed": outcome.accepted,
        "status": {"code": outcome.code, "message": outcome.message},
        "warnings": outcome.warnings,
        "auditAnnotations": outcome.audit_annotations,
    });
    if let Some(mutated) = &outcome.mutated_object {
        if policy["allowedToMutate"] != true {
            bail!("a policy that may not mutate made a patch");
        }
        let patch = serde_json::to_vec(&json_patch::diff(&request["object"], mutated))?;
        response["patchType"] = "JSONPatch".into();
        response["patch"] = BASE64_STANDARD.encode(patch).into();
    }
    Ok(
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}),
    )
}

fn gated_cluster(policy: Value) -> Responder {
    Arc::new(move |operation, request| {
        if operation == "can_i" {
            return can_i(&request["subject_access_review"]);
        }
        let kind = json!({"apiVersion": request["api_version"], "kind": request["kind"]});
        if !policy["contextAwareResources"].as_array().is_some_and(|kinds| kinds.contains(&kind)) {
            return Err(Fault::NotListed.text(operation, request));
        }
        let mut manifest = kind;
        manifest["metadata"] = json!({"name": request["name"], "namespace": request["namespace"]});
        match kubectl("get", &manifest) {
            Ok(list) => Ok(canned::masked(&list["items"][0], request)),
            Err(error) if error.contains("(NotFound)") => Err(canned::not_found(request)),
            Err(error) if error.contains("no matches for kind") => {
                Err(Fault::UnknownKind.text(operation, request))
            }
            Err(error) => Err(error),
        }
    })
}

fn can_i(review: &Value) -> Result<Value, String> {
    let spec = json!({"user": review["user"], "groups": review["groups"], "resourceAttributes": review["resource_attributes"]});
    let manifest = json!({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec});
    kubectl("create", &manifest).map(|mut review| review["status"].take())
}

/// An error is worded like the engine's, around kubectl's own text.
fn kubectl(verb: &str, manifest: &Value) -> Result<Value, String> {
    let run = || -> Result<Value> {
        let mut kubectl = Command::new("kubectl");
        kubectl
            .args([verb, "--filename=-", "--output=json"])
            .args((verb == "create").then_some("--validate=false"));
        let mut child =
            kubectl.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        write!(child.stdin.take().context("no stdin")?, "{manifest}")?;
        let output = child.wait_with_output()?;
        if !output.status.success() {
            bail!("{}", String::from_utf8_lossy(&output.stderr));
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    };
    run().map_err(|error| format!("ApiError: {error}"))
}
