//! `base + mine + theirs → text`, for text of any syntax.
//!
//! 1. Each text is read as units, which are lines and blocks (`outline`), with their `names`.
//! 2. Level by level, the units of the three texts are laid side by side in rows (`align`). Blocks
//!    that a side wrapped or split are opened (`regroup`), and what it moved is followed (`moves`).
//! 3. What a side wrote in the place of the other's change is held back (`rivals`).
//! 4. Each row is settled by itself (`settle`), by `words` where both sides changed a line.
//! 5. If the result fails a `check`, the stored text stays.
//!
//! An operator may send the editor's lines back (`echoes`). So a merge gives two texts: the one to
//! store, and the operator's own, which is the next base.

mod align;
mod check;
mod commas;
mod diff;
mod echoes;
mod hunks;
mod level;
mod likeness;
mod moves;
mod names;
mod order;
mod outline;
mod placing;
mod regroup;
mod rivals;
mod settle;
mod sides;
mod syntax;
mod text;
mod words;

use std::borrow::Cow;

use crate::Versions;
use check::Layout;
use commas::Commas;
use diff::{Differ, MERGE_EFFORT};
pub(crate) use diff::{Gap, counts, differences};
pub use hunks::{Hunk, changed_lines, hunks, patch};
use names::Names;
pub(crate) use order::{ByFields, reordered};
use outline::Outline;
use settle::{Line, Settled, Settling};
pub use text::{MAX_BYTES, MAX_LINES, is_same, is_within_limits};

use crate::Meter;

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
    /// Both sides balance their brackets, tags or keywords, and the result would not.
    Unbalanced,
    /// A text is too large, or the texts are too costly to compare.
    PastLimits,
}

/// `base` is the operator's last text, `stored` has the editor's changes to it, and `sent` is the
/// operator's new text.
pub fn merge(base: &str, stored: &str, sent: &str) -> Result<Merged, Unmerged> {
    merge_within(&Meter::unlimited(), [base, stored, sent], false)
}

/// [`merge`], which pays for its search. `is_script` says that the text's name or place shows it to
/// be a script, which its lines may not.
pub fn merge_within(work: &Meter, texts: [&str; 3], is_script: bool) -> Result<Merged, Unmerged> {
    let [base, mine, theirs] = texts;
    let texts = Versions { base, mine, theirs };
    if !texts.each().all(is_within_limits) {
        return Err(Unmerged::PastLimits);
    }
    let merge_once = |texts: Versions<&str>| {
        Differ::metered(work, MERGE_EFFORT, |differ| merge_once(differ, texts, is_script))
    };
    let merged = merge_once(texts)?;

    // Where lines repeat, what `theirs` carries can be read in several ways. A reading that the same
    // write would not confirm makes the operator loop, and may take the editor's lines for its own.
    let next = Versions { base: merged.operators.as_str(), mine: merged.text.as_str(), theirs };
    let confirms = |again: Merged| again.text == merged.text && again.operators == merged.operators;
    if !merged.is_echo || next == texts || merge_once(next).is_ok_and(confirms) {
        return Ok(merged);
    }
    match changed_lines(&merged.text, mine).first() {
        Some(&line) => Ok(kept_whole(texts, vec![line])),
        None => Ok(kept_whole(texts, merged.conflicts)),
    }
}

