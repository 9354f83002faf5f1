//! Which parts came from earlier edits. The stored document cannot tell, but the record can.

use json::Set;

use crate::{edits::Edits, path::Path};

#[derive(Default)]
pub struct Parts {
    /// The outermost parts that the editor added, and their items inside those.
    own: Set<Path>,
    lacked: Set<Path>,
}

impl Parts {
    pub fn of(edits: &Edits) -> Self {
        let mut parts = Self::default();
        for (path, edit) in edits.iter() {
            let lacked = edit.operators.lacked_depth();
            parts.lacked.extend(lacked.map(|depth| path.ancestor(depth)));
            // An empty object that the editor added is theirs too, though its entry need not say so.
            let is_added = |&depth: &usize| edit.change.is_any_object() && depth == path.depth();
            if let Some(own) = edit.own.or(lacked.filter(is_added)) {
                let depths = item_depths(path).filter(|&depth| depth > own).chain([own]);
                parts.own.extend(depths.map(|depth| path.ancestor(depth)));
            }
        }
        parts
    }

    /// The depth of the outermost part that is the editor's, once they write at `path`. The stored
    /// document lacks what lies at the depth `added`.
    pub fn own(&self, path: &Path, added: Option<usize>) -> Option<usize> {
        // An item that the operator has put into the editor's list is still the operator's.
        let is_operators = |&depth: &usize| {
            added.is_none_or(|added| depth < added) && !self.own.contains(&path.ancestor(depth))
        };
        let inside = item_depths(path).filter(is_operators).last().unwrap_or(0);
        outermost(&self.own, path, inside).or(added)
    }

    /// The depth of the outermost part around `path` that the operator lacks.
    pub fn lacked(&self, path: &Path) -> Option<usize> {
        outermost(&self.lacked, path, 0)
    }
}

fn item_depths(path: &Path) -> impl Iterator<Item = usize> {
    path.iter().zip(1..).filter_map(|(step, depth)| step.is_item().then_some(depth))
}

/// The depth of the outermost of `parts` at or above `path`, of those below the depth `inside`.
fn outermost(parts: &Set<Path>, path: &Path, inside: usize) -> Option<usize> {
    (inside + 1..=path.depth())
        .find(|&depth| !parts.is_empty() && parts.contains(&path.ancestor(depth)))
}
