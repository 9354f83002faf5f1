//! Pod templates, checked read-only: patching one would make its controller replace it for ever.

use std::borrow::Cow;

use super::{
    findings::{Findings, Place, Problem},
    judge::{self, LabelSet},
    own,
    sources::{Sources, Supply},
};
use crate::{
    settings::Labels,
    workload::{LabelOrigin, Template, Workload},
};

/// `own_labels` are the workload's, with any that were added to it.
pub fn check(
    workload: &Workload,
    settings: &Labels,
    sources: &Sources,
    own_labels: &LabelSet,
    findings: &mut Findings,
) {
    let templates = workload.templates();
    if templates.is_incomplete {
        findings.incomplete = Some(templates.is_spec_unchanged);
    }
    let old_own_labels = workload.write.old.map(judge::labels_of).unwrap_or_default();
    for template in &templates.found {
        let path = match template.origin {
            LabelOrigin::Workload => own::PLACE.path.to_owned(),
            _ => format!("{}.metadata.labels", template.path),
        };
        let place = Place {
            path: &path,
            is_default_submitter: template.origin == LabelOrigin::DefaultSubmitter,
        };
        let pods = Pods::of(template, own_labels);
        let before = template.unchanged_from.as_deref().map(|old| Pods::of(old, &old_own_labels));

        for rule in settings.required.iter().filter(|rule| !pods.labels.contains(&rule.key)) {
            let problem = match sources.supply(rule, &pods.owners_values(&rule.key)) {
                Supply::Value(_) => continue,
                Supply::Nothing => Problem::Missing,
                Supply::Unknown => Problem::Unknown,
            };
            // Only what the object itself held counts: losing an owner must never block an update,
            // or the garbage collector could not orphan it.
            let is_old = before.as_ref().is_some_and(|before| {
                !before.labels.contains(&rule.key)
                    && !matches!(
                        sources.supply(rule, &before.owners_values(&rule.key)),
                        Supply::Value(_)
                    )
            });
            findings.add(&rule.key, problem, rule.action, is_old, place);
        }
        let before = before.as_ref().map(|before| before.labels.as_ref());
        pods.labels.judge(settings, before, &mut |key, problem, action, is_old| {
            findings.add(key, problem, action, is_old, place);
        });
    }
}

/// The Pods that a template will make.
struct Pods<'a> {
    template: &'a Template,
    workload_labels: &'a LabelSet<'a>,
    labels: Cow<'a, LabelSet<'a>>,
}

impl<'a> Pods<'a> {
    fn of(template: &'a Template, workload_labels: &'a LabelSet<'a>) -> Self {
        let mut labels = LabelSet::default();
        labels.overlay(template.value.at(&["metadata", "labels"]));
        if let LabelOrigin::TemplateAndGroup(group_labels) = &template.origin {
            labels.overlay(Some(group_labels));
        }
        let labels = match template.origin {
            LabelOrigin::Workload => Cow::Borrowed(workload_labels),
            _ => Cow::Owned(labels),
        };
        Self { template, workload_labels, labels }
    }

    /// The values of `key` on the Pods' owners, up to the workload, nearest first.
    fn owners_values(&self, key: &str) -> Vec<Cow<'a, str>> {
        let between =
            self.template.owners_labels.iter().rev().filter_map(|labels| labels.get_str(key));
        between.chain(self.workload_labels.value(key).map(Cow::Borrowed)).collect()
    }
}
