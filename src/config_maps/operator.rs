//! An operator's write: allowed, with the overrides laid over it, or the stored data under a freeze.

use super::{
    commands::RELEASE,
    data, describe,
    guarded::{FROZEN, Guarded, Record},
    merge,
    overrides::{Overrides, Wanted},
    pins, record,
};
use crate::{
    json::Json,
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
    let may_patch = patch.is_some();
    // The validating instance judges by the stored record, and a CREATE has none.
    let record = match (stored, may_patch) {
        (None, false) => Record::Readable(Overrides::default()),
        _ => guarded.record(report),
    };
    let stored = stored.unwrap_or(sent);
    let frozen = guarded.was_frozen() || matches!(record, Record::Unreadable);
    let mut overrides = match record {
        Record::Readable(overrides) => Some(overrides),
        Record::Unreadable => None,
    };

    let mut result = stored.clone();
    if let Some(overrides) = &mut overrides {
        forget_lost(overrides, stored, report);
        let merge = merge::merge(guard, overrides, stored, sent);
        let lacking = merge::lacking(guard, overrides, sent, &merge.result);
        // Also under a freeze, so that the record shows what lifting it would bring.
        let changed = merge::learn(overrides, &lacking, stored, sent);
        if !frozen {
            report_merge(&lacking, &changed, &merge.carried_over, may_patch, report);
            result = merge.result;
        }
    }
    if frozen {
        report_freeze(guarded, stored, sent, may_patch, report);
    }

    let Some(patch) = patch else {
        return pins::enforce(&guard.pins, &mut sent.clone(), false, report);
    };
    pins::enforce(&guard.pins, &mut result, true, report);
    data::prefer_stored_text(&mut result, stored);
    data::write(sent, &result, patch);
    if guarded.was_frozen() && !guarded.asks_for_freeze() {
        patch.set_annotation(&guard.managed_annotation, Some(FROZEN));
    }
    guarded.drop_commands(
        "only an editor can give commands, and this write is an operator's",
        patch,
        report,
    );
    match &overrides {
        None => guarded.keep_record(&result, patch, report),
        Some(overrides) if guarded.store_record(overrides, &result, patch, report) => {}
        Some(_) => report.add(Severity::Warn, format!(
            "has no room left for {}, so the operator's next write will undo its edits. Shorten \
             its other annotations, and make the edits again.",
            record::ANNOTATION
        )),
    }
}

/// An override by path alone has nothing to give once a bypassing write has removed its value.
fn forget_lost(overrides: &mut Overrides, stored: &Json, report: &mut Report) {
    let lost = overrides.take_where(&|path, entry| {
        matches!(entry.wanted, Wanted::Stored) && stored.at(path.tokens()).is_none()
    });
    if let Some(paths) = describe(lost.iter().map(|(path, _)| path)) {
        report.add(Severity::Done, format!(
            "no longer keeps {paths}: the value was too large to record, and a write that bypassed \
             the policy removed it. Make the edit again."
        ));
    }
}

fn report_merge(
    kept: &[Path],
    changed: &[Path],
    carried_over: &[Path],
    may_patch: bool,
    report: &mut Report,
) {
    if let Some(paths) = describe(kept) {
        if !may_patch {
            return report.add(Severity::Deny, format!(
                "would lose its edits at {paths}. Run the policy with mutate: true to merge them, \
                 or end them with {RELEASE}."
            ));
        }
        report.add(Severity::Done, format!("kept its edits at {paths}."));
        report.audit_annotations.push(("kept", paths));
    }
    if let Some(paths) = describe(changed).filter(|_| may_patch) {
        report.add(Severity::Done, format!(
            "has a new value from the operator under the edit at {paths}. To take it, set {RELEASE}."
        ));
        report.audit_annotations.push(("operator-changed", paths));
    }
    if let Some(paths) = describe(carried_over).filter(|_| may_patch) {
        report.add(Severity::Done, format!(
            "kept {paths} whole: the operator's version has no place for the edits there. To drop \
             them, set {RELEASE}."
        ));
    }
}

fn report_freeze(
    guarded: &Guarded,
    stored: &Json,
    sent: &Json,
    may_patch: bool,
    report: &mut Report,
) {
    let guard = guarded.guard;
    let [stored, sent] = [stored, sent].map(|tree| pins::applied(&guard.pins, tree));
    let keys = data::differing_keys(&stored, &sent);
    let mut tried: Vec<String> = keys.into_iter().map(|key| format!("/{key}")).collect();
    let annotation = &guard.managed_annotation;
    if guarded.was_frozen() && !guarded.asks_for_freeze() {
        tried.insert(0, format!("the annotation {annotation}"));
    }
    if tried.is_empty() {
        return;
    }
    let tried = wording::list(tried);
    let cause = match guarded.was_frozen() {
        true => format!("{annotation}=\"false\""),
        false => "its unreadable record".to_owned(),
    };
    let severity = if may_patch { Severity::Done } else { Severity::Deny };
    report.add(severity, format!(
        "is frozen by {cause}, so the operator cannot change {tried}. An editor can lift the freeze."
    ));
    report.audit_annotations.push(("frozen", tried));
}
