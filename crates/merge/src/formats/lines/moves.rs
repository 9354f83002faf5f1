//! `rows → places`: brings together what is one unit, though its versions lie in different rows.

use json::{Map, Set};

use super::align::{Key, Level, UnitRow, is_one_addition, repeated};
use super::outline::Unit;
use super::rows::{Column, Row};
use super::syntax::{Fence, first_word, has_letters, is_branch, opens};

/// A row, and which of the two resulting texts it is for.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub row: UnitRow<'a>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Both,
    Stored,
    Operators,
    /// The operator's, which is not stored because of a conflict.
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
    join(level, &mut places, &|unit| level.id(unit), true);
    // A line that was both moved and changed is still known by its first word.
    if places
        .iter()
        .any(|place| place.row.base.is_some() && place.row.stored.and(place.row.sent).is_none())
    {
        let name: Key = &|unit| Some(first_word(unit.code)).filter(|name| !name.is_empty());
        let names = repeated(&level.versions, name);
        let directive: Key = &|unit| {
            name(unit).filter(|name| !names.contains(name) && !unit.is_block() && !unit.is_named())
        };
        join(level, &mut places, directive, false);
    }
    if !is_added {
        let runs = places.chunk_by(|a, b| a.row.base.or(b.row.base).is_none());
        places = runs.flat_map(|run| unshared(level, run)).collect();
    }
    hold_back_replacements(&mut places);
    hold_back_repeats(&mut places);
    places
}

/// An operator that rewrites the editor's line has its version stored beside it. When it rewrites
/// the line again, it sends that version twice, and the text would grow with each reconcile.
fn hold_back_repeats<'a>(places: &mut [Place<'a>]) {
    let worded =
        |unit: Option<&Unit<'a>>| unit.map(|unit| unit.text).filter(|text| has_letters(text));
    let added: Set<&str> =
        places.iter().filter_map(|place| worded(place.row.operators_alone())).collect();
    let is_apart =
        |place: &Place<'a>| worded(place.row.base).is_some_and(|text| !added.contains(text));
    for run in places.split_mut(is_apart) {
        let texts =
            |column: Column<_>| run.iter().filter_map(move |place| worded(column(&place.row)));
        let known: Set<&str> = texts(|row| row.sent.and(row.base)).collect();
        if texts(Row::editors_alone).next().is_some()
            && texts(Row::operators_alone).next().is_some()
            && texts(Row::operators_alone).all(|text| known.contains(text))
        {
            let repeats = run.iter_mut().filter(|place| place.row.operators_alone().is_some());
            repeats.for_each(|place| place.role = Role::HeldBack);
        }
    }
}

/// A run that both sides added stays where the editor put it.
fn drop_same_runs<'a>(rows: &mut [UnitRow<'a>]) {
    let texts = |run: &[UnitRow<'a>], column: Column<&'a Unit<'a>>| -> Vec<&str> {
        run.iter()
            .filter_map(column)
            .map(|unit| unit.text)
            .filter(|text| !text.is_empty())
            .collect()
    };
    let runs = rows.chunk_by(|a, b| a.editors_alone().and(b.editors_alone()).is_some());
    let mut editors: Set<Vec<&str>> = runs.map(|run| texts(run, Row::editors_alone)).collect();
    for run in rows.chunk_by_mut(|a, b| a.operators_alone().and(b.operators_alone()).is_some()) {
        let texts = texts(run, Row::operators_alone);
        if texts.iter().any(|text| has_letters(text)) && editors.swap_remove(&texts) {
            run.fill(Row::EMPTY);
        }
    }
}

/// Joins the rows that have one `key`. The unit is stored where the editor put it, or else where
/// the operator did.
fn join<'a>(level: &Level<'a>, places: &mut [Place<'a>], key: Key<'_, 'a>, joins_additions: bool) {
    let mut homes: Map<&str, usize> = Map::default();
    for (at, Place { row, role }) in places.iter().enumerate() {
        if *role == Role::Both && row.base.is_some() && row.stored.and(row.sent).is_none() {
            homes.extend(row.all().into_iter().flatten().filter_map(key).map(|key| (key, at)));
        }
    }
    for at in 0..places.len() {
        let sent = places.get(at).and_then(|place| place.row.operators_alone());
        let Some(home) = sent.and_then(key).map(|key| homes.entry(key).or_insert(at)) else {
            continue;
        };
        if let Ok([old, new]) = places.get_disjoint_mut([*home, at])
            && old.row.sent.is_none()
            && old.row.base.is_some()
        {
            let row = Row { sent, ..old.row };
            // Where an operator puts back what the editor removed says nothing about its own text.
            if row.stored.is_none()
                && sent.map(|unit| unit.lines) == row.base.map(|unit| unit.lines)
            {
                (old.row, new.row) = (row, Row::EMPTY);
            } else {
                (old.row, new.row, *home) = (Row::EMPTY, row, at);
            }
        }
    }
    for at in 0..places.len() {
        let stored = places.get(at).and_then(|place| place.row.added());
        let Some((stored, &home)) = stored.and_then(|unit| Some((unit, homes.get(key(unit)?)?)))
        else {
            continue;
        };
        let Ok([old, new]) = places.get_disjoint_mut([home, at]) else { continue };
        let is_one =
            |sent| joins_additions && level.is_distinct(stored) && is_one_anywhere(stored, sent);
        if new.role == Role::Both
            && old.row.stored.or(old.row.sent.and(new.row.sent)).is_none()
            && (old.row.base.is_some() || old.row.sent.is_some_and(is_one))
        {
            let row = Row { stored: Some(stored), sent: old.row.sent.or(new.row.sent), ..old.row };
            (*old, *new) =
                (Place { row, role: Role::Operators }, Place { row, role: Role::Stored });
        }
    }
}

