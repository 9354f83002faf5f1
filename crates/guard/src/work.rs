//! Which keys of a ConfigMap one write can afford to open, chosen before any is.

use json::{Cursor, Json, Set, Substr};
use merge::{Work, path::Path};

use crate::{
    profile::Profile,
    repeats, texts,
    write::{Guard, RECORD, Role, Write, annotation},
};

/// No request takes more wasm instructions. On a busy server, more would be a time-out.
const INSTRUCTIONS: u64 = 2_000_000_000;

/// What is set aside for each byte of the request: for reading it, for JSON and for the record.
const FOR_EACH_BYTE: u64 = 250;

pub fn plan(guard: &Guard, write: &Write, profile: &Profile) -> Work {
    let mut work =
        Work::new(INSTRUCTIONS.saturating_sub(write.request_bytes as u64 * FOR_EACH_BYTE));
    if profile.schema.holds_texts && !work.covers(write.request_bytes) {
        let [stored, sent] = [write.stored.as_ref().unwrap_or(&write.sent), &write.sent]
            .map(|object| object.get("data").cloned().unwrap_or_else(Json::empty_object));
        for key in needed_keys(guard, write, [&stored, &sent]) {
            let versions = Vec::from_iter([&stored, &sent].iter().filter_map(|it| it.get(&key)));
            work.reserve(&key, guard.policy.format_of(&texts::path_of(&key)), &versions);
        }
    }
    work
}

/// The keys that the write may have to open, those first where it would do most harm not to.
fn needed_keys(guard: &Guard, write: &Write, [stored, sent]: [&Json; 2]) -> Set<Substr> {
    let text = |object, name| annotation(object, name).and_then(Cursor::as_str);
    let record = write.stored.iter().chain([&write.sent]).find_map(|it| text(it, RECORD));
    let record = record.and_then(|it| Json::parse(&it).ok()).unwrap_or_else(Json::empty_object);
    let key_of = |path: &Path| Some(path.first()?.text().clone());
    let paths = record.get_items("overrides").iter().filter_map(|entry| entry.get_str("path"));
    let edited = Set::from_iter(paths.filter_map(|path| key_of(&Path::parse(&path).ok()?)));

    let mut needed = Set::from_iter(guard.policy.pins.iter().filter_map(|pin| key_of(&pin.path)));
    let restore = guard.restore.as_ref().filter(|_| write.stored.is_none()).map(Json::text);
    let commands = write.commands().into_iter().filter_map(|command| text(&write.sent, command));
    let commands = String::from_iter(commands.chain(restore));
    let keys = || sent.fields().map(|(key, _)| key.clone());
    let words = Set::from_iter(commands.split(['/', ',', '"', '\\', ' ']));
    needed.extend(keys().filter(|key| words.contains(key.as_str())));
    if write.writer.role == Role::Editor {
        let changed = || texts::differing_keys(stored, sent).map(|(key, ..)| key.clone());
        needed.extend(changed().filter(|key| edited.contains(key)).chain(changed()));
    }
    // A repeat is seldom opened at all.
    let is_repeat = |key: &Substr| {
        sent.get(key).is_some_and(|text| repeats::is_noted_base(record.get("bases"), key, text))
    };
    let (repeated, others): (Vec<_>, Vec<_>) = edited.into_iter().partition(is_repeat);
    needed.extend(others.into_iter().chain(repeated));
    needed.extend(keys().filter(|_| commands.contains('*')));
    needed
}
