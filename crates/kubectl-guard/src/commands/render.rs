//! `render`: `manifests + exported edits → manifests`, by the policy's own import and with no cluster.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use guard::inspect::{Inspection, State};
use json::Json;
use operator_guard::GuardEntry;
use serde_json::Value;

use super::export::Exported;
use crate::{
    cli::{Global, Render},
    files::{self, Input, Manifest},
    output::{Console, yaml},
};

struct Renderer<'a> {
    console: &'a Console,
    options: &'a Render,
    /// That of `-n`, for the manifests that name none.
    namespace: Option<&'a str>,
    exports: Vec<Exported>,
    /// The positions in `exports` of those that have found their manifest.
    used: BTreeSet<usize>,
}

/// Prints nothing if any manifest cannot be rendered.
pub fn run(global: &Global, console: &Console, options: &Render) -> Result<()> {
    let mut exports = Vec::new();
    for path in &options.edits {
        ensure!(
            path != Path::new("-"),
            "the manifests are on standard input, so --edits needs a file"
        );
        let in_file = Input::read(path)?.parse(Exported::read)?;
        // So it is once every edit has moved into the chart's values, but also after a failed export.
        if in_file.is_empty() {
            console.warn(&format!("{} holds no edits.", path.display()));
        }
        exports.extend(in_file);
    }
    let input = Input::read(Path::new("-"))?;
    input.parse_some(Ok)?;

    let namespace = global.namespace.as_deref();
    let mut renderer = Renderer { console, options, namespace, exports, used: BTreeSet::new() };
    let mut output = String::new();
    for document in files::split(&input.text) {
        output += &renderer.document(document)?;
    }
    renderer.report_unused();
    console.print_verbatim(&output);
    Ok(())
}

impl Renderer<'_> {
    /// A document without edits stays as it is, byte for byte.
    fn document(&mut self, text: &str) -> Result<String> {
        if !self.exports.iter().any(|export| text.contains(&export.name)) {
            return Ok(text.to_owned());
        }
        let (mut objects, mut is_changed) = (Vec::new(), false);
        for Manifest { content, .. } in &mut files::parse(text, Manifest::read)? {
            is_changed |= self.lay_edits_over(content)?;
            objects.push(yaml::document(content));
        }
        if !is_changed {
            return Ok(text.to_owned());
        }
        let head =
            text.lines().take_while(|line| line.starts_with('#') || line.trim_end() == "---");
        Ok(String::from_iter(head.map(|line| format!("{line}\n"))) + &objects.join("---\n"))
    }

    /// Returns whether that has changed the manifest.
    fn lay_edits_over(&mut self, content: &mut Value) -> Result<bool> {
        let manifest = Manifest::read(content.clone())?;
        let Some((position, export)) = self.export_for(&manifest)? else { return Ok(false) };
        let what = title(export);
        ensure!(
            export.api_version == manifest.api_version,
            "the edits of {what} are for {}, and its manifest is {}",
            export.api_version,
            manifest.api_version
        );
        let guard = guard_of(export).with_context(|| format!("the settings of {what}"))?;
        let object = &Json::from_valid(content.to_string());
        let inspection = Inspection {
            guard: guard.core(),
            group: manifest.group(),
            kind: &manifest.kind,
            object,
        };
        let rendered = inspection.rendered(&export.saved_edits);
        let rendered = rendered.map_err(|_| anyhow!("the saved edits of {what} cannot be read"))?;
        for (path, state) in rendered.states {
            if state != State::Steady {
                self.console.note(&format!("{what} {}: {}", path.pointer(), state.name()));
            }
            self.judge(state);
        }
        self.used.insert(position);
        *content = serde_json::from_str(&rendered.object.text())?;
        Ok(*content != manifest.content)
    }

    fn export_for(&self, manifest: &Manifest) -> Result<Option<(usize, &Exported)>> {
        let namespace = manifest.namespace.as_deref().or(self.namespace);
        let mut fitting = self.exports.iter().enumerate().filter(|(_, export)| {
            let group = export.api_version.rsplit_once('/').map_or("", |(group, _)| group);
            (group, &export.kind, &export.name)
                == (manifest.group(), &manifest.kind, &manifest.name)
                && is_in(export, namespace)
        });
        let Some((position, export)) = fitting.next() else { return Ok(None) };
        // Otherwise the edits of `prod` would reach a release of the same chart in `dev`.
        let is_elsewhere =
            |other: &Exported| other.namespace.is_some() && other.namespace != export.namespace;
        if namespace.is_none()
            && export.namespace.is_some()
            && self.exports.iter().any(is_elsewhere)
        {
            bail!(
                "{} {} names no namespace, and the edits are from several; give -n",
                manifest.kind,
                manifest.name
            );
        }
        ensure!(
            fitting.next().is_none(),
            "the edits of {} are given twice; leave one",
            title(export)
        );
        Ok(Some((position, export)))
    }

    fn report_unused(&self) {
        for (position, export) in self.exports.iter().enumerate() {
            if !self.used.contains(&position) && is_in(export, self.namespace) {
                self.console
                    .note(&format!("{}: dormant, since the manifests lack it", title(export)));
                self.judge(State::Dormant);
            }
        }
    }

    fn judge(&self, state: State) {
        if self.options.fail_on.states.contains(&state) {
            self.console.fail();
        }
    }
}

fn is_in(export: &Exported, namespace: Option<&str>) -> bool {
    export.namespace.as_deref().zip(namespace).is_none_or(|(own, wanted)| own == wanted)
}

fn title(export: &Exported) -> String {
    format!("{}/{}", export.kind.to_lowercase(), export.name)
}

fn guard_of(export: &Exported) -> Result<GuardEntry> {
    let settings = Json::parse(export.settings.as_deref().unwrap_or("{}")).ok();
    let mut guard = settings.filter(Json::is_object).context("they are no JSON object")?;
    guard.set_at(&["name"], Some(Json::string("*")));
    if (export.api_version.as_str(), export.kind.as_str()) != ("v1", "ConfigMap") {
        guard.set_at(&["apiVersion"], Some(Json::string(&export.api_version)));
        guard.set_at(&["kind"], Some(Json::string(&export.kind)));
    }
    GuardEntry::read(&guard).map_err(anyhow::Error::msg)
}
