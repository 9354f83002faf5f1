//! Reading a record. Whatever is not fully understood makes it unreadable, which loses nothing.

use json::{Cursor, Json, Substr};
use merge::{
    Author, Base, Before, Edit, Edits, Mine, Notes, Rules, Walker, formats::MAX_DEPTH, path::Path,
};

use super::{Record, VERSION, difference, earlier, entry::SWITCHES};

const RECORD_FIELDS: [&str; 9] = [
    "version",
    "overrides",
    "kind",
    "shipper",
    "replaces",
    "bases",
    "released",
    "dropped",
    "lists",
];

/// With those of [`SWITCHES`].
const ENTRY_FIELDS: [&str; 20] = [
    "path",
    "value",
    "operatorValue",
    "by",
    "at",
    "operatorLacks",
    "own",
    "removed",
    "moved",
    "inferred",
    "operatorIndex",
    "fieldSteps",
    "binary",
    "operatorBinary",
    "operatorDiff",
    "excerpts",
    "appliedAs",
    "reason",
    "heldBack",
    "conflictBase",
];

/// The document that a record is read with.
#[derive(Clone, Copy)]
pub enum Beside<'a> {
    /// The one that it was stored beside, which shows its edits.
    Own(&'a Json),
    /// One that it is to be imported into.
    Another(&'a Json),
}

pub(super) struct Reader<'a> {
    pub rules: &'a Rules<'a>,
    pub document: Walker<'a>,
    pub is_beside_own: bool,
}

impl Record {
    /// `None` where it is unreadable, or of a newer version.
    pub fn read(rules: &Rules, text: Substr, beside: Beside) -> Option<Self> {
        // A value lies up to six levels down, as a version of a changed item in the base of a conflict.
        let record = Json::parse_within(text, MAX_DEPTH + 6).ok()?;
        let (Beside::Own(document) | Beside::Another(document)) = beside;
        let is_beside_own = matches!(beside, Beside::Own(_));
        let mut reader = Reader { rules, document: Walker::new(rules, document), is_beside_own };
        match record.cursor().get("version")?.text().parse().ok()? {
            VERSION => reader.record(record.cursor()),
            version => earlier::migrate(&mut reader, version, &record),
        }
    }
}

impl Reader<'_> {
    fn record(&mut self, record: Cursor) -> Option<Record> {
        has_only(record, &|name| RECORD_FIELDS.contains(&name))?;
        let edits = read_edits(record, &mut |entry| {
            has_only(entry, &|name| {
                ENTRY_FIELDS.contains(&name) || SWITCHES.iter().any(|(own, _)| *own == name)
            })?;
            let path = path_of(entry)?;
            let edit = self.edit(&path, entry)?;
            Some((path, edit))
        })?;
        let dropped = record.get("dropped").into_iter().flat_map(Cursor::members);
        Some(Record {
            edits,
            kind: text(record, "kind")?,
            shipper: text(record, "shipper")?,
            dropped: dropped
                .map(|path| Path::parse(&path.as_str()?).ok())
                .collect::<Option<_>>()?,
            bases: record.get("bases").map(Cursor::to_json),
            replaces: record.get("replaces").map(Cursor::to_json),
            former_owners: Vec::new(),
        })
    }

    pub fn edit(&mut self, path: &Path, entry: Cursor) -> Option<Edit> {
        let value = |name, binary| {
            let value = entry.get(name)?.to_json();
            Some(if is_set(entry, binary) { value.to_bytes() } else { value })
        };
        let depth_of = |part: Cursor| {
            Path::parse(&part.as_str()?)
                .ok()
                .filter(|part| part.covers(path))
                .map(|part| part.depth())
        };
        let mut mine = match (value("value", "binary"), entry.get("removed")) {
            (None, None) => Mine::Stored,
            _ if path.depth() == 0 => return None,
            (Some(value), None) => Mine::Value(value),
            (None, Some(removed)) if removed.is_true() => Mine::Removed,
            _ => return None,
        };
        let base = match (value("operatorValue", "operatorBinary"), entry.get("operatorLacks")) {
            (Some(base), None) => Base::Value(base),
            (None, Some(lacked)) => Base::Absent { depth: depth_of(lacked)? },
            (None, None) => match self.sides_by_difference(path, entry) {
                Some((base, shown)) => {
                    mine = Mine::Value(shown);
                    Base::Value(base)
                }
                None => Base::Unknown,
            },
            _ => return None,
        };
        let mut notes = notes_of(entry)?;
        notes.own = optional(entry.get("own"), depth_of)?;
        let position = optional(entry.get("operatorIndex"), |index| index.text().parse().ok())?;
        let edit = Edit { mine, base, position, notes };
        self.fits_document(path, &edit).then_some(edit)
    }

    /// Base and mine. After a write that bypassed the policy, a difference no longer fits and tells nothing.
    fn sides_by_difference(&mut self, path: &Path, entry: Cursor) -> Option<(Json, Json)> {
        if let Some(excerpts) = entry.get("excerpts") {
            return difference::from_excerpts(&excerpts.to_json(), &self.document.get(path)?);
        }
        let (difference, stored) = (entry.get("operatorDiff")?.to_json(), self.document.get(path)?);
        Some((difference::read(&difference, &stored)?, stored))
    }

    /// The API server would refuse every write that put a number into a ConfigMap's key.
    fn fits_document(&self, path: &Path, edit: &Edit) -> bool {
        let needs_string = self.rules.schema.has_only_texts && path.depth() == 1;
        !needs_string || edit.mine.value().into_iter().chain(edit.base.value()).all(Json::is_string)
    }
}

