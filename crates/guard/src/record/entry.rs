//! The text of one entry, in parts that can be left out one by one to make a record fit.

use json::{Json, quote};
use merge::{
    Cause, Change, Edit, Held, Rules, Walker,
    formats::Format,
    path::{Path, Step},
};

use super::text_diff;

/// A larger value is recorded by path alone: every request for the object carries the record twice.
pub const MAX_VALUE_BYTES: usize = 32 * 1024;

/// `{required change operators author base}`. Each part is a run of `,"name":value`.
#[derive(Clone, Default)]
pub struct Entry {
    pub path: Path,
    pub pointer: String,
    own: Option<usize>,
    /// The path, and what the stored document cannot tell: a removal, and whose a part is.
    pub required: String,
    /// Empty for an entry that is a path alone.
    pub change: String,
    pub operators: String,
    pub author: String,
    /// The edit as it was before its conflict.
    pub base: String,
    /// Whether `operators` is a difference from the stored text, which then needs no `change`.
    pub is_difference: bool,
}

impl Entry {
    fn bare(path: Path, own: Option<usize>) -> Self {
        let pointer = path.pointer();
        let mut required = ["{\"path\":", &quote(&pointer)].concat();
        let fields = path.iter().zip(0..).filter(|(step, _)| step.reads_as_item());
        let fields: Vec<Json> =
            fields.map(|(_, index)| Json::from_valid(usize::to_string(&index))).collect();
        (!fields.is_empty())
            .then(|| field(&mut required, "fieldSteps", &Json::list(fields).compact()));
        own.inspect(|&own| field(&mut required, "own", &quote(&path.ancestor(own).pointer())));
        Self { path, pointer, own, required, ..Self::default() }
    }

    /// The entry that takes the place of `below`, whose paths share their first `depth` steps.
    pub fn in_place_of(below: &[Self], depth: usize) -> Self {
        let Some(last) = below.last() else { return Self::bare(Path::default(), None) };
        // An item that is nobody's would leave with the operator's next write.
        let is_in_item = last.path.prefix(depth).iter().any(Step::is_item);
        let own = below
            .iter()
            .filter_map(|entry| entry.own)
            .min()
            .filter(|&own| own <= depth && is_in_item);
        Self { author: last.author.clone(), ..Self::bare(last.path.ancestor(depth), own) }
    }

    /// It has no value of more than `max_bytes`.
    pub fn new(
        rules: &Rules,
        path: &Path,
        edit: &Edit,
        document: &mut Walker,
        max_bytes: usize,
    ) -> Self {
        let (mut entry, author) = (Self::bare(path.clone(), edit.own), &edit.author);
        flag(&mut entry.required, "removed", edit.change == Change::Removed);
        flag(&mut entry.required, "dormant", edit.flags.is_dormant);
        flag(&mut entry.required, "conflict", edit.flags.has_conflict);
        flag(&mut entry.required, "shortText", edit.is_short_text);
        edit.since.inspect(|since| field(&mut entry.required, "since", &since.to_string()));
        // Beside the operator's value it would change that part's size, and so what fits next time.
        flag(&mut entry.author, "moved", edit.flags.has_moved);
        for (name, text) in [
            ("by", &author.by),
            ("at", &author.at),
            ("appliedAs", &author.applied_as),
            ("reason", &author.reason),
        ] {
            text.iter().for_each(|text| field(&mut entry.author, name, &quote(text)));
        }

        entry.change = change(path, &edit.change, max_bytes).unwrap_or_default();
        let is_whole = !entry.change.is_empty()
            || edit.change == Change::Removed
            || rules.schema.is_kept_by_path(path);
        let operators = edit.operators.held.as_ref().and_then(|held| match held {
            Held::Value(theirs) => {
                value(path, "operatorValue", "operatorBinary", theirs, max_bytes)
            }
            Held::Absent { depth } => {
                Some([",\"operatorLacks\":", &quote(&path.ancestor(*depth).pointer())].concat())
            }
        });
        entry.operators = operators.filter(|_| is_whole).unwrap_or_default();
        if entry.operators.is_empty()
            && let Some(diff) = operators_diff(rules, path, edit, document)
        {
            (entry.change, entry.is_difference) = (String::new(), true);
            field(&mut entry.operators, "operatorDiff", &diff);
        }
        if !entry.operators.is_empty() {
            edit.position
                .inspect(|index| field(&mut entry.operators, "operatorIndex", &index.to_string()));
            match (edit.operators.doubt.is_assumed, edit.operators.doubt.is_carried) {
                (true, false) => field(&mut entry.operators, "inferred", "\"assumed\""),
                (false, true) => field(&mut entry.operators, "inferred", "\"carried\""),
                (true, true) => field(&mut entry.operators, "inferred", "\"both\""),
                (false, false) => {}
            }
        }
        match &edit.cause {
            Some(Cause::HeldBack(digest)) => field(&mut entry.required, "heldBack", &digest.text()),
            Some(Cause::Base(base)) => {
                let earlier = Edit::new(base.0.clone(), base.1.clone(), Default::default());
                let Self { change, operators, .. } =
                    Self::new(rules, path, &earlier, document, max_bytes);
                if let Some(change) = change.strip_prefix(',').filter(|_| !operators.is_empty()) {
                    field(
                        &mut entry.base,
                        "conflictBase",
                        &["{", change, &operators, "}"].concat(),
                    );
                }
            }
            None => {}
        }
        entry
    }

