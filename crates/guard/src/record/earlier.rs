//! Records of versions 1 to 3, in today's form.
//!
//! They listed the items that an editor had added to a list, removed or changed. Today's entry has
//! both versions of the list. Versions 2 and 3 also named the appliers of the edited fields, which
//! then had no owner.

use std::ops::RangeInclusive;

use json::{Cursor, Json};
use merge::{
    Base, Before, Edit, Mine, Schema,
    lists::arguments,
    path::{self, Path},
};

use super::{
    Record,
    read::{Reader, has_only, is_set, optional, path_of, read_edits, text},
};
use crate::pins;

/// The names of fields, by the versions that have them.
type Fields = [(RangeInclusive<u8>, &'static [&'static str])];

const RECORD_FIELDS: &Fields = &[
    (1..=3, &["version", "overrides"]),
    (2..=3, &["kind", "replaces", "appliers"]),
    (2..=2, &["merged"]),
    (3..=3, &["released", "lists", "bases"]),
];

const ENTRY_FIELDS: &Fields = &[
    (1..=3, &["path", "value", "operatorValue", "operatorLacks", "removed", "addedItems"]),
    (1..=3, &["removedItems", "binary", "operatorBinary"]),
    (2..=3, &["by", "at", "own", "moved", "inferred", "flags", "adopted", "dormant", "conflict"]),
    (2..=3, &["operatorDiff", "operatorIndex"]),
    (2..=2, &["repeatedFlags"]),
    (3..=3, &["changedItems", "movedItems", "madeFor", "fieldSteps", "appliedAs", "since"]),
    (3..=3, &["shortText", "reason", "conflictBase", "heldBack"]),
];

const ITEM_FIELDS: [&str; 4] = ["addedItems", "removedItems", "changedItems", "movedItems"];

/// `None` where the record is unreadable, or of no earlier version.
pub fn migrate(reader: &mut Reader, version: u8, record: &Json) -> Option<Record> {
    let knows = |object: Cursor, fields: &Fields| {
        has_only(object, &|name| {
            fields
                .iter()
                .any(|(versions, names)| versions.contains(&version) && names.contains(&name))
        })
    };
    knows(record.cursor(), RECORD_FIELDS)?;
    let edits = read_edits(record.cursor(), &mut |entry| {
        knows(entry, ENTRY_FIELDS)?;
        let mut path = path_of(entry)?;
        if version < 3 {
            path = pins::typed(reader.rules, path, &mut reader.document);
        }
        let saved_list = record.at(&["lists", &list_of(&path).pointer()]);
        let edit = migrate_entry(reader, version, &path, entry, saved_list)?;
        Some((path, edit))
    })?;
    let former_owners = record.get_items("appliers").iter().map(former_owner).collect();
    Some(Record { edits, kind: text(record.cursor(), "kind")?, former_owners, ..Record::default() })
}

fn list_of(path: &Path) -> Path {
    if path.is_order() { path.parent() } else { path.clone() }
}

fn migrate_entry(
    reader: &mut Reader,
    version: u8,
    path: &Path,
    entry: Cursor,
    saved_list: Option<&Json>,
) -> Option<Edit> {
    let mut edit = reader.edit(path, entry)?;
    if ITEM_FIELDS.iter().any(|name| entry.get(name).is_some()) {
        (edit.mine == Mine::Stored && path.depth() > 0).then_some(())?;
        migrate_list(reader, version, path, entry, saved_list, &mut edit)?;
    }
    if let Base::Absent { depth } = &mut edit.base {
        if version == 1 && *depth < path.depth() {
            edit.notes.own = Some(*depth);
        }
        // Without an owner, the part was the operator's, which had dropped it. Version 1 did not note
        // it when the operator came to ship a part.
        if version == 1 || edit.notes.own.is_none_or(|own| own > *depth) {
            *depth = path.depth();
        }
    }
    // A person's `helm upgrade` was an edit before version 3.
    edit.notes.may_be_upgrade = version < 3 || entry.get("since").is_some();
    // An edited image was kept for good.
    let may_hold_image = Schema::ends_in_any(path, reader.document.rules_at(path).schema.hotfixes)
        || edit.mine.value().is_some_and(|mine| mine.text().contains("mage"));
    edit.notes.is_lasting =
        may_hold_image && !path::any_covers(&reader.rules.policy.until_upgrade, path);
    Some(edit)
}

