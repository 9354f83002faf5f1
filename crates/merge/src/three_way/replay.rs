//! `operator's list + edits of its items → list`

use std::cell::LazyCell;

use json::{Json, Map, Set};

use super::{Findings, ThreeWay};
use crate::{
    edits::{Flags, ItemEdits},
    formats::yaml,
    lists::{Identity, Kind, Pairing, arguments, interleave, out_of_order},
    path::Path,
    rules::Rules,
};

/// Each such item is tried against each of the operator's.
const MAX_RESPELLED: usize = 32;

/// The versions of one list.
pub struct Replay<'a> {
    pub base: Option<&'a [Json]>,
    pub stored: &'a [Json],
    pub theirs: &'a [Json],
    /// Whether the operator did not make `theirs` from the stored list.
    pub is_own: bool,
    /// Whether added items go last, and not after those that they follow.
    pub adds_last: bool,
}

pub struct Replayed {
    pub items: Vec<Json>,
    /// The same edits, in terms of the operator's new items.
    pub edits: ItemEdits,
    /// The operator's list, without those of the edits that it only carries.
    pub operators: Vec<Json>,
    pub findings: Findings,
}

struct Replayer<'a> {
    identity: &'a Identity<'a>,
    theirs: &'a [Json],
    /// What becomes of each of `theirs` in the result, and in the next base.
    items: Vec<Option<Json>>,
    operators: Vec<Option<Json>>,
    /// The editor's items that have no partner.
    extra: Vec<Json>,
    findings: Findings,
}

