//! An editor's write: stored as typed, with what it changed recorded as edits.

mod events;

use std::cell::LazyCell;

use json::{Json, Set};
use merge::{
    Author, Diff, Edits, Obstacle, OperatorValue, Recorder, Rules, Walker, path::Path, value_at,
};

use self::events::Ending;
use crate::{
    adapt,
    commands::Commands,
    context::{Context, Draft, Freeze},
    decision::{CommandFault, Decision, End, Event, Ignored, Notice},
    ownership::Managers,
    pins,
    record::Record,
    record_source::{Origin, RecordSource},
    repair,
    repeats::Bases,
    saved::SavedEdits,
    store::{self, Endings, Outcome},
    texts,
    write::{REASON, RELEASE},
};

pub fn write(context: &Context, mut source: RecordSource, decision: &mut Decision) {
    let Context { rules, stored, sent, .. } = context;
    if context.is_immutable() {
        return store::leave_alone(context, &source, decision);
    }
    decision.ignore_commands(context.write.commands(), Ignored::UnlessStored);
    let mut draft =
        Draft { document: sent.clone(), edits: source.adapted_edits(context, decision) };
    let (before, mut bases) =
        (draft.edits.clone(), Bases::read(context, source.bases(), &draft.edits));
    let commands = Commands::read(context, &draft, &mut decision.notices);
    let drops_record = source.record.is_none() && commands.releases_everything();
    if drops_record {
        decision.notices = vec![Notice::DroppedUnreadable];
        (source.record, source.text) = (Some(Record::default()), None);
    }
    decision.tell_pins(pins::changed(rules, stored, sent));
    decision.events.extend(texts::faults(rules, &draft.edits, stored, sent));

    let managers = &Managers::read(context, &source);
    let mut endings = match &source.record {
        Some(record) => edit(context, managers, &source, record, &commands, &mut draft, decision),
        None => {
            let refusal = Notice::Command(RELEASE, CommandFault::UnreadableRecord);
            decision.notices.extend((!commands.is_empty()).then_some(refusal));
            Endings::default()
        }
    };
    decision.tell_pins(pins::enforce(rules, &mut draft.document, [stored, stored]));
    for key in texts::close(rules, &mut draft.document, sent) {
        draft.mark_conflict(&key);
        decision.tell([key], Event::Unmerged(Obstacle::WrongResult));
    }
    decision.notices.extend((context.freeze == Freeze::Dropped).then_some(Notice::Lifted));
    decision
        .notices
        .extend((context.is_create() && draft.edits.is_empty()).then_some(Notice::NothingKeptYet));
    endings.is_commanded |= drops_record;
    let changed = context.differences(stored, &draft.document);
    // Imported edits are from another base, and under a freeze no stored text need be the operator's.
    match commands.import.is_some() || context.freeze != Freeze::None || context.is_create() {
        true => bases = Bases::default(),
        false => bases.note_edit(context, [&before, &draft.edits], &decision.events),
    }
    let outcome = Outcome { draft, bases, changed, undone: Vec::new(), endings };
    store::store(context, &source, managers, outcome, decision);
}

