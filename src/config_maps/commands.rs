//! `operator-guard/keep` and `operator-guard/release`: annotations that one write consumes.

use wire::Pairs;

use super::{
    describe, diff,
    lists::{self, ListEdit},
    merge,
    overrides::{Operators, Override, Overrides, Wanted},
    pins,
};
use crate::{
    glob::Glob,
    json::Json,
    path::{self, Path, PathPattern},
    report::{Report, Severity},
    settings::Guard,
    wording::{self, quoted},
};

pub const KEEP: &str = "operator-guard/keep";
pub const RELEASE: &str = "operator-guard/release";

/// Every path is tried against every field.
const MAX_PATHS: usize = 128;

pub fn present(annotations: &Pairs) -> Vec<&'static str> {
    let names = [KEEP, RELEASE].into_iter();
    names.filter(|name| annotations.get(name).is_some()).collect()
}

pub struct Commands {
    keep: Vec<PathPattern>,
    release: Vec<PathPattern>,
}

impl Commands {
    pub fn read(annotations: &Pairs, report: &mut Report) -> Self {
        let mut read = |name| {
            let patterns = annotations.get(name).map_or(Ok(Vec::new()), |text| parse(&text));
            patterns.unwrap_or_else(|problem| {
                report.add(Severity::Deny, format!("has an invalid {name}: {problem}."));
                Vec::new()
            })
        };
        Self { keep: read(KEEP), release: read(RELEASE) }
    }

    pub fn is_empty(&self) -> bool {
        self.keep.is_empty() && self.release.is_empty()
    }

    pub fn releases_everything(&self) -> bool {
        self.release.iter().any(PathPattern::is_everything)
    }

    /// Denies each path that names neither data nor an override.
    pub fn refuse_unknown(&self, overrides: &Overrides, tree: &Json, report: &mut Report) {
        for (name, patterns) in [(KEEP, &self.keep), (RELEASE, &self.release)] {
            for pattern in patterns.iter().filter(|pattern| !pattern.is_everything()) {
                let mut paths = overrides.0.keys();
                if paths.clone().any(|path| pattern.covers(path.tokens())) {
                    continue;
                }
                let shown = wording::item(&pattern.to_string());
                if !exists(pattern.globs(), tree) {
                    let nearest = nearest(pattern, (name == RELEASE).then_some(overrides), tree);
                    let cure = nearest.map_or("It has no data.".to_owned(), |nearest| {
                        format!("Did you mean {}?", wording::item(&nearest))
                    });
                    report.add(
                        Severity::Deny,
                        format!("has nothing at {shown}, which {name} names. {cure}"),
                    );
                } else if name == KEEP {
                    continue;
                } else if let Some(whole) = paths.find(|path| holds_match(pattern, path, tree)) {
                    let whole = if whole.depth() == 0 {
                        "*".into()
                    } else {
                        wording::item(&whole.to_string())
                    };
                    report.add(Severity::Deny, format!(
                        "keeps {whole} whole, so {name} cannot give back {shown} alone. Release {whole}."
                    ));
                } else {
                    report.add(
                        Severity::Remark,
                        format!("keeps nothing at {shown}, so there is nothing to release."),
                    );
                }
            }
        }
    }

    /// Ends the overrides that `release` covers and `keep` does not.
    pub fn release(
        &self,
        guard: &Guard,
        overrides: &mut Overrides,
        tree: &mut Json,
        frozen: bool,
        report: &mut Report,
    ) {
        let released = overrides.take_where(&|path, _| {
            path::any_covers(&self.release, path.tokens())
                && !path::any_covers(&self.keep, path.tokens())
        });
        let (mut restored, mut waiting) = (Vec::new(), Vec::new());
        for (path, entry) in &released {
            // The operator's value might have no place for a pin, and a pin must hold.
            let holds_pin = guard.pins.iter().any(|pin| path.overlaps(&pin.path));
            if !frozen && !holds_pin && entry.operators.restore(tree, path) {
                restored.push(path);
            } else {
                waiting.push(path);
            }
        }
        if let Some(paths) = describe(restored) {
            report.add(Severity::Done, format!("released {paths}, back to the operator's value."));
        }
        if let Some(paths) = describe(waiting) {
            let when = if frozen { "first write after the freeze" } else { "next write" };
            report.add(
                Severity::Done,
                format!("released {paths}, to follow the operator from its {when}."),
            );
        }
    }

