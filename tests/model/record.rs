//! Compares the record's entries and flags with the model's edits.

use std::collections::BTreeSet;

use anyhow::{Context, Error, Result, anyhow, ensure};
use e2e_tests::{engine::text, project_path, read_document};
use json::Json;
use operator_guard::GuardEntry;
use serde_json::Value;

use crate::{
    document::{ancestors, at, covers, of_object, overlap, parent, precedes_an_item},
    exemptions::Exemption,
    oracle::{Flag, Model, Origin},
};

pub fn text_in(object: &Value) -> &str {
    text(&object["metadata"]["annotations"]["operator-guard/overrides"])
}

/// The record itself, as people paste it. One that leaves something to its object is exported: a
/// large value, or the place of an added item that is not the last.
pub fn saved_edits(model: &Model, object: &Value) -> Result<String> {
    let record: Value = text_in(object).parse()?;
    let mut entries = record["overrides"].as_array().into_iter().flatten();
    let has_values = entries.all(|entry| entry.get("value").or(entry.get("removed")).is_some());
    let mut added = model.edits.values().filter_map(|edit| edit.own.as_deref());
    if has_values && !added.any(|part| precedes_an_item(&of_object(object), part)) {
        return Ok(text_in(object).to_owned());
    }
    let settings: Value = read_document(&project_path("tests/model/guards.yaml"))?;
    let guards = GuardEntry::all_of(&Json::from_valid(settings.to_string())).map_err(Error::msg)?;
    let guard = guards.iter().find(|guard| guard.kind().1 == object["kind"]).context("no guard")?;
    let group = text(&object["apiVersion"]).split_once('/').map_or("", |(group, _)| group);
    guard::export(guard.core(), group, guard.kind().1, &Json::from_valid(object.to_string()))
        .map_err(|fault| anyhow!("the export fails: {fault:?}"))
}

/// The part of a path that the policy can name too. It has no path for a line or for an item without
/// a name, and may know a port by its number.
pub fn entry_of(path: &str) -> &str {
    for part in ancestors(path) {
        let token = part.rsplit('/').next().unwrap_or_default();
        if token.ends_with(".conf") || token == "ports" {
            return part;
        }
        if ["flag=", "value=", "key=", "~order"].iter().any(|start| token.starts_with(start)) {
            return parent(part);
        }
    }
    path
}

/// A path as the policy spells it, which in a ConfigMap starts with the key.
pub fn spelled(model: &Model, path: &str) -> String {
    match path.strip_prefix("/data") {
        _ if model.kind.name() != "ConfigMap" => path.to_owned(),
        Some(from_key) => from_key.to_owned(),
        None => path.replacen("/metadata", "/~metadata", 1),
    }
}

pub fn check(model: &Model, object: &Value) -> Result<()> {
    let record: Value = serde_json::from_str(text_in(object)).unwrap_or_default();
    let mut entries = record["overrides"].as_array().cloned().unwrap_or_default();
    entries.retain(|entry| !text(&entry["path"]).ends_with("/~comment"));
    let is_about = |entry: &Value, path: &str| {
        // A mount that has moved is still known by its volume's name.
        let own = text(&entry["path"]);
        let is_removed_with_volume = entry["removed"] == true
            && model
                .edits
                .iter()
                .any(|(path, edit)| path.ends_with("/volumes/name=cert") && edit.value.is_null());
        let mount = if is_removed_with_volume { "/volumeMounts/" } else { "/volumeMounts/name=" };
        let moved_mount = own.find(mount).map(|at| own.split_at(at).0.to_owned() + "/volumeMounts");
        overlap(moved_mount.as_deref().unwrap_or(own), &spelled(model, entry_of(path)))
    };
    let is_flagged =
        |entry: &Value| ["moved", "dormant", "conflict"].iter().any(|flag| entry[flag] == true);

    for (path, edit) in model.edits.iter().filter(|(_, edit)| edit.origin != Origin::Unseen) {
        let own_entries: Vec<_> = entries.iter().filter(|entry| is_about(entry, path)).collect();
        let differs = edit.value != *at(&model.base, path);
        ensure!(!own_entries.is_empty() || !differs, "the record lacks the edit at {path}");
        let has_flag = own_entries.into_iter().any(is_flagged);
        ensure!(has_flag || edit.flag != Flag::Required, "the edit at {path} is not flagged");
    }
    let mut unchecked = BTreeSet::new();
    for entry in &entries {
        let edits = model.edits.iter().filter(|(path, _)| is_about(entry, path));
        let mut flags: Vec<Flag> = edits.map(|(_, edit)| edit.flag).collect();
        // The model follows two items' order. Where the operator changes an edited list, it may
        // have another place for some other item than the editor has.
        if let Some((list, _)) = text(&entry["path"]).split_once("/~order") {
            let is_inside = |path: &String| covers(list, &spelled(model, path));
            let is_moved = list.ends_with("/volumeMounts") && model.has_moved_a_mount();
            if is_moved || model.edits.keys().any(is_inside) && model.upgraded.iter().any(is_inside)
            {
                flags.push(Flag::Allowed);
            }
        }
        // The padding of a file that the editor added is hers, and is flagged with the rest of it.
        if let Some((file, _)) = text(&entry["path"]).split_once("/padding") {
            let is_file = |own: &String| spelled(model, own) == file;
            let edits = model.edits.values().filter(|edit| edit.own.as_ref().is_some_and(is_file));
            flags.extend(edits.map(|edit| edit.flag));
        }
        ensure!(!flags.is_empty(), "the record has an edit that nobody made, at {}", entry["path"]);
        // While a Service waits for the operator's type, what only that type takes has no place.
        if entry["dormant"] == true && model.waiting.iter().any(|path| path == "/spec/type") {
            flags.push(Flag::Allowed);
        }
        if is_flagged(entry) && !flags.contains(&Flag::Required) {
            ensure!(flags.contains(&Flag::Allowed), "{} is flagged for nothing", entry["path"]);
            // The hundreds of entries of one file's padding are one use.
            unchecked.insert(text(&entry["path"]).split("/padding").next());
        }
    }
    unchecked.iter().for_each(|_| Exemption::FlagMayStand.count());
    Ok(())
}
