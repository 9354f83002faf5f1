//! Making the parts that an edit needs, where the operator's document lacks them.

use json::Json;

use super::Applier;
use crate::{
    edits::{Change, Edit},
    gather,
    path::{Path, Step},
    rules::Scope,
    walker::empty_parent,
};

impl Applier<'_> {
    /// Returns whether the edit has the place that it needs.
    pub(super) fn make_place(&mut self, path: &Path, edit: &Edit) -> bool {
        let needs_place = match &edit.change {
            _ if matches!(path.last(), Some(Step::Order(_))) => false,
            _ if self.rules.is_out_of_reach(path, edit) => false,
            Change::Removed => false,
            Change::Stored => self.stored.get(path).is_some(),
            // Arguments mean nothing without the operator's, unless the list is the editor's own.
            Change::Items(items) => !items.are_arguments || edit.own.is_some(),
            Change::Value(_) => true,
        };
        let (mut made, mut has_place) = (0, true);
        while let Some(depth) =
            self.missing(path, edit).filter(|&depth| needs_place && depth > made)
        {
            let Some(part) = self.stand_in(path, edit, depth) else {
                has_place = false;
                break;
            };
            self.result.set(path.prefix(depth), Some(part));
            self.keep_position(path.prefix(depth));
            made = depth;
        }
        // An apply leaves the editor's items in the list, though not where a replacement puts them.
        let lacked =
            edit.operators.lacked_depth().filter(|&depth| edit.owns(depth) && !(self.is_own)(path));
        // Nor may an item move once the operator ships it too, which would restart a workload twice.
        for depth in lacked.into_iter().chain(edit.own.filter(|_| edit.operators.held.is_some())) {
            [depth, depth + 1].into_iter().for_each(|depth| self.keep_position(path.prefix(depth)));
        }
        has_place
    }

    /// The depth of the outermost part that an edit needs and the result lacks.
    pub(super) fn missing(&mut self, path: &Path, edit: &Edit) -> Option<usize> {
        self.result.obstacle(path).or_else(|| {
            let present = self.result.get(path);
            let is_missing = match edit.change {
                Change::Items(_) => !present.is_some_and(|list| list.is_list()),
                _ => present.is_none() && path.last().is_some_and(Step::is_item),
            };
            is_missing.then_some(path.depth())
        })
    }

    /// What to put in place of a missing part, or `None` where the edit lies dormant.
    fn stand_in(&mut self, path: &Path, edit: &Edit, depth: usize) -> Option<Json> {
        let (part, rules) = (path.prefix(depth), self.rules);
        let (theirs, stored) = (self.result.get(part), self.stored.get(part));
        let (is_own, is_item) = (edit.owns(depth), part.last().is_some_and(Step::is_item));
        let empty = match path.get(depth) {
            Some(step) => empty_parent(step),
            None => Json::from_valid(if is_item { "{}" } else { "[]" }),
        };
        if theirs.is_none() && rules.schema.vanishes_when_empty(part, &empty) {
            let holds_dropped_item =
                empty.is_list() && depth < path.depth() && !edit.owns(depth + 1);
            return (!holds_dropped_item).then_some(empty);
        }
        let is_carried = !is_item && (rules.schema.holds_texts || edit.operators.held.is_none());
        if !is_own && !is_carried {
            return None;
        }
        // Once the operator has shipped the editor's part, some of the stored one is the operator's.
        let was_shipped = edit.operators.held.is_some()
            && edit.operators.lacked_depth().is_none_or(|it| it > depth);
        let fits = |stored: &&Json| stored.is_container() && stored.is_list() == empty.is_list();
        if let Some(stored) = stored.as_ref().filter(fits)
            && (is_carried || !was_shipped)
            && (rules.scope)(part) == Scope::All
        {
            self.carried_over.extend((!is_own || was_shipped).then(|| Path::of(part)));
            return Some(stored.clone());
        }
        // Overwriting a text that cannot be read would lose more than it restores.
        let is_text = theirs.is_some() && rules.format(part).is_some();
        let is_bypass_of_own = is_own && theirs == stored && !edit.flags.is_dormant;
        if (is_text && !is_bypass_of_own) || (!is_own && edit.flags.is_dormant) {
            return None;
        }
        self.rebuilt(&Path::of(part), empty, stored.as_ref())
    }

    /// A part with only what no edit names: an item's keys, and the fields under `follow`.
    fn rebuilt(&self, part: &Path, empty: Json, stored: Option<&Json>) -> Option<Json> {
        if let Some(format) = self.rules.format(part) {
            return Some(format.embed(&Json::string(&empty.text()))).filter(Json::is_container);
        }
        let mut rebuilt = part.last().filter(|it| it.is_item()).map_or(empty, gather::bare_item);
        for (name, value) in stored.into_iter().flat_map(Json::fields) {
            if rebuilt.get(name).is_some() || self.rules.is_followed(&part.child(name.clone())) {
                rebuilt.set_field(name, Some(value.clone()));
            }
        }
        Some(rebuilt)
    }
}
