//! What a scalar means, and how a value is spelled so that YAML 1.1 and 1.2 readers agree on it.

use json::{Json, quote};

use super::{
    VERBATIM,
    layout::{Form, Layout},
};

/// The JSON text for a scalar without quotes or a tag.
pub fn plain_to_json(text: &str) -> String {
    match text {
        "" | "~" => "null".to_owned(),
        "null" | "true" | "false" => text.to_owned(),
        _ if is_shortest_number(text) => text.to_owned(),
        _ if may_be_no_string(text) => verbatim_to_json(text),
        _ => quote(text),
    }
}

/// The JSON text for a scalar that every reader takes for a string.
pub fn string_to_json(text: &str) -> String {
    if text.starts_with(VERBATIM) { verbatim_to_json(&double_quoted(text)) } else { quote(text) }
}

pub fn verbatim_to_json(spelling: &str) -> String {
    quote(&[VERBATIM, spelling].concat())
}

/// A scalar on one line.
pub fn spell(value: &Json, is_in_flow: bool) -> String {
    let Some(text) = value.as_str() else { return value.text().into_owned() };
    match text.strip_prefix(VERBATIM).filter(|spelling| only_scalar(spelling).is_some()) {
        Some(spelling) => spelling.to_owned(),
        None => spell_string(&text, is_in_flow),
    }
}

pub fn spell_string(text: &str, is_in_flow: bool) -> String {
    // Older readers refuse a colon in a plain scalar between brackets.
    let is_safe = |c: u8| c.is_ascii_alphanumeric() || b" -_./=+@:".contains(&c);
    let is_plain = text.bytes().all(|c| is_safe(c) && !(is_in_flow && c == b':'))
        && !["- ", "---", "...", " ", "@", ":"].iter().any(|start| text.starts_with(start))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !matches!(text, "" | "-")
        && !may_be_no_string(text);
    if is_plain { text.to_owned() } else { double_quoted(text) }
}

/// Whether a text has several lines, and a literal block scalar with a plain header can hold it.
pub fn fits_block(text: &str) -> bool {
    let needs_escape = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t'))
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    text.trim_ascii_end().contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.starts_with(VERBATIM)
        && !text.ends_with("\n\n")
        && !text.contains(needs_escape)
}

/// What a number or a verbatim string is read as, once it has been spelled.
pub fn once_written(value: &Json) -> Option<Json> {
    let is_ordinary = value.as_str().is_some_and(|text| !text.starts_with(VERBATIM));
    if is_ordinary || value.is_container() { None } else { only_scalar(&spell(value, false)) }
}

/// JSON's escapes, and one for each character that YAML forbids or YAML 1.1 takes for a line break.
pub fn double_quoted(text: &str) -> String {
    let mut quoted = String::new();
    for c in quote(text).chars() {
        match c {
            '\u{7f}'..='\u{9f}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{feff}'
            | '\u{fffe}'
            | '\u{ffff}' => {
                quoted.push_str(&format!("\\u{:04x}", u32::from(c)));
            }
            _ => quoted.push(c),
        }
    }
    quoted
}

/// What `spelling` means, if it is one scalar on one line and nothing more.
fn only_scalar(spelling: &str) -> Option<Json> {
    let list = ["- ", spelling].concat();
    let (layout, json) = Layout::of(&list).ok()?;
    let [_, _, item] = &*layout.nodes else { return None };
    let is_whole = item.form == Form::Scalar && (item.start, item.end) == (2, list.len());
    let has_break = spelling.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']);
    Json::from_valid(json)
        .items()?
        .first()?
        .items()?
        .first()
        .filter(|_| is_whole && !has_break)
        .cloned()
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit())
}

/// `1.10` may be a version, so only a number's shortest spelling counts as that number.
fn is_shortest_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "1"));
    is_digits(whole)
        && is_digits(fraction)
        && (whole == "0" || !whole.starts_with('0'))
        && !fraction.ends_with('0')
        && text != "-0"
}

/// Whether some reader takes this plain scalar for a boolean, a null, a number or a date.
pub fn may_be_no_string(text: &str) -> bool {
    const WORDS: [&str; 14] = [
        "y", "n", "yes", "no", "on", "off", "true", "false", "null", "~", "=", "<<", ".inf", ".nan",
    ];
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let word = if unsigned.starts_with('.') { unsigned } else { text };
    WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
        || (unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && (is_date(text) || is_number(unsigned)))
}

fn is_number(unsigned: &str) -> bool {
    let mut text = unsigned.to_ascii_lowercase();
    text.retain(|c| c != '_');
    if let Some(("0x" | "0o" | "0b", digits)) = text.split_at_checked(2) {
        return digits.bytes().all(|c| c.is_ascii_hexdigit());
    }
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    // YAML 1.1 reads `12:30` in base 60.
    let mut places = whole.split(':');
    is_digits(&[places.next().unwrap_or_default(), fraction].concat())
        && places
            .all(|place| is_digits(place) && (place.len() == 1 || place.len() == 2 && place < "60"))
        && is_digits(exponent.strip_prefix(['-', '+']).unwrap_or(exponent))
}

fn is_date(text: &str) -> bool {
    let mut parts = text.split(['T', 't', ' ', '\t']).next().unwrap_or_default().split('-');
    [4..=4, 1..=2, 1..=2].iter().all(|length| {
        parts.next().is_some_and(|part| is_digits(part) && length.contains(&part.len()))
    }) && parts.next().is_none()
}
