//! Finds a text's comments, and decides which node each is about.

use super::Place;
use crate::formats::yaml::{Form, Node, Source};

/// A comment in a text.
pub struct Found {
    /// The offset of its `#`.
    pub start: usize,
    /// The index of the node that it is about.
    pub node: usize,
    pub place: Place,
}

/// All comments, in their order.
pub fn find(source: &Source) -> Vec<Found> {
    let (mut found, mut at) = (Vec::new(), 0);
    let mut gap = None::<Gap>;
    while let Some(distance) = source.slice(at, source.text.len()).find('#') {
        let start = at + distance;
        let index = source.nodes.partition_point(|node| node.entry <= start).saturating_sub(1);
        let Some(node) = source.nodes.get(index) else { break };
        gap.take_if(|gap| gap.index != index);
        let gap = gap.get_or_insert_with(|| Gap::after(source, index, node));
        if let Some(end) = gap.end_of_scalar_at(start) {
            at = end;
            continue;
        }
        let (node, place) = gap.owner(source, start);
        found.push(Found { start, node: node.max(source.root), place });
        at = source.line_end(start);
    }
    found
}

/// The text from the entry of one node to that of the next.
struct Gap<'a> {
    index: usize,
    node: &'a Node,
    /// Where the node's text starts, if it is a scalar. A block's header may have a comment.
    scalar_start: usize,
    /// If the node is a document, the comments before this offset are its head.
    head_end: usize,
    /// The collections that end here, from the innermost, less those that share the column of the
    /// next node. Each has its index, and the column from which a comment is inside it.
    ending: Vec<(usize, &'a Node, usize)>,
}

impl<'a> Gap<'a> {
    fn after(source: &'a Source, index: usize, node: &'a Node) -> Self {
        let next = source.nodes.get(index + 1).filter(|next| next.parent != 0);
        let next_column = next.map(|next| source.column(next.entry));
        let mut ending = Vec::new();
        for (index, collection) in source.ancestry(index) {
            let column = match collection.form {
                _ if index == next.map_or(0, |next| next.parent) => break,
                _ if collection.parent == 0 => 0,
                Form::Block => source.column(collection.start),
                _ => usize::MAX,
            };
            if next_column.is_none_or(|next_column| next_column < column) {
                ending.push((index, collection, column));
            }
        }
        let scalar_start = match node.form {
            Form::Scalar => node.start,
            Form::BlockScalar => source.line_end(node.head_end),
            _ => node.end,
        };
        let head_end = match node.form {
            Form::Documents => node.end,
            _ if node.parent != 0 => 0,
            Form::Block => end_of_head(source, node),
            _ => node.start,
        };
        Self { index, node, scalar_start, head_end, ending }
    }

    /// The end of the key or the scalar that `at` lies in. A `#` there starts no comment.
    fn end_of_scalar_at(&self, at: usize) -> Option<usize> {
        if at < self.node.key_end {
            return Some(self.node.key_end);
        }
        (self.scalar_start..self.node.end).contains(&at).then_some(self.node.end)
    }

    /// Whose comment starts at `at`.
    fn owner(&self, source: &Source, at: usize) -> (usize, Place) {
        if at < self.head_end {
            return (self.index, Place::Above);
        }
        let before = source.slice(source.line_start(at), at);
        if !matches!(before.trim_ascii(), "" | "---" | "...") {
            // In `a: [1, 2] # why`, the comment is about `a`.
            let has_ended =
                |node: &Node| matches!(node.form, Form::Flow | Form::Pair) && node.end <= at;
            let outermost = source.ancestry(self.index).filter(|(_, node)| has_ended(node)).last();
            return (outermost.map_or(self.index, |(index, _)| index), Place::Beside);
        }
        let (mut owner, mut owners_column) = ((self.index + 1, Place::Above), 0);
        for &(index, collection, column) in &self.ending {
            if collection.form == Form::Flow && at < collection.end {
                return (index, Place::End);
            }
            // Of a key and a list that is level with it, the comment ends the key's mapping.
            if (owners_column..=before.len()).contains(&column) {
                (owner, owners_column) = ((index, Place::End), column);
            }
        }
        owner
    }
}

/// Comments that follow a blank line and touch a document's first member are about that member.
/// All others before it are about the document, as a licence or `#cloud-config` is.
fn end_of_head(source: &Source, document: &Node) -> usize {
    let mut end = source.line_start(document.start);
    for line in source.slice(document.entry, end).split_inclusive('\n').rev() {
        if line.trim_ascii().is_empty() {
            return end;
        }
        end -= line.len();
    }
    document.start
}
