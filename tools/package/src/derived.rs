//! The committed files that are made from others.

use anyhow::Result;
use serde_json::{Value, json};

use crate::{read, schemas, text};

/// Each file's path and text.
pub fn files(grammar: &Value) -> Result<[(&'static str, String); 4]> {
    let settings = &grammar["schema"];
    let json = |schema: &Value| format!("{schema:#}\n");
    Ok([
        ("artifacthub-pkg.yml", artifact_hub(&read("policy-metadata.yml")?)?),
        ("settings.schema.json", json(&schemas::settings(settings))),
        ("deploy/operator-guard/values.schema.json", json(&schemas::chart_values(settings)?)),
        ("deploy/operator-guard/constants.json", json(&grammar["constants"])),
    ])
}

fn artifact_hub(metadata: &Value) -> Result<String> {
    let annotation = |key: &str| text(&metadata["annotations"][key]);
    let policy = |key: &str| annotation(&format!("io.kubewarden.policy.{key}"));
    let image = format!("{}:v{}", policy("ociUrl"), policy("version"));
    let package = json!({
        "version": policy("version"),
        "name": policy("title"),
        "displayName": annotation("io.artifacthub.displayName"),
        "createdAt": annotation("operator-guard/released"),
        "description": policy("description"),
        "license": policy("license"),
        "containersImages": [{"name": "policy", "image": image}],
        "keywords": annotation("io.artifacthub.keywords").split(", ").collect::<Vec<_>>(),
        "readme": policy("usage"),
        "install": format!("```console\nkwctl pull registry://{image}\n```\n"),
        "provider": {"name": policy("title")},
        "annotations": {
            "kubewarden/mutation": metadata["mutating"].to_string(),
            "kubewarden/resources": annotation("io.artifacthub.resources"),
            "kubewarden/rules": yaml_serde::to_string(&metadata["rules"])?,
            "kubewarden/contextAwareResources": yaml_serde::to_string(&metadata["contextAwareResources"])?,
        },
    });
    let package = yaml_serde::to_string(&package)?;
    Ok(format!("# Made from policy-metadata.yml by `make generate`.\n{package}"))
}
