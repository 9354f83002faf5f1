//! The object's own `metadata.labels`: the only place where a label is ever added.

use super::{
    findings::{Findings, Place, Problem},
    judge::{self, LabelSet},
    sources::{Sources, Supply},
};
use crate::{patch::Patch, settings::Labels, write::Write};

pub const PLACE: Place<'static> = Place { path: "metadata.labels", is_default_submitter: false };

/// Adds to `labels` what it adds to the object.
pub fn check<'a>(
    write: &Write,
    settings: &'a Labels,
    sources: &Sources,
    labels: &mut LabelSet<'a>,
    mut patch: Option<&mut Patch>,
    findings: &mut Findings,
) {
    let before = write.old.map(judge::labels_of);
    for rule in &settings.required {
        if labels.contains(&rule.key) {
            continue;
        }
        let supply = match before.as_ref().map(|before| before.value(&rule.key)) {
            None => sources.supply(rule, &[]),
            Some(Some(dropped)) => Supply::Value(dropped.to_owned()),
            Some(None) => {
                findings.add(&rule.key, Problem::NeverHad, rule.action, true, PLACE);
                continue;
            }
        };
        let problem = match (supply, patch.as_deref_mut()) {
            (Supply::Value(value), Some(patch)) => {
                patch.set_label(&rule.key, &value);
                labels.insert(&rule.key, value);
                if before.is_some() {
                    findings.put_back.push(rule.key.clone());
                }
                continue;
            }
            (Supply::Value(_), None) => Problem::NotPatched,
            (Supply::Nothing, _) => Problem::Missing,
            (Supply::Unknown, _) => Problem::Unknown,
        };
        findings.add(&rule.key, problem, rule.action, false, PLACE);
    }
    labels.judge(settings, before.as_ref(), &mut |key, problem, action, is_old| {
        findings.add(key, problem, action, is_old, PLACE);
    });
}
