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
pub struct Section<'a> {
    map: Cursor<'a>,
    /// The [`length_bit`] of each key. Most keys are absent, and this tells so without a search.
    lengths: u64,
}

impl<'a> Section<'a> {
    /// `known` has the keys in groups, because sections share some.
    pub fn open(value: Cursor<'a>, known: &[&[&str]]) -> Result<Self> {
        if !value.is_object() {
            let keys = known.concat().join(", ");
            return Err(wrong_type(value, &format!("a map with any of the keys {keys}")));
        }
        let mut lengths = 0;
        'fields: for field in value.members() {
            for keys in known {
                for key in *keys {
                    if field.is_named(key) {
                        lengths |= length_bit(key);
                        continue 'fields;
                    }
                }
            }
            return Err(unknown_key(&field.name(), &known.concat()));
        }
        Ok(Self { map: value, lengths })
    }

    pub fn get(&self, key: &str) -> Option<Cursor<'a>> {
        self.map.get(key).filter(|value| !value.is_null())
    }

    /// False only for a key that is absent.
    #[inline(always)]
    pub fn may_have(&self, key: &str) -> bool {
        self.lengths & length_bit(key) != 0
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

#[inline(always)]
fn length_bit(text: &str) -> u64 {
    1 << (text.len() % 64)
}

#[cold]
fn unknown_key(key: &str, known: &[&str]) -> Error {
    let suggestion = suggestion(key, known).unwrap_or_else(|| ".".to_owned());
    Error::new(format!("unknown key{suggestion} Known: {}", known.join(", "))).under(key)
}

/// `; did you mean "users"?`, if a known word is close: one holds the other, or a third of the
/// letters at most differ.
fn suggestion(typed: &str, known: &[&str]) -> Option<String> {
    let nearest = wording::nearest(typed, known)?;
    let (typed, word) = (wording::item(typed).to_ascii_lowercase(), nearest.to_ascii_lowercase());
    let distance = strsim::generic_levenshtein(&Vec::from(&*typed), &Vec::from(&*word));
    let is_close = distance <= word.len().div_ceil(3)
        || (typed.len() > 2 && (word.contains(&typed) || typed.contains(&word)));
    is_close.then(|| format!("; did you mean \"{nearest}\"?"))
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
    if !value.is_list() {
        return Err(not_a_list(value));
    }
    // Most lists are short, and texts of different lengths need no comparing.
    let (mut lengths, mut may_repeat) = (0, false);
    for item in value.members() {
        if item.is_string() {
            let bit = item.as_str().map_or(0, |text| length_bit(&text));
            may_repeat |= lengths & bit != 0;
            lengths |= bit;
        }
    }
    if may_repeat { refuse_duplicates(value) } else { Ok(()) }
}

#[cold]
fn not_a_list(value: Cursor) -> Error {
    let Some(text) = value.as_str() else {
        return wrong_type(value, "a list; start each item with \"- \"");
    };
    let items = wording::list(text.split(',').map(|item| quoted(item.trim())));
    wrong_type(value, &format!("a list; write [{items}]"))
}

fn refuse_duplicates(value: Cursor) -> Result<()> {
    let mut seen = BTreeSet::new();
    for (index, item) in value.members().enumerate() {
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
    let typed = value.as_str().unwrap_or_default();
    for &(name, choice) in choices {
        if json::same_text(name, &typed) {
            return Ok(choice);
        }
    }
    Err(no_such_choice(value, choices.iter().map(|(name, _)| *name).collect()))
}

fn no_such_choice(value: Cursor, names: Vec<&str>) -> Error {
    let expected = format!("one of {}", names.join(", "));
    let Some(typed) = &value.as_str() else {
        return wrong_type(value, &expected);
    };
    let suggestion = suggestion(typed, &names).unwrap_or_default();
    Error::new(format!("{} is not {expected}{suggestion}", quoted(typed)))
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
