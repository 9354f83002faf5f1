//! `base + mine + theirs → result + next base`
//!
//! The merge walks the three versions in step, and at each value asks, in this order:
//!
//! 1. Has the editor left it alone, or does it follow the operator? Then it is theirs.
//! 2. Has the operator left it alone? Then it is mine.
//! 3. Does the operator send the editor's value? It may only have read that from the stored object,
//!    so the base stays as it was, and the edit with it.
//! 4. Does it have parts? Then they are merged: the fields of an object here, the items of a list
//!    in [`list`], and the fields or lines of a string in [`text`].
//! 5. Otherwise mine wins and hides a change, unless it is a hotfix.
//!
//! A result is made of theirs, with parts of mine put in, so that it has the operator's layout.

mod bundle;
mod list;
mod rows;
mod text;

use json::Json;

use crate::{
    edits::{Base, Edit, Edits, Mine},
    formats::yaml,
    marks::is_unknown,
    path::{MAX_STEPS, Path, Step},
    rules::{Rules, Scope},
    schema::Schema,
    versions::Versions,
};

/// What it takes after the merge to flag an edit and to record it, in wasm instructions.
const FLAG_COST: u64 = 100_000;

/// What a merge makes of one value.
#[derive(Clone, Debug)]
pub struct Merged {
    /// What to store.
    pub result: Option<Json>,
    /// The next base: theirs, without the edits that it only carries. Its texts may be open.
    pub base: Option<Json>,
}

/// What a merge has to tell about one path.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// The edit hides a change of the operator's.
    Moved,
    /// Theirs has the edit, or a part of it.
    Carried,
    /// Theirs has an item that the editor added, with more fields than she gave it.
    FilledIn,
    /// Both changed a list or these lines of a text, and mine stays where they clash.
    Conflict(Vec<usize>),
    /// Mine stays whole and the base as it was, so that the next write tries again.
    HeldBack(Obstacle),
    /// The operator has dropped the part that holds the edit, and the result lacks both.
    Unplaced,
    /// The operator has dropped this part, which stays for the sake of the edits in it.
    CarriedOver,
    /// The operator's value has changed, which ends a hotfix.
    Upgraded,
}

/// Why a value is not merged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// The result would have unbalanced brackets, or would not mean what it should.
    WrongResult,
    /// It is too large.
    PastLimits,
    /// The write's [`crate::Meter`] has run out.
    TooMuchAtOnce,
}

type Values<'a> = Versions<Option<&'a Json>>;

struct Merger<'a> {
    edits: &'a Edits,
    findings: Vec<(Path, Finding)>,
}

/// Merges the versions of the value at `path`. `edits` are those that tell mine from base. They
/// lend their notes, and the names of items for the paths of the findings.
pub fn merge(
    rules: &Rules,
    edits: &Edits,
    path: &Path,
    values: Versions<Option<&Json>>,
) -> (Merged, Vec<(Path, Finding)>) {
    let mut merger = Merger { edits, findings: Vec::new() };
    let merged = merger.merge(rules, path, values);
    (merged, merger.findings)
}

/// Whether an edit of a list or a string from `base` to `mine` is merged with the operator's changes
/// to it, and does not hide them all.
pub fn has_parts(rules: &Rules, path: &Path, base: Option<&Json>, mine: &Json) -> bool {
    match mine.is_list() {
        true => list::has_parts(rules, path, base, mine),
        false => text::has_lines(rules, path, base, mine),
    }
}

/// Whether `value` is a list or has several lines, so that the next merge may need all of its base.
pub fn may_have_parts(value: &Json) -> bool {
    if !value.is_string() || value.is_bytes() {
        return value.is_list();
    }
    // Its spelling tells at the first line's end, and decoding a file is dear.
    let mut rest = value.cursor().text().trim_end_matches('"').trim_end_matches("\\n");
    while let Some((_, escape)) = rest.split_once('\\') {
        if escape.starts_with('n') {
            return true;
        }
        rest = escape.get(1..).unwrap_or_default();
    }
    false
}

impl Merged {
    fn new(result: Option<&Json>, base: Option<&Json>) -> Self {
        Self { result: result.cloned(), base: base.cloned() }
    }

