//! An object's base: the manifest that its operator last sent.

use std::{fmt, path::PathBuf, slice};

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use json::Json;
use serde_json::Value;

use crate::{
    cluster::Object,
    files::{self, Manifest},
    helm::Releases,
};

pub struct Base {
    pub manifest: Value,
    pub source: Source,
}

#[derive(Clone, PartialEq)]
pub enum Source {
    File,
    Helm(String),
    LastApplied,
}

impl Base {
    pub fn from_file(path: &PathBuf, object: &Object) -> Result<Self> {
        let mut manifests = files::read(slice::from_ref(path), Manifest::read)?;
        manifests.retain(|it| it.describes(&object.name));
        match <[Manifest; 1]>::try_from(manifests) {
            Ok([only]) => Ok(Self { manifest: only.content, source: Source::File }),
            Err(all) if all.is_empty() => bail!("the base does not hold {}", object.name),
            Err(all) => bail!("the base holds {} {} times; leave one", object.name, all.len()),
        }
    }

    /// Helm's record of the release, or else the last-applied annotation.
    pub fn from_cluster(releases: &Releases, object: &Object) -> Result<Option<Self>> {
        if let Some(release) = releases.of(object)?
            && let Some(manifest) = release.manifest_of(&object.name)
        {
            let source = Source::Helm(release.name.name.clone());
            return Ok(Some(Self { manifest: manifest.content.clone(), source }));
        }
        Self::last_applied(object)
    }

    pub fn last_applied(object: &Object) -> Result<Option<Self>> {
        let Some(text) = object.annotation(guard::LAST_APPLIED) else { return Ok(None) };
        let manifests =
            files::parse(&text, Manifest::read).context("its last-applied annotation")?;
        // A controller may copy the annotation from the object that it works for.
        let manifest = manifests.into_iter().find(|it| it.describes(&object.name));
        Ok(manifest.map(|it| Self { manifest: it.content, source: Source::LastApplied }))
    }

    /// The manifest, with a Secret's `stringData` where the API server puts it.
    pub fn for_comparing(&self, object: &Object) -> Json {
        let mut manifest = Json::from_valid(self.manifest.to_string());
        if let Some(texts) =
            manifest.get("stringData").filter(|_| object.kind().is_secret()).cloned()
        {
            for (key, text) in texts.fields() {
                let encoded = BASE64_STANDARD.encode(&*text.as_str().unwrap_or_default());
                manifest.set_at(&["data", key], Some(Json::string(&encoded)));
            }
            manifest.set_at(&["stringData"], None);
        }
        manifest
    }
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
