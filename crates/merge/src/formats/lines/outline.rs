//! `lines → units`. A unit is a line, or a block: a first line, the units in it, and perhaps a
//! closing line. Blocks are known by brackets, tags, keywords, quotes, `[sections]` and indentation.

use std::ops::Range;

use super::diff::part;
use super::names::{self, Form};
use super::syntax::{self, Fence, has_letters, is_branch, is_comment, is_section, margin};

/// How deep blocks nest. Below that, each line is a unit.
const MAX_DEPTH: usize = 24;

/// A line or a block.
pub(super) struct Unit<'a> {
    /// The index of its first line in the text.
    pub at: usize,
    /// How many blocks lie around it.
    pub depth: usize,
    pub lines: &'a [&'a str],
    /// Its lines less their margins, and less the blank ones.
    pub text: &'a str,
    /// The code in its first line. A comment and a blank line have none.
    pub code: &'a str,
    /// Its name, or else its first line.
    pub label: &'a str,
    pub form: Form,
    /// A block's first line, its body and its closing line. An `if` has no first line of its own:
    /// its body is its branches, so that a new first branch is not taken for the old one.
    pub parts: Vec<Unit<'a>>,
    body: Range<usize>,
}

impl<'a> Unit<'a> {
    /// Its first line as it is written.
    pub(super) fn first_line(&self) -> &'a str {
        self.lines.first().copied().unwrap_or_default()
    }

    /// A block's first line, with the `{` below it. A line is its own head, since another version may make a block of it.
    pub(super) fn head(&self) -> Option<&Self> {
        if self.is_block() { part(&self.parts, 0..self.body.start).first() } else { Some(self) }
    }

    /// The units in a block.
    pub(super) fn body(&self) -> &[Self] {
        part(&self.parts, self.body.clone())
    }

    /// A block's closing line.
    pub(super) fn foot(&self) -> Option<&Self> {
        self.parts.get(self.body.end)
    }

    /// Whether it is more than a line.
    pub(super) fn is_block(&self) -> bool {
        !self.parts.is_empty()
    }

    /// Whether it is neither a comment nor blank.
    pub(super) fn is_code(&self) -> bool {
        !self.code.is_empty()
    }

    /// Its text, unless it is a blank or closing line. Two equal ones of those prove nothing.
    pub(super) fn telling_text(&self) -> Option<&'a str> {
        Some(self.text).filter(|text| has_letters(text) && syntax::closes(self.code).is_none())
    }

    /// Whether it is a section or a mapping of settings. A `[[name]]` is none, and neither is a
    /// section with indented directives, such as Fluent Bit's `[OUTPUT]`: those may repeat.
    pub(super) fn is_table(&self) -> bool {
        let is_ini = is_section(self.code) && !self.code.starts_with("[[");
        let is_mapping = self.form != Form::Nameless && self.code.ends_with([':', '{']);
        let is_entry = |unit: &Self| {
            unit.form == Form::Setting
                || is_ini && margin(unit.first_line()).is_empty()
                || unit.is_block() && unit.is_table()
        };
        (is_ini || is_mapping) && self.body().iter().filter(|unit| unit.is_code()).all(is_entry)
    }

    /// The code that says which item of a list this block is, such as `name = "a"` in a `[[user]]`.
    pub(super) fn item_name(&self) -> Option<&'a str> {
        let is_item = self.code.starts_with("- ")
            || self.code.starts_with(['[', '{']) && self.form == Form::Nameless
            || self.code.starts_with('<') && self.form == Form::Heading;
        if !is_item {
            return None;
        }
        self.parts.iter().find(|part| names::names_item(part.code)).map(|part| part.code)
    }

    /// Whether `other` has all of its lines, in their order.
    pub(super) fn is_within(&self, other: &Self) -> bool {
        let mut others = other.text.lines();
        self.text.lines().all(|line| others.any(|other| other == line))
    }
}

/// What is known of one line.
struct Facts<'a> {
    code: &'a str,
    indent: usize,
    starts_section: bool,
    /// Where it starts in the text without margins.
    offset: usize,
    /// The line that closes the block that it opens.
    closed_at: Option<usize>,
}

/// A line that waits for its closing line.
struct Opener {
    at: usize,
    fence: Fence,
    indent: usize,
}

/// Where some lines lie among the blocks.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    /// Whether brackets or sections give the structure there, so that people indent carelessly.
    is_fenced: bool,
}

