//! How alike the items of two lists are: by the share of their leaves that they have in common.
//!
//! 1. Each item is read as a set of leaves, such as `/labels/severity="warning"`.
//! 2. For each old item, the few new ones that share most of its rare leaves are scored in full.
//! 3. The best pair is matched, then the best of the rest, and so on.

use json::{Json, Map, Set};

use super::Identity;
use crate::path::{Path, Step};

/// How many new items an old one is scored against. A leaf that more of them have is not rare.
const CANDIDATES: usize = 16;

/// In thousandths. Under `POSSIBLE` two items are different ones, and from `CLEAR` on the same one,
/// unless a rival comes within `MARGIN`.
const POSSIBLE: u64 = 300;
const CLEAR: u64 = 500;
const MARGIN: u64 = 100;

/// What it takes to read one leaf, and to look one up in another item, in wasm instructions.
const READING_COST: u64 = 6_000;
const LOOKUP_COST: u64 = 300;

/// An old item and the new one that it is taken for, by their positions.
pub struct Match {
    pub old: usize,
    pub new: usize,
    /// Whether that is beyond doubt.
    pub is_clear: bool,
}

/// A list, with the positions of its objects that have no partner yet.
pub struct Unpaired<'a> {
    pub items: &'a [Json],
    pub free: Vec<usize>,
}

/// The leaves of one item, each by its number, in rising order.
type Leaves = Vec<usize>;

struct Score {
    thousandths: u64,
    old: usize,
    new: usize,
}

/// Matches the free items of two lists.
pub fn matches(identity: &Identity, old: &Unpaired, new: &Unpaired) -> Vec<Match> {
    if old.free.is_empty() || new.free.is_empty() {
        return Vec::new();
    }
    let index = Index::of(identity, old.items, new);
    let mut scores = Vec::new();
    for (rank, &old_at) in old.free.iter().enumerate() {
        // Where no leaf is rare, an item is looked for near its own place.
        let first_near = (rank * new.free.len() / old.free.len()).saturating_sub(CANDIDATES / 2);
        let first_near = first_near.min(new.free.len().saturating_sub(CANDIDATES));
        let near = new.free.get(first_near..).unwrap_or_default();
        for new_at in index.candidates(old_at, near) {
            let thousandths = index.likeness(identity, old_at, new_at);
            if thousandths >= POSSIBLE
                && let Some((old_item, new_item)) = old.items.get(old_at).zip(new.items.get(new_at))
                && !identity.tells_apart(old_item, new_item)
            {
                scores.push(Score { thousandths, old: old_at, new: new_at });
            }
        }
    }
    best_first(scores)
}

/// The leaves of all the items of two lists.
struct Index {
    old: Vec<Leaves>,
    new: Vec<Leaves>,
    /// For each leaf, how much it says. What many items have, as `severity: warning`, says little.
    weights: Vec<u64>,
    /// For each rare leaf, the free new items that have it.
    holders: Map<usize, Vec<usize>>,
}

impl Index {
    fn of(identity: &Identity, old: &[Json], new: &Unpaired) -> Self {
        let mut reader = Reader { identity, numbers: Set::default() };
        let old_leaves: Vec<Leaves> = old.iter().map(|item| reader.leaves(item)).collect();
        let new_leaves: Vec<Leaves> = new.items.iter().map(|item| reader.leaves(item)).collect();

        let in_old = counts(&old_leaves, reader.numbers.len());
        let in_new = counts(&new_leaves, reader.numbers.len());
        let weights = in_old.into_iter().zip(in_new).map(|(old, new)| 1_000_000 / old.max(new));

        let mut holders: Map<usize, Vec<usize>> = Map::default();
        for &at in &new.free {
            for &leaf in new_leaves.get(at).into_iter().flatten() {
                holders.entry(leaf).or_default().push(at);
            }
        }
        holders.retain(|_, holders| holders.len() <= CANDIDATES);
        Self { old: old_leaves, new: new_leaves, weights: weights.collect(), holders }
    }

    /// The new items that share most rare leaves with an old one, and then the first of `near`.
    fn candidates(&self, old: usize, near: &[usize]) -> Vec<usize> {
        let mut shares: Map<usize, u64> = near.iter().take(CANDIDATES).map(|&at| (at, 0)).collect();
        for leaf in self.old.get(old).into_iter().flatten() {
            for &holder in self.holders.get(leaf).into_iter().flatten() {
                *shares.entry(holder).or_default() += self.weight(leaf);
            }
        }
        let mut shares = Vec::from_iter(shares);
        if shares.len() > CANDIDATES {
            json::sort_by(&mut shares, |(_, one), (_, other)| other.cmp(one));
        }
        shares.into_iter().take(CANDIDATES).map(|(at, _)| at).collect()
    }

