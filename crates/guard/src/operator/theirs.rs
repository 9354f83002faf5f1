//! What an operator's write says of its own wishes. The object that it sends is not that: an apply
//! and a patch are merged into the stored object first, so the editor's values show through.

use json::Json;
use merge::{Base, Edit, Edits, path::Path, texts};

use crate::{
    context::Context,
    ownership::{self, Managers},
    write::{RECORD, annotation},
};

/// The operator's version: `sent`, with the base wherever the write does not speak of an edit.
pub fn of(context: &Context, managers: &Managers, edits: &Edits, base: &Json, sent: &Json) -> Json {
    let rules = &context.rules;
    if edits.is_empty() {
        return sent.clone();
    }
    if let Some(applied) = ownership::applied_version(managers, base, sent) {
        return applied;
    }
    // Another controller's change to a list or a text is merged all the same.
    let has_parts =
        |value: &Json| value.is_list() || value.as_str().is_some_and(|text| text.contains('\n'));
    let passed_over = edits.clone().take_where(&mut |path, edit| {
        !speaks_of(context, managers, path, edit)
            && matches!(&edit.base, Base::Value(base) if !has_parts(base))
            && context.annotation_at(path).is_none()
    });
    if passed_over.is_empty() {
        return sent.clone();
    }
    texts::close(rules, &merge::undo(rules, sent, &passed_over, &Edits::default()))
}

/// Whether the write tells what the operator wants at an edit. Where a field manager applies a
/// field, only its applies do: otherwise it and a controller would flip the base in turns.
pub fn speaks_of(context: &Context, managers: &Managers, path: &Path, edit: &Edit) -> bool {
    let is_addition = edit.base.lacked_depth().is_some();
    match managers.leaves_out(path) {
        Some(is_left_out) => !is_left_out || is_addition,
        None if is_afresh(context) => true,
        None if is_addition || edit.notes.is_shared => !managers.has_other_applier(),
        None => !managers.is_applied_by_another(path),
    }
}

/// Whether the write lacks the stored record, and so was not made from the stored object.
pub fn is_afresh(context: &Context) -> bool {
    annotation(&context.write.sent, RECORD).is_none()
}
