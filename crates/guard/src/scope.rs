//! Which paths of an object are guarded.

use merge::{
    Scope,
    path::{Pattern, Step},
};

use crate::{
    profile::Profile,
    write::{Guard, PREFIX},
};

/// Annotations that programs write for themselves.
const UNGUARDED_PREFIXES: [&str; 6] = [
    PREFIX,
    "kubectl.kubernetes.io/",
    "kubernetes.io/change-cause",
    "deployment.kubernetes.io/",
    "deprecated.daemonset.template.generation",
    "platform.opendatahub.io/",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// What a freeze holds, and `keep=*` adopts.
    Freeze,
    /// Where an editor's change is kept. Without `fields`, that includes the labels.
    Edits,
    /// All that `fields` could name.
    Possible,
}

pub fn of(guard: &Guard, profile: &Profile, reach: Reach, path: &[Step]) -> Scope {
    let fields = guard.fields.as_deref().filter(|_| reach != Reach::Possible);
    match path.first().map(|first| first.text().as_str()) {
        _ if profile.schema.holds_texts => Scope::All,
        None => Scope::Part,
        Some("apiVersion" | "kind" | "status") => Scope::Nothing,
        Some("metadata") => in_metadata(guard, fields, reach, path),
        Some(field) if profile.is_secret && field != "data" => Scope::Nothing,
        Some(_) => fields.map_or(Scope::All, |fields| by_patterns(fields.iter(), path)),
    }
}

fn in_metadata(guard: &Guard, fields: Option<&[Pattern]>, reach: Reach, path: &[Step]) -> Scope {
    // No `*` reaches into `metadata`: a pattern has to name it.
    let names_metadata =
        |it: &&Pattern| it.globs().first().is_some_and(|it| it.as_str() == "metadata");
    let section = path.get(1).map(|section| section.text().as_str());
    let scope = match (fields, reach, section) {
        (Some(fields), ..) => by_patterns(fields.iter().filter(names_metadata), path),
        (None, Reach::Freeze, _) => Scope::Nothing,
        (None, _, None) => Scope::Part,
        (None, _, Some("labels")) | (None, Reach::Possible, Some("annotations")) => Scope::All,
        _ => Scope::Nothing,
    };
    let is_unguarded = |key: &str| {
        key == guard.managed_annotation || UNGUARDED_PREFIXES.iter().any(|it| key.starts_with(it))
    };
    match (section, path.get(2)) {
        (Some("annotations" | "labels"), None) if scope == Scope::All => Scope::Part,
        (Some("labels"), Some(key)) if key.text().starts_with(PREFIX) => Scope::Nothing,
        (Some("annotations"), Some(key)) if is_unguarded(key.text()) => Scope::Nothing,
        _ => scope,
    }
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
