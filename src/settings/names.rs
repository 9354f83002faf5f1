//! Kubernetes' rules for the names that settings hold. A name that breaks them can never match.

use json::Cursor;

use super::{
    form::form,
    reader::{self, Error, Result},
};
use crate::{glob::Glob, wording::quoted};

form! {
    /// The key of a label.
    pub LabelKey -> String {
        read: label_key,
        schema: key_schema("", "a key such as team or example.com/team, with at most 63 letters, \
                                digits, hyphens, underscores or dots after the slash"),
    }

    /// The key of an annotation.
    pub AnnotationKey -> String {
        read: annotation_key,
        schema: LabelKey::schema(),
    }

    /// A [`LabelKey`] in which `*` stands for any text.
    pub LabelKeyGlob -> Glob {
        read: |value| key_with_stars(value).map(Glob::new),
        schema: key_schema("*", "a label key, such as team or example.com/team, in which * stands for any text"),
    }

    /// The value of a label.
    pub LabelValue -> String {
        read: label_value,
        schema: json!({
            "allOf": [text()],
            "pattern": "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$",
            "minimum": 0,
            "mustBe": "at most 63 letters, digits, hyphens, underscores or dots, with a letter or digit at each end",
        }),
    }

    /// The name of a namespace or of a guarded object, in which `*` stands for any text.
    pub NameGlob -> Glob {
        read: name_glob,
        schema: text_like(
            "^[-a-z0-9.*]+$",
            "one name of lower-case letters, digits, hyphens and dots, in which * stands for any text",
        ),
    }

    /// One kind. A custom one may start in lower case, as Zalando's `postgresql` does.
    pub Kind -> String {
        read: one_kind,
        schema: json!({
            "type": "string",
            "pattern": "^[A-Za-z][-A-Za-z0-9]*$",
            "mustBe": "one kind as a manifest spells it, such as Deployment, without a *",
        }),
    }

    /// A kind in which `*` stands for any text.
    pub KindGlob -> Glob {
        read: |value| kind(value).map(Glob::new),
        schema: text_like(
            "^[-A-Za-z0-9*]+$",
            "a kind as a manifest spells it, such as Deployment, in which * stands for any text",
        ),
    }

    /// A verb or a resource, as RBAC spells them.
    pub RbacWord -> String {
        read: |value| reader::name(value).and(rbac_word(value)),
        schema: text_like(
            r"^[\x21-\x2b\x2d-\x40\x5b-\x7e][\x21-\x2b\x2d-\x7e]*$",
            "one lower-case word as in a Role, such as list or routes",
        ),
    }

    /// An API group, as RBAC spells it. The core group is empty.
    pub RbacGroup -> String {
        read: rbac_word,
        schema: json!({"if": {"const": ""}, "else": RbacWord::schema()}),
    }
}

/// The schema of [`is_qualified_name`]. The characters in `also` may stand wherever a letter may.
#[cfg(not(target_arch = "wasm32"))]
fn key_schema(also: &str, must_be: &str) -> serde_json::Value {
    use super::schema::*;
    let part = format!("[a-z0-9{also}]([-a-z0-9{also}]*[a-z0-9{also}])?");
    let name = format!("[A-Za-z0-9{also}]([-A-Za-z0-9_.{also}]{{0,61}}[A-Za-z0-9{also}])?");
    json!({
        "allOf": [text(), unlike("^[^/]{254}", "a key whose prefix has at most 253 characters")],
        "pattern": format!(r"^({part}(\.{part})*/)?{name}$"),
        "minimum": 0,
        "mustBe": must_be,
    })
}

pub const LABEL_VALUE_FORM: &str =
    "at most 63 letters, digits, \"-\", \"_\" or \".\", with a letter or digit at each end";

pub fn is_label_value(text: &str) -> bool {
    let is_end = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_alphanumeric);
    let bytes = text.as_bytes();
    bytes.len() <= 63 && is_end(bytes.first()) && is_end(bytes.last()) && has_key_characters(text)
}

pub fn is_config_map_key(text: &str) -> bool {
    (1..=253).contains(&text.len()) && has_key_characters(text)
}

fn has_key_characters(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
}

pub fn is_dns_subdomain(text: &str) -> bool {
    let is_part = |part: &[u8]| {
        let is_allowed = |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        !matches!(part, [] | [b'-', ..] | [.., b'-']) && part.iter().all(is_allowed)
    };
    text.len() <= 253 && text.as_bytes().split(|&byte| byte == b'.').all(is_part)
}

