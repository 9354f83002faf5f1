//! `stored + editor's document → edits`, and `operator's document + edits → document`.
//!
//! Nothing here knows Kubernetes or words a message. A [`Schema`] describes one kind of document as
//! data, and the user's settings are a [`Policy`].

#![forbid(unsafe_code)]

mod apply;
mod diff;
mod edits;
mod follow;
pub mod formats;
mod gather;
pub mod glob;
pub mod lists;
mod members;
pub mod path;
mod recorder;
mod rename;
mod rules;
mod schema;
mod three_way;
mod undo;
mod walker;
mod work;

pub use self::{
    apply::{Applied, Merged, Placement, apply_edits},
    diff::Diff,
    edits::{Author, Cause, Change, Doubt, Edit, Edits, Flags, ItemEdits, OperatorValue},
    members::{guarded_part, members_of},
    recorder::{Recorded, Recorder},
    rename::{follow_editors_items, follow_operators_items},
    rules::{Pin, Policy, Rules, Scope, TEXT_LEVELS},
    schema::{DefaultValue, Fill, Numbers, Schema, Tail},
    three_way::{
        Findings,
        texts::{Obstacle, is_merged_as_text, is_one_line},
    },
    undo::{operators_version, undo_edits},
    walker::{Held, Walker, empty_parent, value_at},
    work::Work,
};
