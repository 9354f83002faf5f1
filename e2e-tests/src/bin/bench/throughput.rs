//! Requests a second through the real policy-server, as a share of a baseline policy's.

use std::{fs, num::NonZeroUsize, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use e2e_tests::{
    costs::{Job, Workload},
    is_on_path, module_path, project_path,
};
use tempfile::NamedTempFile;

use crate::{
    Policy, option,
    server::{Server, path_of, review},
};

/// Accepts a request unread.
const NOOP: &str = "noop-policy";
/// Returns the object with one constant change, which the server then has to parse and compare.
const PATCH: &str = "patch-policy";
const PEER: &str = "labels";

pub struct Load {
    seconds: NonZeroUsize,
    rounds: usize,
}

impl Load {
    pub fn from_environment() -> Result<Self> {
        let seconds = option("BENCH_SECONDS").unwrap_or("1".to_owned()).parse();
        let rounds = option("BENCH_ROUNDS").unwrap_or("9".to_owned()).parse();
        Ok(Self {
            seconds: seconds.context("BENCH_SECONDS must be a whole number above 0")?,
            rounds: rounds.context("BENCH_ROUNDS must be a whole number")?,
        })
    }
}

pub fn compare(workloads: &[(String, Workload)], load: &Load) -> Result<()> {
    if load.rounds == 0 || workloads.is_empty() {
        return Ok(());
    }
    if let Some(program) = ["policy-server", "wrk"].into_iter().find(|it| !is_on_path(it)) {
        println!("\nSkipped throughput: {program} is not on PATH.");
        return Ok(());
    }
    let mut policies = Vec::from([NOOP, PATCH].map(|name| (name.into(), Policy::baseline(name))));
    let has_peer = Policy::peer().map(|peer| policies.push((PEER.to_owned(), peer))).is_some();
    policies.extend(workloads.iter().map(|(name, workload)| {
        (name.clone(), Policy { module: module_path(), settings: workload.settings.clone() })
    }));
    let server = Server::start(&policies)?;

    println!(
        "\n| Workload | Policy | Baseline | Share, median | Lowest | Highest | Baseline, requests/s |"
    );
    println!("|---|---|---|--:|--:|--:|--:|");
    for (name, workload) in workloads {
        let contestants = match workload.job {
            Job::Patch(_) => vec![PATCH, name],
            _ if has_peer => vec![NOOP, name, PEER],
            _ => vec![NOOP, name],
        };
        check_answers(&server, &contestants, workload).with_context(|| name.clone())?;
        let rates = race(&server, &contestants, workload, load)?;
        let [_, baseline_rate, _] = spread(rates.iter().map(|round| round[0]));
        for (index, contestant) in contestants.iter().enumerate().skip(1) {
            let [lowest, share, highest] = spread(rates.iter().map(|it| it[index] / it[0]));
            let policy = if contestant == name { "operator-guard" } else { contestant };
            println!(
                "| {name} | {policy} | {} | {share:.3} | {lowest:.2} | {highest:.2} | {baseline_rate:.0} |",
                contestants[0]
            );
        }
    }
    Ok(())
}

/// wrk reads no answer, and a denial is a 200 too.
fn check_answers(server: &Server, policies: &[&str], workload: &Workload) -> Result<()> {
    policies.iter().try_for_each(|&policy| {
        let outcome = server.validate(policy, &workload.request)?;
        if policy != PATCH {
            return workload.check(&outcome).with_context(|| format!("the policy {policy}"));
        }
        let mut expected = workload.request["object"].clone();
        expected["patched"] = true.into();
        ensure!(outcome.mutated_object == Some(expected), "{PATCH} failed: {}", outcome.told());
        Ok(())
    })
}

/// Each policy's requests a second, in each round.
fn race(
    server: &Server,
    policies: &[&str],
    workload: &Workload,
    load: &Load,
) -> Result<Vec<Vec<f64>>> {
    let body = NamedTempFile::new()?;
    fs::write(&body, review(&workload.request))?;
    (0..load.rounds).map(|_| rates(server, policies, body.path(), load)).collect()
}

fn rates(server: &Server, policies: &[&str], body: &Path, load: &Load) -> Result<Vec<f64>> {
    let seconds = (load.seconds.get() * policies.len()).to_string();
    let output = Command::new("wrk")
        .args(["--threads", "1", "--connections", "4", "--duration", &seconds])
        .arg("--script")
        .arg(project_path("e2e-tests/src/bin/bench/turns.lua"))
        .args([&server.url(), "--"])
        .arg(body)
        .args(policies.iter().map(|policy| path_of(policy)))
        .output()?;
    let report = String::from_utf8_lossy(&output.stdout);
    let (rates, errors): (Vec<f64>, u64) =
        serde_json::from_str(report.lines().last().unwrap_or(""))
            .with_context(|| format!("wrk: {report}{}", String::from_utf8_lossy(&output.stderr)))?;
    ensure!(errors == 0, "wrk got errors: {report}");
    ensure!(!rates.contains(&0.0), "a policy had no turn; raise BENCH_SECONDS: {report}");
    Ok(rates)
}

/// The lowest, the median and the highest.
fn spread(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    [0, values.len() / 2, values.len() - 1].map(|index| values[index])
}
