//! `units of three texts → the lines to store, and the operator's own lines`.

use std::borrow::Cow;

use super::diff::Differ;
use super::level::{Level, UnitRow};
use super::moves::{self, Place, Role};
use super::names::Names;
use super::outline::Unit;
use super::sides::Row;
use super::syntax::{code, is_section, margin, opened, plain_words};
use super::{align, regroup, rivals, words};
use crate::Versions;

/// How many times the blocks at one level are opened, to find lines that changed their block.
const OPENINGS: usize = 4;

/// A line to store.
pub(super) struct Line<'a> {
    pub text: Cow<'a, str>,
    /// Its index in each version that is known to have it.
    pub origins: Row<usize>,
}

/// The result for some rows.
#[derive(Default)]
pub(super) struct Settled<'a> {
    pub stored: Vec<Line<'a>>,
    pub operators: Vec<Cow<'a, str>>,
    /// Indices into `stored`. A removal counts for the line that stands in its place.
    pub conflicts: Vec<usize>,
}

impl<'a> Settled<'a> {
    /// Stores one version of `row` as it is, and takes another as the operator's own.
    fn of(
        row: &UnitRow<'a>,
        stored: Option<&'a Unit<'a>>,
        operators: Option<&'a Unit<'a>>,
    ) -> Self {
        let mut lines = Vec::new();
        for (offset, &text) in lines_of(stored).iter().enumerate() {
            // The versions of a unit start with the same line, but their other lines may differ.
            let is_origin = |unit: &&Unit| {
                offset == 0 || stored.is_some_and(|stored| std::ptr::eq(stored, *unit))
            };
            let origins = row.map(|unit| Some(unit.filter(is_origin)?.at + offset));
            lines.push(Line { text: text.into(), origins });
        }
        Self { stored: lines, operators: own_lines(operators), conflicts: Vec::new() }
    }

    /// Stores the editor's version of `row`, against the operator's.
    fn conflict(row: &UnitRow<'a>) -> Self {
        Self { conflicts: vec![0], ..Self::of(row, row.mine, row.theirs) }
    }

    fn append(&mut self, other: Self, role: Role) {
        if role != Role::OnlyOperators {
            self.conflicts.extend(other.conflicts.iter().map(|at| at + self.stored.len()));
            self.stored.extend(other.stored);
        }
        if role != Role::OnlyStored {
            self.operators.extend(other.operators);
        }
        if role == Role::HeldBack {
            self.conflicts.push(self.stored.len().saturating_sub(1));
        }
    }

    fn has_code(&self) -> bool {
        self.stored.iter().any(|line| !code(&line.text).is_empty())
    }
}

fn lines_of<'a>(unit: Option<&Unit<'a>>) -> &'a [&'a str] {
    unit.map_or(&[], |unit| unit.lines)
}

fn own_lines<'a>(unit: Option<&Unit<'a>>) -> Vec<Cow<'a, str>> {
    lines_of(unit).iter().map(|&line| line.into()).collect()
}

/// What stays the same while the levels of three texts are settled.
pub(super) struct Settling<'d, 'a> {
    pub differ: &'d mut Differ,
    pub names: &'a Names<'a>,
    /// Whether the operator started from the stored text.
    pub is_from_mine: bool,
}

