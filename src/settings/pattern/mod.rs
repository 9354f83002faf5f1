//! A rule's `pattern`. People paste these from Kyverno and Gatekeeper, which use Go's syntax.

mod ascii_set;
mod go;

use json::Cursor;
use regex_lite::{Regex, RegexBuilder};

use self::go::Values;
use super::{
    form::form,
    reader::{self, Error, Result},
};
use crate::wording::quoted;

/// Patterns are compiled on every request, so a larger one is first cut down to fit label values.
const MAX_BYTES_AS_TYPED: usize = 256 << 10;
const MAX_BYTES: usize = 4 << 20;
const MAX_NESTING: u32 = 250;

#[derive(Debug)]
pub struct Pattern {
    typed: String,
    regex: Regex,
    /// Whether it was translated from Go, into a form that knows only ASCII.
    is_translated: bool,
}

form! {
    /// No schema can check one, so the chart's templates do.
    pub RegularExpression -> Pattern {
        read: |value| Pattern::read(value, &[Values::Labels]),
        schema: text(),
    }

    /// The same for an annotation, whose value can be long. One that is too large is cut down as for a label.
    pub LongRegularExpression -> Pattern {
        read: |value| Pattern::read(value, &[Values::AnyText, Values::Labels]),
        schema: text(),
    }
}

impl Pattern {
    fn read(value: Cursor, attempts: &[Values]) -> Result<Self> {
        let typed = reader::text(value)?;
        if typed.ends_with(['\n', '\r']) && !typed.starts_with("(?x") {
            return Err(Error::new(
                "ends with a line break, which no label value has; write it in quotes on one line",
            ));
        }
        compile(&typed, attempts).map_err(|error| {
            let typed = quoted(&typed);
            Error::new(format!("{typed} is not a valid regular expression: {error}; correct it"))
        })
    }

    pub fn as_str(&self) -> &str {
        &self.typed
    }

    /// Whether some part of the value matches.
    pub fn matches(&self, value: &str) -> bool {
        if self.is_translated && !value.is_ascii() {
            // DEL stands in for the rest of Unicode: `.`, `\pL` and negated classes match it.
            return self.regex.is_match(&value.replace(|letter: char| !letter.is_ascii(), "\x7f"));
        }
        self.regex.is_match(value)
    }
}

/// regex-lite reads a pattern first, because stored settings use syntax that Go lacks, like `(?x)`.
/// A translation is tried for each of `attempts`, until one is small enough.
fn compile(typed: &str, attempts: &[Values]) -> std::result::Result<Pattern, regex_lite::Error> {
    let mut regex = RegexBuilder::new(typed).size_limit(MAX_BYTES_AS_TYPED).build();
    let is_translated = regex.is_err();
    for &values in attempts {
        if regex.is_err()
            && let Some(text) = go::translate(typed, values)
        {
            regex = RegexBuilder::new(&text).size_limit(MAX_BYTES).nest_limit(MAX_NESTING).build();
        }
    }
    Ok(Pattern { typed: typed.to_owned(), regex: regex?, is_translated })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_only_go_accepts_as_go_does() {
        let many = r"(\w{1,30}){1,30}".repeat(8);
        for (pattern, matching, other) in [
            (r"^[\w-.]+$", "a-b.c_d", "a/b"),
            (r"^[a-z\d-_]+$", "a-1_b", "A"),
            (r"^[^\d-.]+$", "ab", "a-b"),
            (r"^(?P<n>a)(?P<n>b)(?<1>c)$", "abc", "ab"),
            (r"(?ii)^ab$", "aB", "ac"),
            (r"(?i-i)^ab$", "ab", "aB"),
            (r"^(?ii:a|b)c(?)$", "Bc", "BC"),
            (r"^a+(?ii)?b$", "b", "c"),
            (r"^((?ii)a)b$", "Ab", "AB"),
            (r"(?ii)^[^a]$", "b", "A"),
            (r"^\Qa.b\E+$", "a.bb", "axb"),
            (r"^\pL\p{Nd}\P{Lu}[\p{Pd}\p{Greek}]\p{^L}$", "A1b-2", "A1B-2"),
            (r"^\141\x62\x{63}\b$", "abc", "abcd"),
            (r"^[a[b&&c~~[:digit:]]+$", "abc1", "d"),
            (r"^[+--]a$", "-a", ".a"),
            (r"^(a{|b{,2}|c)$", "c", "b"),
            (many.as_str(), "abcdefgh", "abcdefg"),
            (r"^([\w-.]{64,1000}|a)$", "a", &"b".repeat(63)),
            (r"^[\w-.]{2,1000}?$", &"b".repeat(63), "b"),
        ] {
            let regex = compile(pattern, &[Values::Labels])
                .unwrap_or_else(|error| panic!("{pattern}: {error}"));
            assert!(regex.matches(matching) && !regex.matches(other), "{pattern}");
        }
    }

    #[test]
    fn keeps_the_syntax_that_only_regex_lite_has() {
        assert!(compile("(?x) ^ a b $ # comment", &[]).unwrap().matches("ab"));
    }

    #[test]
    fn refuses_what_both_refuse() {
        let patterns = r"[a (a a) *a a|+ (?=a) (a)\1 [z-a] [a-\d] a{2,1} \y a\ (?z) (?i-) \p{L";
        for pattern in patterns.split(' ') {
            assert!(compile(pattern, &[Values::Labels]).is_err(), "{pattern}");
        }
    }
}
