//! Mappings and sequences whose indentation shows their members.

use super::{
    Reader,
    properties::Properties,
    scalars::Scalar,
    scanner::{Indent, Result, Scanner, TAB, is_line_end, is_space},
    tree::Item,
};
use crate::formats::yaml::Form;

/// What comes before a value, which decides where a block collection may start.
#[derive(Clone, Copy, PartialEq)]
pub enum Lead {
    /// `a:` or `---`. A collection starts on a later line, and a list may be level with its key.
    Key,
    /// `-`. A collection may start on the same line.
    Dash,
    /// The `?` or the `:` of an explicit key, which allow both.
    Explicit,
}

impl<'a> Reader<'a> {
    /// Reads the value at `index`, in a collection at the column `parent`.
    pub(super) fn block_item(
        &mut self,
        index: usize,
        parent: Indent,
        lead: Lead,
    ) -> Result<Item<'a>> {
        // Those on lines of their own. Those before `a: 1` on its line are the key's.
        let mut above = Properties::default();
        let mut end = self.scanner.at;
        let item = loop {
            self.scanner.skip_blank()?;
            let start = self.scanner;
            let is_dash = start.is_at(b'-');
            let least = if is_dash && lead != Lead::Dash { parent } else { parent + 1 };
            if start.is_past_document() || (start.starts_line() && start.indent < least) {
                break Item::Scalar(Scalar::omitted(end), None);
            }
            let may_open = start.starts_line() || lead != Lead::Key;
            if may_open && is_dash {
                break self.block_sequence(index)?;
            } else if may_open && start.is_at(b'?') {
                break self.block_mapping(index, &start, None)?;
            }
            let beside = self.properties(false)?;
            if !beside.is_empty() && self.scanner.ends_line()? {
                end = beside.tag.as_ref().map_or(end, |tag| tag.end);
                above.add(beside, start.at)?;
                continue;
            }
            if matches!(self.scanner.peek(), b'|' | b'>') {
                above.add(beside, start.at)?;
                break Item::Scalar(self.scanner.block(parent)?, None);
            }
            let item = self.inline_item(index, parent, &beside, false)?;
            if !self.is_at_colon_after(&start) {
                if start.peek() == b'*' && !above.is_empty() {
                    return start.fail("an alias has a tag or an anchor");
                }
                above.add(beside, start.at)?;
                break item;
            } else if !may_open {
                return self.scanner.fail("a value with a colon and a space needs quotes");
            }
            let key = self.with_properties(item, beside);
            break self.block_mapping(index, &start, Some(key))?;
        };
        Ok(self.with_properties(item, above))
    }

    fn block_sequence(&mut self, index: usize) -> Result<Item<'a>> {
        let start = self.scanner;
        self.open('[')?;
        loop {
            check_no_tab(&self.scanner)?;
            let member = self.start_member(index, self.scanner.at)?;
            self.block_value(member, start.column(), Lead::Dash)?;
            if !self.has_member_at(start.column())? || !self.scanner.is_at(b'-') {
                return Ok(self.close_block(index, ']', start.at));
            }
        }
    }

    /// A mapping is mostly known for one only once its first `key` has been read.
    fn block_mapping(
        &mut self,
        index: usize,
        start: &Scanner<'a>,
        mut key: Option<Item<'a>>,
    ) -> Result<Item<'a>> {
        let (column, mut entry) = (start.column(), *start);
        self.open('{')?;
        loop {
            check_no_tab(&entry)?;
            let member = self.start_member(index, entry.at)?;
            if entry.is_at(b'?') {
                self.explicit_member(member, column)?;
            } else {
                let key = match key.take() {
                    Some(key) => key,
                    None => {
                        let properties = self.properties(false)?;
                        let key = self.inline_item(member, column, &properties, false)?;
                        self.with_properties(key, properties)
                    }
                };
                if !self.is_at_colon_after(&entry) {
                    return entry.fail("a key needs a colon and a space after it");
                }
                self.check_key_length(entry.at)?;
                self.set_key(member, key)?;
                self.block_value(member, column, Lead::Key)?;
            }
            if !self.has_member_at(column)? {
                return Ok(self.close_block(index, '}', start.at));
            }
            entry = self.scanner;
        }
    }

    /// `? key`, and perhaps `: value` on a later line.
    fn explicit_member(&mut self, member: usize, column: Indent) -> Result<()> {
        self.scanner.at += 1;
        let key = self.block_item(member, column, Lead::Explicit)?;
        let key_end = self.set_key(member, key)?;
        if self.has_member_at(column)? && self.scanner.is_at(b':') {
            check_no_tab(&self.scanner)?;
            return self.block_value(member, column, Lead::Explicit);
        }
        self.set_value(member, Item::Scalar(Scalar::omitted(key_end), None));
        Ok(())
    }

    /// Reads a dash or a colon, and the value after it.
    fn block_value(&mut self, member: usize, column: Indent, lead: Lead) -> Result<()> {
        self.scanner.at += 1;
        self.set_lead(member, self.scanner.at);
        let value = self.block_item(member, column, lead)?;
        self.set_value(member, value);
        Ok(())
    }

    /// Whether what was read since `start` is a key: it has one line, and a colon follows on that.
    #[inline(always)]
    fn is_at_colon_after(&mut self, start: &Scanner) -> bool {
        self.scanner.skip_spaces();
        self.scanner.is_at(b':') && self.scanner.line_start == start.line_start
    }

    /// Moves to the next token, and tells whether it starts a line at `column`.
    fn has_member_at(&mut self, column: Indent) -> Result<bool> {
        self.scanner.skip_blank()?;
        if self.scanner.is_past_document() {
            Ok(false)
        } else if !self.scanner.starts_line() && self.scanner.is_at(b':') {
            self.scanner.fail("this key is indented more than the one before it")
        } else if !self.scanner.starts_line() {
            self.scanner.fail("more follows a complete value")
        } else if self.scanner.indent > column {
            self.scanner.fail("the indentation fits no line above")
        } else {
            Ok(self.scanner.indent == column)
        }
    }

    /// A block ends with its last line, and so takes in a comment there.
    fn close_block(&mut self, index: usize, bracket: char, start: usize) -> Item<'a> {
        while !is_line_end(self.scanner.byte(self.last_end)) {
            self.last_end += 1;
        }
        self.close(index, bracket, Form::Block, start)
    }
}

/// A member's column must not depend on the width of a tab.
fn check_no_tab(entry: &Scanner) -> Result<()> {
    let has_tab = if entry.starts_line() {
        entry.is_indented_by_tab()
    } else {
        let before = entry.since(entry.line_start).bytes().rev();
        before.take_while(|&byte| is_space(byte)).any(|byte| byte == b'\t')
    };
    if has_tab { entry.fail(TAB) } else { Ok(()) }
}
