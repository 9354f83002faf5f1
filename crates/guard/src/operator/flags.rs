//! How the edits stand after a merge, and what there is to tell of that.
//!
//! `moved` and `conflict` last until an editor has looked. A conflict also ends when the operator
//! takes its change back. `dormant` is found anew by each merge.

use json::{Json, Map, Substr};
use merge::{
    Base, Before, Edit, Edits, Finding, Mine, Notes, Rules, Versions, Walker, lists,
    path::{Path, Step},
    texts, value_at,
};

use super::theirs;
use crate::{
    context::{Context, Draft},
    decision::{Decision, End, Event, Repair},
    ownership::Managers,
    record::{Digests, digest_of},
    writers::Rule,
};

/// Flags the edits of one write.
pub struct Flagging<'a> {
    context: &'a Context<'a>,
    managers: &'a Managers<'a>,
    base: Walker<'a>,
    mine: Walker<'a>,
    theirs: Walker<'a>,
    next_base: Walker<'a>,
    /// Whether the write changes anything beyond taking edits back.
    is_news: bool,
    /// What was found about each edit, with a digest of the operator's value there.
    found: Map<Path, (Substr, Vec<Event>)>,
    /// What was found about parts that hold edits.
    others: Vec<(Path, Event)>,
}

/// Ends each conflict that the operator's version no longer causes, as after a rollback. Its edit
/// becomes what it was before. Returns whether there was any.
pub fn end_conflicts(rules: &Rules, edits: &mut Edits, versions: &Versions<Json>) -> bool {
    let mut has_ended = false;
    for (path, edit) in edits.iter_mut() {
        let Some(before) = &edit.notes.before else { continue };
        let mut tree = Walker::new(rules, &versions.theirs);
        let theirs = tree.get(path);
        let values = Versions {
            base: before.base.as_ref(),
            mine: Some(&before.mine),
            theirs: theirs.as_ref(),
        };
        let (_, findings) = merge::merge(&tree.rules_at(path), &Edits::default(), path, values);
        // An echo of what the conflict left merges cleanly against any base.
        let is_echo = theirs == value_at(rules, &versions.mine, path);
        let is_clean = findings.iter().all(|(_, finding)| {
            matches!(finding, Finding::Moved | Finding::Carried | Finding::FilledIn)
        });
        if is_clean && !is_echo && theirs.as_ref() != edit.base.value() {
            edit.mine = Mine::Value(before.mine.clone());
            edit.base =
                before.base.clone().map_or(Base::Absent { depth: path.depth() }, Base::Value);
            (edit.notes.has_conflict, edit.notes.before) = (false, None);
            has_ended = true;
        }
    }
    has_ended
}

impl<'a> Flagging<'a> {
    pub fn new(
        context: &'a Context,
        managers: &'a Managers,
        versions: &Versions<Json>,
        [result, next_base]: [&Json; 2],
        is_news: bool,
    ) -> Self {
        let Versions { base, mine, theirs } = versions;
        // A write that only sets a label is no release, though a dormant edit makes each merge move.
        let rules = &context.freeze_rules;
        let is_news = is_news
            && !is_as_stored(context)
            && !(merge::is_same(rules, mine, result) && merge::is_same(rules, base, next_base));
        let [base, mine, theirs, next_base] =
            [base, mine, theirs, next_base].map(|tree| Walker::new(&context.rules, tree));
        let is_news = is_news || managers.applies_other_fields();

        Self {
            context,
            managers,
            base,
            mine,
            theirs,
            next_base,
            is_news,
            found: Map::default(),
            others: Vec::new(),
        }
    }

