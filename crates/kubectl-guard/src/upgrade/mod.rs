//! `manifest + stored object → the write that would ship it`, made as the object's writer would make it.

mod patch;
mod shape;

use std::{cell::RefCell, collections::HashMap};

use anyhow::Result;
use json::Json;
use operator_guard::UPGRADE_MANAGER;
use serde_json::{Value, json};

use self::shape::Shape;
use crate::{
    bases::Base,
    cluster::{Cluster, Kind, Object, Verb, Write},
    helm::{self, Release, Releases},
};

pub struct Upgrader<'a> {
    cluster: &'a Cluster,
    releases: &'a Releases<'a>,
    /// By `apiVersion`.
    open_api: RefCell<HashMap<String, Json>>,
}

pub struct Upgrade {
    pub write: Write<'static>,
    /// Whose write it is, in words.
    pub manner: &'static str,
}

impl<'a> Upgrader<'a> {
    pub fn new(cluster: &'a Cluster, releases: &'a Releases<'a>) -> Self {
        Self { cluster, releases, open_api: RefCell::default() }
    }

    pub fn upgrade(&self, manifest: &Value, stored: Option<&Object>) -> Result<Upgrade> {
        let upgrade = |manner, manager, (verb, body)| {
            Ok(Upgrade { write: Write { verb, manager, body }, manner })
        };
        let Some(stored) = stored else {
            return upgrade("created", UPGRADE_MANAGER, (Verb::Create, manifest.clone()));
        };
        if let Some(release) = self.releases.of(stored)? {
            let new = with_helms_marks(manifest, &release);
            if release.is_applied {
                return upgrade("applied by Helm", helm::MANAGER, (Verb::Apply, new));
            }
            let old = release.manifest_of(&stored.name).map_or(manifest, |it| &it.content);
            // Helm compares a custom resource with its last manifest alone.
            return upgrade(
                "patched by Helm",
                helm::MANAGER,
                self.patch([old, &new, old], stored)?,
            );
        }
        if let Some(Base { manifest: old, .. }) = Base::last_applied(stored)? {
            let new = merged(
                manifest,
                json!({"annotations": {guard::LAST_APPLIED: manifest.to_string()}}),
            );
            let patch = self.patch([&old, &new, &stored.to_value()?], stored)?;
            return upgrade("patched by a client-side apply", UPGRADE_MANAGER, patch);
        }
        upgrade(
            "replaced by an operator",
            UPGRADE_MANAGER,
            (Verb::Replace, replacement(manifest, stored)?),
        )
    }

    /// `custom_live` stands for the stored object where that takes no strategic patch.
    fn patch(
        &self,
        [old, new, custom_live]: [&Value; 3],
        stored: &Object,
    ) -> Result<(Verb, Value)> {
        let document = self.open_api(stored.kind())?;
        Ok(match Shape::of_kind(&document, stored.kind()) {
            Some(shape) => {
                (Verb::StrategicPatch, patch::three_way([old, new, &stored.to_value()?], shape))
            }
            None => (Verb::MergePatch, patch::three_way([old, new, custom_live], Shape::UNKNOWN)),
        })
    }

    fn open_api(&self, kind: &Kind) -> Result<Json> {
        let mut documents = self.open_api.borrow_mut();
        if let Some(document) = documents.get(&kind.api_version()) {
            return Ok(document.clone());
        }
        Ok(documents.entry(kind.api_version()).or_insert(self.cluster.open_api(kind)?).clone())
    }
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
    own.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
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
