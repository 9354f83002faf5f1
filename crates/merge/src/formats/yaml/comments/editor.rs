//! Takes comments out of a text, and puts others in.

use std::ops::Range;

use json::Map;

use super::{Comment, Found, Place};
use crate::formats::yaml::{
    Form, Node, Source,
    source::{first_line, is_break},
};

/// Gathers the changes to a text's comments, and makes them in one pass.
pub struct Editor<'a> {
    source: &'a Source<'a>,
    line_break: &'static str,
    /// The parts of the text that are replaced, and by what.
    changes: Vec<(Range<usize>, String)>,
    /// Where the first comment that stays starts, for each node and place.
    firsts: Map<(usize, Place), usize>,
}

impl<'a> Editor<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self {
            source,
            line_break: source.line_break(),
            changes: Vec::new(),
            firsts: Map::default(),
        }
    }

    /// Notes a comment that stays.
    pub fn keep(&mut self, found: &Found) {
        self.firsts.entry((found.node, found.place)).or_insert(found.start);
    }

    /// Removes the comment at `start`, with its line if nothing else is on that.
    pub fn remove(&mut self, start: usize) {
        let source = self.source;
        let line_start = source.line_start(start);
        let range = match source.slice(line_start, start).trim_ascii_end() {
            "" => line_start..source.next_line(start),
            before => line_start + before.len()..source.line_end(start),
        };
        self.changes.push((range, String::new()));
    }

    /// Adds `comment` to the node at `index`, first or `after` another, unless it is no comment.
    pub fn add(&mut self, index: usize, comment: &Comment, after: Option<&Found>) -> Option<()> {
        let (source, text) = (self.source, comment.text.as_str());
        let node = source.nodes.get(index)?;
        // YAML 1.1 would end the comment at these, and read the rest as data.
        if !text.starts_with('#') || text.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']) {
            return None;
        }
        let first = self.firsts.get(&(index, comment.place)).copied();
        let previous = after.map(|found| found.start);
        if comment.place != Place::Beside
            && let Some(previous) = previous.or(first.filter(|&first| self.is_mark(first)))
        {
            self.add_below(previous, source.column(previous), text);
            return Some(());
        }
        match (comment.place, first, self.room_beside(node)) {
            (Place::Beside, Some(old), _) => {
                self.changes.push((old..source.line_end(old), text.to_owned()));
            }
            (Place::Beside, None, Some(end)) => self.changes.push((end..end, [" ", text].concat())),
            (_, Some(first), _) if comment.place == Place::End || node.parent != 0 => {
                self.add_line(source.line_start(first), source.column(first), text);
            }
            (Place::End, None, _) if node.form == Form::Flow && self.starts_line(node.end - 1) => {
                let bracket = node.end - 1;
                self.add_line(source.line_start(bracket), source.column(bracket) + 2, text);
            }
            (Place::End, None, _) if node.form == Form::Block => {
                self.add_below(node.end, source.column(node.start), text);
            }
            (Place::End, None, _) if node.parent == 0 => self.add_below(node.end, 0, text),
            _ => self.add_above(index, node, text),
        }
        Some(())
    }

    /// The end of the line on which a comment would be about `node`, if there is one.
    fn room_beside(&self, node: &Node) -> Option<usize> {
        let after = match node.form {
            Form::Documents | Form::Blank => return None,
            Form::Block if node.parent == 0 => return None,
            Form::Block => node.lead?,
            _ => node.head_end,
        };
        let end = self.source.line_end(after);
        let rest = self.source.slice(after, end).trim_start_matches([' ', '\t', ',']);
        (rest.is_empty() || rest.starts_with('#')).then_some(end)
    }

    fn starts_line(&self, at: usize) -> bool {
        self.source.slice(self.source.line_start(at), at).trim_ascii().is_empty()
    }

    fn add_above(&mut self, index: usize, node: &Node, text: &str) {
        let source = self.source;
        if node.parent != 0 {
            let line = source.slice(source.line_start(node.entry), node.entry);
            let indent = line.len() - line.trim_start_matches(' ').len();
            return self.add_line(node.entry - line.len(), indent, text);
        }
        let start = match node.lead {
            _ if index == source.root => first_line(source.text),
            Some(lead) if source.line_end(lead) < node.start => source.next_line(lead),
            _ => node.entry,
        };
        self.add_line(start, 0, text);
    }

    /// A mark such as `#cloud-config` only works on the first line.
    fn is_mark(&self, at: usize) -> bool {
        at == first_line(self.source.text)
            && matches!(self.source.slice(at, at + 2).as_bytes(), [b'#', b'!'..=b'~'])
    }

    fn add_below(&mut self, at: usize, column: usize, text: &str) {
        self.add_line(self.source.next_line(at), column, text);
    }

    fn add_line(&mut self, at: usize, column: usize, text: &str) {
        let (source, indent) = (self.source, " ".repeat(column));
        let is_line_start =
            source.slice(first_line(source.text), at).bytes().next_back().is_none_or(is_break);
        let line = if is_line_start {
            [&indent, text, self.line_break].concat()
        } else {
            [self.line_break, &indent, text].concat()
        };
        self.changes.push((at..at, line));
    }

    /// The changed text.
    pub fn result(mut self) -> String {
        json::sort_by(&mut self.changes, |(a, _), (b, _)| a.start.cmp(&b.start));
        let (mut result, mut at) = (String::new(), 0);
        for (range, text) in &self.changes {
            result.extend([self.source.slice(at, range.start), text]);
            at = at.max(range.end);
        }
        result + self.source.slice(at, self.source.text.len())
    }
}
