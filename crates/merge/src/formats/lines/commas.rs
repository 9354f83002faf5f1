//! Lists whose last item has no comma, as in JSON with comments.
//!
//! Whoever appends to such a list changes the line above too. So for the merge each last item is
//! given a comma, and in the result each last item loses it again.

use std::borrow::Cow;

use json::Set;

use super::syntax::{code, margin};
use crate::Versions;

/// The closing brackets of the lists that every version writes in that way.
pub(super) struct Commas(Vec<char>);

impl Commas {
    /// Learns from the lines of each text.
    pub(super) fn of(texts: Versions<&[&str]>) -> Self {
        let (mut seen, mut refuted) = (Set::default(), Set::default());
        for lines in texts.each() {
            let mut awaited: Vec<char> = Vec::new();
            let mut above = "";
            for code in lines.iter().map(|line| list_code(line)).filter(|code| !code.is_empty()) {
                if let Some(&closer) = awaited.last() {
                    if !has_fitting_comma(above, code) {
                        refuted.insert(closer);
                    } else if above.ends_with(',') || code.starts_with('"') {
                        // A block of one line shows nothing, unless that looks like JSON.
                        seen.insert(closer);
                    }
                }
                follow_brackets(&mut awaited, code);
                above = code;
            }
        }
        Self(seen.into_iter().filter(|closer| !refuted.contains(closer)).collect())
    }

    /// `lines` with a comma after each last item.
    pub(super) fn complete<'a>(&self, lines: &[&'a str]) -> Vec<Cow<'a, str>> {
        self.end_last_items(lines, ",")
    }

    /// `lines` without a comma after any last item.
    pub(super) fn trim<'a>(&self, lines: &[&'a str]) -> Vec<Cow<'a, str>> {
        self.end_last_items(lines, "")
    }

    fn end_last_items<'a>(&self, lines: &[&'a str], ending: &str) -> Vec<Cow<'a, str>> {
        let mut ended: Vec<Cow<str>> = lines.iter().map(|&line| line.into()).collect();
        if self.0.is_empty() {
            return ended;
        }
        let mut is_last_item = false;
        for (line, ended) in lines.iter().zip(&mut ended).rev() {
            let code = list_code(line);
            if code.is_empty() {
                continue;
            }
            if is_last_item && !is_start(code) {
                let comment = line.get(margin(line).len() + code.len()..).unwrap_or_default();
                let item = code.strip_suffix(',').unwrap_or(code);
                *ended = [margin(line), item, ending, comment].concat().into();
            }
            is_last_item = code.starts_with(self.0.as_slice());
        }
        ended
    }
}

/// The code of a line. One that starts with a star goes on with a comment.
fn list_code(line: &str) -> &str {
    Some(code(line)).filter(|code| !code.starts_with("* ") && *code != "*").unwrap_or_default()
}

/// Whether what follows `code` needs no comma before it.
fn is_start(code: &str) -> bool {
    code.ends_with(['{', '[', '(', ':'])
}

/// Whether `above` ends as it must in such a list, with `code` below it.
fn has_fitting_comma(above: &str, code: &str) -> bool {
    if code.starts_with(['}', ']', ')']) {
        !above.ends_with([',', ';'])
    } else {
        above.ends_with(',') || is_start(above)
    }
}

/// Keeps the stack of the closing brackets that are still to come.
fn follow_brackets(awaited: &mut Vec<char>, code: &str) {
    if code.starts_with(['}', ']', ')']) {
        awaited.pop();
    }
    match code.chars().next_back() {
        Some('{') => awaited.push('}'),
        Some('[') => awaited.push(']'),
        Some('(') => awaited.push(')'),
        _ => {}
    }
}
