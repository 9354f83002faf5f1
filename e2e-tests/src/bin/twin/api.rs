//! Just enough of a Kubernetes client, for many threads at a time.

use std::{error::Error, fmt, fs, path::Path};

use anyhow::Result;
use e2e_tests::engine::text;
use serde_json::Value;
use ureq::{
    Agent,
    http::Request,
    tls::{Certificate, RootCerts, TlsConfig},
};

use crate::objects::SLOTS;

const OPERATOR: &str = "system:serviceaccount:operators:controller";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Create,
    ForcedApply,
    UnforcedApply,
    Put,
    /// Another controller's strategic merge patch.
    Patch,
    /// A person's PUT. All others are a service account's.
    Edit,
    Get,
    Delete,
}

pub struct Api {
    agent: Agent,
    server: String,
    token: String,
}

pub struct Stored {
    pub object: Value,
    pub warnings: Vec<String>,
}

/// The API server's answer to a request that it received and did not carry out.
#[derive(Debug)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Error for Refusal {}

/// Tells a refusal, which is an answer, from a broken connection.
pub fn refusal_of<T>(result: Result<T>) -> Result<Option<String>> {
    result.err().map(|error| Ok(error.downcast::<Refusal>()?.0)).transpose()
}

impl Api {
    pub fn new(kubeconfig: &Path) -> Result<Self> {
        let config: Value = e2e_tests::read_document(kubeconfig)?;
        let cluster = &config["clusters"][0]["cluster"];
        let authority = Certificate::from_pem(&fs::read(text(&cluster["certificate-authority"]))?)?;
        let tls = TlsConfig::builder().root_certs(RootCerts::new_with_certs(&[authority])).build();
        let agent = Agent::config_builder().proxy(None).http_status_as_error(false).tls_config(tls);
        let agent = agent.max_idle_connections(SLOTS).max_idle_connections_per_host(SLOTS);
        Ok(Self {
            agent: agent.build().new_agent(),
            server: text(&cluster["server"]).to_owned(),
            token: text(&config["users"][0]["user"]["token"]).to_owned(),
        })
    }

    pub fn write(&self, verb: Verb, object: &Value) -> Result<Stored> {
        self.send(verb, object, "")
    }

    pub fn get(&self, object: &Value) -> Result<Value> {
        Ok(self.send(Verb::Get, object, "")?.object)
    }

    pub fn dry_run(&self, verb: Verb, object: &Value) -> Result<Stored> {
        self.send(verb, object, "&dryRun=All")
    }

    fn send(&self, verb: Verb, object: &Value, options: &str) -> Result<Stored> {
        let (method, query) = match verb {
            Verb::Create => ("POST", "fieldManager=operator"),
            Verb::ForcedApply => ("PATCH", "fieldManager=operator&force=true"),
            Verb::UnforcedApply => ("PATCH", "fieldManager=operator"),
            Verb::Put => ("PUT", "fieldManager=operator"),
            Verb::Patch => ("PATCH", "fieldManager=injector"),
            Verb::Get => ("GET", ""),
            Verb::Edit => ("PUT", "fieldManager=kubectl-edit"),
            Verb::Delete => ("DELETE", "propagationPolicy=Background"),
        };
        let format = match verb {
            Verb::ForcedApply | Verb::UnforcedApply => "apply-patch+yaml",
            Verb::Patch => "strategic-merge-patch+json",
            _ => "json",
        };
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{}?{query}{options}", self.server, path(object, verb)))
            .header("Authorization", format!("Bearer {}", self.token))
            .header("Content-Type", format!("application/{format}"));
        if verb != Verb::Edit {
            request = request
                .header("Impersonate-User", OPERATOR)
                .header("Impersonate-Group", "system:masters");
        }
        let body = if matches!(verb, Verb::Get | Verb::Delete) {
            String::new()
        } else {
            object.to_string()
        };
        let mut response = self.agent.run(request.body(body)?)?;
        let object: Value = serde_json::from_str(&response.body_mut().read_to_string()?)?;
        let warnings = response.headers().get_all("Warning").iter();
        let warnings = warnings.map(|it| String::from_utf8_lossy(it.as_bytes()).into()).collect();
        if !response.status().is_success() {
            return Err(Refusal(text(&object["message"]).to_owned()).into());
        }
        Ok(Stored { object, warnings })
    }
}

fn path(object: &Value, verb: Verb) -> String {
    let version = text(&object["apiVersion"]);
    let root = if version.contains('/') { "apis" } else { "api" };
    let resource = text(&object["kind"]).to_lowercase() + "s";
    let name = if verb == Verb::Create { "" } else { text(&object["metadata"]["name"]) };
    let namespace = text(&object["metadata"]["namespace"]);
    format!("/{root}/{version}/namespaces/{namespace}/{resource}/{name}")
}
