//! Patterns in which `*` stands for any run of characters, and nothing else is special.

use std::borrow::Cow;

/// One pattern.
#[derive(Clone, Debug, PartialEq)]
pub struct Glob(Cow<'static, str>);

/// A list that matches what any of its globs does. The default is empty, and matches nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Globs(Cow<'static, [Glob]>);

/// Stands in a pattern for a `*` that matches only itself.
pub const LITERAL_STAR: char = '\u{1e}';

const ANY: &[Glob] = &[Glob::fixed("*")];

impl Glob {
    /// A pattern that somebody has typed.
    pub fn new(pattern: impl Into<String>) -> Self {
        Self(pattern.into().into())
    }

    /// For a default. Settings are read on every request, and this allocates nothing.
    pub const fn fixed(pattern: &'static str) -> Self {
        Self(Cow::Borrowed(pattern))
    }

    /// The pattern's text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the pattern matches all of `text`.
    pub fn matches(&self, text: &str) -> bool {
        // Most are turned down by one letter, at a tenth of the cost.
        let (pattern, name) = (self.0.as_bytes(), text.as_bytes());
        let differs = |wanted: Option<&u8>, found| {
            wanted.is_some_and(u8::is_ascii_alphanumeric) && wanted != found
        };
        if differs(pattern.first(), name.first()) || differs(pattern.last(), name.last()) {
            return false;
        }
        if pattern == b"*" {
            return true;
        }
        let mut parts = self.0.split('*').map(|part| match part.contains(LITERAL_STAR) {
            true => Cow::Owned(part.replace(LITERAL_STAR, "*")),
            false => Cow::Borrowed(part),
        });
        let Some(rest) = parts.next().and_then(|first| text.strip_prefix(&*first)) else {
            return false;
        };
        let Some(last) = parts.next_back() else { return rest.is_empty() };
        let Some(rest) = rest.strip_suffix(&*last) else { return false };
        parts.try_fold(rest, |rest, part| Some(rest.split_once(&*part)?.1)).is_some()
    }
}

impl Globs {
    /// Matches every text.
    pub const ALL: Self = Self::fixed(ANY);

    /// For a default, like [`Glob::fixed`].
    pub const fn fixed(globs: &'static [Glob]) -> Self {
        Self(Cow::Borrowed(globs))
    }

    /// Whether it has no glob.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Its globs, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Glob> {
        self.0.iter()
    }

    /// Whether any of its globs matches `text`.
    pub fn matches(&self, text: &str) -> bool {
        any_matches(&self.0, text)
    }

    /// Whether this matches every text that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        // Read as text, a star in `other` can be matched only by a star.
        other.iter().all(|glob| self.matches(glob.as_str()))
    }
}

impl From<Vec<Glob>> for Globs {
    fn from(globs: Vec<Glob>) -> Self {
        Self(globs.into())
    }
}

/// Whether any of `globs` matches `text`.
pub fn any_matches(globs: &[Glob], text: &str) -> bool {
    globs.iter().any(|glob| glob.matches(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_star_is_special() {
        for (pattern, text, expected) in [
            ("*", "", true),
            ("openshift-*", "openshift-", true),
            ("openshift-*", "my-openshift-x", false),
            ("*Image", "sidecarImage", true),
            ("a*b*c*d", "a/c/b/c/d", true),
            ("a*b*c*d", "a/c/b/d", false),
            ("ab*ba", "aba", false),
            ("a**", "a", true),
            ("*aab", "aaab", true),
            ("*a", "ab", false),
            ("", "a", false),
            ("a?c", "abc", false),
            ("é*ü", "éxü", true),
        ] {
            assert_eq!(Glob::new(pattern).matches(text), expected, "{pattern} {text}");
        }
    }
}
