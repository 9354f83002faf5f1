//! `text → Json → text`: JSON that is opened one level at a time and otherwise left as written.
//!
//! `serde_json::Value` would sort fields, respell numbers and read a whole object to change one
//! label. Here `serde_json` splits an object into the source text of its fields when one of them is
//! asked for, and whatever nobody changed is written back from that text.

mod compare;
mod limits;
mod render;

use std::{borrow::Cow, cell::OnceCell, fmt, rc::Rc};

use arcstr::Substr;
use indexmap::{IndexMap, IndexSet};
use serde::{
    Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;
use wire::Str;

pub use limits::{MAX_DEPTH, is_within_limits};

/// The module has no source of randomness to seed a hasher with.
pub type Hasher = foldhash::fast::FixedState;
/// A map that remembers insertion order, so that every answer is deterministic.
pub type Map<K, V> = IndexMap<K, V, Hasher>;
/// The set that goes with [`Map`].
pub type Set<T> = IndexSet<T, Hasher>;

/// A JSON value that is cheap to clone. `==` compares meaning, not spelling.
#[derive(Clone, Debug)]
pub enum Json {
    Object(Rc<Object>),
    /// The source text of a string, number, boolean, null or list.
    Leaf(Substr),
    /// The source text of a base64 string from `binaryData`. It never equals a plain string.
    Binary(Substr),
}

#[derive(Clone, Debug, Default)]
pub struct Object {
    /// Valid JSON, with any byte-order mark and white space that surrounded it.
    source: Substr,
    fields: OnceCell<Fields>,
    edited: bool,
}

#[derive(Clone, Debug, Default)]
struct Fields {
    /// A removed field stays as `None`: closing the gap would make mass removals quadratic.
    by_name: Map<Substr, Option<Json>>,
    repeated: Option<usize>,
}

impl Json {
    /// Wraps the text of one value that `serde_json` has already accepted.
    pub fn from_valid(text: impl Into<Substr>) -> Self {
        let text = text.into();
        if text.starts_with('{') { Self::object_from_valid(text) } else { Self::Leaf(text) }
    }

    /// Like [`Json::from_valid`], for an object that may be surrounded by white space.
    pub fn object_from_valid(text: impl Into<Substr>) -> Self {
        Self::Object(Rc::new(Object { source: text.into(), ..Object::default() }))
    }

    pub fn from_raw(raw: &RawValue) -> Self {
        Self::from_valid(raw.get())
    }

    pub fn empty_object() -> Self {
        Self::object_from_valid("{}")
    }

    pub fn string(text: &str) -> Self {
        Self::Leaf(quote(text).into())
    }

    pub fn list<'a>(items: impl IntoIterator<Item = &'a Json>) -> Self {
        let items: Vec<Cow<str>> = items.into_iter().map(Json::text).collect();
        Self::Leaf(format!("[{}]", items.join(",")).into())
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    pub fn is_empty_object(&self) -> bool {
        self.is_object() && self.fields().next().is_none()
    }

    pub fn is_list(&self) -> bool {
        self.leaf().is_some_and(|text| text.starts_with('['))
    }

    pub fn is_true(&self) -> bool {
        self.leaf().is_some_and(|text| text == "true")
    }

    pub fn as_str(&self) -> Option<Cow<'_, str>> {
        wire::unquote(self.leaf()?)
    }

    /// The items of a list, split afresh on every call.
    pub fn items(&self) -> Option<Vec<Json>> {
        self.lazy_items().map(Iterator::collect)
    }

    /// [`Json::items`] for a caller that may stop early, or only count.
    pub fn lazy_items(&self) -> Option<impl ExactSizeIterator<Item = Json>> {
        let source = self.leaf().filter(|text| text.starts_with('['))?;
        let items: Vec<&RawValue> = serde_json::from_str(source).ok()?;
        Some(items.into_iter().map(|item| Self::from_valid(part_of(source, item.get()))))
    }

    /// The fields of an object, in order. Any other value has none.
    pub fn fields(&self) -> impl Iterator<Item = (&Substr, &Json)> {
        self.opened()
            .into_iter()
            .flat_map(|fields| &fields.by_name)
            .filter_map(|(name, value)| Some((name, value.as_ref()?)))
    }

    /// A field that the source text gave twice. The last value counts, as it does in Go.
    pub fn repeated_field(&self) -> Option<&Substr> {
        let fields = self.opened()?;
        Some(fields.by_name.get_index(fields.repeated?)?.0)
    }

    pub fn get(&self, name: &str) -> Option<&Json> {
        self.opened()?.by_name.get(name)?.as_ref()
    }

    pub fn get_str(&self, name: &str) -> Option<Cow<'_, str>> {
        self.get(name)?.as_str()
    }

    /// The items of the list in a field, or nothing where there is no such list.
    pub fn get_items(&self, name: &str) -> Vec<Json> {
        self.get(name).and_then(Json::items).unwrap_or_default()
    }

    pub fn at<T: AsRef<str>>(&self, path: &[T]) -> Option<&Json> {
        path.iter().try_fold(self, |value, name| value.get(name.as_ref()))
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
        if !self.is_object() {
            *self = Self::empty_object();
        }
        let Self::Object(object) = self else { return };
        object.fields();
        let object = Rc::make_mut(object);
        object.edited = true;
        let Some(fields) = object.fields.get_mut() else {
            return;
        };
        let slot = fields.by_name.entry(name.clone()).or_default();
        if rest.is_empty() {
            *slot = value;
        } else {
            slot.get_or_insert_with(Self::empty_object).set(rest, value);
        }
    }

    /// [`Json::set`] for a path that is written out in the code.
    pub fn set_at(&mut self, path: &[&str], value: Option<Json>) {
        let path: Vec<Substr> = path.iter().map(|&name| name.into()).collect();
        self.set(&path, value);
    }

    fn leaf(&self) -> Option<&Substr> {
        match self {
            Self::Leaf(text) => Some(text),
            _ => None,
        }
    }

    fn opened(&self) -> Option<&Fields> {
        match self {
            Self::Object(object) => Some(object.fields()),
            _ => None,
        }
    }
}

