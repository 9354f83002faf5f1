//! The ways in which an operator writes a release to the twin and to the guarded object.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Context, Result};
use e2e_tests::project_path;
use serde_json::{Value, json};

use crate::{
    api::{Api, Refusal, Verb},
    objects::{NAMESPACE, SLOTS, Subject},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    ForcedApply,
    UnforcedApply,
    Put,
    Helm3,
    Helm4,
    Kubeadm,
    Ansible,
}

pub struct Shipment<'a> {
    pub twin: Value,
    pub guarded: Value,
    pub is_first: bool,
    /// For the programs' files. It is the history's own, and its name is that of Helm's release.
    pub folder: &'a Path,
}

impl Writer {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "forced-apply" => Self::ForcedApply,
            "unforced-apply" => Self::UnforcedApply,
            "put" => Self::Put,
            "helm3" => Self::Helm3,
            "helm4" => Self::Helm4,
            "kubeadm" => Self::Kubeadm,
            "ansible" => Self::Ansible,
            _ => return None,
        })
    }

    pub fn is_program(self) -> bool {
        !matches!(self, Self::ForcedApply | Self::UnforcedApply | Self::Put)
    }

    pub fn is_applier(self) -> bool {
        matches!(self, Self::ForcedApply | Self::UnforcedApply | Self::Helm4)
    }

    pub fn histories_at_a_time(self) -> usize {
        match self {
            Self::Kubeadm => 1,
            _ if self.is_program() => 3,
            _ => SLOTS,
        }
    }

    /// CoreDNS's Deployment is the one add-on that kubeadm lets a patch turn into any other.
    pub fn only_kind(self) -> Option<&'static str> {
        (self == Self::Kubeadm).then_some("Deployment")
    }

    pub fn guarded(self, slot: usize) -> Subject {
        let subject = Subject::guarded(slot);
        match self {
            Self::Kubeadm => {
                Subject { namespace: "kube-system", name: "coredns".to_owned(), ..subject }
            }
            _ => subject,
        }
    }

    /// The request itself, or for a program one that shows whether the release is valid.
    pub fn verb(self, is_first: bool) -> Verb {
        match self {
            Self::ForcedApply => Verb::ForcedApply,
            Self::UnforcedApply => Verb::UnforcedApply,
            _ if is_first => Verb::Create,
            _ => Verb::Put,
        }
    }

    /// Returns the warnings, among whatever else a program prints.
    pub fn ship(self, api: &Api, shipment: &Shipment) -> Result<Vec<String>> {
        let verb = self.verb(shipment.is_first);
        match self {
            Self::Helm3 | Self::Helm4 => helm(shipment),
            Self::Ansible => ansible(shipment),
            // It has one name for what it writes, so the twin gets the same PUT from here.
            Self::Kubeadm => api.write(verb, &shipment.twin).and_then(|_| kubeadm(shipment)),
            _ => {
                api.write(verb, &shipment.twin)?;

                Ok(api.write(verb, &shipment.guarded)?.warnings)
            }
        }
    }
}

fn helm(Shipment { twin, guarded, folder, .. }: &Shipment) -> Result<Vec<String>> {
    fs::create_dir_all(folder.join("templates"))?;
    fs::write(folder.join("Chart.yaml"), "{apiVersion: v2, name: twins, version: 1.0.0}")?;
    fs::write(folder.join("templates/objects.yaml"), format!("{twin:#}\n---\n{guarded:#}\n"))?;
    let release = folder.file_name().context("no folder")?.to_ascii_lowercase();
    let options = ["--namespace", NAMESPACE, "--disable-openapi-validation"];
    run(Command::new("helm").args(["upgrade", "--install"]).arg(release).arg(folder).args(options))
}

fn kubeadm(Shipment { guarded, folder, .. }: &Shipment) -> Result<Vec<String>> {
    let patch = json!([
        {"op": "add", "path": "/metadata/labels", "value": guarded["metadata"].get("labels").unwrap_or(&json!({}))},
        {"op": "add", "path": "/spec", "value": guarded["spec"]},
    ]);
    fs::write(folder.join("corednsdeployment+json.json"), patch.to_string())?;
    run(Command::new("kubeadm")
        .current_dir(folder)
        .args([
            "init",
            "phase",
            "addon",
            "coredns",
            "--kubeconfig",
            &env::var("KUBECONFIG")?,
            "--config",
        ])
        .arg(project_path("cluster-tests/fixtures/kubeadm.yaml")))
}

fn ansible(Shipment { twin, guarded, folder, .. }: &Shipment) -> Result<Vec<String>> {
    let objects = folder.join("objects.json");
    fs::write(&objects, json!({"objects": [twin, guarded]}).to_string())?;
    run(Command::new("ansible-playbook")
        .arg(format!("--extra-vars=@{}", objects.display()))
        .arg(project_path("cluster-tests/fixtures/playbook.yaml")))
}

fn run(command: &mut Command) -> Result<Vec<String>> {
    let output =
        command.output().with_context(|| format!("running {:?}", command.get_program()))?;
    let printed = [output.stdout, output.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    if !output.status.success() {
        let errors = printed.lines().filter(|line| line.to_lowercase().contains("error"));
        return Err(Refusal(errors.collect::<Vec<_>>().join(" ")).into());
    }
    Ok(printed.lines().map(str::to_owned).collect())
}
