//! An editor changes an edit whose base is not known for certain. Changing it back must not end it,
//! or the operator's next write would undo her change.

use json::{Json, Set};
use merge::{Base, Edit, Edits, Mine, Notes, Walker, lists::arguments, path::Path};

use crate::{
    context::{Context, Freeze},
    record::digest_of,
    writers::is_installer,
};

/// Of a value that is too large for it, the record has a digest. That shows when she changes back.
pub fn recognise_large_bases(
    context: &Context,
    edits: &mut Edits,
    is_changed: &dyn Fn(&Path) -> bool,
) {
    let mut sent = Walker::new(&context.rules, &context.sent);
    for (path, edit) in
        edits.iter_mut().filter(|(path, edit)| edit.base == Base::Unknown && is_changed(path))
    {
        if let Some((value, digest)) = sent.get(path).zip(edit.notes.held_back.as_ref())
            && digest_of([&value]) == *digest
        {
            (edit.base, edit.notes.held_back) = (Base::Value(value), None);
        }
    }
}

/// Returns the changed edits whose base is in doubt. Changing one back is a new edit, so it is taken
/// out of `edits`, and the stored value stands in for its base.
pub fn take_doubted(
    context: &Context,
    edits: &mut Edits,
    is_changed: &dyn Fn(&Path) -> bool,
) -> Edits {
    let mut sent = Walker::new(&context.rules, &context.sent);
    let schema = context.rules.schema;
    // Only the base tells what a removal takes away.
    let mut removes_from = |path: &Path, base: &Json| match sent.get(path) {
        None => true,
        Some(_) if schema.is_whole(path) => false,
        Some(part) => base.fields().any(|(name, old)| {
            let is_default = |new| schema.is_default(&path.child(name.clone()), new, Some(&part));
            part.get(name).is_none_or(|new| new != old && is_default(new))
        }),
    };
    // The first entry of a `nodeSelector` brings its map along, and is a field like any other.
    let is_field_of_its_own = |path: &Path, own: usize| {
        own == path.depth() || schema.vanishes_when_empty(path.prefix(own), &Json::empty_object())
    };
    let mut stored = Walker::new(&context.rules, &context.stored);
    let mut has_parts = |path: &Path, mine: &Mine| match mine {
        Mine::Stored => stored.get(path).is_some_and(|value| merge::may_have_parts(&value)),
        mine => mine.value().is_some_and(merge::may_have_parts),
    };
    let doubted = edits.clone().take_where(&mut |path, edit| {
        is_changed(path)
            && (context.freeze != Freeze::None
                || !edit.is_certain()
                || edit.notes.has_conflict
                || edit.notes.held_back.is_some())
            && !has_parts(path, &edit.mine)
            && edit.notes.own.is_none_or(|own| is_field_of_its_own(path, own))
    });
    edits.take_where(&mut |path, edit| {
        doubted.get(path).is_some()
            && !edit.base.value().is_some_and(|base| removes_from(path, base))
    });
    doubted
}

/// The notes of an edit that the editor has just made or changed: its doubts stay, and its flags go.
pub fn remade_notes(
    context: &Context,
    path: &Path,
    edit: &Edit,
    earlier: &Edits,
    doubted: &Edits,
) -> Notes {
    let writer = &context.write.writer;
    let old = match earlier.any_overlaps(path) {
        true => edit.notes.clone(),
        false => doubted.get(path).map(|old| old.notes.clone()).unwrap_or_default(),
    };
    let added = edit.base.lacked_depth().filter(|_| edit.notes.own.is_some());
    let own = added.into_iter().chain(old.own).min();
    let Notes { is_assumed, is_carried, is_claimed, is_adopted, is_lasting, is_shared, .. } = old;
    let mut notes = Notes {
        own,
        is_assumed,
        is_carried,
        is_claimed,
        is_adopted,
        is_lasting,
        is_shared,
        ..Notes::default()
    };
    notes.is_assumed |= context.freeze != Freeze::None && !earlier.any_overlaps(path);
    notes.is_rollback =
        writer.may_roll_back() && path.starts_with(&Path::from_iter(["spec", "template"]));
    // Where `editors` lists whoever runs Helm, a release must not undo her upgrade.
    if is_installer(&writer.manager) {
        (notes.may_be_upgrade, notes.is_assumed) = (true, true);
    }
    if doubted.any_overlaps(path) {
        (notes.is_assumed, notes.is_carried) = (true, false);
    }
    notes
}

/// The operator has sent back the editor's added items, and may ship them by now. So where she takes
/// one out again, that is a removal.
pub fn note_what_may_be_shipped(context: &Context, edits: &Edits, base: &mut Walker) {
    let mut sent = Walker::new(&context.rules, &context.sent);
    for (path, edit) in
        edits.iter().filter(|(_, edit)| edit.notes.is_carried || edit.notes.is_adopted)
    {
        let (Some(mine), Some(mut list)) =
            (edit.mine.value().and_then(Json::items), base.get(path))
        else {
            continue;
        };
        let kept = sent.get(path);
        let present =
            || list.items().into_iter().chain(kept.as_ref().and_then(Json::items)).flatten();
        // A flag that she has only given another value is not taken out.
        let name_of = |item: &Json| {
            let flag = item.is_string().then(|| arguments::name_of(item)).flatten();
            flag.unwrap_or_else(|| item.canonical())
        };
        let present: Set<String> = present().map(name_of).collect();
        let taken_out: Vec<Json> =
            mine.iter().filter(|item| !present.contains(&name_of(item))).cloned().collect();
        if !taken_out.is_empty()
            && (edit.notes.is_adopted || !taken_out.iter().any(Json::is_object))
        {
            list.set_items([list.items().unwrap_or_default(), &taken_out].concat());
            base.set(path, Some(list));
        }
    }
}

/// A mount that she adds counts as the one of that volume which she removed earlier, moved. The
/// operator may drop that one too, or have done so unseen, and hers must stay without it.
pub fn own_what_replaces_a_removal(
    earlier: &Edits,
    edits: &mut Edits,
    is_changed: &dyn Fn(&Path) -> bool,
) {
    for (item, old) in earlier.iter() {
        if old.mine == Mine::Removed && !is_changed(item) && edits.get(item).is_none() {
            edits.change_overlapping(&item.parent(), &mut |path, edit| {
                if path.depth() > item.depth() && earlier.get(path).is_none() {
                    edit.notes.own.get_or_insert(item.depth());
                }
            });
        }
    }
}
