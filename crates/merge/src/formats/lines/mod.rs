//! `operator's last text + stored text + operator's new text → text`, for text of any syntax.
//!
//! Each text is read as units, which are lines and blocks ([`outline`]). Level by level, the units
//! of the three texts are laid side by side in rows ([`align`], [`moves`]). Each row is settled by
//! itself ([`settle`]), word by word where both sides changed a line ([`words`]). A result that
//! fails a [`check`] is not stored.

mod align;
mod check;
mod diff;
mod hunks;
mod likeness;
mod moves;
mod outline;
mod rows;
mod settle;
mod syntax;
mod text;
mod words;

use json::{Map, Set};

use check::Text;
use diff::{Differ, MERGE_EFFORT};
pub use hunks::{Hunk, changed_lines, coarse_hunks, hunks, patch};
use outline::Outline;
use settle::{Line, Settling};
pub use text::{MAX_BYTES, MAX_LINES, is_same, is_within_limits};

use crate::Work;

/// The outcome of [`merge`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merged {
    /// The text to store, with the operator's line ends.
    pub text: String,
    /// Line numbers in `text`, from 1, where the editor's stretch stayed against the operator's
    /// change.
    pub conflicts: Vec<usize>,
    /// The next `base`: `sent` without those of the editor's changes that it carries. It is `sent`
    /// itself where it carries none. Where the whole stored text stays as a conflict it is `base`,
    /// so that the changes that were held back still count as the operator's at its next write.
    pub operators: String,
    /// Whether `operators` was inferred, and so is not `sent`.
    pub is_echo: bool,
}

/// Why there is no merged text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmerged {
    /// Both sides balance their brackets, and the result would not.
    Unbalanced,
    /// A text is too large, or the texts are too costly to compare.
    PastLimits,
}

/// `base` is the operator's last text, `stored` has the editor's changes to it, and `sent` is the
/// operator's new text.
pub fn merge(base: &str, stored: &str, sent: &str) -> Result<Merged, Unmerged> {
    let is_script = |text| text::each_line(text).next().is_some_and(|line| line.starts_with("#!"));
    let texts = [base, stored, sent];
    merge_within(&Work::unlimited(), texts, texts.into_iter().any(is_script))
}

/// [`merge`], which pays for its search. Half of an upgrade can break a script, so there any
/// conflict keeps the whole stored text.
pub fn merge_within(work: &Work, texts: [&str; 3], is_script: bool) -> Result<Merged, Unmerged> {
    let merge_once = |texts: [&str; 3]| {
        work.search(MERGE_EFFORT, |effort| {
            let differ = &mut Differ::new(*effort);
            let merged = merge_once(differ, texts, is_script);
            *effort = differ.effort_left;
            merged
        })
    };
    let [_, stored, sent] = texts;
    if !texts.into_iter().all(is_within_limits) {
        return Err(Unmerged::PastLimits);
    }
    let merged = merge_once(texts)?;
    let again = [&merged.operators, &merged.text, sent];
    // Where lines repeat, what `sent` carries can be read in several ways. A reading that the same
    // write would not confirm makes the operator loop, and may take the editor's lines for its own.
    if again == texts
        || !merged.is_echo
        || merge_once(again)
            .is_ok_and(|again| again.text == merged.text && again.operators == merged.operators)
    {
        return Ok(merged);
    }
    let is_unchanged = is_same(stored, &merged.text);
    Ok(kept_whole(
        texts,
        if is_unchanged { merged.conflicts } else { first_change(stored, &merged.text) },
    ))
}

fn first_change(stored: &str, merged: &str) -> Vec<usize> {
    changed_lines(merged, stored).into_iter().take(1).collect()
}

fn kept_whole([base, stored, sent]: [&str; 3], conflicts: Vec<usize>) -> Merged {
    Merged { text: stored.into(), conflicts, operators: base.into(), is_echo: base != sent }
}

