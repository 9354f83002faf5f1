//! The labels of an object, or of a Pod that does not exist yet, each with where it is written.

use std::borrow::Cow;

use json::{Cursor, Json, Set};

use crate::{
    kinds::Stamp,
    request::Object,
    settings::Field,
    workload::{LabelLayer, Template},
};

#[derive(Clone)]
pub struct Label<'a> {
    pub key: Cow<'a, str>,
    pub value: Value<'a>,
    pub path: &'a str,
}

#[derive(Clone)]
pub enum Value<'a> {
    /// As the request spells it. Few have a rule, and an annotation can be long, so it is read late.
    Sent(Cursor<'a>),
    Text(Cow<'a, str>),
    /// A controller sets it. `None` is a value that only the Pod will show.
    Stamped(Option<&'a str>),
}

pub struct LabelSet<'a> {
    field: Field,
    labels: Vec<Label<'a>>,
}

/// The owners that a Pod will have, up to its workload. They cannot be looked up yet.
#[derive(Clone, Copy, Default)]
pub struct FutureOwners<'a> {
    /// The metadata of each, nearest last.
    pub between: &'a [Json],
    /// The workload, and its labels with any that are to be added.
    pub workload: Option<(&'a Object<'a>, &'a LabelSet<'a>)>,
}

impl Label<'_> {
    /// `None` for a value that is not a string, or not known yet.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        match &self.value {
            Value::Sent(value) => value.as_str(),
            Value::Text(text) => Some(Cow::Borrowed(text)),
            Value::Stamped(text) => text.map(Cow::Borrowed),
        }
    }

    pub fn is_string(&self) -> bool {
        !matches!(self.value, Value::Sent(value) if !value.is_string())
    }
}

impl<'a> LabelSet<'a> {
    pub fn of(object: &Object<'a>, field: Field) -> Self {
        let path = field.own_path();
        // Most objects have no more, and growing the list would cost each Pod a copy.
        let mut labels = Vec::with_capacity(16);
        for value in field.of(&object.metadata).members() {
            labels.push(Label { key: value.name(), value: Value::Sent(value), path });
        }
        Self { field, labels }
    }

    /// The labels of what a template makes. `name` and `workloads` are the workload's.
    pub fn made_by(template: &'a Template, name: &'a str, workloads: &Self) -> Self {
        let mut labels = Vec::new();
        for layer in &template.labels {
            let over = match layer {
                LabelLayer::Own => workloads.labels.clone(),
                LabelLayer::Map { path, map, prefix } => in_map(map, prefix, path),
                LabelLayer::Listed { path, text } => in_text(text, path),
                LabelLayer::Stamped(stamps) => stamped(stamps, name, &template.add_labels_to),
            };
            if !labels.is_empty() {
                let replaced: Set<&str> = over.iter().map(|label| &*label.key).collect();
                labels.retain(|label: &Label| !replaced.contains(&*label.key));
            }
            labels.extend(over);
        }
        Self { field: workloads.field, labels }
    }

    /// Adds a label to an object's own.
    pub fn add(&mut self, key: String, value: String) {
        let path = self.field.own_path();
        self.labels.push(Label { key: key.into(), value: Value::Text(value.into()), path });
    }

    pub fn iter(&self) -> impl Iterator<Item = &Label<'a>> {
        self.labels.iter()
    }

    pub fn get(&self, key: &str) -> Option<&Label<'a>> {
        self.labels.iter().find(|label| json::same_text(&label.key, key))
    }

    pub fn value(&self, key: &str) -> Option<Cow<'_, str>> {
        self.get(key)?.text()
    }
}

fn in_map<'a>(map: &'a Json, prefix: &str, path: &'a str) -> Vec<Label<'a>> {
    let mut labels = Vec::new();
    for (name, value) in map.fields() {
        if let Some(key) = name.strip_prefix(prefix) {
            labels.push(Label { key: key.into(), value: Value::Sent(value.cursor()), path });
        }
    }
    labels
}

fn in_text<'a>(text: &'a str, path: &'a str) -> Vec<Label<'a>> {
    let mut labels = Vec::new();
    for (key, value) in text.split(',').filter_map(|pair| pair.split_once(':')) {
        labels.push(Label {
            key: key.trim().into(),
            value: Value::Text(value.trim().into()),
            path,
        });
    }
    labels
}

fn stamped<'a>(stamps: &[(&'a str, Stamp)], name: &'a str, path: &'a str) -> Vec<Label<'a>> {
    let mut labels = Vec::new();
    for &(key, stamp) in stamps {
        let text = match stamp {
            Stamp::Text(text) => Some(text),
            Stamp::OwnName if !name.is_empty() => Some(name),
            Stamp::OwnName | Stamp::Undecided => None,
        };
        labels.push(Label { key: key.into(), value: Value::Stamped(text), path });
    }
    labels
}

impl<'a> FutureOwners<'a> {
    /// Their values of one key, nearest first.
    pub fn values(self, field: Field, key: &str) -> impl Iterator<Item = Cow<'a, str>> {
        let between = self.between.iter().rev();
        let workloads = self.workload.and_then(|(object, labels)| {
            if labels.field == field {
                labels.value(key)
            } else {
                field.of(&object.metadata).get(key)
            }
        });
        between
            .filter_map(move |metadata| metadata.get(field.name())?.get_str(key))
            .chain(workloads)
    }
}
