//! A freeze: mine wins everywhere. An unreadable record counts as one.

use merge::{Base, Edits, Finding, Mine, Scope, Walker, path::Path};

use super::{enforce_pins, reconcile, theirs};
use crate::{
    context::{Context, Draft, Freeze},
    decision::{Decision, End, Event, Notice},
    ownership::{Handover, Managers},
    pins,
    record::Source,
    store::Outcome,
};

/// The stored values stay, and the record learns what lifting the freeze would bring.
pub fn hold(
    context: &Context,
    managers: &Managers,
    source: &Source,
    mut edits: Edits,
    told: &mut Decision,
) -> Outcome {
    let Context { rules, freeze_rules, stored, sent, .. } = context;
    let mut unfrozen = Decision::default();
    let merged = reconcile(context, managers, source, edits.clone(), &mut unfrozen).draft;
    let is_frozen = |path: &Path| (freeze_rules.scope)(path) != Scope::Nothing;
    for (path, _) in
        unfrozen.events.iter().filter(|(_, event)| *event == Event::Ended(End::Upgraded))
    {
        told.tell_ended(&edits.take_below(path), End::Upgraded);
    }
    // A list or a text is not merged, so its next merge needs the base that it has.
    for (path, edit) in edits.iter_mut() {
        let has_parts = edit.mine.value().is_some_and(merge::may_have_parts);
        if let Some(next) =
            merged.edits.get(path).filter(|next| next.mine == edit.mine && !has_parts)
        {
            edit.base = match next.base {
                // The part that the operator has dropped stays for now, and is still not the editor's.
                Base::Absent { depth } => Base::Absent {
                    depth: depth.max(edit.base.lacked_depth().unwrap_or(path.depth())),
                },
                _ => next.base.clone(),
            };
            edit.notes.has_moved = next.notes.has_moved;
            (edit.notes.is_assumed, edit.notes.is_carried) =
                (next.notes.is_assumed, next.notes.is_carried);
        }
    }
    edits.take_where(&mut |path, _| !is_frozen(path));
    edits.extend(merged.edits.clone().take_where(&mut |path, _| !is_frozen(path)));
    told.events.extend(unfrozen.events.into_iter().filter(|(path, _)| !is_frozen(path)));

    let mut document = merge::guarded_part(freeze_rules, stored, &merged.document);
    told.tell_pins(enforce_pins(context, &mut document));
    told.tell_pins(pins::unmet(rules, sent));
    let [stored, sent] = [stored, sent].map(|document| pins::applied(rules, document));
    let mut tried = context.field_changes(&stored, &sent);
    let mut stored = Walker::new(rules, &stored);
    tried.take_where(&mut |path, change| {
        let is_respelled =
            |(old, new)| merge::diff_at(rules, path, Some(&old), new, &Edits::default()).is_empty();
        !is_frozen(path) || stored.get(path).zip(change.mine.value()).is_some_and(is_respelled)
    });
    let lifts = context.freeze == Freeze::Dropped;
    if lifts || !tried.is_empty() {
        let annotation = context.was_frozen().then(|| context.guard.managed_annotation.to_string());
        told.notices.push(Notice::Frozen {
            annotation,
            lifts,
            tried: tried.paths().cloned().collect(),
        });
    }
    let draft = Draft { document, edits };
    let dropped = held_removals(context, managers, source, &draft, &[]);
    tried.take_where(&mut |_, change| change.mine == Mine::Removed);
    let handover = Handover { refused: tried.paths().cloned().collect(), ..Handover::default() };
    Outcome { draft, dropped, handover, ..Outcome::default() }
}

/// The parts that the operator has dropped, and that stay only for a freeze or an edit. Helm 3 and Knative's
/// operator ask for a removal only once, so the record notes it until it can be carried out.
pub fn held_removals(
    context: &Context,
    managers: &Managers,
    source: &Source,
    draft: &Draft,
    findings: &[(Path, Finding)],
) -> Vec<Path> {
    let Context { rules, stored, sent, write, .. } = context;
    let carried_over = findings.iter().filter(|(_, finding)| *finding == Finding::CarriedOver);
    let mut dropped: Vec<Path> = carried_over.map(|(path, _)| path.clone()).collect();
    // JSON that the operator has broken is carried over too, and its key must outlast a release.
    dropped.retain(|path| merge::value_at(rules, sent, path).is_none());
    let mut result = Walker::new(rules, &draft.document);
    if !managers.is_apply() && (write.writer.ships_manifests() || write.changes_manifest()) {
        let mut asked = context.field_changes(stored, sent);
        asked.take_where(&mut |path, change| {
            change.mine != Mine::Removed || draft.edits.any_overlaps(path)
        });
        dropped.extend(asked.paths().cloned());
    }
    // A later write that has the part as it is stored may only pass over it.
    let (mut stored, mut sent) = (Walker::new(rules, stored), Walker::new(rules, sent));
    for path in source.record.iter().flat_map(|record| &record.dropped) {
        let is_shipped_again = match sent.get(path) {
            Some(value) => theirs::is_afresh(context) || Some(value) != stored.get(path),
            None => false,
        };
        if !is_shipped_again {
            dropped.push(path.clone());
        }
    }
    dropped.retain(|path| result.get(path).is_some());
    json::sort_by(&mut dropped, Path::cmp);
    dropped.dedup();
    dropped
}
