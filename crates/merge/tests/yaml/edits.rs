//! Edits a text as the merge does, given what it should come to mean.

use json::Json;
use merge::formats::yaml::{read, write};

/// `base` made to mean what `wanted` does, as the merge does it: an equal value stays, a mapping is
/// changed field by field, and an item that both lists have is the base's own.
pub fn edit_towards(base: &Json, wanted: &Json) -> Json {
    let mut edited = base.clone();
    if base == wanted {
    } else if base.is_object() && wanted.is_object() {
        for (name, _) in base.fields().filter(|(name, _)| wanted.get(name).is_none()) {
            edited.set_field(name, None);
        }
        for (name, value) in wanted.fields() {
            let value = base.get(name).map_or(value.clone(), |old| edit_towards(old, value));
            edited.set_field(name, Some(value));
        }
    } else if let Some((old, new)) = base.items().zip(wanted.items()) {
        let mut unused: Vec<_> = old.iter().collect();
        let items = new.iter().map(|item| {
            let is_named_so =
                |old: &Json| old.get("name").is_some_and(|it| Some(it) == item.get("name"));
            let position = unused.iter().position(|&old| old == item || is_named_so(old));
            position.map_or(item.clone(), |position| edit_towards(unused.remove(position), item))
        });
        edited.set_items(items.collect());
    } else {
        edited = wanted.clone();
    }
    edited
}

/// `text` with the meaning of `donor`, spelled as `donor` spells it.
pub fn write_from(text: &str, donor: &str) -> Option<String> {
    let (original, wanted) = (read(text).unwrap(), read(donor).unwrap());
    write(text, &original, &edit_towards(&original, &wanted), Some((donor, &wanted))).map(|it| it.0)
}

/// `text` with the meaning of `wanted`, whose values come from no YAML, as the record's do.
pub fn write_json(text: &str, wanted: &str) -> Option<String> {
    let original = read(text).unwrap();
    write(text, &original, &edit_towards(&original, &Json::parse(wanted).unwrap()), None)
        .map(|it| it.0)
}
