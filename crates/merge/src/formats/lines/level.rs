//! The units of one block in three versions, and what tells them apart.

use json::Set;

use super::diff::Differ;
use super::names::Names;
use super::outline::Unit;
use super::sides::Row;
use super::syntax::{has_letters, is_branch};
use crate::Versions;

/// The units of one block in one version.
pub(super) type Units<'a> = Vec<&'a Unit<'a>>;
/// One unit, in each version that has it.
pub(super) type UnitRow<'a> = Row<&'a Unit<'a>>;

/// One level of the three texts.
pub(super) struct Level<'a> {
    pub units: Versions<Units<'a>>,
    names: &'a Names<'a>,
    /// The labels that some version has twice here.
    repeated_labels: Set<&'a str>,
    /// The same for the texts of units with those labels.
    repeated_texts: Set<&'a str>,
}

impl<'a> Level<'a> {
    /// Finds what repeats, at the differ's expense.
    pub(super) fn new(
        differ: &mut Differ,
        names: &'a Names<'a>,
        units: Versions<Units<'a>>,
    ) -> Self {
        differ.spend(units.as_ref().each().flatten().map(|unit| 8 + unit.text.len() / 32).sum());
        let repeated_labels = repeated(&units, &|unit| Some(unit.label));
        let repeated_texts =
            repeated(&units, &|unit| repeated_labels.contains(unit.label).then_some(unit.text));
        Self { units, names, repeated_labels, repeated_texts }
    }

    /// What tells `unit` from all others in its block: its label, or else its text.
    pub(super) fn id(&self, unit: &Unit<'a>) -> Option<&'a str> {
        let text = unit.telling_text()?;
        if !self.repeated_labels.contains(unit.label) {
            // The brace around a whole file is the same one, however little else is.
            Some(unit.label)
                .filter(|label| has_letters(label) || (unit.is_block() && unit.depth == 0))
        } else if !self.repeated_texts.contains(text) {
            Some(text)
        } else {
            None
        }
    }

    /// Whether the block needs `unit` only once, unlike a command, or an `else`, of which each `if`
    /// has its own.
    pub(super) fn is_distinct(&self, unit: &Unit) -> bool {
        (unit.is_block() || self.names.is_sole(unit)) && !is_branch(unit.code)
    }

    /// Whether an addition of each side, with one id, are one unit.
    pub(super) fn is_one_addition(&self, mine: &Unit, theirs: &Unit) -> bool {
        self.names.is_sole(mine) && self.names.is_sole(theirs)
            || mine.is_within(theirs)
            || theirs.is_within(mine)
    }
}

/// Gives what a unit is compared by, if it takes part.
pub(super) type Key<'k, 'a> = &'k dyn Fn(&'a Unit<'a>) -> Option<&'a str>;

/// The keys that some version has twice.
fn repeated<'a>(units: &Versions<Units<'a>>, key: Key<'_, 'a>) -> Set<&'a str> {
    let mut repeated = Set::default();
    for version in units.as_ref().each() {
        let mut seen = Set::default();
        for key in version.iter().filter_map(|unit| key(unit)) {
            if !seen.insert(key) {
                repeated.insert(key);
            }
        }
    }
    repeated
}
