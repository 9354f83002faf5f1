//! The `scale` subresource. A Scale has no annotations, so it can neither be recorded nor show
//! whether `spec/replicas` is kept. The operator's next write adopts it, by its owner.

use ::guard::{KEEP, Role};
use json::Cursor;

use super::writers;
use crate::{
    report::{Report, Severity},
    request::Object,
    settings::Guard,
    write::Write,
};

pub fn check_scale(write: &Write, guards: &[Guard]) -> Report {
    let replicas = |object: &Object| {
        object.spec.and_then(|spec| spec.get("replicas")).map(|count| count.text().to_owned())
    };
    // The API server gives a count of 0 no owner, by which the operator's next write would know of it.
    let is_to_zero = replicas(write.object).is_none_or(|count| count == "0")
        && write.old.and_then(replicas).is_some();
    let (stored, sent) = (write.old.map(|old| old.whole.to_json()), write.object.whole.to_json());
    let is_editors =
        |guard| writers::sort(write, guard, stored.as_ref(), &sent).role == Role::Editor;
    let mut report = Report::default();
    if is_to_zero && guards.iter().find(|guard| is_about(write, guard)).is_some_and(is_editors) {
        let text = format!(
            "cannot record a scale to 0: it lasts only once spec/replicas is kept. If it is not yet, set {KEEP}=spec/replicas on the object."
        );
        report.add(Severity::Done, text);
    }
    report
}

/// The request names its parent by resource, which nearly always is the kind's English plural.
fn is_about(write: &Write, guard: &Guard) -> bool {
    let field = |name| {
        write.request.resource.and_then(|resource| resource.get(name)).and_then(Cursor::as_str)
    };
    let (group, resource) =
        (field("group").unwrap_or_default(), field("resource").unwrap_or_default());
    let is_plural_of = |kind: &str| {
        let kind = kind.to_ascii_lowercase();
        matches!(resource.strip_prefix(&kind), Some("" | "s" | "es"))
            || kind.strip_suffix('y').is_some_and(|stem| resource.strip_prefix(stem) == Some("ies"))
    };
    let selector = &guard.selector;
    // A Scale has no labels either.
    guard.match_labels.is_empty()
        && selector.groups.matches(&group)
        && selector.kinds.iter().any(|kind| is_plural_of(kind.as_str()))
        && selector.names.matches(write.name())
        && selector.namespaces.matches(write.namespace())
}
