//! `the units of one block in three versions → rows`: which unit is which, in their order.

use json::Set;

use super::diff::{Differ, Pair, part};
use super::echoes::without_doubles;
use super::level::{Key, Level, UnitRow};
use super::likeness::{Traits, alike};
use super::outline::Unit;
use super::placing::Placing;
use super::sides::{Column, Row, Side};
use super::syntax::{keyword, starts_section};

/// How many neighbours on each side show whether a line is one of a list.
const NEIGHBOURS: usize = 16;

type UnitColumn<'a> = Column<&'a Unit<'a>>;
type UnitPlacing<'r, 'a> = Placing<'r, &'a Unit<'a>>;

/// Lays out `level` in rows. `is_from_mine` says that the operator started from the stored text.
pub(super) fn rows<'a>(
    differ: &mut Differ,
    level: &Level<'a>,
    is_from_mine: bool,
) -> Vec<UnitRow<'a>> {
    let rows = place_mine(differ, level);
    place_theirs(differ, level, &rows, is_from_mine)
}

fn place_mine<'a>(differ: &mut Differ, level: &Level<'a>) -> Vec<UnitRow<'a>> {
    let base: UnitColumn = |row| row.base;
    let rows = Row::of_base(&level.units.base);
    let mut placing = Placing::new(Side::Editor, &rows, &level.units.mine);
    link_equal(differ, &mut placing, base, &|unit| level.id(unit));
    link_equal(differ, &mut placing, base, &Unit::telling_text);
    link_alike(differ, &mut placing, base);
    link_equal(differ, &mut placing, base, &|unit| Some(unit.text));
    placing.finish(|_, _| 0)
}

fn place_theirs<'a>(
    differ: &mut Differ,
    level: &Level<'a>,
    rows: &[UnitRow<'a>],
    is_from_mine: bool,
) -> Vec<UnitRow<'a>> {
    let base: UnitColumn = |row| row.base;
    let mine: UnitColumn = |row| row.mine;
    let kept_of_base: UnitColumn = |row| row.mine.and(row.base);
    let kept_of_mine: UnitColumn = |row| row.base.and(row.mine);
    // Lines that repeat are first looked for in the text that the operator started from.
    let starts = if is_from_mine { [mine, base] } else { [base, mine] };
    let in_base: Set<&str> = level.units.base.iter().map(|unit| unit.text).collect();
    let theirs = without_doubles(rows, &level.units.theirs, &in_base);
    let mut placing = Placing::new(Side::Operator, rows, &theirs);

    // 1. By id. What the editor removed comes last: its order among her additions is arbitrary.
    let id: Key = &|unit| level.id(unit);
    link_equal(differ, &mut placing, kept_of_base, id);
    link_equal(differ, &mut placing, kept_of_mine, id);
    placing.link(base, &mut |old, new| unbroken(old, new));
    placing.link(Row::added, &mut |old, new| {
        let mut pairs =
            equal(differ, old, new, &|unit| id(unit).filter(|_| !in_base.contains(unit.text)));
        pairs.retain(|pair| {
            pair.pick(old, new).is_some_and(|(old, new)| level.is_one_addition(old, new))
        });
        pairs
    });
    link_equal(differ, &mut placing, base, id);

    // 2. By equal text.
    for column in starts {
        link_equal(differ, &mut placing, column, &Unit::telling_text);
    }

    // 3. By likeness.
    let certain: Set<Pair> = placing.links.iter().copied().collect();
    link_alike(differ, &mut placing, base);
    placing.links.retain(|link| {
        certain.contains(link) || !is_new(differ, rows, &theirs, *link, is_from_mine)
    });
    link_alike(differ, &mut placing, kept_of_mine);
    let is_rewritten = |added: &Unit, sent: &Unit| {
        if added.is_block() { added.is_within(sent) } else { is_from_mine && added.is_code() }
    };
    placing.link(Row::added, &mut |old, new| alike(differ, old, new, &is_rewritten));

    // 4. Blank and closing lines.
    for column in starts {
        link_equal(differ, &mut placing, column, &|unit| Some(unit.text));
    }
    placing.finish(go_first)
}

fn link_equal<'a>(
    differ: &mut Differ,
    placing: &mut UnitPlacing<'_, 'a>,
    column: UnitColumn<'a>,
    key: Key<'_, 'a>,
) {
    placing.link(column, &mut |old, new| equal(differ, old, new, key));
}

