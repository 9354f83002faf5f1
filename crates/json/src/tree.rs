//! A value that is opened one level at a time, and remembers the text that it came from.

use std::{borrow::Cow, cell::OnceCell, fmt, rc::Rc};

use crate::{
    Cursor, Error, MAX_DEPTH, Substr,
    embedded::Embedded,
    fields::Fields,
    quote, scan,
    spans::{Document, Span},
};

/// An object, a list, a scalar or an embedded document. It is cheap to clone, and editing a clone
/// leaves the original alone. `==` compares meaning, not spelling.
#[derive(Clone)]
pub struct Json {
    document: Rc<Document>,
    span: Span,
    pub(crate) kind: Kind,
    pub(crate) is_edited: bool,
    pub(crate) opened: OnceCell<Rc<Opened>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Object,
    List,
    String,
    /// A string of base64, which never equals a string of text.
    Bytes,
    Embedded,
    /// A number, a boolean or null.
    Literal,
}

#[derive(Clone, Debug)]
pub(crate) enum Opened {
    Object(Fields),
    List(Vec<Json>),
    Embedded(Embedded),
}

impl Json {
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_within(text.into(), MAX_DEPTH)
    }

    /// Refuses objects and lists that are nested more than `max_depth` deep.
    pub fn parse_within(text: Substr, max_depth: usize) -> Result<Self, Error> {
        let extents = scan::scan(&text, max_depth.min(MAX_DEPTH))?;
        Ok(Self::root_of(&Rc::new(Document { text, extents, note: OnceCell::new() })))
    }

    pub(crate) fn root_of(document: &Rc<Document>) -> Self {
        Cursor { document, span: &document.root() }.to_json()
    }

    /// For a text that the program wrote itself. Any other that is no JSON becomes `null`.
    pub fn from_valid(text: impl AsRef<str>) -> Self {
        Self::parse(text.as_ref()).unwrap_or_else(|_| Self::from_valid("null"))
    }

    pub fn empty_object() -> Self {
        Self::from_valid("{}")
    }

    pub fn string(text: &str) -> Self {
        Self::from_valid(quote(text))
    }

    pub fn list(items: impl IntoIterator<Item = Json>) -> Self {
        let mut list = Self::from_valid("[]");
        list.set_items(items.into_iter().collect());
        list
    }

    pub(crate) fn at_cursor(cursor: Cursor) -> Self {
        let kind = match cursor.first_byte() {
            b'{' => Kind::Object,
            b'[' => Kind::List,
            b'"' => Kind::String,
            _ => Kind::Literal,
        };
        let (document, span) = (cursor.document.clone(), *cursor.span);
        Self { document, span, kind, is_edited: false, opened: OnceCell::new() }
    }

    /// The text that this value came from, whatever has been edited since.
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { document: &self.document, span: &self.span }
    }

    /// Whether both came from one place in one text, so that one is the other, edited or not.
    pub fn has_origin_of(&self, other: &Self) -> bool {
        self.span.value.start == other.span.value.start
            && Rc::ptr_eq(&self.document, &other.document)
    }

    /// This string as base64. Any other value stays as it is.
    pub fn to_bytes(&self) -> Self {
        match self.kind {
            Kind::String | Kind::Embedded => Self { kind: Kind::Bytes, ..self.cursor().to_json() },
            _ => self.clone(),
        }
    }

    pub fn is_bytes(&self) -> bool {
        self.kind == Kind::Bytes
    }

    /// Whether it is written as a string, as bytes and embedded documents are too.
    pub fn is_string(&self) -> bool {
        matches!(self.kind, Kind::String | Kind::Bytes | Kind::Embedded)
    }

    pub fn is_object(&self) -> bool {
        self.content().kind == Kind::Object
    }

    pub fn is_empty_object(&self) -> bool {
        self.is_object() && self.fields().next().is_none()
    }

    pub fn is_list(&self) -> bool {
        self.content().kind == Kind::List
    }

    pub fn is_container(&self) -> bool {
        matches!(self.content().kind, Kind::Object | Kind::List)
    }

    /// [`Json::is_container`], and splits one into its members now, for its clones to share.
    pub fn open(&self) -> bool {
        self.opened_fields().is_some() || self.items().is_some()
    }

    pub fn is_true(&self) -> bool {
        self.cursor().is_true()
    }

    pub fn is_null(&self) -> bool {
        self.cursor().is_null()
    }

    /// What a string says, or the text of an embedded document.
    pub fn as_str(&self) -> Option<Cow<'_, str>> {
        match self.kind {
            Kind::String | Kind::Embedded => self.cursor().as_str(),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<&[Json]> {
        match self.content().members(Kind::List)? {
            Opened::List(items) => Some(items),
            _ => None,
        }
    }

    /// The length of [`Json::items`], at less than half of their memory. Any other value has none.
    pub fn item_count(&self) -> usize {
        match self.content() {
            list if list.kind != Kind::List => 0,
            list if list.is_edited => list.items().map_or(0, <[Json]>::len),
            list => list.cursor().members().len(),
        }
    }

    /// The fields of an object, in order. Any other value has none.
    pub fn fields(&self) -> impl Iterator<Item = (&Substr, &Json)> + Clone {
        let fields = self.opened_fields().map_or(&[][..], |fields| &fields.all);
        fields.iter().filter_map(|field| Some((&field.name, field.value.as_ref()?)))
    }

    /// Each name that either object has, with its value in this one and in `other`: first those of
    /// this one, in its order.
    pub fn paired_fields<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a Substr, Option<&'a Json>, Option<&'a Json>)> {
        Fields::paired(self.opened_fields(), other.opened_fields()).into_iter()
    }

    /// A field that the text gave twice. The last value counts, as it does in Go.
    pub fn repeated_field(&self) -> Option<&Substr> {
        self.opened_fields()?.repeated()
    }

    pub fn get(&self, name: &str) -> Option<&Json> {
        self.opened_fields()?.get(name)
    }

    pub fn get_str(&self, name: &str) -> Option<Cow<'_, str>> {
        self.get(name)?.as_str()
    }

    /// The items of the list in a field, or nothing where there is no such list.
    pub fn get_items(&self, name: &str) -> &[Json] {
        self.get(name).and_then(Json::items).unwrap_or_default()
    }

    pub fn at<T: AsRef<str>>(&self, path: &[T]) -> Option<&Json> {
        path.iter().try_fold(self, |value, name| value.get(name.as_ref()))
    }

    /// Sets one field, making this an object if it is none, or removes the field with `None`.
    pub fn set_field(&mut self, name: &Substr, value: Option<Json>) {
        self.set(std::slice::from_ref(name), value);
    }

    /// Sets the value at `path`, making objects of its parents, or removes it with `None`.
    pub fn set(&mut self, path: &[Substr], value: Option<Json>) {
        let Some((name, rest)) = path.split_first() else {
            *self = value.unwrap_or_else(Self::empty_object);
            return;
        };
        if value.is_none() && self.at(path).is_none() {
            return;
        }
        if self.opened_fields().is_none() {
            *self = Self::empty_object();
        }
        self.edit_content(|object| {
            object.members(Kind::Object);
            object.is_edited = true;
            let Some(Opened::Object(fields)) = object.opened.get_mut().map(Rc::make_mut) else {
                return;
            };
            match fields.slot(name) {
                Some(slot) if rest.is_empty() => *slot = value,
                Some(slot) => slot.get_or_insert_with(Self::empty_object).set(rest, value),
                None => {}
            }
        });
    }

    /// Moves each field that has been added, and so is last, behind the one that it follows in `model`.
    pub fn place_added_like(&mut self, model: &Self) {
        let has_added = |fields: &Fields| fields.all.last().is_some_and(|last| last.is_added);
        let Some(model) =
            model.opened_fields().filter(|_| self.opened_fields().is_some_and(has_added))
        else {
            return;
        };
        self.edit_content(|object| {
            if let Some(Opened::Object(fields)) = object.opened.get_mut().map(Rc::make_mut) {
                fields.place_added_like(model);
            }
        });
    }

    /// [`Json::set`] for a path that is written out in the code.
    pub fn set_at(&mut self, path: &[&str], value: Option<Json>) {
        let path: Vec<Substr> = path.iter().map(|&name| name.into()).collect();
        self.set(&path, value);
    }

    /// Replaces the items, making this a list if it is none. The list keeps its layout.
    pub fn set_items(&mut self, items: Vec<Json>) {
        if !self.is_list() {
            *self = Self::from_valid("[]");
        }
        self.edit_content(|list| {
            list.is_edited = true;
            list.opened = Rc::new(Opened::List(items)).into();
        });
    }

    /// Whether anything in it has been set since it was read.
    pub fn is_edited(&self) -> bool {
        self.is_edited || (self.kind == Kind::Embedded && self.edited_content().is_some())
    }

    pub(crate) fn opened_fields(&self) -> Option<&Fields> {
        match self.content().members(Kind::Object)? {
            Opened::Object(fields) => Some(fields),
            _ => None,
        }
    }

    #[inline(never)]
    fn members(&self, kind: Kind) -> Option<&Opened> {
        let open = || match kind {
            Kind::Object => Opened::Object(Fields::of(self.cursor())),
            _ => Opened::List(self.cursor().members().map(Cursor::to_json).collect()),
        };
        (self.kind == kind).then(|| &**self.opened.get_or_init(|| Rc::new(open())))
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text())
    }
}
