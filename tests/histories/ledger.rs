//! What the editor has done and been told, and so what each later write must give.
//!
//! It never reads the record. It knows the writes and the warnings, as a person would.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::{
    Checked, check,
    places::{self, HOTFIX, IMAGE, LISTS, covers, has_part, part_of},
    server::Told,
};

pub struct Ledger {
    places: BTreeMap<String, Place>,
    /// The lists that are kept whole, and the keys and items whose removal is kept.
    wholes: BTreeSet<String>,
}

#[derive(Default)]
struct Place {
    claim: Claim,
    /// What the policy may take for the operator's value: the last that it sent, and whatever has
    /// been stored since without a claim.
    theirs: Vec<Option<Value>>,
    /// Whether the operator may lack it, for all that a write which could be an echo tells.
    may_be_addition: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
enum Claim {
    #[default]
    Follows,
    Kept(Option<Value>),
    /// The editor's value agreed with the operator's, so it may be kept or not.
    MayKeep(Option<Value>),
}

/// The data before a write and after it.
pub struct Change<'a> {
    pub before: &'a Value,
    pub after: &'a Value,
    pub told: &'a Told,
}

impl Ledger {
    pub fn new(shipped: &Value) -> Checked<Self> {
        let values = places::values(shipped)?;
        let place = |name: String| {
            let theirs = vec![values.get(&name).cloned()];
            (name, Place { theirs, ..Place::default() })
        };
        Ok(Self { places: places::all().into_iter().map(place).collect(), wholes: BTreeSet::new() })
    }

    pub fn edited(&mut self, Change { before, after, told }: Change) -> Checked {
        let (old, new) = (places::values(before)?, places::values(after)?);
        let reopened: Vec<String> =
            self.wholes.extract_if(.., |part| differ_at(before, after, part)).collect();
        let (kept, ended) = (told.paths("now keeps"), told.paths("operator's value again"));
        for (name, place) in self.places.iter_mut().filter(|(name, _)| *name != IMAGE) {
            let (old, new) = (old.get(name).cloned(), new.get(name).cloned());
            place.saw(&old);
            let is_in = |paths: &[String]| paths.iter().any(|path| covers(path, name));
            let is_moved =
                part_of(name).is_some_and(|part| has_part(before, part) != has_part(after, part));
            if is_in(&ended) {
                check!(place.theirs.contains(&new), "{name} is not the operator's value again");
                place.claim = Claim::Follows;
            } else if old != new {
                check!(
                    is_in(&kept) || place.theirs.contains(&new),
                    "nothing is said of the edit of {name}"
                );
                let is_certain = kept.contains(name) || !place.theirs.contains(&new);
                let is_certain =
                    is_certain && !(new.is_none() && places::lacks_defaults(before, name));
                place.claim = if is_certain { Claim::Kept(new) } else { Claim::MayKeep(new) };
            } else if is_moved
                || (is_in(&reopened)
                    && (new.is_none()
                        || place.theirs.contains(&new)
                        || place.claim != Claim::Kept(new.clone())))
            {
                place.claim = Claim::MayKeep(new);
            }
        }
        self.note_wholes(after, told)
    }

    pub fn kept(&mut self, path: &str, Change { before, after, told }: Change) -> Checked {
        check!(before == after, "keep changed the data");
        let values = places::values(after)?;
        for (name, place) in self.places.iter_mut().filter(|(name, _)| covers(path, name)) {
            if let Some(value) = values.get(name).filter(|_| name != IMAGE && name != HOTFIX) {
                place.saw(&Some(value.clone()));
                place.claim = Claim::Kept(Some(value.clone()));
            }
        }
        self.note_wholes(after, told)
    }

    pub fn released(&mut self, path: &str, Change { before, after, told }: Change) -> Checked {
        let (old, new) = (places::values(before)?, places::values(after)?);
        let put_back = told.paths("back to the operator's value");
        for (name, place) in &mut self.places {
            let (old, new) = (old.get(name).cloned(), new.get(name).cloned());
            place.saw(&old);
            let is_back = put_back.iter().any(|path| covers(path, name));
            let is_gone = part_of(name).is_some_and(|part| !has_part(after, part));
            // An addition leaves at once, even if a write that may have been an echo has had it since.
            let has_left = new.is_none() && place.may_be_addition;
            check!(
                has_left
                    || place.theirs.contains(&new)
                    || (old == new && !is_back)
                    || (is_gone && !is_back),
                "release gives {name} the value {new:?}, which is not the operator's"
            );
            if covers(path, name) {
                place.claim = Claim::Follows;
            } else {
                check!(
                    old == new || (is_gone && !matches!(place.claim, Claim::Kept(_))),
                    "release changed {name}"
                );
            }
        }
        self.wholes.retain(|part| !covers(path, part));
        Ok(())
    }

