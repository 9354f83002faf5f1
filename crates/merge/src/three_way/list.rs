//! The merge of a list: its items are laid side by side in [`rows`], each row is merged like any
//! value, and the results are put in order.

use std::cmp::Ordering;

use json::{Json, Map, Set};

use super::{
    Finding, Merged, Merger, Obstacle, Values, Versions, is_untouched,
    rows::{self, Certainty, Row},
};
use crate::{
    lists::{self, Identity, Kind, Namer, arguments},
    members::ITEM_COST,
    path::{Path, Step},
    rules::Rules,
    schema::Schema,
};

/// The three versions of one list, as items or as the units of arguments.
struct List<'a> {
    rules: &'a Rules<'a>,
    path: &'a Path,
    identity: &'a Identity<'a>,
    items: Versions<&'a [Json]>,
}

impl Merger<'_> {
    /// `None` where the list counts as one value.
    pub(super) fn merge_list(
        &mut self,
        rules: &Rules,
        path: &Path,
        values: Values,
    ) -> Option<Merged> {
        let items = values.map(|list| list.map_or(Some(&[][..]), lists::items_of));
        let items = Versions { base: items.base?, mine: items.mine?, theirs: items.theirs? };
        let count = items.each().map(|items| items.len()).sum();
        if rules.meter.has_run_out() {
            return Some(self.hold_back(path, values, Obstacle::TooMuchAtOnce));
        }
        rules.meter.count(count, ITEM_COST);

        let are_arguments = are_arguments(rules, path, items);
        if values.base.is_none() && !items.theirs.is_empty() {
            // Each side's items are meant to be the only ones, and more of them would allow more.
            if Schema::ends_in_any(path, rules.schema.alternatives) {
                return Some(self.conflict(path, values));
            }
            if !are_arguments && may_be_tuple(items.mine) {
                return None;
            }
        }

        let are_variables =
            || items.each().flatten().all(|item| lists::variable_name(item).is_some());
        let kind = match are_arguments && !arguments::are_added_apart(items) {
            true => Some(Kind::Arguments),
            false => are_variables().then_some(Kind::Variables),
        };
        let identity = &Identity::of(rules, path).with_kind(kind);
        let list = List { rules, path, identity, items };
        let (mut result, base) = if identity.is_of_arguments() {
            self.merge_arguments(&list)?
        } else if is_tuple(items) {
            self.merge_by_position(&list)
        } else {
            self.merge_items(&list)?
        };
        // A histogram's buckets must rise.
        let rises = |items: &[Json]| {
            items.is_sorted_by(|a, b| number(a).is_some_and(|a| Some(a) < number(b)))
        };
        if items.base.len() > 1 && items.each().all(rises) && !is_tuple(items) {
            json::sort_by(&mut result, |a, b| {
                number(a).partial_cmp(&number(b)).unwrap_or(Ordering::Equal)
            });
        }
        // `[a, b]`, of which each side has removed another. An empty list may allow everything.
        if result.is_empty() && !items.mine.is_empty() && !items.theirs.is_empty() {
            return Some(self.conflict(path, values));
        }
        let laid_out = |merged: Vec<Json>| {
            let mut list = values.theirs.or(values.mine)?.clone();
            let is_theirs = values.theirs.is_some()
                && merged.len() == items.theirs.len()
                && merged.iter().zip(items.theirs).all(|(a, b)| is_untouched(Some(a), Some(b)));
            if !is_theirs {
                list.set_items(merged);
            }
            Some(list)
        };
        Some(Merged { result: laid_out(result), base: laid_out(base) })
    }

    fn merge_by_position(&mut self, list: &List) -> (Vec<Json>, Vec<Json>) {
        let path = list.path.child(Step::any_item());
        let (mut result, mut base) = (Vec::new(), Vec::new());
        for at in 0..list.items.base.len() {
            let merged = self.merge(list.rules, &path, list.items.map(|items| items.get(at)));
            result.extend(merged.result);
            base.extend(merged.base);
        }
        (result, base)
    }

    fn merge_arguments(&mut self, words: &List) -> Option<(Vec<Json>, Vec<Json>)> {
        // Read again, the words of a result may fall into other units, and a repeat must move none.
        if words.items.base == words.items.theirs {
            return Some((words.items.mine.to_vec(), words.items.theirs.to_vec()));
        }
        let [base, mine, theirs] = arguments::units(words.items.into_array());
        let is_dropped = theirs.is_empty() && !base.is_empty();
        if is_dropped || arguments::is_for_another_program(&base, &theirs, &mine) {
            self.note(words.path, Finding::Unplaced);
            return Some((words.items.theirs.to_vec(), words.items.theirs.to_vec()));
        }
        // `sleep infinity` has no use for the operator's new flag.
        if !base.is_empty() && arguments::is_for_another_program(&base, &mine, &theirs) {
            return None;
        }
        // `--peer=a --peer=b` made `--peer=c --peer=d` is a change of `--peer`, if no item shows it.
        let names = |units: &[Json]| Set::from_iter(units.iter().filter_map(arguments::name_of));
        let (shipped, still_shipped) = (names(&base), names(&theirs));
        let is_orphan = |unit: &Json| {
            let is_dropped = |name| shipped.contains(&name) && !still_shipped.contains(&name);
            arguments::name_of(unit).is_some_and(is_dropped) && !base.contains(unit)
        };
        if mine.iter().any(is_orphan) {
            self.note(words.path, Finding::Moved);
        }
        let units =
            List { items: Versions { base: &base, mine: &mine, theirs: &theirs }, ..*words };
        let (result, next_base) = self.merge_items(&units)?;
        let as_words = |merged| arguments::words(&arguments::in_order(merged, units.items));
        Some((as_words(result), as_words(next_base)))
    }

    /// Returns the items of the result and of the next base.
    fn merge_items(&mut self, list: &List) -> Option<(Vec<Json>, Vec<Json>)> {
        let List { identity, items, path, .. } = *list;
        if changes_twins(identity, items) {
            return None;
        }
        let namer = Namer::new(identity, items.base, items.mine, self.edits.names_in(path));
        let rows = rows::of(identity, items, &|row| {
            let item = path.child(namer.name(row.at.base, row.at.mine)?);
            let is_carried = self.edits.below(&item).any(|(_, edit)| edit.notes.is_carried);
            item.last().filter(|_| is_carried).cloned()
        });
        let (mut results, mut bases) = (Vec::new(), Vec::new());
        for row in &rows {
            let merged = self.merge_row(list, &namer, row);
            results.push(merged.result);
            bases.push(merged.base);
        }
        self.check_removals(list, &rows, &mut results);
        self.check_rewrites(list, &namer, &rows);

        let [mut moved, against_theirs] = rows::moves(&rows, items.mine.len());
        let is_in_her_order = against_theirs.is_empty();
        if !moved.is_empty() {
            let order = namer.order().map_or_else(|| path.clone(), |step| path.child(step));
            let in_base = Vec::from_iter(rows.iter().map(|row| row.at.theirs.and(row.at.base)));
            if is_in_her_order {
                self.note(&order, Finding::Carried);
            } else if !lists::out_of_order(&in_base).is_empty() {
                // Both have reordered it, and her order wins.
                self.note(&order, Finding::Moved);
                moved = against_theirs;
            }
        }
        let is_moved = |row: &Row| row.at.mine.is_some_and(|at| moved.contains(&at));
        let is_added = |row: &Row| row.at.base.is_none() && row.at.mine.is_some();
        // Base `[a]`, mine `[a, m]`. The server makes `[a, b, m]` of a patch to `[a, b]`, but `m` is to
        // follow `a` however the operator writes.
        let may_be_patched = list.rules.schema.is_normalised && list.has_objects();
        let is_sent_back = |row: &Row| {
            let mine = row.at.mine.and_then(|at| items.mine.get(at));
            mine == row.at.theirs.and_then(|at| items.theirs.get(at))
        };
        let result = rows::arrange(&rows, results, &|row| row.at.mine, &|row| {
            row.at.theirs.is_none()
                || (may_be_patched && is_added(row) && is_sent_back(row))
                || ((is_added(row) || is_moved(row)) && !is_in_her_order)
        });
        // What she removed is no landmark: the operator may have moved it past the items that she did.
        let in_base =
            |row: &Row| row.at.base.filter(|_| row.at.mine.is_some() || row.at.theirs.is_none());
        let base = rows::arrange(&rows, bases, &in_base, &|row| {
            row.at.theirs.is_none() || (is_moved(row) && is_in_her_order)
        });
        Some((result, base))
    }

    fn merge_row(&mut self, list: &List, namer: &Namer, row: &Row) -> Merged {
        let List { rules, identity, items, .. } = *list;
        let values = Versions {
            base: row.at.base.and_then(|at| items.base.get(at)),
            mine: row.at.mine.and_then(|at| items.mine.get(at)),
            theirs: row.at.theirs.and_then(|at| items.theirs.get(at)),
        };
        let Versions { base, mine, theirs } = values;
        let is_same = |a: Option<&Json>, b: Option<&Json>| match a.zip(b) {
            Some((a, b)) => identity.is_same(a, b),
            None => a.is_none() && b.is_none(),
        };
        if is_same(base, mine) {
            return Merged::theirs(values);
        }
        let name = namer.name(row.at.base, row.at.mine).unwrap_or_else(Step::any_item);
        let path = &list.path.child(name);
        let pairing = match (base, mine, theirs) {
            (Some(base), Some(mine), Some(theirs))
                if identity.may_have_new_subject([base, mine, theirs]) =>
            {
                Certainty::Doubtful
            }
            _ => row.pairing,
        };
        match pairing {
            // No field of the editor's goes into an item that may be another.
            Certainty::Doubtful => self.conflict(list.path, values),
            Certainty::FilledIn if theirs.is_some() => {
                self.note(path, Finding::Carried);
                if identity.is_exact() || !list.has_objects() {
                    return Merged::new(mine, None);
                }
                self.note(path, Finding::FilledIn);
                Merged::new(theirs, None)
            }
            _ if !identity.is_of_arguments() => self.merge_item(list, path, values),
            _ if is_same(base, theirs) => Merged::new(mine, theirs),
            _ if is_same(mine, theirs) => {
                self.note(path, Finding::Carried);
                Merged::new(theirs, base)
            }
            _ => match self.merge_sole_text(rules, path, values) {
                Some(merged) => merged,
                None => self.keep_mine(rules, path, values),
            },
        }
    }

    /// A toleration with the editor's `value` and the operator's `Exists` would be refused. Where the
    /// list is one edit, no repair finds that item by a path, so it stays as she made it.
    fn merge_item(&mut self, list: &List, path: &Path, values: Values) -> Merged {
        let merged = self.merge(list.rules, path, values);
        if let Some(count) = list.rules.schema.count_faults
            && let Some((result, mine)) = merged.result.as_ref().zip(values.mine)
            && self.edits.covering(list.path).is_some()
            && count(path, result) > count(path, mine)
        {
            return self.conflict(list.path, values);
        }
        merged
    }

    /// A new item of the operator's may be one that the editor has removed, in another form.
    fn check_removals(&mut self, list: &List, rows: &[Row], results: &mut [Option<Json>]) {
        let List { identity, items, .. } = *list;
        let removals = || rows.iter().filter(|row| row.at.mine.is_none());
        let meaning = |row: &Row| Some(identity.meaning(items.base.get(row.at.base?)?));
        let removed: Set<String> = removals().filter_map(meaning).collect();
        if removed.is_empty() {
            return;
        }
        let is_new = |row: &Row| row.at.base.is_none() && row.at.mine.is_none();
        let mut is_conflict = false;
        // The twin of a removed item would go with the next echo, and come back with the next release.
        for (_, result) in rows.iter().zip(results).filter(|(row, _)| is_new(row)) {
            is_conflict |=
                result.take_if(|item| removed.contains(&identity.meaning(item))).is_some();
        }

        // `[a, b]`, of which the editor makes `[a, c]` and the operator `[a, d]`.
        let has_replaced = rows.iter().any(|row| row.at.base.is_none() && row.at.theirs.is_none());
        let partners: Map<usize, usize> =
            rows.iter().filter_map(|row| row.at.base.zip(row.at.theirs)).collect();
        for at in removals().filter(|row| row.at.theirs.is_none()).filter_map(|row| row.at.base) {
            let place =
                at.checked_sub(1).map_or(Some(0), |before| Some(partners.get(&before)? + 1));
            let successor = place.filter(|&place| rows.get(place).is_some_and(is_new));
            if let Some((old, new)) =
                items.base.get(at).zip(successor.and_then(|at| items.theirs.get(at)))
            {
                is_conflict |= match old.is_object() {
                    true => !identity.tells_apart(old, new),
                    false => has_replaced && !identity.is_of_arguments(),
                };
            }
        }
        if is_conflict {
            self.note(list.path, Finding::Conflict(Vec::new()));
        }
    }

    /// A new item of the editor's may be one that the operator has dropped, in another form.
    fn check_rewrites(&mut self, list: &List, namer: &Namer, rows: &[Row]) {
        let List { identity, items, .. } = *list;
        let unsent = rows.iter().map(|row| row.at).filter(|at| at.theirs.is_none());
        let dropped = unsent.clone().filter(|at| at.mine.is_none()).filter_map(|at| at.base);
        let added = unsent.filter(|at| at.base.is_none()).filter_map(|at| at.mine);
        for (dropped, added) in dropped.zip(added) {
            if let Some((old, new)) = items.base.get(dropped).zip(items.mine.get(added))
                && old.is_object()
                && !identity.tells_apart(old, new)
            {
                let name = namer.name(None, Some(added)).unwrap_or_else(Step::any_item);
                self.note(&list.path.child(name), Finding::Moved);
            }
        }
    }
}

