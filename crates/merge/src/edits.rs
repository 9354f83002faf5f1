//! `path → what the editor wants there, and what the operator last wanted`. No path covers another.

use std::collections::BTreeMap;

use json::{Json, Substr};

use crate::{
    path::{Path, Step},
    walker::Held,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub change: Change,
    pub operators: OperatorValue,
    /// The depth of the outermost part that the editor added. It stays when the operator lacks it.
    pub own: Option<usize>,
    /// For a removed item, its index in the operator's list.
    pub position: Option<usize>,
    pub author: Author,
    pub flags: Flags,
    pub cause: Option<Cause>,
    /// The version of the record that it was made under, if that is not the present one.
    pub since: Option<u8>,
    /// Whether a merge has left one line of a text, which would otherwise pass for a plain value.
    pub is_short_text: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Value(Json),
    Removed,
    Items(ItemEdits),
    /// Whatever the stored document has there.
    Stored,
}

/// The edits of a list whose items no path names. Those of arguments hold units, not words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ItemEdits {
    pub added: Vec<Json>,
    pub removed: Vec<Json>,
    /// The operator's version of an item, and the editor's.
    pub changed: Vec<[Json; 2]>,
    /// These keep the place that they have in the stored list, as added ones do.
    pub moved: Vec<Json>,
    pub are_arguments: bool,
    /// Whether `keep` took the items as they were, so that nobody knows who added which.
    pub is_adopted: bool,
    /// While edits of arguments lie dormant, the operator's and the editor's list from before.
    pub made_for: Option<[Json; 2]>,
}

/// The operator's own value, and how far it can be trusted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OperatorValue {
    /// `None` where it is unknown.
    pub held: Option<Held>,
    pub doubt: Doubt,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Doubt {
    /// The value was stored, but somebody else may have written it. The operator's next write tells.
    pub is_assumed: bool,
    /// The operator has sent the editor's value, which may be an echo or its new default. Only an
    /// edit ends this doubt, or an applier and an echoing writer would flip the record in turns.
    pub is_carried: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Author {
    pub by: Option<Substr>,
    pub at: Option<Substr>,
    /// The field manager, where the edit came in a manifest that was applied.
    pub applied_as: Option<Substr>,
    pub reason: Option<Substr>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Flags {
    /// The edit hides a change that the operator has made since.
    pub has_moved: bool,
    /// The edit, or a part of it, has no place in the document.
    pub is_dormant: bool,
    /// It holds at the cost of something that the operator wrote beside it.
    pub has_conflict: bool,
}

/// What a conflict is remembered by.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The edit and the operator's value from before the merge in which it arose.
    Base(Box<(Change, OperatorValue)>),
    /// A digest of what the operator sent, and was not stored. Without the flag, an editor has seen it.
    HeldBack(Json),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits(BTreeMap<Path, Edit>);

impl Edit {
    pub fn new(change: Change, operators: OperatorValue, author: Author) -> Self {
        let flags = Flags::default();
        Self {
            change,
            operators,
            own: None,
            position: None,
            author,
            flags,
            cause: None,
            since: None,
            is_short_text: false,
        }
    }

    /// Whether the part at `depth` of its path is one that the editor added.
    pub fn owns(&self, depth: usize) -> bool {
        self.own.is_some_and(|own| own <= depth)
    }
}

impl Cause {
    pub fn base_of(edit: &Edit) -> Self {
        Self::Base(Box::new((edit.change.clone(), edit.operators.clone())))
    }
}

impl Change {
    pub fn to(value: Option<&Json>) -> Self {
        value.cloned().map_or(Self::Removed, Self::Value)
    }

    pub fn items(&self) -> Option<&ItemEdits> {
        if let Self::Items(edits) = self { Some(edits) } else { None }
    }

    /// An added `{}` asks only that an object be there, and leaves its fields to the operator.
    pub fn is_any_object(&self) -> bool {
        matches!(self, Self::Value(value) if value.is_empty_object())
    }
}

impl ItemEdits {
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && !self.wants_items()
    }

    /// Each version of each item that it is about.
    pub fn items(&self) -> impl Iterator<Item = &Json> {
        self.added
            .iter()
            .chain(&self.removed)
            .chain(self.changed.iter().flatten())
            .chain(&self.moved)
    }

    /// The editor's version of each item that is added or changed.
    pub fn wanted(&self) -> Vec<Json> {
        self.added.iter().chain(self.changed.iter().map(|[_, to]| to)).cloned().collect()
    }

    pub fn wants_items(&self) -> bool {
        !(self.added.is_empty() && self.changed.is_empty() && self.moved.is_empty())
    }
}

impl Flags {
    pub fn any(self) -> bool {
        self != Self::default()
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            has_moved: self.has_moved || other.has_moved,
            is_dormant: self.is_dormant || other.is_dormant,
            has_conflict: self.has_conflict || other.has_conflict,
        }
    }
}

