//! A string that holds a document of its own, such as a file in a ConfigMap.

use std::{any::Any, cell::OnceCell, fmt::Debug, rc::Rc};

use crate::{
    Json,
    tree::{Kind, Opened},
};

/// Why a text was not read, in its [`Syntax`]'s own terms.
pub type Reason = Box<dyn Any>;

/// What a kind of document means.
pub trait Syntax: Debug {
    /// The object or list that `text` stands for, or the reason why it counts as one value.
    fn read(&self, text: &str) -> Result<Json, Reason>;

    /// Whether two different texts that cannot be read still say the same.
    fn is_same_text(&self, a: &str, b: &str) -> bool;

    /// Whether two documents that can be read agree in all that counts beside their meaning.
    fn is_written_alike(&self, _a: &Json, _b: &Json) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Embedded {
    pub syntax: &'static dyn Syntax,
    original: Rc<Original>,
    pub edited: Option<Json>,
}

/// Shared between clones, so that a text is unescaped and read at most once.
#[derive(Debug, Default)]
struct Original {
    text: OnceCell<String>,
    reading: OnceCell<Result<Json, Reason>>,
}

impl Json {
    /// This string as a document. It is read when somebody looks inside, and from then on it acts
    /// as the object or list that it means. Any other value stays as it is.
    pub fn embed(&self, syntax: &'static dyn Syntax) -> Json {
        if !matches!(self.kind, Kind::String | Kind::Embedded) {
            return self.clone();
        }
        let embedded = Embedded { syntax, original: Rc::default(), edited: None };
        let mut document = self.cursor().to_json();
        document.kind = Kind::Embedded;
        document.opened = Rc::new(Opened::Embedded(embedded)).into();
        document
    }

    /// What an embedded document's text means, whatever has been edited since.
    pub fn original_content(&self) -> Option<&Json> {
        self.reading()?.as_ref().ok()
    }

    /// Why an embedded document's text was not read, if its [`Syntax`] gave a `T` for that.
    pub fn why_unread<T: Any>(&self) -> Option<&T> {
        self.reading()?.as_ref().err()?.downcast_ref()
    }

    /// Spares a document that has just been written the work of being read.
    pub fn set_reading(&self, reading: Result<Json, Reason>) {
        self.embedded().map(|embedded| embedded.original.reading.set(reading));
    }

    /// One note for the whole tree and its clones, made when it is first asked for. A [`Syntax`] keeps
    /// there where each value lies in its own text.
    pub fn remember<T: Any>(&self, make: impl FnOnce() -> T) -> Option<&T> {
        self.cursor().document.note.get_or_init(|| Box::new(make())).downcast_ref()
    }

    fn reading(&self) -> Option<&Result<Json, Reason>> {
        let Embedded { syntax, original, .. } = self.embedded()?;
        Some(original.reading.get_or_init(|| syntax.read(self.embedded_text().unwrap_or_default())))
    }

    pub(crate) fn embedded_text(&self) -> Option<&str> {
        let unescaped = || self.cursor().as_str().unwrap_or_default().into_owned();
        Some(self.embedded()?.original.text.get_or_init(unescaped))
    }

    /// What an embedded document has been edited into. Its text does not say so yet: only its
    /// [`Syntax`]'s owner knows how to write it.
    pub fn edited_content(&self) -> Option<&Json> {
        self.embedded()?.edited.as_ref()
    }

    /// The meaning of an embedded document that can be read, or else this value itself.
    pub fn content(&self) -> &Json {
        if self.kind != Kind::Embedded {
            return self;
        }
        self.edited_content().or_else(|| self.original_content()).unwrap_or(self)
    }

    pub(crate) fn embedded(&self) -> Option<&Embedded> {
        match &**self.opened.get()? {
            Opened::Embedded(embedded) => Some(embedded),
            _ => None,
        }
    }

    /// Edits [`Json::content`].
    pub(crate) fn edit_content(&mut self, edit: impl FnOnce(&mut Json)) {
        let Some(original) = self.original_content().cloned() else { return edit(self) };
        if let Some(Opened::Embedded(embedded)) = self.opened.get_mut().map(Rc::make_mut) {
            edit(embedded.edited.get_or_insert(original));
        }
    }
}
