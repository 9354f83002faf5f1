//! The names that paths give to the items of one version of a list.

use std::cell::RefCell;

use json::{Json, Map};

use super::Identity;
use crate::path::Step;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Found {
    Nothing,
    At(usize),
    Twins,
}

pub struct Names<'a> {
    pub items: &'a [Json],
    /// For each key that has been asked about, what each name finds.
    indices: RefCell<Vec<Index>>,
}

struct Index {
    key: Vec<String>,
    found: Map<Step, Found>,
}

impl Found {
    pub fn position(self) -> Option<usize> {
        if let Self::At(position) = self { Some(position) } else { None }
    }
}

impl<'a> Names<'a> {
    pub fn new(items: &'a [Json]) -> Self {
        Self { items, indices: RefCell::default() }
    }

    pub fn find(&self, name: &Step) -> Found {
        self.with_index(&name.key_fields(), |index| {
            index.get(name).map_or(Found::Nothing, |it| *it)
        })
    }

    /// The keys that may name an item. One that tells all items apart goes first.
    pub fn keys<'k>(identity: &'k Identity, versions: &[&Self]) -> Vec<&'k [&'k str]> {
        let mut keys = identity.naming_keys();
        let position = keys.iter().position(|key| versions.iter().all(|it| it.are_told_by(key)));
        keys.get_mut(..=position.unwrap_or(0)).into_iter().for_each(|keys| keys.rotate_right(1));
        keys
    }

    pub fn are_told_by(&self, key: &[&str]) -> bool {
        let has_key = |item| Step::naming(item, key).is_some();
        self.items.first().is_none_or(has_key)
            && self.with_index(key, |index| index.len() == self.items.len())
    }

    /// Whether `name` finds one item at its position in each version, and nothing where it has none.
    pub fn holds(name: &Step, versions: &[(&Self, Option<usize>)]) -> bool {
        versions.iter().all(|(names, at)| names.find(name) == at.map_or(Found::Nothing, Found::At))
    }

    /// The first name that [`Names::holds`].
    pub fn choose(keys: &[&[&str]], versions: &[(&Self, Option<usize>)]) -> Option<Step> {
        let item = versions.iter().find_map(|(names, at)| names.items.get((*at)?))?;
        let mut names = keys.iter().filter_map(|key| Step::naming(item, key));
        names.find(|name| Self::holds(name, versions))
    }

    fn with_index<T>(&self, key: &[&str], read: impl FnOnce(&Map<Step, Found>) -> T) -> T {
        let mut indices = self.indices.borrow_mut();
        if let Some(index) = indices.iter().find(|index| index.key == key) {
            return read(&index.found);
        }
        let found = self.index(key);
        let answer = read(&found);
        indices.push(Index { key: key.iter().map(|&field| field.to_owned()).collect(), found });
        answer
    }

    fn index(&self, key: &[&str]) -> Map<Step, Found> {
        let mut index = Map::default();
        for (position, item) in self.items.iter().enumerate() {
            if let Some(name) = Step::naming(item, key) {
                index
                    .entry(name)
                    .and_modify(|it| *it = Found::Twins)
                    .or_insert(Found::At(position));
            }
        }
        index
    }
}
