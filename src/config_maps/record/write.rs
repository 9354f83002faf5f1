//! The text of a record, in parts that can be left out one by one to make it fit.

use super::VERSION;
use crate::{
    config_maps::{
        data,
        lists::ListEdit,
        overrides::{Operators, Override, Wanted},
    },
    json::{Json, quote},
    path::Path,
};

/// A larger value is recorded by path alone: every request for the object carries the record twice.
const MAX_VALUE_BYTES: usize = 32 * 1024;

/// `{"path":… wanted operators}`
pub struct Entry {
    pub path: Path,
    pointer: String,
    quoted_pointer: String,
    /// Empty for an entry that is a path alone.
    pub wanted: String,
    pub operators: String,
    /// The stored object cannot tell a removal from a loss, so that part is never left out.
    is_removal: bool,
}

impl Entry {
    pub fn bare(path: Path) -> Self {
        let pointer = path.to_string();
        Self {
            quoted_pointer: quote(&pointer),
            pointer,
            path,
            wanted: String::new(),
            operators: String::new(),
            is_removal: false,
        }
    }

    pub fn new(path: &Path, entry: &Override) -> Self {
        let wanted = match &entry.wanted {
            Wanted::Stored => None,
            Wanted::Removed => Some(r#","removed":true"#.to_owned()),
            Wanted::Value(value) => value_field(path, "value", "binary", value),
            Wanted::Items(ListEdit::Added(items)) => field("addedItems", &Json::list(items)),
            Wanted::Items(ListEdit::Removed(items)) => field("removedItems", &Json::list(items)),
        };
        let operators = wanted.as_ref().and_then(|_| match &entry.operators {
            Operators::Unknown => None,
            Operators::Value(value) => value_field(path, "operatorValue", "operatorBinary", value),
            Operators::Absent { depth } => {
                field("operatorLacks", &Json::string(&path.ancestor(*depth).to_string()))
            }
        });
        Self {
            wanted: wanted.unwrap_or_default(),
            operators: operators.unwrap_or_default(),
            is_removal: matches!(entry.wanted, Wanted::Removed),
            ..Self::bare(path.clone())
        }
    }

    /// The size with all that can be left out left out, and a comma.
    pub fn least_len(&self) -> usize {
        let removal = if self.is_removal { self.wanted.len() } else { 0 };
        r#"{"path":},"#.len() + self.quoted_pointer.len() + removal
    }

    pub fn optional_wanted(&mut self) -> Option<&mut String> {
        (!self.is_removal).then_some(&mut self.wanted)
    }
}

pub fn text(entries: &[Entry]) -> String {
    let mut sorted: Vec<&Entry> = entries.iter().collect();
    sorted.sort_unstable_by_key(|entry| &entry.pointer);
    let mut text = format!(r#"{{"version":{VERSION},"overrides":["#);
    for (index, entry) in sorted.into_iter().enumerate() {
        let opening = if index == 0 { r#"{"path":"# } else { r#",{"path":"# };
        text.extend([opening, &entry.quoted_pointer, &entry.wanted, &entry.operators, "}"]);
    }
    text + "]}"
}

fn value_field(path: &Path, name: &str, binary_flag: &str, value: &Json) -> Option<String> {
    match (path.depth(), value) {
        (0, _) => None,
        (1, Json::Binary(_)) => {
            field(name, value).map(|text| format!(r#"{text},"{binary_flag}":true"#))
        }
        (1, _) => field(name, &data::key_string(value)),
        _ => field(name, value),
    }
}

fn field(name: &str, value: &Json) -> Option<String> {
    let text = (value.text().len() <= MAX_VALUE_BYTES).then(|| value.compact())?;
    Some([",\"", name, "\":", &text].concat())
}
