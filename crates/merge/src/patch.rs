//! `document + edits → mine`, and `mine + edits → base`: the inverse of [`crate::diff()`].
//!
//! Both leave the texts that they change open. Comments are left to [`crate::comments`].

use json::{Json, Map};

use crate::{
    edits::{Base, Edit, Edits, Mine},
    marks,
    path::{Path, Step},
    rules::Rules,
    texts,
    three_way::may_have_parts,
    walker::{Walker, empty_parent},
};

/// For each list, the path of one item that is to go back into it, and all such items with their indices.
type RemovedItems = Map<Path, (Path, Vec<(usize, Json)>)>;

/// A document with edits laid over it.
pub struct Laid {
    /// The document, which shows each edit that has a place in it.
    pub document: Json,
    /// The edits that it did not show before.
    pub changed: Vec<Path>,
    /// The edits that have no place, each with the depth of the part that is missing.
    pub unplaced: Vec<(Path, usize)>,
}

/// Gives `document` the editor's value at each edit. A stored document mostly has them all.
pub fn lay(rules: &Rules, document: &Json, edits: &Edits) -> Laid {
    let mut tree = Walker::new(rules, document);
    let mut recognised = Walker::by_formats(rules, document);
    let (mut changed, mut unplaced) = (Vec::new(), Vec::new());
    for (path, edit) in orders_last(edits) {
        let present = tree.get(path);
        let is_shown = match &edit.mine {
            Mine::Stored | Mine::Removed => present.is_some() == (edit.mine == Mine::Stored),
            Mine::Value(mine) if path.is_order() => is_in_order(present.as_ref(), mine),
            // An added `{}` asks only that an object be there, and leaves its fields to the operator.
            Mine::Value(mine) if mine.is_empty_object() && edit.base.value().is_none() => {
                present.as_ref().is_some_and(Json::is_object)
            }
            Mine::Value(mine) => {
                texts::is_same(&tree.rules_at(path), path, present.as_ref(), Some(mine))
            }
        };
        let missing = match &edit.mine {
            _ if present.is_some() => None,
            Mine::Stored => Some(tree.obstacle(path).unwrap_or(path.depth())),
            Mine::Removed => missing_part(&mut tree, path, None),
            Mine::Value(_) => missing_part(&mut tree, path, edit.notes.own),
        };
        // `limit: 1Gi` would pass for YAML, but is not the document that a dormant edit waits for.
        let in_plain_text = || {
            let depth = recognised.obstacle(path)?;
            recognised.get(path.prefix(depth)).filter(Json::is_string).map(|_| depth)
        };
        let missing = if edit.notes.is_dormant { missing.or_else(in_plain_text) } else { missing };
        if let Some(depth) = missing {
            unplaced.push((path.clone(), depth));
        } else if !is_shown {
            make_parents(&mut tree, path);
            tree.set(path, edit.mine.value().cloned());
            changed.push(path.clone());
        }
    }
    Laid { document: tree.finish(), changed, unplaced }
}

/// The operator's version of `mine`, which shows `edits`.
pub fn base_of(rules: &Rules, mine: &Json, edits: &Edits) -> Json {
    let base = undo(rules, mine, edits, &Edits::default());
    // An edit holds also while the operator's value is the same, as after a scale back to it. Only
    // a text or a list needs its base more, to be merged.
    let (mut mine, mut base) = (Walker::new(rules, mine), Walker::new(rules, &base));
    for (path, edit) in orders_last(edits) {
        let Some(value) = edit.base.value() else { continue };

        let is_same = match &edit.mine {
            Mine::Stored => mine.get(path).as_ref() == Some(value),
            mine => mine.value() == Some(value),
        };
        if is_same
            && !may_have_parts(value)
            && let Some(mark) = unknown_base(&mut base, path)
        {
            base.set(path, Some(mark));
        }
    }
    base.finish()
}

/// Gives `mine` the operator's value at each of `undone`, and a mark where that is unknown. A part
/// that the editor added goes whole, unless one of the `remaining` edits needs it.
pub fn undo(rules: &Rules, mine: &Json, undone: &Edits, remaining: &Edits) -> Json {
    let mut tree = Walker::new(rules, mine);
    // These go in last, once the added items are out, so that each gets its own index.
    let mut removed_items = RemovedItems::default();
    for (path, edit) in orders_last(undone) {
        if path.is_order() {
            insert_items(&mut tree, &mut removed_items);
        }
        let base = match &edit.base {
            Base::Absent { depth } if edit.mine != Mine::Removed => {
                remove_addition(&mut tree, path, *depth, remaining);
                continue;
            }
            Base::Value(base) => base.clone(),
            _ => match unknown_base(&mut tree, path) {
                Some(mark) => mark,
                None => continue,
            },
        };
        if missing_part(&mut tree, path, None).is_some() {
            continue;
        }
        make_parents(&mut tree, path);
        match tree.get(path) {
            None if path.last().is_some_and(Step::is_item) => {
                let list = removed_items.entry(path.parent());
                let (_, items) = list.or_insert_with(|| (path.clone(), Vec::new()));
                items.push((edit.position.unwrap_or(usize::MAX), base));
            }
            shown => {
                let is_in_text = tree.rules_at(path).schema.is_text;
                tree.set(path, Some(laid_out_like(&base, shown.as_ref().filter(|_| is_in_text))));
            }
        }
    }
    insert_items(&mut tree, &mut removed_items);
    tree.finish()
}

