//! The editor's comments in YAML, which travel with the values that they belong to.
//!
//! No merge of values sees a comment, so none can change a merged value. The edit at
//! `timeout/~comment` has the lines that the editor added to `timeout` as its value, and those that
//! she removed as its base. A line that stands beside its value starts with a space.

mod change;
mod layout;
mod routes;
mod text;

use json::{Json, Map};

pub use self::layout::keep_layout;
use self::{
    change::{Change, line_of},
    routes::Routes,
};
use crate::{
    edits::Edits,
    formats::{
        self,
        yaml::{self, Comment, Place},
    },
    members,
    path::Path,
    rules::{Rules, Scope},
    texts,
    walker::Walker,
};

/// What it takes to find one comment and its path, in wasm instructions.
const COMMENT_COST: u64 = 4_000;

/// Adds to `comments` what an editor has done to those of each text, in making `new` of `old`.
/// Returns the paths at which she has done something.
pub fn record(rules: &Rules, old: &Json, new: &Json, comments: &mut Edits) -> Vec<Path> {
    let mut changes = Map::<Path, Change>::default();
    find_changes(rules, &Path::default(), old, new, &mut changes);
    let mut paths = Vec::new();
    for (path, mut change) in changes {
        change.cancel_out();
        if change.is_empty() {
            continue;
        }
        let mut all = comments.get(&path).map(Change::of).unwrap_or_default();
        all.added.append(&mut change.added);
        all.removed.append(&mut change.removed);
        all.cancel_out();
        comments.take_below(&path);
        if !all.is_empty() {
            comments.insert(path.clone(), all.to_edit());
        }
        paths.push(path);
    }
    paths
}

/// `document` with the editor's `comments`. `mine` has them too, and tells which item of a list
/// without names each belongs to.
pub fn lay(rules: &Rules, document: &Json, mine: &Json, comments: &Edits) -> Json {
    let changes = comments.iter().map(|(path, edit)| (path, Change::of(edit)));
    apply(rules, document, mine, changes.collect())
}

/// `document` with the operator's comments in place of the editor's.
pub fn undo(rules: &Rules, document: &Json, comments: &Edits) -> Json {
    let changes = comments.iter().map(|(path, edit)| (path, Change::of(edit).reversed()));
    apply(rules, document, document, changes.collect())
}

fn find_changes(
    rules: &Rules,
    path: &Path,
    old: &Json,
    new: &Json,
    changes: &mut Map<Path, Change>,
) {
    let has_sign = |value: &Json| value.text().contains('#');
    if old.is_spelled_like(new)
        || (rules.scope)(path) == Scope::Nothing
        || !(has_sign(old) || has_sign(new))
    {
        return;
    }
    if !new.is_string() {
        let members = members::pair(rules, &Edits::default(), path, Some(old), Some(new));
        for pair in members.unwrap_or_default().pairs {
            if let Some((old, new)) = pair.old.zip(pair.new) {
                find_changes(rules, &path.child(pair.step), old, new, changes);
            }
        }
        return;
    }
    let Some([old, new]) = texts::open_alike(rules, path, [old, new]) else { return };
    let rules = &rules.in_text();
    compare(rules, path, &old, &new, changes);
    find_changes(rules, path, old.content(), new.content(), changes);
}

/// Adds to `changes` how the comments of two opened versions of the text at `path` differ.
fn compare(rules: &Rules, path: &Path, old: &Json, new: &Json, changes: &mut Map<Path, Change>) {
    let (before, after) = (comments_of(rules, old), comments_of(rules, new));
    let is_same = |(a, b): (&Comment, &Comment)| a.place == b.place && a.text == b.text;
    if before.len() == after.len() && before.iter().zip(&after).all(is_same) {
        return;
    }
    // A comment above a removed value now stands above the next one, and is still the operator's.
    let mut surplus = Map::<String, isize>::default();
    for (comments, sign) in [(&before, -1), (&after, 1)] {
        for comment in comments {
            *surplus.entry(line_of(comment)).or_default() += sign;
        }
    }
    let has_changed = |comment: &&Comment| surplus.get(&line_of(comment)) != Some(&0);
    let (old, new, mut routes) = (old.content(), new.content(), Routes::new(rules, path));
    for comment in before.iter().filter(has_changed) {
        let parent = comment.route.split_last().map_or(&[][..], |(_, parent)| parent);
        let path = match routes.follow(old, new, &comment.route) {
            Some(route) => routes.path_of(new, &route),
            // The comments in a value that is gone have gone with it, but not those above it.
            None if comment.place == Place::Above && routes.follow(old, new, parent).is_some() => {
                routes.path_of(old, &comment.route)
            }
            None => continue,
        };
        changes.entry(path).or_default().removed.push(line_of(comment));
    }
    for comment in after.iter().filter(has_changed) {
        changes
            .entry(routes.path_of(new, &comment.route))
            .or_default()
            .added
            .push(line_of(comment));
    }
}

fn comments_of(rules: &Rules, document: &Json) -> Vec<Comment> {
    let text = document.as_str().filter(|_| !formats::is_json(document)).unwrap_or_default();
    let comments = yaml::comments(&text, document.content());
    rules.meter.count(comments.len(), COMMENT_COST);
    comments
}

fn apply(rules: &Rules, document: &Json, source: &Json, changes: Vec<(&Path, Change)>) -> Json {
    if changes.is_empty() {
        return document.clone();
    }
    let (mut tree, mut source) = (Walker::new(rules, document), Walker::new(rules, source));
    let mut by_text = Map::<Path, Vec<(&Path, Change)>>::default();
    for (path, change) in changes {
        if let Some(depth) = tree.text_around(path) {
            by_text.entry(path.ancestor(depth)).or_default().push((path, change));
        }
    }
    for (path, changes) in by_text.iter().rev() {
        let outer = tree.rules_at(path);
        let Some(text) = tree.get(path).map(|text| texts::close(rules, &text)) else { continue };
        let hers = source.get(path).unwrap_or_else(|| text.clone());
        let both = texts::open_alike(&outer, path, [&text, &hers]);
        let Some([text, hers]) = both.or_else(|| texts::open_alike(&outer, path, [&text, &text]))
        else {
            continue;
        };
        if let Some(commented) = text::changed(&outer.in_text(), path, &text, &hers, changes) {
            tree.set(path, Some(Json::string(&commented)));
        }
    }
    texts::close(rules, &tree.finish())
}
