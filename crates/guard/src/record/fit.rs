//! Making a record fit. No step loses an edit: the stored document still has every value.
//!
//! Room goes first to the paths, then to the editor's values, then to their flags and authors, then to the
//! operator's values and the bases of conflicts, smallest first. In that order, fitting a fitted record again changes nothing.

use std::collections::BinaryHeap;

use json::{Json, Set};
use merge::{Rules, Walker, path::Path};

use super::{
    Record,
    entry::{Entry, MAX_VALUE_BYTES, field},
    head,
};

/// A difference would save nothing on a shorter text.
const SHORT_TEXT_BYTES: usize = 64;

/// A record's text that fits its room.
pub struct Fitted {
    pub text: String,
    /// The parents that stand in for paths which did not fit, and so are kept whole.
    pub collapsed: Vec<Path>,
}

/// How large a text may be, by some measure that is the sum of that of its parts.
#[derive(Clone, Copy)]
pub struct Room {
    pub limit: usize,
    pub measure: fn(&str) -> usize,
}

impl Record {
    /// The text to store beside `document`, or `None` if not even one entry for all of it fits.
    pub fn write(&self, rules: &Rules, document: &Json, room: Room) -> Option<Fitted> {
        let mut document = Walker::new(rules, document);
        let mut for_differences = room.limit;
        let mut entry = |(path, edit), max_bytes| {
            Entry::new(path, edit, &mut document, max_bytes, &mut for_differences)
        };
        let (released, kept): (Vec<_>, Vec<_>) =
            self.edits.iter().partition(|(_, edit)| edit.notes.is_released);
        let released: Vec<Entry> =
            released.into_iter().map(|edit| entry(edit, MAX_VALUE_BYTES)).collect();
        let mut entries: Vec<Entry> =
            kept.iter().map(|edit| entry(*edit, MAX_VALUE_BYTES)).collect();
        let (head, tail) = (head(self.kind.as_deref()), self.tail(room, &released));
        // The entries have two brackets, and the last has no comma.
        let limit = room.limit.checked_sub((room.measure)(&head) + (room.measure)(&tail) + 1)?;

        // A text that has lost its base takes no upgrade, so all give up their copies first.
        if entries.iter().map(Entry::len).sum::<usize>() > limit {
            let long = entries
                .iter_mut()
                .zip(&kept)
                .filter(|(entry, _)| entry.mine.len() > SHORT_TEXT_BYTES);
            for (long, edit) in long {
                let short = entry(*edit, 0);
                if short.is_difference && short.len() < long.len() {
                    *long = short;
                }
            }
        }
        let collapsed = room.collapse(&mut entries, limit);
        let mut left = limit.checked_sub(room.least(&entries))?;
        room.ration(entries.iter_mut().map(|entry| &mut entry.mine).collect(), &mut left);
        room.ration(entries.iter_mut().map(|entry| &mut entry.moved).collect(), &mut left);
        room.ration(entries.iter_mut().map(|entry| &mut entry.author).collect(), &mut left);
        room.ration(entries.iter_mut().map(|entry| &mut entry.base).collect(), &mut left);
        room.ration(entries.iter_mut().map(|entry| &mut entry.before).collect(), &mut left);

        json::sort_by(&mut entries, |a, b| a.pointer.cmp(&b.pointer));
        Some(Fitted { text: head + &Entry::list(&entries) + &tail, collapsed })
    }

    /// What goes after the entries. A note that would crowd them out is left out.
    fn tail(&self, room: Room, released: &[Entry]) -> String {
        let pointers = self.dropped.iter().map(|path| Json::string(&path.pointer()));
        let notes = [
            ("released", (!released.is_empty()).then(|| Entry::list(released)), 8),
            (
                "dropped",
                (!self.dropped.is_empty()).then(|| Json::list(pointers).compact().into()),
                8,
            ),
            ("shipper", self.shipper.as_deref().map(json::quote), 8),
            ("bases", self.bases.as_ref().map(|bases| bases.compact().into()), 3),
            ("replaces", self.replaces.as_ref().map(|seal| seal.text().into()), 8),
        ];
        let mut tail = String::new();
        for (name, note, share) in notes {
            if let Some(text) = note.filter(|text| (room.measure)(text) <= room.limit / share) {
                field(&mut tail, name, &text);
            }
        }
        tail + "}"
    }
}

impl Room {
    /// Puts parents in the place of the most crowded paths, until the paths fit. Returns those parents.
    fn collapse(&self, entries: &mut Vec<Entry>, limit: usize) -> Vec<Path> {
        let mut parents = Vec::new();
        if let excess @ 1.. = self.least(entries).saturating_sub(limit) {
            self.choose_parents(entries, 0, excess, &mut parents);
        }
        let collapsed: Vec<Path> = parents.iter().map(|parent| parent.path.clone()).collect();
        let places: Set<&[_]> = collapsed.iter().map(|path| &**path).collect();
        if !places.is_empty() {
            entries.retain(|entry| !entry.path.prefixes().any(|prefix| places.contains(prefix)));
            entries.extend(parents);
        }
        collapsed
    }

    /// The size with all that can be left out left out, and a closing brace and a comma each.
    fn least(&self, entries: &[Entry]) -> usize {
        entries.iter().map(|entry| (self.measure)(&entry.required) + 2).sum()
    }

    /// Empties the longest parts until the rest fit in `left`.
    fn ration(&self, parts: Vec<&mut String>, left: &mut usize) {
        let mut parts: Vec<_> =
            parts.into_iter().map(|part| ((self.measure)(part), part)).collect();
        if parts.iter().map(|(size, _)| size).sum::<usize>() > *left {
            json::sort_by(&mut parts, |a, b| a.0.cmp(&b.0));
        }
        for (size, part) in parts {
            match left.checked_sub(size) {
                Some(rest) => *left = rest,
                None => part.clear(),
            }
        }
    }

    /// Saves `excess` among `entries`, which share their first `depth` steps, by collapsing as
    /// little as it can: the most crowded branches first, and their common parent as a last resort.
    fn choose_parents(
        &self,
        entries: &[Entry],
        depth: usize,
        mut excess: usize,
        parents: &mut Vec<Entry>,
    ) {
        let saving = |branch: &[Entry]| match branch {
            [only] if only.path.depth() <= depth + 1 => 0,
            _ => self
                .least(branch)
                .saturating_sub(self.least(&[Entry::in_place_of(branch, depth + 1)])),
        };
        let branches = entries.chunk_by(|a, b| a.path.get(depth) == b.path.get(depth));
        let branches: Vec<&[Entry]> = branches.collect();
        let mut savings: BinaryHeap<(usize, usize)> =
            branches.iter().map(|b| saving(b)).zip(0..).collect();
        if savings.iter().map(|(saving, _)| saving).sum::<usize>() < excess {
            return parents.push(Entry::in_place_of(entries, depth));
        }
        while let Some((saving, index)) = savings.pop() {
            let branch = branches.get(index).copied().unwrap_or_default();
            if saving >= excess {
                return self.choose_parents(branch, depth + 1, excess, parents);
            }
            parents.push(Entry::in_place_of(branch, depth + 1));
            excess -= saving;
        }
    }
}
