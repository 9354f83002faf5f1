//! `edits + (stored → sent) → edits`: the new edits are the difference between the base and what
//! the editor has sent.

use json::{Json, Set};
use merge::{
    Author, Base, Edit, Edits, Mine, Rules, Scope, Versions, Walker, comments, marks,
    path::{Path, Step},
};

use super::doubts;
use crate::{
    context::Context,
    decision::Event,
    ownership::Managers,
    record::Digests,
    scope::{self, Reach},
};

/// Where an editor has changed the document.
pub struct Changes {
    pub recorded: Vec<Path>,
    pub followed: Vec<Path>,
    /// The changes that could be kept and are not, each with the reason.
    pub passed_over: Vec<(Path, Event)>,
    /// Whether the document is small enough to look at all of it.
    is_small: bool,
}

impl Changes {
    /// The edits that are worth a look. In a large ConfigMap, those are in the keys that have changed.
    pub fn in_reach(&self, edits: &Edits) -> Edits {
        let parts: Set<&[Step]> = self.recorded.iter().map(|path| path.prefix(1)).collect();
        edits.clone().take_where(&mut |path, _| self.is_small || parts.contains(path.prefix(1)))
    }
}

/// Brings `edits` up to date with what the editor has made of `stored`.
pub fn record(
    context: &Context,
    managers: &Managers,
    stored: &Json,
    author: &Author,
    edits: &mut Edits,
) -> Changes {
    let Context { rules, sent, .. } = context;
    let mut remarks = edits.take_where(&mut |path, _| path.is_comment());
    let changed = merge::diff(rules, stored, sent, edits);
    let changed = changed.paths().filter(|path| !rules.is_pinned(path)).cloned();
    let (followed, mut recorded): (Vec<Path>, Vec<Path>) =
        changed.partition(|path| rules.is_followed(path));
    if !recorded.is_empty() {
        record_values(context, managers, stored, author, &recorded, edits);
    }

    for path in comments::record(rules, stored, sent, &mut remarks) {
        if let Some(remark) = remarks.get_mut(&path) {
            remark.notes.author = author.clone();
        }
        recorded.push(path);
    }
    remarks.take_where(&mut |path, _| rules.is_followed(path) || rules.is_pinned(path));
    edits.extend(remarks);
    let is_small = crate::size_budget::is_far_from_limits(context.write);
    Changes { recorded, followed, passed_over: passed_over(context, stored), is_small }
}

fn record_values(
    context: &Context,
    managers: &Managers,
    stored: &Json,
    author: &Author,
    changed: &[Path],
    edits: &mut Edits,
) {
    let Context { rules, sent, .. } = context;
    let (touched, around) = (
        Set::from_iter(changed.iter().map(|path| &**path)),
        Set::from_iter(changed.iter().flat_map(Path::prefixes)),
    );
    let is_changed = |path: &Path| {
        around.contains(&**path) || path.prefixes().any(|prefix| touched.contains(prefix))
    };
    let mut aside =
        edits.take_where(&mut |path, _| !around.contains(path.prefix(1)) || rules.is_pinned(path));
    aside.extend(take_unshown(context, stored, edits, &is_changed));

    doubts::recognise_large_bases(context, edits, &is_changed);
    let holding = edits
        .clone()
        .take_where(&mut |path, edit| edit.notes.held_back.is_some() && is_changed(path));
    let doubted = doubts::take_doubted(context, edits, &is_changed);
    let mut base = Walker::new(rules, &merge::base_of(rules, stored, edits));
    doubts::note_what_may_be_shipped(context, edits, &mut base);
    // A value that a hand tool wrote before the policy saw it was never the operator's.
    if managers.has_hand_tool() {
        let texts = Digests::texts_around(rules, changed.iter(), stored);
        for path in texts.iter().chain(changed) {
            let is_unseen = !edits.any_overlaps(path)
                && !doubted.any_overlaps(path)
                && managers.hand_tool_at(path).is_some();
            if is_unseen && base.get(path).is_some_and(|value| !value.is_container()) {
                base.set(path, Some(marks::unknown()));
            }
        }
    }

    let is_in_reach = |path: &[Step]| match path.first() {
        Some(_) if !around.contains(path.get(..1).unwrap_or_default()) => Scope::Nothing,
        _ => (rules.scope)(path),
    };
    let earlier = std::mem::take(edits);
    *edits = merge::diff(&Rules { scope: &is_in_reach, ..*rules }, &base.finish(), sent, &earlier);
    edits.take_where(&mut |path, _| rules.is_followed(path) || rules.is_pinned(path));
    // What is left of a removal that she takes back in part is her doing too.
    let is_remade = |path: &Path| {
        is_changed(path) || earlier.covering(path).is_some_and(|(old, _)| is_changed(old))
    };
    for (path, edit) in edits.iter_mut().filter(|(path, _)| is_remade(path)) {
        edit.notes = doubts::remade_notes(context, path, edit, &earlier, &doubted);
        edit.notes.author = author.clone();
        // She has seen what was held back for the sake of the edit that this one replaces.
        let part = edit.notes.own.map_or(path.clone(), |own| path.ancestor(own.saturating_sub(1)));
        let replaced = holding.overlapping(&part).next();
        edit.notes.held_back = replaced.and_then(|(_, old)| old.notes.held_back.clone());
        if let Some(old) = doubted.get(path) {
            (edit.base, edit.position) = (old.base.clone(), old.position);
        }
    }
    doubts::own_what_replaces_a_removal(&earlier, edits, &is_changed);
    for (path, edit) in aside.iter() {
        if !edits.any_overlaps(path) {
            edits.insert(path.clone(), edit.clone());
        }
    }
}

