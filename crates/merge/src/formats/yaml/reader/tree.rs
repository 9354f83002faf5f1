//! Notes each value that is read: its place as a [`Node`], and its meaning as JSON text.

use std::ops::Range;

use super::{
    Reader,
    scalars::{Scalar, Style},
    scanner::{Result, Stop},
};
use crate::formats::yaml::{Form, MAX_DEPTH, MAX_VALUES, Node, scalar};

/// What has been read where a key or a value may stand.
pub enum Item<'a> {
    /// A scalar with the place of its tag. It is noted once it is known to be a key or a value.
    Scalar(Scalar<'a>, Option<Range<usize>>),
    /// A collection, which has been noted as a value, or an alias.
    Other,
}

impl<'a> Reader<'a> {
    /// Starts a member of the collection at `parent`, and gives its index.
    pub(super) fn start_member(&mut self, parent: usize, entry: usize) -> Result<usize> {
        let index = self.nodes.len();
        if index > MAX_VALUES {
            return Err(Stop::PastLimits);
        }
        if index > parent + 1 {
            self.json.push(',');
        }
        let json_start = self.json.len();
        self.nodes.push(Node {
            parent,
            entry,
            json_key: json_start,
            json_start,
            ..Node::default()
        });
        Ok(index)
    }

    /// Notes where the value of the member at `index` may start.
    pub(super) fn set_lead(&mut self, index: usize, lead: usize) {
        if let Some(node) = self.nodes.get_mut(index) {
            node.lead = Some(lead);
        }
    }

    /// Notes the key of the member at `index`, and gives its end.
    pub(super) fn set_key(&mut self, index: usize, key: Item<'a>) -> Result<usize> {
        let (Item::Scalar(key, tag), Some(node)) = (key, self.nodes.get_mut(index)) else {
            self.needs_lines = true;
            return Ok(self.scanner.at);
        };
        let is_plain = key.style == Style::Plain;
        if !(is_plain || key.style == Style::Quoted) || (is_plain && key.value == "<<") {
            self.needs_lines = true;
            return Ok(key.end);
        }
        scalar::push_quoted(&mut self.json, &key.value);
        self.json.push(':');
        (node.key_end, node.json_start) = (key.end, self.json.len());
        let is_typed = tag.is_some() || (is_plain && scalar::may_be_no_string(&key.value));
        match self.keys.insert((node.parent, key.value), is_typed) {
            Some(was_typed) if was_typed == is_typed => {
                return Err(Stop::Invalid("a key is repeated", key.start));
            }
            // `"1"` and `1` may both be keys of one mapping, though not of one tree.
            Some(_) => self.needs_lines = true,
            None => {}
        }
        Ok(key.end)
    }

    /// Notes the value of the member at `index`.
    pub(super) fn set_value(&mut self, index: usize, value: Item) {
        let (Item::Scalar(value, tag), Some(node)) = (value, self.nodes.get_mut(index)) else {
            return;
        };
        (node.start, node.head_end, node.end) = (value.start, value.end, value.end);
        node.next = index + 1;
        if let Style::Block { header_end } = value.style {
            (node.form, node.head_end) = (Form::BlockScalar, header_end);
        }
        let is_plain = matches!(value.style, Style::Plain | Style::Omitted);
        match tag {
            None if is_plain => scalar::push_plain(&mut self.json, &value.value),
            None => scalar::push_string(&mut self.json, &value.value),
            Some(tag) => {
                node.start = tag.start;
                let tag = self.scanner.text.get(tag).unwrap_or_default();
                scalar::push_tagged(&mut self.json, tag, &value.value, is_plain);
            }
        }
        self.last_end = node.end;
    }

    /// Starts a collection, whose JSON starts with `bracket`.
    pub(super) fn open(&mut self, bracket: char) -> Result<()> {
        self.depth += 1;
        self.json.push(bracket);
        if self.depth > MAX_DEPTH { Err(Stop::PastLimits) } else { Ok(()) }
    }

    /// Ends the collection at `index`, which lies from `start` to the end of what was read last.
    pub(super) fn close(
        &mut self,
        index: usize,
        bracket: char,
        form: Form,
        start: usize,
    ) -> Item<'a> {
        self.depth -= 1;
        self.json.push(bracket);
        let next = self.nodes.len();
        if let Some(node) = self.nodes.get_mut(index) {
            (node.form, node.start, node.next) = (form, start, next);
            (node.head_end, node.end) = (self.last_end, self.last_end);
        }
        Item::Other
    }
}
