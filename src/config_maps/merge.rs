//! `operator's data + overrides + pins → data`, and what that tells about the operator's values.

use super::{
    follow, lists,
    overrides::{Operators, Override, Overrides, Wanted},
    pins,
};
use crate::{json::Json, path::Path, settings::Guard};

pub struct Merge {
    pub result: Json,
    /// Parts taken whole from the stored data, because an override had no place without them.
    pub carried_over: Vec<Path>,
}

/// Lays the overrides over `sent`. Pins are left to the caller, which reports on them.
pub fn merge(guard: &Guard, overrides: &Overrides, stored: &Json, sent: &Json) -> Merge {
    let mut merge = Merge { result: sent.clone(), carried_over: Vec::new() };
    // First, so that a part which is carried over cannot undo an override laid before it.
    for (path, entry) in &overrides.0 {
        merge.make_place(path, entry, stored);
    }
    for (path, entry) in &overrides.0 {
        merge.lay(path, entry, stored);
    }
    follow::take_from_operator(&guard.follow, &mut merge.result, sent);
    merge
}

impl Merge {
    fn make_place(&mut self, path: &Path, entry: &Override, stored: &Json) {
        let needs_place = match entry.wanted {
            Wanted::Removed => false,
            Wanted::Stored => stored.at(path.tokens()).is_some(),
            Wanted::Value(_) | Wanted::Items(_) => true,
        };
        let mut depth = outermost_obstacle(&self.result, path).map(|(depth, _)| depth);
        if matches!(entry.wanted, Wanted::Items(_))
            && !self.result.at(path.tokens()).is_some_and(Json::is_list)
        {
            depth = depth.or(Some(path.depth()));
        }
        let Some(part) = depth.filter(|_| needs_place).map(|depth| path.ancestor(depth)) else {
            return;
        };
        if let Some(old) = stored.at(part.tokens())
            && self.carried_over.last() != Some(&part)
        {
            self.result.set(part.tokens(), Some(old.clone()));
            self.carried_over.push(part);
        }
    }

    fn lay(&mut self, path: &Path, entry: &Override, stored: &Json) {
        // Only a stored value that is no object, or past the limits, is still in the way.
        // Overwriting it would lose more than it restores.
        if let Some((depth, Some(_))) = outermost_obstacle(&self.result, path)
            && stored.at(path.ancestor(depth).tokens()).is_some()
        {
            return;
        }
        let present = self.result.at(path.tokens());
        let value = match &entry.wanted {
            Wanted::Removed => None,
            wanted if wanted.is_any_object() && present.is_some_and(Json::is_object) => return,
            Wanted::Value(value) => {
                // The stored spelling is the editor's own; the record's is compacted.
                let stored = stored.at(path.tokens()).filter(|stored| *stored == value);
                Some(stored.unwrap_or(value).clone())
            }
            Wanted::Stored => stored.at(path.tokens()).or(present).cloned(),
            Wanted::Items(edit) => {
                let lists = [present, entry.operators.value()];
                let list = lists.into_iter().flatten().find(|list| list.is_list());
                Some(edit.apply(list.unwrap_or(&Json::list([]))))
            }
        };
        if value.as_ref() != present {
            self.result.set(path.tokens(), value);
        }
    }
}

/// The first ancestor of `path` that is not an object: its depth, and what is there instead.
fn outermost_obstacle<'a>(tree: &'a Json, path: &Path) -> Option<(usize, Option<&'a Json>)> {
    let (_, parents) = path.tokens().split_last()?;
    let mut value = tree;
    for (index, token) in parents.iter().enumerate() {
        match value.get(token) {
            Some(child) if child.is_object() => value = child,
            other => return Some((index + 1, other)),
        }
    }
    None
}

/// The overrides that `sent` lacks, given that it merges to `result`. Pinned paths do not count.
pub fn lacking(guard: &Guard, overrides: &Overrides, sent: &Json, result: &Json) -> Vec<Path> {
    let [sent, result] = [sent, result].map(|tree| pins::applied(&guard.pins, tree));
    let lacking =
        overrides.0.keys().filter(|path| sent.at(path.tokens()) != result.at(path.tokens()));
    lacking.cloned().collect()
}

/// The overrides that a write which bypassed the policy has undone in `tree`.
pub fn not_in_effect(guard: &Guard, overrides: &Overrides, tree: &Json) -> Vec<Path> {
    lacking(guard, overrides, tree, &merge(guard, overrides, tree, tree).result)
}

/// Notes the operator's own values, and returns the paths where they are news.
///
/// Where `sent` already shows an override, the operator most likely read it and wrote it back, so
/// only the overrides in `lacking` teach anything, along with the rest of an edited list.
pub fn learn(overrides: &mut Overrides, lacking: &[Path], stored: &Json, sent: &Json) -> Vec<Path> {
    let mut changed = Vec::new();
    for (path, entry) in &mut overrides.0 {
        let learnt = if lacking.binary_search(path).is_ok() {
            Some(Operators::found_in(sent, path))
        } else {
            rest_of_echoed_list(entry, stored.at(path.tokens()), sent.at(path.tokens()))
        };
        let Some(learnt) = learnt else { continue };
        let is_same = entry.operators.is(learnt.value());
        if entry.operators.is_known() && !is_same {
            changed.push(path.clone());
        }
        // An equal value keeps its recorded spelling, so that the record keeps its bytes.
        if !is_same || learnt.value().is_none() {
            entry.operators = learnt;
        }
    }
    changed
}

fn rest_of_echoed_list(
    entry: &Override,
    stored: Option<&Json>,
    sent: Option<&Json>,
) -> Option<Operators> {
    let Wanted::Items(edit) = &entry.wanted else {
        return None;
    };
    let echoed = lists::items_of(sent.filter(|_| sent != stored))?;
    let previous = lists::items_of(entry.operators.value())?;
    Some(Operators::Value(Json::list(&edit.undo(&echoed, &previous))))
}
