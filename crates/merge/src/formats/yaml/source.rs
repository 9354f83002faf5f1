//! A text together with the tree that was read from it, so that a value leads back to its place.

use json::{Json, quote};

use super::{Form, Node, reader::Reading};

/// A text, its tree, and the place of each value.
pub struct Source<'a> {
    pub text: &'a str,
    pub tree: &'a Json,
    /// The first is the list of documents. A collection's members follow it.
    pub nodes: &'a [Node],
    /// The index of the tree's own node: that of the list of documents, or of the only one.
    pub root: usize,
}

/// What a tree remembers of the text that it was read from.
struct Note {
    nodes: Vec<Node>,
    /// The length of the JSON text of all documents.
    json_len: usize,
}

/// The list of documents in `reading`, which remembers their nodes.
pub fn tree_of(Reading { nodes, json }: Reading) -> Json {
    let tree = Json::from_valid(&json);
    tree.remember(|| Some(Note { nodes, json_len: json.len() }));
    tree
}

/// Whether `tree` is the list of a text's documents, and not a list that one document holds.
pub fn is_documents(tree: &Json) -> bool {
    note_of(tree).is_some_and(|note| note.json_len == tree.cursor().text().len())
}

fn note_of(tree: &Json) -> Option<&Note> {
    tree.remember(|| None)?.as_ref()
}

impl<'a> Source<'a> {
    /// `None` if `tree` was not read from YAML.
    pub fn new(text: &'a str, tree: &'a Json) -> Option<Self> {
        let nodes = &note_of(tree)?.nodes;
        Some(Self { text, tree, nodes, root: usize::from(!is_documents(tree)) })
    }

    /// The index of the node that `value` came from, if it came from this tree. The text of every
    /// such value is a slice of the tree's own, so a list's items need not be searched.
    pub fn index_of(&self, value: &Json) -> Option<usize> {
        let address = |value: &Json| value.cursor().text().as_ptr().addr();
        let offset = address(value).checked_sub(address(self.tree))?;
        let offset = offset.checked_add(self.nodes.get(self.root)?.json_start)?;
        self.nodes.binary_search_by_key(&offset, |node| node.json_start).ok()
    }

    /// The node that `value` came from, or that holds what a new collection was built from.
    pub fn counterpart(&self, value: &Json) -> Option<&Node> {
        let mut members =
            value.fields().map(|(_, member)| member).chain(value.items().unwrap_or_default());
        let own = self.index_of(value).and_then(|index| self.nodes.get(index));
        own.or_else(|| self.nodes.get(members.find_map(|member| self.counterpart(member))?.parent))
    }

    /// Whether `name` is the key of `node`, or both are none.
    pub fn is_named(&self, node: &Node, name: Option<&str>) -> bool {
        let (Some(name), true) = (name, node.has_key()) else {
            return name.is_none() && !node.has_key();
        };
        let offset = self.nodes.get(self.root).map_or(0, |root| root.json_start);
        let key =
            self.tree.cursor().text().get(node.json_key - offset..node.json_start - offset - 1);
        key == Some(&quote(name))
    }

    /// The members of the collection at `parent`, with their indices.
    pub fn members(&self, parent: usize) -> Vec<(usize, &Node)> {
        let at = |index: usize| {
            Some((index, self.nodes.get(index).filter(|node| node.parent == parent)?))
        };
        std::iter::successors(at(parent + 1), |(_, node)| at(node.next)).collect()
    }

    /// The node at `index`, its parent, and so on up to the list of documents.
    pub fn ancestry(&self, index: usize) -> impl Iterator<Item = (usize, &Node)> {
        let at = |index: usize| Some((index, self.nodes.get(index)?));
        std::iter::successors(at(index), move |&(index, node)| {
            at(node.parent).filter(|_| index > 0)
        })
    }

    /// Whether `node` is a member of a block collection.
    pub fn is_in_block(&self, node: &Node) -> bool {
        self.nodes.get(node.parent).is_some_and(|parent| parent.form == Form::Block)
    }

    /// How far this text indents a list, or a mapping, below its key.
    pub fn step(&self, of_list: bool) -> usize {
        let mut with_first_members = self.nodes.iter().zip(self.nodes.iter().skip(1));
        let example = with_first_members.find(|(node, first)| {
            node.form == Form::Block && node.has_key() && first.has_key() != of_list
        });
        example.map_or(2, |(node, _)| {
            self.column(node.start).saturating_sub(self.column(node.entry)).max((!of_list).into())
        })
    }

    /// The text between two offsets, or nothing if they are out of order or out of bounds.
    pub fn slice(&self, start: usize, end: usize) -> &'a str {
        self.text.get(start..end).unwrap_or_default()
    }

    /// The start of the line that holds `at`.
    pub fn line_start(&self, at: usize) -> usize {
        let last_break = self.slice(0, at).bytes().rposition(is_break);
        last_break.map_or(first_line(self.text), |index| index + 1)
    }

    /// The end of the line that holds `at`, before its line break.
    pub fn line_end(&self, at: usize) -> usize {
        let rest = self.slice(at, self.text.len());
        at + rest.bytes().position(is_break).unwrap_or(rest.len())
    }

    /// The start of the line after the one that holds `at`, or the end of the text.
    pub fn next_line(&self, at: usize) -> usize {
        let end = self.line_end(at);
        let width = if self.slice(end, end + 2) == "\r\n" { 2 } else { 1 };
        self.text.len().min(end + width)
    }

    /// How many bytes stand before `at` on its line.
    pub fn column(&self, at: usize) -> usize {
        at.saturating_sub(self.line_start(at))
    }

    /// The line break that the text uses.
    pub fn line_break(&self) -> &'static str {
        let end = self.line_end(0);
        if self.slice(end, end + 2) == "\r\n" { "\r\n" } else { "\n" }
    }
}

/// Where the first line starts, past a byte-order mark.
pub fn first_line(text: &str) -> usize {
    if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
}

/// Whether `byte` ends a line.
pub fn is_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}
