//! The text of one entry, in parts that can be left out one by one to make a record fit.

use json::{Json, quote};
use merge::{
    Base, Edit, Mine, Notes, Walker,
    path::{Path, Step},
};

use super::{difference, digests::digest_of};

/// A larger value is not copied: every request for the object carries the record twice.
pub const MAX_VALUE_BYTES: usize = 32 * 1024;
const MAX_REMOVED_BYTES: usize = 128 * 1024;

/// The name of a note that is set or not, and its place.
pub type Switch = (&'static str, fn(&mut Notes) -> &mut bool);

/// The notes without which an edit would mean something else.
pub const SWITCHES: [Switch; 9] = [
    ("dormant", |notes| &mut notes.is_dormant),
    ("conflict", |notes| &mut notes.has_conflict),
    ("seen", |notes| &mut notes.is_seen),
    ("adopted", |notes| &mut notes.is_adopted),
    ("claimed", |notes| &mut notes.is_claimed),
    ("lasting", |notes| &mut notes.is_lasting),
    ("rollback", |notes| &mut notes.is_rollback),
    ("shared", |notes| &mut notes.is_shared),
    ("mayBeUpgrade", |notes| &mut notes.may_be_upgrade),
];

/// `{required mine base moved author before}`. Each part but the first is a run of `,"name":value`.
#[derive(Clone, Default)]
pub struct Entry {
    pub path: Path,
    pub pointer: String,
    own: Option<usize>,
    /// The path, and what the stored document cannot tell: a removal, and whose a part is.
    pub required: String,
    /// Empty for an entry that leaves the editor's value to the stored document.
    pub mine: String,
    pub base: String,
    /// The flag, which each repeat finds again, and so has to fit by itself.
    pub moved: String,
    pub author: String,
    /// Both sides as they were before a conflict.
    pub before: String,
    /// Whether `base` is a difference from the stored value, which then needs no `mine`.
    pub is_difference: bool,
}

impl Entry {
    fn bare(path: Path, own: Option<usize>) -> Self {
        let pointer = path.pointer();
        let mut required = ["{\"path\":", &quote(&pointer)].concat();
        let fields = path.iter().enumerate().filter(|(_, step)| step.reads_as_item());
        let fields: Vec<String> = fields.map(|(index, _)| index.to_string()).collect();
        if !fields.is_empty() {
            field(&mut required, "fieldSteps", &["[", &fields.join(","), "]"].concat());
        }
        if let Some(own) = own {
            field(&mut required, "own", &quote(&path.ancestor(own).pointer()));
        }
        Self { path, pointer, own, required, ..Self::default() }
    }

    /// The entry that takes the place of `below`, whose paths share their first `depth` steps.
    pub fn in_place_of(below: &[Self], depth: usize) -> Self {
        let Some(last) = below.last() else { return Self::bare(Path::default(), None) };
        // An item that is nobody's would leave with the operator's next write.
        let is_in_item = last.path.prefix(depth).iter().any(Step::is_item);
        let own = below.iter().filter_map(|entry| entry.own).min();
        let own = own.filter(|&own| own <= depth && is_in_item);
        let moved = below.iter().map(|entry| &entry.moved).max().cloned().unwrap_or_default();
        Self { moved, author: last.author.clone(), ..Self::bare(last.path.ancestor(depth), own) }
    }

    /// It copies no value of more than `max_bytes`. `document` is what is stored beside it.
    /// A difference uses up `room`. With none left, none is worked out: that is dear, and the record
    /// could not hold it.
    pub fn new(
        path: &Path,
        edit: &Edit,
        document: &mut Walker,
        max_bytes: usize,
        room: &mut usize,
    ) -> Self {
        let mut entry = Self::bare(path.clone(), edit.notes.own);
        let mut notes = edit.notes.clone();
        switch(&mut entry.required, "removed", edit.mine == Mine::Removed);
        for (name, place) in SWITCHES {
            switch(&mut entry.required, name, *place(&mut notes));
        }
        switch(&mut entry.moved, "moved", notes.has_moved);
        let author = &notes.author;
        for (name, text) in [
            ("by", &author.by),
            ("at", &author.at),
            ("appliedAs", &author.applied_as),
            ("reason", &author.reason),
        ] {
            if let Some(text) = text {
                field(&mut entry.author, name, &quote(text));
            }
        }

        let copy = |name, binary, value: &Json| value_field(name, binary, value, max_bytes);
        entry.mine =
            edit.mine.value().and_then(|mine| copy("value", "binary", mine)).unwrap_or_default();
        // The object is smaller by a removed value, and has nothing that it could be a difference from.
        let base_bytes = if edit.mine == Mine::Removed { MAX_REMOVED_BYTES } else { max_bytes };
        match &edit.base {
            Base::Absent { depth } => {
                field(&mut entry.base, "operatorLacks", &quote(&path.ancestor(*depth).pointer()))
            }
            Base::Value(base) => {
                match value_field("operatorValue", "operatorBinary", base, base_bytes) {
                    Some(text) => entry.base = text,
                    None => entry.add_difference(edit, base, document, room),
                }
            }
            Base::Unknown => {}
        }
        // A value that no record can hold is still known when it comes again.
        let unrecorded = edit.base.value().filter(|_| entry.base.is_empty());
        if let Some(digest) =
            notes.held_back.clone().or_else(|| unrecorded.map(|base| digest_of([base])))
        {
            field(&mut entry.required, "heldBack", &quote(&digest));
        }
        if !entry.base.is_empty() {
            entry.add_doubts(edit);
        }
        if let Some(before) = &notes.before {
            let base = before
                .base
                .as_ref()
                .map_or(Some(String::new()), |base| copy("operatorValue", "", base));
            if let Some((mine, base)) = copy("value", "", &before.mine).zip(base) {
                field(
                    &mut entry.before,
                    "conflictBase",
                    &["{", mine.trim_start_matches(','), &base, "}"].concat(),
                );
            }
        }
        entry
    }

    fn add_difference(
        &mut self,
        edit: &Edit,
        base: &Json,
        document: &mut Walker,
        room: &mut usize,
    ) {
        let stored = document.get(&self.path);
        let shown =
            stored.filter(|stored| edit.mine == Mine::Stored || edit.mine.value() == Some(stored));
        let Some(shown) = shown else { return };
        if *room == 0 {
            (self.mine, self.is_difference) = (String::new(), true);
        } else if let Some(difference) = difference::write(&shown, base) {
            *room = room.saturating_sub(difference.len());
            (self.mine, self.is_difference) = (String::new(), true);
            field(&mut self.base, "operatorDiff", &difference);
        }
    }

    fn add_doubts(&mut self, edit: &Edit) {
        if let Some(index) = edit.position {
            field(&mut self.base, "operatorIndex", &index.to_string());
        }
        match (edit.notes.is_assumed, edit.notes.is_carried) {
            (true, false) => field(&mut self.base, "inferred", "\"assumed\""),
            (false, true) => field(&mut self.base, "inferred", "\"carried\""),
            (true, true) => field(&mut self.base, "inferred", "\"both\""),
            (false, false) => {}
        }
    }

    pub fn len(&self) -> usize {
        self.parts().iter().map(|part| part.len()).sum()
    }

    fn parts(&self) -> [&str; 7] {
        [&self.required, &self.mine, &self.base, &self.moved, &self.author, &self.before, "}"]
    }

    pub fn list(entries: &[Self]) -> String {
        let texts: Vec<String> = entries.iter().map(|entry| entry.parts().concat()).collect();
        ["[", &texts.join(","), "]"].concat()
    }
}

fn value_field(name: &str, binary: &str, value: &Json, max_bytes: usize) -> Option<String> {
    // Indentation can be most of a value, and is not recorded.
    let spelled = value.text();
    if spelled.len() > max_bytes
        && spelled.len() - json::count_bytes(&spelled, b" \t\r\n") > max_bytes
    {
        return None;
    }
    let compact = Some(value.compact()).filter(|compact| compact.len() <= max_bytes)?;
    let mut text = String::new();
    field(&mut text, name, &compact);
    switch(&mut text, binary, value.is_bytes());
    Some(text)
}

pub fn field(text: &mut String, name: &str, json: &str) {
    text.extend([",\"", name, "\":", json]);
}

fn switch(text: &mut String, name: &str, is_set: bool) {
    if is_set {
        field(text, name, "true");
    }
}
