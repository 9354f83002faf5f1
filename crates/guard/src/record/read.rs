//! Reading a record. Whatever is not fully understood makes it unreadable, which loses nothing.

use std::ops::RangeInclusive;

use json::{Cursor, Json, Substr};
use merge::{
    Author, Cause, Change, Doubt, Edit, Edits, Flags, Held, ItemEdits, OperatorValue, Rules,
    Walker, formats::MAX_DEPTH, path::Path,
};

use super::{Record, earlier, text_diff};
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
    (2..=3, &["by", "at", "own", "moved", "inferred", "flags", "adopted", "dormant", "conflict"]),
    (1..=3, &["removedItems", "binary", "operatorBinary"]),
    (2..=3, &["operatorDiff", "operatorIndex"]),
    (2..=2, &["repeatedFlags"]),
    (
        3..=3,
        &["changedItems", "movedItems", "madeFor", "fieldSteps", "appliedAs", "since", "shortText"],
    ),
    (3..=3, &["reason", "conflictBase", "heldBack"]),
];

struct Reader<'a> {
    rules: &'a Rules<'a>,
    version: u8,
    document: Walker,
}

impl Record {
    /// `document` is the one that the record was stored beside.
    pub fn read(rules: &Rules, text: &str, document: &Json) -> Option<Self> {
        // A value lies up to six levels down, as a version of a changed item in the base of a conflict.
        let record = Json::parse_within(text, MAX_DEPTH + 6).ok()?;
        let record = record.cursor();
        let version = record.get("version")?.text().parse().ok()?;
        let mut reader = Reader { rules, version, document: Walker::new(document) };
        reader.knows(record, RECORD_FIELDS)?;
        let edits = reader.edits(record.get("overrides")?)?;
        let released =
            optional(record.get("released"), |list| reader.edits(list))?.unwrap_or_default();
        let [kind, appliers, bases, replaces] =
            ["kind", "appliers", "bases", "replaces"].map(|it| record.get(it).map(Cursor::to_json));
        Some(Self { version, edits, released, kind, appliers, bases, replaces })
    }
}

