//! `text ⇄ lines`. Line ends, a final newline and a byte-order mark are no part of a line.

/// The most bytes in a text that is merged.
pub const MAX_BYTES: usize = 512 * 1024;
/// The most lines in a text that is merged. One request could not afford more.
pub const MAX_LINES: usize = 16 * 1024;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Equal but for line ends, a final newline and a byte-order mark.
pub fn is_same(a: &str, b: &str) -> bool {
    a == b || each_line(a).eq(each_line(b))
}

/// Whether a text is small enough to merge.
pub fn is_within_limits(text: &str) -> bool {
    let lines = || json::count_bytes(text, b"\n") + usize::from(!text.ends_with('\n'));
    text.len() <= MAX_LINES || (text.len() <= MAX_BYTES && lines() <= MAX_LINES)
}

/// The lines of `text`, one by one.
pub(super) fn each_line(text: &str) -> impl Iterator<Item = &str> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    text.split_terminator('\n').map(|line| line.trim_end_matches('\r'))
}

/// The lines of `text`.
pub(super) fn lines(text: &str) -> Vec<&str> {
    each_line(text).collect()
}

/// Writes `lines` with the line ends, final newline and byte-order mark of `model`.
pub(super) fn join_like(model: &str, lines: &[&str]) -> String {
    // It may mix its line ends.
    if each_line(model).eq(lines.iter().copied()) {
        return model.to_owned();
    }
    let is_crlf = model.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    let end = if is_crlf { "\r\n" } else { "\n" };
    let mut text = String::with_capacity(model.len());
    if model.starts_with(BYTE_ORDER_MARK) {
        text.push(BYTE_ORDER_MARK);
    }
    text.push_str(lines.join(end).trim_start_matches(BYTE_ORDER_MARK));
    // An empty last line is only there if it has its end.
    if lines.last().is_some_and(|last| last.is_empty() || model.ends_with('\n')) {
        text.push_str(end);
    }
    text
}
