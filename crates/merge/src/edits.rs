//! `path → mine and base there`: how the editor's version of a document differs from the operator's.

use std::{collections::BTreeMap, rc::Rc};

use json::{Json, Substr};

use crate::path::{Path, Step};

/// Among so many edits of a list, that of a renamed item is looked for.
const NEIGHBOURS: usize = 16;

/// The edits of one document. No path lies below another, except for that of a comment.
/// A write sorts its edits into many sets, which share each edit until it changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits(BTreeMap<Path, Rc<Edit>>);

/// One difference, and what is known about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// What the editor wants.
    pub mine: Mine,
    /// What the operator last wanted.
    pub base: Base,
    /// For a removed item, its index in the operator's list.
    pub position: Option<usize>,
    /// What outlasts a merge, wherever that puts the edit.
    pub notes: Notes,
}

/// What the editor wants at a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Mine {
    /// This value.
    Value(Json),
    /// Nothing.
    Removed,
    /// Whatever the stored document has there.
    Stored,
}

/// What the operator last wanted at a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    /// This value.
    Value(Json),
    /// Nothing.
    Absent {
        /// The depth of the outermost part that the operator lacks.
        depth: usize,
    },
    /// Nobody knows.
    Unknown,
}

/// All about an edit that its two values do not tell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// Who made it.
    pub author: Author,
    /// The depth of the outermost part that the editor added. That stays when the operator lacks it.
    pub own: Option<usize>,

    /// It hides a change that the operator has made since.
    pub has_moved: bool,
    /// It holds at the cost of something else that the operator wrote.
    pub has_conflict: bool,
    /// It, or a part of it, has no place in the document.
    pub is_dormant: bool,
    /// An editor knows that it lies dormant.
    pub is_seen: bool,
    /// Both sides from before the merge in which a conflict arose, for a rollback to return to.
    pub before: Option<Box<Before>>,
    /// A digest of what the operator sends and the base lacks, so that a repeat is flagged no more.
    pub held_back: Option<Substr>,

    /// The base was stored, but somebody else than the operator may have written it.
    pub is_assumed: bool,
    /// The operator has sent the editor's value, which may be an echo or its new default.
    pub is_carried: bool,
    /// The base is only what the author says that the operator has.
    pub is_claimed: bool,
    /// The items of a list were taken as they stood, so that nobody knows who added which.
    pub is_adopted: bool,
    /// It may be an installer's own upgrade, which a person ran.
    pub may_be_upgrade: bool,

    /// It is no hotfix, wherever it lies.
    pub is_lasting: bool,
    /// It is a part of a rollback, all of which ends at once.
    pub is_rollback: bool,
    /// It was released under a freeze, and is undone when that ends.
    pub is_released: bool,
    /// Several field managers apply its field, so that none may own it.
    pub is_shared: bool,
}

/// Who made an edit, when and why.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Author {
    /// The user's name.
    pub by: Option<Substr>,
    /// The time of the write.
    pub at: Option<Substr>,
    /// The field manager, where the edit came in a manifest that was applied.
    pub applied_as: Option<Substr>,
    /// What the author has said of it.
    pub reason: Option<Substr>,
}

/// Both sides of an edit at an earlier time.
#[derive(Clone, Debug, PartialEq)]
pub struct Before {
    /// The editor's.
    pub mine: Json,
    /// The operator's, if it had a value.
    pub base: Option<Json>,
}

impl Edit {
    /// An edit of which nothing else is known.
    pub fn new(mine: Mine, base: Base) -> Self {
        Self { mine, base, position: None, notes: Notes::default() }
    }

    /// Whether the part at `depth` of its path is one that the editor added.
    pub fn owns(&self, depth: usize) -> bool {
        self.notes.own.is_some_and(|own| own <= depth)
    }

    /// Whether the base is known to be what the operator wants.
    pub fn is_certain(&self) -> bool {
        let Notes { is_assumed, is_carried, is_adopted, .. } = self.notes;
        self.base != Base::Unknown && !(is_assumed || is_carried || is_adopted)
    }
}

