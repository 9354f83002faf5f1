//! Reading and writing a tree by path, through objects, lists and embedded documents alike.
//!
//! The containers of the last path stay open, so that visiting sorted paths is linear in the size
//! of the tree, however many of them lead into one list.

use json::{Json, Map};

use crate::path::{Step, key_of};

/// After this many searches of one list, an index is cheaper than the next.
const SEARCHES_BEFORE_INDEX: usize = 8;

/// What a tree has at a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Held {
    Value(Json),
    /// Nothing. `depth` is that of the outermost part that is missing.
    Absent {
        depth: usize,
    },
}

pub struct Walker {
    /// The depth of the root in the whole document, whose paths it is asked about.
    offset: usize,
    root: Level,
    open: Vec<(Step, Level)>,
}

struct Level {
    container: Json,
    is_changed: bool,
    searches: usize,
    /// The items of a list that is being changed. A removed one stays as `None`.
    items: Option<Vec<Option<Json>>>,
    /// The position of each name, under the fields that it is made of.
    indices: Map<String, Map<Step, usize>>,
}

/// The value at one path.
pub fn value_at(tree: &Json, path: &[Step]) -> Option<Json> {
    Walker::new(tree).get(path)
}

/// An empty container that could hold `step`.
pub fn empty_parent(step: &Step) -> Json {
    Json::from_valid(if matches!(step, Step::Field(_)) { "{}" } else { "[]" })
}

impl Held {
    pub fn value(&self) -> Option<&Json> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn lacked_depth(&self) -> Option<usize> {
        if let Self::Absent { depth } = self { Some(*depth) } else { None }
    }
}

impl Walker {
    pub fn new(root: &Json) -> Self {
        Self::at(0, root)
    }

    /// For the part of a document that lies `depth` steps down.
    pub fn at(depth: usize, part: &Json) -> Self {
        part.open();
        Self { offset: depth, root: Level::new(part.clone()), open: Vec::with_capacity(8) }
    }

    pub fn get(&mut self, path: &[Step]) -> Option<Json> {
        let Some((step, parent)) = self.inner(path).split_last() else {
            self.close_to(0);
            return Some(self.root.flush().clone());
        };
        self.parent(parent, step)?.get(step)
    }

    /// Sets or removes the value at `path`, if its parent is there. A new item goes last.
    pub fn set(&mut self, path: &[Step], value: Option<Json>) -> bool {
        let Some((step, parent)) = self.inner(path).split_last() else {
            *self = Self::at(self.offset, &value.unwrap_or_else(Json::empty_object));
            return true;
        };
        self.parent(parent, step).map(|level| level.set(step, value)).is_some()
    }

    pub fn finish(mut self) -> Json {
        self.close_to(0);
        self.root.flush().clone()
    }

    /// The depth of the first ancestor of `path` that is missing, or cannot hold what follows it.
    pub fn obstacle(&mut self, path: &[Step]) -> Option<usize> {
        let path = self.inner(path);
        let (_, parent) = path.split_last()?;
        let reached = self.reach(parent);
        let depth = match path.get(reached) {
            Some(step) if !self.top().takes(step) => reached,
            _ => (reached < parent.len()).then_some(reached + 1)?,
        };
        Some(self.offset + depth)
    }

    /// The index of the item that `path` names, if its parent is a list that has it.
    pub fn position(&mut self, path: &[Step]) -> Option<usize> {
        let (step, parent) = self.inner(path).split_last().filter(|(step, _)| step.is_item())?;
        self.parent(parent, step)?.position(step)
    }

    /// Whether there is a container without members at `path`.
    pub fn is_empty(&mut self, path: &[Step]) -> bool {
        let path = self.inner(path);
        self.reach(path) == path.len() && self.top().is_empty()
    }

    /// What is at `path`, or how much of the way is missing.
    pub fn held(&mut self, path: &[Step]) -> Held {
        if let Some(value) = self.get(path) {
            return Held::Value(value);
        }
        let obstacle = self.obstacle(path);
        let missing =
            obstacle.filter(|&depth| path.get(..depth).and_then(|it| self.get(it)).is_none());
        Held::Absent { depth: missing.unwrap_or(path.len()) }
    }