fn migrate_list(
    reader: &mut Reader,
    version: u8,
    path: &Path,
    entry: Cursor,
    saved_list: Option<&Json>,
    edit: &mut Edit,
) -> Option<()> {
    let present = reader.document.get(path);
    if let Some(field) = path.last().and_then(|step| step.ordered_by()) {
        let saved = saved_list.and_then(Json::items).map(|items| {
            Json::list(
                items.iter().filter_map(|item| Some(Json::string(&path::key_of(item, field)?))),
            )
        });
        edit.mine =
            saved.or(present.filter(|_| reader.is_beside_own)).map_or(Mine::Stored, Mine::Value);
        return Some(());
    }
    let operators = edit.base.value().cloned();
    let shown = match reader.is_beside_own {
        true => present.or(operators.clone()),
        false => saved_list.cloned().or(operators.clone()).or(present),
    };
    let (base, mine) = match optional(entry.get("madeFor"), pair)? {
        Some(made_for) => made_for,
        None => both_lists(version, entry, operators.as_ref(), shown.as_ref())?,
    };
    // Only `keep` recorded an item that the operator has, or left the operator's list unknown.
    let has_operators_item = || {
        let theirs = operators.as_ref().and_then(Json::items).unwrap_or_default();
        entry
            .get("addedItems")
            .into_iter()
            .flat_map(Cursor::members)
            .any(|item| theirs.contains(&item.to_json()))
    };
    edit.notes.is_adopted |= edit.base == Base::Unknown || (version == 1 && has_operators_item());
    if edit.base.lacked_depth().is_none() || base.item_count() > 0 {
        edit.base = Base::Value(base);
    }
    edit.mine = Mine::Value(mine);
    if let Some(before) = entry.get("conflictBase").filter(|_| edit.notes.before.is_none()) {
        let operators = before.get("operatorValue").map(Cursor::to_json);
        let (base, mine) = both_lists(version, before, operators.as_ref(), operators.as_ref())?;
        edit.notes.before = Some(Box::new(Before { mine, base: Some(base) }));
    }
    Some(())
}

/// The base and mine that the listed items tell apart. `shown` has the editor's order, and mostly her edits.
fn both_lists(
    version: u8,
    entry: Cursor,
    operators: Option<&Json>,
    shown: Option<&Json>,
) -> Option<(Json, Json)> {
    let listed = |name| Some(optional(entry.get(name), items)?.unwrap_or_default());
    let (mut added, mut removed) = (listed("addedItems")?, listed("removedItems")?);
    let mut changed: Vec<(Json, Json)> =
        listed("changedItems")?.iter().map(|both| pair(both.cursor())).collect::<Option<_>>()?;
    let words = |list: Option<&Json>| list.and_then(Json::items).unwrap_or_default().to_vec();
    let (mut base, mut mine) = (words(operators.or(shown)), words(shown));

    let are_arguments = is_set(entry, "flags")
        || (version == 1 && arguments::are_arguments(added.iter().chain(&removed).chain(&base)));
    if are_arguments && version < 3 {
        // They listed words, and an added flag took the place of the operator's flag of its name.
        [added, removed, base, mine] = arguments::units([&added, &removed, &base, &mine]);
        let repeated = listed("repeatedFlags")?;
        for unit in added
            .extract_if(.., |unit| {
                !repeated
                    .iter()
                    .any(|name| name.as_str().as_deref() == arguments::name_of(unit).as_deref())
            })
            .collect::<Vec<_>>()
        {
            let mut namesakes = base.iter().filter(|other| {
                arguments::name_of(&unit)
                    .is_some_and(|name| Some(name) == arguments::name_of(other))
            });
            match (namesakes.next(), namesakes.next()) {
                (Some(from), None) if *from != unit => changed.push((from.clone(), unit)),
                // Every word up to the next flag went with a flag, so an operand may be listed and be no edit.
                _ if arguments::is_operand(&unit) && base.contains(&unit) => {
                    removed.retain(|other| *other != unit)
                }
                _ => added.push(unit),
            }
        }
    } else if are_arguments {
        [base, mine] = arguments::units([&base, &mine]);
    }

    let is_in = |list: &[Json], item: &Json| match are_arguments {
        true => list.iter().any(|other| arguments::meaning(other) == arguments::meaning(item)),
        false => list.contains(item),
    };
    base.retain(|item| !is_in(&added, item));
    mine.retain(|item| !is_in(&removed, item));
    for (from, to) in &changed {
        for (list, wanted, other) in [(&mut base, from, to), (&mut mine, to, from)] {
            match list.iter().position(|item| item == other) {
                _ if is_in(list, wanted) => {}
                Some(at) => drop(list.splice(at..=at, [wanted.clone()])),
                None => list.push(wanted.clone()),
            }
        }
    }
    for (list, wanted) in [(&mut base, removed), (&mut mine, added)] {
        let missing: Vec<Json> = wanted.into_iter().filter(|item| !is_in(list, item)).collect();
        list.extend(missing);
    }
    let as_list =
        |items: Vec<Json>| Json::list(if are_arguments { arguments::words(&items) } else { items });
    Some((as_list(base), as_list(mine)))
}

/// The entry of `managedFields` that gives an applier its fields back.
fn former_owner(applier: &Json) -> Json {
    let mut entry = applier.clone();
    entry.set_at(&["operation"], Some(Json::string("Apply")));
    entry.set_at(&["fieldsType"], Some(Json::string("FieldsV1")));
    Json::from_valid(entry.text())
}

fn items(list: Cursor) -> Option<Vec<Json>> {
    list.is_list().then(|| list.members().map(Cursor::to_json).collect())
}

fn pair(list: Cursor) -> Option<(Json, Json)> {
    let [first, second] = items(list)?.try_into().ok()?;
    Some((first, second))
}
