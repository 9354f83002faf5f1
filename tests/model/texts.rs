//! Files inside an object: JSON, YAML, and blocks of lines as nginx has them.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const PADDING: &str = "padding";

/// What a writer puts into a file beside its values.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Style {
    /// How many settings each file has that nobody changes.
    pub padding: usize,
    /// Chooses the lines of YAML that get a comment, and its words. With 0, none does.
    pub comments: u8,
}

pub fn is_file(key: &str) -> bool {
    [".json", ".yaml", ".conf"].iter().any(|end| key.ends_with(end))
}

/// A text that does not parse stays a string, which no prediction equals.
pub fn read(key: &str, text: &str) -> Value {
    let values = match key.rsplit('.').next() {
        Some("json") => serde_json::from_str(text).ok(),
        Some("yaml") => yaml_serde::from_str(text).ok(),
        _ => read_blocks(text),
    };
    match values {
        Some(Value::Object(mut fields)) => {
            fields.remove(PADDING);
            fields.into()
        }
        _ => text.into(),
    }
}

pub fn write(key: &str, values: &Value, style: Style) -> String {
    let mut values = values.clone();
    for number in 0..style.padding {
        values[PADDING][format!("unused{number}")] = format!("filler-{number:040}").into();
    }
    match key.rsplit('.').next() {
        Some("json") => format!("{values:#}"),
        Some("yaml") => with_comments(&yaml_serde::to_string(&values).unwrap(), style.comments),
        _ => write_blocks(&values),
    }
}

fn with_comments(yaml: &str, choice: u8) -> String {
    let comment = |line: &str| {
        let mut hasher = DefaultHasher::new();
        (line, choice).hash(&mut hasher);
        match hasher.finish() % 8 {
            0 | 1 if choice > 0 => format!("{line} # why {choice}\n"),
            2 if choice > 0 => format!("# note: {choice}\n{line}\n"),
            _ => format!("{line}\n"),
        }
    };
    yaml.lines().map(comment).collect()
}

fn write_blocks(blocks: &Value) -> String {
    let mut text = String::new();
    for (title, settings) in blocks.as_object().unwrap() {
        text += &format!("{title} {{\n");
        for (name, value) in settings.as_object().unwrap() {
            text += &format!("  {name} {};\n", value.as_str().unwrap());
        }
        text += "}\n";
    }
    text
}

fn read_blocks(text: &str) -> Option<Value> {
    let mut blocks = json!({});
    let mut lines = text.lines();
    while let Some(opening) = lines.next() {
        let title = opening.strip_suffix(" {").filter(|title| blocks[title].is_null())?;
        while let Some(line) = Some(lines.next()?).filter(|line| *line != "}") {
            let (name, value) = line.trim().strip_suffix(';')?.split_once(' ')?;
            if !blocks[title][name].is_null() {
                return None;
            }
            blocks[title][name] = value.into();
        }
    }
    Some(blocks)
}
