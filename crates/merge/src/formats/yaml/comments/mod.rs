//! The comments of a text, which its tree does not hold. Each belongs to one node.

mod editor;
mod owners;

use json::{Json, Map, Set};

use self::{editor::Editor, owners::Found};
use super::Source;

/// One line's comment, and the node that it belongs to.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Comment {
    /// The positions of the members from the root of the tree to the node. The root's is empty.
    pub route: Vec<usize>,
    /// Where it stands.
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
    owners::find(&source).iter().map(|found| describe(&source, &positions, found)).collect()
}

/// `text`, which was read as `tree`, less some comments and with others. It means the same, or is
/// `None`. An added comment beside a node replaces the one there, or goes above where none fits.
///
/// `removed` has indices into the text's [`comments`]. So has each of `added`, if it is to follow one.
pub fn with_comments(
    text: &str,
    tree: &Json,
    removed: &Set<usize>,
    added: &[(Comment, Option<usize>)],
) -> Option<String> {
    if removed.is_empty() && added.is_empty() {
        return Some(text.to_owned());
    }
    let source = Source::new(text, tree)?;
    let (mut editor, present) = (Editor::new(&source), owners::find(&source));
    for (index, found) in present.iter().enumerate() {
        if removed.contains(&index) {
            editor.remove(found.start);
        } else {
            editor.keep(found);
        }
    }
    let mut members = Map::<usize, Vec<usize>>::default();
    for (comment, after) in added {
        let mut index = source.root;
        for &position in &comment.route {
            let indices = || source.members(index).into_iter().map(|(member, _)| member).collect();
            index = *members.entry(index).or_insert_with(indices).get(position)?;
        }
        editor.add(index, comment, after.and_then(|after| present.get(after)))?;
    }
    let result = editor.result();
    (super::read_like(&result, tree)?.cursor().text() == tree.cursor().text()).then_some(result)
}

fn describe(source: &Source, positions: &[usize], found: &Found) -> Comment {
    let below_root = source.ancestry(found.node).take_while(|&(index, _)| index > source.root);
    let mut route: Vec<_> =
        below_root.filter_map(|(index, _)| positions.get(index).copied()).collect();
    route.reverse();
    let text = source.slice(found.start, source.line_end(found.start)).trim_ascii_end();
    Comment { route, place: found.place, text: text.to_owned() }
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
