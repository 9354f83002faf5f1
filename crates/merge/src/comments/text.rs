//! Makes the recorded changes to the comments of one text.

use json::{Json, Map, Set};

use super::{
    change::{Change, line_of},
    comments_of,
    paragraph::{self, Paragraph},
    routes::Routes,
};
use crate::{
    formats::{
        self,
        yaml::{self, Comment, Place},
    },
    path::{Path, Step},
    rules::Rules,
};

/// The opened `text` at `path` with `changes`, or `None` where it stays as it is. `hers` is the
/// editor's version, which shows where each added comment stands.
pub fn changed(
    rules: &Rules,
    path: &Path,
    text: &Json,
    hers: Option<&Json>,
    changes: &[(&Path, Change)],
) -> Option<String> {
    if formats::is_json(text) {
        return None;
    }
    let (mut routes, nothing) = (Routes::new(rules, path), Json::empty_object());
    let mut present = Comments::of(text);
    let mut sources = Comments::of(hers.unwrap_or(&nothing));
    let mut added = Vec::new();
    for (path, change) in changes {
        for line in &change.removed {
            // Filling `log: {}` gives the `# level: info` below it another owner.
            let has_moved = !sources.has(line);
            let taken = present.take(&mut routes, path, line, has_moved);
            present.changed.extend(taken);
        }
        for line in &change.added {
            // Paths change when a text gains a second document.
            if let Some(taken) = sources.take(&mut routes, path, line, true) {
                sources.changed.insert(taken);
            } else if present.take(&mut routes, path, line, false).is_none()
                && let Some(route) = routes.route_of(text.content(), path)
            {
                let place = if line.starts_with(' ') { Place::Beside } else { Place::Above };
                added.push((Comment { route, place, text: line.trim_start().to_owned() }, None));
            }
        }
    }
    let stored: Set<&[Step]> = changes
        .iter()
        .filter(|(_, change)| change.is_stored)
        .map(|(path, _)| path.prefix(path.depth().saturating_sub(1)))
        .collect();
    if !stored.is_empty() && hers.is_some() {
        sources.take_all(&mut routes, &stored);
        present.take_all(&mut routes, &stored);
    }
    let removed = merge_paragraphs(rules, &mut routes, &sources, &present, &mut added);
    if removed.is_empty() && added.is_empty() {
        return None;
    }
    yaml::with_comments(&text.as_str()?, text.content(), &removed, &added)
}

/// Finds the places in `present` for what the editor has added to `sources`. Returns the indices of
/// the comments that go.
fn merge_paragraphs<'a>(
    rules: &Rules,
    routes: &mut Routes<'a>,
    sources: &Comments<'a>,
    present: &Comments<'a>,
    added: &mut Vec<(Comment, Option<usize>)>,
) -> Set<usize> {
    let owner =
        |comment: &Comment, route| Comment { route, place: comment.place, text: String::new() };
    let mut theirs = Map::<Comment, Vec<usize>>::default();
    for (index, comment) in present.all.iter().enumerate() {
        theirs.entry(owner(comment, comment.route.clone())).or_default().push(index);
    }
    let mut mine = Map::<Comment, Vec<usize>>::default();
    for (index, comment) in sources.all.iter().enumerate() {
        if let Some(route) = routes.follow(sources.tree, present.tree, &comment.route) {
            mine.entry(owner(comment, route)).or_default().push(index);
        }
    }
    let mut removed = present.changed.clone();
    for (owner, mine) in &mine {
        let theirs = theirs.get(owner).map_or(&[][..], Vec::as_slice);
        let steps =
            paragraph::merge(rules.meter, sources.paragraph(mine), present.paragraph(theirs));
        for index in theirs {
            removed.swap_remove(index);
        }
        removed.extend(steps.removed.iter().filter_map(|&at| theirs.get(at)));
        for (at, after) in steps.added {
            let Some(source) = mine.get(at).and_then(|&index| sources.all.get(index)) else {
                continue;
            };
            let comment = Comment { text: source.text.clone(), ..owner.clone() };
            // The text may have it already, in another place if it did not fit in its own.
            if !present.has_elsewhere(&comment) || sources.has_several(source) {
                added.push((comment, after.and_then(|at| theirs.get(at).copied())));
            }
        }
    }
    removed
}

/// The comments of one version of a text, of which each can be taken once.
struct Comments<'a> {
    tree: &'a Json,
    all: Vec<Comment>,
    /// The indices of those that have one line.
    by_line: Map<String, Vec<usize>>,
    /// The same by their path too, for the lines that have been asked for.
    by_path: Map<String, Map<Path, Vec<usize>>>,
    /// Those that stand for what the editor has added or removed. Which copy of a line it is, is open.
    changed: Set<usize>,
}

impl<'a> Comments<'a> {
    fn of(text: &'a Json) -> Self {
        let all = comments_of(text);
        let mut by_line = Map::<String, Vec<usize>>::default();
        for (index, comment) in all.iter().enumerate() {
            by_line.entry(line_of(comment)).or_default().push(index);
        }
        Self {
            tree: text.content(),
            all,
            by_line,
            by_path: Map::default(),
            changed: Set::default(),
        }
    }

    fn paragraph(&self, indices: &[usize]) -> Paragraph<'_> {
        let (mut lines, mut changed) = (Vec::new(), Vec::new());
        for index in indices {
            let line = self.all.get(*index).map_or("", |comment| &comment.text);
            lines.push(line);
            changed.extend(self.changed.contains(index).then_some(line));
        }
        Paragraph::new(lines, &changed)
    }

    fn has(&self, line: &str) -> bool {
        self.by_line.contains_key(line)
    }

    fn has_several(&self, comment: &Comment) -> bool {
        self.by_line.get(&line_of(comment)).is_some_and(|indices| indices.len() > 1)
    }

    fn has_elsewhere(&self, comment: &Comment) -> bool {
        let first = self.by_line.get(&line_of(comment)).and_then(|indices| indices.first());
        first.is_some_and(|first| {
            !self.changed.contains(first) && self.all.get(*first) != Some(comment)
        })
    }

    /// Counts every comment in one of the `values` as changed.
    fn take_all(&mut self, routes: &mut Routes<'a>, values: &Set<&[Step]>) {
        for (index, comment) in self.all.iter().enumerate() {
            if routes
                .path_of(self.tree, &comment.route)
                .prefixes()
                .any(|value| values.contains(value))
            {
                self.changed.insert(index);
            }
        }
    }

    /// Takes the index of a comment of that `line` at `path`, or if it `may_have_moved`, the only one anywhere.
    fn take(
        &mut self,
        routes: &mut Routes<'a>,
        path: &Path,
        line: &str,
        may_have_moved: bool,
    ) -> Option<usize> {
        let indices = self.by_line.get(line)?;
        let by_path = self.by_path.entry(line.to_owned()).or_insert_with(|| {
            let mut by_path = Map::<Path, Vec<usize>>::default();
            for (index, comment) in
                indices.iter().filter_map(|&index| Some((index, self.all.get(index)?)))
            {
                by_path.entry(routes.path_of(self.tree, &comment.route)).or_default().push(index);
            }
            by_path
        });
        match (by_path.get_mut(path), indices.as_slice()) {
            (Some(here), _) => here.pop(),
            (None, &[only]) if may_have_moved => Some(only),
            _ => None,
        }
    }
}
