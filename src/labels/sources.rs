//! Where a missing label can come from: `owners → namespace → default`, fetched only as needed.

use std::{borrow::Cow, cell::RefCell};

use k8s_openapi::{
    Resource, api::core::v1::Namespace, apimachinery::pkg::apis::meta::v1::OwnerReference,
};

use crate::{
    cluster::{Failure, Lookups, ObjectId},
    json::Json,
    settings::{Labels, Rule, Source},
    workload::{self, Workload},
};

const MAX_HOPS: usize = 8;

pub enum Supply {
    Value(String),
    Nothing,
    /// A source could not be read just now, so a later one or the default might be the wrong value.
    Unknown,
}

pub struct Sources<'a> {
    workload: &'a Workload<'a>,
    order: &'a [Source],
    lookups: &'a Lookups<'a>,
    owners: RefCell<Owners>,
    failures: RefCell<Vec<(ObjectId, Failure)>>,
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
            order: &settings.inherit,
            lookups,
            owners: RefCell::default(),
            failures: RefCell::default(),
        }
    }

    /// `nearer` holds the label's values on owners that do not exist yet, nearest first.
    pub fn supply(&self, rule: &Rule, nearer: &[Cow<str>]) -> Supply {
        // An inherited default would hide a real value further up.
        let is_usable =
            |value: &str| rule.violation(value).is_none() && rule.default.as_deref() != Some(value);
        let usable = |metadata: &Json| {
            let value = metadata.get("labels")?.get_str(&rule.key)?;
            is_usable(&value).then(|| value.into_owned())
        };
        for source in self.order {
            let outcome = match source {
                Source::Owner => match nearer.iter().find(|value| is_usable(value)) {
                    Some(value) => Ok(value.to_string()),
                    None => self.search_owners(&usable),
                },
                Source::Namespace => {
                    self.namespace().and_then(|found| usable(&found).ok_or(End::Settled))
                }
            };
            match outcome {
                Ok(value) => return Supply::Value(value),
                Err(End::Outage) => return Supply::Unknown,
                Err(End::Settled) => {}
            }
        }
        rule.default.clone().map_or(Supply::Nothing, Supply::Value)
    }

    pub fn walk_all_owners(&self) {
        if self.order.contains(&Source::Owner) {
            self.search_owners(&|_| None).ok();
        }
    }

    pub fn met_owner_being_deleted(&self) -> bool {
        let owners = self.owners.borrow();
        owners.found.iter().any(|owner| owner.get_str("deletionTimestamp").is_some())
    }

    pub fn failures(&self) -> Vec<(ObjectId, Failure)> {
        self.failures.borrow().clone()
    }

    /// The namespace that could be labelled, if the object is in one.
    pub fn namespace_name(&self) -> Option<&str> {
        Some(self.workload.write.namespace()).filter(|name| !name.is_empty())
    }

    fn namespace(&self) -> Result<Json, End> {
        let name = self.namespace_name().ok_or(End::Settled)?;
        let id = ObjectId::new(Namespace::API_VERSION, Namespace::KIND, "", name);
        self.metadata(&id, self.lookups.get(&id))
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
            Some(last) => last.get("ownerReferences").and_then(workload::owner_among),
        };
        let OwnerReference { api_version, kind, name, uid, .. } = reference.ok_or(End::Settled)?;
        let has_uid = |metadata: &Json| metadata.get_str("uid").as_deref() == Some(&uid);
        if found.len() == MAX_HOPS
            || *write.object.metadata.uid == *uid
            || found.iter().any(has_uid)
        {
            return Err(End::Settled);
        }
        let id = ObjectId::new(&api_version, &kind, write.namespace(), &name);
        let mut owner = self.metadata(&id, self.lookups.get(&id))?;
        if !has_uid(&owner) {
            owner = self.metadata(&id, self.lookups.get_uncached(&id))?;
        }
        // Another object of the same name means that the owner is gone.
        has_uid(&owner).then_some(owner).ok_or(End::Settled)
    }

    fn metadata(&self, id: &ObjectId, lookup: Result<Option<Json>, Failure>) -> Result<Json, End> {
        let object = lookup.map_err(|failure| {
            let end = if failure.may_pass() { End::Outage } else { End::Settled };
            let mut failures = self.failures.borrow_mut();
            if failures.iter().all(|(known, _)| known != id) {
                failures.push((id.clone(), failure));
            }
            end
        })?;
        object.and_then(|object| object.get("metadata").cloned()).ok_or(End::Settled)
    }
}
