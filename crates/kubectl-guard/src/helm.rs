//! Helm's records of its releases, which are Secrets that hold `base64(gzip(JSON))`.

use std::{cell::RefCell, collections::HashMap, io, rc::Rc};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    cluster::{Detail, Object, ObjectName, Query},
    files::{self, Manifest},
    session::Session,
};

pub const MANAGER: &str = "helm";
pub const NAME_ANNOTATION: &str = "meta.helm.sh/release-name";
pub const NAMESPACE_ANNOTATION: &str = "meta.helm.sh/release-namespace";

/// Reads each release once.
pub struct Releases<'a> {
    session: &'a Session<'a>,
    known: RefCell<HashMap<ReleaseName, Option<Rc<Release>>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ReleaseName {
    pub namespace: String,
    pub name: String,
}

pub struct Release {
    pub name: ReleaseName,
    pub manifests: Vec<Manifest>,
    /// The values that its user gave.
    pub values: Value,
    /// Helm 4 goes on patching a release that Helm 3 installed, and applies any other.
    pub is_applied: bool,
}

#[derive(Deserialize)]
struct Stored {
    #[serde(default)]
    manifest: String,
    #[serde(default)]
    config: Value,
    #[serde(default)]
    apply_method: String,
}

impl ReleaseName {
    pub fn of(object: &Object) -> Option<Self> {
        let [namespace, name] =
            [NAMESPACE_ANNOTATION, NAME_ANNOTATION].map(|it| object.annotation(it));
        Some(Self { namespace: namespace?.into(), name: name?.into() })
    }
}

impl Release {
    pub fn manifest_of(&self, object: &ObjectName) -> Option<&Manifest> {
        let is_at_home = !object.kind.is_namespaced || object.namespace == self.name.namespace;
        self.manifests
            .iter()
            .find(|it| it.describes(object) && (is_at_home || it.namespace.is_some()))
    }
}

impl<'a> Releases<'a> {
    pub fn new(session: &'a Session<'a>) -> Self {
        Self { session, known: RefCell::default() }
    }

    /// The release that the object says it belongs to, unless Helm has no record of it.
    pub fn of(&self, object: &Object) -> Result<Option<Rc<Release>>> {
        ReleaseName::of(object).map_or(Ok(None), |name| self.named(&name))
    }

    pub fn named(&self, name: &ReleaseName) -> Result<Option<Rc<Release>>> {
        if let Some(known) = self.known.borrow().get(name) {
            return Ok(known.clone());
        }
        let release = self.fetch(name).with_context(|| {
            format!("cannot read the Helm release {} in {}", name.name, name.namespace)
        })?;
        self.known.borrow_mut().insert(name.clone(), release.clone());
        Ok(release)
    }

    /// The deployed releases in the namespaces that the command is about.
    pub fn names(&self) -> Result<Vec<ReleaseName>> {
        let records = self.records(self.session.scope(), "owner=helm,status=deployed")?;
        let name = |it: &Object| {
            Some(ReleaseName {
                namespace: it.name.namespace.clone(),
                name: it.label("name")?.into(),
            })
        };
        Ok(records.iter().filter_map(name).collect())
    }

    fn records(&self, namespace: Option<&str>, labels: &str) -> Result<Vec<Object>> {
        let cluster = &self.session.cluster;
        let kind = &cluster.kinds.typed("secrets")?;
        cluster.list_all(Query { kind, namespace, labels, detail: Detail::Metadata })
    }

    /// The revision that an upgrade starts from: the deployed one, or else the last.
    fn fetch(&self, name: &ReleaseName) -> Result<Option<Rc<Release>>> {
        let mut records = self.records(Some(&name.namespace), "owner=helm")?;
        records.retain(|it| it.label("name").as_deref() == Some(&name.name));
        let rank = |it: &&Object| {
            let revision = it.label("version").and_then(|it| it.parse::<u64>().ok());
            (it.label("status").as_deref() == Some("deployed"), revision)
        };
        let Some(record) = records.iter().max_by_key(rank) else { return Ok(None) };
        let record = self.session.cluster.get(&record.name)?;
        let Stored { manifest, config, apply_method } = unpack(&record)?;
        Ok(Some(Rc::new(Release {
            name: name.clone(),
            manifests: files::parse(&manifest, Manifest::read)?,
            values: config,
            is_applied: apply_method == "ssa",
        })))
    }
}

fn unpack(record: &Object) -> Result<Stored> {
    let data = record.text_at(&["data", "release"]).context("its Secret has no key `release`")?;
    // A Secret's own encoding lies around Helm's.
    let packed = BASE64_STANDARD.decode(BASE64_STANDARD.decode(&*data)?)?;
    Ok(serde_json::from_str(&io::read_to_string(GzDecoder::new(packed.as_slice()))?)?)
}
