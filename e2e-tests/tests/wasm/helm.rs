//! `values → helm template → objects`

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use e2e_tests::{is_on_path, project_path, read_documents};
use serde_json::{Value, json};

pub const CHART: &str = "deploy/operator-guard";

/// Why a test that needs helm is skipped, if it is.
pub fn absence() -> Option<&'static str> {
    (!is_on_path("helm")).then_some("helm is not on PATH")
}

/// The line of a refusal that gives only a keyword of the schema, a pattern or a template's own fault.
pub fn unworded(refusal: &str) -> Option<&str> {
    let signs =
        ["' failed", "does not match pattern", "error calling", "nil pointer", "YAML parse error"];
    refusal.lines().find(|line| signs.iter().any(|sign| line.contains(sign)))
}

pub fn template(chart: &Path, values: &Value, options: &[&str]) -> Result<Vec<Value>> {
    let folder = tempfile::tempdir()?;
    let [input, output] = ["values.json", "rendered.yaml"].map(|name| folder.path().join(name));
    fs::write(&input, values.to_string())?;
    let mut helm = Command::new("helm");
    helm.args(["template", "guard"]).arg(chart).arg("--values").arg(input).args(options);
    let result = helm.output()?;
    ensure!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
    fs::write(&output, result.stdout)?;
    read_documents(&output)
}

/// What the chart renders.
#[derive(Debug, Default)]
pub struct Release(pub Vec<Value>);

impl Release {
    /// For these values alone, without the chart's default ConfigMap.
    pub fn of(values: &Value) -> Result<Self> {
        Self::with_options(values, &[])
    }

    pub fn with_options(values: &Value, options: &[&str]) -> Result<Self> {
        let mut all = json!({"module": "file:///policy.wasm", "configMaps": []});
        all.as_object_mut().unwrap().extend(values.as_object().unwrap().clone());
        template(&project_path(CHART), &all, options).map(Self)
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |object| object["kind"] == kind)
    }

    pub fn policies(&self) -> impl Iterator<Item = &Value> {
        self.of_kind("ClusterAdmissionPolicy")
    }

    /// The `spec` of the policy that is named after the release and `name`.
    pub fn spec(&self, name: &str) -> &Value {
        &self.named("ClusterAdmissionPolicy", name)["spec"]
    }

    pub fn named(&self, kind: &str, name: &str) -> &Value {
        let name = format!("guard-{name}");
        let found = self.of_kind(kind).find(|object| object["metadata"]["name"] == name);
        found.unwrap_or_else(|| panic!("the release has no {kind} {name}"))
    }
}
