//! The comments of a text, which its tree does not hold. Each belongs to one node.

use std::ops::Range;

use json::{Json, Map};

use super::{
    Form, Node,
    source::{Source, first_line, is_break},
};

/// One line's comment, and the node that it belongs to.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Comment {
    /// The positions of the members from the root of the tree to the node. The root's is empty.
    pub route: Vec<usize>,
    pub place: Place,
    /// From its `#` to the end of its line, less trailing space.
    pub text: String,
}

/// Where a comment stands, seen from its node.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Place {
    /// On a line of its own before the node. Above the root is the head of the text.
    Above,
    /// After the node on its line, or after the key of a block.
    Beside,
    /// On a line of its own after a collection's last member.
    End,
}

/// The comments of `text`, which was read as `tree`, in their order.
pub fn comments(text: &str, tree: &Json) -> Vec<Comment> {
    let Some(source) = Source::new(text, tree).filter(|_| text.contains('#')) else {
        return Vec::new();
    };
    let positions = positions(&source);
    find(&source).iter().map(|found| found.to_comment(&source, &positions)).collect()
}

/// `text`, which was read as `tree`, less some comments and with others. It means the same, or is
/// `None`. An added comment beside a node replaces the one there, or goes above where none fits.
pub fn with_comments(
    text: &str,
    tree: &Json,
    removed: &[Comment],
    added: &[Comment],
) -> Option<String> {
    if removed.is_empty() && added.is_empty() {
        return Some(text.to_owned());
    }
    let source = Source::new(text, tree)?;
    let positions = positions(&source);
    let mut unwanted = Map::<&Comment, usize>::default();
    for comment in removed {
        *unwanted.entry(comment).or_default() += 1;
    }
    let mut editor = Editor { source: &source, changes: Vec::new(), last: Map::default() };
    for found in find(&source) {
        match unwanted.get_mut(&found.to_comment(&source, &positions)) {
            Some(count @ 1..) => {
                *count -= 1;
                editor.remove(found.start);
            }
            _ => drop(editor.last.insert((found.node, found.place), found.start)),
        }
    }
    let members: Map<_, _> = (1..)
        .zip(source.nodes.iter().zip(&positions).skip(1))
        .map(|(index, (node, &position))| ((node.parent, position), index))
        .collect();
    for comment in added {
        let step = |parent, &position| members.get(&(parent, position)).copied();
        editor.add(comment.route.iter().try_fold(source.root, step)?, comment)?;
    }
    let result = editor.result();
    (super::read_like(&result, tree)?.cursor().text() == tree.cursor().text()).then_some(result)
}

/// Whether two texts have the same comments, in the same order.
pub fn has_same_comments(a: &str, b: &str) -> bool {
    let texts = |text: &str| {
        let comments = comments(text, &super::read_documents(text).ok()?).into_iter();
        Some(
            comments
                .map(|it| it.text.trim_start_matches('#').trim().to_owned())
                .collect::<Vec<_>>(),
        )
    };
    let has_sign = |line: &&str| line.contains('#');
    // This spares most edits a second parse.
    a.lines().filter(has_sign).eq(b.lines().filter(has_sign)) || texts(a) == texts(b)
}

/// A comment in a text.
struct Found {
    start: usize,
    node: usize,
    place: Place,
}

impl Found {
    fn to_comment(&self, source: &Source, positions: &[usize]) -> Comment {
        let path = source.ancestry(self.node).take_while(|&(index, _)| index > source.root);
        let mut route: Vec<_> =
            path.filter_map(|(index, _)| positions.get(index).copied()).collect();
        route.reverse();
        let text = source.slice(self.start, source.line_end(self.start)).trim_ascii_end();
        Comment { route, place: self.place, text: text.to_owned() }
    }
}

/// The position of each node among its parent's members.
fn positions(source: &Source) -> Vec<usize> {
    let mut counts = vec![0; source.nodes.len()];
    let mut positions = vec![0];
    for node in source.nodes.iter().skip(1) {
        if let Some(count) = counts.get_mut(node.parent) {
            positions.push(*count);
            *count += 1;
        }
    }
    positions
}

fn find(source: &Source) -> Vec<Found> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(distance) = source.text.get(at..).and_then(|rest| rest.find('#')) {
        let start = at + distance;
        // The last node that begins before the sign.
        let last = source.nodes.partition_point(|node| node.entry <= start).saturating_sub(1);
        let Some(node) = source.nodes.get(last) else { break };
        if let Some(end) = end_of_scalar_at(source, node, start) {
            at = end;
            continue;
        }
        let (node, place) = owner(source, last, node, start);
        found.push(Found { start, node: node.max(source.root), place });
        at = source.line_end(start);
    }
    found
}

/// The end of the key or the scalar of `node`, if `at` lies in it.
fn end_of_scalar_at(source: &Source, node: &Node, at: usize) -> Option<usize> {
    let start = match node.form {
        _ if at < node.key_end => return Some(node.key_end),
        Form::Scalar => node.start,
        Form::BlockScalar => source.line_end(node.head_end),
        _ => return None,
    };
    (start..node.end).contains(&at).then_some(node.end)
}