impl Mine {
    /// The wish for `value`, or for its removal.
    pub fn of(value: Option<&Json>) -> Self {
        value.cloned().map_or(Self::Removed, Self::Value)
    }

    /// The value, if the edit has one.
    pub fn value(&self) -> Option<&Json> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

impl Base {
    /// The value, if the operator is known to have one.
    pub fn value(&self) -> Option<&Json> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    /// The depth of the outermost part that the operator is known to lack.
    pub fn lacked_depth(&self) -> Option<usize> {
        if let Self::Absent { depth } = self { Some(*depth) } else { None }
    }
}

impl Notes {
    /// Whether any of the three flags is set.
    pub fn is_flagged(&self) -> bool {
        self.has_moved || self.has_conflict || self.is_dormant
    }

    /// Whether it has a flag that no editor has seen.
    pub fn needs_review(&self) -> bool {
        self.has_moved || self.has_conflict || (self.is_dormant && !self.is_seen)
    }
}

impl Edits {
    /// Whether there is no edit.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each edit, in the order of the paths.
    pub fn iter(&self) -> impl Iterator<Item = (&Path, &Edit)> + Clone {
        self.0.iter().map(by_reference)
    }

    /// [`Edits::iter`], for changing them.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Path, &mut Edit)> {
        self.0.iter_mut().map(|(path, edit)| (path, Rc::make_mut(edit)))
    }

    /// The path of each edit, in order.
    pub fn paths(&self) -> impl Iterator<Item = &Path> + Clone {
        self.0.keys()
    }

    /// The edit at this very path.
    pub fn get(&self, path: &[Step]) -> Option<&Edit> {
        self.0.get(path).map(Rc::as_ref)
    }

    /// [`Edits::get`], for changing it.
    pub fn get_mut(&mut self, path: &[Step]) -> Option<&mut Edit> {
        self.0.get_mut(path).map(Rc::make_mut)
    }

    /// The edit at `path` or above it.
    pub fn covering(&self, path: &Path) -> Option<(&Path, &Edit)> {
        let nearest = match self.0.range::<Path, _>(..=path).next_back()? {
            // Thousands of comments may lie between a path and the edit above it.
            (other, _) if other != path && other.is_comment() => {
                path.prefixes().find_map(|prefix| self.0.get_key_value(prefix))
            }
            nearest => Some(nearest),
        };
        nearest.filter(|(other, _)| other.covers(path)).map(by_reference)
    }

    /// The edits at `path` and below it.
    pub fn below(&self, path: &Path) -> impl Iterator<Item = (&Path, &Edit)> {
        self.0
            .range::<Path, _>(path..)
            .take_while(move |(other, _)| path.covers(other))
            .map(by_reference)
    }

    /// The edit above `path`, or those at it and below it.
    pub fn overlapping(&self, path: &Path) -> impl Iterator<Item = (&Path, &Edit)> {
        self.covering(path).filter(|(above, _)| *above != path).into_iter().chain(self.below(path))
    }

    /// Whether there is an edit above `path`, at it or below it.
    pub fn any_overlaps(&self, path: &Path) -> bool {
        self.overlapping(path).next().is_some()
    }

    /// Changes each edit that overlaps `path`.
    pub fn change_overlapping(&mut self, path: &Path, change: &mut dyn FnMut(&Path, &mut Edit)) {
        let start = self.covering(path).map_or(path, |(above, _)| above).clone();
        for (other, edit) in self.0.range_mut::<Path, _>(&start..) {
            if !start.covers(other) {
                break;
            }
            change(other, Rc::make_mut(edit));
        }
    }

    /// The names by which the edits know items of the list at `list`.
    pub fn names_in(&self, list: &Path) -> Vec<Step> {
        let steps = self.below(list).filter_map(|(path, _)| path.get(list.depth()));
        let mut names: Vec<Step> = steps.filter(|step| step.is_item()).cloned().collect();
        names.dedup();
        names
    }

