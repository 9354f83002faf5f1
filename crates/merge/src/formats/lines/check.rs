//! Checks of a result against the texts that it came from, for what pairing can get wrong.

use json::{Map, Set};

use super::diff::{Differ, part};
use super::outline::{Outline, Unit};
use super::settle::Line;
use super::syntax::{closes, code, opens};

/// Where a line stands in its text.
#[derive(Clone, Copy, Default)]
struct Position<'a> {
    /// The index of its block's first line.
    block: Option<usize>,
    /// The code above it.
    above: &'a str,
    /// Its name, if an earlier unit of its block has that too.
    repeats: Option<&'a str>,
}

pub(super) struct Text<'a> {
    lines: &'a [&'a str],
    positions: Vec<Position<'a>>,
}

impl<'a> Text<'a> {
    pub(super) fn of(lines: &'a [&'a str], units: &[Unit<'a>]) -> Self {
        let mut above = "";
        let position = |line: &&'a str| {
            let position = Position { above, ..Position::default() };
            above = Some(code(line)).filter(|code| !code.is_empty()).unwrap_or(above);
            position
        };
        let mut positions: Vec<Position> = lines.iter().map(position).collect();
        let mut pending = vec![(None, units)];
        while let Some((block, units)) = pending.pop() {
            let mut names = Set::default();
            for unit in units {
                if let Some(position) = positions.get_mut(unit.at) {
                    position.block = block;
                    position.repeats =
                        (unit.is_named() && !names.insert(unit.label)).then_some(unit.label);
                }
                if let Some(position) = unit.foot().and_then(|foot| positions.get_mut(foot.at)) {
                    position.block = Some(unit.at);
                }
                pending.push((unit.head().map_or(block, |head| Some(head.at)), unit.body()));
            }
        }
        Self { lines, positions }
    }

    fn block_of(&self, at: usize) -> Option<&&str> {
        self.lines.get(self.positions.get(at)?.block?)
    }
}

/// The first stored line that `merged` lacks or has out of its order, in a stretch where the
/// operator changed nothing. The stretches are found by lines, apart from the pairing of units.
pub(super) fn lost(
    differ: &mut Differ,
    [base, stored, sent]: &[Text; 3],
    merged: &[&str],
) -> Option<usize> {
    let in_sent = differ.unique_pairs(base.lines, sent.lines).into_iter();
    let in_sent: Map<usize, usize> =
        in_sent.filter(|&(a, b)| base.block_of(a) == sent.block_of(b)).collect();
    let anchors = differ.unique_pairs(base.lines, stored.lines).into_iter();
    let anchors = anchors.filter_map(|(at, in_stored)| Some([at, in_stored, *in_sent.get(&at)?]));
    let (mut from, mut untouched, mut touched) = ([0; 3], Vec::new(), Set::default());
    for to in anchors.chain([[base, stored, sent].map(|text| text.lines.len())]) {
        let old = part(base.lines, from[0]..to[0]);
        if old == part(sent.lines, from[2]..to[2]) {
            untouched.extend((from[1]..).zip(part(stored.lines, from[1]..to[1])));
        } else {
            touched.extend(old.iter().map(|line| line.trim_ascii()));
        }
        from = to;
    }
    // The editor may have moved a line here that the operator changed elsewhere.
    untouched.retain(|(_, line)| !touched.contains(line.trim_ascii()));
    let mut rest = merged.iter();
    untouched.into_iter().find(|(_, line)| !rest.any(|kept| kept == *line)).map(|(at, _)| at)
}

/// The first line of `merged` that means something else than it did to either side: it is in
/// another block, it gives a name again, or a comma or backslash above it has come or gone.
pub(super) fn misplaced(texts: &[Text; 3], merged: &[Line], lines: &[&str]) -> Option<usize> {
    let outline = Outline::of(lines);
    let found = Text::of(lines, &outline.units());
    let repeated: Set<&str> =
        texts.iter().flat_map(|text| &text.positions).filter_map(|it| it.repeats).collect();
    merged.iter().zip(found.positions).position(|(line, found)| {
        let origins = part(texts, 1..3).iter().zip(line.origins).enumerate();
        let mut origins =
            origins.filter_map(|(side, (text, at))| Some((side, text.positions.get(at?)?)));
        let keeps_block = origins.clone().any(|(side, origin)| {
            found.block.map(|at| *merged.get(at)?.origins.get(side)?) == origin.block.map(Some)
        });
        let code = code(&line.text);
        let keeps_joint = origins.any(|(_, origin)| may_follow(code, [origin.above, found.above]));
        let is_clash = found.repeats.is_some_and(|name| !repeated.contains(name));
        !code.is_empty() && (!keeps_block || !keeps_joint || is_clash)
    })
}

/// Whether `code`, which was below one line, is joined in the same way to the one it is below now.
fn may_follow(code: &str, above @ [was, is]: [&str; 2]) -> bool {
    let is_first =
        above.iter().any(|it| it.is_empty() || opens(it).is_some() && !it.ends_with(','));
    let needs_no_comma = is_first || closes(code).is_some() && !is.ends_with(',');
    was.ends_with('\\') == is.ends_with('\\')
        && (was.ends_with(',') == is.ends_with(',') || needs_no_comma)
}

/// Whether a kind of bracket balances in `stored` and in `sent`, and not in `merged`.
pub(super) fn breaks_brackets(stored: &[&str], sent: &[&str], merged: &[&str]) -> bool {
    // Each kind counts by itself, so that a `1)` in a comment does not excuse the braces.
    [(b'{', b'}'), (b'[', b']'), (b'(', b')')].into_iter().any(|(open, close)| {
        let balances = |lines: &[&str]| {
            let mut bytes = lines.iter().flat_map(|line| line.bytes());
            let step = |depth: usize, byte| {
                (depth + usize::from(byte == open)).checked_sub(usize::from(byte == close))
            };
            bytes.try_fold(0, step) == Some(0)
        };
        !balances(merged) && balances(stored) && balances(sent)
    })
}
