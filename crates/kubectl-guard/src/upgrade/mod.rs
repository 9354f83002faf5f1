//! `manifest + stored object → the write that would ship it`, made as the object's writer would make it.

mod patch;
mod shape;

use std::{cell::RefCell, collections::HashMap};

use anyhow::Result;
use json::Json;
use operator_guard::UPGRADE_MANAGER;
use serde_json::{Value, json};

use self::patch::Versions;
pub use self::shape::Shape;
use crate::{
    bases,
    cluster::{Cluster, Kind, Object, Verb, Write},
    helm::{self, Release},
    managers::Manager,
};

/// Of the tools that apply, these force only when they are told to. Controllers always do.
const UNFORCED_APPLIERS: [&str; 3] = [helm::MANAGER, "kubectl", "terraform-provider-helm"];

/// Flux and Argo CD add these to each manifest as they ship it.
const GITOPS_MARKS: [(&str, &str); 5] = [
    ("labels", "helm.toolkit.fluxcd.io/name"),
    ("labels", helm::FLUX_NAMESPACE_LABEL),
    ("labels", "kustomize.toolkit.fluxcd.io/name"),
    ("labels", "kustomize.toolkit.fluxcd.io/namespace"),
    ("annotations", "argocd.argoproj.io/tracking-id"),
];

/// Makes the writes of an upgrade.
pub struct Upgrader<'a> {
    pub schemas: Schemas<'a>,
    /// Whether the upgrade has `--force-conflicts`.
    pub forces_conflicts: bool,
}

/// The API server's OpenAPI documents, each fetched once.
pub struct Schemas<'a> {
    cluster: &'a Cluster,
    /// By `apiVersion`.
    documents: RefCell<HashMap<String, Json>>,
}

/// The write that ships one object.
pub struct Upgrade {
    pub write: Write,
    /// Whose write it is, in words.
    pub manner: String,
}

impl Upgrade {
    fn new(manner: &str, manager: &str, (verb, body): (Verb, Value)) -> Self {
        Self { write: Write { verb, manager: manager.to_owned(), body }, manner: manner.to_owned() }
    }
}

impl Upgrader<'_> {
    /// For an object that does not exist yet.
    pub fn creation(&self, manifest: &Value, release: Option<&Release>) -> Upgrade {
        let body =
            release.map_or_else(|| manifest.clone(), |release| with_helms_marks(manifest, release));
        Upgrade::new("created", UPGRADE_MANAGER, (Verb::Create, body))
    }

    /// `release` is the one that the stored object belongs to.
    pub fn upgrade(
        &self,
        manifest: &Value,
        stored: &Object,
        release: Option<&Release>,
    ) -> Result<Upgrade> {
        let manifest = &with_gitops_marks(manifest, stored);
        if let Some(release) = release {
            return self.by_helm(manifest, stored, release);
        }
        if let Some(shipper) = Manager::shipper_of(stored).filter(|shipper| shipper.applies) {
            let manner = format!("applied by {}", shipper.name);
            return Ok(Upgrade::new(
                &manner,
                &shipper.name,
                self.apply(&shipper.name, manifest.clone()),
            ));
        }
        if let Some(old) = bases::last_applied(stored)? {
            let new = merged(
                manifest,
                json!({"annotations": {guard::LAST_APPLIED: manifest.to_string()}}),
            );
            let patch = self.patch(&old.content, &new, stored, &stored.to_value()?)?;
            return Ok(Upgrade::new("patched by a client-side apply", UPGRADE_MANAGER, patch));
        }
        let replacement = (Verb::Replace, replacement(manifest, stored)?);
        Ok(Upgrade::new("replaced by an operator", UPGRADE_MANAGER, replacement))
    }

    fn by_helm(&self, manifest: &Value, stored: &Object, release: &Release) -> Result<Upgrade> {
        let new = with_helms_marks(manifest, release);
        if release.revisions().last().is_some_and(|last| last.is_applied) {
            // A program on Helm's library, such as Flux's, applies under a name of its own.
            let applier = Manager::all_of(stored)
                .find(|manager| manager.applies && manager.owns_annotation(helm::NAME_ANNOTATION));
            let manager = applier.as_ref().map_or(helm::MANAGER, |applier| &applier.name);
            let tool = if manager == helm::MANAGER { "Helm" } else { manager };
            return Ok(Upgrade::new(
                &format!("applied by {tool}"),
                manager,
                self.apply(manager, new),
            ));
        }
        let old = release.current.manifest_of(&stored.name)?.map_or(manifest, |old| &old.content);
        // Helm compares a custom resource with its last manifest alone.
        Ok(Upgrade::new("patched by Helm", helm::MANAGER, self.patch(old, &new, stored, old)?))
    }

    fn apply(&self, manager: &str, manifest: Value) -> (Verb, Value) {
        // Terraform's provider has its version after an underscore.
        let program = manager.split('_').next().unwrap_or(manager);
        let is_forced = self.forces_conflicts || !UNFORCED_APPLIERS.contains(&program);
        (if is_forced { Verb::ForcedApply } else { Verb::Apply }, manifest)
    }

    /// `custom_live` stands for the stored object where that takes no strategic patch.
    fn patch(
        &self,
        old: &Value,
        new: &Value,
        stored: &Object,
        custom_live: &Value,
    ) -> Result<(Verb, Value)> {
        let document = self.schemas.document_of(stored.kind())?;
        Ok(match Shape::of_kind(&document, stored.kind()) {
            Some(shape) => (
                Verb::StrategicPatch,
                patch::three_way(Versions { old, new, live: &stored.to_value()? }, shape),
            ),
            None => (
                Verb::MergePatch,
                patch::three_way(Versions { old, new, live: custom_live }, Shape::UNKNOWN),
            ),
        })
    }
}

