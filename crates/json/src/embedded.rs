//! A string that holds a document of its own, such as a file in a ConfigMap.

use std::{any::Any, rc::Rc};

use crate::{
    Json,
    tree::{Kind, Opened},
};

#[derive(Clone, Debug)]
pub(crate) struct Embedded {
    original: Json,
    edited: Option<Json>,
}

impl Json {
    /// This string as a document, which from now on acts as `content`, the object or list that it means.
    pub fn with_content(&self, content: Json) -> Json {
        // Opened before it is cloned, so that all clones share the work.
        content.open();
        let mut document = self.cursor().to_json();
        document.kind = Kind::Embedded;
        document.opened =
            Rc::new(Opened::Embedded(Embedded { original: content, edited: None })).into();
        document
    }

    /// What an embedded document's text means, whatever has been edited since.
    pub fn original_content(&self) -> Option<&Json> {
        Some(&self.embedded()?.original)
    }

    /// What an embedded document has been edited into. Its text does not say so yet: only whoever
    /// read it knows how to write it.
    pub fn edited_content(&self) -> Option<&Json> {
        self.embedded()?.edited.as_ref()
    }

    /// The meaning of an embedded document, or else this value itself.
    pub fn content(&self) -> &Json {
        match self.embedded() {
            Some(Embedded { original, edited }) => edited.as_ref().unwrap_or(original),
            None => self,
        }
    }

    /// Replaces [`Json::content`].
    pub fn set_content(&mut self, content: Json) {
        self.edit_content(|own| *own = content);
    }

    /// One note for the whole tree and its clones, made when it is first asked for. The reader of
    /// another syntax keeps there where each value lies in its own text.
    pub fn remember<T: Any>(&self, make: impl FnOnce() -> T) -> Option<&T> {
        self.cursor().document.note.get_or_init(|| Box::new(make())).downcast_ref()
    }

    fn embedded(&self) -> Option<&Embedded> {
        if self.kind != Kind::Embedded {
            return None;
        }
        match &**self.opened.get()? {
            Opened::Embedded(embedded) => Some(embedded),
            _ => None,
        }
    }

    pub(crate) fn edit_content(&mut self, edit: impl FnOnce(&mut Json)) {
        if self.kind != Kind::Embedded {
            return edit(self);
        }
        if let Some(Opened::Embedded(embedded)) = self.opened.get_mut().map(Rc::make_mut) {
            edit(embedded.edited.get_or_insert_with(|| embedded.original.clone()));
        }
    }
}
