//! The text of a record, in parts that can be left out one by one to make it fit.

use json::{Json, quote};

use super::text_diff;
use crate::{
    formats::Format,
    overrides::{Doubt, Held, Override, Standing, Wanted},
    path::Path,
    rules::Rules,
    walker::Walker,
};

/// A larger value is recorded by path alone: every request for the object carries the record twice.
const MAX_VALUE_BYTES: usize = 32 * 1024;

/// `{required wanted operators author}`. Each part is a run of `,"name":value`.
#[derive(Clone, Default)]
pub struct Entry {
    pub path: Path,
    pub pointer: String,
    own: Option<usize>,
    /// The path, and what the stored document cannot tell: a removal, and whose a part is.
    pub required: String,
    /// Empty for an entry that is a path alone.
    pub wanted: String,
    pub operators: String,
    pub author: String,
}

impl Entry {
    fn bare(path: Path) -> Self {
        let pointer = path.pointer();
        Self {
            required: ["{\"path\":", &quote(&pointer)].concat(),
            pointer,
            path,
            ..Self::default()
        }
    }

    /// The entry that takes the place of `below`, whose paths share their first `depth` tokens.
    pub fn in_place_of(below: &[Self], depth: usize) -> Self {
        let Some(last) = below.last() else { return Self::bare(Path::default()) };
        let mut entry =
            Self { author: last.author.clone(), ..Self::bare(last.path.ancestor(depth)) };
        // An item that is nobody's would leave with the operator's next write.
        let is_in_item = entry.pointer.contains('=');
        entry.set_own(
            below
                .iter()
                .filter_map(|entry| entry.own)
                .min()
                .filter(|&own| own <= depth && is_in_item),
        );
        entry
    }

    pub fn new(rules: &Rules, path: &Path, source: &Override, document: &mut Walker) -> Self {
        let mut entry = Self::bare(path.clone());
        flag(&mut entry.required, "removed", source.wanted == Wanted::Removed);
        entry.set_own(source.own);
        flag(&mut entry.required, "dormant", source.standing == Standing::Dormant);
        flag(&mut entry.required, "conflict", source.standing == Standing::Conflict);
        // Beside the operator's value it would change that part's size, and so what fits next time.
        flag(&mut entry.author, "moved", source.has_moved);
        for (name, text) in [("by", &source.author.by), ("at", &source.author.at)] {
            text.iter().for_each(|text| field(&mut entry.author, name, &quote(text)));
        }

        entry.wanted = wanted(path, &source.wanted).unwrap_or_default();
        let is_whole = !entry.wanted.is_empty()
            || source.wanted == Wanted::Removed
            || rules.shape.is_kept_by_path(path.tokens());
        let operators = match source.operators.held() {
            Some(Held::Value(theirs)) => value(path, "operatorValue", "operatorBinary", theirs),
            Some(&Held::Absent { depth }) => {
                Some(format!(",\"operatorLacks\":{}", quote(&path.ancestor(depth).pointer())))
            }
            None => None,
        };
        entry.operators = operators.filter(|_| is_whole).unwrap_or_default();
        if entry.operators.is_empty()
            && let Some(diff) = operators_diff(rules, path, source, document)
        {
            entry.wanted.clear();
            field(&mut entry.operators, "operatorDiff", &diff);
        }
        if !entry.operators.is_empty() {
            describe_operators(&mut entry.operators, source);
        }
        entry
    }

    fn set_own(&mut self, own: Option<usize>) {
        self.own = own;
        if let Some(own) = own {
            field(&mut self.required, "own", &quote(&self.path.ancestor(own).pointer()));
        }
    }

    pub fn write(&self, text: &mut String) {
        text.extend([&self.required, &self.wanted, &self.operators, &self.author, "}"]);
    }
}

fn wanted(path: &Path, wanted: &Wanted) -> Option<String> {
    let edit = match wanted {
        Wanted::Stored | Wanted::Removed => return None,
        Wanted::Value(kept) => return value(path, "value", "binary", kept),
        Wanted::Items(edit) => edit,
    };
    let mut text = String::new();
    if !edit.added.is_empty() || edit.removed.is_empty() {
        text += &value(path, "addedItems", "", &Json::list(edit.added.clone()))?;
    }
    if !edit.removed.is_empty() {
        text += &value(path, "removedItems", "", &Json::list(edit.removed.clone()))?;
    }
    flag(&mut text, "flags", edit.repeated_flags.is_some());
    if let Some(names) = edit.repeated_flags.as_ref().filter(|names| !names.is_empty()) {
        field(
            &mut text,
            "repeatedFlags",
            &Json::list(names.iter().map(|name| Json::string(name))).text(),
        );
    }
    flag(&mut text, "adopted", edit.is_adopted);
    Some(text)
}

/// A text that is to be merged needs the operator's version however large it is.
fn operators_diff(
    rules: &Rules,
    path: &Path,
    source: &Override,
    document: &mut Walker,
) -> Option<String> {
    let is_merged =
        matches!(rules.shape.format(path.tokens())?, Format::Lines | Format::Yaml | Format::Json);
    let theirs = source.operators.value().filter(|_| is_merged)?;
    let stored = document.get(path.tokens())?;
    let is_shown =
        source.wanted == Wanted::Stored || source.wanted == Wanted::Value(stored.clone());
    is_shown.then(|| text_diff::write(&stored.as_str()?, &theirs.as_str()?))?
}

fn describe_operators(text: &mut String, source: &Override) {
    if let Some(index) = source.position {
        field(text, "operatorIndex", &index.to_string());
    }
    match source.operators.doubt() {
        Some(Doubt::Assumed) => field(text, "inferred", "\"assumed\""),
        Some(Doubt::Carried) => field(text, "inferred", "\"carried\""),
        Some(Doubt::Both) => field(text, "inferred", "\"both\""),
        None => {}
    }
}

fn value(path: &Path, name: &str, binary_flag: &str, value: &Json) -> Option<String> {
    let mut text = (path.depth() > 0 && value.text().len() <= MAX_VALUE_BYTES).then(String::new)?;
    field(&mut text, name, &value.compact());
    flag(&mut text, binary_flag, value.is_bytes());
    Some(text)
}

pub fn field(text: &mut String, name: &str, json: &str) {
    text.extend([",\"", name, "\":", json]);
}

fn flag(text: &mut String, name: &str, is_set: bool) {
    if is_set {
        field(text, name, "true");
    }
}
