//! Seeded histories of one text, in a ConfigMap or in a custom resource, through the native policy.
//!
//! `HISTORIES=100000 cargo test --test format_histories` runs more of them.
#![cfg(test)]

mod lines;
#[path = "../support/mod.rs"]
mod support;
mod yaml;

use std::ops::Range;

use serde_json::{Value, json};
use support::{EDITOR, OPERATOR, RECORD, respond, update};

fn seeds() -> Range<u64> {
    0..std::env::var("HISTORIES").map_or(200, |count| count.parse().unwrap())
}

/// Where a text lies, and whether the settings give its format.
#[derive(Clone, Copy, Debug)]
enum Home {
    StatedKey(&'static str),
    Key,
    Field,
}

/// Holds the object, and checks on every write what must be true of all of them. Each kind of
/// write returns its warnings.
struct Key {
    settings: Value,
    /// The object without the text or a record.
    empty: Value,
    section: &'static str,
    stored: Value,
    /// Each write so far, for a failure's message.
    log: String,
}

impl Key {
    fn new(home: Home, seed: u64, shipped: &str) -> Self {
        let widget = json!({"apiVersion": "example.com/v1", "kind": "Widget"});
        let (settings, empty, section) = match home {
            Home::StatedKey(format) => (
                json!({"configMaps": [{"name": "demo", "formats": {"config": format}}]}),
                json!({}),
                "data",
            ),
            Home::Key => (json!({"configMaps": [{"name": "demo"}]}), json!({}), "data"),
            Home::Field => (
                json!({"objects": [{"apiVersion": "example.com/v1", "kind": "Widget", "name": "demo"}]}),
                widget,
                "spec",
            ),
        };
        let log = format!("seed {seed} in {home:?}\nshipped: {shipped:?}\n");
        let mut key = Self { settings, stored: empty.clone(), empty, section, log };
        key.stored = key.stored_with(shipped);
        key
    }

    fn text(&self) -> &str {
        self.stored[self.section]["config"].as_str().unwrap()
    }

    fn is_flagged(&self) -> bool {
        let has_flag =
            |entry: &Value| ["conflict", "moved", "dormant"].iter().any(|it| entry[it] == true);
        self.entries().iter().any(has_flag)
    }

    fn entries(&self) -> Vec<Value> {
        let record = self.stored["metadata"]["annotations"][RECORD].as_str().unwrap_or("{}");
        record.parse::<Value>().unwrap()["overrides"].as_array().cloned().unwrap_or_default()
    }

    /// A person's write, which is stored as it was typed.
    fn edit(&mut self, text: &str) -> String {
        let told = self.write(&self.stored_with(text), EDITOR);
        assert_eq!(self.text(), text, "{}", self.log);
        told
    }

    fn release(&mut self) -> String {
        let mut sent = self.stored.clone();
        sent["metadata"]["annotations"]["operator-guard/release"] = "*".into();
        self.write(&sent, EDITOR)
    }

    /// The write of an operator that knows only its own text.
    fn replace(&mut self, text: &str) -> String {
        let mut sent = self.empty.clone();
        sent[self.section]["config"] = text.into();
        self.reconcile(|_| sent.clone())
    }

    /// The write of an operator that has read the object, and so sends the record back.
    fn update(&mut self, text: &str) -> String {
        self.reconcile(|key| key.stored_with(text))
    }

    fn stored_with(&self, text: &str) -> Value {
        let mut sent = self.stored.clone();
        sent[self.section]["config"] = text.into();
        sent
    }

    /// An operator's write changes nothing when it is repeated.
    fn reconcile(&mut self, sent: impl Fn(&Self) -> Value) -> String {
        let told = self.write(&sent(self), OPERATOR);
        let again = update(&self.settings, &self.stored, &sent(self), OPERATOR);
        assert_eq!(again.as_ref(), Ok(&self.stored), "{}", self.log);
        told
    }

    /// Every write is allowed, and a second instance of either kind accepts the result unchanged.
    fn write(&mut self, sent: &Value, user: &str) -> String {
        let response = respond(&self.settings, &self.stored, sent, user);
        let result = response.get("mutated_object").unwrap_or(sent);
        self.log += &format!("{user}: {}\n", sent[self.section]["config"]);
        if result[self.section] != sent[self.section] {
            self.log += &format!("stored: {}\n", result[self.section]["config"]);
        }
        assert_eq!(response["accepted"], true, "{response}\n{}", self.log);
        for mutates in [true, false] {
            let mut settings = self.settings.clone();
            settings["mutate"] = mutates.into();
            let second = update(&settings, &self.stored, result, user);
            assert_eq!(second.as_ref(), Ok(result), "mutate: {mutates}\n{}", self.log);
        }
        self.stored = result.clone();
        response["warnings"].to_string()
    }
}