/// A text, read as far as is needed to cut it into units.
pub(super) struct Outline<'a> {
    lines: &'a [&'a str],
    facts: Vec<Facts<'a>>,
    /// The lines less their margins, and less the blank ones.
    text: String,
}

impl<'a> Outline<'a> {
    /// Reads `lines`, and finds the closing line of each opening one.
    pub(super) fn of(lines: &'a [&'a str]) -> Self {
        let mut facts: Vec<Facts> = Vec::with_capacity(lines.len());
        let mut text = String::new();
        let mut openers: Vec<Opener> = Vec::new();
        // The line that has opened a quote, and what ends that.
        let mut quote: Option<(usize, &str)> = None;
        for (at, line) in lines.iter().enumerate() {
            let (code, indent) = (syntax::code(line), margin(line).len());
            let starts_section = syntax::starts_section(line, code);
            facts.push(Facts { code, indent, starts_section, offset: text.len(), closed_at: None });
            if indent < line.len() {
                text.extend([line.trim_ascii(), "\n"]);
            }
            match quote {
                None => quote = syntax::opens_quote(line, code).map(|end| (at, end)),
                Some((start, end)) if syntax::closes_quote(line, end) => {
                    if let Some(opening) = facts.get_mut(start) {
                        opening.closed_at = Some(at);
                    }
                    quote = None;
                }
                Some(_) => {}
            }
            if let Some(fence) = syntax::closes(code) {
                // The indentation must agree, since a line of prose can start with "if" too.
                let mut nearest = openers.iter().enumerate().rev().take(MAX_DEPTH);
                if let Some((depth, opener)) =
                    nearest.find(|(_, opener)| opener.fence == fence && opener.indent == indent)
                    && let Some(opening) = facts.get_mut(opener.at)
                {
                    opening.closed_at = Some(at);
                    openers.truncate(depth);
                }
            } else if let Some(fence) = syntax::opens(code) {
                openers.push(Opener { at, fence, indent });
            }
        }
        Self { lines, facts, text }
    }

    /// The outermost units.
    pub(super) fn units(&self) -> Vec<Unit<'_>> {
        self.level(0..self.lines.len(), Nesting::default())
    }

    fn level(&self, mut lines: Range<usize>, nesting: Nesting) -> Vec<Unit<'_>> {
        let mut units = Vec::new();
        while let Some(first) = part(&self.facts, lines.clone()).first() {
            let unit = self.first_unit(first, lines.clone(), nesting);
            lines.start += unit.lines.len();
            units.push(unit);
        }
        units
    }

    /// The unit at the top of `lines`, which start with `first`.
    fn first_unit(&self, first: &Facts, lines: Range<usize>, nesting: Nesting) -> Unit<'_> {
        let Nesting { depth, is_fenced } = nesting;
        let at = lines.start;
        if depth == MAX_DEPTH {
            return self.line(at, depth);
        }
        let brace = self.brace_below(first, lines.clone());
        let closed_at = brace.unwrap_or(first).closed_at.filter(|end| lines.contains(end));
        if closed_at.is_none() && first.code.is_empty() {
            return self.line(at, depth);
        }
        let end = closed_at.unwrap_or_else(|| self.end_of(first, lines, is_fenced));
        if closed_at.is_none() && end == at + 1 {
            return self.line(at, depth);
        }
        let fence = closed_at.and_then(|_| syntax::opens(brace.unwrap_or(first).code));
        let is_fenced = is_fenced || fence.is_some() || first.starts_section;
        let head = at..at + 1 + usize::from(brace.is_some());
        let mut parts = vec![self.stretch(head.clone(), depth)];
        parts.extend(self.level(head.end..end, Nesting { depth: depth + 1, is_fenced }));
        if closed_at.is_none() {
            return self.unclosed_block(parts);
        }
        let mut body = 1..parts.len();
        if fence == Some(Fence::Keyword) {
            parts = self.branches(parts);
            body = 0..parts.len();
        }
        parts.push(self.line(end, depth));
        self.block(parts, body)
    }

    /// The `{` that stands alone below the title of its block, as in logrotate's files.
    fn brace_below(&self, title: &Facts, lines: Range<usize>) -> Option<&Facts<'a>> {
        let brace = part(&self.facts, lines.start + 1..lines.end).first()?;
        let is_title = || title.closed_at.is_none() && syntax::may_be_title(title.code);
        let is_closed = brace.closed_at.is_some_and(|end| lines.contains(&end));
        (brace.code == "{" && is_closed && is_title()).then_some(brace)
    }

    /// Where the block ends that `head` starts at the top of `lines`, and that no line closes.
    fn end_of(&self, head: &Facts, lines: Range<usize>, is_fenced: bool) -> usize {
        let past = |at: usize, line: &Facts| {
            line.closed_at.filter(|end| lines.contains(end)).unwrap_or(at) + 1
        };
        let (mut at, mut end) = (lines.start + 1, lines.start + 1);
        if syntax::is_property_key(head.code) {
            return part(&self.facts, at..lines.end).first().map_or(end, |value| past(at, value));
        }
        let is_in_section = head.starts_section;
        let announces_more = head.code.ends_with([':', '\\', ',', '(', '[', '{', ')', '|', '>']);
        if is_fenced
            && !is_in_section
            && (!announces_more || is_branch(head.code) && !head.code.ends_with(':'))
        {
            return end;
        }
        // YAML need not indent the items of a list.
        let may_have_items = head.code.ends_with(':') && !head.code.starts_with('-');
        while let Some(line) = part(&self.facts, at..lines.end).first() {
            let needs_no_indent = is_in_section && !line.starts_section
                || may_have_items && line.code.starts_with("- ");
            let is_inside =
                line.indent > head.indent || line.indent == head.indent && needs_no_indent;
            if !is_inside && !line.code.is_empty() {
                break;
            }
            at = past(at, line);
            if !line.code.is_empty() || is_inside && self.is_comment(at - 1) {
                end = at;
            }
        }
        // A comment right above the next section is about that one.
        if is_in_section && end == at && at < lines.end {
            while self.is_comment(end - 1) {
                end -= 1;
            }
        }
        end
    }

    fn is_comment(&self, at: usize) -> bool {
        self.lines.get(at).is_some_and(|line| is_comment(line))
    }

    /// Groups the units from an `if` to its end into a block for each branch.
    fn branches<'o>(&'o self, units: Vec<Unit<'o>>) -> Vec<Unit<'o>> {
        let mut groups: Vec<Vec<Unit>> = Vec::new();
        for unit in units {
            match groups.last_mut() {
                Some(group) if unit.is_block() || !is_branch(unit.code) => group.push(unit),
                _ => groups.push(vec![unit]),
            }
        }
        let mut branches = Vec::new();
        for mut group in groups {
            // As between any two blocks, a blank line between branches belongs to neither.
            let last_filled = group.iter().rposition(|unit| !unit.text.is_empty()).unwrap_or(0);
            let blanks = group.split_off(last_filled + 1);
            if group.len() > 1 {
                branches.push(self.unclosed_block(group));
            } else {
                branches.extend(group);
            }
            branches.extend(blanks);
        }
        branches
    }

    fn unclosed_block<'o>(&'o self, parts: Vec<Unit<'o>>) -> Unit<'o> {
        let body = 1..parts.len();
        self.block(parts, body)
    }

    fn block<'o>(&'o self, parts: Vec<Unit<'o>>, body: Range<usize>) -> Unit<'o> {
        let (at, depth) = parts.first().map_or((0, 0), |first| (first.at, first.depth));
        let end = parts.last().map_or(at, |last| last.at + last.lines.len());
        let mut block = Unit { parts, body, ..self.stretch(at..end, depth) };
        if is_section(block.code) && !block.is_table() {
            block.form = Form::Nameless;
        }
        block.label = block.item_name().unwrap_or(block.label);
        block
    }

    fn line(&self, at: usize, depth: usize) -> Unit<'_> {
        self.stretch(at..at + 1, depth)
    }

    /// A unit without parts.
    fn stretch(&self, range: Range<usize>, depth: usize) -> Unit<'_> {
        let offset = |at| self.facts.get(at).map_or(self.text.len(), |line: &Facts| line.offset);
        let text = self.text.get(offset(range.start)..offset(range.end)).unwrap_or_default();
        let (at, lines) = (range.start, part(self.lines, range));
        let code = self.facts.get(at).map_or("", |line| line.code);
        let (form, name) = names::read(code, lines.len() > 1);
        let first_line = lines.first().map_or("", |line| line.trim_ascii());
        let label = name.unwrap_or(if form == Form::Nameless { first_line } else { code });
        Unit { at, depth, lines, text, code, label, form, parts: Vec::new(), body: 0..0 }
    }
}
