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
        let (mut pattern, mut text) = (self.0.as_bytes(), text.as_bytes());
        while let ([wanted, more @ ..], [found, rest @ ..]) = (pattern, text)
            && stands_for(*wanted, *found)
        {
            (pattern, text) = (more, rest);
        }
        while let ([more @ .., wanted], [rest @ .., found]) = (pattern, text)
            && more.first() == Some(&b'*')
            && stands_for(*wanted, *found)
        {
            (pattern, text) = (more, rest);
        }
        match pattern {
            [] => text.is_empty(),
            [b'*'] => true,
            [b'*', middle @ .., b'*'] => has_in_order(text, middle),
            _ => false,
        }
    }
}

fn stands_for(wanted: u8, found: u8) -> bool {
    match found {
        b'*' => char::from(wanted) == LITERAL_STAR,
        _ => wanted == found,
    }
}

/// Whether `text` has each of the parts between the stars, one after the other. To try again at each
/// letter would take the product of their lengths.
fn has_in_order(text: &[u8], parts: &[u8]) -> bool {
    let (text, parts) = (String::from_utf8_lossy(text), String::from_utf8_lossy(parts));
    let mut parts = parts.split('*').map(|part| part.replace(LITERAL_STAR, "*"));
    parts.try_fold(&*text, |rest, part| Some(rest.split_once(&part)?.1)).is_some()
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
            ("a\u{1e}*\u{1e}b*", "a*x*b", true),
            ("a\u{1e}", "ab", false),
            ("a*", "a*b", true),
        ] {
            assert_eq!(Glob::new(pattern).matches(text), expected, "{pattern} {text}");
        }
    }
}
