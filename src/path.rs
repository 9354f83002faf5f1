//! `/logger/caBundle`: JSON Pointers whose first token is a ConfigMap key.

use std::fmt;

use arcstr::Substr;

use crate::{glob::Glob, json::MAX_DEPTH};

/// The key, and one token for each level of its value.
const MAX_TOKENS: usize = MAX_DEPTH + 1;

/// Ordered token by token, so that everything below a path follows it directly.
/// The path without tokens is all of a ConfigMap's data.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Vec<Substr>);

/// A path whose tokens are globs. It covers what it matches and all below that.
#[derive(Clone, Debug, PartialEq)]
pub struct PathPattern(Vec<Glob>);

#[derive(Debug, PartialEq)]
pub enum PathError {
    NoKey,
    BadEscape,
    TooDeep,
}

impl fmt::Display for PathError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoKey => {
                formatter.write_str("names no key; start with one, as in logger/caBundle")
            }
            Self::BadEscape => formatter.write_str("has a stray ~; write ~0 for ~ and ~1 for /"),
            Self::TooDeep => write!(formatter, "has more than {MAX_TOKENS} parts; name a parent"),
        }
    }
}

impl Path {
    pub fn parse(text: &str) -> Result<Self, PathError> {
        tokens(text, Substr::from).map(Self)
    }

    pub fn from_tokens(tokens: &[Substr]) -> Self {
        Self(tokens.to_vec())
    }

    pub fn tokens(&self) -> &[Substr] {
        &self.0
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// The first `depth` tokens.
    pub fn ancestor(&self, depth: usize) -> Self {
        Self(self.0.iter().take(depth).cloned().collect())
    }

    pub fn parent(&self) -> Self {
        self.ancestor(self.depth().saturating_sub(1))
    }

    /// Whether `other` is this path or lies below it.
    pub fn covers(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.covers(other) || other.covers(self)
    }

    /// The path as people read it, where the empty pointer would be invisible.
    pub fn describe(&self) -> String {
        match self.depth() {
            0 => "all data".to_owned(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write_tokens(formatter, self.0.iter().map(Substr::as_str))
    }
}

impl PathPattern {
    pub fn parse(text: &str) -> Result<Self, PathError> {
        tokens(text, Glob::new).map(Self)
    }

    pub fn globs(&self) -> &[Glob] {
        &self.0
    }

    pub fn is_everything(&self) -> bool {
        matches!(self.globs(), [only] if only.as_str() == "*")
    }

    pub fn covers(&self, path: &[Substr]) -> bool {
        self.is_everything() || (self.0.len() <= path.len() && self.overlaps(path))
    }

    /// Whether the pattern covers `path`, or could match something below it.
    pub fn overlaps(&self, path: &[Substr]) -> bool {
        self.0.iter().zip(path).all(|(glob, token)| glob.matches(token))
    }
}

impl fmt::Display for PathPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write_tokens(formatter, self.0.iter().map(Glob::as_str))
    }
}

pub fn any_covers(patterns: &[PathPattern], path: &[Substr]) -> bool {
    patterns.iter().any(|pattern| pattern.covers(path))
}

fn tokens<T>(text: &str, token: fn(String) -> T) -> Result<Vec<T>, PathError> {
    let text = text.strip_prefix('/').unwrap_or(text);
    if text.is_empty() || text.starts_with('/') {
        return Err(PathError::NoKey);
    }
    let mut tokens = Vec::new();
    for escaped in text.split('/') {
        if tokens.len() == MAX_TOKENS {
            return Err(PathError::TooDeep);
        }
        tokens.push(token(unescape(escaped)?));
    }
    Ok(tokens)
}

fn unescape(escaped: &str) -> Result<String, PathError> {
    let mut parts = escaped.split('~');
    let mut token = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (character, rest) = match part.split_at_checked(1) {
            Some(("0", rest)) => ('~', rest),
            Some(("1", rest)) => ('/', rest),
            _ => return Err(PathError::BadEscape),
        };
        token.push(character);
        token.push_str(rest);
    }
    Ok(token)
}

fn write_tokens<'a>(
    formatter: &mut fmt::Formatter,
    tokens: impl Iterator<Item = &'a str>,
) -> fmt::Result {
    for token in tokens {
        formatter.write_str("/")?;
        if token.contains(['~', '/']) {
            formatter.write_str(&token.replace('~', "~0").replace('/', "~1"))?;
        } else {
            formatter.write_str(token)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accepts_pointers_with_or_without_the_leading_slash() {
        let path = Path::parse("config.json/a~1b/~01/").unwrap();
        assert_eq!(path.tokens(), ["config.json", "a/b", "~1", ""]);
        assert_eq!(path.to_string(), "/config.json/a~1b/~01/");
        assert_eq!(Path::parse(&path.to_string()).unwrap(), path);
    }

    #[test]
    fn rejects_what_is_no_pointer() {
        assert_eq!(Path::parse("/"), Err(PathError::NoKey));
        assert_eq!(Path::parse("//a"), Err(PathError::NoKey));
        assert_eq!(Path::parse("a/b~"), Err(PathError::BadEscape));
        assert_eq!(Path::parse("a/~é"), Err(PathError::BadEscape));
        assert_eq!(Path::parse(&"/a".repeat(102)), Err(PathError::TooDeep));
    }

    #[test]
    fn a_pattern_covers_what_is_below_it_and_not_what_is_above() {
        let pattern = PathPattern::parse("*/image").unwrap();
        let covers = |path| pattern.covers(Path::parse(path).unwrap().tokens());
        assert!(covers("logger/image") && covers("logger/image/tag"));
        assert!(!covers("logger") && !covers("explainers/art/image"));
    }
}
