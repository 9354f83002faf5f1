//! What a workload will make, checked read-only: patching a template would make its controller
//! replace it for ever.

use super::{
    findings::{Findings, Problem},
    judge::{Judge, Labelled},
    label_set::{FutureOwners, LabelSet},
    sources::Supply,
};
use crate::{report::Severity, request::Object, settings::Rule, workload::Template};

/// `own_labels` are the workload's, with any that are to be added to it.
pub fn check_pods<'a>(judge: &Judge<'_, 'a>, own_labels: &LabelSet, findings: &mut Findings<'a>) {
    let workload = judge.workload;
    let templates = workload.templates(judge.field());
    if templates.is_incomplete
        && let Some(action) = judge.rules.strictest_action()
    {
        let is_old = templates.was_incomplete();
        findings.incomplete = Some(if is_old { Severity::Warn } else { action.into() });
    }
    check(judge, &mut templates.pods(), own_labels, findings);
    if let Some(old) = workload.write.old
        && workload.known_kind().is_some_and(|kind| kind.copies_labels_once)
    {
        find_late_labels(judge, own_labels, &LabelSet::of(old, judge.field()), findings);
    }
}

/// Checks each template. Its earlier self tells which findings the stored object had.
pub fn check<'a>(
    judge: &Judge<'_, 'a>,
    templates: &mut dyn Iterator<Item = (&Template, Option<&Template>)>,
    own_labels: &LabelSet,
    findings: &mut Findings<'a>,
) {
    judge.note_rules(findings);
    let write = judge.workload.write;
    let name = &*write.object.metadata.name;
    let stored = write.old.map(|old| (old, LabelSet::of(old, judge.field())));
    for (template, earlier) in templates {
        if let Some(obstacle) = template.obstacle {
            findings.obstacles.push((template.add_labels_to.clone(), obstacle));
        }
        let labels = LabelSet::made_by(template, name, own_labels);
        let now = Labelled { labels: &labels, owners: owners(template, write.object, own_labels) };
        let earlier = earlier.zip(stored.as_ref()).map(|(earlier, (old, own_labels))| {
            (LabelSet::made_by(earlier, name, own_labels), owners(earlier, old, own_labels))
        });
        let before = earlier.as_ref().map(|(labels, owners)| Labelled { labels, owners: *owners });

        for &rule in judge.rules.applying.iter().filter(|rule| rule.is_required) {
            let Some(problem) = lack(judge, rule, now) else { continue };
            // Only what the object itself held counts: losing an owner must never block an update,
            // or the garbage collector could not orphan it.
            let is_old = before.is_some_and(|before| lack(judge, rule, before).is_some());
            let finding = judge.finding(Some(rule), problem, is_old);
            findings.add(&rule.key, Some(rule), finding, &template.add_labels_to);
        }
        judge.present_labels(now, before, findings);
    }
}

fn owners<'a>(
    template: &'a Template,
    workload: &'a Object<'a>,
    own_labels: &'a LabelSet<'a>,
) -> FutureOwners<'a> {
    FutureOwners { between: &template.owners, workload: Some((workload, own_labels)) }
}

/// Why the Pods will be without a required label, if they will.
fn lack(judge: &Judge, rule: &Rule, pods: Labelled) -> Option<Problem> {
    if pods.labels.get(&rule.key).is_some() {
        return None;
    }
    match judge.sources.supply(rule, &rule.key, pods.owners) {
        Supply::Nothing if rule.default.is_none() => Some(Problem::Missing),
        Supply::Unknown => Some(Problem::Unknown),
        Supply::Found(..) | Supply::Later | Supply::Nothing => None,
    }
}

/// Finds the labels that an update sets too late for the controller to copy them.
fn find_late_labels(judge: &Judge, now: &LabelSet, old: &LabelSet, findings: &mut Findings) {
    let owners = FutureOwners { between: &[], workload: Some((judge.workload.write.object, now)) };
    for label in now.iter() {
        let Some(rule) = judge.rules.get(&label.key) else { continue };
        let Some(value) = label.text() else { continue };
        let reaches_pods = match old.value(&label.key) {
            Some(copied) => copied == value,
            None => {
                rule.is_inherited() && judge.sources.supply(rule, &label.key, owners).is(&value)
            }
        };
        if !reaches_pods {
            let finding = judge.finding(Some(rule), Problem::NotCopied, false);
            findings.add(&label.key, Some(rule), finding, label.path);
        }
    }
}
