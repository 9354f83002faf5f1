//! `units of three texts → the lines to store, and the operator's own lines`.

use std::borrow::Cow;

use super::align::{self, UnitRow};
use super::diff::{Differ, part};
use super::moves::{self, Place, Role};
use super::outline::Unit;
use super::rows::{Row, agree};
use super::syntax::{code, margin, opened};
use super::words;

/// A line of the result, with its index in the stored text and in the sent one.
pub(super) struct Line<'a> {
    pub text: Cow<'a, str>,
    pub origins: [Option<usize>; 2],
}

#[derive(Default)]
pub(super) struct Settled<'a> {
    pub lines: Vec<Line<'a>>,
    pub operators: Vec<Cow<'a, str>>,
    /// Indices into `lines`. A removal counts for the line that stands in its place.
    pub conflicts: Vec<usize>,
}

impl<'a> Settled<'a> {
    fn append(&mut self, other: Self, role: Role) {
        if role == Role::HeldBack {
            self.conflicts.push(self.lines.len().saturating_sub(1));
        }
        if matches!(role, Role::Both | Role::Stored) {
            self.conflicts.extend(other.conflicts.iter().map(|at| at + self.lines.len()));
            self.lines.extend(other.lines);
        }
        if role != Role::Stored {
            self.operators.extend(other.operators);
        }
    }

    /// One version of `row` as it is, and another as the operator's own.
    fn of(row: &UnitRow<'a>, kept: Option<&'a Unit<'a>>, own: Option<&'a Unit<'a>>) -> Self {
        let line = |(n, text): (usize, &&'a str)| {
            let origin = |unit: &Unit| {
                let is_kept = kept.is_some_and(|kept| std::ptr::eq(kept, unit));
                (n == 0 || is_kept).then_some(unit.at + n)
            };
            Line { text: (*text).into(), origins: [row.stored, row.sent].map(|unit| origin(unit?)) }
        };
        let lines = lines_of(kept).iter().enumerate().map(line).collect();
        let operators = lines_of(own).iter().map(|&line| line.into()).collect();
        Self { lines, operators, conflicts: Vec::new() }
    }

    fn conflict(row: &UnitRow<'a>, own: Option<&'a Unit<'a>>) -> Self {
        Self { conflicts: vec![0], ..Self::of(row, row.stored, own) }
    }
}

fn lines_of<'a>(unit: Option<&Unit<'a>>) -> &'a [&'a str] {
    unit.map_or(&[], |unit| unit.lines)
}

pub(super) struct Settling<'d> {
    pub differ: &'d mut Differ,
    pub is_from_stored: bool,
}

