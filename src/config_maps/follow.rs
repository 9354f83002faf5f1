//! `follow`: paths that belong to the operator, whatever an editor does to them.

use arcstr::Substr;

use super::overrides::Overrides;
use crate::{
    json::Json,
    path::{Path, PathPattern},
};

/// Lets followed fields through objects that are otherwise kept whole.
pub fn take_from_operator(follow: &[PathPattern], merged: &mut Json, sent: &Json) {
    align(follow, merged, sent, false);
}

/// Undoes an editor's changes under `follow`, and returns where they were.
pub fn undo_edits(
    follow: &[PathPattern],
    edited: &mut Json,
    stored: &Json,
    overrides: &Overrides,
) -> Vec<Path> {
    // Where the editor had taken an object away, its followed fields are the operator's last ones.
    let mut before = stored.clone();
    for (path, entry) in &overrides.0 {
        if entry.operators.value().is_none_or(Json::is_object)
            && !stored.at(path.tokens()).is_some_and(Json::is_object)
        {
            entry.operators.restore(&mut before, path);
        }
    }
    align(follow, edited, &before, true)
}

fn align(
    follow: &[PathPattern],
    target: &mut Json,
    source: &Json,
    enters_added: bool,
) -> Vec<Path> {
    let mut search = Search { enters_added, position: Vec::new(), found: Vec::new() };
    if !follow.is_empty() {
        search.compare(&follow.iter().collect::<Vec<_>>(), target, Some(source));
    }
    for path in &search.found {
        target.set(path.tokens(), source.at(path.tokens()).cloned());
    }
    search.found
}

/// Finds the followed paths at which two trees differ.
struct Search {
    /// Whether to look into objects that the source lacks.
    enters_added: bool,
    position: Vec<Substr>,
    found: Vec<Path>,
}

impl Search {
    fn compare(&mut self, patterns: &[&PathPattern], target: &Json, source: Option<&Json>) {
        let depth = self.position.len();
        let only_in_source = source.into_iter().flat_map(Json::fields);
        let only_in_source = only_in_source.filter(|(name, _)| target.get(name).is_none());
        for (name, _) in target.fields().chain(only_in_source) {
            let mut matching = Vec::new();
            matching.extend(patterns.iter().filter(|pattern| {
                pattern.globs().get(depth).is_some_and(|glob| glob.matches(name))
            }));
            if !matching.is_empty() {
                self.position.push(name.clone());
                self.compare_field(&matching, target.get(name), source.and_then(|s| s.get(name)));
                self.position.pop();
            }
        }
    }

    fn compare_field(
        &mut self,
        patterns: &[&PathPattern],
        target: Option<&Json>,
        source: Option<&Json>,
    ) {
        if patterns.iter().any(|pattern| pattern.globs().len() == self.position.len()) {
            if target != source {
                self.found.push(Path::from_tokens(&self.position));
            }
        } else if let Some(target) = target.filter(|target| target.is_object())
            && source.map_or(self.enters_added, |s| s.is_object() && !s.is_spelled_like(target))
        {
            self.compare(patterns, target, source);
        }
    }
}
