//! `words ⇄ units`. A unit is a flag with its value, the words before the first flag, or an operand.
//! Those of several words, and the leading words, are lists.

use std::{borrow::Cow, cell::LazyCell};

use json::{Json, Map, Set};

use crate::Versions;

/// Strings, one of which starts with `-`.
pub fn are_arguments<'a>(words: impl Iterator<Item = &'a Json> + Clone) -> bool {
    words.clone().all(Json::is_string) && words.into_iter().any(|word| text(word).starts_with('-'))
}

/// Whether there is no flag, and each side has only added words, at places of its own. Such words are
/// items like any others, as the names in `[brokers, triggers]` are.
pub fn are_added_apart(words: Versions<&[Json]>) -> bool {
    let Versions { base, mine, theirs } = words;
    let Some((mine, theirs)) = additions(base, mine).zip(additions(base, theirs)) else {
        return false;
    };
    let is_apart = |(a, b): (&[Json], &[Json])| a.is_empty() || b.is_empty() || a == b;
    !words.each().flatten().any(is_flag) && mine.into_iter().zip(theirs).all(is_apart)
}

/// What `side` has before each word of `base`, and after the last. `None` if it lacks one of those.
fn additions<'a>(base: &[Json], mut side: &'a [Json]) -> Option<Vec<&'a [Json]>> {
    let mut additions = Vec::new();
    for word in base {
        let (added, rest) = side.split_at(side.iter().position(|other| other == word)?);
        additions.push(added);
        side = rest.get(1..)?;
    }
    additions.push(side);
    Some(additions)
}

/// Reads `versions` of one list, which tell each other the words that are no flag's value.
pub fn units<const N: usize>(versions: [&[Json]; N]) -> [Vec<Json>; N] {
    let operands = operands(&versions);
    versions.map(|words| {
        let (mut units, mut rest) = (Vec::new(), words);
        let is_value = |word: &&Json| !is_flag(word) && !operands.contains(&text(word));
        if let Some((leading @ [_, ..], others)) =
            words.split_at_checked(words.iter().take_while(is_value).count())
        {
            units.push(Json::list(leading.to_vec()));
            rest = others;
        }
        let mut rest = rest.iter().peekable();
        while let Some(word) = rest.next() {
            units.push(match rest.next_if(|next| is_bare_flag(word) && is_value(next)) {
                Some(value) => Json::list([word.clone(), value.clone()]),
                None if word.is_list() => Json::list([word.clone()]),
                None => word.clone(),
            });
        }
        units
    })
}

/// The inverse of [`units`].
pub fn words(units: &[Json]) -> Vec<Json> {
    units.iter().flat_map(words_of).cloned().collect()
}

/// The name of a flag, which is empty for the leading words. An operand has none.
pub fn name_of(unit: &Json) -> Option<String> {
    match words_of(unit).first().filter(|word| is_flag(word)) {
        // The JVM's `-Xmx4g` has nothing between its name and its value.
        Some(flag) if text(flag).starts_with("-Xm") || text(flag).starts_with("-Xss") => {
            text(flag).get(..4).map(str::to_owned)
        }
        Some(flag) => text(flag).split('=').next().map(str::to_owned),
        None => unit.is_list().then(String::new),
    }
}

/// The `--set a` of `--set a=1`, which tells apart the uses of a flag that is repeated.
pub fn target_of(unit: &Json) -> Option<String> {
    let words = Vec::from_iter(words_of(unit).iter().map(text)).join("=");
    let (flag, value) = words.split_once('=').filter(|_| words.starts_with('-'))?;
    Some([flag, " ", value.split_once('=')?.0].concat())
}

/// Whether it is a word that belongs to no flag, and is none of the leading ones.
pub fn is_operand(unit: &Json) -> bool {
    name_of(unit).is_none()
}

/// Puts the leading words first. Where one side has appended `--` and more, the other's new flags
/// stay in front of that.
pub fn in_order(mut units: Vec<Json>, versions: Versions<&[Json]>) -> Vec<Json> {
    let is_dashes = |unit: &Json| name_of(unit).is_some_and(|name| name == "--");
    let sides = [versions.mine, versions.theirs].into_iter();
    let mut appended =
        Vec::from_iter(sides.flat_map(|side| side.iter().skip_while(|unit| !is_dashes(unit))));
    // In `tini -- app --old`, the dashes come before the program that the flags are for.
    let old = LazyCell::new(|| Set::from_iter(versions.base.iter().flat_map(words_of).map(text)));
    if appended.iter().copied().flat_map(words_of).any(|word| old.contains(&text(word))) {
        appended.clear();
    }
    let appended: Set<String> = appended.into_iter().map(meaning).collect();
    let is_appended = |unit: &Json| !appended.is_empty() && appended.contains(&meaning(unit));
    let rank = |unit: &Json| (!is_leading(unit), is_appended(unit));
    json::sort_by(&mut units, |a, b| rank(a).cmp(&rank(b)));
    units
}

