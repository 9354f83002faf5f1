//! One three-way merge, for objects, lists, JSON, YAML, lines and whatever is embedded in them.
//!
//! *Base* is the operator's last version of a document, *mine* the one with an editor's changes,
//! and *theirs* the operator's new one.
//!
//! 1. [`lay`] and [`base_of`] make mine and base of a stored document and its [`Edits`].
//! 2. [`merge()`] makes a result and the next base of the three.
//! 3. [`diff()`] makes the next [`Edits`] of those two.
//!
//! The merge works on whole versions, so it does not matter how a difference was cut into edits.
//! Nothing here knows Kubernetes or words a message. A [`Schema`] describes one kind of document as
//! data, and the user's settings are a [`Policy`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod comments;
mod diff;
mod edits;
pub mod formats;
pub mod glob;
pub mod lists;
pub mod marks;
mod members;
mod meter;
mod patch;
pub mod path;
mod rules;
mod schema;
pub mod texts;
mod three_way;
mod versions;
mod walker;

pub use self::{
    diff::{diff, diff_at, is_same},
    edits::{Author, Base, Before, Edit, Edits, Mine, Notes},
    members::{guarded_part, members_of},
    meter::Meter,
    patch::{Laid, base_of, lay, undo},
    rules::{Pin, Policy, Rules, Scope, TEXT_LEVELS},
    schema::{DefaultValue, Fill, Numbers, Rebase, Schema, Tail},
    three_way::{Finding, Merged, Obstacle, has_parts, may_have_parts, merge},
    versions::Versions,
    walker::{Walker, empty_parent, value_at},
};
