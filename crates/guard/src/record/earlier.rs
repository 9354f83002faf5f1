//! The entries of versions 1 and 2, in today's terms.

use json::Json;
use merge::{
    Change, Diff, Edit, Edits, Held, ItemEdits, OperatorValue, Rules, Walker, lists::arguments,
    members_of, path::Path,
};

/// `stored` is the value at the entry's path. `repeated` names the flags that were known by value.
pub fn convert(version: u8, edit: &mut Edit, repeated: &[Json], stored: Option<&Json>) {
    let stored = stored.and_then(Json::items).unwrap_or_default();
    // Version 2 marked the entries of version 1 only by their lack of an author, which a crowded
    // record also drops. But version 1 put added items last.
    let is_last =
        edit.change.items().is_none_or(|items| items.is_adopted || stored.ends_with(&items.added));
    edit.since =
        Some(if edit.author.by.is_none() && (is_last || version == 1) { 1 } else { version });
    if version == 1 {
        edit.own = edit.operators.lacked_depth();
    }
    let Change::Items(items) = &mut edit.change else { return };
    let theirs = edit.operators.value().and_then(Json::items).unwrap_or_default();
    if version == 1 {
        // Only `keep` recorded an item that the operator has, or left the operator's list unknown.
        items.is_adopted =
            edit.operators.held.is_none() || items.added.iter().any(|it| theirs.contains(it));
        items.are_arguments =
            arguments::are_arguments(items.added.iter().chain(&items.removed).chain(theirs));
    }
    if items.are_arguments {
        words_to_units(items, repeated, theirs, stored);
    }
}

/// They listed words, and an added flag took the place of the operator's flag of its name.
fn words_to_units(items: &mut ItemEdits, repeated: &[Json], theirs: &[Json], stored: &[Json]) {
    let [added, removed, theirs, stored] =
        arguments::units([&items.added, &items.removed, theirs, stored], &ItemEdits::default());
    let namesake = |unit: &Json| {
        let name =
            arguments::name_of(unit).filter(|name| !repeated.contains(&Json::string(name)))?;
        let named = |units: &[Json]| {
            Vec::from_iter(
                units.iter().filter(|it| arguments::name_of(it).as_ref() == Some(&name)).cloned(),
            )
        };
        let [namesake] = named(&theirs).try_into().ok().filter(|_| named(&stored).len() < 2)?;
        Some::<Json>(namesake)
    };
    // Every word up to the next flag went with a flag, so an operand may be listed and be no edit.
    let is_edited = |unit: &&Json| {
        !(arguments::is_operand(unit) && theirs.contains(unit) && stored.contains(unit))
    };
    items.removed = removed
        .iter()
        .filter(is_edited)
        .map(|it| namesake(it).unwrap_or_else(|| it.clone()))
        .collect();
    items.added.clear();
    for unit in added.iter().filter(|unit| items.is_adopted || is_edited(unit)) {
        match namesake(unit).filter(|from| {
            !items.is_adopted && arguments::meaning(from) != arguments::meaning(unit)
        }) {
            Some(from) => items.changed.push([from, unit.clone()]),
            None => items.added.push(unit.clone()),
        }
    }
}

/// Version 1 took every list for a set. Its items that have names get paths.
pub fn enter_keyed_lists(rules: &Rules, edits: &mut Edits) {
    for (list, edit) in edits.clone().iter() {
        let Some(items) =
            edit.change.items().filter(|items| !items.is_empty() && !items.are_arguments)
        else {
            continue;
        };
        let all = Json::list([items.removed.as_slice(), &items.added].concat());
        let named = members_of(rules, &Edits::default(), list, &all);
        if named.len() < items.removed.len() + items.added.len() {
            continue;
        }
        let mut theirs = edit.operators.value().map(|it| Walker::at(list.depth(), it));
        let mut insert = |path: Path, change: Change| {
            let held: Option<Held> =
                theirs.as_mut().map(|it| it.held(&path)).or(edit.operators.held.clone());
            let is_removal = change == Change::Removed;
            let position = theirs.as_mut().filter(|_| is_removal).and_then(|it| it.position(&path));
            let (own, operators) = (
                (!is_removal).then_some(list.depth() + 1),
                OperatorValue { held, ..edit.operators.clone() },
            );
            edits.insert(path, Edit { change, operators, own, position, ..edit.clone() });
        };
        for (index, (name, item)) in named.into_iter().enumerate() {
            let (path, mut fields) = (list.child(name), Walker::at(list.depth() + 1, item));
            if index < items.removed.len() {
                insert(path, Change::Removed);
                continue;
            }
            let leaves = Diff { rules, edits: &Edits::default() }.below(&path, None, Some(item));
            for leaf in leaves.into_iter().filter(|leaf| !rules.is_followed(leaf)) {
                insert(leaf.clone(), Change::to(fields.get(&leaf).as_ref()));
            }
        }
    }
}
