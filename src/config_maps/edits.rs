//! `overrides + (stored → edited) → overrides`: recording what an editor changed.

use super::{
    diff,
    lists::{self, ListEdit},
    overrides::{Operators, Override, Overrides, Wanted},
    pins,
};
use crate::{
    json::{Json, Set},
    path::{self, Path},
    settings::Guard,
};

pub struct Edit<'a> {
    pub guard: &'a Guard,
    pub stored: &'a Json,
    pub edited: &'a Json,
    /// Under a freeze the stored value may never have been the operator's, so no override ends.
    pub frozen: bool,
}

#[derive(Default)]
pub struct Recorded {
    pub kept: Vec<Path>,
    pub ended: Vec<Path>,
}

impl Edit<'_> {
    pub fn record(&self, overrides: &mut Overrides) -> Recorded {
        let lacked = LackedParts::of(overrides);
        let mut targets: Vec<Path> = Vec::new();
        for change in self.changes(&Path::default(), Some(self.stored)) {
            let target = target_of(change, overrides);
            if targets.last() != Some(&target) {
                targets.push(target);
            }
        }
        let mut recorded = Recorded::default();
        for path in targets {
            self.record_at(path, overrides, &mut recorded);
        }
        self.account_for_added_objects(&lacked, overrides, &mut recorded);
        recorded
    }

    /// The stored data cannot tell that an object came from an earlier edit, but the record can.
    fn account_for_added_objects(
        &self,
        lacked: &LackedParts,
        overrides: &mut Overrides,
        recorded: &mut Recorded,
    ) {
        for path in &recorded.kept {
            if let Some(Override { operators: Operators::Absent { depth }, .. }) =
                overrides.0.get_mut(path)
            {
                *depth = lacked.depth_above(path).unwrap_or(*depth);
            }
        }
        // Without its last field, no override would hold such an object in place.
        for parent in recorded.ended.iter().map(Path::parent).collect::<Vec<_>>() {
            if let Some(depth) = lacked.depth_above(&parent)
                && self.edited.at(parent.tokens()).is_some_and(Json::is_object)
            {
                hold_object(parent, Operators::Absent { depth }, overrides, recorded);
            }
        }
    }

    fn changes(&self, at: &Path, old: Option<&Json>) -> Vec<Path> {
        diff::changed_paths(at, old, self.edited.at(at.tokens()))
    }

    fn is_reserved(&self, path: &Path) -> bool {
        pins::cover(&self.guard.pins, path) || path::any_covers(&self.guard.follow, path.tokens())
    }

    fn record_at(&self, path: Path, overrides: &mut Overrides, recorded: &mut Recorded) {
        if self.is_reserved(&path) {
            // The field is not the editor's, but an object that they added around it is.
            let parent = path.parent();
            if self.stored.at(parent.tokens()).is_none() && !self.is_reserved(&parent) {
                hold_object(
                    parent.clone(),
                    Operators::found_in(self.stored, &parent),
                    overrides,
                    recorded,
                );
            }
            return;
        }
        if let Some((above, _)) = overrides.covering(&path).filter(|(above, _)| **above != path) {
            // An object that was only held in place now has a field to hold it.
            overrides.0.remove(&above.clone());
        }
        let earlier = overrides.0.remove(&path);
        let operators = match &earlier {
            Some(earlier) => earlier.operators.clone(),
            None => self.operators_before(&path, overrides),
        };
        let earlier = earlier.map(|earlier| earlier.wanted);
        let new = self.edited.at(path.tokens());

        if !self.frozen && is_object_again(earlier.as_ref(), &operators, new) {
            let mut operators_tree = self.stored.clone();
            operators_tree.set(path.tokens(), operators.value().cloned());
            recorded.ended.push(path.clone());
            for path in self.changes(&path, operators.value()) {
                let stored = &operators_tree;
                Edit { stored, ..*self }.record_at(path, overrides, recorded);
            }
            return;
        }

        let list_edit = self.list_edit(&path, earlier.as_ref(), &operators);
        let is_undone = operators.is(new) || list_edit.as_ref().is_some_and(ListEdit::is_empty);
        if is_undone && !self.frozen {
            return recorded.ended.push(path);
        }
        let wanted = list_edit.filter(|_| !is_undone).map_or(Wanted::exactly(new), Wanted::Items);
        overrides.0.insert(path.clone(), Override { wanted, operators });
        recorded.kept.push(path);
    }

    /// The stored value with the overrides below `path`, which this edit replaces, taken out.
    fn operators_before(&self, path: &Path, overrides: &mut Overrides) -> Operators {
        let replaced = overrides.take_below(path);
        let mut tree = self.stored.clone();
        for (path, entry) in replaced {
            if !entry.operators.restore(&mut tree, &path) {
                return Operators::Unknown;
            }
        }
        Operators::found_in(&tree, path)
    }

    fn list_edit(
        &self,
        path: &Path,
        earlier: Option<&Wanted>,
        operators: &Operators,
    ) -> Option<ListEdit> {
        let old = lists::items_of(self.stored.at(path.tokens()))?;
        let new = lists::items_of(self.edited.at(path.tokens()))?;
        match earlier {
            None => ListEdit::between(&old, &new),
            Some(Wanted::Items(earlier)) => {
                earlier.then(&old, &new, lists::items_of(operators.value()).as_deref())
            }
            Some(_) => None,
        }
    }
}

/// The parts of the data that the operator is known not to ship.
struct LackedParts(Set<Path>);

impl LackedParts {
    fn of(overrides: &Overrides) -> Self {
        let lacked = overrides.0.iter().filter_map(|(path, entry)| match entry.operators {
            Operators::Absent { depth } => Some(path.ancestor(depth)),
            _ => None,
        });
        Self(lacked.collect())
    }

    /// The depth of the outermost such part at or above `path`.
    fn depth_above(&self, path: &Path) -> Option<usize> {
        (1..=path.depth()).find(|&depth| self.0.contains(&path.ancestor(depth)))
    }
}

/// A change below an override updates that override, unless it only asks for an object.
fn target_of(change: Path, overrides: &Overrides) -> Path {
    match overrides.covering(&change) {
        Some((path, entry))
            if !entry.wanted.is_any_object() || entry.operators.value().is_some() =>
        {
            path.clone()
        }
        _ => change,
    }
}

/// Asks for an object at `path`, unless another override already does.
fn hold_object(
    path: Path,
    operators: Operators,
    overrides: &mut Overrides,
    recorded: &mut Recorded,
) {
    if !overrides.any_overlaps(&path) {
        let wanted = Wanted::Value(Json::empty_object());
        overrides.0.insert(path.clone(), Override { wanted, operators });
        recorded.kept.push(path);
    }
}

/// Whether an object is back where the editor had taken one away, to be compared by field again.
fn is_object_again(earlier: Option<&Wanted>, operators: &Operators, new: Option<&Json>) -> bool {
    let was_taken_away = match earlier {
        Some(Wanted::Removed) => true,
        Some(Wanted::Value(value)) => !value.is_object(),
        _ => false,
    };
    was_taken_away
        && new.is_some_and(Json::is_object)
        && operators.is_known()
        && operators.value().is_none_or(Json::is_object)
}
