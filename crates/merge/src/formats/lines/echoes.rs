//! Operators that read the stored text, change it, and send it back with the editor's lines in it.

use json::{Map, Set};

use super::diff::part;
use super::level::{UnitRow, Units};
use super::names::Form;
use super::outline::Unit;
use super::syntax::has_letters;
use crate::Versions;

/// Whether the operator started from the stored text. It stays nearer to what it started from.
pub(super) fn is_from_mine(texts: Versions<&[&str]>) -> bool {
    distance(texts.mine, texts.theirs) < distance(texts.base, texts.theirs)
}

/// How many lines one text has and the other lacks, wherever they stand.
fn distance(old: &[&str], new: &[&str]) -> usize {
    let mut surplus: Map<&str, isize> = Map::default();
    for line in old {
        *surplus.entry(line.trim_ascii()).or_default() += 1;
    }
    for line in new {
        *surplus.entry(line.trim_ascii()).or_default() -= 1;
    }
    surplus.retain(|line, _| has_letters(line));
    surplus.values().map(|count| count.unsigned_abs()).sum()
}

/// Whether the operator read the stored text, missed lines of its own, and only put them back. It
/// may put them anywhere, even into another block, and with their comment or a blank line.
pub(super) fn only_puts_back(texts: Versions<&[&str]>) -> bool {
    let Versions { base, mine, theirs } = texts.map(|lines| -> Vec<&str> {
        lines.iter().map(|line| line.trim_ascii()).filter(|line| !line.is_empty()).collect()
    });
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    let above = mine.iter().zip(&theirs).take_while(is_same).count();
    let below = mine.iter().rev().zip(theirs.iter().rev()).take_while(is_same).count();
    if theirs == base || theirs.len() <= mine.len() || above + below < mine.len() {
        return false;
    }
    let stored: Set<&str> = mine.iter().copied().collect();
    let is_put_back_at = |at: usize| {
        let added = part(&theirs, at..at + theirs.len() - mine.len());
        let mut own = base.iter();
        added.iter().any(|line| !stored.contains(line))
            && added.iter().all(|line| own.any(|own| own == line))
    };
    is_put_back_at(above) || is_put_back_at(mine.len() - below)
}

/// An operator that misses its `n=30`, because the editor made it `n=99`, sends both. Its own
/// version, which a release may have changed, then takes the place of the editor's in `theirs`.
pub(super) fn without_doubles<'a>(
    rows: &[UnitRow<'a>],
    theirs: &Units<'a>,
    in_base: &Set<&str>,
) -> Units<'a> {
    let name = |unit: &Unit<'a>| match unit.form {
        Form::Setting | Form::Heading => unit.label,
        Form::Nameless | Form::Directive => unit.text,
    };
    // The text of each unit that the editor changed, with the name of what it was.
    let mut originals: Map<&str, &str> = Map::default();
    for (mine, base) in rows.iter().filter_map(|row| row.mine.zip(row.base)) {
        if !in_base.contains(mine.text) {
            originals.insert(mine.text, name(base));
        }
    }
    // The names that the operator can have missed, each with what it added under that name.
    let mut missed: Map<&str, Option<&Unit>> =
        theirs.iter().filter_map(|unit| Some((*originals.get(unit.text)?, None))).collect();
    if missed.is_empty() {
        return theirs.clone();
    }
    for mine in rows.iter().filter_map(|row| row.mine) {
        if !originals.contains_key(mine.text) {
            missed.swap_remove(name(mine));
        }
    }
    // A line that still has both of its neighbours was not missed. The editor's version is then part
    // of something new, such as a further entry of the same form.
    let base: Units = rows.iter().filter_map(|row| row.base).collect();
    let sought = base.iter().enumerate().filter(|(_, unit)| missed.contains_key(name(unit)));
    let in_place: Set<_> = sought.map(|(at, _)| with_neighbours(&base, at)).collect();
    let mut rest = Vec::new();
    for (at, &unit) in theirs.iter().enumerate() {
        let is_double = || {
            !originals.contains_key(unit.text) && !in_place.contains(&with_neighbours(theirs, at))
        };
        match missed.get_mut(name(unit)) {
            Some(own @ None) if is_double() => *own = Some(unit),
            _ => rest.push(unit),
        }
    }
    for unit in &mut rest {
        if let Some(Some(own)) = originals.get(unit.text).and_then(|name| missed.swap_remove(name))
        {
            *unit = own;
        }
    }
    rest
}

fn with_neighbours<'a>(units: &Units<'a>, at: usize) -> [Option<&'a str>; 3] {
    [at.checked_sub(1), Some(at), Some(at + 1)].map(|at| Some(units.get(at?)?.text))
}
