//! `text → spans → Json → text`
//!
//! One pass checks a text and notes where its large values end. A container is split into the spans
//! of its members when it is first entered. A [`Cursor`] reads those spans in place. A [`Json`] can
//! also be edited, and whatever nobody changed is written back byte for byte. `serde_json::Value`
//! would sort fields, respell numbers and build a whole object to change one label.

#![forbid(unsafe_code)]

mod collections;
mod compare;
mod counts;
mod cursor;
mod embedded;
mod fields;
mod same_text;
mod scan;
mod spans;
mod splice;
mod strings;
mod tokens;
mod tree;

/// A text that is cheap to clone and to slice. A short one needs no allocation, and it may borrow.
pub type Substr = hipstr::LocalHipStr<'static>;

pub use self::{
    collections::{Hasher, Map, Set, sort_by},
    counts::{contains_caseless, count_bytes, count_word_ends},
    cursor::Cursor,
    same_text::{compare_texts, same_text},
    scan::{Error, Fault, MAX_DEPTH},
    tree::Json,
};

/// `text` as a JSON string.
#[inline(never)]
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}
