//! What one line looks like, in the syntaxes that configuration files and scripts share. Nothing
//! here knows the text around it.

/// First words that a program has renamed, with their meaning unchanged. This one is CoreDNS's.
const RENAMES: [(&str, &str); 1] = [("proxy", "forward")];

/// The ways in which a line opens a block that a later line closes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fence {
    /// From `server {` to `}`.
    Bracket,
    /// From `<match **>` to `</match>`.
    Tag,
    /// From `if` to `fi`.
    Keyword,
}

/// The space that `line` starts with.
pub(super) fn margin(line: &str) -> &str {
    line.get(..line.len() - line.trim_ascii_start().len()).unwrap_or_default()
}

/// Whether all of `line` is a comment. A `;;` ends a shell's case.
pub(super) fn is_comment(line: &str) -> bool {
    match line.trim_ascii_start().as_bytes() {
        b";;" => false,
        [b'#' | b';', ..] | [b'/', b'/', ..] | [b'<', b'!', b'-', ..] | b"*/" => true,
        // `/*.log` is a path.
        [b'/', b'*', rest @ ..] => matches!(rest, [] | [b' ' | b'*', ..]),
        _ => false,
    }
}

/// The line without its margins and its comment.
pub(super) fn code(line: &str) -> &str {
    if is_comment(line) {
        return "";
    }
    let line = line.trim_ascii();
    let mut is_quoted = false;
    for (at, bytes) in line.as_bytes().windows(3).enumerate() {
        match bytes {
            [b'"', ..] => is_quoted = !is_quoted,
            [b' ' | b'\t', b'#', b' '] | [b' ' | b'\t', b'/', b'/'] if !is_quoted => {
                return line.get(..at).unwrap_or(line).trim_ascii_end();
            }
            _ => {}
        }
    }
    line
}

/// Blank lines and lone brackets are all alike, so that two equal ones prove nothing.
pub(super) fn has_letters(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

/// How many more brackets `line` opens than it closes.
pub(super) fn opened(line: &str) -> isize {
    let step = |byte| match byte {
        b'{' | b'[' | b'(' => 1,
        b'}' | b']' | b')' => -1,
        _ => 0,
    };
    line.bytes().map(step).sum()
}

/// `[name]`, which a shell's `[ -f name ]` is not.
pub(super) fn is_section(code: &str) -> bool {
    code.starts_with('[') && code.ends_with(']') && !code.trim_start_matches('[').starts_with(' ')
}

/// Whether all that follows `line` belongs to it, up to the next such line. So it is with a
/// `[section]`, and with OpenSSH's stanzas, which need no indentation.
pub(super) fn starts_section(line: &str, code: &str) -> bool {
    is_section(code) || line.starts_with("Host ") || line.starts_with("Match ")
}

/// `<key>name</key>`, whose value is the next element of a property list.
pub(super) fn is_property_key(code: &str) -> bool {
    code.starts_with("<key>") && code.ends_with("</key>")
}

/// The word that `code` starts with, also inside a template's `<% %>` or `{{ }}`.
pub(super) fn keyword(code: &str) -> &str {
    let code = match code.as_bytes() {
        [b'<' | b'{', b'%' | b'{', ..] => code.trim_start_matches(['<', '{', '%', '-', ' ']),
        _ => code,
    };
    let (word, rest) = split_where(code, |byte| !byte.is_ascii_lowercase());
    match rest.as_bytes() {
        [] | [b' ' | b'\t' | b';' | b'%' | b'}' | b')', ..] => word,
        _ => "",
    }
}

/// Splits `text` before the first byte that `is_end`, or at its end.
pub(super) fn split_where(text: &str, is_end: impl Fn(u8) -> bool) -> (&str, &str) {
    text.bytes().position(is_end).and_then(|at| text.split_at_checked(at)).unwrap_or((text, ""))
}

/// Whether `code` goes on with the statement above it, as `else` does.
pub(super) fn is_branch(code: &str) -> bool {
    matches!(keyword(code), "else" | "elif" | "elsif" | "elseif" | "when")
        || matches!(code, "else:" | "except:" | "finally:")
        || code.starts_with("except ") && code.ends_with(':')
}

fn is_last_keyword(word: &str) -> bool {
    matches!(word, "fi" | "done" | "esac" | "end" | "endif" | "endfor")
}

/// The kind of block that `code` opens, if a later line is to close it.
pub(super) fn opens(code: &str) -> Option<Fence> {
    let is_tag = matches!(code.as_bytes(), [b'<', first, .., b'>'] if first.is_ascii_alphabetic());
    match keyword(code) {
        _ if code.ends_with(['{', '[', '(']) && opened(code) > 0 => Some(Fence::Bracket),
        // No line closes Python's `if x:`, and `if x; then y; fi` closes itself.
        "if" | "unless" | "for" | "while" | "until" | "case" | "range" | "with" => {
            let is_open = !code.ends_with(':') && !plain_words(code).any(is_last_keyword);
            is_open.then_some(Fence::Keyword)
        }
        // A pipe feeds this loop.
        _ if code.ends_with("; do") => Some(Fence::Keyword),
        _ if is_tag && !code.contains("</") && !code.ends_with("/>") => Some(Fence::Tag),
        _ if opened(code) > 0 => Some(Fence::Bracket),
        _ => None,
    }
}

/// What ends the here-document, the string or the comment that goes on below `line`.
pub(super) fn opens_quote<'a>(line: &'a str, code: &'a str) -> Option<&'a str> {
    if code.is_empty() {
        let mut comments = [("/*", "*/"), ("<!--", "-->")].into_iter();
        let (_, end) = comments.find(|(start, _)| line.trim_ascii_start().starts_with(start))?;
        return Some(end).filter(|end| !line.contains(end));
    }
    open_string(code).or_else(|| {
        let rest = code.split_once("<<")?.1.trim_start_matches(['-', '~', ' ', '\'', '"', '\\']);
        let (word, _) = split_where(rest, |byte| !byte.is_ascii_alphanumeric() && byte != b'_');
        Some(word).filter(|word| word.contains(|letter: char| letter.is_ascii_uppercase()))
    })
}

/// The quotes of a string that `code` starts and does not end.
fn open_string(mut code: &str) -> Option<&'static str> {
    loop {
        let (before, from_quote) = split_where(code, |byte| matches!(byte, b'"' | b'\''));
        let quotes = ["\"\"\"", "'''", "\"", "'"]
            .into_iter()
            .find(|&quotes| from_quote.starts_with(quotes))?;
        code = from_quote.get(quotes.len()..)?;
        // The apostrophe of `it's` starts no string.
        if !before.ends_with(|last: char| last == '\\' || last.is_alphanumeric() && quotes == "'") {
            match after_string(code, quotes) {
                Some(rest) => code = rest,
                None => return Some(quotes),
            }
        }
    }
}

