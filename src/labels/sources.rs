//! Where a label's value can come from: the object's owners and its namespace, fetched as needed.

use std::cell::{Ref, RefCell};

use k8s_openapi::{Resource, api::core::v1::Namespace};

use json::Json;

use super::label_set::FutureOwners;
use crate::{
    cluster::{Detail, Failure, Lookups, ObjectId},
    settings::{Labels, Origin, Rule, Source},
    workload::{Owner, Workload},
};

const MAX_HOPS: usize = 8;

pub enum Supply<'a> {
    Found(String, &'a Source),
    Nothing,
    /// A source could not be read just now, so a later one or the default might be the wrong value.
    Unknown,
}

/// A source's text that breaks the rule for a label.
pub struct PassedOver {
    pub label: String,
    pub source: Source,
    pub text: String,
}

pub struct Sources<'a> {
    workload: &'a Workload<'a>,
    inherit: &'a [Source],
    lookups: &'a Lookups<'a>,
    owners: RefCell<Owners>,
    failures: RefCell<Vec<(ObjectId, Failure)>>,
    passed_over: RefCell<Vec<PassedOver>>,
}

/// As much of the owner chain as has been needed.
#[derive(Default)]
struct Owners {
    /// Each owner's metadata, nearest first.
    found: Vec<Json>,
    end: Option<End>,
}

/// Why there is nothing more to read.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Settled,
    Outage,
}

impl<'a> Sources<'a> {
    pub fn new(workload: &'a Workload<'a>, settings: &'a Labels, lookups: &'a Lookups<'a>) -> Self {
        Self {
            workload,
            inherit: &settings.inherit,
            lookups,
            owners: RefCell::default(),
            failures: RefCell::default(),
            passed_over: RefCell::default(),
        }
    }

    /// A rule's sources, in the order to try.
    pub fn of<'r>(&'r self, rule: &'r Rule) -> &'r [Source] {
        rule.from.as_deref().unwrap_or(self.inherit)
    }

    pub fn supply<'r>(&'r self, rule: &'r Rule, nearer: FutureOwners) -> Supply<'r> {
        for source in self.of(rule) {
            let key = source.key_for(&rule.key);
            let field = match source.origin {
                Origin::NamespaceAnnotation => "annotations",
                Origin::OwnerLabel | Origin::NamespaceLabel => "labels",
            };
            let read =
                |metadata: &Json| self.usable(&metadata.get(field)?.get_str(key)?, rule, source);
            let found = match source.origin {
                Origin::OwnerLabel => (nearer.values(key))
                    .find_map(|text| self.usable(&text, rule, source))
                    .map_or_else(|| self.search_owners(&read), Ok),
                Origin::NamespaceLabel | Origin::NamespaceAnnotation => {
                    self.namespace().and_then(|metadata| read(&metadata).ok_or(End::Settled))
                }
            };
            match found {
                Ok(value) => return Supply::Found(value, source),
                Err(End::Outage) => return Supply::Unknown,
                Err(End::Settled) => {}
            }
        }
        Supply::Nothing
    }

    pub fn has_owner_being_deleted(&self) -> bool {
        self.search_owners(&|owner| Some(owner.get_str("deletionTimestamp")?.into_owned())).is_ok()
    }

    pub fn failures(&self) -> Ref<'_, Vec<(ObjectId, Failure)>> {
        self.failures.borrow()
    }

    /// The first of each source, for each label.
    pub fn passed_over(&self) -> Ref<'_, Vec<PassedOver>> {
        self.passed_over.borrow()
    }

    fn usable(&self, text: &str, rule: &Rule, source: &Source) -> Option<String> {
        if rule.violation(text).is_none() {
            return rule.may_inherit(text).then(|| text.to_owned());
        }
        let mut noted = self.passed_over.borrow_mut();
        if !noted.iter().any(|noted| noted.label == rule.key && noted.source == *source) {
            let (label, source, text) = (rule.key.clone(), source.clone(), text.to_owned());
            noted.push(PassedOver { label, source, text });
        }
        None
    }

    fn namespace(&self) -> Result<Json, End> {
        let name = self.workload.write.namespace();
        self.metadata(ObjectId::new(Namespace::API_VERSION, Namespace::KIND, "", name))
    }

    fn search_owners(&self, find: &dyn Fn(&Json) -> Option<String>) -> Result<String, End> {
        let mut owners = self.owners.borrow_mut();
        let mut value = owners.found.iter().find_map(find);
        loop {
            match (value, owners.end) {
                (Some(value), _) => return Ok(value),
                (None, Some(end)) => return Err(end),
                (None, None) => value = None,
            }
            match self.next_owner(&owners.found) {
                Ok(owner) => {
                    value = find(&owner);
                    owners.found.push(owner);
                }
                Err(end) => owners.end = Some(end),
            }
        }
    }

    fn next_owner(&self, found: &[Json]) -> Result<Json, End> {
        let write = self.workload.write;
        let reference = match found.last() {
            None => self.workload.owner(),
            Some(last) => last.get("ownerReferences").and_then(Owner::among),
        };
        let reference = reference.ok_or(End::Settled)?;
        let uid = reference.uid();
        let has_uid = |metadata: &Json| metadata.get_str("uid").as_deref() == Some(&uid);
        if found.len() == MAX_HOPS
            || *write.object.metadata.uid == *uid
            || found.iter().any(has_uid)
        {
            return Err(End::Settled);
        }
        let owner = self.metadata(reference.id(write.namespace()))?;
        // Another object of the same name means that the owner is gone.
        has_uid(&owner).then_some(owner).ok_or(End::Settled)
    }

    fn metadata(&self, id: ObjectId) -> Result<Json, End> {
        let object = self.lookups.get(&id, Detail::Metadata).map_err(|failure| {
            let end = if failure.may_pass() { End::Outage } else { End::Settled };
            let mut failures = self.failures.borrow_mut();
            if failures.iter().all(|(known, _)| *known != id) {
                failures.push((id, failure));
            }
            end
        })?;
        object.and_then(|object| object.get("metadata").cloned()).ok_or(End::Settled)
    }
}