pub fn replay(rules: &Rules, path: &Path, edits: &ItemEdits, lists: &Replay) -> Replayed {
    let identity = &Identity::of(rules, path).for_arguments(edits.are_arguments);
    let made_for = edits
        .made_for
        .as_ref()
        .map(|it| it.each_ref().map(|list| list.items().unwrap_or_default()));
    let [base, stored] = made_for.unwrap_or([lists.base.unwrap_or(lists.stored), lists.stored]);
    let versions = [base, stored, lists.theirs];
    let [mut base, stored, mut theirs] = if edits.are_arguments {
        arguments::units(versions, edits)
    } else {
        versions.map(<[Json]>::to_vec)
    };
    let wanted = edits.wanted();
    if edits.are_arguments && arguments::is_for_another_program(&base, &theirs, &wanted) {
        let made_for = Some([base, stored].map(|units| Json::list(arguments::words(&units))));
        let (items, flags) =
            (lists.theirs.to_vec(), Flags { is_dormant: true, ..Flags::default() });
        let edits = ItemEdits { made_for, ..edits.clone() };
        let findings = Findings { flags, ..Findings::default() };
        return Replayed { operators: items.clone(), items, edits, findings };
    }
    restore_spellings(&mut theirs, &wanted, &base);
    drop_leftovers(identity, &edits.changed, &stored, &mut theirs);
    if made_for.is_none() && lists.base.is_none() {
        let mut editors = Pairing::equal(identity, &wanted, &stored).origins().into_iter();
        base.retain(|_| editors.next().flatten().is_none());
    }

    // An edited item that the operator has dropped takes part too, so that it is known on its return.
    let froms = Vec::from_iter(
        edits.removed.iter().chain(edits.changed.iter().map(|[from, _]| from)).cloned(),
    );
    let (in_base, mut known) = (Pairing::equal(identity, &froms, &base), base.clone());
    let mut places = Vec::new();
    for (index, from) in froms.iter().enumerate() {
        places.push(in_base.partner(index).unwrap_or(known.len()));
        known.extend(in_base.partner(index).is_none().then(|| from.clone()));
    }
    // So does an added item that comes back, or it could be taken for the one that it replaced.
    let (shipped, is_back) = (known.len(), Pairing::equal(identity, &edits.added, &theirs));
    let was_shipped = Pairing::equal(identity, &edits.added, &base);
    let is_echoed = |(at, _): &(usize, &Json)| {
        is_back.partner(*at).is_some() && was_shipped.partner(*at).is_none()
    };
    known.extend(edits.added.iter().enumerate().filter(is_echoed).map(|(_, item)| item.clone()));
    let pairing = Pairing::of(identity, &known, &theirs);
    let slots: Vec<_> = theirs.iter().cloned().map(Some).collect();
    let (findings, extra, operators) = (Findings::default(), Vec::new(), slots.clone());
    let mut replayer =
        Replayer { identity, theirs: &theirs, items: slots, operators, extra, findings };
    let mut next = ItemEdits { made_for: None, ..edits.clone() };

    let untaken = LazyCell::new(|| {
        let untaken = theirs.iter().enumerate().rev().filter(|(at, _)| !pairing.is_taken(*at));
        Map::from_iter(untaken.map(|(at, item)| (identity.meaning(item), at)))
    });
    let mut left_out = Vec::new();
    let removals = next.removed.iter_mut().map(|from| (from, None));
    let changes = next.changed.iter_mut().map(|[from, to]| (from, Some(to)));
    for ((from, to), &place) in removals.chain(changes).zip(&places) {
        let (was_shipped, is_doubtful) = (place < base.len(), pairing.is_doubtful(place));
        let echo = || untaken.get(&identity.meaning(to.as_deref()?)).copied();
        let partner = pairing.partner(place).filter(|_| was_shipped || !is_doubtful);
        match (partner.or_else(echo), to) {
            (Some(at), to) => {
                let is_echo =
                    to.as_deref().zip(theirs.get(at)).is_some_and(|(a, b)| identity.is_same(a, b));
                replayer.replay_item(at, from, to, is_doubtful && was_shipped);
                // What comes back of an item that the operator has dropped is still not the operator's.
                if is_echo && !was_shipped && !lists.is_own {
                    replayer.set(at, theirs.get(at).cloned(), None);
                }
            }
            (None, None) => left_out.extend(was_shipped.then_some(place)),
            // A flag stays as a field does, where the fields of an item go with it.
            (None, Some(to)) if edits.are_arguments => {
                replayer.extra.push(to.clone());
                replayer.findings.flags.has_moved |= was_shipped;
            }
            (None, Some(_)) => replayer.findings.flags.is_dormant = true,
        }
    }
    // The twin of a removed item would go with the next echo, and come back with the next release.
    let removed = Set::from_iter(next.removed.iter().map(|item| identity.meaning(item)));
    for slot in replayer.items.iter_mut().filter(|_| !removed.is_empty()) {
        slot.take_if(|item| removed.contains(&identity.meaning(item)));
    }
    let old: Set<usize> = (0..shipped).filter_map(|place| pairing.partner(place)).collect();
    let is_new = |at: usize| !old.contains(&at);
    let shown = replayer.add_items(edits, [&base, &stored], &is_new, lists.is_own);
    for &place in &left_out {
        let after =
            place.checked_sub(1).map_or(Some(0), |before| Some(pairing.partner(before)? + 1));
        let successor =
            after.filter(|&at| is_new(at) && !shown.contains(&at)).and_then(|at| theirs.get(at));
        // A value is its own name, so a new one in its place matters only where both sides replaced it.
        replayer.findings.flags.has_conflict |=
            successor.zip(base.get(place)).is_some_and(|(new, old)| match old.is_object() {
                true => lists.is_own && !identity.tells_apart(old, new),
                false => !edits.are_arguments && !replayer.extra.is_empty(),
            });
    }

    // Where the operator now has a removed item twice, nobody knows which of the two is new.
    let removed = Set::from_iter(edits.removed.iter().map(|item| identity.meaning(item)));
    let mut arrived =
        theirs.iter().enumerate().filter(|(at, _)| !removed.is_empty() && is_new(*at));
    replayer.findings.flags.has_conflict |=
        arrived.any(|(_, item)| removed.contains(&identity.meaning(item)));

    let Replayer { items, operators, extra, mut findings, .. } = replayer;
    let in_their_order: Vec<Json> = items.iter().flatten().cloned().collect();
    let is_last =
        |item: &Json| lists.adds_last && !(edits.are_arguments && arguments::is_operand(item));
    let (last, extra): (Vec<Json>, Vec<Json>) = extra.into_iter().partition(is_last);
    // An addition keeps its place when the operator comes to ship it too.
    let stays = |at: usize| shown.contains(&at) && !edits.is_adopted && !edits.are_arguments;
    let items = arranged(identity, items, &stays, extra, &mut next.moved, &stored);
    let items = [items, last].concat();
    let carries_order = !edits.moved.is_empty()
        && out_of_order(&Pairing::equal(identity, &in_their_order, &items).origins()).is_empty();
    let operators = match lists.is_own {
        true => operators.into_iter().flatten().collect(),
        false => {
            let left_out = left_out.iter().filter_map(|&place| base.get(place)).cloned().collect();
            let mut moved = if carries_order { next.moved.clone() } else { Vec::new() };
            arranged(identity, operators, &|_| false, left_out, &mut moved, &base)
        }
    };
    let [items, operators] = [items, operators]
        .map(|units| if edits.are_arguments { arguments::words(&units) } else { units });
    // Read again, the words of a result may fall into other units, and a repeat must move none.
    let sorted = |words: &[Json]| {
        let mut texts = Vec::from_iter(words.iter().map(Json::canonical));
        json::sort_by(&mut texts, Ord::cmp);
        texts
    };
    let is_repeat = edits.are_arguments && lists.base == Some(lists.theirs);
    let items = if is_repeat && sorted(&items) == sorted(lists.stored) {
        lists.stored.to_vec()
    } else {
        items
    };
    findings.carries_edits |= carries_order || !left_out.is_empty();
    Replayed { items, edits: next, operators, findings }
}

