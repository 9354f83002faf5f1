//! An object's `managedFields`: which tools have written it, and which of them ships it.

use json::Json;
use merge::glob::{self, Glob};
use operator_guard::UPGRADE_MANAGER;

use crate::cluster::Object;

/// The field manager of `kubectl apply` without `--server-side`.
pub const CLIENT_SIDE_APPLY: &str = "kubectl-client-side-apply";

/// They send a whole manifest. `kubectl` alone is a server-side apply, or a scale.
const MANIFEST_TOOLS: [&str; 6] = [
    "kubectl",
    CLIENT_SIDE_APPLY,
    "kubectl-create",
    "kubectl-expose",
    "kubectl-last-applied",
    "kubectl-run",
];

/// The control plane, which fills in what nobody ships, and the API server's name for the writers
/// from before it kept track.
const PLATFORM: [Glob; 7] = [
    Glob::fixed("kube-apiserver"),
    Glob::fixed("kube-controller-manager"),
    Glob::fixed("kube-scheduler"),
    Glob::fixed("kubelet"),
    Glob::fixed("cloud-controller-manager"),
    Glob::fixed("clusterrole-aggregation-controller"),
    Glob::fixed("before-first-apply"),
];

/// One entry of `managedFields`.
pub struct Manager<'a> {
    pub name: String,
    /// Whether it writes by server-side apply.
    pub applies: bool,
    /// Whether it wrote through `status` or `scale`.
    pub is_of_subresource: bool,
    fields: &'a Json,
}

impl<'a> Manager<'a> {
    /// Every entry that the object has.
    pub fn all_of(object: &'a Object) -> impl Iterator<Item = Self> {
        object.metadata_items("managedFields").iter().filter_map(|entry| {
            Some(Self {
                name: entry.get_str("manager")?.into_owned(),
                applies: entry.get_str("operation").as_deref() == Some("Apply"),
                is_of_subresource: entry.get("subresource").is_some(),
                fields: entry.get("fieldsV1")?,
            })
        })
    }

    /// The tool that owns most of the object, people's editing tools aside.
    pub fn shipper_of(object: &'a Object) -> Option<Self> {
        Self::shipper_among(Self::all_of(object))
    }

    /// The same among some of an object's entries.
    pub fn shipper_among(managers: impl Iterator<Item = Self>) -> Option<Self> {
        let tools = managers
            .filter(Self::may_ship)
            .filter(|manager| !glob::any_matches(&PLATFORM, &manager.name));
        tools.max_by_key(|manager| (manager.owns_content(), manager.fields.text().len()))
    }

    /// Whether it is a tool that can have sent the whole object.
    pub fn may_ship(&self) -> bool {
        !self.is_of_subresource && (sends_manifests(&self.name) || !is_by_hand(&self.name))
    }

    /// Whether it owns that annotation.
    pub fn owns_annotation(&self, key: &str) -> bool {
        self.fields.at(&["f:metadata", "f:annotations", &format!("f:{key}")]).is_some()
    }

    /// Whether it owns anything beside metadata and status.
    pub fn owns_content(&self) -> bool {
        self.fields.fields().any(|(field, _)| !matches!(field.as_str(), "f:metadata" | "f:status"))
    }
}

/// Whether it is one of kubectl's commands that send a whole manifest.
pub fn sends_manifests(manager: &str) -> bool {
    MANIFEST_TOOLS.contains(&manager)
}

/// Whether it is a tool with which people change a stored object.
pub fn is_by_hand(manager: &str) -> bool {
    manager == "kubectl-replace" || guard::writers::is_hand_tool(manager)
}

/// Whether it is known to be no person.
pub fn is_program(manager: &str) -> bool {
    manager == UPGRADE_MANAGER
        || guard::writers::is_installer(manager)
        || glob::any_matches(&PLATFORM, manager)
}
