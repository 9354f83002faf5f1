//! `edits + (list → edited list) → edits`, for items that no path names.

use json::{Json, Map, Set};

use super::{Identity, Pairing, arguments, out_of_order};
use crate::{edits::ItemEdits, path::Step, rules::Rules};

/// Each added object is tried against each item, so a list with more of them counts whole.
const MAX_ADDED_OBJECTS: usize = 256;

impl ItemEdits {
    /// Holds all of `items`, and takes the operator's additions.
    pub fn adopting(&self, rules: &Rules, list: &[Step], items: &[Json]) -> Option<Self> {
        let empty = Self { are_arguments: self.are_arguments, ..Self::default() };
        let mut added = empty
            .then(rules, list, &[], items, None)
            .filter(|it| self.is_empty() || it.are_arguments == self.are_arguments)?;
        // A changed item still takes the place of the operator's.
        added.added.retain(|item| self.changed.iter().all(|[_, to]| to != item));
        let Self { added, are_arguments, .. } = added;
        Some(Self { added, are_arguments, is_adopted: true, made_for: None, ..self.clone() })
    }

    /// These edits followed by those from `old` to `new`, or `None` where the list now counts whole.
    /// A change that agrees with the operator's `certain` list is forgotten.
    pub fn then(
        &self,
        rules: &Rules,
        list: &[Step],
        old: &[Json],
        new: &[Json],
        certain: Option<&[Json]>,
    ) -> Option<Self> {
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
        let versions = [old, new, certain.unwrap_or_default()];
        let [old, new, theirs] =
            if are_arguments { arguments::units(versions) } else { versions.map(<[Json]>::to_vec) };
        let meanings = |items: &[Json]| Set::from_iter(items.iter().map(|it| identity.meaning(it)));
        let twins = unchanged_twins(identity, &old, &new)?;

        // Edits that were made for another program end when somebody edits the present one.
        let earlier = if self.made_for.is_some() { &Self::default() } else { self };
        let pairing = Pairing::of(identity, &old, &new);
        let mut next = Self { are_arguments, ..earlier.clone() };
        let operators = certain.map(|_| meanings(&theirs));
        let fresh = next.carry_over(identity, [&old, &new], &pairing, operators.as_ref());
        let unshipped = next.add(identity, fresh, operators.as_ref());
        // The operator may have an item of that key with other values, which is now gone too.
        let (present, namesakes) = (
            Pairing::exact(identity, &new, &theirs),
            Pairing::exact(identity, &unshipped, &theirs),
        );
        let gone = (0..unshipped.len())
            .filter_map(|at| namesakes.partner(at))
            .filter(|&at| !present.is_taken(at));
        next.removed.extend(
            gone.filter_map(|at| theirs.get(at))
                .filter(|it| !earlier.removed.contains(it))
                .cloned(),
        );

        let origins = pairing.origins();
        let moved_before = Pairing::of(identity, &next.moved, &new).origins();
        let moved_now: Set<usize> = out_of_order(&origins).into_iter().collect();
        let is_moved =
            |at: &usize| moved_now.contains(at) || matches!(moved_before.get(*at), Some(Some(_)));
        let added = meanings(&next.added);
        let moved = (0..new.len()).filter(is_moved).filter_map(|at| new.get(at));
        next.moved =
            moved.filter(|item| !added.contains(&identity.meaning(item))).cloned().collect();
        if certain.is_some()
            && out_of_order(&Pairing::of(identity, &theirs, &new).origins()).is_empty()
        {
            next.moved.clear();
        }
        if next.moved.iter().any(|item| twins.contains(&identity.meaning(item))) {
            return None;
        }
        let objects = next.added.iter().filter(|item| item.is_object()).count();
        (objects <= MAX_ADDED_OBJECTS).then_some(next)
    }

    /// Takes out the edits of the items that have changed, and returns each such item as the
    /// operator had it and as it is now.
    fn carry_over(
        &mut self,
        identity: &Identity,
        [old, new]: [&[Json]; 2],
        pairing: &Pairing,
        operators: Option<&Set<String>>,
    ) -> Vec<[Option<Json>; 2]> {
        let wanted =
            Vec::from_iter(self.added.iter().chain(self.changed.iter().map(|[_, to]| to)).cloned());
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
            let is_shipped =
                |it: &Json| operators.is_some_and(|theirs| theirs.contains(&identity.meaning(it)));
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

    /// Returns the removed items that the operator certainly lacks, and that are no edit.
    fn add(
        &mut self,
        identity: &Identity,
        fresh: Vec<[Option<Json>; 2]>,
        operators: Option<&Set<String>>,
    ) -> Vec<Json> {
        let operator_has = |item: &Json| operators.map(|it| it.contains(&identity.meaning(item)));
        let mut unshipped = Vec::new();
        for versions in fresh {
            match versions {
                [_, Some(to)] if operator_has(&to) == Some(true) => {}
                [Some(from), Some(to)] if !identity.is_same(&from, &to) => {
                    self.changed.push([from, to])
                }
                [_, Some(to)] => self.added.push(to),
                [Some(from), None] if operator_has(&from) == Some(false) => unshipped.push(from),
                [from, None] => self.removed.extend(from),
            }
        }
        unshipped
    }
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
