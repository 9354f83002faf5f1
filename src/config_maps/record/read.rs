//! Reading a record. Whatever is not fully understood makes it unreadable, which loses nothing.

use super::VERSION;
use crate::{
    config_maps::{
        data,
        lists::ListEdit,
        overrides::{Operators, Override, Overrides, Wanted},
    },
    json::{self, Json},
    path::Path,
};

const ENTRY_FIELDS: [&str; 9] = [
    "path",
    "value",
    "binary",
    "removed",
    "addedItems",
    "removedItems",
    "operatorValue",
    "operatorBinary",
    "operatorLacks",
];

pub fn read(text: &str) -> Option<Overrides> {
    let record = Json::from_raw(serde_json::from_str(text).ok()?);
    if record.get("version")?.text() != VERSION.to_string() {
        return None;
    }
    let mut overrides = Overrides::default();
    for entry in record.get("overrides")?.items()? {
        let (path, entry) = read_entry(&entry)?;
        if overrides.0.insert(path, entry).is_some() {
            return None;
        }
    }
    let paths = overrides.0.keys();
    let is_nested = paths.clone().zip(paths.skip(1)).any(|(path, next)| path.covers(next));
    (!is_nested).then_some(overrides)
}

fn read_entry(entry: &Json) -> Option<(Path, Override)> {
    if !entry.fields().all(|(name, _)| ENTRY_FIELDS.contains(&name.as_str())) {
        return None;
    }
    let path = match entry.get_str("path")?.as_ref() {
        "" => Path::default(),
        text => Path::parse(text).ok()?,
    };
    let is_set = |flag| entry.get(flag).is_some_and(Json::is_true);
    let value = |value: &Json, binary_flag| match path.depth() {
        0 => None,
        1 => data::key_value(value, is_set(binary_flag)),
        _ => safe_to_open(value).cloned(),
    };
    let items = |list| safe_to_open(list).filter(|_| path.depth() > 1)?.items();

    let kinds = ["value", "removed", "addedItems", "removedItems"].map(|name| entry.get(name));
    let wanted = match kinds {
        [None, None, None, None] => Wanted::Stored,
        [Some(kept), None, None, None] => Wanted::Value(value(kept, "binary")?),
        [None, Some(removed), None, None] if removed.is_true() && path.depth() > 0 => {
            Wanted::Removed
        }
        [None, None, Some(added), None] => Wanted::Items(ListEdit::Added(items(added)?)),
        [None, None, None, Some(removed)] => Wanted::Items(ListEdit::Removed(items(removed)?)),
        _ => return None,
    };
    let operators = match (entry.get("operatorValue"), entry.get("operatorLacks")) {
        (None, None) => Operators::Unknown,
        (Some(theirs), None) => Operators::Value(value(theirs, "operatorBinary")?),
        (None, Some(lacked)) => {
            let lacked =
                Path::parse(&lacked.as_str()?).ok().filter(|lacked| lacked.covers(&path))?;
            Operators::Absent { depth: lacked.depth() }
        }
        (Some(_), Some(_)) => return None,
    };
    Some((path, Override { wanted, operators }))
}

fn safe_to_open(value: &Json) -> Option<&Json> {
    let has_levels = value.is_object() || value.is_list();
    (!has_levels || json::is_within_limits(&value.text())).then_some(value)
}