fn is_qualified_name(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(p, name)| (Some(p), name));
    prefix.is_none_or(is_dns_subdomain) && !name.is_empty() && is_label_value(name)
}

fn checked(
    text: String,
    is_valid: impl Fn(&str) -> bool,
    what: &str,
    form: &str,
) -> Result<String> {
    if is_valid(&text) {
        return Ok(text);
    }
    Err(Error::new(format!("{} is not a valid {what}; use {form}", quoted(&text))))
}

const KEY_FORM: &str = "an optional lower-case DNS prefix and \"/\", then at most 63 letters, \
                        digits, \"-\", \"_\" or \".\", with a letter or digit at each end";

fn label_key(value: Cursor) -> Result<String> {
    checked(reader::text(value)?, is_qualified_name, "label key", KEY_FORM)
}

fn annotation_key(value: Cursor) -> Result<String> {
    checked(reader::text(value)?, is_qualified_name, "annotation key", KEY_FORM)
}

fn label_value(value: Cursor) -> Result<String> {
    checked(reader::text(value)?, is_label_value, "label value", LABEL_VALUE_FORM)
}

/// A label's key, in which `*` may stand for any text.
pub fn key_with_stars(value: Cursor) -> Result<String> {
    let is_valid =
        |text: &str| is_qualified_name(text) || is_qualified_name(&text.replace('*', "x"));
    checked(reader::text(value)?, is_valid, "label key", KEY_FORM)
}

/// A map from label keys to globs of their values, in the order of the keys.
pub fn labels_with_globs(value: Cursor) -> Result<Vec<(String, Glob)>> {
    let labels = reader::map(value, "label keys to values", |key, value| {
        let key = checked(key.to_owned(), is_qualified_name, "label key", KEY_FORM)?;
        let is_valid = |text: &str| is_label_value(&text.replace('*', "x"));
        Ok((key, checked(reader::text(value)?, is_valid, "label value", LABEL_VALUE_FORM)?))
    })?;
    let mut sorted: Vec<(String, Glob)> = Vec::new();
    for (key, value) in labels {
        let place = sorted.partition_point(|(earlier, _)| *earlier < key);
        sorted.insert(place, (key, Glob::new(value)));
    }
    Ok(sorted)
}

fn name_glob(value: Cursor) -> Result<Glob> {
    let is_valid = |text: &str| {
        text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.' | b'*'))
    };
    let form = "lower-case letters, digits, \"-\", \".\" and \"*\", and one name to an item";
    checked(reader::name(value)?, is_valid, "name", form).map(Glob::new)
}

fn kind(value: Cursor) -> Result<String> {
    let is_valid = |text: &str| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'*'))
    };
    checked(reader::name(value)?, is_valid, "kind", KIND_FORM)
}

const KIND_FORM: &str = "the kind as a manifest spells it, such as Deployment";

fn one_kind(value: Cursor) -> Result<String> {
    let kind = kind(value)?;
    if kind.contains('*') {
        return Err(Error::new("cannot be a glob; give each kind an entry"));
    }
    let is_valid = |kind: &str| {
        value.is_string() && kind.starts_with(|first: char| first.is_ascii_alphabetic())
    };
    checked(kind, is_valid, "kind", KIND_FORM)
}

/// Refuses `apps/v1 deployments`. Only a custom kind can start in lower case, and its group has a dot.
pub fn check_spelling(group: &str, kind: &str) -> Result<()> {
    if kind.starts_with(|first: char| first.is_ascii_lowercase()) && !group.contains('.') {
        let problem = format!("{} is not a valid kind; use {KIND_FORM}", quoted(kind));
        return Err(Error::new(problem).under("kind"));
    }
    Ok(())
}

/// The schema of [`check_spelling`], for a map with `apiVersion` and `kind`.
#[cfg(not(target_arch = "wasm32"))]
pub fn spelling_schema() -> serde_json::Value {
    use super::schema::*;
    let capital = unlike("^[a-z]", "a kind as a manifest spells it, such as Deployment");
    let is_custom = has("apiVersion", json!({"type": "string", "pattern": r"^[^/]*\.[^/]*/"}));
    named("KindSpelling", json!({"if": is_custom, "else": at("kind", capital)}))
}

fn rbac_word(value: Cursor) -> Result<String> {
    let is_valid = |text: &str| {
        text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b',')
            && !text.starts_with(|first: char| first.is_ascii_uppercase())
    };
    let form = "one lower-case word as in a Role, such as list or routes";
    checked(reader::text(value)?, is_valid, "RBAC name", form)
}
