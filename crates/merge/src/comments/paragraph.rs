//! `the comments at one place, in mine and in theirs → which lines go, and where hers belong`
//!
//! The record names the lines that the editor added and removed, and not their places. Those are in
//! doubt where a line repeats, as `#   port: 80` does in each entry of an example.

use std::ops::Range;

use json::Map;

use crate::{
    Meter,
    formats::lines::{Gap, counts, differences},
};

/// How many lines are looked at from each place that differs, so that work stays linear.
const MAX_DIFFERENCE: usize = 32;

/// One version of the comments that stand together.
pub struct Paragraph<'a> {
    lines: Vec<&'a str>,
    /// Whether each line has been found to be one that the editor added, or removed.
    is_found: Vec<bool>,
    /// How many copies of each line are still to be found.
    wanted: Map<&'a str, usize>,
}

/// What to do to theirs.
#[derive(Default)]
pub struct Steps {
    /// Positions in theirs.
    pub removed: Vec<usize>,
    /// Positions in mine, each with the position in theirs of the line that it follows.
    pub added: Vec<(usize, Option<usize>)>,
}

/// `mine` wants the lines that the editor has added, and `theirs` those that she has removed.
pub fn merge(meter: &Meter, mut mine: Paragraph, mut theirs: Paragraph) -> Steps {
    if mine.lines == theirs.lines || (mine.wanted.is_empty() && theirs.wanted.is_empty()) {
        return Steps::default();
    }
    if mine.is_all_wanted() && theirs.is_all_wanted() {
        let added = (0..mine.lines.len()).map(|at| (at, None)).collect();
        return Steps { removed: (0..theirs.lines.len()).collect(), added };
    }
    mine.find_certain(&Map::default());
    theirs.find_certain(&counts(&mine.lines));
    let is_sent_back = has_her_lines(meter, &mine, &theirs);
    // She adds or removes an entry in one piece, so a line that is in no doubt shows where the rest is.
    mine.find_neighbours();
    theirs.find_neighbours();

    let gaps = |mine: &Paragraph, theirs: &Paragraph| {
        let mine = if is_sent_back { mine.lines.clone() } else { mine.unfound("+") };
        differences(meter, &mine, &theirs.unfound("-"))
    };
    for Gap { old, new } in gaps(&mine, &theirs) {
        find_sole_difference(&mut mine, &mut theirs, old.start, new.start);
    }
    let mut steps = Steps::default();
    for Gap { old, new } in gaps(&mine, &theirs) {
        // An entry that the operator has added or removed may have copies of her lines.
        let added = mine.found_in(&old, !new.is_empty() || theirs.lines.is_empty());
        steps.removed.extend(theirs.found_in(&new, !old.is_empty() || mine.lines.is_empty()));

        let (mut after, mut unsearched) = (new.start.checked_sub(1), new);
        for at in added {
            let is_copy =
                |&other: &usize| !theirs.is_found(other) && theirs.line(other) == mine.line(at);
            match unsearched.find(is_copy) {
                Some(shipped) => after = Some(shipped),
                None => steps.added.push((at, after)),
            }
        }
    }
    steps
}

/// Whether theirs has each line that has been found in mine, in the same place.
fn has_her_lines(meter: &Meter, mine: &Paragraph, theirs: &Paragraph) -> bool {
    differences(meter, &mine.unfound("+"), &theirs.lines).into_iter().all(|Gap { old, mut new }| {
        let mut found = old.filter(|&at| mine.is_found(at));
        found.all(|at| new.any(|other| theirs.line(other) == mine.line(at)))
    })
}

/// Finds the wanted lines from `old` and `new` on, if the two sides go on alike without them.
fn find_sole_difference(mine: &mut Paragraph, theirs: &mut Paragraph, old: usize, new: usize) {
    let (mut old, mut new) = (old..old, new..new);
    while mine.line(old.end) != theirs.line(new.end) {
        if old.len() + new.len() > MAX_DIFFERENCE {
            return;
        } else if mine.may_be_hers(old.end) {
            old.end += 1;
        } else if theirs.may_be_hers(new.end) {
            new.end += 1;
        } else {
            return;
        }
    }
    mine.found_in(&old, true);
    theirs.found_in(&new, true);
}

impl<'a> Paragraph<'a> {
    /// `wanted` has some of the `lines`, in any order.
    pub fn new(lines: Vec<&'a str>, wanted: &[&'a str]) -> Self {
        Self { is_found: vec![false; lines.len()], wanted: counts(wanted), lines }
    }

    /// It is empty past the end.
    fn line(&self, at: usize) -> &'a str {
        self.lines.get(at).copied().unwrap_or_default()
    }

    fn is_all_wanted(&self) -> bool {
        self.wanted.values().sum::<usize>() == self.lines.len()
    }

    fn is_found(&self, at: usize) -> bool {
        self.is_found.get(at) == Some(&true)
    }

    fn may_be_hers(&self, at: usize) -> bool {
        self.is_found(at) || self.wanted.get(self.line(at)).is_some_and(|&count| count > 0)
    }

    /// Takes the line `at` for one of hers, if a copy of it is wanted.
    fn find(&mut self, at: usize) {
        let wanted = self.wanted.get_mut(self.line(at));
        if let (Some(count @ 1..), Some(is_found @ false)) = (wanted, self.is_found.get_mut(at)) {
            *count -= 1;
            *is_found = true;
        }
    }

    /// Finds the lines of which every copy is wanted, unless they are among `others`.
    fn find_certain(&mut self, others: &Map<&str, usize>) {
        let (wanted, copies) = (self.wanted.clone(), counts(&self.lines));
        for at in 0..self.lines.len() {
            let line = self.line(at);
            if wanted.get(line) == copies.get(line) && !others.contains_key(line) {
                self.find(at);
            }
        }
    }

    /// Finds the lines that go on below those that have been found, and then those above.
    fn find_neighbours(&mut self) {
        for at in 1..self.lines.len() {
            if self.is_found(at - 1) {
                self.find(at);
            }
        }
        for at in (1..self.lines.len()).rev() {
            if self.is_found(at) {
                self.find(at - 1);
            }
        }
    }

    /// The lines of `gap` that have been found, after a search for more if it `may_have_more`.
    fn found_in(&mut self, gap: &Range<usize>, may_have_more: bool) -> Vec<usize> {
        if may_have_more {
            gap.clone().for_each(|at| self.find(at));
        }
        gap.clone().filter(|&at| self.is_found(at)).collect()
    }

    /// The lines, with a `filler` that is no comment in place of each that has been found.
    fn unfound(&self, filler: &'a str) -> Vec<&'a str> {
        let lines = self.lines.iter().zip(&self.is_found);
        lines.map(|(&line, &is_found)| if is_found { filler } else { line }).collect()
    }
}
