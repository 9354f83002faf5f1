//! The label rules, tried on a stored object as if it were created now. The plugin sums up the
//! findings, so they stay data here.

use json::Json;

use super::{Outcome, findings::Problem};
use crate::{
    cluster::{Cluster, Lookups},
    request::{Payload, WrongField},
    settings::{Labels, Origin, Settings, Source},
    workload::Workload,
    write::Write,
};

/// The setting `labels`.
pub struct LabelRules(Labels);

/// A label of an object, or of the Pods that it makes, which breaks a rule.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelFinding {
    /// The label's key.
    pub key: String,
    /// What is wrong with it.
    pub fault: LabelFault,
}

/// How a label breaks its rule.
#[derive(Clone, Debug, PartialEq)]
pub enum LabelFault {
    /// It is required, and none of these sources has it.
    Missing(Vec<LabelSource>),
    /// It has to be changed where it is written, for this reason.
    Wrong(String),
    /// One of its sources could not be read.
    Unchecked,
}

/// A place that a label is inherited from, with the key that it has there.
#[derive(Clone, Debug, PartialEq)]
pub enum LabelSource {
    /// A label of the workload, or of any other owner.
    OwnerLabel(String),
    /// A label of the namespace.
    NamespaceLabel(String),
    /// An annotation of the namespace.
    NamespaceAnnotation(String),
}

impl LabelRules {
    /// `None` where the settings have no rule for a label. An error is their first mistake.
    pub fn read(settings: &Json) -> Result<Option<Self>, String> {
        let settings = Settings::read(settings.cursor(), false).map_err(|it| it.to_string())?;
        Ok(settings.labels.map(Self))
    }

    /// What would be wrong with the object even after the policy had added all that it can.
    pub fn try_on(
        &self,
        [group, kind]: [&str; 2],
        object: &Json,
        cluster: &dyn Cluster,
    ) -> Result<Vec<LabelFinding>, String> {
        let (group, kind, object) = (json::quote(group), json::quote(kind), object.text());
        let payload = Json::from_valid(format!(
            r#"{{"request":{{"operation":"CREATE","kind":{{"group":{group},"kind":{kind}}},"object":{object}}}}}"#
        ));
        let unreadable = |WrongField(name)| format!("its {name} is missing or of the wrong type");
        let request = &Payload::read(payload.cursor()).map_err(unreadable)?.request;
        let object = request.object.as_ref().ok_or(WrongField("object")).map_err(unreadable)?;
        let write = Write { request, object, old: None };
        let (workload, lookups) = (Workload::new(&write), Lookups::new(cluster));
        Ok(super::check(&workload, &self.0, &lookups).as_ref().map(findings).unwrap_or_default())
    }
}

fn findings(Outcome { judge, findings, .. }: &Outcome) -> Vec<LabelFinding> {
    let mut all = Vec::new();
    for (key, finding) in findings.places.keys() {
        let sources = judge.rules.get(key).map_or(&[][..], |rule| judge.sources.of(rule));
        let fault = match &finding.problem {
            Problem::Missing | Problem::NeverHad | Problem::NotPatched | Problem::NotCopied => {
                LabelFault::Missing(sources.iter().map(|source| named(source, key)).collect())
            }
            Problem::Unknown => LabelFault::Unchecked,
            Problem::Invalid { value, cure } => LabelFault::Wrong(format!("is {value}; {cure}")),
            Problem::Mismatch { value, expected, .. } => {
                LabelFault::Wrong(format!("is {value}; use \"{expected}\", as its source has"))
            }
            Problem::Denied => LabelFault::Wrong("is denied; remove it".to_owned()),
            Problem::NotAString => LabelFault::Wrong("is not a string; quote it".to_owned()),
        };
        all.push(LabelFinding { key: key.clone(), fault });
    }
    all
}

fn named(source: &Source, label: &str) -> LabelSource {
    let key = source.key_for(label).to_owned();
    match source.origin {
        Origin::OwnerLabel => LabelSource::OwnerLabel(key),
        Origin::NamespaceLabel => LabelSource::NamespaceLabel(key),
        Origin::NamespaceAnnotation => LabelSource::NamespaceAnnotation(key),
    }
}
