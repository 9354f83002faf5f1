//! `forget`: ends edits and leaves their values, or takes off all that the policy has left on objects.

use anyhow::{Result, bail, ensure};
use guard::inspect::State;
use http::StatusCode;
use json::Json;
use operator_guard::EDIT_MANAGER;
use serde_json::{Map, Value, json};

use super::release::named;
use crate::{
    cli::Forget,
    cluster::{Kind, Object, Verb, Write, is_refusal},
    commanding::{self, Commander, MAX_TRIES, Order},
    guards::{Guards, OPT_IN_LABEL},
    helm::Releases,
    output::{
        edits::{self, EditRow},
        text::counted,
    },
    session::Session,
    standings::Standings,
    targets::{self, Targets},
};

/// Their controllers copy a workload's annotations to them, the record included.
const HOLDERS_OF_COPIES: [&str; 2] = ["ControllerRevision", "ReplicaSet"];

/// Forgets the named paths, the named object, or else all.
pub fn run(session: &Session, options: &Forget) -> Result<()> {
    let guards = &Guards::read_quietly(session)?;
    let commander = Commander { session, guards, writing: &options.writing };
    if options.words.is_empty() {
        return forget_all(commander, options);
    }
    let (object, typed) = targets::first_object(session, guards, &options.words)?;
    if typed.is_empty() {
        clean(commander, &object)?;
        commander.report(&object.name, "forgotten");
        return Ok(());
    }
    let patterns = commanding::patterns(typed)?;
    let count = named(&guards.standings(&object)?, &patterns).len();
    let result = commander.give(&object, &Order::new(guard::FORGET, typed.join(",")))?;
    let left = named(&guards.standings(&result)?, &patterns).len();
    ensure!(left == 0, "the policy still keeps {} there", counted(left, "edit"));
    commander.report(&object.name, &format!("forgot {}", counted(count, "edit")));
    Ok(())
}

fn forget_all(commander: Commander, options: &Forget) -> Result<()> {
    let Commander { session, guards, .. } = commander;
    let (releases, console) = (Releases::new(session), session.console);
    session.check_namespace()?;
    // Once the policy is gone, nothing says which kinds it guarded.
    let mut kinds = session.cluster.kinds.all_stored();
    kinds.retain(|kind| kind.name != "Event" && (kind.is_namespaced || session.scope().is_none()));
    let kinds = kinds.into_iter().map(|kind| guards.in_guarded_version(session, kind));
    let targets = Targets::Kinds(kinds.collect(), String::new());

    let (mut names, mut unshipped, mut unread) = (Vec::new(), Vec::new(), 0);
    targets.visit(session, &mut has_our_marks, &mut |object| {
        names.push(object.name.clone());
        if holds_copy(object) {
            return Ok(());
        }
        match Standings::read(console, guards, &releases, object) {
            Ok(Standings { mut all, .. }) => {
                all.retain(|standing| !matches!(standing.state, State::Shipped | State::Pending));
                unshipped.extend(EditRow::all(&object.name, &all)?);
            }
            Err(error) => {
                console.warn(&format!("The edits of {} are unknown: {error:#}", object.name));
                unread += 1;
            }
        }
        Ok(())
    })?;
    unshipped.sort_by(|a, b| a.object.cmp(&b.object));
    edits::print_table(console, &unshipped)?;
    if !(options.yes || unshipped.is_empty() && unread == 0) {
        bail!(
            "the edits above are not known to be shipped, so the next upgrade may undo them; \
             nothing was written, and --yes forgets them all the same"
        );
    }

    // A workload goes before its copies, or its controller would make them again.
    names.sort_by_key(|name| may_hold_copy(&name.kind));
    let mut count = 0;
    targets::fetch(session, &names, &mut |name, object| {
        if let Some(object) = object {
            clean(commander, object)?;
            commander.report(name, "forgotten");
            count += 1;
        }
        Ok(())
    })?;
    console.line(&format!(
        "Took the records and labels off {} in {}{}.",
        counted(count, "object"),
        targets.in_words(session),
        options.writing.suffix()
    ));
    Ok(())
}

/// A policy that still runs ends the edits itself, and so hands their fields to the applier.
fn clean(commander: Commander, object: &Object) -> Result<()> {
    let mut object = object.clone();
    if object.has_record()
        && !holds_copy(&object)
        && let Some(result) =
            commander.offer(&object, &Order::new(guard::FORGET, "*".to_owned()))?
    {
        object = result;
    }
    let cluster = &commander.session.cluster;
    for _ in 0..MAX_TRIES {
        if !has_our_marks(&object) {
            return Ok(());
        }
        let body = patch_without_our_marks(&object)?;
        let write = Write { verb: Verb::MergePatch, manager: EDIT_MANAGER.to_owned(), body };
        object = match cluster.write(&object.name, &write, commander.writing.dry_run) {
            Err(error) if is_refusal(&error, StatusCode::CONFLICT) => cluster.get(&object.name)?,
            Ok(_) if commander.writing.dry_run => return Ok(()),
            written => written?.object,
        };
    }
    bail!("it keeps changing, or its record or label is put back")
}

fn patch_without_our_marks(object: &Object) -> Result<Value> {
    let annotations = Map::from_iter(our_annotations(object).map(|key| (key, Value::Null)));
    let mut patch =
        json!({"metadata": {"annotations": annotations, "labels": {OPT_IN_LABEL: null}}});
    let entries = object.metadata_items("managedFields");
    if entries.iter().any(is_our_entry) {
        let mut others = Vec::<Value>::new();
        for entry in entries.iter().filter(|entry| !is_our_entry(entry)) {
            others.push(serde_json::from_str(&entry.text())?);
        }
        // The API server takes an empty list for no change, and one empty entry for none.
        if others.is_empty() {
            others.push(json!({}));
        }
        let version = object.text_at(&["metadata", "resourceVersion"]);
        let owners = json!({"metadata": {"managedFields": others, "resourceVersion": version}});
        json_patch::merge(&mut patch, &owners);
    }
    Ok(patch)
}

fn has_our_marks(object: &Object) -> bool {
    object.label(OPT_IN_LABEL).is_some()
        || our_annotations(object).next().is_some()
        || object.metadata_items("managedFields").iter().any(is_our_entry)
}

/// The policy leaves an entry of its own where it would otherwise have emptied `managedFields`.
fn is_our_entry(entry: &Json) -> bool {
    matches!(entry.get_str("manager").as_deref(), Some("operator-guard" | EDIT_MANAGER))
}

/// The record, and any command that no policy consumed.
fn our_annotations(object: &Object) -> impl Iterator<Item = String> {
    let annotations =
        object.json.at(&["metadata", "annotations"]).into_iter().flat_map(Json::fields);
    annotations.map(|(key, _)| key.to_string()).filter(|key| key.starts_with(guard::PREFIX))
}

fn may_hold_copy(kind: &Kind) -> bool {
    kind.group == "apps" && HOLDERS_OF_COPIES.contains(&kind.name.as_str())
}

fn holds_copy(object: &Object) -> bool {
    may_hold_copy(object.kind()) && object.controller().is_some()
}
