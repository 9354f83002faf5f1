//! Which record counts for a write: the stored one, or one that the write brings, as a backup does.

use json::{Cursor, Json};
use merge::{Base, Edit, Edits, Mine, Notes, Scope, members_of, path::Path};

use super::{Beside, Digests, Record};
use crate::{
    context::Context,
    decision::{Decision, End, Event, Notice, Omission},
    write::{RECORD, annotation},
    writers::{self, Role},
};

pub struct Source<'a> {
    /// `None` where it cannot be read.
    pub record: Option<Record>,
    /// Its annotation, which stays as it is unless the write changes the record.
    pub text: Option<Cursor<'a>>,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Stored,
    /// A controller copied it from an object of another kind, so here it means nothing.
    Foreign,
    /// The write brought it, and all of it holds.
    Brought,
    /// The write brought it, and only a part of it holds.
    BroughtInPart,
}

impl<'a> Source<'a> {
    pub fn open(context: &Context<'a>, decision: &mut Decision) -> Self {
        let write = context.write;
        let sent = || Self::read(context, &write.sent, &context.sent);
        let source = match &write.stored {
            None if write.writer.role == Role::Auditor => sent(),
            None => sent().brought(context, decision),
            Some(object) => {
                let stored = Self::read(context, object, &context.stored);
                let brings_another = annotation(&write.sent, RECORD)
                    .is_some_and(|sent| stored.text.is_none_or(|text| !text.is_spelled_like(sent)));
                // `kubectl rollout undo` brings back an old record, which a controller had copied.
                let may_restore = !context.profile.is_named_in_record
                    && stored.record.as_ref().is_some_and(Record::is_empty)
                    && !(context.was_frozen() && context.is_operators());
                let backup =
                    (brings_another && may_restore).then(|| sent().brought(context, decision));
                backup
                    .filter(|backup| {
                        backup.is_brought()
                            && backup.record.as_ref().is_some_and(|record| !record.is_empty())
                    })
                    .unwrap_or(stored)
            }
        };
        if source.record.is_none() {
            decision.notices.push(Notice::Unreadable);
        }
        source
    }

    /// The record of `object`, whose document is `document`.
    pub(super) fn read(context: &Context, object: &'a Json, document: &Json) -> Self {
        let text = annotation(object, RECORD);
        let record = match text.and_then(Cursor::shared_str) {
            Some(text) => Record::read(&context.rules, text, Beside::Own(document)),
            None => Some(Record::default()),
        };
        let kind = record.as_ref().and_then(|record| record.kind.as_deref());
        if kind.is_some_and(|kind| kind != context.write.kind) {
            return Self { record: Some(Record::default()), text, origin: Origin::Foreign };
        }
        Self { record, text, origin: Origin::Stored }
    }

    /// Starts afresh in place of a record that cannot be read.
    pub fn drop_unreadable(&mut self) {
        (self.record, self.text) = (Some(Record::default()), None);
    }

    pub fn is_foreign(&self) -> bool {
        self.origin == Origin::Foreign
    }

    /// Whether the write brings a record of the object's own kind.
    pub fn is_brought(&self) -> bool {
        matches!(self.origin, Origin::Brought | Origin::BroughtInPart)
    }

    /// Whether the record is all that its text says.
    pub fn is_as_written(&self) -> bool {
        matches!(self.origin, Origin::Stored | Origin::Brought)
    }

    /// The tool that shipped the object.
    pub fn shipper(&self, context: &Context) -> Option<String> {
        match self.record.as_ref().and_then(|record| record.shipper.as_deref()) {
            Some(shipper) => Some(shipper.to_owned()),
            None => writers::largest_owner(context.write.stored.as_ref()?),
        }
    }

