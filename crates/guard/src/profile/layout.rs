//! `object ⇄ document`, the tree that a guard's paths lead into.

use json::{Cursor, Json};
use merge::path::{METADATA, Path};

use crate::write::MalformedData;

const SECTIONS: [&str; 2] = ["data", "binaryData"];

/// Where the paths of one kind start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Layout {
    /// The document is the object itself.
    #[default]
    Object,
    /// The document has the keys of a ConfigMap, from both its sections, and `~metadata`.
    Keys,
}

impl Layout {
    /// The first step of the paths of labels and annotations.
    pub fn metadata(self) -> &'static str {
        match self {
            Self::Object => "metadata",
            Self::Keys => METADATA,
        }
    }

    /// The document of `object`.
    pub fn document_of(self, object: &Json) -> Result<Json, MalformedData> {
        if self == Self::Object {
            object.open();
            return Ok(object.clone());
        }
        let [data, binary] =
            SECTIONS.map(|name| object.cursor().get(name).filter(|section| !section.is_null()));
        let holds_strings =
            |section: Cursor| section.is_object() && section.members().all(Cursor::is_string);
        if !data.into_iter().chain(binary).all(holds_strings) {
            return Err(MalformedData);
        }
        let mut document = data.map_or_else(Json::empty_object, Cursor::to_json);
        for (key, bytes) in binary.map(Cursor::to_json).iter().flat_map(Json::fields) {
            document.set_field(key, Some(bytes.to_bytes()));
        }
        let metadata =
            object.cursor().get("metadata").map_or_else(Json::empty_object, Cursor::to_json);
        document.set_at(&[METADATA], Some(metadata));
        Ok(document)
    }

    /// `object`, whose document is `own`, with `document` in its place.
    pub fn object_with(self, object: &Json, own: &Json, document: &Json) -> Json {
        if self == Self::Object {
            return document.clone();
        }
        let section = |value: &Json| if value.is_bytes() { "binaryData" } else { "data" };
        let mut object = object.clone();
        for (key, old, new) in own.paired_fields(document) {
            if old.zip(new).is_some_and(|(old, new)| old.is_spelled_like(new)) {
                continue;
            }
            if key == METADATA {
                object.set_at(&["metadata"], new.cloned());
                continue;
            }
            if let Some(old) = old.filter(|old| new.map(section) != Some(section(old))) {
                object.set_at(&[section(old), key], None);
            }
            if let Some(new) = new {
                object.set_at(&[section(new), key], Some(new.clone()));
            }
        }
        object
    }

    /// The paths in the object that a path of the document may stand for.
    pub fn fields_of(self, path: &Path) -> Vec<Path> {
        match (self, path.first()) {
            (Self::Object, _) => vec![path.clone()],
            (Self::Keys, Some(first)) if first == METADATA => {
                vec![Path::from_iter(["metadata"]).join(path.suffix(1))]
            }
            (Self::Keys, _) => SECTIONS.map(|section| Path::from_iter([section]).join(path)).into(),
        }
    }

    /// The `fieldsV1` of an entry of `managedFields`, in the shape of the document.
    pub fn listing_of(self, fields: &Json) -> Json {
        if self == Self::Object {
            return fields.clone();
        }
        let mut listing = fields.get("f:data").cloned().unwrap_or_else(Json::empty_object);
        for (key, member) in fields.get("f:binaryData").into_iter().flat_map(Json::fields) {
            listing.set_field(key, Some(member.clone()));
        }
        listing.set_at(&[&["f:", METADATA].concat()], fields.get("f:metadata").cloned());
        listing
    }
}
