//! An operator's write. It is always allowed, and passes these steps:
//!
//! 1. Mine is the stored document with every edit in effect, and base is that without them.
//! 2. Theirs is what the write says of the operator's wishes ([`theirs`]).
//! 3. Some edits begin ([`unseen`]) or end ([`endings`]) by what it says.
//! 4. The three are merged, and the edits are flagged by what that finds ([`flags`]).
//! 5. The next edits are the difference between the next base and the result.
//! 6. The result is mended so that the API server accepts it, or held back by a [`freeze`].

mod endings;
mod fights;
mod flags;
mod freeze;
mod theirs;
mod unseen;

use json::{Json, Set};
use merge::{
    Edits, Finding, Mine, Obstacle, Rules, Versions, Walker, comments, marks, path::Path, texts,
};

pub use self::fights::{end_fight, keep_own_labels};
use self::flags::Flagging;
use crate::{
    context::{Context, Draft},
    decision::{Decision, End, Event, Ignored, Notice, PinState, SavedFault},
    ownership::Managers,
    pins,
    record::{Digests, Source, credentials},
    repair,
    saved::SavedEdits,
    size_budget,
    store::{self, Outcome},
};

pub fn write(context: &Context, source: Source, decision: &mut Decision) {
    let managers = &Managers::read(context);
    let mut told = Decision::default();
    let edits = source.edits(context, &mut told);
    let mut outcome = if context.was_frozen() || source.record.is_none() {
        freeze::hold(context, managers, &source, edits, &mut told)
    } else {
        reconcile(context, managers, &source, edits, &mut told)
    };
    if context.is_create() && !source.is_brought() {
        restore(context, &mut outcome.draft, &mut told);
    }

    let changes_data = || {
        !merge::is_same(
            &Rules { text_levels: 0, ..context.freeze_rules },
            &context.stored,
            &outcome.draft.document,
        )
    };
    // To an immutable object, only the repeat of the write that made it so can succeed.
    if context.is_immutable() && (context.is_create() || changes_data()) {
        return store::leave_alone(context, &source, decision);
    }
    decision.events = told.events;
    decision.notices.extend(told.notices);
    decision.ignore_commands(context.write.commands(), Ignored::Operator);
    store::store(context, &source, managers, outcome, decision);
}

/// No operator is denied its object: saved edits that cannot be imported are a warning.
fn restore(context: &Context, draft: &mut Draft, told: &mut Decision) {
    match SavedEdits::to_restore(context) {
        Some(Ok(_)) if context.is_immutable() => {
            told.notices.push(Notice::NotRestored(SavedFault::ForImmutable));
        }
        Some(Ok(saved)) => {
            let restored = saved.import(context, draft, None, told);
            told.tell(restored, Event::Restored);
        }
        Some(Err(fault)) => told.notices.push(Notice::NotRestored(fault)),
        None => {}
    }
}

/// The edits of one write, sorted by what is to become of them.
struct Reconciler<'a> {
    context: &'a Context<'a>,
    managers: &'a Managers<'a>,
    /// The document that was sent, with the pins, and with each settled text as it is stored.
    sent: Json,
    /// The edits that take part in the merge.
    edits: Edits,
    /// Those that stand as they are: comments, edits under a pin, and edits in a settled text.
    aside: Edits,
    /// Those that have no place in the stored document, nor in the operator's.
    dormant: Edits,
    findings: Vec<(Path, Finding)>,
}

