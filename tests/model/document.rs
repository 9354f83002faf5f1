//! An object as a tree of maps, so that a JSON Pointer names every place in it.
//!
//! - A list is a map from `name=main`, `flag=--v` or `value=a` to its items. An item whose name gains
//!   `-2` is the same one, renamed.
//! - `~order` is `swapped` in a list whose item `second` stands before its item `first`.
//! - A text whose key ends in `.json`, `.yaml` or `.conf` is the tree that it spells.

use std::collections::BTreeMap;

use e2e_tests::{engine::text, scenario::spelling};
use serde_json::{Map, Value, json};

use crate::{
    catalogue::CATALOGUE,
    texts::{self, Style},
};

/// Values by path, as they are in a manifest. `null` removes one.
pub type Change = BTreeMap<String, Value>;

const ORDER: &str = "~order";
/// The names of a list's items, in order. The model predicts only [`ORDER`].
const ITEMS: &str = "~items";
const SECTIONS: [&str; 4] = ["/metadata/labels", "/metadata/annotations", "/spec", "/data"];

pub fn at<'a>(document: &'a Value, path: &str) -> &'a Value {
    document.pointer(path).unwrap_or(&Value::Null)
}

/// Makes the parents that are missing, and removes those that it leaves empty.
pub fn put(document: &mut Value, path: &str, value: Value) {
    let Some(path) = path.strip_prefix('/') else { return *document = value };
    let (token, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
    put(&mut document[token.replace("~1", "/")], rest, value);
    let fields = document.as_object_mut().unwrap();
    fields.retain(|_, value| !value.is_null());
    if fields.keys().all(|name| name == ITEMS) {
        *document = Value::Null;
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// The path and all that lead to it, the shortest first.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').skip(1).map(|(end, _)| path.split_at(end).0).chain([path])
}

pub fn is_item(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|token| token.contains('='))
}

/// Whether `path` is an item of a list, and not its last.
pub fn precedes_an_item(document: &Value, path: &str) -> bool {
    let names = at(document, parent(path))[ITEMS].as_array().map_or(&[][..], Vec::as_slice);
    names.iter().rev().skip(1).any(|name| child(parent(path), text(name)) == path)
}

pub fn covers(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn overlap(one: &str, other: &str) -> bool {
    covers(one, other) || covers(other, one)
}

/// The outermost paths at or below `path` at which the two differ.
pub fn differences(one: &Value, other: &Value, path: &str) -> Vec<String> {
    match (at(one, path), at(other, path)) {
        (left, right) if left == right => Vec::new(),
        (Value::Object(left), Value::Object(right)) if !CATALOGUE.is_whole(path) => {
            let names = left.keys().chain(right.keys().filter(|name| !left.contains_key(*name)));
            names.flat_map(|name| differences(one, other, &child(path, name))).collect()
        }
        _ => vec![path.to_owned()],
    }
}

/// The paths of all values at or below `path` that have no parts of their own.
pub fn leaves(document: &Value, path: &str) -> Vec<String> {
    match at(document, path) {
        Value::Object(fields) if !CATALOGUE.is_whole(path) => {
            fields.keys().flat_map(|name| leaves(document, &child(path, name))).collect()
        }
        _ => vec![path.to_owned()],
    }
}

fn child(path: &str, name: &str) -> String {
    format!("{path}/{}", name.replace('/', "~1"))
}

/// All that can be edited in an object, without the marks of the policy and of the writers.
pub fn of_object(object: &Value) -> Value {
    let mut document = Value::Null;
    for section in SECTIONS {
        put(&mut document, section, tree(at(object, section)));
    }
    put(&mut document, "/metadata/labels/app.kubernetes.io~1managed-by", Value::Null);
    if let Some(Value::Object(annotations)) = document.pointer_mut("/metadata/annotations") {
        annotations.retain(|key, _| key.starts_with("example.com/"));
    }
    without(&document, &|name, _| CATALOGUE.allocated.iter().any(|field| field == name))
}

/// What the model predicts of a tree: neither the API server's defaults nor every item's position.
pub fn predictable(document: &Value) -> Value {
    without_defaults(&without(document, &|name, _| name == ITEMS))
}

pub fn without_defaults(document: &Value) -> Value {
    without(document, &|name, value| CATALOGUE.defaults.get(name) == Some(value))
}

fn without(document: &Value, is_left_out: &dyn Fn(&str, &Value) -> bool) -> Value {
    let Value::Object(fields) = document else { return document.clone() };
    let mut kept = Map::new();
    for (name, value) in fields {
        let value = without(value, is_left_out);
        if !value.is_null() && !is_left_out(name, &value) {
            kept.insert(name.clone(), value);
        }
    }
    if kept.is_empty() { Value::Null } else { kept.into() }
}

/// The object with these trees put in, as somebody saves it who leaves the other texts alone.
pub fn changed(object: &Value, trees: &Change, style: Style) -> Value {
    let mut document = Value::Null;
    for section in SECTIONS {
        put(&mut document, section, tree(at(object, section)));
    }
    let before = document.clone();
    for (path, value) in trees {
        put(&mut document, path, value.clone());
    }
    let mut result = object.clone();
    for section in SECTIONS {
        let mut written = manifest(at(&document, section), style);
        for (key, value) in written.as_object_mut().into_iter().flatten() {
            let path = child(section, key);
            if at(&before, &path) == at(&document, &path) {
                *value = at(object, &path).clone();
            }
        }
        put(&mut result, section, written);
    }
    result
}

/// The tree of a part of a manifest.
pub fn tree(part: &Value) -> Value {
    match part {
        Value::Object(fields) => {
            let open = |(key, value): (&String, &Value)| match value.as_str() {
                Some(text) if texts::is_file(key) => (key.clone(), tree(&texts::read(key, text))),
                _ => (key.clone(), tree(value)),
            };
            fields.iter().map(open).collect()
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::Array(items) => {
            let (mut list, mut names) = (json!({}), Vec::new());
            for item in items {
                let mut name = name_of(item);
                while names.contains(&name) {
                    name += " again";
                }
                list[&name] = tree(item);
                names.push(name);
            }
            if anchors(&names).is_some_and(|(first, second)| second < first) {
                list[ORDER] = "swapped".into();
            }
            list[ITEMS] = names.into();
            list
        }
        _ => part.clone(),
    }
}

fn manifest(part: &Value, style: Style) -> Value {
    let Value::Object(fields) = part else { return part.clone() };
    let mut names: Vec<String> = fields.keys().filter(|name| name.contains('=')).cloned().collect();
    if names.is_empty() {
        let close = |(key, value): (&String, &Value)| match manifest(value, style) {
            value if texts::is_file(key) => (key.clone(), texts::write(key, &value, style).into()),
            value => (key.clone(), value),
        };
        return fields.iter().map(close).collect();
    }
    let earlier = part[ITEMS].as_array().map_or(&[][..], Vec::as_slice);
    // The old items keep their order, and the new ones have the places that their names give them.
    let mut old = earlier.iter().map(text).filter(|name| fields.contains_key(*name));
    for name in names.iter_mut().filter(|name| earlier.iter().any(|old| old == *name)) {
        old.next().unwrap().clone_into(name);
    }
    if let Some((first, second)) = anchors(&names)
        && (second < first) != fields.contains_key(ORDER)
    {
        names.swap(first, second);
    }
    names.iter().map(|name| manifest(&part[name], style)).collect()
}

fn name_of(item: &Value) -> String {
    for field in ["mountPath", "name", "ip", "key", "clusterID"] {
        if let Some(key) = item[field].as_str() {
            return format!("{field}={}", key.trim_end_matches("-2"));
        }
    }
    match text(item).split('=').next() {
        Some(flag) if flag.starts_with('-') => format!("flag={flag}"),
        // Items are shipped in the order of their names, and a program stands before its flags.
        Some(program) if program.starts_with('/') => format!("command={program}"),
        _ => format!("value={}", spelling(item)),
    }
}

/// The positions of the items `first` and `second`.
fn anchors(names: &[String]) -> Option<(usize, usize)> {
    let position = |end| names.iter().position(|name| name.to_lowercase().ends_with(end));
    Some((position("first")?, position("second")?))
}
