//! One entry of `managedFields`.

use json::Json;

use super::field_set::FieldSet;
use crate::write::metadata;

#[derive(Clone)]
pub struct Entry {
    pub source: Json,
    pub manager: String,
    /// It applies the object itself, and no subresource.
    pub is_applier: bool,
    pub fields: FieldSet,
}

impl Entry {
    pub fn all_of(object: &Json) -> Vec<Self> {
        let entries = metadata(object, "managedFields").into_iter().flat_map(|list| list.members());
        entries
            .filter(|it| it.get("manager").is_some())
            .map(|it| Self::read(it.to_json()))
            .collect()
    }

    pub fn read(source: Json) -> Self {
        let text = |name| source.get_str(name).unwrap_or_default();
        let is_applier = text("operation") == "Apply" && text("subresource").is_empty();
        let (manager, fields) =
            (text("manager").into_owned(), FieldSet::new(source.get("fieldsV1")));
        Self { source, manager, is_applier, fields }
    }

    /// An updater has an entry for each version that it has written in.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_same = |name| self.source.get(name) == other.source.get(name);
        self.manager == other.manager
            && self.is_applier == other.is_applier
            && (self.is_applier
                || ["operation", "subresource", "apiVersion"].into_iter().all(is_same))
    }
}
