//! `keep` adopts present values as edits, and `release` gives paths back to the operator.

use json::Json;

use crate::{
    adapt,
    diff::Diff,
    edit::kept_as,
    event::{End, Outcome, What},
    glob::Glob,
    lists::{self, ListEdit},
    members::members_of,
    overrides::{Author, OperatorValue, Override, Standing, Wanted},
    path::{self, Path, Pattern, Token},
    put_back::PutBack,
    reconcile::not_in_effect,
    rules::{Rules, Scope},
    walker::{Walker, value_at},
};

/// What a command's path names.
pub enum Target {
    Override,
    /// Something in a value that is kept whole at this path.
    PartOf(Path),
    /// Only values that no override holds.
    Value,
    Nothing,
}

pub fn target_of(rules: &Rules, outcome: &Outcome, pattern: &Pattern) -> Target {
    let mut paths = outcome.overrides.paths();
    if pattern.is_everything() || paths.clone().any(|path| pattern.covers(path.tokens())) {
        return Target::Override;
    }
    if !exists(rules, &mut Vec::new(), pattern.globs(), &outcome.document) {
        return Target::Nothing;
    }
    let holds_match = |path: &&Path| {
        let inside = pattern.globs().get(path.depth()..).unwrap_or_default();
        pattern.overlaps(path.tokens())
            && value_at(&outcome.document, path.tokens())
                .is_some_and(|value| exists(rules, &mut path.tokens().to_vec(), inside, &value))
    };
    paths.find(holds_match).cloned().map_or(Target::Value, Target::PartOf)
}

/// Ends the overrides that `release` covers and `keep` does not.
pub fn release(
    rules: &Rules,
    outcome: &mut Outcome,
    release: &[Pattern],
    keep: &[Pattern],
    is_frozen: bool,
) {
    let released = outcome.overrides.take_where(&mut |path, _| {
        path::any_covers(release, path.tokens()) && !path::any_covers(keep, path.tokens())
    });
    if released.is_empty() {
        return;
    }
    let mut put_back = PutBack::new(rules, &outcome.overrides, &outcome.document, 0);
    let mut ends = Vec::new();
    for (path, entry) in released {
        // The operator's value might have no place for a pin, and a pin must hold.
        let lacked = entry.operators.held().and_then(|held| held.lacked_depth());
        let part = path.ancestor(lacked.unwrap_or(path.depth()));
        let holds_pin = rules.policy.pins.iter().any(|pin| part.overlaps(&pin.path));
        // One field of the operator's might not go with what the conflict kept around it.
        let is_entangled =
            entry.standing == Standing::Conflict && rules.shape.format(path.tokens()).is_none();
        let may_put_back =
            entry.operators.observed().is_some() && !is_frozen && !holds_pin && !is_entangled;
        let is_back = may_put_back && put_back.undo(&path, &entry);
        ends.push((path, if is_back { End::PutBack } else { End::Released }));
    }
    outcome.document = put_back.finish();
    ends.into_iter().for_each(|(path, end)| outcome.note(path, What::Ended(end)));
}

/// Records the present values that `patterns` cover. Returns whether there were any.
pub fn keep(rules: &Rules, outcome: &mut Outcome, patterns: &[Pattern], author: &Author) -> bool {
    let is_named = |path: &[Token]| patterns.iter().any(|pattern| pattern.overlaps(path));
    let mut document = Walker::new(&outcome.document);
    let mut paths = not_in_effect(rules, &outcome.overrides, &outcome.document);
    paths.retain(|path| is_named(path.tokens()));
    for path in &paths {
        let value = document.get(path.tokens());
        if let Some(entry) = outcome.overrides.get_mut(path) {
            (entry.wanted, entry.author) = (adopted(rules, path, value.as_ref()), author.clone());
        }
    }

    let enters = &|path: &[Token]| {
        is_named(path) && !rules.is_followed(path) && !rules.is_until_upgrade(path)
    };
    let diff = Diff { rules, overrides: &outcome.overrides, enters };
    for path in diff.below(&Path::default(), Some(&Json::empty_object()), Some(&outcome.document)) {
        let Some(value) = document.get(path.tokens()).filter(|_| !rules.is_pinned(&path)) else {
            continue;
        };
        let naming = patterns.iter().filter(|pattern| pattern.covers(path.tokens()));
        let named_depth = naming.map(|pattern| pattern.globs().len()).min();
        // An object or a list that is empty because of kept removals must not take their place.
        let holds_edits = outcome.overrides.below(&path).any(|(below, _)| *below != path);
        if holds_edits || (named_depth.is_none() && value.fields().next().is_none()) {
            continue;
        }
        // What the command names is the editor's, though the operator may never have shipped it.
        let needs_owner = !rules.shape.carries_parents_over()
            || path.tokens().iter().any(|token| token.contains('='));
        let own = named_depth.filter(|_| needs_owner);
        paths.push(adopt(rules, outcome, path, &value, own, author));
    }

    json::sort_by(&mut paths, Path::cmp);
    paths.dedup();
    for path in &paths {
        if let Some(entry) = outcome.overrides.get(path) {
            outcome.note(path.clone(), What::Recorded(kept_as(rules, path, entry)));
        }
    }
    adapt::split_recorded(rules, outcome);
    !paths.is_empty()
}

/// Returns the path of the override that holds `value` now.
fn adopt(
    rules: &Rules,
    outcome: &mut Outcome,
    path: Path,
    value: &Json,
    own: Option<usize>,
    author: &Author,
) -> Path {
    let covering = outcome.overrides.covering(&path);
    let mut entry = match covering {
        Some((above, entry)) if *above == path => entry.clone(),
        Some((above, entry)) if !entry.wanted.is_any_object() => return above.clone(),
        _ => Override::new(
            adopted(rules, &path, Some(value)),
            OperatorValue::Unknown,
            author.clone(),
        ),
    };
    entry.own = entry.own.into_iter().chain(own).min();
    if let Wanted::Items(edit) = &entry.wanted {
        let items = lists::items_of(value).and_then(|items| edit.adopting(items));
        entry.wanted = items.map_or_else(|| Wanted::Value(value.clone()), Wanted::Items);
    }
    // A text is merged against the operator's, which must not have edits from before the record.
    if rules.shape.format(path.tokens()).is_some() && entry.operators.is_assumed() {
        entry.operators = OperatorValue::Unknown;
    }
    outcome.overrides.insert(path.clone(), entry);
    path
}

fn adopted(rules: &Rules, path: &Path, value: Option<&Json>) -> Wanted {
    if value.is_some() && rules.shape.is_kept_by_path(path.tokens()) {
        return Wanted::Stored;
    }
    let items =
        value.and_then(lists::items_of).and_then(|items| ListEdit::default().adopting(items));
    items.map_or_else(|| Wanted::exactly(value), Wanted::Items)
}

fn exists(rules: &Rules, position: &mut Vec<Token>, globs: &[Glob], value: &Json) -> bool {
    if rules.shape.scope(position) == Scope::Nothing {
        return false;
    }
    let Some((glob, rest)) = globs.split_first() else { return true };
    let members = match glob.as_str() {
        name if value.is_object() && !name.contains('*') => {
            Vec::from_iter(value.get(name).map(|member| (name.into(), member)))
        }
        _ => members_of(rules, position, value),
    };
    members.into_iter().filter(|(token, _)| glob.matches(token)).any(|(token, member)| {
        position.push(token);
        let exists = exists(rules, position, rest, member);
        position.pop();
        exists
    })
}
