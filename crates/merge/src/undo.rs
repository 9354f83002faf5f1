//! Undoing edits in a document: for `release`, and to work out the operator's version of a part.

use json::{Json, Map, Set};

use crate::{
    edits::{Doubt, Edit, Edits, OperatorValue},
    path::{Path, Step},
    rules::Rules,
    walker::{Held, Walker, empty_parent},
};

struct Undoer<'a> {
    rules: &'a Rules<'a>,
    /// The edits that stay, and still need the parts around them.
    remaining: &'a Edits,
    /// The parts in which one of the undone edits has seen a value of the operator's.
    shipped: Set<&'a [Step]>,
    tree: Walker,
    /// The depth of the tree's root in the whole document.
    offset: usize,
    /// Removed items by list, with their places. They go in last, once added ones are out.
    items: Map<Path, Vec<(usize, Json)>>,
}

/// The operator's version of `value`, which is at `path` and shows the edits `below` it.
pub fn operators_version(
    rules: &Rules,
    path: &Path,
    value: Option<&Json>,
    below: &Edits,
) -> OperatorValue {
    let operators = || below.iter().map(|(_, edit)| &edit.operators);
    let is_doubted = operators().any(|operators| operators.doubt != Doubt::NONE);
    let lacked = operators().filter_map(OperatorValue::lacked_depth).min();
    let undone = || {
        let (version, is_complete) = undo_edits(rules, path, value?, below, &Edits::default());
        is_complete.then_some(())?;
        rules.format(path).map_or(Some(version.clone()), |format| format.close(&version, None))
    };
    let held = match lacked.filter(|&depth| depth <= path.depth()) {
        Some(depth) => Some(Held::Absent { depth }),
        None => undone().map(Held::Value),
    };
    let doubt = Doubt { is_assumed: is_doubted && held.is_some(), is_carried: false };
    OperatorValue { held, doubt }
}

/// `part`, which lies `at` that path, without the `undone` edits. Also returns whether the
/// operator's value was known, and had a place, for each.
pub fn undo_edits(
    rules: &Rules,
    at: &Path,
    part: &Json,
    undone: &Edits,
    remaining: &Edits,
) -> (Json, bool) {
    let (offset, items) = (at.depth(), Map::default());
    let seen = undone
        .iter()
        .filter(|(_, it)| it.operators.value().is_some() && !it.operators.doubt.is_assumed);
    let shipped = seen.flat_map(|(path, _)| path.prefixes()).collect();
    let mut undoer =
        Undoer { rules, remaining, shipped, tree: Walker::at(offset, part), offset, items };
    let (orders, others): (Vec<_>, Vec<_>) =
        undone.iter().partition(|(path, _)| matches!(path.last(), Some(Step::Order(_))));
    let mut is_complete = true;
    for edits in [others, orders] {
        edits.into_iter().for_each(|(path, edit)| is_complete &= undoer.undo(path, edit));
        undoer.insert_items();
    }
    (undoer.tree.finish(), is_complete)
}

