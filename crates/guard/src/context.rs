//! One write to a guarded object, with its documents and all that was settled on entry.

use json::{Cursor, Json};
use merge::{
    Author, Edits, Meter, Rules, Scope, TEXT_LEVELS,
    path::{Path, Step},
    texts::Shelf,
};

use crate::{
    operators::{self, Operator},
    profile::Profile,
    scope::{self, Reach},
    write::{Guard, MalformedData, Write, last_applied},
    writers::Role,
};

/// No request takes more wasm instructions. On a busy server, more would be a time-out.
const INSTRUCTIONS: u64 = 2_000_000_000;

/// What the meter does not count, for each byte of the request: reading it, and writing the answer.
const FOR_EACH_BYTE: u64 = 250;

/// What the text or list that is in hand when the meter runs out may still take.
const TO_FINISH: u64 = 500_000_000;

/// A repeat is longer by the flags of the write before it, and should afford the same.
const SIZE_STEP: usize = 256 * 1024;

pub struct Context<'a> {
    pub guard: &'a Guard,
    pub write: &'a Write<'a>,
    pub profile: &'a Profile,
    /// What the table of operators knows of the object's.
    pub operator: Option<&'static Operator>,
    pub rules: Rules<'a>,
    /// The same rules, reaching as far as a freeze does.
    pub freeze_rules: Rules<'a>,
    /// The stored document. On a CREATE, it is the same as `sent`.
    pub stored: Json,
    pub sent: Json,
    pub freeze: Freeze,
}

/// What a write does to the annotation that freezes its object.
#[derive(Clone, Copy, PartialEq)]
pub enum Freeze {
    None,
    Starts,
    Lasts,
    /// The write lacks the annotation. Only an editor's write ends the freeze by that.
    Dropped,
}

/// A document on its way to being stored, with its edits.
#[derive(Clone)]
pub struct Draft {
    pub document: Json,
    pub edits: Edits,
}

impl Context<'_> {
    /// Runs `job` in the context of `write`.
    pub fn with<T>(
        guard: &Guard,
        write: &Write,
        profile: &Profile,
        job: &dyn Fn(&Context) -> T,
    ) -> Result<T, MalformedData> {
        let operator = operators::known(write.stored.as_ref().unwrap_or(&write.sent));
        let is_restarted_over = |path: &[Step]| {
            let is_prefix = |names: &&[&str]| {
                names.len() <= path.len()
                    && names.iter().zip(path).all(|(name, step)| step == *name)
            };
            operator.is_some_and(|known| {
                known.refuses_record || known.restarts_over.iter().any(is_prefix)
            })
        };
        let scope = |reach| {
            move |path: &[Step]| match is_restarted_over(path) {
                true => Scope::Nothing,
                false => scope::of(guard, profile, reach, path),
            }
        };
        let (edits, freeze) = (scope(Reach::Edits), scope(Reach::Freeze));
        let (meter, shelf) = (&meter_for(write), &Shelf::default());
        let (policy, schema) = (&guard.policy, &profile.schema);
        let rules = Rules { policy, schema, scope: &edits, text_levels: TEXT_LEVELS, meter, shelf };

        let sent = profile.layout.document_of(&write.sent)?;
        let stored = match &write.stored {
            Some(stored) => profile.layout.document_of(stored)?,
            None => sent.clone(),
        };
        let was_frozen = write.stored.as_ref().is_some_and(|stored| guard.freezes(stored));
        let freeze_rules = Rules { scope: &freeze, ..rules };
        let freeze = match (was_frozen, guard.freezes(&write.sent)) {
            (false, false) => Freeze::None,
            (false, true) => Freeze::Starts,
            (true, true) => Freeze::Lasts,
            (true, false) => Freeze::Dropped,
        };
        Ok(job(&Context {
            guard,
            write,
            profile,
            operator,
            rules,
            freeze_rules,
            stored,
            sent,
            freeze,
        }))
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
        self.profile.may_be_immutable
            && object.cursor().get("immutable").is_some_and(Cursor::is_true)
    }

    pub fn was_frozen(&self) -> bool {
        matches!(self.freeze, Freeze::Lasts | Freeze::Dropped)
    }

    pub fn ends_frozen(&self) -> bool {
        self.freeze != Freeze::None && (self.freeze != Freeze::Dropped || self.is_operators())
    }

    /// The object that was sent, with `document` in it.
    pub fn object_with(&self, document: &Json) -> Json {
        self.profile.layout.object_with(&self.write.sent, &self.sent, document)
    }

    /// The document in the last-applied manifest of `object`, where this write brings a new manifest.
    pub fn manifest_in(&self, object: &Json) -> Option<Json> {
        let manifest = self.write.changes_manifest().then(|| last_applied(object))??;
        self.profile.layout.document_of(&manifest).ok()
    }

    /// The key of the object's own annotation that `path` lies in.
    pub fn annotation_at<'p>(&self, path: &'p Path) -> Option<&'p str> {
        match &**path {
            [first, section, key, ..]
                if first == self.profile.layout.metadata() && section == "annotations" =>
            {
                Some(key.text())
            }
            _ => None,
        }
    }

    /// How two documents differ, with each text as one value. That is how the API server sees it.
    pub fn field_changes(&self, old: &Json, new: &Json) -> Edits {
        merge::diff(&Rules { text_levels: 0, ..self.rules }, old, new, &Edits::default())
    }

    /// Whether the API server would find no guarded field changed.
    pub fn has_same_fields(&self, a: &Json, b: &Json) -> bool {
        merge::is_same(&Rules { text_levels: 0, ..self.rules }, a, b)
    }

    /// The writer, as the author of an edit.
    pub fn author(&self) -> Author {
        let text = |text: &str| (!text.is_empty()).then(|| text.into());
        let writer = &self.write.writer;
        Author {
            by: text(writer.user),
            at: writer.time.as_deref().and_then(text),
            ..Author::default()
        }
    }

    /// The edits that `document` does not show, though no merge explains that.
    pub fn not_in_effect(&self, edits: &Edits, document: &Json) -> Vec<Path> {
        let laid = merge::lay(&self.rules, document, edits);
        let is_wanted =
            |path: &Path| edits.get(path).is_some_and(|edit| edit.mine != merge::Mine::Removed);
        let unplaced = laid.unplaced.into_iter().map(|(path, _)| path).filter(is_wanted);
        let mut paths: Vec<Path> = laid.changed.into_iter().chain(unplaced).collect();
        paths.retain(|path| {
            !self.rules.overlaps_pin(path)
                && edits.get(path).is_some_and(|edit| !edit.notes.is_dormant)
        });
        json::sort_by(&mut paths, Path::cmp);
        paths
    }
}

fn meter_for(write: &Write) -> Meter {
    match write.request_bytes.next_multiple_of(SIZE_STEP) as u64 {
        // The plugin looks at an object outside any request.
        0 => Meter::unlimited(),
        bytes => Meter::new((INSTRUCTIONS - TO_FINISH).saturating_sub(bytes * FOR_EACH_BYTE)),
    }
}

impl Draft {
    /// The edits at `path` lie dormant, because the document had to be changed there.
    pub fn withdraw(&mut self, path: &Path) {
        self.edits.change_overlapping(path, &mut |_, edit| {
            (edit.notes.is_dormant, edit.notes.has_conflict) = (true, false);
        });
    }

    /// The edits at `path` stay in effect, at the operator's cost.
    pub fn mark_conflict(&mut self, path: &Path) {
        self.edits.change_overlapping(path, &mut |_, edit| {
            (edit.notes.is_dormant, edit.notes.has_conflict) = (false, true);
        });
    }
}
