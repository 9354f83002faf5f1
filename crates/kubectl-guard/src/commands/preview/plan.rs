//! `manifests + the cluster → what the upgrade would do to each object`

use std::{collections::BTreeMap, rc::Rc};

use anyhow::{Context, Result, anyhow, bail, ensure};
use json::Json;
use serde_json::Value;

use crate::{
    bases::Base,
    cli::Preview,
    cluster::{Detail, Object, ObjectName},
    files::{Input, Manifest},
    helm::{Release, ReleaseName, Releases},
    output::text::counted,
    session::Session,
    upgrade::{Schemas, Upgrade, Upgrader},
};

/// What the upgrade does to one object.
pub struct Step {
    pub name: ObjectName,
    pub action: Action,
    pub stored: Option<Object>,
    /// What the stored object was shipped as.
    pub bases: Vec<Base>,
}

/// How an object is written.
pub enum Action {
    Write(Upgrade),
    /// It cannot be tried, because its namespace comes with it.
    Create(Json),
    Delete,
}

struct Planner<'a> {
    session: &'a Session<'a>,
    releases: Releases<'a>,
    upgrader: Upgrader<'a>,
    /// Those that the stored objects belong to.
    upgraded: BTreeMap<ReleaseName, Rc<Release>>,
    /// Whether `helm template` printed the manifests.
    is_from_helm: bool,
    new_namespaces: Vec<String>,
}

/// Reads the files, and all that the cluster has of their objects. What cannot be planned is reported.
pub fn steps(session: &Session, options: &Preview) -> Result<Vec<Step>> {
    let Session { cluster, console, .. } = session;
    let (mut manifests, mut is_from_helm) = (Vec::new(), true);
    for path in &options.files.names {
        let input = Input::read(path)?;
        is_from_helm &= input.text.lines().any(|line| line.starts_with("# Source: "));
        manifests.extend(input.parse_some(Manifest::read)?);
    }
    let (names, shipped): (Vec<_>, Vec<_>) = names_of(session, &manifests).into_iter().unzip();
    let stored = cluster.find_all(&names);
    ensure!(
        stored.iter().any(|found| !matches!(found, Ok(None))),
        "none of these objects is in the cluster, so there is no upgrade to preview; check -n, \
             --context and the name of the release"
    );

    let mut planner = Planner {
        session,
        releases: Releases::new(session),
        upgrader: Upgrader {
            schemas: Schemas::new(cluster),
            forces_conflicts: options.force_conflicts,
        },
        upgraded: BTreeMap::new(),
        is_from_helm,
        new_namespaces: Vec::new(),
    };
    for (name, found) in names.iter().zip(&stored) {
        match found {
            Ok(Some(object)) => planner.note_release_of(object),
            Ok(None) if name.kind.is("", "Namespace") => {
                planner.new_namespaces.push(name.name.clone())
            }
            _ => {}
        }
    }
    let mut steps = Vec::new();
    for ((name, manifest), found) in names.iter().zip(shipped).zip(stored) {
        let step = found.and_then(|stored| planner.step(name, &manifest.content, stored));
        steps.extend(console.or_leave_out(name, step).flatten());
    }
    for release in planner.upgraded.values() {
        steps.extend(planner.deletions(release, &names)?);
    }
    Ok(steps)
}

/// The manifests that an upgrade writes over what is stored. The others are reported.
fn names_of<'a>(session: &Session, manifests: &'a [Manifest]) -> Vec<(ObjectName, &'a Manifest)> {
    let Session { cluster, console, .. } = session;
    let (mut named, mut one_off) = (Vec::new(), 0);
    for manifest in manifests {
        let Manifest { api_version, kind, namespace, name, content } = manifest;
        // Helm deletes a hook before it runs it again, so that is no upgrade of the stored object.
        if name.is_empty() || content.pointer("/metadata/annotations/helm.sh~1hook").is_some() {
            one_off += 1;
        } else if let Some(kind) = cluster.kinds.exact(api_version, kind) {
            let namespace = namespace.as_deref().unwrap_or(session.namespace());
            named.push((ObjectName::new(kind, namespace, name), manifest));
        } else if manifests.iter().any(|other| defines_kind_of(other, manifest)) {
            console.note(&format!("Not tried: {kind} {name}, whose definition comes with it."));
        } else {
            let cause =
                anyhow!("the upgrade would fail: the server has no such kind in {api_version}");
            console.leave_out(&format!("{kind} {name}"), cause);
        }
    }
    if one_off > 0 {
        console.note(&format!(
            "Not tried: {} that run as hooks, or have no name.",
            counted(one_off, "object")
        ));
    }
    named
}

