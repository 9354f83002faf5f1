//! Properties of guarded ConfigMaps over seeded random histories.
//!
//! `HISTORIES=100000 cargo test --test histories` runs more of them.
#![cfg(test)]

mod modelled;
mod shapeless;
#[path = "../support/mod.rs"]
mod support;

use fastrand::Rng;
use serde_json::{Value, json};
use support::{EDITOR, OPERATOR, RECORD, update};

const MANAGED: &str = "opendatahub.io/managed";

fn for_each_seed(history: fn(&mut Rng, &mut Server)) {
    let count = std::env::var("HISTORIES").map_or(300, |count| count.parse().unwrap());
    for seed in 0..count {
        let mut server = Server {
            settings: json!({"configMaps": [{"name": "demo", "follow": ["*/image"]}]}),
            stored: json!({}),
            log: vec![format!("seed {seed}")],
        };
        history(&mut Rng::with_seed(seed), &mut server);
    }
}

/// Holds the ConfigMap, and checks on every write what must be true of all of them.
struct Server {
    settings: Value,
    stored: Value,
    log: Vec<String>,
}

impl Server {
    /// The data, with each key's JSON parsed.
    fn tree(&self) -> Value {
        let parse =
            |text: &Value| serde_json::from_str(text.as_str().unwrap()).unwrap_or(text.clone());
        let data = self.stored["data"].as_object().unwrap();
        data.iter().map(|(key, text)| (key.clone(), parse(text))).collect()
    }

    fn is_frozen(&self) -> bool {
        self.stored["metadata"]["annotations"][MANAGED] == "false"
    }

    fn with_tree(&self, tree: &Value) -> Value {
        let text =
            |value: &Value| value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
        let mut object = self.stored.clone();
        object["data"] = tree
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| (key.clone(), text(value)))
            .collect();
        object
    }

    fn edit(&mut self, tree: &Value) -> bool {
        self.write(&self.with_tree(tree), EDITOR)
    }

    fn annotate(&mut self, key: &str, value: Option<&str>) -> bool {
        let mut object = self.stored.clone();
        json_patch::merge(&mut object, &json!({"metadata": {"annotations": {key: value}}}));
        self.write(&object, EDITOR)
    }

    fn reconcile(&mut self, tree: &Value) {
        let (object, was_frozen, before) =
            (self.with_tree(tree), self.is_frozen(), self.stored.clone());
        assert!(self.write(&object, OPERATOR), "an operator was denied\n{self}");
        assert!(!was_frozen || self.stored["data"] == before["data"], "the freeze broke\n{self}");
        let once = self.stored.clone();
        self.write(&object, OPERATOR);
        assert!(self.stored == once, "repeating the write changed it\n{self}");
    }

    /// Returns whether the write was allowed.
    fn write(&mut self, object: &Value, user: &str) -> bool {
        self.log.push(format!("{user} sends {}", brief(object)));
        let Ok(result) = update(&self.settings, &self.stored, object, user) else {
            self.log.push("  denied".to_owned());
            return false;
        };
        self.log.push(format!(
            "  stored {}\n  record {}",
            brief(&result),
            result["metadata"]["annotations"][RECORD]
        ));
        let mut validating = self.settings.clone();
        validating["mutate"] = false.into();
        let second = update(&validating, &self.stored, &result, user);
        assert!(second.as_ref() == Ok(&result), "mutate: false answered {second:?}\n{self}");
        self.stored = result;
        true
    }
}

fn brief(object: &Value) -> String {
    let mut object = object.clone();
    json_patch::merge(
        &mut object,
        &json!({"metadata": {"annotations": {RECORD: null, "padding": null}}}),
    );
    object.to_string().replace("\\n", "")
}

impl std::fmt::Display for Server {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.log.join("\n").replace(['\\', '"'], "").replace("  ", ""))
    }
}
