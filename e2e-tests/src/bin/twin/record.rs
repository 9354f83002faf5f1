//! The little that the oracle takes from the record: which edits it flags.

use e2e_tests::engine::text;
use serde_json::Value;

use crate::place::{Names, Place, Step};

const ANNOTATION: &str = "operator-guard/overrides";

pub fn of(object: &Value) -> Value {
    serde_json::from_str(text(&object["metadata"]["annotations"][ANNOTATION])).unwrap_or_default()
}

/// The object with its record as JSON, so that a difference in it is short.
pub fn opened_in(object: &Value) -> Value {
    let mut opened = object.clone();
    opened["metadata"]["annotations"][ANNOTATION] = of(object);
    opened
}

pub fn entries(record: &Value) -> &[Value] {
    record["overrides"].as_array().map_or(&[], Vec::as_slice)
}

pub fn flags(record: &Value, place: &Place) -> bool {
    let is_flagged = |entry: &&Value| {
        ["conflict", "moved", "dormant"]
            .iter()
            .any(|flag| entry[flag] != Value::Null && entry[flag] != false)
    };
    entries(record).iter().filter(is_flagged).any(|entry| overlaps(text(&entry["path"]), place))
}

fn overlaps(path: &str, place: &Place) -> bool {
    let steps = place.0.iter().skip(place.is_in_data().into());
    path.split('/').skip(1).zip(steps).all(|(token, step)| match step {
        Step::Field(name) => unescaped(token) == *name,
        Step::Item(names) => step.is_keyless_item() || may_name(token, names),
        Step::Order(a, b) => {
            token.starts_with("~order") || may_name(token, a) || may_name(token, b)
        }
    })
}

fn may_name(token: &str, names: &Names) -> bool {
    let values = token.split("~+").filter_map(|key| Some(unescaped(key.split_once('=')?.1)));
    let values: Vec<String> = values.collect();
    let protocol = values.iter().find(|value| ["TCP", "UDP"].contains(&value.as_str()));
    names.iter().filter_map(|name| name.split_once('=')).any(|(field, value)| {
        match value.split_once('/').filter(|_| field == "number") {
            Some((number, own)) => {
                values.iter().any(|it| it == number) && protocol.is_none_or(|it| it == own)
            }
            None => values.iter().any(|it| it == value),
        }
    })
}

fn unescaped(token: &str) -> String {
    token.replace("~1", "/").replace("~0", "~")
}
