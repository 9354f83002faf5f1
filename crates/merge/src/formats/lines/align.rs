//! `the units of one block in three versions → rows`: which unit is which, in their order.

use json::{Map, Set};

use super::diff::{Differ, Pair, part};
use super::likeness::{Traits, alike};
use super::outline::Unit;
use super::rows::{Column, Placing, Row};
use super::syntax::{first_word, has_letters, is_section, keyword};

pub(super) type Units<'a> = Vec<&'a Unit<'a>>;
pub(super) type UnitRow<'a> = Row<&'a Unit<'a>>;
pub(super) type Key<'k, 'a> = &'k dyn Fn(&'a Unit<'a>) -> Option<&'a str>;

/// How many times the blocks at one level are opened, to find lines that changed their block.
const OPENINGS: usize = 4;
/// How many neighbours on each side show whether a line is one of a list.
const NEIGHBOURS: usize = 16;

/// The keys that some version has twice, and that so tell no unit from the others.
pub(super) fn repeated<'a>(versions: &[Units<'a>], key: Key<'_, 'a>) -> Set<&'a str> {
    let mut repeated = Set::default();
    for units in versions {
        let mut seen = Set::default();
        repeated.extend(units.iter().filter_map(|unit| key(unit)).filter(|key| !seen.insert(*key)));
    }
    repeated
}

/// One level of the three texts.
pub(super) struct Level<'a> {
    pub versions: [Units<'a>; 3],
    labels: Set<&'a str>,
    texts: Set<&'a str>,
}

impl<'a> Level<'a> {
    fn new(differ: &mut Differ, versions: [Units<'a>; 3]) -> Self {
        differ.spend(versions.iter().flatten().map(|unit| 8 + unit.text.len() / 32).sum());
        let labels = repeated(&versions, &|unit| Some(unit.label));
        let texts = repeated(&versions, &|unit| labels.contains(unit.label).then_some(unit.text));
        Self { versions, labels, texts }
    }

    /// What tells `unit` from all others in its block, if anything does.
    pub(super) fn id(&self, unit: &Unit<'a>) -> Option<&'a str> {
        match self.labels.contains(unit.label) {
            false => Some(unit.label),
            true => (!self.texts.contains(unit.text)).then_some(unit.text),
        }
        .filter(|id| has_letters(id))
    }

    /// Whether `label` is that of one unit at most, in every version.
    pub(super) fn is_single(&self, label: &str) -> bool {
        !self.labels.contains(label)
    }

    /// Whether the block can hold `unit` only once, unlike a command or a line of prose.
    pub(super) fn is_distinct(&self, unit: &Unit) -> bool {
        unit.is_block() || unit.is_named() && self.is_single(unit.label)
    }
}

/// Whether two additions with one id are one unit.
pub(super) fn is_one_addition(stored: &Unit, sent: &Unit) -> bool {
    stored.is_named() && sent.is_named() || stored.is_within(sent) || sent.is_within(stored)
}

/// `is_from_stored` says that the operator seems to have started from the stored text.
pub(super) fn units<'a>(
    differ: &mut Differ,
    mut versions: [Units<'a>; 3],
    is_from_stored: bool,
) -> (Level<'a>, Vec<UnitRow<'a>>) {
    let mut openings = 0..OPENINGS;
    loop {
        let level = Level::new(differ, versions);
        let rows = in_rows(differ, &level, is_from_stored);
        let regrouped = regrouped(differ, &rows);
        let is_opened = |at: &usize| regrouped.contains(at);
        if regrouped.is_empty() || openings.next().is_none() {
            return (level, rows);
        }
        versions = Default::default();
        for (at, row) in rows.iter().enumerate() {
            for (units, unit) in versions.iter_mut().zip(row.all()) {
                match unit {
                    Some(unit) if unit.is_block() && is_opened(&at) => units.extend(&unit.parts),
                    _ => units.extend(unit),
                }
            }
        }
    }
}

fn in_rows<'a>(differ: &mut Differ, level: &Level<'a>, is_from_stored: bool) -> Vec<UnitRow<'a>> {
    let [base, stored, sent] = &level.versions;
    let (of_base, of_stored): (Column<_>, Column<_>) = (|row| row.base, |row| row.stored);
    let id: Key = &|unit| level.id(unit);
    let worded: Key = &|unit| Some(unit.text).filter(|text| has_letters(text));

