//! Other people's text, made safe for a terminal, a shell or a file.

use std::fmt::Write;

use json::Cursor;

/// Control characters, and those that break a line, turn its direction or are no characters at all.
fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// The text with an escape for each character that could steer a terminal.
pub fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) {
            safe.extend(character.escape_default())
        } else {
            safe.push(character)
        }
    }
    safe
}

/// The same JSON, which is also YAML of the same meaning. Its only raw control characters are line ends.
pub fn escaped_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        match character != '\n' && is_unsafe(character) {
            true => _ = write!(safe, "\\u{:04x}", u32::from(character)),
            false => safe.push(character),
        }
    }
    safe
}

/// JSON with one member to a line down to `levels`. Its order and its numbers stay as they are.
pub fn indented(json: Cursor, levels: usize) -> String {
    if levels == 0 || !(json.is_object() || json.is_list()) || json.members().len() == 0 {
        return json.to_json().compact().into_owned();
    }
    let member = |member: Cursor| {
        let name =
            if json.is_object() { json::quote(&member.name()) + ": " } else { String::new() };
        format!("  {name}{}", indented(member, levels - 1).replace('\n', "\n  "))
    };
    let (open, close) = if json.is_object() { ('{', '}') } else { ('[', ']') };
    format!("{open}\n{}\n{close}", Vec::from_iter(json.members().map(member)).join(",\n"))
}

/// The words, quoted so that a shell reads them back as they are.
pub fn for_shell(words: &[&str]) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    Vec::from_iter(words.iter().map(|word| quoter.quote(word).unwrap_or_default())).join(" ")
}

/// About as much as `limit` allows from `start` on, with a mark in place of each end that was cut.
pub fn excerpt(text: &str, start: usize, limit: usize) -> String {
    let length = text.chars().count();
    let start = start.min(length.saturating_sub(limit));
    let mut part = Vec::from_iter(text.chars().skip(start).take(limit));
    if let Some(first) = part.first_mut().filter(|_| start > 0) {
        *first = '…';
    }
    if let Some(last) = part.last_mut().filter(|_| length - start > limit) {
        *last = '…';
    }
    String::from_iter(part)
}

/// `1 edit`, `2 edits`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use json::Json;

    use super::*;

    #[test]
    fn escapes_what_would_steer_a_terminal() {
        assert_eq!(escaped("é\t\u{1b}[2J\u{9b}\u{202e}"), r"é\t\u{1b}[2J\u{9b}\u{202e}");
        assert_eq!(escaped_json("[\n\"é\u{9b}\u{2028}\"]"), "[\n\"é\\u009b\\u2028\"]");
    }

    #[test]
    fn a_shell_reads_back_the_words_that_it_is_given() {
        let words = ["*", "/a b/it's", "$(echo x)", "`echo x`;", "\"\\", "team=<value>", "~"];
        let script = format!("printf '%s\\n' {}", for_shell(&words));
        let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), words.join("\n") + "\n");
    }

    #[test]
    fn indenting_keeps_order_and_numbers() {
        let json = Json::from_valid(r#"{"z": [1.10, {"a": 12345678901234567890123}], "a": {}}"#);
        let expected =
            "{\n  \"z\": [\n    1.10,\n    {\"a\":12345678901234567890123}\n  ],\n  \"a\": {}\n}";
        assert_eq!(indented(json.cursor(), 2), expected);
    }

    #[test]
    fn an_excerpt_marks_each_end_that_it_cuts() {
        assert_eq!([0, 2, 9].map(|start| excerpt("aébcdef", start, 3)), ["aé…", "…c…", "…ef"]);
        assert_eq!(excerpt("abc", 2, 3), "abc");
    }
}
