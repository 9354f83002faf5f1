//! `rows + one side's items → rows`: lays one more version beside those that the rows have.
//!
//! Items are linked to rows in passes, from the surest way of pairing to the least sure. Each pass
//! looks only between the links that there are, so that no link crosses another.

use super::diff::{Pair, gaps, part};
use super::sides::{Column, Row, Side};

/// Finds the items of an old list and a new one that belong together, in their order.
type Pairing<'p, T> = dyn FnMut(&[T], &[T]) -> Vec<Pair> + 'p;

/// One side's items on their way into the rows.
pub(super) struct Placing<'r, T> {
    side: Side,
    rows: &'r [Row<T>],
    items: &'r [T],
    /// Each is a row with its item. Both rise.
    pub links: Vec<Pair>,
}

impl<'r, T: Copy> Placing<'r, T> {
    /// Starts with no links.
    pub(super) fn new(side: Side, rows: &'r [Row<T>], items: &'r [T]) -> Self {
        Self { side, rows, items, links: Vec::new() }
    }

    /// One pass, which links the items that `pairing` finds in `column`.
    pub(super) fn link(&mut self, column: Column<T>, pairing: &mut Pairing<T>) {
        for gap in gaps(&self.links, self.end()) {
            let (rows, old): (Vec<usize>, Vec<T>) =
                gap.old.filter_map(|at| Some((at, column(self.rows.get(at)?)?))).unzip();
            if old.is_empty() || gap.new.is_empty() {
                continue;
            }
            for pair in pairing(&old, part(self.items, gap.new.clone())) {
                if let Some(&row) = rows.get(pair.old) {
                    self.links.push(Pair { old: row, new: gap.new.start + pair.new });
                }
            }
        }
        json::sort_by(&mut self.links, Ord::cmp);
    }

    /// What has no link yet in `column`, and what has none among the items.
    pub(super) fn unlinked(&self, column: Column<T>) -> (Vec<T>, Vec<T>) {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for gap in gaps(&self.links, self.end()) {
            old.extend(part(self.rows, gap.old).iter().filter_map(column));
            new.extend(part(self.items, gap.new));
        }
        (old, new)
    }

    /// The rows with the items in them. Items without a link get rows of their own, in the place of
    /// what they replace, or else below the editor's additions. `go_first` is given the rows that
    /// they would follow, and says how many of them must stand above those.
    pub(super) fn finish(&self, go_first: fn(&[Row<T>], &[T]) -> usize) -> Vec<Row<T>> {
        let mut finished = Vec::with_capacity(self.rows.len());
        let mut from = Pair::default();
        for &link in self.links.iter().chain([&self.end()]) {
            let rows = part(self.rows, from.old..link.old);
            let items = part(self.items, from.new..link.new);
            let of_base = rows.iter().enumerate().filter(|(_, row)| row.base.is_some());
            let last_replaced = of_base.take(items.len()).last();
            let (above, below) = rows.split_at(last_replaced.map_or(rows.len(), |(at, _)| at + 1));

            let mut new_rows = items.iter().map(|&item| self.put(Row::EMPTY, item));
            finished.extend(new_rows.by_ref().take(go_first(above, items)));
            finished.extend(above);
            finished.extend(new_rows);
            finished.extend(below);
            if let Some((&row, &item)) = link.pick(self.rows, self.items) {
                finished.push(self.put(row, item));
            }
            from = link.next();
        }
        finished
    }

    fn put(&self, row: Row<T>, item: T) -> Row<T> {
        match self.side {
            Side::Editor => Row { mine: Some(item), ..row },
            Side::Operator => Row { theirs: Some(item), ..row },
        }
    }

    fn end(&self) -> Pair {
        Pair::end(self.rows, self.items)
    }
}
