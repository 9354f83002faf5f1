//! What an editor's write has done, derived from the edits before and after it.

use json::Json;
use merge::{
    Author, Change, Diff, Edit, Edits, Held, Rules, Scope, Walker,
    formats::{Format, lines},
    path::Path,
};

use crate::{
    context::{Context, Draft, Freeze},
    decision::{End, Event, Kept},
    ownership::{Listing, Managers},
    scope::{self, Reach},
};

pub struct Ending<'a> {
    pub before: &'a Edits,
    pub released: &'a Edits,
    /// The released edits that this write has undone.
    pub undone: &'a Edits,
    /// The paths that the editor changed by hand.
    pub changed: &'a [Path],
}

/// Why each edit that no longer stands has ended.
pub fn ended(context: &Context, draft: &Draft, ending: &Ending) -> Vec<(Path, End)> {
    let Ending { before, released, undone, changed } = ending;
    let is_gone = |path| !draft.edits.any_overlaps(path) && !released.any_overlaps(path);
    let [mut sent, mut result] = [&context.sent, &draft.document].map(Walker::new);
    let end = |(path, edit): (&Path, &Edit)| {
        let value = result.get(path);
        let is_operators =
            edit.operators.held.as_ref().is_some_and(|it| it.value() == value.as_ref());
        let has_changed = value != sent.get(path);
        let is_back = match edit.operators.certain() {
            Some(_) => is_operators || has_changed,
            None => is_operators && has_changed,
        };
        let is_changed_back =
            || edit.operators.value().is_some() && changed.iter().any(|it| it.overlaps(path));
        let end = match released.get(path) {
            None if edit.flags.is_dormant && !is_changed_back() => End::Superseded,
            None => End::ChangedBack,
            Some(_) if context.freeze == Freeze::Lasts => End::ReleasedUnderFreeze,
            Some(_) if is_back && undone.get(path).is_some() => End::PutBack,
            Some(_) if context.profile.is_irreversible(path) => End::Irreversible,
            Some(_) => End::Released,
        };
        (path.clone(), end)
    };
    before.iter().filter(|(path, _)| is_gone(*path)).chain(released.iter()).map(end).collect()
}

/// The additions that came in a manifest of this editor's, and that her present one lacks.
pub fn no_longer_applied(
    context: &Context,
    managers: &Managers,
    edits: &Edits,
    author: &Author,
    is_change: bool,
) -> Vec<Path> {
    let is_left_out = |(path, edit): &(&Path, &Edit)| {
        edit.author.applied_as.as_deref() == Some(context.write.writer.manager)
            && edit.author.by == author.by
            && edit.operators.lacked_depth().is_some()
            && match managers.listing(path) {
                Some(listing) => listing == Listing::Unlisted,
                // An apply that lists nothing leaves no trace.
                None => !is_change && context.write.commands().is_empty(),
            }
    };
    edits.iter().filter(is_left_out).map(|(path, _)| path.clone()).collect()
}

/// The editor's changes that `fields` could keep, and does not.
pub fn outside_fields(context: &Context, stored: &Json) -> Vec<Path> {
    let Context { guard, profile, rules, sent, .. } = context;
    let scope = &|path: &[_]| match (rules.scope)(path) {
        Scope::All => Scope::Nothing,
        _ => scope::of(guard, profile, Reach::Possible, path),
    };
    let [mut old, mut new] = [stored, sent].map(Walker::new);
    let mut paths = Diff::between(&Rules { scope, ..*rules }, stored, sent);
    paths.retain(|path| {
        let (values, parent) = ([old.get(path), new.get(path)], new.get(&path.parent()));
        !rules.is_pinned(path)
            && !rules.schema.is_no_edit(
                path,
                values.each_ref().map(Option::as_ref),
                parent.as_ref(),
            )
    });
    paths
}

pub fn recorded(rules: &Rules, path: &Path, edit: &Edit) -> Event {
    Event::Recorded(kept_as(rules, path, edit))
}

/// What an edit holds, for telling the editor.
fn kept_as(rules: &Rules, path: &Path, edit: &Edit) -> Kept {
    let value = match &edit.change {
        _ if rules.is_until_upgrade(path) => return Kept::Hotfix,
        Change::Removed => return Kept::Removal,
        Change::Items(items) if !items.wants_items() && !items.is_empty() => return Kept::Removal,
        Change::Items(_) | Change::Stored => return Kept::Value,
        Change::Value(value)
            if value.is_list()
                && !rules.is_one_change(path, edit.operators.value(), Some(value)) =>
        {
            return Kept::WholeList;
        }
        Change::Value(value) => value,
    };
    let format = rules.format_of_text(path);
    let Some(text) = value.as_str() else { return Kept::Value };
    let is_merged = merge::is_merged_as_text(rules, path, edit, value);
    match &edit.operators.held {
        _ if format == Format::Unopened && lines::is_within_limits(&text) => Kept::Unopened,
        _ if format == Format::Unopened => Kept::WholePastLimits,
        Some(Held::Value(base)) if is_merged && lines::is_within_limits(&text) => {
            Kept::Lines(lines::changed_lines(&base.as_str().unwrap_or_default(), &text))
        }
        _ if format.is_past_limits(value) => Kept::WholePastLimits,
        None if is_merged => Kept::WholeForNow,
        // One line is a value like any other, and a text that the operator lacks hides nothing.
        Some(Held::Absent { .. }) => Kept::Value,
        _ if format == Format::Unstated && text.trim_ascii().contains('\n') => Kept::WholeText,
        _ => Kept::Value,
    }
}
