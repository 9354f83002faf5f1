//! Which changed units are versions of each other.

use std::cmp::{Ordering, Reverse};

use json::Map;

use super::diff::{Differ, Pair};
use super::names::Form;
use super::outline::Unit;
use super::syntax::{first_word, has_letters, plain_words};

/// How many neighbours on each side of its place a unit is compared with. More would let the cost
/// grow faster than the text.
const REACH: usize = 8;

/// What a unit is compared by.
pub(super) struct Traits<'a> {
    unit: &'a Unit<'a>,
    first_word: &'a str,
    /// Its [`Unit::item_name`].
    name: Option<&'a str>,
    /// The words of its first line, sorted.
    words: Vec<&'a str>,
    /// The lines between its first line and its closing one, sorted.
    lines: Vec<&'a str>,
}

/// Two units that may be versions of each other. The most alike sort first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    score: Reverse<usize>,
    pair: Pair,
    /// Whether only their bodies are alike.
    is_renamed: bool,
}

impl<'a> Traits<'a> {
    /// Reads them off `unit`, at the differ's expense.
    pub(super) fn of(differ: &mut Differ, unit: &'a Unit<'a>) -> Self {
        differ.spend(24 + unit.text.len() / 2);
        let mut words: Vec<&str> = plain_words(unit.first_line()).collect();
        let mut lines: Vec<&str> = unit.text.lines().skip(1).collect();
        if unit.foot().is_some() {
            lines.pop();
        }
        lines.retain(|line| has_letters(line));
        json::sort_by(&mut words, Ord::cmp);
        json::sort_by(&mut lines, Ord::cmp);
        let name = unit.item_name();
        Self { unit, first_word: first_word(unit.first_line()), name, words, lines }
    }

    /// Scores two units. `None` where one is no version of the other.
    fn compare(&self, other: &Self, pair: Pair) -> Option<Candidate> {
        let (old, new) = (self.unit, other.unit);
        if old.is_code() != new.is_code() || old.head().is_some() != new.head().is_some() {
            return None;
        }
        // What the editor granted to one user must not pass to the user who replaces that one.
        if self
            .name
            .zip(other.name)
            .is_some_and(|(old, new)| !plain_words(old).eq(plain_words(new)))
        {
            return None;
        }
        let letters = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>();
        let percent_of_head = 100 * letters(&shared(&self.words, &other.words))
            / letters(&self.words).max(letters(&other.words)).max(1);
        let heads_agree = if old.form == Form::Setting && new.form == Form::Setting {
            old.label == new.label
        } else {
            self.first_word == other.first_word && !self.first_word.is_empty()
                || percent_of_head >= 50
        };
        let is_renamed = !(heads_agree || old.label == new.label && old.is_block());

        let shared_lines = shared(&self.lines, &other.lines).len();
        let fewer = self.lines.len().min(other.lines.len());
        let more = self.lines.len().max(other.lines.len());
        // A block with another first line and another body was written in this one's place.
        let is_alike = if is_renamed {
            shared_lines * 2 > more
        } else {
            shared_lines * 2 >= fewer || fewer == 1 && old.label == new.label
        };
        if !is_alike {
            return None;
        }
        // Of a section and its copy, the one that starts the same is the section.
        let starts = old.text.lines().zip(new.text.lines()).take(8);
        let same_start = starts.take_while(|(old, new)| old == new).count();
        let score = (percent_of_head + 200 * shared_lines / more.max(1)) * 8 + same_start;
        Some(Candidate { score: Reverse(score), pair, is_renamed })
    }

    /// Whether `other` has all that this unit shares with `theirs`, as the lines of a list have.
    pub(super) fn is_no_closer(&self, theirs: &Self, other: &Self) -> bool {
        let holds = |list: &[&str], items: Vec<&str>| {
            items.iter().all(|item| list.binary_search(item).is_ok())
        };
        holds(&other.words, shared(&self.words, &theirs.words))
            && holds(&other.lines, shared(&self.lines, &theirs.lines))
    }

    fn size(&self) -> usize {
        self.words.len() + self.lines.len()
    }
}

/// What two sorted lists both have.
fn shared<'a>(mut left: &[&'a str], mut right: &[&'a str]) -> Vec<&'a str> {
    let mut both = Vec::new();
    while let ([one, left_rest @ ..], [other, right_rest @ ..]) = (left, right) {
        match one.cmp(other) {
            Ordering::Less => left = left_rest,
            Ordering::Greater => right = right_rest,
            Ordering::Equal => {
                both.push(*one);
                (left, right) = (left_rest, right_rest);
            }
        }
    }
    both
}

/// Pairs the most alike of the units that `may_pair`, then the next, as far as their order allows.
pub(super) fn alike<'a>(
    differ: &mut Differ,
    old: &[&'a Unit<'a>],
    new: &[&'a Unit<'a>],
    may_pair: &dyn Fn(&Unit, &Unit) -> bool,
) -> Vec<Pair> {
    let mut candidates = candidates(differ, old, new, may_pair);
    drop_unclear_renames(&mut candidates);
    json::sort_by(&mut candidates, Ord::cmp);
    let mut pairs: Vec<Pair> = Vec::new();
    for Candidate { pair, .. } in candidates {
        let at = pairs.partition_point(|taken| taken.old < pair.old);
        let above = at.checked_sub(1).and_then(|at| pairs.get(at));
        let fits = above.is_none_or(|above| above.new < pair.new)
            && pairs.get(at).is_none_or(|below| pair.old < below.old && pair.new < below.new);
        if fits {
            differ.spend((pairs.len() - at) / 64);
            pairs.insert(at, pair);
        }
    }
    pairs
}

fn candidates<'a>(
    differ: &mut Differ,
    old: &[&'a Unit<'a>],
    new: &[&'a Unit<'a>],
    may_pair: &dyn Fn(&Unit, &Unit) -> bool,
) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    if old.is_empty() || new.is_empty() || differ.is_spent() {
        return candidates;
    }
    let new: Vec<Traits> = new.iter().map(|unit| Traits::of(differ, unit)).collect();
    let reach = REACH * new.len().div_ceil(old.len());
    for (old_at, unit) in old.iter().enumerate() {
        let ours = Traits::of(differ, unit);
        let first = (old_at * new.len() / old.len()).saturating_sub(reach);
        for (new_at, theirs) in new.iter().enumerate().skip(first).take(2 * reach + 1) {
            differ.spend(8 + 2 * (ours.size() + theirs.size()));
            if differ.is_spent() {
                return Vec::new();
            }
            if let Some(candidate) = ours.compare(theirs, Pair { old: old_at, new: new_at })
                && may_pair(ours.unit, theirs.unit)
            {
                candidates.push(candidate);
            }
        }
    }
    candidates
}

/// Where several blocks have one body, a new name does not show which of them it was given to.
fn drop_unclear_renames(candidates: &mut Vec<Candidate>) {
    let mut of_old: Map<usize, usize> = Map::default();
    let mut of_new: Map<usize, usize> = Map::default();
    for Candidate { pair, .. } in candidates.iter() {
        *of_old.entry(pair.old).or_default() += 1;
        *of_new.entry(pair.new).or_default() += 1;
    }
    candidates.retain(|Candidate { pair, is_renamed, .. }| {
        !is_renamed || of_old.get(&pair.old) == Some(&1) && of_new.get(&pair.new) == Some(&1)
    });
}