    let rows = Row::of_base(base);
    let mut placing = Placing::new(&rows, stored);
    for key in [id, worded] {
        placing.link(of_base, &mut |old, new| equal(differ, [old, new], key));
    }
    link_alike(differ, &mut placing, of_base);
    placing.link(of_base, &mut |old, new| unworded(differ, [old, new]));
    let rows = placing.finish(|row, unit| row.stored = Some(unit), |_, _| 0);
    let known: Set<&str> = base.iter().map(|unit| unit.text).collect();
    let sent = &without_doubles(&rows, sent, &known);

    // Lines that repeat are first looked for in the text that the operator started from.
    let columns = if is_from_stored { [of_stored, of_base] } else { [of_base, of_stored] };
    let edited: Column<_> = |row| row.base.and(row.stored);
    let mut placing = Placing::new(&rows, sent);
    // What the editor removed comes last: its order among the editor's additions is arbitrary.
    for column in [|row: &UnitRow<'a>| row.stored.and(row.base), edited] {
        placing.link(column, &mut |old, new| equal(differ, [old, new], id));
    }
    let unmoved: Key = &|unit| id(unit).filter(|_| !known.contains(unit.text));
    placing.link(Row::added, &mut |old, new| {
        let mut pairs = equal(differ, [old, new], unmoved);
        pairs.retain(|&(a, b)| {
            old.get(a).zip(new.get(b)).is_some_and(|(a, b)| is_one_addition(a, b))
        });
        pairs
    });
    placing.link(of_base, &mut |old, new| equal(differ, [old, new], id));
    for column in columns {
        placing.link(column, &mut |old, new| equal(differ, [old, new], worded));
    }
    let certain: Set<Pair> = placing.links.iter().copied().collect();
    link_alike(differ, &mut placing, of_base);
    placing.links.retain(|link| {
        certain.contains(link) || !is_new(differ, &rows, sent, *link, is_from_stored)
    });
    link_alike(differ, &mut placing, edited);
    let is_rewritten = |stored: &Unit, sent: &Unit| match stored.is_block() {
        true => stored.is_within(sent),
        false => is_from_stored && stored.is_code(),
    };
    placing.link(Row::added, &mut |old, new| alike(differ, [old, new], &is_rewritten));
    for column in columns {
        placing.link(column, &mut |old, new| unworded(differ, [old, new]));
    }
    placing.finish(|row, unit| row.sent = Some(unit), go_first)
}

/// An operator that misses its unit, because the editor has changed it, adds it again and so sends
/// both versions. Its own, which a release may have changed, then stands in for the editor's.
fn without_doubles<'a>(rows: &[UnitRow<'a>], sent: &Units<'a>, known: &Set<&str>) -> Units<'a> {
    let name = |unit: &Unit<'a>| if unit.is_named() { unit.label } else { unit.text };
    let changed = rows
        .iter()
        .filter_map(|row| row.stored.zip(row.base))
        .filter(|(stored, _)| !known.contains(stored.text));
    let originals: Map<&str, &str> =
        changed.map(|(stored, base)| (stored.text, name(base))).collect();
    let mut missed: Map<&str, Option<&Unit>> =
        sent.iter().filter_map(|unit| Some((*originals.get(unit.text)?, None))).collect();
    if missed.is_empty() {
        return sent.clone();
    }
    for stored in
        rows.iter().filter_map(|row| row.stored).filter(|unit| !originals.contains_key(unit.text))
    {
        missed.swap_remove(name(stored));
    }
    let mut rest = sent.clone();
    rest.retain(|unit| match missed.get_mut(name(unit)) {
        Some(own @ None) if !originals.contains_key(unit.text) => own.replace(unit).is_some(),
        _ => true,
    });
    let mut own = |unit: &Unit| missed.swap_remove(originals.get(unit.text)?)?;
    rest.into_iter().map(|unit| own(unit).unwrap_or(unit)).collect()
}

