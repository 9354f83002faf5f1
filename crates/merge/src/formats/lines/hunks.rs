//! The difference of two texts: as line numbers for a message, or as hunks for a record.

use super::diff::{DIFFERENCE_EFFORT, Differ, Pair, gaps, part};
use super::text::{each_line, is_within_limits, lines};

/// Lines that take the place of others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    /// Where the hunk starts in the text that it applies to, from 1.
    pub line: usize,
    /// How many lines go.
    pub removed: usize,
    /// What comes, with its line ends.
    pub text: String,
}

/// The line numbers in `new`, from 1, where it differs from `old`. A removal counts for the line
/// that now stands in its place. Past the limits, only the first difference is given.
pub fn changed_lines(old: &str, new: &str) -> Vec<usize> {
    if !is_within_limits(old) || !is_within_limits(new) {
        let same = each_line(old).zip(each_line(new)).take_while(|(old, new)| old == new).count();
        return if super::is_same(old, new) { Vec::new() } else { vec![same + 1] };
    }
    let (old, new) = (lines(old), lines(new));
    let mut numbers = Vec::new();
    let pairs = Differ::new(DIFFERENCE_EFFORT).pairs(&old, &new);
    for gap in gaps(&pairs, Pair::end(&old, &new)) {
        let first = (gap.new.start + 1).min(new.len()).max(1);
        numbers.extend(first..=gap.new.end.max(first));
    }
    numbers.dedup();
    numbers
}

/// Hunks that turn `from` into exactly `to`, byte for byte. `None` past the limits.
pub fn hunks(from: &str, to: &str) -> Option<Vec<Hunk>> {
    if !is_within_limits(from) || !is_within_limits(to) {
        return None;
    }
    let from: Vec<&str> = from.split_inclusive('\n').collect();
    let to: Vec<&str> = to.split_inclusive('\n').collect();
    let is_same = |(old, new): &(&&str, &&str)| json::same_text(old, new);
    let above = from.iter().zip(&to).take_while(is_same).count();
    let (from, to) = (part(&from, above..from.len()), part(&to, above..to.len()));
    let below = from.iter().rev().zip(to.iter().rev()).take_while(is_same).count();
    let (from, to) = (part(from, 0..from.len() - below), part(to, 0..to.len() - below));

    let pairs = Differ::new(DIFFERENCE_EFFORT).pairs(from, to);
    let hunks = gaps(&pairs, Pair::end(from, to)).into_iter().map(|gap| Hunk {
        line: above + gap.old.start + 1,
        removed: gap.old.len(),
        text: part(to, gap.new).concat(),
    });
    Some(hunks.collect())
}

/// Applies [`hunks`]. `None` where they overlap, are out of order or reach past the end.
pub fn patch(from: &str, hunks: &[Hunk]) -> Option<String> {
    let (mut text, mut rest, mut next) = (String::with_capacity(from.len()), from, 1);
    for hunk in hunks {
        let (kept, from_hunk) = split_after_lines(rest, hunk.line.checked_sub(next)?)?;
        text.extend([kept, &hunk.text]);
        rest = split_after_lines(from_hunk, hunk.removed)?.1;
        next = hunk.line + hunk.removed;
    }
    Some(text + rest)
}

fn split_after_lines(text: &str, count: usize) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let mut bytes = 0;
    for _ in 0..count {
        bytes += lines.next()?.len();
    }
    text.split_at_checked(bytes)
}
