//! The ways in which operators write a release.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::atomic::{AtomicU32, Ordering},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    document::{Change, ancestors, at, changed, covers, of_object, put, without_defaults},
    oracle::Model,
    server::{Client, Server, Verb},
    texts::Style,
};

pub const OPERATOR: Client =
    Client { user: "system:serviceaccount:operators:controller", manager: "operator" };
const FLUX: Client = Client { user: "flux", manager: "kustomize-controller" };
const DEPLOYMENT_CONTROLLER: Client =
    Client { user: "system:kube-controller-manager", manager: "kube-controller-manager" };

const HASH: &str = "/metadata/annotations/nvidia.com~1last-applied-hash";
const LAST_APPLIED: &str =
    "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration";
const REVISION: &str = "/metadata/annotations/deployment.kubernetes.io~1revision";
const STAMP: &str = "/metadata/annotations/example.org~1updated-at";

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Writer {
    /// It PUTs a fresh object at every reconcile.
    Put,
    /// It PUTs a fresh object if the stored hash is not that of its release, as NVIDIA's does.
    Hash,
    /// On any difference, it sets the content and all the annotations of what it read.
    ReplacesAnnotations,
    /// On any difference, it sets the content of what it read, and notes the time there.
    StampsTime,
    /// It sets only the fields that it has ever changed, and writes the rest back as it read it.
    Echo,
    ForcedApply,
    UnforcedApply,
    /// A second field manager applies the kind's scalar too.
    TwoAppliers,
    /// A forced apply, after a patch that removes kubectl's annotation.
    Flux,
    /// A person's `kubectl apply`.
    Kubectl,
    Helm3,
    Helm4,
    Kubeadm,
    Ansible,
}

/// What becomes of the fields that a write does not name.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// They go.
    Replaces,
    /// They go if the applier owns them.
    Applies,
    /// They go once, if the last release had them.
    Patches,
    /// They are sent back.
    Echoes,
}

impl Writer {
    pub const ALL: [Self; 14] = [
        Self::Put,
        Self::Hash,
        Self::ReplacesAnnotations,
        Self::StampsTime,
        Self::Echo,
        Self::ForcedApply,
        Self::UnforcedApply,
        Self::TwoAppliers,
        Self::Flux,
        Self::Kubectl,
        Self::Helm3,
        Self::Helm4,
        Self::Kubeadm,
        Self::Ansible,
    ];

    pub fn manner(self) -> Manner {
        match self {
            Self::Put
            | Self::Hash
            | Self::ReplacesAnnotations
            | Self::StampsTime
            | Self::Kubeadm => Manner::Replaces,
            Self::ForcedApply
            | Self::UnforcedApply
            | Self::TwoAppliers
            | Self::Flux
            | Self::Helm4 => Manner::Applies,
            Self::Kubectl | Self::Helm3 | Self::Ansible => Manner::Patches,
            Self::Echo => Manner::Echoes,
        }
    }

    pub fn is_program(self) -> bool {
        matches!(self, Self::Kubectl | Self::Helm3 | Self::Helm4 | Self::Kubeadm | Self::Ansible)
    }

    pub fn needs_cluster(self) -> bool {
        self.is_program() || self.manner() == Manner::Applies
    }

    /// Whether each reconcile sends the operator's value for every field that differs.
    pub fn rewrites_all(self) -> bool {
        !matches!(self, Self::Hash | Self::Echo)
    }

    /// Whether its requests can hold an editor's value at `path` that it never shipped.
    pub fn sends_back(self, path: &str, is_addition: bool) -> bool {
        let only_adds = self.manner() == Manner::Patches
            || self == Self::StampsTime && covers("/metadata/annotations", path);
        self.manner() == Manner::Echoes || is_addition && only_adds
    }

    /// Whether it takes a field that another field manager owns.
    pub fn forces(self) -> bool {
        !matches!(self, Self::UnforcedApply | Self::Helm4)
    }

