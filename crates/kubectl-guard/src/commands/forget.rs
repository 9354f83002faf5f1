//! `forget`: ends edits and leaves their values, or takes off all that the policy has left on objects.

use anyhow::{Result, bail, ensure};
use guard::inspect::State;
use json::Json;
use operator_guard::EDIT_MANAGER;
use serde_json::{Map, Value, json};

use super::release::named;
use crate::{
    cli::Forget,
    cluster::{Kind, Object, Verb, Write},
    commanding::{self, Commander, Order},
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
    if !has_our_marks(&object) {
        return Ok(());
    }
    let annotations = Map::from_iter(our_annotations(&object).map(|key| (key, Value::Null)));
    let body = json!({"metadata": {"annotations": annotations, "labels": {OPT_IN_LABEL: null}}});
    let write = Write { verb: Verb::MergePatch, manager: EDIT_MANAGER.to_owned(), body };
    let is_dry_run = commander.writing.dry_run;
    let written = commander.session.cluster.write(&object.name, &write, is_dry_run)?;
    ensure!(is_dry_run || !has_our_marks(&written.object), "its record or label was put back");
    Ok(())
}

fn has_our_marks(object: &Object) -> bool {
    object.label(OPT_IN_LABEL).is_some() || our_annotations(object).next().is_some()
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
