//! YAML for other programs to read. Each value is written as JSON, so that no reader takes `on` for true.

use json::Json;

use super::text;
use crate::cluster::ObjectName;

/// The fields whose strings are JSON, and are laid out for people to read and to compare.
const SAVED_EDITS_FIELDS: [&str; 2] = ["restore", "savedEdits"];

/// What the name of each guard starts with that the plugin prints.
const FIRST: &str = "0";

/// The chart tries its `guards` in the order of their names, and one object's must precede a glob.
pub fn name_for(object: &ObjectName) -> String {
    let parts = [FIRST, &object.namespace, &object.short()];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("/")
}

/// Whether [`name_for`] gave this name.
pub fn is_generated(name: &str) -> bool {
    name.split_once('/').is_some_and(|(first, _)| first == FIRST)
}

/// The chart's `guards`.
pub fn guards(guards: &[(String, Json)]) -> String {
    let entry = |(name, guard): &(String, Json)| {
        format!("  {}:\n{}", text::escaped_json(&json::quote(name)), fields(guard, "    "))
    };
    match guards {
        [] => "guards: {}\n".to_owned(),
        _ => format!("guards:\n{}", String::from_iter(guards.iter().map(entry))),
    }
}

/// The fields of an object whose names need no quotes.
pub fn fields(object: &Json, indent: &str) -> String {
    let field = |(name, value): (&json::Substr, &Json)| {
        let saved = value.as_str().filter(|_| SAVED_EDITS_FIELDS.contains(&name.as_str()));
        let value = match saved.and_then(|text| Json::parse(&text).ok()) {
            Some(saved) => format!("|\n{}", text::indented(saved.cursor(), 2))
                .replace('\n', &format!("\n{indent}  ")),
            None => value.compact().into_owned(),
        };
        text::escaped_json(&format!("{indent}{name}: {value}\n"))
    };
    object.fields().map(field).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::files;

    #[test]
    fn yaml_reads_back_as_it_was_given() {
        let saved =
            json!({"version": 3, "overrides": [{"path": "/a", "value": "# x: \u{85}\u{2028}\n"}]});
        let guard = json!({"name": "on", "namespaces": ["0644"], "pins": {"a: b": "\u{7f}"}, "restore": saved.to_string()});
        let printed = guards(&[("0/a\"b".to_owned(), Json::from_valid(guard.to_string()))]);
        let mut read = files::parse(&printed, Ok).unwrap()[0]["guards"]["0/a\"b"].take();
        assert_eq!(
            serde_json::from_str::<Value>(read["restore"].as_str().unwrap()).unwrap(),
            saved
        );
        read["restore"] = guard["restore"].clone();
        assert_eq!(read, guard);
    }
}
