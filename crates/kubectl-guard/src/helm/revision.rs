//! One revision of a Helm release: a Secret that holds `base64(gzip(JSON))`.

use std::{cell::OnceCell, io::Read};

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
    /// All its manifests. The definitions are often megabytes of it, and only a preview reads them.
    text: String,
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
    /// Reads it from its Secret, and unpacks that into `buffer`.
    pub(super) fn unpack(secret: &Object, buffer: &mut Vec<u8>) -> Result<Self> {
        let data =
            secret.text_at(&["data", "release"]).context("its Secret has no key `release`")?;
        // A Secret's own encoding lies around Helm's.
        let packed = BASE64_STANDARD.decode(BASE64_STANDARD.decode(&*data)?)?;
        buffer.clear();
        GzDecoder::new(packed.as_slice()).read_to_end(buffer)?;
        let stored: Stored = serde_json::from_slice(buffer)?;

        Ok(Self {
            namespace: stored.namespace,
            manifests: parse_where(&stored.manifest, |document| !is_definition(document))?,
            values: stored.config,
            is_applied: stored.apply_method == "ssa",
            text: stored.manifest,
            definitions: OnceCell::new(),
        })
    }

    /// The CustomResourceDefinitions among its templates.
    pub fn definitions(&self) -> Result<&[Manifest]> {
        if let Some(definitions) = self.definitions.get() {
            return Ok(definitions);
        }
        let definitions = parse_where(&self.text, is_definition)?;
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

fn is_definition(document: &str) -> bool {
    document.contains("\nkind: CustomResourceDefinition\n")
}

fn parse_where(text: &str, is_wanted: fn(&str) -> bool) -> Result<Vec<Manifest>> {
    let mut manifests = Vec::new();
    for document in files::split(text).into_iter().filter(|document| is_wanted(document)) {
        manifests.extend(files::parse(document, Manifest::read)?);
    }
    Ok(manifests)
}
