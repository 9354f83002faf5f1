//! Equality by meaning: field order, white space, escapes and the spelling of numbers do not count.

use std::{borrow::Cow, rc::Rc};

use wire::same_text;

use super::{Json, is_within_limits, quote};

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        if self.is_spelled_like(other) {
            return true;
        }
        match (self, other) {
            (Self::Object(_), Self::Object(_)) => {
                self.fields().count() == other.fields().count()
                    && (self.fields()).all(|(name, value)| other.get(name) == Some(value))
            }
            _ if self.is_list() => (self.lazy_items().zip(other.lazy_items()))
                .is_some_and(|(ours, theirs)| ours.len() == theirs.len() && ours.eq(theirs)),
            (Self::Leaf(_), Self::Leaf(_)) => {
                !other.is_list() && self.canonical() == other.canonical()
            }
            _ => false,
        }
    }
}

impl Json {
    /// Whether both are known to have the same text, without opening either.
    pub fn is_spelled_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Object(a), Self::Object(b)) => {
                Rc::ptr_eq(a, b) || (!a.edited && !b.edited && same_text(&a.source, &b.source))
            }
            (Self::Leaf(a), Self::Leaf(b)) | (Self::Binary(a), Self::Binary(b)) => same_text(a, b),
            _ => false,
        }
    }

    /// `==` for values that nobody has checked against the limits. Past them, the text decides.
    pub fn is_like(&self, other: &Self) -> bool {
        let (a, b) = (self.text(), other.text());
        same_text(&a, &b) || (is_within_limits(&a) && is_within_limits(&b) && self == other)
    }

    /// A text that two values share exactly when they are equal, for use as a key.
    pub fn canonical(&self) -> Cow<'_, str> {
        if let Some(items) = self.items() {
            let items: Vec<_> = items.iter().map(Json::canonical).collect();
            return format!("[{}]", items.join(",")).into();
        }
        match self {
            Self::Object(_) => {
                let field = |(name, value): (&arcstr::Substr, &Json)| {
                    format!("{}:{}", quote(name), value.canonical())
                };
                let mut fields: Vec<String> = self.fields().map(field).collect();
                fields.sort_unstable();
                format!("{{{}}}", fields.join(",")).into()
            }
            Self::Leaf(text) if text.contains('\\') => match self.as_str() {
                Some(unescaped) => quote(&unescaped).into(),
                None => text.as_str().into(),
            },
            Self::Leaf(text) | Self::Binary(text) => {
                canonical_number(text).map_or(text.as_str().into(), Cow::Owned)
            }
        }
    }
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
