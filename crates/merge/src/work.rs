//! How much one write may have read and merged. The engine ends a call that takes too long, and
//! that denies the write.

use std::cell::Cell;

use json::{Json, Set, Substr};

use crate::formats::Format;

/// What merging a text costs at most, in wasm instructions: for each of its bytes, and on top of
/// that for each line, word or value. The tests of limits hold these to what the module takes.
const AS_YAML: [u64; 2] = [500, 9_000];
const AS_LINES: [u64; 2] = [300, 3_000];

/// What is left for one write. Work is paid for before it starts, so none is left half done.
pub struct Work {
    instructions: Cell<u64>,
    unopened: Set<Substr>,
}

impl Work {
    pub fn new(instructions: u64) -> Self {
        Self { instructions: instructions.into(), unopened: Set::default() }
    }

    pub fn unlimited() -> Self {
        Self::new(u64::MAX)
    }

    /// Whether any text of this length could be merged, whatever it holds.
    pub fn covers(&self, bytes: usize) -> bool {
        bytes as u64 * AS_YAML.iter().sum::<u64>() <= self.instructions.get()
    }

    /// Pays for merging the versions of one text, unless too little is left for that.
    pub fn pay_for(&self, format: Format, versions: &[&Json]) -> bool {
        let cost = versions.iter().map(|text| cost_of(format, text)).max().unwrap_or(0);
        self.instructions.get().checked_sub(cost).map(|left| self.instructions.set(left)).is_some()
    }

    /// Pays for a key of a document that holds texts, which otherwise is [`Format::Unopened`].
    pub fn reserve(&mut self, key: &Substr, format: Format, versions: &[&Json]) {
        if !self.pay_for(format, versions) {
            self.unopened.insert(key.clone());
        }
    }

    pub(crate) fn is_unopened(&self, key: &str) -> bool {
        self.unopened.contains(key)
    }
}

/// It is read off the string as JSON spells it, where each line break has a backslash.
fn cost_of(format: Format, text: &Json) -> u64 {
    let [for_byte, for_part] = match format {
        Format::Whole | Format::Unopened => return 0,
        // JSON has limits of its own, and takes a small fraction of the work.
        Format::Json | Format::Unstated if is_json(text) => return 0,
        Format::Unstated | Format::Yaml => AS_YAML,
        Format::Json | Format::Script | Format::Lines => AS_LINES,
    };
    let spelled = text.cursor().text();
    spelled.len() as u64 * for_byte + json::count_bytes(spelled, b"\\,-[{") as u64 * for_part
}

/// Most texts that are no JSON show that before they are decoded.
fn is_json(text: &Json) -> bool {
    let first = text.cursor().text().trim_start_matches(['"', ' ', '\u{feff}']);
    first.starts_with(['{', '[', '\\']) && Format::Json.embed(text).is_container()
}