impl List<'_> {
    fn has_objects(&self) -> bool {
        self.items.mine.iter().any(Json::is_object)
    }
}

pub fn has_parts(rules: &Rules, path: &Path, base: Option<&Json>, mine: &Json) -> bool {
    let known = base.map_or(Some(&[][..]), lists::items_of);
    let Some((known, mine)) = known.zip(lists::items_of(mine)) else { return false };
    let items = Versions { base: known, mine, theirs: known };
    are_arguments(rules, path, items)
        || is_tuple(items)
        || !((base.is_none() && may_be_tuple(mine))
            || changes_twins(&Identity::of(rules, path), items))
}

/// The argument lists of an object from which the operator has moved an edited flag into another,
/// as from `command` to `args`. The edit does not follow it there.
pub fn left_by_edited_flags(rules: &Rules, object: Versions<&Json>) -> Vec<&'static str> {
    let units = |list: &str| {
        let words = object.map(|object| object.get(list).and_then(Json::items).unwrap_or_default());
        arguments::units(words.into_array())
    };
    let lists = rules.schema.argument_lists.iter().copied();
    let has_lost_flag = |list: &&str| {
        if object.base.get(list) == object.mine.get(list) {
            return false;
        }
        let [base, mine, _] = units(list);
        let edited = base.iter().filter(|unit| !mine.contains(unit));
        let edited: Set<String> = edited.filter_map(arguments::name_of).collect();
        lists.clone().filter(|other| other != list).any(|other| {
            let [base, _, theirs] = units(other);
            let new = theirs.iter().filter(|unit| !base.contains(unit));
            new.filter_map(arguments::name_of).any(|name| edited.contains(&name))
        })
    };
    lists.clone().filter(has_lost_flag).collect()
}

