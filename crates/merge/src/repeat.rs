//! Recognising an operator's write that brings nothing new, without merging it.
//!
//! Nearly every write is one. This looks at the overrides' own paths and compares all else as text,
//! so it misses some repeats, and [`crate::reconcile`] then comes to the same result.

use json::{Cursor, Cut, Json};

use crate::{
    lists::keyed,
    overrides::{Held, Override, Overrides, Standing, Wanted},
    path::{Path, Token},
    rules::Rules,
};

/// Each override is searched for from the root, which pays only while there are few.
const MAX_OVERRIDES: usize = 32;

/// One of the two documents, and the parts of it that need not be the same in the other.
pub struct Side<'a> {
    pub root: Cursor<'a>,
    pub cuts: Vec<Cut<'a>>,
}

/// The paths at which `sent` lacks an edit, if merging it would give `stored` and change no
/// override. `is_silent` tells where the writer is known to have left the stored value alone.
pub fn repeated<'a, 'o>(
    rules: &Rules,
    overrides: &'o Overrides,
    [mut stored, mut sent]: [Side<'a>; 2],
    is_silent: &dyn Fn(&Path) -> bool,
) -> Option<Vec<&'o Path>> {
    let mut lacking = Vec::new();
    let is_simple = rules.policy.pins.is_empty() && overrides.iter().nth(MAX_OVERRIDES).is_none();
    is_simple.then_some(())?;
    for (path, entry) in overrides.iter() {
        let is_followed = rules.policy.follow.iter().any(|pattern| pattern.overlaps(path.tokens()));
        (entry.standing == Standing::InEffect && !is_followed).then_some(())?;
        let (ours, theirs) = (find(stored.root, path)?, find(sent.root, path)?);
        let [our_value, their_value] = [ours, theirs].map(|value| value.map(Cursor::to_json));
        gives(entry, their_value.as_ref(), our_value.as_ref()).then_some(())?;
        if our_value == their_value {
            let is_settled = entry.operators.held().is_none() || entry.operators.is_carried();
            (is_settled || is_silent(path)).then_some(())?;
            continue;
        }
        let shown = their_value.map_or(Held::Absent { depth: path.depth() }, Held::Value);
        let is_known = !entry.operators.is_assumed();
        (is_known && entry.operators.held() == Some(&shown)).then_some(())?;
        let cut = if ours.and(theirs).is_some() { Cut::Value } else { Cut::Member };
        stored.cuts.extend(ours.map(cut));
        sent.cuts.extend(theirs.map(cut));
        lacking.push(path);
    }
    let [stored, sent] = [stored, sent].map(|side| side.root.text_without(&side.cuts));
    json::same_text(&stored, &sent).then_some(lacking)
}

/// Whether laying the override over the operator's value gives the stored one.
fn gives(entry: &Override, theirs: Option<&Json>, stored: Option<&Json>) -> bool {
    match &entry.wanted {
        Wanted::Removed => stored.is_none(),
        Wanted::Stored => stored.is_some(),
        Wanted::Value(value) => stored == Some(value) && !entry.wanted.is_any_object(),
        Wanted::Items(edit) => (theirs.and_then(Json::items).zip(stored.and_then(Json::items)))
            .is_some_and(|(theirs, stored)| edit.apply(theirs, stored) == stored),
    }
}

/// The outer `None` is a parent that is missing.
fn find<'a>(root: Cursor<'a>, path: &Path) -> Option<Option<Cursor<'a>>> {
    let (last, parents) = path.tokens().split_last()?;
    let parent = parents.iter().try_fold(root, member)?;
    (parent.is_object() || parent.is_list()).then(|| member(parent, last))
}

fn member<'a>(parent: Cursor<'a>, token: &Token) -> Option<Cursor<'a>> {
    if !parent.is_list() {
        return parent.get(token);
    }
    parent.members().find(|item| keyed::is_named(&item.to_json(), token))
}
