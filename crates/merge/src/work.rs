//! How much one write may have read and merged. The engine ends a call that takes too long, and
//! that denies the write.
//!
//! Prices are in wasm instructions. The tests of limits hold them to what the module takes.

use std::cell::Cell;

use json::{Json, Set, Substr, count_bytes, count_word_ends};

use crate::formats::{self, Format, lines::MAX_LINES, yaml::MAX_VALUES};

const JSON_BYTE: u64 = 600;
/// To read YAML once: for each field, and for each item.
const YAML_FIELD: u64 = 18_000;
const YAML_ITEM: u64 = 11_000;
/// To record a text as a difference, and as much again to merge it.
const LINE: u64 = 40_000;
const SEARCH_STEP: u64 = 170;
/// To pair the items of lists that have no paths.
const ITEM: u64 = 70_000;
/// To record an edit or to apply it, and for each byte of its path.
const EDIT: u64 = 100_000;
const PATH_BYTE: u64 = 4_000;

/// Each version is read, and so is the result. Comments take a pass of their own over two.
const READINGS: u64 = 3;
const READINGS_OF_COMMENTS: u64 = 2;
/// YAML that one edit holds is merged by fields and by lines, and each result is read and compared.
const READINGS_AS_ONE_TEXT: u64 = 13;

/// However little is left, this many edits can be recorded, and a list this short can be merged.
const FEW_EDITS: usize = 500;
const FEW_ITEMS: usize = 32;

/// What is left for one write. Work is paid for before it starts, so none is left half done.
pub struct Work {
    left: Cell<u64>,
    /// The part of that which keys that have been opened will need for their edits and merges.
    earmarked: u64,
    unopened: Set<Substr>,
}

impl Work {
    pub fn new(instructions: u64) -> Self {
        let left = instructions.saturating_sub(FEW_EDITS as u64 * EDIT).into();
        Self { left, earmarked: 0, unopened: Set::default() }
    }

    pub fn unlimited() -> Self {
        Self::new(u64::MAX / 4)
    }

    /// Recorded edits are applied whatever that costs.
    pub fn pay_for_edits(&self, edits: usize) {
        self.left.set(self.left.get().saturating_sub(edits as u64 * EDIT));
    }

    /// Pays for opening keys of this length, whatever they hold. For most writes that is affordable,
    /// and quicker than finding out which keys they need, and what those cost.
    pub fn pay_for_any_keys(&self, bytes: usize) -> bool {
        let price = bytes as u64 * (READINGS + READINGS_OF_COMMENTS) * YAML_ITEM / 2;
        price <= self.left.get() * 3 / 5 && self.pay(price)
    }

    /// Pays for a key of a document that holds texts, which otherwise is [`Format::Unopened`].
    pub fn reserve(&mut self, key: &Substr, format: Format, versions: &[&Json], is_one_text: bool) {
        let Price { to_open, to_merge } = Price::of(format, versions);
        if self.earmarked + to_open <= self.left.get() {
            self.pay(to_open);
            self.earmarked += 4 * EDIT + if is_one_text { to_merge } else { 0 };
        } else if to_open > 0 {
            self.unopened.insert(key.clone());
        }
    }

    pub(crate) fn is_unopened(&self, key: &str) -> bool {
        self.unopened.contains(key)
    }

    /// Pays for reading a text, unless too little is left for that.
    pub fn pay_to_open(&self, format: Format, versions: &[&Json]) -> bool {
        self.pay(Price::of(format, versions).to_open)
    }

    /// The same for merging the versions of a text that one edit holds.
    pub(crate) fn pay_to_merge(&self, format: Format, versions: &[&Json]) -> bool {
        format != Format::Unopened && self.pay(Price::of(format, versions).to_merge)
    }

    pub(crate) fn pay_for_items(&self, count: usize) -> bool {
        count <= FEW_ITEMS || self.pay(count as u64 * ITEM)
    }

    /// Lets `search` take as many steps as are affordable, up to `most`, and pays for those it took.
    pub(crate) fn search<T>(&self, most: usize, search: impl FnOnce(&mut usize) -> T) -> T {
        let allowed = (self.left.get() / SEARCH_STEP).min(most as u64);
        let mut unused = allowed as usize;
        let found = search(&mut unused);
        self.pay((allowed - unused as u64) * SEARCH_STEP);
        found
    }

    pub(crate) fn can_record(&self, edits: usize, path_bytes: usize) -> bool {
        edits <= FEW_EDITS || edits as u64 * EDIT + path_bytes as u64 * PATH_BYTE <= self.left.get()
    }

    fn pay(&self, price: u64) -> bool {
        self.left.get().checked_sub(price).map(|left| self.left.set(left)).is_some()
    }
}

#[derive(Default)]
struct Price {
    /// To read a text, to follow paths into it, and to record it.
    to_open: u64,
    /// What it costs on top of that where one edit holds it.
    to_merge: u64,
}

impl Price {
    fn of(format: Format, versions: &[&Json]) -> Self {
        let prices = versions.iter().map(|text| Self::of_one(format, text));
        prices.max_by_key(|price| price.to_open + price.to_merge).unwrap_or_default()
    }

    /// It is read off the string as JSON spells it, where each line break has a backslash.
    fn of_one(format: Format, text: &Json) -> Self {
        let spelled = text.cursor().text();
        if matches!(format, Format::Whole | Format::Unopened) {
            return Self::default();
        }
        if format.may_be(Format::Json) && is_json(text) {
            let to_open = spelled.len() as u64 * JSON_BYTE;
            return Self { to_open, to_merge: to_open + count_bytes(spelled, b",") as u64 * ITEM };
        }
        let lines = count_bytes(spelled, b"\\").min(MAX_LINES) as u64 * LINE;
        if !format.may_be(Format::Yaml) {
            return Self { to_open: lines, to_merge: lines };
        }
        let [fields, dashes] = [b':', b'-'].map(|byte| count_word_ends(spelled, byte));
        let [fields, items] =
            [fields, dashes + count_bytes(spelled, b",[")].map(|it| it.min(MAX_VALUES) as u64);
        let reading = fields * YAML_FIELD + items * YAML_ITEM;
        let readings = READINGS + u64::from(count_bytes(spelled, b"#") > 0) * READINGS_OF_COMMENTS;
        Self {
            to_open: lines.max(readings * reading),
            to_merge: lines + READINGS_AS_ONE_TEXT * reading,
        }
    }
}

fn is_json(text: &Json) -> bool {
    formats::may_be_json(text) && Format::Json.embed(text).is_container()
}
