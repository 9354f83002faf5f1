//! A rule's `pattern`. People paste these from Kyverno and Gatekeeper, which use Go's syntax.

mod ascii_set;
mod go;

use json::Cursor;
use regex_lite::{Regex, RegexBuilder};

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
}

form! {
    /// No schema can check one, so the chart's templates do.
    pub RegularExpression -> Pattern {
        read: Pattern::read,
        schema: text(),
    }
}

impl Pattern {
    fn read(value: Cursor) -> Result<Self> {
        let typed = reader::text(value)?;
        if typed.ends_with(['\n', '\r']) && !typed.starts_with("(?x") {
            return Err(Error::new(
                "ends with a line break, which no label value has; write it in quotes on one line",
            ));
        }
        match compile(&typed) {
            Ok(regex) => Ok(Self { typed, regex }),
            Err(error) => Err(Error::new(format!(
                "{} is not a valid regular expression: {error}; correct it",
                quoted(&typed)
            ))),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.typed
    }

    /// `value` must be a valid label value.
    pub fn matches(&self, value: &str) -> bool {
        self.regex.is_match(value)
    }
}

/// regex-lite reads a pattern first, because stored settings use syntax that Go lacks, like `(?x)`.
fn compile(typed: &str) -> std::result::Result<Regex, regex_lite::Error> {
    RegexBuilder::new(typed).size_limit(MAX_BYTES_AS_TYPED).build().or_else(|error| {
        let translated = go::translate(typed).ok_or(error)?;
        RegexBuilder::new(&translated).size_limit(MAX_BYTES).nest_limit(MAX_NESTING).build()
    })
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
            let regex = compile(pattern).unwrap_or_else(|error| panic!("{pattern}: {error}"));
            assert!(regex.is_match(matching) && !regex.is_match(other), "{pattern}");
        }
    }

    #[test]
    fn keeps_the_syntax_that_only_regex_lite_has() {
        assert!(compile("(?x) ^ a b $ # comment").unwrap().is_match("ab"));
    }

    #[test]
    fn refuses_what_both_refuse() {
        let patterns = r"[a (a a) *a a|+ (?=a) (a)\1 [z-a] [a-\d] a{2,1} \y a\ (?z) (?i-) \p{L";
        for pattern in patterns.split(' ') {
            assert!(compile(pattern).is_err(), "{pattern}");
        }
    }
}
