//! The table of kinds, against large objects and against the controllers' own sample manifests.

use std::{collections::BTreeMap, env, path::Path};

use anyhow::{Context, Result, ensure};
use e2e_tests::{
    canned::CannedCluster,
    engine::{EMBEDDED, Engine, Outcome, text},
    files_in, read_documents,
    scenario::request,
};
use serde_json::{Value, json};

use crate::Suite;

/// Names a folder of YAML files, each with workloads of the kinds that the policy knows.
const SAMPLES: &str = "CONTROLLER_SAMPLES";
const KEY: &str = "example.com/unit";

pub fn register(suite: &mut Suite) {
    suite.add("kinds: what many Pods share is read within a limit", None, many_pods);
    let folder = env::var_os(SAMPLES);
    let skipped = folder.is_none().then_some("CONTROLLER_SAMPLES names no folder");
    suite
        .add("kinds: the controllers' samples", skipped, move || samples(folder.unwrap().as_ref()));
}

fn validate(object: &Value, old: Option<&Value>, settings: &Value) -> Result<Outcome> {
    EMBEDDED.validate(
        &request(object, old, "alice"),
        settings,
        &CannedCluster::default().responder(),
    )
}

fn require_label() -> Value {
    json!({"labels": {"required": [KEY], "scope": "pods", "exempt": {"namespaces": []}}})
}

fn many_pods() -> Result<()> {
    let workflow = |pods: usize, volumes: usize| {
        let spec = json!({
            "podMetadata": {"labels": {KEY: "a"}},
            "templates": vec![json!({"container": {}}); pods],
            "volumes": vec![json!({"emptyDir": {}}); volumes],
        });
        let metadata = json!({"name": "x", "namespace": "apps"});
        json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "metadata": metadata, "spec": spec})
    };
    for (pods, volumes, is_complete) in [(500, 20, true), (501, 0, false), (400, 50_000, false)] {
        let outcome = validate(&workflow(pods, volumes), None, &require_label())?;
        let told = outcome.told();
        ensure!(outcome.accepted == is_complete, "{pods} Pods: {told}");
        ensure!(is_complete || told.contains("could not be checked in full"), "{told}");
    }
    Ok(())
}

fn samples(folder: &Path) -> Result<()> {
    let mut passed = BTreeMap::<String, (usize, usize)>::new();
    let mut failures = Vec::new();
    for file in files_in(folder)? {
        for mut object in read_documents::<Value>(&file)? {
            object["metadata"]["namespace"] = "apps".into();
            match takes_its_cure(&object).and_then(|()| finds_references(&object)) {
                Ok(references) => {
                    let counts = passed.entry(text(&object["kind"]).to_owned()).or_default();
                    *counts = (counts.0 + 1, counts.1 + references);
                }
                Err(error) => failures.push(format!("{}: {error:#}", file.display())),
            }
        }
    }
    println!("Samples, and the references in them, by kind: {passed:?}");
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    ensure!(!passed.is_empty(), "the folder holds no sample");
    Ok(())
}

/// Without the label it is refused but can be updated, and it passes once labelled where it is told.
fn takes_its_cure(object: &Value) -> Result<()> {
    let settings = require_label();
    let told = validate(object, None, &settings)?.told();
    let (_, rest) = told.split_once(&format!("\"{KEY}\" in ")).context("no Pod was found")?;
    let (paths, _) = rest.split_once(". ").context("no path was named")?;
    ensure!(validate(object, Some(object), &settings)?.accepted, "an update is refused");

    let mut cured = object.clone();
    // KServe's tokenizer has no place for a label, and is told so.
    let (closed, open): (Vec<_>, Vec<_>) =
        paths.split(", ").partition(|path| path.starts_with("the Pods of"));
    for path in open {
        let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
        let labels = steps.fold(&mut cured, |value, step| match step.parse::<usize>() {
            Ok(index) => &mut value[index],
            Err(_) => &mut value[step],
        });
        labels[KEY] = "a".into();
    }
    let told = validate(&cured, None, &settings)?.told();
    let is_cured =
        if closed.is_empty() { !told.contains(KEY) } else { told.contains("only inherit") };
    ensure!(is_cured, "labelled in {paths}, it is told: {told}");
    Ok(())
}

/// Each name that a search of the whole spec finds must be looked up. Returns how many there are.
fn finds_references(object: &Value) -> Result<usize> {
    let references =
        ["serviceAccounts", "configMaps", "secrets", "persistentVolumeClaims", "priorityClasses"];
    let outcome = validate(object, None, &json!({"prerequisites": [{"references": references}]}))?;
    let mut names = Vec::new();
    collect_names(&object["spec"], &mut names);
    names.retain(|name| !name.is_empty() && !name.contains(['{', '$']) && *name != "OnDemand");
    names.sort_unstable();
    names.dedup();
    for name in &names {
        let is_asked = outcome.exchanges.iter().any(|call| call.request["name"] == *name);
        ensure!(is_asked, "{name} was not looked up");
    }
    Ok(names.len())
}

fn collect_names<'a>(value: &'a Value, names: &mut Vec<&'a str>) {
    value.as_array().into_iter().flatten().for_each(|item| collect_names(item, names));
    for (field, member) in value.as_object().into_iter().flatten() {
        match field.as_str() {
            _ if member["optional"] == true => {}
            // A controller reads these itself, or passes them on as text.
            "arguments" | "inputs" | "outputs" | "params" | "http" | "memoize" => {}
            "serviceAccountName" | "serviceAccount" | "priorityClassName" | "claimName"
            | "secretName" => {
                names.push(text(member));
            }
            "secretKeyRef" | "secretRef" | "configMapRef" | "configMap" => {
                names.push(text(&member["name"]))
            }
            _ => collect_names(member, names),
        }
    }
}
