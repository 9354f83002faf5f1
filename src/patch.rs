//! The object as the checks want it stored. It is spliced into the text that was sent, so that
//! fields which the policy does not know survive.

use json::Json;

use crate::request::Object;

pub struct Patch {
    object: Json,
    is_replaced: bool,
}

impl Patch {
    pub fn of(object: &Object) -> Self {
        Self { object: object.whole.to_json(), is_replaced: false }
    }

    /// Sets the field at `path`, or removes it with `None`.
    pub fn set(&mut self, path: &[&str], value: Option<Json>) {
        self.object.set_at(path, value);
    }

    pub fn replace(&mut self, object: Json) {
        self.is_replaced |= !object.has_origin_of(&self.object);
        self.object = object;
    }

    pub fn object(&self) -> &Json {
        &self.object
    }

    pub fn is_empty(&self) -> bool {
        !self.is_replaced && !self.object.is_edited()
    }
}
