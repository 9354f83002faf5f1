//! Which changed units are versions of each other.

use std::cmp::{Ordering, Reverse};

use json::Map;

use super::diff::{Differ, Pair};
use super::outline::Unit;
use super::syntax::{first_word, has_letters, plain_words};

/// How many comparisons a stretch is worth. In a longer one, units are compared with those nearby.
const COMPARISONS: usize = 10_000;
const NEARBY: usize = 4;

/// What a unit is compared by. Both lists are sorted.
pub(super) struct Traits<'a> {
    unit: &'a Unit<'a>,
    name: &'a str,
    words: Vec<&'a str>,
    lines: Vec<&'a str>,
}

impl<'a> Traits<'a> {
    pub(super) fn of(differ: &mut Differ, unit: &'a Unit<'a>) -> Self {
        differ.spend(24 + unit.text.len() / 2);
        let mut words: Vec<&str> = plain_words(unit.first_line()).collect();
        let inside = unit.text.lines().skip(1).take(match unit.foot() {
            Some(_) => unit.text.lines().count().saturating_sub(2),
            None => usize::MAX,
        });
        let mut lines: Vec<&str> = inside.filter(|line| has_letters(line)).collect();
        words.sort_unstable();
        lines.sort_unstable();
        Self { unit, name: first_word(unit.first_line()), words, lines }
    }

    /// How alike two units are, and whether only their bodies show it. `None` where one is no
    /// version of the other.
    fn likeness(&self, differ: &mut Differ, other: &Self) -> Option<(usize, bool)> {
        let (a, b) = (self.unit, other.unit);
        differ.spend(
            8 + 2 * [self, other].iter().map(|it| it.words.len() + it.lines.len()).sum::<usize>(),
        );
        if a.is_code() != b.is_code() || a.head().is_some() != b.head().is_some() {
            return None;
        }
        let letters = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>();
        let of_head = 100 * letters(&shared(&self.words, &other.words))
            / letters(&self.words).max(letters(&other.words)).max(1);
        let heads_agree = match a.is_setting && b.is_setting {
            true => a.label == b.label,
            false => self.name == other.name && !self.name.is_empty() || of_head >= 50,
        };
        let lines = shared(&self.lines, &other.lines).len();
        let (fewer, more) =
            (self.lines.len().min(other.lines.len()), self.lines.len().max(other.lines.len()));
        // A block with another first line and another body was written in this one's place.
        let is_renamed = !(heads_agree || a.label == b.label && a.is_block());
        let is_alike = match is_renamed {
            true => lines * 2 > more,
            false => lines * 2 >= fewer || fewer == 1 && a.label == b.label,
        };
        // Of a section and its copy, the one that starts the same is the section.
        let start = a.text.lines().zip(b.text.lines()).take(8).take_while(|(a, b)| a == b).count();
        is_alike.then_some(((of_head + 200 * lines / more.max(1)) * 8 + start, is_renamed))
    }

    /// Whether `other` has all that this unit shares with `sent`, as the lines of a list have.
    pub(super) fn is_no_closer(&self, sent: &Self, other: &Self) -> bool {
        [(&self.words, &sent.words, &other.words), (&self.lines, &sent.lines, &other.lines)]
            .iter()
            .all(|(own, sent, other)| {
                shared(own, sent).iter().all(|item| other.binary_search(item).is_ok())
            })
    }
}

/// What two sorted lists both have.
fn shared<'a>(mut a: &[&'a str], mut b: &[&'a str]) -> Vec<&'a str> {
    let mut both = Vec::new();
    while let ([x, after_x @ ..], [y, after_y @ ..]) = (a, b) {
        match x.cmp(y) {
            Ordering::Less => a = after_x,
            Ordering::Greater => b = after_y,
            Ordering::Equal => {
                both.push(*x);
                (a, b) = (after_x, after_y);
            }
        }
    }
    both
}

/// Pairs the most alike of the units that `may_pair`, then the next, as far as their order allows.
pub(super) fn alike<'a>(
    differ: &mut Differ,
    [old, new]: [&[&'a Unit<'a>]; 2],
    may_pair: &dyn Fn(&Unit, &Unit) -> bool,
) -> Vec<Pair> {
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let [old, new] = [old, new].map(|units| -> Vec<Traits> {
        units
            .iter()
            .map_while(|unit| (!differ.is_spent()).then(|| Traits::of(differ, unit)))
            .collect()
    });
    let reach = NEARBY.max(COMPARISONS / old.len().max(1));
    let mut candidates = Vec::new();
    for (a, ours) in old.iter().enumerate() {
        let first = (a * new.len() / old.len()).saturating_sub(reach);
        for (b, theirs) in new.iter().enumerate().skip(first).take(2 * reach + 1) {
            if !differ.is_spent()
                && let Some((likeness, is_renamed)) = ours.likeness(differ, theirs)
                && may_pair(ours.unit, theirs.unit)
            {
                candidates.push((Reverse(likeness), a, b, is_renamed));
            }
        }
    }
    // Where several blocks have one body, a new name does not show which of them it was given to.
    let mut rivals: Map<Pair, usize> = Map::default();
    for side in candidates.iter().flat_map(|&(_, a, b, _)| [(0, a), (1, b)]) {
        *rivals.entry(side).or_default() += 1;
    }
    let is_alone = |side| rivals.get(&side) == Some(&1);
    candidates.retain(|&(_, a, b, is_renamed)| !is_renamed || is_alone((0, a)) && is_alone((1, b)));
    candidates.sort_unstable();
    let mut pairs: Vec<Pair> = Vec::new();
    for (_, a, b, _) in candidates {
        let at = pairs.partition_point(|pair| pair.0 < a);
        let before = at.checked_sub(1).and_then(|at| pairs.get(at));
        if before.is_none_or(|pair| pair.1 < b) && pairs.get(at).is_none_or(|p| a < p.0 && b < p.1)
        {
            differ.spend((pairs.len() - at) / 64);
            pairs.insert(at, (a, b));
        }
    }
    pairs
}