    /// Notes the findings in the edits that they are about. Those without a place go to `dormant`.
    pub fn note(
        &mut self,
        edits: &mut Edits,
        aside: &mut Edits,
        dormant: &mut Edits,
        findings: &[(Path, Finding)],
    ) {
        let Context { rules, stored, sent, write, .. } = self.context;
        let has_carried = findings.iter().any(|(_, finding)| *finding == Finding::Carried);
        let manifest = has_carried.then(|| self.context.manifest_in(&write.sent)).flatten();
        let manifest = &mut manifest.map(|manifest| Walker::new(rules, &manifest));
        let mut carried = json::Set::default();
        for (path, _) in findings.iter().filter(|(_, finding)| *finding == Finding::Carried) {
            edits.change_overlapping(path, &mut |path, edit| {
                // Each item of a list may be found carried, and all are in one edit.
                if carried.insert(path.clone()) {
                    self.note_carried(path, edit, manifest.as_mut());
                }
            });
            // Theirs has the stored text in place of one that was set aside, whatever was sent there.
            if aside.any_overlaps(path)
                && value_at(rules, stored, path) == value_at(rules, sent, path)
            {
                aside.change_overlapping(path, &mut |path, edit| {
                    if !edit.notes.is_dormant {
                        self.note_carried(path, edit, manifest.as_mut());
                    }
                });
            }
        }
        for (path, edit) in edits.iter_mut() {
            self.note_write(path, edit, carried.contains(path));
        }
        for (path, finding) in findings {
            match finding {
                // What was not made from the stored object has the operator's own item.
                Finding::FilledIn if theirs::is_afresh(self.context) => {
                    self.flag(edits, path, Event::Moved)
                }
                Finding::Carried | Finding::FilledIn => {}
                Finding::Upgraded => self.tell_of_each(edits, path, Event::Ended(End::Upgraded)),
                Finding::Unplaced => {
                    let held = edits.covering(path).map_or(path, |(above, _)| above).clone();
                    let full_name = self.in_full(&held);
                    for (path, edit) in edits.take_below(&held).iter() {
                        dormant.insert(full_name.join(path.suffix(held.depth())), edit.clone());
                    }
                }
                Finding::Moved => self.flag(edits, path, Event::Moved),
                Finding::CarriedOver => {
                    self.flag(edits, path, Event::CarriedOver);
                    self.others.push((path.clone(), Event::CarriedOver));
                }
                Finding::HeldBack(obstacle) => {
                    self.flag(edits, path, Event::Unmerged(*obstacle));
                    self.flag(aside, path, Event::Unmerged(*obstacle));
                }
                Finding::Conflict(lines) => {
                    self.gather(edits, path);
                    let event = if lines.is_empty() {
                        Event::ItemConflict
                    } else {
                        Event::LineConflict(lines.clone())
                    };
                    self.flag(edits, path, event);
                }
            }
        }
    }

    /// `path`, with all keys of the item that it ends in. While the TCP port is gone, `port=53` would
    /// find the UDP port.
    fn in_full(&mut self, path: &Path) -> Path {
        let (list, schema) = (path.parent(), self.mine.rules_at(path).schema);
        let is_short =
            |key: &&[&str]| path.last().is_some_and(|name| key.starts_with(&name.key_fields()));
        let key = schema.key(&list).unwrap_or(lists::PANEL_KEY);
        let key = Some(key).filter(is_short).filter(|_| self.theirs.get(path).is_some());
        let name = key.zip(self.mine.get(path)).and_then(|(key, item)| Step::naming(&item, key));
        name.map_or_else(|| path.clone(), |name| list.child(name))
    }

    /// The write has the editor's value, which may be an echo, or the operator's new default.
    /// `manifest` is the last-applied one that it brings.
    fn note_carried(&mut self, path: &Path, edit: &mut Edit, manifest: Option<&mut Walker>) {
        // What a conflict has held back comes again with each repeat, and is no echo.
        if edit.notes.held_back.is_some()
            && edit.notes.held_back == Some(digest_of(self.theirs.get(path).as_ref()))
        {
            return;
        }
        // The operator's patch leaves her addition in, and its manifest shows that it ships none.
        if edit.base.lacked_depth().is_some()
            && manifest.is_some_and(|manifest| manifest.get(path).is_none())
        {
            edit.notes.is_carried = false;
            return;
        }
        let is_afresh = theirs::is_afresh(self.context);
        // Beside an applier, a controller that patches something else has not dropped anything.
        let is_bystander = edit.mine == Mine::Removed
            && !(is_afresh || self.managers.is_apply())
            && self.managers.has_other_applier();
        if (self.is_news || is_afresh)
            && !is_bystander
            && theirs::speaks_of(self.context, self.managers, path, edit)
        {
            if edit.base == Base::Unknown && is_afresh && !self.context.profile.is_secret {
                edit.base = self.theirs.get(path).map_or(Base::Unknown, Base::Value);
            }
            edit.notes.is_carried = edit.base != Base::Unknown;
        }
    }

