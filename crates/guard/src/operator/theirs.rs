//! What an operator's write says of its own wishes. The object that it sends is not that: an apply
//! and a patch are merged into the stored object first, so the editor's values show through.

use json::Json;
use merge::{Base, Edit, Edits, Rules, Walker, may_have_parts, path::Path, texts, value_at};

use crate::{
    context::Context,
    ownership::{self, Managers},
    write::{RECORD, annotation},
};

/// The operator's version: `sent`, with the base wherever the write does not speak of an edit.
/// The stored document does not show the `bypassed` edits.
pub fn of(
    context: &Context,
    managers: &Managers,
    edits: &Edits,
    base: &Json,
    sent: &Json,
    bypassed: &[Path],
) -> Json {
    let Context { rules, stored, write, .. } = context;
    if edits.is_empty() {
        return sent.clone();
    }
    if let Some(applied) = ownership::applied_version(managers, base, sent) {
        return applied;
    }
    let is_from_stored = !is_afresh(context);
    let passed_over = edits.clone().take_where(&mut |path, edit| match &edit.base {
        _ if context.annotation_at(path).is_some() => false,
        // Another controller's change to a list or a text is merged all the same.
        Base::Value(base) if may_have_parts(base) => false,
        Base::Value(_) => {
            let is_read_back = || value_at(rules, sent, path) == value_at(rules, stored, path);
            !speaks_of(context, managers, path, edit)
                || (is_from_stored
                    && bypassed.contains(path)
                    && !edit.notes.is_dormant
                    && is_read_back())
        }
        // A text that has the kept lines in it must not become their base.
        Base::Unknown => {
            let is_changed_text = |mine: &Json| {
                mine.is_string()
                    && may_have_parts(mine)
                    && value_at(rules, sent, path).as_ref() != Some(mine)
            };
            is_from_stored
                && !write.writer.ships_manifests()
                && edit.mine.value().is_some_and(is_changed_text)
        }
        Base::Absent { .. } => false,
    });
    let mut theirs = sent.clone();
    if !passed_over.is_empty() {
        theirs = texts::close(rules, &merge::undo(rules, sent, &passed_over, &Edits::default()));
    }
    if is_from_stored { without_leftovers(rules, edits, &theirs) } else { theirs }
}

/// A patch only adds. So it leaves the editor's port beside the one that she renumbered, and her
/// source of a volume beside the operator's.
fn without_leftovers(rules: &Rules, edits: &Edits, sent: &Json) -> Json {
    let mut tree = Walker::new(rules, sent);
    for (path, edit) in edits.iter() {
        let Some(mine) = edit.mine.value() else { continue };
        if rules.schema.is_key(path) && edit.base.value().is_some() {
            let ([.., name, key], list) = (&**path, path.parent().parent()) else { continue };
            let Some(mut items) = tree.get(&list).and_then(|list| Some(list.items()?.to_vec()))
            else {
                continue;
            };
            if items.iter().filter(|item| name.names(item)).count() == 2 {
                items.retain(|item| !name.names(item) || item.get(key.text()) != Some(mine));
                tree.set(&list, Some(Json::list(items)));
            }
        } else if rules.schema.is_whole(path)
            && let Some(mut item) = tree.get(path)
        {
            if item.fields().all(|(name, _)| mine.get(name).is_some()) {
                continue;
            }
            for (name, value) in mine.fields() {
                let is_hers = edit.base.value().is_none_or(|base| base.get(name).is_none());
                if is_hers && name != "name" && item.get(name) == Some(value) {
                    item.set_field(name, None);
                    tree.set(path, Some(item.clone()));
                }
            }
        }
    }
    tree.finish()
}

/// Whether the write tells what the operator wants at an edit. Where a field manager applies a
/// field, only its applies do: otherwise it and a controller would flip the base in turns.
pub fn speaks_of(context: &Context, managers: &Managers, path: &Path, edit: &Edit) -> bool {
    let is_addition = edit.base.lacked_depth().is_some();
    // Of several appliers, one that has nothing in that part does not speak of an addition to it.
    let applies_beside = || {
        edit.base.lacked_depth().is_some_and(|depth| {
            !managers.has_other_applier()
                || managers.leaves_out(&path.ancestor(depth.saturating_sub(1))) == Some(false)
        })
    };
    match managers.leaves_out(path) {
        // To leave out what it has applied so far is to drop it.
        Some(is_left_out) => !is_left_out || applies_beside() || managers.applied_before(path),
        None if is_afresh(context) => true,
        None if is_addition || edit.notes.is_shared => !managers.has_other_applier(),
        None => !managers.is_applied_by_another(path),
    }
}

/// Whether the write lacks the stored record, and so was not made from the stored object.
pub fn is_afresh(context: &Context) -> bool {
    annotation(&context.write.sent, RECORD).is_none()
}
