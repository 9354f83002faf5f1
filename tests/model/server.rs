//! What a history is played on, and the simplest such thing: the policy as a library.

use std::{cell::RefCell, collections::BTreeMap};

use anyhow::{Context, Result, bail, ensure};
use e2e_tests::{
    engine::{Outcome, payload, text},
    project_path, read_document, scenario,
};
use serde_json::{Value, json};

use crate::no_cluster::NoCluster;

#[derive(Clone, Copy)]
pub struct Client {
    pub user: &'static str,
    pub manager: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Verb<'a> {
    Create,
    /// A create, while the guard's `restore` has these saved edits.
    Restore(&'a str),
    Put,
    /// A PUT of the status, which carries annotations and passes no webhook.
    PutStatus,
    Apply {
        force: bool,
    },
    JsonPatch(&'a Value),
    Scale(&'a Value),
    Delete,
}

pub trait Server {
    /// The stored object of this kind and name, or null.
    fn get(&self, object: &Value) -> Result<Value>;
    fn send(&self, client: Client, verb: Verb, object: &Value) -> Result<()>;
}

/// Stores what the native policy returns. It keeps no `managedFields`, and so takes no apply.
pub struct Native {
    settings: Value,
    objects: RefCell<BTreeMap<String, Value>>,
}

impl Native {
    pub fn new() -> Result<Self> {
        let settings = read_document(&project_path("tests/model/guards.yaml"))?;
        Ok(Self { settings, objects: RefCell::default() })
    }

    fn restoring(&self, saved: &str, object: &Value) -> Value {
        let metadata = &object["metadata"];
        let mut settings = self.settings.clone();
        let section = if object["kind"] == "ConfigMap" { "configMaps" } else { "objects" };
        let mut guards = settings[section].as_array_mut().unwrap().iter_mut();
        let guard =
            guards.find(|guard| guard.get("kind").is_none_or(|kind| *kind == object["kind"]));
        json_patch::merge(
            guard.unwrap(),
            &json!({"restore": saved, "namespaces": [metadata["namespace"]]}),
        );
        settings
    }
}

impl Server for Native {
    fn get(&self, object: &Value) -> Result<Value> {
        Ok(self
            .objects
            .borrow()
            .get(text(&object["metadata"]["name"]))
            .cloned()
            .unwrap_or_default())
    }

    fn send(&self, client: Client, verb: Verb, object: &Value) -> Result<()> {
        let old = self.get(object)?;
        let mut request = scenario::request(object, old.is_object().then_some(&old), client.user);
        request["options"]["fieldManager"] = client.manager.into();
        let stored = match verb {
            Verb::Create | Verb::Put => admit(request, self.settings.clone())?,
            Verb::Restore(saved) => admit(request, self.restoring(saved, object))?,
            Verb::PutStatus => object.clone(),
            Verb::Delete => Value::Null,
            _ => bail!("{verb:?} needs a cluster"),
        };
        self.objects.borrow_mut().insert(text(&object["metadata"]["name"]).to_owned(), stored);
        Ok(())
    }
}

/// The API server may call the policy again with its own result, and may have a validating instance
/// behind it. Neither may refuse that result or change it.
fn admit(mut request: Value, mut settings: Value) -> Result<Value> {
    let Some(result) = validate(&request, &settings)? else { return Ok(request["object"].take()) };
    request["object"] = result.clone();
    for mutates in [true, false] {
        settings["mutate"] = mutates.into();
        let again = validate(&request, &settings).context("in a second pass")?;
        let patch = json_patch::diff(&result, again.as_ref().unwrap_or(&result));
        ensure!(patch.is_empty(), "a second pass makes a change: {patch}");
    }
    Ok(result)
}

fn validate(request: &Value, settings: &Value) -> Result<Option<Value>> {
    let response = operator_guard::validate(&payload(request, settings), &NoCluster);
    let outcome: Outcome = serde_json::from_slice(&response)?;
    ensure!(outcome.accepted, "the write is denied: {}", outcome.told());
    ensure!(!crate::play::holds_a_secret(&outcome.told()), "a message holds a Secret's value");
    Ok(outcome.mutated_object)
}
