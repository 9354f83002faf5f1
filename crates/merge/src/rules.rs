//! What the merge is told from outside: the user's settings, and the schema of the document.

use json::Json;

use crate::{
    formats::Format,
    meter::Meter,
    path::{self, METADATA, Path, Pattern, Step},
    schema::Schema,
    texts::Shelf,
};

/// Enough for a script in the YAML in a field's YAML. Each level parses all that lies below it again.
pub const TEXT_LEVELS: u8 = 3;

/// The user's settings for one document.
#[derive(Debug, Default)]
pub struct Policy {
    /// Paths that take the operator's value.
    pub follow: Vec<Pattern>,
    /// Paths at which an edit ends once the operator's value changes.
    pub until_upgrade: Vec<Pattern>,
    /// Values that hold on every write.
    pub pins: Vec<Pin>,
    /// The fields that tell the items of a list apart.
    pub list_keys: Vec<(Pattern, Vec<String>)>,
    /// The formats of texts.
    pub formats: Vec<(Pattern, Format)>,
}

/// A value that holds on every write.
#[derive(Debug)]
pub struct Pin {
    /// Where it holds.
    pub path: Path,
    /// What holds there.
    pub value: Json,
    /// Whether the path was typed with a bare `*`, which its author may take for a glob.
    pub has_star: bool,
}

/// How much of what lies at a path is guarded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// The value, with all that is in it.
    All,
    /// Some of what is in it.
    Part,
    /// None of it.
    Nothing,
}

/// All that a walk through one document goes by.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// The user's settings.
    pub policy: &'a Policy,
    /// The schema of the document, or of the text that the walk is in.
    pub schema: &'a Schema,
    /// Tells what is guarded.
    pub scope: &'a dyn Fn(&[Step]) -> Scope,
    /// How many more texts, one inside another, are opened.
    pub text_levels: u8,
    /// Counts the work.
    pub meter: &'a Meter,
    /// Holds the texts that have been read.
    pub shelf: &'a Shelf,
}

impl Rules<'_> {
    /// The rules for what lies in a text.
    pub fn in_text(&self) -> Self {
        let schema = self.schema.of_texts.unwrap_or(self.schema);
        Self { schema, text_levels: self.text_levels.saturating_sub(1), ..*self }
    }

    /// Whether `follow` covers `path`.
    pub fn is_followed(&self, path: &[Step]) -> bool {
        path::any_covers(&self.policy.follow, path)
    }

    /// Whether `follow` covers `path`, or could cover something below it.
    pub fn overlaps_follow(&self, path: &[Step]) -> bool {
        self.policy.follow.iter().any(|pattern| pattern.overlaps(path))
    }

    /// Whether an edit at `path` ends once the operator's value changes, unless it is a lasting one.
    pub fn is_hotfix(&self, path: &[Step]) -> bool {
        Schema::ends_in_any(path, self.schema.hotfixes)
            || path::any_covers(&self.policy.until_upgrade, path)
    }

    /// Whether a pin lies at `path` or above it.
    pub fn is_pinned(&self, path: &[Step]) -> bool {
        self.policy.pins.iter().any(|pin| pin.path.covers(path))
    }

    /// Whether a pin lies at `path`, above it or below it.
    pub fn overlaps_pin(&self, path: &Path) -> bool {
        self.policy.pins.iter().any(|pin| pin.path.overlaps(path))
    }

    /// The format that the settings give to the string at `path`. That of a text says nothing of
    /// the strings inside it.
    pub fn stated_format(&self, path: &[Step]) -> Option<Format> {
        if self.schema.is_text || path.first().is_some_and(|first| first == METADATA) {
            return None;
        }
        let matching = self.policy.formats.iter().filter(|(pattern, _)| pattern.covers(path));
        // Of two that are equally long, the one with fewer stars says more.
        let rank = |text: String| (text.len(), text.replace('*', "").len());
        let best = matching.max_by_key(|(pattern, _)| rank(pattern.to_string()));
        best.map(|(_, format)| *format)
    }

    /// The format of the string at `path`, by the settings or else by its name.
    pub fn format_of(&self, path: &[Step]) -> Format {
        if self.text_levels == 0 {
            return Format::Whole;
        }
        match self.stated_format(path) {
            Some(format) => format,
            None => Format::by_name(path.last().map_or("", |name| name.text())),
        }
    }
}
