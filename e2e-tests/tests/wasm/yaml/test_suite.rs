//! The cases of <https://github.com/yaml/yaml-test-suite>, from a checkout of its `data` branch.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use e2e_tests::{
    engine::{EMBEDDED, Engine, Outcome, no_cluster, text},
    files_in,
    scenario::request,
    workloads::{OPERATOR, config_map},
};
use granit_parser::{Event, Parser, StructureStyle};
use serde_json::Value;

use super::settings;
use crate::Suite;

const FOLDER: &str = "YAML_TEST_SUITE";

pub fn register(suite: &mut Suite) {
    let folder = env::var_os(FOLDER).map(PathBuf::from);
    let skipped = folder.is_none().then_some("YAML_TEST_SUITE is not set");
    suite.add("yaml: the yaml-test-suite", skipped, move || run(&folder.unwrap()));
}

fn run(folder: &Path) -> Result<()> {
    let (mut counts, mut failures) = (BTreeMap::<_, usize>::new(), Vec::new());
    for case in cases_in(folder)? {
        let document = fs::read_to_string(case.join("in.yaml"))?;
        let events = fs::read_to_string(case.join("test.event"))?;
        let mut note = |what: &'static str, result: Result<&'static str>| match result {
            Ok(end) => *counts.entry((what, end)).or_default() += 1,
            Err(error) => failures.push(format!("{}, {what}: {error:#}", case.display())),
        };
        if case.join("error").exists() {
            note("invalid", refused(&document));
        } else if events.lines().nth(2).is_some_and(|root| root.starts_with("+MAP")) {
            note("shipped by the operator", shipped(&document));
            // Among several documents, the operator's new key would have no place of its own.
            if events.matches("+DOC").count() == 1 {
                note("written by the editor", written(&document));
            }
        }
    }
    for ((what, end), count) in &counts {
        println!("{what}: {count} {end}");
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    ensure!(!counts.is_empty(), "{FOLDER} holds no case");
    Ok(())
}

/// `name` and `tags` hold links to the same cases.
fn cases_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if folder.join("in.yaml").exists() {
        return Ok(vec![folder.to_owned()]);
    }
    let folders = files_in(folder)?.into_iter().filter(|path| path.is_dir() && !path.is_symlink());
    Ok(folders.map(|folder| cases_in(&folder)).collect::<Result<Vec<_>>>()?.concat())
}

fn send(new: &str, old: &Value, user: &str) -> Result<(Value, Outcome)> {
    let mut object = config_map(new);
    if user != OPERATOR {
        object["metadata"] = old["metadata"].clone();
    }
    let outcome =
        EMBEDDED.validate(&request(&object, Some(old), user), &settings(), &no_cluster())?;
    Ok((outcome.mutated_object.clone().unwrap_or(object), outcome))
}

fn refused(document: &str) -> Result<&'static str> {
    let (_, outcome) = send(document, &config_map("old: 1\n"), "alice")?;
    if !outcome.accepted {
        return Ok("refused");
    }
    // Like libyaml, the policy lets the lines inside brackets or quotes start at any column, for
    // people often close a list with a bracket that is not indented.
    let strict = granit_parser::options! { strict_indentation: true };
    let is_indentation = Parser::new_from_str(document).all(|event| event.is_ok())
        && Parser::new_from_str_with_options(document, strict).any(|event| event.is_err());
    let libyaml = yaml_serde::from_str::<Value>(document);
    ensure!(is_indentation && libyaml.is_ok(), "it is accepted: {document:?}");
    Ok("accepted, as libyaml does, with lines in brackets or quotes that are indented too little")
}

/// The editor adds one key to the document, and the upgrade adds another.
fn shipped(document: &str) -> Result<&'static str> {
    let [edited, upgraded] = ["mine: 'on'", "new: 2"].map(|pair| with_pair(document, pair));
    let (edited, upgraded) = (edited?, upgraded?);
    history([document, &edited, &upgraded], &with_pair(&upgraded, "mine: 'on'")?)
}

/// The editor puts the document in place of the operator's, whose upgrade adds a key.
fn written(document: &str) -> Result<&'static str> {
    history(["old: 1\n", document, "old: 1\nnew: 2\n"], &with_pair(document, "new: 2")?)
}

fn history([shipped, edited, upgraded]: [&str; 3], intended: &str) -> Result<&'static str> {
    let (stored, edit) = send(edited, &config_map(shipped), "alice")?;
    let (stored, upgrade) = send(upgraded, &stored, OPERATOR)?;
    ensure!(edit.accepted && upgrade.accepted, "{} {}", edit.told(), upgrade.told());
    ensure!(send(upgraded, &stored, OPERATOR)?.0 == stored, "repeating the write changed it");
    let result = text(&stored["data"]["config"]);
    if meaning(result)? == meaning(intended)? {
        return Ok("merged");
    }
    let is_warned = ["unmerged", "has a conflict", "under the edit"]
        .iter()
        .any(|words| upgrade.told().contains(words));
    ensure!(result == edited && is_warned, "{edited:?} became {result:?}: {}", upgrade.told());
    Ok("kept whole with a warning")
}

/// `document` with one more pair at the start of its first mapping.
fn with_pair(document: &str, pair: &str) -> Result<String> {
    for event in Parser::new_from_str(document) {
        if let (Event::MappingStart { style, .. }, span) = event? {
            let at = span.start.byte_offset().context("no offset")?;
            let (before, after) = document.split_at(at);
            return Ok(match after.strip_prefix('{').filter(|_| style == StructureStyle::Flow) {
                Some(after) => format!("{before}{{{pair}, {after}"),
                None => format!("{before}{pair}\n{}{after}", " ".repeat(span.start.col())),
            });
        }
    }
    bail!("there is no mapping")
}

/// The parser's events without style, comments or the order of keys. It uses none of the policy's code.
fn meaning(text: &str) -> Result<Vec<String>> {
    let mut open = vec![(String::new(), Vec::new())];
    for event in Parser::new_from_str(text) {
        let event = event.with_context(|| format!("{text:?}"))?.0;
        let properties =
            format!("{:?} {:?}", event.tag().map(|tag| tag.parts()), event.anchor_id());
        let node = match &event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                open.push((properties, Vec::new()));
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                let (properties, mut members): (_, Vec<String>) = open.pop().unwrap();
                let is_mapping = matches!(event, Event::MappingEnd { .. });
                if is_mapping {
                    members = members.chunks(2).map(|pair| pair.join(": ")).collect();
                    members.sort();
                }
                format!("{properties} {is_mapping} [{}]", members.join(", "))
            }
            Event::Scalar { value, style, .. } => {
                let typed = yaml_serde::from_str::<Value>(value).ok().filter(|_| style.is_plain());
                let typed = typed.filter(|it| it.is_null() || it.is_boolean() || it.is_number());
                format!("{properties} {}", typed.unwrap_or(value.as_ref().into()))
            }
            Event::Alias { anchor_id, .. } => format!("*{anchor_id}"),
            _ => continue,
        };
        open.last_mut().unwrap().1.push(node);
    }
    Ok(open.pop().unwrap().1)
}
