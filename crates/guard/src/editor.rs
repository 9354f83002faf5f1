//! An editor's write: stored as typed, with what it changed recorded as edits.

use json::Json;
use merge::{
    Author, Change, Diff, Doubt, Edit, Edits, Held, Obstacle, OperatorValue, Recorder, Rules,
    Scope, Walker,
    formats::{Format, lines},
    path::Path,
};

use crate::{
    adapt,
    commands::Commands,
    context::{Context, Draft, Freeze},
    decision::{CommandFault, Decision, End, Event, Ignored, Kept, Notice},
    ownership::{Listing, Managers},
    pins,
    record::Record,
    record_source::{Origin, RecordSource},
    repair,
    scope::{self, Reach},
    store::{self, Outcome},
    texts,
    write::RELEASE,
};

pub fn write(context: &Context, mut source: RecordSource, decision: &mut Decision) {
    let Context { rules, stored, sent, .. } = context;
    if context.is_immutable() {
        return store::leave_alone(context, &source, decision);
    }
    decision.ignore_commands(context.write.commands(), Ignored::UnlessStored);
    let mut draft =
        Draft { document: sent.clone(), edits: source.adapted_edits(context, decision) };
    let commands = Commands::read(context, &draft, &mut decision.notices);
    let drops_record = source.record.is_none() && commands.releases_everything();
    if drops_record {
        decision.notices = vec![Notice::DroppedUnreadable];
        (source.record, source.text) = (Some(Record::default()), None);
    }
    decision.tell_pins(pins::changed(rules, stored, sent));
    decision.events.extend(texts::faults(rules, &draft.edits, stored, sent));

    let managers = &Managers::read(context, &source);
    let (released, put_back, has_released) = match &source.record {
        Some(record) => edit(context, managers, &source, record, &commands, &mut draft, decision),
        None => {
            let refusal = Notice::Command(RELEASE, CommandFault::UnreadableRecord);
            decision.notices.extend((!commands.is_empty()).then_some(refusal));
            Default::default()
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
    let (changed, has_released) =
        (context.differences(stored, &draft.document), has_released || drops_record);
    let outcome = Outcome { draft, released, changed, undone: Vec::new(), put_back, has_released };
    store::store(context, &source, managers, outcome, decision);
}

/// Records the changes and runs the commands. Returns the fields of [`Outcome`] that tell of releases.
fn edit(
    context: &Context,
    managers: &Managers,
    source: &RecordSource,
    record: &Record,
    commands: &Commands,
    draft: &mut Draft,
    decision: &mut Decision,
) -> (Edits, Vec<Path>, bool) {
    let Context { rules, sent, write, .. } = context;
    let text = |text: &str| (!text.is_empty()).then(|| text.into());
    let author = &Author {
        by: text(write.writer.user),
        at: write.writer.time.as_deref().and_then(text),
        applied_as: managers.is_apply().then(|| write.writer.manager.into()),
    };
    // A backup that is created counts as an edit of what its record describes, so its data wins. In
    // one that is written over an object, all else is as likely an old release's as an edit.
    let stored = &match source.origin {
        _ if context.is_create() => adapt::with_edits(rules, &draft.edits, sent),
        Origin::Backup(_) => sent.clone(),
        _ => context.stored.clone(),
    };
    merge::follow_editors_items(rules, &mut draft.edits, stored, sent);
    let before = draft.edits.clone();
    let changed = record_changes(context, stored, author, &mut draft.edits);

    commands.check_paths(rules, draft, &mut decision.notices);
    let released = commands.take_released(&mut draft.edits);
    let (waiting, due) =
        commands.sort_released(context, [&record.released, &released], &draft.edits);
    draft.document = merge::undo_edits(rules, &Path::default(), sent, &due, &draft.edits).0;
    repair::after_release(context, draft, &due);
    let adopted = commands.keep(context, draft, author, &mut decision.notices);
    adapt::split_recognised(rules, &mut draft.edits, &draft.document);
    adapt::to_record(rules, &mut draft.edits, &draft.document);

    // Events are derived from the edits before and after.
    let Draft { document, edits } = &*draft;
    let (followed, changed): (Vec<Path>, Vec<Path>) =
        changed.into_iter().partition(|it| rules.is_followed(it));
    let named = changed.iter().chain(&adopted).flat_map(|path| edits.overlapping(path));
    let named: json::Set<&Path> = named.map(|(path, _)| path).collect();
    for (path, edit) in
        edits.iter().filter(|(path, edit)| named.contains(path) || before.get(path) != Some(edit))
    {
        decision.tell([path.clone()], Event::Recorded(kept_as(rules, path, edit)));
    }
    let mut ended = before.clone();
    let ended =
        ended.take_where(&mut |path, _| !edits.any_overlaps(path) && !released.any_overlaps(path));
    let [mut sent_tree, mut result] = [sent, document].map(Walker::new);
    let mut put_back = Vec::new();
    for (path, edit) in ended.iter().chain(released.iter()) {
        let value = result.get(path);
        let is_operators =
            edit.operators.held.as_ref().is_some_and(|it| it.value() == value.as_ref());
        let (is_certain, has_changed) =
            (edit.operators.certain().is_some(), value != sent_tree.get(path));
        let is_back =
            if is_certain { is_operators || has_changed } else { is_operators && has_changed };
        let end = match released.get(path) {
            None if edit.flags.is_dormant
                && !changed
                    .iter()
                    .any(|it| it.overlaps(path) && edit.operators.value().is_some()) =>
            {
                End::Superseded
            }
            None => End::ChangedBack,
            Some(_) if context.freeze == Freeze::Lasts => End::ReleasedUnderFreeze,
            Some(_) if is_back && due.get(path).is_some() => End::PutBack,
            Some(_) if context.profile.is_irreversible(path) => End::Irreversible,
            Some(_) => End::Released,
        };
        put_back.extend(matches!(end, End::PutBack | End::ChangedBack).then(|| path.clone()));
        decision.tell([path.clone()], Event::Ended(end));
    }
    decision.is_change = !(changed.is_empty() && followed.is_empty());
    decision.tell(followed, Event::Followed);
    decision.tell(outside_fields(context, stored), Event::OutsideFields);
    decision.tell(adapt::not_in_effect(rules, edits, document), Event::Bypassed);
    let is_left_out = |(path, edit): &(&Path, &Edit)| {
        edit.author.applied_as.as_deref() == Some(write.writer.manager)
            && edit.author.by == author.by
            && edit.operators.lacked_depth().is_some()
            && match managers.listing(path) {
                Some(listing) => listing == Listing::Unlisted,
                // An apply that lists nothing leaves no trace.
                None => !decision.is_change && write.commands().is_empty(),
            }
    };
    let left_out: Vec<Path> =
        edits.iter().filter(is_left_out).map(|(path, _)| path.clone()).collect();
    decision.tell(left_out, Event::NoLongerApplied);
    (waiting, put_back, !(released.is_empty() && due.is_empty()))
}

/// Returns the paths that the editor changed.
fn record_changes(
    context: &Context,
    stored: &Json,
    author: &Author,
    edits: &mut Edits,
) -> Vec<Path> {
    // Under a freeze the stored value may never have been the operator's.
    let doubt = if context.freeze == Freeze::None { Doubt::NONE } else { Doubt::ASSUMED };
    let recorder =
        Recorder::new(&context.rules, std::mem::take(edits), &context.sent, author, doubt);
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

/// The editor's changes that `fields` could keep, and does not.
fn outside_fields(context: &Context, stored: &Json) -> Vec<Path> {
    let Context { guard, profile, rules, sent, .. } = context;
    let scope = &|path: &[_]| match (rules.scope)(path) {
        Scope::All => Scope::Nothing,
        _ => scope::of(guard, profile, Reach::Possible, path),
    };
    let [mut old, mut new] = [stored, sent].map(Walker::new);
    let mut paths = Diff::between(&Rules { scope, ..*rules }, stored, sent);
    paths.retain(|path| {
        let (values, parent) = ([old.get(path), new.get(path)], new.get(&path.parent()));
        !rules.is_pinned(path)
            && !rules.schema.is_no_edit(
                path,
                values.each_ref().map(Option::as_ref),
                parent.as_ref(),
            )
    });
    paths
}

/// What an edit holds, for telling the editor.
fn kept_as(rules: &Rules, path: &Path, edit: &Edit) -> Kept {
    let value = match &edit.change {
        _ if rules.is_until_upgrade(path) => return Kept::Hotfix,
        Change::Removed => return Kept::Removal,
        Change::Items(items) if !items.wants_items() && !items.is_empty() => return Kept::Removal,
        Change::Items(_) | Change::Stored => return Kept::Value,
        Change::Value(value)
            if value.is_list()
                && !rules.is_one_change(path, edit.operators.value(), Some(value)) =>
        {
            return Kept::WholeList;
        }
        Change::Value(value) => value,
    };
    let (rules, format, base) =
        (&rules.for_edit(edit), rules.format_of_text(path), edit.operators.value());
    let Some(text) = value.as_str() else { return Kept::Value };
    let is_merged = merge::is_merged_as_text(rules, path, base, value);
    match &edit.operators.held {
        Some(Held::Value(base)) if is_merged && lines::is_within_limits(&text) => {
            Kept::Lines(lines::changed_lines(&base.as_str().unwrap_or_default(), &text))
        }
        _ if format.is_past_limits(value) => Kept::WholePastLimits,
        None if is_merged => Kept::WholeForNow,
        // One line is a value like any other, and a text that the operator lacks hides nothing.
        Some(Held::Absent { .. }) => Kept::Value,
        _ if format == Format::Unstated && text.trim_ascii().contains('\n') => Kept::WholeText,
        _ => Kept::Value,
    }
}
