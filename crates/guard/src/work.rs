//! Which keys of a ConfigMap one write can afford to open, chosen before any is.

use std::borrow::Cow;

use json::{Cursor, Json, Map, Set, Substr};
use merge::{Work, path::Path};

use crate::{
    profile::Profile,
    repeats, texts,
    write::{Guard, RECORD, Role, Write, annotation},
};

/// No request takes more wasm instructions. On a busy server, more would be a time-out.
const INSTRUCTIONS: u64 = 2_000_000_000;

/// What is set aside for each byte of the request: for reading it, and for writing the answer.
const FOR_EACH_BYTE: u64 = 250;

/// A repeat is longer by the flags of the write before it, and should afford the same.
const SIZE_STEP: usize = 256 * 1024;

/// About what a short entry takes in the record of an object.
const ENTRY_BYTES: usize = 64;

pub fn plan(guard: &Guard, write: &Write, profile: &Profile) -> Work {
    let bytes = write.request_bytes.next_multiple_of(SIZE_STEP) as u64;
    let mut work = Work::new(INSTRUCTIONS.saturating_sub(bytes * FOR_EACH_BYTE));
    let objects = [write.stored.as_ref().unwrap_or(&write.sent), &write.sent];
    let longest = |part: &dyn Fn(&Json) -> Option<Cursor>| {
        objects.into_iter().filter_map(part).map(|it| it.text().len()).max().unwrap_or(0)
    };
    if !profile.schema.holds_texts {
        work.pay_for_edits(longest(&|object| annotation(object, RECORD)) / ENTRY_BYTES);
    } else if !work.pay_for_any_keys(longest(&|object| object.cursor().get("data"))) {
        reserve_keys(guard, write, objects, &mut work);
    }
    work
}

fn reserve_keys(guard: &Guard, write: &Write, objects: [&Json; 2], work: &mut Work) {
    let record = objects.into_iter().find_map(|object| text_of(object, RECORD));
    let record = &record.and_then(|it| Json::parse(&it).ok()).unwrap_or_else(Json::empty_object);
    let entries = record.get_items("overrides");
    work.pay_for_edits(entries.len());
    let paths = entries.iter().filter_map(|entry| Path::parse(&entry.get_str("path")?).ok());
    let edited = paths.filter_map(|path| Some((path.first()?.text().clone(), path.depth() == 1)));
    let edited = Map::from_iter(edited);
    let data = objects.map(|object| object.get("data").cloned().unwrap_or_else(Json::empty_object));
    for key in needed_keys(guard, write, record, &edited, data.each_ref()) {
        let versions = Vec::from_iter(data.iter().filter_map(|data| data.get(&key)));
        let is_one_text = write.writer.role == Role::Operator && edited.get(&key) == Some(&true);
        work.reserve(&key, guard.policy.format_of(&texts::path_of(&key)), &versions, is_one_text);
    }
}

/// The keys that the write may have to open, those first where it would do most harm not to.
/// `edited` has each key with edits, and whether one edit holds all of it.
fn needed_keys(
    guard: &Guard,
    write: &Write,
    record: &Json,
    edited: &Map<Substr, bool>,
    [stored, sent]: [&Json; 2],
) -> Set<Substr> {
    let key_of = |path: &Path| Some(path.first()?.text().clone());
    let mut needed = Set::from_iter(guard.policy.pins.iter().filter_map(|pin| key_of(&pin.path)));
    let restore = guard.restore.as_ref().filter(|_| write.stored.is_none()).map(Json::text);
    let commands = write.commands().into_iter().filter_map(|command| text_of(&write.sent, command));
    let commands = String::from_iter(commands.chain(restore));
    let keys = || sent.fields().map(|(key, _)| key.clone());
    let words = Set::from_iter(commands.split(['/', ',', '"', '\\', ' ']));
    needed.extend(keys().filter(|key| words.contains(key.as_str())));
    if write.writer.role == Role::Editor {
        let changed = || texts::differing_keys(stored, sent).map(|(key, ..)| key.clone());
        needed.extend(changed().filter(|key| edited.contains_key(key)).chain(changed()));
    }
    // A repeat is seldom opened at all.
    let is_repeat = |key: &Substr| {
        sent.get(key).is_some_and(|text| repeats::is_noted_base(record.get("bases"), key, text))
    };
    let (repeated, others): (Vec<_>, Vec<_>) = edited.keys().cloned().partition(is_repeat);
    needed.extend(others.into_iter().chain(repeated));
    needed.extend(keys().filter(|_| commands.contains('*')));
    needed
}

fn text_of<'a>(object: &'a Json, name: &str) -> Option<Cow<'a, str>> {
    annotation(object, name).and_then(Cursor::as_str)
}
