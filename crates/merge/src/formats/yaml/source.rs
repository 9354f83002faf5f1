//! A text together with the tree that was read from it, so that a value leads back to its place.

use std::ops::Deref;

use json::Json;

use super::layout::{Form, Layout, Node};

pub struct Source<'a> {
    layout: Layout<'a>,
    pub tree: &'a Json,
}

impl<'a> Deref for Source<'a> {
    type Target = Layout<'a>;

    fn deref(&self) -> &Layout<'a> {
        &self.layout
    }
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, tree: &'a Json) -> Option<Self> {
        let nodes = tree.remember(|| Some(Layout::of(text).ok()?.0.nodes.into_owned()))?;
        Some(Self { layout: Layout { text, nodes: nodes.as_deref()?.into() }, tree })
    }

    /// The index of the node that `value` came from, if it came from this tree. The text of every
    /// such value is a slice of the tree's own, so a list's items need not be searched.
    pub fn index_of(&self, value: &Json) -> Option<usize> {
        let address = |value: &Json| value.cursor().text().as_ptr().addr();
        let offset = address(value).checked_sub(address(self.tree))?;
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
