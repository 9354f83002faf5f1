//! Strings that stand in a base for a value which is not at hand. No result ever has one.

use json::{Cursor, Json};

/// Nobody knows the operator's value. It differs from the editor's, so that hers stays.
pub const UNKNOWN: &str = "!unknown";

/// The operator's value is a credential, and was not recorded.
pub const WITHHELD: &str = "!withheld";

/// [`UNKNOWN`] as a value.
pub fn unknown() -> Json {
    Json::string(UNKNOWN)
}

/// Whether `value` is one of the marks.
pub fn is_mark(value: Cursor) -> bool {
    let unquoted = value.text().strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    matches!(unquoted, Some(UNKNOWN | WITHHELD))
}

/// Whether `base` is a mark, or an item of which only the name is known.
pub fn is_unknown(base: &Json) -> bool {
    is_mark(base.cursor()) || (base.is_edited() && !base.is_string() && base.get(UNKNOWN).is_some())
}

/// Whether there is a mark anywhere in `value`, so that it must not be stored.
pub fn has_mark(value: &Json) -> bool {
    let text = value.text();
    json::count_bytes(&text, b"!") > 0 && (text.contains(UNKNOWN) || text.contains(WITHHELD))
}
