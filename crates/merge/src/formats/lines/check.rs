//! Checks of a result against the texts that it came from, for what pairing can get wrong.

use json::{Map, Set};

use super::diff::{Differ, part};
use super::outline::Unit;
use super::settle::Line;
use super::sides::Side;
use super::syntax::{Fence, closes, keyword, opens};
use crate::Versions;

/// Where a line stands in its text.
struct Position<'a> {
    code: &'a str,
    /// The index of its block's first line.
    block: Option<usize>,
    /// The nearest code above it.
    above: &'a str,
}

/// A text's lines, and where each stands.
pub(super) struct Layout<'a> {
    lines: Vec<&'a str>,
    positions: Vec<Position<'a>>,
}

impl<'a> Layout<'a> {
    /// The layout of the text that `units` make up.
    pub(super) fn of(units: &[Unit<'a>]) -> Self {
        let mut layout = Self { lines: Vec::new(), positions: Vec::new() };
        for unit in units {
            layout.add(unit, None);
        }
        layout
    }

    fn add(&mut self, unit: &Unit<'a>, block: Option<usize>) {
        if !unit.is_block() {
            // A title has its brace below it.
            for (line, code) in unit.lines.iter().zip([unit.code, "{"]) {
                let above = match self.positions.last() {
                    Some(last) if last.code.is_empty() => last.above,
                    Some(last) => last.code,
                    None => "",
                };
                self.lines.push(line);
                self.positions.push(Position { code, block, above });
            }
            return;
        }
        let mut around_body = block;
        if let Some(head) = unit.head() {
            self.add(head, block);
            around_body = Some(head.at);
        }
        for inner in unit.body() {
            self.add(inner, around_body);
        }
        if let Some(foot) = unit.foot() {
            self.add(foot, Some(unit.at));
        }
    }

    /// The first line of the block around a line.
    fn block_of(&self, at: usize) -> Option<&&str> {
        self.lines.get(self.positions.get(at)?.block?)
    }

    /// Whether a statement goes on until its semicolon, as nginx's `gzip_types` does over many lines.
    fn has_semicolons(&self) -> bool {
        let lines = || self.positions.iter().filter(|line| !line.code.is_empty());
        let ends_without =
            |line: &Position| closes(line.code).is_some() && is_unfinished(line.above);
        lines().filter(|line| line.code.ends_with(';')).count() * 4 >= lines().count()
            && !lines().any(ends_without)
            && lines().next_back().is_some_and(|last| !is_unfinished(last.code))
    }

    fn balances_brackets(&self, open: u8, close: u8) -> bool {
        let bytes = self.lines.iter().flat_map(|line| line.bytes());
        balances(bytes.map(|byte| isize::from(byte == open) - isize::from(byte == close)))
    }

    fn balances_fences(&self, fence: Fence) -> bool {
        let step = |code| {
            isize::from(opens(code) == Some(fence)) - isize::from(closes(code) == Some(fence))
        };
        balances(self.positions.iter().map(|position| step(position.code)))
    }
}

fn is_unfinished(code: &str) -> bool {
    code.ends_with(|last| !";,{}[]()>".contains(last))
}

/// Whether steps in and out end where they began, and never go further out.
fn balances(mut steps: impl Iterator<Item = isize>) -> bool {
    steps.try_fold(0, usize::checked_add_signed) == Some(0)
}

/// Whether brackets, tags or keywords balance on both sides, and not in `result`. Each kind counts
/// by itself, so that a `1)` in a comment does not excuse the braces.
pub(super) fn is_unbalanced(texts: &Versions<Layout>, result: &Layout) -> bool {
    let breaks = |balances: &dyn Fn(&Layout) -> bool| {
        !balances(result) && balances(&texts.mine) && balances(&texts.theirs)
    };
    breaks(&|text| text.balances_brackets(b'{', b'}'))
        || breaks(&|text| text.balances_brackets(b'[', b']'))
        || breaks(&|text| text.balances_brackets(b'(', b')'))
        || breaks(&|text| text.balances_fences(Fence::Tag))
        || breaks(&|text| text.balances_fences(Fence::Keyword))
}

/// The first stored line that `result` lacks or has out of its order, in a stretch where the
/// operator changed nothing. The stretches are found by lines, apart from the pairing of units.
pub(super) fn lost(
    differ: &mut Differ,
    texts: &Versions<Layout>,
    result: &Layout,
) -> Option<usize> {
    let Versions { base, mine, theirs } = texts;
    let mut untouched: Vec<(usize, &&str)> = Vec::new();
    let mut touched = Set::default();
    let mut from = Versions::default();
    for to in anchors(differ, texts) {
        let old = part(&base.lines, from.base..to.base);
        if old == part(&theirs.lines, from.theirs..to.theirs) {
            untouched.extend((from.mine..).zip(part(&mine.lines, from.mine..to.mine)));
        } else {
            touched.extend(old.iter().map(|line| line.trim_ascii()));
        }
        from = to;
    }
    // The editor may have moved a line here that the operator changed elsewhere.
    untouched.retain(|(_, line)| !touched.contains(line.trim_ascii()));
    let mut rest = result.lines.iter();
    untouched.into_iter().find(|(_, line)| !rest.any(|kept| kept == *line)).map(|(at, _)| at)
}

/// Where the lines lie that each text has once and in the same order, and where the texts end.
fn anchors(differ: &mut Differ, texts: &Versions<Layout>) -> Vec<Versions<usize>> {
    let Versions { base, mine, theirs } = texts;
    let mut in_theirs = Map::default();
    for pair in differ.unique_pairs(&base.lines, &theirs.lines) {
        if base.block_of(pair.old) == theirs.block_of(pair.new) {
            in_theirs.insert(pair.old, pair.new);
        }
    }
    let mut anchors = Vec::new();
    for pair in differ.unique_pairs(&base.lines, &mine.lines) {
        if let Some(&theirs) = in_theirs.get(&pair.old) {
            anchors.push(Versions { base: pair.old, mine: pair.new, theirs });
        }
    }
    anchors.push(texts.as_ref().map(|text| text.lines.len()));
    anchors
}

/// The first of `lines` that means something else than it did to either side: it is in another
/// block, or a comma, semicolon, `\`, `&&` or decorator above it has come or gone. `result` is their layout.
pub(super) fn misplaced(
    texts: &Versions<Layout>,
    lines: &[Line],
    result: &Layout,
) -> Option<usize> {
    let has_semicolons = texts.base.has_semicolons();
    lines.iter().zip(&result.positions).position(|(line, now)| {
        let (mut keeps_block, mut keeps_joint) = (false, false);
        for side in Side::BOTH {
            let positions = &side.of(&texts.as_ref()).positions;
            let Some(before) = side.of(&line.origins).and_then(|at| positions.get(at)) else {
                continue;
            };
            keeps_block |= match now.block.and_then(|at| lines.get(at)) {
                Some(head) => before.block.is_some() && before.block == side.of(&head.origins),
                None => before.block.is_none(),
            };
            keeps_joint |= may_follow(now.code, before.above, now.above)
                && (!has_semicolons || is_unfinished(before.above) == is_unfinished(now.above));
        }
        !(now.code.is_empty() || keeps_block && keeps_joint)
    })
}

/// Whether `code`, which was below `old`, is joined to `new` in the same way.
fn may_follow(code: &str, old: &str, new: &str) -> bool {
    let starts_list =
        |above: &str| above.is_empty() || opens(above).is_some() && !above.ends_with(',');
    let ends_list = closes(code).is_some() && !new.ends_with(',');
    let comma_fits = old.ends_with(',') == new.ends_with(',')
        || starts_list(old)
        || starts_list(new)
        || ends_list;
    let goes_on = |above: &str| above.ends_with(['\\', '|']) || above.ends_with("&&");
    let decorates =
        |above: &str| above.starts_with('@') && matches!(keyword(code), "def" | "class");
    comma_fits && goes_on(old) == goes_on(new) && decorates(old) == decorates(new)
}
