//! Fields that make sense only together. Where the merge would set them at odds, the editor's side
//! stays whole.

use json::{Json, Set};
use merge::path::Path;

use super::repairer::{Cause, Repairer};
use crate::{
    decision::Repair,
    profile::{Constraint, Fault, Rule},
};

impl Repairer<'_> {
    pub(super) fn keep_ties(&mut self, path: &Path) -> Option<()> {
        let constraints = self.context.profile.constraints;
        let (mut part, stored) = (self.merged(path)?, self.stored(path));
        // The operator's other choice has displaced the field that holds an edit.
        for (name, value) in stored.iter().flat_map(Json::fields) {
            if (Constraint::is_handler(path) || Constraint::is_strategy(path))
                && part.get(name).is_none()
                && self.is_wanted(&path.child(name.clone()))
            {
                part.set_field(name, Some(value.clone()));
            }
        }
        let mut faults = Constraint::faults(constraints, path, &part);
        if let Some(stored) = stored.filter(|_| !faults.is_empty()) {
            let accepted = Set::from_iter(Constraint::faults(constraints, path, &stored));
            faults.retain(|fault| !accepted.contains(fault));
        }
        for fault in faults {
            match fault.fields.iter().any(|field| self.is_held(field)) {
                _ if self.cause == Cause::Release => {
                    fault.fields.iter().for_each(|field| self.keep_stored(field));
                }
                true => self.take_sides(path, &fault),
                false => self.drop_leftovers(&fault),
            }
        }
        if Constraint::is_strategy(path) {
            self.keep_default_of(&path.child("type"), &path.child("rollingUpdate"));
        }
        Some(())
    }

    /// The API server would fill `dependent` in again for the editor's `choice`. But a write that
    /// lacks it looks like a change, and would be stamped as one.
    pub(super) fn keep_default_of(&mut self, choice: &Path, dependent: &Path) {
        let chosen = self.merged(choice);
        if chosen == self.stored(choice)
            && chosen != self.shipped(choice)
            && self.merged(dependent).is_none()
            && !self.is_held(dependent)
        {
            self.keep_stored(dependent);
        }
    }

    fn take_sides(&mut self, part: &Path, fault: &Fault) {
        let has_editors_side = self.stored(part).is_some()
            && fault.fields.iter().all(|field| self.stored(field) == self.edited(field));
        // A pin holds whatever comes of it.
        let mut pins = self.context.rules.policy.pins.iter().map(|pin| &pin.path);
        if pins.any(|pin| {
            fault.fields.iter().any(|field| field.overlaps(pin))
                && (!has_editors_side || self.stored(pin) != self.merged(pin))
        }) {
            return;
        }
        // An imported or returning choice has no stored side, and takes the place of the operator's.
        let (hers, others): (Vec<&Path>, Vec<&Path>) =
            fault.fields.iter().partition(|field| self.is_edited(field));
        let is_choice = match hers[..] {
            [_] if Constraint::is_handler(part) => true,
            [first, ..] => {
                fault.rule == Rule::OneOf
                    && *first == part.child("type")
                    && self.is_sound_without(part, &others)
            }
            [] => false,
        };
        if is_choice && !has_editors_side {
            others.into_iter().for_each(|field| self.set(field, None));
            fault.fields.iter().for_each(|field| self.mark_conflict(field));
            return self.warn(Repair::Tied, part);
        }
        for field in &fault.fields {
            let value = if has_editors_side { self.stored(field) } else { self.shipped(field) };
            self.set(field, value);
            match has_editors_side {
                true => self.mark_conflict(field),
                // The edit was dormant, and has no stored fields to stay with.
                false => self.draft.withdraw(field),
            }
        }
        let constraints = self.context.profile.constraints;
        let is_still_broken = |merged: Json| {
            Constraint::faults(constraints, part, &merged)
                .iter()
                .any(|left| left.fields == fault.fields)
        };
        if !has_editors_side && self.merged(part).is_some_and(is_still_broken) {
            self.drop_leftovers(fault);
        }
        match (fault.rule, fault.fields.first()) {
            _ if !has_editors_side => {
                let edited = if let [field] = hers[..] { field } else { part };
                self.warn(Repair::Clash, edited);
            }
            (Rule::Limit, Some(request)) => self.warn(Repair::Limit, request),
            _ => self.warn(Repair::Tied, part),
        }
    }

    /// Whether `part` would have no fault without these fields.
    fn is_sound_without(&mut self, part: &Path, fields: &[&Path]) -> bool {
        let Some(mut rest) = self.merged(part) else { return false };
        for name in fields.iter().filter_map(|field| field.last()) {
            rest.set_field(name.text(), None);
        }
        Constraint::faults(self.context.profile.constraints, part, &rest).is_empty()
    }

    /// An edit that was released stays until the operator writes over it, and an apply or a patch
    /// leaves a field that it has never had beside its own.
    pub(super) fn drop_leftovers(&mut self, fault: &Fault) {
        let mut fields = fault.fields.clone();
        fields.retain(|field| self.merged(field).is_some());
        let present = fields.len();
        fields.retain(|field| {
            (self.leaves_out)(field).unwrap_or(fault.rule == Rule::OneOf)
                && !self.is_edited(field)
                && !self.is_pinned(field)
                && self.merged(field) == self.stored(field)
        });
        if fields.len() < present && self.is_built_in() && fault.rule != Rule::Unused {
            for field in &fields {
                self.set(field, None);
                self.warn(Repair::Leftover, field);
            }
        }
    }
}
