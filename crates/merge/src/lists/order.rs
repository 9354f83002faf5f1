//! Where an editor's items go among the operator's.

use json::Json;

/// Puts each item that `is_editors` after the one that it follows in the stored list, or failing
/// that, after the new one in its place or the nearest one before it. Where all the operator's
/// stored items are gone, one that followed any of them goes last.
/// `stored` has the position in `items` of each stored item.
pub fn interleave(
    items: &[Json],
    is_editors: &dyn Fn(usize) -> bool,
    stored: &[Option<usize>],
) -> Vec<Json> {
    // The operator's items have the odd ranks, and the even ones lie between them.
    let first_rank = |at| if is_editors(at) { (usize::MAX, usize::MAX) } else { (2 * at + 1, 0) };
    let mut ranked: Vec<_> =
        items.iter().enumerate().map(|(at, item)| (first_rank(at), item)).collect();
    let known: json::Set<usize> = stored.iter().flatten().copied().collect();
    let is_new = |at: usize| at < items.len() && !known.contains(&at) && !is_editors(at);
    let (mut rank, are_all_gone) = (0, known.iter().all(|&at| is_editors(at)));
    for (order, &position) in stored.iter().enumerate() {
        match position {
            Some(at) if is_editors(at) => {
                if let Some((place, _)) = ranked.get_mut(at) {
                    *place = (rank, order);
                }
            }
            Some(at) => rank = 2 * at + 2,
            None if is_new(rank / 2) => rank += 2,
            None if rank == 0 && are_all_gone => rank = usize::MAX,
            None => {}
        }
    }
    json::sort_by(&mut ranked, |a, b| a.0.cmp(&b.0));
    ranked.into_iter().map(|(_, item)| item.clone()).collect()
}

/// The fewest items that must have moved, given the position that each had before.
pub fn out_of_order(origins: &[Option<usize>]) -> Vec<usize> {
    let stayed = longest_rising(origins);
    let paired = origins.iter().enumerate().filter(|(_, origin)| origin.is_some());
    paired.map(|(at, _)| at).filter(|at| stayed.binary_search(at).is_err()).collect()
}

/// The positions of the most `origins` that rise from one to the next.
pub fn longest_rising(origins: &[Option<usize>]) -> Vec<usize> {
    // For each length, the rising run with the lowest end. Each item links to the one before it.
    let (mut ends, mut links) = (Vec::<(usize, usize)>::new(), vec![None; origins.len()]);
    for ((at, origin), link) in origins.iter().enumerate().zip(&mut links) {
        let Some(origin) = *origin else { continue };
        let length = ends.partition_point(|end| end.0 < origin);
        *link = length.checked_sub(1).and_then(|before| ends.get(before)).map(|end| end.1);
        match ends.get_mut(length) {
            Some(end) => *end = (origin, at),
            None => ends.push((origin, at)),
        }
    }
    let run = std::iter::successors(ends.last().map(|end| end.1), |&at| *links.get(at)?);
    let mut run: Vec<usize> = run.collect();
    run.reverse();
    run
}