    /// What any write does to an edit, before the findings have their say.
    fn note_write(&mut self, path: &Path, edit: &mut Edit, is_carried: bool) {
        let was_dormant = std::mem::take(&mut edit.notes.is_dormant);
        let Notes { is_assumed, is_claimed, may_be_upgrade, held_back, .. } = &edit.notes;
        let has_doubts = *is_assumed || *is_claimed || *may_be_upgrade;
        // An echo of what a conflict left does not show that the operator has come round, and
        // neither does another controller's patch.
        let is_release = || {
            let is_own =
                theirs::is_afresh(self.context) || self.context.write.writer.ships_manifests();
            self.is_news && is_own
        };
        let is_silent =
            || !self.is_news && !theirs::is_afresh(self.context) && is_as_stored(self.context);
        let has_come_round = || {
            !is_silent()
                && theirs::speaks_of(self.context, self.managers, path, edit)
                && (!is_carried || is_release())
        };
        if held_back.is_some() && (was_dormant || has_come_round()) {
            edit.notes.held_back = None;
            edit.notes.has_conflict &= edit.notes.before.is_some();
        }
        if has_doubts && !is_carried && theirs::speaks_of(self.context, self.managers, path, edit) {
            (edit.notes.is_assumed, edit.notes.is_claimed) = (false, false);
            if self.context.write.writer.rule == Rule::Installer
                && std::mem::take(&mut edit.notes.may_be_upgrade)
            {
                self.flag_one(path, edit, Event::Moved);
            }
        }
    }

    /// A conflict in a list makes one edit of those in it, so that all can go back to what they were.
    fn gather(&mut self, edits: &mut Edits, list: &Path) {
        if edits.covering(list).is_none() {
            let mut edit =
                Edit::new(Mine::of(self.mine.get(list).as_ref()), self.base.as_base(list));
            edit.notes = edits.notes_for(list);
            edits.insert(list.clone(), edit);
        }
    }

    fn tell_of_each(&mut self, edits: &Edits, path: &Path, event: Event) {
        let told =
            edits.overlapping(path).map(|(held, _)| if held.covers(path) { path } else { held });
        self.others.extend(told.map(|path| (path.clone(), event.clone())));
    }

    fn flag(&mut self, edits: &mut Edits, path: &Path, event: Event) {
        edits.change_overlapping(path, &mut |path, edit| self.flag_one(path, edit, event.clone()));
    }

    fn flag_one(&mut self, path: &Path, edit: &mut Edit, event: Event) {
        // Each of a list's items may have the same to say of the one edit that holds them all.
        if self.found.get(path).is_some_and(|(_, events)| events.contains(&event)) {
            return;
        }
        let rules = &self.context.rules;
        let theirs = self.theirs.get(path);
        let digest = digest_of(theirs.as_ref());
        let [base, mine, next_base] = [&mut self.base, &mut self.mine, &mut self.next_base]
            .map(|tree| tree.get(path).map(|value| texts::close(rules, &value)));
        // The same write will be found wanting again, for as long as the base lacks some of it.
        // An order's base lacks only the items that theirs carries, and those are edits of their own.
        let is_lacking = next_base != theirs && !path.is_order();
        if is_lacking || matches!(event, Event::Unmerged(_)) {
            edit.notes.held_back = Some(digest.clone());
        }
        edit.notes.is_carried &= is_lacking;
        if matches!(event, Event::Moved | Event::CarriedOver) {
            edit.notes.has_moved = true;
        } else {
            edit.notes.has_conflict = true;
            if let Some(mine) = mine.filter(|_| edit.notes.before.is_none() && next_base != base) {
                edit.notes.before = Some(Box::new(Before { mine, base }));
            }
        }
        let (_, events) = self.found.entry(path.clone()).or_insert_with(|| (digest, Vec::new()));
        events.push(event);
    }

    /// Adds the edits that have no place, as they were.
    pub fn put_back(&mut self, edits: &mut Edits, mut dormant: Edits) {
        let lost = dormant.take_where(&mut |_, edit| edit.mine == Mine::Stored);
        self.others.extend(lost.paths().map(|path| (path.clone(), Event::Ended(End::Lost))));
        for (path, edit) in dormant.iter_mut() {
            edit.notes.is_dormant = true;
            if edits.covering(path).is_none_or(|(above, _)| above == path) {
                edits.insert(path.clone(), edit.clone());
            }
        }
    }

