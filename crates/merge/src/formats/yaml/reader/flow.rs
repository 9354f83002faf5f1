//! Mappings and sequences between brackets, and all else that can stand within a line.

use super::{
    Reader,
    properties::Properties,
    scalars::{Scalar, Style},
    scanner::{Indent, Result, Scanner, Stop, TAB},
    tree::Item,
};
use crate::formats::yaml::Form;

/// The most characters in a key that has no `?` before it.
const MAX_KEY: usize = 1024;

impl<'a> Reader<'a> {
    /// Reads a scalar that is no block, an alias, or a flow collection as the value at `index`.
    #[inline(always)]
    pub(super) fn inline_item(
        &mut self,
        index: usize,
        parent: Indent,
        properties: &Properties,
        is_in_flow: bool,
    ) -> Result<Item<'a>> {
        let scalar = match self.scanner.peek() {
            b'[' | b'{' => return self.flow_collection(index, parent),
            b'*' if properties.is_empty() => return self.alias().map(|()| Item::Other),
            b'"' | b'\'' => self.scanner.quoted()?,
            b':' if self.scanner.is_lone(is_in_flow) => Scalar::omitted(self.scanner.at),
            b',' | b']' | b'}' if is_in_flow => Scalar::omitted(self.scanner.at),
            _ => self.scanner.plain(parent, is_in_flow)?,
        };
        Ok(Item::Scalar(scalar, None))
    }

    /// `item` with the tag among `properties`.
    #[inline(always)]
    pub(super) fn with_properties(
        &mut self,
        mut item: Item<'a>,
        properties: Properties,
    ) -> Item<'a> {
        match &mut item {
            Item::Scalar(_, tag) => *tag = properties.tag,
            Item::Other => self.needs_lines |= properties.tag.is_some(),
        }
        item
    }

    /// Checks the key that lies between `start` and here.
    #[inline(always)]
    pub(super) fn check_key_length(&self, start: usize) -> Result<()> {
        if self.scanner.at - start > MAX_KEY && self.scanner.since(start).chars().count() > MAX_KEY
        {
            return Err(Stop::Invalid("a key is too long", start));
        }
        Ok(())
    }

    fn flow_collection(&mut self, index: usize, parent: Indent) -> Result<Item<'a>> {
        let (start, opening) = (self.scanner.at, self.scanner.peek());
        let closing = if opening == b'{' { b'}' } else { b']' };
        self.open(opening.into())?;
        self.scanner.at += 1;
        while self.next_in_flow(parent)? != closing {
            if matches!(self.scanner.peek(), b',' | b']' | b'}') {
                return self.scanner.fail("a value or another bracket must come here");
            }
            let member = self.start_member(index, self.scanner.at)?;
            self.flow_member(member, parent, opening == b'{')?;
            match self.next_in_flow(parent)? {
                b',' => self.scanner.at += 1,
                next if next == closing => {}
                _ => return self.scanner.fail("a comma or a closing bracket must come here"),
            }
        }
        self.scanner.at += 1;
        self.last_end = self.scanner.at;
        Ok(self.close(index, closing.into(), Form::Flow, start))
    }

    fn flow_member(&mut self, member: usize, parent: Indent, is_in_mapping: bool) -> Result<()> {
        let entry = self.scanner;
        let is_explicit = entry.is_at(b'?');
        self.scanner.at += usize::from(is_explicit);
        let first = self.flow_item(member, parent)?;
        let has_colon = self.next_in_flow(parent)? == b':';
        let is_one_line = self.scanner.line_start == entry.line_start;
        let is_shallow = |token: &Scanner| token.starts_line() && token.indent <= parent;
        // libyaml takes no key of several lines, and YAML 1.2 no line that is indented too little.
        if has_colon
            && !is_one_line
            && !is_explicit
            && (!is_in_mapping || is_shallow(&entry) || is_shallow(&self.scanner))
        {
            return self.scanner.fail("a colon must be on the line of its key");
        }
        if is_in_mapping {
            return self.flow_pair(member, parent, first);
        }
        self.set_lead(member, entry.at);
        if !has_colon && !is_explicit {
            self.set_value(member, first);
            return Ok(());
        }
        // In `[a: b]` the item is a mapping without braces.
        self.check_key_length(entry.at)?;
        self.open('{')?;
        let pair = self.start_member(member, entry.at)?;
        self.flow_pair(pair, parent, first)?;
        self.close(member, '}', Form::Pair, entry.at);
        Ok(())
    }

    /// Reads what follows `key`, which may be nothing.
    fn flow_pair(&mut self, member: usize, parent: Indent, key: Item<'a>) -> Result<()> {
        let is_plain = matches!(&key, Item::Scalar(key, _) if key.style != Style::Quoted);
        let key_end = self.set_key(member, key)?;
        let mut value = Item::Scalar(Scalar::omitted(key_end), None);
        if self.next_in_flow(parent)? == b':' {
            self.scanner.at += 1;
            self.set_lead(member, self.scanner.at);
            match self.scanner.peek() {
                // Of `{a:, b: 1}`, libyaml makes an error and Go a key with a colon in it.
                b',' | b']' | b'}' if is_plain => self.needs_lines = true,
                _ if is_plain && !self.scanner.peek().is_ascii_whitespace() => {
                    return self.scanner.fail("a key needs a colon and a space after it");
                }
                _ => {}
            }
            value = self.flow_item(member, parent)?;
        }
        self.set_value(member, value);
        Ok(())
    }

    fn flow_item(&mut self, index: usize, parent: Indent) -> Result<Item<'a>> {
        let (before, mut properties) = (self.scanner.at, Properties::default());
        while matches!(self.next_in_flow(parent)?, b'!' | b'&') {
            properties.add(self.properties(true)?, self.scanner.at)?;
        }
        let mut item = self.inline_item(index, parent, &properties, true)?;
        if matches!(&item, Item::Scalar(scalar, _) if scalar.style == Style::Omitted) {
            let end = properties.tag.as_ref().map_or(before, |tag| tag.end);
            item = Item::Scalar(Scalar::omitted(end), None);
        }
        Ok(self.with_properties(item, properties))
    }

    /// Moves to the next token, and gives its first byte.
    fn next_in_flow(&mut self, parent: Indent) -> Result<u8> {
        self.scanner.skip_blank()?;
        self.scanner.check_continuation("a bracket is not closed")?;
        if self.scanner.is_indented_by_tab()
            && self.scanner.indent <= parent
            && self.scanner.byte(self.scanner.at - 1) == b'\t'
        {
            return self.scanner.fail(TAB);
        }
        Ok(self.scanner.peek())
    }
}
