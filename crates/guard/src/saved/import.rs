//! `document + saved edits → document + edits`: laying them over it, as over an upgrade.

use json::Json;
use merge::{
    Applied, Author, Cause, Change, Doubt, Edit, Edits, Flags, Held, OperatorValue, Placement,
    Rules, Scope, Walker,
    lists::{Found, Names},
    path::{Path, Step},
};

use super::SavedEdits;
use crate::{
    adapt,
    context::{Context, Draft},
    decision::{Decision, End, Event, Omission},
    repair, texts,
};

/// One try at importing some of the edits.
struct Attempt {
    draft: Draft,
    replaced: Edits,
    /// The paths of the edits that the result does not show, and so does not record.
    unshown: Vec<Path>,
}

impl SavedEdits {
    /// Records what the result shows, under the name of the `editor` who imports. With none, the
    /// document is the operator's own. Returns the paths of the edits that this makes.
    pub(crate) fn import(
        mut self,
        context: &Context,
        draft: &mut Draft,
        editor: Option<&Author>,
        decision: &mut Decision,
    ) -> Vec<Path> {
        let rules = &context.rules;
        let mut leave_out = |paths: Vec<Path>, why| decision.tell(paths, Event::NotImported(why));
        leave_out(std::mem::take(&mut self.incomplete), Omission::Incomplete);
        let barred = self.edits.take_where(&mut |path, _| {
            (rules.scope)(path) != Scope::All || rules.is_followed(path) || rules.is_pinned(path)
        });
        leave_out(barred.paths().cloned().collect(), Omission::NotEditable);

        // No edit that stands may give way to one that has no place.
        let Attempt { draft: result, replaced, .. } = loop {
            let attempt = self.attempt(context, draft, editor);
            if attempt.unshown.is_empty() {
                break attempt;
            }
            self.edits.take_where(&mut |path, _| attempt.unshown.binary_search(path).is_ok());
            leave_out(attempt.unshown, Omission::NoPlace);
        };
        *draft = result;
        decision.tell_ended(&replaced, End::Replaced);
        for (path, edit) in draft.edits.iter().filter(|(path, _)| self.edits.get(path).is_some()) {
            let Flags { has_moved, is_dormant, has_conflict } = edit.flags;
            let events = [
                (has_moved, Event::Moved),
                (is_dormant, Event::Dormant),
                (has_conflict, Event::Conflict),
            ];
            let events = events.into_iter().filter(|(applies, _)| *applies);
            decision.events.extend(events.map(|(_, event)| (path.clone(), event)));
        }
        self.edits.paths().cloned().collect()
    }

    /// Those of `paths` at which a new object, restored from these edits, would differ from `draft`.
    pub(crate) fn differing(
        &self,
        context: &Context,
        draft: &Draft,
        paths: Vec<Path>,
    ) -> Vec<Path> {
        let (Draft { document, edits }, none) = (draft, &Edits::default());
        let shipped = merge::undo_edits(&context.rules, &Path::default(), document, edits, none).0;
        let restored = self.lay_over(&context.rules, &shipped, true).document;
        let [mut present, mut restored] = [document, &restored].map(Walker::new);
        let differs = |path: &Path| {
            edits.any_overlaps(path) != self.edits.any_overlaps(path)
                || present.get(path) != restored.get(path)
        };
        paths.into_iter().filter(differs).collect()
    }

    fn attempt(&self, context: &Context, draft: &Draft, editor: Option<&Author>) -> Attempt {
        let (rules, mut edits) = (&context.rules, draft.edits.clone());
        let mut replaced = edits.take_where(&mut |path, _| self.edits.any_overlaps(path));
        let mut theirs =
            merge::undo_edits(rules, &Path::default(), &draft.document, &replaced, &edits).0;
        texts::close(rules, &mut theirs, &draft.document);

        let Applied { mut document, placements, .. } =
            self.lay_over(rules, &theirs, editor.is_none());
        let [mut before, mut after] = [&theirs, &document].map(Walker::new);
        let doubt = Doubt { is_assumed: context.doubt().is_assumed, is_carried: editor.is_none() };
        for ((path, saved), placement) in self.edits.iter().zip(placements) {
            let result = after.get(path);
            if let Some(mut edit) =
                placed(rules, path, saved, placement, &mut before, result, doubt)
            {
                let reason = saved.author.reason.clone();
                edit.author = Author { reason, ..editor.unwrap_or(&saved.author).clone() };
                edits.insert(path.clone(), edit);
            }
        }

        let mut broken = texts::close(rules, &mut document, &theirs);
        let faults = texts::faults(rules, &Edits::default(), &theirs, &document).into_iter();
        broken.extend(faults.filter(|(_, it)| matches!(it, Event::Broken(_))).map(|(key, _)| key));
        let mut draft = Draft { document, edits };
        repair::after_import(context, &mut draft, &theirs);
        let missing = adapt::not_in_effect(rules, &draft.edits, &draft.document);
        let mut result = Walker::new(&draft.document);
        let is_unshown = |path: &&Path| {
            draft.edits.get(path).is_none_or(|it| {
                it.flags.is_dormant
                    && (it.change.items().is_none()
                        || result.get(path).as_ref() == it.operators.value())
            }) || missing.binary_search(path).is_ok()
                || broken.iter().any(|text| text.covers(path))
        };
        let unshown = self.edits.paths().filter(is_unshown).cloned().collect();
        replaced.take_where(&mut |path, _| self.edits.get(path).is_some());
        Attempt { draft, replaced, unshown }
    }

