//! `schema with mustBe → schema whose refusals Helm can word`
//!
//! Helm checks values before any template runs. Of most keywords it says only "'not' failed", or prints
//! a regular expression, but of `const` it says "value must be '…'". So a value that fails such a
//! keyword is held to a `const` of the source's own words, which it cannot meet.

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

const WORDS: &str = "mustBe";

/// Helm's own message for these gives no cure.
const NEED_WORDS: [&str; 10] = [
    "pattern",
    "not",
    "anyOf",
    "oneOf",
    "contains",
    "minimum",
    "maximum",
    "minItems",
    "maxItems",
    "maxProperties",
];

/// Fails for a keyword that needs words and has none.
pub fn put_into_words(schema: &mut Value) -> Result<()> {
    let Some(keywords) = schema.as_object_mut() else { return Ok(()) };
    reported_parts(keywords).into_iter().try_for_each(put_into_words)?;

    let Some(words) = keywords.shift_remove(WORDS) else {
        if let Some(keyword) = NEED_WORDS.iter().find(|&&it| keywords.contains_key(it)) {
            bail!("Helm cannot word {keyword}: {}; put {WORDS} beside it", keywords[*keyword]);
        }
        if keywords.contains_key("allOf") {
            let conditions = take_conditions(keywords);
            keywords.extend([("if".into(), true.into()), ("then".into(), conditions)]);
        }
        return Ok(());
    };
    let (worded, conditions) =
        (take(keywords, NEED_WORDS.into_iter().chain(["type"])), take_conditions(keywords));
    let refusal = json!({"const": words, "not": {"const": words}});
    keywords.extend([("if".into(), worded.into()), ("else".into(), refusal)]);
    keywords.extend((conditions != true).then(|| ("then".into(), conditions)));
    Ok(())
}

/// For other validators, to which the words are an unknown keyword.
pub fn remove_words(schema: &mut Value) {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.shift_remove(WORDS);
        reported_parts(keywords).into_iter().for_each(remove_words);
    }
}

/// `allOf` and `if` as one schema that reports the first to fail, without an "'allOf' failed" above it.
fn take_conditions(keywords: &mut Map<String, Value>) -> Value {
    let all_of = keywords.shift_remove("allOf");
    let own = Some(take(keywords, ["if", "then", "else"])).filter(|own| !own.is_empty());
    let parts = all_of.iter().filter_map(Value::as_array).flatten().cloned();
    let chain = |rest, first| json!({"if": first, "then": rest, "else": first});
    parts.chain(own.map(Value::from)).rev().reduce(chain).unwrap_or(true.into())
}

fn take<'a>(
    keywords: &mut Map<String, Value>,
    names: impl IntoIterator<Item = &'a str>,
) -> Map<String, Value> {
    names.into_iter().filter_map(|name| keywords.shift_remove_entry(name)).collect()
}

/// The schemas inside this one whose own messages reach the user.
fn reported_parts(keywords: &mut Map<String, Value>) -> Vec<&mut Value> {
    let mut parts = Vec::new();
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("definitions" | "properties" | "patternProperties", Value::Object(named)) => {
                parts.extend(named.values_mut());
            }
            ("allOf", Value::Array(listed)) => parts.extend(listed),
            ("additionalProperties" | "propertyNames" | "items" | "then" | "else", part) => {
                parts.push(part);
            }
            _ => {}
        }
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_a_keyword_without_words() {
        let mut schema = json!({"properties": {"kind": {"not": {"const": "Secret"}}}});
        let error = put_into_words(&mut schema).unwrap_err().to_string();
        assert_eq!(error, r#"Helm cannot word not: {"const":"Secret"}; put mustBe beside it"#);
    }
}
