//! `guard + stored object → what a person wants to know of its edits`
//!
//! This is for the plugin. It reads an object as [`crate::decide`] does, and no request comes here.

mod as_stored;
mod comparison;
mod hand_edits;
mod rendering;
mod standing;

use json::Json;
use merge::{Base, Edits, Mine, marks, path::Path};

pub use self::{
    comparison::Difference,
    hand_edits::{HandEdit, Writer},
    rendering::Rendered,
    standing::{Side, Standing, State},
};
use crate::{
    context::Context,
    decision::Decision,
    profile::Profile,
    record::Source,
    secret,
    write::{Guard, MalformedData, Write},
};

/// A stored object, under the guard that covers it.
#[derive(Clone, Copy)]
pub struct Inspection<'a> {
    /// The settings by which it is read.
    pub guard: &'a Guard,
    /// The API group of its kind.
    pub group: &'a str,
    /// Its kind, such as `Deployment`.
    pub kind: &'a str,
    /// The whole object.
    pub object: &'a Json,
}

/// What stands in the way of an inspection.
#[derive(Debug, PartialEq)]
pub enum Unreadable {
    /// The record is damaged, or of a newer version.
    Record,
    /// A ConfigMap's data is not a map of strings.
    Data,
    /// The saved edits are damaged, of a newer version or of another kind.
    SavedEdits,
}

/// An object without its edits.
pub struct OperatorsVersion {
    /// The whole object.
    pub object: Json,
    /// The edits that are still in it, because the record lacks the operator's value.
    pub unknown: Vec<Path>,
}

type Result<T> = std::result::Result<T, Unreadable>;

impl From<MalformedData> for Unreadable {
    fn from(_: MalformedData) -> Self {
        Self::Data
    }
}

impl Inspection<'_> {
    /// Each recorded edit, and each pin that the object does not show, in the order of their paths.
    pub fn standings(&self) -> Result<Vec<Standing>> {
        self.with_context(&standing::of_all)
    }

    /// `None` for a Secret, whose record has no values.
    pub fn operators_version(&self) -> Result<Option<OperatorsVersion>> {
        self.with_context(&|context| {
            let mut edits = edits_of(context)?;
            let unknown = edits.take_where(&mut |_, edit| {
                edit.base == Base::Unknown
                    || edit.notes.is_adopted
                    || edit.base.value().is_some_and(marks::has_mark)
            });
            edits.take_where(&mut |_, edit| {
                edit.notes.is_dormant || (edit.mine == Mine::Removed && edit.base.value().is_none())
            });
            let object = comparison::without(context, edits, &unknown);
            let unknown = unknown.paths().cloned().collect();
            Ok((!context.profile.is_secret).then_some(OperatorsVersion { object, unknown }))
        })
    }

    /// The paths of those `saved` edits that the object's record has nothing for.
    pub fn unrecorded(&self, saved: &str) -> Result<Vec<Path>> {
        let (saved, recorded) = (self.saved_edits(saved)?, self.with_context(&edits_of)?);
        Ok(saved.paths().filter(|path| !recorded.any_overlaps(path)).cloned().collect())
    }

    /// The differences from `base`, the manifest that the object's operator last sent, that a person
    /// has made or may have. `writer` tells who is behind a field manager.
    pub fn hand_edits(
        &self,
        base: &Json,
        writer: &dyn Fn(&str) -> Writer,
    ) -> Result<Vec<HandEdit>> {
        self.compare(base, &|context, edits| hand_edits::among(context, &edits, writer))
    }

    /// The fields that a person wrote last, where there is no base to compare with.
    pub fn written_by_hand(&self, writer: &dyn Fn(&str) -> Writer) -> Result<Vec<HandEdit>> {
        self.with_context(&|context| hand_edits::by_owner(context, writer))
    }

    fn with_context<T>(&self, job: &dyn Fn(&Context) -> Result<T>) -> Result<T> {
        let profile = &Profile::of(self.group, self.kind);
        let write = Write::audit(self.group, self.kind, self.object);
        let write = if profile.is_secret { secret::mask(&write) } else { write };
        in_context(self.guard, &write, profile, job)
    }
}

fn in_context<T>(
    guard: &Guard,
    write: &Write,
    profile: &Profile,
    job: &dyn Fn(&Context) -> Result<T>,
) -> Result<T> {
    Context::with(guard, &Write { request_bytes: 0, ..write.clone() }, profile, job)?
}

/// The edits as the next write would find them.
fn edits_of(context: &Context) -> Result<Edits> {
    let source = Source::open(context, &mut Decision::default());
    source.record.as_ref().ok_or(Unreadable::Record)?;
    let mut edits = source.edits(context, &mut Decision::default());
    edits.take_where(&mut |_, edit| edit.notes.is_released);
    Ok(edits)
}
