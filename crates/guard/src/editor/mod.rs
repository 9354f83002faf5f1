//! An editor's write: stored as typed, with what it changed recorded as edits, and its commands run.

mod changes;
mod doubts;
mod events;
mod faults;
mod last_applied;

use json::{Json, Set};
use merge::{Edits, Mine, path::Path, texts};

pub use self::{changes::as_shown, faults::broken_texts, last_applied::without_mistaken_drops};
use crate::{
    commands::Commands,
    context::{Context, Draft, Freeze},
    decision::{CommandFault, Decision, Event, Ignored, Notice},
    ownership::Managers,
    pins,
    record::Source,
    saved::SavedEdits,
    store::{self, Outcome},
    write::{REASON, RELEASE},
};

pub fn write(context: &Context, mut source: Source, decision: &mut Decision) {
    let Context { rules, stored, sent, .. } = context;
    if context.is_immutable() {
        return store::leave_alone(context, &source, decision);
    }
    decision.ignore_commands(context.write.commands(), Ignored::UnlessStored);
    let draft = Draft { document: sent.clone(), edits: source.edits(context, decision) };
    let commands = Commands::read(context, &draft, &mut decision.notices);
    let drops_record = source.record.is_none() && commands.ends_everything();
    if drops_record {
        decision.notices = vec![Notice::DroppedUnreadable];
        source.drop_unreadable();
    }
    decision.tell_pins(pins::changed(rules, stored, sent));
    decision.events.extend(broken_texts(context, &draft.edits, stored, sent));

    let managers = &Managers::read(context);
    let mut outcome = if source.record.is_some() {
        edit(context, managers, &source, &commands, draft, decision)
    } else {
        if !commands.is_empty() {
            decision.notices.push(Notice::Command(RELEASE, CommandFault::UnreadableRecord));
        }
        Outcome { draft, ..Outcome::default() }
    };
    let pinned = pins::enforce(rules, &mut outcome.draft.document, stored, stored);
    for (path, _) in &pinned {
        // An added text is one edit, which has the pin in it from now on.
        let Draft { document, edits } = &mut outcome.draft;
        edits.change_overlapping(path, &mut |path, edit| {
            if edit.mine.value().is_some_and(Json::is_string) && !rules.is_pinned(path) {
                edit.mine = Mine::of(merge::value_at(rules, document, path).as_ref());
            }
        });
    }
    decision.tell_pins(pinned);
    if context.freeze == Freeze::Dropped {
        decision.notices.push(Notice::Lifted);
    }
    if context.is_create() && outcome.draft.edits.is_empty() {
        decision.notices.push(Notice::NothingKeptYet);
    }
    outcome.needs_seal |= drops_record;
    store::store(context, &source, managers, outcome, decision);
}

