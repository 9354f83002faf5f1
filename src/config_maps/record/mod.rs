//! `Overrides ⇄ the annotation operator-guard/overrides`. docs/record.md describes the format.
//!
//! Records outlive releases: whatever a released version wrote must stay readable.

mod fit;
mod read;
mod write;

pub use self::{fit::write_within, read::read};

pub const ANNOTATION: &str = "operator-guard/overrides";

/// The API server's limit on the keys and values of all annotations together.
pub const ANNOTATIONS_BYTES: usize = 256 * 1024;

/// `{"path":""},`
pub const BARE_ENTRY_BYTES: usize = 12;

const VERSION: u32 = 1;

/// policy-server refuses a request over 2 MiB, and an UPDATE holds the object twice.
const OBJECT_BYTES: usize = (1024 - 16) * 1024;

/// A record of this size is allowed however large the data: the engine's limit is an estimate.
const SMALL_RECORD_BYTES: usize = 4096;

/// How long the record may be, beside these other annotations and this data.
pub fn room(other_annotations_bytes: usize, data_bytes: usize) -> usize {
    let by_api_server =
        ANNOTATIONS_BYTES.saturating_sub(other_annotations_bytes + ANNOTATION.len());
    // Escaping the record into the request can double it.
    let by_engine = OBJECT_BYTES.saturating_sub(other_annotations_bytes + data_bytes) / 2;
    by_api_server.min(by_engine.max(SMALL_RECORD_BYTES))
}
