//! Which item of one list is which of another: by a key, by an equal value, or by likeness.

use json::{Json, Map};

use super::{
    Identity, arguments,
    identity::Kind,
    likeness::{self, Match},
};

pub struct Pairing<'a> {
    identity: &'a Identity<'a>,
    old: &'a [Json],
    new: &'a [Json],
    /// For each old item, the position of its partner, and whether that is beyond doubt.
    partners: Vec<Option<(usize, bool)>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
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
            let stays = old.is_spelled_like(new);
            stays.then(|| pairing.pair(Match { old: at, new: at, is_clear: true }));
        }
        identity.keys().into_iter().for_each(|key| pairing.by_key(key));
        pairing.by_value();
        pairing
    }

    pub fn equal(identity: &'a Identity, old: &'a [Json], new: &'a [Json]) -> Self {
        let mut pairing = Self::unpaired(identity, old, new);
        pairing.by_value();
        pairing
    }

    /// The partner of an old item, doubtful or not.
    pub fn partner(&self, old: usize) -> Option<usize> {
        self.partners.get(old).copied().flatten().map(|(new, _)| new)
    }

    pub fn is_doubtful(&self, old: usize) -> bool {
        matches!(self.partners.get(old), Some(Some((_, false))))
    }

    pub fn certain_partner(&self, old: usize) -> Option<usize> {
        self.partner(old).filter(|_| !self.is_doubtful(old))
    }

    /// For each new item, the old one that it certainly is.
    pub fn origins(&self) -> Vec<Option<usize>> {
        let mut origins = vec![None; self.new.len()];
        for old in 0..self.old.len() {
            let origin = self.certain_partner(old).and_then(|new| origins.get_mut(new));
            origin.into_iter().for_each(|origin| *origin = Some(old));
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

    fn free(&self) -> [Vec<usize>; 2] {
        let old = (0..self.old.len()).filter(|&old| self.partner(old).is_none());
        [old.collect(), (0..self.new.len()).filter(|&new| !self.is_taken(new)).collect()]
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

    /// Twins, which share a key within one list, spoil that key for themselves alone.
    fn by_key(&mut self, key: &[&str]) {
        if self.is_done() {
            return;
        }
        let identity = self.identity;
        let [old, new] = [self.old, self.new].map(|items| {
            let mut sole = Map::<String, Option<(usize, &Json)>>::default();
            for (position, item) in items.iter().enumerate() {
                if let Some(key) = identity.key_of(item, key) {
                    sole.entry(key).and_modify(|it| *it = None).or_insert(Some((position, item)));
                }
            }
            sole
        });
        for (key, old) in old {
            if let Some(((old, a), (new, b))) = old.zip(new.get(&key).copied().flatten())
                && !self.is_taken(new)
                && !(matches!(identity.kind, Kind::Usual) && identity.tells_apart(a, b))
            {
                self.pair(Match { old, new, is_clear: true });
            }
        }
    }

    fn by_value(&mut self) {
        if self.is_done() {
            return;
        }
        // Of equal twins, each stays in its place.
        for (at, (old, new)) in self.old.iter().zip(self.new).enumerate() {
            (old == new).then(|| self.pair(Match { old: at, new: at, is_clear: true }));
        }
        if self.is_done() {
            return;
        }
        let ([old_free, new_free], identity) = (self.free(), self.identity);
        let meaning = |items: &[Json], at: usize| items.get(at).map(|item| identity.meaning(item));
        let mut waiting = Map::<Option<String>, Vec<usize>>::default();
        for new in new_free.into_iter().rev() {
            waiting.entry(meaning(self.new, new)).or_default().push(new);
        }
        for old in old_free {
            if let Some(new) = waiting.get_mut(&meaning(self.old, old)).and_then(Vec::pop) {
                self.pair(Match { old, new, is_clear: true });
            }
        }
    }

    fn by_likeness(&mut self) {
        let are_arguments = matches!(self.identity.kind, Kind::Arguments);
        let takes_part = if are_arguments { arguments::is_operand } else { Json::is_container };
        let [mut old, mut new] = self.free();
        old.retain(|&old| self.old.get(old).is_some_and(takes_part));
        new.retain(|&new| self.new.get(new).is_some_and(takes_part));
        let matches = match are_arguments {
            // An operand means what its place says, so one that is replaced is still that operand.
            true if old.len() == new.len() => old
                .into_iter()
                .zip(new)
                .map(|(old, new)| Match { old, new, is_clear: true })
                .collect(),
            true => Vec::new(),
            false => likeness::matches(self.identity, [self.old, self.new], [old, new]),
        };
        matches.into_iter().for_each(|found| self.pair(found));
    }
}
