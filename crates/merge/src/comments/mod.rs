//! The editor's comments in YAML, which travel with the values that they belong to.
//!
//! No merge of values sees a comment, so none can change a merged value. The edit at
//! `timeout/~comment` has the lines that the editor added to `timeout` as its value, and those that
//! she removed as its base. A line that stands beside its value starts with a space.

mod change;
mod layout;
mod paragraph;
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
    path::{Path, Step},
    rules::{Rules, Scope},
    texts,
    walker::Walker,
};

/// What it takes to find one comment and its place in another version, in wasm instructions.
const COMMENT_COST: u64 = 12_000;
/// What it takes to record, or to lay, the comments at one path.
const EDIT_COST: u64 = 150_000;
/// More paths from one write would crowd the edits of values out of the record.
const MAX_PATHS: usize = 1_000;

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
        all.is_stored |= change.is_stored;
        all.cancel_out();
        comments.take_below(&path);
        if !all.is_empty() {
            comments.insert(path.clone(), all.to_edit());
        }
        paths.push(path);
    }
    paths
}

/// What the comments in one version of a `text` take, with so many `edits`, in wasm instructions.
pub fn cost_of(text: &Json, edits: usize) -> u64 {
    json::count_bytes(text.cursor().text(), b"#") as u64 * COMMENT_COST + edits as u64 * EDIT_COST
}

/// `document` with the editor's `comments`. `mine` has them too, if there is such a version, and
/// tells where each belongs.
pub fn lay(rules: &Rules, document: &Json, mine: Option<&Json>, comments: &Edits) -> Json {
    let changes = comments.iter().map(|(path, edit)| (path, Change::of(edit)));
    apply(rules, document, mine, changes.collect())
}

/// `document` with the operator's comments in place of the editor's.
pub fn undo(rules: &Rules, document: &Json, comments: &Edits) -> Json {
    let changes = comments.iter().map(|(path, edit)| (path, Change::of(edit).reversed()));
    apply(rules, document, None, changes.collect())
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
    // A text that the write could not afford to read is one edit, with its comments.
    if rules.meter.has_run_out() && !rules.shelf.has(new) {
        return;
    }
    let Some([old, new]) = texts::open_alike(rules, path, [old, new]) else { return };
    let (rules, before) = (&rules.in_text(), changes.len());
    if !rules.meter.has_run_out() {
        compare(rules, path, &old, &new, changes);
        rules.meter.count(1, cost_of(&old, 0) + cost_of(&new, changes.len() - before));
    }
    let is_too_much = rules.meter.has_run_out() || changes.len() > MAX_PATHS;
    if is_too_much && !formats::is_json(&new) && !have_same_comments(&old, &new) {
        changes.truncate(before);
        changes.entry(path.child(Step::comment())).or_default().is_stored = true;
    }
    find_changes(rules, path, old.content(), new.content(), changes);
}

/// Whether two texts have the same after each line's first `#`, which is cheap to tell.
fn have_same_comments(old: &Json, new: &Json) -> bool {
    let [old, new] = [old, new].map(|text| text.as_str().unwrap_or_default());
    let [old, new] =
        [&old, &new].map(|text| text.lines().filter_map(|line| Some(line.split_once('#')?.1)));
    old.eq(new)
}

/// Adds to `changes` how the comments of two opened versions of the text at `path` differ.
fn compare(rules: &Rules, path: &Path, old: &Json, new: &Json, changes: &mut Map<Path, Change>) {
    let (before, after) = (comments_of(old), comments_of(new));
    if before == after {
        return;
    }
    let (old, new, mut routes) = (old.content(), new.content(), Routes::new(rules, path));
    // A comment above a removed value now stands above the next one, and is still the operator's.
    let mut surplus = Map::<String, isize>::default();
    for (comments, sign) in [(&before, -1), (&after, 1)] {
        for comment in comments {
            *surplus.entry(line_of(comment)).or_default() += sign;
        }
    }
    // One that she has moved to another parent, with its value, is hers there.
    let mut left = Map::<String, Option<Vec<usize>>>::default();
    for comment in &before {
        if routes.follow(old, new, &comment.route).is_none() {
            left.insert(line_of(comment), routes.follow(old, new, parent_of(comment)));
        }
    }
    for comment in &after {
        let line = line_of(comment);
        if left.get(&line).is_some_and(|parent| parent.as_deref() != Some(parent_of(comment)))
            && routes.follow(new, old, &comment.route).is_none()
        {
            surplus.insert(line, 1);
        }
    }
    let has_changed = |comment: &&Comment| surplus.get(&line_of(comment)) != Some(&0);
    for comment in before.iter().filter(has_changed) {
        let parent = parent_of(comment);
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

/// The route of the collection that has the comment's value.
fn parent_of(comment: &Comment) -> &[usize] {
    comment.route.split_last().map_or(&[], |(_, parent)| parent)
}

fn comments_of(document: &Json) -> Vec<Comment> {
    let text = document.as_str().filter(|_| !formats::is_json(document)).unwrap_or_default();
    yaml::comments(&text, document.content())
}

fn apply(
    rules: &Rules,
    document: &Json,
    mine: Option<&Json>,
    changes: Vec<(&Path, Change)>,
) -> Json {
    if changes.is_empty() {
        return document.clone();
    }
    let mut tree = Walker::new(rules, document);
    let mut mine = mine.map(|mine| Walker::new(rules, mine));
    let mut by_text = Map::<Path, Vec<(&Path, Change)>>::default();
    for (path, change) in changes {
        if let Some(depth) = tree.text_around(path) {
            by_text.entry(path.ancestor(depth)).or_default().push((path, change));
        }
    }
    for (path, changes) in by_text.iter().rev() {
        let outer = tree.rules_at(path);
        let Some(text) = tree.get(path).map(|text| texts::close(rules, &text)) else { continue };
        let hers = mine.as_mut().and_then(|mine| mine.get(path));
        let open_with = |other| texts::open_alike(&outer, path, [&text, other]);
        let (text, hers) = match (hers.as_ref().and_then(open_with), open_with(&text)) {
            (Some([text, hers]), _) => (text, Some(hers)),
            (None, Some([text, _])) => (text, None),
            (None, None) => continue,
        };
        if let Some(commented) =
            text::changed(&outer.in_text(), path, &text, hers.as_ref(), changes)
        {
            tree.set(path, Some(Json::string(&commented)));
        }
    }
    texts::close(rules, &tree.finish())
}
