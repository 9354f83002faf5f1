//! `operator's document + edits → document`

mod places;

use json::{Json, Map, Set};

use crate::{
    edits::{Change, Edit, Edits, Flags, ItemEdits},
    follow, formats,
    lists::{self, Identity, Names, Pairing, arguments},
    path::{Path, Step},
    rules::Rules,
    three_way::{
        Findings, ThreeWay,
        replay::{self, Replay},
        texts::{self, Obstacle},
    },
    walker::Walker,
};

pub struct Applied {
    pub document: Json,
    /// One for each edit, in their order.
    pub placements: Vec<Placement>,
    /// The operator's parts that stay because an edit needs them.
    pub carried_over: Vec<Path>,
}

pub enum Placement {
    InPlace,
    Dormant,
    /// The edit is one of lines or of items, and has been merged with the operator's.
    Merged(Box<Merged>),
    /// The stored text stays.
    Unmerged(Obstacle),
}

pub struct Merged {
    /// The same edit, in terms of the result.
    pub change: Change,
    /// The operator's value, without those parts of the edit that it only carries.
    pub operators: Option<Json>,
    pub findings: Findings,
}

struct Applier<'a> {
    rules: &'a Rules<'a>,
    is_own: &'a dyn Fn(&Path) -> bool,
    stored: Walker,
    sent: Walker,
    result: Walker,
    carried_over: Vec<Path>,
    /// The items of each list that keep the place which they have in the stored one.
    placed_items: Map<Path, Set<Step>>,
}

/// `is_own` tells where the operator did not make its value from the stored one.
pub fn apply_edits(
    rules: &Rules,
    edits: &Edits,
    [stored, sent]: [&Json; 2],
    is_own: &dyn Fn(&Path) -> bool,
) -> Applied {
    let [stored, sent, result] = [stored, sent, sent].map(Walker::new);
    let (carried_over, placed_items) = Default::default();
    let mut applier = Applier { rules, is_own, stored, sent, result, carried_over, placed_items };
    // First, so that a part which is carried over cannot undo an edit that was applied before it.
    let placeless: Vec<_> =
        edits.iter().filter(|(path, edit)| !applier.make_place(path, edit)).collect();
    // A later edit may have brought back the parent that an earlier one lacked.
    placeless.into_iter().for_each(|(path, edit)| _ = applier.make_place(path, edit));
    let placements = edits.iter().map(|(path, edit)| applier.apply(path, edit)).collect();
    for (list, names) in std::mem::take(&mut applier.placed_items) {
        applier.arrange(&list, &names);
    }
    Applied { document: applier.result.finish(), placements, carried_over: applier.carried_over }
}

