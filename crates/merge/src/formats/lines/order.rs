//! `YAML that was merged by fields + mine + theirs → its lines where their authors put them`.
//!
//! Mine and theirs are compared line by line, and what both have stays. A line that only one has was
//! either added by that side or removed by the other. The merged text and the record tell which.

use json::{Map, Set};

use super::diff::{DIFFERENCE_EFFORT, Differ, Pair, counts, gaps, part};
use super::sides::Side;
use super::syntax::has_letters;
use super::text::{is_within_limits, join_like, lines};
use crate::Meter;

/// A text that was merged by its fields, and what it was merged from.
pub(crate) struct ByFields<'a> {
    pub merged: &'a str,
    pub mine: &'a str,
    pub theirs: &'a str,
    /// The comments that the editor added, and those that she removed.
    pub added: &'a [String],
    pub removed: &'a [String],
}

/// The merged text in the order of mine and theirs, or `None` if it would lack a comment of the
/// editor's. Only reading the result can show that it still means the same.
pub(crate) fn reordered(meter: &Meter, texts: &ByFields) -> Option<String> {
    if !is_within_limits(texts.mine) || !is_within_limits(texts.theirs) {
        return None;
    }
    let (mine, theirs) = (lines(texts.mine), lines(texts.theirs));
    let pairs = Differ::metered(meter, DIFFERENCE_EFFORT, |differ| {
        let pairs = paired(differ, &mine, &theirs);
        Some(pairs).filter(|_| !differ.is_spent())
    })?;
    let evidence = Evidence::of(texts, &mine, &theirs);
    let end = Pair::end(&mine, &theirs);
    // Moving a key is no edit, so a line that each side has once stays where the operator has it,
    // unless the editor has put it below a comment of hers.
    let mut moved: Set<&str> = Set::default();
    for gap in gaps(&pairs, end) {
        moved.extend(evidence.kept(part(&theirs, gap.new), Side::Operator));
    }
    moved.retain(|line| evidence.counts.get(line) == Some(&2) && has_letters(line));

    let is_hers = |line: &str| is_comment(line) && evidence.stays(line, Side::Editor);
    let mut explained = Set::default();
    for gap in gaps(&pairs, end) {
        let neighbours = part(&mine, gap.old).windows(2);
        explained.extend(neighbours.filter_map(|pair| match *pair {
            [above, line] if is_hers(above) && moved.swap_remove(line) => Some(line),
            _ => None,
        }));
    }

    let mut result = Vec::new();
    let mut from = Pair::default();
    for &to in pairs.iter().chain([&end]) {
        let mut editors = evidence.kept(part(&mine, from.old..to.old), Side::Editor);
        let operators = evidence.kept(part(&theirs, from.new..to.new), Side::Operator);
        // A lone `#` in the place of the operator's new lines is one that those have replaced.
        let is_replaced = !operators.is_empty() && !editors.iter().any(|line| has_letters(line));
        editors.retain(|line| !moved.contains(line) && !is_replaced);
        result.extend(editors);
        result.extend(operators.into_iter().filter(|line| !explained.contains(line)));
        if let Some((&old, &new)) = to.pick(&mine, &theirs) {
            result.push(if evidence.merged.contains(new) { new } else { old });
        }
        from = to.next();
    }
    let comments: Set<&str> = result.iter().filter_map(|line| comment_in(line)).collect();
    let is_whole = evidence.added.iter().all(|comment| comments.contains(comment));
    let mut changed = Set::default();
    for gap in gaps(&pairs, end) {
        let differing = part(&mine, gap.old).iter().chain(part(&theirs, gap.new));
        changed.extend(differing.filter_map(|line| comment_in(line)));
    }
    changed.extend(evidence.added.iter().chain(&evidence.removed));
    let has_right_copies = copies(&result, &changed) == copies(&lines(texts.merged), &changed);
    (is_whole && has_right_copies).then(|| join_like(texts.theirs, &result))
}