/// The entries of `overrides` and of `released`, each as `read` understands it.
pub(super) fn read_edits(
    record: Cursor,
    read: &mut dyn FnMut(Cursor) -> Option<(Path, Edit)>,
) -> Option<Edits> {
    let mut edits = Edits::default();
    let released = optional(record.get("released"), |list| list.is_list().then_some(list))?;
    for entry in record.get("overrides").filter(|list| list.is_list())?.members() {
        let (path, edit) = read(entry)?;
        edits.insert(path, edit).then_some(())?;
    }
    for entry in released.into_iter().flat_map(Cursor::members) {
        let (path, mut edit) = read(entry)?;
        edit.notes.is_released = true;
        if !edits.any_overlaps(&path) {
            edits.insert(path, edit);
        }
    }
    Some(edits)
}

pub(super) fn path_of(entry: Cursor) -> Option<Path> {
    let path = match entry.get("path")?.as_str()?.as_ref() {
        "" => Path::default(),
        text => Path::parse(text).ok()?,
    };
    let Some(fields) = entry.get("fieldSteps") else { return Some(path) };
    Some(path.with_fields(&mut |parent, _| {
        fields.members().any(|index| index.text().parse() == Ok(parent.len()))
    }))
}

fn notes_of(entry: Cursor) -> Option<Notes> {
    let (is_assumed, is_carried) = match text(entry, "inferred")?.as_deref() {
        None => (false, false),
        Some("assumed") => (true, false),
        Some("carried") => (false, true),
        Some("both") => (true, true),
        Some(_) => return None,
    };
    let before = entry.get("conflictBase").and_then(|before| {
        let (mine, base) =
            (before.get("value")?.to_json(), before.get("operatorValue").map(Cursor::to_json));
        Some(Box::new(Before { mine, base }))
    });
    let author = Author {
        by: text(entry, "by")?,
        at: text(entry, "at")?,
        applied_as: text(entry, "appliedAs")?,
        reason: text(entry, "reason")?,
    };
    let (has_moved, held_back) = (is_set(entry, "moved"), text(entry, "heldBack")?);
    let mut notes =
        Notes { author, has_moved, before, held_back, is_assumed, is_carried, ..Notes::default() };
    for field in entry.members().filter(|field| field.is_true()) {
        if let Some((_, place)) = SWITCHES.iter().find(|(name, _)| field.is_named(name)) {
            *place(&mut notes) = true;
        }
    }
    Some(notes)
}

pub(super) fn has_only(object: Cursor, is_known: &dyn Fn(&str) -> bool) -> Option<()> {
    object.members().all(|field| is_known(&field.name())).then_some(())
}

pub(super) fn is_set(entry: Cursor, name: &str) -> bool {
    entry.get(name).is_some_and(Cursor::is_true)
}

pub(super) fn text(object: Cursor, name: &str) -> Option<Option<Substr>> {
    optional(object.get(name), Cursor::shared_str)
}

/// The outer `None` is a field that is there and cannot be read.
pub(super) fn optional<'a, T>(
    field: Option<Cursor<'a>>,
    read: impl FnOnce(Cursor<'a>) -> Option<T>,
) -> Option<Option<T>> {
    field.map_or(Some(None), |field| read(field).map(Some))
}
