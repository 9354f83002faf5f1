//! `/logger/caBundle`, `/spec/containers/name=manager/image`: JSON Pointers that can enter lists.
//!
//! This is the only file that parses or prints `field=value`.

use std::{
    borrow::{Borrow, Cow},
    cmp::Ordering,
    fmt,
    hash::Hash,
};

use json::{Json, Substr};

use crate::{
    formats::{MAX_DEPTH, yaml::VERBATIM},
    glob::{Glob, LITERAL_STAR},
    marks,
};

/// The place of an embedded document, and one step for each of its levels.
pub const MAX_STEPS: usize = MAX_DEPTH + 1;

/// Parts the keys of one item. It is printed as `~+`, and no item whose key holds it has a name.
const AND: char = '\u{1f}';
const ORDER: &str = "~order=";
const COMMENT: &str = "~comment";

/// The field under which a document of named texts has what is no text. No such name has a `~`.
pub const METADATA: &str = "~metadata";

/// Steps compare by their text, because a path that somebody types cannot tell `cn=admins`, the
/// field, from an item.
#[derive(Clone, Debug)]
pub enum Step {
    /// The field of an object.
    Field(Substr),
    /// The item of a list that has these keys: `name=manager`, or `port=53~+protocol=UDP`.
    Item(Substr),
    /// The order of a list, which reads as the values that its items have in one field.
    Order(Substr),
    /// The comments of a value in YAML.
    Comment(Substr),
}

/// Ordered step by step, so that everything below a path follows it directly.
/// The path without steps is the whole document.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Vec<Step>);

/// A path whose steps are globs. It covers what it matches and all below that.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern(Vec<Glob>);

/// Why a text is no path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathError {
    /// It has no first step.
    Empty,
    /// A `~` starts none of the escapes.
    BadEscape,
    /// It has more than [`MAX_STEPS`].
    TooDeep,
}

impl Step {
    /// The name that `fields` give to `item`. It needs the first, and the others may be empty.
    pub fn naming(item: &Json, fields: &[impl AsRef<str>]) -> Option<Self> {
        let mut text = String::new();
        for (index, field) in fields.iter().map(AsRef::as_ref).enumerate() {
            let key = key_of(item, field).or_else(|| (index > 0).then(Cow::default))?;
            (!key.contains(AND)).then_some(())?;
            text.extend((index > 0).then_some(AND));
            text.extend([field, "=", &key]);
        }
        Some(Self::Item(text.into()))
    }

    /// The item whose `field` is `key`.
    pub fn item(field: &str, key: &str) -> Self {
        Self::Item([field, "=", key].concat().into())
    }

    /// Stands for an item that no key names. Only a glob's `*` matches it.
    pub fn any_item() -> Self {
        Self::item("", "")
    }

    /// The comments of the value that the steps before it lead to.
    pub fn comment() -> Self {
        Self::Comment(COMMENT.into())
    }

    /// The order of a list whose items go by `field`.
    pub fn order_by(field: &str) -> Self {
        Self::Order([ORDER, field].concat().into())
    }

    /// The step without its escapes.
    pub fn text(&self) -> &Substr {
        let (Self::Field(text) | Self::Item(text) | Self::Order(text) | Self::Comment(text)) = self;
        text
    }

    /// Whether it leads to an item of a list.
    pub fn is_item(&self) -> bool {
        matches!(self, Self::Item(_))
    }

    /// The fields and values that name an item. Any other step has none.
    pub fn keys(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        let text = if self.is_item() { self.text().as_str() } else { "" };
        text.split(AND).filter_map(|key| key.split_once('='))
    }

    /// The fields of [`Step::keys`].
    pub fn key_fields(&self) -> Vec<&str> {
        self.keys().map(|(field, _)| field).collect()
    }

    /// What [`key_values`] gives for the item that it names.
    pub(crate) fn key_values(&self) -> String {
        Vec::from_iter(self.keys().map(|(_, key)| key)).join(AND.encode_utf8(&mut [0]))
    }

    /// Whether `item` has this step's keys.
    pub fn names(&self, item: &Json) -> bool {
        self.finder()(item)
    }

    /// [`Step::names`] for a search, which reads the keys only once.
    pub fn finder(&self) -> impl Fn(&Json) -> bool {
        let mut keys = self.keys();
        let first = keys.next();
        move |item| {
            first.is_some_and(|(field, key)| {
                key_of(item, field).is_some_and(|own| json::same_text(&own, key))
            }) && keys.clone().all(|(field, key)| key_of(item, field).unwrap_or_default() == key)
        }
    }

    /// The field of a step that stands for the order of a list.
    pub fn ordered_by(&self) -> Option<&str> {
        let Self::Order(text) = self else { return None };
        text.as_str().strip_prefix(ORDER)
    }

    /// Whether [`Path::parse`] would take this field for an item.
    pub fn reads_as_item(&self) -> bool {
        matches!(self, Self::Field(name) if name.contains('='))
    }
}

