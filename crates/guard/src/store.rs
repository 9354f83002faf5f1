//! `document + edits → the object to store`: its data, its owners and its record.

use json::{Cursor, Json};
use merge::{Edits, path::Path};

use crate::{
    context::{Context, Draft, Freeze},
    decision::{Decision, Event, Ignored, Notice},
    ownership::{Handover, Managers},
    pins,
    record::{self, Digests, Fitted, Record, Room, Source, credentials},
    secret, size_budget,
    write::{FROZEN, RECORD, annotation, set_annotation},
};

/// What has been decided about one write.
#[derive(Default)]
pub struct Outcome {
    pub draft: Draft,
    pub digests: Digests,
    /// What the operator has dropped, and a freeze or an edit still holds.
    pub dropped: Vec<Path>,
    pub handover: Handover,
    /// Whether another pass would undo what has been done, such as a command's work.
    pub needs_seal: bool,
}

pub fn store(
    context: &Context,
    source: &Source,
    managers: &Managers,
    outcome: Outcome,
    decision: &mut Decision,
) {
    let Outcome {
        draft: Draft { document, mut edits },
        digests,
        dropped,
        mut handover,
        needs_seal,
    } = outcome;
    credentials::withhold(&mut edits);
    if context.profile.is_secret {
        secret::drop_marks(&mut edits);
    }
    let is_operators = context.is_operators();
    let last_seal = source.record.as_ref().and_then(|record| record.replaces.as_ref());
    // Where the last write had this very result, the API server has not stored it.
    let is_unchanged = context.has_same_fields(&context.stored, &document);
    let is_as_stored = is_unchanged
        || (is_operators
            && last_seal.is_some()
            && last_seal == record::seal(context, &document).as_ref());
    let is_as_sent = context.has_same_fields(&context.sent, &document);
    decision.is_change |= is_operators
        && match is_unchanged || is_as_sent {
            true => is_unchanged != is_as_sent,
            false => !context.has_same_fields(&context.stored, &context.sent),
        };

    let mut object = context.object_with(&document);
    if is_as_sent && object == context.write.sent {
        object = context.write.sent.clone();
    }
    consume_commands(context, &mut object);
    if context.freeze == Freeze::Dropped && is_operators {
        set_annotation(&mut object, &context.guard.managed_annotation, Some(Json::string(FROZEN)));
    }
    handover.returning =
        source.record.iter().flat_map(|record| record.former_owners.clone()).collect();
    let has_new_owners = managers.settle(&mut edits, &handover, &mut object, is_as_stored);

    match &source.record {
        Some(before) => {
            // Another pass would take the result for an operator's echo.
            let looks_like_echo = match edits.is_empty() && dropped.is_empty() {
                true => context.was_frozen() && !before.edits.is_empty(),
                false => !is_as_sent && (has_new_owners || !is_as_stored),
            };
            let needs_seal = needs_seal || (is_operators && looks_like_echo);
            let bases = digests.to_note(context, &edits, &document);
            let record =
                Record { edits: edits.clone(), dropped, bases, ..Record::after(context, source) };
            let storing = Storing { context, source, document: &document, is_as_stored };
            storing.put(record, needs_seal, &mut object, decision);
        }
        None => keep_record(context, source, &mut object, decision),
    }
    finish(context, object, decision);
    edits.take_where(&mut |_, edit| edit.notes.is_released);
    decision.edits = edits;
}

/// For an immutable object: all but the annotations goes to the API server as it was sent.
pub fn leave_alone(context: &Context, source: &Source, decision: &mut Decision) {
    decision.notices.extend(pins::about_immutable(&context.rules, &context.sent));
    decision.ignore_commands(context.write.commands(), Ignored::Immutable);
    let mut object = context.write.sent.clone();
    consume_commands(context, &mut object);
    keep_record(context, source, &mut object, decision);
    finish(context, object, decision);
}

fn finish(context: &Context, object: Json, decision: &mut Decision) {
    if !object.is_spelled_like(&context.write.sent) {
        decision.object = Some(object);
    }
}

fn consume_commands(context: &Context, object: &mut Json) {
    for command in context.write.commands() {
        set_annotation(object, command, None);
    }
}

