//! The merge of one line that both sides changed, word by word.

use super::diff::{Differ, Pair};
use super::placing::Placing;
use super::sides::{Column, Decided, Row, Side};
use super::syntax::{is_comment, is_punctuation, margin, newest_name, opened, split_where};
use crate::Versions;

/// The result for one line.
pub(super) struct MergedLine {
    /// The line to store, or `None` where the two changes collide.
    pub stored: Option<String>,
    /// The operator's line, without the editor's words that it only sent back.
    pub operators: String,
}

/// Merges three versions of a line.
pub(super) fn merge(differ: &mut Differ, lines: Versions<&str>) -> MergedLine {
    let plain_conflict = || MergedLine { stored: None, operators: lines.theirs.to_owned() };
    differ.spend(lines.each().map(str::len).sum());
    if differ.is_spent() {
        return plain_conflict();
    }
    let spaced = align(differ, &lines.map(spaced_words));
    let words: Vec<Row<&str>> =
        spaced.iter().map(|row| row.map(|word| Some(word?.trim_ascii()))).collect();
    let is_merged = words.iter().all(|word| word.agree().is_some()) && !collides(&words);
    // Even in a conflict, the editor's words that were sent back do not become the operator's.
    let is_echo = words.iter().any(|word| word.mine == word.theirs && word.mine != word.base);
    if !is_merged && !is_echo {
        return plain_conflict();
    }

    let (mut stored, mut operators) = (String::new(), String::new());
    for (spaced, word) in spaced.iter().zip(words) {
        let word = decide(word);
        let spaces = spaced.map(|word| word.map(margin));
        let space = spaces.agree().unwrap_or(Decided {
            stored: spaces.mine.or(spaces.theirs),
            operators: spaces.theirs.or(spaces.base),
        });
        push_word(&mut stored, space.stored, word.stored);
        push_word(&mut operators, space.operators, word.operators);
    }
    let left = decide(lines.map(margin));
    let right =
        decide(lines.map(|line| line.get(line.trim_ascii_end().len()..).unwrap_or_default()));
    MergedLine {
        stored: is_merged.then(|| [left.stored, &stored, right.stored].concat()),
        operators: [left.operators, &operators, right.operators].concat(),
    }
}

/// Where each side made a change of its own, each text keeps its own.
fn decide<T: Copy + PartialEq>(versions: Versions<T>) -> Decided<T> {
    versions.agree().unwrap_or(Decided { stored: versions.mine, operators: versions.theirs })
}

/// The words of `line`, each with the space before it.
fn spaced_words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line.trim_ascii();
    while !rest.is_empty() {
        let is_end = |byte: u8| byte.is_ascii_whitespace() || is_punctuation(byte);
        let (letters, _) = split_where(rest.trim_ascii_start(), is_end);
        let length = margin(rest).len() + letters.len().max(1);
        let Some((word, after)) = rest.split_at_checked(length) else { break };
        words.push(word);
        rest = after;
    }
    words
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

fn align<'a>(differ: &mut Differ, words: &Versions<Vec<&'a str>>) -> Vec<Row<&'a str>> {
    let base: Column<&str> = |row| row.base;
    let mine: Column<&str> = |row| row.mine;
    let mut equal = |old: &[&'a str], new: &[&'a str]| {
        let old: Vec<&str> = old.iter().map(|word| word.trim_ascii()).collect();
        let new: Vec<&str> = new.iter().map(|word| word.trim_ascii()).collect();
        differ.pairs(&old, &new)
    };
    let rows = Row::of_base(&words.base);
    let mut placing = Placing::new(Side::Editor, &rows, &words.mine);
    placing.link(base, &mut equal);
    placing.link(base, &mut by_position);
    let rows = placing.finish(|_, _| 0);

    // Words are first looked for in the line that the operator started from.
    let mut distance = |start: &[&'a str]| {
        start.len() + words.theirs.len() - 2 * equal(start, &words.theirs).len()
    };
    let starts =
        if distance(&words.mine) < distance(&words.base) { [mine, base] } else { [base, mine] };
    let mut placing = Placing::new(Side::Operator, &rows, &words.theirs);
    for column in starts {
        placing.link(column, &mut equal);
    }
    unlink_lone_commas(&rows, &mut placing.links);
    placing.link(base, &mut by_position);
    placing.finish(go_before_bracket)
}

