//! `document + edits → the object to store`: its data, its owners and its record.

use std::cell::LazyCell;

use json::{Cursor, Json};
use merge::{Edits, path::Path};

use crate::{
    context::{Context, Draft, Freeze},
    decision::{Decision, Event, Ignored, Notice},
    ownership::{Managers, Transfer},
    pins,
    record::{Fitted, Record, Room},
    record_source::{self, Origin, RecordSource},
    repeats::Bases,
    secret, size_budget,
    write::{FROZEN, RECORD, annotation},
};

/// Stands in for an unreadable record that no longer fits.
const KEEPS_EVERYTHING: &str = r#"{"version":3,"overrides":[{"path":""}]}"#;

/// What has been decided about one write.
pub struct Outcome {
    pub draft: Draft,
    pub bases: Bases,
    /// Where the document differs from the stored one, and where from an operator's.
    pub changed: Vec<Path>,
    pub undone: Vec<Path>,
    pub endings: Endings,
}

/// What has become of the edits that an editor has ended.
#[derive(Default)]
pub struct Endings {
    /// The edits that wait for the end of a freeze to be undone.
    pub released: Edits,
    /// Where the operator's value is back.
    pub put_back: Vec<Path>,
    /// The additions that cannot go before the operator's next write.
    pub left_over: Vec<Path>,
    /// Whether a command has ended an edit, or may have changed the document.
    pub is_commanded: bool,
}

pub fn store(
    context: &Context,
    source: &RecordSource,
    managers: &Managers,
    outcome: Outcome,
    decision: &mut Decision,
) {
    let bases = outcome.bases.to_note(context, &outcome.draft);
    let Outcome { draft: Draft { document, mut edits }, mut changed, undone, endings, .. } =
        outcome;
    let Endings { mut released, put_back, left_over, is_commanded } = endings;
    if context.profile.is_secret {
        [&mut edits, &mut released].into_iter().for_each(secret::drop_marks);
    }
    let seal = LazyCell::new(|| record_source::seal(context, &document));
    let last_seal = source.record.as_ref().and_then(|record| record.replaces.as_ref());
    // The last write had this very result, and the API server did not store it.
    if context.is_operators()
        && !changed.is_empty()
        && last_seal.is_some()
        && last_seal == seal.as_ref()
    {
        changed.clear();
    }
    let is_as_sent = context.is_operators() && undone.is_empty() && !document.is_edited();
    let mut object =
        if is_as_sent { context.write.sent.clone() } else { context.object_with(&document) };
    consume_commands(context, &mut object);
    if context.freeze == Freeze::Dropped && context.is_operators() {
        set_annotation(&mut object, &context.guard.managed_annotation, Some(Json::string(FROZEN)));
    }
    let transfer = Transfer {
        source,
        edits: &edits,
        document: &document,
        changed: &changed,
        undone: &undone,
        put_back: &put_back,
        left_over: &left_over,
    };
    let (appliers, has_new_owners) = managers.transfer(&transfer, &mut object);

    if let Some(before) = &source.record {
        let record = Record {
            edits: edits.clone(),
            released,
            appliers,
            bases,
            kind: context.kind_in_record(),
            ..before.clone()
        };
        // Another pass would take the result for an operator's echo, or a command's work for an edit.
        let needs_seal = match context.is_operators() {
            true if record.edits.is_empty() => context.was_frozen() && !before.edits.is_empty(),
            true => {
                let may_pass_for_echo = !undone.is_empty() || record.appliers.is_some();
                may_pass_for_echo
                    && (has_new_owners || !changed.is_empty())
                    && !before.stays_version_1(&edits)
            }
            false => is_commanded,
        };
        if needs_seal || !record.is_empty() {
            let unchanged =
                (!needs_seal).then(|| unchanged_text(context, source, &record, &transfer, &object));
            match unchanged.flatten() {
                Some(text) => set_record(context, &mut object, Some(text.to_json())),
                None => {
                    let record = Record { replaces: seal.clone(), ..record };
                    write_record(context, &record, &document, &mut object, decision)
                }
            }
        } else if !matches!(source.origin, Origin::Foreign) {
            set_record(context, &mut object, None);
        }
    } else {
        keep_record(context, source, &mut object, decision);
    }
    finish(context, object, decision);
    decision.edits = edits;
}

