//! `edits + (list → edited list) → edits`, for items that no path names.

use std::cell::LazyCell;

use json::{Json, Map, Set};

use super::{Identity, Pairing, arguments, items_of, out_of_order};
use crate::{
    edits::{ItemEdits, OperatorValue},
    path::Step,
    rules::Rules,
};

/// Each added object is tried against each item, so a list with more of them counts whole.
const MAX_ADDED_OBJECTS: usize = 256;

impl ItemEdits {
    /// Holds all of `items`, and takes the operator's additions.
    pub fn adopting(&self, rules: &Rules, list: &[Step], items: &[Json]) -> Option<Self> {
        let empty = Self { are_arguments: self.are_arguments, ..Self::default() };
        let mut added = empty
            .then(rules, list, &[], items, &OperatorValue::default())
            .filter(|it| self.is_empty() || it.are_arguments == self.are_arguments)?;
        // A changed item still takes the place of the operator's.
        let identity = Identity::of(rules, list).for_arguments(added.are_arguments);
        added.added.retain(|item| !self.changed.iter().any(|[_, to]| identity.is_same(to, item)));
        let Self { added, are_arguments, .. } = added;
        Some(Self { added, are_arguments, is_adopted: true, made_for: None, ..self.clone() })
    }

    /// These edits followed by those from `old` to `new`, or `None` where the list now counts whole.
    /// A change that agrees with the operator's list is forgotten, if that is certain.
    pub fn then(
        &self,
        rules: &Rules,
        list: &[Step],
        old: &[Json],
        new: &[Json],
        operators: &OperatorValue,
    ) -> Option<Self> {
        let known =
            operators.held.as_ref().and_then(|held| held.value().map_or(Some(&[][..]), items_of));
        let is_certain = known.is_some() && operators.certain().is_some();
        let is_named = list
            .last()
            .is_some_and(|name| rules.schema.argument_lists.iter().any(|it| name == *it));
        let are_arguments = self.are_arguments
            || arguments::are_arguments(old.iter().chain(new))
            || (is_named && old.iter().chain(new).all(Json::is_string));
        if are_arguments != self.are_arguments && !self.is_empty() {
            return None;
        }
        let identity = &Identity::of(rules, list).for_arguments(are_arguments);
        let versions = [old, new, known.unwrap_or_default()];
        let [old, new, theirs] = if are_arguments {
            arguments::units(versions, self)
        } else {
            versions.map(<[Json]>::to_vec)
        };
        let meanings = |items: &[Json]| Set::from_iter(items.iter().map(|it| identity.meaning(it)));
        let twins = unchanged_twins(identity, &old, &new)?;

        // Edits that were made for another program end when somebody edits the present one.
        let earlier = if self.made_for.is_some() { &Self::default() } else { self };
        let pairing = Pairing::of(identity, &old, &new);
        let mut next = Self { are_arguments, ..earlier.clone() };
        let shipped = meanings(&theirs);
        let is_shipped = |item: &Json| known.map(|_| shipped.contains(&identity.meaning(item)));
        let is_certainly_shipped = &|item: &Json| is_certain && is_shipped(item) == Some(true);
        // Its item is gone, and a namesake that is left must not be taken for that.
        let shown = LazyCell::new(|| texts_of(&old));
        let is_dormant = |[from, to]: &mut [Json; 2]| {
            is_shipped(from) == Some(false) && !shown.contains(&to.canonical())
        };
        let dormant = Vec::from_iter(next.changed.extract_if(.., is_dormant));
        let fresh = next.carry_over(identity, [&old, &new], &pairing, is_certainly_shipped);
        let dropped = next.add(identity, fresh, is_certainly_shipped);
        next.changed.extend(dormant);

        // The operator may have other values under the key of an item, and that is now gone too.
        let [present, namesakes] = [&new, &dropped].map(|it| Pairing::exact(identity, it, &theirs));
        let mut gone = texts_of(&next.removed);
        for (at, item) in dropped.iter().enumerate() {
            let namesake = namesakes.partner(at).filter(|&at| !present.is_taken(at));
            let removed = match is_shipped(item) {
                Some(false) => {
                    namesake.and_then(|at| theirs.get(at)).or(Some(item).filter(|_| !is_certain))
                }
                _ => Some(item),
            };
            next.removed.extend(removed.filter(|it| gone.insert(it.canonical())).cloned());
        }

        let origins = pairing.origins();
        let moved_before = Pairing::of(identity, &next.moved, &new).origins();
        let moved_now: Set<usize> = out_of_order(&origins).into_iter().collect();
        let is_moved =
            |at: &usize| moved_now.contains(at) || matches!(moved_before.get(*at), Some(Some(_)));
        let added = meanings(&next.added);
        let moved = (0..new.len()).filter(is_moved).filter_map(|at| new.get(at));
        next.moved =
            moved.filter(|item| !added.contains(&identity.meaning(item))).cloned().collect();
        if is_certain && out_of_order(&Pairing::of(identity, &theirs, &new).origins()).is_empty() {
            next.moved.clear();
        }
        if next.moved.iter().any(|item| twins.contains(&identity.meaning(item))) {
            return None;
        }
        let [_, new_words, their_words] = versions;
        // A word may have changed from a flag's value to an operand, or back.
        if are_arguments
            && !earlier.is_empty()
            && (earlier.is_misread_in(&old)
                || next.is_misread_in(&arguments::units([their_words, new_words], &next)[1]))
        {
            let anew = Self { are_arguments, is_adopted: self.is_adopted, ..Self::default() };
            return anew.then(rules, list, their_words, new_words, operators);
        }
        let objects = next.added.iter().filter(|item| item.is_object()).count();
        (objects <= MAX_ADDED_OBJECTS).then_some(next)
    }

