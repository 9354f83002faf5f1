//! The kinds that a cluster serves, by the names that people and manifests give them.

use std::{ops::Deref, rc::Rc};

use anyhow::{Context, Result, ensure};
use kube::core::discovery::v2::{APIGroupDiscovery, APIResourceDiscovery};

use super::transport::{Transport, encoded};

/// In the server's order of preference.
pub struct Kinds(Vec<Kind>);

/// One version of a kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Kind(Rc<Facts>);

/// What discovery says of it.
#[derive(Debug, PartialEq)]
pub struct Facts {
    pub group: String,
    pub version: String,
    /// Such as `Deployment`.
    pub name: String,
    pub is_namespaced: bool,
    plural: String,
    short_names: Vec<String>,
    /// Whether its objects can be listed and patched, unlike a review or a metric.
    is_stored: bool,
}

impl Kinds {
    /// Asks for every group's kinds in two requests.
    pub(super) fn discover(transport: &Transport) -> Result<Self> {
        let client = &transport.client;
        let lists = futures::future::try_join(
            client.list_core_api_versions_aggregated(),
            client.list_api_groups_aggregated(),
        );
        let (core, others) = transport.runtime.block_on(transport.in_time(lists))?;
        let server = &transport.endpoint.server;
        ensure!(!core.items.is_empty(), "{server} is not Kubernetes 1.28 or later");
        Ok(Self(core.items.iter().chain(&others.items).flat_map(kinds_in).collect()))
    }

    /// Takes `deploy`, `deployment`, `Deployment`, `deployments.apps` and `deployments.v1.apps`.
    pub fn typed(&self, typed: &str) -> Result<Kind> {
        let lower = typed.to_lowercase();
        let (name, suffix) = lower.split_once('.').unwrap_or((&lower, ""));
        let in_group = self.0.iter().filter(|kind| {
            let Facts { group, version, .. } = &***kind;
            suffix.is_empty() || suffix == group || suffix == format!("{version}.{group}")
        });
        let is_in_full = |kind: &&Kind| kind.plural == name || kind.name.to_lowercase() == name;
        let is_short = |kind: &&Kind| kind.short_names.iter().any(|short| short == name);
        let found = in_group.clone().find(is_in_full).or_else(|| in_group.clone().find(is_short));
        found.cloned().with_context(|| format!("the server has no kind \"{typed}\""))
    }

    /// The preferred version of every kind whose objects are stored.
    pub fn all_stored(&self) -> Vec<Kind> {
        Kind::each_once(self.0.iter().filter(|kind| kind.is_stored).cloned())
    }

    /// The kind in the version that the server prefers.
    pub fn preferred(&self, group: &str, name: &str) -> Option<Kind> {
        self.0.iter().find(|kind| kind.is(group, name)).cloned()
    }

    /// The kind in this version, if the server has that.
    pub fn exact(&self, api_version: &str, name: &str) -> Option<Kind> {
        self.0.iter().find(|kind| kind.name == name && kind.api_version() == api_version).cloned()
    }
}

fn kinds_in(group: &APIGroupDiscovery) -> impl Iterator<Item = Kind> {
    let name =
        group.metadata.as_ref().and_then(|metadata| metadata.name.as_deref()).unwrap_or_default();
    group.versions.iter().flat_map(move |version| {
        let resources = version.resources.iter();
        resources
            .filter_map(move |resource| Kind::read(name, version.version.as_deref()?, resource))
    })
}

impl Kind {
    fn read(group: &str, version: &str, resource: &APIResourceDiscovery) -> Option<Self> {
        Some(Self(Rc::new(Facts {
            group: group.to_owned(),
            version: version.to_owned(),
            name: resource.response_kind.as_ref()?.kind.clone()?,
            is_namespaced: resource.scope.as_deref() == Some("Namespaced"),
            plural: resource.resource.clone()?,
            short_names: resource.short_names.clone(),
            is_stored: ["list", "patch"]
                .iter()
                .all(|verb| resource.verbs.iter().any(|served| served == verb)),
        })))
    }

    /// The first version of each of the `kinds`, in the order of their names.
    pub fn each_once(kinds: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut kinds = Vec::from_iter(kinds);
        kinds.sort_by_key(Self::singular);
        kinds.dedup_by_key(|kind| kind.singular());
        kinds
    }

    /// Whether it is that kind, in any version.
    pub fn is(&self, group: &str, name: &str) -> bool {
        self.group == group && self.name == name
    }

    /// Whether its values must never be printed.
    pub fn is_secret(&self) -> bool {
        self.is("", "Secret")
    }

    /// Whether it is CustomResourceDefinition.
    pub fn is_definition(&self) -> bool {
        self.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }

    /// As a manifest has it: `apps/v1`.
    pub fn api_version(&self) -> String {
        let Facts { group, version, .. } = &**self;
        if group.is_empty() { version.clone() } else { format!("{group}/{version}") }
    }

    /// As `kubectl get -o name` has it: `deployment.apps`.
    pub fn singular(&self) -> String {
        self.with_group(&self.name.to_lowercase())
    }

    /// As RBAC has it: `deployments.apps`.
    pub fn plural(&self) -> String {
        self.with_group(&self.plural)
    }

    fn with_group(&self, name: &str) -> String {
        if self.group.is_empty() { name.to_owned() } else { format!("{name}.{}", self.group) }
    }

    /// The path of its group and version.
    pub(super) fn root(&self) -> String {
        format!("/{}/{}", if self.group.is_empty() { "api" } else { "apis" }, self.api_version())
    }

    /// The path of its objects in one namespace, or in all.
    pub(super) fn url(&self, namespace: Option<&str>) -> String {
        match namespace.filter(|_| self.is_namespaced) {
            Some(namespace) => {
                format!("{}/namespaces/{}/{}", self.root(), encoded(namespace), self.plural)
            }
            None => format!("{}/{}", self.root(), self.plural),
        }
    }
}

impl Deref for Kind {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.0
    }
}