    /// Notes what the `repairs` have held back, takes back each flag that an editor has seen for this
    /// very value of the operator's, and tells of the others. `before` has the edits as they were stored.
    pub fn finish(
        mut self,
        before: &Edits,
        edits: &mut Edits,
        repairs: &[(Path, Event)],
        told: &mut Decision,
    ) {
        let repaired: Vec<Json> =
            repairs.iter().filter_map(|(path, _)| self.theirs.get(path)).collect();
        let repaired = (!repairs.is_empty()).then(|| digest_of(&repaired));
        let mut seen = json::Set::default();
        for (path, edit) in edits.iter_mut() {
            // A text that was one edit may have been split.
            let earlier =
                before.covering(path).filter(|(old, _)| *old == path || !path.is_comment());
            let (path, old) = earlier.map_or((path, None), |(path, old)| (path, Some(&old.notes)));
            let notes = &mut edit.notes;
            let is_absorbed = notes.before.is_some()
                || old.is_some_and(|old| old.has_conflict && old.held_back.is_none());
            let mut digest = self.found.get(path).map(|(digest, _)| digest);
            if repaired.is_some() && notes.has_conflict && !is_absorbed && notes.held_back.is_none()
            {
                notes.held_back.clone_from(&repaired);
                digest = repaired.as_ref();
            }
            notes.is_seen &= notes.is_dormant;
            let Some(old) = old else { continue };
            if digest.is_some() && old.held_back.as_ref() == digest {
                (notes.has_moved, notes.has_conflict) = (old.has_moved, old.has_conflict);
                notes.before.clone_from(&old.before);
                seen.insert(path.clone());
            }
            if old.has_conflict && !notes.has_conflict && !notes.is_dormant {
                told.tell([path.clone()], Event::ConflictEnded);
            }
        }
        for (path, (_, events)) in self.found {
            let is_standing = edits.get(&path).is_some_and(|edit| edit.notes.has_conflict);
            for event in events.into_iter().filter(|event| *event != Event::CarriedOver) {
                if !seen.contains(&path) || (is_standing && event != Event::Moved) {
                    if event == Event::Moved && self.context.rules.schema.is_whole(&path) {
                        self.others.push((path.clone(), Event::Repaired(Repair::Whole)));
                    }
                    told.tell([path.clone()], event);
                }
            }
        }
        told.events.append(&mut self.others);
    }
}

/// Whether the write has all that a freeze would hold as it is stored.
fn is_as_stored(context: &Context) -> bool {
    merge::is_same(&context.freeze_rules, &context.stored, &context.sent)
}

/// Tells which edits the write lacked, and which lie dormant for a reason that no repair has given.
pub fn tell_standing(
    context: &Context,
    digests: &Digests,
    draft: &Draft,
    repairs: &[(Path, Event)],
    told: &mut Decision,
) {
    let rules = &context.rules;
    let (mut sent, mut result) =
        (Walker::new(rules, &context.sent), Walker::new(rules, &draft.document));
    let repaired = json::Set::from_iter(repairs.iter().map(|(path, _)| &**path));
    let around = json::Set::from_iter(repairs.iter().flat_map(|(path, _)| path.prefixes()));
    let (mut events, mut differing) = (Vec::new(), Map::<&Path, bool>::default());
    for (path, edit) in
        draft.edits.iter().filter(|(path, _)| !path.is_comment() && !rules.is_pinned(path))
    {
        // Where the text was left unread, it tells for all the edits in it.
        let mut differs = |place: &Path| sent.get(place) != result.get(place);
        let is_lacked = match digests.settled_around(path) {
            Some(text) => *differing.entry(text).or_insert_with(|| differs(text)),
            None => differs(path),
        };
        let has_place = !edit.notes.is_dormant || edit.mine.value().is_some_and(Json::is_list);
        if has_place && is_lacked {
            events.push((path.clone(), Event::Applied));
        }
        let is_repaired =
            || around.contains(&**path) || path.prefixes().any(|prefix| repaired.contains(prefix));
        if edit.notes.is_dormant && !is_repaired() {
            events.push((path.clone(), Event::Dormant));
        }
    }
    told.events.splice(0..0, events);
}