fn orders_last(edits: &Edits) -> impl Iterator<Item = (&Path, &Edit)> {
    let values = edits.iter().filter(|(path, _)| !path.is_order() && !path.is_comment());
    values.chain(edits.iter().filter(|(path, _)| path.is_order()))
}

fn is_in_order(present: Option<&Json>, wanted: &Json) -> bool {
    let texts = |keys: &Json| -> json::Set<String> {
        keys.items().unwrap_or_default().iter().map(Json::canonical).collect()
    };
    let (present, wanted) = (present.map(texts).unwrap_or_default(), texts(wanted));
    present.intersection(&wanted).eq(wanted.intersection(&present))
}

/// The depth of the first part around `path` that is missing and cannot be made. A list that is
/// missing because it is empty can be, and so can all from the depth `own` on.
fn missing_part(tree: &mut Walker, path: &Path, own: Option<usize>) -> Option<usize> {
    let first = tree.obstacle(path)?;
    let schema = tree.rules_at(path).schema;
    let can_make = |depth: usize| {
        let is_empty = |step| schema.vanishes_when_empty(path.prefix(depth), &empty_parent(step));
        own.is_some_and(|own| own <= depth) || path.get(depth).is_some_and(is_empty)
    };
    let is_blocked = tree.get(path.prefix(first)).is_some() && own.is_none_or(|own| own > first);
    (is_blocked || !(first..path.depth()).all(can_make)).then_some(first)
}

fn make_parents(tree: &mut Walker, path: &Path) {
    for depth in tree.obstacle(path).unwrap_or(path.depth())..path.depth() {
        let parent = match path.prefix(depth).last() {
            Some(step) if step.is_item() => Some(bare_item(step)),
            _ => path.get(depth).map(empty_parent),
        };
        tree.set(path.prefix(depth), parent);
    }
}

/// An item that has nothing but its keys.
fn bare_item(name: &Step) -> Json {
    let mut item = Json::empty_object();
    for (field, key) in name.keys().filter(|(_, key)| !key.is_empty()) {
        item.set_at(&Vec::from_iter(field.split('.')), Some(Json::string(key)));
    }
    item
}

/// Whether `path` is a field by which its own item is named.
fn is_name(path: &[Step]) -> bool {
    matches!(path, [.., item, field] if item.keys().any(|(key, _)| field == key))
}

/// The value that stands for an unknown base, unless the base can only lack the edit.
fn unknown_base(tree: &mut Walker, path: &Path) -> Option<Json> {
    match path.last() {
        // An item needs its name to be paired. One that has nothing else differs only by being there.
        _ if is_name(path) => {
            if tree.get(&path.parent()).is_some_and(|item| item.fields().count() == 1) {
                tree.set(&path.parent(), None);
            }
            None
        }
        Some(name) if name.is_item() => {
            let mut item = bare_item(name);
            item.set_at(&[marks::UNKNOWN], Some(marks::unknown()));
            Some(item)
        }
        Some(Step::Order(_)) => None,
        _ => Some(marks::unknown()),
    }
}

fn remove_addition(tree: &mut Walker, path: &Path, lacked: usize, remaining: &Edits) {
    let schema = tree.rules_at(path).schema;
    // Other writers may have put members of their own into a list or map that comes and goes.
    let comes_and_goes = |depth: usize| {
        let is_empty = |step| schema.vanishes_when_empty(path.prefix(depth), &empty_parent(step));
        path.get(depth).is_some_and(is_empty)
    };
    let is_needed = |depth: usize| {
        let is_item = path.prefix(depth).last().is_some_and(Step::is_item);
        // An edit in somebody else's item does not keep that, and lies dormant without it.
        remaining.overlapping(&path.ancestor(depth)).any(|(_, other)| !is_item || other.owns(depth))
    };
    let mut parts = lacked.max(1)..path.depth();
    let depth = parts.find(|&depth| !comes_and_goes(depth) && !is_needed(depth));
    let part = path.prefix(depth.unwrap_or(path.depth()));
    if is_name(part) || tree.get(part).is_none() {
        return;
    }
    tree.set(part, None);
    for depth in (lacked.max(1)..part.len()).rev().filter(|&depth| comes_and_goes(depth)) {
        if tree.get(path.prefix(depth)) == path.get(depth).map(empty_parent) {
            tree.set(path.prefix(depth), None);
        }
    }
}

fn insert_items(tree: &mut Walker, removed: &mut RemovedItems) {
    for (_, (sibling, items)) in removed.drain(..) {
        tree.insert_items(&sibling, items);
    }
}

/// `value`, made of the parts of `shown` where those say the same. The record holds no layout, and a
/// list that is written anew from it would differ from the operator's text in every line.
fn laid_out_like(value: &Json, shown: Option<&Json>) -> Json {
    let Some(shown) = shown.filter(|shown| !shown.is_string()) else { return value.clone() };
    let mut result = shown.clone();
    if let Some((items, shown)) = value.items().zip(shown.items()) {
        let equal: Map<String, &Json> = shown.iter().map(|item| (item.canonical(), item)).collect();
        let laid_out = |item: &Json| equal.get(&item.canonical()).map_or(item, |own| own).clone();
        result.set_items(items.iter().map(laid_out).collect());
    } else if value.is_object() && shown.is_object() {
        for (name, field, shown) in value.paired_fields(shown).filter(|(_, a, b)| a != b) {
            result.set_field(name, field.map(|field| laid_out_like(field, shown)));
        }
    } else {
        result = value.clone();
    }
    result
}
