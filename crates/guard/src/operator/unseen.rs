//! Edits that the policy never saw: from before its install, from an outage, or by `kubectl scale`.
//!
//! The policy leaves no field to a hand tool. So one that a hand tool owns is such an edit, and is
//! adopted before the operator overwrites it.

use json::Json;
use merge::{Base, Edit, Finding, Mine, Rules, Schema, marks, path::Path, texts};

use super::Reconciler;
use crate::{
    context::Context,
    decision::{Decision, Event},
    record::Digests,
};

/// Returns whether there was any.
pub fn adopt(
    reconciler: &mut Reconciler,
    theirs: &Json,
    digests: &Digests,
    told: &mut Decision,
) -> bool {
    let Reconciler { context, managers, .. } = *reconciler;
    let Context { rules, stored, .. } = context;
    if !managers.has_hand_tool() {
        return false;
    }
    let not_in_effect = context.not_in_effect(&reconciler.edits, stored);
    let mut has_adopted = false;
    for (path, change) in context.field_changes(theirs, stored).iter() {
        // A part that the operator drops stays only if all of it was added by hand.
        let part = path.ancestor(change.base.lacked_depth().unwrap_or(path.depth()));
        let is_by_hand = |path: &Path| managers.hand_tool_at(path).is_some();
        let is_map = rules.schema.vanishes_when_empty(&part, &Json::empty_object());
        let Some(tool) = managers.hand_tool_at(path).filter(|_| is_map || is_by_hand(&part)) else {
            continue;
        };
        let is_recorded = reconciler.edits.any_overlaps(path)
            && !not_in_effect.iter().any(|other| other.overlaps(path))
            && !digests.is_outdated(path);
        if is_recorded
            || change.mine == Mine::Removed
            || is_left_out(rules, path)
            || reconciler.aside.any_overlaps(path)
        {
            continue;
        }
        let Some(mut edit) = adopted(context, path, change) else { continue };
        edit.notes.author.at = tool.source.get_str("time").map(|time| (*time).into());
        if edit.notes.has_conflict {
            told.tell([path.clone()], Event::AdoptedWhole);
        } else {
            told.tell([path.clone()], Event::Adopted);
        }
        reconciler
            .findings
            .retain(|(other, finding)| other != path || *finding != Finding::Carried);
        reconciler.edits.insert(path.clone(), edit);
        has_adopted = true;
    }
    has_adopted
}

fn is_left_out(rules: &Rules, path: &Path) -> bool {
    rules.is_followed(path)
        || rules.overlaps_pin(path)
        || Schema::ends_in_any(path, rules.schema.hotfixes)
}

/// The operator's new value is the base, so that all by which the stored one differs stays.
fn adopted(context: &Context, path: &Path, change: &Edit) -> Option<Edit> {
    let rules = &context.rules;
    let mut edit = change.clone();
    edit.notes.has_moved = true;
    // The hand tool took the field from all its appliers, and any of them may come again without force.
    edit.notes.is_shared = true;
    let Some(mine) = change.mine.value().filter(|mine| mine.is_string()) else { return Some(edit) };
    let has_parts = texts::open(rules, path, mine).is_some() || merge::may_have_parts(mine);
    if let Base::Value(theirs) = &change.base
        && has_parts
        && !marks::has_mark(theirs)
    {
        // Nothing is hidden where only a followed field or the layout differs.
        let differences = merge::diff_at(rules, path, Some(theirs), mine, &merge::Edits::default());
        if differences.paths().all(|path| is_left_out(rules, path)) {
            return None;
        }
        (edit.notes.has_moved, edit.notes.has_conflict) = (false, true);
    }
    Some(edit)
}
