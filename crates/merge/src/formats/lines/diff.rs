//! `two lists of strings → the pairs of them that stay`, by `imara-diff`, at a bounded cost.
//!
//! The library takes quadratic time on long, repetitive input, so it is given short pieces: a long
//! list is cut at the strings that each side holds once, and what is still long goes by windows.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, Token};
use json::{Map, Set};

use crate::{Meter, lists::longest_rising};

/// The most strings of one side in a piece.
const WINDOW: usize = 128;
/// The work that one merge may take, in steps of the diff's search. The longest texts need about
/// a quarter of it where one line in ten has changed.
pub(super) const MERGE_EFFORT: usize = 8_000_000;
/// The same for the difference of two texts, which one request may need several times.
pub(super) const DIFFERENCE_EFFORT: usize = 1_500_000;

/// An index into an old list, and one into a new list.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Pair {
    pub old: usize,
    pub new: usize,
}

impl Pair {
    /// The pair just past the ends of two lists.
    pub(super) fn end<A, B>(old: &[A], new: &[B]) -> Self {
        Self { old: old.len(), new: new.len() }
    }

    /// The pair one further in both lists.
    pub(super) fn next(self) -> Self {
        Self { old: self.old + 1, new: self.new + 1 }
    }

    /// The two items that it stands for.
    pub(super) fn pick<'l, A, B>(self, old: &'l [A], new: &'l [B]) -> Option<(&'l A, &'l B)> {
        old.get(self.old).zip(new.get(self.new))
    }
}

/// What two lists have between one pair and the next.
pub(crate) struct Gap {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Compares lists until its allowance of work is spent, and finds no more pairs after that.
pub(super) struct Differ {
    pub effort_left: usize,
    diff: Diff,
}

impl Differ {
    /// A differ that may take `effort` steps.
    pub(super) fn new(effort: usize) -> Self {
        Self { effort_left: effort, diff: Diff::default() }
    }

    /// Gives `search` a differ that may take `most` steps, and counts on the `meter` those that it took.
    pub(super) fn metered<T>(meter: &Meter, most: usize, search: impl FnOnce(&mut Self) -> T) -> T {
        meter.search(most, |effort| {
            let mut differ = Self::new(*effort);
            let found = search(&mut differ);
            *effort = differ.effort_left;
            found
        })
    }

    /// Counts work that was done, here or elsewhere.
    pub(super) fn spend(&mut self, effort: usize) {
        self.effort_left = self.effort_left.saturating_sub(effort);
    }

    /// Whether the allowance is used up, so that what was found since is incomplete.
    pub(super) fn is_spent(&self) -> bool {
        self.effort_left == 0
    }

    /// The equal strings that stay, in rising order on both sides.
    pub(super) fn pairs(&mut self, old: &[&str], new: &[&str]) -> Vec<Pair> {
        let mut pairs = Vec::new();
        if self.is_spent() || old.is_empty() || new.is_empty() {
            return pairs;
        }
        let mut from = Pair::default();
        if old.len().max(new.len()) > WINDOW {
            let cuts = self.unique_pairs(old, new);
            if cuts.is_empty() && have_nothing_in_common(old, new) {
                return pairs;
            }
            for cut in cuts {
                self.by_windows(part(old, 0..cut.old), part(new, 0..cut.new), from, &mut pairs);
                pairs.push(cut);
                from = cut.next();
            }
        }
        self.by_windows(old, new, from, &mut pairs);
        pairs
    }

    /// As [`Self::pairs`], of only those strings that each side holds once.
    pub(super) fn unique_pairs(&mut self, old: &[&str], new: &[&str]) -> Vec<Pair> {
        self.spend((old.len() + new.len() + 8) * 8);
        let in_new = sole_places(new);
        let mut pairs = Vec::new();
        for (string, place) in sole_places(old) {
            if let (Some(old), Some(&Some(new))) = (place, in_new.get(string)) {
                pairs.push(Pair { old, new });
            }
        }
        // The library would search for these, at a cost that a reordered text makes far too high.
        let rising = longest_rising(&Vec::from_iter(pairs.iter().map(|pair| Some(pair.new))));
        rising.into_iter().filter_map(|at| pairs.get(at).copied()).collect()
    }

