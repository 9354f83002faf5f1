//! `release` and `forget`, and the end of a freeze: what was held back arrives when its hold ends.

use json::Json;
use merge::{
    Base, Edit, Edits, Mine, Schema, Walker, comments, marks,
    path::{self, Path, Step},
    texts,
};

use super::Commands;
use crate::{
    context::{Context, Draft, Freeze},
    decision::End,
    editor,
    ownership::{Handover, Managers},
    repair,
};

/// What an operator that trusts its hash finds there after a release or a freeze.
const SPOILT_HASH: &str = "released";

/// The edits that one write ends by command.
#[derive(Default)]
pub struct Ended {
    /// Each that a command names, and what has become of it.
    pub ends: Vec<(Path, End)>,
    pub handover: Handover,
    /// Whether an edit has ended or the document has changed.
    pub has_acted: bool,
}

impl Commands {
    /// Ends the edits that `release` or `forget` covers and `keep` does not. Removes those of the
    /// `dropped` parts that nothing holds any more.
    pub fn end_edits(
        &self,
        context: &Context,
        managers: &Managers,
        draft: &mut Draft,
        dropped: &mut Vec<Path>,
    ) -> Ended {
        let is_kept = |path: &Path| path::any_covers(&self.keep, path);
        let is_named = |patterns, path: &Path| path::any_covers(patterns, path) && !is_kept(path);
        let forgotten = draft.edits.take_where(&mut |path, _| is_named(&self.forget, path));
        let mut ended = Ended::default();
        ended.ends.extend(forgotten.paths().map(|path| (path.clone(), End::Forgotten)));

        let is_waiting = |path: &Path| {
            context.freeze == Freeze::Lasts
                && (context.freeze_rules.scope)(path) != merge::Scope::Nothing
        };
        let mut released = draft.edits.take_where(&mut |path, edit| {
            is_named(&self.release, path)
                || (edit.notes.is_released && !is_waiting(path) && !is_kept(path))
        });
        let named = released.clone().take_where(&mut |_, edit| !edit.notes.is_released);
        let mut waiting = released.take_where(&mut |path, _| is_waiting(path));
        for (_, edit) in waiting.iter_mut() {
            edit.notes.may_be_upgrade &= edit.notes.is_assumed;
            (edit.notes.is_released, edit.notes.is_assumed) = (true, true);
        }
        draft.edits.extend(waiting);

        let before = draft.document.clone();
        let undone = to_undo(context, managers, &released, &before);
        undo(context, draft, &undone);
        let ends_a_hold = context.freeze == Freeze::Dropped || !released.is_empty();
        if ends_a_hold && context.freeze != Freeze::Lasts {
            remove_dropped(context, draft, dropped, &is_kept);
        }
        if !draft.document.is_spelled_like(&before) {
            repair::after_release(context, draft, &undone);
        }

        let (mut sent, mut result) =
            (Walker::new(&context.rules, &before), Walker::new(&context.rules, &draft.document));
        for (path, edit) in named
            .iter()
            .filter(|(path, _)| !path.is_comment() || named.covering(&path.parent()).is_none())
        {
            let is_back = || {
                path.is_comment()
                    || result.get(path) != sent.get(path)
                    || (edit.is_certain() && result.get(path).as_ref() == edit.base.value())
            };
            let end = match undone.get(path) {
                _ if is_waiting(path) => End::ReleasedUnderFreeze,
                Some(_) if { is_back }() => End::PutBack,
                _ if context.profile.is_irreversible(path) => End::Irreversible,
                _ => End::Released,
            };
            ended.ends.push((path.clone(), end));
        }
        for (path, edit) in released.iter().chain(forgotten.iter()) {
            if edit.base.lacked_depth().is_some() && !draft.edits.any_overlaps(path) {
                ended.handover.left_over.push(path.clone());
            }
            ended.handover.ended.push(path.clone());
        }
        if ends_a_hold {
            spoil_hash(context, &mut draft.document);
        }
        let has_ended_any = [&named, &released, &forgotten].iter().any(|edits| !edits.is_empty());
        ended.has_acted = has_ended_any || !draft.document.is_spelled_like(&before);
        ended
    }
}

/// Those of the `released` edits whose base is put back at once. The value of any other stays until
/// the operator writes over it.
fn to_undo(context: &Context, managers: &Managers, released: &Edits, document: &Json) -> Edits {
    let Context { rules, profile, .. } = context;
    let mut candidates =
        released.clone().take_where(&mut |path, edit| can_undo(context, path, edit));
    // An added volume cannot leave while a mount names it, nor can that name one which is removed.
    let drops_volume = candidates
        .iter()
        .any(|(path, edit)| profile.is_of_volumes(path) && edit.base.value().is_none());
    // An operator that trusts its hash is made to send the whole object, and the old value would
    // only restart the Pods twice.
    let is_rewritten = context.operator.is_some_and(|operator| operator.hash.is_some());
    // The operator ships the container that she added, and without her image it would be refused.
    let is_in_shipped_part = |path: &Path, edit: &Edit| {
        let part = edit.notes.own.map(|own| path.ancestor(own));
        let is_shipped =
            |part: Path| released.below(&part).any(|(_, other)| other.base.value().is_some());
        edit.notes.is_carried
            && edit.base.value().is_none()
            && part.is_some_and(|part| part.last().is_some_and(Step::is_item) && is_shipped(part))
    };
    let mut undone = candidates.take_where(&mut |path, edit| {
        edit.is_certain()
            || (!is_rewritten
                && !is_in_shipped_part(path, edit)
                && would_stay(rules.schema, path, edit)
                && !may_be_applied(context, managers, path, edit))
            || (drops_volume && profile.is_of_volumes(path))
    });
    for (path, edit) in undone.iter_mut() {
        if edit.notes.is_dormant && edit.mine.value().is_some_and(Json::is_list) {
            *edit = editor::as_shown(rules, path, edit, document);
        }
        // An echo with defaults filled in has made an added part look like the operator's.
        if let (Base::Absent { depth }, Some(own)) = (&mut edit.base, edit.notes.own)
            && edit.notes.is_carried
            && released.below(&path.ancestor(own)).all(|(_, other)| other.base.value().is_none())
        {
            *depth = own.min(*depth);
        }
    }
    undone
}