impl Undoer<'_> {
    fn undo(&mut self, path: &Path, edit: &Edit) -> bool {
        match &edit.operators.held {
            None => false,
            Some(Held::Value(value)) => self.restore(path, value, edit.position),
            Some(Held::Absent { depth }) => self.remove(path, *depth, edit),
        }
    }

    fn insert_items(&mut self) {
        for (path, mut removed) in std::mem::take(&mut self.items) {
            let Some(mut list) = self.tree.get(&path) else { continue };
            let mut items = list.items().unwrap_or_default().to_vec();
            json::sort_by(&mut removed, |a, b| a.0.cmp(&b.0));
            for (position, item) in removed {
                items.insert(position.min(items.len()), item);
            }
            list.set_items(items);
            self.tree.set(&path, Some(list));
        }
    }

    fn restore(&mut self, path: &Path, value: &Json, position: Option<usize>) -> bool {
        let parent = path.parent();
        let empty = path
            .last()
            .filter(|_| self.tree.obstacle(path) == Some(parent.depth()))
            .map(empty_parent);
        if let Some(empty) = empty.filter(|it| self.rules.schema.vanishes_when_empty(&parent, it)) {
            self.tree.set(&parent, Some(empty));
        }
        let is_item = path.last().is_some_and(Step::is_item);
        if is_item && self.tree.obstacle(path).is_none() && self.tree.get(path).is_none() {
            self.items
                .entry(parent)
                .or_default()
                .push((position.unwrap_or(usize::MAX), value.clone()));
            return true;
        }
        let is_gone = value.items().is_some_and(<[_]>::is_empty) && self.rules.schema.is_normalised;
        let shown = self.tree.get(path).filter(|_| self.rules.schema.holds_texts);
        self.tree.set(path, (!is_gone).then(|| laid_out_like(value, shown.as_ref())))
    }

    /// The outermost part that the operator lacks goes whole, or half of a key would stay.
    fn remove(&mut self, path: &Path, lacked: usize, edit: &Edit) -> bool {
        // Version 1 did not note it when the operator came to ship a part.
        let may_be_shipped = edit.since == Some(1);
        let outermost = lacked.max(self.offset + 1);
        let is_removable = |&depth: &usize| {
            let is_item = path.prefix(depth).last().is_some_and(Step::is_item);
            // An edit in somebody's item does not keep that, and lies dormant without it.
            let is_needed = |(_, other): (&Path, &Edit)| !is_item || other.owns(depth);
            // Other writers may have put members of their own into a list or map that comes and goes.
            depth == path.depth()
                || ((!may_be_shipped || is_item)
                    && !self.remaining.overlapping(&path.ancestor(depth)).any(is_needed)
                    && !self.shipped.contains(path.prefix(depth))
                    && !self.vanishes(path, depth))
        };
        let Some(depth) = (outermost..=path.depth()).find(is_removable) else { return false };
        let is_key = matches!(path.prefix(depth), [.., item, field] if item.keys().any(|(key, _)| field == key));
        let is_in_maps_alone = (lacked..depth).all(|depth| self.vanishes(path, depth));
        if is_key || !(is_in_maps_alone || edit.owns(depth) || may_be_shipped) {
            return false;
        }
        self.tree.set(path.prefix(depth), None);
        for depth in (outermost..depth).rev() {
            if (may_be_shipped || self.vanishes(path, depth))
                && self.tree.is_empty(path.prefix(depth))
            {
                self.tree.set(path.prefix(depth), None);
            }
        }
        true
    }

    fn vanishes(&self, path: &Path, depth: usize) -> bool {
        let empty = path.get(depth).map(empty_parent);
        empty.is_some_and(|empty| self.rules.schema.vanishes_when_empty(path.prefix(depth), &empty))
    }
}

/// `value`, made of the parts of `shown` where those say the same. The record holds no layout, and a
/// list that is written anew from it would differ from the operator's text in every line.
pub(crate) fn laid_out_like(value: &Json, shown: Option<&Json>) -> Json {
    // A key's own text has its layout.
    let is_text = value.is_string() && value.is_container();
    let Some(shown) = shown.filter(|_| !is_text) else { return value.clone() };
    let mut result = shown.clone();
    if value == shown {
        return result;
    }
    if let Some((items, shown)) = value.items().zip(shown.items()) {
        let wanted: Set<String> = items.iter().map(Json::canonical).collect();
        let equal: Map<String, &Json> = shown.iter().map(|it| (it.canonical(), it)).collect();
        let mut changed = shown.iter().filter(|it| !wanted.contains(&it.canonical()));
        let counterpart =
            |item: &Json| equal.get(&item.canonical()).copied().or_else(|| changed.next());
        let counterparts = items.iter().map(counterpart);
        result.set_items(
            items
                .iter()
                .zip(counterparts)
                .map(|(item, shown)| laid_out_like(item, shown))
                .collect(),
        );
    } else if value.is_object() && shown.is_object() {
        for (name, field, shown) in value.paired_fields(shown).filter(|(_, a, b)| a != b) {
            result.set_field(name, field.map(|field| laid_out_like(field, shown)));
        }
    } else {
        result = value.clone();
    }
    result
}