fn are_arguments(rules: &Rules, path: &Path, items: Versions<&[Json]>) -> bool {
    let edited = || items.base.iter().chain(items.mine);
    let is_named = |name: &Step| rules.schema.argument_lists.iter().any(|list| name == *list);
    arguments::are_arguments(edited())
        || (path.last().is_some_and(is_named) && edited().all(Json::is_string))
}

/// A list of plain values that the editor has created may be a colour, or a pair of coordinates.
fn may_be_tuple(created: &[Json]) -> bool {
    !created.iter().any(Json::is_container)
}

/// Numbers mean what their place says, as long as no side has changed how many there are.
fn is_tuple(items: Versions<&[Json]>) -> bool {
    items.each().all(|list| list.len() == items.base.len() && list.iter().all(is_number))
}

fn is_number(item: &Json) -> bool {
    digits(item).starts_with(|first: char| first.is_ascii_digit() || first == '-')
}

fn number(item: &Json) -> Option<f64> {
    serde_json::from_str(digits(item)).ok()
}

/// The text of `item`, less the mark of a YAML number that keeps its spelling.
fn digits(item: &Json) -> &str {
    let text = item.cursor().text();
    text.strip_prefix("\"!yaml ").map_or(text, |spelled| spelled.trim_end_matches('"'))
}

/// Whether the editor has changed how often the list has an item that it repeats. Base `[a, a]`
/// and mine `[a]` cannot be merged, since nothing tells whether an operator's `[a]` is an echo.
fn changes_twins(identity: &Identity, items: Versions<&[Json]>) -> bool {
    let is_in_place = |(base, mine): &(&Json, &Json)| base.is_spelled_like(mine);
    let differing = items.base.iter().zip(items.mine).filter(|pair| !is_in_place(pair)).count();
    // Spelling out each item is costly, and most edits change one field of one object.
    if items.base.len() == items.mine.len()
        && differing <= 1
        && items.mine.iter().all(Json::is_object)
    {
        return false;
    }
    let mut counts = Map::<String, (usize, usize)>::default();
    for item in items.base {
        counts.entry(identity.meaning(item)).or_default().0 += 1;
    }
    for item in items.mine {
        counts.entry(identity.meaning(item)).or_default().1 += 1;
    }
    counts.values().any(|&(before, after)| before != after && before.max(after) > 1)
}
