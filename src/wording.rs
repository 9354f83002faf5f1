//! Fitting other people's text into messages: bounded, and without control characters.

pub use ::guard::nearest;
use json::Fault;
use merge::path::{MAX_STEPS, PathError};

/// One name, path or value within a message.
const ITEM_BYTES: usize = 256;
/// One list within a message.
const LIST_BYTES: usize = 1024;

/// Escapes control characters and cuts the text to `limit` bytes.
pub fn tidy(text: &str, limit: usize) -> String {
    const CUT: &str = "...";
    if text.len() <= limit && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut tidied = String::new();
    for character in text.chars() {
        if character.is_control() {
            tidied.extend(character.escape_default());
        } else {
            tidied.push(character);
        }
        if tidied.len() > limit {
            tidied.truncate(tidied.floor_char_boundary(limit.saturating_sub(CUT.len())));
            return tidied + CUT;
        }
    }
    tidied
}

pub fn item(text: &str) -> String {
    tidy(text, ITEM_BYTES)
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", item(text))
}

/// `a, b and 3 more`
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    join(&mut items.into_iter().map(|text| item(text.as_ref())), ", ", LIST_BYTES)
}

/// Joins as many items as fit in `limit` bytes, at least one, and counts the rest.
pub fn join(items: &mut dyn Iterator<Item = String>, separator: &str, limit: usize) -> String {
    let mut text = items.next().unwrap_or_default();
    while let Some(next) = items.next() {
        if text.len() + separator.len() + next.len() > limit {
            let (at_least, at_most) = items.size_hint();
            let exact = at_most.filter(|&at_most| at_most == at_least);
            let rest = exact.unwrap_or_else(|| items.count());
            return format!("{text} and {} more", rest + 1);
        }
        text.push_str(separator);
        text.push_str(&next);
    }
    text
}

pub fn bad_path(typed: &str, error: PathError) -> String {
    let problem = match error {
        PathError::Empty => "names no key; start with one, as in logger/caBundle".to_owned(),
        PathError::BadEscape => "has a stray ~; write ~0 for ~ and ~1 for /".to_owned(),
        PathError::TooDeep => format!("has more than {MAX_STEPS} parts; name a parent"),
    };
    format!("the path {} {problem}", quoted(typed))
}

/// No cause quotes the input, which may be a Secret.
pub fn no_json(error: &json::Error) -> String {
    let cause = match error.fault {
        Fault::CutShort => "it is empty or cut short",
        Fault::Malformed => "it is not valid JSON",
        Fault::TooDeep => "it is nested too deeply",
    };
    format!("{cause} (line {}, column {})", error.line, error.column)
}

/// `one` or `many`, by `count`.
pub fn by_count<'a>(count: usize, one: &'a str, many: &'a str) -> &'a str {
    if count == 1 { one } else { many }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_cuts_on_a_character_boundary() {
        assert_eq!(tidy("a\n\u{1b}[0m", 20), r"a\n\u{1b}[0m");
        assert_eq!(tidy("ééééé", 8), "éé...");
        assert_eq!(tidy("éééé", 8), "éééé");
    }

    #[test]
    fn counts_what_a_list_leaves_out() {
        let names = || ["aa", "bb", "cc", "dd"].map(String::from).into_iter();
        assert_eq!(join(&mut names(), ", ", 7), "aa, bb and 2 more");
        assert_eq!(join(&mut names().filter(|name| name != "dd"), ", ", 1), "aa and 2 more");
    }

    #[test]
    fn finds_the_nearest_name_whatever_its_case() {
        assert_eq!(nearest("PINZ", ["name", "pins"]), Some("pins"));
    }
}
