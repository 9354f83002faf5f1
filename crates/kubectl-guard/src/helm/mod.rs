//! Finding Helm's record of a release. Each revision is a Secret, whose labels say which it is.

mod revision;

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
};

use anyhow::{Context, Result, anyhow};

pub use self::revision::Revision;
use crate::{
    cluster::{Detail, Object, ObjectName, Query},
    session::Session,
};

/// The field manager of Helm's own program.
pub const MANAGER: &str = "helm";
/// The annotation in which Helm names an object's release.
pub const NAME_ANNOTATION: &str = "meta.helm.sh/release-name";
/// The annotation in which Helm names the namespace of an object's release.
pub const NAMESPACE_ANNOTATION: &str = "meta.helm.sh/release-namespace";

/// Flux stores a release beside its HelmRelease, unless that names yet another namespace.
pub const FLUX_NAMESPACE_LABEL: &str = "helm.toolkit.fluxcd.io/namespace";

/// What listing one namespace gave. An error is its message.
type Listing = Result<Rc<Catalogue>, String>;

/// Holds only the release that was asked for last, so callers go through objects release by release.
pub struct Releases<'a> {
    session: &'a Session<'a>,
    /// By the namespace that was listed, where `None` is all.
    catalogues: RefCell<HashMap<Option<String>, Listing>>,
    latest: RefCell<Option<Rc<Release>>>,
    /// The places of the releases that have been fetched.
    fetched: RefCell<HashSet<ReleaseName>>,
    /// A release unpacks to megabytes, and fresh memory for each is slow to come by.
    buffer: RefCell<Vec<u8>>,
}

/// The revisions of each release, oldest first, by the place where they are stored.
type Catalogue = BTreeMap<ReleaseName, Vec<Listed>>;

struct Listed {
    secret: ObjectName,
    number: u64,
    status: String,
}

/// A release, by the namespace that it was installed into or by the one that stores it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ReleaseName {
    pub namespace: String,
    pub name: String,
}

/// What Helm has shipped under one name.
pub struct Release {
    pub name: ReleaseName,
    /// What an upgrade starts from: the deployed revision, or else the last.
    pub current: Revision,
    /// The failed and pending revisions beside it, each of which may have been written in part.
    pub attempts: Vec<Revision>,
    /// Whether `current` was written in full.
    pub is_deployed: bool,
    /// Whether Helm takes an install, upgrade or rollback to be under way.
    pub is_pending: bool,
}

impl ReleaseName {
    /// The release that the object says it belongs to.
    pub fn of(object: &Object) -> Option<Self> {
        Some(Self {
            namespace: object.annotation(NAMESPACE_ANNOTATION)?.into(),
            name: object.annotation(NAME_ANNOTATION)?.into(),
        })
    }
}

impl Release {
    /// The current revision, and then the attempts.
    pub fn revisions(&self) -> impl Iterator<Item = &Revision> {
        [&self.current].into_iter().chain(&self.attempts)
    }
}

impl<'a> Releases<'a> {
    /// Nothing is read until a release is asked for.
    pub fn new(session: &'a Session<'a>) -> Self {
        Self {
            session,
            catalogues: RefCell::default(),
            latest: RefCell::default(),
            fetched: RefCell::default(),
            buffer: RefCell::default(),
        }
    }

    /// The release that the object says it belongs to, unless Helm has no record of it.
    pub fn of(&self, object: &Object) -> Result<Option<Rc<Release>>> {
        let Some(name) = ReleaseName::of(object) else { return Ok(None) };
        if let Some(latest) = self.latest.borrow().as_ref().filter(|latest| latest.name == name) {
            return Ok(Some(latest.clone()));
        }
        let flux_namespace = object.label(FLUX_NAMESPACE_LABEL);
        for namespace in flux_namespace.as_deref().into_iter().chain([name.namespace.as_str()]) {
            let catalogue = self.catalogue(Some(namespace))?;
            let place = ReleaseName { namespace: namespace.to_owned(), name: name.name.clone() };
            if let Some(release) = self.fetch(&catalogue, &place)?
                && release.name == name
            {
                return Ok(Some(release));
            }
        }
        if flux_namespace.is_some() {
            let catalogue = self.catalogue(None)?;
            for place in catalogue.keys().filter(|place| place.name == name.name) {
                if let Some(release) = self.fetch(&catalogue, place)?
                    && release.name == name
                {
                    return Ok(Some(release));
                }
            }
        }
        Ok(None)
    }

