//! What a scalar means, and how a value is spelled so that YAML 1.1 and 1.2 readers agree on it.

use json::{Json, quote};

use super::{Form, VERBATIM, reader};

/// Adds the JSON text for a scalar without quotes or a tag.
pub fn push_plain(json: &mut String, text: &str) {
    match text {
        "" | "~" => json.push_str("null"),
        _ if !may_be_no_string(text) => push_quoted(json, text),
        "null" | "true" | "false" => json.push_str(text),
        _ if is_shortest_number(text) => json.push_str(text),
        _ => push_verbatim(json, text),
    }
}

/// Adds the JSON text for a scalar that every reader takes for a string.
pub fn push_string(json: &mut String, text: &str) {
    if text.starts_with(VERBATIM) {
        push_verbatim(json, &double_quoted(text));
    } else {
        push_quoted(json, text);
    }
}

/// Adds the JSON text for a scalar with a tag, in a spelling that would fit any place.
pub fn push_tagged(json: &mut String, tag: &str, text: &str, is_plain: bool) {
    let is_bare = is_plain && !text.contains(['\n', ',', '[', ']', '{', '}']);
    let value = if is_bare { text.to_owned() } else { double_quoted(text) };
    push_verbatim(json, [tag, " ", &value].concat().trim_ascii_end());
}

fn push_verbatim(json: &mut String, spelling: &str) {
    push_quoted(json, &[VERBATIM, spelling].concat());
}

/// Adds `text` as a JSON string. Most need no escape, and so no copy of their own.
pub fn push_quoted(json: &mut String, text: &str) {
    if has_escapes(text) {
        return json.push_str(&quote(text));
    }
    json.push('"');
    json.push_str(text);
    json.push('"');
}

/// Looks at eight bytes a step, since every key and value of a text comes through here.
fn has_escapes(text: &str) -> bool {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES * 0x80);
    let has_escape = |bytes: &[u8; 8]| {
        let word = u64::from_ne_bytes(*bytes);
        below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1) != 0
    };
    match text.as_bytes().last_chunk() {
        Some(last) => has_escape(last) || text.as_bytes().as_chunks().0.iter().any(has_escape),
        None => text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\'),
    }
}

/// A scalar on one line.
pub fn spell(value: &Json, is_in_flow: bool) -> String {
    let Some(text) = value.as_str() else { return value.text().into_owned() };
    match text.strip_prefix(VERBATIM).filter(|spelling| only_scalar(spelling).is_some()) {
        Some(spelling) => spelling.to_owned(),
        None => spell_string(&text, is_in_flow),
    }
}

/// A string or a key on one line, with quotes unless every reader would do without them.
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
    let reader::Reading { nodes, json } = reader::read(&list).ok()?;
    let [_, _, item] = &*nodes else { return None };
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
#[inline(always)]
pub fn may_be_no_string(text: &str) -> bool {
    let is_long_word = text.len() > "false".len() && text.as_bytes().first() > Some(&b'9');
    !is_long_word && has_another_type(text)
}

fn has_another_type(text: &str) -> bool {
    let is_among =
        |words: &[&str], text: &str| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match text.as_bytes() {
        [b'0'..=b'9' | b'.' | b'-' | b'+', ..] => {
            let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
            let is_numeric = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.');
            is_numeric
                && (is_number(unsigned) || is_date(text) || is_among(&[".inf", ".nan"], unsigned))
        }
        [_] => is_among(&["y", "n", "~", "="], text),
        [_, _] => is_among(&["no", "on", "<<"], text),
        [_, _, _] => is_among(&["yes", "off"], text),
        [_, _, _, _] => is_among(&["true", "null"], text),
        _ => is_among(&["false"], text),
    }
}

fn is_number(unsigned: &str) -> bool {
    // This settles `30s` and `1Gi` at once.
    if !unsigned.ends_with(|c: char| c.is_ascii_hexdigit() || "._xXoO".contains(c)) {
        return false;
    }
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
