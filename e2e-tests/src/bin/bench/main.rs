//! `make bench`: what each kind of request costs, beside a policy that does nothing.

mod throughput;

use std::fs;

use anyhow::{Result, ensure};
use e2e_tests::{
    engine::{Outcome, payload},
    meter::{Cost, Meter},
    module_path, project_path, public_data, read_document, workloads,
};
use serde_json::{Value, json};

const TIMED_RUNS: usize = 51;

struct Workload {
    name: String,
    request: Value,
    settings: Value,
    /// Keeps the benchmark from measuring some other path, such as an early denial.
    is_as_expected: fn(&Outcome) -> bool,
}

fn main() -> Result<()> {
    let noop_path = project_path("target/annotated-noop-policy.wasm");
    let (policy, noop) = (Meter::load(&module_path())?, Meter::load(&noop_path)?);
    let public = public_workloads()?;
    println!("annotated-policy.wasm: {} bytes\n", fs::metadata(module_path())?.len());
    println!(
        "| Workload | Payload, bytes | Instructions | Memory, KiB | Time, µs | No-op: instructions | KiB | µs |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let own = own_workloads()?;
    for workload in public.iter().chain(&own) {
        let payload = payload(&workload.request, &workload.settings);
        let cost = median(&policy, &payload)?;
        let outcome = cost.outcome()?;
        ensure!((workload.is_as_expected)(&outcome), "{}: {}", workload.name, outcome.told());
        println!(
            "| {} | {} | {} | {} |",
            workload.name,
            payload.len(),
            cells(&cost),
            cells(&median(&noop, &payload)?)
        );
    }
    let passing =
        public.iter().chain(&own).filter(|workload| workload.settings == workloads::settings());
    throughput::compare(&noop_path, &passing.take(2).collect::<Vec<_>>())
}

fn median(meter: &Meter, payload: &[u8]) -> Result<Cost> {
    let cluster = workloads::cluster();
    let mut costs =
        (0..TIMED_RUNS).map(|_| meter.measure(payload, &cluster)).collect::<Result<Vec<_>>>()?;
    costs.sort_by_key(|cost| cost.time);
    Ok(costs.swap_remove(TIMED_RUNS / 2))
}

fn cells(cost: &Cost) -> String {
    format!("{} | {} | {}", cost.instructions, cost.memory_bytes / 1024, cost.time.as_micros())
}

fn workload(name: &str, request: Value, is_as_expected: fn(&Outcome) -> bool) -> Workload {
    Workload { name: name.to_owned(), request, settings: workloads::settings(), is_as_expected }
}

fn passes(outcome: &Outcome) -> bool {
    outcome.accepted && outcome.mutated_object.is_none() && outcome.warnings.is_empty()
}

fn is_patched(outcome: &Outcome) -> bool {
    outcome.mutated_object.is_some()
}

fn own_workloads() -> Result<Vec<Workload>> {
    let mut all = Vec::new();
    for (scale, suffix) in [(1, ""), (10, " ×10")] {
        let mut injected = workload("injected Pod", workloads::pod(scale, json!({})), is_patched);
        injected.settings["labels"]["inherit"] = json!(["owner"]);
        let names_paths =
            |outcome: &Outcome| !outcome.accepted && outcome.told().contains("workerGroupSpecs[0]");
        let sized = [
            workload("allowed Pod", workloads::pod(scale, workloads::labels()), passes),
            injected,
            workload("quiet reconcile", workloads::quiet_reconcile(scale), passes),
            workload("denied RayJob", workloads::unlabelled_ray_job(2 * scale), names_paths),
            workload("merge", workloads::merge(scale)?, is_patched),
        ];
        all.extend(
            sized.map(|workload| Workload { name: workload.name.clone() + suffix, ..workload }),
        );
    }
    Ok(all)
}

fn public_workloads() -> Result<Vec<Workload>> {
    let Some(data) = public_data() else {
        println!("Skipped the Ray Pod and the KServe ConfigMap: ../shared/data is absent.");
        return Ok(Vec::new());
    };
    let pod: Value = read_document(&data.join("bench/ray-pod-create.json"))?;
    let config_map: Value = read_document(&data.join("bench/config-map-reconcile.json"))?;
    let mut with_pattern = workload("Ray Pod, one pattern", pod.clone(), passes);
    with_pattern.settings = workloads::settings_with_pattern();
    let mut with_follow = workload("KServe ConfigMap, follow", config_map.clone(), passes);
    with_follow.settings["configMaps"] = workloads::charts_config_maps()?;
    Ok(vec![
        workload("Ray Pod", pod, passes),
        with_pattern,
        workload("KServe ConfigMap", config_map, passes),
        with_follow,
    ])
}
