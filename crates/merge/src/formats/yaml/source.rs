//! A text together with the tree that was read from it, so that a value leads back to its place.

use std::ops::Deref;

use json::Json;

use super::layout::{Form, Layout, Node};

pub struct Source<'a> {
    layout: Layout<'a>,
    pub tree: &'a Json,
    /// The index of the tree's own node: that of the list of documents, or of the only one.
    pub root: usize,
}

/// What a tree remembers of the text that it was read from.
struct Note {
    nodes: Vec<Node>,
    /// The length of the JSON text of all documents.
    json_len: usize,
}

/// The tree that `json` spells, which remembers `nodes`.
pub fn tree_of(json: &str, nodes: Vec<Node>) -> Json {
    let tree = Json::from_valid(json);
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

impl<'a> Deref for Source<'a> {
    type Target = Layout<'a>;

    fn deref(&self) -> &Layout<'a> {
        &self.layout
    }
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, tree: &'a Json) -> Option<Self> {
        let nodes = match note_of(tree) {
            Some(note) => note.nodes.as_slice().into(),
            // `{}` is JSON too, and may have been read as that.
            None if tree.is_empty_object() => Layout::of(text).ok()?.0.nodes,
            None => return None,
        };
        Some(Self { layout: Layout { text, nodes }, tree, root: usize::from(!is_documents(tree)) })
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

    pub fn is_in_block(&self, node: &Node) -> bool {
        self.nodes.get(node.parent).is_some_and(|parent| parent.form == Form::Block)
    }

    /// How far this text indents a list, or a mapping, below its key.
    pub fn step(&self, of_list: bool) -> usize {
        let is_list = |index: usize| self.nodes.get(index + 1).is_some_and(|it| it.name.is_none());
        let example = self.nodes.iter().enumerate().find(|&(index, node)| {
            node.form == Form::Block && node.name.is_some() && is_list(index) == of_list
        });
        example.map_or(2, |(_, node)| {
            self.column(node.start).saturating_sub(self.column(node.entry)).max((!of_list).into())
        })
    }
}
