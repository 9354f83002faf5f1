//! A JSON file as people save it: perhaps with a byte-order mark, and white space around it.

use json::Json;
use serde::de::IgnoredAny;

use super::{Fault, MAX_DEPTH};

const MARK: char = '\u{feff}';

const OPENINGS: [char; 2] = ['{', '['];

/// The object or list that `text` holds.
pub fn read(text: &str) -> Option<Json> {
    let body = body(text);
    body.starts_with(OPENINGS).then(|| Json::parse_within(body.into(), MAX_DEPTH).ok())?
}

/// `edited`, with all that `text` has around its own value.
pub fn write(text: &str, edited: &Json) -> String {
    let end = text.trim_ascii_end().len();
    let start = end - body(text).len();
    let mut written = text.get(..start).unwrap_or_default().to_owned();
    edited.write(&mut written);
    written + text.get(end..).unwrap_or_default()
}

/// Most texts that are no JSON show that before they are decoded.
pub fn may_be_json(string: &Json) -> bool {
    let start = string.cursor().text().trim_start_matches(['"', ' ', MARK]);
    start.starts_with(['{', '[', '\\'])
}

/// Whether `document` was read as JSON. Any other syntax makes a tree with a text of its own.
pub fn is_source_of(document: &Json) -> bool {
    let text = may_be_json(document).then(|| document.as_str()).flatten().unwrap_or_default();
    body(&text).starts_with(OPENINGS)
        && document
            .original_content()
            .is_some_and(|content| json::same_text(content.cursor().text(), body(&text)))
}

/// Depth does not matter here, and serde_json's account of a fault is better than a position.
pub fn fault(text: &str) -> Option<Fault> {
    match serde_json::from_str::<IgnoredAny>(text.strip_prefix(MARK).unwrap_or(text)) {
        Ok(_) => (!body(text).starts_with(OPENINGS)).then_some(Fault::NoMembers),
        Err(error) => {
            let reason = error.to_string().split(" at line").next().unwrap_or_default().to_owned();
            Some(Fault::Syntax { reason, line: error.line(), column: error.column() })
        }
    }
}

/// Whether `text` starts with a byte-order mark.
pub fn has_mark(text: &str) -> bool {
    text.starts_with(MARK)
}

fn body(text: &str) -> &str {
    let is_space = |character| matches!(character, ' ' | '\t' | '\r' | '\n');
    text.strip_prefix(MARK).unwrap_or(text).trim_matches(is_space)
}