impl Object {
    fn fields(&self) -> &Fields {
        self.fields.get_or_init(|| {
            serde_json::Deserializer::from_str(without_bom(&self.source))
                .deserialize_map(FieldSplitter(&self.source))
                .unwrap_or_default()
        })
    }
}

struct FieldSplitter<'a>(&'a Substr);

impl<'de> Visitor<'de> for FieldSplitter<'_> {
    type Value = Fields;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Fields, A::Error> {
        let mut fields = Fields::default();
        while let Some((Str(name), value)) = map.next_entry::<Str, &RawValue>()? {
            let value = Json::from_valid(part_of(self.0, value.get()));
            let name = part_of(self.0, &name);
            if let (index, Some(_)) = fields.by_name.insert_full(name, Some(value)) {
                fields.repeated.get_or_insert(index);
            }
        }
        Ok(fields)
    }
}

/// Shares `source`'s memory where `part` lies inside it, and copies otherwise.
fn part_of(source: &Substr, part: &str) -> Substr {
    let shared = source.try_substr_from(part);
    shared.unwrap_or_else(|| part.into())
}

pub const BOM: char = '\u{feff}';

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

/// `text` as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_escaped_names_and_takes_the_last_of_a_repeated_field() {
        let json = Json::from_valid(r#"{"a\/b": 1, "c": 2, "a/b": "x\ny"}"#);
        assert_eq!(json.get_str("a/b").unwrap(), "x\ny");
        assert_eq!(json.repeated_field().unwrap(), "a/b");
    }

    #[test]
    fn editing_a_clone_leaves_the_original() {
        let original = Json::from_valid(r#"{"a":{"b":1},"n":null}"#);
        let mut edited = original.clone();
        edited.set_at(&["a", "b"], None);
        edited.set_at(&["n", "m"], Some(Json::string("x")));
        edited.set_at(&["absent", "field"], None);
        assert_eq!(edited.text(), r#"{"a":{},"n":{"m":"x"}}"#);
        assert_eq!(original.text(), r#"{"a":{"b":1},"n":null}"#);
    }
}
