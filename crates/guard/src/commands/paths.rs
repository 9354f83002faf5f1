//! The paths that a command names, and what there is at them.

use json::Json;
use merge::{
    Rules, Scope,
    glob::{Glob, LITERAL_STAR},
    members_of,
    path::{Path, PathError, Pattern},
    texts, value_at,
};

use crate::{context::Draft, decision::CommandFault};

/// No command has more paths. Every path is tried against every field.
pub const MAX_PATHS: usize = 128;

/// No command has more paths with two stars in a step. Each of those searches all of every name.
pub const MAX_SEARCHING_PATHS: usize = 4;
/// The most commas in one path, as in `cn=admins,ou=groups,dc=example`.
const MAX_COMMAS: usize = 8;

/// Comparing names is quadratic in their length, and nobody mistypes a longer one.
const MAX_COMPARED_BYTES: usize = 128;
const MAX_COMPARED_NAMES: usize = 2000;

pub enum Target {
    Edit,
    /// Something in a value that is kept as one at this path.
    PartOf(Path),
    /// Only values that no edit holds.
    Value,
    Nothing,
}

/// Commas part the paths, unless a name that exists has them.
pub fn parse(rules: &Rules, draft: &Draft, text: &str) -> Result<Vec<Pattern>, CommandFault> {
    let pieces: Vec<&str> = text.split(',').collect();
    if pieces.iter().filter(|piece| !piece.trim().is_empty()).count() > MAX_PATHS {
        return Err(CommandFault::TooManyPaths);
    }
    let is_search = |path: &str| path.split('/').any(|step| step.matches('*').nth(1).is_some());
    if pieces.iter().filter(|piece| is_search(piece)).count() > MAX_SEARCHING_PATHS {
        return Err(CommandFault::TooManySearches);
    }
    let joined = |start: usize, count: usize| {
        Some(pieces.get(start..start + count)?.join(",").trim().to_owned())
    };
    let names_something = |text: &String| {
        Pattern::parse(text)
            .is_ok_and(|pattern| !matches!(target_of(rules, draft, &pattern), Target::Nothing))
    };
    let is_path =
        |at| joined(at, 1).is_none_or(|piece| piece.is_empty() || names_something(&piece));
    let (mut patterns, mut at) = (Vec::new(), 0);
    while at < pieces.len() {
        let may_join = at + 1 < pieces.len() && !(is_path(at) && is_path(at + 1));
        let mut counts = (2..=MAX_COMMAS + 1).rev().take_while(|_| may_join);
        let count = counts
            .find(|&count| {
                joined(at, count).is_some_and(|path| !is_search(&path) && names_something(&path))
            })
            .unwrap_or(1);
        if let Some(path) = joined(at, count).filter(|path| !path.is_empty()) {
            patterns
                .push(as_meant(draft, &path).map_err(|error| CommandFault::BadPath(path, error))?);
        }
        at += count;
    }
    if patterns.is_empty() { Err(CommandFault::NoPath) } else { Ok(patterns) }
}

/// `rules/host=*.example.com` names the edits of that very host, if there are any, and no others.
fn as_meant(draft: &Draft, text: &str) -> Result<Pattern, PathError> {
    let spelled_out =
        Path::parse(text).ok().filter(|path| draft.edits.below(path).next().is_some());
    spelled_out.map_or_else(|| Pattern::parse(text), |path| Ok(Pattern::literal(&path)))
}

pub fn target_of(rules: &Rules, draft: &Draft, pattern: &Pattern) -> Target {
    let mut paths = draft.edits.paths();
    if pattern.is_everything() || paths.clone().any(|path| pattern.covers(path)) {
        return Target::Edit;
    }
    if !exists(rules, draft, &Path::default(), pattern.globs(), &draft.document) {
        return Target::Nothing;
    }
    let holds_match = |path: &&Path| {
        let inside = pattern.globs().get(path.depth()..).unwrap_or_default();
        pattern.overlaps(path)
            && value_at(rules, &draft.document, path)
                .is_some_and(|value| exists(rules, draft, path, inside, &value))
    };
    paths.find(holds_match).cloned().map_or(Target::Value, Target::PartOf)
}

fn exists(rules: &Rules, draft: &Draft, path: &Path, globs: &[Glob], value: &Json) -> bool {
    let is_guarded = (rules.scope)(path) != Scope::Nothing;
    let Some((glob, rest)) = globs.split_first().filter(|_| is_guarded) else { return is_guarded };
    if let Some(text) = texts::open(rules, path, value) {
        return exists(&rules.in_text(), draft, path, globs, text.content());
    }
    let members = match glob.as_str() {
        name if value.is_object() && !name.contains(['*', LITERAL_STAR]) => {
            Vec::from_iter(value.get(name).map(|member| (name.into(), member)))
        }
        _ => members_of(rules, &draft.edits, path, value),
    };
    let mut matching = members.into_iter().filter(|(step, _)| glob.matches(step.text()));
    matching.any(|(step, member)| exists(rules, draft, &path.child(step), rest, member))
}

/// The existing path that `pattern` most likely meant, one of `preferred` where that is as near.
pub fn nearest_path<'a>(
    rules: &Rules,
    draft: &Draft,
    pattern: &Pattern,
    preferred: impl Iterator<Item = &'a Path>,
) -> Option<String> {
    let (mut path, mut value) = (Path::default(), draft.document.clone());
    for glob in pattern.globs() {
        let parent = texts::open(rules, &path, &value).unwrap_or(value);
        let mut members = members_of(rules, &draft.edits, &path, &parent);
        members.retain(|(step, _)| (rules.scope)(&path.child(step.clone())) != Scope::Nothing);
        let names = || members.iter().map(|(step, _)| step.text());
        let name =
            names().find(|name| glob.matches(name)).or_else(|| nearest(glob.as_str(), names()));
        let Some((step, member)) = members.iter().find(|(step, _)| Some(step.text()) == name)
        else {
            break;
        };
        (path, value) = (path.child(step.clone()), (*member).clone());
    }
    let candidates = preferred.map(Path::pointer).chain([path.pointer()]);
    nearest(&pattern.to_string(), candidates.filter(|pointer| !pointer.is_empty()))
}

/// The candidate that `typed` most likely meant. Letter case is the commonest slip, so it is free.
pub fn nearest<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let comparable = |text: &str| {
        Vec::from_iter(text.bytes().take(MAX_COMPARED_BYTES).map(|byte| byte.to_ascii_lowercase()))
    };
    let typed = comparable(typed);
    let candidates = candidates.into_iter().take(MAX_COMPARED_NAMES);
    candidates.min_by_key(|name| strsim::generic_levenshtein(&typed, &comparable(name.as_ref())))
}