    fn by_windows(&mut self, old: &[&str], new: &[&str], mut from: Pair, pairs: &mut Vec<Pair>) {
        while from.old < old.len() && from.new < new.len() && !self.is_spent() {
            let is_last = (old.len() - from.old).max(new.len() - from.new) <= WINDOW;
            let window = |list, start| part(list, start..start + WINDOW);
            let mut next = Pair { old: from.old + WINDOW / 2, new: from.new + WINDOW / 2 };
            for found in self.piece(window(old, from.old), window(new, from.new)) {
                let pair = Pair { old: from.old + found.old, new: from.new + found.new };
                pairs.push(pair);
                // The far half of a window is compared again, with what follows it in view.
                if !is_last && found.old.max(found.new) >= WINDOW / 2 {
                    next = pair.next();
                    break;
                }
            }
            if is_last {
                return;
            }
            from = next;
        }
    }

    fn piece(&mut self, old: &[&str], new: &[&str]) -> Vec<Pair> {
        if old == new {
            return (0..old.len()).map(|at| Pair { old: at, new: at }).collect();
        }
        let length = old.len() + new.len();
        let mut strings = Set::with_capacity_and_hasher(length, Default::default());
        let mut number = |string| Token(strings.insert_full(string).0 as u32);
        let old: Vec<Token> = old.iter().map(&mut number).collect();
        let new: Vec<Token> = new.iter().map(&mut number).collect();
        self.diff.compute_with(Algorithm::Myers, &old, &new, strings.len() as u32);
        // An added run that could start at several places starts at the last, on both sides alike.
        self.diff.postprocess_with(&old, &new, imara_diff::NoSliderHeuristic);

        // Strings of one side alone cost the search nothing.
        let changed = (self.diff.count_removals() + self.diff.count_additions()) as usize;
        self.spend((length + 8) * 8 + changed * changed.min(length - strings.len()));

        let kept_old = (0..old.len()).filter(|&at| !self.diff.is_removed(at as u32));
        let kept_new = (0..new.len()).filter(|&at| !self.diff.is_added(at as u32));
        kept_old.zip(kept_new).map(|(old, new)| Pair { old, new }).collect()
    }
}

fn have_nothing_in_common(old: &[&str], new: &[&str]) -> bool {
    let new: Set<&str> = new.iter().copied().collect();
    !old.iter().any(|string| new.contains(string))
}

/// How often each string occurs.
pub(crate) fn counts<'a>(strings: &[&'a str]) -> Map<&'a str, usize> {
    let mut counts = Map::default();
    for &string in strings {
        *counts.entry(string).or_default() += 1;
    }
    counts
}

/// Each string with its index, or with none if the list repeats it.
fn sole_places<'a>(list: &[&'a str]) -> Map<&'a str, Option<usize>> {
    let mut places = Map::with_capacity_and_hasher(list.len(), Default::default());
    for (at, &string) in list.iter().enumerate() {
        places.entry(string).and_modify(|place| *place = None).or_insert(Some(at));
    }
    places
}

/// Where two lists differ. A string that could be paired with several is paired with the first.
pub(crate) fn differences(meter: &Meter, old: &[&str], new: &[&str]) -> Vec<Gap> {
    let mut pairs = Differ::metered(meter, DIFFERENCE_EFFORT, |differ| differ.pairs(old, new));
    let mut from = Pair::default();
    for pair in &mut pairs {
        let first =
            |list: &[&str], from, at| (from..at).find(|&other| list.get(other) == list.get(at));
        pair.old = first(old, from.old, pair.old).unwrap_or(pair.old);
        pair.new = first(new, from.new, pair.new).unwrap_or(pair.new);
        from = pair.next();
    }
    gaps(&pairs, Pair::end(old, new))
}

/// The gaps around `pairs`, up to `end`, in which either list has anything.
pub(super) fn gaps(pairs: &[Pair], end: Pair) -> Vec<Gap> {
    let mut gaps = Vec::new();
    let mut from = Pair::default();
    for &to in pairs.iter().chain([&end]) {
        if to != from {
            gaps.push(Gap { old: from.old..to.old, new: from.new..to.new });
        }
        from = to.next();
    }
    gaps
}

/// As much of `range` as `list` has.
pub(super) fn part<T>(list: &[T], range: Range<usize>) -> &[T] {
    list.get(range.start..range.end.min(list.len())).unwrap_or_default()
}
