//! Which paths of an object are guarded.

use merge::{
    Scope,
    path::{Pattern, Step},
};

use crate::{
    operators,
    profile::Profile,
    write::{Guard, PREFIX},
};

/// Annotations that programs write for themselves.
const OWN_ANNOTATIONS: [&str; 11] = [
    PREFIX,
    "kubectl.kubernetes.io/",
    "kubernetes.io/change-cause",
    "deployment.kubernetes.io/",
    "deprecated.daemonset.template.generation",
    "platform.opendatahub.io/",
    "meta.helm.sh/",
    "argocd.argoproj.io/tracking-id",
    "argocd.argoproj.io/installation-id",
    "kapp.k14s.io/",
    "checksum/",
];

/// How the annotations end in which an operator notes what it last wrote.
const HASHES: [&str; 5] = ["-hash", "/hash", "Hash", "checksum", "/last-applied"];

/// Labels by which an installer knows its objects.
const OWN_LABELS: [&str; 5] = [
    PREFIX,
    "app.kubernetes.io/managed-by",
    "helm.sh/chart",
    "argocd.argoproj.io/instance",
    "kapp.k14s.io/",
];

/// How far a rule reaches into an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// What a freeze holds, and `keep=*` adopts. That leaves out the metadata, unless `fields` names it.
    Freeze,
    /// Where an editor's change is kept.
    Edits,
    /// All that `fields` could name.
    Possible,
}

pub fn of(guard: &Guard, profile: &Profile, reach: Reach, path: &[Step]) -> Scope {
    let fields = guard.fields.as_deref().filter(|_| reach != Reach::Possible);
    let Some(first) = path.first().map(|first| first.text().as_str()) else { return Scope::Part };
    if first == profile.layout.metadata() {
        return in_metadata(guard, fields, reach, path);
    }
    if profile.unguarded.contains(&first) || (profile.is_secret && first != "data") {
        return Scope::Nothing;
    }
    fields.map_or(Scope::All, |fields| by_patterns(fields.iter(), path))
}

/// Whether an editor's change of this annotation is never kept.
pub fn is_unguarded_annotation(guard: &Guard, key: &str) -> bool {
    key == guard.managed_annotation
        || OWN_ANNOTATIONS.iter().any(|start| key.starts_with(start))
        || HASHES.iter().any(|end| key.ends_with(end))
        || operators::is_request(key)
}

fn in_metadata(guard: &Guard, fields: Option<&[Pattern]>, reach: Reach, path: &[Step]) -> Scope {
    let key = path.get(2).map(|key| key.text().as_str());
    let is_unguarded = match path.get(1).map(|section| section.text().as_str()) {
        Some("labels") => {
            key.is_some_and(|key| OWN_LABELS.iter().any(|start| key.starts_with(start)))
        }
        Some("annotations") => key.is_some_and(|key| is_unguarded_annotation(guard, key)),
        section => section.is_some(),
    };
    // No `*` reaches into `metadata`: a pattern has to name it.
    let names_metadata = |pattern: &&Pattern| {
        pattern.globs().first().is_some_and(|glob| glob.as_str() == "metadata")
    };
    let scope = match fields {
        _ if is_unguarded => Scope::Nothing,
        Some(fields) => by_patterns(fields.iter().filter(names_metadata), path),
        None if reach == Reach::Freeze => Scope::Nothing,
        None => Scope::All,
    };
    if scope == Scope::All && key.is_none() { Scope::Part } else { scope }
}

fn by_patterns<'a>(
    mut patterns: impl Iterator<Item = &'a Pattern> + Clone,
    path: &[Step],
) -> Scope {
    if patterns.clone().any(|pattern| pattern.covers(path)) {
        Scope::All
    } else if patterns.any(|pattern| pattern.overlaps(path)) {
        Scope::Part
    } else {
        Scope::Nothing
    }
}