fn reconcile(
    context: &Context,
    managers: &Managers,
    source: &Source,
    mut edits: Edits,
    told: &mut Decision,
) -> Outcome {
    let Context { rules, stored, sent, .. } = context;
    let before = edits.clone();
    let mut digests = source.digests(context, &edits);
    let aside = edits.take_where(&mut |path, _| path.is_comment() || rules.is_pinned(path));
    let mut pinned = sent.clone();
    pins::enforce(rules, &mut pinned, sent, stored);
    let (sent, dormant, findings) = (pinned, Edits::default(), Vec::new());
    let mut reconciler = Reconciler { context, managers, sent, edits, aside, dormant, findings };
    let unread = reconciler.set_aside_texts(&digests);

    let mut versions = reconciler.versions();
    let mut is_revised = credentials::recall(context, &mut reconciler.edits, &versions.theirs);
    let has_displaced =
        endings::end_displaced(context, managers, source, &mut reconciler.edits, &versions, told);
    is_revised |= has_displaced;
    is_revised |= flags::end_conflicts(rules, &mut reconciler.edits, &versions);
    is_revised |= unseen::adopt(&mut reconciler, &versions.theirs, &digests, told);
    if is_revised {
        versions = reconciler.versions();
    }
    let (mut result, mut next_base) = reconciler.merge(&versions);
    if let Some(mine) =
        endings::end_rollback(context, &mut reconciler.edits, &versions, &next_base, told)
    {
        versions.mine = mine;
        (result, next_base) = reconciler.merge(&versions);
    }

    let Reconciler { mut edits, mut aside, mut dormant, findings, .. } = reconciler;
    endings::end_hotfix_comments(&mut aside, &findings);
    let shipped =
        endings::take_shipped(context, managers, &edits, &findings, &versions, &mut next_base);
    let has_moved = || {
        !merge::is_same(rules, &versions.mine, &result)
            || !merge::is_same(rules, &versions.base, &next_base)
    };
    // Where every edit was set aside, none depends on the answer.
    let is_news = !(edits.is_empty() && findings.is_empty()) && has_moved();
    let mut flagging = Flagging::new(context, managers, &versions, [&result, &next_base], is_news);
    flagging.note(&mut edits, &mut aside, &mut dormant, &findings);
    if is_news {
        edits = merge::diff(rules, &next_base, &result, &edits);
        edits.take_where(&mut |path, _| rules.is_followed(path) || rules.is_pinned(path));
        record_comments_of_split_texts(context, &before, &edits, &mut aside);
    }
    flagging.put_back(&mut edits, dormant);

    let mut draft = Draft { document: texts::close(rules, &result), edits };
    let mut repairs = mend(context, managers, &mut draft, &versions.theirs, told);
    let is_read = |path: &Path| !path.prefixes().any(|text| unread.contains(text));
    let own_comments = aside.clone().take_where(&mut |path, _| path.is_comment() && is_read(path));
    let bypassed = own_comments.clone().take_where(&mut |path, _| digests.is_reverted(path));
    let mine = &comments::lay(rules, stored, None, &bypassed);
    draft.document = comments::lay(rules, &draft.document, Some(mine), &own_comments);
    let laid = draft.edits.iter().chain(own_comments.iter());
    draft.document = comments::keep_layout(rules, &draft.document, mine, &versions.theirs, laid);
    flagging.finish(&before, &mut draft.edits, &repairs, told);
    for (path, edit) in aside.iter() {
        if !draft.edits.any_overlaps(path) || path.is_comment() {
            draft.edits.insert(path.clone(), edit.clone());
        }
    }

    flags::tell_standing(context, &digests, &draft, &repairs, told);
    told.tell(
        shipped.into_iter().filter(|path| !draft.edits.any_overlaps(path)),
        Event::Ended(End::Shipped),
    );
    told.events.append(&mut repairs);
    told.tell_pins(pins::unmet(rules, &context.sent));
    digests.note_merge(context, &draft);
    let dropped = freeze::held_removals(context, managers, source, &draft, &findings);
    Outcome { draft, digests, dropped, needs_seal: has_displaced, ..Outcome::default() }
}

/// A text that was one edit `before`, as while it was no valid YAML, may be merged by its fields now.
/// Its comments then need edits of their own.
fn record_comments_of_split_texts(
    context: &Context,
    before: &Edits,
    after: &Edits,
    remarks: &mut Edits,
) {
    let Context { rules, stored, .. } = context;
    let is_text = |value: Option<&Json>| {
        value.is_some_and(|value| value.is_string() && !marks::has_mark(value))
    };
    let split = before.clone().take_where(&mut |path, edit| {
        is_text(edit.mine.value())
            && is_text(edit.base.value())
            && after.get(path).is_none()
            && !rules.is_hotfix(path)
            && !edit.notes.has_conflict
            && edit.notes.held_back.is_none()
    });
    if split.is_empty() {
        return;
    }
    let shipped = texts::close(rules, &merge::undo(rules, stored, &split, &Edits::default()));
    for path in comments::record(rules, &shipped, stored, remarks) {
        if let Some((remark, (_, text))) = remarks.get_mut(&path).zip(split.covering(&path)) {
            remark.notes.author = text.notes.author.clone();
        }
    }
}

/// Makes of a merged document one that has the pins, and that the API server accepts.
fn mend(
    context: &Context,
    managers: &Managers,
    draft: &mut Draft,
    theirs: &Json,
    told: &mut Decision,
) -> Vec<(Path, Event)> {
    repair::keep_restart(&context.rules, &mut draft.document, &context.stored);
    told.tell_pins(enforce_pins(context, &mut draft.document));
    let shed = size_budget::shed_keys(context, draft, theirs);
    let mut repairs: Vec<_> = shed.into_iter().map(|key| (key, Event::TooLarge)).collect();
    repairs.extend(repair::after_merge(context, draft, theirs, &|path| managers.leaves_out(path)));
    repairs
}

