//! What the merge is told from outside: the user's settings, and the schema of the document.

use json::Json;

use crate::{
    edits::Edit,
    formats::{Format, recognise},
    path::{self, Path, Pattern, Step},
    schema::Schema,
    work::Work,
};

/// Enough for a script in the YAML in a field's YAML. Each level parses all that lies below it again.
pub const TEXT_LEVELS: u8 = 3;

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
    pub formats: Vec<(Pattern, Format)>,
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
    /// How many texts, one inside another, are merged though no setting names their format.
    pub text_levels: u8,
    pub work: &'a Work,
}

impl Policy {
    pub fn format_of(&self, path: &[Step]) -> Format {
        let matching = self.formats.iter().filter(|(pattern, _)| pattern.covers(path));
        // Of two that are equally long, the one with fewer stars says more.
        let rank = |text: String| (text.len(), text.replace('*', "").len());
        match matching.max_by_key(|(pattern, _)| rank(pattern.to_string())) {
            Some((_, format)) => *format,
            None if path.last().is_some_and(|it| recognise::names_script(it.text())) => {
                Format::Script
            }
            None => Format::Unstated,
        }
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

    /// What an earlier release kept whole stays so, unless a setting names its format.
    pub fn for_edit(&self, edit: &Edit) -> Self {
        Self { text_levels: if edit.since.is_some() { 0 } else { self.text_levels }, ..*self }
    }

    /// The format of the key at `path`, if that is a key of a document that holds texts.
    pub fn format(&self, path: &[Step]) -> Option<Format> {
        match path {
            _ if !self.schema.holds_texts => None,
            [key] if self.work.is_unopened(key.text()) => Some(Format::Unopened),
            [_] => Some(self.policy.format_of(path)),
            _ => None,
        }
    }

    /// Whether an edit lies inside a key that this write cannot afford to open.
    pub fn is_out_of_reach(&self, path: &Path, edit: &Edit) -> bool {
        self.format(path.prefix(1)) == Some(Format::Unopened)
            && (path.depth() > 1 || edit.change.items().is_some())
    }

    /// The format of a string at any path. That of a key says nothing of the strings inside it.
    pub fn format_of_text(&self, path: &[Step]) -> Format {
        match self.schema.holds_texts {
            true => self.format(path).unwrap_or_else(|| Policy::default().format_of(path)),
            false => self.policy.format_of(path),
        }
    }

    /// Whether a key's text has changed in a way that no path inside it could name.
    pub fn is_one_change(&self, path: &[Step], old: Option<&Json>, new: Option<&Json>) -> bool {
        // A hotfix is often given a comment, and could never end as a part of the whole text.
        let names_hotfix = |it: &Pattern| matches!((it.globs(), path), ([key, _, ..], [name]) if *name == *key.as_str());
        self.format(path).zip(new).is_some_and(|(format, new)| format.is_one_change(old, new))
            && !self.policy.until_upgrade.iter().any(names_hotfix)
    }

    /// `value` as it stands at `path`: an embedded document where one belongs.
    pub fn embed(&self, path: &[Step], value: &Json) -> Json {
        self.format(path).map_or_else(|| value.clone(), |format| format.embed(value))
    }

    /// Whether `path` is a YAML key of `document`, or lies in one.
    pub fn is_in_yaml(&self, path: &Path, document: &Json) -> bool {
        let text = path.first().and_then(|key| document.get(key.text()));
        let format = self.format(path.prefix(1));
        format.map(|it| text.map_or(it, |text| it.syntax_of(text))) == Some(Format::Yaml)
    }
}
