//! Conflicts that no one row shows: a side wrote something new in the place of a unit that the
//! other side changed or removed.

use json::{Map, Set};

use super::level::UnitRow;
use super::moves::{Place, Role};
use super::outline::Unit;
use super::sides::{Row, Side};
use super::syntax::{code, first_word, has_letters};

/// Gives the role [`Role::HeldBack`] to the places of such conflicts.
pub(super) fn hold_back(places: &mut [Place]) {
    hold_back_replacements(places);
    for side in Side::BOTH {
        hold_back_wrappers(places, side);
    }
    hold_back_repeats(places);
}

/// Where the editor changed or replaced a unit, what the operator wrote in its place is not stored.
fn hold_back_replacements(places: &mut [Place]) {
    let editors = replacements(places, Side::Editor);
    let operators = replacements(places, Side::Operator);
    for (&old, &new) in &operators {
        let Ok([Place { row, .. }, replacement]) = places.get_disjoint_mut([old, new]) else {
            continue;
        };
        let is_changed = row.mine.zip(row.base).is_some_and(|(mine, base)| mine.text != base.text);
        if is_changed || editors.contains_key(&old) {
            replacement.role = Role::HeldBack;
        }
    }
    // A block that the operator merely dropped goes, if the editor only took lines out of it.
    for (at, Place { row, .. }) in places.iter_mut().enumerate() {
        if let Row { base: Some(base), mine: Some(mine), theirs: None } = *row
            && !operators.contains_key(&at)
            && mine.is_block()
            && mine.text != base.text
            && mine.is_within(base)
        {
            *row = Row::EMPTY;
        }
    }
}

/// The place of each unit that `side` removed, with that of the one that it added there: its
/// namesake, or else the next.
fn replacements(places: &[Place], side: Side) -> Map<usize, usize> {
    let mut pairs = Map::default();
    let mut start = 0;
    for stretch in places.split(|place| place.row.base.and(side.of(&place.row)).is_some()) {
        let rows = (start..).zip(stretch.iter().map(|place| &place.row));
        start += stretch.len() + 1;
        let added = rows.clone().filter_map(|(at, row)| Some((at, side.alone(row)?)));
        let mut namesakes: Map<&str, usize> =
            added.clone().map(|(at, unit)| (first_word(unit.first_line()), at)).collect();
        let mut in_turn = added.filter(|(_, unit)| unit.is_code()).map(|(at, _)| at);
        for (at, removed) in rows.filter_map(|(at, row)| Some((at, row.base?))) {
            let next = if removed.is_code() { in_turn.next() } else { None };
            let namesake = namesakes.swap_remove(first_word(removed.first_line()));
            if let Some(new) = namesake.filter(|_| has_letters(removed.text)).or(next) {
                pairs.insert(at, new);
            }
        }
    }
    pairs
}

/// Where `side` put `if … fi` around a line that the other side removed, the line seems to be gone
/// from both, and would return in the new block. The editor's version of that stretch stays.
fn hold_back_wrappers(places: &mut [Place], side: Side) {
    let stays = |row: &UnitRow| row.base.and(side.of(row)).is_some();
    let ends_stretch =
        |place: &Place| stays(&place.row) && place.row.base.is_some_and(Unit::is_code);
    for stretch in places.split_mut(ends_stretch) {
        let rows = stretch.iter().map(|place| &place.row);
        let removed: Set<&str> = rows
            .clone()
            .filter_map(Row::removed_by_both)
            .map(|unit| first_word(unit.code))
            .collect();
        let mut inside = rows.filter_map(|row| side.alone(row)).flat_map(inner_first_words);
        if removed.is_empty() || !inside.any(|word| removed.contains(word)) {
            continue;
        }
        for place in stretch {
            if place.role == Role::Both && !stays(&place.row) {
                place.role = Role::HeldBack;
            }
        }
    }
}

/// The first word of each statement in `unit` but its first. `[ -f a ] && rm a` has two statements.
fn inner_first_words<'a>(unit: &Unit<'a>) -> impl Iterator<Item = &'a str> {
    let lines = unit.lines.iter().map(|line| code(line));
    let statements = lines.flat_map(|code| code.split([';', '&', '|'])).skip(1);
    statements
        .map(|code| {
            first_word(code.trim_ascii().trim_start_matches("then ").trim_start_matches("do "))
        })
        .filter(|word| !word.is_empty())
}

/// An operator that rewrites the editor's line has its version stored beside it. When it rewrites
/// the line again, it sends that version twice, and the text would grow with each reconcile.
fn hold_back_repeats<'a>(places: &mut [Place<'a>]) {
    let text = |unit: Option<&Unit<'a>>| unit?.telling_text();
    let added: Set<&str> =
        places.iter().filter_map(|place| text(place.row.operators_alone())).collect();
    let ends_run =
        |place: &Place<'a>| text(place.row.base).is_some_and(|text| !added.contains(text));
    for run in places.split_mut(ends_run) {
        let rows = run.iter().map(|place| &place.row);
        let known: Set<&str> =
            rows.clone().filter_map(|row| text(row.theirs.and(row.base))).collect();
        let operators: Vec<&str> =
            rows.clone().filter_map(|row| text(row.operators_alone())).collect();
        let is_repeat = !operators.is_empty()
            && operators.iter().all(|text| known.contains(text))
            && rows.clone().any(|row| text(row.editors_alone()).is_some());
        for place in run {
            if is_repeat && place.row.operators_alone().is_some() {
                place.role = Role::HeldBack;
            }
        }
    }
}
