//! `operator's last text + stored text + operator's new text → text`, for text of any syntax.
//!
//! The three texts are laid side by side in rows ([`align`]), and each row is settled by itself
//! ([`settle`]), word by word where both sides changed it ([`words`]).

mod additions;
mod align;
mod blocks;
mod diff;
mod hunks;
mod likeness;
mod moves;
mod outline;
mod rows;
mod settle;
mod text;
mod words;

use diff::{Differ, MERGE_EFFORT};
pub use hunks::{Hunk, changed_lines, hunks, patch};
pub use text::{MAX_BYTES, MAX_LINES, is_same, is_within_limits};

/// The outcome of [`merge`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merged {
    /// The text to store, with the operator's line ends.
    pub text: String,
    /// Line numbers in `text`, from 1, where the editor's stretch stayed against the operator's
    /// change.
    pub conflicts: Vec<usize>,
    /// The next `base`: `sent` without those of the editor's changes that it carries. It is `sent`
    /// itself where it carries none.
    pub operators: String,
    /// Whether `sent` carries any of the editor's changes.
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
    if ![base, stored, sent].into_iter().all(is_within_limits) {
        return Err(Unmerged::PastLimits);
    }
    let mut merged = merge_once(base, stored, sent)?;
    // Where lines repeat, what `sent` carries can be read in several ways. A reading that the same
    // write would not confirm makes the operator loop. Then a write that changed nothing teaches
    // nothing, and all of any other counts as the operator's own, so that its changes are no edits.
    if merged.is_echo
        && !merge_once(&merged.operators, &merged.text, sent)
            .is_ok_and(|again| again.text == merged.text && again.operators == merged.operators)
    {
        merged.is_echo = is_same(&merged.text, stored);
        (if merged.is_echo { base } else { sent }).clone_into(&mut merged.operators);
    }
    Ok(merged)
}

fn merge_once(base: &str, stored: &str, sent: &str) -> Result<Merged, Unmerged> {
    let [base_lines, stored_lines, sent_lines] = [base, stored, sent].map(text::lines);
    let write = |lines: &[&str]| {
        if lines == sent_lines { sent.to_owned() } else { text::join_like(sent, lines) }
    };
    let outcome = |text: &[&str], operators: &[&str], conflicts| {
        let (text, operators) = (write(text), write(operators));
        let is_echo = operators != sent;
        let fits = is_within_limits(&text) && is_within_limits(&operators);
        fits.then_some(Merged { text, conflicts, operators, is_echo }).ok_or(Unmerged::PastLimits)
    };
    if base_lines == stored_lines {
        return outcome(&sent_lines, &sent_lines, Vec::new());
    }
    if sent_lines == base_lines || sent_lines == stored_lines {
        return outcome(&stored_lines, &base_lines, Vec::new());
    }

    let mut differ = Differ::new(MERGE_EFFORT);
    let rows = align::lines(&mut differ, &base_lines, &stored_lines, &sent_lines);
    let settled = settle::rows(&mut differ, &rows);
    if differ.is_spent() {
        return Err(Unmerged::PastLimits);
    }
    let text: Vec<&str> = settled.iter().filter_map(|row| row.text.as_deref()).collect();
    if blocks::breaks_brackets(&stored_lines, &sent_lines, &text) {
        return Err(Unmerged::Unbalanced);
    }
    let operators: Vec<&str> = settled.iter().filter_map(|row| row.operators.as_deref()).collect();
    outcome(&text, &operators, settle::conflicts(&settled, text.len()))
}