impl Applier<'_> {
    fn apply(&mut self, path: &Path, edit: &Edit) -> Placement {
        if self.rules.is_out_of_reach(path, edit) {
            let Some(text) = self.stored.get(path.prefix(1)) else { return Placement::Dormant };
            self.result.set(path.prefix(1), Some(text));
            return Placement::Unmerged(Obstacle::TooMuchAtOnce);
        }
        let (present, stored) = (self.result.get(path), self.stored.get(path));
        let has_place = edit.change == Change::Removed || self.missing(path, edit).is_none();
        let (value, placement) = match &edit.change {
            Change::Removed if self.is_in_unread_text(path) => return Placement::Dormant,
            Change::Removed => (None, Placement::InPlace),
            Change::Items(items) if has_place => match path.last().and_then(Step::ordered_by) {
                None => self.merge_items(path, edit, items, present.as_ref(), stored.as_ref()),
                Some(field) => {
                    for key in items.moved.iter().filter_map(Json::as_str) {
                        self.keep_position(&path.parent().child(Step::item(field, &key)));
                    }
                    return Placement::InPlace;
                }
            },
            Change::Items(items) if items.are_arguments => {
                return self.without_list(path, edit, items);
            }
            _ if !has_place => return Placement::Dormant,
            change if change.is_any_object() && present.as_ref().is_some_and(Json::is_object) => {
                return Placement::InPlace;
            }
            // The stored spelling is the editor's own; the record's is compacted.
            Change::Value(value) => {
                let kept = stored.filter(|stored| stored == value).unwrap_or_else(|| value.clone());
                self.combine(path, edit, kept, present.as_ref())
            }
            _ => match stored {
                Some(kept) => self.combine(path, edit, kept, present.as_ref()),
                None => return Placement::InPlace,
            },
        };
        if value != present {
            let is_removal = value.is_none();
            self.result.set(path, value);
            is_removal.then(|| self.drop_if_vanished(&path.parent()));
        }
        placement
    }

    /// Nothing can be removed from a text that has no fields, though it may still say the same.
    fn is_in_unread_text(&mut self, path: &Path) -> bool {
        self.result.obstacle(path).map(|depth| path.prefix(depth)).is_some_and(|part| {
            self.rules.format(part).is_some()
                && self.result.get(part).is_some_and(|it| !it.is_container())
        })
    }

    /// What a value that is kept whole still takes from the operator's.
    fn combine(
        &self,
        path: &Path,
        edit: &Edit,
        kept: Json,
        theirs: Option<&Json>,
    ) -> (Option<Json>, Placement) {
        let Some(theirs) = theirs else { return (Some(kept), Placement::InPlace) };
        let (rules, base) = (&self.rules.for_edit(edit), edit.operators.value());
        let followed =
            |value: Json| follow::take_from_operator(rules, path, &value, theirs).or(Some(value));
        let merged = |value: Json, operators, findings| {
            let merged = Merged {
                change: Change::Value(value.clone()),
                operators: Some(operators),
                findings,
            };
            (followed(value), Placement::Merged(merged.into()))
        };
        let Some(versions) = base.map(|base| [base, &kept, theirs]) else {
            return (followed(kept), Placement::InPlace);
        };
        if formats::is_text(theirs) && texts::is_merged_as_text(rules, path, edit, &kept) {
            return match texts::merge(rules, path, versions) {
                Ok(it) => merged(it.text, it.operators, it.findings),
                Err(obstacle) => (Some(kept), Placement::Unmerged(obstacle)),
            };
        }
        let mut three_way = ThreeWay::new(*rules);
        match rules.schema.is_whole(path).then(|| three_way.only_text(path, versions)).flatten() {
            Some([part, operators]) => merged(part, operators, three_way.findings),
            None => (followed(kept), Placement::InPlace),
        }
    }

    fn merge_items(
        &mut self,
        path: &Path,
        edit: &Edit,
        items: &ItemEdits,
        theirs: Option<&Json>,
        stored: Option<&Json>,
    ) -> (Option<Json>, Placement) {
        let [present_items, stored_items] =
            [theirs, stored].map(|it| it.and_then(Json::items).unwrap_or_default());
        if !self.rules.work.pay_for_items(present_items.len().max(stored_items.len())) {
            return (stored.cloned(), Placement::Unmerged(Obstacle::TooMuchAtOnce));
        }
        // A part that the editor added has been taken from the stored document, with its lists.
        let is_editors = edit.operators.lacked_depth().is_some() && self.sent.get(path).is_none();
        let their_items = if is_editors { &[] } else { present_items };
        let base = edit
            .operators
            .held
            .as_ref()
            .map(|it| it.value().and_then(Json::items).unwrap_or_default());
        let (is_own, adds_last) = ((self.is_own)(path), edit.since == Some(1));
        let replay = Replay { base, stored: stored_items, theirs: their_items, is_own, adds_last };
        let mut replayed = replay::replay(&self.rules.for_edit(edit), path, items, &replay);
        replayed.findings.flags.has_conflict |= self.has_flag_next_door(path, edit, their_items);
        if self.sent.get(&[]).is_some_and(|sent| self.rules.is_in_yaml(path, &sent)) {
            spell_as_stored(&mut replayed.items, their_items, stored_items);
        }
        let relisted = |items: Vec<Json>| {
            let mut list = theirs?.clone();
            (present_items != items).then(|| list.set_items(items));
            Some(list)
        };
        let is_gone = |list: &Json| {
            list.items().is_some_and(<[_]>::is_empty)
                && stored.is_none()
                && self.rules.schema.vanishes_when_empty(path, list)
        };
        let (change, operators) = (Change::Items(replayed.edits), relisted(replayed.operators));
        let merged = Merged { change, operators, findings: replayed.findings };
        (relisted(replayed.items).filter(|list| !is_gone(list)), Placement::Merged(merged.into()))
    }

    /// Edits of arguments that the operator has dropped remember what they were made for.
    fn without_list(&mut self, path: &Path, edit: &Edit, items: &ItemEdits) -> Placement {
        let before = edit.operators.value().cloned().zip(self.stored.get(path));
        let made_for = items.made_for.clone().or(before.map(<[Json; 2]>::from));
        let is_dormant = items.wants_items();
        let change =
            Change::Items(ItemEdits { made_for: made_for.filter(|_| is_dormant), ..items.clone() });
        let flags = Flags {
            is_dormant,
            has_conflict: self.has_flag_next_door(path, edit, &[]),
            has_moved: false,
        };
        // The editor has emptied the list, and so it is missing from an echo too.
        let carries_edits =
            !is_dormant && edit.operators.value().is_some() && self.stored.get(path).is_none();
        let findings = Findings { flags, carries_edits, lines: Vec::new() };
        Placement::Merged(Merged { change, operators: None, findings }.into())
    }

    /// Whether an edited flag, which the operator's list lacks, has turned up in the list beside it.
    /// One that was there before counts while the conflict stands.
    fn has_flag_next_door(&mut self, path: &Path, edit: &Edit, theirs: &[Json]) -> bool {
        let lists = self.rules.schema.argument_lists;
        let is_listed = lists.iter().any(|name| path.last().is_some_and(|it| it == *name));
        let Some(items) = edit.change.items().filter(|it| it.are_arguments && is_listed) else {
            return false;
        };
        let names = |words: &[Json]| Set::from_iter(words.iter().filter_map(arguments::name_of));
        let (edited, here) = (names(&Vec::from_iter(items.items().cloned())), names(theirs));
        lists.iter().map(|&name| path.parent().child(name)).filter(|other| other != path).any(
            |other| {
                let [now, before] = [self.result.get(&other), self.stored.get(&other)]
                    .map(|list| names(list.as_ref().and_then(Json::items).unwrap_or_default()));
                now.iter().any(|name| {
                    edited.contains(name)
                        && !here.contains(name)
                        && (edit.flags.has_conflict || !before.contains(name))
                })
            },
        )
    }

    fn drop_if_vanished(&mut self, path: &Path) {
        if self.stored.get(path).is_none()
            && self.result.is_empty(path)
            && self
                .result
                .get(path)
                .is_some_and(|it| self.rules.schema.vanishes_when_empty(path, &it))
        {
            self.result.set(path, None);
        }
    }

    fn keep_position(&mut self, path: &[Step]) {
        if let Some((name, list)) = path.split_last().filter(|(name, _)| name.is_item()) {
            self.placed_items.entry(Path::of(list)).or_default().insert(name.clone());
        }
    }

    fn arrange(&mut self, path: &Path, names: &Set<Step>) -> Option<()> {
        let (mut list, stored) = (self.result.get(path)?, self.stored.get(path)?);
        let (result, stored, identity) =
            (Names::new(list.items()?), stored.items()?, Identity::of(self.rules, path));
        let placed: Set<usize> =
            names.iter().filter_map(|name| result.find(name).position()).collect();
        let pairing = Pairing::of(&identity, stored, result.items);
        let positions: Vec<_> = (0..stored.len()).map(|at| pairing.partner(at)).collect();
        let items = lists::interleave(result.items, &|at| placed.contains(&at), &positions);
        if !items.iter().zip(result.items).all(|(a, b)| a.has_origin_of(b)) {
            list.set_items(items);
            self.result.set(path, Some(list));
        }
        Some(())
    }
}

/// An added item comes from the record, and only the stored one has the editor's spelling.
fn spell_as_stored(items: &mut [Json], theirs: &[Json], stored: &[Json]) {
    let mut added: Map<String, &Json> =
        stored.iter().map(|item| (item.canonical(), item)).collect();
    for item in theirs {
        added.swap_remove(&item.canonical());
    }
    for item in items {
        if let Some(&stored) = added.get(&item.canonical()) {
            item.clone_from(stored);
        }
    }
}
