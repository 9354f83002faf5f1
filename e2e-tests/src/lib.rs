//! A development host for the built module. It is no part of the product.
//!
//! `scenarios/*.yaml → Scenario → Engine (embedded, or kwctl) → Outcome → assertions`

pub mod canned;
#[cfg(feature = "full")]
mod compiled;
#[cfg(feature = "full")]
pub mod costs;
pub mod engine;
#[cfg(feature = "full")]
pub mod kwctl;
#[cfg(feature = "full")]
pub mod meter;
pub mod scenario;
#[cfg(feature = "full")]
pub mod workloads;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, de::DeserializeOwned};

/// A path relative to the project's root.
pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

pub fn module_path() -> PathBuf {
    project_path("annotated-policy.wasm")
}

/// Other projects' files, which are not part of this one. `None` where they are absent.
pub fn public_data() -> Option<PathBuf> {
    Some(project_path("../shared/data")).filter(|path| path.is_dir())
}

pub fn is_on_path(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// Every document of a YAML or JSON file, with `<<` merges applied.
pub fn read_documents<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let read = || -> Result<Vec<T>> {
        let text = fs::read_to_string(path)?;
        let documents = yaml_serde::Deserializer::from_str(&text).map(|document| {
            let mut value = yaml_serde::Value::deserialize(document)?;
            // One pass resolves one level of merges of merges.
            let mut before = yaml_serde::Value::Null;
            while before != value {
                before = value.clone();
                value.apply_merge()?;
            }
            Ok(yaml_serde::from_value(value)?)
        });
        documents.collect()
    };
    read().with_context(|| format!("reading {}", path.display()))
}

pub fn read_document<T: DeserializeOwned>(path: &Path) -> Result<T> {
    read_documents(path)?.into_iter().next().context("the file is empty")
}

/// The files in a folder, sorted.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut files = entries.collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}