/// An item that the operator has decoded and encoded again is still the editor's.
fn restore_spellings(theirs: &mut [Json], wanted: &[Json], base: &[Json]) {
    for typed in wanted.iter().filter(|it| yaml::may_be_reencoded(it)).take(MAX_RESPELLED) {
        if !theirs.contains(typed) {
            let is_echo = |sent: &&mut Json| {
                yaml::is_reencoded(typed, sent) && !base.contains(sent) && !wanted.contains(sent)
            };
            theirs.iter_mut().find(is_echo).into_iter().for_each(|sent| sent.clone_from(typed));
        }
    }
}

/// A server that knows an item by its key puts the operator's beside one whose key was edited.
fn drop_leftovers(
    identity: &Identity,
    changed: &[[Json; 2]],
    stored: &[Json],
    theirs: &mut Vec<Json>,
) {
    let Kind::Declared(key) = identity.kind else { return };
    let key_of = |item: &Json| identity.key_of(item, key);
    let rekeyed = changed.iter().filter(|[from, to]| key_of(from) != key_of(to));
    let (froms, keys): (Vec<Json>, Vec<_>) =
        rekeyed.map(|[from, to]| (from.clone(), key_of(to))).unzip();
    let stored = Map::from_iter(stored.iter().map(|item| (key_of(item), item)));
    let without = |keys: Set<&Option<String>>| {
        let is_left =
            |item: &Json| keys.get(&key_of(item)).and_then(|it| stored.get(*it)) == Some(&item);
        Vec::from_iter(theirs.iter().filter(|item| !is_left(item)).cloned())
    };
    let others = without(keys.iter().collect());
    let pairing = Pairing::exact(identity, &froms, &others);
    let doubled = keys.iter().enumerate().filter(|(at, _)| pairing.partner(*at).is_some());
    *theirs = without(doubled.map(|(_, key)| key).collect());
}

