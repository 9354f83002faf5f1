//! kubectl's client-side apply takes the last-applied annotation for its own, whoever wrote it. So
//! a person's manifest with one new key would delete all keys that an operator has applied.

use json::{Cursor, Json};

use crate::{
    ownership::Entry,
    write::{LAST_APPLIED, Write, annotation, last_applied, set_annotation},
    writers::{self, KUBECTL},
};

/// The write with the operator's annotation, and with the fields that were dropped by that mistake.
/// `None` if it is right as it is.
pub fn without_mistaken_drops<'a>(write: &Write<'a>) -> Option<Write<'a>> {
    let stored = write.stored.as_ref().filter(|_| write.changes_manifest())?;
    let (old, new) = (last_applied(stored)?, last_applied(&write.sent)?);
    let is_hers = |entry: &Entry| {
        writers::tool_of(&entry.manager) == KUBECTL && entry.fields.has_annotation(LAST_APPLIED)
    };
    if Entry::all_of(stored).iter().any(is_hers)
        && writers::shipper_of(stored).as_deref() != Some(KUBECTL)
    {
        return None;
    }
    // What she leaves out of a manifest from `kubectl get`, she has seen and has taken out herself.
    let is_partial = write.writer.manager == "kubectl-client-side-apply"
        && !writers::is_made_from_stored(&write.writer.manager, &write.sent);
    let mut mended = match is_partial {
        true => restored(&old, Some(&new), stored, Some(&write.sent))?,
        false => write.sent.clone(),
    };
    set_annotation(
        &mut mended,
        LAST_APPLIED,
        annotation(stored, LAST_APPLIED).map(Cursor::to_json),
    );
    Some(write.sending(&mended))
}

/// `sent`, with all that it lacks only because the `old` manifest has it and the `new` one does not.
fn restored(old: &Json, new: Option<&Json>, stored: &Json, sent: Option<&Json>) -> Option<Json> {
    let Some(sent) = sent else { return new.is_none().then(|| stored.clone()) };
    let mut restored = sent.clone();
    for (name, old) in old.fields() {
        let Some(stored) = stored.get(name) else { continue };
        let (new, sent) = (new.and_then(|new| new.get(name)), sent.get(name));
        // The API server has put its default in the place of a dropped value.
        let field = if new.is_none() && !stored.is_object() {
            Some(stored.clone())
        } else {
            self::restored(old, new, stored, sent)
        };
        if field.as_ref() != sent {
            restored.set_field(name, field);
        }
    }
    if let Some((stored, sent)) = stored.items().zip(sent.items()) {
        restored.set_items(restored_items(old, new, stored, sent));
    }
    Some(restored)
}

/// kubectl merges the lists whose items have a name, and replaces the others.
fn restored_items(old: &Json, new: Option<&Json>, stored: &[Json], sent: &[Json]) -> Vec<Json> {
    let mut items = sent.to_vec();
    for (position, stored) in stored.iter().enumerate() {
        let Some(old) = namesake(old.items().unwrap_or_default(), stored) else { continue };
        let new = namesake(new.and_then(Json::items).unwrap_or_default(), stored);
        let item = restored(old, new, stored, namesake(sent, stored));
        match items.iter().position(|other| other.get("name") == stored.get("name")) {
            Some(at) => drop(items.splice(at..=at, item)),
            None => drop(items.splice(position.min(items.len())..position.min(items.len()), item)),
        }
    }
    items
}

fn namesake<'a>(items: &'a [Json], item: &Json) -> Option<&'a Json> {
    let name = item.get("name")?;
    items.iter().find(|other| other.get("name") == Some(name))
}
