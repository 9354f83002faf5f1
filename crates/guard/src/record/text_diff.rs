//! The operator's version of a large text, as its difference from the stored one.

use std::{cell::RefCell, hash::Hasher};

use json::{Json, Map, quote};
use merge::formats::{
    Format,
    lines::{self, Hunk},
};
use xxhash_rust::xxh64::xxh64;

/// Tells texts apart that differ by accident. It is stored, so it must never change.
pub fn digest(texts: &[&str]) -> Json {
    let mut hasher = fnv::FnvHasher::default();
    texts.iter().for_each(|text| hasher.write(text.as_bytes()));
    Json::string(&format!("{:016x}", hasher.finish()))
}

/// The differences that a request has read or made, by the pair of texts. A record is fitted several
/// times, and most of its texts stay as they were.
type Known = RefCell<Map<u64, Option<String>>>;

/// `{"of": the stored text's digest, "hunks": [[line, lines removed, text inserted]]}`
pub fn write(stored: &Json, operators: &Json, format: Format) -> Option<String> {
    known_or(stored, operators, || {
        let find = if format == Format::Unopened { lines::coarse_hunks } else { lines::hunks };
        let (stored, operators) = (stored.as_str()?, operators.as_str()?);
        let hunk = |it: &Hunk| format!("[{},{},{}]", it.line, it.removed, quote(&it.text));
        let hunks: Vec<String> = find(&stored, &operators)?.iter().map(hunk).collect();
        Some(format!(r#"{{"of":{},"hunks":[{}]}}"#, digest(&[&stored]).text(), hunks.join(",")))
    })
}

pub fn read(diff: &Json, stored: &Json) -> Option<Json> {
    let hunk = |hunk: &Json| {
        let [line, removed, text] = hunk.items()? else { return None };
        let (line, removed) = (line.text().parse().ok()?, removed.text().parse().ok()?);
        Some(Hunk { line, removed, text: text.as_str()?.into_owned() })
    };
    let hunks: Vec<Hunk> = diff.get("hunks")?.items()?.iter().map(hunk).collect::<Option<_>>()?;
    let text = stored.as_str().filter(|text| diff.get("of") == Some(&digest(&[text])))?;
    let operators = Json::string(&lines::patch(&text, &hunks)?);
    known_or(stored, &operators, || Some(diff.compact().into()));
    Some(operators)
}

fn known_or(
    stored: &Json,
    operators: &Json,
    make: impl FnOnce() -> Option<String>,
) -> Option<String> {
    let Some(known) = stored.remember(Known::default) else { return make() };
    let hash = |seed, text: &Json| xxh64(text.cursor().text().as_bytes(), seed);
    let pair = [stored, operators].into_iter().fold(0, hash);
    known.borrow_mut().entry(pair).or_insert_with(make).clone()
}
