//! What one line looks like in most syntaxes. Nothing here knows the text around it.

/// First words that a program has renamed, with their meaning unchanged. This one is CoreDNS's.
const RENAMES: [(&str, &str); 1] = [("proxy", "forward")];

/// The ways in which a line opens a block that a later line closes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fence {
    Bracket,
    Tag,
    Keyword,
}

pub(super) fn margin(line: &str) -> &str {
    line.get(..line.len() - line.trim_ascii_start().len()).unwrap_or_default()
}

pub(super) fn is_comment(line: &str) -> bool {
    let bytes = line.trim_ascii_start().as_bytes();
    matches!(bytes, [b'#', ..] | [b'/', b'/', ..]) || bytes.starts_with(b";") && bytes != b";;"
}

/// The line without its margins and its comment.
pub(super) fn code(line: &str) -> &str {
    if is_comment(line) {
        return "";
    }
    let comment = line.as_bytes().windows(3).position(|bytes| bytes == b" # ");
    comment.and_then(|at| line.get(..at)).unwrap_or(line).trim_ascii()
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

/// The word that `code` starts with, also inside a template's `<% %>` or `{{ }}`.
pub(super) fn keyword(code: &str) -> &str {
    let code = match code.as_bytes() {
        [b'<' | b'{', b'%' | b'{', ..] => code.trim_start_matches(['<', '{', '%', '-', ' ']),
        _ => code,
    };
    let (word, rest) = split_where(code, |byte| !byte.is_ascii_lowercase());
    if matches!(rest.as_bytes(), [] | [b' ' | b'\t' | b';' | b'%' | b'}' | b')', ..]) {
        word
    } else {
        ""
    }
}

fn split_where(text: &str, is_end: impl Fn(u8) -> bool) -> (&str, &str) {
    text.bytes().position(is_end).and_then(|at| text.split_at_checked(at)).unwrap_or((text, ""))
}

pub(super) fn is_branch(code: &str) -> bool {
    matches!(keyword(code), "else" | "elif" | "elsif" | "elseif" | "when")
}

fn is_last_keyword(word: &str) -> bool {
    matches!(word, "fi" | "done" | "esac" | "end" | "endif" | "endfor")
}

pub(super) fn opens(code: &str) -> Option<Fence> {
    let is_tag = matches!(code.as_bytes(), [b'<', first, .., b'>'] if first.is_ascii_alphabetic());
    match keyword(code) {
        _ if code.ends_with(['{', '[', '(']) && opened(code) > 0 => Some(Fence::Bracket),
        "if" | "unless" | "for" | "while" | "until" | "case" | "range" | "with" => {
            (!plain_words(code).any(is_last_keyword)).then_some(Fence::Keyword)
        }
        _ if is_tag && !code.contains("</") && !code.ends_with("/>") => Some(Fence::Tag),
        _ => (opened(code) > 0).then_some(Fence::Bracket),
    }
}

pub(super) fn closes(code: &str) -> Option<Fence> {
    if code.starts_with(['}', ']', ')']) && opened(code) < 0 {
        Some(Fence::Bracket)
    } else if code.starts_with("</") {
        Some(Fence::Tag)
    } else {
        (is_last_keyword(keyword(code)) && setting(code).is_none()).then_some(Fence::Keyword)
    }
}

/// The name in `name=value` or `name: value`. It may follow one word, such as `export`.
pub(super) fn setting(code: &str) -> Option<&str> {
    let (name, rest) = split_where(code, |byte| {
        !matches!(byte, b'_' | b'.' | b'-' | b'/' | b'"' | b'\'' | b' ' | 0x80..)
            && !byte.is_ascii_alphanumeric()
    });
    let name = name.trim_ascii_end();
    let has_sign = matches!(rest.as_bytes(), [b'=', ..] | [b':'] | [b':', b' ' | b'\t', ..]);
    (has_sign && has_letters(name) && !name.starts_with("- ") && name.split(' ').nth(2).is_none())
        .then_some(name)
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

pub(super) fn newest_name(word: &str) -> &str {
    RENAMES.iter().find(|(old, _)| *old == word).map_or(word, |(_, new)| new)
}
