//! `two lists of strings → the pairs of them that stay`, by `imara-diff`, at a bounded cost.
//!
//! The library takes quadratic time on long, repetitive input, so it is given short pieces: a long
//! list is cut at the strings that each side holds once, and what is still long goes by windows.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, IndentHeuristic, IndentLevel, Token};
use json::Set;

/// An index into the old list, and one into the new.
pub(super) type Pair = (usize, usize);

/// The most strings of one side in a piece.
const WINDOW: usize = 128;
/// The work that one merge may take, in steps of the diff's search. The longest texts need about
/// a quarter of it where one line in ten has changed.
pub(super) const MERGE_EFFORT: usize = 8_000_000;
/// The same for the difference of two texts, which one request may need several times.
pub(super) const DIFFERENCE_EFFORT: usize = 1_500_000;

/// Compares lists until its allowance of work is spent, and finds no more pairs after that.
pub(super) struct Differ {
    pub effort_left: usize,
    diff: Diff,
}

/// Two lists in which equal strings are equal numbers.
struct Numbered<'a> {
    strings: Set<&'a str>,
    old: Vec<Token>,
    new: Vec<Token>,
}

impl<'a> Numbered<'a> {
    fn new(old: &[&'a str], new: &[&'a str]) -> Self {
        let mut strings = Set::with_capacity_and_hasher(old.len(), Default::default());
        let [old, new] = [old, new].map(|list| {
            list.iter().map(|string| Token(strings.insert_full(*string).0 as u32)).collect()
        });
        Self { strings, old, new }
    }

    /// How often each side holds each string.
    fn counts(&self) -> Vec<(u32, u32)> {
        let mut counts = vec![(0_u32, 0_u32); self.strings.len()];
        for (list, (in_old, in_new)) in [(&self.old, (1, 0)), (&self.new, (0, 1))] {
            for token in list {
                if let Some(count) = counts.get_mut(token.0 as usize) {
                    *count = (count.0 + in_old, count.1 + in_new);
                }
            }
        }
        counts
    }

    /// Where each string lies that both sides hold exactly once, in the old side's order.
    fn unique(&self) -> Vec<Pair> {
        let counts = self.counts();
        let mut in_new = vec![None; counts.len()];
        for (at, token) in self.new.iter().enumerate() {
            if let Some(place) = in_new.get_mut(token.0 as usize) {
                *place = Some(at).filter(|_| counts.get(token.0 as usize) == Some(&(1, 1)));
            }
        }
        let pair = |(at, token): (usize, &Token)| Some((at, (*in_new.get(token.0 as usize)?)?));
        self.old.iter().enumerate().filter_map(pair).collect()
    }
}

impl Differ {
    pub(super) fn new(effort: usize) -> Self {
        Self { effort_left: effort, diff: Diff::default() }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.effort_left == 0
    }

    /// The equal strings that stay, in rising order on both sides.
    pub(super) fn pairs(&mut self, old: &[&str], new: &[&str]) -> Vec<Pair> {
        let mut pairs = Vec::new();
        if self.is_spent() || old.is_empty() || new.is_empty() {
            return pairs;
        }
        let mut from = (0, 0);
        let anchors =
            if old.len().max(new.len()) > WINDOW { self.unique_pairs(old, new) } else { vec![] };
        for anchor in anchors {
            self.by_windows(part(old, 0..anchor.0), part(new, 0..anchor.1), from, &mut pairs);
            pairs.push(anchor);
            from = (anchor.0 + 1, anchor.1 + 1);
        }
        self.by_windows(old, new, from, &mut pairs);
        pairs
    }

    /// The pairs of those strings that both sides hold once.
    pub(super) fn unique_pairs(&mut self, old: &[&str], new: &[&str]) -> Vec<Pair> {
        self.spend((old.len() + new.len() + 8) * 8);
        longest_rising(&Numbered::new(old, new).unique())
    }