fn defines_kind_of(definition: &Manifest, manifest: &Manifest) -> bool {
    let text = |pointer| definition.content.pointer(pointer).and_then(Value::as_str);
    definition.kind == "CustomResourceDefinition"
        && text("/spec/group") == Some(manifest.group())
        && text("/spec/names/kind") == Some(&manifest.kind)
}

impl Planner<'_> {
    /// A release that cannot be read is reported with each of its objects.
    fn note_release_of(&mut self, object: &Object) {
        if let Ok(Some(release)) = self.releases.of(object)
            && self.upgraded.insert(release.name.clone(), release.clone()).is_none()
            && release.is_pending
        {
            self.session.console.error(&anyhow!(
                "the upgrade would fail: Helm takes another operation on {} to be in progress",
                release.name.name
            ));
        }
    }

    /// The release that the manifests are a new version of, if that is plain.
    fn only_release(&self) -> Option<&Release> {
        let release = self.upgraded.values().next().filter(|_| self.upgraded.len() == 1);
        release.map(Rc::as_ref)
    }

    fn step(
        &self,
        name: &ObjectName,
        manifest: &Value,
        stored: Option<Object>,
    ) -> Result<Option<Step>> {
        let Some(stored) = stored else {
            let action = if self.new_namespaces.contains(&name.namespace) {
                Action::Create(Json::from_valid(manifest.to_string()))
            } else {
                Action::Write(self.upgrader.creation(manifest, self.only_release()))
            };
            return Ok(Some(Step { name: name.clone(), action, stored: None, bases: Vec::new() }));
        };
        let release = self.releases.of(&stored)?;
        if let Some(upgraded) =
            self.only_release().filter(|_| self.is_from_helm && release.is_none())
        {
            if name.kind.is_definition() {
                self.session
                    .console
                    .note(&format!("Not tried: {name}, since Helm never upgrades crds/."));
                return Ok(None);
            }
            bail!(
                "the upgrade would fail: it exists, and is not of the release {}",
                upgraded.name.name
            );
        }
        let action = Action::Write(self.upgrader.upgrade(manifest, &stored, release.as_deref())?);
        let bases = Base::from_cluster(&self.releases, &stored)?;
        Ok(Some(Step { name: name.clone(), action, stored: Some(stored), bases }))
    }

    fn deletions(&self, release: &Release, shipped: &[ObjectName]) -> Result<Vec<Step>> {
        let Session { cluster, console, .. } = self.session;
        let mut steps = Vec::new();
        for old in release.current.manifests.iter().chain(release.current.definitions()?) {
            let Some(kind) = old.kind_in(&cluster.kinds) else { continue };
            let namespace = old.namespace.as_ref().unwrap_or(&release.name.namespace);
            let name = ObjectName::new(kind, namespace, &old.name);
            if shipped.contains(&name) {
                continue;
            }
            let found = cluster.find(&name, Detail::Whole).context("the release drops it");
            let Some(stored) = console.or_leave_out(&name, found).flatten() else { continue };
            // Helm asks the stored object, and not its manifest.
            if stored.annotation("helm.sh/resource-policy").as_deref() != Some("keep") {
                let bases = Base::from_release(release, &stored)?;
                steps.push(Step { name, action: Action::Delete, stored: Some(stored), bases });
            }
        }
        Ok(steps)
    }
}
