//! How much work one write may still do. The engine ends a call that takes too long, and that
//! denies the write.
//!
//! Work is counted as it is done, in wasm instructions. Once the meter has run out, no further text
//! or list is merged, and each stays as it is stored.

use std::cell::Cell;

/// What one step of a search for the difference of two texts takes.
const SEARCH_STEP: u64 = 170;

/// The instructions that are left.
pub struct Meter(Cell<u64>);

impl Meter {
    /// A meter that runs out after this many instructions.
    pub fn new(instructions: u64) -> Self {
        Self(Cell::new(instructions))
    }

    /// For a program that has all the time that it needs.
    pub fn unlimited() -> Self {
        Self::new(u64::MAX)
    }

    /// The instructions that are left.
    pub fn left(&self) -> u64 {
        self.0.get()
    }

    /// Whether no more work may start.
    pub fn has_run_out(&self) -> bool {
        self.left() == 0
    }

    /// Counts `steps` of work, of `cost` instructions each.
    pub fn count(&self, steps: usize, cost: u64) {
        self.0.set(self.left().saturating_sub(steps as u64 * cost));
    }

    /// Lets `search` take as many steps as are left, up to `most`, and counts those that it took.
    pub(crate) fn search<T>(&self, most: usize, search: impl FnOnce(&mut usize) -> T) -> T {
        let allowed = (self.left() / SEARCH_STEP).min(most as u64) as usize;
        let mut unused = allowed;
        let found = search(&mut unused);
        self.count(allowed - unused, SEARCH_STEP);
        found
    }
}
