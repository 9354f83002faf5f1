//! Edits that the policy never saw, told from a base or from the owners of the fields.

use json::Json;
use merge::{Edit, Edits, Walker, path::Path};

use super::{Result, Side, edits_of};
use crate::{context::Context, ownership::Managers, write::metadata};

/// Who is behind a field manager.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writer {
    /// Somebody who changed the stored object.
    Person,
    /// A person who sent a whole manifest, and so also owns the defaults that were filled into it.
    Manifest,
    /// An operator, or the control plane.
    Program,
    /// It could be either.
    Unknown,
}

/// A change that no operator is known to have made.
pub struct HandEdit {
    /// Where it is.
    pub path: Path,
    /// What the object has.
    pub editors: Side,
    /// What was shipped.
    pub operators: Side,
    /// The field manager that wrote it. A removal has none.
    pub manager: Option<String>,
    /// Whether the object's record holds it already.
    pub is_recorded: bool,
    /// Whether its field manager is [`Writer::Unknown`].
    pub is_unplaced: bool,
}

/// Those of the differences from a base that are hand edits.
pub fn among(
    context: &Context,
    differences: &Edits,
    writer: &dyn Fn(&str) -> Writer,
) -> Result<Vec<HandEdit>> {
    let (recorded, managers) = (edits_in_effect(context)?, Managers::read(context));
    // The API server fills nothing into a ConfigMap or a Secret.
    let may_have_defaults = !context.profile.may_be_immutable;
    let mut shown = Walker::new(&context.rules, &context.stored);
    let mut found = Vec::new();
    for (path, edit) in differences.iter() {
        let value = shown.get(path);
        let extends = |shipped| value.as_ref().is_some_and(|value| fills_in(value, shipped));
        let may_be_default = may_have_defaults && edit.base.value().is_none_or(extends);
        let mut owners = managers.owners_of(path);
        // Who owns the parent of a field that is gone says nothing of who took it away.
        owners.retain(|(_, owns_value)| *owns_value || value.is_some());
        let owner_who_is = |wanted| {
            let mut names = owners.iter().map(|(owner, _)| owner.manager.to_string());
            names.find(|name| writer(name) == wanted)
        };

        let person = owner_who_is(Writer::Person)
            .or_else(|| owner_who_is(Writer::Manifest).filter(|_| !may_be_default));
        // Nobody owns a removal, nor what the API server fills into an apply.
        let is_unowned_edit = owners.is_empty() && !may_be_default && !is_as_created(context, path);
        let is_by_hand = person.is_some() || is_unowned_edit || recorded.any_overlaps(path);
        let stranger = owner_who_is(Writer::Unknown).filter(|_| !is_by_hand);
        if is_by_hand || stranger.is_some() {
            let [editors, operators] = Side::both(context, path, edit, value);
            found.push(HandEdit {
                path: path.clone(),
                editors,
                operators,
                manager: person.or(stranger),
                is_recorded: is_recorded(&recorded, path, edit),
                is_unplaced: !is_by_hand,
            });
        }
    }
    Ok(found)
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
        None if stored.is_object() && shipped.is_object() => shipped
            .fields()
            .all(|(name, value)| stored.get(name).is_some_and(|own| fills_in(own, value))),
        None => stored == shipped,
    }
}

/// A `spec` that never changed lacks only what the API server dropped, such as a misspelt field.
fn is_as_created(context: &Context, path: &Path) -> bool {
    path.first().is_some_and(|step| step == "spec")
        && metadata(&context.write.sent, "generation")
            .is_some_and(|generation| generation.text() == "1")
}

/// An edit of a text that already had an older one took that for the operator's, and does not keep it.
fn is_recorded(recorded: &Edits, path: &Path, edit: &Edit) -> bool {
    let has_other_base = |known: &Edit| {
        let bases = known.base.value().zip(edit.base.value());
        let is_text = |base: &Json| base.is_string() && merge::may_have_parts(base);
        !known.notes.is_flagged()
            && bases.is_some_and(|(known, base)| is_text(base) && known != base)
    };
    recorded.any_overlaps(path) && !recorded.get(path).is_some_and(has_other_base)
}

/// The fields that a person's field manager owns.
pub fn by_owner(context: &Context, writer: &dyn Fn(&str) -> Writer) -> Result<Vec<HandEdit>> {
    let Context { rules, stored, .. } = context;
    let (recorded, managers) = (edits_in_effect(context)?, Managers::read(context));
    let mut shown = Walker::new(rules, stored);
    let mut found = Vec::new();
    for path in context.field_changes(&Json::empty_object(), stored).paths() {
        let (value, parent) = (shown.get(path), shown.get(&path.parent()));
        let is_no_edit = rules.schema.is_no_edit(path, [None, value.as_ref()], parent.as_ref())
            || (rules.schema.is_normalised
                && value
                    .as_ref()
                    .is_some_and(|value| rules.schema.is_default(path, value, parent.as_ref())));
        if is_no_edit || rules.is_followed(path) || rules.is_pinned(path) {
            continue;
        }
        let owners = managers.owners_of(path);
        if let Some((person, _)) =
            owners.iter().find(|(owner, _)| writer(&owner.manager) == Writer::Person)
        {
            found.push(HandEdit {
                path: path.clone(),
                editors: Side::of(context, path, value),
                operators: Side::Unknown,
                manager: Some(person.manager.to_string()),
                is_recorded: recorded.any_overlaps(path),
                is_unplaced: false,
            });
        }
    }
    Ok(found)
}
