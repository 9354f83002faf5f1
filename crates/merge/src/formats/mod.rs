//! The kinds of document that a string can hold: `text → tree`, and `text + edited tree → text`.

mod json_text;
pub mod lines;
pub mod recognise;
pub mod yaml;

use std::borrow::Cow;

use json::{Json, Reason, Syntax};

pub(crate) use self::json_text::may_be_json;
use self::yaml::Unread;

/// A document that is nested deeper counts whole.
pub const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// No format was given, so each text is read as what it looks like.
    Unstated,
    /// No format was given, and the name is a script's, which may happen to parse as YAML.
    Script,
    Json,
    Yaml,
    Lines,
    Whole,
    /// The write has more texts to open than it can afford, and this one is left over.
    Unopened,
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
        self.read_with(text, &|| match yaml::read(text) {
            Ok(tree) if yaml::is_documents(&tree) => Err(Unread::NeedsLines),
            reading => reading,
        })
    }

    fn is_same_text(&self, a: &str, b: &str) -> bool {
        match self {
            Self::Yaml | Self::Lines => lines::is_same(a, b),
            Self::Unstated | Self::Script => lines::is_same(a, b) && recognise::is_made_of_lines(a),
            Self::Json | Self::Whole | Self::Unopened => false,
        }
    }

    /// Nobody has said that a recognised text is YAML, and `#cloud-config` is no mere comment.
    fn is_written_alike(&self, a: &Json, b: &Json) -> bool {
        *self != Self::Unstated || {
            let syntax = self.syntax_of(a);
            syntax == self.syntax_of(b) && syntax.has_same_comments(a, b)
        }
    }
}

