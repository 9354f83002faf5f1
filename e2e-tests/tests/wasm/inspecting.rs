//! The jq programs of docs/plugin.md, on records that the module wrote and on version 1.

use std::{fs, process::Command};

use anyhow::{Result, ensure};
use e2e_tests::{
    engine::EMBEDDED,
    is_on_path, project_path, read_document,
    scenario::{self, Scenario},
};
use serde_json::{Value, json};

use crate::Suite;

pub fn register(suite: &mut Suite) {
    let skipped = (!is_on_path("jq")).then_some("jq is not on PATH");
    suite.add("inspecting: kept.jq lists each edit with its state", skipped, lists_edits);
    suite.add("inspecting: the pins of pins.jq hold in a new object", skipped, pins_hold);
    suite.add(
        "inspecting: pins.jq names what it leaves out of version 1",
        skipped,
        pins_of_version_1,
    );
}

fn jq(program: &str, input: &Value) -> Result<String> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, input.to_string())?;
    let program = project_path("contrib").join(program);
    let output = Command::new("jq").args(["-r", "-f"]).arg(program).arg(file.path()).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// A ConfigMap's history and a Deployment's, each with the object that it ends in.
fn histories() -> Result<Vec<(Scenario, Value)>> {
    let play = |scenario: Scenario| {
        let last = scenario.play(&*EMBEDDED)?.pop();
        Ok((scenario, last.and_then(|step| step.stored).unwrap_or_default()))
    };
    scenario::load(&project_path("e2e-tests/inspecting.yaml"))?.into_iter().map(play).collect()
}

fn with_record(name: &str, record: &str) -> Value {
    let metadata = json!({"name": name, "namespace": "apps", "annotations": {"operator-guard/overrides": record}});
    json!({"kind": "ConfigMap", "metadata": metadata})
}

fn version_1() -> Result<Value> {
    let record: Value = read_document(&project_path("tests/fixtures/record-v1.json"))?;
    Ok(with_record("old", &record.to_string()))
}

fn is_as_expected(name: &str, output: &str) -> Result<()> {
    let expected = fs::read_to_string(project_path("e2e-tests/expected").join(name))?;
    ensure!(output == expected, "{name} differs from this:\n{output}");
    Ok(())
}

fn lists_edits() -> Result<()> {
    let mut items: Vec<Value> = histories()?.into_iter().map(|(_, object)| object).collect();
    let mut replica_set = items[1].clone();
    replica_set["kind"] = "ReplicaSet".into();
    ensure!(jq("pins.jq", &replica_set).is_err(), "a copied record gave pins");
    items.extend([
        replica_set,
        version_1()?,
        json!({"kind": "Node", "metadata": {"name": "plain"}}),
    ]);
    let records = [
        ("cut", "{"),
        ("newer", r#"{"version":4,"overrides":[]}"#),
        ("forged", r#"{"version":2,"overrides":[{"path":{},"by":"\u001b[2J"}]}"#),
    ];
    items.extend(records.map(|(name, record)| with_record(name, record)));
    is_as_expected("kept.tsv", &jq("kept.jq", &json!({"kind": "List", "items": items}))?)
}

fn pins_hold() -> Result<()> {
    let mut outputs = String::new();
    for ((mut scenario, edited), section) in histories()?.into_iter().zip(["configMaps", "objects"])
    {
        let output = jq("pins.jq", &edited)?;
        outputs += &output;
        let pins = yaml_serde::from_str::<Value>(&output)?["pins"].take();
        scenario.settings[section][0]["pins"] = pins;
        // The operator creates its last release afresh.
        let mut step = scenario.steps.pop().unwrap();
        step.create = step.replace.take();
        (scenario.stored, scenario.steps) = (None, vec![step]);
        scenario.play(&*EMBEDDED)?;
    }
    is_as_expected("pins.txt", &outputs)
}

fn pins_of_version_1() -> Result<()> {
    is_as_expected("pins-v1.txt", &jq("pins.jq", &version_1()?)?)
}
