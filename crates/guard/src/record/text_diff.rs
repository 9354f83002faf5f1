//! The operator's version of a large text, as its difference from the stored one.

use std::hash::Hasher;

use json::{Json, quote};
use merge::formats::lines::{self, Hunk};

/// Tells texts apart that differ by accident. It is stored, so it must never change.
pub fn digest(texts: &[&str]) -> Json {
    let mut hasher = fnv::FnvHasher::default();
    texts.iter().for_each(|text| hasher.write(text.as_bytes()));
    Json::string(&format!("{:016x}", hasher.finish()))
}

/// `{"of": the stored text's digest, "hunks": [[line, lines removed, text inserted]]}`
pub fn write(stored: &str, operators: &str) -> Option<String> {
    let hunk = |hunk: &Hunk| format!("[{},{},{}]", hunk.line, hunk.removed, quote(&hunk.text));
    let hunks: Vec<String> = lines::hunks(stored, operators)?.iter().map(hunk).collect();
    Some(format!(r#"{{"of":{},"hunks":[{}]}}"#, digest(&[stored]).text(), hunks.join(",")))
}

pub fn read(diff: &Json, stored: &str) -> Option<String> {
    let hunk = |hunk: &Json| {
        let [line, removed, text] = hunk.items()? else { return None };
        let (line, removed) = (line.text().parse().ok()?, removed.text().parse().ok()?);
        Some(Hunk { line, removed, text: text.as_str()?.into_owned() })
    };
    let hunks: Vec<Hunk> = diff.get("hunks")?.items()?.iter().map(hunk).collect::<Option<_>>()?;
    lines::patch(stored, &hunks).filter(|_| diff.get("of") == Some(&digest(&[stored])))
}
