//! Equality by meaning: field order, white space, escapes and the spelling of numbers do not count.

use std::rc::Rc;

use crate::{Cursor, Json, contains_caseless, quote, same_text, same_text::common_len, tree::Kind};

/// The longest escape, which is a surrogate pair.
const MAX_ESCAPE: usize = 12;

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        if self.is_spelled_like(other) {
            return true;
        }
        let (a, b) = (self, other);
        match (a.kind, b.kind) {
            (Kind::Object, Kind::Object) => a.paired_fields(b).all(|(_, a, b)| a == b),
            // Opening two long lists to find that their first items differ would fill the memory.
            (Kind::List, Kind::List) if !a.is_edited && !b.is_edited => {
                let [a, b] = [a, b].map(|list| list.cursor().members().map(Cursor::to_json));
                a.len() == b.len() && a.eq(b)
            }
            (Kind::List, Kind::List) => a.items() == b.items(),
            (Kind::Literal, Kind::Literal) => {
                let [a, b] = [a, b].map(|number| number.cursor().text());
                !(is_digits(a) && is_digits(b))
                    && canonical_number(a).is_some_and(|a| Some(a) == canonical_number(b))
            }
            (Kind::Bytes, Kind::Bytes) => is_same_string(a.cursor(), b.cursor()),
            // An embedded document counts by its text, which an edited one does not have yet.
            (Kind::String | Kind::Embedded, Kind::String | Kind::Embedded) => {
                !a.is_edited() && !b.is_edited() && is_same_string(a.cursor(), b.cursor())
            }
            _ => false,
        }
    }
}

impl Json {
    /// Whether both are known to have the same text, without opening either.
    pub fn is_spelled_like(&self, other: &Self) -> bool {
        if self.is_edited() || other.is_edited() {
            let opened = self.opened.get().zip(other.opened.get());
            return opened.is_some_and(|(a, b)| Rc::ptr_eq(a, b));
        }
        self.is_bytes() == other.is_bytes() && self.cursor().is_spelled_like(other.cursor())
    }

    /// A text that two values share exactly when they are equal, for use as a key. Embedded
    /// documents count by their text.
    pub fn canonical(&self) -> String {
        let mut text = String::new();
        self.write_canonical(&mut text);
        text
    }

    fn write_canonical(&self, text: &mut String) {
        let cursor = self.cursor();
        match self.kind {
            Kind::Object => {
                let mut fields: Vec<_> = self.fields().collect();
                crate::sort_by(&mut fields, |a, b| a.0.cmp(b.0));
                text.push('{');
                for (name, value) in fields {
                    text.push_str(&quote(name));
                    value.write_canonical(text);
                    text.push(',');
                }
                text.push('}');
            }
            Kind::List => {
                text.push('[');
                for item in self.items().unwrap_or_default() {
                    item.write_canonical(text);
                    text.push(',');
                }
                text.push(']');
            }
            // Most numbers are these, and need no arithmetic.
            Kind::Literal if is_digits(cursor.text()) && !cursor.text().ends_with('0') => {
                text.extend([cursor.text(), "e0"]);
            }
            Kind::Literal => {
                text.push_str(canonical_number(cursor.text()).as_deref().unwrap_or(cursor.text()));
            }
            _ if cursor.span.value.has_escapes && has_rare_escape(cursor.text()) => {
                text.push_str(&quote(&cursor.as_str().unwrap_or_default()));
            }
            _ => text.push_str(cursor.text()),
        }
    }
}

/// Only `\u` and `\/` give a character a second spelling. So where neither is near the first byte in
/// which two strings differ, they need not be decoded, which is dear for a file.
fn is_same_string(a: Cursor, b: Cursor) -> bool {
    let spellings = [a, b].map(|string| string.text().as_bytes());
    let at = common_len(a.text().as_bytes(), b.text().as_bytes());
    let may_be_respelled = |bytes: &&[u8]| {
        let near = bytes.get(at.saturating_sub(MAX_ESCAPE)..bytes.len().min(at + 2));
        near.unwrap_or_default().windows(2).any(|pair| matches!(pair, [b'\\', b'u' | b'/']))
    };
    if at == a.text().len() {
        return true;
    }
    let has_escapes = a.span.value.has_escapes || b.span.value.has_escapes;
    has_escapes
        && spellings.iter().any(may_be_respelled)
        && a.as_str().zip(b.as_str()).is_some_and(|(a, b)| same_text(&a, &b))
}

/// Any other escape is the one that [`quote`] would write.
fn has_rare_escape(spelled: &str) -> bool {
    contains_caseless(spelled, "\\u") || contains_caseless(spelled, "\\/")
}

fn is_digits(number: &str) -> bool {
    number.bytes().all(|byte| byte.is_ascii_digit())
}

/// Significant digits and an exponent. Floating point would take distinct long numbers for equal.
fn canonical_number(text: &str) -> Option<String> {
    let (sign, unsigned) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let trimmed = digits.trim_end_matches('0');
    let shift = (digits.len() - trimmed.len()) as i64 - fraction.len() as i64;
    let exponent = exponent.parse::<i64>().ok()?.checked_add(shift)?;
    Some(match trimmed.trim_start_matches('0') {
        "" => "0".to_owned(),
        significant => format!("{sign}{significant}e{exponent}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compares_meaning_and_agrees_with_the_canonical_text() {
        for (a, b, equal) in [
            (r#"{"a":1,"b":[{"c":2}]}"#, r#"{ "b": [{"c":2.0}], "a": 1 }"#, true),
            ("1.10", "11E-1", true),
            ("100", "1e+2", true),
            ("-0.0", "0", true),
            (r#""\u003c/""#, r#""<\/""#, true),
            ("12345678901234567890123", "12345678901234567890124", false),
            (r#""a\n\ud83d\ude0a""#, r#""a\n\ud83d\ude0A""#, true),
            (r#""a\u000ab""#, r#""a\nb""#, true),
            (r#""a\nb""#, r#""a\tb""#, false),
            (r#""a\"""#, r#""a""#, false),
            ("12", "12.0", true),
            ("-1", "1", false),
            ("1", r#""1""#, false),
            ("[1,2]", "[2,1]", false),
            ("[1]", "1", false),
            (r#"{"a":null}"#, "{}", false),
        ] {
            let (a, b) = (Json::from_valid(a), Json::from_valid(b));
            assert_eq!((a == b, b == a), (equal, equal), "{a:?} {b:?}");
            assert_eq!(a.canonical() == b.canonical(), equal, "{a:?} {b:?}");
        }
    }
}