/// For an immutable object: all but the annotations goes to the API server as it was sent.
pub fn leave_alone(context: &Context, source: &RecordSource, decision: &mut Decision) {
    decision.notices.extend(pins::about_immutable(&context.rules, &context.sent));
    decision.ignore_commands(context.write.commands(), Ignored::Immutable);
    let mut object = context.write.sent.clone();
    consume_commands(context, &mut object);
    keep_record(context, source, &mut object, decision);
    finish(context, object, decision);
}

fn finish(context: &Context, object: Json, decision: &mut Decision) {
    decision.object =
        (object.is_edited() || !object.has_origin_of(&context.write.sent)).then_some(object);
}

fn consume_commands(context: &Context, object: &mut Json) {
    context.write.commands().into_iter().for_each(|command| set_annotation(object, command, None));
}

/// The text that the record was read from, if that still says the same and still fits.
fn unchanged_text<'a>(
    context: &Context,
    source: &RecordSource<'a>,
    record: &Record,
    &Transfer { document, changed, .. }: &Transfer,
    object: &Json,
) -> Option<Cursor<'a>> {
    let text = source.text.filter(|_| !matches!(source.origin, Origin::Foreign))?;
    // Bases alone are no reason to write: two writers that take turns would wake each other for ever.
    let before =
        Record { kind: record.kind.clone(), bases: record.bases.clone(), ..source.record.clone()? };
    let (shown, is_as_shown) = match source.origin {
        Origin::Stored => (&context.stored, changed.is_empty()),
        _ => (&context.sent, context.differences(&context.sent, document).is_empty()),
    };
    let fitted =
        |record, document| fit(context, record, document, object).map(|fitted| fitted.text);
    // What does not fit into a record is learnt again by every write, and is no change.
    let is_same =
        (is_as_shown && before == *record) || fitted(&before, shown) == fitted(record, document);
    let fits = |room: &Room| text.as_str().is_some_and(|text| (room.measure)(&text) <= room.limit);
    let still_fits = || {
        size_budget::is_far_from_limits(context.write)
            || size_budget::rooms(context.write, object).iter().all(fits)
    };
    (is_same && still_fits()).then_some(text)
}

fn write_record(
    context: &Context,
    record: &Record,
    document: &Json,
    object: &mut Json,
    decision: &mut Decision,
) {
    let fitted = fit(context, record, document, object);
    set_record(context, object, fitted.as_ref().map(|fitted| Json::string(&fitted.text)));
    match fitted {
        Some(Fitted { collapsed, .. }) => decision.tell(collapsed, Event::Collapsed),
        None => decision.notices.extend((!record.edits.is_empty()).then_some(Notice::NoRoom)),
    }
}

fn fit(context: &Context, record: &Record, document: &Json, object: &Json) -> Option<Fitted> {
    let [in_annotations, in_request] = size_budget::rooms(context.write, object);
    let fitted = record.write(&context.rules, document, in_annotations)?;
    if (in_request.measure)(&fitted.text) <= in_request.limit {
        return Some(fitted);
    }
    record.write(
        &context.rules,
        document,
        Room { limit: in_request.limit.min(in_annotations.limit), ..in_request },
    )
}

/// Puts a record back as it is, without reading it. One that no longer fits gives way to keeping all.
fn keep_record(
    context: &Context,
    source: &RecordSource,
    object: &mut Json,
    decision: &mut Decision,
) {
    let [in_annotations, _] = size_budget::rooms(context.write, object);
    let fits = |text: &str| text.len() <= in_annotations.limit;
    if fits(&source.text.and_then(Cursor::as_str).unwrap_or_default()) {
        return set_record(context, object, source.text.map(Cursor::to_json));
    }
    set_record(context, object, fits(KEEPS_EVERYTHING).then(|| Json::string(KEEPS_EVERYTHING)));
    decision.notices.push(Notice::Squeezed);
}

fn set_record(context: &Context, object: &mut Json, text: Option<Json>) {
    if annotation(&context.write.sent, RECORD).map(Cursor::to_json) != text {
        set_annotation(object, RECORD, text);
    }
}

fn set_annotation(object: &mut Json, key: &str, value: Option<Json>) {
    object.set_at(&["metadata", "annotations", key], value);
}