    fn theirs(values: Values) -> Self {
        Self::new(values.theirs, values.theirs)
    }
}

impl Merger<'_> {
    fn merge(&mut self, rules: &Rules, path: &Path, values: Values) -> Merged {
        let Versions { base, mine, theirs } = values;
        let scope = (rules.scope)(path);
        // The versions of a whole object always differ, in its metadata.
        let is_object = |value: &Option<&Json>| {
            value.is_some_and(|value| value.is_object() && !value.is_string())
        };
        if path.depth() == 0 && scope == Scope::Part && values.each().all(|value| is_object(&value))
        {
            return self.merge_fields(rules, path, values);
        }
        if scope == Scope::Nothing || base == mine || rules.is_followed(path) {
            return Merged::theirs(values);
        }
        let is_container = theirs.is_some_and(Json::is_container) && path.depth() < MAX_STEPS;
        // A text's objects are always entered, for the operator's comments and layout.
        let must_enter = scope == Scope::Part
            || rules.overlaps_follow(path)
            || (is_container && rules.schema.is_text);
        let is_repeat = || rules.schema.is_same(path, base, theirs);
        // Where theirs only spells out a default, it is entered, so that the result has that too.
        if !must_enter && (base == theirs || (!is_container && is_repeat())) {
            return Merged::new(mine, base);
        }
        let is_reencoded = || {
            let is_alike = |(mine, theirs)| yaml::is_reencoded(mine, theirs);
            rules.schema.is_text && base != theirs && mine.zip(theirs).is_some_and(is_alike)
        };
        if rules.schema.is_same(path, mine, theirs) {
            self.note(path, Finding::Carried);
            return Merged::new(theirs, base);
        }
        if is_reencoded() {
            self.note(path, Finding::Carried);
            return Merged::new(mine, base);
        }

        let found_before = self.findings.len();
        let merged = match self.merge_parts(rules, path, values) {
            Some(merged) => merged,
            None if is_repeat() => return Merged::new(mine, theirs),
            None => return self.keep_mine(rules, path, values),
        };
        // An edit of a list or of lines is one hotfix, though the merge has gone into it.
        let is_one_edit = || self.edits.get(path).is_some() && merged.base.as_ref() != base;
        if self.is_hotfix(rules, path, values) && is_one_edit() {
            self.findings.truncate(found_before);
            self.note(path, Finding::Upgraded);
            return Merged::theirs(values);
        }
        merged
    }

    /// `None` where the value counts as one.
    fn merge_parts(&mut self, rules: &Rules, path: &Path, values: Values) -> Option<Merged> {
        let Versions { base, mine, theirs } = values;
        if path.depth() >= MAX_STEPS || base.is_some_and(is_unknown) {
            return None;
        }
        // YAML's `labels:` with nothing below it, which each side has filled.
        if base.is_some_and(Json::is_null) && theirs.is_some_and(Json::is_container) {
            return self.merge_parts(rules, path, Versions { base: None, ..values });
        }
        if rules.schema.is_whole(path) {
            let is_known =
                |(_, edit): (&Path, &Edit)| edit.notes.own.is_none() && edit.base.value().is_some();
            if theirs.is_none() && self.edits.covering(path).is_some_and(is_known) {
                return Some(self.merge_dropped(rules, path, values));
            }
            return self.merge_sole_text(rules, path, values);
        }
        // A list or map that is missing because it is empty has only lost its members.
        let model = mine.or(base.filter(|base| rules.schema.vanishes_when_empty(path, base)))?;
        if model.is_string() {
            return self.merge_text(rules, path, values);
        }
        let is_alike = |other: &Json| {
            !other.is_string()
                && other.is_object() == model.is_object()
                && other.is_list() == model.is_list()
        };
        if !model.is_container() || !base.is_none_or(is_alike) {
            return None;
        }
        let vanishes = rules.schema.vanishes_when_empty(path, model);
        match theirs {
            Some(theirs) if is_alike(theirs) => {}
            None if vanishes => {}
            _ => return base.is_some().then(|| self.merge_dropped(rules, path, values)),
        }
        let mut merged = match model.is_object() {
            true => self.merge_fields(rules, path, values),
            false => self.merge_list(rules, path, values)?,
        };
        // Each side has taken another condition out of a rule, and neither wants it to match everything.
        let is_filled = |value: Option<&Json>| value.is_some_and(|value| !is_empty(value));
        if merged.result.as_ref().is_some_and(Json::is_empty_object)
            && is_filled(mine)
            && is_filled(theirs)
            && (path.last().is_some_and(Step::is_item)
                || Schema::ends_in_any(path, rules.schema.selectors))
        {
            return Some(self.conflict(path, values));
        }
        if vanishes && (mine.is_none() || theirs.is_none() || rules.schema.is_normalised) {
            merged.result.take_if(|result| is_empty(result));
        }
        if base.is_none() || theirs.is_none() {
            merged.base.take_if(|next| is_empty(next) && !theirs.is_some_and(is_empty));
        }
        Some(merged)
    }

    fn merge_fields(&mut self, rules: &Rules, path: &Path, values: Values) -> Merged {
        let empty = Json::empty_object();
        let Versions { base, mine, theirs } = values.map(|value| value.unwrap_or(&empty));
        // Opened before it is cloned, so that its fields are split only once.
        theirs.open();
        let (mut result, mut next_base) = (theirs.clone(), theirs.clone());
        for (name, mine, base) in mine.paired_fields(base) {
            if base.zip(mine).is_some_and(|(base, mine)| base.is_spelled_like(mine)) {
                continue;
            }
            let theirs = theirs.get(name);
            let merged =
                self.merge(rules, &path.child(name.clone()), Versions { base, mine, theirs });
            if !is_untouched(merged.result.as_ref(), theirs) {
                result.set_field(name, merged.result);
            }
            // Where both have added an item, its name is in both versions, or nothing would pair them.
            let is_added_name = base.is_none()
                && path.last().is_some_and(|item| item.keys().any(|(key, _)| key == name));
            if !is_untouched(merged.base.as_ref(), theirs) && !is_added_name {
                next_base.set_field(name, merged.base);
            }
        }
        if rules.schema.is_text {
            result.place_added_like(mine);
        }
        let parts = Versions { base, mine, theirs };
        for list in list::left_by_edited_flags(rules, parts) {
            self.note(&path.child(list), Finding::Conflict(Vec::new()));
        }
        Merged { result: Some(result), base: Some(next_base) }
    }

    /// The operator has dropped an object or a list that holds edits.
    fn merge_dropped(&mut self, rules: &Rules, path: &Path, values: Values) -> Merged {
        let Versions { base, mine, theirs } = values;
        let edits = self.edits;
        let inside = || edits.overlapping(path).map(|(_, edit)| edit);
        let is_own = edits.below(path).any(|(_, edit)| edit.owns(path.depth()));
        if theirs.is_none() && is_own {
            return Merged { result: self.own_part(rules, path, values), base: None };
        }
        // What `keep` found may be a part that the editor added.
        if theirs.is_none() && inside().any(|edit| edit.base == Base::Unknown) {
            return Merged::new(mine, None);
        }
        let is_wanted = inside().any(|edit| edit.mine != Mine::Removed);
        if is_wanted && rules.schema.is_text && !path.last().is_some_and(Step::is_item) {
            self.note(path, Finding::CarriedOver);
            return Merged::new(mine, base);
        }
        self.note(path, Finding::Unplaced);
        Merged::theirs(values)
    }

    /// What the editor has put into a part that she added, and that the operator shipped for a while.
    fn own_part(&mut self, rules: &Rules, path: &Path, values: Values) -> Option<Json> {
        let mine = values.mine?;
        let mut bare = Json::from_valid(if mine.is_list() { "[]" } else { "{}" });
        for (field, _) in path.last().into_iter().flat_map(Step::keys) {
            let field = field.split('.').next().unwrap_or(field);
            bare.set_at(&[field], mine.get(field).cloned());
        }
        self.merge(rules, path, Versions { theirs: Some(&bare), ..values }).result
    }

    /// For a part whose members make sense only together, as an `env` entry's or a flag's and its
    /// value's do. It is merged only if all that differs is one string.
    fn merge_sole_text(&mut self, rules: &Rules, path: &Path, values: Values) -> Option<Merged> {
        let Versions { base: Some(base), mine: Some(mine), theirs: Some(theirs) } = values else {
            return None;
        };
        let parts = Versions { base, mine, theirs };
        if theirs.is_string() {
            return self.merge_text(rules, path, values);
        }
        let differs = |member: &Values| member.base != member.mine || member.base != member.theirs;
        let is_text =
            |member: &Values| member.each().all(|value| value.is_some_and(Json::is_string));
        if let Some(words) = theirs.items() {
            let word = |at: usize| parts.map(|part| part.items()?.get(at));
            let count = parts.each().map(Json::item_count).max()?;
            let at = only((0..count).filter(|&at| differs(&word(at))))
                .filter(|&at| is_text(&word(at)))?;
            let merged = self.merge_text(rules, path, word(at))?;
            let with = |text: Option<Json>| {
                let mut words = words.to_vec();
                words.splice(at..=at, text);
                Some(Json::list(words))
            };
            return Some(Merged { result: with(merged.result), base: with(merged.base) });
        }
        let names: json::Set<_> =
            parts.each().flat_map(Json::fields).map(|(name, _)| name).collect();
        let field = |name: &str| parts.map(|part| part.get(name));
        let name = only(names.into_iter().filter(|name| differs(&field(name))))?;
        let merged = Some(field(name))
            .filter(is_text)
            .and_then(|texts| self.merge_text(rules, &path.child(name.clone()), texts))?;
        let with = |text: Option<Json>| {
            let mut part = theirs.clone();
            part.set_field(name, text);
            Some(part)
        };
        Some(Merged { result: with(merged.result), base: with(merged.base) })
    }

    /// Both have changed a value that counts as one.
    fn keep_mine(&mut self, rules: &Rules, path: &Path, values: Values) -> Merged {
        let Versions { base, mine, theirs } = values;
        let mut result = text::with_followed(rules, path, values).or_else(|| mine.cloned());
        if self.is_hotfix(rules, path, values) {
            let texts = values.map(|value| value.and_then(Json::as_str).unwrap_or_default());
            let texts = Versions { base: &*texts.base, mine: &*texts.mine, theirs: &*texts.theirs };
            let Some(rebased) = rules.schema.rebase.and_then(|rebase| rebase(texts)) else {
                self.note(path, Finding::Upgraded);
                return Merged::theirs(values);
            };
            result = Some(Json::string(&rebased));
        }
        if theirs.is_some() || !base.is_some_and(is_unknown) {
            rules.meter.count(1, FLAG_COST);
            self.note(path, Finding::Moved);
        }
        Merged { result, base: theirs.cloned() }
    }

    /// Whether the edit ends with a change of the operator's, which only a certain base can show.
    fn is_hotfix(&self, rules: &Rules, path: &Path, values: Values) -> bool {
        let holds = || {
            let notes = self.edits.covering(path).map(|(_, edit)| &edit.notes);
            notes.is_some_and(|notes| notes.is_lasting || notes.is_assumed || notes.is_adopted)
        };
        rules.is_hotfix(path) && !values.base.is_some_and(is_unknown) && !holds()
    }

    /// Mine stays, with a conflict at `path`.
    fn conflict(&mut self, path: &Path, values: Values) -> Merged {
        self.note(path, Finding::Conflict(Vec::new()));
        Merged::new(values.mine, values.theirs)
    }

    fn hold_back(&mut self, path: &Path, values: Values, obstacle: Obstacle) -> Merged {
        self.note(path, Finding::HeldBack(obstacle));
        Merged::new(values.mine, values.base)
    }

    fn note(&mut self, path: &Path, finding: Finding) {
        self.findings.push((path.clone(), finding));
    }
}

fn is_empty(container: &Json) -> bool {
    container.is_empty_object() || container.items().is_some_and(<[_]>::is_empty)
}

/// Whether a merge has left `theirs` as it is, so that its parent needs no new text.
fn is_untouched(merged: Option<&Json>, theirs: Option<&Json>) -> bool {
    match (merged, theirs) {
        (Some(merged), Some(theirs)) => merged.is_spelled_like(theirs),
        (merged, theirs) => merged.is_none() && theirs.is_none(),
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