/// [`Step::naming`] without the fields, which costs no copy where there is one.
pub(crate) fn key_values<'a>(item: &'a Json, fields: &[&str]) -> Option<Cow<'a, str>> {
    match fields {
        [field] => key_of(item, field).filter(|key| !key.contains(AND)),
        _ => Some(Step::naming(item, fields)?.key_values().into()),
    }
}

/// The scalar in an item's `field`, as a step spells it. A manifest goes by `metadata.name`.
pub fn key_of<'a>(item: &'a Json, field: &str) -> Option<Cow<'a, str>> {
    if field == "metadata.name" {
        return key_of(item.get("metadata")?, "name");
    }
    // The cursor spares opening every item of a list in order to find one.
    let key =
        if item.is_edited() { item.get(field)?.cursor() } else { item.cursor().get(field)? };
    if key.is_object() || key.is_list() || key.is_null() {
        return None;
    }
    Some(match key.as_str() {
        Some(text) if text.starts_with('!') && marks::is_mark(key) => return None,
        Some(Cow::Borrowed(text)) => text.strip_prefix(VERBATIM).unwrap_or(text).into(),
        Some(text) => text,
        None => key.text().into(),
    })
}

impl<T: Into<Substr>> From<T> for Step {
    fn from(name: T) -> Self {
        Self::Field(name.into())
    }
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        json::same_text(self.text(), other.text())
    }
}

impl PartialEq<str> for Step {
    fn eq(&self, name: &str) -> bool {
        json::same_text(self.text(), name)
    }
}

impl Eq for Step {}

impl PartialOrd for Step {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Step {
    fn cmp(&self, other: &Self) -> Ordering {
        // Neighbours in a sorted set share most steps, and `==` tells that far sooner than `cmp`.
        if self == other { Ordering::Equal } else { json::compare_texts(self.text(), other.text()) }
    }
}

impl Hash for Step {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.text().hash(hasher);
    }
}

impl Path {
    /// Takes every step with a `=` for an item. [`Path::with_fields`] corrects that.
    pub fn parse(text: &str) -> Result<Self, PathError> {
        let text = Substr::from(text);
        let step = |typed: &str, plain: &str| {
            let unescaped = || plain.replace(LITERAL_STAR, "*").into();
            let plain = text.try_slice_ref(plain).unwrap_or_else(unescaped);
            match plain.contains('=') {
                false if typed == COMMENT => Step::Comment(plain),
                true if typed.starts_with(ORDER) => Step::Order(plain),
                true => Step::Item(plain),
                false => Step::Field(plain),
            }
        };
        split(&text, &step).map(Self)
    }

    /// `is_field` is asked about each item, with the steps that lead to it.
    pub fn with_fields(mut self, is_field: &mut dyn FnMut(&[Step], &Step) -> bool) -> Self {
        for depth in 0..self.depth() {
            if let Some((parent, [step, ..])) = self.0.split_at_mut_checked(depth)
                && step.is_item()
                && is_field(parent, step)
            {
                *step = Step::Field(step.text().clone());
            }
        }
        self
    }

    /// The path with these steps.
    pub fn of(steps: &[Step]) -> Self {
        Self(steps.to_vec())
    }

    /// Whether it ends in [`Step::Comment`].
    pub fn is_comment(&self) -> bool {
        matches!(self.last(), Some(Step::Comment(_)))
    }

    /// Whether it ends in [`Step::Order`].
    pub fn is_order(&self) -> bool {
        matches!(self.last(), Some(Step::Order(_)))
    }

    /// The number of its steps.
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// The first `depth` steps.
    pub fn prefix(&self, depth: usize) -> &[Step] {
        self.0.get(..depth).unwrap_or(&self.0)
    }

    /// Each [`Path::prefix`], from none of the steps to all.
    pub fn prefixes(&self) -> impl Iterator<Item = &[Step]> {
        (0..=self.depth()).map(|depth| self.prefix(depth))
    }

    /// The steps after the first `depth`.
    pub fn suffix(&self, depth: usize) -> &[Step] {
        self.0.get(depth..).unwrap_or_default()
    }

    /// The path of the first `depth` steps.
    pub fn ancestor(&self, depth: usize) -> Self {
        Self::of(self.prefix(depth))
    }

    /// The path without its last step.
    pub fn parent(&self) -> Self {
        self.ancestor(self.depth().saturating_sub(1))
    }

    /// The path with one more step.
    pub fn child(&self, step: impl Into<Step>) -> Self {
        self.join(&[step.into()])
    }

    /// The path with these further steps.
    pub fn join(&self, steps: &[Step]) -> Self {
        Self([&self.0, steps].concat())
    }

    /// Whether `other` is this path or lies below it.
    pub fn covers(&self, other: &[Step]) -> bool {
        other.starts_with(self)
    }

    /// Whether one of the two covers the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.covers(other) || other.covers(self)
    }

    /// The text that [`Path::parse`] reads, and that as a [`Pattern`] matches no other path.
    pub fn pointer(&self) -> String {
        let mut pointer = String::with_capacity(64);
        for step in self.iter() {
            let is_special = matches!(step, Step::Order(_) | Step::Comment(_)) || step == METADATA;
            print(&mut pointer, step.text(), is_special, '*');
        }
        pointer
    }
}

