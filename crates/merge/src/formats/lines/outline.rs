//! `lines → units`. A unit is a line, or a block: a first line, the units in it, and perhaps a
//! closing line. Blocks are known by brackets, tags, keywords, `[sections]` and indentation.

use std::ops::Range;

use super::diff::part;
use super::syntax::{self, Fence, code, is_branch, is_comment, is_section, margin};

/// How deep blocks nest. Below that, each line is a unit.
const DEPTH: usize = 24;

pub(super) struct Unit<'a> {
    /// The index of its first line in the text.
    pub at: usize,
    pub lines: &'a [&'a str],
    /// Its lines less their margins, and less the blank ones.
    pub text: &'a str,
    /// The code in its first line. A comment and a blank line have none.
    pub code: &'a str,
    /// The name of its setting, or else its first line.
    pub label: &'a str,
    pub is_setting: bool,
    /// A block's first line, its body and its closing line. An `if` has no first line of its own:
    /// its body is its branches, so that a new first branch is not taken for the old one.
    pub parts: Vec<Unit<'a>>,
    body: Range<usize>,
}

impl<'a> Unit<'a> {
    pub(super) fn first_line(&self) -> &'a str {
        self.lines.first().copied().unwrap_or_default()
    }

    pub(super) fn head(&self) -> Option<&Self> {
        if self.is_block() { part(&self.parts, 0..self.body.start).first() } else { Some(self) }
    }

    pub(super) fn body(&self) -> &[Self] {
        part(&self.parts, self.body.clone())
    }

    pub(super) fn foot(&self) -> Option<&Self> {
        self.parts.get(self.body.end)
    }

    pub(super) fn is_block(&self) -> bool {
        !self.parts.is_empty()
    }

    pub(super) fn is_code(&self) -> bool {
        !self.code.is_empty()
    }

    /// Whether it is an INI or TOML section, or a YAML mapping. A `[[name]]` is none, and neither
    /// is a section with indented directives, such as Fluent Bit's `[OUTPUT]`: those may repeat.
    pub(super) fn is_table(&self) -> bool {
        let is_ini = is_section(self.code) && !self.code.starts_with("[[");
        let is_entry =
            |unit: &Self| unit.is_setting || is_ini && margin(unit.first_line()).is_empty();
        (is_ini || self.code.ends_with(':'))
            && self.body().iter().filter(|unit| unit.is_code()).all(is_entry)
    }

    /// Whether two units with its label would clash. Two `<match **>` or `if` blocks would not.
    pub(super) fn is_named(&self) -> bool {
        self.is_setting
            || self.is_table()
            || self.code.ends_with('{') && self.code.len() > 1
            || syntax::keyword(self.code) == "else"
    }

    /// Whether `other` has all of its lines, in their order.
    pub(super) fn is_within(&self, other: &Self) -> bool {
        let mut others = other.text.lines();
        self.text.lines().all(|line| others.any(|other| other == line))
    }
}

struct Line<'a> {
    code: &'a str,
    name: Option<&'a str>,
    indent: usize,
    /// Where it starts in the text without margins.
    offset: usize,
    closed_at: Option<usize>,
}

pub(super) struct Outline<'a> {
    lines: &'a [&'a str],
    facts: Vec<Line<'a>>,
    text: String,
}

