//! `two versions of an object → a unified diff`, in which each embedded file is a file of its own.

use std::collections::{BTreeMap, BTreeSet};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use json::Json;
use merge::path::{Path, Step};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::{GREEN, RED, text};
use crate::cluster::ObjectName;

/// What changes with every write, or repeats the rest.
const BOOKKEEPING: [&[&str]; 8] = [
    &["status"],
    &["metadata", "creationTimestamp"],
    &["metadata", "generation"],
    &["metadata", "managedFields"],
    &["metadata", "resourceVersion"],
    &["metadata", "uid"],
    &["metadata", "annotations", guard::RECORD],
    &["metadata", "annotations", guard::LAST_APPLIED],
];

/// The texts in an object by their paths. The object's own is at the empty path.
type Files = BTreeMap<String, String>;

/// Both versions as they may be shown: without bookkeeping, and with marks for a Secret's values.
pub fn presentable(name: &ObjectName, versions: [&Json; 2]) -> [Json; 2] {
    let [old, _] = versions;
    versions.map(|version| {
        let mut shown = version.clone();
        for path in BOOKKEEPING {
            shown.set_at(path, None);
        }
        if shown.at(&["metadata", "annotations"]).is_some_and(Json::is_empty_object) {
            shown.set_at(&["metadata", "annotations"], None);
        }
        if name.kind.is_secret() {
            hide_values(&mut shown, old);
        }
        shown
    })
}

/// Tools such as kapp keep a copy of the whole Secret in an annotation.
fn hide_values(secret: &mut Json, old: &Json) {
    for section in [&["data"][..], &["stringData"], &["metadata", "annotations"]] {
        let Some(values) = secret.at(section).cloned() else { continue };
        let mut marks = Json::empty_object();
        for (key, value) in values.fields() {
            let is_same = old.at(section).and_then(|values| values.get(key)) == Some(value);
            let mark = if is_same { "(hidden)" } else { "(hidden, new)" };
            marks.set_field(key, Some(Json::string(mark)));
        }
        secret.set_at(section, Some(marks));
    }
}

/// `titles` say what the two versions are. Empty where they are the same.
pub fn between(name: &ObjectName, titles: [&str; 2], versions: [&Json; 2]) -> Result<String> {
    let object = Vec::from_iter(
        [name.namespace.clone(), name.short()].into_iter().filter(|part| !part.is_empty()),
    );
    unified(
        titles.map(|title| format!("{title}/{}", object.join("/"))),
        presentable(name, versions),
    )
}

fn unified([old_title, new_title]: [String; 2], [old, new]: [Json; 2]) -> Result<String> {
    let (old, new, mut diff) = (files_of(&old)?, files_of(&new)?, String::new());
    let mut add = |style: Style, line: &str| {
        let line = Vec::from_iter(line.split('\t').map(text::escaped)).join("\t");
        diff += &format!("{style}{line}{style:#}\n");
    };
    for path in BTreeSet::from_iter(old.keys().chain(new.keys())) {
        let [old, new] = [&old, &new].map(|files| files.get(path).map_or("", String::as_str));
        if old != new {
            add(Style::new().bold(), &format!("--- {old_title}{path}"));
            add(Style::new().bold(), &format!("+++ {new_title}{path}"));
        }
        for hunk in TextDiff::from_lines(old, new).unified_diff().iter_hunks() {
            add(AnsiColor::Cyan.on_default(), &hunk.header().to_string());
            for change in hunk.iter_changes() {
                let style = match change.tag() {
                    ChangeTag::Delete => RED,
                    ChangeTag::Insert => GREEN,
                    ChangeTag::Equal => Style::new(),
                };
                add(style, &format!("{}{}", change.tag(), change.value().trim_end_matches('\n')));
                if change.missing_newline() {
                    add(Style::new(), "\\ No newline at end of file");
                }
            }
        }
    }
    Ok(diff)
}

fn files_of(object: &Json) -> Result<Files> {
    let (mut object, mut files) = (serde_json::from_str::<Value>(&object.text())?, Files::new());
    take_files(&mut object, &Path::default(), &mut files);
    let is_absent = object.as_object().is_some_and(serde_json::Map::is_empty);
    files.insert(
        String::new(),
        if is_absent { String::new() } else { serde_saphyr::to_string(&object)? },
    );
    Ok(files)
}

/// Moves each string that is JSON, or has several lines, from `value` into `files`.
fn take_files(value: &mut Value, path: &Path, files: &mut Files) {
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                take_files(field, &path.child(name.as_str()), files);
            }
        }
        Value::Array(items) => {
            let mut taken = BTreeSet::new();
            for (index, item) in items.iter_mut().enumerate() {
                let name = item
                    .get("name")
                    .and_then(Value::as_str)
                    .filter(|name| taken.insert((*name).to_owned()));
                let step =
                    name.map_or_else(|| index.to_string().into(), |name| Step::item("name", name));
                take_files(item, &path.child(step), files);
            }
        }
        Value::String(string) => {
            let file = match Json::parse(string) {
                Ok(json) if json.is_container() => text::indented(json.cursor(), usize::MAX) + "\n",
                _ if string.contains('\n') => string.clone(),
                _ => return,
            };
            files.insert(path.pointer(), file);
            *string = "(a file)".to_owned();
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn diff(old: Value, new: Value) -> String {
        let versions = [old, new].map(|version| Json::from_valid(version.to_string()));
        anstream::adapter::strip_str(&unified(["a".into(), "b".into()], versions).unwrap())
            .to_string()
    }

    #[test]
    fn opens_json_and_texts_and_leaves_out_what_is_the_same() {
        let version = |workers: u8, line: &str| json!({"data": {"app.json": format!(r#"{{"workers":{workers}}}"#), "same": "a\nb\n"}, "env": [{"name": "S", "value": format!("x\n\t{line}\n")}]});
        let expected = "--- a/data/app.json\n+++ b/data/app.json\n@@ -1,3 +1,3 @@\n {\n-  \"workers\": 2\n+  \"workers\": 8\n }\n\
            --- a/env/name=S/value\n+++ b/env/name=S/value\n@@ -1,2 +1,2 @@\n x\n-\told\n+\t\\u{1b}[2J\n";
        assert_eq!(diff(version(2, "old"), version(8, "\u{1b}[2J")), expected);
    }

    #[test]
    fn shows_other_fields_as_yaml() {
        let replicas = |count: u8| json!({"spec": {"replicas": count}});
        assert_eq!(
            diff(replicas(1), replicas(2)),
            "--- a\n+++ b\n@@ -1,2 +1,2 @@\n spec:\n-  replicas: 1\n+  replicas: 2\n"
        );
        assert_eq!(diff(replicas(1), replicas(1)), "");
    }
}
