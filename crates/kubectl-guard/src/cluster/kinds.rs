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
        let in_full =
            in_group.clone().find(|it| it.plural == name || it.name.to_lowercase() == name);
        let found = in_full
            .or_else(|| in_group.clone().find(|it| it.short_names.iter().any(|it| it == name)));
        found.cloned().with_context(|| format!("the server has no kind \"{typed}\""))
    }

    /// The preferred version of every kind whose objects are stored.
    pub fn all_stored(&self) -> Vec<Kind> {
        let mut kinds = Vec::from_iter(self.0.iter().filter(|kind| kind.is_stored).cloned());
        kinds.sort_by_key(Kind::singular);
        kinds.dedup_by_key(|kind| kind.singular());
        kinds
    }

    pub fn preferred(&self, group: &str, name: &str) -> Option<Kind> {
        self.0.iter().find(|kind| kind.is(group, name)).cloned()
    }

    pub fn exact(&self, api_version: &str, name: &str) -> Option<Kind> {
        self.0.iter().find(|kind| kind.name == name && kind.api_version() == api_version).cloned()
    }
}

fn kinds_in(group: &APIGroupDiscovery) -> impl Iterator<Item = Kind> {
    let name = group.metadata.as_ref().and_then(|it| it.name.as_deref()).unwrap_or_default();
    group.versions.iter().flat_map(move |version| {
        let resources = version.resources.iter();
        resources.filter_map(move |it| Kind::read(name, version.version.as_deref()?, it))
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
                .all(|verb| resource.verbs.iter().any(|it| it == verb)),
        })))
    }

    pub fn is(&self, group: &str, name: &str) -> bool {
        self.group == group && self.name == name
    }

    pub fn is_secret(&self) -> bool {
        self.is("", "Secret")
    }

    /// Whether it is CustomResourceDefinition.
    pub fn is_definition(&self) -> bool {
        self.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }

    pub fn api_version(&self) -> String {
        let Facts { group, version, .. } = &**self;
        if group.is_empty() { version.clone() } else { format!("{group}/{version}") }
    }

    /// As `kubectl get -o name` has it: `deployment.apps`.
    pub fn singular(&self) -> String {
        self.with_group(&self.name.to_lowercase())
    }

    pub fn plural(&self) -> String {
        self.with_group(&self.plural)
    }

    fn with_group(&self, name: &str) -> String {
        if self.group.is_empty() { name.to_owned() } else { format!("{name}.{}", self.group) }
    }

    pub(super) fn root(&self) -> String {
        format!("/{}/{}", if self.group.is_empty() { "api" } else { "apis" }, self.api_version())
    }

    pub(super) fn url(&self, namespace: Option<&str>) -> String {
        match namespace.filter(|_| self.is_namespaced) {
            Some(it) => format!("{}/namespaces/{}/{}", self.root(), encoded(it), self.plural),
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
