//! `make bench`: what each kind of request costs. docs/development.md lists its options.

mod catalogue;
mod server;
mod throughput;

use std::{env, fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use e2e_tests::{
    costs::{Job, Workload},
    meter::{Cost, METER, Meter},
    module_path, project_path,
};
use serde_json::{Value, json};

const TIMED_RUNS: usize = 21;

struct Policy {
    module: PathBuf,
    settings: Value,
}

impl Policy {
    fn baseline(name: &str) -> Self {
        Self { module: project_path(&format!("target/annotated-{name}.wasm")), settings: json!({}) }
    }

    /// Kubewarden's `labels` policy, asking for the same three labels.
    fn peer() -> Option<Self> {
        let required = e2e_tests::workloads::settings()["labels"]["required"].take();
        let settings = json!({"criteria": "containsAllOf", "values": required});
        option("BENCH_LABELS_POLICY").map(|module| Self { module: module.into(), settings })
    }
}

fn option(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn main() -> Result<()> {
    let load = throughput::Load::from_environment()?;
    let noop = Meter::load(&Policy::baseline("noop-policy").module)?;
    let peer = Policy::peer();
    let peer = peer.map(|peer| Meter::load(&peer.module).map(|it| (it, peer))).transpose()?;
    println!("annotated-policy.wasm: {} bytes\n", fs::metadata(module_path())?.len());
    println!(
        "| Workload | Payload, bytes | Instructions | Memory, KiB | Time, µs | No-op, µs | `labels`, instructions |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let (mut served, mut failures) = (Vec::new(), 0);
    for entry in catalogue::entries()? {
        let row = |workload: Workload| -> Result<_> {
            dump(&entry.name, &workload)?;
            let cells = cells(&workload, &noop, peer.as_ref())?;
            Ok((workload, cells))
        };
        match entry.workload.and_then(row) {
            Ok((workload, cells)) => {
                println!("| {} | {cells} |", entry.name);
                served.extend(entry.is_served.then_some((entry.name, workload)));
            }
            Err(error) => {
                println!("| {} | FAILED: {error:#} |", entry.name);
                failures += 1;
            }
        }
    }
    if peer.is_none() {
        println!("\nSkipped Kubewarden's labels policy: BENCH_LABELS_POLICY names no module.");
    }
    throughput::compare(&served, &load)?;
    ensure!(failures == 0, "the policy did not do its job in {failures} workloads");
    Ok(())
}

fn cells(workload: &Workload, noop: &Meter, peer: Option<&(Meter, Policy)>) -> Result<String> {
    let (payload, cluster) = (workload.payload(), workload.cluster.responder());
    workload.measure(&METER)?;
    let cost = median(|| METER.measure(&payload, &cluster))?;
    let noop = median(|| noop.measure(&payload, &cluster))?;
    let peer = match (peer, &workload.job) {
        (Some((meter, peer)), Job::Pass) => {
            let same = Workload { settings: peer.settings.clone(), ..workload.clone() };
            same.measure(meter).context("the labels policy")?.instructions.to_string()
        }
        _ => String::new(),
    };
    Ok(format!(
        "{} | {} | {} | {} | {} | {peer}",
        payload.len(),
        cost.instructions,
        cost.memory_bytes / 1024,
        cost.time.as_micros(),
        noop.time.as_micros()
    ))
}

fn median(measure: impl Fn() -> Result<Cost>) -> Result<Cost> {
    let mut costs = (0..TIMED_RUNS).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    costs.sort_by_key(|cost| cost.time);
    Ok(costs.swap_remove(TIMED_RUNS / 2))
}

fn dump(name: &str, workload: &Workload) -> Result<()> {
    let Some(folder) = option("BENCH_DUMP").map(PathBuf::from) else { return Ok(()) };
    fs::create_dir_all(&folder)?;
    Ok(fs::write(folder.join(format!("{name}.json")), workload.payload())?)
}
