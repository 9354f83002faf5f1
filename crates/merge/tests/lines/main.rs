//! The `lines` format, through its public functions.

#![expect(
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used,
    reason = "a test's helpers fail it by panicking"
)]

mod blocks;
mod cases;
mod commas;
mod enclosures;
mod histories;
#[expect(dead_code, reason = "the root crate's histories use the rest")]
mod model;
mod names;
mod neighbours;
mod noise;
mod removals;
mod texts;

use merge::formats::lines::{Merged, merge};

/// A key as the policy holds it from one write to the next.
#[derive(Clone, Debug)]
struct Key {
    operators: String,
    stored: String,
}

impl Key {
    fn edited(operators: &str, stored: &str) -> Self {
        Self { operators: operators.into(), stored: stored.into() }
    }

    /// An operator's write, which must change nothing when it is repeated.
    #[track_caller]
    fn write(&mut self, sent: &str) -> Merged {
        let merged = merge(&self.operators, &self.stored, sent).unwrap();
        let again = merge(&merged.operators, &merged.text, sent).unwrap();
        assert_eq!((&again.text, &again.operators), (&merged.text, &merged.operators));
        assert_eq!(merged.is_echo, merged.operators != sent);
        *self = Self::edited(&merged.operators, &merged.text);
        merged
    }
}
