//! Reading and writing a tree by path, through objects, lists and embedded documents alike.
//!
//! The containers of the last path stay open, so that visiting sorted paths is linear in the size
//! of the tree, however many of them lead into one list.

use json::{Json, Map};

use crate::{
    edits::Base,
    path::{Step, key_of},
    rules::Rules,
    texts,
};

/// After this many searches of one list, an index is cheaper than the next.
const SEARCHES_BEFORE_INDEX: usize = 8;

/// A position in a tree. A text that it changes stays open until [`texts::close`] writes it.
pub struct Walker<'a> {
    /// Whether to enter a text although its format says that it has no fields.
    enters_any_text: bool,
    root: Level<'a>,
    open: Vec<(Step, Level<'a>)>,
}

struct Level<'a> {
    container: Json,
    /// The rules for its members.
    rules: Rules<'a>,
    is_changed: bool,
    searches: usize,
    /// The items of a list that is being changed. A removed one stays as `None`.
    items: Option<Vec<Option<Json>>>,
    /// The position of each name, under the fields that it is made of.
    indices: Map<String, Map<Step, usize>>,
}

/// The value at one path.
pub fn value_at(rules: &Rules, tree: &Json, path: &[Step]) -> Option<Json> {
    Walker::new(rules, tree).get(path)
}

/// An empty container that could hold `step`.
pub fn empty_parent(step: &Step) -> Json {
    Json::from_valid(if matches!(step, Step::Field(_)) { "{}" } else { "[]" })
}

impl<'a> Walker<'a> {
    /// For the paths of edits. They still lead into a text that has come to be merged as lines.
    pub fn new(rules: &Rules<'a>, root: &Json) -> Self {
        root.open();
        let root = Level::new(root.clone(), *rules);
        Self { enters_any_text: true, root, open: Vec::new() }
    }

    /// For paths that somebody has typed, which lead only into JSON and YAML.
    pub fn by_formats(rules: &Rules<'a>, root: &Json) -> Self {
        Self { enters_any_text: false, ..Self::new(rules, root) }
    }

    /// The value at `path`.
    pub fn get(&mut self, path: &[Step]) -> Option<Json> {
        let Some((step, parents)) = path.split_last() else {
            if self.has_changes_below(0) {
                self.close_to(0);
            }
            return Some(self.root.flush().clone());
        };
        // A look at a Service's type between two of its ports must not cost the index of the ports.
        let depth = parents.len();
        if depth < self.open.len()
            && self.shared(parents) == depth
            && !self.has_changes_below(depth)
        {
            let level = match depth.checked_sub(1) {
                Some(position) => &mut self.open.get_mut(position)?.1,
                None => &mut self.root,
            };
            return Some(level).filter(|level| level.takes(step))?.get(step);
        }
        self.parent(path)?.get(step)
    }

    /// Sets or removes the value at `path`, and returns whether its parent is there. A new item goes last.
    pub fn set(&mut self, path: &[Step], value: Option<Json>) -> bool {
        let Some(step) = path.last() else {
            self.open.clear();
            self.root = Level::new(value.unwrap_or_else(Json::empty_object), self.root.rules);
            return true;
        };
        self.parent(path).map(|level| level.set(step, value)).is_some()
    }

    /// Puts `items` into the list that `sibling` names an item of, each at its index.
    pub fn insert_items(&mut self, sibling: &[Step], mut items: Vec<(usize, Json)>) {
        let Some(level) = self.parent(sibling) else { return };
        let mut list = level.flush().items().unwrap_or_default().to_vec();
        json::sort_by(&mut items, |a, b| a.0.cmp(&b.0));
        for (position, item) in items {
            list.insert(position.min(list.len()), item);
        }
        level.container.set_items(list);
        level.indices.clear();
        level.is_changed = true;
    }

    /// The tree with all changes.
    pub fn finish(mut self) -> Json {
        self.close_to(0);
        self.root.flush().clone()
    }

    /// The depth of the first ancestor of `path` that is missing, or cannot hold what follows it.
    pub fn obstacle(&mut self, path: &[Step]) -> Option<usize> {
        let reached = self.reach(path);
        match path.get(reached) {
            Some(step) if !self.top().takes(step) => Some(reached),
            _ => (reached + 1 < path.len()).then_some(reached + 1),
        }
    }

