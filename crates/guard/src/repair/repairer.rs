//! The three versions of an object that is being repaired, and the steps that all repairs share.

use json::{Json, Set};
use merge::{Mine, Schema, Walker, path::Path};

use crate::{
    context::{Context, Draft},
    decision::{Event, Repair},
};

/// What has changed the object.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Merge,
    /// The operator's values are back, though the record may lack others that they depend on.
    Release,
}

pub struct Repairer<'a> {
    pub context: &'a Context<'a>,
    pub cause: Cause,
    pub leaves_out: &'a dyn Fn(&Path) -> Option<bool>,
    pub draft: &'a mut Draft,
    pub put_back: Set<Path>,
    merged: Walker<'a>,
    stored: Walker<'a>,
    shipped: Walker<'a>,
    /// The stored document with every edit in effect, once that is needed.
    edited: Option<Walker<'a>>,
    events: Vec<(Path, Event)>,
    has_changed: bool,
}

impl<'a> Repairer<'a> {
    pub fn new(
        context: &'a Context,
        cause: Cause,
        [stored, shipped]: [&Json; 2],
        leaves_out: &'a dyn Fn(&Path) -> Option<bool>,
        draft: &'a mut Draft,
    ) -> Self {
        let [merged, stored, shipped] =
            [&draft.document, stored, shipped].map(|tree| Walker::new(&context.rules, tree));
        let (put_back, edited, events, has_changed) = Default::default();
        Self {
            context,
            cause,
            leaves_out,
            draft,
            put_back,
            merged,
            stored,
            shipped,
            edited,
            events,
            has_changed,
        }
    }

    pub fn finish(self) -> Vec<(Path, Event)> {
        if self.has_changed {
            // Where every edit has given way, the write needs no patch.
            let (repaired, shipped) = (self.merged.finish(), self.shipped.finish());
            self.draft.document = if repaired == shipped { shipped } else { repaired };
        }
        self.events
    }

    /// The parts of a custom resource can only be told by their names.
    pub fn is_built_in(&self) -> bool {
        self.context.rules.schema.is_normalised
    }

    pub fn merged(&mut self, path: &Path) -> Option<Json> {
        self.merged.get(path)
    }

    pub fn stored(&mut self, path: &Path) -> Option<Json> {
        self.stored.get(path)
    }

    pub fn shipped(&mut self, path: &Path) -> Option<Json> {
        self.shipped.get(path)
    }

    pub fn edited(&mut self, path: &Path) -> Option<Json> {
        let Self { context, draft, edited, .. } = self;
        let apply = || {
            Walker::new(
                &context.rules,
                &merge::texts::close(
                    &context.rules,
                    &merge::lay(&context.rules, &context.stored, &draft.edits).document,
                ),
            )
        };
        edited.get_or_insert_with(apply).get(path)
    }

    pub fn set(&mut self, path: &Path, value: Option<Json>) {
        if self.merged(path) == value {
            return;
        }
        let (parent, is_removal) = (path.parent(), value.is_none());
        if self.merged(&parent).is_none() {
            self.set(&parent, path.last().map(merge::empty_parent));
        }
        self.has_changed |= self.merged.set(path, value);
        let Some(rest) = self.merged(&parent).filter(|_| is_removal) else { return };
        // Left in, a `securityContext: {}` that only held this field would roll the Pods.
        let is_needless = rest.is_empty_object() && self.stored(&parent).is_none();
        if is_needless || self.is_never_stored(&parent, &rest) {
            self.merged.set(&parent, None);
        }
    }

    /// After a release, this leaves the value to the operator's next write, which brings all that
    /// goes with it.
    pub fn keep_stored(&mut self, path: &Path) {
        let stored = self.stored(path);
        self.set(path, stored);
    }

    /// The API server drops an empty list or map, so a write that has one would look like a change.
    pub fn is_never_stored(&self, path: &Path, part: &Json) -> bool {
        let is_map = Schema::ends_in_any(path, &["limits", "requests"]);
        part.items().map_or(is_map && part.is_empty_object(), <[Json]>::is_empty)
    }

    /// Whether the policy has a say in what is at `path`.
    pub fn is_held(&self, path: &Path) -> bool {
        self.draft.edits.any_overlaps(path) || self.is_pinned(path) || self.put_back.contains(path)
    }

    pub fn is_pinned(&self, path: &Path) -> bool {
        self.context.rules.overlaps_pin(path)
    }

    /// Whether an edit wants something at `path`, and not only its removal.
    pub fn is_wanted(&self, path: &Path) -> bool {
        self.draft.edits.below(path).any(|(_, edit)| edit.mine != Mine::Removed)
    }

    /// Whether an edit is what puts the field there.
    pub fn is_edited(&self, field: &Path) -> bool {
        self.draft
            .edits
            .overlapping(field)
            .any(|(_, edit)| edit.mine != Mine::Removed && !edit.notes.is_dormant)
    }

    /// The edits at `path` that the stored object shows stay in effect, at the operator's cost.
    pub fn mark_conflict(&mut self, path: &Path) {
        let edits = self
            .draft
            .edits
            .overlapping(path)
            .map(|(path, edit)| (path.clone(), edit.notes.is_dormant));
        for (edit, is_dormant) in Vec::from_iter(edits) {
            (!is_dormant || self.stored(&edit).is_some()).then(|| self.draft.mark_conflict(&edit));
        }
    }

    pub fn warn(&mut self, repair: Repair, path: &Path) {
        let event = (path.clone(), Event::Repaired(repair));
        self.events.extend((self.events.last() != Some(&event)).then_some(event));
    }
}