/// What follows the first `end` in `text` that no backslash escapes.
fn after_string<'a>(mut text: &'a str, end: &str) -> Option<&'a str> {
    loop {
        let (inside, rest) = text.split_once(end)?;
        if end == "'" || !inside.ends_with('\\') {
            return Some(rest);
        }
        text = rest;
    }
}

/// Whether `line` has the `end` that [`opens_quote`] gave.
pub(super) fn closes_quote(line: &str, end: &str) -> bool {
    match has_letters(end) {
        true => line.trim_ascii() == end,
        // In `'"$name"'`, the string ends only to go on.
        false => after_string(line, end).is_some_and(|rest| open_string(rest).is_none()),
    }
}

/// Whether a `{` on the next line would belong to `code`, unlike one after `x = 1;` or `"a",`.
pub(super) fn may_be_title(code: &str) -> bool {
    has_letters(code) && opened(code) == 0 && !code.ends_with([';', ',', '}', ']', '>'])
}

/// The kind of block that `code` closes.
pub(super) fn closes(code: &str) -> Option<Fence> {
    if code.starts_with(['}', ']', ')']) && opened(code) < 0 {
        Some(Fence::Bracket)
    } else if code.starts_with("</") {
        Some(Fence::Tag)
    } else if is_last_keyword(keyword(code)) && !is_assigned(code) {
        Some(Fence::Keyword)
    } else {
        None
    }
}

/// Whether the first word is given a value, as in `end = 5`.
fn is_assigned(code: &str) -> bool {
    code.split_ascii_whitespace().nth(1).is_some_and(|second| second.starts_with('='))
}

/// Each is a word by itself. Dots, colons and slashes are not among them, so that an address, a
/// version or a path is never made of two halves.
pub(super) fn is_punctuation(byte: u8) -> bool {
    matches!(byte, b',' | b';' | b'=' | b'"' | b'\'' | b'{' | b'}' | b'[' | b']' | b'(' | b')')
}

/// The words of `line` but for its punctuation.
pub(super) fn plain_words(line: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| c.is_ascii_whitespace() || c.is_ascii() && is_punctuation(c as u8);
    line.split(is_gap).filter(|word| !word.is_empty())
}

/// The word that most syntaxes name a directive by, even where it is commented out.
pub(super) fn first_word(line: &str) -> &str {
    let word = plain_words(line).find(|word| has_letters(word)).unwrap_or_default();
    newest_name(word.trim_start_matches('#'))
}

/// What a program calls `word` today.
pub(super) fn newest_name(word: &str) -> &str {
    RENAMES.iter().find(|(old, _)| *old == word).map_or(word, |(_, new)| new)
}