/// Whose comment starts at `at`. `node`, at index `last`, is the last that begins before it.
fn owner(source: &Source, last: usize, node: &Node, at: usize) -> (usize, Place) {
    let before = source.slice(source.line_start(at), at);
    let is_head = last == 0 || (node.parent == 0 && at < node.start);
    if is_head {
        return (
            if is_about_first_member(source, node, at) { last + 1 } else { last },
            Place::Above,
        );
    }
    if !matches!(before.trim_ascii(), "" | "---" | "...") {
        // In `a: [1, 2] # why`, the comment is about `a`.
        let has_ended =
            |node: &Node| matches!(node.form, Form::Flow | Form::Pair) && node.end <= at;
        let outermost = source.ancestry(last).filter(|(_, node)| has_ended(node)).last();
        return (outermost.map_or(last, |(index, _)| index), Place::Beside);
    }
    let next = source.nodes.get(last + 1).filter(|next| next.parent != 0);
    let mut owner = None;
    for (index, collection) in source.ancestry(last) {
        if next.is_some_and(|next| next.parent == index) {
            break;
        }
        let column = match collection.form {
            Form::Flow if at < collection.end => return (index, Place::End),
            _ if collection.parent == 0 => 0,
            Form::Block => source.column(collection.start),
            _ => continue,
        };
        // It ends the innermost collection that it is indented for, and the outer of two in one column.
        let is_inside = next.is_none_or(|next| source.column(next.entry) < column);
        if index > 0
            && is_inside
            && column <= before.len()
            && owner.is_none_or(|(_, inner)| inner == column)
        {
            owner = Some((index, column));
        }
    }
    owner.map_or((last + 1, Place::Above), |(index, _)| (index, Place::End))
}

/// Whether a comment before a document's first member is parted from the head of the document by a
/// blank line, and from that member by none.
fn is_about_first_member(source: &Source, document: &Node, at: usize) -> bool {
    let is_blank = |line: &str| line.trim_ascii().is_empty();
    document.form == Form::Block
        && !source.slice(at, source.line_start(document.start)).lines().any(is_blank)
        && source.slice(document.entry, source.line_start(at)).lines().rev().any(is_blank)
}

/// Gathers the changes to a text's comments, and makes them in one pass.
struct Editor<'a> {
    source: &'a Source<'a>,
    changes: Vec<(Range<usize>, String)>,
    /// Where the last comment that stays starts, for each node and place that has one.
    last: Map<(usize, Place), usize>,
}

impl Editor<'_> {
    fn remove(&mut self, start: usize) {
        let source = self.source;
        let line_start = source.line_start(start);
        let range = match source.slice(line_start, start).trim_ascii_end() {
            "" => line_start..source.next_line(start),
            before => line_start + before.len()..source.line_end(start),
        };
        self.changes.push((range, String::new()));
    }

    fn add(&mut self, index: usize, comment: &Comment) -> Option<()> {
        let (source, text) = (self.source, comment.text.as_str());
        let node = source.nodes.get(index)?;
        // YAML 1.1 would end the comment at these, and read the rest as data.
        if !text.starts_with('#') || text.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']) {
            return None;
        }
        let last = self.last.get(&(index, comment.place)).copied();
        match (comment.place, last, self.room_beside(node)) {
            (Place::Beside, Some(old), _) => {
                self.changes.push((old..source.line_end(old), text.to_owned()));
            }
            (Place::Beside, None, Some(end)) => self.changes.push((end..end, [" ", text].concat())),
            (Place::End, Some(old), _) => self.add_below(old, source.column(old), text),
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
        // A mark such as `#cloud-config` only works on the first line.
        let has_mark = matches!(source.slice(start, start + 2).as_bytes(), [b'#', b'!'..=b'~']);
        match self.last.get(&(index, Place::Above)) {
            Some(&last) if has_mark => self.add_below(last, 0, text),
            _ => self.add_line(start, 0, text),
        }
    }

    fn add_below(&mut self, at: usize, column: usize, text: &str) {
        self.add_line(self.source.next_line(at), column, text);
    }

    fn add_line(&mut self, at: usize, column: usize, text: &str) {
        let (source, indent) = (self.source, " ".repeat(column));
        let is_line_start =
            source.slice(first_line(source.text), at).bytes().next_back().is_none_or(is_break);
        let line = match is_line_start {
            true => [&indent, text, source.line_break()].concat(),
            false => [source.line_break(), &indent, text].concat(),
        };
        self.changes.push((at..at, line));
    }

    fn result(mut self) -> String {
        json::sort_by(&mut self.changes, |(a, _), (b, _)| a.start.cmp(&b.start));
        let (mut result, mut at) = (String::new(), 0);
        for (range, text) in &self.changes {
            result.extend([self.source.slice(at, range.start), text]);
            at = at.max(range.end);
        }
        result + self.source.slice(at, self.source.text.len())
    }
}