    /// Adds an edit in place of all that overlap it, but for comments. Returns whether there was none.
    pub fn insert(&mut self, path: Path, edit: Edit) -> bool {
        self.insert_shared(path, Rc::new(edit))
    }

    fn insert_shared(&mut self, path: Path, edit: Rc<Edit>) -> bool {
        // Edits mostly come in order, and then none needs to be searched for.
        let follows_all = self
            .0
            .last_key_value()
            .is_none_or(|(last, _)| *last < path && !last.is_comment() && !last.covers(&path));
        let mut replaced = Vec::new();
        if !path.is_comment() && !follows_all {
            let others = self.overlapping(&path).map(|(other, _)| other);
            replaced.extend(others.filter(|other| !other.is_comment()).cloned());
        }
        for other in &replaced {
            self.0.remove(other);
        }
        self.0.insert(path, edit).is_none() && replaced.is_empty()
    }

    /// Adds each of `other` in place of all that overlap it.
    pub fn extend(&mut self, other: Self) {
        for (path, edit) in other.0 {
            self.insert_shared(path, edit);
        }
    }

    /// Removes and returns the edits that `is_taken` chooses. It sees them in order.
    pub fn take_where(&mut self, is_taken: &mut dyn FnMut(&Path, &Edit) -> bool) -> Self {
        let mut taken = Self::default();
        taken.0.extend(self.0.extract_if(.., |path, edit| is_taken(path, edit)));
        taken
    }

    /// Removes and returns the edits at `path` and below it.
    pub fn take_below(&mut self, path: &Path) -> Self {
        let covered: Vec<Path> = self.below(path).map(|(path, _)| path.clone()).collect();
        let mut taken = Self::default();
        taken.0.extend(covered.iter().filter_map(|path| self.0.remove_entry(path)));
        taken
    }

    /// Whether there is an edit in a list that `path` leads through.
    pub(crate) fn is_beside(&self, path: &Path) -> bool {
        let list = path.iter().position(Step::is_item).map(|depth| path.ancestor(depth));
        list.is_some_and(|list| self.below(&list).next().is_some())
    }

    /// The notes for an edit at `path` that stands for some of these, which may have been cut
    /// otherwise: `ports/name=http/port` becomes `ports` once a second port has that name.
    pub fn notes_for(&self, path: &Path) -> Notes {
        if let Some(edit) = self.get(path) {
            return edit.notes.clone();
        }
        let mut sources: Vec<&Edit> = self.overlapping(path).map(|(_, edit)| edit).collect();
        // With none, its item has a new name, and the edit is in the same list.
        let mut depth = path.depth();
        while sources.is_empty() && depth > 0 {
            depth -= 1;
            let near = Vec::from_iter(self.below(&path.ancestor(depth)).take(NEIGHBOURS));
            let namesake = near.iter().find(|(other, _)| other.last() == path.last());
            sources.extend(namesake.or(near.first()).map(|(_, edit)| edit));
        }
        let latest = sources.iter().max_by_key(|edit| &edit.notes.author.at);
        let mut notes = latest.map(|edit| edit.notes.clone()).unwrap_or_default();
        (notes.before, notes.held_back) = (None, None);
        notes.own = notes.own.filter(|&own| own <= depth);
        for other in sources.iter().map(|edit| &edit.notes) {
            notes.has_moved |= other.has_moved;
            notes.has_conflict |= other.has_conflict;
            notes.is_assumed |= other.is_assumed;
            notes.is_carried |= other.is_carried;
            notes.is_claimed |= other.is_claimed;
            notes.is_lasting |= other.is_lasting;
        }
        notes
    }
}

fn by_reference<'a>((path, edit): (&'a Path, &'a Rc<Edit>)) -> (&'a Path, &'a Edit) {
    (path, edit)
}
