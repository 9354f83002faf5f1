//! The writers that are real programs. The story names them in `HELM3`, `HELM4`, `KUBEADM` and `ANSIBLE`.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Context, Result, bail, ensure};
use e2e_tests::{engine::text, project_path};
use serde_json::{Value, json};

use crate::writer::Writer;

/// Has the program write these manifests. `folder` is the history's own.
pub fn ship(writer: Writer, manifests: &[Value], folder: &Path) -> Result<()> {
    let (file, metadata) = (folder.join("objects.json"), &manifests[0]["metadata"]);
    fs::write(&file, json!({"apiVersion": "v1", "kind": "List", "items": manifests}).to_string())?;
    let mut command;
    match writer {
        Writer::Kubectl => {
            command = Command::new("kubectl");
            command
                .args(["apply", "--validate=false", "--openapi-patch=false", "--filename"])
                .arg(file);
        }
        Writer::Helm3 | Writer::Helm4 => {
            fs::create_dir_all(folder.join("templates"))?;
            fs::write(folder.join("Chart.yaml"), "{apiVersion: v2, name: model, version: 1.0.0}")?;
            let documents: Vec<String> =
                manifests.iter().map(|object| format!("{object:#}\n")).collect();
            fs::write(folder.join("templates/objects.yaml"), documents.join("---\n"))?;
            command =
                Command::new(env::var(if writer == Writer::Helm3 { "HELM3" } else { "HELM4" })?);
            command.args(["upgrade", "--install", text(&metadata["name"]), "."]);
            command.args([
                "--namespace",
                text(&metadata["namespace"]),
                "--disable-openapi-validation",
            ]);
        }
        // CoreDNS's Deployment is the one add-on that a patch can turn into any other.
        Writer::Kubeadm => {
            let patch = json!([
                {"op": "add", "path": "/metadata", "value": metadata},
                {"op": "add", "path": "/spec", "value": manifests[0]["spec"]},
            ]);
            fs::remove_file(file)?;
            fs::write(folder.join("corednsdeployment+json.json"), patch.to_string())?;
            command = Command::new(env::var("KUBEADM")?);
            command.args([
                "init",
                "phase",
                "addon",
                "coredns",
                "--kubeconfig",
                &env::var("KUBECONFIG")?,
            ]);
            command.arg("--config").arg(project_path("cluster-tests/fixtures/kubeadm.yaml"));
        }
        Writer::Ansible => {
            fs::write(&file, json!({"objects": manifests}).to_string())?;
            command = Command::new(env::var("ANSIBLE")?);
            command.arg(format!("--extra-vars=@{}", file.display()));
            command.arg(project_path("cluster-tests/fixtures/playbook.yaml"));
        }
        _ => bail!("{writer:?} is no program"),
    }
    let output =
        command.current_dir(folder).output().with_context(|| format!("running {writer:?}"))?;
    let printed = [output.stdout, output.stderr].concat();
    ensure!(output.status.success(), "the write is refused: {}", String::from_utf8_lossy(&printed));
    Ok(())
}