    /// The edits that today's settings still keep. Tells of the others.
    pub fn edits(&self, context: &Context, decision: &mut Decision) -> Edits {
        let rules = &context.rules;
        let mut edits = self.record.as_ref().map(|record| record.edits.clone()).unwrap_or_default();
        // A record that had no room for each path may name a parent of what is guarded.
        let parents = edits.take_where(&mut |path, edit| {
            edit.mine == Mine::Stored && (rules.scope)(path) == Scope::Part
        });
        for (path, edit) in parents.iter() {
            hold_guarded_members(context, path, &edit.notes, &mut edits);
        }
        decision
            .tell_ended(&edits.take_where(&mut |path, _| rules.is_followed(path)), End::Followed);
        decision.tell_ended(
            &edits.take_where(&mut |path, _| (rules.scope)(path) != Scope::All),
            End::OutsideFields,
        );
        edits
    }

    /// A backup was made in another object, whose operator may have sent something else since.
    pub fn digests(&self, context: &Context, edits: &Edits) -> Digests {
        let record = self.record.as_ref().filter(|_| self.origin == Origin::Stored);
        Digests::read(context, record.and_then(|record| record.bases.as_ref()), edits)
    }

    /// What holds of a record that came with the write: only the edits that its object shows.
    fn brought(mut self, context: &Context, decision: &mut Decision) -> Self {
        let Some(record) =
            self.record.as_mut().filter(|_| self.text.is_some() && self.origin == Origin::Stored)
        else {
            return self;
        };
        let written = record.clone();
        // A ConfigMap that is created from a backup gets its edits applied to it, or adopted from it.
        if !context.is_create() || context.profile.is_named_in_record {
            let missing = context.not_in_effect(&record.edits, &context.sent);
            record.edits.take_where(&mut |path, edit| {
                missing.binary_search(path).is_ok() || edit.notes.is_dormant
            });
        }
        if !context.is_operators() {
            *record = Record {
                edits: hers(context, &record.edits),
                kind: record.kind.clone(),
                ..Record::default()
            };
        }
        let left_out = written.edits.iter().filter(|(path, edit)| {
            edit.notes.is_dormant && context.is_create() && record.edits.get(path).is_none()
        });
        decision
            .tell(left_out.map(|(path, _)| path.clone()), Event::NotImported(Omission::NoPlace));
        if !(record.edits.is_empty() || (context.is_operators() && context.is_create())) {
            decision.notices.push(Notice::Restored(record.edits.paths().cloned().collect()));
        }
        let is_whole = record.edits == written.edits
            && record.dropped == written.dropped
            && record.bases == written.bases;
        Self { origin: if is_whole { Origin::Brought } else { Origin::BroughtInPart }, ..self }
    }
}

/// A person may have typed anything into a record. She is its author, and none of it may make a
/// later write store a value that she has not written herself.
fn hers(context: &Context, brought: &Edits) -> Edits {
    let mut edits = brought.clone();
    let unplaced = merge::lay(&context.rules, &context.sent, brought).unplaced;
    edits.take_where(&mut |path, edit| {
        edit.notes.is_dormant
            || edit.notes.is_released
            || unplaced.iter().any(|(other, _)| other == path)
    });
    for (_, Edit { base, notes, .. }) in edits.iter_mut() {
        notes.author = merge::Author { reason: notes.author.reason.take(), ..context.author() };
        notes.is_claimed = base.value().is_some();
        (notes.before, notes.held_back) = (None, None);
    }
    edits
}

fn hold_guarded_members(context: &Context, path: &Path, notes: &Notes, edits: &mut Edits) {
    let Context { rules, stored, .. } = context;
    let Some(part) = merge::value_at(rules, stored, path) else { return };
    for (step, _) in members_of(rules, &Edits::default(), path, &part) {
        let member = path.child(step);
        match (rules.scope)(&member) {
            Scope::All => drop(edits.insert(
                member,
                Edit { notes: notes.clone(), ..Edit::new(Mine::Stored, Base::Unknown) },
            )),
            Scope::Part => hold_guarded_members(context, &member, notes, edits),
            Scope::Nothing => {}
        }
    }
}