    /// Records the present values that `keep` covers, and returns their paths.
    pub fn keep(
        &self,
        guard: &Guard,
        overrides: &mut Overrides,
        tree: &Json,
        report: &mut Report,
    ) -> Vec<Path> {
        if self.keep.is_empty() {
            return Vec::new();
        }
        let is_named = |tokens: &[_]| self.keep.iter().any(|pattern| pattern.overlaps(tokens));
        for path in merge::not_in_effect(guard, overrides, tree) {
            if let Some(entry) = overrides.0.get_mut(&path).filter(|_| is_named(path.tokens())) {
                entry.wanted = adopted(tree.at(path.tokens()));
            }
        }
        let mut kept = diff::leaves(tree, &|tokens| {
            is_named(tokens) && !path::any_covers(&guard.follow, tokens)
        });
        kept.retain(|path| {
            let is_collapsed =
                tree.at(path.tokens()).is_some_and(|value| value.fields().next().is_some());
            (is_collapsed || path::any_covers(&self.keep, path.tokens()))
                && !pins::cover(&guard.pins, path)
        });
        for path in &kept {
            match overrides.covering(path) {
                Some((above, entry)) if above != path && entry.wanted.is_any_object() => {
                    let above = above.clone();
                    overrides.0.remove(&above);
                }
                Some(_) => continue,
                None => drop(overrides.take_below(path)),
            }
            let (wanted, operators) = (adopted(tree.at(path.tokens())), Operators::Unknown);
            overrides.0.insert(path.clone(), Override { wanted, operators });
        }
        if kept.is_empty() {
            report.add(Severity::Remark, format!(
                "has nothing new for {KEEP}: what it names is followed, pinned or already removed."
            ));
        }
        kept
    }
}

fn adopted(value: Option<&Json>) -> Wanted {
    let items = lists::items_of(value).map(ListEdit::Added);
    items.map_or_else(|| Wanted::exactly(value), Wanted::Items)
}

fn parse(text: &str) -> Result<Vec<PathPattern>, String> {
    let mut patterns = Vec::new();
    for path in text.split(',').map(str::trim).filter(|path| !path.is_empty()) {
        if patterns.len() == MAX_PATHS {
            return Err(format!(
                "it has more than {MAX_PATHS} paths; name their parents, or use *"
            ));
        }
        let pattern = PathPattern::parse(path);
        patterns.push(pattern.map_err(|error| format!("the path {} {error}", quoted(path)))?);
    }
    if patterns.is_empty() {
        return Err("it names no path; list paths separated by commas, or * for all".to_owned());
    }
    Ok(patterns)
}

fn exists(globs: &[Glob], value: &Json) -> bool {
    globs.split_first().is_none_or(|(glob, rest)| {
        value.fields().any(|(name, child)| glob.matches(name) && exists(rest, child))
    })
}

/// Whether `pattern` matches something inside the value at `path`.
fn holds_match(pattern: &PathPattern, path: &Path, tree: &Json) -> bool {
    let inside = pattern.globs().get(path.depth()..).unwrap_or_default();
    pattern.overlaps(path.tokens())
        && tree.at(path.tokens()).is_some_and(|value| exists(inside, value))
}

/// The existing path that `pattern` most likely meant, an override's where one is as near.
fn nearest(pattern: &PathPattern, overrides: Option<&Overrides>, tree: &Json) -> Option<String> {
    let (mut tokens, mut value) = (Vec::new(), tree);
    for glob in pattern.globs() {
        let names = || value.fields().map(|(name, _)| name);
        let name = names()
            .find(|name| glob.matches(name))
            .or_else(|| wording::nearest(glob.as_str(), names()));
        let Some((name, child)) = name.and_then(|name| Some((name, value.get(name)?))) else {
            break;
        };
        tokens.push(name.clone());
        value = child;
    }
    let in_data = Path::from_tokens(&tokens);
    let recorded = overrides.into_iter().flat_map(|overrides| overrides.0.keys());
    let candidates = recorded.chain([&in_data]).filter(|path| path.depth() > 0);
    wording::nearest(&pattern.to_string(), candidates.map(Path::to_string))
}
