//! An operator's write: allowed, with the edits applied to it, or the stored data under a freeze.

use std::slice;

use json::{Json, Map, Set};
use merge::{
    Applied, Change, Edit, Edits, Flags, Held, Obstacle, Placement, Walker,
    formats::{Format, yaml},
    path::{Path, Step},
};

use crate::{
    adapt, conflicts,
    context::{Context, Draft, Freeze},
    decision::{Decision, End, Event, Ignored, Notice, PinState, Repair, SavedFault},
    intent::{Intent, Provenance},
    observe::Observation,
    ownership::Managers,
    pins,
    record_source::RecordSource,
    repair,
    repeats::Bases,
    saved::SavedEdits,
    size_budget,
    store::{self, Endings, Outcome},
    texts,
};

struct Reconciler<'a> {
    context: &'a Context<'a>,
    intent: &'a Intent<'a>,
    /// The document as the operator wants it.
    shipped: Json,
}

pub fn write(context: &Context, source: RecordSource, decision: &mut Decision) {
    let Context { rules, stored, sent, .. } = context;
    let managers = &Managers::read(context, &source);
    let intent = &Intent::new(context, managers, &source);
    let mut told = Decision::default();

    let mut edits = source.edits(context, &mut told);
    let (mut bases, mut news) = (Bases::read(context, source.bases(), &edits), sent.clone());
    let standing = bases.take_repeats(context, intent, &mut edits, &mut news, &mut told);
    adapt::to_formats(rules, &mut edits, source.shown_in(context));
    let mut stored_tree = Walker::new(stored);
    let mut is_lost =
        |path: &Path, edit: &Edit| edit.change == Change::Stored && stored_tree.get(path).is_none();
    told.tell_ended(&edits.take_where(&mut is_lost), End::Lost);
    let is_listed = &|list: &Path, item: &Json| managers.lists_by_key(list, item);
    let named = merge::follow_operators_items(rules, &mut edits, [stored, &news], is_listed);
    let reconciler = Reconciler { context, intent, shipped: intent.shipped(&edits, &named) };
    adapt::to_operators_texts(rules, &mut edits, stored, &reconciler.shipped);
    let mut draft = match context.was_frozen() || source.record.is_none() {
        true => reconciler.hold(edits, &mut told),
        false => reconciler.merge(edits, &mut told),
    };
    bases.note_merge(context, intent, &draft.edits, &told.events);
    draft.edits.extend(standing);

    if context.is_create() && !source.is_backup() {
        restore(context, &mut draft, &mut told, &mut decision.notices);
    }

    let [changed, undone] = [stored, sent].map(|it| context.differences(it, &draft.document));
    decision.is_change = changed != undone || !context.differences(stored, sent).is_empty();
    // To an immutable object, only the repeat of the write that made it so can succeed.
    if context.is_immutable() && (context.is_create() || !changed.is_empty()) {
        return store::leave_alone(context, &source, decision);
    }
    decision.events = told.events;
    decision.notices.extend(told.notices);
    decision.ignore_commands(context.write.commands(), Ignored::Operator);
    let released = source.record.as_ref().filter(|_| context.was_frozen());
    let released = released.map(|record| record.released.clone()).unwrap_or_default();
    let endings = Endings { released, ..Endings::default() };
    let outcome = Outcome { draft, bases, changed, undone, endings };
    store::store(context, &source, managers, outcome, decision);
}

/// No operator is denied its object: saved edits that cannot be imported are a warning.
fn restore(context: &Context, draft: &mut Draft, told: &mut Decision, notices: &mut Vec<Notice>) {
    match SavedEdits::to_restore(context) {
        Some(Ok(_)) if context.is_immutable() => {
            notices.push(Notice::NotRestored(SavedFault::ForImmutable))
        }
        Some(Ok(saved)) => {
            let restored = saved.import(context, draft, None, told);
            told.tell(restored, Event::Restored);
        }
        Some(Err(fault)) => notices.push(Notice::NotRestored(fault)),
        None => {}
    }
}