    /// `is_echo` tells that the operator made `sent` from the stored data.
    pub fn reconciled(
        &mut self,
        sent: &Value,
        is_echo: bool,
        is_frozen: bool,
        change: Change,
    ) -> Checked {
        let Change { before, after, told } = change;
        let (old, theirs, new) =
            (places::values(before)?, places::values(sent)?, places::values(after)?);
        let is_kept_whole = |name: &str| self.wholes.iter().any(|part| covers(part, name));
        let dormant = told.paths("lies dormant");
        for (name, place) in &mut self.places {
            let [old, sent_value, new] =
                [&old, &theirs, &new].map(|values| values.get(name).cloned());
            if told.paths("no longer keeps").contains(name) {
                let has_moved = place.theirs.iter().any(|earlier| *earlier != sent_value);
                check!(name == HOTFIX && has_moved, "the edit of {name} ended for no reason");
                place.claim = Claim::Follows;
            }
            if sent_value.is_none() || sent_value != old {
                place.may_be_addition = sent_value.is_none();
            }
            place.learn(&sent_value, is_echo && sent_value == old);
            // An operator that changes a whole list makes all of it its own.
            if self.wholes.iter().any(|part| covers(part, name) && differ_at(before, sent, part)) {
                place.theirs.push(sent_value.clone());
            }

            let dropped = part_of(name).filter(|part| !has_part(sent, part));
            let is_dormant =
                dropped.is_some_and(|part| !has_part(after, part) && part.contains('='));
            let is_carried = dropped.is_some_and(|part| has_part(after, part));
            let is_right = match &place.claim {
                _ if is_frozen => true,
                Claim::Kept(Some(_)) if is_dormant => dormant.contains(name) || told.is_cut(),
                Claim::Kept(value) => new == *value,
                Claim::MayKeep(value) if is_kept_whole(name) => new == *value,
                Claim::MayKeep(value) if new == *value => true,
                _ => new == sent_value || (is_carried && new == old),
            };
            check!(
                is_right,
                "{name} is {new:?}: the operator sent {sent_value:?}, and the editor has {:?}",
                place.claim
            );
            let is_own_item =
                name.ends_with("/name") && matches!(place.claim, Claim::Kept(Some(_)));
            check!(is_frozen || !is_own_item || new.is_some(), "the editor's item {name} is gone");
        }
        Ok(())
    }

    fn note_wholes(&mut self, tree: &Value, told: &Told) -> Checked {
        let values = places::values(tree)?;
        let removals = told
            .paths("keeps the removal")
            .into_iter()
            .filter(|path| !LISTS.contains(&path.as_str()));
        for part in told.paths("as a whole list").into_iter().chain(removals) {
            let mut inside = self
                .places
                .iter_mut()
                .filter(|(name, _)| covers(&part, name) && **name != part)
                .peekable();
            if inside.peek().is_some() {
                self.wholes.retain(|inner| !covers(&part, inner));
                self.wholes.insert(part.clone());
            }
            for (name, place) in inside {
                let value = values.get(name).cloned();
                if place.claim != Claim::Kept(value.clone()) {
                    place.claim = Claim::MayKeep(value);
                }
            }
        }
        Ok(())
    }
}

fn differ_at(a: &Value, b: &Value, part: &str) -> bool {
    a.pointer(part) != b.pointer(part) || has_part(a, part) != has_part(b, part)
}

impl Place {
    fn saw(&mut self, stored: &Option<Value>) {
        if !matches!(self.claim, Claim::Kept(_)) {
            self.theirs.push(stored.clone());
            self.may_be_addition |= stored.is_none();
        }
    }

    fn learn(&mut self, sent: &Option<Value>, is_echo: bool) {
        if !is_echo {
            self.theirs.clear();
        }
        if !is_echo || self.claim != Claim::Kept(sent.clone()) {
            self.theirs.push(sent.clone());
        }
    }
}