/// A record on its way into an object.
struct Storing<'a> {
    context: &'a Context<'a>,
    source: &'a Source<'a>,
    document: &'a Json,
    is_as_stored: bool,
}

impl Storing<'_> {
    fn put(
        &self,
        mut record: Record,
        needs_seal: bool,
        object: &mut Json,
        decision: &mut Decision,
    ) {
        let context = self.context;
        // A hotfix that ended under a freeze has left an empty record, which is no reason for a write.
        let is_held = context.is_operators() && context.was_frozen() && self.source.text.is_some();
        if !needs_seal && record.is_empty() && !is_held {
            if !self.source.is_foreign() {
                set_record(context, object, None);
            }
            return;
        }
        if !needs_seal && let Some(text) = self.unchanged_text(&record, object) {
            return set_record(context, object, Some(text.to_json()));
        }
        record.replaces = record::seal(context, self.document);
        let fitted = self.fit(&record, self.document, object);
        set_record(context, object, fitted.as_ref().map(|fitted| Json::string(&fitted.text)));
        match fitted {
            Some(fitted) => decision.tell(fitted.collapsed, Event::Collapsed),
            None if record.edits.is_empty() => {}
            None => decision.notices.push(Notice::NoRoom),
        }
    }

    /// The text that the record was read from, if that still says the same and still fits.
    fn unchanged_text(&self, record: &Record, object: &Json) -> Option<Cursor<'_>> {
        let Self { context, source, document, .. } = *self;
        let text = source.text.filter(|_| source.is_as_written())?;
        // These alone are no reason to write: two writers that take turns would wake each other for ever.
        let Record { kind, shipper, bases, replaces, .. } = record.clone();
        let before = Record { kind, shipper, bases, replaces, ..source.record.clone()? };
        let shown = if source.is_brought() { &context.sent } else { &context.stored };
        let fitted =
            |record, document| self.fit(record, document, object).map(|fitted| fitted.text);
        // What does not fit into a record is learnt again by every write, and is no change.
        let is_same = before.former_owners.is_empty()
            && ((self.is_as_stored && before == *record)
                || fitted(&before, shown) == fitted(record, document));
        let fits =
            |room: &Room| text.as_str().is_some_and(|text| (room.measure)(&text) <= room.limit);
        let still_fits = || {
            size_budget::is_far_from_limits(context.write)
                || size_budget::rooms(context.write, object).iter().all(fits)
        };
        (is_same && still_fits()).then_some(text)
    }

    fn fit(&self, record: &Record, document: &Json, object: &Json) -> Option<Fitted> {
        let rules = &self.context.rules;
        let [in_annotations, in_request] = size_budget::rooms(self.context.write, object);
        if in_annotations.limit < in_request.limit {
            let fitted = record.write(rules, document, in_annotations)?;
            if (in_request.measure)(&fitted.text) <= in_request.limit {
                return Some(fitted);
            }
        }
        record.write(
            rules,
            document,
            Room { limit: in_request.limit.min(in_annotations.limit), ..in_request },
        )
    }
}

/// Puts a record back as it is, without reading it. One that no longer fits gives way to keeping all.
fn keep_record(context: &Context, source: &Source, object: &mut Json, decision: &mut Decision) {
    let [in_annotations, _] = size_budget::rooms(context.write, object);
    let fits = |text: &str| text.len() <= in_annotations.limit;
    if fits(&source.text.and_then(Cursor::as_str).unwrap_or_default()) {
        return set_record(context, object, source.text.map(Cursor::to_json));
    }
    let everything = record::keeping_everything();
    set_record(context, object, fits(&everything).then(|| Json::string(&everything)));
    decision.notices.push(Notice::Squeezed);
}

fn set_record(context: &Context, object: &mut Json, text: Option<Json>) {
    if annotation(&context.write.sent, RECORD).map(Cursor::to_json) != text {
        set_annotation(object, RECORD, text);
    }
}

impl Default for Draft {
    fn default() -> Self {
        Self { document: Json::empty_object(), edits: Edits::default() }
    }
}
