//! The merge of one line that both sides changed, word by word.

use super::diff::{Differ, Pair};
use super::rows::{Column, Placing, Row, agree};
use super::syntax::{is_comment, is_punctuation, margin, newest_name, opened};

/// The words of `line`, each with the space before it.
fn spaced_words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line.trim_ascii();
    while !rest.is_empty() {
        let space = margin(rest).len();
        let letters = rest.bytes().skip(space);
        let length =
            letters.take_while(|&b| !b.is_ascii_whitespace() && !is_punctuation(b)).count();
        let Some((word, after)) = rest.split_at_checked(space + length.max(1)) else { break };
        words.push(word);
        rest = after;
    }
    words
}

/// The line to store, which is `None` where the two changes collide, and the operator's own line.
pub(super) fn merge(differ: &mut Differ, lines: [&str; 3]) -> (Option<String>, String) {
    if !differ.spend(lines.iter().map(|line| line.len()).sum()) {
        return (None, lines[2].to_owned());
    }
    let rows = align(differ, &lines.map(spaced_words));
    let words: Vec<Row<&str>> =
        rows.iter().map(|row| row.map(|word| Some(word.trim_ascii()))).collect();
    let margins = |margins @ [_, stored, sent]: [_; 3]| agree(margins).unwrap_or((stored, sent));
    let left = margins(lines.map(margin));
    let right =
        margins(lines.map(|line| line.get(line.trim_ascii_end().len()..).unwrap_or_default()));
    let (mut text, mut operators) = (String::new(), String::new());
    let (mut is_merged, mut is_echo) = (!collides(&words), false);
    for (row, word) in rows.iter().zip(&words) {
        let agreed = agree(word.all());
        is_merged &= agreed.is_some();
        is_echo |= word.stored == word.sent && word.stored != word.base;
        let word = agreed.unwrap_or((word.stored, word.sent));
        let spaces @ [base, stored, sent] = row.map(|word| Some(margin(word))).all();
        let space = agree(spaces).unwrap_or((stored.or(sent), sent.or(base)));
        push_word(&mut text, space.0, word.0);
        push_word(&mut operators, space.1, word.1);
    }
    // Even in a conflict, the editor's words that were sent back do not become the operator's.
    let operators = if is_merged || is_echo {
        [left.1, &operators, right.1].concat()
    } else {
        lines[2].to_owned()
    };
    (is_merged.then(|| [left.0, &text, right.0].concat()), operators)
}

fn push_word(line: &mut String, space: Option<&str>, word: Option<&str>) {
    let Some(word) = word else { return };
    if let Some(last) = line.bytes().last() {
        let space = space.unwrap_or_default();
        let would_fuse = space.is_empty() && !is_punctuation(last) && is_plain(word);
        line.push_str(if would_fuse { " " } else { space });
    }
    line.push_str(word);
}

fn is_plain(word: &str) -> bool {
    !word.bytes().all(is_punctuation)
}

fn align<'a>(differ: &mut Differ, [base, stored, sent]: &[Vec<&'a str>; 3]) -> Vec<Row<&'a str>> {
    let (of_base, of_stored): (Column<_>, Column<_>) = (|row| row.base, |row| row.stored);
    let mut equal = |old: &[&'a str], new: &[&'a str]| {
        let [old, new] = [old, new]
            .map(|words| -> Vec<_> { words.iter().map(|word| word.trim_ascii()).collect() });
        differ.pairs(&old, &new)
    };
    let rows = Row::of_base(base);
    let mut placing = Placing::new(&rows, stored);
    placing.link(of_base, &mut equal);
    placing.link(of_base, &mut by_position);
    let rows = placing.finish(|row, word| row.stored = Some(word), |_, _| 0);

    let mut distance = |other: &[&'a str]| other.len() + sent.len() - 2 * equal(other, sent).len();
    let columns =
        if distance(stored) < distance(base) { [of_stored, of_base] } else { [of_base, of_stored] };
    let mut placing = Placing::new(&rows, sent);
    for column in columns {
        placing.link(column, &mut equal);
    }
    unlink_lone_commas(&rows, &mut placing.links);
    placing.link(of_base, &mut by_position);
    let before_block = |rows: &[Row<&str>], words: &[&str]| {
        if rows.iter().filter_map(Row::added).map(opened).sum::<isize>() > 0 {
            words.len()
        } else {
            0
        }
    };
    placing.finish(|row, word| row.sent = Some(word), before_block)
}

/// Pairs the first with the first, and so on: what stands in the place of another replaces it.
fn by_position(old: &[&str], new: &[&str]) -> Vec<Pair> {
    (0..old.len().min(new.len())).map(|at| (at, at)).collect()
}

/// Where each side adds an item to a list, each needs its comma.
fn unlink_lone_commas(rows: &[Row<&str>], links: &mut Vec<Pair>) {
    let added = |at: usize| rows.get(at).and_then(Row::added).map(str::trim_ascii);
    let linked = links.clone();
    links.retain(|&(at, _)| {
        let mut item =
            [at.wrapping_sub(1), at + 1].into_iter().filter(|&at| added(at).is_some()).peekable();
        let is_linked = |at| linked.binary_search_by_key(&at, |link| link.0).is_ok();
        added(at) != Some(",") || item.peek().is_none() || item.any(is_linked)
    });
}

/// Whether the words would make a line that neither side means, though none has two changes.
fn collides(rows: &[Row<&str>]) -> bool {
    let sides: [Column<&str>; 2] = [|row| row.stored, |row| row.sent];
    // What the operator sent back is in both lines already, and is not combined with anything.
    let own = || rows.iter().filter(|row| row.stored != row.sent);
    // `deny 10.0.0.1` as `deny all` and as `allow 10.0.0.1` is not `allow all`.
    let replaces = |side: Column<_>| {
        let changed = own().filter(|row| row.base.map(newest_name) != side(row).map(newest_name));
        changed.clone().any(|row| row.base.is_some_and(is_plain))
            && changed.filter_map(side).any(is_plain)
    };
    // A comment sign that comes or goes changes what the words after it are.
    let mut from_sign = rows.iter().skip_while(|row| {
        let is_sign =
            |word: Option<&str>| word.is_some_and(|word| is_plain(word) && is_comment(word));
        is_sign(row.stored) == is_sign(row.sent)
    });
    let comments = from_sign.any(|row| row.stored.and(row.sent).is_some());
    // `cache` with 60 and with 120 is not `cache 60 120`. A list can take an item from each side,
    // and a line that became a block can take an argument.
    let both_add = rows.split(|row| row.base.is_some()).any(|added| {
        let sides = [Row::editors_alone, Row::operators_alone]
            .map(|side| -> Vec<&str> { added.iter().filter_map(side).collect() });
        let is_item = |words: &Vec<&str>| words.first() == Some(&",") || words.last() == Some(&",");
        let shares = added.iter().any(|row| row.stored.is_some() && row.sent.is_some());
        !(sides.iter().any(|words| words.is_empty() || words == &["{"])
            || !shares && sides.iter().all(is_item))
    });
    sides.into_iter().all(replaces) || comments || both_add
}
