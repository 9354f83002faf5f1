//! `path → what the editor wants there, and what the operator last wanted`. No path covers another.

use std::collections::BTreeMap;

use json::{Json, Substr};

use crate::{lists::ListEdit, path::Path};

#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub wanted: Wanted,
    pub operators: OperatorValue,
    /// The depth of the outermost part that the editor added. It stays when the operator lacks it.
    pub own: Option<usize>,
    /// For a removed item, its index in the operator's list.
    pub position: Option<usize>,
    pub author: Author,
    pub standing: Standing,
    /// Whether the operator's value has changed since the edit.
    pub has_moved: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Wanted {
    Value(Json),
    Removed,
    Items(ListEdit),
    /// Whatever the stored document has there.
    Stored,
}

/// The operator's own value, and how far it can be trusted.
#[derive(Clone, Debug, PartialEq)]
pub enum OperatorValue {
    Unknown,
    Inferred(Held, Doubt),
    /// Only this ends an override, or is put back.
    Observed(Held),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Held {
    Value(Json),
    /// Nothing. `depth` is that of the outermost part that is missing.
    Absent {
        depth: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// The value was stored, but somebody else may have written it. The operator's next write tells.
    Assumed,
    /// The operator has sent the editor's value, which may be an echo or its new default. Only an
    /// edit ends this doubt, or an applier and an echoing writer would flip the record in turns.
    Carried,
    /// An assumed value is no surer for an echo, so each of the two doubts ends in its own way.
    Both,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Author {
    pub by: Option<Substr>,
    pub at: Option<Substr>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Standing {
    #[default]
    InEffect,
    Dormant,
    /// It is in effect at the cost of something that the operator wrote next to it.
    Conflict,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides(BTreeMap<Path, Override>);

impl Override {
    pub fn new(wanted: Wanted, operators: OperatorValue, author: Author) -> Self {
        let standing = Standing::InEffect;
        Self { wanted, operators, own: None, position: None, author, standing, has_moved: false }
    }

    /// The items that an edit of a set adds or removes.
    pub fn items(&self) -> Option<impl Iterator<Item = &Json>> {
        let Wanted::Items(edit) = &self.wanted else { return None };
        Some(edit.added.iter().chain(&edit.removed))
    }

    /// The operator's value, as far as it is known.
    pub fn operators_value(&self) -> Option<&Json> {
        self.operators.value()
    }

    /// Whether the part at `depth` of its path is one that the editor added.
    pub(crate) fn owns(&self, depth: usize) -> bool {
        self.own.is_some_and(|own| own <= depth)
    }
}

impl Wanted {
    pub(crate) fn exactly(value: Option<&Json>) -> Self {
        value.cloned().map_or(Self::Removed, Self::Value)
    }

    /// An added `{}` asks only that an object be there, and leaves its fields to the operator.
    pub(crate) fn is_any_object(&self) -> bool {
        matches!(self, Self::Value(value) if value.is_empty_object())
    }
}

impl OperatorValue {
    pub(crate) fn new(held: Held, doubt: Option<Doubt>) -> Self {
        match doubt {
            Some(doubt) => Self::Inferred(held, doubt),
            None => Self::Observed(held),
        }
    }

    /// The best guess, observed or not.
    pub(crate) fn held(&self) -> Option<&Held> {
        match self {
            Self::Unknown => None,
            Self::Inferred(held, _) | Self::Observed(held) => Some(held),
        }
    }

    pub(crate) fn observed(&self) -> Option<&Held> {
        self.held().filter(|_| self.doubt().is_none())
    }

    pub(crate) fn doubt(&self) -> Option<Doubt> {
        match self {
            Self::Inferred(_, doubt) => Some(*doubt),
            _ => None,
        }
    }

    pub(crate) fn is_assumed(&self) -> bool {
        matches!(self.doubt(), Some(Doubt::Assumed | Doubt::Both))
    }

    pub(crate) fn is_carried(&self) -> bool {
        matches!(self.doubt(), Some(Doubt::Carried | Doubt::Both))
    }

    pub(crate) fn value(&self) -> Option<&Json> {
        self.held()?.value()
    }

    pub(crate) fn with_doubt(&self, doubt: Doubt) -> Self {
        self.held().map_or(Self::Unknown, |held| Self::Inferred(held.clone(), doubt))
    }
}

impl Doubt {
    pub(crate) fn join(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        match (a, b) {
            (Some(a), Some(b)) if a != b => Some(Self::Both),
            _ => a.or(b),
        }
    }
}

impl Held {
    pub(crate) fn value(&self) -> Option<&Json> {
        match self {
            Self::Value(value) => Some(value),
            Self::Absent { .. } => None,
        }
    }

    pub(crate) fn lacked_depth(&self) -> Option<usize> {
        match self {
            Self::Value(_) => None,
            Self::Absent { depth } => Some(*depth),
        }
    }
}

impl Overrides {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, &Override)> + Clone {
        self.0.iter()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> + Clone {
        self.0.keys()
    }

    pub fn get(&self, path: &Path) -> Option<&Override> {
        self.0.get(path)
    }

    /// The override at `path` or above it.
    pub fn covering(&self, path: &Path) -> Option<(&Path, &Override)> {
        let preceding = self.0.range(..=path).next_back();
        preceding.filter(|(candidate, _)| candidate.covers(path))
    }

    /// The overrides at `path` and below it.
    pub fn below(&self, path: &Path) -> impl Iterator<Item = (&Path, &Override)> {
        self.0.range(path..).take_while(move |(candidate, _)| path.covers(candidate))
    }

    pub fn overlapping(&self, path: &Path) -> impl Iterator<Item = (&Path, &Override)> {
        self.covering(path).filter(|(above, _)| *above != path).into_iter().chain(self.below(path))
    }

    pub fn any_overlaps(&self, path: &Path) -> bool {
        self.overlapping(path).next().is_some()
    }

    /// Removes the overrides that `is_taken` chooses. It sees them in order.
    pub fn take_where(
        &mut self,
        is_taken: &mut dyn FnMut(&Path, &Override) -> bool,
    ) -> Vec<(Path, Override)> {
        self.0.extract_if(.., |path, entry| is_taken(path, entry)).collect()
    }

    /// Stops trusting what is known of the operator's value at `path`, until the operator writes.
    pub fn doubt(&mut self, path: &Path) {
        if let Some(entry) = self.0.get_mut(path) {
            entry.operators = entry.operators.with_doubt(Doubt::Assumed);
        }
    }

    /// Adds an override in place of all that overlap it. Returns whether there was none.
    pub(crate) fn insert(&mut self, path: Path, mut entry: Override) -> bool {
        let overlapping: Vec<Path> =
            self.overlapping(&path).map(|(path, _)| path.clone()).collect();
        for path in &overlapping {
            self.0.remove(path);
        }
        // A field is put into its object in any case. Only a parent, an item or a list needs an owner.
        let may_be_item = path.tokens().last().is_some_and(|token| token.contains('='));
        let needs_owner = may_be_item || matches!(entry.wanted, Wanted::Items(_));
        entry.own = entry.own.filter(|&own| own < path.depth() + usize::from(needs_owner));
        self.0.insert(path, entry);
        overlapping.is_empty()
    }

    pub(crate) fn take_below(&mut self, path: &Path) -> Vec<(Path, Override)> {
        let covered: Vec<Path> = self.below(path).map(|(path, _)| path.clone()).collect();
        covered.iter().filter_map(|path| self.0.remove_entry(path)).collect()
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&Path, &mut Override)> {
        self.0.iter_mut()
    }

    pub(crate) fn get_mut(&mut self, path: &Path) -> Option<&mut Override> {
        self.0.get_mut(path)
    }
}
