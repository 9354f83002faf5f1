//! Reading a record. Whatever is not fully understood makes it unreadable, which loses nothing.

use json::{Json, Substr};

use super::{Notes, Record, text_diff, version_1};
use crate::{
    formats::MAX_DEPTH,
    lists::ListEdit,
    overrides::{Author, Doubt, Held, OperatorValue, Override, Overrides, Standing, Wanted},
    path::Path,
    rules::Rules,
    walker::Walker,
};

/// Version 1 has the first two of these, and the first nine of an entry's.
const FIELDS: [&str; 6] = ["version", "overrides", "kind", "replaces", "merged", "appliers"];
const ENTRY_FIELDS: [&str; 21] = [
    "path",
    "value",
    "binary",
    "removed",
    "addedItems",
    "removedItems",
    "operatorValue",
    "operatorBinary",
    "operatorLacks",
    "by",
    "at",
    "own",
    "flags",
    "repeatedFlags",
    "adopted",
    "operatorDiff",
    "operatorIndex",
    "inferred",
    "moved",
    "dormant",
    "conflict",
];

impl Record {
    /// `document` is the one that the record was stored beside.
    pub fn read(rules: &Rules, text: &str, document: &Json) -> Option<Self> {
        // A value lies three levels down, and may itself be a list of items.
        let record = Json::parse_within(text, MAX_DEPTH + 4).ok()?;
        let (is_version_1, known) = match record.cursor().get("version")?.text() {
            "1" => (true, (2, 9)),
            "2" => (false, (FIELDS.len(), ENTRY_FIELDS.len())),
            _ => return None,
        };
        let [_, entries, kind, replaces, merged, appliers] =
            known_fields(&record, &FIELDS, known.0)?;
        let mut reader = Reader { rules, document: Walker::new(document) };
        let mut overrides = Overrides::default();
        for entry in entries?.items()? {
            let (path, mut entry) = reader.entry(known_fields(entry, &ENTRY_FIELDS, known.1)?)?;
            if is_version_1 {
                entry.own = entry.operators.held().and_then(Held::lacked_depth);
            }
            overrides.insert(path, entry).then_some(())?;
        }
        if is_version_1 {
            version_1::reread_lists(rules, &mut overrides, document);
        }
        Some(Self { overrides, notes: Notes { kind, replaces, merged, appliers }, is_version_1 })
    }
}

/// The value of each of `names`, unless `object` has a field beyond the first `known` of them.
fn known_fields<const N: usize>(
    object: &Json,
    names: &[&str; N],
    known: usize,
) -> Option<[Option<Json>; N]> {
    let mut values = [const { None }; N];
    for field in object.cursor().members() {
        let name = field.name();
        let position = names.iter().take(known).position(|known| *known == name)?;
        *values.get_mut(position)? = Some(field.to_json());
    }
    Some(values)
}

struct Reader<'a> {
    rules: &'a Rules<'a>,
    document: Walker,
}

impl Reader<'_> {
    fn entry(&mut self, fields: [Option<Json>; ENTRY_FIELDS.len()]) -> Option<(Path, Override)> {
        let [
            path,
            value,
            binary,
            removed,
            added_items,
            removed_items,
            theirs,
            theirs_binary,
            lacks,
            rest @ ..,
        ] = fields;
        let [
            by,
            at,
            own,
            flags,
            repeated,
            adopted,
            diff,
            index,
            inferred,
            moved,
            dormant,
            conflict,
        ] = rest;
        let path = match path?.as_str()?.as_ref() {
            "" => Path::default(),
            text => Path::parse(text).ok()?,
        };
        let depth_of = |part: &Json| {
            Path::parse(&part.as_str()?)
                .ok()
                .filter(|part| part.covers(&path))
                .map(|part| part.depth())
        };

        let mut wanted = match (value, removed, added_items.is_some() || removed_items.is_some()) {
            (None, None, false) => Wanted::Stored,
            (Some(value), None, false) => Wanted::Value(self.value(&path, &value, &binary)?),
            (None, Some(removed), false) if removed.is_true() && path.depth() > 0 => {
                Wanted::Removed
            }
            (None, None, true) if path.depth() > 0 => {
                let items =
                    |list: Option<Json>| optional(list, |list| list.items().map(<[Json]>::to_vec));
                let names = items(repeated)?.unwrap_or_default();
                let names = names.iter().map(|name| name.as_str().map(String::from));
                Wanted::Items(ListEdit {
                    added: items(added_items)?.unwrap_or_default(),
                    removed: items(removed_items)?.unwrap_or_default(),
                    repeated_flags: Some(names.collect::<Option<_>>()?).filter(|_| is_set(&flags)),
                    is_adopted: is_set(&adopted),
                })
            }
            _ => return None,
        };
        let held = match (theirs, lacks, diff) {
            (None, None, None) => None,
            (Some(theirs), None, None) => {
                Some(Held::Value(self.value(&path, &theirs, &theirs_binary)?))
            }
            (None, Some(lacked), None) => Some(Held::Absent { depth: depth_of(&lacked)? }),
            // After a write that bypassed the policy, the diff no longer fits and tells nothing.
            (None, None, Some(diff)) => self.document.get(path.tokens()).and_then(|stored| {
                let theirs = Json::string(&text_diff::read(&diff, &stored.as_str()?)?);
                wanted = Wanted::Value(stored);
                Some(Held::Value(self.rules.embed(path.tokens(), &theirs)))
            }),
            _ => return None,
        };
        let doubt = optional(inferred, |doubt| match doubt.as_str()?.as_ref() {
            "assumed" => Some(Doubt::Assumed),
            "carried" => Some(Doubt::Carried),
            "both" => Some(Doubt::Both),
            _ => None,
        })?;
        let text = |text: &Json| text.as_str().map(|text| Substr::from(&*text));
        let entry = Override {
            wanted,
            operators: held.map_or(OperatorValue::Unknown, |held| OperatorValue::new(held, doubt)),
            own: optional(own, depth_of)?,
            position: optional(index, |index| index.text().parse().ok())?,
            author: Author { by: optional(by, text)?, at: optional(at, text)? },
            standing: match (is_set(&dormant), is_set(&conflict)) {
                (true, _) => Standing::Dormant,
                (_, true) => Standing::Conflict,
                _ => Standing::InEffect,
            },
            has_moved: is_set(&moved),
        };
        Some((path, entry))
    }

    fn value(&self, path: &Path, value: &Json, binary: &Option<Json>) -> Option<Json> {
        match self.rules.shape.format(path.tokens()) {
            None => (path.depth() > 0).then(|| value.clone()),
            Some(_) if !value.is_string() => None,
            Some(_) if is_set(binary) => Some(value.to_bytes()),
            Some(format) => Some(format.embed(value)),
        }
    }
}

fn is_set(flag: &Option<Json>) -> bool {
    flag.as_ref().is_some_and(Json::is_true)
}

/// The outer `None` is a field that is there and cannot be read.
fn optional<T>(field: Option<Json>, read: impl Fn(&Json) -> Option<T>) -> Option<Option<T>> {
    field.map_or(Some(None), |field| read(&field).map(Some))
}
