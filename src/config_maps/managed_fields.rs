//! Keeps an edit from taking data keys away from a server-side applier.
//!
//! The API server has already moved each edited key to the editor's field manager. Left so, an
//! operator that applies without force would get a 409 on every reconcile from then on.

use arcstr::Substr;

use crate::{json::Json, patch::Patch, write::Write};

const SECTIONS: [&str; 2] = ["f:data", "f:binaryData"];

/// `is_overridden` tells which data keys hold an override.
pub fn restore(
    write: &Write,
    is_overridden: &dyn Fn(&str) -> bool,
    patch: &mut Patch,
) -> Option<()> {
    let before = Json::from_raw(write.old?.metadata.managed_fields?).items()?;
    let sent = Json::from_raw(write.object.metadata.managed_fields?).items()?;
    let is_other_applier = |entry: &&Json| {
        is_apply(entry)
            && entry.get_str("manager").as_deref() != Some(write.field_manager())
            && owned_keys(entry).next().is_some()
    };
    let appliers: Vec<&Json> = before.iter().filter(is_other_applier).collect();
    // An empty list is a deliberate reset.
    if appliers.is_empty() || sent.iter().all(Json::is_empty_object) {
        return None;
    }

    let mut entries = Vec::new();
    for sent in &sent {
        let earlier = before.iter().find(|earlier| is_same_manager(earlier, sent));
        let mut entry = sent.clone();
        for (section, key) in owned_keys(sent) {
            let is_taken = appliers.iter().any(|applier| owns(applier, section, key))
                && !earlier.is_some_and(|earlier| owns(earlier, section, key));
            // Nobody needs to own a key that only the editor has, and the operator may ship it later.
            let would_conflict =
                !is_apply(sent) && key.strip_prefix("f:").is_some_and(is_overridden);
            if is_taken || would_conflict {
                disown(&mut entry, section, key);
            }
        }
        if !entry.get("fieldsV1").is_some_and(Json::is_empty_object) || entry == *sent {
            entries.push(entry);
        }
    }
    for applier in appliers {
        give_back(applier, &mut entries);
    }
    if entries != sent {
        patch.set(&["metadata", "managedFields"], Some(Json::list(&entries)));
    }
    Some(())
}

fn give_back(applier: &Json, entries: &mut Vec<Json>) {
    let present = entries.iter().position(|entry| is_same_manager(entry, applier));
    let index = present.unwrap_or_else(|| {
        let mut emptied = applier.clone();
        emptied.set_at(&["fieldsV1"], Some(Json::empty_object()));
        entries.insert(0, emptied);
        0
    });
    let Some(entry) = entries.get_mut(index) else { return };
    for (section, key) in owned_keys(applier) {
        if !owns(entry, section, key) {
            entry.set_at(&["fieldsV1", section, key], Some(Json::empty_object()));
        }
    }
}

fn disown(entry: &mut Json, section: &str, key: &str) {
    entry.set_at(&["fieldsV1", section, key], None);
    if entry.at(&["fieldsV1", section]).is_some_and(Json::is_empty_object) {
        entry.set_at(&["fieldsV1", section], None);
    }
}

fn owned_keys(entry: &Json) -> impl Iterator<Item = (&'static str, &Substr)> {
    SECTIONS.into_iter().flat_map(move |section| {
        let keys = entry.at(&["fieldsV1", section]).into_iter().flat_map(Json::fields);
        keys.filter(|(key, _)| key.starts_with("f:")).map(move |(key, _)| (section, key))
    })
}

fn owns(entry: &Json, section: &str, key: &str) -> bool {
    entry.at(&["fieldsV1", section, key]).is_some()
}

fn is_apply(entry: &Json) -> bool {
    entry.get_str("operation").as_deref() == Some("Apply")
}

fn is_same_manager(a: &Json, b: &Json) -> bool {
    let identity = ["manager", "operation", "subresource"];
    identity.iter().all(|field| a.get_str(field) == b.get_str(field))
}