impl Settling<'_> {
    pub(super) fn level<'a>(
        &mut self,
        versions: [&'a [Unit<'a>]; 3],
        is_added: bool,
    ) -> Settled<'a> {
        let mut settled = Settled::default();
        if self.differ.is_spent() {
            return settled;
        }
        let versions = versions.map(|units| units.iter().collect());
        let (level, rows) = align::units(self.differ, versions, self.is_from_stored);
        if self.differ.is_spent() {
            return settled;
        }
        let places = moves::gather(&level, rows, is_added);
        let margins = margins(&places);
        for Place { row, role } in places {
            let mut unit = self.unit(&row);
            if let Some((margins, (new, _))) = margins.and_then(|it| Some((it, agree(it)?)))
                && row.editors_alone().or(row.operators_alone()).is_some()
            {
                indent_anew(&mut unit.lines, margins[0], new);
            }
            settled.append(unit, role);
        }
        settled
    }

    fn unit<'a>(&mut self, row: &UnitRow<'a>) -> Settled<'a> {
        let [base, stored, sent] = row.all().map(lines_of);
        if stored == base {
            return Settled::of(row, row.sent, row.sent);
        }
        if sent == base || sent == stored {
            return Settled::of(row, row.stored, row.base);
        }
        match row.all() {
            // A new indentation is no objection to a removal.
            [Some(base), None, Some(rest)] | [Some(base), Some(rest), None] => {
                match rest.text == base.text {
                    true => Settled::of(row, None, row.sent),
                    false => Settled::conflict(row, row.sent),
                }
            }
            [None, Some(stored), Some(sent)] if stored.text == sent.text => {
                Settled::of(row, row.sent, None)
            }
            [None, Some(stored), Some(sent)] if !self.can_combine(stored, sent) => {
                // What may be the operator's version of the editor's lines is not its own.
                Settled::conflict(
                    row,
                    row.sent.filter(|_| !self.is_from_stored && !sent.is_block()),
                )
            }
            _ if row.all().iter().flatten().any(|unit| unit.is_block()) => self.block(row),
            _ => self.line(row),
        }
    }

    /// Whether two versions of an added unit make one.
    fn can_combine(&self, stored: &Unit, sent: &Unit) -> bool {
        // An operator that read the block, and sends less of it, has taken lines out.
        let are_tables = stored.is_table() && sent.is_table() && stored.label == sent.label;
        stored.is_within(sent) || !self.is_from_stored && (are_tables || sent.is_within(stored))
    }

    fn line<'a>(&mut self, row: &UnitRow<'a>) -> Settled<'a> {
        let mut settled = Settled::conflict(row, row.sent);
        if let [Some(base), Some(stored), Some(sent)] =
            row.map(|unit| Some(unit.first_line())).all()
        {
            let (text, own) = words::merge(self.differ, [base, stored, sent]);
            settled.operators = vec![own.into()];
            if let Some((text, line)) = text.zip(settled.lines.first_mut()) {
                line.text = text.into();
                settled.conflicts.clear();
            }
        }
        settled
    }

    fn block<'a>(&mut self, row: &UnitRow<'a>) -> Settled<'a> {
        let (heads, feet) = (row.map(Unit::head), row.map(Unit::foot));
        let bodies = row.all().map(|unit| unit.map_or(&[][..], Unit::body));
        if heads.stored.is_some() != heads.sent.is_some() {
            return Settled::conflict(row, row.sent);
        }
        let (mut settled, mut body, mut foot) =
            (self.unit(&heads), self.level(bodies, row.base.is_none()), self.unit(&feet));

        // Both sides made a block here. It is the operator's if it has nothing of the editor's.
        // If it has, what the operator wrote in it has no place in a text without that block.
        let is_new =
            row.base.is_none() || feet.base.is_none() && feet.stored.and(feet.sent).is_some();
        if is_new && body.operators.iter().eq(bodies[2].iter().flat_map(|unit| unit.lines)) {
            settled.operators = Settled::of(&heads, None, heads.sent).operators;
            foot.operators = Settled::of(&feet, None, feet.sent).operators;
        } else if is_new {
            body.operators.clear();
        }

        // One side made a plain line of it, which cannot hold what the other wrote below.
        let shape = |unit: Option<&Unit>| unit.map(|unit| opened(unit.code));
        let is_flattened = |unit: &Unit| {
            !unit.is_block()
                && row.base.is_some_and(|base| base.code != unit.code)
                && (!bodies[0].is_empty() || foot.lines.is_empty())
        };
        let is_torn = !settled.conflicts.is_empty() && shape(heads.stored) != shape(heads.sent)
            || part(&row.all(), 1..3).iter().flatten().any(|unit| is_flattened(unit))
                && body.lines.iter().any(|line| !code(&line.text).is_empty());
        settled.append(body, Role::Both);
        settled.append(foot, Role::Both);
        match is_torn {
            true => Settled { operators: settled.operators, ..Settled::conflict(row, None) },
            false => settled,
        }
    }
}

/// The indentation of each version, if it is the same in all the units that they share.
fn margins<'a>(places: &[Place<'a>]) -> Option<[&'a str; 3]> {
    let mut all = places.iter().filter_map(|place| {
        let Row { base, stored, sent } =
            place.row.map(|unit| unit.is_code().then(|| margin(unit.first_line())));
        Some([base?, stored?, sent?])
    });
    all.next().filter(|first| all.all(|other| other == *first))
}

/// An added unit takes the indentation that the other side gave to its neighbours.
fn indent_anew(lines: &mut [Line], old: &str, new: &str) {
    if old != new && lines.first().is_some_and(|first| margin(&first.text) == old) {
        for line in lines {
            if let Some(rest) = line.text.strip_prefix(old).filter(|rest| !rest.is_empty()) {
                line.text = [new, rest].concat().into();
            }
        }
    }
}
