//! One revision of a Helm release: a Secret that holds `base64(gzip(JSON))`.

use std::{cell::OnceCell, io};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    cluster::{Object, ObjectName},
    files::{self, Manifest},
};

/// What one install, upgrade or rollback shipped.
pub struct Revision {
    /// Where it was installed, which need not be where it is stored.
    pub namespace: String,
    /// All but the CustomResourceDefinitions.
    pub manifests: Vec<Manifest>,
    /// The values that its user gave.
    pub values: Value,
    /// Helm 4 goes on patching a release that Helm 3 installed, and applies any other.
    pub is_applied: bool,
    /// The CustomResourceDefinitions are often megabytes of YAML, and only a preview reads them.
    unread_definitions: String,
    definitions: OnceCell<Vec<Manifest>>,
}

#[derive(Deserialize)]
struct Stored {
    #[serde(default)]
    namespace: String,
    #[serde(default)]
    manifest: String,
    #[serde(default)]
    config: Value,
    #[serde(default)]
    apply_method: String,
}

impl Revision {
    /// Reads it from its Secret.
    pub(super) fn unpack(secret: &Object) -> Result<Self> {
        let data =
            secret.text_at(&["data", "release"]).context("its Secret has no key `release`")?;
        // A Secret's own encoding lies around Helm's.
        let packed = BASE64_STANDARD.decode(BASE64_STANDARD.decode(&*data)?)?;
        let stored: Stored =
            serde_json::from_str(&io::read_to_string(GzDecoder::new(packed.as_slice()))?)?;

        let (mut manifests, mut unread_definitions) = (Vec::new(), String::new());
        for document in files::split(&stored.manifest) {
            if document.contains("\nkind: CustomResourceDefinition\n") {
                unread_definitions.push_str(document);
            } else {
                manifests.extend(files::parse(document, Manifest::read)?);
            }
        }
        Ok(Self {
            namespace: stored.namespace,
            manifests,
            values: stored.config,
            is_applied: stored.apply_method == "ssa",
            unread_definitions,
            definitions: OnceCell::new(),
        })
    }

    /// The CustomResourceDefinitions among its templates.
    pub fn definitions(&self) -> Result<&[Manifest]> {
        if let Some(definitions) = self.definitions.get() {
            return Ok(definitions);
        }
        let definitions = files::parse(&self.unread_definitions, Manifest::read)?;
        Ok(self.definitions.get_or_init(|| definitions))
    }

    /// What it shipped as that object.
    pub fn manifest_of(&self, object: &ObjectName) -> Result<Option<&Manifest>> {
        let definitions = if object.kind.is_definition() { self.definitions()? } else { &[] };
        let is_at_home = !object.kind.is_namespaced || object.namespace == self.namespace;
        Ok(self.manifests.iter().chain(definitions).find(|manifest| {
            manifest.describes(object) && (is_at_home || manifest.namespace.is_some())
        }))
    }
}