fn equal<'a>(differ: &mut Differ, lists: [&[&'a Unit<'a>]; 2], key: Key<'_, 'a>) -> Vec<Pair> {
    let [(old_at, old), (new_at, new)] = lists.map(|units| -> (Vec<usize>, Vec<&str>) {
        units.iter().enumerate().filter_map(|(at, unit)| Some((at, key(unit)?))).unzip()
    });
    let pairs = differ.pairs(&old, &new).into_iter();
    pairs.filter_map(|(a, b)| Some((*old_at.get(a)?, *new_at.get(b)?))).collect()
}

/// Links changed units. A block under a new name must be the only candidate in the whole level,
/// because the true one may have been moved.
fn link_alike<'a>(
    differ: &mut Differ,
    placing: &mut Placing<&'a Unit<'a>>,
    column: Column<&'a Unit<'a>>,
) {
    let [mut old, mut new] = placing.unlinked(column);
    let labels =
        [&old, &new].map(|units| -> Set<&str> { units.iter().map(|unit| unit.label).collect() });
    old.retain(|unit| unit.is_block() && !labels[1].contains(unit.label));
    new.retain(|unit| unit.is_block() && !labels[0].contains(unit.label));
    let renamed = alike(differ, [&old, &new], &|_, _| true).into_iter();
    let renamed: Set<Pair> =
        renamed.filter_map(|(a, b)| Some((old.get(a)?.at, new.get(b)?.at))).collect();
    let may_pair = |a: &Unit, b: &Unit| {
        !(a.is_block() && b.is_block()) || a.label == b.label || renamed.contains(&(a.at, b.at))
    };
    placing.link(column, &mut |old, new| alike(differ, [old, new], &may_pair));
}

/// Pairs blank lines and the like from the top, so that both sides take the same one for the new one.
fn unworded<'a>(differ: &mut Differ, [old, new]: [&[&'a Unit<'a>]; 2]) -> Vec<Pair> {
    let mut from = 0;
    let mut pair = |(a, ours): (usize, &&Unit)| {
        let mut rest = part(new, from..new.len()).iter().take_while(|_| differ.spend(1));
        from += rest.position(|theirs| theirs.text == ours.text)? + 1;
        Some((a, from - 1))
    };
    old.iter()
        .enumerate()
        .filter(|(_, unit)| !has_letters(unit.text))
        .filter_map(&mut pair)
        .collect()
}

/// In a list of like units, the operator's new one is no version of one that the editor removed,
/// unless it has more in common with that one than with the rest.
fn is_new<'a>(
    differ: &mut Differ,
    rows: &[UnitRow<'a>],
    sent: &Units<'a>,
    link: Pair,
    is_from_stored: bool,
) -> bool {
    let removed = rows.get(link.0).and_then(|row| row.base.filter(|_| row.stored.is_none()));
    let (Some(removed), Some(sent)) = (removed, sent.get(link.1)) else { return false };
    // An operator cannot rename a block that it did not find.
    if is_from_stored && removed.is_block() && removed.label != sent.label {
        return true;
    }
    let [ours, theirs] = [removed, sent].map(|unit| Traits::of(differ, unit));
    let near = part(rows, link.0.saturating_sub(NEIGHBOURS)..link.0 + NEIGHBOURS);
    near.iter().filter_map(|row| row.base).any(|other| {
        !differ.is_spent()
            && other.text != removed.text
            && other.is_code() == removed.is_code()
            && ours.is_no_closer(&theirs, &Traits::of(differ, other))
    })
}

