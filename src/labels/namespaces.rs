//! An update of a Namespace that takes away what a rule inherits. Nothing fails until its next Pod.

use super::rules::Rules;
use crate::{
    report::{Report, Severity},
    request::Metadata,
    selector::Subject,
    settings::{Action, Labels, Origin, Rule, Source},
    wording::quoted,
    write::Write,
};

pub fn warn_of_lost_sources(write: &Write, settings: &Labels, report: &mut Report) {
    let Some(old) = write.old.filter(|_| write.is_core("Namespace")) else { return };
    let subject = Subject::of(write).counting_a_namespace_as_inside_itself();
    if settings.exempt.objects.selects(&subject) {
        return;
    }
    for rule in
        Rules::for_subject(settings, &subject).applying.iter().filter(|it| it.is_inherited())
    {
        let sources = rule.from.as_deref().unwrap_or(&settings.inherit);
        let supplier = |metadata| sources.iter().find(|source| supplies(metadata, source, rule));
        let (Some(lost), None) = (supplier(&old.metadata), supplier(&write.object.metadata)) else {
            continue;
        };
        let place = if lost.origin == Origin::NamespaceLabel { "label" } else { "annotation" };
        let has_owners = sources.iter().any(|source| source.origin == Origin::OwnerLabel);
        report.add(
            Severity::Remark,
            format!(
                "no longer has a valid {place} {}, from which its Pods and workloads inherit the label {}. New ones that lack that label{} will {}. To avoid that, put the {place} back.",
                quoted(lost.key_for(&rule.key)),
                quoted(&rule.key),
                if has_owners { ", and whose owners do," } else { "" },
                consequence(rule),
            ),
        );
    }
}

fn supplies(namespace: &Metadata, source: &Source, rule: &Rule) -> bool {
    let pairs = match source.origin {
        Origin::OwnerLabel => return false,
        Origin::NamespaceLabel => namespace.labels,
        Origin::NamespaceAnnotation => namespace.annotations,
    };
    pairs.get(source.key_for(&rule.key)).is_some_and(|text| rule.may_inherit(&text))
}

fn consequence(rule: &Rule) -> String {
    match (&rule.default, rule.action) {
        (Some(default), _) => format!("get the default {}", quoted(default)),
        _ if !rule.is_required => "go without it".to_owned(),
        (None, Action::Deny) => "be denied".to_owned(),
        (None, Action::Warn) => "get a warning".to_owned(),
    }
}
