//! Making a record fit. No step loses an edit: the stored object still has every value.
//!
//! Room goes first to the paths, then to the editor's values, then to the operator's, smallest
//! first. In that order, fitting a fitted record again changes nothing.

use std::collections::BinaryHeap;

use super::write::{self, Entry};
use crate::{config_maps::overrides::Overrides, json::Set, path::Path};

pub struct Fitted {
    pub text: String,
    /// The parents that stand in for paths which did not fit, and so are kept whole.
    pub collapsed: Vec<Path>,
}

/// `None` where not even one entry for all the data fits in `room` bytes.
pub fn write_within(overrides: &Overrides, room: usize) -> Option<Fitted> {
    // The last entry has no comma.
    let room = (room + 1).checked_sub(write::text(&[]).len())?;
    let mut entries: Vec<Entry> =
        overrides.0.iter().map(|(path, entry)| Entry::new(path, entry)).collect();

    let mut collapsed = Vec::new();
    if let excess @ 1.. = least_len(&entries).saturating_sub(room) {
        choose_parents(&entries, 0, excess, &mut collapsed);
        let parents: Set<&[_]> = collapsed.iter().map(Path::tokens).collect();
        entries.retain(|entry| {
            let mut ancestors = (0..).map_while(|depth| entry.path.tokens().get(..depth));
            !ancestors.any(|ancestor| parents.contains(ancestor))
        });
        entries.extend(collapsed.iter().cloned().map(Entry::bare));
    }

    let mut left = room.checked_sub(least_len(&entries))?;
    ration(entries.iter_mut().filter_map(Entry::optional_wanted).collect(), &mut left);
    for entry in entries.iter_mut().filter(|entry| entry.wanted.is_empty()) {
        entry.operators.clear();
    }
    ration(entries.iter_mut().map(|entry| &mut entry.operators).collect(), &mut left);
    let text = write::text(&entries);
    Some(Fitted { text, collapsed })
}

fn least_len(entries: &[Entry]) -> usize {
    entries.iter().map(Entry::least_len).sum()
}

/// Empties the longest parts until the rest fit in `left`.
fn ration(mut parts: Vec<&mut String>, left: &mut usize) {
    if parts.iter().map(|part| part.len()).sum::<usize>() > *left {
        parts.sort_by_key(|part| part.len());
    }
    for part in parts {
        match left.checked_sub(part.len()) {
            Some(rest) => *left = rest,
            None => part.clear(),
        }
    }
}

/// Saves `excess` bytes among `entries`, which share their first `depth` tokens, by collapsing as
/// little as it can: the most crowded branches first, and their common parent only as a last resort.
fn choose_parents(entries: &[Entry], depth: usize, mut excess: usize, parents: &mut Vec<Path>) {
    let parent_of = |branch: &[Entry], depth| {
        branch.first().map(|entry| entry.path.ancestor(depth)).unwrap_or_default()
    };
    let saving = |branch: &[Entry]| match branch {
        [only] if only.path.depth() <= depth + 1 => 0,
        _ => {
            least_len(branch).saturating_sub(Entry::bare(parent_of(branch, depth + 1)).least_len())
        }
    };
    let branches =
        entries.chunk_by(|a, b| a.path.tokens().get(depth) == b.path.tokens().get(depth));
    let branches: Vec<&[Entry]> = branches.collect();
    let mut savings: BinaryHeap<(usize, usize)> =
        branches.iter().map(|b| saving(b)).zip(0..).collect();
    if savings.iter().map(|(saving, _)| saving).sum::<usize>() < excess {
        return parents.push(parent_of(entries, depth));
    }
    while let Some((saving, index)) = savings.pop() {
        let branch = branches.get(index).copied().unwrap_or_default();
        if saving >= excess {
            return choose_parents(branch, depth + 1, excess, parents);
        }
        parents.push(parent_of(branch, depth + 1));
        excess -= saving;
    }
}