    fn inner<'p>(&self, path: &'p [Step]) -> &'p [Step] {
        path.get(self.offset..).unwrap_or_default()
    }

    fn parent(&mut self, parent: &[Step], step: &Step) -> Option<&mut Level> {
        (self.reach(parent) == parent.len()).then(|| self.top()).filter(|level| level.takes(step))
    }

    /// Opens as many containers along `path` as there are, and returns their number.
    fn reach(&mut self, path: &[Step]) -> usize {
        let is_shared = |((open, _), step): &(&(Step, Level), &Step)| {
            open == *step && open.is_item() == step.is_item()
        };
        self.close_to(self.open.iter().zip(path).take_while(is_shared).count());
        while let Some(step) = path.get(self.open.len()) {
            // Opened before it is cloned, so that every walker of this tree shares the work.
            match self.top().member(step).filter(|child| child.open()).cloned() {
                Some(child) => self.open.push((step.clone(), Level::new(child))),
                None => break,
            }
        }
        self.open.len()
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth {
            if let Some((step, mut level)) = self.open.pop().filter(|(_, level)| level.is_changed) {
                let child = level.flush().clone();
                self.top().set(&step, Some(child));
            }
        }
    }

    fn top(&mut self) -> &mut Level {
        self.open.last_mut().map_or(&mut self.root, |(_, level)| level)
    }
}

impl Level {
    fn new(container: Json) -> Self {
        Self { container, is_changed: false, searches: 0, items: None, indices: Map::default() }
    }

    fn takes(&self, step: &Step) -> bool {
        match step {
            Step::Field(_) => self.container.is_object(),
            _ => self.container.is_list(),
        }
    }

    fn is_empty(&self) -> bool {
        match (&self.items, self.container.items()) {
            (Some(items), _) => items.iter().rev().all(Option::is_none),
            (None, Some(items)) => items.is_empty(),
            (None, None) => self.container.is_empty_object(),
        }
    }

    fn get(&mut self, step: &Step) -> Option<Json> {
        let Some(field) = step.ordered_by() else { return self.member(step).cloned() };
        let keys = self.flush().items()?.iter().filter_map(|item| key_of(item, field));
        Some(Json::list(keys.map(|key| Json::string(&key))))
    }

    fn member(&mut self, step: &Step) -> Option<&Json> {
        match step {
            Step::Field(name) => self.container.get(name),
            Step::Item(_) => self.position(step).and_then(|position| self.item(position)),
            Step::Order(_) => None,
        }
    }

    fn set(&mut self, step: &Step, value: Option<Json>) {
        self.is_changed = true;
        if let Step::Field(name) = step {
            return self.container.set_field(name, value);
        }
        if let Some(field) = step.ordered_by() {
            return self.reorder(field, value.as_ref().and_then(Json::items).unwrap_or_default());
        }
        let position = self.position(step);
        let listed = self.container.items().unwrap_or_default();
        let items = self.items.get_or_insert_with(|| listed.iter().cloned().map(Some).collect());
        if let Some(slot) = position.and_then(|position| items.get_mut(position)) {
            *slot = value;
        } else {
            if let Some(index) = self.indices.get_mut(&step.key_fields().join(" ")) {
                index.insert(step.clone(), items.len());
            }
            items.push(value);
        }
    }

    /// An item that `keys` lacks stays after the one that it follows.
    fn reorder(&mut self, field: &str, keys: &[Json]) {
        let ranks: Map<_, usize> = keys.iter().filter_map(Json::as_str).zip(1..).collect();
        let (mut rank, mut ranked) = (0, Vec::new());
        for item in self.flush().items().unwrap_or_default() {
            rank = key_of(item, field).and_then(|key| ranks.get(&*key).copied()).unwrap_or(rank);
            ranked.push((rank, item.clone()));
        }
        json::sort_by(&mut ranked, |a, b| a.0.cmp(&b.0));
        self.container.set_items(ranked.into_iter().map(|(_, item)| item).collect());
        self.indices.clear();
    }

    fn flush(&mut self) -> &Json {
        if let Some(items) = self.items.take() {
            self.container.set_items(items.into_iter().flatten().collect());
            self.indices.clear();
        }
        &self.container
    }

    fn item(&self, position: usize) -> Option<&Json> {
        match &self.items {
            Some(items) => items.get(position)?.as_ref(),
            None => self.container.items()?.get(position),
        }
    }

    fn position(&mut self, step: &Step) -> Option<usize> {
        let len = self.items.as_ref().map_or(self.container.items()?.len(), Vec::len);
        self.searches += 1;
        if self.searches <= SEARCHES_BEFORE_INDEX {
            return (0..len).find(|&position| self.item(position).is_some_and(|it| step.names(it)));
        }
        let fields = step.key_fields();
        if !self.indices.contains_key(&fields.join(" ")) {
            let entry = |position| Some((Step::naming(self.item(position)?, &fields)?, position));
            let index = (0..len).rev().filter_map(entry).collect();
            self.indices.insert(fields.join(" "), index);
        }
        self.indices.get(&fields.join(" "))?.get(step).copied()
    }
}
