//! Which item of one list is which of another: by a key, by an equal value, or by likeness.

use std::borrow::Cow;

use json::{Json, Map, Set};

use super::{
    Identity, arguments,
    identity::Kind,
    likeness::{self, Match, Unpaired},
};

/// Gives an item's key, if it has one.
type KeyOf<'k> = &'k dyn Fn(&Json) -> Option<Cow<'_, str>>;

/// An item with its position.
type Placed<'a> = (usize, &'a Json);

/// The partners of an old list's items in a new list.
pub struct Pairing<'a> {
    identity: &'a Identity<'a>,
    old: &'a [Json],
    new: &'a [Json],
    /// For each old item, the position of its partner, and whether that is beyond doubt.
    partners: Vec<Option<(usize, bool)>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    /// Pairs by keys, then by equal values, and then by likeness.
    pub fn of(identity: &'a Identity, old: &'a [Json], new: &'a [Json]) -> Self {
        let mut pairing = Self::exact(identity, old, new);
        pairing.by_likeness();
        pairing
    }

    /// Without likeness, for items that need not have a partner, such as added ones.
    pub fn exact(identity: &'a Identity, old: &'a [Json], new: &'a [Json]) -> Self {
        let mut pairing = Self::unpaired(identity, old, new);
        // No key could part these, and most items of most lists are among them.
        for (at, (old, new)) in old.iter().zip(new).enumerate() {
            if old.is_spelled_like(new) {
                pairing.pair(Match { old: at, new: at, is_clear: true });
            }
        }
        for key in identity.keys() {
            if !(key == ["id"] && pairing.by_title_if_renumbered()) {
                pairing.by_key(&|item| identity.key_of(item, key));
            }
        }
        if identity.is_of_arguments() {
            pairing.by_key(&|unit| arguments::target_of(unit).map(Cow::Owned));
        }
        pairing.by_value();
        pairing
    }

    /// Pairs only equal items.
    pub fn equal(identity: &'a Identity, old: &'a [Json], new: &'a [Json]) -> Self {
        let mut pairing = Self::unpaired(identity, old, new);
        pairing.by_value();
        pairing
    }

    /// The partner of an old item, doubtful or not.
    pub fn partner(&self, old: usize) -> Option<usize> {
        self.partners.get(old).copied().flatten().map(|(new, _)| new)
    }

    /// Whether an old item has a partner that may be another item.
    pub fn is_doubtful(&self, old: usize) -> bool {
        matches!(self.partners.get(old), Some(Some((_, false))))
    }

    /// The partner of an old item, unless it is doubtful.
    pub fn certain_partner(&self, old: usize) -> Option<usize> {
        self.partner(old).filter(|_| !self.is_doubtful(old))
    }

    /// For each new item, the old one that it certainly is.
    pub fn origins(&self) -> Vec<Option<usize>> {
        let mut origins = vec![None; self.new.len()];
        for old in 0..self.old.len() {
            if let Some(origin) = self.certain_partner(old).and_then(|new| origins.get_mut(new)) {
                *origin = Some(old);
            }
        }
        origins
    }

    pub fn is_taken(&self, new: usize) -> bool {
        self.is_taken.get(new) == Some(&true)
    }

    fn unpaired(identity: &'a Identity, old: &'a [Json], new: &'a [Json]) -> Self {
        Self {
            identity,
            old,
            new,
            partners: vec![None; old.len()],
            is_taken: vec![false; new.len()],
        }
    }

    fn free_old(&self) -> impl Iterator<Item = (usize, &'a Json)> {
        self.old.iter().enumerate().filter(|(at, _)| self.partner(*at).is_none())
    }

    fn free_new(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Json)> {
        self.new.iter().enumerate().filter(|(at, _)| !self.is_taken(*at))
    }

    fn is_done(&self) -> bool {
        self.partners.iter().all(Option::is_some) || !self.is_taken.contains(&false)
    }

    fn pair(&mut self, Match { old, new, is_clear }: Match) {
        if let Some((partner @ None, is_taken @ false)) =
            self.partners.get_mut(old).zip(self.is_taken.get_mut(new))
        {
            (*partner, *is_taken) = (Some((new, is_clear)), true);
        }
    }

    /// Each free old item with the new one that has its key. Twins, which share a key within one
    /// list, spoil that key for themselves alone.
    fn namesakes(&self, key_of: KeyOf) -> Vec<(Placed<'a>, Placed<'a>)> {
        if self.is_done() {
            return Vec::new();
        }
        let sought: Set<Cow<str>> = self.free_old().filter_map(|(_, item)| key_of(item)).collect();
        if sought.is_empty() {
            return Vec::new();
        }
        let in_new = sole_holders(self.new, key_of, &sought);
        let in_old = sole_holders(self.old, key_of, &sought).into_iter();
        in_old.filter_map(|(key, old)| old.zip(*in_new.get(&key)?)).collect()
    }

    fn by_key(&mut self, key_of: KeyOf) {
        let identity = self.identity;
        for ((old, old_item), (new, new_item)) in self.namesakes(key_of) {
            if !(matches!(identity.kind, Kind::Usual) && identity.tells_apart(old_item, new_item)) {
                self.pair(Match { old, new, is_clear: true });
            }
        }
    }

    /// A generator numbers a dashboard's panels as they come, so a new one shifts the ids of all that
    /// follow it. Returns whether the titles show that.
    fn by_title_if_renumbered(&mut self) -> bool {
        let title_of: KeyOf =
            &|item| item.get("id").filter(|id| !id.is_string()).and(item.get_str("title"));
        let namesakes = self.namesakes(title_of);
        let is_renumbered = matches!(self.identity.kind, Kind::Usual)
            && namesakes.iter().any(|((_, old), (_, new))| old.get("id") != new.get("id"));
        for ((old, _), (new, _)) in namesakes.into_iter().filter(|_| is_renumbered) {
            self.pair(Match { old, new, is_clear: true });
        }
        is_renumbered
    }

    fn by_value(&mut self) {
        if self.is_done() {
            return;
        }
        // Of equal twins, each stays in its place.
        for (at, (old, new)) in self.old.iter().zip(self.new).enumerate() {
            if old == new {
                self.pair(Match { old: at, new: at, is_clear: true });
            }
        }
        if self.is_done() {
            return;
        }
        let mut waiting = Map::<String, Vec<usize>>::default();
        for (new, item) in self.free_new().rev() {
            waiting.entry(self.identity.meaning(item)).or_default().push(new);
        }
        for (old, item) in Vec::from_iter(self.free_old()) {
            if let Some(new) = waiting.get_mut(&self.identity.meaning(item)).and_then(Vec::pop) {
                self.pair(Match { old, new, is_clear: true });
            }
        }
    }

    fn by_likeness(&mut self) {
        let are_arguments = self.identity.is_of_arguments();
        let takes_part = if are_arguments { arguments::is_operand } else { Json::is_container };
        let position = |(at, item)| takes_part(item).then_some(at);
        let old =
            Unpaired { items: self.old, free: self.free_old().filter_map(position).collect() };
        let new =
            Unpaired { items: self.new, free: self.free_new().filter_map(position).collect() };
        if !are_arguments {
            for found in likeness::matches(self.identity, &old, &new) {
                self.pair(found);
            }
        } else if old.free.len() == new.free.len() {
            // An operand means what its place says, so one that is replaced is still that operand.
            for (old, new) in old.free.into_iter().zip(new.free) {
                self.pair(Match { old, new, is_clear: true });
            }
        }
    }
}

/// Each `sought` key with the item that has it and its position, or with none if several have it.
fn sole_holders<'j>(
    items: &'j [Json],
    key_of: KeyOf,
    sought: &Set<Cow<str>>,
) -> Map<Cow<'j, str>, Option<Placed<'j>>> {
    let mut holders = Map::default();
    for (at, item) in items.iter().enumerate() {
        if let Some(value) = key_of(item).filter(|value| sought.contains(&**value)) {
            holders.entry(value).and_modify(|holder| *holder = None).or_insert(Some((at, item)));
        }
    }
    holders
}