    /// Gives `work` each release in the command's namespaces that has not been asked for yet.
    pub fn visit_the_rest(&self, work: &mut dyn FnMut(&Release)) -> Result<()> {
        let catalogue = self.catalogue(self.session.scope())?;
        for place in catalogue.keys() {
            if self.fetched.borrow().contains(place) {
                continue;
            }
            match self.fetch(&catalogue, place) {
                Ok(Some(release)) => work(&release),
                Ok(None) => {}
                Err(error) => self.session.console.leave_out(&"a base", error),
            }
        }
        Ok(())
    }

    fn catalogue(&self, namespace: Option<&str>) -> Result<Rc<Catalogue>> {
        let namespace = namespace.filter(|_| !self.session.options.all_namespaces);
        let mut catalogues = self.catalogues.borrow_mut();
        let listed = catalogues.entry(namespace.map(String::from)).or_insert_with(|| {
            self.list(namespace).map(Rc::new).map_err(|error| format!("{error:#}"))
        });
        listed.clone().map_err(|cause| anyhow!("cannot read Helm's releases: {cause}"))
    }

    fn list(&self, namespace: Option<&str>) -> Result<Catalogue> {
        let cluster = &self.session.cluster;
        let kind = &cluster.kinds.typed("secrets")?;
        // Most revisions are history, which no upgrade starts from.
        let labels = "owner=helm,status notin (superseded,uninstalled)";
        let mut catalogue = Catalogue::new();
        cluster.list(Query { kind, namespace, labels, detail: Detail::Metadata }, &mut |page| {
            for secret in page {
                let label = |key| secret.label(key).unwrap_or_default().into_owned();
                let place =
                    ReleaseName { namespace: secret.name.namespace.clone(), name: label("name") };
                catalogue.entry(place).or_default().push(Listed {
                    secret: secret.name.clone(),
                    number: label("version").parse().unwrap_or_default(),
                    status: label("status"),
                });
            }
            Ok(())
        })?;
        for revisions in catalogue.values_mut() {
            revisions.sort_by_key(|revision| revision.number);
        }
        Ok(catalogue)
    }

    fn fetch(&self, catalogue: &Catalogue, place: &ReleaseName) -> Result<Option<Rc<Release>>> {
        let Some(listed) = catalogue.get(place) else { return Ok(None) };
        self.fetched.borrow_mut().insert(place.clone());
        self.latest.take();

        let deployed = listed.iter().rposition(|revision| revision.status == "deployed");
        let mut revisions = Vec::new();
        for Listed { secret, .. } in listed.iter().skip(deployed.unwrap_or_default()) {
            let secret = self.session.cluster.get(secret);
            let revision =
                secret.and_then(|secret| Revision::unpack(&secret, &mut self.buffer.borrow_mut()));
            revisions.push(revision.with_context(|| {
                format!("cannot read the Helm release {} in {}", place.name, place.namespace)
            })?);
        }
        if deployed.is_none() {
            revisions.reverse();
        }
        let mut revisions = revisions.into_iter();
        let Some(current) = revisions.next() else { return Ok(None) };
        let release = Rc::new(Release {
            name: ReleaseName { namespace: current.namespace.clone(), name: place.name.clone() },
            current,
            attempts: revisions.collect(),
            is_deployed: deployed.is_some(),
            is_pending: listed.last().is_some_and(|last| last.status.starts_with("pending")),
        });
        self.latest.replace(Some(release.clone()));
        Ok(Some(release))
    }
}