impl std::ops::Deref for Path {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

impl Borrow<[Step]> for Path {
    fn borrow(&self) -> &[Step] {
        &self.0
    }
}

impl<'a> FromIterator<&'a str> for Path {
    fn from_iter<I: IntoIterator<Item = &'a str>>(fields: I) -> Self {
        Self(fields.into_iter().map(Step::from).collect())
    }
}

impl Pattern {
    /// Reads a path in which `*` is a glob, and `~*` a star.
    pub fn parse(text: &str) -> Result<Self, PathError> {
        split(text, &|_, plain| Glob::new(plain)).map(Self)
    }

    /// The pattern that covers `path` and nothing beside it.
    pub fn literal(path: &[Step]) -> Self {
        let literal = |step: &Step| step.text().replace('*', LITERAL_STAR.encode_utf8(&mut [0]));
        Self(path.iter().map(literal).map(Glob::new).collect())
    }

    /// The pattern of one step.
    pub fn of_name(name: Glob) -> Self {
        Self(vec![name])
    }

    /// Its steps.
    pub fn globs(&self) -> &[Glob] {
        &self.0
    }

    /// Whether it is a lone `*`.
    pub fn is_everything(&self) -> bool {
        matches!(self.globs(), [only] if only.as_str() == "*")
    }

    /// Whether it matches `path` itself, and not just a parent.
    pub fn matches(&self, path: &[Step]) -> bool {
        self.0.len() == path.len() && self.overlaps(path)
    }

    /// Whether it matches `path` or a parent.
    pub fn covers(&self, path: &[Step]) -> bool {
        self.is_everything() || (self.0.len() <= path.len() && self.overlaps(path))
    }

    /// Whether the pattern covers `path`, or could match something below it.
    pub fn overlaps(&self, path: &[Step]) -> bool {
        self.0.iter().zip(path).all(|(glob, step)| glob.matches(step.text()))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut pointer = String::new();
        for glob in self.0.iter().map(Glob::as_str) {
            let is_special = glob.starts_with(ORDER) || glob == COMMENT || glob == METADATA;
            print(&mut pointer, glob, is_special, LITERAL_STAR);
        }
        formatter.write_str(&pointer)
    }
}

/// Whether any of `patterns` covers `path`.
pub fn any_covers(patterns: &[Pattern], path: &[Step]) -> bool {
    patterns.iter().any(|pattern| pattern.covers(path))
}

/// `step` gets each step as it was typed, and without its escapes.
fn split<T>(text: &str, step: &dyn Fn(&str, &str) -> T) -> Result<Vec<T>, PathError> {
    let text = text.strip_prefix('/').unwrap_or(text);
    if text.is_empty() || text.starts_with('/') {
        return Err(PathError::Empty);
    }
    let (mut steps, mut start, mut has_escapes) = (Vec::new(), 0, false);
    for (end, byte) in text.bytes().chain([b'/']).enumerate() {
        has_escapes |= byte == b'~';
        if byte != b'/' {
            continue;
        }
        if steps.len() == MAX_STEPS {
            return Err(PathError::TooDeep);
        }
        let typed = text.get(start..end).unwrap_or_default();
        steps.push(if has_escapes { step(typed, &unescape(typed)?) } else { step(typed, typed) });
        (start, has_escapes) = (end + 1, false);
    }
    Ok(steps)
}

fn unescape(typed: &str) -> Result<String, PathError> {
    if typed == COMMENT || typed == METADATA {
        return Ok(typed.to_owned());
    }
    let (mark, typed) = typed.strip_prefix(ORDER).map_or(("", typed), |field| (ORDER, field));
    let mut parts = typed.split('~');
    let mut plain = [mark, parts.next().unwrap_or_default()].concat();
    for part in parts {
        let (character, rest) = match part.split_at_checked(1) {
            Some(("0", rest)) => ('~', rest),
            Some(("1", rest)) => ('/', rest),
            Some(("*", rest)) => (LITERAL_STAR, rest),
            Some(("+", rest)) => (AND, rest),
            _ => return Err(PathError::BadEscape),
        };
        plain.push(character);
        plain.push_str(rest);
    }
    Ok(plain)
}

/// A special step keeps its first `~`. `star` is the character that stands for a literal star in it.
fn print(pointer: &mut String, step: &str, is_special: bool, star: char) {
    pointer.push('/');
    if step.bytes().all(|byte| byte > b'/' && byte != b'~') {
        return pointer.push_str(step);
    }
    for (index, character) in step.char_indices() {
        match character {
            '~' if index > 0 || !is_special => pointer.push_str("~0"),
            '/' => pointer.push_str("~1"),
            AND => pointer.push_str("~+"),
            _ if character == star => pointer.push_str("~*"),
            _ => pointer.push(character),
        }
    }
}
