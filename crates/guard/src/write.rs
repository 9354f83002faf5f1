//! What [`crate::decide`] is given: the settings of one guard, and one write.

use std::borrow::Cow;

use json::{Cursor, Json};
use merge::{Policy, path::Pattern};

/// The annotations of the record, and of the commands.
pub const RECORD: &str = "operator-guard/overrides";
pub const KEEP: &str = "operator-guard/keep";
pub const RELEASE: &str = "operator-guard/release";
pub const IMPORT: &str = "operator-guard/import";
pub const REASON: &str = "operator-guard/reason";

/// What the policy's own annotations and labels start with.
pub const PREFIX: &str = "operator-guard/";

/// A client-side apply keeps its manifest here.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The value of [`Guard::managed_annotation`] that freezes an object.
pub const FROZEN: &str = "false";

#[derive(Debug)]
pub struct Guard {
    pub policy: Policy,
    /// `None` is the labels, and all outside `metadata` and `status`.
    pub fields: Option<Vec<Pattern>>,
    pub managed_annotation: Cow<'static, str>,
    /// Saved edits, or their text, for an object that an operator creates.
    pub restore: Option<Json>,
}

pub struct Write<'a> {
    pub group: &'a str,
    pub kind: &'a str,
    /// `None` where the write creates the object.
    pub stored: Option<Json>,
    /// The object as the API server would store it without the policy.
    pub sent: Json,
    pub writer: Writer<'a>,
    /// The size of the request that carries both objects, which the engine limits.
    pub request_bytes: usize,
}

#[derive(Clone)]
pub struct Writer<'a> {
    pub role: Role,
    pub user: &'a str,
    /// The field manager that the client sent, if any.
    pub manager: &'a str,
    pub time: Option<Cow<'a, str>>,
    /// Whether it is a tool such as Helm that the settings do not name, run by a person. Before
    /// version 3 of the record its upgrades were edits, and they still are if `editors` has the person.
    pub is_installer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Editor,
    Operator,
    /// It asks whether a stored object is in order, and writes nothing.
    Auditor,
}

/// A ConfigMap's data is not a map of strings.
#[derive(Debug)]
pub struct MalformedData;

impl Guard {
    pub fn freezes(&self, object: &Json) -> bool {
        annotation(object, &self.managed_annotation).and_then(Cursor::as_str).as_deref()
            == Some(FROZEN)
    }
}

impl<'a> Write<'a> {
    /// A look at a stored object.
    pub fn audit(group: &'a str, kind: &'a str, object: &Json) -> Self {
        let writer =
            Writer { role: Role::Auditor, user: "", manager: "", time: None, is_installer: false };
        Self { group, kind, stored: None, sent: object.clone(), writer, request_bytes: 0 }
    }

    pub(crate) fn commands(&self) -> Vec<&'static str> {
        [KEEP, RELEASE, IMPORT, REASON]
            .into_iter()
            .filter(|name| annotation(&self.sent, name).is_some())
            .collect()
    }
}

pub fn metadata<'a>(object: &'a Json, field: &str) -> Option<Cursor<'a>> {
    object.cursor().get("metadata")?.get(field).filter(|value| !value.is_null())
}

/// As the object spelled it when it was read.
pub fn annotation<'a>(object: &'a Json, key: &str) -> Option<Cursor<'a>> {
    metadata(object, "annotations")?.get(key).filter(|value| value.is_string())
}

/// An object's labels, and its fields beside `metadata` and `status`.
pub fn content_of(object: &Json) -> impl Iterator<Item = Cursor<'_>> {
    let is_content = |field: &Cursor| !field.is_named("metadata") && !field.is_named("status");
    object.cursor().members().filter(is_content).chain(metadata(object, "labels"))
}
