//! How alike the items of two lists are: by the share of their leaves that they have in common.

use json::{Json, Map, Set};

use super::Identity;
use crate::path::{Path, Step};

/// Each item is scored against each other, so with more of them on one side, none is alike.
const MAX_CANDIDATES: usize = 256;

/// In thousandths. Under `POSSIBLE` two items are different ones, and from `CLEAR` on the same one,
/// unless a rival comes within `MARGIN`.
const POSSIBLE: u64 = 300;
const CLEAR: u64 = 500;
const MARGIN: u64 = 100;

pub struct Match {
    pub old: usize,
    pub new: usize,
    pub is_clear: bool,
}

/// Matches the objects at the `free` positions of two lists.
pub fn matches(identity: &Identity, lists: [&[Json]; 2], free: [Vec<usize>; 2]) -> Vec<Match> {
    if free.iter().any(|free| free.is_empty() || free.len() > MAX_CANDIDATES) {
        return Vec::new();
    }
    let leaves =
        lists.map(|list| Vec::from_iter(list.iter().map(|item| leaves_of(identity, item))));
    // What many items have, such as `severity: warning`, says little about any one of them.
    let mut counts = Map::<&str, [u64; 2]>::default();
    for (side, items) in leaves.iter().enumerate() {
        for leaf in items.iter().flatten() {
            counts.entry(leaf).or_default().iter_mut().skip(side).take(1).for_each(|it| *it += 1);
        }
    }
    let weight = |leaf: &String| counts.get(leaf.as_str()).map_or(0, |[a, b]| 1_000_000 / a.max(b));

    let ([old_leaves, new_leaves], [old_items, new_items], [old_free, new_free]) =
        (&leaves, lists, &free);
    let total =
        |leaves: Option<&Set<String>>| leaves.into_iter().flatten().map(weight).sum::<u64>();
    let new_totals = Vec::from_iter(new_free.iter().map(|&new| total(new_leaves.get(new))));
    // For each leaf, which of the free new items have it, so that no two items are compared leaf by leaf.
    let mut holders = Map::<&str, Vec<usize>>::default();
    for (nth, &new) in new_free.iter().enumerate() {
        new_leaves
            .get(new)
            .into_iter()
            .flatten()
            .for_each(|it| holders.entry(it).or_default().push(nth));
    }

    let mut scores: Vec<(u64, usize, usize)> = Vec::new();
    for &old in old_free {
        let (mut shares, old_total) = (vec![0; new_free.len()], total(old_leaves.get(old)));
        for leaf in old_leaves.get(old).into_iter().flatten() {
            let weight = weight(leaf);
            for &nth in holders.get(leaf.as_str()).into_iter().flatten() {
                shares.get_mut(nth).into_iter().for_each(|shared| *shared += weight);
            }
        }
        for ((&new, shared), new_total) in new_free.iter().zip(shares).zip(&new_totals) {
            let score = 2000 * shared / (old_total + new_total).max(1);
            // An item that has only grown may be the same one, however much it has grown.
            let score = if shared > 0 && shared == old_total { score.max(POSSIBLE) } else { score };
            let items = old_items.get(old).zip(new_items.get(new));
            if score >= POSSIBLE && items.is_some_and(|(a, b)| !identity.tells_apart(a, b)) {
                scores.push((score, old, new));
            }
        }
    }
    json::sort_by(&mut scores, |a, b| {
        b.0.cmp(&a.0).then(a.1.abs_diff(a.2).cmp(&b.1.abs_diff(b.2)))
    });

    let mut found = Vec::new();
    while let Some(&(score, old, new)) = scores.first() {
        let is_rival = |other: &(u64, usize, usize)| other.1 == old || other.2 == new;
        let rival = scores.iter().skip(1).find(|other| is_rival(other));
        let is_clear = score >= CLEAR && rival.is_none_or(|rival| rival.0 + MARGIN <= score);
        found.push(Match { old, new, is_clear });
        scores.retain(|other| !is_rival(other));
    }
    found
}

fn leaves_of(identity: &Identity, item: &Json) -> Set<String> {
    fn collect(identity: &Identity, path: &Path, value: &Json, leaves: &mut Set<String>) {
        for (name, field) in value.fields() {
            let path = path.child(name.clone());
            // A program that decodes a document and writes it back fills in zeros.
            let is_zero = matches!(field.cursor().text(), "0" | "false" | "null" | "\"\"");
            if !is_zero && !identity.rules.schema.is_default(&path, field, Some(value)) {
                collect(identity, &path, field, leaves);
            }
        }
        for item in value.items().unwrap_or_default() {
            collect(identity, &path.child(Step::any_item()), item, leaves);
        }
        if !value.is_container() || value.is_empty_object() {
            leaves.insert(
                Path::of(path.suffix(identity.item.depth())).pointer() + &value.canonical(),
            );
        }
    }
    let mut leaves = Set::default();
    if item.is_container() {
        collect(identity, &identity.item, item, &mut leaves);
    }
    leaves
}
