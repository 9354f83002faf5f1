//! The kinds of document that a string can hold.

pub(crate) mod json_text;
pub mod lines;
pub mod recognise;
pub mod yaml;

use json::Json;

use self::{recognise::Named, yaml::Unread};

/// A document that is nested deeper counts whole.
pub const MAX_DEPTH: usize = 100;

/// How a text is merged. One that does not parse in its format is merged as lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// Neither the settings nor its name tell, so it is read as what it looks like.
    Unstated,
    /// By its fields, as JSON.
    Json,
    /// By its fields, as YAML.
    Yaml,
    /// By its lines and words.
    Lines,
    /// Not at all.
    Whole,
}

/// Why a text is not a document of its format. It quotes none of the text.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// It does not parse.
    Syntax {
        /// The parser's words.
        reason: String,
        /// From 1.
        line: usize,
        /// From 1.
        column: usize,
    },
    /// It is valid, and no longer has fields or items.
    NoMembers,
    /// Go's JSON parser fails on one.
    ByteOrderMark,
}

impl Format {
    /// What a text's name says of it. A `.conf` may hold JSON, and is never YAML.
    pub fn by_name(name: &str) -> Self {
        match recognise::by_name(name) {
            Named::Yaml => Self::Yaml,
            Named::Json | Named::Script | Named::Lines => Self::Json,
            Named::Unknown => Self::Unstated,
        }
    }

    /// Most strings show that they are no document before they are decoded.
    pub(crate) fn may_have_fields(self, string: &Json) -> bool {
        let has_lines = || string.cursor().text().contains('\\');
        string.is_string()
            && !string.is_bytes()
            && match self {
                Self::Unstated => json_text::may_be_json(string) || has_lines(),
                Self::Json => json_text::may_be_json(string),
                Self::Yaml => true,
                Self::Lines | Self::Whole => false,
            }
    }

    /// The object or list that `text` means.
    pub(crate) fn read(self, text: &str) -> Option<Json> {
        match self {
            Self::Json => json_text::read(text),
            Self::Yaml => yaml::read_or_empty(text).ok(),
            Self::Unstated => json_text::read(text).or_else(|| {
                let tree = recognise::may_be_yaml(text).then(|| yaml::read(text))?.ok()?;
                recognise::is_yaml(text, &tree).then_some(tree)
            }),
            Self::Lines | Self::Whole => None,
        }
    }

    /// Whether `text` is a valid document of this format, even one that is merged as lines.
    pub(crate) fn takes(self, text: &str) -> bool {
        self.fault(text).is_none()
    }

    /// What an edit from `old` to `new` breaks. A text that was broken before has nothing to break.
    pub fn broken(self, old: Option<&str>, new: &str) -> Option<Fault> {
        let gains_mark = json_text::has_mark(new) && !old.is_some_and(json_text::has_mark);
        let mark = (self == Self::Json && gains_mark).then_some(Fault::ByteOrderMark);
        let fault = self.fault(new).or(mark)?;
        match (old.map(|old| self.fault(old)), &fault) {
            (Some(None), _) => Some(fault),
            (_, Fault::NoMembers) => None,
            (None | Some(Some(Fault::NoMembers)), _) => Some(fault),
            _ => None,
        }
    }

    fn fault(self, text: &str) -> Option<Fault> {
        match self {
            Self::Json => json_text::fault(text),
            Self::Yaml => match yaml::read_or_empty(text).err()? {
                Unread::Invalid { reason, line, column } => {
                    Some(Fault::Syntax { reason, line, column })
                }
                Unread::NoCollection => Some(Fault::NoMembers),
                Unread::NeedsLines | Unread::PastLimits => None,
            },
            Self::Unstated | Self::Lines | Self::Whole => None,
        }
    }
}

/// Whether an opened text was read as JSON.
pub fn is_json(document: &Json) -> bool {
    json_text::is_source_of(document)
}