    fn by_windows(&mut self, old: &[&str], new: &[&str], mut from: Pair, pairs: &mut Vec<Pair>) {
        while from.0 < old.len() && from.1 < new.len() && !self.is_spent() {
            let is_last = (old.len() - from.0).max(new.len() - from.1) <= WINDOW;
            let window = |list, from| part(list, from..from + WINDOW);
            let mut step = (WINDOW / 2, WINDOW / 2);
            for (a, b) in self.piece(window(old, from.0), window(new, from.1)) {
                pairs.push((from.0 + a, from.1 + b));
                // The far half of a window is compared again, with what follows it in view.
                if !is_last && a.max(b) >= WINDOW / 2 {
                    step = (a + 1, b + 1);
                    break;
                }
            }
            if is_last {
                return;
            }
            from = (from.0 + step.0, from.1 + step.1);
        }
    }

    fn piece(&mut self, old: &[&str], new: &[&str]) -> Vec<Pair> {
        if old == new {
            return (0..old.len()).map(|at| (at, at)).collect();
        }
        let Numbered { strings, old, new } = Numbered::new(old, new);
        self.compare(&old, &new, strings.len());
        // Of the places where an added block could start, this picks the one that a person would.
        let indent = |token: Token| {
            let line = strings.get_index(token.0 as usize).copied().unwrap_or_default();
            IndentLevel::for_ascii_line(line.bytes().take(100), 1)
        };
        self.diff.postprocess_with(&old, &new, IndentHeuristic::new(indent));
        self.kept(old.len(), new.len())
    }

    fn compare(&mut self, old: &[Token], new: &[Token], distinct: usize) {
        self.diff.compute_with(Algorithm::Myers, old, new, distinct as u32);
        // Strings of one side alone cost the search nothing.
        let changed = (self.diff.count_removals() + self.diff.count_additions()) as usize;
        let repeated = old.len() + new.len() - distinct.min(old.len() + new.len());
        self.spend((old.len() + new.len() + 8) * 8 + changed * changed.min(repeated));
    }

    /// Returns whether any of the allowance is left.
    pub(super) fn spend(&mut self, effort: usize) -> bool {
        self.effort_left = self.effort_left.saturating_sub(effort);
        !self.is_spent()
    }

    fn kept(&self, old: usize, new: usize) -> Vec<Pair> {
        let old = (0..old).filter(|&at| !self.diff.is_removed(at as u32));
        old.zip((0..new).filter(|&at| !self.diff.is_added(at as u32))).collect()
    }
}

/// The most of `pairs` that rise on the new side too. The library would search for these, at a cost
/// that a reordered text makes far too high.
fn longest_rising(pairs: &[Pair]) -> Vec<Pair> {
    // For each length, the pair in which a chain of that length ends lowest. For each pair, the one
    // before it in its chain.
    let (mut ends, mut previous) = (Vec::new(), Vec::with_capacity(pairs.len()));
    for (at, &(_, new)) in pairs.iter().enumerate() {
        let length = ends.partition_point(|&(_, end)| end < new);
        previous.push(part(&ends, 0..length).last().map(|&(at, _)| at));
        match ends.get_mut(length) {
            Some(end) => *end = (at, new),
            None => ends.push((at, new)),
        }
    }
    let chain = std::iter::successors(ends.last().map(|&(at, _)| at), |&at| *previous.get(at)?);
    let mut chain: Vec<Pair> = chain.filter_map(|at| pairs.get(at).copied()).collect();
    chain.reverse();
    chain
}

/// The stretches of both lists that lie between `pairs`, where either has any.
pub(super) fn gaps(pairs: &[Pair], end: Pair) -> Vec<(Range<usize>, Range<usize>)> {
    let mut gaps = Vec::new();
    let mut from = (0, 0);
    for &to in pairs.iter().chain([&end]) {
        if to != from {
            gaps.push((from.0..to.0, from.1..to.1));
        }
        from = (to.0 + 1, to.1 + 1);
    }
    gaps
}

/// As much of `range` as `list` has.
pub(super) fn part<T>(list: &[T], range: Range<usize>) -> &[T] {
    list.get(range.start..range.end.min(list.len())).unwrap_or_default()
}
