//! Secrets. The rest of the guard never sees a value: it works on a copy in which each key only
//! tells whether it has the stored value or another. So no record, digest or message can depend on one.

use json::Json;
use merge::{Base, Edits, Mine};

use crate::write::{LAST_APPLIED, Write, last_applied, set_annotation};

const DATA: &str = "data";
const AS_STORED: &str = "stored";
const AS_SENT: &str = "sent";

/// Other places that hold the values. Nothing is guarded there.
const COPIES: [&[&str]; 3] = [
    &["stringData"],
    &["metadata", "annotations", LAST_APPLIED],
    &["metadata", "annotations", "kapp.k14s.io/original"],
];

/// `write` without its values.
pub fn mask<'a>(write: &Write<'a>) -> Write<'a> {
    let stored = write.stored.as_ref().map(|stored| masked(stored, Some(stored)));
    let sent = masked(&write.sent, write.stored.as_ref());
    let request_bytes = stored.iter().chain([&sent]).map(|object| object.text().len()).sum();
    Write { stored, sent, request_bytes, ..write.clone() }
}

/// The object that was decided for the masked write, with the values back in it.
pub fn unmask(write: &Write, mut object: Json) -> Json {
    for (key, mark) in object.get(DATA).cloned().iter().flat_map(Json::fields) {
        let is_as_stored = mark.as_str().as_deref() == Some(AS_STORED);
        let source = write.stored.as_ref().filter(|_| is_as_stored).unwrap_or(&write.sent);
        object.set_at(&[DATA, key], source.at(&[DATA, key]).cloned());
    }
    for path in COPIES {
        if let Some(copy) = write.sent.at(path) {
            object.set_at(path, Some(copy.clone()));
        }
    }
    object
}

/// A mark means nothing to the next write, so a key is recorded by its path alone.
pub fn drop_marks(edits: &mut Edits) {
    for (_, edit) in
        edits.iter_mut().filter(|(path, _)| path.first().is_some_and(|first| first == DATA))
    {
        if edit.mine != Mine::Removed {
            edit.mine = Mine::Stored;
        }
        if edit.base.value().is_some() {
            edit.base = Base::Unknown;
            (edit.notes.is_assumed, edit.notes.is_carried) = (false, false);
        }
        edit.notes.held_back = None;
    }
}

fn masked(object: &Json, stored: Option<&Json>) -> Json {
    let mark = |path: &[&str], value: &Json| {
        let is_as_stored = stored.and_then(|stored| stored.at(path)) == Some(value);
        Json::string(if is_as_stored { AS_STORED } else { AS_SENT })
    };
    let mut masked = object.clone();
    let keys = object.get(DATA).into_iter().flat_map(Json::fields).map(|(key, _)| vec![DATA, key]);
    masked.set_at(&[DATA], None);
    for path in keys.chain(COPIES.map(<[_]>::to_vec)) {
        if let Some(value) = object.at(&path) {
            masked.set_at(&path, Some(mark(&path, value)));
        }
    }
    // The manifest of a client-side apply shows whether the editor's value has come to be shipped.
    if let Some(manifest) = last_applied(object) {
        let mut marks = Json::empty_object();
        marks.set_at(&["manifest"], masked.at(&["metadata", "annotations", LAST_APPLIED]).cloned());
        for (key, value) in manifest.get(DATA).into_iter().flat_map(Json::fields) {
            marks.set_at(&[DATA, key], Some(mark(&[DATA, key], value)));
        }
        set_annotation(&mut masked, LAST_APPLIED, Some(Json::string(&marks.text())));
    }
    // Read anew, so that not even the text that it was cut from is within reach.
    Json::from_valid(masked.text())
}
