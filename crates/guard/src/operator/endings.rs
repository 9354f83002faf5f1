//! The ways in which an operator's write ends an edit, beside the hotfixes that the merge ends.

use json::Json;
use merge::{
    Edits, Finding, Mine, Versions, Walker,
    path::{Path, Step},
    texts, value_at,
};

use super::theirs;
use crate::{
    context::Context,
    decision::{Decision, End},
    ownership::Managers,
    record::Source,
    writers::tool_of,
};

/// The two keys of a Secret that are of use only together.
const TLS_KEYS: [&str; 2] = ["tls.crt", "tls.key"];

/// Ends the edits whose place the write takes. Returns whether there were any.
pub fn end_displaced(
    context: &Context,
    managers: &Managers,
    source: &Source,
    edits: &mut Edits,
    versions: &Versions<Json>,
    told: &mut Decision,
) -> bool {
    let answered = take_answered_annotations(context, managers, source, edits, &versions.mine);
    let outdated = take_half_of_key_pair(context, edits);
    told.tell_ended(&answered, End::Answered);
    told.tell_ended(&outdated, End::KeyPair);
    !(answered.is_empty() && outdated.is_empty())
}

/// The comment in `image: app:fix # until the next release` ends with its hotfix.
pub fn end_hotfix_comments(edits: &mut Edits, findings: &[(Path, Finding)]) {
    for (hotfix, _) in findings.iter().filter(|(_, finding)| *finding == Finding::Upgraded) {
        edits.take_below(&hotfix.child(Step::comment()));
    }
}

/// An annotation may be a request to a controller, which removes it once it has acted, or that
/// controller's state. Put back, it would ask again without end.
fn take_answered_annotations(
    context: &Context,
    managers: &Managers,
    source: &Source,
    edits: &mut Edits,
    mine: &Json,
) -> Edits {
    let Context { rules, stored, sent, write, .. } = context;
    let is_shipper = || {
        let shipper = source.shipper(context);
        write.writer.ships_manifests()
            || shipper.is_none_or(|shipper| shipper == tool_of(&write.writer.manager))
    };
    // One that the operator has shipped and dropped looks added from then on, and is no request.
    for (path, edit) in edits.iter_mut().filter(|(path, _)| context.annotation_at(path).is_some()) {
        edit.notes.is_lasting |= edit.base.value().is_some()
            && value_at(rules, sent, path).is_none()
            && edit.mine != Mine::Removed;
    }
    edits.take_where(&mut |path, edit| {
        if context.annotation_at(path).is_none() {
            return false;
        }
        let [stored, sent, mine] =
            [stored, sent, mine].map(|tree| value_at(rules, tree, path.prefix(3)));
        if sent == stored || sent == mine {
            return false;
        }
        let is_taken_off = sent.is_none()
            && edit.base.value().is_none()
            && !edit.notes.is_lasting
            && !managers.is_apply()
            && !write.changes_manifest();
        // A writer that replaces all annotations has not looked at this one.
        !theirs::is_afresh(context) && (is_taken_off || !is_shipper())
    })
}

/// A certificate that a person has extended does not go with the operator's next key.
fn take_half_of_key_pair(context: &Context, edits: &mut Edits) -> Edits {
    if !context.profile.is_secret {
        return Edits::default();
    }
    let [certificate, key] = TLS_KEYS.map(|key| Path::from_iter(["data", key]));
    let is_rotated = |path: &Path| {
        let [stored, sent] =
            [&context.stored, &context.sent].map(|tree| value_at(&context.rules, tree, path));
        edits.get(path).is_none() && stored != sent
    };
    let edited = match (is_rotated(&certificate), is_rotated(&key)) {
        (true, false) => key,
        (false, true) => certificate,
        _ => return Edits::default(),
    };
    edits.take_below(&edited)
}

/// All that `kubectl rollout undo` changed ends with the operator's next pod template, or new
/// arguments would arrive under the old image. Returns mine without those edits.
pub fn end_rollback(
    context: &Context,
    edits: &mut Edits,
    versions: &Versions<Json>,
    next_base: &Json,
    told: &mut Decision,
) -> Option<Json> {
    let rules = &context.rules;
    edits.iter().find(|(_, edit)| edit.notes.is_rollback)?;
    let template = Path::from_iter(["spec", "template"]);
    let [old, new] = [&versions.base, next_base].map(|base| value_at(rules, base, &template));
    if old.zip(new).is_some_and(|(old, new)| {
        merge::diff_at(rules, &template, Some(&old), &texts::close(rules, &new), &Edits::default())
            .is_empty()
    }) {
        return None;
    }
    let ended = edits.take_where(&mut |_, edit| edit.notes.is_rollback);
    told.tell_ended(&ended, End::RolledForward);
    Some(texts::close(rules, &merge::undo(rules, &versions.mine, &ended, edits)))
}

/// Where the write proves that an installer has come to ship the editor's value, she has moved it
/// into Git, and the next commit must arrive. Gives the next base that value, and returns the paths.
///
/// That it sends the value proves nothing: a patch does so, and so does a second pass of the policy.
pub fn take_shipped(
    context: &Context,
    managers: &Managers,
    edits: &Edits,
    findings: &[(Path, Finding)],
    versions: &Versions<Json>,
    next_base: &mut Json,
) -> Vec<Path> {
    let Context { rules, write, .. } = context;
    let mut carried =
        findings.iter().filter(|(_, finding)| *finding == Finding::Carried).peekable();
    if !write.writer.ships_manifests() || carried.peek().is_none() {
        return Vec::new();
    }
    let [mut old_manifest, mut manifest] = [write.stored.as_ref(), Some(&write.sent)]
        .map(|object| Some(Walker::new(rules, &context.manifest_in(object?)?)));
    let (mut theirs, mut base) =
        (Walker::new(rules, &versions.theirs), Walker::new(rules, next_base));

    let (mut shipped, mut unshipped) = (Edits::default(), Edits::default());
    let carried_edits: json::Map<_, _> =
        carried.flat_map(|(path, _)| edits.overlapping(path)).collect();
    for (path, edit) in carried_edits {
        let value = theirs.get(path);
        let is_in_manifest = manifest.as_mut().is_some_and(|manifest| {
            let was_there = old_manifest.as_mut().is_some_and(|old| old.get(path).is_some());
            let listed = manifest.get(path);
            (listed.is_some() || (was_there && edit.mine == Mine::Removed))
                && texts::is_same(&theirs.rules_at(path), path, listed.as_ref(), value.as_ref())
        });
        if is_in_manifest || (edit.base.lacked_depth().is_some() && managers.applies_anew(path)) {
            let part = path.ancestor(base.obstacle(path).unwrap_or(path.depth()));
            match theirs
                .position(&part)
                .zip(theirs.get(&part))
                .filter(|_| base.get(&part).is_none())
            {
                Some(item) => base.insert_items(&part, vec![item]),
                None => drop(base.set(&part, theirs.get(&part))),
            }
            shipped.insert(path.clone(), edit.clone());
        } else if edit.base.lacked_depth().is_some() {
            unshipped.insert(path.clone(), edit.clone());
        }
    }
    if !shipped.is_empty() {
        // A patch carries her other additions to the same part.
        *next_base = merge::undo(rules, &base.finish(), &unshipped, &shipped);
    }
    shipped.paths().cloned().collect()
}
