//! Guarded ConfigMaps: `editor's write → overrides`, and `operator's write + overrides → data`.

mod commands;
mod data;
mod diff;
mod duplicates;
mod editor;
mod edits;
mod follow;
mod guarded;
mod lists;
mod managed_fields;
mod merge;
mod operator;
mod overrides;
mod pins;
mod record;

pub use self::data::Malformed;
use self::guarded::{Guarded, Record};
use crate::{
    glob,
    json::Json,
    patch::Patch,
    path::Path,
    report::{Report, Severity},
    settings::{Guard, Writers},
    wording,
    write::Write,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Editor,
    Operator,
}

impl Role {
    pub fn of(write: &Write, guard: &Guard) -> Self {
        let is_among = |writers: &Writers| {
            let manager = write.field_manager();
            write.is_by(&writers.users, &writers.groups)
                || (!manager.is_empty() && glob::any_matches(&writers.field_managers, manager))
        };
        if !write.is_audit() && !is_among(&guard.editors) && is_among(&guard.operators) {
            Self::Operator
        } else {
            Self::Editor
        }
    }
}

pub fn guard_for<'a>(write: &Write, guards: &'a [Guard]) -> Option<&'a Guard> {
    let matches = |guard: &&Guard| {
        guard.name.matches(write.name()) && glob::any_matches(&guard.namespaces, write.namespace())
    };
    write.is_core("ConfigMap").then(|| guards.iter().find(matches))?
}

/// `patch` is `None` where the policy may not mutate.
pub fn check(
    write: &Write,
    guard: &Guard,
    patch: Option<&mut Patch>,
    report: &mut Report,
) -> Result<(), Malformed> {
    let guarded = Guarded { write, guard };
    if guarded.is_uneventful() {
        return Ok(());
    }
    let sent = data::read(write.object)?;
    let stored = write.old.map(data::read).transpose()?;
    if guarded.is_immutable() {
        leave_data_alone(&guarded, &sent, patch, report);
    } else if write.is_audit() {
        audit(&guarded, sent, report);
    } else if Role::of(write, guard) == Role::Operator {
        operator::check(&guarded, stored.as_ref(), &sent, patch, report);
    } else {
        editor::check(&guarded, stored.as_ref(), &sent, patch, report);
    }
    Ok(())
}

fn leave_data_alone(
    guarded: &Guarded,
    sent: &Json,
    patch: Option<&mut Patch>,
    report: &mut Report,
) {
    if pins::applied(&guarded.guard.pins, sent) != *sent {
        let text = "is immutable, so its pins are not applied. Re-create it without immutable.";
        report.add(Severity::Warn, text.to_owned());
    }
    if let Some(patch) = patch {
        guarded.drop_commands("it is immutable", patch, report);
        guarded.keep_record(sent, patch, report);
    }
}

fn audit(guarded: &Guarded, mut data: Json, report: &mut Report) {
    let guard = guarded.guard;
    if let Record::Readable(overrides) = guarded.record(report) {
        if let Some(paths) = describe(&merge::not_in_effect(guard, &overrides, &data)) {
            report.add(Severity::Deny, bypassed(&paths));
        }
        report.summary = describe(overrides.0.keys()).map(|paths| format!("keeps {paths}."));
    }
    pins::enforce(&guard.pins, &mut data, false, report);
}

fn bypassed(paths: &str) -> String {
    format!(
        "differs from what is kept at {paths}: a write bypassed the policy. The operator's next \
         write puts the kept value back. To keep the present one instead, set {}.",
        commands::KEEP
    )
}

/// A list of paths for a message, or `None` where there are none.
fn describe<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Option<String> {
    let paths: Vec<&Path> = paths.into_iter().collect();
    (!paths.is_empty()).then(|| wording::list(paths.into_iter().map(Path::describe)))
}
