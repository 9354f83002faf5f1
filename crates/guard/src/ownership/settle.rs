//! Who owns what once a write is stored.
//!
//! 1. What an editor changes, and what the policy undoes, moves no ownership. An applier still
//!    gets all that it has applied.
//! 2. An edited field belongs to its one applier. The API server looks for conflicts before it calls
//!    a webhook, so any other owner would make the next apply fail.
//! 3. An addition that is kept no more goes to the main applier, whose next apply removes it.

use json::Json;
use merge::{Edits, path::Path};

use super::{Managers, entry::Entry, field_set::FieldSet, indexed::Indexed};
use crate::{
    context::Freeze,
    scope,
    write::{RECORD, annotation, metadata},
    writers::is_hand_tool,
};

/// With no entry at all, the API server would give every field to `before-first-apply`, with which
/// any applier conflicts. This one owns an annotation that nobody writes.
const PLACEHOLDER: &str = r#"{"manager":"operator-guard","operation":"Update","fieldsType":"FieldsV1","fieldsV1":{"f:metadata":{"f:annotations":{"f:operator-guard/ownership":{}}}}}"#;

/// What a write does to ownership beside its edits.
#[derive(Default)]
pub struct Handover {
    /// The paths of the edits that have ended.
    pub ended: Vec<Path>,
    /// The additions that are kept no more and are still there, and a count that is.
    pub left_over: Vec<Path>,
    /// The fields at which a freeze has refused the write's value.
    pub refused: Vec<Path>,
    /// Entries for the appliers whose fields the record held for them.
    pub returning: Vec<Json>,
}

