//! Makes the recorded changes to the comments of one text.

use json::{Json, Map, Set};

use super::{
    change::{Change, line_of},
    comments_of,
    routes::Routes,
};
use crate::{
    formats::{
        self,
        yaml::{self, Comment, Place},
    },
    path::Path,
    rules::Rules,
};

/// The opened `text` at `path` with `changes`, or `None` where it stays as it is. `hers` is the
/// editor's version, which shows where each added comment stands.
pub fn changed(
    rules: &Rules,
    path: &Path,
    text: &Json,
    hers: &Json,
    changes: &[(&Path, Change)],
) -> Option<String> {
    if formats::is_json(text) {
        return None;
    }
    let mut routes = Routes::new(rules, path);
    let (mut present, mut sources) = (Comments::of(rules, text), Comments::of(rules, hers));
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for (path, change) in changes {
        for line in &change.removed {
            // Filling `log: {}` gives the `# level: info` below it another owner.
            let has_moved = !sources.has(line);
            removed.extend(present.take(&mut routes, path, line, has_moved));
        }
        for line in &change.added {
            // Paths change when a text gains a second document.
            if sources.take(&mut routes, path, line, true).is_some()
                || present.take(&mut routes, path, line, false).is_some()
            {
                continue;
            }
            if let Some(route) = routes.route_of(text.content(), path) {
                let place = if line.starts_with(' ') { Place::Beside } else { Place::Above };
                added.push(Comment { route, place, text: line.trim_start().to_owned() });
            }
        }
    }
    added.extend(carried(&mut routes, &sources, &present));
    if removed.is_empty() && added.is_empty() {
        return None;
    }
    yaml::with_comments(&text.as_str()?, text.content(), &removed, &added)
}

/// The comments that were taken from `sources`, with their routes in the text of `present`. Those of
/// the operator's that stand among them come too, to show their order.
fn carried<'a>(
    routes: &mut Routes<'a>,
    sources: &Comments<'a>,
    present: &Comments<'a>,
) -> Vec<Comment> {
    let taken = sources.taken.iter().filter_map(|&index| sources.all.get(index));
    let owners: Set<&[usize]> = taken.map(|comment| comment.route.as_slice()).collect();
    let mut operators = Map::<&Comment, usize>::default();
    for (index, comment) in present.all.iter().enumerate() {
        *operators.entry(comment).or_default() += usize::from(!present.taken.contains(&index));
    }
    let mut carried = Vec::new();
    for (index, source) in sources.all.iter().enumerate() {
        if !owners.contains(source.route.as_slice()) {
            continue;
        }
        let Some(route) = routes.follow(sources.tree, present.tree, &source.route) else {
            continue;
        };
        let comment = Comment { route, ..source.clone() };
        match operators.get_mut(&comment) {
            _ if sources.taken.contains(&index) => {
                // The text may have it already, in another place if it did not fit in its own.
                if present.has_elsewhere(&comment) && !sources.has_several(source) {
                    continue;
                }
            }
            Some(count @ 1..) => *count -= 1,
            _ => continue,
        }
        carried.push(comment);
    }
    carried
}

/// The comments of one version of a text, of which each can be taken once.
struct Comments<'a> {
    tree: &'a Json,
    all: Vec<Comment>,
    /// The indices of those that have one line.
    by_line: Map<String, Vec<usize>>,
    /// The same by their path too, for the lines that have been asked for.
    by_path: Map<String, Map<Path, Vec<usize>>>,
    taken: Set<usize>,
}

impl<'a> Comments<'a> {
    fn of(rules: &Rules, text: &'a Json) -> Self {
        let all = comments_of(rules, text);
        let mut by_line = Map::<String, Vec<usize>>::default();
        for (index, comment) in all.iter().enumerate() {
            by_line.entry(line_of(comment)).or_default().push(index);
        }
        Self { tree: text.content(), all, by_line, by_path: Map::default(), taken: Set::default() }
    }

    fn has(&self, line: &str) -> bool {
        self.by_line.contains_key(line)
    }

    fn has_several(&self, comment: &Comment) -> bool {
        self.by_line.get(&line_of(comment)).is_some_and(|indices| indices.len() > 1)
    }

    fn has_elsewhere(&self, comment: &Comment) -> bool {
        let first =
            self.by_line.get(&line_of(comment)).and_then(|indices| self.all.get(*indices.first()?));
        first.is_some_and(|first| first != comment)
    }

    /// Takes a comment of that `line` at `path`, or if it `may_have_moved`, the only one anywhere.
    fn take(
        &mut self,
        routes: &mut Routes<'a>,
        path: &Path,
        line: &str,
        may_have_moved: bool,
    ) -> Option<Comment> {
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
        let index = match (by_path.get_mut(path), indices.as_slice()) {
            (Some(here), _) => here.pop()?,
            (None, &[only]) if may_have_moved => only,
            _ => return None,
        };
        self.taken.insert(index);
        self.all.get(index).cloned()
    }
}