impl<'a> Outline<'a> {
    pub(super) fn of(lines: &'a [&'a str]) -> Self {
        let (mut facts, mut text) = (Vec::<Line>::with_capacity(lines.len()), String::new());
        let mut open: Vec<(usize, Fence, usize)> = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            let (code, indent) = (code(line), margin(line).len());
            facts.push(Line {
                code,
                name: syntax::setting(code),
                indent,
                offset: text.len(),
                closed_at: None,
            });
            if indent < line.len() {
                text.extend([line.trim_ascii(), "\n"]);
            }
            if let Some(fence) = syntax::closes(code) {
                // The indentation must agree, since a line of prose can start with "if" too.
                let mut nearest = open.iter().enumerate().rev().take(DEPTH);
                let opener = nearest.find(|(_, open)| (open.1, open.2) == (fence, indent));
                if let Some((depth, &(opener, ..))) = opener
                    && let Some(opener) = facts.get_mut(opener)
                {
                    opener.closed_at = Some(at);
                    open.truncate(depth);
                }
            } else if let Some(fence) = syntax::opens(code) {
                open.push((at, fence, indent));
            }
        }
        Self { lines, facts, text }
    }

    pub(super) fn units(&self) -> Vec<Unit<'_>> {
        self.level(0..self.lines.len(), false, 0)
    }

    fn level(&self, mut lines: Range<usize>, is_fenced: bool, depth: usize) -> Vec<Unit<'_>> {
        let mut units = Vec::new();
        while let Some(line) = part(&self.facts, lines.clone()).first() {
            let at = lines.start;
            let with_body = |end, is_fenced| {
                let mut parts = vec![self.line(at)];
                parts.extend(self.level(at + 1..end, is_fenced, depth + 1));
                parts
            };
            let unit = if line.code.is_empty() || depth == DEPTH {
                self.line(at)
            } else if let Some(end) = line.closed_at.filter(|end| lines.contains(end)) {
                let has_branches = syntax::opens(line.code) == Some(Fence::Keyword);
                let parts = with_body(end, true);
                let mut parts = if has_branches { self.branches(parts) } else { parts };
                let body = usize::from(!has_branches)..parts.len();
                parts.push(self.line(end));
                self.block(parts, body)
            } else {
                let end = self.end_of(line, lines.clone(), is_fenced);
                match end == at + 1 {
                    true => self.line(at),
                    false => self.open_block(with_body(end, is_fenced || is_section(line.code))),
                }
            };
            lines.start += unit.lines.len();
            units.push(unit);
        }
        units
    }

    /// Where the block ends that `head` starts at the top of `lines`, and that no line closes.
    fn end_of(&self, head: &Line, lines: Range<usize>, is_fenced: bool) -> usize {
        let is_in_section = is_section(head.code);
        // Where brackets or sections give the structure, people indent carelessly.
        let announces = head.code.ends_with([':', '\\', ',', '(', '[', '{', ')', '|', '>']);
        if is_fenced && !is_in_section && (!announces || is_branch(head.code)) {
            return lines.start + 1;
        }
        let (mut at, mut end) = (lines.start + 1, lines.start + 1);
        while let Some(line) = part(&self.facts, at..lines.end).first() {
            let is_item = head.code.ends_with(':') && !head.code.starts_with('-');
            let is_inside = line.indent > head.indent
                || line.indent == head.indent
                    && (is_in_section && !is_section(line.code)
                        || is_item && line.code.starts_with("- "));
            if !is_inside && !line.code.is_empty() {
                break;
            }
            at = line.closed_at.filter(|end| lines.contains(end)).unwrap_or(at) + 1;
            if !line.code.is_empty() || is_inside && self.is_comment(at - 1) {
                end = at;
            }
        }
        // A comment right above the next section is about that one.
        let is_followed = end == at && at < lines.end && is_in_section;
        while is_followed && self.is_comment(end - 1) {
            end -= 1;
        }
        end
    }

    fn is_comment(&self, at: usize) -> bool {
        self.lines.get(at).is_some_and(|line| is_comment(line))
    }

    fn branches<'o>(&'o self, units: Vec<Unit<'o>>) -> Vec<Unit<'o>> {
        let mut branches: Vec<Vec<Unit>> = Vec::new();
        for unit in units {
            match branches.last_mut() {
                Some(branch) if unit.is_block() || !is_branch(unit.code) => branch.push(unit),
                _ => branches.push(vec![unit]),
            }
        }
        // As between any two blocks, a blank line between branches belongs to neither.
        let with_blanks = |mut parts: Vec<Unit<'o>>| {
            let filled = parts.iter().rposition(|unit| !unit.text.is_empty()).unwrap_or(0);
            let blanks = parts.split_off(filled + 1);
            std::iter::once(self.open_block(parts)).chain(blanks)
        };
        branches.into_iter().flat_map(with_blanks).collect()
    }

    fn open_block<'o>(&'o self, parts: Vec<Unit<'o>>) -> Unit<'o> {
        match <[Unit; 1]>::try_from(parts) {
            Ok([line]) => line,
            Err(parts) => {
                let body = 1..parts.len();
                self.block(parts, body)
            }
        }
    }

    fn block<'o>(&'o self, parts: Vec<Unit<'o>>, body: Range<usize>) -> Unit<'o> {
        let at = parts.first().map_or(0, |first| first.at);
        let end = parts.last().map_or(at, |last| last.at + last.lines.len());
        Unit { parts, body, ..self.stretch(at..end) }
    }

    fn line(&self, at: usize) -> Unit<'_> {
        self.stretch(at..at + 1)
    }

    fn stretch(&self, lines: Range<usize>) -> Unit<'_> {
        let offset = |at| self.facts.get(at).map_or(self.text.len(), |line: &Line| line.offset);
        let text = self.text.get(offset(lines.start)..offset(lines.end)).unwrap_or_default();
        let (at, lines) = (lines.start, part(self.lines, lines));
        let code = self.facts.get(at).map_or("", |line| line.code);
        let name = self.facts.get(at).and_then(|line| line.name);
        let label = name.or(lines.first().map(|line| line.trim_ascii()));
        let label = label.unwrap_or_default();
        Unit {
            at,
            lines,
            text,
            code,
            label,
            is_setting: name.is_some(),
            parts: Vec::new(),
            body: 0..0,
        }
    }
}
