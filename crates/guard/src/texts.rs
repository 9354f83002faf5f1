//! `data + binaryData ⇄ one tree`, in which each key of a ConfigMap is an embedded document.

use json::{Cursor, Json, Substr};
use merge::{Diff, Edits, Rules, Walker, formats::Format, path::Path};

use crate::{decision::Event, write::MalformedData};

pub const SECTIONS: [&str; 2] = ["data", "binaryData"];

/// The remark about a duplicate helps somebody who types, and nobody types changes to more objects.
const MAX_OBJECTS_SEARCHED: usize = 1000;

pub fn read(rules: &Rules, object: &Json) -> Result<Json, MalformedData> {
    let [data, binary] = SECTIONS.map(|name| object.cursor().get(name).filter(|it| !it.is_null()));
    let holds_strings =
        |section: Cursor| section.is_object() && section.members().all(Cursor::is_string);
    if !data.into_iter().chain(binary).all(holds_strings) {
        return Err(MalformedData);
    }
    let mut tree = data.map_or_else(Json::empty_object, Cursor::to_json);
    tree.map_fields(&|key, text| rules.embed(&path_of(key), text));
    for (key, bytes) in binary.map(Cursor::to_json).iter().flat_map(Json::fields) {
        tree.set_field(key, Some(bytes.to_bytes()));
    }
    Ok(tree)
}

/// `object`, whose keys are `sent`, with those of `result`.
pub fn write(object: &Json, sent: &Json, result: &Json) -> Json {
    let section = |value: &Json| if value.is_bytes() { "binaryData" } else { "data" };
    let mut object = object.clone();
    for (key, old, new) in differing_keys(sent, result) {
        old.filter(|old| new.map(section) != Some(section(old)))
            .inspect(|old| object.set_at(&[section(old), key], None));
        new.inspect(|&new| object.set_at(&[section(new), key], Some(new.clone())));
    }
    object
}

/// Writes the edits of each key's document into its text. Returns the keys where that fails, and
/// the text of `fallback` stays.
pub fn close(rules: &Rules, document: &mut Json, fallback: &Json) -> Vec<Path> {
    let (merged, mut failed) = (document.clone(), Vec::new());
    for (key, old, new) in
        rules.schema.holds_texts.then(|| differing_keys(fallback, &merged)).into_iter().flatten()
    {
        let (Some(new), format) = (new, rules.format_of_text(&path_of(key))) else { continue };
        let closed = match old {
            Some(old) if format.is_respelling(new, old) => Some(old.clone()),
            _ if !new.is_edited() => continue,
            _ => format.close(new, old),
        };
        failed.extend(closed.is_none().then(|| path_of(key)));
        let unedited = || format.embed(&new.cursor().to_json());
        document.set_field(key, Some(closed.or(old.cloned()).unwrap_or_else(unedited)));
    }
    failed
}

/// A broken text stops the program that reads it, and would be kept against every repair.
pub fn faults(rules: &Rules, edits: &Edits, stored: &Json, edited: &Json) -> Vec<(Path, Event)> {
    if !rules.schema.holds_texts {
        return faults_in_fields(rules, stored, edited);
    }
    let (mut faults, mut objects_left) = (Vec::new(), MAX_OBJECTS_SEARCHED);
    for (key, old, new) in differing_keys(stored, edited) {
        let path = path_of(key);
        let Some((new, format)) = new.zip(rules.format(&path)) else { continue };
        let operators = edits.get(&path).and_then(|edit| edit.operators.value());
        let is_operators = operators.is_some_and(|it| it.as_str() == new.as_str() && it == new);
        if let Some(fault) =
            format.broken(old, new).filter(|_| !is_operators && !rules.is_pinned(&path))
        {
            faults.push((path, Event::Broken(fault)));
        } else if let Some(path) = first_duplicate(path, old, new, &mut objects_left) {
            faults.push((path, Event::Duplicate));
            objects_left = 0;
        }
    }
    faults
}

/// In any other object, only a text whose format the settings give can be broken.
fn faults_in_fields(rules: &Rules, stored: &Json, edited: &Json) -> Vec<(Path, Event)> {
    if rules.policy.formats.is_empty() {
        return Vec::new();
    }
    let [mut old, mut new] = [stored, edited].map(Walker::new);
    let fault = |path: Path| {
        let format = Some(rules.format_of_text(&path)).filter(|it| *it != Format::Unstated)?;
        let [old, new] = [old.get(&path), new.get(&path)].map(|it| Some(format.embed(&it?)));
        Some((path, Event::Broken(format.broken(old.as_ref(), &new.filter(Json::is_string)?)?)))
    };
    Diff::between(rules, stored, edited).into_iter().filter_map(fault).collect()
}

pub fn path_of(key: &Substr) -> Path {
    Path::of(&[key.clone().into()])
}

/// The keys whose texts differ, with what each document has there.
pub fn differing_keys<'a>(
    a: &'a Json,
    b: &'a Json,
) -> impl Iterator<Item = (&'a Substr, Option<&'a Json>, Option<&'a Json>)> {
    a.paired_fields(b).filter(|(_, a, b)| !a.zip(*b).is_some_and(|(a, b)| a.is_spelled_like(b)))
}

/// Whether two versions of a key say different things. Where the write cannot afford to read them,
/// their texts decide.
pub fn differ(rules: &Rules, key: &Path, versions: [Option<&Json>; 2]) -> bool {
    let [Some(a), Some(b)] = versions else { return versions[0] != versions[1] };
    !rules.work.pay_to_open(rules.format_of_text(key), &[a, b]) || a != b
}

/// Typing a field a second time, above the first, is an edit that has no effect.
fn first_duplicate(
    path: Path,
    old: Option<&Json>,
    new: &Json,
    objects_left: &mut usize,
) -> Option<Path> {
    if !new.is_object() || old.is_some_and(|old| old.is_spelled_like(new)) {
        return None;
    }
    *objects_left = objects_left.checked_sub(1)?;
    new.repeated_field().map(|name| path.child(name.clone())).or_else(|| {
        new.fields().filter(|(_, value)| value.is_object()).find_map(|(name, value)| {
            first_duplicate(
                path.child(name.clone()),
                old.and_then(|old| old.get(name)),
                value,
                objects_left,
            )
        })
    })
}
