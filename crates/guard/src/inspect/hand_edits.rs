//! Edits that the policy never saw, told from a base or from the owners of the fields.

use json::Json;
use merge::{Edit, Edits, Walker, comments, path::Path};

use super::{Result, Side, edits_of};
use crate::{context::Context, ownership::Managers, saved, write::metadata};

/// Who is behind a field manager.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    Person,
    /// A person who sent a whole manifest, and so also owns the defaults that were filled into it.
    Manifest,
    Program,
}

pub struct HandEdit {
    pub path: Path,
    pub editors: Side,
    pub operators: Side,
    /// The field manager that wrote it. A removal has none.
    pub manager: Option<String>,
    /// Whether the object's record holds it already.
    pub is_recorded: bool,
}

pub struct HandEdits {
    pub found: Vec<HandEdit>,
    /// Those that are not recorded, as saved edits. A Secret has none.
    pub saved: Option<String>,
    /// The values of the base that a program has changed, each with its field manager.
    pub changed_by_programs: Vec<(Path, String)>,
}

pub fn against(
    context: &Context,
    base: &Json,
    writer: &dyn Fn(&str) -> Writer,
) -> Result<HandEdits> {
    let Context { rules, stored, .. } = context;
    let (recorded, owners) = (edits_in_effect(context)?, Managers::read(context));
    let mut edits = merge::diff(rules, base, stored, &Edits::default());
    comments::record(rules, base, stored, &mut edits);
    edits.take_where(&mut |path, _| rules.is_followed(path) || rules.is_pinned(path));
    // Nobody owns what the API server fills into an apply.
    let may_have_defaults = !context.profile.may_be_immutable;

    let (mut found, mut changed_by_programs) = (Vec::new(), Vec::new());
    let mut shown = Walker::new(rules, stored);
    let unrecorded = edits.take_where(&mut |path, edit| {
        let (value, shipped) = (shown.get(path), edit.base.value());
        let may_be_default = may_have_defaults
            && shipped.is_none_or(|it| value.as_ref().is_some_and(|value| fills_in(value, it)));
        let mut owners_here = owners.owners_of(path);
        // Who owns the parent of a field that is gone says nothing of who took it away.
        owners_here.retain(|(_, owns_value)| *owns_value || value.is_some());
        let owners_here = Vec::from_iter(owners_here.into_iter().map(|(owner, _)| owner));
        let person = owners_here.iter().find(|owner| match writer(&owner.manager) {
            Writer::Person => true,
            Writer::Manifest => !may_be_default,
            Writer::Program => false,
        });
        let is_by_hand = match owners_here.first() {
            _ if person.is_some() || recorded.any_overlaps(path) => true,
            Some(owner) => {
                let change = (path.clone(), owner.manager.to_owned());
                changed_by_programs
                    .extend((shipped.is_some() && !may_be_default).then_some(change));
                false
            }
            None => !may_be_default && !is_as_created(context, path),
        };
        let is_recorded = is_recorded(&recorded, path, edit);
        if is_by_hand {
            let [editors, operators] = Side::both(context, path, edit, value);
            let (path, manager) = (path.clone(), person.map(|it| it.manager.to_owned()));
            found.push(HandEdit { path, editors, operators, manager, is_recorded });
        }
        is_by_hand && !is_recorded
    });
    let saved =
        (!context.profile.is_secret).then(|| saved::text_of(context, &unrecorded).ok()).flatten();
    Ok(HandEdits { found, saved, changed_by_programs })
}

fn edits_in_effect(context: &Context) -> Result<Edits> {
    let mut edits = edits_of(context)?;
    let lost = context.not_in_effect(&edits, &context.stored);
    edits.take_where(&mut |path, _| lost.contains(path));
    Ok(edits)
}

/// Whether `stored` is `shipped` with more fields, as a StatefulSet's claim templates always are.
fn fills_in(stored: &Json, shipped: &Json) -> bool {
    match stored.items().zip(shipped.items()) {
        Some((stored, shipped)) => {
            stored.len() == shipped.len() && stored.iter().zip(shipped).all(|(a, b)| fills_in(a, b))
        }
        None if stored.is_object() && shipped.is_object() => {
            shipped.fields().all(|(name, it)| stored.get(name).is_some_and(|own| fills_in(own, it)))
        }
        None => stored == shipped,
    }
}

/// A `spec` that never changed lacks only what the API server dropped, such as a misspelt field.
fn is_as_created(context: &Context, path: &Path) -> bool {
    path.first().is_some_and(|it| it == "spec")
        && metadata(&context.write.sent, "generation").is_some_and(|it| it.text() == "1")
}

/// An edit of a text that already had an older one took that for the operator's, and does not keep it.
fn is_recorded(recorded: &Edits, path: &Path, edit: &Edit) -> bool {
    let has_other_base = |known: &Edit| {
        let bases = known.base.value().zip(edit.base.value());
        let is_text = |base: &Json| base.as_str().is_some_and(|it| it.trim().contains('\n'));
        !known.notes.is_flagged()
            && bases.is_some_and(|(known, base)| is_text(base) && known != base)
    };
    recorded.any_overlaps(path) && !recorded.get(path).is_some_and(has_other_base)
}

pub fn by_owner(context: &Context, writer: &dyn Fn(&str) -> Writer) -> Result<Vec<HandEdit>> {
    let Context { rules, stored, .. } = context;
    let (recorded, owners) = (edits_in_effect(context)?, Managers::read(context));
    let paths =
        Vec::from_iter(context.field_changes(&Json::empty_object(), stored).paths().cloned());
    let mut shown = Walker::new(rules, stored);
    let hand_edit = |path: Path| {
        let (value, parent) = (shown.get(&path), shown.get(&path.parent()));
        let is_no_edit = rules.schema.is_no_edit(&path, [None, value.as_ref()], parent.as_ref());
        let person = owners
            .owners_of(&path)
            .into_iter()
            .map(|(owner, _)| owner)
            .find(|it| writer(&it.manager) == Writer::Person)?;
        (!(is_no_edit || rules.is_followed(&path) || rules.is_pinned(&path))).then(|| HandEdit {
            editors: Side::of(context, &path, value),
            operators: Side::Unknown,
            manager: Some(person.manager.to_owned()),
            is_recorded: recorded.any_overlaps(&path),
            path,
        })
    };
    Ok(paths.into_iter().filter_map(hand_edit).collect())
}
