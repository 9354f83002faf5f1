//! `export`: saved edits, for `import`, `render` or the chart's `restore`, or patches for kustomize.

mod kustomize;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use guard::inspect::State;
use json::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::kustomize::Patch;
use crate::{
    cli::{Export, ExportFormat},
    cluster::Object,
    guards::{Cover, Guards, Protection, guard_for, named_guards, unsaved},
    helm::Releases,
    output::values,
    session::Session,
    targets::Targets,
    upgrade::Schemas,
};

/// What makes a guard one object's, and no other's.
const IDENTITY: [&str; 4] = ["kind", "name", "namespaces", "matchLabels"];

/// The settings that decide how saved edits are merged, which `render` has no cluster to ask for.
const MERGE_SETTINGS: [&str; 3] = ["formats", "listKeys", "untilUpgrade"];

/// The edits of one object.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Exported {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    /// JSON in a string, so that no reader of YAML respells a number or sorts a value's fields.
    pub saved_edits: String,
    /// Those of its guard's [`MERGE_SETTINGS`] that it has, as JSON in a string.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<String>,
}

impl Exported {
    /// One document of what `export` printed.
    pub fn read(document: Value) -> Result<Self> {
        let is_for_chart = document.get("guards").is_some();
        ensure!(!is_for_chart, "these are values for the chart; export without `-o values`");
        ensure!(
            document.get("savedEdits").is_some(),
            "it has no savedEdits, so `export` did not print it"
        );
        let exported: Self = serde_json::from_value(document)?;
        ensure!(!exported.name.is_empty(), "its name is empty");
        Ok(exported)
    }

    fn new(cover: Cover, object: &Object) -> Result<Self> {
        let kind = object.kind();
        let saved_edits = guard::export(cover.entry.core(), &kind.group, &kind.name, &object.json);
        let mut settings = Json::empty_object();
        for name in MERGE_SETTINGS {
            settings.set_at(&[name], cover.entry.written().get(name).cloned());
        }
        Ok(Self {
            api_version: kind.api_version(),
            kind: kind.name.clone(),
            namespace: kind.is_namespaced.then(|| object.name.namespace.clone()),
            name: object.name.name.clone(),
            saved_edits: saved_edits.map_err(unsaved)?,
            settings: settings.fields().next().map(|_| settings.compact().into_owned()),
        })
    }
}

/// Prints the edits of each chosen object but a Secret.
pub fn run(session: &Session, options: &Export) -> Result<()> {
    let (guards, releases, console) =
        (Guards::read(session)?, Releases::new(session), session.console);
    let schemas = Schemas::new(&session.cluster);
    let (mut exported, mut entries, mut patches) = (BTreeMap::new(), Vec::new(), Vec::new());
    let targets = Targets::read(session, &guards, &options.objects)?;
    targets.visit(session, &mut Object::has_record, &mut |object| {
        let (cover, standings) = (guards.cover(object), guards.standings(object)?);
        if standings.iter().all(|standing| standing.state == State::Pending) {
            return Ok(());
        }
        if object.kind().is_secret() {
            let name = &object.name;
            console
                .warn(&format!("{name} is not exported, since a Secret's values are never saved."));
            return Ok(());
        }
        match options.output {
            ExportFormat::Yaml | ExportFormat::Json => {
                exported.insert(object.name.clone(), Exported::new(cover, object)?);
            }
            ExportFormat::Values => {
                let guard =
                    restoring_guard(cover, object, &Exported::new(cover, object)?.saved_edits)?;
                let name = name_in_use(&releases, cover, &guard)?;
                entries.push((name.unwrap_or_else(|| values::name_for(&object.name)), guard));
            }
            ExportFormat::Kustomize => {
                patches.push(Patch::new(console, &schemas, object, &standings)?)
            }
        }
        Ok(())
    })?;

    if exported.is_empty() && entries.is_empty() && patches.is_empty() {
        console.found_nothing(&format!("No edits to export in {}.", targets.in_words(session)));
    }
    match options.output {
        ExportFormat::Json => console.json(&Vec::from_iter(exported.values()))?,
        ExportFormat::Yaml => {
            for one in exported.values() {
                let document = Json::from_valid(serde_json::to_string(one)?);
                console.print(&format!("---\n{}", values::fields(&document, "")));
            }
        }
        ExportFormat::Values => {
            entries.sort_by(|(a, _), (b, _)| a.cmp(b));
            console.print(&values::guards(&entries));
        }
        ExportFormat::Kustomize => {
            patches.sort_by(|a, b| a.object.cmp(&b.object));
            console.print(&kustomize::kustomization(&patches));
        }
    }
    Ok(())
}

/// The object's guard with all its settings, for this object alone. A label would not outlive the object.
fn restoring_guard(cover: Cover, object: &Object, saved_edits: &str) -> Result<Json> {
    ensure!(
        object.kind().is_namespaced,
        "`restore` is only for an object in a namespace; use `import`"
    );
    if cover.protection == Protection::Unknown {
        bail!("its guard's settings are unknown, and a new guard would take their place");
    }
    let mut guard = guard_for(&object.name)?.written().clone();
    let settings =
        cover.entry.written().fields().filter(|(name, _)| !IDENTITY.contains(&name.as_str()));
    for (name, value) in settings {
        guard.set_field(name, Some(value.clone()));
    }
    guard.set_at(&["restore"], Some(Json::string(saved_edits)));
    Ok(guard)
}

/// The chart refuses two of its `guards` for the same objects, and only Helm has their names.
fn name_in_use(releases: &Releases, cover: Cover, guard: &Json) -> Result<Option<String>> {
    let is_for_same_object = |other: &Json| {
        let other = |field| {
            other
                .get(field)
                .filter(|value| !value.is_null() && value.as_str().as_deref() != Some("ConfigMap"))
        };
        IDENTITY.iter().all(|field| other(field) == guard.get(field))
    };
    let Some(policy) = cover.policy.filter(|_| is_for_same_object(cover.entry.written())) else {
        return Ok(None);
    };
    let release =
        releases.of(policy).context("the name of its guard in the chart's values is unknown")?;
    let mut named = release.iter().flat_map(|release| named_guards(release));
    Ok(named.find(|(_, other)| is_for_same_object(other)).map(|(name, _)| name))
}
