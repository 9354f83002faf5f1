//! One entry of `managedFields`.

use json::Json;

use super::field_set::FieldSet;
use crate::{write::metadata, writers};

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
        let named = entries.filter(|entry| entry.get("manager").is_some());
        named.map(|entry| Self::read(entry.to_json())).collect()
    }

    pub fn read(source: Json) -> Self {
        let field = |name| source.cursor().get(name);
        let text = |name| field(name).and_then(|value| value.as_str()).unwrap_or_default();
        let is_applier = text("operation") == "Apply" && text("subresource").is_empty();
        let manager = text("manager").into_owned();
        let fields = FieldSet::new(field("fieldsV1").map(|fields| fields.to_json()));
        Self { source, manager, is_applier, fields }
    }

    /// Whether both are of the same writer. An updater has an entry for each version that it has
    /// written in.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_same = |name| self.source.get(name) == other.source.get(name);
        self.manager == other.manager
            && self.is_applier == other.is_applier
            && (self.is_applier
                || ["operation", "subresource", "apiVersion"].into_iter().all(is_same))
    }

    pub fn is_hand_tool(&self) -> bool {
        !self.is_applier && writers::is_hand_tool(&self.manager)
    }

    /// Whether it could be the writer that shipped the object.
    pub fn may_ship(&self) -> bool {
        !self.is_hand_tool() && self.source.get("subresource").is_none()
    }

    pub fn to_json(&self) -> Json {
        let mut json = self.source.clone();
        json.set_at(&["fieldsV1"], Some(self.fields.to_json()));
        json
    }
}
