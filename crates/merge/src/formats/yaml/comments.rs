//! The comments of a text, which its tree does not hold.

use super::layout::{Form, Layout};

/// Whether two texts have the same comments, in the same order.
pub fn has_same_comments(a: &str, b: &str) -> bool {
    // This spares most edits a second parse.
    with_sign(a).eq(with_sign(b)) || comments(a) == comments(b)
}

fn with_sign(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| line.contains('#'))
}

fn comments(text: &str) -> Option<Vec<&str>> {
    if !text.contains('#') {
        return Some(Vec::new());
    }
    let (layout, _) = Layout::of(text).ok()?;
    let scalars = layout.nodes.iter().filter_map(|node| match node.form {
        Form::Scalar => Some((node.start, node.end)),
        Form::BlockScalar => Some((layout.line_end(node.head_end), node.end)),
        _ => None,
    });
    let (mut comments, mut at) = (Vec::new(), 0);
    for (start, end) in scalars.chain([(text.len(), text.len())]) {
        let between = layout.slice(at, start).lines();
        comments.extend(between.filter_map(|line| Some(line.split_once('#')?.1.trim_ascii())));
        at = end;
    }
    Some(comments)
}
