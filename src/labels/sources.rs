//! The value that a rule's sources give for a label.

use std::cell::{Ref, RefCell};

use json::{Json, Set};

use super::{
    label_set::FutureOwners,
    owners::{End, Owners},
};
use crate::{
    cluster::Lookups,
    settings::{Labels, Origin, Rule, Source},
    workload::Workload,
};

pub enum Supply<'a> {
    Found(String, &'a Source),
    /// The name of a workload that has `generateName`, which admission does not know yet.
    Later,
    Nothing,
    /// A source could not be read just now, so a later one or the default might be the wrong value.
    Unknown,
}

/// A source's text that breaks the rule for a label.
pub struct PassedOver {
    pub label: String,
    pub source: Source,
    pub text: String,
    pub cure: String,
}

pub struct Sources<'a> {
    workload: &'a Workload<'a>,
    settings: &'a Labels,
    pub owners: Owners<'a>,
    passed_over: RefCell<Vec<PassedOver>>,
}

impl Supply<'_> {
    pub fn is(&self, value: &str) -> bool {
        matches!(self, Self::Found(found, _) if found == value)
    }
}

impl<'a> Sources<'a> {
    pub fn new(workload: &'a Workload<'a>, settings: &'a Labels, lookups: &'a Lookups<'a>) -> Self {
        let owners = Owners::new(workload, lookups);
        Self { workload, settings, owners, passed_over: RefCell::default() }
    }

    /// A rule's sources, in the order to try.
    pub fn of<'r>(&'r self, rule: &'r Rule) -> &'r [Source] {
        rule.from.as_deref().unwrap_or(&self.settings.inherit)
    }

    /// The first value for `label` that the rule allows. `nearer` come before any stored owner.
    pub fn supply<'r>(&'r self, rule: &'r Rule, label: &str, nearer: FutureOwners) -> Supply<'r> {
        for source in self.of(rule) {
            let (field, key) = (source.field.unwrap_or(rule.field), source.key_for(label));
            let usable = |text: &str| self.usable(text, rule, label, source);
            let mut read = |metadata: &Json| usable(&metadata.get(field.name())?.get_str(key)?);
            let found = match source.origin {
                Origin::Owner => match nearer.values(field, key).find_map(|text| usable(&text)) {
                    Some(value) => Ok(value),
                    None => self.owners.search(&mut read),
                },
                Origin::Namespace => {
                    self.owners.namespace().and_then(|metadata| read(&metadata).ok_or(End::Settled))
                }
                Origin::OwnerName if self.is_topmost_workload() => {
                    let metadata = &self.workload.write.object.metadata;
                    if !metadata.generate_name.is_empty() {
                        return Supply::Later;
                    }
                    usable(&metadata.name).ok_or(End::Settled)
                }
                Origin::OwnerName => {
                    self.owners.topmost_name().and_then(|name| usable(&name).ok_or(End::Settled))
                }
            };
            match found {
                Ok(value) => return Supply::Found(value, source),
                Err(End::Outage) => return Supply::Unknown,
                Err(End::Settled | End::Refused) => {}
            }
        }
        Supply::Nothing
    }

    /// The keys of a rule's sources that its glob matches.
    pub fn keys_on_offer(&self, rule: &Rule) -> Vec<String> {
        let mut keys = Set::default();
        let mut collect = |metadata: &Json| {
            let pairs = metadata.get(rule.field.name()).into_iter().flat_map(Json::fields);
            for (key, _) in pairs.filter(|(key, _)| rule.is_for(key)) {
                keys.insert((**key).to_owned());
            }
            None
        };
        for source in self.of(rule) {
            // What could not be read is among the owners' failures, and is told from there.
            if source.origin == Origin::Owner {
                self.owners.search(&mut collect).ok();
            } else if let Ok(namespace) = self.owners.namespace() {
                collect(&namespace);
            }
        }
        Vec::from_iter(keys)
    }

    /// Whether the namespace has a rule's `namespaceLabels`. `None` if it could not be read.
    pub fn namespace_meets(&self, rule: &Rule) -> Option<bool> {
        let write = self.workload.write;
        if rule.namespace_labels.is_empty() {
            return Some(true);
        }
        if write.is_core("Namespace") {
            return Some(rule.accepts_namespace(&|key| write.object.metadata.labels.get(key)));
        }
        match self.owners.namespace() {
            Ok(metadata) => {
                Some(rule.accepts_namespace(&|key| metadata.get("labels")?.get_str(key)))
            }
            Err(End::Settled) => Some(false),
            Err(End::Outage | End::Refused) => None,
        }
    }

    /// Whether this is an update that gives a Namespace the `namespaceLabels` of a rule that applies.
    pub fn namespace_comes_under(&self, rule: &Rule) -> bool {
        let write = self.workload.write;
        write.is_core("Namespace")
            && write
                .old
                .is_some_and(|old| !rule.accepts_namespace(&|key| old.metadata.labels.get(key)))
    }

    pub fn has_owner_being_deleted(&self) -> bool {
        self.owners
            .search(&mut |owner| Some(owner.get_str("deletionTimestamp")?.into_owned()))
            .is_ok()
    }

    /// The first of each source, for each label.
    pub fn passed_over(&self) -> Ref<'_, Vec<PassedOver>> {
        self.passed_over.borrow()
    }

    /// A workload without an owner is the topmost owner of its Pods, and is named as they are.
    fn is_topmost_workload(&self) -> bool {
        self.workload.owner().is_none() && self.workload.templates(self.settings.field).makes_pods()
    }

    fn usable(&self, text: &str, rule: &Rule, label: &str, source: &Source) -> Option<String> {
        let Some(violation) = rule.violation(text) else {
            return Some(text.to_owned()).filter(|text| !rule.is_default(text));
        };
        let mut noted = self.passed_over.borrow_mut();
        if !noted.iter().any(|noted| noted.label == label && noted.source == *source) {
            noted.push(PassedOver {
                label: label.to_owned(),
                source: source.clone(),
                text: text.to_owned(),
                cure: violation.cure(),
            });
        }
        None
    }
}
