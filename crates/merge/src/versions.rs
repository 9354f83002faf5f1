//! The three versions that every merge starts from.

/// The three versions of something.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Versions<T> {
    /// The operator's last.
    pub base: T,
    /// The one with the editor's changes.
    pub mine: T,
    /// The operator's new one.
    pub theirs: T,
}

impl<T> Versions<T> {
    /// The versions of something that each of these gives.
    pub fn map<U>(self, mut part: impl FnMut(T) -> U) -> Versions<U> {
        Versions { base: part(self.base), mine: part(self.mine), theirs: part(self.theirs) }
    }

    pub(crate) fn as_ref(&self) -> Versions<&T> {
        Versions { base: &self.base, mine: &self.mine, theirs: &self.theirs }
    }

    /// Base, mine and theirs, in that order.
    pub(crate) fn into_array(self) -> [T; 3] {
        [self.base, self.mine, self.theirs]
    }

    /// All three, for what treats them alike.
    pub(crate) fn each(self) -> impl Iterator<Item = T> {
        self.into_array().into_iter()
    }
}
