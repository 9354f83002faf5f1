//! An object's base: the manifest that its operator last sent.

use std::{fmt, path::PathBuf, slice};

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use json::Json;
use serde_json::Value;

use crate::{
    cluster::Object,
    files::{self, Manifest},
    helm::{Release, Releases},
};

/// A manifest to compare a stored object with.
#[derive(Clone)]
pub struct Base {
    /// With a Secret's `stringData` where the API server puts it.
    pub manifest: Json,
    pub source: Source,
}

/// Where a base was found.
#[derive(Clone, PartialEq)]
pub enum Source {
    File,
    /// With the name of the release.
    Helm(String),
    LastApplied,
}

impl Base {
    /// The one manifest of the object among those in a file.
    pub fn from_file(path: &PathBuf, object: &Object) -> Result<Self> {
        let mut manifests = files::read(slice::from_ref(path), Manifest::read)?;
        manifests.retain(|manifest| manifest.describes(&object.name));
        match manifests.as_slice() {
            [only] => Ok(Self::new(&only.content, object, Source::File)),
            [] => bail!("the base does not hold {}", object.name),
            all => bail!("the base holds {} {} times; leave one", object.name, all.len()),
        }
    }

    /// Each manifest that may have been the last: those of its Helm release, or else the last-applied one.
    pub fn from_cluster(releases: &Releases, object: &Object) -> Result<Vec<Self>> {
        let mut bases = match releases.of(object)? {
            Some(release) => Self::from_release(&release, object)?,
            None => Vec::new(),
        };
        if bases.is_empty()
            && let Some(manifest) = last_applied(object)?
            && !is_copy_of_stored(&manifest)
        {
            bases.extend(Self::comparable(&manifest, object, Source::LastApplied));
        }
        Ok(bases)
    }

    /// The object as each revision has it that may have been written, the current one first.
    pub fn from_release(release: &Release, object: &Object) -> Result<Vec<Self>> {
        let mut bases = Vec::new();
        for revision in release.revisions() {
            if let Some(manifest) = revision.manifest_of(&object.name)? {
                let source = Source::Helm(release.name.name.clone());
                bases.extend(Self::comparable(manifest, object, source));
            }
        }
        Ok(bases)
    }

    /// Another version of a kind has other fields, as an autoscaler's `v1` and `v2` do.
    fn comparable(manifest: &Manifest, object: &Object, source: Source) -> Option<Self> {
        let is_same_version = manifest.api_version == object.kind().api_version();
        is_same_version.then(|| Self::new(&manifest.content, object, source))
    }

    fn new(content: &Value, object: &Object, source: Source) -> Self {
        let mut manifest = Json::from_valid(content.to_string());
        if object.kind().is_secret()
            && let Some(texts) = manifest.get("stringData").cloned()
        {
            for (key, text) in texts.fields() {
                let encoded = BASE64_STANDARD.encode(&*text.as_str().unwrap_or_default());
                manifest.set_at(&["data", key], Some(Json::string(&encoded)));
            }
            manifest.set_at(&["stringData"], None);
        }
        Self { manifest, source }
    }
}

/// What a client-side apply last sent as this object.
pub fn last_applied(object: &Object) -> Result<Option<Manifest>> {
    let Some(text) = object.annotation(guard::LAST_APPLIED) else { return Ok(None) };
    // It is JSON unless somebody wrote it by hand, and JSON is read many times faster than YAML.
    let manifests = match serde_json::from_str(&text) {
        Ok(content) => Manifest::read(content).map(|manifest| vec![manifest]),
        Err(_) => files::parse(&text, Manifest::read),
    };
    let manifests = manifests.context("its last-applied annotation")?;
    // A controller may copy the annotation from the object that it works for.
    Ok(manifests.into_iter().find(|manifest| manifest.describes(&object.name)))
}

/// Whether somebody made the manifest with `kubectl get`, so that her edits are in it.
pub fn is_copy_of_stored(manifest: &Manifest) -> bool {
    let metadata = manifest.content.get("metadata").unwrap_or(&Value::Null);
    let has_record = metadata.get("annotations").and_then(|all| all.get(guard::RECORD)).is_some();
    has_record || metadata.get("uid").is_some_and(Value::is_string)
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File => formatter.write_str("file"),
            Self::Helm(release) => write!(formatter, "helm:{release}"),
            Self::LastApplied => formatter.write_str("last-applied"),
        }
    }
}