/// Pairs the units whose keys are equal.
fn equal<'a>(
    differ: &mut Differ,
    old: &[&'a Unit<'a>],
    new: &[&'a Unit<'a>],
    key: Key<'_, 'a>,
) -> Vec<Pair> {
    let keys = |units: &[&'a Unit<'a>]| -> (Vec<usize>, Vec<&str>) {
        units.iter().enumerate().filter_map(|(at, unit)| Some((at, key(unit)?))).unzip()
    };
    let (old_places, old_keys) = keys(old);
    let (new_places, new_keys) = keys(new);
    let pairs = differ.pairs(&old_keys, &new_keys).into_iter();
    let places = pairs.filter_map(|pair| pair.pick(&old_places, &new_places));
    places.map(|(&old, &new)| Pair { old, new }).collect()
}

/// Pairs the units with which both start. The editor's line further down is then part of a new entry
/// of the same form, and not the one that she put among these.
fn unbroken(old: &[&Unit], new: &[&Unit]) -> Vec<Pair> {
    let count = old.iter().zip(new).take_while(|(old, new)| old.text == new.text).count();
    (0..count).map(|at| Pair { old: at, new: at }).collect()
}

/// Links changed units. A block under a new name must be the only candidate in the whole level,
/// because the true one may have been moved.
fn link_alike<'a>(differ: &mut Differ, placing: &mut UnitPlacing<'_, 'a>, column: UnitColumn<'a>) {
    let (mut old, mut new) = placing.unlinked(column);
    let old_labels: Set<&str> = old.iter().map(|unit| unit.label).collect();
    let new_labels: Set<&str> = new.iter().map(|unit| unit.label).collect();
    old.retain(|unit| unit.is_block() && !new_labels.contains(unit.label));
    new.retain(|unit| unit.is_block() && !old_labels.contains(unit.label));
    let renamed: Set<Pair> = alike(differ, &old, &new, &|_, _| true)
        .into_iter()
        .filter_map(|pair| pair.pick(&old, &new))
        .map(|(old, new)| Pair { old: old.at, new: new.at })
        .collect();
    let may_pair = |old: &Unit, new: &Unit| {
        !(old.is_block() && new.is_block())
            || old.label == new.label
            || renamed.contains(&Pair { old: old.at, new: new.at })
    };
    placing.link(column, &mut |old, new| alike(differ, old, new, &may_pair));
}

/// Whether the operator's unit in `link` is no version of the one that the editor removed there.
/// In a list of `allow` lines, a new one has no more in common with that than with the rest.
fn is_new<'a>(
    differ: &mut Differ,
    rows: &[UnitRow<'a>],
    theirs: &[&'a Unit<'a>],
    link: Pair,
    is_from_mine: bool,
) -> bool {
    let Some((&Row { base: Some(removed), mine: None, .. }, sent)) = link.pick(rows, theirs) else {
        return false;
    };
    // An operator cannot rename a block that it did not find.
    if is_from_mine && removed.is_block() && removed.label != sent.label {
        return true;
    }
    let (of_removed, of_sent) = (Traits::of(differ, removed), Traits::of(differ, sent));
    let near = part(rows, link.old.saturating_sub(NEIGHBOURS)..link.old + NEIGHBOURS);
    near.iter().filter_map(|row| row.base).any(|other| {
        !differ.is_spent()
            && other.text != removed.text
            && other.is_code() == removed.is_code()
            && of_removed.is_no_closer(&of_sent, &Traits::of(differ, other))
    })
}

/// How many of the operator's new units belong to what stands above the editor's: they would fall
/// into a new section or `else`, or be cut off by a blank line.
fn go_first(rows: &[UnitRow], units: &[&Unit]) -> usize {
    let takes_the_rest =
        |unit: &Unit| starts_section(unit.first_line(), unit.code) || keyword(unit.code) == "else";
    let mut editors = rows.iter().filter_map(Row::added);
    let stands_apart = editors.clone().next().is_some_and(|unit| unit.text.is_empty())
        && units.first().is_some_and(|unit| unit.is_code());
    if !stands_apart && !editors.any(takes_the_rest) {
        return 0;
    }
    let above = units.iter().take_while(|unit| !takes_the_rest(unit)).enumerate();
    above.filter(|(_, unit)| unit.is_code()).last().map_or(0, |(at, _)| at + 1)
}