impl Replayer<'_> {
    /// Makes one edit to the operator's item `at`, and brings the edit up to date.
    fn replay_item(
        &mut self,
        at: usize,
        from: &mut Json,
        to: Option<&mut Json>,
        is_doubtful: bool,
    ) {
        let Some(theirs) = self.theirs.get(at) else { return };
        let (identity, mut result) = (self.identity, to.as_deref().cloned());
        let is_flag = matches!(identity.kind, Kind::Arguments);
        self.findings.flags.has_conflict |= is_doubtful;
        match to {
            Some(to) if identity.is_same(to, theirs) => {
                (self.findings.carries_edits, result) = (true, Some(theirs.clone()));
            }
            // No field of the editor's goes into an item that may be another.
            Some(to) if !(is_doubtful || (is_flag && identity.is_same(from, theirs))) => {
                let [merged, base, mine] = self.merge([Some(from), Some(to), Some(theirs)]);
                base.into_iter().for_each(|base| *from = base);
                mine.into_iter().for_each(|mine| *to = mine);
                result = merged;
            }
            _ if identity.is_same(from, theirs) => {}
            _ => (self.findings.flags.has_moved, *from) = (true, theirs.clone()),
        }
        self.set(at, result, Some(from.clone()));
    }

    /// Returns the positions of the operator's items that are the editor's additions too.
    fn add_items(
        &mut self,
        edits: &ItemEdits,
        [base, stored]: [&[Json]; 2],
        is_new: &dyn Fn(usize) -> bool,
        is_own: bool,
    ) -> Set<usize> {
        let (identity, theirs, mut shown) = (self.identity, self.theirs, Set::default());
        // The other stored items take part, because a key that one of them has too pairs nothing.
        let mut is_added = Pairing::exact(identity, &edits.added, stored).origins().into_iter();
        let others = stored.iter().filter(|_| is_added.next().flatten().is_none());
        let mine = Vec::from_iter(edits.added.iter().chain(others).cloned());
        let pairing = Pairing::exact(identity, &mine, theirs);
        let in_stored = Pairing::equal(identity, &edits.added, stored);
        let paired = Set::from_iter((0..edits.added.len()).filter_map(|at| pairing.partner(at)));
        let known = LazyCell::new(|| Set::from_iter(base.iter().map(|it| identity.meaning(it))));
        for (index, added) in edits.added.iter().enumerate() {
            let is_left = |at: &usize| {
                self.items.get(*at).is_some_and(Option::is_some) && !shown.contains(at)
            };
            // Once the stored list has the larger item in its place, that is no longer a new one.
            let is_filled_in = |at: &usize| {
                (is_new(*at) || in_stored.partner(index).is_none())
                    && !paired.contains(at)
                    && theirs.get(*at).is_some_and(|item| includes(item, added))
            };
            let may_be_filled_in = added.is_object() && !identity.is_exact();
            let larger = || {
                (0..theirs.len())
                    .take_while(|_| may_be_filled_in)
                    .filter(is_left)
                    .find(is_filled_in)
            };
            let partner = pairing.partner(index).filter(is_left).or_else(larger);
            let Some((at, item)) = partner.and_then(|at| Some((at, theirs.get(at)?))) else {
                self.extra.push(added.clone());
                continue;
            };
            let is_carried = identity.is_same(item, added) || includes(item, added);
            let flags = self.findings.flags;
            let [merged, ..] = self.merge([None, Some(added), Some(item)]);
            let is_taken_for_it = is_own && pairing.partner(index).is_none();
            let has_changed = || !known.contains(&identity.meaning(item));
            self.findings.flags.has_moved =
                flags.has_moved || ((is_taken_for_it || !is_carried) && has_changed());
            self.findings.carries_edits |= is_carried;
            let is_echo = is_carried && is_new(at) && !is_own && !edits.is_adopted;
            self.set(
                at,
                if is_carried { Some(item.clone()) } else { merged },
                (!is_echo).then(|| item.clone()),
            );
            shown.insert(at);
        }
        shown
    }

    /// `[base, mine, theirs] → [result, next base, next mine]`, for one item.
    fn merge(&mut self, versions: [Option<&Json>; 3]) -> [Option<Json>; 3] {
        let Identity { rules, item, kind } = self.identity;
        let mut three_way = ThreeWay::new(*rules);
        let merged = match kind {
            Kind::Arguments => three_way.whole(item, versions),
            _ => three_way.merge(item, versions),
        };
        self.findings.add(three_way.findings);
        merged
    }

    fn set(&mut self, at: usize, item: Option<Json>, operators: Option<Json>) {
        if let Some(slots) = self.items.get_mut(at).zip(self.operators.get_mut(at)) {
            (*slots.0, *slots.1) = (item, operators);
        }
    }
}

/// The operator's items with the editor's among them. `moved` becomes their present versions.
fn arranged(
    identity: &Identity,
    slots: Vec<Option<Json>>,
    is_editors_slot: &dyn Fn(usize) -> bool,
    extra: Vec<Json>,
    moved: &mut [Json],
    stored: &[Json],
) -> Vec<Json> {
    let theirs =
        slots.into_iter().enumerate().filter_map(|(at, it)| Some((it?, is_editors_slot(at))));
    let (items, mut is_editors): (Vec<Json>, Vec<bool>) =
        theirs.chain(extra.into_iter().map(|item| (item, true))).unzip();
    let origins = Pairing::of(identity, moved, &items).origins();
    for ((item, is_editors), origin) in items.iter().zip(&mut is_editors).zip(origins) {
        if let Some(moved) = origin.and_then(|at| moved.get_mut(at)) {
            (*moved, *is_editors) = (item.clone(), true);
        }
    }
    let pairing = Pairing::of(identity, stored, &items);
    let positions: Vec<_> = (0..stored.len()).map(|at| pairing.partner(at)).collect();
    let mut items = interleave(&items, &|at| is_editors.get(at) == Some(&true), &positions);
    if matches!(identity.kind, Kind::Arguments) {
        json::sort_by(&mut items, |a, b| arguments::is_leading(b).cmp(&arguments::is_leading(a)));
    }
    items
}

/// Whether `item` has all of `wanted`'s fields, as after an operator has filled in its defaults.
fn includes(item: &Json, wanted: &Json) -> bool {
    match item.is_object() && wanted.is_object() {
        true => wanted
            .fields()
            .all(|(name, part)| item.get(name).is_some_and(|has| includes(has, part))),
        false => item == wanted,
    }
}