impl Doubt {
    pub const NONE: Self = Self { is_assumed: false, is_carried: false };
    pub const ASSUMED: Self = Self { is_assumed: true, is_carried: false };
}

impl OperatorValue {
    pub fn new(held: Held, doubt: Doubt) -> Self {
        Self { held: Some(held), doubt }
    }

    /// Only this ends an edit that is changed back.
    pub fn certain(&self) -> Option<&Held> {
        self.held.as_ref().filter(|_| self.doubt == Doubt::NONE)
    }

    pub fn value(&self) -> Option<&Json> {
        self.held.as_ref()?.value()
    }

    pub fn lacked_depth(&self) -> Option<usize> {
        self.held.as_ref()?.lacked_depth()
    }

    pub fn assumed(&self) -> Self {
        self.held.clone().map(|held| Self::new(held, Doubt::ASSUMED)).unwrap_or_default()
    }
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Path, &Edit)> + Clone {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Path, &mut Edit)> {
        self.0.iter_mut()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> + Clone {
        self.0.keys()
    }

    pub fn in_conflict(&self) -> impl Iterator<Item = &Path> {
        self.iter().filter(|(_, edit)| edit.flags.has_conflict).map(|(path, _)| path)
    }

    pub fn get(&self, path: &Path) -> Option<&Edit> {
        self.0.get(path)
    }

    pub fn get_mut(&mut self, path: &Path) -> Option<&mut Edit> {
        self.0.get_mut(path)
    }

    /// The edit at `path` or above it.
    pub fn covering(&self, path: &Path) -> Option<(&Path, &Edit)> {
        let preceding = self.0.range(..=path).next_back();
        preceding.filter(|(candidate, _)| candidate.covers(path))
    }

    /// The edits at `path` and below it.
    pub fn below(&self, path: &Path) -> impl Iterator<Item = (&Path, &Edit)> {
        self.0.range(path..).take_while(move |(candidate, _)| path.covers(candidate))
    }

    pub fn overlapping(&self, path: &Path) -> impl Iterator<Item = (&Path, &Edit)> {
        self.covering(path).filter(|(above, _)| *above != path).into_iter().chain(self.below(path))
    }

    pub fn any_overlaps(&self, path: &Path) -> bool {
        self.overlapping(path).next().is_some()
    }

    /// The names by which the edits know items of the list at `path`.
    pub fn names_in(&self, list: &Path) -> Vec<Step> {
        let steps = self.below(list).filter_map(|(path, _)| path.get(list.depth()));
        let mut names: Vec<Step> = steps.filter(|step| step.is_item()).cloned().collect();
        names.dedup();
        names
    }

    /// What the edits hide of the operator's items in the list at `path`: those that they remove, and
    /// each field that they change, as an item of its own.
    pub fn hidden_items(&self, list: &Path) -> Vec<Json> {
        let hidden = |(path, edit): (&Path, &Edit)| match path.suffix(list.depth()) {
            [_] if edit.change == Change::Removed => edit.operators.value().cloned(),
            [_, field] => {
                let mut item = Json::empty_object();
                item.set_field(field.text(), Some(edit.operators.value()?.clone()));
                Some(item)
            }
            _ => None,
        };
        self.below(list).filter_map(hidden).collect()
    }

    /// Adds an edit in place of all that overlap it. Returns whether there was none.
    pub fn insert(&mut self, path: Path, mut edit: Edit) -> bool {
        let above = self.covering(&path).map(|(above, _)| above.clone());
        let is_free = self.take_below(above.as_ref().unwrap_or(&path)).is_empty();
        // A field is put into its object in any case. Only a parent, an item or a list needs an owner.
        let needs_owner = path.last().is_some_and(Step::is_item) || edit.change.items().is_some();
        edit.own = edit.own.filter(|&own| own < path.depth() + usize::from(needs_owner));
        self.0.insert(path, edit);
        is_free
    }

    /// Removes the edits that `is_taken` chooses. It sees them in order.
    pub fn take_where(&mut self, is_taken: &mut dyn FnMut(&Path, &Edit) -> bool) -> Self {
        let mut taken = Self::default();
        taken.0.extend(self.0.extract_if(.., |path, edit| is_taken(path, edit)));
        taken
    }

    pub fn take_below(&mut self, path: &Path) -> Self {
        let covered: Vec<Path> = self.below(path).map(|(path, _)| path.clone()).collect();
        let mut taken = Self::default();
        taken.0.extend(covered.iter().filter_map(|path| self.0.remove_entry(path)));
        taken
    }

    /// Adds each of `other` in place of all that overlap it.
    pub fn extend(&mut self, other: Self) {
        other.0.into_iter().for_each(|(path, edit)| _ = self.insert(path, edit));
    }

    /// The author of the latest edit, who stands for all of them where they become one.
    pub fn last_author(&self) -> Author {
        let authors = self.0.values().map(|edit| &edit.author);
        authors.max_by_key(|author| &author.at).cloned().unwrap_or_default()
    }
}
