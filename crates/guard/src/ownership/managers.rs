//! Who owned what before a write, and what the write lists.

use json::Json;
use merge::{Change, Edit, Edits, path::Path, value_at};

use super::{
    appliers::Appliers,
    entry::Entry,
    field_set::{FieldSet, Place},
};
use crate::{context::Context, record_source::RecordSource};

pub struct Managers<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) before: Vec<Entry>,
    /// The API server has already accounted for the write in these.
    pub(super) sent: Vec<Entry>,
    /// The position of the writer's entry in `sent`, if the write is a server-side apply.
    pub(super) applying: Option<usize>,
    /// Those whom the record names.
    pub(super) appliers: Appliers,
    recorded: Option<&'a Edits>,
}

/// An apply lists the fields that it has a value for.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    New,
    /// The writer owned the field already.
    Again,
    Unlisted,
}

impl<'a> Managers<'a> {
    pub fn read(context: &'a Context<'a>, source: &'a RecordSource) -> Self {
        let write = context.write;
        let (before, sent) = (
            write.stored.as_ref().map(Entry::all_of).unwrap_or_default(),
            Entry::all_of(&write.sent),
        );
        // A request does not say that it is an apply. One manager may also update now and then.
        let position = |is_applier| {
            sent.iter()
                .position(|it| it.manager == write.writer.manager && it.is_applier == is_applier)
        };
        let is_touched = |at: usize| {
            sent.get(at).is_some_and(|it| before.iter().all(|old| old.source != it.source))
        };
        let applying = position(true).filter(|_| !position(false).is_some_and(is_touched));
        let appliers =
            Appliers::read(source.record.as_ref().and_then(|record| record.appliers.as_ref()));
        let recorded = source.record.as_ref().map(|record| &record.edits);
        Self { context, before, sent, applying, appliers, recorded }
    }

    pub fn is_apply(&self) -> bool {
        self.applying.is_some()
    }

    /// `None` for a write that is no apply.
    pub fn listing(&self, path: &Path) -> Option<Listing> {
        let (applier, has) =
            (self.applier()?, |entry: &Entry| self.part_in(&entry.fields, path).is_some());
        Some(match has(applier) {
            false => Listing::Unlisted,
            true if self.before.iter().any(|old| old.is_like(applier) && has(old)) => {
                Listing::Again
            }
            true => Listing::New,
        })
    }

    /// Whether an apply has no value for `path`. `None` for any other write.
    pub fn leaves_out(&self, path: &Path) -> Option<bool> {
        Some(self.part_in(&self.applier()?.fields, path).is_none())
    }

    /// Whether the write is an apply of other fields than its manager owned.
    pub fn applies_other_fields(&self) -> bool {
        self.applier().is_some_and(|new| {
            !self.before.iter().any(|old| old.is_like(new) && old.fields == new.fields)
        })
    }

    pub fn has_another_applier(&self) -> bool {
        self.before
            .iter()
            .any(|entry| entry.is_applier && entry.manager != self.context.write.writer.manager)
    }

    /// Whether the record names appliers of the field at `path`, and the writer is none of them.
    pub fn is_applied_by_another(&self, path: &Path) -> bool {
        let named = self.named_for(path);
        !named.is_empty()
            && named.iter().all(|(manager, _)| *manager != self.context.write.writer.manager)
    }

    /// The part at or above `path` for which the record names this applier, and no other.
    pub fn part_applied_by_writer_alone(&self, path: &Path) -> Option<Path> {
        let writer = self.applier().filter(|it| self.part_in(&it.fields, path).is_none())?;
        let [(manager, part)] = self.named_for(path).try_into().ok()?;
        (manager == writer.manager).then_some(part)
    }

    /// The item whose key is at `path`, if the sole applier of its list leaves it out. The record names
    /// nobody for it, since the API server took the edit for a new item.
    pub fn rekeyed_item_left_out(&self, path: &Path) -> Option<Path> {
        let item = self.context.rules.schema.is_key(path).then(|| path.parent())?;
        (self.leaves_out(&item)?
            && !self.leaves_out(&item.parent())?
            && !self.has_another_applier())
        .then_some(item)
    }

    /// Whether an apply has items of its own in a list, and none of those that `edit` adds or removes.
    pub fn passes_over_items(&self, path: &Path, edit: &Edit) -> bool {
        let Some(items) = edit.change.items() else { return false };
        !self.context.is_config_map()
            && edit.operators.value().is_some()
            && self.lists(path, None)
            && !items.items().any(|item| self.lists(path, Some(item)))
    }

