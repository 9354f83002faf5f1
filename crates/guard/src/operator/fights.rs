//! What an operator's write may not do to the object's own metadata.

use chrono::DateTime;
use json::{Cursor, Json};

use crate::{
    decision::{Decision, Event, Notice},
    ownership::Entry,
    write::{
        Guard, MalformedData, PREFIX, RECORD, Write, annotation, body_of, metadata, set_annotation,
    },
};

const REVISION: &str = "deployment.kubernetes.io/revision";

type Decide<'a> = &'a dyn Fn(&Write) -> Result<Decision, MalformedData>;

/// An operator that sees an edit as a difference writes, and is woken by its own write if that changes
/// anything. So where the edit is put back, and all else that would change is a dropped revision or
/// a new time, the write is stored as no change.
pub fn end_fight(guard: &Guard, write: &Write, decide: Decide) -> Result<Decision, MalformedData> {
    let holds_anything = |stored: &&Json| {
        annotation(stored, RECORD).is_some()
            || guard.freezes(stored)
            || !guard.policy.pins.is_empty()
    };
    if let Some(stored) = write.stored.as_ref().filter(holds_anything)
        && let Some(quiet) = without_noise(write, stored)
    {
        let mut decision = decide(&quiet)?;
        let object = decision.object.get_or_insert(quiet.sent);
        let is_held_back =
            |notice: &Notice| matches!(notice, Notice::Frozen { tried, .. } if !tried.is_empty());
        // A pin, a comment and the place of an added item are put back too, and no event tells of it.
        let is_put_back = decision.events.iter().any(|(_, event)| *event == Event::Applied)
            || decision.notices.iter().any(is_held_back)
            || !has_same_body(&write.sent, stored);
        if is_put_back && is_as_stored(object, stored) {
            // The updater has become the owner of its new time.
            object.set_at(
                &["metadata", "managedFields"],
                metadata(stored, "managedFields").map(Cursor::to_json),
            );
            return Ok(decision);
        }
    }
    decide(write)
}

/// The write with the stored revision and times, if it has others.
fn without_noise<'a>(write: &Write<'a>, stored: &Json) -> Option<Write<'a>> {
    let mut quiet = write.sent.clone();
    for old in metadata(stored, "annotations")?.members() {
        let key = old.name();
        let is_noise = match annotation(&write.sent, &key) {
            Some(new) => !new.is_spelled_like(old) && is_time(old) && is_time(new),
            None => key == REVISION,
        };
        if is_noise {
            set_annotation(&mut quiet, &key, Some(old.to_json()));
        }
    }
    if !quiet.is_edited() {
        return None;
    }
    // The revision's owner has lost it too.
    let mut owners = Entry::all_of(stored);
    owners.retain(|entry| entry.fields.has_annotation(REVISION));
    if !owners.is_empty() {
        let mut entries = Entry::all_of(&write.sent);
        entries.retain(|entry| !owners.iter().any(|owner| owner.is_like(entry)));
        let entries = entries.into_iter().chain(owners).map(|entry| entry.source);
        quiet.set_at(&["metadata", "managedFields"], Some(Json::list(entries)));
    }
    Some(write.sending(&quiet))
}

/// A date with a time, as most programs print one, or the seconds since 1970, or a finer count.
fn is_time(value: Cursor) -> bool {
    let text = value.as_str().unwrap_or_default();
    let is_count =
        matches!(text.len(), 10 | 13 | 16 | 19) && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_date = |start| DateTime::parse_from_rfc3339(&[start, "Z"].concat()).is_ok();
    is_count || text.get(..19).is_some_and(is_date)
}

fn is_as_stored(object: &Json, stored: &Json) -> bool {
    let is_same = |field| object.at(&["metadata", field]) == stored.at(&["metadata", field]);
    has_same_body(object, stored)
        && ["labels", "annotations", "ownerReferences", "finalizers"].into_iter().all(is_same)
}

fn has_same_body(object: &Json, stored: &Json) -> bool {
    let mut names = body_of(stored).chain(body_of(object)).map(Cursor::name);
    names.all(|name| object.get(&name) == stored.get(&name))
}

/// A label of the policy's own may be what puts the object under guard, so only an editor changes it.
pub fn keep_own_labels(write: &Write, decision: &mut Decision) {
    let Some(labels) = write.stored.as_ref().and_then(|stored| metadata(stored, "labels")) else {
        return;
    };
    let mut kept = Vec::new();
    for label in labels.members().filter(|label| label.name().starts_with(PREFIX)) {
        let sent = metadata(&write.sent, "labels").and_then(|labels| labels.get(&label.name()));
        if sent.map(Cursor::text) != Some(label.text()) {
            let object = decision.object.get_or_insert_with(|| write.sent.clone());
            object.set_at(&["metadata", "labels", &label.name()], Some(label.to_json()));
            kept.push(label.name().into_owned());
        }
    }
    if !kept.is_empty() {
        decision.notices.push(Notice::LabelsKept(kept));
    }
}
