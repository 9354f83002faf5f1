//! Just enough of a client for a real API server, which `cluster-tests/stories/model.sh` sets up.

use std::{fs, path::Path};

use anyhow::{Result, bail, ensure};
use e2e_tests::{engine::text, read_document};
use serde_json::{Value, json};
use ureq::{
    Agent,
    http::Request,
    tls::{Certificate, RootCerts, TlsConfig},
};

use crate::server::{Client, Server, Verb};

pub struct Cluster {
    agent: Agent,
    address: String,
    token: String,
}

impl Cluster {
    pub fn new(kubeconfig: &Path) -> Result<Self> {
        let config: Value = read_document(kubeconfig)?;
        let cluster = &config["clusters"][0]["cluster"];
        let authority = Certificate::from_pem(&fs::read(text(&cluster["certificate-authority"]))?)?;
        let tls = TlsConfig::builder().root_certs(RootCerts::new_with_certs(&[authority])).build();
        let agent = Agent::config_builder().proxy(None).http_status_as_error(false).tls_config(tls);
        Ok(Self {
            agent: agent.build().new_agent(),
            address: text(&cluster["server"]).to_owned(),
            token: text(&config["users"][0]["user"]["token"]).to_owned(),
        })
    }

    fn call(
        &self,
        user: &str,
        method: &str,
        path: &str,
        format: &str,
        body: &Value,
    ) -> Result<Value> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.address))
            .header("Authorization", format!("Bearer {}", self.token))
            .header("Impersonate-User", user)
            .header("Impersonate-Group", "system:masters")
            .header("Content-Type", format!("application/{format}"))
            .body(if body.is_null() { String::new() } else { body.to_string() })?;
        let mut response = self.agent.run(request)?;
        let answer: Value = serde_json::from_str(&response.body_mut().read_to_string()?)?;
        if response.status() == 404 && matches!(method, "GET" | "DELETE") {
            return Ok(Value::Null);
        }
        ensure!(
            response.status().is_success(),
            "the write is refused: {}",
            text(&answer["message"])
        );
        Ok(answer)
    }
}

impl Server for Cluster {
    fn get(&self, object: &Value) -> Result<Value> {
        let path = format!("{}/{}", collection(object), text(&object["metadata"]["name"]));
        self.call("alice", "GET", &path, "json", &Value::Null)
    }

    fn send(&self, client: Client, verb: Verb, object: &Value) -> Result<()> {
        let all = collection(object);
        let one = format!("{all}/{}", text(&object["metadata"]["name"]));
        let (method, path, format, body) = match verb {
            Verb::Create => ("POST", format!("{all}?"), "json", object),
            Verb::Put => ("PUT", format!("{one}?"), "json", object),
            Verb::PutStatus => ("PUT", format!("{one}/status?"), "json", object),
            Verb::Apply { force } => {
                ("PATCH", format!("{one}?force={force}&"), "apply-patch+yaml", object)
            }
            Verb::JsonPatch(patch) => ("PATCH", format!("{one}?"), "json-patch+json", patch),
            Verb::Scale(count) => (
                "PATCH",
                format!("{one}/scale?"),
                "merge-patch+json",
                &json!({"spec": {"replicas": count}}),
            ),
            Verb::Delete => ("DELETE", format!("{one}?"), "json", &Value::Null),
            Verb::Restore(_) => bail!("the settings on a cluster are fixed"),
        };
        self.call(
            client.user,
            method,
            &format!("{path}fieldManager={}", client.manager),
            format,
            body,
        )?;
        Ok(())
    }
}

fn collection(object: &Value) -> String {
    let version = text(&object["apiVersion"]);
    let root = if version.contains('/') { "apis" } else { "api" };
    let resource = text(&object["kind"]).to_lowercase() + "s";
    format!("/{root}/{version}/namespaces/{}/{resource}", text(&object["metadata"]["namespace"]))
}
