//! What an editor has broken in a text. That would stop the program which reads it, and would be
//! kept against every repair.

use json::Json;
use merge::{
    Edits, Rules,
    formats::{self, Fault, Format},
    path::Path,
    texts,
};

use crate::{context::Context, decision::Event};

/// The remark about a duplicate helps somebody who types, and nobody types changes to more objects.
const MAX_OBJECTS_SEARCHED: usize = 1000;

/// The texts of `edited` that are no longer valid, and the first field that is given twice.
pub fn broken_texts(
    context: &Context,
    edits: &Edits,
    stored: &Json,
    edited: &Json,
) -> Vec<(Path, Event)> {
    let rules = &context.rules;
    let (mut faults, mut objects_left) = (Vec::new(), MAX_OBJECTS_SEARCHED);
    for (path, change) in context.field_changes(stored, edited).iter() {
        let Some(new) = change.mine.value().filter(|_| !rules.is_pinned(path)) else { continue };
        let old = change.base.value();
        let is_operators = edits.get(path).is_some_and(|edit| edit.base.value() == Some(new));
        if let Some(fault) = fault(rules, path, old, new).filter(|_| !is_operators) {
            faults.push((path.clone(), Event::Broken(fault)));
        } else if let Some(new) = texts::open(rules, path, new) {
            let old = old.and_then(|old| texts::open(rules, path, old));
            if let Some(path) = first_duplicate(
                path.clone(),
                old.as_ref().map(Json::content),
                new.content(),
                &mut objects_left,
            ) {
                faults.push((path, Event::Duplicate));
                objects_left = 0;
            }
        }
    }
    faults
}

/// A text has a format to break where the settings give one, and in a key that holds a JSON object.
fn fault(rules: &Rules, path: &Path, old: Option<&Json>, new: &Json) -> Option<Fault> {
    let is_key = rules.schema.has_only_texts && path.depth() == 1;
    let format = rules.stated_format(path).or_else(|| {
        let old = texts::open(rules, path, old.filter(|_| is_key)?)?;
        // `{}` is YAML too, and may be there to be filled with that.
        let is_filled_with_yaml =
            || old.is_empty_object() && texts::open(rules, path, new).is_some();
        let is_json =
            formats::is_json(&old) && old.is_object() && rules.format_of(path) != Format::Yaml;
        (is_json && !is_filled_with_yaml()).then_some(Format::Json)
    })?;
    if new.is_bytes() {
        return matches!(format, Format::Json | Format::Yaml)
            .then_some(Fault::NoMembers)
            .filter(|_| old.is_some());
    }
    let opened = texts::open(rules, path, new);
    if opened.is_some() && format == Format::Yaml {
        return None;
    }
    let is_retyped = opened.is_some_and(|new| new.is_list()) && rules.stated_format(path).is_none();
    let fault = format.broken(old.and_then(Json::as_str).as_deref(), &new.as_str()?);
    fault.or(is_retyped.then_some(Fault::NoMembers))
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
    if let Some(name) = new.repeated_field() {
        return Some(path.child(name.clone()));
    }
    new.fields().filter(|(_, value)| value.is_object()).find_map(|(name, value)| {
        first_duplicate(
            path.child(name.clone()),
            old.and_then(|old| old.get(name)),
            value,
            objects_left,
        )
    })
}
