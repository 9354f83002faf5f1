//! `string ⇄ tree`, for a string that holds JSON or YAML. A request reads each text once.

use std::{cell::RefCell, hash::BuildHasher};

use json::{Hasher, Json, Map};

use crate::{
    formats::{Format, json_text, lines, recognise, yaml},
    path::{Path, Step},
    rules::Rules,
};

/// What it takes to read one byte and to walk what it means, in wasm instructions.
const JSON_BYTE_COST: u64 = 150;
const YAML_BYTE_COST: u64 = 900;

/// The texts that have been read.
#[derive(Default)]
pub struct Shelf {
    /// By a hash of their spelling.
    readings: RefCell<Map<u64, Reading>>,
    /// The hash of each string that has been looked for, by its address. The string holds that in place.
    hashes: RefCell<Map<usize, (u64, Json)>>,
}

struct Reading {
    string: Json,
    format: Format,
    document: Option<Json>,
}

impl Shelf {
    /// Whether `string` has been read, so that opening it costs nothing.
    pub fn has(&self, string: &Json) -> bool {
        let readings = self.readings.borrow();
        !readings.is_empty() && readings.contains_key(&self.hash_of(string))
    }

    fn get(&self, string: &Json, format: Format) -> Option<Option<Json>> {
        let readings = self.readings.borrow();
        let reading = readings.get(&self.hash_of(string))?;
        let is_same = reading.format == format && reading.string.is_spelled_like(string);
        is_same.then(|| reading.document.clone())
    }

    fn put(&self, string: &Json, format: Format, document: Option<Json>) {
        let reading = Reading { string: string.clone(), format, document };
        self.readings.borrow_mut().insert(self.hash_of(string), reading);
    }

    fn hash_of(&self, string: &Json) -> u64 {
        let text = string.cursor().text();
        let hash = || (Hasher::default().hash_one(text), string.clone());
        self.hashes.borrow_mut().entry(text.as_ptr().addr()).or_insert_with(hash).0
    }
}

/// The string at `path` as a document, if it is one by its format.
pub fn open(rules: &Rules, path: &[Step], string: &Json) -> Option<Json> {
    open_as(rules, rules.format_of(path), string)
}

/// `string` as a document, if either reader takes it.
pub(crate) fn open_any(rules: &Rules, string: &Json) -> Option<Json> {
    open_as(rules, Format::Json, string).or_else(|| open_as(rules, Format::Yaml, string))
}

fn open_as(rules: &Rules, format: Format, string: &Json) -> Option<Json> {
    if string.original_content().is_some() {
        return Some(string.clone());
    }
    if !format.may_have_fields(string) {
        return None;
    }
    if let Some(document) = rules.shelf.get(string, format) {
        return document;
    }
    let document = format.read(&string.as_str()?).map(|content| string.with_content(content));
    let is_json = document.as_ref().is_some_and(json_text::is_source_of);
    let cost = if is_json { JSON_BYTE_COST } else { YAML_BYTE_COST };
    rules.meter.count(string.cursor().text().len(), cost);
    rules.shelf.put(string, format, document.clone());
    document
}

/// Opens the versions of one text, if all are documents. Where one of them holds several YAML
/// documents, each is a list of those.
pub(crate) fn open_alike<const N: usize>(
    rules: &Rules,
    path: &[Step],
    strings: [&Json; N],
) -> Option<[Json; N]> {
    let format = rules.format_of(path);
    if matches!(format, Format::Lines | Format::Whole) {
        return None;
    }
    let documents: Option<Vec<Json>> =
        strings.iter().map(|string| open_as(rules, format, string)).collect();
    let mut documents = documents?;
    if documents.iter().any(has_documents) {
        documents = documents.iter().map(as_documents).collect::<Option<_>>()?;
    }
    documents.try_into().ok()
}

fn has_documents(text: &Json) -> bool {
    text.original_content().is_some_and(yaml::is_documents)
}

/// An opened text as the list of its YAML documents, even if it has only one.
pub(crate) fn as_documents(text: &Json) -> Option<Json> {
    if has_documents(text) {
        return Some(text.clone());
    }
    let mut documents = text.with_content(yaml::read_documents(&text.as_str()?).ok()?);
    if let Some(edited) = text.edited_content() {
        documents.set_content(Json::list([edited.clone()]));
    }
    Some(documents)
}

/// The text of `document`, changed no more than it takes to mean `content`, or `None` if it would
/// mean something else. Values that came from `donor` are spelled as they are there.
pub(crate) fn write(
    rules: &Rules,
    format: Format,
    document: &Json,
    content: &Json,
    donor: Option<&Json>,
) -> Option<Json> {
    let (text, original) = (document.as_str()?, document.original_content()?);
    if content.is_spelled_like(original) {
        return Some(document.cursor().to_json());
    }
    // JSON has no spelling for YAML's `0644`, and `{}` is YAML too.
    let needs_yaml =
        || yaml::may_be_reencoded(content) || (format == Format::Yaml && text.trim() == "{}");
    if json_text::is_source_of(document) && !needs_yaml() {
        return Some(Json::string(&json_text::write(&text, content)));
    }
    let reread =
        json_text::is_source_of(document).then(|| yaml::read_or_empty(&text).ok()).flatten();
    let donor = donor.filter(|donor| !json_text::is_source_of(donor));
    let donor = donor.and_then(|donor| donor.as_str().zip(donor.original_content()));
    let donor = donor.as_ref().map(|(text, content)| (&**text, *content));
    let (text, meaning) = yaml::write(&text, reread.as_ref().unwrap_or(original), content, donor)?;
    rules.meter.count(text.len(), YAML_BYTE_COST);
    let written = Json::string(&text);
    if !yaml::is_documents(&meaning) || meaning.item_count() > 1 {
        rules.shelf.put(&written, format, Some(written.with_content(meaning)));
    }
    Some(written)
}

/// `value`, with the changes to each open text in it written. A text that cannot be written stays
/// as it was.
pub fn close(rules: &Rules, value: &Json) -> Json {
    if !value.is_edited() {
        return if value.original_content().is_some() {
            value.cursor().to_json()
        } else {
            value.clone()
        };
    }
    if let Some(content) = value.edited_content() {
        let format = if json_text::is_source_of(value) { Format::Unstated } else { Format::Yaml };
        let written = write(rules, format, value, &close(rules, content), None);
        return written.unwrap_or_else(|| value.cursor().to_json());
    }
    let mut closed = value.clone();
    for (name, field) in value.fields().filter(|(_, field)| field.is_edited()) {
        closed.set_field(name, Some(close(rules, field)));
    }
    if let Some(items) = value.items() {
        closed.set_items(items.iter().map(|item| close(rules, item)).collect());
    }
    closed
}

/// Whether two values at `path` say the same. In a text of lines, line ends do not count.
pub fn is_same(rules: &Rules, path: &Path, a: Option<&Json>, b: Option<&Json>) -> bool {
    if rules.schema.is_same(path, a, b) {
        return true;
    }
    let Some((a, b)) = a.zip(b).filter(|(a, b)| a.is_string() && b.is_string()) else {
        return false;
    };
    let format = rules.format_of(path);
    let has_lines = |text: &str| format == Format::Lines || recognise::is_made_of_lines(text);
    format != Format::Whole
        && a.as_str()
            .is_some_and(|a| has_lines(&a) && b.as_str().is_some_and(|b| lines::is_same(&a, &b)))
}
