//! What the items of one list are known by.

use std::borrow::Cow;

use json::{Json, Substr};

use super::arguments;
use crate::{
    path::{Path, Step, key_of},
    rules::Rules,
    schema::Schema,
};

/// A generator gives the `id` of a panel that it drops to the next one, so that alone is no lasting name.
pub const PANEL_KEY: &[&str] = &["id", "title"];

/// `mountPath` goes first because one volume can be mounted twice.
const USUAL_KEYS: [&[&str]; 10] = [
    &["mountPath"],
    &["name"],
    &["job_name"],
    &["alert"],
    &["record"],
    &["id"],
    PANEL_KEY,
    &["containerPort"],
    &["port"],
    &["metadata.name", "kind"],
];

/// A field whose name ends in one of these says which item this is, as `rolearn` and `clusterID` do.
const NAME_ENDINGS: [&str; 8] = ["arn", "Arn", "ARN", "ID", "Id", "Sid", "_id", "uid"];

/// These often say whom or what an item is for, though a release may also change one.
const SUBJECTS: [&str; 7] = ["email", "host", "hostname", "path", "prefix", "user", "username"];

/// A longer list counts whole.
const MAX_ITEMS: usize = 10_000;

/// The items of a list that is short enough to be handled one by one.
pub fn items_of(value: &Json) -> Option<&[Json]> {
    (value.item_count() <= MAX_ITEMS).then(|| value.items())?
}

/// The `TZ` of `"TZ=UTC"`.
pub fn variable_name(item: &Json) -> Option<String> {
    let text = item.as_str()?;
    let is_in_name = |byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_');
    let (name, _) = text.split_once('=')?;
    name.bytes().all(is_in_name).then(|| name.to_owned())
}

fn is_identifier(field: &str) -> bool {
    NAME_ENDINGS.iter().any(|ending| field.ends_with(ending))
}

/// The rules by which the items of one list are told apart.
pub struct Identity<'a> {
    pub(crate) rules: Rules<'a>,
    /// The place of any one item.
    pub(crate) item: Path,
    pub(crate) kind: Kind<'a>,
}

pub(crate) enum Kind<'a> {
    /// The settings give the key.
    Given(Vec<&'a str>),
    /// The schema gives one, and an item whose key has changed is still known by its `name`.
    Declared(&'static [&'static str]),
    /// The first of the usual fields that two items both have tells them apart.
    Usual,
    /// No key, though items that differ in these fields are different ones.
    Keyless(&'static [&'static str]),
    Arguments,
    /// Strings such as `TZ=UTC`.
    Variables,
}

impl<'a> Identity<'a> {
    /// For the list at this path.
    pub fn of(rules: &Rules<'a>, list: &[Step]) -> Self {
        let given = rules.policy.list_keys.iter().filter(|(pattern, _)| pattern.matches(list));
        let given = given.max_by_key(|(pattern, _)| pattern.to_string().len());
        let keyless = || rules.schema.keyless.iter().find(|(tail, _)| Schema::ends_in(list, tail));
        let kind = (given.map(|(_, key)| Kind::Given(key.iter().map(String::as_str).collect())))
            .or_else(|| rules.schema.key(list).map(Kind::Declared))
            .or_else(|| keyless().map(|(_, fields)| Kind::Keyless(fields)))
            .unwrap_or(Kind::Usual);
        Self { rules: *rules, item: Path::of(list).child(Step::any_item()), kind }
    }

    /// For a list whose items show what kind it is.
    pub(crate) fn with_kind(self, kind: Option<Kind<'a>>) -> Self {
        Self { kind: kind.unwrap_or(self.kind), ..self }
    }

    pub(crate) fn is_of_arguments(&self) -> bool {
        matches!(self.kind, Kind::Arguments)
    }

    /// The keys that pair items, in the order in which they are tried.
    pub fn keys(&self) -> Vec<&[&'a str]> {
        match &self.kind {
            Kind::Given(key) => vec![key],
            Kind::Declared(key @ ["name"]) => vec![key],
            Kind::Declared(key) => vec![key, &["name"]],
            Kind::Usual => USUAL_KEYS.to_vec(),
            Kind::Keyless(_) => Vec::new(),
            Kind::Arguments | Kind::Variables => vec![&[]],
        }
    }

    /// The keys that may name an item in a path, the most familiar first.
    pub fn naming_keys(&self) -> Vec<&[&'a str]> {
        match &self.kind {
            Kind::Declared(key) => {
                USUAL_KEYS.into_iter().chain(key.get(..1)).chain([*key]).collect()
            }
            _ => self.keys(),
        }
    }

    /// Whether `step` would name an item, if this were a list.
    pub fn is_name(&self, step: &Step) -> bool {
        self.naming_keys().contains(&step.key_fields().as_slice())
    }

    pub(crate) fn key_of<'j>(&self, item: &'j Json, key: &[&str]) -> Option<Cow<'j, str>> {
        let Some((first, others)) = key.split_first() else {
            let name = if matches!(self.kind, Kind::Variables) {
                variable_name
            } else {
                arguments::name_of
            };
            return name(item).map(Cow::Owned);
        };
        let mut text = key_of(item, first)?;
        for &field in others {
            let is_default =
                |value| self.rules.schema.is_default(&self.item.child(field), value, None);
            let value = key_of(item, field).filter(|_| !item.get(field).is_some_and(is_default));
            text.to_mut().push_str(&json::quote(&value.unwrap_or_default()));
        }
        Some(text)
    }

    /// A text that two items share exactly when they say the same.
    pub(crate) fn meaning(&self, item: &Json) -> String {
        match self.kind {
            Kind::Arguments => arguments::meaning(item),
            _ => item.canonical(),
        }
    }

    pub(crate) fn is_same(&self, a: &Json, b: &Json) -> bool {
        a == b || (self.is_of_arguments() && self.meaning(a) == self.meaning(b))
    }

    /// Whether the first key that both have differs, or without one, a field that names them.
    pub(crate) fn tells_apart(&self, a: &Json, b: &Json) -> bool {
        if let Kind::Keyless(fields) = self.kind {
            return fields.iter().any(|field| a.get(field) != b.get(field));
        }
        let mut shared =
            self.keys().into_iter().filter_map(|key| self.key_of(a, key).zip(self.key_of(b, key)));
        if let Some((a, b)) = shared.next() {
            return a != b;
        }
        a.fields().any(|(field, value)| {
            is_identifier(field)
                && value.is_string()
                && b.get(field).is_some_and(|other| other != value)
        })
    }

    /// Whether the operator's `new` item may be for somebody else than the `old` one, so that a grant
    /// which the editor made in `edited` must not pass to it.
    pub(crate) fn may_have_new_subject(&self, [old, edited, new]: [&Json; 3]) -> bool {
        let is_changed = |field: &&str| {
            let subject = old.get(field).filter(|subject| edited.get(field) == Some(subject));
            subject.zip(new.get(field)).is_some_and(|(old, new)| old != new)
        };
        let is_same_name =
            |(field, name): (&Substr, &Json)| is_identifier(field) && new.get(field) == Some(name);
        matches!(self.kind, Kind::Usual)
            && SUBJECTS.iter().any(is_changed)
            && !USUAL_KEYS.iter().any(|key| self.key_of(old, key).is_some())
            && !old.fields().any(is_same_name)
    }

    /// Whether no writer fills in the fields of an item, so that a larger one is another.
    pub(crate) fn is_exact(&self) -> bool {
        self.rules.schema.is_normalised || matches!(self.kind, Kind::Keyless(_))
    }
}
