//! `path → what the editor wants there, and what the operator last wanted`. No path covers another.

use std::collections::BTreeMap;

use super::lists::ListEdit;
use crate::{json::Json, path::Path};

#[derive(Clone, Debug)]
pub struct Override {
    pub wanted: Wanted,
    pub operators: Operators,
}

#[derive(Clone, Debug)]
pub enum Wanted {
    Value(Json),
    Removed,
    Items(ListEdit),
    /// Whatever the stored object has there: the value did not fit in the record.
    Stored,
}

/// The operator's own value.
#[derive(Clone, Debug)]
pub enum Operators {
    Unknown,
    Value(Json),
    /// It has nothing there. `depth` is that of the outermost part that it lacks.
    Absent {
        depth: usize,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Overrides(pub BTreeMap<Path, Override>);

impl Wanted {
    pub fn exactly(value: Option<&Json>) -> Self {
        value.cloned().map_or(Self::Removed, Self::Value)
    }

    /// An added `{}` asks only that an object be there, and leaves its fields to the operator.
    pub fn is_any_object(&self) -> bool {
        matches!(self, Self::Value(value) if value.is_empty_object())
    }
}

impl Operators {
    pub fn found_in(tree: &Json, path: &Path) -> Self {
        let mut value = tree;
        for (index, token) in path.tokens().iter().enumerate() {
            value = match value.get(token) {
                Some(child) => child,
                None if value.is_object() => return Self::Absent { depth: index + 1 },
                None => return Self::Absent { depth: path.depth() },
            };
        }
        Self::Value(value.clone())
    }

    pub fn value(&self) -> Option<&Json> {
        match self {
            Self::Value(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub fn is(&self, value: Option<&Json>) -> bool {
        self.is_known() && self.value() == value
    }

    /// Puts this value at `path`. Returns whether that was possible.
    pub fn restore(&self, tree: &mut Json, path: &Path) -> bool {
        match self {
            Self::Unknown => return false,
            Self::Value(value) => {
                if !tree.at(path.parent().tokens()).is_some_and(Json::is_object) {
                    return false;
                }
                tree.set(path.tokens(), Some(value.clone()));
            }
            Self::Absent { depth } => {
                tree.set(path.tokens(), None);
                for parent in (*depth..path.depth()).rev().map(|depth| path.ancestor(depth)) {
                    if tree.at(parent.tokens()).is_some_and(Json::is_empty_object) {
                        tree.set(parent.tokens(), None);
                    }
                }
            }
        }
        true
    }
}

impl Overrides {
    /// The override at `path` or above it.
    pub fn covering(&self, path: &Path) -> Option<(&Path, &Override)> {
        let preceding = self.0.range(..=path).next_back();
        preceding.filter(|(candidate, _)| candidate.covers(path))
    }

    pub fn any_overlaps(&self, path: &Path) -> bool {
        let following = self.0.range(path..).next();
        self.covering(path).is_some() || following.is_some_and(|(below, _)| path.covers(below))
    }

    /// Removes the overrides at `path` and below it.
    pub fn take_below(&mut self, path: &Path) -> Vec<(Path, Override)> {
        let following = self.0.range(path..).map(|(candidate, _)| candidate);
        let covered: Vec<Path> = following.take_while(|p| path.covers(p)).cloned().collect();
        covered.iter().filter_map(|path| self.0.remove_entry(path)).collect()
    }

    pub fn take_where(
        &mut self,
        is_taken: &dyn Fn(&Path, &Override) -> bool,
    ) -> Vec<(Path, Override)> {
        let taken = self.0.extract_if(.., |path, entry| is_taken(path, entry));
        taken.collect()
    }
}
