//! Patterns in which `*` stands for any run of characters, and nothing else is special.

#[derive(Clone, Debug, PartialEq)]
pub struct Glob(String);

impl Glob {
    pub fn new(pattern: impl Into<String>) -> Self {
        Self(pattern.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn matches(&self, text: &str) -> bool {
        let Some((prefix, rest)) = self.0.split_once('*') else {
            return self.0 == text;
        };
        let (middle, suffix) = rest.rsplit_once('*').unwrap_or(("", rest));
        let between = text.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
        between.is_some_and(|between| {
            let mut parts = middle.split('*').filter(|part| !part.is_empty());
            let after = |rest, part| str::split_once(rest, part).map(|(_, after)| after);
            parts.try_fold(between, after).is_some()
        })
    }
}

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
            ("a?c", "abc", false),
            ("é*ü", "éxü", true),
        ] {
            assert_eq!(Glob::new(pattern).matches(text), expected, "{pattern} {text}");
        }
    }
}
