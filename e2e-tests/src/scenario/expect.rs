//! What a step asserts. With nothing stated, it asserts that the request is allowed.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Played, value_at};
use crate::{canned, engine::text};

/// The pointer to the entries of an object's record.
pub const OVERRIDES: &str = "/metadata/annotations/operator-guard~1overrides/overrides";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Expect {
    /// The code of the denial.
    pub denied: Option<u16>,
    /// The code of a request that is allowed. Without it, that is 409 exactly if [`is_counted`].
    pub code: Option<u16>,
    /// Text that the message or a warning holds, and text that none does.
    pub says: Vec<String>,
    pub never_says: Vec<String>,
    /// No message and no warning.
    pub silent: bool,
    /// The object is stored as it was sent.
    pub unpatched: bool,
    /// The stored object is the same as before the step.
    pub unchanged: bool,
    /// Values of the stored object by JSON Pointer, and pointers at which it has none.
    pub stored: BTreeMap<String, Value>,
    pub absent: Vec<String>,
    /// All the paths in the record, or all of its entries. An entry's `by` and `at` are compared
    /// only where the expected entry names them.
    pub keeps: Option<Vec<String>>,
    pub record: Option<Value>,
    pub audit_annotations: Option<Value>,
    /// Every host call, in order.
    pub lookups: Option<Vec<String>>,
}

impl Expect {
    pub fn check(&self, played: &Played) -> Result<()> {
        let outcome = &played.outcome;
        same("the denial", outcome.code.filter(|_| !outcome.accepted), self.denied)?;
        same("allowed", outcome.accepted, self.denied.is_none())?;
        let code = outcome.code.filter(|_| outcome.accepted);
        same("the code", code, self.code.or(is_counted(played).then_some(409)))?;
        self.check_words(played)?;
        self.check_object(played)?;
        if let Some(expected) = &self.audit_annotations {
            same("the audit annotations", &json!(outcome.audit_annotations), expected)?;
        }
        if let Some(expected) = &self.lookups {
            let made = outcome
                .exchanges
                .iter()
                .map(|call| canned::describe(&call.operation, &call.request));
            same("the look-ups", &made.collect::<Vec<_>>(), expected)?;
        }
        let answers = outcome.exchanges.iter().filter_map(|call| call.response.as_ref().ok());
        let expects_data = self.lookups.iter().flatten().any(|call| call.ends_with(" with data"));
        let is_masked =
            |answer: &Value| answer["spec"].is_null() && (expects_data || answer["data"].is_null());
        ensure!(answers.into_iter().all(is_masked), "a look-up fetched an object's spec or data");
        Ok(())
    }

    fn check_words(&self, played: &Played) -> Result<()> {
        let (told, warnings) = (played.outcome.told(), &played.outcome.warnings);
        for words in &self.says {
            ensure!(told.contains(words), "it does not say {words:?}");
        }
        for words in &self.never_says {
            ensure!(!told.contains(words), "it says {words:?}");
        }
        ensure!(!self.silent || told.is_empty(), "it is not silent");
        let all = warnings.concat();
        ensure!(
            all.len() <= 4096 && !all.contains(char::is_control),
            "the API server would cut these warnings"
        );
        Ok(())
    }

    fn check_object(&self, played: &Played) -> Result<()> {
        let stored = played.stored.clone().unwrap_or_default();
        if self.unpatched {
            same("the patched object", &played.outcome.mutated_object, &None)?;
        }
        if self.unchanged {
            same("the stored object", &played.stored, &played.before)?;
        }
        for (pointer, expected) in &self.stored {
            let found = value_at(&stored, pointer).map(|value| match &value {
                Value::String(text) if expected.is_object() => {
                    serde_json::from_str(text).unwrap_or(value)
                }
                _ => value,
            });
            same(pointer, found.as_ref(), Some(expected))?;
        }
        for pointer in &self.absent {
            same(pointer, value_at(&stored, pointer), None)?;
        }
        let record = value_at(&stored, OVERRIDES).unwrap_or(json!([]));
        if let Some(expected) = &self.keeps {
            let paths = record
                .as_array()
                .into_iter()
                .flatten()
                .map(|entry| text(&entry["path"]).to_owned());
            same("the kept paths", &paths.collect::<Vec<_>>(), expected)?;
        }
        self.record.iter().try_for_each(|expected| {
            same("the record", &without_unnamed_authorship(&record, expected), expected)
        })
    }
}

/// Whether a mutating instance has stored the object with a flag that nobody has seen.
fn is_counted(played: &Played) -> bool {
    let is_unseen = |entry: &Value| {
        entry["conflict"] == true
            || entry["moved"] == true
            || (entry["dormant"] == true && entry["seen"] != true)
    };
    let record = played.stored.as_ref().and_then(|stored| value_at(stored, OVERRIDES));
    played.outcome.accepted
        && played.is_mutating
        && record.iter().filter_map(Value::as_array).flatten().any(is_unseen)
}

fn without_unnamed_authorship(record: &Value, expected: &Value) -> Value {
    let mut record = record.clone();
    let entries = record.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
    for (index, entry) in entries.enumerate() {
        entry.retain(|field, _| {
            !["by", "at"].contains(&field.as_str()) || expected[index].get(field).is_some()
        });
    }
    record
}

fn same<T: PartialEq + serde::Serialize>(what: &str, found: T, expected: T) -> Result<()> {
    ensure!(found == expected, "{what}: found {}, expected {}", json!(found), json!(expected));
    Ok(())
}