    pub fn len(&self) -> usize {
        self.parts().iter().map(|part| part.len()).sum()
    }

    fn parts(&self) -> [&str; 6] {
        [&self.required, &self.change, &self.operators, &self.author, &self.base, "}"]
    }

    pub fn list(entries: &[Self]) -> String {
        ["[", &Vec::from_iter(entries.iter().map(|it| it.parts().concat())).join(","), "]"].concat()
    }
}

/// Whether the edits of a list's items are too large for an entry, which would keep the list whole.
pub fn is_oversized(path: &Path, edit: &Edit) -> bool {
    edit.change.items().is_some() && change(path, &edit.change, MAX_VALUE_BYTES).is_none()
}

fn change(path: &Path, change: &Change, max_bytes: usize) -> Option<String> {
    let items = match change {
        Change::Stored | Change::Removed => return None,
        Change::Value(kept) => return value(path, "value", "binary", kept, max_bytes),
        Change::Items(items) => items,
    };
    let (mut text, changed) =
        (String::new(), Vec::from_iter(items.changed.iter().cloned().map(Json::list)));
    let lists = [
        ("addedItems", &items.added),
        ("removedItems", &items.removed),
        ("changedItems", &changed),
        ("movedItems", &items.moved),
    ];
    for (name, list) in lists {
        if !list.is_empty() || (items.is_empty() && text.is_empty()) {
            text += &value(path, name, "", &Json::list(list.clone()), max_bytes)?;
        }
    }
    flag(&mut text, "flags", items.are_arguments);
    flag(&mut text, "adopted", items.is_adopted);
    text.extend(
        items
            .made_for
            .clone()
            .and_then(|lists| value(path, "madeFor", "", &Json::list(lists), max_bytes)),
    );
    Some(text)
}

/// A text that is to be merged needs the operator's version however large it is.
fn operators_diff(
    rules: &Rules,
    path: &Path,
    edit: &Edit,
    document: &mut Walker,
) -> Option<String> {
    let (theirs, stored) =
        (edit.operators.value().filter(|it| it.is_string())?, document.get(path)?);
    let is_merged = matches!(rules.format(path), Some(Format::Lines | Format::Yaml | Format::Json))
        || merge::is_merged_as_text(rules, path, edit, &stored);
    let is_shown = edit.change == Change::Stored || edit.change == Change::Value(stored.clone());
    (is_merged && is_shown)
        .then(|| text_diff::write(&stored, theirs, rules.format_of_text(path)))?
}

fn value(
    path: &Path,
    name: &str,
    binary_flag: &str,
    value: &Json,
    max_bytes: usize,
) -> Option<String> {
    // Indentation can be most of a value, and is not recorded.
    let compact = (path.depth() > 0 && value.text().len() <= max_bytes.saturating_mul(4))
        .then(|| value.compact())?;
    let mut text = (compact.len() <= max_bytes).then(String::new)?;
    field(&mut text, name, &compact);
    flag(&mut text, binary_flag, value.is_bytes());
    Some(text)
}

pub fn field(text: &mut String, name: &str, json: &str) {
    text.extend([",\"", name, "\":", json]);
}

fn flag(text: &mut String, name: &str, is_set: bool) {
    is_set.then(|| field(text, name, "true"));
}