    /// The index of the item that `path` names, if its parent is a list that has it.
    pub fn position(&mut self, path: &[Step]) -> Option<usize> {
        let step = path.last().filter(|step| step.is_item())?;
        self.parent(path)?.position(step)
    }

    /// The rules that hold at `path`, which may lie in a text.
    pub fn rules_at(&mut self, path: &[Step]) -> Rules<'a> {
        self.reach(path);
        self.top().rules
    }

    /// The depth of the innermost text that `path` lies in.
    pub fn text_around(&mut self, path: &[Step]) -> Option<usize> {
        self.reach(path);
        let position = self.open.iter().rposition(|(_, level)| level.container.is_string());
        position.map(|position| position + 1)
    }

    /// What is at `path`, or how much of the way is missing.
    pub fn as_base(&mut self, path: &[Step]) -> Base {
        match self.get(path) {
            Some(value) => Base::Value(value),
            None => Base::Absent { depth: self.obstacle(path).unwrap_or(path.len()) },
        }
    }

    fn parent(&mut self, path: &[Step]) -> Option<&mut Level<'a>> {
        let step = path.last()?;
        (self.reach(path) + 1 == path.len()).then(|| self.top()).filter(|level| level.takes(step))
    }

    /// Opens as many of the containers around `path` as there are, and returns their number.
    fn reach(&mut self, path: &[Step]) -> usize {
        let parents = path.split_last().map_or(&[][..], |(_, parents)| parents);
        self.close_to(self.shared(parents));
        while let Some((step, level)) = self.enter(path) {
            // Most walkers of a ConfigMap stay at its keys, and need no room at all.
            if self.open.capacity() == 0 {
                self.open.reserve_exact(8);
            }
            self.open.push((step, level));
        }
        self.open.len()
    }

    /// How many of the open containers lie on `path`.
    fn shared(&self, path: &[Step]) -> usize {
        let is_shared = |((open, _), step): &(&(Step, Level), &Step)| {
            open == *step && open.is_item() == step.is_item()
        };
        self.open.iter().zip(path).take_while(is_shared).count()
    }

    fn has_changes_below(&self, depth: usize) -> bool {
        self.open.iter().skip(depth).any(|(_, level)| level.is_changed)
    }

    /// The next container on the way to `path`.
    fn enter(&mut self, path: &[Step]) -> Option<(Step, Level<'a>)> {
        let (place, [next, ..]) = path.split_at_checked(self.open.len() + 1)? else { return None };
        let (step, enters_any_text, rules) =
            (place.last()?, self.enters_any_text, self.top().rules);
        let member = self.top().member(step)?;
        // Opened before it is cloned, so that every walker of this tree shares the work.
        if !member.is_string() {
            return member.open().then(|| (step.clone(), Level::new(member.clone(), rules)));
        }
        let mut text = match texts::open(&rules, place, member) {
            None if enters_any_text => texts::open_any(&rules, member)?,
            text => text?,
        };
        // Of several documents, the editor or the operator has left only one.
        if text.is_object() && matches!(next, Step::Item(_)) && text.get(next.text()).is_none() {
            text = texts::as_documents(&text).filter(|_| enters_any_text).unwrap_or(text);
        }
        Some((step.clone(), Level::new(text, rules.in_text())))
    }

    fn close_to(&mut self, depth: usize) {
        while self.open.len() > depth {
            if let Some((step, mut level)) = self.open.pop().filter(|(_, level)| level.is_changed) {
                let child = level.flush().clone();
                self.top().set(&step, Some(child));
            }
        }
    }

    fn top(&mut self) -> &mut Level<'a> {
        self.open.last_mut().map_or(&mut self.root, |(_, level)| level)
    }
}

impl<'a> Level<'a> {
    fn new(container: Json, rules: Rules<'a>) -> Self {
        Self {
            container,
            rules,
            is_changed: false,
            searches: 0,
            items: None,
            indices: Map::default(),
        }
    }

    fn takes(&self, step: &Step) -> bool {
        match step {
            Step::Field(_) => self.container.is_object(),
            Step::Item(_) | Step::Order(_) => self.container.is_list(),
            Step::Comment(_) => false,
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
            Step::Order(_) | Step::Comment(_) => None,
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
        if position.is_none() && value.is_none() {
            return;
        }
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
            let names = step.finder();
            return (0..len).find(|&position| self.item(position).is_some_and(&names));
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
