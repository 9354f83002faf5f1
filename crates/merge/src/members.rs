//! The fields of objects and the named items of lists under one form, for whatever walks them all.

use json::{Json, Map};

use crate::{
    edits::Edits,
    lists::{self, Identity, Names, Pairing},
    path::{Path, Step},
    rules::{Rules, Scope},
    walker::Walker,
};

/// One member, in two versions of its container.
pub(crate) struct Pair<'a> {
    pub step: Step,
    pub old: Option<&'a Json>,
    pub new: Option<&'a Json>,
}

#[derive(Default)]
pub(crate) struct Members<'a> {
    /// Those of the new version in its order, then those that only the old one has. An item that
    /// both spell alike is left out, since naming it costs more than all else.
    pub pairs: Vec<Pair<'a>>,
    /// The step for the order of a list, if items that both versions have are in another.
    pub order: Option<Step>,
    /// Whether the versions also differ in a way that no step names.
    pub has_nameless_change: bool,
}

impl Pair<'_> {
    /// Adding or removing an item is no change of those of its fields that are guarded.
    pub fn is_beyond(&self, scope: Scope) -> bool {
        self.step.is_item() && self.old.and(self.new).is_none() && scope != Scope::All
    }
}

/// The members of the object or list at `path`. Any other value has none.
pub fn members_of<'a>(
    rules: &Rules,
    edits: &Edits,
    path: &Path,
    value: &'a Json,
) -> Vec<(Step, &'a Json)> {
    let pairs = pair(rules, path, None, Some(value), edits).unwrap_or_default().pairs;
    pairs.into_iter().filter_map(|pair| Some((pair.step, pair.new?))).collect()
}

/// `None` unless what there is of both is objects, or lists of objects. An item keeps the name
/// that `edits` have for it, and gets none that would also fit an item of the operator's which they hide.
pub(crate) fn pair<'a>(
    rules: &Rules,
    path: &[Step],
    old: Option<&'a Json>,
    new: Option<&'a Json>,
    edits: &Edits,
) -> Option<Members<'a>> {
    if old.iter().chain(&new).all(|value| value.is_object()) {
        return Some(Members { pairs: fields(old, new), ..Members::default() });
    }
    let items = |list: Option<&'a Json>| list.map_or(Some(&[][..]), lists::items_of);
    let (old, new) = (Names::new(items(old)?), Names::new(items(new)?));
    old.items.iter().chain(new.items).find(|item| item.is_object())?;
    let identity = &Identity::of(rules, path);
    let (keys, pairing) =
        (Names::keys(identity, &[&old, &new]), Pairing::of(identity, old.items, new.items));
    let list = &Path::of(path);
    let (in_use, gone) = (edits.names_in(list), edits.hidden_items(list));
    let gone = &Names::new(&gone);
    let used = |names: &Names| -> Map<usize, &Step> {
        in_use.iter().filter_map(|name| Some((names.find(name).position()?, name))).collect()
    };
    let (used_in_old, used_in_new, origins) = (used(&old), used(&new), pairing.origins());

    let mut members = Members::default();
    let removed = (0..old.items.len()).filter(|&at| pairing.certain_partner(at).is_none());
    let present = origins.iter().enumerate().map(|(at, &origin)| (origin, Some(at)));
    for (was_at, is_at) in present.chain(removed.map(|at| (Some(at), None))) {
        let versions = &[(&old, was_at), (&new, is_at)];
        let [was, is] = versions.map(|(names, at)| names.items.get(at?));
        if was.zip(is).is_some_and(|(was, is)| was.is_spelled_like(is)) {
            continue;
        }
        let used = was_at
            .and_then(|at| used_in_old.get(&at))
            .or(is_at.and_then(|at| used_in_new.get(&at)));
        let step = match used {
            Some(&name) => Names::holds(name, versions).then(|| name.clone()),
            None => Names::choose(&keys, &[(&old, was_at), (&new, is_at), (gone, None)]),
        };
        members.has_nameless_change |= step.is_none() && was != is;
        members.pairs.extend(step.map(|step| Pair { step, old: was, new: is }));
    }
    if !lists::out_of_order(&origins).is_empty() {
        let key =
            keys.iter().find(|key| key.len() == 1 && old.are_told_by(key) && new.are_told_by(key));
        members.order = key.and_then(|key| key.first()).map(|field| Step::order_by(field));
        members.has_nameless_change |= members.order.is_none();
    }
    Some(members)
}

fn fields<'a>(old: Option<&'a Json>, new: Option<&'a Json>) -> Vec<Pair<'a>> {
    let pair = |name: &json::Substr, old, new| Pair { step: name.clone().into(), old, new };
    match old.zip(new) {
        Some((old, new)) => {
            new.paired_fields(old).map(|(name, new, old)| pair(name, old, new)).collect()
        }
        None => (old.or(new).into_iter().flat_map(Json::fields))
            .map(|(name, value)| pair(name, old.and(Some(value)), new.and(Some(value))))
            .collect(),
    }
}

/// `rest`, with all that is guarded taken from `source`.
pub fn guarded_part(rules: &Rules, source: &Json, rest: &Json) -> Json {
    take_guarded(rules, &mut Vec::new(), Some(source), Some(rest))
        .unwrap_or_else(Json::empty_object)
}

fn take_guarded(
    rules: &Rules,
    position: &mut Vec<Step>,
    source: Option<&Json>,
    rest: Option<&Json>,
) -> Option<Json> {
    let members = match (rules.scope)(position) {
        Scope::All => return source.cloned(),
        Scope::Nothing => None,
        Scope::Part => pair(rules, position, source, rest, &Edits::default()),
    };
    let Some(members) = members else { return rest.cloned() };
    let empty = Json::from_valid(if source.is_some_and(Json::is_list) { "[]" } else { "{}" });
    let mut result = Walker::new(rest.unwrap_or(&empty));
    for pair in members.pairs {
        position.push(pair.step.clone());
        if !pair.is_beyond((rules.scope)(position)) {
            let taken = take_guarded(rules, position, pair.old, pair.new);
            if taken.as_ref() != pair.new {
                result.set(&[pair.step], taken);
            }
        }
        position.pop();
    }
    (rest.is_some() || !result.is_empty(&[])).then(|| result.finish())
}