/// How many of the operator's new units belong to what stands above the editor's: they would fall
/// into a new section or `else`, or be cut off by a blank line.
fn go_first(rows: &[UnitRow], units: &[&Unit]) -> usize {
    let takes_the_rest = |unit: &Unit| is_section(unit.code) || keyword(unit.code) == "else";
    let mut editors = rows.iter().filter_map(Row::added);
    let stands_apart = editors.clone().next().is_some_and(|unit| unit.text.is_empty())
        && units.first().is_some_and(|unit| unit.is_code());
    if !stands_apart && !editors.any(takes_the_rest) {
        return 0;
    }
    let above = units.iter().take_while(|unit| !takes_the_rest(unit)).enumerate();
    above.filter(|(_, unit)| unit.is_code()).last().map_or(0, |(at, _)| at + 1)
}

/// The rows of the blocks that one side wrapped around lines, took from around them, split or
/// joined. Those lines are still the same, so their blocks are opened.
fn regrouped<'a>(differ: &mut Differ, rows: &[UnitRow<'a>]) -> Set<usize> {
    let mut regrouped = Set::default();
    let sides: [Column<&Unit>; 2] = [|row| row.stored, |row| row.sent];
    for side in sides {
        let text = |unit: Option<&Unit<'a>>| unit.map(|unit| unit.text);
        let changed = rows.iter().enumerate().filter(|(_, row)| text(row.base) != text(side(row)));
        if !changed
            .clone()
            .any(|(_, row)| row.base.into_iter().chain(side(row)).any(Unit::is_block))
        {
            continue;
        }
        let [(old_at, old), (new_at, new)] = [|row: &UnitRow<'a>| row.base, side].map(|column| {
            let lines = changed.clone().flat_map(|(at, row)| {
                let lines = text(column(row)).unwrap_or_default().lines().enumerate();
                lines.filter(|(_, line)| has_letters(line)).map(move |(n, line)| ((at, n), line))
            });
            lines.unzip::<_, _, Vec<Pair>, Vec<&str>>()
        });
        // For two rows, how many lines went from one to the other, and whether a first line did.
        let mut crossings: Map<Pair, (usize, bool)> = Map::default();
        for (a, b) in differ.unique_pairs(&old, &new) {
            if let Some((from, to)) = old_at.get(a).zip(new_at.get(b)).filter(|(a, b)| a.0 != b.0) {
                let (lines, is_wrapping) = crossings.entry((from.0, to.0)).or_default();
                *lines += 1;
                *is_wrapping |= (from.1 == 0) != (to.1 == 0);
            }
        }
        for ((from, to), (lines, is_wrapping)) in crossings {
            let Some((old, new)) = rows.get(from).zip(rows.get(to)).filter(|_| !differ.is_spent())
            else {
                break;
            };
            // Where `rest` still has versions of its lines, `piece` is a copy and was not cut off.
            let mut is_piece = |piece: &Unit, rest: &Unit| {
                differ.spend(piece.body().len() + rest.body().len());
                let names: Set<&str> =
                    rest.body().iter().map(|unit| first_word(unit.code)).collect();
                let inside = piece.body().iter().filter(|unit| has_letters(unit.text));
                let copies = inside
                    .clone()
                    .filter(|unit| unit.is_code() && names.contains(first_word(unit.code)));
                lines.saturating_sub(copies.count()) * 2 > inside.count()
            };
            let is_regrouped = match (old.base, side(old), new.base, side(new)) {
                (_, None, None, _) => is_wrapping,
                (_, Some(rest), None, Some(piece)) | (Some(piece), None, Some(rest), _) => {
                    is_piece(piece, rest)
                }
                _ => false,
            };
            // What lies between them would be out of their order.
            let between = part(rows, from.min(to) + 1..from.max(to));
            if is_regrouped
                && differ.spend(between.len())
                && !between.iter().any(|row| row.base.and(side(row)).is_some_and(Unit::is_code))
            {
                regrouped.extend([from, to]);
            }
        }
    }
    regrouped
}