/// Records the changes and runs the commands.
fn edit(
    context: &Context,
    managers: &Managers,
    source: &Source,
    commands: &Commands,
    mut draft: Draft,
    decision: &mut Decision,
) -> Outcome {
    let Context { rules, sent, .. } = context;
    let mut author = context.author();
    author.applied_as = managers.is_apply().then(|| (*context.write.writer.manager).into());
    // A backup that is created counts as an edit of what its record describes, so its data wins. In
    // one that is written over an object, all else is as likely an old release's as an edit.
    let stored = &match source.is_brought() {
        _ if context.is_create() => {
            texts::close(rules, &merge::lay(rules, sent, &draft.edits).document)
        }
        true => sent.clone(),
        false => context.stored.clone(),
    };
    let (before, mut digests) = (draft.edits.clone(), source.digests(context, &draft.edits));
    let changes = changes::record(context, managers, stored, &author, &mut draft.edits);
    let after_changes = draft.edits.clone();

    commands.check_paths(rules, &draft, &mut decision.notices);
    let mut dropped =
        source.record.as_ref().map(|record| record.dropped.clone()).unwrap_or_default();
    let mut ended = commands.end_edits(context, managers, &mut draft, &mut dropped);
    let reviewed = commands.review(&mut draft.edits);
    let imported = commands
        .import
        .clone()
        .map(|saved| saved.import(context, &mut draft, Some(&author), decision));
    let kept = commands.keep(context, &mut draft, &author, &reviewed, &mut decision.notices);

    let named = changes.recorded.iter().chain(&kept).chain(imported.iter().flatten());
    let mut made = standing_at(&draft.edits, named);
    decision.events.extend(events::recorded(context, &draft, &made));
    decision.tell(reviewed.iter().filter(|path| !made.contains(*path)).cloned(), Event::Reviewed);
    give_reason(commands, made.iter().chain(&reviewed), &mut draft.edits, &mut decision.notices);
    if !made.is_empty() || !changes.passed_over.is_empty() {
        decision.notices.extend(events::about_operator(context, &before));
    }

    let mut ends = events::ended_by_hand(&before, &after_changes, &changes.recorded);
    ends.extend(ended.ends.iter().cloned());
    // A count that had no owner would get none from `kubectl scale`, and that edit would go unseen.
    let is_shipped = |path: &Path| {
        before.get(path).is_some_and(|edit| edit.notes.is_shared) || !managers.has_other_applier()
    };
    let counts = ends.iter().map(|(path, _)| path).filter(|path| context.profile.is_scaled(path));
    ended.handover.left_over.extend(counts.filter(|path| is_shipped(path)).cloned());
    made.extend(ends.iter().map(|(path, _)| path.clone()));
    decision.events.extend(ends.into_iter().map(|(path, end)| (path, Event::Ended(end))));
    if !made.is_empty()
        && let Some(Ok(saved)) = SavedEdits::to_restore(context)
    {
        decision.tell(saved.differing(context, &draft, made.into_iter().collect()), Event::Unsaved);
    }
    decision.is_change = !(changes.recorded.is_empty() && changes.followed.is_empty());
    decision.tell(changes.followed.clone(), Event::Followed);
    decision.events.extend(changes.passed_over.clone());
    if !draft.edits.is_empty() {
        decision.tell(
            context.not_in_effect(&changes.in_reach(&draft.edits), &draft.document),
            Event::Bypassed,
        );
    }
    let left_out =
        events::no_longer_applied(context, managers, &draft.edits, &author, decision.is_change);
    decision.tell(left_out, Event::NoLongerApplied);

    let unrecorded = changes.followed.iter().chain(&reviewed).chain(imported.iter().flatten());
    digests.note_edit(context, &before, &draft.edits, &Vec::from_iter(unrecorded.cloned()));
    // Under the operator's last seal, the same followed change would look like a write that was not stored.
    let has_unrecorded_change = !changes.followed.is_empty() && !draft.edits.is_empty();
    let needs_seal = imported.is_some() || ended.has_acted || has_unrecorded_change;
    Outcome { draft, digests, dropped, handover: ended.handover, needs_seal }
}

/// The paths of the edits that overlap any of `paths`.
fn standing_at<'a>(edits: &Edits, paths: impl Iterator<Item = &'a Path>) -> Set<Path> {
    let standing = paths.flat_map(|path| edits.overlapping(path));
    let mut paths: Vec<Path> = standing
        .filter(|(_, edit)| !edit.notes.is_released)
        .map(|(path, _)| path.clone())
        .collect();
    json::sort_by(&mut paths, Path::cmp);
    paths.into_iter().collect()
}

fn give_reason<'a>(
    commands: &Commands,
    paths: impl Iterator<Item = &'a Path>,
    edits: &mut Edits,
    notices: &mut Vec<Notice>,
) {
    let Some(reason) = &commands.reason else { return };
    let mut is_given = false;
    for path in paths {
        if let Some(edit) = edits.get_mut(path) {
            edit.notes.author.reason = Some(reason.clone());
            is_given = true;
        }
    }
    if !is_given {
        notices.push(Notice::Command(REASON, CommandFault::NothingToExplain));
    }
}
