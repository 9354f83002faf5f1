//! The real policy-server, on loopback, for as long as the benchmark needs it.

use std::{
    fs::{self, File},
    net::{TcpListener, TcpStream},
    process::{Child, Command},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use e2e_tests::{
    engine::Outcome,
    kwctl::{keep_offline, outcome_of},
};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::Policy;

const LOOPBACK: &str = "127.0.0.1";
/// The server compiles every module before it listens.
const START_SECONDS: usize = 300;

pub struct Server {
    process: Child,
    port: u16,
    folder: TempDir,
}

impl Server {
    pub fn start(policies: &[(String, Policy)]) -> Result<Self> {
        let entry = |(name, policy): &(String, Policy)| -> Result<_> {
            let module = format!("file://{}", policy.module.canonicalize()?.display());
            let entry =
                json!({"module": module, "allowedToMutate": true, "settings": policy.settings});
            Ok((name.clone(), entry))
        };
        let policies = policies.iter().map(entry).collect::<Result<Map<_, _>>>()?;
        let (folder, port) = (tempfile::tempdir()?, free_port()?);
        fs::write(folder.path().join("policies.yml"), Value::Object(policies).to_string())?;
        let log = File::create(folder.path().join("log"))?;
        let mut command = Command::new("policy-server");
        command.args(["--addr", LOOPBACK, "--port", &port.to_string()]);
        command.args(["--readiness-probe-port", &free_port()?.to_string()]);
        command.args(["--log-level", "error", "--ignore-kubernetes-connection-failure"]);
        keep_offline(&mut command, folder.path())?;
        let process = command.current_dir(&folder).stdout(log.try_clone()?).stderr(log).spawn()?;
        Self { process, port, folder }.once_listening()
    }

    fn once_listening(mut self) -> Result<Self> {
        for _ in 0..START_SECONDS {
            if self.process.try_wait()?.is_some() {
                break;
            }
            if TcpStream::connect((LOOPBACK, self.port)).is_ok() {
                return Ok(self);
            }
            thread::sleep(Duration::from_secs(1));
        }
        bail!(
            "policy-server did not start: {}",
            fs::read_to_string(self.folder.path().join("log"))?
        )
    }

    pub fn url(&self) -> String {
        format!("http://{LOOPBACK}:{}", self.port)
    }

    pub fn validate(&self, policy: &str, request: &Value) -> Result<Outcome> {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let post = agent.post(self.url() + &path_of(policy)).content_type("application/json");
        let mut answer = post.send(review(request)).with_context(|| format!("asking {policy}"))?;
        let answer: Value = serde_json::from_str(&answer.body_mut().read_to_string()?)?;
        outcome_of(request, &answer["response"])
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

pub fn path_of(policy: &str) -> String {
    format!("/validate/{policy}")
}

pub fn review(request: &Value) -> String {
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
        .to_string()
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind((LOOPBACK, 0))?.local_addr()?.port())
}
