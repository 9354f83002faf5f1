//! Typed reads from the settings' JSON. serde's derive could name neither the path nor the cure.
//!
//! Settings are read on every request, so a path is put together only as an error unwinds.

use std::{collections::BTreeSet, fmt};

use json::Cursor;

use crate::{
    glob::Glob,
    wording::{self, quoted},
};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub struct Error {
    path: String,
    problem: String,
}

impl Error {
    #[cold]
    pub fn new(problem: impl Into<String>) -> Self {
        Self { path: String::new(), problem: problem.into() }
    }

    #[cold]
    pub fn under(mut self, key: &str) -> Self {
        self.path = format!(".{}{}", wording::item(key), self.path);
        self
    }

    #[cold]
    pub fn at(mut self, index: usize) -> Self {
        self.path = format!("[{index}]{}", self.path);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let path = self.path.strip_prefix('.').unwrap_or("settings");
        write!(formatter, "{path}: {}", self.problem)
    }
}

/// A map whose keys are all known.
#[derive(Clone, Copy)]
pub struct Section<'a>(Cursor<'a>);

impl<'a> Section<'a> {
    /// `known` has the keys in groups, because sections share some.
    pub fn open(value: Cursor<'a>, known: &[&[&str]]) -> Result<Self> {
        if !value.is_object() {
            let keys = known.concat().join(", ");
            return Err(wrong_type(value, &format!("a map with any of the keys {keys}")));
        }
        for field in value.members() {
            if !known.iter().any(|keys| keys.iter().any(|key| field.is_named(key))) {
                return Err(unknown_key(&field.name(), &known.concat()));
            }
        }
        Ok(Self(value))
    }

    pub fn get(&self, key: &str) -> Option<Cursor<'a>> {
        self.0.get(key).filter(|value| !value.is_null())
    }

    pub fn optional<T>(&self, key: &str, read: impl Fn(Cursor) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose().map_err(|error| error.under(key))
    }

    pub fn required<T>(&self, key: &str, read: impl Fn(Cursor) -> Result<T>) -> Result<T> {
        self.optional(key, read)?.ok_or_else(|| missing(key))
    }

    /// An absent list is empty.
    pub fn list<T>(&self, key: &str, read: impl Fn(Cursor) -> Result<T>) -> Result<Vec<T>> {
        Ok(self.optional(key, |value| list(value, &read))?.unwrap_or_default())
    }

    /// A list that cannot be empty, because nothing would then match. `[null]` is absent.
    pub fn filled_list<T>(
        &self,
        key: &str,
        read: impl Fn(Cursor) -> Result<T>,
    ) -> Result<Option<Vec<T>>> {
        let items = self.optional(key, |value| match value.members().len() {
            0 if value.is_list() => Err(Error::new("is empty, so nothing matches; add an item")),
            _ => list(value, &read),
        })?;
        Ok(items.filter(|items| !items.is_empty()))
    }
}

#[cold]
fn unknown_key(key: &str, known: &[&str]) -> Error {
    let nearest = wording::nearest(key, known).unwrap_or(&"");
    let problem = format!("unknown key; did you mean \"{nearest}\"? Known: {}", known.join(", "));
    Error::new(problem).under(key)
}

/// The error for a required key that is absent.
#[cold]
pub fn missing(key: &str) -> Error {
    Error::new("is required; add it").under(key)
}

/// Reads a list, passing over `null` and refusing duplicates.
pub fn list<T>(value: Cursor, read: impl Fn(Cursor) -> Result<T>) -> Result<Vec<T>> {
    check_list(value)?;
    let items = value.members().enumerate();
    let mut list = Vec::with_capacity(items.len());
    for (index, item) in items.filter(|(_, item)| !item.is_null()) {
        list.push(read(item).map_err(|error| error.at(index))?);
    }
    Ok(list)
}

/// Reads a map, passing over `null`. `form` says what it maps to what.
pub fn map<T>(
    value: Cursor,
    form: &str,
    read: impl Fn(&str, Cursor) -> Result<T>,
) -> Result<Vec<T>> {
    if !value.is_object() {
        return Err(wrong_type(value, &format!("a map from {form}")));
    }
    let given = value.members().filter(|value| !value.is_null());
    given
        .map(|value| read(&value.name(), value).map_err(|error| error.under(&value.name())))
        .collect()
}