impl Format {
    /// Its name in the settings, or none for one that they cannot give.
    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Yaml => "yaml",
            Self::Lines => "lines",
            Self::Whole => "whole",
            Self::Unstated | Self::Script | Self::Unopened => "",
        }
    }

    fn read_with(
        self,
        text: &str,
        as_yaml: &dyn Fn() -> Result<Json, Unread>,
    ) -> Result<Json, Reason> {
        let as_yaml = || as_yaml().map_err(|unread| Box::new(unread) as Reason);
        match self.may_be(Self::Json).then(|| json_text::read(text, &['{', '['])).flatten() {
            Some(content) => Ok(content),
            None if self == Self::Yaml => as_yaml(),
            None if self == Self::Unstated && recognise::may_be_yaml(text) => as_yaml(),
            None => Err(Box::new(())),
        }
    }

    pub fn embed(self, string: &Json) -> Json {
        string.embed(match self {
            Self::Unstated => &Self::Unstated,
            Self::Script => &Self::Script,
            Self::Json => &Self::Json,
            Self::Yaml => &Self::Yaml,
            Self::Lines => &Self::Lines,
            Self::Whole => &Self::Whole,
            Self::Unopened => &Self::Unopened,
        })
    }

    /// `document` with its edits written into its text, or `None` if that would mean something
    /// else. Values that came from `donor` are spelled as they are there.
    pub fn close(self, document: &Json, donor: Option<&Json>) -> Option<Json> {
        let Some(edited) = document.edited_content() else { return Some(document.clone()) };
        self.rewrite(document, edited, donor)
    }

    /// The text of `document`, changed no more than it takes to mean `content`.
    pub(crate) fn rewrite(
        self,
        document: &Json,
        content: &Json,
        donor: Option<&Json>,
    ) -> Option<Json> {
        let (text, original) = (document.as_str()?, document.original_content()?);
        if content.has_origin_of(original) && !content.is_edited() {
            return Some(self.embed(document));
        }
        // A key that is rebuilt from the record starts empty, and only its values tell its syntax.
        let is_rebuilt_yaml =
            || text == "{}" && self == Self::Unstated && yaml::may_be_reencoded(content);
        if self.syntax_of(document) != Self::Yaml && !is_rebuilt_yaml() {
            return Some(self.embed(&Json::string(&json_text::write(&text, content))));
        }
        let donor = donor.filter(|donor| self.syntax_of(donor) == Self::Yaml);
        let donor = donor.and_then(|donor| donor.as_str().zip(donor.original_content()));
        let donor = donor.as_ref().map(|(text, content)| (&**text, *content));
        let (text, meaning) = yaml::write(&text, original, content, donor)?;
        let written = self.embed(&Json::string(&text));
        written.set_reading(self.read_with(&text, &|| Ok(meaning.clone())));
        Some(written)
    }

    /// The format that `document` has been read in.
    pub fn syntax_of(self, document: &Json) -> Self {
        match self {
            Self::Unstated if self.is_json(document) => Self::Json,
            Self::Unstated if document.is_container() => Self::Yaml,
            Self::Unstated | Self::Script => Self::Lines,
            stated => stated,
        }
    }

    /// Tells without parsing any YAML.
    pub fn is_json(self, document: &Json) -> bool {
        self.may_be(Self::Json) && json_text::is_source_of(document)
    }

    /// Whether no setting has given it.
    pub fn is_recognised(self) -> bool {
        matches!(self, Self::Unstated | Self::Script)
    }

    pub(crate) fn may_be(self, syntax: Self) -> bool {
        self == syntax || self == Self::Unstated
    }

    pub(crate) fn has_same_comments(self, a: &Json, b: &Json) -> bool {
        self != Self::Yaml || yaml::has_same_comments(&text_of(a), &text_of(b))
    }

    /// Whether an edit from `old` to `new` changes something that no path inside could name.
    pub(crate) fn is_one_change(self, old: Option<&Json>, new: &Json) -> bool {
        self == Self::Unstated
            && new.is_container()
            && match old {
                Some(old) => old.is_container() && !self.is_written_alike(old, new),
                None => !self.syntax_of(new).has_same_comments(&Json::string(""), new),
            }
    }

    /// Whether `stored` can stand for `document`, so that a repeated write changes no byte. The
    /// comments and layout of YAML and text are the operator's to change.
    pub fn is_respelling(self, document: &Json, stored: &Json) -> bool {
        self.is_json(document)
            && document == stored
            && json_text::has_mark(document) == json_text::has_mark(stored)
    }

    /// What an edit from `old` to `new` breaks. A text that was broken before has nothing to break.
    pub fn broken(self, old: Option<&Json>, new: &Json) -> Option<Fault> {
        let is_whole = |old: &Json| self.fault(old).is_none();
        let gains_mark = json_text::has_mark(new) && !old.is_some_and(json_text::has_mark);
        let mark = (self != Self::Yaml && gains_mark).then_some(Fault::ByteOrderMark);
        match self {
            Self::Script | Self::Lines | Self::Whole | Self::Unopened => None,
            Self::Unstated if !old.is_some_and(is_whole) => None,
            _ => self.fault(new).or(mark).filter(|fault| match fault {
                Fault::NoMembers => old.is_some_and(is_whole),
                _ => old.is_none_or(|old| matches!(self.fault(old), None | Some(Fault::NoMembers))),
            }),
        }
    }

    /// Whether a text that would be merged if it were smaller counts whole.
    pub fn is_past_limits(self, document: &Json) -> bool {
        let is_too_large = || match self {
            Self::Unstated | Self::Json if self.fault(document).is_none() => true,
            Self::Yaml if matches!(yaml_unread(document), Some(Unread::PastLimits)) => true,
            Self::Json | Self::Whole | Self::Unopened => false,
            Self::Unstated | Self::Script if !recognise::is_made_of_lines(&text_of(document)) => {
                false
            }
            _ => !lines::is_within_limits(&text_of(document)),
        };
        is_text(document) && is_too_large() && !document.is_container()
    }

    /// Where no format is stated, only a JSON object has none.
    fn fault(self, document: &Json) -> Option<Fault> {
        let is_read = match self {
            Self::Unstated => self.is_json(document) && document.is_object(),
            _ => document.is_container(),
        };
        if is_read {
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
            Self::Script | Self::Lines | Self::Whole | Self::Unopened => None,
        }
    }
}

/// Whether `document` is valid in the format that it was embedded in.
pub(crate) fn parses(document: &Json) -> bool {
    document.is_container() || yaml_unread(document) == Some(Unread::NeedsLines)
}

/// Whether YAML has lines that no paths can name: it has anchors, say, or does not parse.
pub fn needs_lines(document: &Json) -> bool {
    match yaml_unread(document) {
        Some(Unread::NeedsLines | Unread::Invalid { .. }) => true,
        // A no-break space after each colon makes one scalar of a mapping.
        Some(Unread::NoCollection) => {
            !is_blank_yaml(document) && recognise::is_made_of_lines(&text_of(document))
        }
        Some(Unread::PastLimits) | None => false,
    }
}

/// Tells without decoding the string, which is costly where lines are short.
pub(crate) fn is_text(value: &Json) -> bool {
    value.is_string() && !value.is_bytes()
}

fn text_of(document: &Json) -> Cow<'_, str> {
    document.as_str().unwrap_or_default()
}

fn yaml_unread(document: &Json) -> Option<Unread> {
    document.why_unread().cloned()
}

/// It has nothing but comments.
pub(crate) fn is_blank_yaml(document: &Json) -> bool {
    let is_blank = |line: &str| line.trim_start().chars().next().is_none_or(|first| first == '#');
    yaml_unread(document) == Some(Unread::NoCollection)
        && text_of(document).trim_start_matches('\u{feff}').lines().all(is_blank)
}