fn merge_once(differ: &mut Differ, texts: [&str; 3], is_script: bool) -> Result<Merged, Unmerged> {
    let [.., sent_text] = texts;
    let lines = texts.map(text::lines);
    let [base, stored, sent] = lines.each_ref().map(Vec::as_slice);
    let outcome = |text: &[&str], operators: &[&str], conflicts| {
        let [text, operators] = [text, operators].map(|lines| match lines == sent {
            true => sent_text.to_owned(),
            false => text::join_like(sent_text, lines),
        });
        let is_echo = operators != sent_text;
        let fits = is_within_limits(&text) && is_within_limits(&operators);
        fits.then_some(Merged { text, conflicts, operators, is_echo }).ok_or(Unmerged::PastLimits)
    };
    if let Some((text, operators)) = rows::agree([base, stored, sent]) {
        return outcome(text, operators, Vec::new());
    }
    if only_makes_sure([base, stored, sent]) {
        return outcome(stored, base, Vec::new());
    }

    let outlines = [base, stored, sent].map(Outline::of);
    let [base_units, stored_units, sent_units] = &outlines.each_ref().map(Outline::units);
    let is_from_stored = is_from_stored([base, stored, sent]);
    let settled =
        Settling { differ, is_from_stored }.level([base_units, stored_units, sent_units], false);
    if differ.is_spent() {
        return Err(Unmerged::PastLimits);
    }
    let text: Vec<&str> = settled.lines.iter().map(|line| &*line.text).collect();
    let sources =
        [Text::of(base, base_units), Text::of(stored, stored_units), Text::of(sent, sent_units)];
    if is_script && !settled.conflicts.is_empty() {
        return Ok(kept_whole(texts, in_stored(&settled.lines, &settled.conflicts, stored)));
    }
    if check::breaks_brackets(stored, sent, &text) {
        return Err(Unmerged::Unbalanced);
    }
    if let Some(at) = check::lost(differ, &sources, &text) {
        return Ok(kept_whole(texts, vec![at + 1]));
    }
    if let Some(at) = check::misplaced(&sources, &settled.lines, &text) {
        return Ok(kept_whole(texts, in_stored(&settled.lines, &[at], stored)));
    }
    let operators: Vec<&str> = settled.operators.iter().map(|line| &**line).collect();
    outcome(&text, &operators, numbers(settled.conflicts.iter().copied(), &text))
}

/// The numbers in `stored` of some of the `merged` lines, or of the nearest above them.
fn in_stored(merged: &[Line], conflicts: &[usize], stored: &[&str]) -> Vec<usize> {
    let nearest = merged.iter().scan(0, |at, line| {
        *at = line.origins[0].unwrap_or(*at);
        Some(*at)
    });
    let nearest: Vec<usize> = nearest.collect();
    numbers(conflicts.iter().map(|&at| nearest.get(at).copied().unwrap_or(stored.len())), stored)
}

fn numbers(indices: impl Iterator<Item = usize>, text: &[&str]) -> Vec<usize> {
    let mut numbers: Vec<usize> = indices.map(|at| (at + 1).min(text.len()).max(1)).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// An operator starts from its own text or from the stored one, and stays nearer to that.
fn is_from_stored([base, stored, sent]: [&[&str]; 3]) -> bool {
    let distance = |start: &[&str]| {
        let mut surplus: Map<&str, isize> = Map::default();
        for (lines, step) in [(start, 1), (sent, -1)] {
            lines.iter().for_each(|line| *surplus.entry(line.trim_ascii()).or_default() += step);
        }
        surplus.retain(|line, _| syntax::has_letters(line));
        surplus.values().map(|count| count.abs()).sum::<isize>()
    };
    distance(stored) < distance(base)
}

/// Whether the operator read the stored text, missed lines of its own, and only put them back. It
/// may put them anywhere, even into another block, and with their comment or a blank line.
fn only_makes_sure(texts: [&[&str]; 3]) -> bool {
    let [base, stored, sent] = texts.map(|lines| -> Vec<&str> {
        lines.iter().map(|line| line.trim_ascii()).filter(|line| !line.is_empty()).collect()
    });
    let kept: Set<&str> = stored.iter().copied().collect();
    let above = stored.iter().zip(&sent).take_while(|(a, b)| a == b).count();
    let below = stored.iter().rev().zip(sent.iter().rev()).take_while(|(a, b)| a == b).count();
    let is_put_back_at = |at: usize| {
        let (added, mut own) =
            (diff::part(&sent, at..(at + sent.len()).saturating_sub(stored.len())), base.iter());
        added.iter().any(|line| !kept.contains(line))
            && added.iter().all(|line| own.any(|own| own == line))
    };
    sent != base
        && above + below >= stored.len()
        && [above, stored.len() - below].into_iter().any(is_put_back_at)
}