fn merge_once(
    differ: &mut Differ,
    texts: Versions<&str>,
    is_script: bool,
) -> Result<Merged, Unmerged> {
    let lines = texts.map(text::lines);
    let lines = lines.as_ref().map(Vec::as_slice);
    if let Some(decided) = lines.agree() {
        return written(texts.theirs, decided.stored, decided.operators, Vec::new());
    }
    if echoes::only_puts_back(lines) {
        return written(texts.theirs, lines.mine, lines.base, Vec::new());
    }
    let is_script = is_script || lines.each().any(names::is_script);
    let commas = Commas::of(lines);
    let completed = lines.map(|lines| commas.complete(lines));
    let lines = completed.as_ref().map(|lines| borrowed(lines));
    let lines = lines.as_ref().map(Vec::as_slice);

    let outlines = lines.map(Outline::of);
    let units = outlines.as_ref().map(Outline::units);
    let units = units.as_ref().map(Vec::as_slice);
    let names = &Names::of(units, is_script);
    let is_from_mine = echoes::is_from_mine(lines);
    let Settled { stored, operators, conflicts } =
        Settling { differ, names, is_from_mine }.level(units, false);
    if differ.is_spent() {
        return Err(Unmerged::PastLimits);
    }

    let keep_whole_at = |conflicts: &[usize]| {
        Ok(kept_whole(texts, numbers(places_in_mine(&stored, conflicts), lines.mine)))
    };
    // Half of an upgrade can break a script, or part a certificate from its key.
    if !conflicts.is_empty() && (is_script || texts.each().any(|text| text.contains("-----BEGIN ")))
    {
        return keep_whole_at(&conflicts);
    }
    let result: Vec<&str> = stored.iter().map(|line| &*line.text).collect();
    let outline = Outline::of(&result);
    let result_units = outline.units();
    let (sources, layout) = (units.map(Layout::of), Layout::of(&result_units));
    if check::is_unbalanced(&sources, &layout) {
        return Err(Unmerged::Unbalanced);
    }
    if let Some(at) = check::lost(differ, &sources, &layout) {
        return Ok(kept_whole(texts, vec![at + 1]));
    }
    let clash = || names.clashes(&result_units).first().map(|clash| clash.at);
    if let Some(at) = check::misplaced(&sources, &stored, &layout).or_else(clash) {
        return keep_whole_at(&[at]);
    }

    let conflicts = numbers(conflicts, &result);
    let (result, operators) = (commas.trim(&result), commas.trim(&borrowed(&operators)));
    written(texts.theirs, &borrowed(&result), &borrowed(&operators), conflicts)
}

fn borrowed<'a>(lines: &'a [Cow<str>]) -> Vec<&'a str> {
    lines.iter().map(|line| &**line).collect()
}

/// Writes the two texts of a result in the way that `theirs` is written.
fn written(
    theirs: &str,
    stored: &[&str],
    operators: &[&str],
    conflicts: Vec<usize>,
) -> Result<Merged, Unmerged> {
    let text = text::join_like(theirs, stored);
    let operators = text::join_like(theirs, operators);
    if !is_within_limits(&text) || !is_within_limits(&operators) {
        return Err(Unmerged::PastLimits);
    }
    Ok(Merged { is_echo: operators != theirs, text, conflicts, operators })
}

/// The stored text stays as it is, and so does the base.
fn kept_whole(texts: Versions<&str>, conflicts: Vec<usize>) -> Merged {
    let Versions { base, mine, theirs } = texts;
    Merged { text: mine.into(), conflicts, operators: base.into(), is_echo: base != theirs }
}

/// Where the stored text has some of the `merged` lines, or the nearest above them that it has.
fn places_in_mine(merged: &[Line], indices: &[usize]) -> Vec<usize> {
    let mut nearest = Vec::with_capacity(merged.len());
    for line in merged {
        nearest.push(line.origins.mine.or(nearest.last().copied()).unwrap_or(0));
    }
    indices.iter().map(|&at| nearest.get(at).copied().unwrap_or(MAX_LINES)).collect()
}

/// Turns indices into `lines` into line numbers. One past the end counts for the last line.
fn numbers(indices: Vec<usize>, lines: &[&str]) -> Vec<usize> {
    let mut numbers: Vec<usize> =
        indices.into_iter().map(|at| (at + 1).min(lines.len()).max(1)).collect();
    json::sort_by(&mut numbers, Ord::cmp);
    numbers.dedup();
    numbers
}
