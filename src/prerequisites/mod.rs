//! Prerequisites: `matching entries × the object and its Pods → what they will be missing`.

mod context;
mod named;
mod permissions;
mod pods;
mod references;
mod resources;

use self::context::{Context, Outcome, Version};
use crate::{
    cluster::Lookups,
    report::Report,
    selector::Subject,
    settings::{Field, Prerequisite},
    workload::{Templates, Workload},
};

/// Applies each entry that matches the object.
pub fn check(workload: &Workload, entries: &[Prerequisite], lookups: &Lookups) -> Report {
    let mut report = Report::default();
    if entries.is_empty() {
        return report;
    }
    let write = workload.write;
    let subject = Subject::of(write);
    let mut entries = entries.iter().filter(|entry| entry.selector.selects(&subject)).peekable();
    if entries.peek().is_none() || !changes_needs(workload) {
        return report;
    }
    let templates = workload.templates(Field::Labels);
    let context = Context {
        workload,
        sent: Version::of(workload, write.object, Some(templates)),
        stored: write.old.map(|old| Version::of(workload, old, templates.stored.as_deref())),
        lookups,
    };
    let has_pods = !context.sent.pods.is_empty() || templates.is_incomplete;
    let has_references = has_pods || named::needs_no_pods(write);
    // Without `kinds`, one finding on the Deployment stands for its ReplicaSets and Pods.
    let is_top_level = has_references && workload.controller().is_none();
    for entry in entries.filter(|entry| entry.names_kinds || is_top_level) {
        let mut outcome = Outcome::default();
        references::check(entry, &context, &mut outcome);
        if has_pods || entry.names_kinds {
            resources::check(&entry.resources, &context, &mut outcome);
            permissions::check(&entry.permissions, &context, &mut outcome);
        }
        if templates.is_incomplete {
            outcome.cannot_know(Templates::incomplete_finding(), templates.was_incomplete());
        }
        if !has_pods
            && entry.names_kinds
            && let Some(text) = without_pods(entry, subject.kind, has_references)
        {
            outcome.cannot_know(text, write.old.is_some());
        }
        outcome.report(entry, &mut report);
    }
    if workload.is_written_by_kubernetes() {
        report.soften();
    }
    report
}

/// Whether the write creates the object, or changes what it may need.
fn changes_needs(workload: &Workload) -> bool {
    let write = workload.write;
    let Some(old) = write.old else { return true };
    if named::needs_no_pods(write) {
        return old.spec.map(json::Cursor::to_json) != write.object.spec.map(json::Cursor::to_json);
    }
    workload.changes_pods()
}

/// The finding for an object in which no Pod was found, if the entry needs one.
fn without_pods(entry: &Prerequisite, kind: &str, has_references: bool) -> Option<String> {
    // A lone star means every kind that has references, not that every kind should have some.
    let is_named =
        entry.selector.kinds.iter().any(|glob| glob.as_str() != "*" && glob.matches(kind));
    let lacks_references = is_named && !has_references && !entry.references.is_empty();
    let checks = match (lacks_references, !entry.permissions.is_empty()) {
        (true, true) => "references and permissions",
        (true, false) => "references",
        (false, true) => "permissions",
        (false, false) => return None,
    };
    Some(format!(
        "was not checked for {checks}: it has no pod template that the policy can find. \
         Match the workload that runs its Pods instead."
    ))
}
