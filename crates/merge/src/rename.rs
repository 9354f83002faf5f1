//! The step before any merge: each path is made to name the same item in both documents.
//!
//! A name is only good for the versions of a list that it was chosen for. In the next one it may
//! find another item, or two, or none. Then the item gets another name, and where it has none, the
//! edits in that list become one.

use json::{Json, Set};

use crate::{
    edits::Edits,
    gather,
    lists::{self, Found, Identity, Names, Pairing},
    path::{Path, Step},
    rules::Rules,
    undo,
    walker::Walker,
};

/// The versions of one list.
struct List<'a> {
    path: &'a Path,
    identity: &'a Identity<'a>,
    names: &'a [Step],
    base: Names<'a>,
    stored: Names<'a>,
}

pub fn follow_editors_items(rules: &Rules, edits: &mut Edits, stored: &Json, edited: &Json) {
    follow(rules, edits, stored, edited, &|list, new| list.partners(&list.stored, &list.base, new));
}

/// Also returns `sent` without the stored items that an apply or a patch has left in it. `is_listed`
/// tells whether the write itself names an item of the list at a path.
pub fn follow_operators_items(
    rules: &Rules,
    edits: &mut Edits,
    [stored, sent]: [&Json; 2],
    is_listed: &dyn Fn(&Path, &Json) -> bool,
) -> Json {
    follow(rules, edits, stored, sent, &|list, new| {
        // The operator has given it the editor's key too, and the old one may be another item's now.
        let adopted = |name| list.rekeyed(name).filter(|mine| is_listed(list.path, mine));
        for name in list.names.iter().filter(|name| adopted(name).is_none()) {
            list.drop_leftover(name, new);
        }
        let partners = list.partners(&list.base, &list.stored, new)?;
        let position = |name| adopted(name).and_then(|mine| new.iter().position(|it| it == mine));
        Some(
            list.names.iter().zip(partners).map(|(name, other)| position(name).or(other)).collect(),
        )
    })
}

/// For each name, the position of its item in the new list. `None` if one of them is in doubt.
type Partners = Option<Vec<Option<usize>>>;

fn follow(
    rules: &Rules,
    edits: &mut Edits,
    stored: &Json,
    new: &Json,
    partners: &dyn Fn(&List, &mut Vec<Json>) -> Partners,
) -> Json {
    let (mut stored_tree, mut new_tree) = (Walker::new(stored), Walker::new(new));
    // Outer lists go first, because a new name changes the paths of those inside.
    for depth in 0..edits.paths().map(Path::depth).max().unwrap_or(0) {
        let in_lists = edits.paths().filter(|path| path.get(depth).is_some_and(Step::is_item));
        for path in in_lists.map(|path| path.ancestor(depth)).collect::<Set<_>>() {
            let Some(mut new) = new_tree.get(&path).filter(|it| lists::items_of(it).is_some())
            else {
                continue;
            };
            let stored =
                stored_tree.get(&path).filter(Json::is_list).unwrap_or_else(|| Json::list([]));
            let (identity, names) = (&Identity::of(rules, &path), &edits.names_in(&path));
            let sent = Names::new(new.items().unwrap_or_default());
            let is_clear = |name: &Step| match sent.find(name) {
                Found::Twins => false,
                found => {
                    identity.is_decided_by(name, found.position().and_then(|at| sent.items.get(at)))
                }
            };
            if stored.is_spelled_like(&new) || names.iter().all(is_clear) {
                continue;
            }
            let below = edits.take_below(&path);
            let (base, _) = undo::undo_edits(rules, &path, &stored, &below, &Edits::default());
            edits.extend(below);
            let [base_items, stored_items] =
                [&base, &stored].map(|it| Names::new(it.items().unwrap_or_default()));
            let list =
                List { path: &path, identity, names, base: base_items, stored: stored_items };
            let mut items = sent.items.to_vec();
            match partners(&list, &mut items).and_then(|partners| list.new_names(&items, &partners))
            {
                Some(renamed) => rename(edits, &path, renamed),
                None => gather::gather_items(rules, edits, &path, &stored),
            }
            if items.len() < sent.items.len() {
                new.set_items(items);
                new_tree.set(&path, Some(new));
            }
        }
    }
    new_tree.finish()
}

