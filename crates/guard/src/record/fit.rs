//! Making a record fit. No step loses an edit: the stored document still has every value.
//!
//! Room goes first to the paths, then to the editor's values, then to their authors, then to the
//! operator's values and the bases of conflicts, smallest first. In that order, fitting a fitted record again changes nothing.

use std::collections::BinaryHeap;

use json::{Json, Set};
use merge::{Edits, Rules, Walker, path::Path};

use super::{
    Record, VERSION,
    entry::{Entry, MAX_VALUE_BYTES, field},
};

/// A difference would save nothing on a shorter text.
const SHORT_TEXT_BYTES: usize = 64;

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

/// The text of edits with all their values, however large, and with the `lists` of saved edits.
pub fn write_in_full(rules: &Rules, edits: &Edits, kind: &Json, lists: Option<&Json>) -> String {
    let nothing = &mut Walker::new(&Json::empty_object());
    let entry = |(path, edit)| Entry::new(rules, path, edit, nothing, usize::MAX);
    let mut text = head(Some(kind)) + &Entry::list(&Vec::from_iter(edits.iter().map(entry)));
    lists.inspect(|lists| field(&mut text, "lists", &lists.compact()));
    text + "}"
}

fn head(kind: Option<&Json>) -> String {
    let mut head = format!(r#"{{"version":{VERSION}"#);
    kind.inspect(|kind| field(&mut head, "kind", &kind.text()));
    head + r#","overrides":"#
}

impl Record {
    /// The text to store beside `document`, or `None` if not even one entry for all of it fits.
    pub fn write(&self, rules: &Rules, document: &Json, room: Room) -> Option<Fitted> {
        let mut document = Walker::new(document);
        let mut entry = |(path, edit), max| Entry::new(rules, path, edit, &mut document, max);
        let [released, mut entries] = [&self.released, &self.edits]
            .map(|edits| Vec::from_iter(edits.iter().map(|it| entry(it, MAX_VALUE_BYTES))));
        let (head, tail) = self.frame(room, &released);
        // The entries have two brackets, and the last has no comma.
        let limit = room.limit.checked_sub((room.measure)(&head) + (room.measure)(&tail) + 1)?;
        // A text that has lost its base takes no upgrade, so all give up their copies first.
        if entries.iter().map(Entry::len).sum::<usize>() > limit {
            let long = entries.iter_mut().zip(self.edits.iter());
            for (long, edit) in long.filter(|(entry, _)| entry.change.len() > SHORT_TEXT_BYTES) {
                let short = entry(edit, 0);
                if short.is_difference && short.len() < long.len() {
                    *long = short;
                }
            }
        }

        let mut collapsed: Vec<Path> = Vec::new();
        if let excess @ 1.. = room.least(&entries).saturating_sub(limit) {
            let mut parents = Vec::new();
            room.choose_parents(&entries, 0, excess, &mut parents);
            collapsed = parents.iter().map(|parent| parent.path.clone()).collect();
            let places: Set<&[_]> = collapsed.iter().map(|path| &**path).collect();
            entries.retain(|entry| !entry.path.prefixes().any(|prefix| places.contains(prefix)));
            entries.extend(parents);
        }
        let mut left = limit.checked_sub(room.least(&entries))?;
        let had_value: Vec<bool> = entries.iter().map(|entry| !entry.change.is_empty()).collect();
        room.ration(entries.iter_mut().map(|entry| &mut entry.change).collect(), &mut left);
        for (entry, _) in
            entries.iter_mut().zip(had_value).filter(|(entry, had)| *had && entry.change.is_empty())
        {
            entry.operators.clear();
        }
        room.ration(entries.iter_mut().map(|entry| &mut entry.author).collect(), &mut left);
        room.ration(entries.iter_mut().map(|entry| &mut entry.operators).collect(), &mut left);

        room.ration(entries.iter_mut().map(|entry| &mut entry.base).collect(), &mut left);

        json::sort_by(&mut entries, |a, b| a.pointer.cmp(&b.pointer));
        Some(Fitted { text: head + &Entry::list(&entries) + &tail, collapsed })
    }

    /// What goes before and after the entries. A note that would crowd them out is left out.
    fn frame(&self, room: Room, released: &[Entry]) -> (String, String) {
        let mut tail = String::new();
        let released = (!released.is_empty()).then(|| Json::from_valid(Entry::list(released)));
        for (name, note, share) in [
            ("released", &released, 8),
            ("appliers", &self.appliers, 8),
            ("bases", &self.bases, 4),
            ("replaces", &self.replaces, 8),
        ] {
            let fits = |text: &_| (room.measure)(text) <= room.limit / share;
            let text = note.as_ref().map(Json::compact).filter(|text| fits(text));
            text.iter().for_each(|text| field(&mut tail, name, text));
        }
        (head(self.kind.as_ref()), tail + "}")
    }
}

impl Room {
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
