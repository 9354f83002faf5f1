//! An object in which thousands of paths may be looked up, in any order.

use std::cell::RefCell;

use json::{Json, Map};
use merge::path::{Path, Step};

/// A list of up to this many items is searched.
const FEW: usize = 16;

/// The position of each item of one list, by its name.
type Index = Map<Step, usize>;

pub struct Indexed {
    object: Json,
    /// Under the path of a long list, and the fields that name its items.
    indices: RefCell<Map<Path, Index>>,
}

impl Indexed {
    pub fn new(object: &Json) -> Self {
        object.open();
        Self { object: object.clone(), indices: RefCell::default() }
    }

    /// The items that `path` names. An apply has two where the editor has renumbered a port.
    pub fn namesakes(&self, path: &[Step]) -> Vec<&Json> {
        let Some((step, parents)) = path.split_last() else { return Vec::new() };
        match self.at(parents).and_then(Json::items) {
            Some(items) if items.len() <= FEW => {
                items.iter().filter(|item| step.names(item)).collect()
            }
            _ => self.at(path).into_iter().collect(),
        }
    }

    /// The value at `path`, which leads into no text.
    pub fn at(&self, path: &[Step]) -> Option<&Json> {
        let Some((step, parents)) = path.split_last() else { return Some(&self.object) };
        let parent = self.at(parents)?;
        if let Step::Field(name) = step {
            return parent.get(name);
        }
        let items = parent.items()?;
        if items.len() <= FEW {
            return items.iter().find(|item| step.names(item));
        }
        let key = step.key_fields();
        let named = |(position, item)| Some((Step::naming(item, &key)?, position));
        let mut indices = self.indices.borrow_mut();
        let index = indices
            .entry(Path::of(parents).child(key.join(" ")))
            .or_insert_with(|| items.iter().enumerate().rev().filter_map(named).collect());
        items.get(*index.get(step)?)
    }
}