impl Managers<'_> {
    /// Sets the `managedFields` of `object`, and notes in `edits` which fields several apply.
    /// `is_as_stored` tells that nothing guarded has changed. Returns whether any field has a new owner.
    pub fn settle(
        &self,
        edits: &mut Edits,
        handover: &Handover,
        object: &mut Json,
        is_as_stored: bool,
    ) -> bool {
        let context = self.context;
        // Nothing is tracked, unless an editor has just removed the last field that had an owner.
        if self.sent.is_empty() && (self.before.is_empty() || context.is_operators()) {
            return false;
        }
        let is_like_editor = !context.is_operators() || context.write.writer.is_script;
        let mut entries =
            if is_like_editor { self.after_editor() } else { self.after_operator(object) };
        for applier in handover.returning.iter().cloned().map(Entry::read) {
            give(&mut entries, &applier, &applier.fields);
        }

        let fields_of = |path: &Path| context.profile.layout.fields_of(path);
        let sent = Indexed::new(&context.write.sent);
        let disown = |entries: &mut [Entry], path: &Path, is_meant: &dyn Fn(&Entry) -> bool| {
            for entry in entries.iter_mut().filter(|entry| is_meant(entry)) {
                for field in fields_of(path) {
                    entry.fields.remove(&field, &sent);
                }
            }
        };
        for (path, edit) in edits.iter_mut().filter(|(_, edit)| !edit.notes.is_dormant) {
            let appliers = || entries.iter().chain(&self.before).filter(|entry| entry.is_applier);
            if appliers()
                .any(|entry| appliers().next().is_some_and(|first| first.manager != entry.manager))
            {
                let mut owners = appliers().filter(|entry| self.owns_value(entry, path));
                let first = owners.next().map(|entry| &entry.manager);
                edit.notes.is_shared |= owners.any(|entry| Some(&entry.manager) != first);
            }
            // `kubectl scale` and autoscalers take the count from its owner, past the policy, and the
            // next apply would conflict with them. A count that has no owner gets none from them.
            if context.profile.is_scaled(path) {
                edit.notes.is_shared |= appliers().any(|entry| self.owns_value(entry, path));
            }
            disown(&mut entries, path, &|entry| edit.notes.is_shared || !entry.is_applier);
        }
        for pin in &context.guard.policy.pins {
            disown(&mut entries, &pin.path, &|_| true);
        }
        // A second applier sends the same new value, and would conflict with the owner of the old one.
        let is_shared = |path: &&Path| {
            self.is_applied_by_another(path)
                || (self.has_other_applier() && !self.applied_before(path))
        };
        for path in handover.refused.iter().filter(|_| self.is_apply()).filter(is_shared) {
            disown(&mut entries, path, &|entry| entry.is_applier);
        }
        // Or the operator's next write would have the value adopted again.
        for path in &handover.ended {
            disown(&mut entries, path, &Entry::is_hand_tool);
        }
        // A command is not stored, and its owner would conflict with the next apply of one.
        for command in context.write.commands() {
            let path = Path::from_iter([context.profile.layout.metadata(), "annotations", command]);
            disown(&mut entries, &path, &|_| true);
        }
        let result = Indexed::new(object);
        let heirs = entries.iter_mut().filter(|entry| entry.may_ship() && !entry.fields.is_empty());
        if !handover.left_over.is_empty()
            && let Some(heir) =
                heirs.max_by_key(|entry| (entry.is_applier, entry.fields.content_size()))
        {
            let is_its = |path: &&Path| heir.is_applier || context.profile.is_scaled(path);
            for field in
                Vec::from_iter(handover.left_over.iter().filter(is_its).flat_map(fields_of))
            {
                heir.fields.add_part(&field, &result);
            }
        }
        self.write(entries, object, is_as_stored)
    }

    /// An editor gains only such things as a finalizer, and appliers lose nothing else.
    fn after_editor(&self) -> Vec<Entry> {
        let context = self.context;
        let write = context.write;
        // Whoever creates an object from a manifest has shipped it. A backup or a form is no manifest.
        let is_by_hand = is_hand_tool(&write.writer.manager) && !self.is_apply();
        if context.is_create() && annotation(&write.sent, RECORD).is_none() && !is_by_hand {
            return self.sent.clone();
        }
        // An applier that alone sets the freeze keeps the annotation, to lift it by leaving it out.
        let freeze = &*context.guard.managed_annotation;
        let is_contested = self.other_appliers().any(|entry| entry.fields.has_annotation(freeze));
        let may_own_freeze = self.is_apply() && !is_contested && context.freeze != Freeze::None;
        let is_guarded = |key: &str| match key == freeze {
            true => !may_own_freeze,
            false => key == RECORD || !scope::is_unguarded_annotation(context.guard, key),
        };
        self.with_moves(&|entry, gained, lost| {
            let undone_gain = gained.without(&gained.unguarded_metadata(&is_guarded));
            let is_restored =
                entry.is_applier && !(self.is_apply() && entry.manager == write.writer.manager);
            let undone_loss = match is_restored {
                true => lost.without(&lost.unguarded_metadata(&is_guarded)),
                false => FieldSet::default(),
            };
            (undone_gain, undone_loss)
        })
    }

    fn after_operator(&self, object: &Json) -> Vec<Entry> {
        let sent = &self.context.write.sent;
        let applied = self.applier().map(|applier| &applier.fields);
        self.with_moves(&|entry, gained, lost| {
            let undone_loss = lost.where_differ(sent, object);
            match applied {
                Some(_) if self.applier().is_some_and(|applier| applier.is_like(entry)) => {
                    (FieldSet::default(), undone_loss)
                }
                Some(applied) => (FieldSet::default(), undone_loss.without(applied)),
                None => (gained.where_differ(sent, object), undone_loss),
            }
        })
    }

    /// The entries of the write, less the moves that `undo` picks from each one's gains and losses.
    fn with_moves(
        &self,
        undo: &dyn Fn(&Entry, FieldSet, FieldSet) -> (FieldSet, FieldSet),
    ) -> Vec<Entry> {
        let is_gone = |old: &&Entry| !self.sent.iter().any(|entry| entry.is_like(old));
        let gone = self
            .before
            .iter()
            .filter(is_gone)
            .map(|old| Entry { fields: FieldSet::default(), ..old.clone() });
        let mut entries: Vec<Entry> = self.sent.iter().cloned().chain(gone).collect();
        for entry in &mut entries {
            let old = self.before.iter().find(|old| old.is_like(entry));
            let old = old.map(|old| old.fields.clone()).unwrap_or_default();
            if old != entry.fields {
                let (gain, loss) =
                    undo(entry, entry.fields.without(&old), old.without(&entry.fields));
                entry.fields = entry.fields.without(&gain);
                entry.fields.add(&loss);
                // `{"f:a": {}}` reads as `a` itself, and so is no part of `{"f:a": {"f:b": {}}}`.
                if entry.fields.shared_with(&old) == old && entry.fields.without(&old).is_empty() {
                    entry.fields = old;
                }
            }
        }
        entries
    }

    /// Returns whether any field has another owner than it had.
    fn write(&self, mut entries: Vec<Entry>, object: &mut Json, is_as_stored: bool) -> bool {
        let write = self.context.write;
        entries.retain(|entry| !entry.fields.is_empty());
        if entries.is_empty() {
            let mut placeholder = Json::from_valid(PLACEHOLDER);
            placeholder.set_at(&["apiVersion"], write.sent.get("apiVersion").cloned());
            entries.push(Entry::read(Json::from_valid(placeholder.text())));
        }
        let is_as_before = have_same_fields(&entries, &self.before);
        let is_as_sent = || have_same_fields(&entries, &self.sent);
        let list = match write.stored.as_ref().and_then(|stored| metadata(stored, "managedFields"))
        {
            // The API server has stamped and reordered the list for a change that is now undone. Left
            // so, the write would count as a change, and wake the operator again.
            Some(before)
                if is_as_before && is_as_stored && (object.is_edited() || !is_as_sent()) =>
            {
                before.to_json()
            }
            _ if is_as_sent() => return !is_as_before,
            _ => Json::list(entries.iter().map(Entry::to_json)),
        };
        let sent = metadata(&write.sent, "managedFields");
        if sent.is_none_or(|sent| !json::same_text(sent.text(), &list.text())) {
            object.set_at(&["metadata", "managedFields"], Some(list));
        }
        !is_as_before
    }
}

/// Adds `fields` to the entry of the same manager as `owner`, making one if there is none.
fn give(entries: &mut Vec<Entry>, owner: &Entry, fields: &FieldSet) {
    match entries.iter_mut().find(|entry| entry.is_like(owner)) {
        Some(entry) => entry.fields.add(fields),
        None => entries.push(Entry { fields: fields.clone(), ..owner.clone() }),
    }
}

/// Times and order do not count.
fn have_same_fields(a: &[Entry], b: &[Entry]) -> bool {
    let owners =
        |entries: &[Entry]| entries.iter().filter(|entry| !entry.fields.is_empty()).count();
    let is_in_b =
        |entry: &Entry| b.iter().any(|other| other.is_like(entry) && other.fields == entry.fields);
    owners(a) == owners(b) && a.iter().filter(|entry| !entry.fields.is_empty()).all(is_in_b)
}