/// The `changed` comments that a text has several times, each with the last before it that is there
/// once. [`Evidence`] cannot tell such copies apart, and the merge of the comments could.
fn copies<'a>(lines: &[&'a str], changed: &Set<&str>) -> Vec<(&'a str, &'a str)> {
    let counts = counts(lines);
    let (mut repeated, mut heading) = (Vec::new(), "");
    for &line in lines.iter().filter(|line| has_letters(line)) {
        match counts.get(line) {
            _ if !is_comment(line) => heading = "",
            Some(1) => heading = line,
            _ if comment_in(line).is_some_and(|comment| changed.contains(comment)) => {
                repeated.push((heading, line))
            }
            _ => {}
        }
    }
    repeated
}

/// Pairs equal lines, and between those the lines of one key.
fn paired(differ: &mut Differ, mine: &[&str], theirs: &[&str]) -> Vec<Pair> {
    fn keys<'a>(lines: &[&'a str]) -> Vec<&'a str> {
        let key = |line: &'a str| {
            line.split_once(':').filter(|_| !is_comment(line)).map_or(line, |(key, _)| key)
        };
        lines.iter().map(|line| key(line)).collect()
    }
    differ.spend((mine.len() + theirs.len()) * 32);
    let mut pairs = differ.pairs(mine, theirs);
    for gap in gaps(&pairs, Pair::end(mine, theirs)) {
        let (old, new) = (keys(part(mine, gap.old.clone())), keys(part(theirs, gap.new.clone())));
        for pair in differ.pairs(&old, &new) {
            pairs.push(Pair { old: gap.old.start + pair.old, new: gap.new.start + pair.new });
        }
    }
    json::sort_by(&mut pairs, Ord::cmp);
    pairs
}

fn is_comment(line: &str) -> bool {
    line.trim_ascii_start().starts_with('#')
}

/// A line from its last `#` on, which is the same whatever stands before its comment.
fn comment_in(line: &str) -> Option<&str> {
    Some(line.get(line.rfind('#')?..)?.trim_ascii_end())
}

/// What shows whether a line of one side alone stays.
struct Evidence<'a> {
    merged: Set<&'a str>,
    added: Set<&'a str>,
    removed: Set<&'a str>,
    /// How often mine and theirs together have each line.
    counts: Map<&'a str, usize>,
}

impl<'a> Evidence<'a> {
    fn of(texts: &ByFields<'a>, mine: &[&'a str], theirs: &[&'a str]) -> Self {
        let comments =
            |lines: &'a [String]| lines.iter().filter_map(|line| comment_in(line)).collect();
        Self {
            merged: lines(texts.merged).into_iter().collect(),
            added: comments(texts.added),
            removed: comments(texts.removed),
            counts: counts(&[mine, theirs].concat()),
        }
    }

    /// The lines of `run`, which only `side` has, that stay. A line that occurs elsewhere too, such
    /// as a blank one, goes with the nearest below it that does not, or else above it.
    fn kept(&self, run: &[&'a str], side: Side) -> Vec<&'a str> {
        let is_certain = |line: &str| {
            let is_gone = !self.merged.contains(line) && !self.stays(line, side);
            has_letters(line) && (is_gone || self.counts.get(line) == Some(&1))
        };
        let upwards = run.iter().rev();
        let lowest = (upwards.clone().find(|line| is_certain(line)))
            .or_else(|| upwards.clone().find(|line| has_letters(line)))
            .or_else(|| upwards.clone().find(|line| is_comment(line)));
        let mut stays =
            lowest.map_or(matches!(side, Side::Operator), |line| self.stays(line, side));
        let mut kept = Vec::new();
        for &line in upwards {
            if is_certain(line) {
                stays = self.stays(line, side);
            }
            if stays {
                kept.push(line);
            }
        }
        kept.reverse();
        kept
    }

    /// What the evidence says of a line by itself.
    fn stays(&self, line: &str, side: Side) -> bool {
        match (comment_in(line).filter(|_| is_comment(line)), side) {
            (Some(comment), Side::Editor) => self.added.contains(comment),
            (Some(comment), Side::Operator) => {
                self.merged.contains(line) && !self.removed.contains(comment)
            }
            (None, _) => self.merged.contains(line),
        }
    }
}