    fn lay_over(&self, rules: &Rules, document: &Json, is_operators: bool) -> Applied {
        // No part that the document lacks is made for a dormant edit, unless it is the editor's own.
        let mut edits = self.edits.clone();
        edits.iter_mut().for_each(|(_, edit)| edit.flags.is_dormant = true);
        let lay = |stored| merge::apply_edits(rules, &edits, [stored, document], &|_| is_operators);
        // Only the first result has a place for a list that lies in a part which the editor added.
        lay(&self.lists.put_into(&lay(document).document))
    }
}

/// The edit to record for `saved`, once it has been laid over `document`. `None` where it has no place.
/// Of `doubt`, `is_assumed` is for a value in the document, and `is_carried` for an edit that it shows.
fn placed(
    rules: &Rules,
    path: &Path,
    saved: &Edit,
    placement: Placement,
    document: &mut Walker,
    result: Option<Json>,
    doubt: Doubt,
) -> Option<Edit> {
    let is_lost = |depth: usize| saved.change == Change::Removed && depth + 1 < path.depth();
    if names_twins(path, document) || document.obstacle(path).is_some_and(is_lost) {
        return None;
    }
    let present = document.held(path);
    let is_shown = present.value() == result.as_ref();
    let mut edit = Edit { flags: Flags::default(), ..saved.clone() };
    let (held, is_carried) = match placement {
        Placement::Dormant => return None,
        Placement::Unmerged(_) => {
            edit.flags.has_conflict = !is_shown;
            (None, is_shown)
        }
        Placement::Merged(merged) => {
            let is_as_saved = saved.operators.held.is_none() || merged.change == saved.change;
            let is_base_saved = is_shown
                && is_as_saved
                && merged.operators.as_ref().is_none_or(|it| Some(it) == present.value());
            (edit.change, edit.flags) = (merged.change, merged.findings.flags);
            edit.cause = edit.flags.has_conflict.then(|| Cause::base_of(saved));
            let theirs = merged.operators.filter(|_| present.value().is_some());
            (
                Some(theirs.map_or(present, Held::Value)).filter(|_| !is_base_saved),
                merged.findings.carries_edits,
            )
        }
        Placement::InPlace if is_shown => (None, true),
        Placement::InPlace => {
            edit.flags.has_moved = !matches!(path.last(), Some(Step::Order(_)))
                && !rules.schema.is_same(path, saved.operators.value(), present.value());
            edit.position = document.position(path).filter(|_| saved.change == Change::Removed);
            (Some(present), false)
        }
    };
    if let Some(held) = held {
        edit.operators = OperatorValue::new(held, Doubt { is_carried: false, ..doubt });
    }
    edit.operators.doubt.is_carried |=
        is_carried && doubt.is_carried && edit.operators.held.is_some();
    if result.is_some() && rules.schema.is_kept_by_path(path) {
        edit.change = Change::Stored;
    }
    // A hotfix is for the release that it was made on.
    (!(edit.flags.has_moved && rules.is_until_upgrade(path))).then_some(edit)
}

/// Whether some step of `path` finds two items. Only the object that it was saved from could tell which.
fn names_twins(path: &Path, document: &mut Walker) -> bool {
    path.iter().enumerate().filter(|(_, step)| step.is_item()).any(|(depth, name)| {
        let list = document.get(path.prefix(depth));
        Names::new(list.as_ref().and_then(Json::items).unwrap_or_default()).find(name)
            == Found::Twins
    })
}