impl List<'_> {
    /// Pairs `new` with the version that it comes from, to which the items are added that only the
    /// `other` version has.
    fn partners(&self, source: &Names, other: &Names, new: &[Json]) -> Partners {
        let (mut known, mut places) = (source.items.to_vec(), Vec::new());
        for name in self.names {
            let only_in_other = other.find(name).position().and_then(|at| other.items.get(at));
            places.push(source.find(name).position().or_else(|| {
                known.push(only_in_other?.clone());
                Some(known.len() - 1)
            }));
        }
        let (pairing, new) = (Pairing::of(self.identity, &known, new), Names::new(new));
        let partner = |(name, place): (&Step, Option<usize>)| match place {
            Some(place) if place < source.items.len() => {
                (!pairing.is_doubtful(place)).then(|| pairing.partner(place))
            }
            // Items that each side has added are one only under one name.
            Some(place) => {
                let is_namesake = |at: &usize| new.items.get(*at).is_some_and(|it| name.names(it));
                Some(pairing.certain_partner(place).filter(is_namesake))
            }
            None => Some(new.find(name).position()),
        };
        self.names.iter().zip(places).map(partner).collect()
    }

    /// The names that must change, or `None` if an item has no name that holds.
    fn new_names(&self, new: &[Json], partners: &[Option<usize>]) -> Option<Vec<(Step, Step)>> {
        let (new, mut renamed) = (Names::new(new), Vec::new());
        let keys = Names::keys(self.identity, &[&self.base, &self.stored, &new]);
        for (name, &partner) in self.names.iter().zip(partners) {
            let [base, stored] =
                [&self.base, &self.stored].map(|it| (it, it.find(name).position()));
            let versions = &[stored, base, (&new, partner)];
            if !Names::holds(name, versions.get(2..)?) {
                let free = Names::choose(&keys, versions).filter(|it| !self.names.contains(it));
                renamed.push((name.clone(), free?));
            }
        }
        Some(renamed)
    }

    /// The stored item of this name, if its key was edited.
    fn rekeyed(&self, name: &Step) -> Option<&Json> {
        let [theirs, mine] =
            [&self.base, &self.stored].map(|it| it.items.get(it.find(name).position()?));
        let key = *self.identity.keys().first()?;
        mine.filter(|mine| {
            theirs
                .is_some_and(|it| self.identity.key_of(it, key) != self.identity.key_of(mine, key))
        })
    }

    /// A server that knows an item by its key puts the operator's beside one whose key was edited.
    fn drop_leftover(&self, name: &Step, sent: &mut Vec<Json>) -> Option<()> {
        let [base, stored] = [&self.base, &self.stored].map(|it| it.find(name).position());
        let (mine, mut rest) = (self.rekeyed(name)?, sent.clone());
        rest.remove(sent.iter().position(|item| item == mine)?);
        let partner = Pairing::exact(self.identity, self.base.items, &rest).partner(base?)?;
        // The operator's item takes the stored one's place, so that every way of writing gives one order.
        let theirs = rest.remove(partner);
        let pairing = Pairing::exact(self.identity, self.stored.items, &rest);
        let place = (0..stored?).rev().find_map(|at| pairing.partner(at)).map_or(0, |at| at + 1);
        rest.insert(place, theirs);
        *sent = rest;
        Some(())
    }
}

fn rename(edits: &mut Edits, list: &Path, renamed: Vec<(Step, Step)>) {
    for (old, new) in renamed {
        for (path, edit) in edits.take_below(&list.child(old)).iter() {
            edits.insert(list.child(new.clone()).join(path.suffix(list.depth() + 1)), edit.clone());
        }
    }
}
