//! The editor's comments in YAML, which travel with the values that they belong to.
//!
//! No merge of values sees a comment, so none can change a merged value. The edit at
//! `timeout/~comment` has the lines that the editor added to `timeout` as its value, and those that
//! she removed as its base. A line that stands beside its value starts with a space.

use json::{Json, Map};

use crate::{
    edits::{Base, Edit, Edits, Mine},
    formats::{
        self,
        yaml::{self, Comment, Place},
    },
    lists::{Identity, Pairing},
    members::{self, members_of},
    path::{Path, Step},
    rules::{Rules, Scope},
    texts,
    walker::Walker,
};

/// Adds to `comments` what an editor has done to those of each text, in making `new` of `old`.
/// Returns the paths at which she has done something.
pub fn record(rules: &Rules, old: &Json, new: &Json, comments: &mut Edits) -> Vec<Path> {
    let mut changes = Map::<Path, Change>::default();
    find_changes(rules, &Path::default(), old, new, &mut changes);
    changes.retain(|_, change| !change.is_empty());
    for (path, change) in &changes {
        let mut all = comments.get(path).map(Change::of).unwrap_or_default();
        change.added.iter().for_each(|line| all.add(line));
        change.removed.iter().for_each(|line| all.remove(line));
        comments.take_below(path);
        if !all.is_empty() {
            let [added, removed] = [all.added, all.removed]
                .map(|lines| Json::list(lines.iter().map(|line| Json::string(line))));
            comments.insert(path.clone(), Edit::new(Mine::Value(added), Base::Value(removed)));
        }
    }
    changes.into_keys().collect()
}

/// `document` with the editor's `comments`. `mine` has them too, and tells which item of a list
/// without names each belongs to.
pub fn lay(rules: &Rules, document: &Json, mine: &Json, comments: &Edits) -> Json {
    let changes = comments.iter().map(|(path, edit)| (path, Change::of(edit)));
    apply(rules, document, mine, changes.collect())
}

/// `document` with the operator's comments in place of the editor's.
pub fn undo(rules: &Rules, document: &Json, comments: &Edits) -> Json {
    let reversed = |edit| {
        let Change { added, removed } = Change::of(edit);
        Change { added: removed, removed: added }
    };
    apply(
        rules,
        document,
        document,
        comments.iter().map(|(path, edit)| (path, reversed(edit))).collect(),
    )
}

/// What has become of the comments at one path.
#[derive(Default)]
struct Change {
    added: Vec<String>,
    removed: Vec<String>,
}

impl Change {
    fn of(edit: &Edit) -> Self {
        let lines = |list: Option<&Json>| {
            let lines =
                list.and_then(Json::items).unwrap_or_default().iter().filter_map(Json::as_str);
            // Saved edits are anybody's text, and a line break in one would start a value.
            let is_comment =
                |line: &str| line.trim_start().starts_with('#') && !line.contains(char::is_control);
            lines.filter(|line| is_comment(&line.replace('\t', " "))).map(String::from).collect()
        };
        Self { added: lines(edit.mine.value()), removed: lines(edit.base.value()) }
    }

    fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }

    fn add(&mut self, line: &str) {
        if !take(&mut self.removed, line) {
            self.added.push(line.to_owned());
        }
    }

    fn remove(&mut self, line: &str) {
        if !take(&mut self.added, line) {
            self.removed.push(line.to_owned());
        }
    }
}

fn take(lines: &mut Vec<String>, line: &str) -> bool {
    lines.iter().position(|other| other == line).map(|at| lines.remove(at)).is_some()
}

fn line_of(comment: &Comment) -> String {
    if comment.place == Place::Beside {
        [" ", &comment.text].concat()
    } else {
        comment.text.clone()
    }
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
    let (mut before, mut after) = (comments_of(&old), comments_of(&new));
    // A comment above a removed value now stands above the next one, and is still the operator's.
    let mut counts = Map::<String, isize>::default();
    for (comments, step) in [(&before, -1), (&after, 1)] {
        comments.iter().for_each(|comment| *counts.entry(line_of(comment)).or_default() += step);
    }
    for comments in [&mut before, &mut after] {
        comments.retain(|comment| counts.get(&line_of(comment)) != Some(&0));
    }
    let mut anchors = Anchors::default();
    for comment in &before {
        // The comments of a value that is gone have gone with it.
        if let Some(route) = follow(rules, path, old.content(), new.content(), &comment.route) {
            let anchor = anchors.of(rules, path, new.content(), &route);
            changes.entry(anchor).or_default().remove(&line_of(comment));
        }
    }
    for comment in &after {
        let anchor = anchors.of(rules, path, new.content(), &comment.route);
        changes.entry(anchor).or_default().add(&line_of(comment));
    }
    find_changes(rules, path, old.content(), new.content(), changes);
}

