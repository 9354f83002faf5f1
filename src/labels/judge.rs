//! The rules applied to the labels that are present. Absent ones depend on where they could come from.

use json::Map;

use super::{
    findings::{Finding, Findings, Problem},
    label_set::{FutureOwners, Label, LabelSet, Value},
    rules::{General, Rules},
    sources::{Sources, Supply},
};
use crate::{
    settings::{Field, Rule},
    wording::quoted,
    workload::Workload,
};

/// The rules for one kind, and all that applying them needs.
pub struct Judge<'j, 'a> {
    pub workload: &'a Workload<'a>,
    pub rules: Rules<'a>,
    pub sources: &'j Sources<'a>,
}

/// The object itself, or one sort of object that it will make.
#[derive(Clone, Copy)]
pub struct Labelled<'a> {
    pub labels: &'a LabelSet<'a>,
    pub owners: FutureOwners<'a>,
}

impl<'a> Judge<'_, 'a> {
    pub fn field(&self) -> Field {
        self.rules.settings.field
    }

    /// Notes what follows from the choice of rules alone.
    pub fn note_rules(&self, findings: &mut Findings<'a>) {
        findings.hidden.extend(&self.rules.hidden);
        let mut sources = self.rules.applying.iter().flat_map(|rule| self.sources.of(rule));
        findings.reads_owners |= sources.any(|source| source.origin.is_owners());
    }

    /// `is_old` tells whether the stored object had the same problem.
    pub fn finding(&self, rule: Option<&Rule>, problem: Problem, is_old: bool) -> Finding {
        let is_uncertain = rule.is_some_and(|rule| self.rules.is_uncertain(rule));
        Finding {
            problem: if is_uncertain { Problem::Unknown } else { problem },
            action: self.rules.action(rule),
            is_old: is_old && !rule.is_some_and(|rule| self.sources.namespace_comes_under(rule)),
            is_stamped: false,
        }
    }

    /// `before` is the same thing as it is stored, on an UPDATE.
    pub fn present_labels(&self, now: Labelled, before: Option<Labelled>, findings: &mut Findings) {
        let mut stored = None;
        for label in now.labels.iter() {
            let rule = self.rules.get(&label.key);
            let Some(problem) = self.problem(label, rule, now.owners) else { continue };
            let is_old = before.is_some_and(|before| {
                let stored = stored.get_or_insert_with(|| by_key(before.labels));
                stored.get(&*label.key).is_some_and(|old| match problem {
                    // A denied key is no worse for having another value.
                    Problem::Denied => true,
                    _ if old.text() != label.text() => false,
                    // The update may have changed the label that this one must match.
                    Problem::Mismatch { .. } => self.problem(label, rule, before.owners).is_some(),
                    _ => true,
                })
            });
            let rule = rule.filter(|_| problem != Problem::Denied);
            let mut finding = self.finding(rule, problem, is_old);
            finding.is_stamped = matches!(label.value, Value::Stamped(_));
            findings.add(&label.key, rule, finding, label.path);
        }
        if let Some(before) = before
            && self.rules.applying.iter().any(|rule| rule.is_immutable)
        {
            self.immutable_labels(now, before, findings);
        }
    }

    /// The rule that holds a stored label to its value. One that breaks its rule may be corrected.
    pub fn rule_that_holds(&self, stored: &Label, owners: FutureOwners) -> Option<&'a Rule> {
        let rule = self.rules.get(&stored.key).filter(|rule| rule.is_immutable)?;
        match self.problem(stored, Some(rule), owners) {
            None | Some(Problem::Unknown) => Some(rule),
            Some(_) => None,
        }
    }

    fn immutable_labels(&self, now: Labelled, before: Labelled, findings: &mut Findings) {
        let sent = by_key(now.labels);
        for old in before.labels.iter() {
            let Some(value) = old.text() else { continue };
            let label = sent.get(&*old.key);
            if label.is_some_and(|label| label.text().as_ref() == Some(&value)) {
                continue;
            }
            let Some(rule) = self.rule_that_holds(old, before.owners) else { continue };
            // A template may leave the label out, if its Pods then inherit the same value.
            if label.is_none()
                && rule.is_inherited()
                && self.sources.supply(rule, &old.key, now.owners).is(&value)
            {
                continue;
            }
            let finding =
                self.finding(Some(rule), Problem::Changed { value: self.shown(&value) }, false);
            findings.add(&old.key, Some(rule), finding, label.map_or(old.path, |label| label.path));
        }
    }

    fn problem(&self, label: &Label, rule: Option<&Rule>, owners: FutureOwners) -> Option<Problem> {
        if self.rules.denies(&label.key) {
            return Some(Problem::Denied);
        }
        if !label.is_string() && (rule.is_some() || self.rules.general != General::Absent) {
            return Some(Problem::NotAString);
        }
        let rule = rule?;
        let value = label.text()?;
        // The Pod is judged when it is made, with the variable filled in.
        let is_variable =
            || label.path != self.field().own_path() && self.workload.has_variable(&value);
        if let Some(violation) = rule.violation(&value) {
            let problem = Problem::Invalid { value: self.shown(&value), cure: violation.cure() };
            return if is_variable() { None } else { Some(problem) };
        }
        if !rule.must_match || is_variable() {
            return None;
        }
        match self.sources.supply(rule, &label.key, owners) {
            Supply::Found(expected, source) if expected != value => Some(Problem::Mismatch {
                value: self.shown(&value),
                expected,
                source: source.clone(),
            }),
            Supply::Unknown => Some(Problem::Unknown),
            _ => None,
        }
    }

    /// A Secret's annotations can hold copies of its data, and a message ends up in logs.
    fn shown(&self, value: &str) -> String {
        if self.field() == Field::Annotations && self.workload.write.is_core("Secret") {
            return "(not shown)".to_owned();
        }
        quoted(value)
    }
}

fn by_key<'l, 'a>(labels: &'l LabelSet<'a>) -> Map<&'l str, &'l Label<'a>> {
    labels.iter().map(|label| (&*label.key, label)).collect()
}
