//! Objects as YAML that every reader takes alike: a text is quoted unless it is plainly a word.

use serde_json::Value;

use super::text;

/// What some reader of YAML takes for a boolean or for null.
const KEYWORDS: [&str; 9] = ["y", "yes", "n", "no", "true", "false", "on", "off", "null"];

/// One document, without a separator.
pub fn document(value: &Value) -> String {
    let mut yaml = String::new();
    write_block(&mut yaml, value, "");
    yaml
}

/// Starts where the line so far ends, and puts `indent` before each further line.
fn write_block(yaml: &mut String, value: &Value, indent: &str) {
    let inner = format!("{indent}  ");
    let mut line_start = "";
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (name, value) in fields {
                *yaml += &format!("{line_start}{}:", scalar(&name.as_str().into()));
                *yaml += &if is_block(value) { format!("\n{inner}") } else { " ".to_owned() };
                write_block(yaml, value, &inner);
                line_start = indent;
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for item in items {
                *yaml += &format!("{line_start}- ");
                write_block(yaml, item, &inner);
                line_start = indent;
            }
        }
        Value::String(text) if can_be_literal(text) => {
            *yaml += if text.ends_with('\n') { "|\n" } else { "|-\n" };
            for line in text.lines() {
                *yaml += &format!("{}{line}\n", if line.is_empty() { "" } else { indent });
            }
        }
        _ => *yaml += &format!("{}\n", scalar(value)),
    }
}

fn is_block(value: &Value) -> bool {
    match value {
        Value::Object(fields) => !fields.is_empty(),
        Value::Array(items) => !items.is_empty(),
        _ => false,
    }
}

/// White space at either end of a text would need an indicator, and Helm trims a document's end.
fn can_be_literal(text: &str) -> bool {
    let body = text.strip_suffix('\n').unwrap_or(text);
    text.contains('\n')
        && !body.is_empty()
        && body == body.trim()
        && body.split(['\n', '\t']).all(|part| text::escaped(part) == part)
}

fn scalar(value: &Value) -> String {
    let is_word = |text: &&str| {
        text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./".contains(letter))
            && !KEYWORDS.contains(&text.to_lowercase().as_str())
    };
    match value.as_str().filter(is_word) {
        Some(word) => word.to_owned(),
        None => text::escaped_json(&value.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::files;

    #[test]
    fn reads_back_as_it_was_given() {
        let texts = [
            "on",
            "No",
            "0644",
            "1e3",
            "",
            "a: b",
            "# x",
            "a\n",
            "a\nb",
            "a\n\n",
            " a\nb\n",
            "\n",
            "a\n\n\tb \n  c\n",
            "a\r\nb\r\n",
            "---\n...\n",
            "a\n\u{85}\u{2028}b",
            "~",
            "12:30",
        ];
        let keyed = Value::from_iter(texts.map(|text| (text.to_owned(), json!(text))));
        let value = json!({"list": [texts, [], {}, [[1.5, null]], keyed], "keyed": keyed});
        assert_eq!(files::parse(&document(&value), Ok).unwrap(), [value]);
    }

    #[test]
    fn looks_as_people_write_it() {
        let value = json!({"env": [{"name": "A", "value": "1"}], "file": "a\n  b\n"});
        assert_eq!(document(&value), "env:\n  - name: A\n    value: \"1\"\nfile: |\n  a\n    b\n");
    }
}
