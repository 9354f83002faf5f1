//! The names that paths give to the items of a list.

use std::{borrow::Cow, cell::RefCell};

use json::{Json, Map};

use super::Identity;
use crate::path::{Step, key_values};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Found {
    Nothing,
    At(usize),
    Twins,
}

/// Names the items of two versions of a list. A name finds its item in each version that has it,
/// and nothing in the other.
pub struct Namer<'a> {
    old: Names<'a>,
    new: Names<'a>,
    /// The keys that may name an item. One that tells all items apart goes first.
    keys: Vec<&'a [&'a str]>,
    /// The names that edits have so far, by the position of their item in the new version.
    in_use: Map<usize, Step>,
}

/// What each name finds in one version.
struct Names<'a> {
    items: &'a [Json],
    /// One for each key that has been asked about.
    indices: RefCell<Vec<Index<'a>>>,
}

struct Index<'a> {
    key: Vec<String>,
    /// By [`key_values`].
    found: Map<Cow<'a, str>, Found>,
}

impl<'a> Namer<'a> {
    /// An item keeps a name that is `in_use`, for as long as that still finds it.
    pub fn new(
        identity: &'a Identity,
        old: &'a [Json],
        new: &'a [Json],
        in_use: Vec<Step>,
    ) -> Self {
        let (old, new) = (Names::new(old), Names::new(new));
        let mut keys = identity.naming_keys();
        if let Some(best) = keys.iter().position(|key| old.are_told_by(key) && new.are_told_by(key))
            && let Some(keys) = keys.get_mut(..=best)
        {
            keys.rotate_right(1);
        }
        let with_position = |name: Step| match new.find(&name) {
            Found::At(position) => Some((position, name)),
            _ => None,
        };
        let in_use = in_use.into_iter().filter_map(with_position).collect();
        Self { old, new, keys, in_use }
    }

    /// The name of the item that has these positions.
    pub fn name(&self, old: Option<usize>, new: Option<usize>) -> Option<Step> {
        let found = |position: Option<usize>| position.map_or(Found::Nothing, Found::At);
        let holds =
            |name: &Step| self.old.find(name) == found(old) && self.new.find(name) == found(new);
        let in_use = new.and_then(|position| self.in_use.get(&position));
        let item = match old {
            Some(position) => self.old.items.get(position)?,
            None => self.new.items.get(new?)?,
        };
        let others = self.keys.iter().filter_map(|key| Step::naming(item, key));
        in_use.cloned().into_iter().chain(others).find(holds)
    }

    /// The step for the order of the list, if one field tells all its items apart.
    pub fn order(&self) -> Option<Step> {
        match self.keys.first()? {
            key @ [field] if self.old.are_told_by(key) && self.new.are_told_by(key) => {
                Some(Step::order_by(field))
            }
            _ => None,
        }
    }
}

impl<'a> Names<'a> {
    fn new(items: &'a [Json]) -> Self {
        Self { items, indices: RefCell::default() }
    }

    fn find(&self, name: &Step) -> Found {
        self.with_index(&name.key_fields(), |index| {
            index.get(&*name.key_values()).copied().unwrap_or(Found::Nothing)
        })
    }

    fn are_told_by(&self, key: &[&str]) -> bool {
        let has_key = |item| Step::naming(item, key).is_some();
        self.items.first().is_none_or(has_key)
            && self.with_index(key, |index| index.len() == self.items.len())
    }

    fn with_index<T>(&self, key: &[&str], read: impl FnOnce(&Map<Cow<str>, Found>) -> T) -> T {
        let mut indices = self.indices.borrow_mut();
        if let Some(index) = indices.iter().find(|index| index.key == key) {
            return read(&index.found);
        }
        let found = self.index(key);
        let answer = read(&found);
        indices.push(Index { key: key.iter().map(|&field| field.to_owned()).collect(), found });
        answer
    }

    fn index(&self, key: &[&str]) -> Map<Cow<'a, str>, Found> {
        let mut index = Map::default();
        index.reserve(self.items.len());
        for (position, item) in self.items.iter().enumerate() {
            if let Some(name) = key_values(item, key) {
                index
                    .entry(name)
                    .and_modify(|found| *found = Found::Twins)
                    .or_insert(Found::At(position));
            }
        }
        index
    }
}
