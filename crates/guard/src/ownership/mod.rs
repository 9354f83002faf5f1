//! `managedFields`: what they tell about a write, and what they must say afterwards.
//!
//! An applier goes on owning what it applied, edited or not. So each apply arrives with the
//! applier's own value, or without the field if it has dropped that, and meets no conflict.

mod entry;
mod field_set;
mod indexed;
mod listing;
mod settle;

use merge::path::Path;

use self::indexed::Indexed;
pub use self::{entry::Entry, listing::applied_version, settle::Handover};
use crate::context::Context;

/// Who owned what before a write, and what the write makes of that.
pub struct Managers<'a> {
    context: &'a Context<'a>,
    before: Vec<Entry>,
    /// The API server has already accounted for the write in these.
    sent: Vec<Entry>,
    /// The position of the writer's entry in `sent`, if the write may be a server-side apply.
    applying: Option<usize>,
    /// The stored object and the sent one, which tell the keys of an item that a path names.
    objects: Vec<Indexed>,
}

impl<'a> Managers<'a> {
    pub fn read(context: &'a Context<'a>) -> Self {
        let write = context.write;
        let before = write.stored.as_ref().map(Entry::all_of).unwrap_or_default();
        let sent = Entry::all_of(&write.sent);
        // A request does not say that it is an apply, and one manager may also update now and then.
        // A patch that only removes passes for one, and then has the stored value at all that it lists.
        let is_writers = |entry: &&Entry| entry.manager == write.writer.manager;
        let is_touched = |entry: &Entry| before.iter().all(|old| old.source != entry.source);
        let has_updated =
            sent.iter().filter(is_writers).any(|entry| !entry.is_applier && is_touched(entry));
        let applying = sent.iter().position(|entry| entry.is_applier && is_writers(&entry));
        let objects = write.stored.iter().chain([&write.sent]).map(Indexed::new).collect();
        Self { context, before, sent, applying: applying.filter(|_| !has_updated), objects }
    }

    pub fn is_apply(&self) -> bool {
        self.applying.is_some()
    }

    /// Whether an apply has no value for `path`. `None` for any other write.
    pub fn leaves_out(&self, path: &Path) -> Option<bool> {
        Some(self.depth_in(self.applier()?, path).is_none())
    }

    /// Whether the write is an apply of the very field at `path`, which its manager did not own.
    pub fn applies_anew(&self, path: &Path) -> bool {
        let is_atomic = self.context.profile.is_atomic(&path.parent());
        let has = |applier| {
            self.has_exactly(applier, path) || (is_atomic && self.owns_value(applier, path))
        };
        self.applier().is_some_and(has) && !self.applied_before(path)
    }

    /// Whether the write is an apply by a manager that owned what holds `path`.
    pub fn applied_before(&self, path: &Path) -> bool {
        self.applier().is_some_and(|applier| {
            self.before.iter().any(|old| old.is_like(applier) && self.depth_in(old, path).is_some())
        })
    }

    /// Whether the write is an apply of other fields than its manager owned.
    pub fn applies_other_fields(&self) -> bool {
        self.applier().is_some_and(|new| {
            !self.before.iter().any(|old| old.is_like(new) && old.fields == new.fields)
        })
    }

    /// The appliers before the write, other than the writer.
    fn other_appliers(&self) -> impl Iterator<Item = &Entry> {
        let writer = &self.context.write.writer.manager;
        self.before.iter().filter(move |entry| entry.is_applier && entry.manager != *writer)
    }

    pub fn has_other_applier(&self) -> bool {
        self.other_appliers().next().is_some()
    }

    /// Whether somebody else than the writer applies what holds `path`.
    pub fn is_applied_by_another(&self, path: &Path) -> bool {
        self.other_appliers().any(|entry| self.depth_in(entry, path).is_some())
    }

    /// Whether somebody else than the writer applies the very field at `path`.
    pub fn is_applied_exactly(&self, path: &Path) -> bool {
        self.other_appliers().any(|entry| self.has_exactly(entry, path))
    }

    /// Whether a hand tool owned anything before the write.
    pub fn has_hand_tool(&self) -> bool {
        self.before.iter().any(Entry::is_hand_tool)
    }

    /// The entry of the hand tool that owned the value at `path` before the write.
    pub fn hand_tool_at(&self, path: &Path) -> Option<&Entry> {
        self.before.iter().find(|entry| entry.is_hand_tool() && self.owns_value(entry, path))
    }

    /// Each manager that owns what holds `path` in the object that was sent, and whether it owns
    /// that very value, and not just a parent.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn owners_of(&self, path: &Path) -> Vec<(&Entry, bool)> {
        let owners = self.sent.iter().filter(|entry| self.depth_in(entry, path).is_some());
        owners.map(|entry| (entry, self.owns_value(entry, path))).collect()
    }

    fn applier(&self) -> Option<&Entry> {
        self.sent.get(self.applying?)
    }

    fn has_exactly(&self, entry: &Entry, path: &Path) -> bool {
        self.depth_in(entry, path) == Some(path.depth())
    }

    /// Whoever owns a text, a list or a selector whole owns all in it. Any other object that is owned
    /// without members was written empty.
    fn owns_value(&self, entry: &Entry, path: &Path) -> bool {
        self.depth_in(entry, path).is_some_and(|depth| {
            let Context { rules, stored, .. } = self.context;
            let is_plain_object = |part: json::Json| part.is_object() && !part.is_string();
            depth == path.depth()
                || self.context.profile.is_atomic(path.prefix(depth))
                || !merge::value_at(rules, stored, path.prefix(depth)).is_some_and(is_plain_object)
        })
    }

    /// How many steps of `path` lead to what `entry` owns: all, or those of a parent that it owns whole.
    fn depth_in(&self, entry: &Entry, path: &Path) -> Option<usize> {
        self.context.profile.layout.fields_of(path).iter().find_map(|field| {
            let route = entry.fields.route(field, &self.objects)?;
            (route.len() + path.depth()).checked_sub(field.depth())
        })
    }
}
