//! `YAML text → Json`, and `YAML text + edited Json → YAML text`.

mod comments;
mod node;
mod reader;
mod scalar;
mod source;
mod spelling;
mod splice;
mod writer;

use json::Json;

pub use self::{
    comments::{Comment, Place, comments, with_comments},
    source::is_documents,
    spelling::{is_reencoded, may_be_reencoded},
};
pub(super) use self::{
    node::{Form, Node},
    source::Source,
};
use self::{reader::Reading, writer::Care};

/// What a string starts with when it stands for a scalar's spelling, as `!yaml 0644` does. JSON has
/// no value that would keep such a scalar's meaning for every YAML reader.
pub const VERBATIM: &str = "!yaml ";

/// The longest text that is opened.
pub const MAX_BYTES: usize = 512 * 1024;
/// The most mappings, sequences and scalars in one text. Keys do not count.
pub const MAX_VALUES: usize = 20_000;
/// The deepest nesting of mappings and sequences.
pub const MAX_DEPTH: usize = 100;

/// Why a text is not merged as a tree.
#[derive(Clone, Debug, PartialEq)]
pub enum Unread {
    /// No YAML. A repeated key counts as this too.
    Invalid {
        /// What is wrong, in words that quote none of the text.
        reason: String,
        /// From 1.
        line: usize,
        /// In characters, from 1.
        column: usize,
    },
    /// Valid, with anchors, aliases, merge keys, keys that are not scalars, tagged collections or a
    /// scalar among several documents: merged as lines.
    NeedsLines,
    /// Valid, but a scalar or empty.
    NoCollection,
    /// Past [`MAX_BYTES`], [`MAX_VALUES`] or [`MAX_DEPTH`].
    PastLimits,
}

/// The mapping or sequence that `text` means, or the list of its documents if it has several.
pub fn read(text: &str) -> Result<Json, Unread> {
    unwrapped(read_documents(text)?).ok_or(Unread::NoCollection)
}

/// The list of the documents in `text`, however many they are. Empty ones do not count.
pub fn read_documents(text: &str) -> Result<Json, Unread> {
    reader::read(text).map(source::tree_of)
}

/// As [`read`], but a text of nothing but comments is an empty mapping, which [`write`] can fill.
pub fn read_or_empty(text: &str) -> Result<Json, Unread> {
    if let Some(tree) = unwrapped(read_documents(text)?) {
        return Ok(tree);
    }
    let end = text.len();
    let whole = Node { form: Form::Documents, end, next: 2, ..Node::default() };
    let blank = Node { form: Form::Blank, entry: end, start: end, json_start: 1, ..whole.clone() };
    let reading = Reading { nodes: vec![whole, blank], json: "[{}]".to_owned() };
    unwrapped(source::tree_of(reading)).ok_or(Unread::NoCollection)
}

fn unwrapped(documents: Json) -> Option<Json> {
    match documents.items()? {
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(documents),
    }
}

/// Reads a changed text into the same kind of tree as `original`.
fn read_like(text: &str, original: &Json) -> Option<Json> {
    if is_documents(original) {
        return read_documents(text).ok();
    }
    read_or_empty(text).ok().filter(|tree| !is_documents(tree))
}

/// `text`, changed no more than it takes to mean `edited`, with its tree, of `original`'s kind.
///
/// `original` is a tree that was read from `text`, and `edited` is a changed clone of it. A value that
/// was taken from the tree of `donor` is spelled as the donor's text spells it.
pub fn write(
    text: &str,
    original: &Json,
    edited: &Json,
    donor: Option<(&str, &Json)>,
) -> Option<(String, Json)> {
    let own = Source::new(text, original)?;
    let donor = donor.and_then(|(text, tree)| Source::new(text, tree));
    // The least care comes first, so that a result which is its own donor needs the same again.
    let attempts = [(false, false), (false, true), (true, false), (true, true)];
    attempts.into_iter().find_map(|(quotes_donors, closes_own)| {
        let care = Care { quotes_donors, closes_own };
        let result = splice::splice(&own, edited, donor.as_ref(), care)?;
        // The stored text has been read already.
        let meaning =
            match donor.as_ref().filter(|donor| donor.text == result && donor.root == own.root) {
                Some(donor) => donor.tree.clone(),
                None => read_like(&result, original)?,
            };
        (meaning == *edited || meaning == once_written(edited)).then_some((result, meaning))
    })
}

/// What `value` is read as once it is written. It differs only for what no YAML gave, such as a
/// pin's `1.0`, which becomes `!yaml 1.0`.
pub fn once_written(value: &Json) -> Json {
    let mut written = value.clone();
    for (name, field) in value.fields() {
        written.set_field(name, Some(once_written(field)));
    }
    match value.items() {
        Some(items) => written.set_items(items.iter().map(once_written).collect()),
        None => written = scalar::once_written(value).unwrap_or(written),
    }
    written
}