    /// Whether a unit that the editor wants is none of `units`, though they have its words.
    fn is_misread_in(&self, units: &[Json]) -> bool {
        let [words, units] = [&arguments::words(units), units].map(texts_of);
        let has_words =
            |unit: &Json| texts_of(&arguments::words(std::slice::from_ref(unit))).is_subset(&words);
        self.wanted().iter().any(|unit| !units.contains(&unit.canonical()) && has_words(unit))
    }

    /// Takes out the edits of the items that have changed, and returns each such item as the
    /// operator had it and as it is now.
    fn carry_over(
        &mut self,
        identity: &Identity,
        [old, new]: [&[Json]; 2],
        pairing: &Pairing,
        is_shipped: &dyn Fn(&Json) -> bool,
    ) -> Vec<[Option<Json>; 2]> {
        let wanted = self.wanted();
        let (edit_of, added) = (Pairing::of(identity, &wanted, old).origins(), self.added.len());
        let (mut fresh, mut outdated) = (Vec::new(), Set::default());
        for (at, (item, edit)) in old.iter().zip(edit_of).enumerate() {
            let now = pairing.certain_partner(at).and_then(|at| new.get(at));
            if now.is_some_and(|now| identity.is_same(item, now)) {
                continue;
            }
            outdated.extend(edit);
            match edit.map(|edit| edit.checked_sub(added).and_then(|at| self.changed.get(at))) {
                Some(Some([from, _])) => fresh.push([Some(from.clone()), now.cloned()]),
                // The operator may have an added item too. Only a flag takes its place by name.
                Some(None) if now.is_some() && self.are_arguments => {
                    fresh.push([None, now.cloned()])
                }
                Some(None) => fresh.extend([[Some(item.clone()), None], [None, now.cloned()]]),
                None => fresh.push([Some(item.clone()), now.cloned()]),
            }
        }
        let mut positions = 0..;
        let mut stays = || positions.next().is_some_and(|at: usize| !outdated.contains(&at));
        self.added.retain(|_| stays());
        self.changed.retain(|_| stays());

        let origins = pairing.origins();
        let arrived = new.iter().zip(origins).filter(|(_, origin)| origin.is_none());
        let arrived: Vec<Json> = arrived.map(|(item, _)| item.clone()).collect();
        let removed = std::mem::take(&mut self.removed);
        let returns = Pairing::of(identity, &removed, &arrived);
        for (item, origin) in arrived.iter().zip(returns.origins()) {
            // What is brought back is the editor's own, unless the operator certainly has it too.
            match origin.and_then(|at| removed.get(at)) {
                Some(from) if is_shipped(from) || self.are_arguments => {
                    fresh.push([Some(from.clone()), Some(item.clone())])
                }
                from => fresh.extend([
                    [from.filter(|&it| it != item).cloned(), None],
                    [None, Some(item.clone())],
                ]),
            }
        }
        let still_removed =
            removed.iter().enumerate().filter(|(at, _)| returns.certain_partner(*at).is_none());
        self.removed = still_removed.map(|(_, item)| item.clone()).collect();
        fresh
    }

    /// Returns the items that are gone.
    fn add(
        &mut self,
        identity: &Identity,
        fresh: Vec<[Option<Json>; 2]>,
        is_shipped: &dyn Fn(&Json) -> bool,
    ) -> Vec<Json> {
        let mut dropped = Vec::new();
        for versions in fresh {
            match versions {
                [_, Some(to)] if is_shipped(&to) => {}
                [Some(from), Some(to)] if !identity.is_same(&from, &to) => {
                    self.changed.push([from, to])
                }
                [_, Some(to)] => self.added.push(to),
                [from, None] => dropped.extend(from),
            }
        }
        dropped
    }
}

fn texts_of(items: &[Json]) -> Set<String> {
    items.iter().map(Json::canonical).collect()
}

/// The items that a list has several times. `None` if their number has changed, since no edit could
/// say which of them it is about.
fn unchanged_twins(identity: &Identity, old: &[Json], new: &[Json]) -> Option<Set<String>> {
    let mut counts = Map::<String, (usize, usize)>::default();
    old.iter().for_each(|item| counts.entry(identity.meaning(item)).or_default().0 += 1);
    new.iter().for_each(|item| counts.entry(identity.meaning(item)).or_default().1 += 1);
    let twins = counts.into_iter().filter(|(_, (before, after))| *before.max(after) > 1);
    twins.map(|(meaning, (before, after))| (before == after).then_some(meaning)).collect()
}
