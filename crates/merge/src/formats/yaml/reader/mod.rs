//! `YAML text → where each value lies + the JSON text of what it means`
//!
//! This reads YAML 1.2 by recursive descent, in one pass. The libraries that give positions queue
//! tokens and events, and take six times the instructions and a tenth of the module. The tests hold
//! this reader to two of them, on random and damaged texts.

mod block;
mod flow;
mod properties;
mod scalars;
mod scanner;
mod tree;

use std::borrow::Cow;

use json::{Map, Set};

use self::{
    block::Lead,
    scalars::Style,
    scanner::{END, Result, Scanner, Stop},
    tree::Item,
};
use super::{Form, MAX_BYTES, MAX_VALUES, Node, Unread, source::first_line};

/// What a text holds.
pub struct Reading {
    /// The first is the list of documents. A collection's members follow it.
    pub nodes: Vec<Node>,
    /// The list of the documents that are not empty.
    pub json: String,
}

/// Reads all of `text`.
pub fn read(text: &str) -> std::result::Result<Reading, Unread> {
    if text.len() > MAX_BYTES {
        return Err(Unread::PastLimits);
    }
    let mut reader = Reader {
        scanner: Scanner::new(text, first_line(text)),
        nodes: vec![Node { form: Form::Documents, end: text.len(), ..Node::default() }],
        json: String::with_capacity(text.len() + 16),
        last_end: 0,
        depth: 0,
        keys: Map::default(),
        anchors: Set::default(),
        handles: Set::default(),
        needs_lines: false,
    };
    // A line of twenty bytes with one key is usual, and growing costs more than room does.
    let expected = MAX_VALUES.min(text.len() / 20);
    reader.nodes.reserve(expected * 2);
    reader.keys.reserve(expected);
    match reader.documents() {
        Err(Stop::PastLimits) => Err(Unread::PastLimits),
        Err(Stop::Invalid(reason, at)) => Err(invalid(text, reason, at)),
        Ok(Count { collections: 0, scalars: 1 }) => Err(Unread::NoCollection),
        Ok(Count { scalars: 0, .. }) if !reader.needs_lines => {
            Ok(Reading { nodes: reader.nodes, json: reader.json })
        }
        Ok(_) => Err(Unread::NeedsLines),
    }
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    nodes: Vec<Node>,
    json: String,
    /// Where the last value ends. The scanner may have moved on.
    last_end: usize,
    /// How many collections are open.
    depth: usize,
    /// Each key with the index of its mapping, and whether it may be no string.
    keys: Map<(usize, Cow<'a, str>), bool>,
    /// The anchors of this document, and the tag handles that it declares.
    anchors: Set<&'a str>,
    handles: Set<&'a str>,
    /// Once this is set, `nodes` and `json` mean nothing, and reading goes on only to find faults.
    needs_lines: bool,
}

/// How many documents of each kind a text has.
#[derive(Default)]
struct Count {
    collections: usize,
    scalars: usize,
}

impl Reader<'_> {
    fn documents(&mut self) -> Result<Count> {
        let (mut count, mut has_directives) = (Count::default(), false);
        self.json.push('[');
        self.scanner.skip_blank()?;
        while self.scanner.peek() != END {
            self.anchors.clear();
            self.handles.clear();
            if self.directives()? {
                has_directives = true;
                if !self.scanner.is_at_marker(b'-') {
                    return self.scanner.fail("a directive needs a --- after it");
                }
            }
            self.document(&mut count)?;
            self.scanner.skip_blank()?;
            if !self.scanner.is_past_document() {
                return self.scanner.fail("this fits no line above");
            }
            if self.scanner.is_at_marker(b'.') {
                self.scanner.at += 3;
                if !self.scanner.ends_line()? {
                    return self.scanner.fail("more follows the end of a document");
                }
                self.scanner.skip_blank()?;
            }
        }
        self.json.push(']');
        // A document could not be moved away from its directives.
        self.needs_lines |= has_directives && count.collections > 1;
        Ok(count)
    }

    fn document(&mut self, count: &mut Count) -> Result<()> {
        let (is_marked, json_len) = (self.scanner.is_at_marker(b'-'), self.json.len());
        let is_head = !is_marked && self.nodes.len() == 1;
        let entry = if is_head { first_line(self.scanner.text) } else { self.scanner.line_start };
        let index = self.start_member(0, entry)?;
        if is_marked {
            self.scanner.at += 3;
            self.set_lead(index, self.scanner.at);
        }
        match self.block_item(index, -1, Lead::Key)? {
            Item::Scalar(scalar, None) if scalar.style == Style::Omitted => {
                self.nodes.pop();
                self.json.truncate(json_len);
            }
            Item::Scalar(..) => count.scalars += 1,
            Item::Other => count.collections += 1,
        }
        Ok(())
    }
}

fn invalid(text: &str, reason: &str, at: usize) -> Unread {
    let before = text.get(first_line(text)..at).unwrap_or_default().replace("\r\n", "\n");
    let lines = before.split(['\n', '\r']);
    let column = lines.clone().next_back().map_or(0, |line| line.chars().count()) + 1;
    Unread::Invalid { reason: reason.to_owned(), line: lines.count(), column }
}
