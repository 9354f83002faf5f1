//! Guarded objects: `request → guard and writer → guard::decide → sentences`.

#[cfg(not(target_arch = "wasm32"))]
mod installed;
mod scale;
mod wording;
mod writers;

use ::guard::{Decision, Role};

#[cfg(not(target_arch = "wasm32"))]
pub use self::installed::GuardEntry;
pub use self::scale::check_scale;
use self::wording::{Audience, Instance};
use crate::{
    patch::Patch,
    report::{Report, Severity},
    request::{Object, WrongField},
    selector::Subject,
    settings::Guard,
    write::Write,
};

/// What the guard makes of one write. Every kind of instance takes its verdict from this.
pub struct Verdict {
    role: Role,
    is_create: bool,
    decision: Decision,
    /// For a writer whose field manager suggests the other role.
    role_warning: Option<String>,
    settings_warnings: Vec<String>,
}

impl Verdict {
    pub fn is_operators(&self) -> bool {
        self.role == Role::Operator
    }

    pub fn mutating(mut self, patch: &mut Patch) -> Report {
        if let Some(object) = self.decision.object.take() {
            patch.replace(object);
        }
        let mut report = self.report(Instance::Mutating);
        report.needs_review = self.decision.edits.iter().any(|(_, edit)| edit.notes.needs_review());
        if let Some(warning) = self.role_warning {
            report.add(Severity::Done, warning);
        }
        report
    }

    /// For an instance that may not patch, and for the audit scanner.
    pub fn validating(self) -> Report {
        self.report(Instance::Validating)
    }

    fn report(&self, instance: Instance) -> Report {
        let mut report = wording::report(
            &self.decision,
            Audience { role: self.role, instance, is_create: self.is_create },
        );
        self.settings_warnings
            .iter()
            .for_each(|warning| report.add(Severity::Remark, warning.clone()));
        report
    }
}

/// `None` where no guard applies.
pub fn check(write: &Write, guards: &[Guard]) -> Result<Option<Verdict>, WrongField> {
    let subject = Subject::of(write);
    let applies_to = |guard: &Guard, object: &Object| {
        guard.selector.selects(&subject) && guard.matches_labels(object.metadata.labels)
    };
    let mut matching = guards.iter().enumerate().filter(|(_, guard)| {
        write.old.into_iter().chain([write.object]).any(|object| applies_to(guard, object))
    });
    let Some((_, guard)) = matching.next() else { return Ok(None) };
    let (stored, sent) = (write.old.map(|old| old.whole.to_json()), write.object.whole.to_json());
    let core_write = ::guard::Write {
        group: &write.request.kind.group,
        kind: &write.request.kind.kind,
        writer: writers::sort(write, guard, stored.as_ref(), &sent),
        stored: stored.clone(),
        sent: sent.clone(),
        request_bytes: write.request.bytes,
    };
    let decision = ::guard::decide(&guard.core, &core_write).map_err(|_| WrongField("data"))?;
    let writer = &core_write.writer;

    // Invalid settings would stop the policy server, so this mistake is told where it matters.
    let section = if write.is_core("ConfigMap") { "configMaps" } else { "objects" };
    let hidden = |(index, later): (usize, &Guard)| {
        let by = guards.iter().take(index).position(|earlier| earlier.hides(later))?;
        Some(format!(
            "is never guarded by {section}[{index}] of the policy's settings: {section}[{by}] matches all that it does. Put the narrower entry first."
        ))
    };
    let leaves_guard = !guards.iter().any(|guard| applies_to(guard, write.object));
    let farewell = (leaves_guard && !decision.edits.is_empty()).then(|| {
        "is no longer guarded without the labels that this write removes, so the operator can revert its edits. To keep them, put the labels back.".to_owned()
    });
    Ok(Some(Verdict {
        role_warning: decision.is_change.then(|| writers::warning(writer, guard)).flatten(),
        settings_warnings: matching.filter_map(hidden).chain(farewell).collect(),
        is_create: write.old.is_none(),
        role: writer.role,
        decision,
    }))
}
