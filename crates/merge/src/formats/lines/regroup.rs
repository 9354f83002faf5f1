//! Blocks that one side wrapped around lines, took from around them, split or joined. Those lines
//! are still the same ones, so such a block is opened: its parts become units of the level.

use json::{Map, Set};

use super::diff::{Differ, Pair, part};
use super::level::{UnitRow, Units};
use super::outline::Unit;
use super::sides::Side;
use super::syntax::{first_word, has_letters};
use crate::Versions;

/// The lines that went from one row to another.
#[derive(Default)]
struct Crossing {
    lines: usize,
    /// Whether one of them was the first line of its unit and is no longer, or the reverse.
    changes_depth: bool,
}

/// Where a line lies among the rows.
struct Position {
    row: usize,
    is_first: bool,
}

/// The units of `rows` with the regrouped blocks opened, or `None` if there are no such blocks.
pub(super) fn opened<'a>(differ: &mut Differ, rows: &[UnitRow<'a>]) -> Option<Versions<Units<'a>>> {
    let mut regrouped: Set<usize> = Set::default();
    for side in Side::BOTH {
        for (pair, crossing) in crossings(differ, rows, side) {
            if !differ.is_spent() && is_regrouped(differ, rows, side, pair, &crossing) {
                regrouped.extend([pair.old, pair.new]);
            }
        }
    }
    if regrouped.is_empty() {
        return None;
    }
    let mut units = Versions::<Units>::default();
    for (at, row) in rows.iter().enumerate() {
        let add = |units: &mut Units<'a>, unit: Option<&'a Unit<'a>>| match unit {
            Some(block) if block.is_block() && regrouped.contains(&at) => {
                units.extend(&block.parts)
            }
            _ => units.extend(unit),
        };
        add(&mut units.base, row.base);
        add(&mut units.mine, row.mine);
        add(&mut units.theirs, row.theirs);
    }
    Some(units)
}

/// For each two rows, the lines that `side` took from the one to the other.
fn crossings(differ: &mut Differ, rows: &[UnitRow], side: Side) -> Map<Pair, Crossing> {
    let mut crossings: Map<Pair, Crossing> = Map::default();
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for (at, row) in rows.iter().enumerate() {
        if row.base.map(|unit| unit.text) != side.of(row).map(|unit| unit.text) {
            old.extend(row.base.map(|unit| (at, unit)));
            new.extend(side.of(row).map(|unit| (at, unit)));
        }
    }
    if !old.iter().chain(&new).any(|(_, unit)| unit.is_block()) {
        return crossings;
    }
    let (old_positions, old_lines) = lines_of(&old);
    let (new_positions, new_lines) = lines_of(&new);
    for pair in differ.unique_pairs(&old_lines, &new_lines) {
        if let Some((from, to)) = pair.pick(&old_positions, &new_positions)
            && from.row != to.row
        {
            let crossing = crossings.entry(Pair { old: from.row, new: to.row }).or_default();
            crossing.lines += 1;
            crossing.changes_depth |= from.is_first != to.is_first;
        }
    }
    crossings
}

/// The lines with letters of some units, each of which comes with its row.
fn lines_of<'a>(units: &[(usize, &Unit<'a>)]) -> (Vec<Position>, Vec<&'a str>) {
    let (mut positions, mut lines) = (Vec::new(), Vec::new());
    for &(row, unit) in units {
        for (at, line) in unit.text.lines().enumerate().filter(|(_, line)| has_letters(line)) {
            positions.push(Position { row, is_first: at == 0 });
            lines.push(line);
        }
    }
    (positions, lines)
}

fn is_regrouped(
    differ: &mut Differ,
    rows: &[UnitRow],
    side: Side,
    pair: Pair,
    crossing: &Crossing,
) -> bool {
    let Some((from, to)) = pair.pick(rows, rows) else { return false };
    let is_regrouped = match (from.base, side.of(from), to.base, side.of(to)) {
        // Wrapped or unwrapped. What the other side removed is a conflict, and needs no opening.
        (old, None, None, new) => {
            // To put a comment around a line is to remove it.
            let is_code = old.into_iter().chain(new).all(|unit| unit.is_code() || !unit.is_block());
            crossing.changes_depth && is_code && from.removed_by_both().is_none()
        }
        // Split, and joined.
        (_, Some(rest), None, Some(piece)) | (Some(piece), None, Some(rest), _) => {
            differ.spend(piece.body().len() + rest.body().len());
            is_cut_from(piece, rest, crossing)
        }
        _ => false,
    };
    if !is_regrouped {
        return false;
    }
    // Code that stayed between the two would be out of its order.
    let between = part(rows, pair.old.min(pair.new) + 1..pair.old.max(pair.new));
    differ.spend(between.len());
    !between.iter().any(|row| row.base.and(side.of(row)).is_some_and(Unit::is_code))
}

/// Whether most of `piece` was part of `rest`. Where `rest` still has versions of those lines,
/// `piece` is a copy.
fn is_cut_from(piece: &Unit, rest: &Unit, crossing: &Crossing) -> bool {
    let names: Set<&str> = rest.body().iter().map(|unit| first_word(unit.code)).collect();
    let inside = piece.body().iter().filter(|unit| has_letters(unit.text));
    let copies =
        inside.clone().filter(|unit| unit.is_code() && names.contains(first_word(unit.code)));
    crossing.lines.saturating_sub(copies.count()) * 2 > inside.count()
}