    /// Whether an apply has an item of `edit` that the writer did not own. Its other items say
    /// nothing of that, and it may own none of them by its next apply.
    pub fn lists_item_anew(&self, path: &Path, edit: &Edit) -> bool {
        let Some((applier, items)) = self.applier().zip(edit.change.items()) else { return false };
        let owned = self.before.iter().find(|old| old.is_like(applier));
        items.items().any(|item| {
            self.has(applier, path, Some(item))
                && !owned.is_some_and(|owned| self.has(owned, path, Some(item)))
        })
    }

    /// Whether the write is an apply of the list at `path`, and of `item` in it.
    pub fn lists(&self, path: &Path, item: Option<&Json>) -> bool {
        self.applier().is_some_and(|applier| self.has(applier, path, item))
    }

    /// Whether the write is an apply of `item`, in a list that is not owned whole.
    pub fn lists_by_key(&self, path: &Path, item: &Json) -> bool {
        self.lists(path, Some(item)) && !self.lists(path, Some(&Json::empty_object()))
    }

    /// Whether the record names anybody who has applied the field at `path`.
    pub fn has_applier(&self, path: &Path) -> bool {
        !self.named_for(path).is_empty()
    }

    /// The outermost part that the API server would have dropped with `part`, had that been owned.
    pub fn dropped_with(&self, mut part: Path) -> Path {
        let Context { profile, sent, .. } = self.context;
        let is_owned =
            |path: &Path| self.sent.iter().any(|it| self.part_in(&it.fields, path).is_some());
        while profile.may_be_dropped(&part.parent())
            && value_at(sent, &part.parent()).is_some()
            && !is_owned(&part.parent())
        {
            part = part.parent();
        }
        part
    }

    pub(super) fn applier(&self) -> Option<&Entry> {
        self.sent.get(self.applying?)
    }

    fn has(&self, entry: &Entry, path: &Path, item: Option<&Json>) -> bool {
        let item_at = &|path: &Path, depth| value_at(&self.context.sent, path.prefix(depth));
        entry.fields.depth_of(&Place { path: path.clone(), item: item.cloned(), item_at }).is_some()
    }

    fn named_for(&self, path: &Path) -> Vec<(&str, Path)> {
        self.appliers
            .iter()
            .filter_map(|(name, fields)| Some((name, self.part_in(fields, path)?)))
            .collect()
    }

    /// An apply puts the writer's item beside a stored namesake whose key has been edited.
    fn writers_item(&self, path: &Path) -> Option<Json> {
        let (name, stored) = (path.last()?, value_at(&self.context.stored, path));
        let list = value_at(&self.context.sent, &path.parent());
        let mut items = list.iter().flat_map(|list| list.items().unwrap_or_default());
        let own = items.find(|item| name.names(item) && Some(*item) != stored.as_ref());
        own.cloned().or(stored).or_else(|| self.removed_item(path))
    }

    /// No document may have an item that an edit removes, and the record still knows its keys.
    pub(super) fn removed_item(&self, path: &Path) -> Option<Json> {
        let (name, list) = (path.last()?, path.parent());
        let removals = (self.recorded?.below(&list))
            .filter(|(at, edit)| at.depth() == path.depth() && edit.change == Change::Removed);
        removals.filter_map(|(_, it)| it.operators.value()).find(|it| name.names(it)).cloned()
    }

    /// The part of the document, at or above `path`, that `fields` has.
    fn part_in(&self, fields: &FieldSet, path: &Path) -> Option<Path> {
        let context @ Context { rules, sent, .. } = self.context;
        let item_at = &|path: &Path, depth| self.writers_item(&path.ancestor(depth));
        // Whoever applies a list says in which order its items go.
        let path = &if path.last().is_some_and(|it| it.ordered_by().is_some()) {
            path.parent()
        } else {
            path.clone()
        };
        context.fields_of(path).into_iter().find_map(|field| {
            let place = Place { path: field, item: None, item_at };
            let part = context.path_of(&place.path.ancestor(fields.depth_of(&place)?));
            // An object without members in the set was applied empty, and says nothing of its fields.
            let is_empty_object = part.depth() < path.depth()
                && rules.format(&part).is_none()
                && value_at(sent, &part).is_some_and(|value| value.is_object());
            (!is_empty_object).then_some(part)
        })
    }
}
