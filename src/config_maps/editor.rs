//! An editor's write: stored as typed, with what it changed recorded as overrides.

use std::slice;

use super::{
    bypassed,
    commands::{Commands, KEEP, RELEASE},
    data, describe, duplicates,
    edits::{Edit, Recorded},
    follow,
    guarded::{Guarded, Record},
    managed_fields, merge,
    overrides::Overrides,
    pins,
    record::ANNOTATION,
};
use crate::{
    json::{Json, Set},
    patch::Patch,
    path::Path,
    report::{Report, Severity},
    wording,
};

pub fn check(
    guarded: &Guarded,
    stored: Option<&Json>,
    sent: &Json,
    patch: Option<&mut Patch>,
    report: &mut Report,
) {
    let guard = guarded.guard;
    if let Some(stored) = stored {
        pins::refuse_changes(&guard.pins, stored, sent, report);
    }
    let mut result = sent.clone();
    let Some(patch) = patch else {
        if let Some(stored) = stored {
            refuse_broken_json(
                guarded,
                &guarded.recorded().unwrap_or_default(),
                stored,
                sent,
                report,
            );
        }
        guarded.report_ignored_commands("commands need an instance with mutate: true", report);
        return pins::enforce(&guard.pins, &mut result, false, report);
    };

    let commands = Commands::read(guarded.sent_annotations(), report);
    let (mut overrides, is_recording) = open_record(guarded, &commands, report);
    if let Some(stored) = stored {
        let undone = follow::undo_edits(&guard.follow, &mut result, stored, &overrides);
        if let Some(paths) = describe(undone.iter().filter(|path| !pins::cover(&guard.pins, path)))
        {
            report.add(Severity::Done, format!(
                "follows the operator at {paths}, so this change was undone. To set it, use pins, \
                 or take it out of follow in the policy's settings."
            ));
        }
        refuse_broken_json(guarded, &overrides, stored, &result, report);
        duplicates::report(stored, sent, report);
    }
    if is_recording {
        record_edits(guarded, &commands, &mut overrides, stored, &mut result, report);
    }
    if guarded.was_frozen() && !guarded.asks_for_freeze() {
        report.add(
            Severity::Done,
            format!(
                "is no longer frozen: all that is not recorded follows the operator again. To hold \
             earlier edits, set {KEEP} before the operator's next write."
            ),
        );
    }

    pins::enforce(&guard.pins, &mut result, true, report);
    data::write(sent, &result, patch);
    guarded.consume_commands(patch);
    let overridden: Set<&str> =
        overrides.0.keys().filter_map(|path| Some(path.tokens().first()?.as_str())).collect();
    managed_fields::restore(guarded.write, &|key| overridden.contains(key), patch);
    if !is_recording {
        guarded.keep_record(&result, patch, report);
    } else if !guarded.store_record(&overrides, &result, patch, report) {
        report.add(Severity::Deny, format!(
            "has no room left for {ANNOTATION}, so its edits would be lost. Shorten its other annotations."
        ));
    }
}

/// The overrides, and whether this write may change them.
fn open_record(guarded: &Guarded, commands: &Commands, report: &mut Report) -> (Overrides, bool) {
    if commands.releases_everything() && guarded.recorded().is_none() {
        report.add(
            Severity::Done,
            "dropped its unreadable record, and follows the operator again.".to_owned(),
        );
        return (Overrides::default(), true);
    }
    match guarded.record(report) {
        Record::Readable(overrides) => (overrides, true),
        Record::Unreadable => {
            if !commands.is_empty() {
                let text =
                    format!("takes no command but {RELEASE}=* while its record is unreadable.");
                report.add(Severity::Deny, text);
            }
            (Overrides::default(), false)
        }
    }
}

fn record_edits(
    guarded: &Guarded,
    commands: &Commands,
    overrides: &mut Overrides,
    stored: Option<&Json>,
    result: &mut Json,
    report: &mut Report,
) {
    let guard = guarded.guard;
    // A restore counts as an edit of what its record describes, so its data wins.
    let restored = stored.is_none().then(|| merge::merge(guard, overrides, result, result).result);
    let edit = Edit {
        guard,
        stored: stored.or(restored.as_ref()).unwrap_or(result),
        edited: result,
        frozen: guarded.was_frozen() || guarded.asks_for_freeze(),
    };
    let Recorded { mut kept, mut ended } = edit.record(overrides);

    commands.refuse_unknown(overrides, result, report);
    let stays_frozen = guarded.was_frozen() && guarded.asks_for_freeze();
    commands.release(guard, overrides, result, stays_frozen, report);
    kept.extend(commands.keep(guard, overrides, result, report));

    let kept: Set<&Path> =
        kept.iter().filter_map(|path| Some(overrides.covering(path)?.0)).collect();
    if let Some(paths) = describe(kept) {
        report
            .add(Severity::Done, format!("now keeps {paths}. To give a path back, set {RELEASE}."));
    }
    ended.retain(|path| !overrides.any_overlaps(path));
    if let Some(paths) = describe(&ended) {
        report.add(Severity::Done, format!(
            "has the operator's value again at {paths}, and follows it from now on. To hold it, set {KEEP}."
        ));
    }
    if let Some(paths) = describe(&merge::not_in_effect(guard, overrides, result)) {
        report.add(Severity::Warn, bypassed(&paths));
    }
}

/// Broken JSON stops the program that reads it, and would be kept against every repair.
fn refuse_broken_json(
    guarded: &Guarded,
    overrides: &Overrides,
    stored: &Json,
    edited: &Json,
    report: &mut Report,
) {
    let mut broken = Vec::new();
    for (key, old) in stored.fields() {
        let Some(new) = edited.get(key).filter(|new| !new.is_spelled_like(old)) else {
            continue;
        };
        let gains_bom = data::has_bom(new) && !data::has_bom(old);
        let bom = || gains_bom.then(|| "a byte-order mark at line 1 column 1".to_owned());
        let Some(fault) = data::json_fault(new).or_else(bom) else {
            continue;
        };
        let path = Path::from_tokens(slice::from_ref(key));
        let operators = overrides.0.get(&path).and_then(|entry| entry.operators.value());
        let is_operators = operators
            .is_some_and(|theirs| theirs == new && data::has_bom(theirs) == data::has_bom(new));
        if data::json_fault(old).is_none()
            && !is_operators
            && !pins::cover(&guarded.guard.pins, &path)
        {
            broken.push(format!("{key} ({fault})"));
        }
    }
    if !broken.is_empty() {
        report.add(
            Severity::Deny,
            format!(
                "would no longer hold a JSON object in {}. Correct the JSON there.",
                wording::list(broken)
            ),
        );
    }
}