    /// In thousandths.
    fn likeness(&self, identity: &Identity, old: usize, new: usize) -> u64 {
        let Some((old, new)) = self.old.get(old).zip(self.new.get(new)) else { return 0 };
        identity.rules.meter.count(old.len() + new.len(), LOOKUP_COST);
        let total = |leaves: &Leaves| leaves.iter().map(|leaf| self.weight(leaf)).sum::<u64>();
        let in_both = old.iter().filter(|leaf| new.binary_search(leaf).is_ok());
        let shared: u64 = in_both.map(|leaf| self.weight(leaf)).sum();
        let likeness = 2000 * shared / (total(old) + total(new)).max(1);
        // An item that has only grown may be the same one, however much it has grown.
        if shared > 0 && shared == total(old) { likeness.max(POSSIBLE) } else { likeness }
    }

    fn weight(&self, leaf: &usize) -> u64 {
        self.weights.get(*leaf).copied().unwrap_or_default()
    }
}

/// For each leaf, how many of the items have it.
fn counts(items: &[Leaves], leaves: usize) -> Vec<u64> {
    let mut counts = vec![0; leaves];
    for &leaf in items.iter().flatten() {
        if let Some(count) = counts.get_mut(leaf) {
            *count += 1;
        }
    }
    counts
}

/// Matches the pairs from the best down. A pair's rivals are the pairs that it rules out.
fn best_first(mut scores: Vec<Score>) -> Vec<Match> {
    json::sort_by(&mut scores, |one, other| {
        let distance = |score: &Score| score.old.abs_diff(score.new);
        other.thousandths.cmp(&one.thousandths).then(distance(one).cmp(&distance(other)))
    });
    let mut matches: Vec<Match> = Vec::new();
    // For each matched item, which of `matches` has it.
    let mut of_old: Map<usize, usize> = Map::default();
    let mut of_new: Map<usize, usize> = Map::default();
    let mut winning_scores = Vec::new();
    for Score { thousandths, old, new } in scores {
        let winner = of_old.get(&old).into_iter().chain(of_new.get(&new)).min().copied();
        match winner {
            Some(winner) => {
                if let Some((found, &score)) =
                    matches.get_mut(winner).zip(winning_scores.get(winner))
                {
                    found.is_clear &= thousandths + MARGIN <= score;
                }
            }
            None => {
                of_old.insert(old, matches.len());
                of_new.insert(new, matches.len());
                matches.push(Match { old, new, is_clear: thousandths >= CLEAR });
                winning_scores.push(thousandths);
            }
        }
    }
    matches
}

/// Gives equal leaves equal numbers.
struct Reader<'a> {
    identity: &'a Identity<'a>,
    numbers: Set<String>,
}

impl Reader<'_> {
    fn leaves(&mut self, item: &Json) -> Leaves {
        let mut leaves = Vec::new();
        if item.is_container() {
            self.collect(&self.identity.item, "", item, &mut leaves);
        }
        self.identity.rules.meter.count(leaves.len(), READING_COST);
        json::sort_by(&mut leaves, Ord::cmp);
        leaves.dedup();
        leaves
    }

    /// `place` is the part of `path` that lies within the item.
    fn collect(&mut self, path: &Path, place: &str, value: &Json, leaves: &mut Leaves) {
        for (name, field) in value.fields() {
            let path = path.child(name.clone());
            // A program that decodes a document and writes it back fills in zeros.
            let is_zero = matches!(field.cursor().text(), "0" | "false" | "null" | "\"\"");
            if !is_zero && !self.identity.rules.schema.is_default(&path, field, Some(value)) {
                self.collect(&path, &[place, "/", name].concat(), field, leaves);
            }
        }
        if let Some(items) = value.items() {
            let (path, place) = (path.child(Step::any_item()), [place, "/"].concat());
            for item in items {
                self.collect(&path, &place, item, leaves);
            }
        }
        if !value.is_container() || value.is_empty_object() {
            leaves.push(self.numbers.insert_full([place, "=", &value.canonical()].concat()).0);
        }
    }
}
