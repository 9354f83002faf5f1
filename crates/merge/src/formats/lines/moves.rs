//! `rows → places`: brings together what is one unit, though its versions lie in different rows.

use json::{Map, Set};

use super::level::{Level, UnitRow};
use super::outline::Unit;
use super::sides::{Row, Side};
use super::syntax::{Fence, opens};

/// A row, and which of the two resulting texts it is for.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub row: UnitRow<'a>,
    pub role: Role,
}

/// What a place gives to the stored text and to the operator's own. A unit that the editor moved
/// has two places, since the operator's own text keeps the old order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Both,
    OnlyStored,
    OnlyOperators,
    /// A conflict: each text gets its own side's version.
    HeldBack,
}

/// `is_added` says that both sides added the block of these rows, so that its lines are one run.
pub(super) fn gather<'a>(
    level: &Level<'a>,
    mut rows: Vec<UnitRow<'a>>,
    is_added: bool,
) -> Vec<Place<'a>> {
    drop_same_runs(&mut rows);
    let mut places: Vec<Place> =
        rows.into_iter().map(|row| Place { row, role: Role::Both }).collect();

    // For each id that a side lacks in its old row, the row that has the rest of that unit.
    let mut homes: Map<&str, usize> = Map::default();
    for (at, Place { row, .. }) in places.iter().enumerate() {
        if row.base.is_some() && !row.is_in_both() {
            homes.extend(row.each().flatten().filter_map(|unit| Some((level.id(unit)?, at))));
        }
    }
    follow_operator(level, &mut places, &mut homes);
    follow_editor(level, &mut places, &homes);
    if is_added {
        return places;
    }
    let runs = places.chunk_by(|above, below| above.row.base.or(below.row.base).is_none());
    runs.flat_map(|run| unshared(level, run)).collect()
}

/// A run of lines that both sides added stays where the editor put it.
fn drop_same_runs<'a>(rows: &mut [UnitRow<'a>]) {
    let texts = |run: &[UnitRow<'a>], side: Side| -> Vec<&str> {
        run.iter().filter_map(|row| side.alone(row)?.telling_text()).collect()
    };
    let is_run = |side: Side| {
        move |above: &UnitRow, below: &UnitRow| {
            side.alone(above).is_some() && side.alone(below).is_some()
        }
    };
    let mut editors: Set<Vec<&str>> =
        rows.chunk_by(is_run(Side::Editor)).map(|run| texts(run, Side::Editor)).collect();
    for run in rows.chunk_by_mut(is_run(Side::Operator)) {
        let texts = texts(run, Side::Operator);
        if !texts.is_empty() && editors.swap_remove(&texts) {
            run.fill(Row::EMPTY);
        }
    }
}

/// Takes each unit that the operator moved to its new row, and notes the operator's additions.
fn follow_operator<'a>(
    level: &Level<'a>,
    places: &mut [Place<'a>],
    homes: &mut Map<&'a str, usize>,
) {
    for at in 0..places.len() {
        let theirs = places.get(at).and_then(|place| place.row.operators_alone());
        let Some(id) = theirs.and_then(|unit| level.id(unit)) else { continue };
        let home = homes.entry(id).or_insert(at);
        let Ok([old, new]) = places.get_disjoint_mut([*home, at]) else { continue };
        if old.row.theirs.is_some() || old.row.base.is_none() {
            continue;
        }
        let row = Row { theirs, ..old.row };
        // Where an operator puts back what the editor removed says nothing about its own text.
        if row.mine.is_none() && theirs.map(|unit| unit.lines) == row.base.map(|unit| unit.lines) {
            old.row = row;
            new.row = Row::EMPTY;
        } else {
            old.row = Row::EMPTY;
            new.row = row;
            *home = at;
        }
    }
}

/// Stores each unit that the editor moved, or that both sides added, where the editor put it.
fn follow_editor<'a>(level: &Level<'a>, places: &mut [Place<'a>], homes: &Map<&'a str, usize>) {
    for at in 0..places.len() {
        let Some(mine) = places.get(at).and_then(|place| place.row.added()) else { continue };
        let Some(&home) = level.id(mine).and_then(|id| homes.get(id)) else { continue };
        let Ok([old, new]) = places.get_disjoint_mut([home, at]) else { continue };
        let is_taken = old.row.mine.is_some() || old.row.theirs.and(new.row.theirs).is_some();
        let is_one = old.row.base.is_some()
            || old.row.theirs.is_some_and(|theirs| is_one_anywhere(level, mine, theirs));
        if is_one && !is_taken {
            let row =
                Row { mine: Some(mine), theirs: old.row.theirs.or(new.row.theirs), ..old.row };
            *old = Place { row, role: Role::OnlyOperators };
            *new = Place { row, role: Role::OnlyStored };
        }
    }
}

/// Whether additions at two places are one unit. One condition may guard any number of things.
fn is_one_anywhere(level: &Level, mine: &Unit, theirs: &Unit) -> bool {
    let is_other_use = opens(mine.code) == Some(Fence::Keyword) && mine.text != theirs.text;
    level.is_distinct(mine) && level.is_one_addition(mine, theirs) && !is_other_use
}

/// Two runs that are added at one place share no command, unless one run holds all of the other:
/// `cd a`, `make` and `cd b`, `make` need both of their `make`s.
fn unshared<'a>(level: &Level<'a>, run: &[Place<'a>]) -> Vec<Place<'a>> {
    let tells = |unit: Option<&Unit>| unit.and_then(Unit::telling_text).is_some();
    let has_own = |side: Side| run.iter().any(|place| tells(side.alone(&place.row)));
    let has_common = run.iter().any(|place| tells(place.row.added().and(place.row.theirs)));
    let is_shared =
        |row: &UnitRow| row.theirs.and(row.added()).is_some_and(|unit| !level.is_distinct(unit));
    let holds_all = !has_own(Side::Editor) || !has_own(Side::Operator) && has_common;
    if holds_all || !run.iter().any(|place| is_shared(&place.row)) {
        return run.to_vec();
    }
    let (mut editors, mut operators) = (Vec::new(), Vec::new());
    for &Place { row, role } in run {
        if row.mine.is_none() || is_shared(&row) {
            editors.push(Place { row: Row { theirs: None, ..row }, role });
            operators.push(Place { row: Row { mine: None, ..row }, role });
        } else {
            editors.push(Place { row, role });
        }
    }
    if run.first().is_some_and(|place| place.row.operators_alone().is_some()) {
        [operators, editors].concat()
    } else {
        [editors, operators].concat()
    }
}
