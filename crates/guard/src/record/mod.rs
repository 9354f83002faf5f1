//! `Edits ⇄ text`. docs/record.md describes the format.
//!
//! Records outlive releases: whatever a released version wrote must stay readable.

mod earlier;
mod entry;
mod fit;
mod read;
mod text_diff;

use json::Json;
use merge::Edits;

pub(crate) use self::entry::{MAX_VALUE_BYTES, is_oversized};
pub use self::{
    fit::{Fitted, Room, write_in_full},
    text_diff::digest,
};

pub const VERSION: u8 = 3;

/// No record is longer.
pub const MAX_BYTES: usize = 256 * 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// The version that it was read from, or 0. It is always written as the newest.
    pub version: u8,
    pub edits: Edits,
    /// Edits that were released under a freeze, and are undone when that is lifted.
    pub released: Edits,
    pub kind: Option<Json>,
    pub appliers: Option<Json>,
    pub bases: Option<Json>,
    pub replaces: Option<Json>,
}

impl Record {
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.released.is_empty() && self.appliers.is_none()
    }

    /// A record that 0.1.0 can read stays so until its edits change.
    pub fn stays_version_1(&self, edits: &Edits) -> bool {
        self.version == 1 && self.edits == *edits
    }
}
