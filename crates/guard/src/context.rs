//! One write to a guarded object, with the two documents that the guard's paths lead into.
//!
//! The document of a ConfigMap is its keys, which [`crate::texts`] reads. That of any other object
//! is the object itself.

use json::{Cursor, Json};
use merge::{Diff, Doubt, Edits, Rules, path::Path};

use crate::{
    profile::Profile,
    texts,
    write::{Guard, MalformedData, RECORD, Role, Write, annotation, content_of, metadata},
};

pub struct Context<'a> {
    pub guard: &'a Guard,
    pub write: &'a Write<'a>,
    pub profile: &'a Profile,
    pub rules: Rules<'a>,
    /// The same rules, reaching as far as a freeze does.
    pub freeze_rules: Rules<'a>,
    /// On a CREATE, the same as `sent`.
    pub stored: Json,
    pub sent: Json,
    pub freeze: Freeze,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Freeze {
    None,
    Starts,
    Lasts,
    /// The write lacks the annotation. Only an editor's write ends the freeze by that.
    Dropped,
}

/// A document on its way to being stored, with the edits that it shows.
#[derive(Clone)]
pub struct Draft {
    pub document: Json,
    pub edits: Edits,
}

/// Whether there is nothing to record, merge or enforce. This is all that most writes cost.
pub fn is_uneventful(guard: &Guard, write: &Write) -> bool {
    fn texts(object: &Json) -> impl Iterator<Item = Cursor<'_>> {
        content_of(object).chain(metadata(object, "annotations"))
    }
    let is_same =
        |(a, b): (Cursor, Cursor)| a.name() == b.name() && json::same_text(a.text(), b.text());
    let is_plain = |object| annotation(object, RECORD).is_none() && !guard.freezes(object);
    guard.policy.pins.is_empty()
        && is_plain(&write.sent)
        && write.commands().is_empty()
        && write.stored.as_ref().map_or(
            write.writer.role != Role::Editor && guard.restore.is_none(),
            |stored| {
                let (old, new) = (|| texts(stored), || texts(&write.sent));
                is_plain(stored) && old().count() == new().count() && old().zip(new()).all(is_same)
            },
        )
}

impl<'a> Context<'a> {
    pub fn new(
        guard: &'a Guard,
        write: &'a Write<'a>,
        profile: &'a Profile,
        [rules, freeze_rules]: [Rules<'a>; 2],
    ) -> Result<Self, MalformedData> {
        let read = |object: &Json| match profile.schema.holds_texts {
            true => texts::read(&rules, object),
            false => Ok(object.clone()),
        };
        let sent = read(&write.sent)?;
        let stored = write.stored.as_ref().map_or_else(|| Ok(sent.clone()), read)?;
        let freeze = match (
            write.stored.as_ref().is_some_and(|it| guard.freezes(it)),
            guard.freezes(&write.sent),
        ) {
            (false, false) => Freeze::None,
            (false, true) => Freeze::Starts,
            (true, true) => Freeze::Lasts,
            (true, false) => Freeze::Dropped,
        };
        Ok(Self { guard, write, profile, rules, freeze_rules, stored, sent, freeze })
    }

    pub fn is_config_map(&self) -> bool {
        self.profile.schema.holds_texts
    }

    pub fn is_create(&self) -> bool {
        self.write.stored.is_none()
    }

    pub fn is_operators(&self) -> bool {
        self.write.writer.role == Role::Operator
    }

    /// The write that makes a ConfigMap or a Secret immutable is the last that can carry its edits.
    pub fn is_immutable(&self) -> bool {
        let object = self.write.stored.as_ref().unwrap_or(&self.write.sent);
        (self.is_config_map() || self.profile.is_secret)
            && object.cursor().get("immutable").is_some_and(Cursor::is_true)
    }

    pub fn was_frozen(&self) -> bool {
        matches!(self.freeze, Freeze::Lasts | Freeze::Dropped)
    }

    pub fn ends_frozen(&self) -> bool {
        self.freeze != Freeze::None && (self.freeze != Freeze::Dropped || self.is_operators())
    }

    /// Under a freeze, a stored value may never have been the operator's.
    pub fn doubt(&self) -> Doubt {
        if self.freeze == Freeze::None { Doubt::NONE } else { Doubt::ASSUMED }
    }

    /// What a record must name to be this object's, where controllers copy it to other kinds.
    pub fn kind_in_record(&self) -> Option<Json> {
        (!self.is_config_map()).then(|| Json::string(self.write.kind))
    }

    /// The object that was sent, with `document` in it.
    pub fn object_with(&self, document: &Json) -> Json {
        match self.is_config_map() {
            true => texts::write(&self.write.sent, &self.sent, document),
            false => document.clone(),
        }
    }

    /// Where two documents differ, in the units that the API server gives an owner.
    pub fn differences(&self, a: &Json, b: &Json) -> Vec<Path> {
        match self.is_config_map() {
            true => texts::differing_keys(a, b).map(|(key, ..)| texts::path_of(key)).collect(),
            false => Diff::between(&self.rules, a, b),
        }
    }

    /// The fields of the object that a path of the document may lie in.
    pub fn fields_of(&self, path: &Path) -> Vec<Path> {
        match self.is_config_map() {
            true => texts::SECTIONS
                .map(|section| Path::from_iter([section]).join(path.prefix(1)))
                .into(),
            false => vec![path.clone()],
        }
    }

    /// The inverse of [`Context::fields_of`].
    pub fn path_of(&self, field: &Path) -> Path {
        Path::of(field.suffix(usize::from(self.is_config_map())))
    }
}

impl Draft {
    /// The edits at `path` lie dormant, because the document had to be changed there.
    pub fn withdraw(&mut self, path: &Path) {
        self.flag(path, true);
    }

    /// The edits at `path` stay in effect, at the operator's cost.
    pub fn mark_conflict(&mut self, path: &Path) {
        self.flag(path, false);
    }

    fn flag(&mut self, path: &Path, is_dormant: bool) {
        for path in Vec::from_iter(self.edits.overlapping(path).map(|(path, _)| path.clone())) {
            if let Some(edit) = self.edits.get_mut(&path) {
                (edit.flags.is_dormant, edit.flags.has_conflict) = (is_dormant, !is_dormant);
            }
        }
    }
}
