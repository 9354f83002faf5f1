//! What there is to tell an editor about her write.

use json::{Json, Set};
use merge::{
    Author, Base, Edit, Edits, Mine, Rules, Walker,
    formats::{Format, MAX_DEPTH, lines},
    path::{Path, Step},
    texts,
};

use crate::{
    context::{Context, Draft},
    decision::{End, Event, Kept, Notice},
    ownership::Managers,
};

/// Why each edit has ended that stood `before` the editor's changes, and not `after`.
pub fn ended_by_hand(before: &Edits, after: &Edits, changed: &[Path]) -> Vec<(Path, End)> {
    let is_gone = |path: &Path| match path.is_comment() {
        true => false,
        false => after.overlapping(path).all(|(other, _)| other.is_comment()),
    };
    let ended = before.iter().filter(|(path, edit)| is_gone(path) && !edit.notes.is_released);
    // An edit whose item has only got another name stands under that.
    let parents: Set<&[Step]> =
        changed.iter().map(|path| path.prefix(path.depth().saturating_sub(1))).collect();
    let around: Set<&[Step]> = changed.iter().flat_map(Path::prefixes).collect();
    let is_touched = |path: &Path| {
        around.contains(&**path) || path.prefixes().any(|prefix| parents.contains(prefix))
    };
    let end = |(path, edit): (&Path, &Edit)| {
        (path.clone(), if edit.notes.is_dormant { End::Superseded } else { End::ChangedBack })
    };
    ended.filter(|(path, edit)| edit.notes.is_dormant || is_touched(path)).map(end).collect()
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
        edit.notes.author.applied_as.as_deref() == Some(&context.write.writer.manager)
            && edit.notes.author.by == author.by
            && edit.base.lacked_depth().is_some()
            // An apply that lists nothing leaves no trace.
            && managers.leaves_out(path).unwrap_or(!is_change && context.write.commands().is_empty())
    };
    edits.iter().filter(is_left_out).map(|(path, _)| path.clone()).collect()
}

/// What the table of operators has to say at an object's first edit.
pub fn about_operator(context: &Context, before: &Edits) -> Option<Notice> {
    let operator = context.operator.filter(|_| before.is_empty())?;
    if operator.recreates && context.guard.restore.is_none() {
        return Some(Notice::Recreates(operator.name));
    }
    Some(Notice::Advice { operator: operator.name, text: operator.advice? })
}

/// What the edit at each of `paths` holds. A comment beside an edited value goes without saying.
pub fn recorded(context: &Context, draft: &Draft, paths: &Set<Path>) -> Vec<(Path, Event)> {
    let (mut document, mut events) = (Walker::new(&context.rules, &draft.document), Vec::new());
    for path in paths {
        let is_beside_edit = path.is_comment() && draft.edits.covering(&path.parent()).is_some();
        if let Some(edit) = draft.edits.get(path).filter(|_| !is_beside_edit) {
            let kept = kept_as(&document.rules_at(path), path, edit);
            events.push((path.clone(), Event::Recorded(kept)));
        }
    }
    events
}

fn kept_as(rules: &Rules, path: &Path, edit: &Edit) -> Kept {
    let mine = match &edit.mine {
        _ if rules.is_hotfix(path) && !edit.notes.is_lasting => return Kept::Hotfix,
        _ if edit.notes.is_rollback => return Kept::Rollback,
        Mine::Removed => return Kept::Removal,
        Mine::Value(mine) if !path.is_comment() && !path.is_order() => mine,
        _ => return Kept::Value,
    };
    let is_merged = merge::has_parts(rules, path, edit.base.value(), mine);
    if let Some(items) = mine.items() {
        let base = edit.base.value().and_then(Json::items).unwrap_or_default();
        let texts_of = |items: &[Json]| Set::from_iter(items.iter().map(Json::canonical));
        return match is_merged {
            false => Kept::WholeList,
            true if items.len() < base.len() && texts_of(items).is_subset(&texts_of(base)) => {
                Kept::Removal
            }
            true => Kept::Value,
        };
    }
    let Some(text) = mine.as_str() else { return Kept::Value };

    match &edit.base {
        Base::Value(_) if texts::open(rules, path, mine).is_some() && !is_merged => Kept::Value,
        Base::Value(base) if is_merged && lines::is_within_limits(&text) => {
            Kept::Lines(lines::changed_lines(&base.as_str().unwrap_or_default(), &text))
        }
        _ if rules.stated_format(path) == Some(Format::Whole) => Kept::Value,
        Base::Value(_) if is_merged || is_too_deep(&text) => Kept::WholePastLimits,
        Base::Value(_) if merge::may_have_parts(mine) => Kept::WholeText,
        Base::Unknown if merge::has_parts(rules, path, Some(mine), mine) => Kept::WholeForNow,
        // One line is a value like any other, and a text that the operator lacks hides nothing.
        _ => Kept::Value,
    }
}

fn is_too_deep(text: &str) -> bool {
    Json::parse_within(text.into(), MAX_DEPTH)
        .is_err_and(|error| error.fault == json::Fault::TooDeep)
}
