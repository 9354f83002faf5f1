//! The object's own `metadata`: the only place where a label is ever added.

use std::borrow::Cow;

use json::Set;

use super::{
    findings::{Findings, Problem},
    judge::{Judge, Labelled},
    label_set::{FutureOwners, LabelSet},
    sources::Supply,
};
use crate::settings::{Action, Rule};

/// A label that the object should get.
pub struct Addition<'a> {
    pub rule: &'a Rule,
    pub key: String,
    pub value: String,
    /// What it leads to if it cannot be added. `None` for a label that may be absent.
    pub action: Option<Action>,
}

/// Returns the labels to add, and adds them to `labels`.
pub fn check<'a>(
    judge: &Judge<'_, 'a>,
    may_patch: bool,
    labels: &mut LabelSet<'a>,
    findings: &mut Findings<'a>,
) -> Vec<Addition<'a>> {
    judge.note_rules(findings);
    let before = judge.workload.write.old.map(|old| LabelSet::of(old, judge.field()));
    let additions = match &before {
        None => inherited(judge, may_patch, labels, findings),
        Some(before) => put_back(judge, labels, before, findings),
    };
    for Addition { key, value, .. } in &additions {
        labels.add(key.clone(), value.clone());
    }
    let owners = FutureOwners::default();
    let before = before.as_ref().map(|labels| Labelled { labels, owners });
    judge.present_labels(Labelled { labels, owners }, before, findings);
    additions
}

/// What a new object gets from its sources.
fn inherited<'a>(
    judge: &Judge<'_, 'a>,
    may_patch: bool,
    labels: &LabelSet,
    findings: &mut Findings,
) -> Vec<Addition<'a>> {
    let mut additions = Vec::new();
    for &rule in &judge.rules.applying {
        // A label that may be absent is worth a look-up only where it can be added.
        if !(rule.is_required || (may_patch && rule.is_inherited())) {
            continue;
        }
        for key in absent_keys(judge, rule, labels) {
            match value_for(judge, rule, &key) {
                Ok(Some(value)) => {
                    let action = Some(judge.rules.action(Some(rule))).filter(|_| rule.is_required);
                    additions.push(Addition { rule, key, value, action });
                }
                Err(problem) if rule.is_required => {
                    let finding = judge.finding(Some(rule), problem, false);
                    findings.add(&key, Some(rule), finding, judge.field().own_path());
                }
                Ok(None) | Err(_) => {}
            }
        }
    }
    additions
}

/// The rule's key, or the keys of its sources that its glob matches, less those that are present.
fn absent_keys(judge: &Judge, rule: &Rule, labels: &LabelSet) -> Vec<String> {
    if !rule.is_glob() {
        return match labels.get(&rule.key) {
            Some(_) => Vec::new(),
            None => vec![rule.key.clone()],
        };
    }
    let is_its_rule =
        |key: &str| judge.rules.get(key).is_some_and(|first| first.position == rule.position);
    let mut keys = judge.sources.keys_on_offer(rule);
    keys.retain(|key| is_its_rule(key) && labels.get(key).is_none() && !judge.rules.denies(key));
    keys
}

/// `Ok(None)` where the value is a name that the object has yet to be given.
fn value_for(judge: &Judge, rule: &Rule, key: &str) -> Result<Option<String>, Problem> {
    if judge.rules.is_uncertain(rule) {
        return Err(Problem::Unknown);
    }
    match judge.sources.supply(rule, key, FutureOwners::default()) {
        Supply::Found(value, _) => Ok(Some(value)),
        Supply::Later => Ok(None),
        Supply::Nothing => rule.default.clone().map(Some).ok_or(Problem::Missing),
        Supply::Unknown => Err(Problem::Unknown),
    }
}

/// The required and immutable labels that an update drops.
fn put_back<'a>(
    judge: &Judge<'_, 'a>,
    labels: &LabelSet,
    before: &LabelSet,
    findings: &mut Findings,
) -> Vec<Addition<'a>> {
    let mut additions = Vec::new();
    let mut add = |rule: &'a Rule, key: &str, value: Cow<str>| {
        let action = Some(judge.rules.action(Some(rule)));
        additions.push(Addition { rule, key: key.to_owned(), value: value.into_owned(), action });
    };
    for &rule in &judge.rules.applying {
        if !rule.is_required || labels.get(&rule.key).is_some() {
            continue;
        }
        match before.value(&rule.key) {
            Some(value) => add(rule, &rule.key, value),
            None => {
                let finding = judge.finding(Some(rule), Problem::NeverHad, true);
                findings.add(&rule.key, Some(rule), finding, judge.field().own_path());
            }
        }
    }
    if judge.rules.applying.iter().any(|rule| rule.is_immutable && !rule.is_required) {
        let sent: Set<&str> = labels.iter().map(|label| &*label.key).collect();
        for old in before.iter().filter(|old| !sent.contains(&*old.key)) {
            let rule = judge.rule_that_holds(old, FutureOwners::default());
            if let (Some(rule), Some(value)) = (rule.filter(|rule| !rule.is_required), old.text()) {
                add(rule, &old.key, value);
            }
        }
    }
    additions
}
