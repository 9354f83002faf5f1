//! `export`: saved edits, for `import` or for the chart's `restore`.

use anyhow::{Context, Result, bail, ensure};
use guard::inspect::{State, Unreadable};
use json::Json;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    cli::{Export, ExportFormat},
    cluster::Object,
    guards::{Cover, Guards, Protection, guard_for, unreadable},
    helm::Releases,
    output::values,
    session::Session,
    targets::Targets,
};

/// What makes a guard one object's, and no other's.
const IDENTITY: [&str; 4] = ["kind", "name", "namespaces", "matchLabels"];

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
}

pub fn run(session: &Session, options: &Export) -> Result<()> {
    let (guards, releases, console) =
        (Guards::read(session)?, Releases::new(session), session.console);
    let (mut exported, mut entries) = (Vec::new(), Vec::new());
    let targets = Targets::read(session, &guards, &options.objects, Vec::new())?;
    targets.visit(session, &Object::has_record, &mut |object| {
        if guards.standings(object)?.iter().all(|it| it.state == State::Pending) {
            return Ok(());
        }
        let (cover, kind) = (guards.cover(object), object.kind());
        if kind.is_secret() {
            console.warn(&format!(
                "{} is not exported, since a Secret's values are never saved.",
                object.name
            ));
            return Ok(());
        }
        let saved_edits = guard::export(cover.entry.core(), &kind.group, &kind.name, &object.json);
        let saved_edits = saved_edits.ok_or_else(|| unreadable(Unreadable::Record))?;
        if options.output == ExportFormat::Values {
            let guard = restoring_guard(cover, object, &saved_edits)?;
            let name = name_in_use(&releases, cover, &guard)?;
            entries.push((name.unwrap_or_else(|| values::name_for(&object.name)), guard));
        }
        exported.push(Exported {
            api_version: kind.api_version(),
            kind: kind.name.clone(),
            namespace: kind.is_namespaced.then(|| object.name.namespace.clone()),
            name: object.name.name.clone(),
            saved_edits,
        });
        Ok(())
    })?;

    if exported.is_empty() {
        console.found_nothing(&format!("No edits to export in {}.", targets.in_words(session)));
    }
    match options.output {
        ExportFormat::Json => console.json(&exported)?,
        ExportFormat::Values => console.print(&values::guards(&entries)),
        ExportFormat::Yaml => {
            for one in &exported {
                let document = Json::from_valid(serde_json::to_string(one)?);
                console.print(&format!("---\n{}", values::fields(&document, "")));
            }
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
    settings.for_each(|(name, value)| guard.set_field(name, Some(value.clone())));
    guard.set_at(&["restore"], Some(Json::string(saved_edits)));
    Ok(guard)
}

/// The chart refuses two of its `guards` for the same objects, and only Helm has their names.
fn name_in_use(releases: &Releases, cover: Cover, guard: &Json) -> Result<Option<String>> {
    let is_for_same_object = |other: &Json| {
        let other = |field| {
            other
                .get(field)
                .filter(|it| !it.is_null() && it.as_str().as_deref() != Some("ConfigMap"))
        };
        IDENTITY.iter().all(|field| other(field) == guard.get(field))
    };
    let Some(policy) = cover.policy.filter(|_| is_for_same_object(cover.entry.written())) else {
        return Ok(None);
    };
    let release =
        releases.of(policy).context("the name of its guard in the chart's values is unknown")?;
    let named = release.iter().filter_map(|it| it.values.get("guards").and_then(Value::as_object));
    let mut named = named.flatten();
    Ok(named
        .find(|(_, it)| is_for_same_object(&Json::from_valid(it.to_string())))
        .map(|(name, _)| name.clone()))
}