fn can_undo(context: &Context, path: &Path, edit: &Edit) -> bool {
    let Context { rules, profile, write, .. } = context;
    // The operator's value might have no place for a pin, and a pin must hold.
    let part = path.ancestor(edit.base.lacked_depth().unwrap_or(path.depth()));
    let is_known = match &edit.base {
        // One person's word must not become another's write.
        Base::Value(_)
            if edit.notes.is_claimed
                && edit.notes.author.by.as_deref() != Some(write.writer.user) =>
        {
            false
        }
        Base::Value(base) => !marks::has_mark(base),
        Base::Absent { .. } => edit.mine != Mine::Removed,
        Base::Unknown => false,
    };
    // What Helm shipped, when a person ran it, may have been recorded like an edit.
    let may_be_upgrade = edit.notes.may_be_upgrade && edit.notes.is_assumed;
    // The base of a dormant edit is from before the operator dropped it.
    let is_in_effect = !edit.notes.is_dormant || edit.mine.value().is_some_and(Json::is_list);
    is_known
        && is_in_effect
        && !edit.notes.is_adopted
        && !may_be_upgrade
        && !rules.overlaps_pin(&part)
        && !profile.is_irreversible(path)
}

/// Whether no later patch of the operator's would take an edit away, or say what belongs there.
fn would_stay(schema: &Schema, path: &Path, edit: &Edit) -> bool {
    match (edit.base.value(), &edit.mine) {
        (None, _) => true,
        (Some(base), _) if base.is_list() => true,
        (Some(_), Mine::Value(_)) if schema.is_whole(path) => true,
        (Some(base), _) => schema.may_be_default(path, base) || schema.is_key(path),
    }
}

/// Whether an applier may have made the editor's value its own. Its next apply settles that, and
/// undoing the edit could bring back an earlier release's value.
fn may_be_applied(context: &Context, managers: &Managers, path: &Path, edit: &Edit) -> bool {
    let is_applied = match edit.base.value() {
        // An applier that has dropped the field too owns it no more.
        Some(_) if edit.mine == Mine::Removed => managers.has_other_applier(),
        Some(_) => managers.is_applied_by_another(path),
        None => managers.is_applied_exactly(path),
    };
    edit.notes.is_carried && !context.rules.schema.is_key(path) && is_applied
}

fn undo(context: &Context, draft: &mut Draft, undone: &Edits) {
    let rules = &context.rules;
    let mut values = undone.clone();
    let remarks = values.take_where(&mut |path, _| path.is_comment());
    draft.document = comments::undo(rules, &draft.document, &remarks);
    if values.is_empty() {
        return;
    }
    let undone = merge::undo(rules, &draft.document, &values, &draft.edits);
    draft.document = texts::close(rules, &undone);
    // An edit in an item that has left with its release lies dormant.
    let mut document = Walker::new(rules, &draft.document);
    for part in values.iter().filter_map(|(path, edit)| Some(path.ancestor(edit.notes.own?))) {
        if document.get(&part).is_none() {
            draft.withdraw(&part);
        }
    }
}

fn remove_dropped(
    context: &Context,
    draft: &mut Draft,
    dropped: &mut Vec<Path>,
    is_kept: &dyn Fn(&Path) -> bool,
) {
    let rules = &context.rules;
    // An edit in conflict may need a field beside it.
    let has_conflict = draft.edits.iter().any(|(_, edit)| edit.notes.has_conflict);
    let mut document = Walker::new(rules, &draft.document);
    dropped.retain(|path| {
        let is_held = has_conflict
            || draft.edits.overlapping(path).any(|(_, edit)| edit.mine != Mine::Removed);
        if !is_held && !is_kept(path) && !rules.overlaps_pin(path) {
            document.set(path, None);
        }
        is_held
    });
    draft.document = texts::close(rules, &document.finish());
}

/// Such an operator writes only when the hash differs from its own, so what was held back would never come.
fn spoil_hash(context: &Context, document: &mut Json) {
    let Some(hash) = context.operator.and_then(|operator| operator.hash) else { return };
    let place = [context.profile.layout.metadata(), "annotations", hash];
    if document.at(&place).is_some() {
        document.set_at(&place, Some(Json::string(SPOILT_HASH)));
    }
}
