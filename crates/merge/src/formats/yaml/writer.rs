//! Writes values that the text does not have: as the donor spells them, or like their neighbours.

use json::Json;

use super::{
    Form, MAX_BYTES, Node, scalar,
    source::{Source, is_break},
};

/// The width of `- `.
const DASH: usize = 2;

/// How block scalars are kept from swallowing the comments or blank lines that come to follow them.
#[derive(Clone, Copy)]
pub struct Care {
    /// No value that the text lacks spans lines, not even one of the donor's.
    pub quotes_donors: bool,
    /// One in the text itself gets an empty comment below it.
    pub closes_own: bool,
}

/// A text that is being written.
pub struct Writer<'a> {
    /// What has been written so far.
    pub text: String,
    donor: Option<&'a Source<'a>>,
    care: Care,
    line_break: &'static str,
    /// How far a mapping, and a list, are indented below their key.
    mapping_step: usize,
    list_step: usize,
}

impl<'a> Writer<'a> {
    /// Starts a text that has the line breaks and the indentation of `own`.
    pub fn new(own: &Source, donor: Option<&'a Source<'a>>, care: Care) -> Self {
        Self {
            text: String::with_capacity(own.text.len() + 256),
            donor,
            care,
            line_break: own.line_break(),
            mapping_step: own.step(false),
            list_step: own.step(true),
        }
    }

    /// The place in the donor's text from which `value` can be copied.
    pub fn donated(&self, value: &Json) -> Option<(&'a Source<'a>, &'a Node)> {
        let donor = self.donor.filter(|_| !value.is_edited())?;
        let node = donor.nodes.get(donor.index_of(value)?)?;
        let is_simple =
            || node.form != Form::BlockScalar && is_one_line(donor.slice(node.start, node.end));
        let stands_alone = !matches!(node.form, Form::Pair | Form::Documents | Form::Blank);
        (stands_alone && (!self.care.quotes_donors || is_simple())).then_some((donor, node))
    }

    /// Whether the donor has the members of `value` between brackets.
    pub fn was_flow(&self, value: &Json) -> bool {
        self.donor
            .and_then(|donor| donor.counterpart(value))
            .is_some_and(|node| node.form == Form::Flow)
    }

    /// Whether `value` is written as a block collection, where it may be.
    pub fn is_block(&self, value: &Json) -> bool {
        is_filled(value) && self.donated(value).is_none_or(|(_, node)| node.form == Form::Block)
    }

    /// Starts a line, and indents it.
    pub fn new_line(&mut self, column: usize) {
        self.text.push_str(self.line_break);
        // Many lines times a wide indentation would fill the memory. Such a result is refused.
        if self.text.len() <= MAX_BYTES {
            self.text.extend(std::iter::repeat_n(' ', column));
        }
    }

