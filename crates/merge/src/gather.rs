//! Making one edit of a list from those of its items, once some item has no name that holds.

use json::Json;

use crate::{
    edits::{Change, Edit, Edits, Flags, ItemEdits},
    lists::Names,
    path::{Path, Step},
    rules::Rules,
    undo,
    walker::{Held, Walker},
};

/// `stored` is the list at `path`, and shows the edits.
pub fn gather_items(rules: &Rules, edits: &mut Edits, path: &Path, stored: &Json) {
    let (names, mut below) = (edits.names_in(path), edits.take_below(path));
    let operators = undo::operators_version(rules, path, Some(stored), &below);
    let mut gathered = Edit::new(Change::Stored, operators, below.last_author());
    gathered.own =
        below.iter().filter_map(|(_, edit)| edit.own).min().filter(|&own| own <= path.depth());
    gathered.flags = below.iter().fold(Flags::default(), |flags, (_, edit)| flags.or(edit.flags));

    let (stored, mut items) =
        (Names::new(stored.items().unwrap_or_default()), ItemEdits::default());
    let find = |name: &Step| stored.items.get(stored.find(name).position()?);
    for name in names {
        let (path, shown) = (path.child(name.clone()), find(&name));
        let edits = below.take_below(&path);
        let is_added = |edit: &Edit| {
            edit.owns(path.depth())
                && edit.operators.lacked_depth().is_some_and(|it| it <= path.depth())
        };
        let item = shown.cloned().unwrap_or_else(|| bare_item(&name));
        let [from, to] = versions(&path, &item, &edits);
        match edits.get(&path) {
            Some(Edit { change: Change::Removed, operators, .. }) => {
                items.removed.push(operators.value().cloned().unwrap_or(item));
            }
            _ if edits.iter().any(|(_, edit)| is_added(edit)) => items.added.push(to),
            _ => items.changed.push([from, to]),
        }
    }
    for (order, edit) in below.iter() {
        let keys =
            edit.change.items().into_iter().flat_map(|it| &it.moved).filter_map(Json::as_str);
        let field = order.last().and_then(Step::ordered_by).unwrap_or_default();
        items.moved.extend(keys.filter_map(|key| find(&Step::item(field, &key)).cloned()));
    }
    edits.insert(path.clone(), Edit { change: Change::Items(items), ..gathered });
}

/// An item that has nothing but its keys.
pub fn bare_item(name: &Step) -> Json {
    let mut item = Json::empty_object();
    for (field, key) in name.keys().filter(|(_, key)| !key.is_empty()) {
        item.set_at(&[field], Some(Json::string(key)));
    }
    item
}

/// The operator's version of an item and the editor's. Where the operator's value is unknown or
/// the same, the first has none, so that the edit stays one.
fn versions(path: &Path, item: &Json, edits: &Edits) -> [Json; 2] {
    let [mut from, mut to] = [item; 2].map(|item| Walker::at(path.depth(), item));
    let is_key = |edit: &Path| matches!(edit.suffix(path.depth() - 1), [item, field] if item.key_fields().contains(&field.text().as_str()));
    for (inner, edit) in edits.iter().filter(|(inner, _)| !is_key(inner)) {
        match &edit.change {
            Change::Value(value) if !edit.change.is_any_object() => {
                to.set(inner, Some(value.clone()))
            }
            Change::Removed => to.set(inner, None),
            _ => false,
        };
        let theirs = edit.operators.held.as_ref().and_then(Held::value);
        if let Some(lacked) = edit.operators.lacked_depth().filter(|&depth| depth > path.depth()) {
            from.set(inner.prefix(lacked), None);
        }
        from.set(inner, theirs.filter(|&theirs| to.get(inner).as_ref() != Some(theirs)).cloned());
    }
    [from.finish(), to.finish()]
}
