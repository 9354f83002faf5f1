//! What an applier has applied. The API server has merged that into the stored object, so all that
//! nobody applies shows through, such as an editor's additions.

use json::{Json, Map, Set};
use merge::path::{Path, Step};

use super::{
    Managers,
    field_set::{by_key, is_leaf, key_text, keys_in},
};
use crate::profile::Profile;

/// What three sets of fields have at one place.
#[derive(Clone, Copy)]
struct Listed<'a> {
    /// The writer's, in this apply.
    now: Option<&'a Json>,
    /// The writer's, before it.
    before: Option<&'a Json>,
    /// All others', together.
    others: Option<&'a Json>,
}

/// What three documents have at one place.
#[derive(Clone, Copy)]
struct Values<'a> {
    base: Option<&'a Json>,
    stored: Option<&'a Json>,
    sent: Option<&'a Json>,
}

/// `sent`, with the base wherever an edit only shows through. `None` for a write that is no apply.
pub fn applied_version(managers: &Managers, base: &Json, sent: &Json) -> Option<Json> {
    let (applier, context) = (managers.applier()?, managers.context);
    let listing =
        |fields: &super::field_set::FieldSet| context.profile.layout.listing_of(&fields.to_json());
    let before =
        managers.before.iter().find(|old| old.is_like(applier)).map(|old| listing(&old.fields));
    let mut others = super::field_set::FieldSet::default();
    for entry in managers.sent.iter().filter(|entry| !entry.is_like(applier) && entry.may_ship()) {
        others.add(&entry.fields);
    }
    let listed = Listed {
        now: Some(&listing(&applier.fields)),
        before: before.as_ref(),
        others: Some(&listing(&others)),
    };
    let values = Values { base: Some(base), stored: Some(&context.stored), sent: Some(sent) };
    applied(context.profile, &Path::default(), listed, values)
}

fn applied(profile: &Profile, path: &Path, listed: Listed, values: Values) -> Option<Json> {
    let Values { base, stored, sent } = values;
    let is_unedited = match base.zip(stored) {
        Some((base, stored)) => base.is_spelled_like(stored),
        None => base.is_none() && stored.is_none(),
    };
    // In a repeat no edit shows through, and the lists of fields need no reading.
    if is_unedited || (sent.is_some() && sent == base) {
        return sent.cloned();
    }
    let has_members = |value: Option<&Json>| {
        value.is_some_and(|value| value.is_container() && !value.is_string())
    };
    match (listed.now, listed.before) {
        (None, None) if sent == stored || !has_members(base) || !has_members(sent) => {
            return base.cloned();
        }
        // The applier has dropped a probe, and only the field that the editor added has kept it there.
        (None, Some(_)) if listed.others.is_none() && profile.may_be_dropped(path) => return None,
        // No apply lists an item and lacks it. Flux's patch does, where the editor has renumbered a port.
        (Some(_), _) if sent.is_none() && path.last().is_some_and(Step::is_item) => {
            return base.cloned();
        }
        // The applier has replaced all of a selector, so nothing shows through.
        (Some(now), before) if is_leaf(now) && before.is_none_or(is_leaf) => {
            if sent != stored || profile.is_atomic(path) {
                return sent.cloned();
            }
        }
        // Flux's patch passes for an apply. Half of its variable and half of the editor's is neither's.
        (Some(now), Some(before))
            if profile.schema.is_whole(path) && sent == stored && now == before =>
        {
            return sent.cloned();
        }
        _ => {}
    }
    let Some(sent) = sent.filter(|_| has_members(sent)) else { return sent.cloned() };
    Some(match sent.items() {
        Some(items) => {
            applied_items(profile, path, listed, values, items).unwrap_or_else(|| sent.clone())
        }
        None => applied_fields(profile, path, listed, values, sent),
    })
}

fn applied_fields(
    profile: &Profile,
    path: &Path,
    listed: Listed,
    values: Values,
    sent: &Json,
) -> Json {
    let empty = Json::empty_object();
    let mut object = sent.clone();
    for (name, base, stored) in
        values.base.unwrap_or(&empty).paired_fields(values.stored.unwrap_or(&empty))
    {
        if base.zip(stored).is_some_and(|(base, stored)| base.is_spelled_like(stored)) {
            continue;
        }
        let member = ["f:", name].concat();
        let listed = listed.member(|node| node.get(&member));
        let values = Values { base, stored, sent: sent.get(name) };
        let field = applied(profile, &path.child(name.clone()), listed, values);
        if !field.as_ref().zip(values.sent).is_some_and(|(field, sent)| field.is_spelled_like(sent))
        {
            object.set_field(name, field);
        }
    }
    object
}

/// `None` for a list that is applied whole.
fn applied_items(
    profile: &Profile,
    path: &Path,
    listed: Listed,
    values: Values,
    sent: &[Json],
) -> Option<Json> {
    if listed.now.is_some_and(is_leaf) {
        return None;
    }
    let nodes = [listed.now, listed.before, listed.others];
    let model =
        &nodes.into_iter().flatten().flat_map(Json::fields).find_map(|(name, _)| keys_in(name))?;
    let [now, before, others] = nodes.map(|node| {
        let members = node.into_iter().flat_map(Json::fields);
        Map::from_iter(
            members.filter_map(|(name, member)| Some((key_text(&keys_in(name)?, model), member))),
        )
    });
    let (mut base, stored) = (by_key(values.base, model), by_key(values.stored, model));
    let path = &path.child(Step::any_item());
    let item = |key: &String, base: Option<&Json>, sent: Option<&Json>| {
        let [now, before, others] =
            [&now, &before, &others].map(|members| members.get(key).copied());
        applied(
            profile,
            path,
            Listed { now, before, others },
            Values { base, stored: stored.get(key).copied(), sent },
        )
    };

    let positions: Map<String, usize> = base.keys().cloned().zip(0..).collect();
    let mut items = Vec::new();
    for sent in sent {
        let key = key_text(sent, model);
        items.extend(item(&key, base.swap_remove(&key), Some(sent)));
    }
    // An item of another controller's, which the editor has removed, is still that controller's.
    // A port that both have renumbered is not such an item.
    let names: Set<String> =
        items.iter().filter_map(|item| item.get("name")).map(Json::canonical).collect();
    base.retain(|_, item| item.get("name").is_none_or(|name| !names.contains(&name.canonical())));
    for (key, position) in positions.iter().filter(|(key, _)| base.contains_key(*key)) {
        if let Some(silent) = item(key, base.get(key).copied(), None) {
            items.insert(items.len().min(*position), silent);
        }
    }
    let is_as_sent =
        items.len() == sent.len() && items.iter().zip(sent).all(|(a, b)| a.is_spelled_like(b));
    (!is_as_sent).then(|| Json::list(items))
}

impl<'a> Listed<'a> {
    fn member(self, find: impl Fn(&'a Json) -> Option<&'a Json>) -> Self {
        Self {
            now: self.now.and_then(&find),
            before: self.before.and_then(&find),
            others: self.others.and_then(&find),
        }
    }
}
