//! The reader against two that share no code with it: granit-parser, which follows YAML 1.2, and
//! libyaml, of which Go's and Python's readers are ports.

use std::{env, fs, path::Path};

use fastrand::Rng;
use granit_parser::{Event, Parser};
use json::Json;
use merge::formats::yaml::{Unread, VERBATIM, comments, read_documents};
use serde::Deserialize;
use serde_json::Value as Tree;

use crate::random::Value;

/// What a text is made of, for texts that no person would write.
const PIECES: &[&str] = &[
    "a", "b", "c: ", "d:", "é", "1", "- ", "-", "? ", ": ", ":", " ", "  ", "\t", "\n", "\n",
    "\n ", "\n  ", "\r\n", "[", "]", "{", "}", ",", ", ", "'", "\"", "''", "\\", "\\n", "\\x41",
    "\\u00e9", " #", "#", "|", ">", "|+", ">-", "|1", "&x ", "*x ", "!t ", "!!str ", "---",
    "\n---\n", "\n...\n", "%", "@", "\u{1}",
];

fn damaged(rng: &mut Rng) -> String {
    let mut text =
        if rng.u8(..3) == 0 { String::new() } else { Value::mapping(rng, 2).written(rng) };
    for _ in 0..if text.is_empty() { rng.u8(1..12) } else { rng.u8(..3) } {
        let at = text
            .floor_char_boundary(rng.usize(..=text.len()))
            .max(text.len() - text.trim_start_matches('\u{feff}').len());
        let end = text.ceil_char_boundary(at + rng.usize(..3) / 2);
        text.replace_range(at..end, rng.choice(PIECES).unwrap());
    }
    text
}

/// granit-parser's documents, with each scalar as its text, or `None` for a text that it refuses.
fn granit(text: &str) -> Option<Tree> {
    let mut open = vec![Vec::new()];
    let mut are_mappings = vec![false];
    for event in Parser::new_from_str(text) {
        let is_key = *are_mappings.last()? && open.last()?.len() % 2 == 0;
        let value = match event.ok()?.0 {
            start @ (Event::MappingStart { .. } | Event::SequenceStart { .. }) => {
                are_mappings.push(matches!(start, Event::MappingStart { .. }));
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd { .. } => Tree::Array(open.pop()?),
            Event::MappingEnd { .. } => {
                let members = open.pop()?;
                let key = |key: &Tree| key.as_str().map_or(key.to_string(), str::to_owned);
                members.chunks(2).map(|pair| (key(&pair[0]), pair[1].clone())).collect()
            }
            Event::Scalar { style, .. } if style.is_omitted() && open.len() == 1 => continue,
            Event::Scalar { value, .. } if is_key => value.as_ref().into(),
            Event::Scalar { tag: Some(_), .. } => "tagged".into(),
            Event::Scalar { style, .. } if style.is_omitted() => "null".into(),
            Event::Scalar { value, style, .. } if style.is_plain() && value == "~" => "null".into(),
            Event::Scalar { value, .. } if value.starts_with(VERBATIM) => "tagged".into(),
            Event::Scalar { value, .. } => value.as_ref().into(),
            Event::Alias { .. } => Tree::Null,
            _ => continue,
        };
        are_mappings.truncate(open.len());
        open.last_mut()?.push(value);
    }
    open.pop().map(Tree::Array)
}

/// Our tree in the same form.
fn as_texts(value: &Json) -> Tree {
    if let Some(items) = value.items() {
        return items.iter().map(as_texts).collect();
    } else if value.is_object() {
        return value.fields().map(|(name, field)| (name.as_str(), as_texts(field))).collect();
    }
    let text = value.as_str().unwrap_or(value.text());
    match text.strip_prefix(VERBATIM) {
        Some(spelling) if spelling.starts_with(['!', '"']) => "tagged".into(),
        spelling => spelling.unwrap_or(&text).into(),
    }
}

/// libyaml's documents that are not empty.
fn libyaml(text: &str) -> Option<Vec<yaml_serde::Value>> {
    let documents = yaml_serde::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    let documents = documents.map(|document| yaml_serde::Value::deserialize(document).ok());
    Some(
        documents
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .filter(|value| !value.is_null())
            .collect(),
    )
}

/// The peers differ on some odd texts, and then either one's answer is right.
fn disagreement(text: &str) -> Option<String> {
    let (ours, granit) = (read_documents(text), granit(text));
    let is_right = match &ours {
        Ok(tree) => {
            assert!(comments(text, tree).iter().all(|comment| comment.text.starts_with('#')));
            granit == Some(as_texts(tree))
                || libyaml(text).is_some_and(|documents| {
                    documents.iter().map(libyaml_as_texts).collect::<Tree>() == as_texts(tree)
                })
        }
        Err(Unread::Invalid { .. }) => granit.is_none() || libyaml(text).is_none(),
        Err(_) => granit.is_some() || libyaml(text).is_some(),
    };
    (!is_right).then(|| format!("{text:?}: {ours:?}, and not {granit:?}"))
}

fn libyaml_as_texts(value: &yaml_serde::Value) -> Tree {
    use yaml_serde::Value::{Mapping, Sequence, String, Tagged};
    let key = |key| libyaml_as_texts(key).as_str().unwrap_or_default().to_owned();
    match value {
        Sequence(items) => items.iter().map(libyaml_as_texts).collect(),
        Mapping(fields) => {
            fields.iter().map(|(name, field)| (key(name), libyaml_as_texts(field))).collect()
        }
        Tagged(_) => "tagged".into(),
        String(text) if text.starts_with(VERBATIM) => "tagged".into(),
        String(text) => text.as_str().into(),
        other => serde_json::to_string(other).unwrap().into(),
    }
}

#[test]
fn reads_damaged_texts_as_its_peers_do() {
    let rounds = env::var("DIFFERENTIAL_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let texts = (0..30_000 * rounds).map(|seed| damaged(&mut Rng::with_seed(seed)));
    let mut faults: Vec<_> = texts.filter_map(|text| disagreement(&text)).collect();
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} faults: {}",
        faults.len(),
        faults[..faults.len().min(40)].join("\n")
    );
}

#[test]
#[ignore = "YAML_TEST_SUITE must name a checkout of the yaml-test-suite's data"]
fn reads_the_yaml_test_suite() {
    fn check(folder: &Path, faults: &mut Vec<String>) -> usize {
        let Ok(text) = fs::read_to_string(folder.join("in.yaml")) else {
            let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
            let folders = entries.filter(|path| path.is_dir() && !path.is_symlink());
            return folders.map(|folder| check(&folder, faults)).sum();
        };
        // Both peers take some texts that YAML does not allow, and so do most programs.
        let is_valid =
            !folder.join("error").exists() || (granit(&text).is_some() && libyaml(&text).is_some());
        if is_valid == matches!(read_documents(&text), Err(Unread::Invalid { .. })) {
            faults.push(format!("{}: {:?}", folder.display(), read_documents(&text)));
        }
        faults.extend(disagreement(&text));
        1
    }
    let mut faults = Vec::new();
    let cases = check(Path::new(&env::var("YAML_TEST_SUITE").unwrap()), &mut faults);
    assert!(cases > 0 && faults.is_empty(), "of {cases} cases: {}", faults.join("\n"));
}
