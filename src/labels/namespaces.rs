//! An update of a Namespace that takes away what a rule inherits. Nothing fails until its next Pod.

use crate::{
    report::{Report, Severity},
    request::Metadata,
    selector::Subject,
    settings::{Action, Labels, Origin, Rule, Source},
    wording::quoted,
    write::Write,
};

/// Warns of each label that the namespace gave until this write.
pub fn warn_of_lost_sources(write: &Write, settings: &Labels, report: &mut Report) {
    let Some(old) = write.old.filter(|_| write.is_core("Namespace")) else { return };
    let subject = Subject::of(write).counting_a_namespace_as_inside_itself();
    if settings.exempt.objects.selects(&subject) {
        return;
    }
    let sent = &write.object.metadata;
    let mut applying: Vec<&Rule> = Vec::new();
    for rule in settings.rules() {
        let is_second =
            applying.iter().any(|first| first.key == rule.key && first.covers_kinds(rule));
        if !is_second
            && rule.namespaces.matches(subject.namespace)
            && rule.accepts_namespace(&|key| sent.labels.get(key))
        {
            applying.push(rule);
        }
    }
    for rule in applying.into_iter().filter(|rule| rule.is_inherited()) {
        let sources = rule.from.as_deref().unwrap_or(&settings.inherit);
        let supplier = |metadata| sources.iter().find(|source| supplies(metadata, source, rule));
        let (Some(lost), None) = (supplier(&old.metadata), supplier(sent)) else { continue };
        let (place, noun) = (lost.field.unwrap_or(rule.field).noun(), rule.field.noun());
        let has_owners = sources.iter().any(|source| source.origin.is_owners());
        report.add(
            Severity::Remark,
            format!(
                "no longer has a valid {place} {}, from which its Pods and workloads inherit the {noun} {}. New ones that lack that {noun}{} will {}. To avoid that, put the {place} back.",
                quoted(lost.key_for(&rule.key)),
                quoted(&rule.key),
                if has_owners { ", and whose owners do," } else { "" },
                consequence(rule),
            ),
        );
    }
}

fn supplies(namespace: &Metadata, source: &Source, rule: &Rule) -> bool {
    let text = source.field.unwrap_or(rule.field).of(namespace).get(source.key_for(&rule.key));
    source.origin == Origin::Namespace
        && text.is_some_and(|text| rule.violation(&text).is_none() && !rule.is_default(&text))
}

fn consequence(rule: &Rule) -> String {
    match (&rule.default, rule.action) {
        (Some(default), _) => format!("get the default {}", quoted(default)),
        _ if !rule.is_required => "go without it".to_owned(),
        (None, Action::Deny) => "be denied".to_owned(),
        (None, Action::Warn) => "get a warning".to_owned(),
    }
}
