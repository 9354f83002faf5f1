//! How long a conflict stands: until an editor has looked at it, or the operator takes it back.

use json::Json;
use merge::{Applied, Cause, Change, Edit, Edits, OperatorValue, Placement, Walker, path::Path};

use crate::record::digest;

/// Ends each conflict that the operator's version no longer causes, as after a rollback. Its edit
/// becomes what it was before. Returns whether that has outdated `applied`.
///
/// `applied` is what `apply` makes of `edits`. An echo of what a conflict left merges cleanly against
/// any base, so it counts only where `is_own`.
pub fn end_settled(
    edits: &mut Edits,
    applied: &Applied,
    apply: &dyn Fn(&Edits) -> Applied,
    is_own: &dyn Fn(&Path, &Edit) -> bool,
) -> bool {
    let tells = |path: &Path, edit: &Edit, placement: &Placement| {
        !matches!(placement, Placement::Merged(it) if it.findings.carries_edits)
            || is_own(path, edit)
    };
    let is_clean = |placement: &Placement| match placement {
        Placement::Merged(it) => !(it.findings.flags.has_conflict || it.findings.flags.is_dormant),
        _ => false,
    };
    let mut earlier = Edits::default();
    for ((path, edit), placement) in edits.iter_mut().zip(&applied.placements) {
        if !(edit.flags.has_conflict && tells(path, edit, placement)) {
            continue;
        }
        match &edit.cause {
            Some(Cause::Base(base)) => _ = earlier.insert(path.clone(), with_base(edit, base)),
            // Such a conflict has changed nothing in the edit, so this merge was the test.
            Some(Cause::HeldBack(_)) if is_clean(placement) => {
                (edit.flags.has_conflict, edit.cause) = (false, None)
            }
            _ => {}
        }
    }
    if earlier.is_empty() {
        return false;
    }
    let mut placements = apply(&earlier).placements.into_iter();
    let mut settled = earlier.take_where(&mut |path, edit| {
        placements.next().is_some_and(|it| is_clean(&it) && tells(path, edit, &it))
    });
    settled.iter_mut().for_each(|(_, edit)| (edit.flags.has_conflict, edit.cause) = (false, None));
    let has_settled = !settled.is_empty();
    edits.extend(settled);
    has_settled
}

fn with_base(edit: &Edit, base: &(Change, OperatorValue)) -> Edit {
    let (mut change, operators) = base.clone();
    // Where the operator has dropped the list since, only this tells where the editor's flags stood.
    if let (Change::Items(earlier), Some(present)) = (&mut change, edit.change.items()) {
        earlier.made_for = present.made_for.clone();
    }
    Edit { change, operators, ..edit.clone() }
}

/// Notes the cause of each conflict in `after`, which is what a merge has made of `before`.
/// `held_back` has, for each edit, the digest of what was not stored for its sake.
pub fn note_causes(
    before: &Edits,
    after: &mut Edits,
    held_back: impl Iterator<Item = Option<Json>>,
) {
    for (((_, old), (_, new)), digest) in before.iter().zip(after.iter_mut()).zip(held_back) {
        match (old.flags.has_conflict, new.flags.has_conflict) {
            (_, true) if digest.is_some() => {
                new.cause = digest.map(Cause::HeldBack);
                // Each repeat of the write is held back again, and an editor has seen this one.
                new.flags.has_conflict = old.flags.has_conflict || old.cause != new.cause;
            }
            (false, true) => new.cause = Some(Cause::base_of(old)),
            (true, false) => new.cause = None,
            _ => {}
        }
    }
}

/// `None` for no parts.
pub fn digest_of(shipped: &Json, parts: &[Path]) -> Option<Json> {
    let mut shipped = Walker::new(shipped);
    let texts = parts.iter().filter_map(|part| Some(shipped.get(part)?.canonical()));
    (!parts.is_empty()).then(|| digest(&[&texts.collect::<String>()]))
}

/// An editor has looked at the edit, and at the operator's version as it is now.
pub fn review(edit: &mut Edit) {
    (edit.flags.has_moved, edit.flags.has_conflict) = (false, false);
    edit.cause.take_if(|cause| matches!(cause, Cause::Base(_)));
}
