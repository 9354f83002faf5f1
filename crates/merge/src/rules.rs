//! What the merge is told from outside: the user's settings, and the schema of the document.

use json::Json;

use crate::{
    formats::Format,
    glob::Glob,
    path::{self, Path, Pattern, Step},
    schema::Schema,
};

/// The user's settings for one document.
#[derive(Debug, Default)]
pub struct Policy {
    /// Paths at which no edit is recorded.
    pub follow: Vec<Pattern>,
    /// Paths at which an edit ends once the operator's value changes.
    pub until_upgrade: Vec<Pattern>,
    pub pins: Vec<Pin>,
    /// The fields that tell the items of a list apart.
    pub list_keys: Vec<(Pattern, Vec<String>)>,
    pub formats: Vec<(Glob, Format)>,
}

/// A value that holds on every write.
#[derive(Debug)]
pub struct Pin {
    pub path: Path,
    pub value: Json,
}

/// How much of what lies at a path is guarded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    All,
    Part,
    Nothing,
}

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub policy: &'a Policy,
    pub schema: &'a Schema,
    pub scope: &'a dyn Fn(&[Step]) -> Scope,
}

impl Policy {
    pub fn format_of(&self, name: &str) -> Format {
        let matching = self.formats.iter().filter(|(glob, _)| glob.matches(name));
        // Of two that are equally long, the one with fewer stars says more.
        let rank = |glob: &Glob| (glob.as_str().len(), glob.as_str().replace('*', "").len());
        matching.max_by_key(|(glob, _)| rank(glob)).map_or(Format::Unstated, |(_, format)| *format)
    }
}

impl Rules<'_> {
    pub fn is_followed(&self, path: &[Step]) -> bool {
        path::any_covers(&self.policy.follow, path)
    }

    pub fn is_until_upgrade(&self, path: &[Step]) -> bool {
        path::any_covers(&self.policy.until_upgrade, path)
    }

    pub fn is_pinned(&self, path: &[Step]) -> bool {
        self.policy.pins.iter().any(|pin| pin.path.covers(path))
    }

    /// Whether a pin lies at `path`, above it or below it.
    pub fn overlaps_pin(&self, path: &Path) -> bool {
        self.policy.pins.iter().any(|pin| pin.path.overlaps(path))
    }

    /// The format of the text at `path`, if one can be there.
    pub fn format(&self, path: &[Step]) -> Option<Format> {
        let [name] = path else { return None };
        self.schema.holds_texts.then(|| self.policy.format_of(name.text()))
    }

    /// `value` as it stands at `path`: an embedded document where one belongs.
    pub fn embed(&self, path: &[Step], value: &Json) -> Json {
        self.format(path).map_or_else(|| value.clone(), |format| format.embed(value))
    }

    /// Whether `path` is a YAML document, or lies in one.
    pub fn is_in_yaml(&self, path: &Path) -> bool {
        self.format(path.prefix(1)) == Some(Format::Yaml)
    }
}