impl Reader<'_> {
    fn knows(&self, object: Cursor, fields: &Fields) -> Option<()> {
        let known =
            || fields.iter().filter(|(it, _)| it.contains(&self.version)).flat_map(|(_, it)| *it);
        object.members().all(|field| known().any(|name| field.is_named(name))).then_some(())
    }

    fn edits(&mut self, list: Cursor) -> Option<Edits> {
        let mut edits = Edits::default();
        for entry in Some(list).filter(|list| list.is_list())?.members() {
            self.knows(entry, ENTRY_FIELDS)?;
            let path = self.path(entry)?;
            let mut edit = self.edit(&path, entry)?;
            if self.version < 3 {
                let repeated = optional(entry.get("repeatedFlags"), items)?.unwrap_or_default();
                earlier::convert(
                    self.version,
                    &mut edit,
                    &repeated,
                    self.document.get(&path).as_ref(),
                );
            }
            edits.insert(path, edit).then_some(())?;
        }
        (self.version == 1).then(|| earlier::enter_keyed_lists(self.rules, &mut edits));
        Some(edits)
    }

    fn path(&mut self, entry: Cursor) -> Option<Path> {
        let path = match entry.get("path")?.as_str()?.as_ref() {
            "" => Path::default(),
            text => Path::parse(text).ok()?,
        };
        let fields = optional(entry.get("fieldSteps"), items)?.unwrap_or_default();
        Some(match self.version {
            ..3 => pins::typed(self.rules, path, &mut self.document),
            _ => path.with_fields(&mut |parent, _| {
                fields.iter().any(|it| it.text().parse() == Ok(parent.len()))
            }),
        })
    }

    fn edit(&mut self, path: &Path, entry: Cursor) -> Option<Edit> {
        let is_set = |name| entry.get(name).is_some_and(Cursor::is_true);
        let text =
            |name| optional(entry.get(name), |text| text.as_str().map(|it| Substr::from(&*it)));
        let depth_of = |part: Cursor| {
            Path::parse(&part.as_str()?).ok().filter(|it| it.covers(path)).map(|it| it.depth())
        };
        let lists = ["addedItems", "removedItems", "changedItems", "movedItems"]
            .map(|name| entry.get(name));
        let mut change =
            match (entry.get("value"), entry.get("removed"), lists.iter().any(Option::is_some)) {
                (None, None, false) => Change::Stored,
                (Some(value), None, false) => {
                    Change::Value(self.value(path, value, is_set("binary"))?)
                }
                (None, Some(removed), false) if removed.is_true() && path.depth() > 0 => {
                    Change::Removed
                }
                (None, None, true) if path.depth() > 0 => {
                    let [added, removed, changed, moved] =
                        lists.map(|it| Some(optional(it, items)?.unwrap_or_default()));
                    let versions = |pair: Cursor| items(pair)?.try_into().ok();
                    Change::Items(ItemEdits {
                        added: added?,
                        removed: removed?,
                        changed: changed?
                            .iter()
                            .map(|it| versions(it.cursor()))
                            .collect::<Option<_>>()?,
                        moved: moved?,
                        are_arguments: is_set("flags"),
                        is_adopted: is_set("adopted"),
                        made_for: optional(entry.get("madeFor"), versions)?,
                    })
                }
                _ => return None,
            };
        let held =
            match ["operatorValue", "operatorLacks", "operatorDiff"].map(|name| entry.get(name)) {
                [None, None, None] => None,
                [Some(theirs), None, None] => {
                    Some(Held::Value(self.value(path, theirs, is_set("operatorBinary"))?))
                }
                [None, Some(lacked), None] => Some(Held::Absent { depth: depth_of(lacked)? }),
                // After a write that bypassed the policy, the diff no longer fits and tells nothing.
                [None, None, Some(diff)] => self.document.get(path).and_then(|stored| {
                    let theirs = text_diff::read(&diff.to_json(), &stored)?;
                    change = Change::Value(stored);
                    Some(Held::Value(self.rules.embed(path, &theirs)))
                }),
                _ => return None,
            };
        let (is_assumed, is_carried) = match text("inferred")?.as_deref().filter(|_| held.is_some())
        {
            None => (false, false),
            Some("assumed") => (true, false),
            Some("carried") => (false, true),
            Some("both") => (true, true),
            Some(_) => return None,
        };
        let cause = match [entry.get("conflictBase"), entry.get("heldBack")] {
            [None, None] => None,
            [Some(base), None] => {
                self.knows(base, ENTRY_FIELDS)?;
                Some(Cause::base_of(&self.edit(path, base)?))
            }
            [None, Some(digest)] => Some(Cause::HeldBack(digest.to_json())),
            _ => return None,
        };
        Some(Edit {
            change,
            cause,
            operators: OperatorValue { held, doubt: Doubt { is_assumed, is_carried } },
            own: optional(entry.get("own"), depth_of)?,
            position: optional(entry.get("operatorIndex"), |index| index.text().parse().ok())?,
            author: Author {
                by: text("by")?,
                at: text("at")?,
                applied_as: text("appliedAs")?,
                reason: text("reason")?,
            },
            flags: Flags {
                has_moved: is_set("moved"),
                is_dormant: is_set("dormant"),
                has_conflict: is_set("conflict"),
            },
            is_short_text: is_set("shortText"),
            since: optional(entry.get("since"), |version| version.text().parse().ok())?,
        })
    }

    fn value(&self, path: &Path, value: Cursor, is_binary: bool) -> Option<Json> {
        match self.rules.format(path) {
            None => (path.depth() > 0).then(|| value.to_json()),
            Some(_) if !value.is_string() => None,
            Some(_) if is_binary => Some(value.to_json().to_bytes()),
            Some(format) => Some(format.embed(&value.to_json())),
        }
    }
}

fn items(list: Cursor) -> Option<Vec<Json>> {
    list.is_list().then(|| list.members().map(Cursor::to_json).collect())
}

/// The outer `None` is a field that is there and cannot be read.
fn optional<'a, T>(
    field: Option<Cursor<'a>>,
    read: impl FnOnce(Cursor<'a>) -> Option<T>,
) -> Option<Option<T>> {
    field.map_or(Some(None), |field| read(field).map(Some))
}