fn comments_of(document: &Json) -> Vec<Comment> {
    match document.as_str().filter(|_| !formats::is_json(document)) {
        Some(text) => yaml::comments(&text, document.content()),
        None => Vec::new(),
    }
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
        if let Some(commented) = apply_to_text(&outer.in_text(), path, &text, &hers, changes) {
            tree.set(path, Some(Json::string(&commented)));
        }
    }
    texts::close(rules, &tree.finish())
}

/// `None` where the text stays as it is.
fn apply_to_text(
    rules: &Rules,
    path: &Path,
    text: &Json,
    hers: &Json,
    changes: &[(&Path, Change)],
) -> Option<String> {
    if formats::is_json(text) {
        return None;
    }
    let by_anchor = |document: &Json| {
        let (mut anchors, mut sorted) = (Anchors::default(), Map::<Path, Vec<Comment>>::default());
        for comment in comments_of(document) {
            let anchor = anchors.of(rules, path, document.content(), &comment.route);
            sorted.entry(anchor).or_default().push(comment);
        }
        sorted
    };
    let (mut present, mut sources) = (by_anchor(text), by_anchor(hers));
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for (anchor, change) in changes {
        let take_from = |comments: &mut Map<Path, Vec<Comment>>, line: &str| {
            let comments = comments.get_mut(*anchor)?;
            Some(comments.remove(comments.iter().position(|comment| line_of(comment) == line)?))
        };
        removed.extend(change.removed.iter().filter_map(|line| take_from(&mut present, line)));
        for line in &change.added {
            let source = take_from(&mut sources, line);
            if take_from(&mut present, line).is_some() {
                continue;
            }
            let place = if line.starts_with(' ') { Place::Beside } else { Place::Above };
            let (route, place) = match source {
                Some(source) => (
                    follow(rules, path, hers.content(), text.content(), &source.route),
                    source.place,
                ),
                None => (route_of(text.content(), anchor.parent().suffix(path.depth())), place),
            };
            added.extend(route.map(|route| Comment {
                route,
                place,
                text: line.trim_start().to_owned(),
            }));
        }
    }
    if removed.is_empty() && added.is_empty() {
        return None;
    }
    yaml::with_comments(&text.as_str()?, text.content(), &removed, &added)
}

/// Finds the path for the comments of a value: its own, or that of the nearest parent that has one.
#[derive(Default)]
struct Anchors {
    /// The names of each list's items, by their place in the text.
    names: Map<Path, Map<usize, Step>>,
}

impl Anchors {
    fn of(&mut self, rules: &Rules, text: &Path, tree: &Json, route: &[usize]) -> Path {
        let (mut path, mut value) = (text.clone(), tree);
        for &position in route {
            let Some((step, member)) = self.member(rules, &path, value, position) else { break };
            (path, value) = (path.child(step), member);
        }
        path.child(Step::comment())
    }

    fn member<'a>(
        &mut self,
        rules: &Rules,
        path: &Path,
        parent: &'a Json,
        at: usize,
    ) -> Option<(Step, &'a Json)> {
        let Some(items) = parent.items() else {
            return parent.fields().nth(at).map(|(name, field)| (name.clone().into(), field));
        };
        let address = |item: &Json| item.cursor().text().as_ptr().addr();
        let names = self.names.entry(path.clone()).or_insert_with(|| {
            let named = members_of(rules, &Edits::default(), path, parent);
            named.into_iter().map(|(name, item)| (address(item), name)).collect()
        });
        let item = items.get(at)?;
        Some((names.get(&address(item))?.clone(), item))
    }
}

/// The route in `new` of the value that has `route` in `old`.
fn follow(
    rules: &Rules,
    path: &Path,
    old: &Json,
    new: &Json,
    route: &[usize],
) -> Option<Vec<usize>> {
    let Some((&at, rest)) = route.split_first() else { return Some(Vec::new()) };
    let (position, step, old, new) = match old.items().zip(new.items()) {
        Some((old, new)) => {
            let position = match old.get(at) == new.get(at) {
                true => at,
                false => {
                    rules.meter.count(old.len() + new.len(), members::ITEM_COST);
                    let identity =
                        (!rules.meter.has_run_out()).then(|| Identity::of(rules, path))?;
                    Pairing::of(&identity, old, new).certain_partner(at)?
                }
            };
            (position, Step::any_item(), old.get(at)?, new.get(position)?)
        }
        None => {
            let (name, field) = old.fields().nth(at)?;
            (
                new.fields().position(|(other, _)| other == name)?,
                name.clone().into(),
                field,
                new.get(name)?,
            )
        }
    };
    let inner = follow(rules, &path.child(step), old, new, rest)?;
    Some([position].into_iter().chain(inner).collect())
}

fn route_of(tree: &Json, steps: &[Step]) -> Option<Vec<usize>> {
    let (mut route, mut value) = (Vec::new(), tree);
    for step in steps {
        let (position, member) = match value.items() {
            Some(items) => items.iter().enumerate().find(|(_, item)| step.names(item))?,
            None => {
                (value.fields().position(|(name, _)| name == step.text())?, value.get(step.text())?)
            }
        };
        route.push(position);
        value = member;
    }
    Some(route)
}
