//! The changes that checks ask for, applied to the object's JSON so that unknown fields survive.

use arcstr::Substr;

use crate::json::Json;

#[derive(Debug, Default)]
pub struct Patch(Vec<(Vec<Substr>, Option<Json>)>);

impl Patch {
    /// Sets the field at `path`, or removes it with `None`.
    pub fn set(&mut self, path: &[&str], value: Option<Json>) {
        let path = path.iter().map(|&name| name.into()).collect();
        self.0.push((path, value));
    }

    pub fn set_label(&mut self, key: &str, value: &str) {
        self.set(&["metadata", "labels", key], Some(Json::string(value)));
    }

    pub fn set_annotation(&mut self, key: &str, value: Option<&str>) {
        self.set(&["metadata", "annotations", key], value.map(Json::string));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(self, mut object: Json) -> Json {
        for (path, value) in self.0 {
            object.set(&path, value);
        }
        object
    }
}
