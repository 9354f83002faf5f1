//! The owners and namespaces that labels are inherited from, each fetched once.

use std::{cell::RefCell, collections::BTreeMap};

use json::Json;
use operator_guard::{Access, Decision, ObjectQuery};

use crate::cluster::{Cluster, Detail, Kind, Object, ObjectName};

/// It has no labels to give and no owner, as an object that is gone has none.
const NO_SOURCE: &str = r#"{"metadata":{}}"#;

/// Owners can name each other in a circle.
const MAX_HOPS: usize = 8;

/// Answers the rules' look-ups as the policy server would.
pub struct Lineage<'a> {
    cluster: &'a Cluster,
    owner_kinds: &'a [Kind],
    namespaces: &'a BTreeMap<String, Object>,
    owners: RefCell<BTreeMap<ObjectName, Option<Object>>>,
    /// The first for each kind.
    failures: RefCell<BTreeMap<String, anyhow::Error>>,
}

impl<'a> Lineage<'a> {
    /// Only owners of the `owner_kinds` are read.
    pub fn new(
        cluster: &'a Cluster,
        owner_kinds: &'a [Kind],
        namespaces: &'a BTreeMap<String, Object>,
    ) -> Self {
        Self {
            cluster,
            owner_kinds,
            namespaces,
            owners: RefCell::default(),
            failures: RefCell::default(),
        }
    }

    /// What somebody applied: the last of the object's controllers that can be read.
    pub fn root_of(&self, object: &Object) -> ObjectName {
        let controller = |owned: &Object| {
            let owner = owned.controller()?;
            let (api_version, kind) = (owner.get_str("apiVersion")?, owner.get_str("kind")?);
            self.owner(&api_version, &kind, &owned.name.namespace, &owner.get_str("name")?).ok()?
        };
        let chain = std::iter::successors(controller(object), controller);
        chain.take(MAX_HOPS).last().map_or_else(|| object.name.clone(), |root| root.name)
    }

    /// Why owners could not be read, by their kind.
    pub fn failures(self) -> BTreeMap<String, anyhow::Error> {
        self.failures.into_inner()
    }

    fn kind(&self, api_version: &str, name: &str) -> Option<&Kind> {
        self.owner_kinds.iter().find(|kind| kind.name == name && kind.api_version() == api_version)
    }

    fn owner(
        &self,
        api_version: &str,
        kind: &str,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Object>, String> {
        let Some(kind) = self.kind(api_version, kind) else { return Ok(None) };
        let name = ObjectName::new(kind.clone(), namespace, name);
        if let Some(known) = self.owners.borrow().get(&name) {
            return Ok(known.clone());
        }
        let owner = self.cluster.find(&name, Detail::Metadata).map_err(|error| {
            self.failures.borrow_mut().entry(kind.plural()).or_insert(error);
            format!("cannot read {name}")
        })?;
        let owner = owner.map(without_bulk);
        self.owners.borrow_mut().insert(name, owner.clone());
        Ok(owner)
    }
}

/// These are most of an owner's metadata, and a cluster can have many owners.
fn without_bulk(Object { name, mut json }: Object) -> Object {
    json.set_at(&["metadata", "managedFields"], None);
    json.set_at(&["metadata", "annotations", guard::LAST_APPLIED], None);
    Object { name, json: Json::from_valid(json.text()) }
}

impl operator_guard::Cluster for Lineage<'_> {
    fn get(&self, query: &ObjectQuery) -> Result<String, String> {
        let source = match (query.api_version, query.kind) {
            ("v1", "Namespace") => self.namespaces.get(query.name).cloned(),
            // These are the engine's words, from which the rules tell what the chart's values lack.
            (api_version, kind) if self.kind(api_version, kind).is_none() => {
                return Err(format!(
                    "has not been granted access to Kubernetes {api_version}/{kind}"
                ));
            }
            (api_version, kind) => {
                self.owner(api_version, kind, query.namespace.unwrap_or_default(), query.name)?
            }
        };
        Ok(source.map_or(NO_SOURCE.to_owned(), |source| source.json.text().into_owned()))
    }

    fn can_i(&self, _: &Access) -> Result<Decision, String> {
        Err("no label rule asks what a user may do".to_owned())
    }
}
