//! `data + binaryData ⇄ one tree`, in which a key that holds a JSON object has fields of its own.

use arcstr::Substr;
use serde::de::IgnoredAny;

use wire::Object;

use crate::{
    json::{self, BOM, Json},
    patch::Patch,
};

/// A ConfigMap whose data is not a map of strings. The API server sends no such thing.
pub struct Malformed;

pub fn read(object: &Object) -> Result<Json, Malformed> {
    let mut tree = Json::empty_object();
    for (section, is_binary) in [(object.data, false), (object.binary_data, true)] {
        let Some(section) = section.map(Json::from_raw) else {
            continue;
        };
        if !section.is_object() {
            return Err(Malformed);
        }
        for (key, string) in section.fields() {
            let value = key_value(string, is_binary).ok_or(Malformed)?;
            tree.set(std::slice::from_ref(key), Some(value));
        }
    }
    Ok(tree)
}

/// What a key holds, given as a JSON string. `None` for any other JSON.
pub fn key_value(string: &Json, is_binary: bool) -> Option<Json> {
    let Json::Leaf(raw) = string else { return None };
    let escaped = raw.strip_prefix('"')?;
    if is_binary {
        return Some(Json::Binary(raw.clone()));
    }
    // Spares unescaping long prose, such as KServe's `_example`.
    if escaped.starts_with(['{', ' ', '\\', BOM]) {
        let text = string.as_str()?;
        let body = json::without_bom(&text);
        if body.trim_ascii_start().starts_with('{') && json::is_within_limits(body) {
            return Some(Json::object_from_valid(text.into_owned()));
        }
    }
    Some(string.clone())
}

/// The inverse of [`key_value`].
pub fn key_string(value: &Json) -> Json {
    match value {
        Json::Object(_) => Json::string(&value.text()),
        Json::Leaf(raw) | Json::Binary(raw) => Json::Leaf(raw.clone()),
    }
}

/// Why a key's value is not a JSON object, without quoting it. Size and depth do not matter here.
pub fn json_fault(value: &Json) -> Option<String> {
    let Some(text) = value.as_str() else {
        return (!value.is_object()).then(|| "binary data".to_owned());
    };
    let body = json::without_bom(&text);
    match serde_json::from_str::<IgnoredAny>(body) {
        Ok(_) if body.trim_ascii_start().starts_with('{') => None,
        Ok(_) => Some("expected `{` at line 1 column 1".to_owned()),
        Err(error) => Some(error.to_string()),
    }
}

pub fn has_bom(value: &Json) -> bool {
    value.is_object() && value.text().starts_with(BOM)
}

/// Gives each key that means the same as its stored value the stored text, so that a repeated
/// write changes no byte. A byte-order mark counts as meaning: Go's parser fails on one.
pub fn prefer_stored_text(tree: &mut Json, stored: &Json) {
    for (key, stored) in stored.fields() {
        let is_respelled = |value: &Json| {
            !value.is_spelled_like(stored) && value == stored && has_bom(value) == has_bom(stored)
        };
        if tree.get(key).is_some_and(is_respelled) {
            tree.set(std::slice::from_ref(key), Some(stored.clone()));
        }
    }
}

/// The keys whose values mean something different.
pub fn differing_keys<'a>(a: &'a Json, b: &'a Json) -> Vec<&'a Substr> {
    let changed = a.fields().filter(|(key, value)| b.get(key) != Some(value));
    let added = b.fields().filter(|(key, _)| a.get(key).is_none());
    changed.chain(added).map(|(key, _)| key).collect()
}

/// Turns the data that was `sent` into `result`.
pub fn write(sent: &Json, result: &Json, patch: &mut Patch) {
    let section = |value: &Json| match value {
        Json::Binary(_) => "binaryData",
        _ => "data",
    };
    for (key, value) in sent.fields() {
        if result.get(key).map(section) != Some(section(value)) {
            patch.set(&[section(value), key], None);
        }
    }
    for (key, value) in result.fields() {
        if !sent.get(key).is_some_and(|sent| sent.is_spelled_like(value)) {
            patch.set(&[section(value), key], Some(key_string(value)));
        }
    }
}

/// About how many bytes the data takes up in an admission request.
pub fn encoded_len(tree: &Json) -> usize {
    let len = |(key, value): (&Substr, &Json)| key.len() + key_string(value).text().len() + 4;
    tree.fields().map(len).sum()
}
