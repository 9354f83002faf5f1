//! The rules, tried on a stored object as if it were created now. The plugin sums up the findings,
//! so they stay data here.

use json::Json;

use super::{
    Outcome,
    findings::{Keyed, Problem},
};
use crate::{
    cluster::{Cluster, Failure, Lookups},
    glob::{Glob, Globs},
    request::{Payload, WrongField},
    settings::{Field, Labels, Origin, Rule, Settings, Source},
    wording::quoted,
    workload::Workload,
    write::Write,
};

/// The settings `labels` and `annotations`.
pub struct LabelRules(Vec<Labels>);

/// What the rules make of one object.
#[derive(Debug, Default)]
pub struct LabelTrial {
    /// What would be wrong with it even after the policy had added all that it can.
    pub findings: Vec<LabelFinding>,
    /// Whether it lacks something required that the policy gives only to a new object.
    pub awaits_replacement: bool,
}

/// A label or annotation of an object, or of what it makes, which breaks a rule.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelFinding {
    /// Whether it is a label or an annotation.
    pub field: Field,
    /// Its key.
    pub key: String,
    /// What is wrong with it.
    pub fault: LabelFault,
}

/// How a label breaks its rule.
#[derive(Clone, Debug, PartialEq)]
pub enum LabelFault {
    /// It is required, and none of these sources has it.
    Missing(Vec<LabelSource>),
    /// It is required, and an owner might give it if the chart had this among its `integrations`.
    NeedsIntegration(&'static str),
    /// It has to be changed where it is written, for this reason.
    Wrong(String),
    /// One of its sources could not be read.
    Unchecked,
}

/// A place that a label is inherited from, with the field and the key that it has there.
#[derive(Clone, Debug, PartialEq)]
pub enum LabelSource {
    /// The workload, or any other owner.
    Owner(Field, String),
    /// The namespace.
    Namespace(Field, String),
}

impl LabelRules {
    /// `None` where the settings have no rule. An error is their first mistake.
    pub fn read(settings: &Json) -> Result<Option<Self>, String> {
        let settings =
            Settings::read(settings.cursor(), false).map_err(|error| error.to_string())?;
        let sections = Vec::from_iter(settings.labels.into_iter().chain(settings.annotations));
        Ok(if sections.is_empty() { None } else { Some(Self(sections)) })
    }

    /// The globs in the rules' `kinds`.
    pub fn named_kinds(&self) -> impl Iterator<Item = &Glob> {
        let lists = self.0.iter().flat_map(Labels::rules).filter_map(|rule| rule.kinds.as_ref());
        lists.flat_map(Globs::iter)
    }

    /// Tries both sections on an object of this group and kind.
    pub fn try_on(
        &self,
        group: &str,
        kind: &str,
        object: &Json,
        cluster: &dyn Cluster,
    ) -> Result<LabelTrial, String> {
        let (group, kind, object) = (json::quote(group), json::quote(kind), object.text());
        let payload = Json::from_valid(format!(
            r#"{{"request":{{"operation":"CREATE","kind":{{"group":{group},"kind":{kind}}},"object":{object}}}}}"#
        ));
        let unreadable = |WrongField(name)| format!("its {name} is missing or of the wrong type");
        let request = &Payload::read(payload.cursor()).map_err(unreadable)?.request;
        let object = request.object.as_ref().ok_or(WrongField("object")).map_err(unreadable)?;
        let write = Write { request, object, old: None };
        let (workload, lookups) = (Workload::new(&write), Lookups::new(cluster));

        let mut trial = LabelTrial::default();
        for section in &self.0 {
            let Some(outcome) = super::check(&workload, section, &lookups, false) else { continue };
            trial.awaits_replacement |= !outcome.additions.is_empty();
            for keyed in outcome.findings.places.keys() {
                let (key, fault) = (keyed.key.clone(), fault(&outcome, keyed));
                trial.findings.push(LabelFinding { field: section.field, key, fault });
            }
        }
        Ok(trial)
    }
}

fn fault(outcome: &Outcome, keyed: &Keyed) -> LabelFault {
    match &keyed.finding.problem {
        Problem::Missing | Problem::NeverHad | Problem::NotPatched | Problem::NotCopied => {
            let rule = keyed.rule.and_then(|position| outcome.settings.rules().nth(position));
            rule.map_or(LabelFault::Missing(Vec::new()), |rule| missing(outcome, rule))
        }
        Problem::Unknown => LabelFault::Unchecked,
        Problem::Invalid { value, cure } => LabelFault::Wrong(format!("is {value}; {cure}")),
        Problem::Mismatch { value, expected, .. } => {
            LabelFault::Wrong(format!("is {value}; use {}, as its source has", quoted(expected)))
        }
        Problem::Changed { value } => LabelFault::Wrong(format!("must stay {value}")),
        Problem::Denied => LabelFault::Wrong("is denied; remove it".to_owned()),
        Problem::NotAString => LabelFault::Wrong("is not a string; quote it".to_owned()),
    }
}

fn missing(outcome: &Outcome, rule: &Rule) -> LabelFault {
    let sources = outcome.sources.of(rule);
    let failures = outcome.sources.owners.failures();
    if sources.iter().any(|source| source.origin.is_owners())
        && let Some(name) = failures.iter().find_map(|(_, failure)| Failure::integration(failure))
    {
        return LabelFault::NeedsIntegration(name);
    }
    LabelFault::Missing(sources.iter().filter_map(|source| named(source, rule)).collect())
}

fn named(source: &Source, rule: &Rule) -> Option<LabelSource> {
    let (field, key) = (source.field.unwrap_or(rule.field), source.key_for(&rule.key).to_owned());
    match source.origin {
        Origin::Owner => Some(LabelSource::Owner(field, key)),
        Origin::Namespace => Some(LabelSource::Namespace(field, key)),
        Origin::OwnerName => None,
    }
}