impl Reconciler<'_> {
    fn merge(&self, mut edits: Edits, decision: &mut Decision) -> Draft {
        let Self { context: context @ Context { rules, stored, sent, .. }, shipped, .. } = self;
        let mut applied = self.apply(&edits);
        let is_own = &|path: &Path, edit: &Edit| self.intent.is_own(path, edit);
        let in_conflict = Vec::from_iter(edits.in_conflict().cloned());
        if conflicts::end_settled(&mut edits, &applied, &|edits| self.apply(edits), is_own) {
            applied = self.apply(&edits);
        }
        let mut before = edits.clone();
        let yielded = self.yielded(&edits, &applied);
        let mut ended = self.observe(&mut edits, &applied, &|edit, observation| {
            self.settle(edit, observation);
            true
        });
        decision.tell_ended(&ended, End::Upgraded);
        decision.tell_ended(&yielded, End::Yielded);
        ended.extend(yielded);
        if !ended.is_empty() {
            for edits in [&mut before, &mut edits] {
                edits.take_where(&mut |path, _| ended.get(path).is_some());
            }
            applied = self.apply(&before);
        }

        let settled = Vec::from_iter(edits.iter().map(|(_, edit)| edit.flags.has_conflict));
        let mut draft = Draft { document: applied.document.clone(), edits };
        repair::keep_restart(rules, &mut draft.document, stored);
        let placeless_pins = self.enforce_pins(&mut draft.document);
        let unwritten = texts::close(rules, &mut draft.document, stored);
        unwritten.iter().for_each(|key| draft.mark_conflict(key));
        let mut interventions = Decision::default();
        interventions.tell(unwritten, Event::Unmerged(Obstacle::WrongResult));
        interventions.tell(size_budget::shed_keys(context, &mut draft, shipped), Event::TooLarge);
        let leaves_out = &|path: &Path| self.intent.managers.leaves_out(path);
        interventions.events.extend(repair::after_merge(context, &mut draft, shipped, leaves_out));

        let repaired = Vec::from_iter(interventions.events.iter().map(|(path, _)| path.clone()));
        let repaired = conflicts::digest_of(shipped, &repaired);
        let mut unmerged = Map::default();
        let held_back = before.paths().zip(&applied.placements).zip(settled).map(
            |((path, placement), had_conflict)| match placement {
                Placement::Unmerged(_) => {
                    let is_key = rules.format(path.prefix(1)) == Some(Format::Unopened);
                    let text = unmerged.entry(if is_key { path.ancestor(1) } else { path.clone() });
                    text.or_insert_with_key(|text| {
                        conflicts::digest_of(shipped, slice::from_ref(text))
                    })
                    .clone()
                }
                _ => repaired.clone().filter(|_| !had_conflict),
            },
        );
        conflicts::note_causes(&before, &mut draft.edits, held_back);
        let is_clear = |path: &Path| {
            draft.edits.get(path).is_some_and(|it| !it.flags.has_conflict && !it.flags.is_dormant)
        };
        decision.tell(in_conflict.into_iter().filter(is_clear), Event::ConflictEnded);

        self.describe(&before, &applied, &draft, &interventions.events, decision);
        decision.events.extend(interventions.events);
        decision.tell_pins(placeless_pins);
        decision.tell_pins(unmet_pins(context, sent));
        adapt::to_record(rules, &mut draft.edits, &draft.document);
        draft
    }

    /// Under a freeze the stored data stays, and the record learns what lifting it would bring.
    fn hold(&self, mut edits: Edits, decision: &mut Decision) -> Draft {
        let context @ Context { rules, freeze_rules, stored, sent, .. } = self.context;
        let applied = self.apply(&edits);
        // No merge is stored, so the next one needs the base that it has. And the policy's own output
        // has the stored value too.
        let upgraded = self.observe(&mut edits, &applied, &|_, observation| {
            let is_as_stored = observation.sent.value() == observation.stored.as_ref();
            let is_unshown =
                observation.lacks_edit || matches!(observation.placement, Placement::Dormant);
            let may_be_own_output =
                is_unshown && is_as_stored && observation.provenance != Provenance::Own;
            !(may_be_own_output || matches!(observation.placement, Placement::Merged(_)))
        });
        decision.tell_ended(&upgraded, End::Upgraded);
        edits.take_where(&mut |path, _| upgraded.get(path).is_some());
        let rest = if context.is_config_map() { sent } else { &applied.document };
        let mut document = merge::guarded_part(freeze_rules, stored, rest);
        decision.tell_pins(self.enforce_pins(&mut document));
        decision.tell_pins(unmet_pins(context, sent));
        texts::close(rules, &mut document, stored);
        adapt::to_record(rules, &mut edits, &document);

        let [stored, sent] = [stored, sent].map(|document| pins::applied(rules, document));
        let mut tried = context.differences(&stored, &sent);
        let [mut stored, mut sent] = [&stored, &sent].map(Walker::new);
        tried.retain(|path| {
            let (old, new, parent) = (stored.get(path), sent.get(path), sent.get(&path.parent()));
            let values = [old.as_ref(), new.as_ref()];
            if context.is_config_map() {
                return texts::differ(rules, path, values);
            }
            (freeze_rules.scope)(path) != merge::Scope::Nothing
                && old != new
                && !rules.schema.is_no_edit(path, values, parent.as_ref())
        });
        let annotation = context.was_frozen().then(|| context.guard.managed_annotation.to_string());
        let lifts = context.freeze == Freeze::Dropped;
        decision.notices.extend((lifts || !tried.is_empty()).then_some(Notice::Frozen {
            annotation,
            lifts,
            tried,
        }));
        Draft { document, edits }
    }

    fn apply(&self, edits: &Edits) -> Applied {
        let is_own = |path: &Path| edits.get(path).is_some_and(|it| self.intent.is_own(path, it));
        merge::apply_edits(
            &self.context.rules,
            edits,
            [&self.context.stored, &self.shipped],
            &is_own,
        )
    }

    /// Shows each edit what the write has at its path, and lets it learn from that if `admit` agrees.
    /// Returns the hotfixes whose time is up.
    fn observe(
        &self,
        edits: &mut Edits,
        applied: &Applied,
        admit: &dyn Fn(&mut Edit, &Observation) -> bool,
    ) -> Edits {
        let Context { rules, stored, .. } = self.context;
        let [mut theirs, mut merged] =
            [&self.shipped, &applied.document].map(|it| Walker::new(&pins::applied(rules, it)));
        let (mut stored, mut upgraded) = (Walker::new(stored), Edits::default());
        for ((path, edit), placement) in edits.iter_mut().zip(&applied.placements) {
            let (mut sent, provenance) =
                (as_typed(theirs.held(path), edit), self.intent.provenance(path, edit));
            let lacks_edit = sent.value() != merged.get(path).as_ref();
            // The base of a text is what the operator will send again, which has no pin in it.
            if rules.format(path).is_some() && sent.value().is_some_and(Json::is_edited) {
                sent = Walker::new(&self.shipped).held(path);
            }
            let observation = Observation {
                path,
                placement,
                provenance,
                sent,
                stored: stored.get(path),
                lacks_edit,
            };
            if !admit(edit, &observation) || rules.is_pinned(path) {
                continue;
            }
            let (known, is_hotfix) =
                (edit.operators.value().cloned(), rules.is_until_upgrade(path));
            // A hotfix lasts until the operator's value has changed for certain.
            let is_telling = !(is_hotfix && edit.operators.doubt.is_assumed);
            if observation.teach(self.context, self.intent, edit) && is_telling {
                // A merge takes the operator's changes, and says itself where it hides one.
                edit.flags.has_moved |= !matches!(placement, Placement::Merged(_))
                    && hides_change(path, edit, known.as_ref());
                is_hotfix.then(|| upgraded.insert(path.clone(), edit.clone()));
            }
            // An apply and a replacement put the item in different places, and would flip the record.
            if edit.change == Change::Removed && edit.position.is_none() {
                edit.position = theirs.position(path);
            }
        }
        upgraded
    }

    /// Notes how an edit stands after it was applied.
    fn settle(
        &self,
        edit: &mut Edit,
        Observation { path, placement, sent, lacks_edit, .. }: &Observation,
    ) {
        let Flags { has_moved, has_conflict, .. } = edit.flags;
        let standing = |is_dormant, has_conflict| Flags { has_moved, is_dormant, has_conflict };
        edit.flags = match placement {
            // An echo of what a conflict left does not show that the operator has come round.
            Placement::InPlace => {
                standing(false, has_conflict && !lacks_edit && !self.intent.is_news())
            }
            Placement::Dormant => standing(true, false),
            Placement::Unmerged(_) => standing(false, true),
            // The editor's side stays in the text or the list, so a conflict lasts until their next edit.
            Placement::Merged(merged) => {
                edit.change = merged.change.clone();
                let is_recognised = self.context.rules.format_of_text(path).is_recognised();
                edit.is_short_text = is_recognised
                    && matches!(&edit.change, Change::Value(text) if merge::is_one_line(text));
                standing(false, has_conflict).or(merged.findings.flags)
            }
        };
        // A parent that `keep` found may be the editor's. It has stayed now, and so it must from now on.
        if edit.operators.held.is_none() && !edit.flags.is_dormant && !self.context.is_config_map()
        {
            edit.own = edit
                .own
                .into_iter()
                .chain(sent.lacked_depth().filter(|&it| it < path.depth()))
                .min();
        }
    }

    /// The edits of earlier releases that an installer changes. They may have been its own upgrades.
    fn yielded(&self, edits: &Edits, applied: &Applied) -> Edits {
        let mut earlier =
            if self.context.write.writer.is_installer { edits.clone() } else { Edits::default() };
        let [mut shipped, mut merged] = [&self.shipped, &applied.document].map(Walker::new);
        earlier.take_where(&mut |path, edit| {
            edit.since.is_some() && shipped.get(path) != merged.get(path)
        })
    }

    /// Returns the pins that have no place. An immutable object stays as it is stored.
    fn enforce_pins(&self, document: &mut Json) -> Vec<(Path, PinState)> {
        let Context { rules, stored, sent, .. } = self.context;
        let is_too_late =
            self.context.is_immutable() && pins::about_immutable(rules, stored).is_some();
        let states =
            if is_too_late { Vec::new() } else { pins::enforce(rules, document, [sent, stored]) };
        states.into_iter().filter(|(_, state)| *state == PinState::NoPlace).collect()
    }

    /// Derives the events from the edits before and after. Where the policy has had to intervene,
    /// that event tells why an edit lies dormant.
    fn describe(
        &self,
        before: &Edits,
        applied: &Applied,
        draft: &Draft,
        interventions: &[(Path, Event)],
        decision: &mut Decision,
    ) {
        let Context { rules, sent, .. } = self.context;
        let places = Set::from_iter(interventions.iter().map(|(path, _)| &**path));
        let around = Set::from_iter(interventions.iter().flat_map(|(path, _)| path.prefixes()));
        let is_explained = |path: &Path| {
            around.contains(&**path) || path.prefixes().any(|prefix| places.contains(prefix))
        };
        let [mut sent, mut result] =
            [&pins::applied(rules, sent), &draft.document].map(Walker::new);
        for (((path, old), (_, new)), placement) in
            before.iter().zip(draft.edits.iter()).zip(&applied.placements)
        {
            let merged = if let Placement::Merged(merged) = placement {
                Some(&merged.findings)
            } else {
                None
            };
            let has_moved = match (merged, &new.change) {
                (Some(merged), _) => merged.flags.has_moved,
                (None, Change::Items(_)) => new.flags.has_moved && !old.flags.has_moved,
                _ => new.flags.has_moved && old.operators.value() != new.operators.value(),
            };
            let is_in_effect = !new.flags.is_dormant || merged.is_some();
            let events = [
                (is_in_effect && sent.get(path) != result.get(path)).then_some(Event::Applied),
                (is_in_effect && has_moved).then_some(Event::Moved),
                (is_in_effect && has_moved && rules.schema.is_whole(path))
                    .then_some(Event::Repaired(Repair::Whole)),
                (new.flags.is_dormant && !is_explained(path)).then_some(Event::Dormant),
                merged.filter(|it| it.flags.has_conflict).map(|it| match it.lines.as_slice() {
                    [] => Event::ItemConflict,
                    lines => Event::LineConflict(lines.to_vec()),
                }),
                if let Placement::Unmerged(obstacle) = placement {
                    Some(Event::Unmerged(*obstacle))
                } else {
                    None
                },
            ];
            decision.events.extend(events.into_iter().flatten().map(|event| (path.clone(), event)));
        }
        decision.tell(
            applied.carried_over.iter().filter(|part| !is_explained(part)).cloned(),
            Event::CarriedOver,
        );
    }
}

/// A YAML value that the operator has decoded and encoded again is still the editor's.
fn as_typed(sent: Held, edit: &Edit) -> Held {
    match (&edit.change, sent.value()) {
        (Change::Value(typed), Some(value))
            if Some(value) != edit.operators.value() && yaml::is_reencoded(typed, value) =>
        {
            Held::Value(typed.clone())
        }
        _ => sent,
    }
}

/// A list that is edited by item takes the operator's changes, and says itself where it hides one.
fn hides_change(path: &Path, edit: &Edit, known: Option<&Json>) -> bool {
    if !matches!(path.last(), Some(Step::Order(_))) {
        return edit.change.items().is_none();
    }
    let [old, new] =
        [known, edit.operators.value()].map(|it| it.and_then(Json::items).unwrap_or_default());
    !old.iter().filter(|key| new.contains(key)).eq(new.iter().filter(|key| old.contains(key)))
}

/// A pin is reported where the operator's write lacks it, whatever an edit or a freeze has there.
fn unmet_pins(context: &Context, sent: &Json) -> impl Iterator<Item = (Path, PinState)> {
    let states = pins::enforce(&context.rules, &mut sent.clone(), [sent, sent]);
    states.into_iter().filter(|(_, state)| *state != PinState::NoPlace)
}