/// Takes out the edits that the stored document does not show, as dormant ones. Returns those that
/// go on as they are. The others end, or go on from what is shown, since the editor writes there.
fn take_unshown(
    context: &Context,
    stored: &Json,
    edits: &mut Edits,
    is_changed: &dyn Fn(&Path) -> bool,
) -> Edits {
    let rules = &context.rules;
    let laid = merge::lay(rules, stored, edits);
    let (mut aside, mut sent) = (Edits::default(), Walker::new(rules, &context.sent));
    for (path, depth) in &laid.unplaced {
        let taken = edits.take_below(path);
        if sent.get(path.prefix(*depth)).is_none() || !is_changed(&path.ancestor(*depth)) {
            aside.extend(taken);
        }
    }
    let mut shown = Walker::new(rules, stored);
    for path in &laid.changed {
        match edits.get_mut(path) {
            // The operator has dropped this item, so the one that she adds is her own.
            Some(edit)
                if is_changed(path) && edit.notes.is_dormant && shown.get(path).is_none() =>
            {
                edits.take_below(path);
            }
            Some(edit) if is_changed(path) => *edit = as_shown(rules, path, edit, stored),
            _ => aside.extend(edits.take_below(path)),
        }
    }
    aside
}

/// A list's edit without the items that lie dormant: its base is the stored list, less her changes.
pub fn as_shown(rules: &Rules, path: &Path, edit: &Edit, stored: &Json) -> Edit {
    let mut tree = Walker::new(rules, stored);
    let shown = tree.get(path);
    let mut next = Edit { mine: Mine::of(shown.as_ref()), ..edit.clone() };
    if let Some(mine) = edit.mine.value().filter(|mine| mine.is_list() && edit.notes.is_dormant) {
        let reversed =
            Versions { base: Some(mine), mine: edit.base.value(), theirs: shown.as_ref() };
        let base = merge::merge(&tree.rules_at(path), &Edits::default(), path, reversed).0.result;
        next.base = base.map_or(Base::Absent { depth: path.depth() }, Base::Value);
    }
    next
}

/// The changes that `fields` leaves out, or that the operator is known to fight.
fn passed_over(context: &Context, stored: &Json) -> Vec<(Path, Event)> {
    let Context { guard, profile, rules, sent, .. } = context;
    if guard.fields.is_none() && context.operator.is_none() {
        return Vec::new();
    }
    let scope = &|path: &[Step]| match (rules.scope)(path) {
        Scope::All if context.operator.is_none_or(|known| known.restarts_over.is_empty()) => {
            Scope::Nothing
        }
        _ => scope::of(guard, profile, Reach::Possible, path),
    };
    let changes =
        merge::diff(&Rules { scope, text_levels: 0, ..*rules }, stored, sent, &Edits::default());
    let is_passed_over = |path: &&Path| (rules.scope)(path) != Scope::All && !rules.is_pinned(path);
    let with_reason = |path: &Path| match context.operator {
        Some(known) if scope::of(guard, profile, Reach::Edits, path) == Scope::All => {
            (path.clone(), Event::Fought(known.name))
        }
        _ => (path.clone(), Event::OutsideFields),
    };
    changes.paths().filter(is_passed_over).map(with_reason).collect()
}