/// Returns the pins that have no place. An immutable object stays as it is stored.
fn enforce_pins(context: &Context, document: &mut Json) -> Vec<(Path, PinState)> {
    let Context { rules, stored, sent, .. } = context;
    if context.is_immutable() && pins::about_immutable(rules, stored).is_some() {
        *document = merge::guarded_part(&context.freeze_rules, stored, document);
        return Vec::new();
    }
    let mut states = pins::enforce(rules, document, sent, stored);
    states.retain(|(_, state)| *state == PinState::NoPlace);
    states
}

impl Reconciler<'_> {
    /// A text needs no reading where the write only repeats it, and gets none where the write has
    /// more than it can afford. Either way it stays as it is stored. Returns those texts.
    fn set_aside_texts(&mut self, digests: &Digests) -> Set<Path> {
        let Context { rules, stored, .. } = self.context;
        let mut unread = Set::default();
        for (path, is_echo) in digests.settled() {
            if is_echo {
                self.findings.push((path.clone(), Finding::Carried));
            }
            unread.insert(path.clone());
        }
        let (mut stored, mut sent) = (Walker::new(rules, stored), Walker::new(rules, &self.sent));
        for path in &unread {
            self.aside.extend(self.edits.take_below(path));
            sent.set(path, stored.get(path));
        }
        if !size_budget::is_far_from_limits(self.context.write) {
            // A merge reads a text three times: as it is stored, as it is sent, and as the result.
            let mut floor = rules.meter.left() / 3 * 2;
            let comments = self.aside.paths().filter(|path| path.is_comment());
            let edited = self.edits.paths().chain(comments);
            for path in Digests::texts_around(rules, edited, &self.context.stored) {
                let Some(text) = stored.get(&path).filter(|_| !unread.contains(&path)) else {
                    continue;
                };
                if rules.meter.left() > floor {
                    texts::open(rules, &path, &text);
                    if let edits @ 1.. = self.aside.below(&path).count() {
                        floor = floor.saturating_add(comments::cost_of(&text, edits));
                    }
                    continue;
                }
                let is_echo = sent.get(&path).is_some_and(|sent| sent == text);
                let finding = if is_echo {
                    Finding::Carried
                } else {
                    Finding::HeldBack(Obstacle::TooMuchAtOnce)
                };
                self.aside.extend(self.edits.take_below(&path));
                sent.set(&path, Some(text));
                self.findings.push((path.clone(), finding));
                unread.insert(path);
            }
        }
        self.sent = sent.finish();
        unread
    }

    fn versions(&mut self) -> Versions<Json> {
        let Context { rules, stored, .. } = self.context;
        let mut laid = merge::lay(rules, stored, &self.edits);
        if !laid.unplaced.is_empty() {
            // The operator may bring back the part that a dormant edit lies in.
            let (mut woken, mut sent) =
                (Walker::new(rules, stored), Walker::new(rules, &self.sent));
            for (path, depth) in &laid.unplaced {
                let is_lost = self.edits.get(path).is_some_and(|edit| edit.mine == Mine::Stored);
                if let Some(part) = sent.get(path.prefix(*depth)).filter(|_| !is_lost) {
                    woken.set(path.prefix(*depth), Some(part));
                }
            }
            laid = merge::lay(rules, &woken.finish(), &self.edits);
            for (path, _) in &laid.unplaced {
                self.dormant.extend(self.edits.take_below(path));
            }
        }
        let base = merge::base_of(rules, &laid.document, &self.edits);
        let theirs =
            theirs::of(self.context, self.managers, &self.edits, &base, &self.sent, &laid.changed);
        Versions { base, mine: laid.document, theirs }
    }

    /// Returns the result and the next base.
    fn merge(&mut self, versions: &Versions<Json>) -> (Json, Json) {
        let Versions { base, mine, theirs } = versions;
        let values = Versions { base, mine, theirs }.map(Some);
        let (merged, findings) =
            merge::merge(&self.context.rules, &self.edits, &Path::default(), values);
        self.findings.extend(findings);
        let or_theirs = |document: Option<Json>| document.unwrap_or_else(|| theirs.clone());
        (or_theirs(merged.result), or_theirs(merged.base))
    }
}