impl<'a> Schemas<'a> {
    /// Nothing is fetched until it is asked for.
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, documents: RefCell::default() }
    }

    /// That of the kind's group and version, for [`Shape::of_kind`].
    pub fn document_of(&self, kind: &Kind) -> Result<Json> {
        let mut documents = self.documents.borrow_mut();
        if let Some(document) = documents.get(&kind.api_version()) {
            return Ok(document.clone());
        }
        Ok(documents.entry(kind.api_version()).or_insert(self.cluster.open_api(kind)?).clone())
    }
}

/// The JSON merge patch that turns `before` into `after`.
pub fn merge_patch(before: &Value, after: &Value) -> Value {
    patch::three_way(Versions { old: before, new: after, live: before }, Shape::UNKNOWN)
}

fn with_gitops_marks(manifest: &Value, stored: &Object) -> Value {
    let mut manifest = manifest.clone();
    for (section, key) in GITOPS_MARKS {
        if let Some(value) = stored.text_at(&["metadata", section, key]) {
            json_patch::merge(&mut manifest, &json!({"metadata": {section: {key: value}}}));
        }
    }
    manifest
}

/// Helm adds these to each object that it writes, and `helm template` does not show them.
fn with_helms_marks(manifest: &Value, release: &Release) -> Value {
    let name = &release.name;
    let annotations =
        json!({helm::NAME_ANNOTATION: name.name, helm::NAMESPACE_ANNOTATION: name.namespace});
    merged(
        manifest,
        json!({"labels": {"app.kubernetes.io/managed-by": "Helm"}, "annotations": annotations}),
    )
}

/// The manifest with the stored metadata under its own. With the record, it would pass for an echo.
fn replacement(manifest: &Value, stored: &Object) -> Result<Value> {
    let metadata = |object: &Value| object.get("metadata").cloned().unwrap_or_default();
    let mut own = metadata(manifest);
    if let Value::Object(fields) = &mut own {
        fields.retain(|_, value| !value.is_null());
    }
    let mut kept = metadata(&stored.to_value()?);
    json_patch::merge(&mut kept, &own);
    json_patch::merge(
        &mut kept,
        &json!({"managedFields": null, "resourceVersion": null, "annotations": {guard::RECORD: null}}),
    );
    let version = stored.text_at(&["metadata", "resourceVersion"]);
    Ok(merged(&merged(manifest, kept), json!({"resourceVersion": version})))
}

fn merged(manifest: &Value, metadata: Value) -> Value {
    let mut manifest = manifest.clone();
    json_patch::merge(&mut manifest, &json!({"metadata": metadata}));
    manifest
}
