//! What each side has done to one unit or word, and the rule that decides between them.

use crate::Versions;

/// What a merge decides about one thing.
#[derive(Clone, Copy)]
pub(super) struct Decided<T> {
    /// What is stored.
    pub stored: T,
    /// What the operator's own text has, which is the next base.
    pub operators: T,
}

impl<T: Copy + PartialEq> Versions<T> {
    /// Decides, unless each side made a change of its own. An operator that sends the editor's
    /// version may only have read it, so that version does not become the operator's.
    pub(super) fn agree(self) -> Option<Decided<T>> {
        if self.mine == self.base {
            Some(Decided { stored: self.theirs, operators: self.theirs })
        } else if self.theirs == self.base || self.theirs == self.mine {
            Some(Decided { stored: self.mine, operators: self.base })
        } else {
            None
        }
    }
}

/// One unit or word, in each version that has it.
pub(super) type Row<T> = Versions<Option<T>>;

/// Picks a version from a row, as [`Row::added`] does.
pub(super) type Column<T> = fn(&Row<T>) -> Option<T>;

/// One of the two that change the base.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Editor,
    Operator,
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::Editor, Self::Operator];

    /// This side's version.
    pub(super) fn of<T: Copy>(self, versions: &Versions<T>) -> T {
        match self {
            Self::Editor => versions.mine,
            Self::Operator => versions.theirs,
        }
    }

    /// What this side added, and the other did not.
    pub(super) fn alone<T: Copy>(self, row: &Row<T>) -> Option<T> {
        match self {
            Self::Editor => row.editors_alone(),
            Self::Operator => row.operators_alone(),
        }
    }
}

impl<T: Copy> Row<T> {
    pub(super) const EMPTY: Self = Self { base: None, mine: None, theirs: None };

    /// A row for each item of the base, before the sides are placed.
    pub(super) fn of_base(base: &[T]) -> Vec<Self> {
        base.iter().map(|&item| Self { base: Some(item), ..Self::EMPTY }).collect()
    }

    /// What the editor added, whether or not the operator sent it too.
    pub(super) fn added(&self) -> Option<T> {
        self.mine.filter(|_| self.base.is_none())
    }

    /// What the editor added, and the operator did not send.
    pub(super) fn editors_alone(&self) -> Option<T> {
        self.added().filter(|_| self.theirs.is_none())
    }

    /// What the operator added, and the editor did not.
    pub(super) fn operators_alone(&self) -> Option<T> {
        self.theirs.filter(|_| self.base.is_none() && self.mine.is_none())
    }

    /// What the base has, and neither side.
    pub(super) fn removed_by_both(&self) -> Option<T> {
        self.base.filter(|_| self.mine.is_none() && self.theirs.is_none())
    }

    /// Whether both sides have it.
    pub(super) fn is_in_both(&self) -> bool {
        self.mine.is_some() && self.theirs.is_some()
    }
}