    /// One reconcile, by a writer that is no program. `manifest` is the model's release.
    pub fn reconcile(
        self,
        server: &dyn Server,
        model: &Model,
        manifest: &Value,
        style: Style,
    ) -> Result<()> {
        let stored = server.get(manifest)?;
        let mut sent = manifest.clone();
        match self {
            Self::ForcedApply | Self::UnforcedApply => {
                return server.send(OPERATOR, Verb::Apply { force: self.forces() }, manifest);
            }
            Self::TwoAppliers => {
                server.send(OPERATOR, Verb::Apply { force: true }, manifest)?;
                let path = &model.kind.scalar.path;
                put(&mut sent, "", only(manifest, path));
                let second = Client { manager: "second", ..OPERATOR };
                return server.send(second, Verb::Apply { force: false }, &sent);
            }
            Self::Flux => return server.send(FLUX, Verb::Apply { force: true }, manifest),
            Self::Hash => {
                let mut hasher = DefaultHasher::new();
                manifest.to_string().hash(&mut hasher);
                put(&mut sent, HASH, hasher.finish().to_string().into());
                if at(&sent, HASH) == at(&stored, HASH) {
                    return Ok(());
                }
            }
            Self::ReplacesAnnotations | Self::StampsTime | Self::Echo if !stored.is_null() => {
                sent = self.updated(&stored, model, manifest, style);
                if without_defaults(&of_object(&sent)) == without_defaults(&of_object(&stored)) {
                    return Ok(());
                }
            }
            _ => {}
        }
        if stored.is_null() {
            server.send(OPERATOR, Verb::Create, &sent)?;
        } else {
            put(
                &mut sent,
                "/metadata/resourceVersion",
                stored["metadata"]["resourceVersion"].clone(),
            );
            server.send(OPERATOR, Verb::Put, &sent)?;
        }
        if self != Self::Put && manifest["kind"] == "Deployment" {
            note_revision(server, manifest)?;
        }
        Ok(())
    }

    /// What a writer makes of the object that it read.
    fn updated(self, stored: &Value, model: &Model, manifest: &Value, style: Style) -> Value {
        let read = of_object(stored);
        let mut wanted = Change::new();
        for path in &model.upgraded {
            // Where the editor has removed the part around a field, all of that part is missed.
            let missed = ancestors(path).find(|part| at(&read, part).is_null()).unwrap_or(path);
            if self == Self::Echo || covers("/metadata/annotations", path) {
                wanted.insert(missed.to_owned(), at(&model.release, missed).clone());
            }
        }
        let mut sent = changed(stored, &wanted, style);
        if self == Self::Echo {
            return sent;
        }
        for section in ["/spec", "/data", "/metadata/labels"] {
            put(&mut sent, section, at(manifest, section).clone());
        }
        let (annotations, own) =
            (&mut sent["metadata"]["annotations"], &manifest["metadata"]["annotations"]);
        if self == Self::ReplacesAnnotations {
            *annotations = own.clone();
        } else {
            json_patch::merge(annotations, own);
            put(&mut sent, STAMP, next_time().into());
        }
        sent
    }
}

/// A manifest with nothing but its name and the field at this path.
pub fn only(manifest: &Value, path: &str) -> Value {
    let mut part = Value::Null;
    for path in ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace", path] {
        put(&mut part, path, at(manifest, path).clone());
    }
    part
}

/// Somebody's kubectl has left its annotation, which Flux removes before it applies.
pub fn clean_up_as_flux(server: &dyn Server, person: Client, manifest: &Value) -> Result<()> {
    let addition =
        json!([{"op": "add", "path": LAST_APPLIED, "value": only(manifest, "/kind").to_string()}]);
    server.send(person, Verb::JsonPatch(&addition), manifest)?;
    server.send(FLUX, Verb::JsonPatch(&json!([{"op": "remove", "path": LAST_APPLIED}])), manifest)
}

/// The Deployment controller puts its annotation back, which wakes an operator that watches.
fn note_revision(server: &dyn Server, manifest: &Value) -> Result<()> {
    let mut stored = server.get(manifest)?;
    if !at(&stored, REVISION).is_null() {
        return Ok(());
    }
    put(&mut stored, REVISION, "1".into());
    server.send(DEPLOYMENT_CONTROLLER, Verb::PutStatus, &stored)
}

fn next_time() -> String {
    static SECONDS: AtomicU32 = AtomicU32::new(0);
    let now = SECONDS.fetch_add(1, Ordering::Relaxed);
    format!(
        "2030-01-{:02}T{:02}:{:02}:{:02}Z",
        1 + now / 86400 % 28,
        now / 3600 % 24,
        now / 60 % 60,
        now % 60
    )
}
