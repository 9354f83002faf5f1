//! `Edits ⇄ text`. docs/record.md describes the format.
//!
//! Records outlive releases: whatever a released version wrote must stay readable. Only [`earlier`]
//! knows of other versions than the present one.

pub(crate) mod credentials;
pub(crate) mod difference;
mod digests;
mod earlier;
mod entry;
mod fit;
mod read;
mod second_pass;
mod source;

use json::{Json, Substr};
use merge::{Edits, path::Path};

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use self::entry::Entry;
pub(crate) use self::{
    digests::{Digests, digest_of},
    fit::{Fitted, Room},
    read::Beside,
    second_pass::{of_second_pass, seal},
    source::Source,
};
use crate::context::Context;

/// The version that is written.
pub const VERSION: u8 = 4;

/// No record is longer.
pub const MAX_BYTES: usize = 256 * 1024;

/// What the annotation holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Record {
    /// With those that were released under a freeze.
    pub edits: Edits,
    /// The object's kind, where a controller may copy the record to another.
    pub kind: Option<Substr>,
    /// The tool that shipped the object.
    pub shipper: Option<Substr>,
    /// What the operator has dropped, and a freeze or an edit still holds.
    pub dropped: Vec<Path>,
    /// The note of [`Digests`].
    pub bases: Option<Json>,
    /// The [`seal`] of the write that last changed it.
    pub replaces: Option<Json>,
    /// Entries of `managedFields` that an earlier version held back. They are never written.
    pub former_owners: Vec<Json>,
}

impl Record {
    /// A record for the object of `context`, as yet without edits.
    pub fn after(context: &Context, source: &Source) -> Self {
        let kind = context.profile.is_named_in_record.then(|| context.write.kind.into());
        Self { kind, shipper: source.shipper(context).map(Substr::from), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.dropped.is_empty()
    }
}

/// The shortest record, which keeps all that is stored.
pub(crate) fn keeping_everything() -> String {
    format!(r#"{{"version":{VERSION},"overrides":[{{"path":""}}]}}"#)
}

/// The text of a record up to its entries.
pub(crate) fn head(kind: Option<&str>) -> String {
    let mut head = format!(r#"{{"version":{VERSION}"#);
    if let Some(kind) = kind {
        entry::field(&mut head, "kind", &json::quote(kind));
    }
    head + r#","overrides":"#
}
