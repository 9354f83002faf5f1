//! Requests a second through the real policy-server, as a share of a do-nothing policy's.

use std::{
    fs,
    net::TcpListener,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use e2e_tests::{is_on_path, kwctl::keep_offline, module_path, workloads};
use serde_json::{Value, json};

use crate::Workload;

const PAIRS: usize = 9;
const RUN: Duration = Duration::from_secs(2);
const CLIENTS: usize = 4;

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub fn compare(noop: &Path, workloads: &[&Workload]) -> Result<()> {
    if !is_on_path("policy-server") {
        println!("\nSkipped throughput: policy-server is not on PATH.");
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let port = free_port()?;
    let _server = start(noop, folder.path(), port)?;
    let [policy, noop] =
        ["policy", "noop"].map(|name| format!("http://127.0.0.1:{port}/validate/{name}"));
    println!(
        "\n| Through policy-server | Share of no-op, median | Lowest | Highest | No-op, requests/s |"
    );
    println!("|---|--:|--:|--:|--:|");
    for workload in workloads {
        let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": workload.request});
        let body = review.to_string();
        let is_up = |_| {
            rate(&noop, &body).inspect_err(|_| thread::sleep(Duration::from_millis(500))).is_ok()
        };
        ensure!((0..120).any(is_up), "policy-server did not start");
        let mut pairs = Vec::new();
        for pair in 0..PAIRS {
            // Each goes first in turn, so that drift favours neither.
            let (ours, theirs) = match pair % 2 {
                0 => (rate(&policy, &body)?, rate(&noop, &body)?),
                _ => {
                    let theirs = rate(&noop, &body)?;
                    (rate(&policy, &body)?, theirs)
                }
            };
            pairs.push((ours / theirs, theirs));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (share, baseline) = pairs[PAIRS / 2];
        println!(
            "| {} | {share:.2} | {:.2} | {:.2} | {baseline:.0} |",
            workload.name,
            pairs[0].0,
            pairs[PAIRS - 1].0
        );
    }
    Ok(())
}

fn start(noop: &Path, folder: &Path, port: u16) -> Result<Server> {
    let policy = |module: &Path| -> Result<Value> {
        let module = format!("file://{}", module.canonicalize()?.display());
        Ok(json!({"module": module, "allowedToMutate": true, "settings": workloads::settings()}))
    };
    let policies = json!({"policy": policy(&module_path())?, "noop": policy(noop)?});
    fs::write(folder.join("policies.yml"), policies.to_string())?;
    let mut server = Command::new("policy-server");
    server.args(["--addr", "127.0.0.1", "--port", &port.to_string()]);
    server.args(["--readiness-probe-port", &free_port()?.to_string()]);
    server.args(["--log-level", "error", "--ignore-kubernetes-connection-failure"]);
    keep_offline(&mut server, folder)?;
    Ok(Server(server.current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?))
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

fn rate(url: &str, body: &str) -> Result<f64> {
    let start = Instant::now();
    let client = || -> Result<u32> {
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .timeout_global(Some(RUN * 5))
            .build()
            .new_agent();
        let mut answered = 0;
        while start.elapsed() < RUN {
            let answer = agent
                .post(url)
                .content_type("application/json")
                .send(body)?
                .body_mut()
                .read_to_string()?;
            ensure!(answer.contains(r#""allowed":true"#), "denied: {answer}");
            answered += 1;
        }
        Ok(answered)
    };
    let answered: Result<u32> = thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|_| scope.spawn(client)).collect();
        clients.into_iter().map(|client| client.join().ok().context("a client panicked")?).sum()
    });
    Ok(f64::from(answered?) / start.elapsed().as_secs_f64())
}
