//! Edits of a list that can be replayed on the operator's next version of it.

use std::borrow::Cow;

use crate::json::{Json, Map, Set};

/// A longer list counts whole.
const MAX_ITEMS: usize = 10_000;

#[derive(Clone, Debug)]
pub enum ListEdit {
    Added(Vec<Json>),
    Removed(Vec<Json>),
}

/// The items of a list that is short enough to be handled one by one.
pub fn items_of(value: Option<&Json>) -> Option<Vec<Json>> {
    value?.lazy_items().filter(|items| items.len() <= MAX_ITEMS).map(Iterator::collect)
}

impl ListEdit {
    /// The edit from `old` to `new`, if it only appends or only removes. Items are told apart by
    /// value, so an edit that makes or removes a repeat, as in a list of arguments, is neither.
    pub fn between(old: &[Json], new: &[Json]) -> Option<Self> {
        if let Some(appended) = new.strip_prefix(old) {
            let is_distinct = keys(new).len() == keys(old).len() + appended.len();
            return is_distinct.then(|| Self::Added(appended.to_vec()));
        }
        let removed = without(old, new);
        (without(old, &removed) == new).then_some(Self::Removed(removed))
    }

    /// This edit followed by the one from `old` to `new`, if that is still of one kind.
    pub fn then(&self, old: &[Json], new: &[Json], operators: Option<&[Json]>) -> Option<Self> {
        let union = |first: &[Json], second: &[Json]| [first, &without(second, first)].concat();
        match (self, Self::between(old, new)) {
            (Self::Added(first), Some(Self::Added(next))) => Some(Self::Added(union(first, &next))),
            (Self::Removed(first), Some(Self::Removed(next))) => {
                Some(Self::Removed(union(first, &next)))
            }
            // Forgetting an item removes it only where the operator is known not to bring it back.
            (Self::Added(first), Some(Self::Removed(next)))
                if without(&next, &without(first, operators?)).is_empty() =>
            {
                Some(Self::Added(without(first, &next)))
            }
            _ => Self::between(operators?, new),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Added(items) | Self::Removed(items) if items.is_empty())
    }

    /// `list` with the edit made, or `list` itself where it already shows it.
    pub fn apply(&self, list: &Json) -> Json {
        let items = list.items().unwrap_or_default();
        let edited = match self {
            Self::Added(added) => [items.as_slice(), &lacking(&items, added)].concat(),
            Self::Removed(removed) => without(&items, removed),
        };
        if edited.len() == items.len() { list.clone() } else { list.relisted(&edited) }
    }

    /// The operator's own list, from one that it read with this edit in it and wrote back.
    pub fn undo(&self, echoed: &[Json], previous: &[Json]) -> Vec<Json> {
        match self {
            Self::Added(added) => without(echoed, &without(added, previous)),
            Self::Removed(removed) => {
                let (mut items, removed) = (echoed.to_vec(), keys(removed));
                for (index, item) in previous.iter().enumerate() {
                    if removed.contains(&item.canonical()) {
                        items.insert(index.min(items.len()), item.clone());
                    }
                }
                items
            }
        }
    }
}

fn keys(items: &[Json]) -> Set<Cow<'_, str>> {
    items.iter().map(Json::canonical).collect()
}

fn without(items: &[Json], unwanted: &[Json]) -> Vec<Json> {
    let unwanted = keys(unwanted);
    let wanted = items.iter().filter(|item| !unwanted.contains(&item.canonical()));
    wanted.cloned().collect()
}

/// What `items` lacks of `wanted`, counting repeats: an adopted list may have some.
fn lacking(items: &[Json], wanted: &[Json]) -> Vec<Json> {
    let mut counts = Map::<_, isize>::default();
    for item in items {
        *counts.entry(item.canonical()).or_default() += 1;
    }
    let mut lacking = Vec::new();
    for item in wanted {
        let count = counts.entry(item.canonical()).or_default();
        *count -= 1;
        if *count < 0 {
            lacking.push(item.clone());
        }
    }
    lacking
}