/// Whether additions at two places are one unit. An `else` belongs to its own `if`, and one
/// condition may guard any number of things.
fn is_one_anywhere(stored: &Unit, sent: &Unit) -> bool {
    match opens(stored.code) {
        _ if is_branch(stored.code) => false,
        Some(Fence::Keyword) => stored.text == sent.text,
        _ => is_one_addition(stored, sent),
    }
}

/// Two runs of added lines share none, unless one run holds all of the other.
fn unshared<'a>(level: &Level<'a>, run: &[Place<'a>]) -> Vec<Place<'a>> {
    let has = |column: Column<&'a Unit<'a>>| {
        run.iter().filter_map(|place| column(&place.row)).any(|unit| has_letters(unit.text))
    };
    let is_shared =
        |row: &UnitRow| row.sent.and(row.added()).is_some_and(|unit| !level.is_distinct(unit));
    let holds_all = !has(Row::editors_alone)
        || !has(Row::operators_alone) && has(|row| row.added().and(row.sent));
    if holds_all || !run.iter().any(|place| is_shared(&place.row)) {
        return run.to_vec();
    }
    let (mut editors, mut operators) = (Vec::new(), Vec::new());
    for &Place { row, role } in run {
        if row.stored.is_none() || is_shared(&row) {
            editors.push(Place { row: Row { sent: None, ..row }, role });
            operators.push(Place { row: Row { stored: None, ..row }, role });
        } else {
            editors.push(Place { row, role });
        }
    }
    match run.first().and_then(|place| place.row.operators_alone()) {
        Some(_) => [operators, editors].concat(),
        None => [editors, operators].concat(),
    }
}

/// Where the editor changed or replaced a unit, what the operator wrote in its place is not stored.
fn hold_back_replacements(places: &mut [Place]) {
    let replaced = replacements(places, |row| row.stored, Row::editors_alone);
    let replacements = replacements(places, |row| row.sent, Row::operators_alone);
    for (&old, &new) in &replacements {
        let Ok([Place { row, .. }, new]) = places.get_disjoint_mut([old, new]) else { continue };
        let is_changed =
            row.stored.zip(row.base).is_some_and(|(stored, base)| stored.text != base.text);
        if is_changed || replaced.contains_key(&old) {
            new.role = Role::HeldBack;
        }
    }
    // A block that the operator merely dropped goes, if the editor only took lines out of it.
    for (at, Place { row, .. }) in places.iter_mut().enumerate() {
        if let [Some(base), Some(stored), None] = row.all()
            && !replacements.contains_key(&at)
            && stored.is_block()
            && stored.is_within(base)
        {
            *row = Row::EMPTY;
        }
    }
}

/// Each unit that `side` removed, with the one that it `added` there: its namesake, or the next.
fn replacements<'a>(
    places: &[Place<'a>],
    side: Column<&'a Unit<'a>>,
    added: Column<&'a Unit<'a>>,
) -> Map<usize, usize> {
    let (mut pairs, mut start) = (Map::default(), 0);
    for stretch in places.split(|place| place.row.base.and(side(&place.row)).is_some()) {
        let rows = (start..).zip(stretch.iter().map(|place| &place.row));
        start += stretch.len() + 1;
        let new = rows.clone().filter_map(|(at, row)| Some((at, added(row)?)));
        let mut names: Map<&str, usize> =
            new.clone().map(|(at, unit)| (first_word(unit.first_line()), at)).collect();
        let mut in_turn = new.filter(|(_, unit)| unit.is_code()).map(|(at, _)| at);
        for (at, old) in rows.filter_map(|(at, row)| Some((at, row.base?))) {
            let next = old.is_code().then(|| in_turn.next()).flatten();
            let namesake =
                names.swap_remove(first_word(old.first_line())).filter(|_| has_letters(old.text));
            pairs.extend(namesake.or(next).map(|new| (at, new)));
        }
    }
    pairs
}
