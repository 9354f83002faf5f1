//! Who owns each part of a stored object.

use merge::{path::Path, value_at};

use super::{entry::Entry, field_set::Place};
use crate::context::Context;

pub struct Owners<'a> {
    context: &'a Context<'a>,
    entries: Vec<Entry>,
}

pub struct Owner<'a> {
    pub manager: &'a str,
    /// Whether it owns the very field that holds the path, and not just a parent as a whole.
    pub is_exact: bool,
}

impl<'a> Owners<'a> {
    pub fn read(context: &'a Context<'a>) -> Self {
        Self { context, entries: Entry::all_of(&context.write.sent) }
    }

    pub fn of(&self, path: &Path) -> Vec<Owner<'_>> {
        let item_at = &|path: &Path, depth| value_at(&self.context.stored, path.prefix(depth));
        let places = self.context.fields_of(path).into_iter();
        let mut owners = Vec::new();
        for place in places.map(|path| Place { path, item: None, item_at }) {
            owners.extend(self.entries.iter().filter_map(|entry| {
                let is_exact = entry.fields.depth_of(&place)? == place.path.depth();
                Some(Owner { manager: &entry.manager, is_exact })
            }));
        }
        owners
    }

    /// Whether the API server fills anything into this kind. Nobody owns what it fills into an apply.
    pub fn may_have_defaults(&self) -> bool {
        !(self.context.is_config_map() || self.context.profile.is_secret)
    }
}