    /// Ends the last line, if one has been begun.
    pub fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.new_line(0);
        }
    }

    fn is_at_line_start(&self) -> bool {
        self.text.trim_start_matches('\u{feff}').bytes().next_back().is_none_or(is_break)
    }

    /// A document of its own lines, without a `---`.
    pub fn document(&mut self, value: &Json) {
        self.end_line();
        if self.is_block(value) {
            self.block(value, 0);
        } else {
            self.flow(value);
        }
        self.new_line(0);
    }

    /// A comment that is indented less than a block scalar ends it.
    pub fn close_block_scalar(&mut self, column: usize) {
        if self.care.closes_own {
            self.new_line(column);
            self.text.push('#');
        }
    }

    /// `lines` starts with a line break. Before a collection's first member, a line may be begun.
    pub fn comment_lines(&mut self, mut lines: &str, is_first: bool) {
        if is_first {
            self.text.truncate(self.text.trim_end_matches(' ').len());
            if self.is_at_line_start() {
                lines = lines.strip_prefix('\r').unwrap_or(lines);
                lines = lines.strip_prefix('\n').unwrap_or(lines);
            }
        }
        self.text.push_str(lines);
    }

    /// A block collection whose first member starts here, at `column`.
    pub fn block(&mut self, value: &Json, column: usize) {
        if let Some((donor, node)) =
            self.donated(value).filter(|(_, node)| node.form == Form::Block)
        {
            return self.shifted(
                donor.slice(node.start, node.end),
                donor.column(node.start),
                column,
            );
        }
        for (count, (name, member)) in members_of(value).into_iter().enumerate() {
            if count > 0 {
                self.new_line(column);
            }
            self.block_member(name, member, column);
        }
    }

    /// A key or a dash that starts here, at `column`, and its value.
    pub fn block_member(&mut self, name: Option<&str>, value: &Json, column: usize) {
        if let Some((donor, node)) = self.donated(value)
            && donor.is_in_block(node)
            && donor.is_named(node, name)
        {
            let member = donor.slice(node.entry, donor.line_end(node.end));
            return self.shifted(member, donor.column(node.entry), column);
        }
        match name {
            Some(name) => self.key(name, value, false),
            None => self.text.push('-'),
        }
        self.block_value(value, name.is_some(), column, " ", "");
    }

    /// What follows the colon or the dash of a member at `column`.
    pub fn block_value(
        &mut self,
        value: &Json,
        has_key: bool,
        column: usize,
        space: &str,
        comment: &str,
    ) {
        if self.is_block(value) {
            let step = if value.is_list() { self.list_step } else { self.mapping_step };
            let column = column + if has_key { step } else { DASH };
            if has_key || !comment.trim_ascii().is_empty() {
                self.text.push_str(comment);
                self.new_line(column);
            } else {
                self.text.push(' ');
            }
            return self.block(value, column);
        }
        let Some((donor, node)) = self.donated(value) else {
            self.text.push_str(space);
            if let Some(text) =
                value.as_str().filter(|text| !self.care.quotes_donors && scalar::fits_block(text))
            {
                return self.literal(&text, column + self.mapping_step.max(DASH), comment);
            }
            if value.is_container() {
                self.flow(value);
            } else {
                self.text.push_str(&scalar::spell(value, false));
            }
            return self.text.push_str(comment);
        };
        // In a long line of flow members, finding the column of each would be quadratic.
        let is_short = is_one_line(donor.slice(node.start, node.end));
        let from = if is_short { column } else { donor.column(node.entry) };
        if node.start < node.end {
            self.text.push_str(space);
        }
        self.shifted(donor.slice(node.start, node.head_end), from, column);
        self.text.push_str(comment);
        if node.form == Form::BlockScalar {
            self.shifted(donor.slice(donor.line_end(node.head_end), node.end), from, column);
        }
    }

    /// A text of several lines, such as a merged script, stays readable as a block scalar.
    fn literal(&mut self, text: &str, column: usize, comment: &str) {
        self.text.extend([if text.ends_with('\n') { "|" } else { "|-" }, comment]);
        for line in text.lines() {
            self.new_line(if line.is_empty() { 0 } else { column });
            self.text.push_str(line);
        }
    }

    /// A value on one line, fit to stand between brackets.
    pub fn flow(&mut self, value: &Json) {
        if let Some((donor, node)) = self.donated(value)
            && let spelling = donor.slice(node.start, node.end)
            && (node.form == Form::Flow
                || (node.form == Form::Scalar && fits_flow(donor, node, spelling)))
            && is_one_line(spelling)
        {
            return self.text.push_str(spelling);
        }
        if !value.is_container() {
            return self.text.push_str(&scalar::spell(value, true));
        }
        self.text.push(if value.is_list() { '[' } else { '{' });
        for (count, (name, member)) in members_of(value).into_iter().enumerate() {
            if count > 0 {
                self.text.push_str(", ");
            }
            self.flow_member(name, member);
        }
        self.text.push(if value.is_list() { ']' } else { '}' });
    }

    /// A member of a collection between brackets.
    pub fn flow_member(&mut self, name: Option<&str>, value: &Json) {
        if let Some(name) = name {
            self.key(name, value, true);
            self.text.push(' ');
        }
        self.flow(value);
    }

    /// The tree cannot tell the key `80` from `"80"`, but the donor can.
    fn key(&mut self, name: &str, value: &Json, is_in_flow: bool) {
        let donated = self.donor.and_then(|donor| {
            let node = donor.counterpart(value).filter(|node| donor.is_named(node, Some(name)))?;
            let key = donor.slice(node.entry, node.key_end);
            let fits = !is_in_flow || fits_flow(donor, node, key);
            (fits && is_one_line(key) && !key.starts_with('?')).then(|| key.to_owned())
        });
        self.text.push_str(&donated.unwrap_or_else(|| scalar::spell_string(name, is_in_flow)));
        self.text.push(':');
    }

    /// Copies lines that stood at column `from` to column `to`. The first is already in place.
    fn shifted(&mut self, lines: &str, from: usize, to: usize) {
        for (count, mut line) in lines.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
            if count > 0 {
                let indent = line.len() - line.trim_start_matches(' ').len();
                self.new_line(if line.is_empty() { 0 } else { (indent + to).saturating_sub(from) });
                line = line.trim_start_matches(' ');
            }
            self.text.push_str(line);
        }
    }
}

/// The fields of a mapping with their names, or the items of a list.
pub fn members_of(value: &Json) -> Vec<(Option<&str>, &Json)> {
    let items = value.items().unwrap_or_default().iter().map(|item| (None, item));
    value.fields().map(|(name, field)| (Some(name.as_str()), field)).chain(items).collect()
}

/// Whether it is a collection with a member. An empty one has no block style.
pub fn is_filled(value: &Json) -> bool {
    value.fields().next().is_some() || value.items().is_some_and(|items| !items.is_empty())
}

fn is_one_line(text: &str) -> bool {
    !text.bytes().any(is_break)
}

/// Whether the donor's spelling of a scalar or a key means the same between brackets.
fn fits_flow(donor: &Source, node: &Node, spelling: &str) -> bool {
    let is_safe = spelling.starts_with(['"', '\''])
        || !spelling.contains([',', '[', ']', '{', '}', ':', '?']);
    !spelling.is_empty() && (is_safe || !donor.is_in_block(node))
}
