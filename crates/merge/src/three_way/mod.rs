//! `[base, mine, theirs] → [result, next base, next mine]`, for a value that no path enters: an item
//! without a name, or what a text means.
//!
//! An item can hold a text, and a text a list, so [`mod@replay`] and [`texts`] are parts of this merge.

pub mod replay;
pub mod texts;

use json::{Json, Set};

use self::{
    replay::{Replay, replay},
    texts::MergedText,
};
use crate::{
    edits::{Flags, ItemEdits, OperatorValue},
    formats::yaml,
    lists,
    path::Path,
    rules::Rules,
};

/// What a merge has to tell, beside its result.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub flags: Flags,
    /// Whether the operator's version has some of the editor's changes.
    pub carries_edits: bool,
    /// Where a text has conflicts.
    pub lines: Vec<usize>,
}

pub struct ThreeWay<'a> {
    rules: Rules<'a>,
    pub findings: Findings,
}

type Versions = [Option<Json>; 3];

impl Findings {
    pub fn add(&mut self, other: Self) {
        self.flags = self.flags.or(other.flags);
        self.carries_edits |= other.carries_edits;
        self.lines.extend(other.lines);
    }
}

impl<'a> ThreeWay<'a> {
    pub fn new(rules: Rules<'a>) -> Self {
        Self { rules, findings: Findings::default() }
    }

    pub fn merge(&mut self, path: &Path, versions: [Option<&Json>; 3]) -> Versions {
        let (rules, [base, mine, theirs]) = (self.rules, versions);
        let is_object = |value: Option<&Json>| value.is_some_and(Json::is_object);
        let has_fields =
            is_object(mine) && base.is_none_or(Json::is_object) && !rules.schema.is_whole(path);
        let is_reencoded = || mine.zip(theirs).is_some_and(|(a, b)| yaml::is_reencoded(a, b));
        let picked = if base == mine || rules.is_followed(path) {
            [theirs; 3]
        } else if mine == theirs {
            self.findings.carries_edits = true;
            [theirs, base, mine]
        } else if base != theirs && is_reencoded() {
            self.findings.carries_edits = true;
            [mine, base, mine]
        } else if has_fields && is_object(theirs) {
            return self.fields(path, versions);
        } else if has_fields && base.is_some() && theirs.is_none() {
            self.findings.flags.is_dormant = true;
            [None, base, mine]
        } else if let Some(merged) = self.items(path, versions) {
            return merged;
        } else {
            return self.whole(path, versions);
        };
        picked.map(Option::<&Json>::cloned)
    }

    /// The editor's value stays, unless all that differs in it is a text that can be merged.
    pub fn whole(&mut self, path: &Path, versions: [Option<&Json>; 3]) -> Versions {
        if let [Some(base), Some(mine), Some(theirs)] = versions
            && base != theirs
            && let Some([result, operators]) = self.only_text(path, [base, mine, theirs])
        {
            return [result.clone(), operators, result].map(Some);
        }
        let [base, mine, theirs] = versions;
        self.findings.flags.has_moved |= base != theirs;
        [mine, theirs, mine].map(Option::<&Json>::cloned)
    }

    /// The result and the next base of a text, or of a part in which nothing but one text differs:
    /// an `env` entry, or a flag with its value.
    pub fn only_text(&mut self, path: &Path, versions: [&Json; 3]) -> Option<[Json; 2]> {
        let [base, mine, theirs] = versions;
        if theirs.is_string() {
            return texts::are_texts(&self.rules, path, Some(base), mine)
                .then(|| self.text(path, versions));
        }
        if let [Some(base), Some(mine), Some(words)] = versions.map(Json::items) {
            (base.len() == mine.len() && base.len() == words.len()).then_some(())?;
            let all = base.iter().zip(mine).zip(words).map(|((a, b), c)| [a, b, c]);
            let (at, texts) = only(all.enumerate().filter(|(_, [a, b, c])| a != b || a != c))?;
            return Some(self.only_text(path, texts)?.map(|text| {
                let mut words = words.to_vec();
                words.splice(at..=at, [text]);
                Json::list(words)
            }));
        }
        let all = names(versions.map(Some)).into_iter();
        let all = all.map(|name| (name, versions.map(|version| version.get(name))));
        let (name, [Some(base), Some(mine), Some(text)]) =
            only(all.filter(|(_, [a, b, c])| a != b || a != c))?
        else {
            return None;
        };
        Some(self.only_text(&path.child(name.clone()), [base, mine, text])?.map(|text| {
            let mut part = theirs.clone();
            part.set_field(name, Some(text));
            part
        }))
    }

    fn text(&mut self, path: &Path, versions: [&Json; 3]) -> [Json; 2] {
        let Ok(MergedText { text, operators, findings }) =
            texts::merge(&self.rules, path, versions)
        else {
            self.findings.flags.has_conflict = true;
            return [versions[1].clone(), versions[0].clone()];
        };
        self.findings.add(findings);
        [text, operators]
    }

    fn fields(&mut self, path: &Path, versions: [Option<&Json>; 3]) -> Versions {
        let mut merged = [versions[2]; 3].map(Option::<&Json>::cloned);
        for name in names(versions) {
            let fields @ [base, mine, _] = versions.map(|version| version?.get(name));
            if base != mine {
                let fields = self.merge(&path.child(name.clone()), fields);
                let objects = merged.iter_mut().flatten();
                objects.zip(fields).for_each(|(object, field)| object.set_field(name, field));
            }
        }
        merged
    }

    fn items(&mut self, path: &Path, [base, mine, theirs]: [Option<&Json>; 3]) -> Option<Versions> {
        let old = base.map_or(Some(&[][..]), lists::items_of)?;
        let (stored, sent) = (lists::items_of(mine?)?, lists::items_of(theirs?)?);
        let edits =
            ItemEdits::default().then(&self.rules, path, old, stored, &OperatorValue::default())?;
        let lists =
            Replay { base: Some(old), stored, theirs: sent, is_own: false, adds_last: false };
        let replayed = replay(&self.rules, path, &edits, &lists);
        let is_dormant = replayed.findings.flags.is_dormant;
        self.findings.add(replayed.findings);
        let [items, operators] = [replayed.items, replayed.operators].map(|items| {
            let mut list = theirs?.clone();
            list.set_items(items);
            Some(list)
        });
        Some(match is_dormant {
            true => [items, base.cloned(), mine.cloned()],
            false => [items.clone(), operators, items],
        })
    }
}

fn names(versions: [Option<&Json>; 3]) -> Set<&json::Substr> {
    versions.into_iter().flatten().flat_map(Json::fields).map(|(name, _)| name).collect()
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
