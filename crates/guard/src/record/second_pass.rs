//! The API server may call the policy again with its own result, and may have a validating instance
//! behind it. Neither must take that result for a new write.

use json::{Cursor, Json};
use merge::{Base, Edit, Edits, Scope, Walker, path::Path};

use super::{Record, Source, digests::quick_digest};
use crate::{
    context::Context,
    decision::Decision,
    pins,
    write::{RECORD, annotation, body_of, metadata},
};

/// What a changed record names, so that another pass over this request knows the result for the
/// policy's own. The result's metadata is left out where it can be, since a label rule may add to it.
///
/// So is all that changes with each write. Where the API server drops what the policy has put in,
/// the next reconcile then gets the same seal, and is no write.
pub fn seal(context: &Context, document: &Json) -> Option<Json> {
    let stored = context.write.stored.as_ref();
    // A CREATE needs one only where it restores edits.
    if stored.is_none() && !(context.guard.restore.is_some() && context.is_operators()) {
        return None;
    }
    let guarded =
        merge::guarded_part(&context.freeze_rules, document, &Json::empty_object()).canonical();
    let record = stored.and_then(|stored| annotation(stored, RECORD)).map_or("", Cursor::text);
    let unsealed = record.rsplit_once(r#",\"replaces\":"#).map_or(record, |(rest, _)| rest);
    let mut texts = vec![unsealed, context.write.writer.user, &guarded];
    let content =
        stored.into_iter().flat_map(|stored| body_of(stored).chain(metadata(stored, "labels")));
    texts.extend(content.map(Cursor::text));
    Some(quick_digest(0, texts))
}

/// The edits of the write, if it is what an earlier pass of the policy made of this same request.
pub fn of_second_pass(context: &Context) -> Option<Edits> {
    let Context { write, rules, sent, .. } = context;
    let stored_text = write.stored.as_ref().and_then(|stored| annotation(stored, RECORD));
    // Without their values, two rotations of a Secret look alike, and get the same record.
    let may_be_unchanged = context.profile.is_secret && context.is_operators();
    let text = annotation(&write.sent, RECORD).filter(|text| {
        may_be_unchanged || stored_text.is_none_or(|stored| !stored.is_spelled_like(*text))
    })?;
    let claimed_seal = Json::parse(&text.as_str()?).ok()?.get("replaces")?.clone();
    if seal(context, sent)? != claimed_seal {
        return None;
    }
    // What the seal leaves out must hold as well.
    let record = Source::read(context, &write.sent, sent).record?;
    let mut unsealed = record.edits.clone();
    unsealed.take_where(&mut |path, _| (context.freeze_rules.scope)(path) != Scope::Nothing);
    let is_intact = write.commands().is_empty()
        && context.ends_frozen() == context.guard.freezes(&write.sent)
        && context.has_same_fields(&pins::applied(rules, sent), sent)
        && match context.is_operators() {
            true => context.not_in_effect(&unsealed, sent).is_empty(),
            false => could_be_hers(context, &record),
        };
    let mut edits = record.edits;
    edits.take_where(&mut |_, edit| edit.notes.is_released);
    is_intact.then_some(edits)
}

/// Anybody can work out a seal. So an editor's record counts only if she could have come by it with
/// edits and commands: it has no value that is not stored or shown, and no other person's name.
fn could_be_hers(context: &Context, record: &Record) -> bool {
    let Context { write, rules, stored, sent, .. } = context;
    let Some(source) = write.stored.as_ref().map(|object| Source::read(context, object, stored))
    else {
        return false;
    };
    let earlier = source.edits(context, &mut Decision::default());
    let mine = merge::lay(rules, stored, &earlier).document;
    let (mut base, mut stored) =
        (Walker::new(rules, &merge::base_of(rules, &mine, &earlier)), Walker::new(rules, stored));
    let laid = merge::lay(rules, sent, &record.edits);
    let unshown: json::Set<&Path> =
        laid.changed.iter().chain(laid.unplaced.iter().map(|(path, _)| path)).collect();

    let mut is_sound = |path: &Path, edit: &Edit| {
        let old = earlier.get(path);
        let is_by_her = edit.notes.author.by.as_deref().is_none_or(|by| by == write.writer.user);
        let has_old_author = || {
            earlier.notes_for(path).author.by == edit.notes.author.by && earlier.any_overlaps(path)
        };
        let has_old_base = old.is_some_and(|old| {
            old.base == edit.base && old.notes.is_claimed == edit.notes.is_claimed
        });
        let has_true_base = match &edit.base {
            Base::Value(_) if path.is_comment() || edit.notes.is_adopted => true,
            Base::Value(_) if edit.notes.is_claimed => is_by_her,
            Base::Value(value) => {
                let is_that = |known: Option<Json>| {
                    known.is_some_and(|known| merge::texts::close(rules, &known) == *value)
                };
                merge::marks::has_mark(value)
                    || is_that(base.get(path))
                    || is_that(stored.get(path))
            }
            _ => true,
        };
        (is_by_her || (has_old_author() && old.is_none_or(|old| old.mine == edit.mine)))
            && (has_old_base || has_true_base)
            && (!unshown.contains(path) || old.is_some_and(|old| old.mine == edit.mine))
            && (edit.notes.before.is_none()
                || old.is_some_and(|old| old.notes.before == edit.notes.before))
    };
    let was_dropped = |path| source.record.as_ref().is_some_and(|old| old.dropped.contains(path));
    record.dropped.iter().all(was_dropped)
        && record.edits.iter().all(|(path, edit)| is_sound(path, edit))
}