/// Whether it holds the words before the first flag.
fn is_leading(unit: &Json) -> bool {
    name_of(unit).is_some_and(|name| name.is_empty())
}

/// `--v=2` says the same as `--v` followed by `2`.
pub fn meaning(unit: &Json) -> String {
    let spell = |word: &Json| match text(word).split_once('=').filter(|_| is_flag(word)) {
        Some((name, value)) => json::quote(name) + &json::quote(value),
        None => word.canonical(),
    };
    words_of(unit).iter().map(spell).collect()
}

/// Whether `theirs` starts with a program that none of `known` does, and has no flag of `base`.
pub fn is_for_another_program(base: &[Json], theirs: &[Json], known: &[Json]) -> bool {
    let program = |unit: &Json| words_of(unit).first().filter(|word| !is_flag(word)).cloned();
    let Some(new) = theirs.first().and_then(program) else { return false };
    // After `sh -c`, a list starts with a script, which is the same one however it has changed.
    let is_same =
        |old: Json| old == new || [&old, &new].iter().all(|side| text(side).contains('\n'));
    // A short flag means too many things: a shell's `-c` is not the agent's.
    let flag = |unit: &Json| {
        let name = name_of(unit).filter(|name| !name.is_empty())?;
        Some(if name.len() > 2 { name } else { meaning(unit) })
    };
    let flags: Set<String> = base.iter().filter_map(flag).collect();
    !base.first().into_iter().chain(known).any(|unit| program(unit).is_some_and(is_same))
        && !theirs.iter().filter_map(flag).any(|flag| flags.contains(&flag))
}

/// What a word follows in one version.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Place<'a> {
    Leading,
    After(Cow<'a, str>),
    Free,
    /// The word is there twice, so its places tell nothing.
    Repeated,
}

/// The words whose place differs between versions, so that they belong to no one flag or program.
fn operands<'a>(versions: &[&'a [Json]]) -> Set<Cow<'a, str>> {
    let places: Vec<Map<Cow<str>, Place>> = versions.iter().map(|words| places(words)).collect();
    let filled: Vec<Set<&Place>> = places.iter().map(|list| list.values().collect()).collect();
    let versions = || places.iter().zip(&filled);
    let mut operands = Set::default();
    for ((ours, our_places), (other, other_places)) in
        versions().enumerate().flat_map(|(at, a)| versions().skip(at + 1).map(move |b| (a, b)))
    {
        for (word, a, b) in ours.iter().filter_map(|(word, a)| Some((word, a, other.get(word)?))) {
            // In `--workers 2` and `--workers 3 --retries 2`, two flags have had the same value.
            let is_value = match (a, b) {
                (Place::Repeated, _) | (_, Place::Repeated) => true,
                (Place::After(_), _) if other_places.contains(a) => true,
                (_, Place::After(_)) if our_places.contains(b) => true,
                (Place::After(_), Place::After(_)) => word.parse::<i64>().is_ok(),
                _ => a == b,
            };
            if !is_value {
                operands.insert(word.clone());
            }
        }
    }
    operands
}

fn places(words: &[Json]) -> Map<Cow<'_, str>, Place<'_>> {
    let (mut places, mut place) = (Map::default(), Place::Leading);
    for word in words {
        if !is_flag(word) {
            places
                .entry(text(word))
                .and_modify(|place| *place = Place::Repeated)
                .or_insert(place.clone());
        }
        if is_bare_flag(word) {
            place = Place::After(text(word));
        } else if is_flag(word) || place != Place::Leading {
            place = Place::Free;
        }
    }
    places
}

fn words_of(unit: &Json) -> &[Json] {
    unit.items().unwrap_or(std::slice::from_ref(unit))
}

fn text(word: &Json) -> Cow<'_, str> {
    word.as_str().unwrap_or_else(|| word.canonical().into())
}

/// A lone dash and a negative number are values.
fn is_flag(word: &Json) -> bool {
    word.as_str()
        .is_some_and(|word| matches!(word.as_bytes(), [b'-', next, ..] if !next.is_ascii_digit()))
}

fn is_bare_flag(word: &Json) -> bool {
    is_flag(word) && !text(word).contains('=')
}