/// Pairs the first with the first, and so on: what stands in the place of another replaces it.
fn by_position(old: &[&str], new: &[&str]) -> Vec<Pair> {
    (0..old.len().min(new.len())).map(|at| Pair { old: at, new: at }).collect()
}

/// `health {` and `health :81` make `health :81 {`.
fn go_before_bracket(rows: &[Row<&str>], words: &[&str]) -> usize {
    let opened: isize = rows.iter().filter_map(Row::added).map(opened).sum();
    if opened > 0 { words.len() } else { 0 }
}

/// Where each side adds an item to a list, each needs its comma.
fn unlink_lone_commas(rows: &[Row<&str>], links: &mut Vec<Pair>) {
    let added = |at: usize| rows.get(at).and_then(Row::added).map(str::trim_ascii);
    let linked: Vec<usize> = links.iter().map(|link| link.old).collect();
    links.retain(|link| {
        let mut item = vec![link.old.wrapping_sub(1), link.old + 1];
        item.retain(|&at| added(at).is_some());
        added(link.old) != Some(",")
            || item.is_empty()
            || item.iter().any(|at| linked.binary_search(at).is_ok())
    });
}

/// Whether the words would make a line that neither side means, though none has two changes.
fn collides(rows: &[Row<&str>]) -> bool {
    // A new comment at the end of the line is no rival of a new value before it.
    let comment = rows.iter().position(|row| row.each().all(is_comment_sign)).unwrap_or(0);
    let (code, comment) = rows.split_at(comment);
    both_replace(code) || both_replace(comment) || moves_comment_sign(rows) || both_add(rows)
}

fn is_comment_sign(word: Option<&str>) -> bool {
    word.is_some_and(|word| is_plain(word) && is_comment(word))
}

/// `deny 10.0.0.1` as `deny all` and as `allow 10.0.0.1` is not `allow all`.
fn both_replace(rows: &[Row<&str>]) -> bool {
    Side::BOTH.into_iter().all(|side| {
        // What the operator sent back is in both lines already, and is not combined with anything.
        let own = rows.iter().filter(|row| row.mine != row.theirs);
        let mut changed =
            own.filter(|row| row.base.map(newest_name) != side.of(row).map(newest_name));
        changed.clone().any(|row| row.base.is_some_and(is_plain))
            && changed.any(|row| side.of(row).is_some_and(is_plain))
    })
}

/// A comment sign that comes or goes changes what the words after it are.
fn moves_comment_sign(rows: &[Row<&str>]) -> bool {
    let agrees = |row: &&Row<&str>| is_comment_sign(row.mine) == is_comment_sign(row.theirs);
    rows.iter().skip_while(agrees).any(Row::is_in_both)
}

/// `cache` with 60 and with 120 is not `cache 60 120`. But a list can take an item from each side,
/// and a line that became a block can take an argument.
fn both_add(rows: &[Row<&str>]) -> bool {
    rows.split(|row| row.base.is_some()).any(|added| {
        let editors: Vec<&str> = added.iter().filter_map(Row::editors_alone).collect();
        let operators: Vec<&str> = added.iter().filter_map(Row::operators_alone).collect();
        let is_harmless = |words: &[&str]| matches!(words, [] | ["{"]);
        let is_item = |words: &[&str]| matches!(words, [",", ..] | [.., ","]);
        let are_items =
            is_item(&editors) && is_item(&operators) && !added.iter().any(Row::is_in_both);
        !(is_harmless(&editors) || is_harmless(&operators) || are_items)
    })
}