/// Records the changes and runs the commands.
fn edit(
    context: &Context,
    managers: &Managers,
    source: &RecordSource,
    record: &Record,
    commands: &Commands,
    draft: &mut Draft,
    decision: &mut Decision,
) -> Endings {
    let Context { rules, sent, write, .. } = context;
    let text = |text: &str| (!text.is_empty()).then(|| text.into());
    let author = &Author {
        by: text(write.writer.user),
        at: write.writer.time.as_deref().and_then(text),
        applied_as: managers.is_apply().then(|| write.writer.manager.into()),
        reason: None,
    };
    // A backup that is created counts as an edit of what its record describes, so its data wins. In
    // one that is written over an object, all else is as likely an old release's as an edit.
    let stored = &match source.origin {
        _ if context.is_create() => adapt::with_edits(rules, &draft.edits, sent),
        Origin::Backup(_) => sent.clone(),
        _ => context.stored.clone(),
    };
    draft.edits.extend(changed_again(rules, &record.released, stored, sent));
    merge::follow_editors_items(rules, &mut draft.edits, stored, sent);
    let before = draft.edits.clone();
    let (followed, changed): (Vec<Path>, Vec<Path>) =
        record_changes(context, stored, author, &mut draft.edits)
            .into_iter()
            .partition(|path| rules.is_followed(path));

    commands.check_paths(rules, draft, &mut decision.notices);
    let released = commands.take_released(&mut draft.edits);
    let (waiting, undone) =
        commands.sort_released(context, managers, [&record.released, &released], &draft.edits);
    draft.document = merge::undo_edits(rules, &Path::default(), sent, &undone, &draft.edits).0;
    let mut document = Walker::new(&draft.document);
    for (path, edit) in undone.iter() {
        let part = edit.own.map(|depth| path.ancestor(depth));
        part.filter(|part| document.get(part).is_none()).inspect(|part| draft.withdraw(part));
    }
    repair::after_release(context, draft, &undone);
    let reviewed = commands.review(&mut draft.edits);
    let imported =
        commands.import.clone().map(|it| it.import(context, draft, Some(author), decision));
    let adopted = commands.keep(context, draft, author, &reviewed, &mut decision.notices);
    adapt::split_recognised(rules, &mut draft.edits, &draft.document);
    adapt::to_record(rules, &mut draft.edits, &draft.document);

    let named = changed.iter().chain(&adopted).chain(imported.iter().flatten());
    let named: Set<Path> = named
        .flat_map(|path| draft.edits.overlapping(path))
        .map(|(path, _)| path.clone())
        .collect();
    let (mut made, mut has_given_reason) = (Vec::new(), false);
    for (path, edit) in draft.edits.iter_mut() {
        if reviewed.contains(path) && !named.contains(path) {
            decision.tell([path.clone()], Event::Reviewed);
        } else if named.contains(path) || before.get(path) != Some(edit) {
            decision.tell([path.clone()], events::recorded(rules, path, edit));
            made.push(path.clone());
        } else {
            continue;
        }
        edit.author.reason = commands.reason.clone().or(edit.author.reason.take());
        has_given_reason = true;
    }
    if commands.reason.is_some() && !has_given_reason {
        decision.notices.push(Notice::Command(REASON, CommandFault::NothingToExplain));
    }

    let ending =
        Ending { before: &before, released: &released, undone: &undone, changed: &changed };
    let mut put_back = Vec::new();
    for (path, end) in events::ended(context, draft, &ending) {
        put_back.extend(matches!(end, End::PutBack | End::ChangedBack).then(|| path.clone()));
        made.push(path.clone());
        decision.tell([path], Event::Ended(end));
    }
    if let Some(Ok(saved)) = (!made.is_empty()).then(|| SavedEdits::to_restore(context)).flatten() {
        decision.tell(saved.differing(context, draft, made), Event::Unsaved);
    }
    decision.is_change = !(changed.is_empty() && followed.is_empty());
    decision.tell(followed, Event::Followed);
    decision.tell(events::outside_fields(context, stored), Event::OutsideFields);
    decision.tell(adapt::not_in_effect(rules, &draft.edits, &draft.document), Event::Bypassed);
    let left_out =
        events::no_longer_applied(context, managers, &draft.edits, author, decision.is_change);
    decision.tell(left_out, Event::NoLongerApplied);
    let is_commanded = imported.is_some() || !(released.is_empty() && undone.is_empty());
    let mut document = Walker::new(&draft.document);
    let additions = undone.iter().filter(|(_, edit)| edit.operators.lacked_depth().is_some());
    let mut left_over = Vec::from_iter(additions.map(|(path, _)| path.clone()));
    left_over.retain(|path| document.get(path).is_some() && !draft.edits.any_overlaps(path));
    Endings { released: waiting, put_back, left_over, is_commanded }
}

/// A released value that is changed before the freeze ends still knows what the operator has there.
/// A list's or a text's edit would bring back the released items or lines too.
fn changed_again(rules: &Rules, released: &Edits, stored: &Json, sent: &Json) -> Edits {
    let changes = LazyCell::new(|| Diff::between(rules, stored, sent));
    released.clone().take_where(&mut |path, edit| {
        let is_text = |value| merge::is_merged_as_text(rules, path, edit, &value);
        edit.change.items().is_none()
            && !value_at(stored, path).is_some_and(is_text)
            && changes.iter().any(|it| it.overlaps(path))
    })
}

/// Returns the paths that the editor changed.
fn record_changes(
    context: &Context,
    stored: &Json,
    author: &Author,
    edits: &mut Edits,
) -> Vec<Path> {
    let recorder = Recorder::new(
        &context.rules,
        std::mem::take(edits),
        &context.sent,
        author,
        context.doubt(),
    );
    let recorded = recorder.record_changes(stored);
    *edits = recorded.edits;
    // If this is an upgrade, the values that it replaces are an old release's, not to be put back.
    for path in recorded.changed.iter().filter(|_| context.write.writer.is_installer) {
        let path = edits.covering(path).map(|(path, _)| path.clone());
        path.and_then(|path| edits.get_mut(&path))
            .into_iter()
            .for_each(|it| it.operators = OperatorValue::default());
    }
    recorded.changed
}