fn check_list(value: Cursor) -> Result<()> {
    if let Some(text) = value.as_str() {
        let items = wording::list(text.split(',').map(|item| quoted(item.trim())));
        return Err(wrong_type(value, &format!("a list; write [{items}]")));
    }
    if !value.is_list() {
        return Err(wrong_type(value, "a list; start each item with \"- \""));
    }
    // Most lists are short, and texts of different lengths need no comparing.
    let (mut lengths, mut may_repeat) = (0u64, false);
    for text in value.members().filter_map(Cursor::as_str) {
        may_repeat |= lengths >> (text.len() % 64) & 1 == 1;
        lengths |= 1 << (text.len() % 64);
    }
    let mut seen = BTreeSet::new();
    for (index, item) in value.members().enumerate().take_while(|_| may_repeat) {
        if let Some(text) = item.as_str().and_then(|text| seen.replace(text)) {
            return Err(duplicate(&text).at(index));
        }
    }
    Ok(())
}

/// The position as typed of the `nth` item that [`list`] returned.
pub fn typed_index(list: Option<Cursor>, nth: usize) -> usize {
    let items = list.into_iter().flat_map(Cursor::members).enumerate();
    let mut given = items.filter(|(_, item)| !item.is_null());
    given.nth(nth).map_or(nth, |(index, _)| index)
}

pub fn duplicate(text: &str) -> Error {
    Error::new(format!("{} is a duplicate; remove one of the two", quoted(text)))
}

pub fn boolean(value: Cursor) -> Result<bool> {
    match value.text() {
        "true" => Ok(true),
        "false" => Ok(false),
        _ => Err(wrong_type(value, "true or false, without quotes")),
    }
}

/// A string, or what YAML made of an unquoted integer or boolean.
pub fn text(value: Cursor) -> Result<String> {
    if let Some(text) = value.as_str() {
        return Ok(text.into_owned());
    }
    match value.text() {
        _ if value.is_null() || value.is_list() || value.is_object() => {
            Err(wrong_type(value, "a string"))
        }
        number if number.contains(['.', 'e', 'E']) && boolean(value).is_err() => {
            Err(Error::new(format!(
                "{} was read as a decimal, which loses digits (1.10 becomes 1.1); quote it",
                wording::item(number)
            )))
        }
        word => Ok(word.to_owned()),
    }
}

/// Text for people, which a YAML block leaves with line breaks. A blank one is absent.
pub fn prose(value: Cursor) -> Result<Option<String>> {
    let line = text(value)?.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// Text that is compared with a name, where a stray space would silently match nothing.
pub fn name(value: Cursor) -> Result<String> {
    let name = text(value)?;
    if name.is_empty() {
        Err(Error::new("is empty; fill it in or remove it"))
    } else if name.trim_ascii().len() != name.len() {
        let name = quoted(&name);
        Err(Error::new(format!("{name} starts or ends with white space; remove that")))
    } else {
        Ok(name)
    }
}

pub fn glob(value: Cursor) -> Result<Glob> {
    name(value).map(Glob::new)
}

pub fn choice<T: Copy>(value: Cursor, choices: &[(&str, T)]) -> Result<T> {
    let typed = value.as_str();
    let chosen = choices.iter().find(|(name, _)| typed.as_deref() == Some(name));
    let names = || choices.iter().map(|(name, _)| *name).collect();
    chosen.map(|(_, choice)| *choice).ok_or_else(|| no_such_choice(value, names()))
}

fn no_such_choice(value: Cursor, names: Vec<&str>) -> Error {
    let expected = format!("one of {}", names.join(", "));
    let Some(typed) = &value.as_str() else {
        return wrong_type(value, &expected);
    };
    let nearest = wording::nearest(typed, names).unwrap_or_default();
    Error::new(format!("{} is not {expected}; did you mean \"{nearest}\"?", quoted(typed)))
}

pub fn wrong_type(value: Cursor, expected: &str) -> Error {
    let found = match value.text().bytes().next() {
        Some(b'n') => "null",
        Some(b't' | b'f') => "a boolean",
        Some(b'"') => "a string",
        Some(b'[') => "a list",
        Some(b'{') => "a map",
        _ => "a number",
    };
    Error::new(format!("is {found}, but must be {expected}"))
}
