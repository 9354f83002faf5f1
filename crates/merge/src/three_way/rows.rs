//! The items of three versions of a list, side by side.

use std::cell::LazyCell;

use json::{Json, Set};

use super::Versions;
use crate::{
    formats::yaml,
    lists::{Identity, Pairing, interleave, out_of_order},
    path::Step,
};

/// Each added object is tried against each new item of the operator's, up to this many pairs.
const MAX_TRIED_PAIRS: usize = 256 * 256;

/// One item, by its position in each version that has it.
#[derive(Clone, Copy)]
pub struct Row {
    pub at: Versions<Option<usize>>,
    pub pairing: Certainty,
}

/// How the operator's new item has been found.
#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    /// By its key or its value, or as clearly the most alike.
    Certain,
    /// It is alike, and may be another.
    Doubtful,
    /// It is the editor's added item as a program has written it back, with defaults filled in.
    FilledIn,
}

/// The name of a row's item, if the operator has sent the editor's change to it.
pub type Carried<'c> = &'c dyn Fn(&Row) -> Option<Step>;

/// One row for each item: first the operator's new ones in its order, and then the others.
pub fn of(identity: &Identity, lists: Versions<&[Json]>, carried: Carried) -> Vec<Row> {
    let Versions { base, mine, theirs } = lists;
    let edited = Pairing::of(identity, base, mine);
    let row =
        |base, mine| Row { at: Versions { base, mine, theirs: None }, pairing: Certainty::Certain };
    let mut rows: Vec<Row> =
        (0..base.len()).map(|at| row(Some(at), edited.certain_partner(at))).collect();
    let added = edited.origins().into_iter().enumerate().filter(|(_, origin)| origin.is_none());
    rows.extend(added.map(|(at, _)| row(None, Some(at))));

    pair_with_base(identity, lists, &mut rows);
    part_from_removals(identity, lists, carried, &mut rows);
    pair_additions(identity, lists, carried, &mut rows);
    let taken: Set<usize> = rows.iter().filter_map(|row| row.at.theirs).collect();
    for at in (0..theirs.len()).filter(|at| !taken.contains(at)) {
        rows.push(Row {
            at: Versions { base: None, mine: None, theirs: Some(at) },
            ..row(None, None)
        });
    }
    json::sort_by(&mut rows, |a, b| {
        a.at.theirs.unwrap_or(usize::MAX).cmp(&b.at.theirs.unwrap_or(usize::MAX))
    });
    rows
}

/// An item of the editor's that the operator sends back is looked for as she made it. Otherwise the
/// `c` in an echo of `[a, b] → [a, c]` could be taken for the operator's new `b`.
fn pair_with_base(identity: &Identity, lists: Versions<&[Json]>, rows: &mut [Row]) {
    let kept = LazyCell::new(|| Pairing::equal(identity, lists.base, lists.theirs));
    let echoed = LazyCell::new(|| Pairing::equal(identity, lists.mine, lists.theirs));
    let is_spelled_as_in = |list: &[Json], at: Option<usize>, old: usize| {
        let items = at.and_then(|at| list.get(at)).zip(lists.base.get(old));
        items.is_some_and(|(item, old)| item.is_spelled_like(old))
    };
    let is_kept = |row: &Row, at: usize| {
        is_spelled_as_in(lists.mine, row.at.mine, at)
            || is_spelled_as_in(lists.theirs, Some(at), at)
            || row.at.mine.is_none()
            || kept.partner(at).is_some()
    };
    let sought = |row: &Row| match (row.at.base, row.at.mine) {
        (Some(at), _) if is_kept(row, at) => lists.base.get(at),
        (_, Some(at)) if echoed.partner(at).is_some() => lists.mine.get(at),
        (at, _) => lists.base.get(at?),
    };
    let known: Vec<Json> = rows.iter().filter_map(sought).cloned().collect();
    let pairing = Pairing::of(identity, &known, lists.theirs);
    for (at, row) in rows.iter_mut().filter(|row| sought(row).is_some()).enumerate() {
        row.at.theirs = pairing.partner(at);
        if pairing.is_doubtful(at) {
            row.pairing = Certainty::Doubtful;
        }
    }
}

/// Once the operator too has gone without a removed mount, one of its volume at another path is new,
/// and not that one in a new place.
fn part_from_removals(
    identity: &Identity,
    lists: Versions<&[Json]>,
    carried: Carried,
    rows: &mut [Row],
) {
    for row in rows.iter_mut().filter(|row| row.at.mine.is_none()) {
        if let Some((old, new)) = row.at.base.zip(row.at.theirs)
            && let Some((removed, sent)) = lists.base.get(old).zip(lists.theirs.get(new))
            && identity.tells_apart(removed, sent)
            && carried(row).is_some_and(|name| !name.names(sent))
        {
            row.at.theirs = None;
        }
    }
}

