//! What [`crate::decide`] is given: the settings of one guard, and one write.

use std::borrow::Cow;

use json::{Cursor, Json};
use merge::{Policy, path::Pattern};

use crate::writers::{Role, Writer};

/// The annotation that holds the record.
pub const RECORD: &str = "operator-guard/overrides";
/// The command that records present values as edits, or marks flagged ones as seen.
pub const KEEP: &str = "operator-guard/keep";
/// The command that ends edits, and puts the operator's values back.
pub const RELEASE: &str = "operator-guard/release";
/// The command that ends edits, and leaves their values.
pub const FORGET: &str = "operator-guard/forget";
/// The command that brings saved edits.
pub const IMPORT: &str = "operator-guard/import";
/// The command that says why.
pub const REASON: &str = "operator-guard/reason";

/// What the policy's own annotations and labels start with.
pub const PREFIX: &str = "operator-guard/";

/// A client-side apply keeps its manifest here.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The value of [`Guard::managed_annotation`] that freezes an object.
pub const FROZEN: &str = "false";

/// The settings for the objects that one guard covers.
#[derive(Debug)]
pub struct Guard {
    /// What the merge goes by.
    pub policy: Policy,
    /// `None` is the labels and annotations, and all outside `metadata` and `status`.
    pub fields: Option<Vec<Pattern>>,
    /// The annotation that freezes an object.
    pub managed_annotation: Cow<'static, str>,
    /// The text of saved edits, for an object that an operator creates.
    pub restore: Option<Json>,
}

/// One CREATE or UPDATE.
#[derive(Clone)]
pub struct Write<'a> {
    /// The object's API group, which is empty for the core.
    pub group: &'a str,
    /// The object's kind.
    pub kind: &'a str,
    /// `None` where the write creates the object.
    pub stored: Option<Json>,
    /// The object as the API server would store it without the policy.
    pub sent: Json,
    /// Who sends it.
    pub writer: Writer<'a>,
    /// The size of the request that carries both objects, which the engine limits.
    pub request_bytes: usize,
}

/// A ConfigMap's data is not a map of strings.
#[derive(Debug)]
pub struct MalformedData;

impl Guard {
    /// Whether `object` has the annotation that freezes it.
    pub fn freezes(&self, object: &Json) -> bool {
        annotation(object, &self.managed_annotation).and_then(Cursor::as_str).as_deref()
            == Some(FROZEN)
    }
}

impl<'a> Write<'a> {
    /// A look at a stored object.
    pub fn audit(group: &'a str, kind: &'a str, object: &Json) -> Self {
        let writer = Writer::auditor();
        Self { group, kind, stored: None, sent: object.clone(), writer, request_bytes: 0 }
    }

    /// The same write with another object, which is read anew so that its text has every change.
    pub(crate) fn sending(&self, object: &Json) -> Self {
        Self { sent: Json::from_valid(object.text()), ..self.clone() }
    }

    pub(crate) fn commands(&self) -> Vec<&'static str> {
        let all = [KEEP, RELEASE, FORGET, IMPORT, REASON];
        let Some(annotations) = metadata(&self.sent, "annotations") else { return Vec::new() };
        all.into_iter()
            .filter(|name| annotations.get(name).is_some_and(Cursor::is_string))
            .collect()
    }

    /// Whether the write has another last-applied manifest than the stored object.
    pub(crate) fn changes_manifest(&self) -> bool {
        let manifest = |object| annotation(object, LAST_APPLIED).map_or("", Cursor::text);
        !json::same_text(manifest(&self.sent), self.stored.as_ref().map_or("", manifest))
    }

    /// Whether there is nothing to record, merge or enforce. This is all that most writes cost.
    pub(crate) fn is_uneventful(&self, guard: &Guard) -> bool {
        let is_plain = |object| annotation(object, RECORD).is_none() && !guard.freezes(object);
        if !guard.policy.pins.is_empty() || !is_plain(&self.sent) || !self.commands().is_empty() {
            return false;
        }
        let Some(stored) = &self.stored else {
            return self.writer.role != Role::Editor && guard.restore.is_none();
        };
        let (old, new) = (|| content_of(stored), || content_of(&self.sent));
        let is_same =
            |(a, b): (Cursor, Cursor)| a.name() == b.name() && json::same_text(a.text(), b.text());
        is_plain(stored) && old().count() == new().count() && old().zip(new()).all(is_same)
    }
}

pub fn metadata<'a>(object: &'a Json, field: &str) -> Option<Cursor<'a>> {
    object.cursor().get("metadata")?.get(field).filter(|value| !value.is_null())
}

/// As the object spelled it when it was read.
pub fn annotation<'a>(object: &'a Json, key: &str) -> Option<Cursor<'a>> {
    metadata(object, "annotations")?.get(key).filter(|value| value.is_string())
}

pub fn set_annotation(object: &mut Json, key: &str, value: Option<Json>) {
    object.set_at(&["metadata", "annotations", key], value);
}

/// The manifest of the object's last client-side apply.
pub fn last_applied(object: &Json) -> Option<Json> {
    Json::parse(&annotation(object, LAST_APPLIED)?.as_str()?).ok()
}

/// An object's fields beside `metadata` and `status`.
pub fn body_of(object: &Json) -> impl Iterator<Item = Cursor<'_>> {
    object
        .cursor()
        .members()
        .filter(|field| !field.is_named("metadata") && !field.is_named("status"))
}

fn content_of(object: &Json) -> impl Iterator<Item = Cursor<'_>> {
    body_of(object).chain(metadata(object, "labels")).chain(metadata(object, "annotations"))
}
