//! Packaging that needs no kwctl. Run from the project's root, through the Makefile.

mod derived;
mod drift;
mod refusals;
mod schemas;

use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use wasm_encoder::{CustomSection, Section};

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["annotate", module, metadata, output] => annotate(module, metadata, output),
        ["generate"] => generate(),
        ["check"] => check(),
        _ => bail!("usage: package annotate MODULE METADATA OUTPUT | generate | check"),
    }
}

/// Appends the custom section that policy-server reads, as `kwctl annotate` would.
fn annotate(module: &str, metadata: &str, output: &str) -> Result<()> {
    let mut metadata = read(metadata)?;
    metadata["protocolVersion"] = "v1".into();
    let mut module = fs::read(module).with_context(|| format!("reading {module}"))?;
    let section = CustomSection {
        name: "io.kubewarden.metadata".into(),
        data: serde_json::to_vec(&metadata)?.into(),
    };
    section.append_to(&mut module);
    Ok(fs::write(output, module)?)
}

/// What `settings_grammar.rs` printed.
fn grammar() -> Result<Value> {
    serde_json::from_reader(io::stdin().lock()).context("reading the grammar from standard input")
}

fn generate() -> Result<()> {
    for (path, text) in derived::files(&grammar()?)? {
        fs::write(path, text)?;
    }
    Ok(())
}

fn check() -> Result<()> {
    for (path, text) in derived::files(&grammar()?)? {
        let is_current = fs::read_to_string(path).is_ok_and(|present| present == text);
        ensure!(is_current, "{path} is out of date; run `make generate`");
    }
    drift::check()?;
    println!("Generated files, versions and kinds agree.");
    Ok(())
}

/// Reads a YAML file.
fn read(path: &str) -> Result<Value> {
    let text = fs::read_to_string(path).with_context(|| format!("reading {path}"))?;
    yaml_serde::from_str(&text).with_context(|| format!("parsing {path}"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
