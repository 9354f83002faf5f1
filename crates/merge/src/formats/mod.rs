//! The kinds of document that a string can hold: `text → tree`, and `text + edited tree → text`.

mod json_text;
pub mod lines;
pub mod yaml;

use std::borrow::Cow;

use json::{Json, Reason, Syntax};

use self::yaml::Unread;

/// A document that is nested deeper counts whole.
pub const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// No format was given: a JSON object is merged, and all else counts whole.
    Unstated,
    Json,
    Yaml,
    Lines,
    Whole,
}

/// Why a text is not a document of its format. It quotes none of the text.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Syntax {
        reason: String,
        line: usize,
        column: usize,
    },
    /// It is valid, and no longer has fields or items.
    NoMembers,
    /// Go's JSON parser fails on one.
    ByteOrderMark,
}

impl Syntax for Format {
    fn read(&self, text: &str) -> Result<Json, Reason> {
        let content = match self {
            Self::Unstated => json_text::read(text, &['{']),
            Self::Json => json_text::read(text, &['{', '[']),
            Self::Yaml => return yaml::read(text).map_err(|unread| Box::new(unread) as Reason),
            Self::Lines | Self::Whole => None,
        };
        content.ok_or(Box::new(()))
    }

    fn is_same_text(&self, a: &str, b: &str) -> bool {
        matches!(self, Self::Yaml | Self::Lines) && lines::is_same(a, b)
    }
}

impl Format {
    pub fn embed(self, string: &Json) -> Json {
        string.embed(match self {
            Self::Unstated => &Self::Unstated,
            Self::Json => &Self::Json,
            Self::Yaml => &Self::Yaml,
            Self::Lines => &Self::Lines,
            Self::Whole => &Self::Whole,
        })
    }

    /// `document` with its edits written into its text, or `None` if that would mean something
    /// else. Values that came from `donor` are spelled as they are there.
    pub fn close(self, document: &Json, donor: Option<&Json>) -> Option<Json> {
        let Some(edited) = document.edited_content() else { return Some(document.clone()) };
        let text = document.as_str()?;
        let text = if self == Self::Yaml {
            let donor = donor.and_then(|donor| donor.as_str().zip(donor.original_content()));
            let donor = donor.as_ref().map(|(text, content)| (&**text, *content));
            yaml::write(&text, document.original_content()?, edited, donor)?
        } else {
            json_text::write(&text, edited)
        };
        Some(self.embed(&Json::string(&text)))
    }

    /// Whether `stored` can stand for `document`, so that a repeated write changes no byte. The
    /// comments and layout of YAML and text are the operator's to change.
    pub fn is_respelling(self, document: &Json, stored: &Json) -> bool {
        matches!(self, Self::Unstated | Self::Json)
            && document == stored
            && json_text::has_mark(document) == json_text::has_mark(stored)
    }

    /// What an edit from `old` to `new` breaks. A text that was broken before has nothing to break.
    pub fn broken(self, old: Option<&Json>, new: &Json) -> Option<Fault> {
        let is_whole = |old: &Json| self.fault(old).is_none();
        let gains_mark = json_text::has_mark(new) && !old.is_some_and(json_text::has_mark);
        let mark = (self != Self::Yaml && gains_mark).then_some(Fault::ByteOrderMark);
        match self {
            Self::Lines | Self::Whole => None,
            Self::Unstated if old.is_none() => None,
            _ => self.fault(new).or(mark).filter(|fault| match fault {
                Fault::NoMembers => old.is_some_and(is_whole),
                _ => old.is_none_or(|old| {
                    is_whole(old)
                        || (self != Self::Unstated && self.fault(old) == Some(Fault::NoMembers))
                }),
            }),
        }
    }

    /// Whether these versions of one document are merged line by line.
    pub fn merges_by_line(self, versions: &[&Json]) -> bool {
        let needs_lines =
            |version: &&Json| matches!(yaml_unread(version), Some(Unread::NeedsLines));
        // YAML that was shipped empty has no fields to compare the editor's with.
        let was_blank = || matches!(versions, [base, _, ..] if is_blank_yaml(base));
        versions.iter().all(|version| is_text(version))
            && (self == Self::Lines
                || (self == Self::Yaml && (versions.iter().any(needs_lines) || was_blank())))
    }

    /// Whether a text that would be merged if it were smaller counts whole.
    pub fn is_past_limits(self, document: &Json) -> bool {
        if !is_text(document) || document.is_container() {
            return false;
        }
        match self {
            Self::Unstated | Self::Json => self.fault(document).is_none(),
            Self::Yaml if matches!(yaml_unread(document), Some(Unread::PastLimits)) => true,
            Self::Yaml | Self::Lines => !lines::is_within_limits(&text_of(document)),
            Self::Whole => false,
        }
    }

    pub(crate) fn fault(self, document: &Json) -> Option<Fault> {
        if document.is_container() {
            return None;
        }
        if !is_text(document) {
            return Some(Fault::NoMembers);
        }
        match self {
            Self::Unstated => json_text::fault(&text_of(document), &['{']),
            Self::Json => json_text::fault(&text_of(document), &['{', '[']),
            Self::Yaml => match yaml_unread(document)? {
                Unread::Invalid { reason, line, column } => {
                    Some(Fault::Syntax { reason, line, column })
                }
                Unread::NoCollection if !is_blank_yaml(document) => Some(Fault::NoMembers),
                _ => None,
            },
            Self::Lines | Self::Whole => None,
        }
    }
}

/// Tells without decoding the string, which is costly where lines are short.
fn is_text(value: &Json) -> bool {
    value.is_string() && !value.is_bytes()
}

fn text_of(document: &Json) -> Cow<'_, str> {
    document.as_str().unwrap_or_default()
}

fn yaml_unread(document: &Json) -> Option<Unread> {
    document.why_unread().cloned()
}

/// It has nothing but comments.
fn is_blank_yaml(document: &Json) -> bool {
    let is_blank = |line: &str| line.trim_start().chars().next().is_none_or(|first| first == '#');
    yaml_unread(document) == Some(Unread::NoCollection)
        && text_of(document).trim_start_matches('\u{feff}').lines().all(is_blank)
}