/// An added item is one with a new item of the operator's that has its key, or all of its fields. So
/// is an item that the editor renamed, where the operator knows it by that name.
fn pair_additions(
    identity: &Identity,
    lists: Versions<&[Json]>,
    carried: Carried,
    rows: &mut [Row],
) {
    let is_left = |row: &Row| row.at.mine.is_some() && row.at.theirs.is_none();
    let left = rows.iter().filter(|row| is_left(row)).count();
    if left == 0 {
        return;
    }
    // All of mine take part, because a key that two of them have pairs nothing.
    let by_key = Pairing::exact(identity, lists.mine, lists.theirs);
    // The operator's probes find its port by name, so one of the same number is still another, unless
    // the operator had taken the editor's number before.
    let namesake = |row: &Row| {
        let at = by_key.partner(row.at.mine?)?;
        let names =
            lists.mine.get(row.at.mine?)?.get("name").zip(lists.theirs.get(at)?.get("name"));
        let is_one = names.is_none_or(|(mine, theirs)| mine == theirs)
            || (row.at.base.is_some() && carried(row).is_some());
        is_one.then_some(at)
    };
    // A port with the name of one that she added is that one, though it has the number of one that she removed.
    let claimed: Set<usize> = rows.iter().filter(|row| is_left(row)).filter_map(namesake).collect();
    for row in rows.iter_mut().filter(|row| row.at.mine.is_none()) {
        row.at.theirs.take_if(|at| claimed.contains(at));
    }
    let mut taken: Set<usize> = rows.iter().filter_map(|row| row.at.theirs).collect();
    let untaken =
        Vec::from_iter(lists.theirs.iter().enumerate().filter(|(at, _)| !taken.contains(at)));
    let may_search = left * untaken.len() <= MAX_TRIED_PAIRS;
    for row in rows.iter_mut().filter(|row| is_left(row)) {
        let Some(added) = row.at.mine.and_then(|at| lists.mine.get(at)) else { continue };
        row.at.theirs = namesake(row).filter(|at| !taken.contains(at));
        if row.at.theirs.is_none() && row.at.base.is_none() && may_search {
            let is_filled_in = |item: &Json| {
                yaml::is_reencoded(added, item)
                    || (added.is_object() && !identity.is_exact() && includes(item, added))
            };
            let mut new = untaken.iter().filter(|(at, _)| !taken.contains(at));
            row.at.theirs = new.find(|(_, item)| is_filled_in(item)).map(|(at, _)| *at);
            row.pairing = Certainty::FilledIn;
        }
        taken.extend(row.at.theirs);
    }
}

/// Whether `item` has all of `wanted`'s fields.
fn includes(item: &Json, wanted: &Json) -> bool {
    if !item.is_object() || !wanted.is_object() {
        return item == wanted;
    }
    wanted.fields().all(|(name, part)| item.get(name).is_some_and(|has| includes(has, part)))
}

/// The positions in mine of the fewest items that are out of the order of the base, and of theirs.
pub fn moves(rows: &[Row], mine: usize) -> [Set<usize>; 2] {
    let (mut in_base, mut in_theirs) = (vec![None; mine], vec![None; mine]);
    for row in rows {
        let Some(at) = row.at.mine else { continue };
        if let Some((base, theirs)) = in_base.get_mut(at).zip(in_theirs.get_mut(at)) {
            (*base, *theirs) = (row.at.base, row.at.theirs);
        }
    }
    [in_base, in_theirs].map(|origins| out_of_order(&origins).into_iter().collect())
}

/// The `items` of the rows in the operator's order, except that each one which `is_placed` goes
/// after the item that it follows in another version. `position` gives a row's place in that.
pub fn arrange(
    rows: &[Row],
    items: Vec<Option<Json>>,
    position: &dyn Fn(&Row) -> Option<usize>,
    is_placed: &dyn Fn(&Row) -> bool,
) -> Vec<Json> {
    let mut positions =
        vec![None; rows.iter().filter_map(position).max().map_or(0, |last| last + 1)];
    let (mut present, mut placed) = (Vec::new(), Vec::new());
    for (row, item) in rows.iter().zip(items) {
        let Some(item) = item else { continue };
        if let Some(slot) = position(row).and_then(|at| positions.get_mut(at)) {
            *slot = Some(present.len());
        }
        present.push(item);
        placed.push(is_placed(row));
    }
    interleave(&present, &|at| placed.get(at) == Some(&true), &positions)
}
