//! Three versions of a list side by side: a row holds what each has at one place.

use super::diff::{Pair, gaps, part};

/// A unit or a word in each version that has it.
#[derive(Clone, Copy)]
pub(super) struct Row<T> {
    pub base: Option<T>,
    pub stored: Option<T>,
    pub sent: Option<T>,
}

/// Picks one version's part of a row.
pub(super) type Column<T> = fn(&Row<T>) -> Option<T>;

/// Finds the items of two lists that belong together.
type Pairing<'p, T> = dyn FnMut(&[T], &[T]) -> Vec<Pair> + 'p;

impl<T: Copy> Row<T> {
    pub(super) const EMPTY: Self = Self { base: None, stored: None, sent: None };

    pub(super) fn of_base(base: &[T]) -> Vec<Self> {
        base.iter().map(|&item| Self { base: Some(item), ..Self::EMPTY }).collect()
    }

    pub(super) fn all(&self) -> [Option<T>; 3] {
        [self.base, self.stored, self.sent]
    }

    pub(super) fn map<U>(&self, part: impl Fn(T) -> Option<U>) -> Row<U> {
        let [base, stored, sent] = self.all().map(|item| item.and_then(&part));
        Row { base, stored, sent }
    }

    /// What the editor added, whether or not the operator sent it too.
    pub(super) fn added(&self) -> Option<T> {
        self.stored.filter(|_| self.base.is_none())
    }

    pub(super) fn editors_alone(&self) -> Option<T> {
        self.added().filter(|_| self.sent.is_none())
    }

    pub(super) fn operators_alone(&self) -> Option<T> {
        self.sent.filter(|_| self.base.is_none() && self.stored.is_none())
    }
}

/// One more version on its way into the rows.
pub(super) struct Placing<'r, T> {
    rows: &'r [Row<T>],
    items: &'r [T],
    /// Rows with their items. Both rise.
    pub links: Vec<Pair>,
}

impl<'r, T: Copy> Placing<'r, T> {
    pub(super) fn new(rows: &'r [Row<T>], items: &'r [T]) -> Self {
        Self { rows, items, links: Vec::new() }
    }

    /// Between the links that there are, links the items that `pair` finds in `column`.
    pub(super) fn link(&mut self, column: Column<T>, pair: &mut Pairing<T>) {
        for (rows, items) in gaps(&self.links, (self.rows.len(), self.items.len())) {
            let (rows, old): (Vec<usize>, Vec<T>) =
                rows.filter_map(|at| Some((at, column(self.rows.get(at)?)?))).unzip();
            if !old.is_empty() && !items.is_empty() {
                let pairs = pair(&old, part(self.items, items.clone())).into_iter();
                self.links
                    .extend(pairs.filter_map(|(a, b)| Some((*rows.get(a)?, items.start + b))));
            }
        }
        self.links.sort_unstable();
    }

    /// What has no link yet, in `column` and among the items.
    pub(super) fn unlinked(&self, column: Column<T>) -> [Vec<T>; 2] {
        let [mut old, mut new] = [Vec::new(), Vec::new()];
        for (rows, items) in gaps(&self.links, (self.rows.len(), self.items.len())) {
            old.extend(part(self.rows, rows).iter().filter_map(column));
            new.extend(part(self.items, items));
        }
        [old, new]
    }

    /// The rows with the items `put` in. Items without a link get rows of their own, in the place
    /// of what they replace, or else after the editor's additions, but for as many as `go_first`.
    pub(super) fn finish(
        &self,
        put: fn(&mut Row<T>, T),
        go_first: fn(&[Row<T>], &[T]) -> usize,
    ) -> Vec<Row<T>> {
        let filled = |mut row, item: &T| {
            put(&mut row, *item);
            row
        };
        let mut finished = Vec::with_capacity(self.rows.len());
        let mut from = (0, 0);
        for &to in self.links.iter().chain([&(self.rows.len(), self.items.len())]) {
            let (rows, items) = (part(self.rows, from.0..to.0), part(self.items, from.1..to.1));
            let replaced = rows.iter().enumerate().filter(|(_, row)| row.base.is_some());
            let replaced = replaced.take(items.len()).last();
            let (above, below) = rows.split_at(replaced.map_or(rows.len(), |(at, _)| at + 1));
            let first = go_first(above, items);
            let mut items = items.iter().map(|item| filled(Row::EMPTY, item));
            finished.extend(items.by_ref().take(first));
            finished.extend(above.iter().copied().chain(items).chain(below.iter().copied()));
            let linked = self.rows.get(to.0).zip(self.items.get(to.1));
            finished.extend(linked.map(|(row, item)| filled(*row, item)));
            from = (to.0 + 1, to.1 + 1);
        }
        finished
    }
}

/// What to store and what the operator's own version is, unless each side made a change of its own.
pub(super) fn agree<T: PartialEq + Copy>([base, stored, sent]: [T; 3]) -> Option<(T, T)> {
    if stored == base {
        Some((sent, sent))
    } else {
        (sent == base || sent == stored).then_some((stored, base))
    }
}