impl<'a> Settling<'_, 'a> {
    /// Settles the units of one block. `is_added` says that both sides added that block.
    pub(super) fn level(&mut self, units: Versions<&'a [Unit<'a>]>, is_added: bool) -> Settled<'a> {
        let mut settled = Settled::default();
        let places = self.places(units, is_added);
        let margins = common_margins(&places);
        for Place { row, role } in places {
            if self.differ.is_spent() {
                break;
            }
            let mut unit = match role {
                Role::HeldBack => Settled::of(&row, row.mine, row.theirs),
                _ => self.unit(&row),
            };
            if let Some(margins) = margins
                && let Some(new) = margins.agree()
            {
                if row.editors_alone().is_some() {
                    indent_anew(&mut unit.stored, margins.mine, new.stored);
                } else if row.operators_alone().is_some() {
                    indent_anew(&mut unit.stored, margins.theirs, new.stored);
                }
            }
            settled.append(unit, role);
        }
        settled
    }

    fn places(&mut self, units: Versions<&'a [Unit<'a>]>, is_added: bool) -> Vec<Place<'a>> {
        let mut level = Level::new(self.differ, self.names, units.map(Vec::from_iter));
        let mut rows = align::rows(self.differ, &level, self.is_from_mine);
        for _ in 0..OPENINGS {
            let Some(units) = regroup::opened(self.differ, &rows) else { break };
            level = Level::new(self.differ, self.names, units);
            rows = align::rows(self.differ, &level, self.is_from_mine);
        }
        if self.differ.is_spent() {
            return Vec::new();
        }
        let mut places = moves::gather(&level, rows, is_added);
        rivals::hold_back(&mut places);
        places
    }

    fn unit(&mut self, row: &UnitRow<'a>) -> Settled<'a> {
        // A wrapper need not indent what it wraps.
        if let Row { base: Some(base), mine: None, theirs: Some(rest) }
        | Row { base: Some(base), mine: Some(rest), theirs: None } = *row
            && (rest.lines != base.lines || rest.is_code() && rest.depth > base.depth)
        {
            // Blank lines that differ in their spaces are nothing to quarrel about.
            let is_blank = rest.text.is_empty() && base.text.is_empty();
            return if is_blank {
                Settled::of(row, None, row.theirs)
            } else {
                Settled::conflict(row)
            };
        }
        let lines = row.map(lines_of);
        if lines.mine == lines.base {
            return Settled::of(row, row.theirs, row.theirs);
        }
        if lines.theirs == lines.base || lines.theirs == lines.mine {
            return Settled::of(row, row.mine, row.base);
        }
        match *row {
            Row { base: None, mine: Some(mine), theirs: Some(theirs) } => {
                self.addition(row, mine, theirs)
            }
            _ if row.each().flatten().any(Unit::is_block) => self.block(row),
            _ => self.line(row),
        }
    }

    /// Settles a unit that both sides added, each in its own way.
    fn addition(&mut self, row: &UnitRow<'a>, mine: &Unit, theirs: &Unit) -> Settled<'a> {
        if mine.text == theirs.text {
            return Settled::of(row, row.theirs, None);
        }
        // The editor's `n=1 # why` is the operator's `n = 1`.
        if !mine.is_block() && plain_words(mine.code).eq(plain_words(theirs.text)) {
            return Settled::of(row, row.mine, None);
        }
        // An operator that read the block, and sends less of it, has taken lines out.
        let are_tables = mine.is_table() && theirs.is_table() && mine.label == theirs.label;
        if mine.is_within(theirs) || !self.is_from_mine && (are_tables || theirs.is_within(mine)) {
            return self.block(row);
        }
        let mut settled = Settled::conflict(row);
        // What may be the operator's version of the editor's lines is not its own.
        if self.is_from_mine || theirs.is_block() {
            settled.operators.clear();
        }
        settled
    }

    fn line(&mut self, row: &UnitRow<'a>) -> Settled<'a> {
        let mut settled = Settled::conflict(row);
        // Half of a title that one side has joined with its brace would have two braces, or none.
        if lines_of(row.mine).len() != lines_of(row.theirs).len() {
            return settled;
        }
        let lines = row.map(|unit| unit.map_or("", Unit::first_line));
        let merged = words::merge(self.differ, lines);
        if let Some(line) = settled.operators.first_mut() {
            *line = merged.operators.into();
        }
        if let Some((text, line)) = merged.stored.zip(settled.stored.first_mut()) {
            line.text = text.into();
            settled.conflicts.clear();
        }
        settled
    }

    fn block(&mut self, row: &UnitRow<'a>) -> Settled<'a> {
        let heads = row.map(|unit| unit?.head());
        let bodies = row.map(|unit| unit.map_or(&[][..], Unit::body));
        let feet = row.map(|unit| unit?.foot());
        if heads.mine.is_some() != heads.theirs.is_some() {
            return Settled::conflict(row);
        }
        let mut head = self.unit(&heads);
        let mut body = self.level(bodies, row.base.is_none());
        let mut foot = self.unit(&feet);

        // Both sides made a block here. It is the operator's if it has nothing of the editor's.
        // If it has, what the operator wrote in it has no place in a text without that block.
        if row.base.is_none() || feet.base.is_none() && feet.is_in_both() {
            if body.operators.iter().eq(bodies.theirs.iter().flat_map(|unit| unit.lines)) {
                head.operators = own_lines(heads.theirs);
                foot.operators = own_lines(feet.theirs);
            } else {
                body.operators.clear();
            }
        }
        let is_torn = is_torn(row, &head, &body, &foot);
        let mut settled = head;
        settled.append(body, Role::Both);
        settled.append(foot, Role::Both);
        if is_torn {
            return Settled { operators: settled.operators, ..Settled::conflict(row) };
        }
        settled
    }
}

/// Whether the settled parts of a block do not make a whole one.
fn is_torn(row: &UnitRow, head: &Settled, body: &Settled, foot: &Settled) -> bool {
    let Some((mine, theirs)) = row.mine.zip(row.theirs) else { return false };
    // The editor's `a = 2` cannot open the operator's list.
    if !head.conflicts.is_empty() && opened(mine.code) != opened(theirs.code) {
        return true;
    }
    // Each side removed what the other left. An empty `if` does not parse, unlike an empty section.
    if !body.has_code() {
        let has_code = |unit: &Unit| unit.body().iter().any(Unit::is_code);
        return has_code(mine) && has_code(theirs) && !is_section(mine.code);
    }
    // One side made a plain line of it, which cannot hold what the other wrote below.
    let Some(base) = row.base else { return false };
    let is_flattened = |unit: &Unit| !unit.is_block() && unit.code != base.code;
    (is_flattened(mine) || is_flattened(theirs))
        && (!base.body().is_empty() || foot.stored.is_empty())
}

/// The indentation of each version, if it is the same in all the code that they share.
fn common_margins<'a>(places: &[Place<'a>]) -> Option<Versions<&'a str>> {
    let margin =
        |unit: Option<&Unit<'a>>| Some(margin(unit.filter(|unit| unit.is_code())?.first_line()));
    let mut all = places.iter().filter_map(|Place { row, .. }| {
        Some(Versions {
            base: margin(row.base)?,
            mine: margin(row.mine)?,
            theirs: margin(row.theirs)?,
        })
    });
    let first = all.next()?;
    all.all(|other| other == first).then_some(first)
}

/// An added unit takes the indentation that the other side gave to its neighbours.
fn indent_anew(lines: &mut [Line], old: &str, new: &str) {
    if old == new || lines.first().is_none_or(|first| margin(&first.text) != old) {
        return;
    }
    for line in lines {
        if let Some(rest) = line.text.strip_prefix(old).filter(|rest| !rest.is_empty()) {
            line.text = [new, rest].concat().into();
        }
    }
}
