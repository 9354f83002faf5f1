//! An object's owners and its namespace, fetched as far as they are needed.

use std::cell::{Ref, RefCell};

use json::Json;

use crate::{
    cluster::{Detail, Failure, Lookups, ObjectId},
    workload::{CLAIM, Owner, Workload},
};

const MAX_HOPS: usize = 8;

/// Why there is nothing more to read.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Settled,
    /// A look-up failed in a way that may pass.
    Outage,
    /// The policy may not read it, or the cluster lacks its kind.
    Refused,
}

pub struct Owners<'a> {
    workload: &'a Workload<'a>,
    lookups: &'a Lookups<'a>,
    chain: RefCell<Chain>,
    failures: RefCell<Vec<(ObjectId, Failure)>>,
}

#[derive(Default)]
struct Chain {
    /// Each owner's metadata, nearest first.
    found: Vec<Json>,
    /// The name of the furthest owner, which is known even if that cannot be read.
    last_name: Option<String>,
    end: Option<End>,
}

impl<'a> Owners<'a> {
    pub fn new(workload: &'a Workload<'a>, lookups: &'a Lookups<'a>) -> Self {
        Self { workload, lookups, chain: RefCell::default(), failures: RefCell::default() }
    }

    /// What could not be read, and why.
    pub fn failures(&self) -> Ref<'_, Vec<(ObjectId, Failure)>> {
        self.failures.borrow()
    }

    /// The namespace's metadata.
    pub fn namespace(&self) -> Result<Json, End> {
        let id = ObjectId::new("v1", "Namespace", "", self.workload.write.namespace());
        self.metadata(&id, &id)
    }

    /// The first result of `find` on the owners' metadata, from the nearest up.
    pub fn search(&self, find: &mut dyn FnMut(&Json) -> Option<String>) -> Result<String, End> {
        let chain = &mut *self.chain.borrow_mut();
        let mut value = chain.found.iter().find_map(&mut *find);
        loop {
            if let Some(value) = value {
                return Ok(value);
            }
            if let Some(end) = chain.end {
                return Err(end);
            }
            match self.next_owner(chain) {
                Ok(owner) => {
                    value = find(&owner);
                    chain.found.push(owner);
                }
                Err(end) => chain.end = Some(end),
            }
        }
    }

    /// The name of the topmost owner.
    pub fn topmost_name(&self) -> Result<String, End> {
        match self.search(&mut |_| None) {
            Err(End::Outage) => Err(End::Outage),
            _ => self.chain.borrow().last_name.clone().ok_or(End::Settled),
        }
    }

    fn next_owner(&self, chain: &mut Chain) -> Result<Json, End> {
        let write = self.workload.write;
        let reference = match chain.found.last() {
            None => self.workload.owner(),
            Some(last) => last.get("ownerReferences").and_then(Owner::among),
        };
        let Some(reference) = reference else {
            return if chain.found.is_empty() {
                self.stateful_set(chain)
            } else {
                Err(End::Settled)
            };
        };
        let uid = reference.uid();
        let has_uid = |metadata: &Json| metadata.get_str("uid").as_deref() == Some(&uid);
        if chain.found.len() == MAX_HOPS
            || *write.object.metadata.uid == *uid
            || chain.found.iter().any(has_uid)
        {
            return Err(End::Settled);
        }
        chain.last_name = Some(reference.name().into_owned());
        let namespace = write.namespace();
        let owner = self.metadata(&reference.id(namespace), &reference.described(namespace))?;
        // Another object of the same name means that the owner is gone.
        if has_uid(&owner) { Ok(owner) } else { Err(End::Settled) }
    }

    /// A StatefulSet's claim has no owner, so that it outlives the set. Its name is
    /// `TEMPLATE-SET-ORDINAL`, where both names may have hyphens, so each cut is tried.
    fn stateful_set(&self, chain: &mut Chain) -> Result<Json, End> {
        let write = self.workload.write;
        let (stem, ordinal) = write.name().rsplit_once('-').ok_or(End::Settled)?;
        let is_sets = write.is_core(CLAIM)
            && self.workload.is_written_by_kubernetes()
            && ordinal.parse::<u32>().is_ok();
        let mut rest = if is_sets { stem } else { "" };
        while let Some((_, name)) = rest.split_once('-') {
            let id = ObjectId::new("apps/v1", "StatefulSet", write.namespace(), name);
            match self.metadata(&id, &id) {
                Ok(set) => {
                    chain.last_name = Some(name.to_owned());
                    return Ok(set);
                }
                Err(End::Settled) => rest = name,
                Err(end) => return Err(end),
            }
        }
        Err(End::Settled)
    }

    fn metadata(&self, id: &ObjectId, described: &ObjectId) -> Result<Json, End> {
        match self.lookups.get(id, Detail::Metadata) {
            Ok(object) => {
                object.and_then(|found| found.get("metadata").cloned()).ok_or(End::Settled)
            }
            Err(failure) => {
                let end = if failure.may_pass() { End::Outage } else { End::Refused };
                let mut failures = self.failures.borrow_mut();
                if failures.iter().all(|(known, _)| known != described) {
                    failures.push((described.clone(), failure));
                }
                Err(end)
            }
        }
    }
}
