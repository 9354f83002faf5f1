//! The fields of objects and the named items of lists under one form, for whatever walks two versions.

use json::Json;

use crate::{
    edits::Edits,
    lists::{self, Identity, Namer, Pairing},
    path::{Path, Step},
    rules::{Rules, Scope},
    walker::Walker,
};

/// What it takes to pair one item and to name it, in wasm instructions.
pub(crate) const ITEM_COST: u64 = 25_000;

/// One member, in two versions of its container.
pub(crate) struct Pair<'a> {
    pub step: Step,
    pub old: Option<&'a Json>,
    pub new: Option<&'a Json>,
    /// The index of an item that only the old version has.
    pub position: Option<usize>,
}

/// The members in which two versions of a container may differ.
#[derive(Default)]
pub(crate) struct Members<'a> {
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

/// The members of the object or list at `path`, under the names that `edits` have for them.
pub fn members_of<'a>(
    rules: &Rules,
    edits: &Edits,
    path: &Path,
    value: &'a Json,
) -> Vec<(Step, &'a Json)> {
    let pairs = pair(rules, edits, path, None, Some(value)).unwrap_or_default().pairs;
    pairs.into_iter().filter_map(|pair| Some((pair.step, pair.new?))).collect()
}

/// `None` unless what there is of both versions is objects, or lists of objects.
pub(crate) fn pair<'a>(
    rules: &Rules,
    edits: &Edits,
    path: &Path,
    old: Option<&'a Json>,
    new: Option<&'a Json>,
) -> Option<Members<'a>> {
    if old.iter().chain(&new).all(|value| value.is_object()) {
        return Some(Members { pairs: pair_fields(old, new), ..Members::default() });
    }
    let items = |list: Option<&'a Json>| list.map_or(Some(&[][..]), lists::items_of);
    let (old, new) = (items(old)?, items(new)?);
    let has_objects = old.iter().chain(new).any(Json::is_object);
    has_objects.then(|| pair_items(rules, edits, path, old, new))
}

fn pair_fields<'a>(old: Option<&'a Json>, new: Option<&'a Json>) -> Vec<Pair<'a>> {
    let mut pairs = Vec::new();
    let mut add = |name: &json::Substr, old, new| {
        pairs.push(Pair { step: name.clone().into(), old, new, position: None });
    };
    match (old, new) {
        (Some(old), Some(new)) => {
            for (name, new, old) in new.paired_fields(old) {
                if !old.zip(new).is_some_and(|(old, new)| old.is_spelled_like(new)) {
                    add(name, old, new);
                }
            }
        }
        (Some(old), None) => old.fields().for_each(|(name, old)| add(name, Some(old), None)),
        (None, Some(new)) => new.fields().for_each(|(name, new)| add(name, None, Some(new))),
        (None, None) => {}
    }
    pairs
}

fn pair_items<'a>(
    rules: &Rules,
    edits: &Edits,
    path: &Path,
    old: &'a [Json],
    new: &'a [Json],
) -> Members<'a> {
    rules.meter.count(old.len() + new.len(), ITEM_COST);
    let identity = Identity::of(rules, path);
    let pairing = Pairing::of(&identity, old, new);
    let namer = Namer::new(&identity, old, new, edits.names_in(path));
    let origins = pairing.origins();
    let present = origins.iter().enumerate().map(|(at, &origin)| (origin, Some(at)));
    let removed = (0..old.len()).filter(|&at| pairing.certain_partner(at).is_none());

    let mut members = Members::default();
    for (was_at, is_at) in present.chain(removed.map(|at| (Some(at), None))) {
        let (was, is) = (was_at.and_then(|at| old.get(at)), is_at.and_then(|at| new.get(at)));
        if was == is {
            continue;
        }
        let position = was_at.filter(|_| is.is_none());
        match namer.name(was_at, is_at) {
            Some(step) => members.pairs.push(Pair { step, old: was, new: is, position }),
            None => members.has_nameless_change = true,
        }
    }
    if !lists::out_of_order(&origins).is_empty() {
        members.order = namer.order();
        members.has_nameless_change |= members.order.is_none();
    }
    members
}

/// `rest`, with all that is guarded taken from `source`.
pub fn guarded_part(rules: &Rules, source: &Json, rest: &Json) -> Json {
    take_guarded(rules, &Path::default(), Some(source), Some(rest))
        .unwrap_or_else(Json::empty_object)
}

/// [`guarded_part`] for the value at `path`.
pub(crate) fn take_guarded(
    rules: &Rules,
    path: &Path,
    source: Option<&Json>,
    rest: Option<&Json>,
) -> Option<Json> {
    let members = match (rules.scope)(path) {
        Scope::All => return source.cloned(),
        Scope::Nothing => None,
        Scope::Part => pair(rules, &Edits::default(), path, source, rest),
    };
    let Some(members) = members else { return rest.cloned() };
    let empty = Json::from_valid(if source.is_some_and(Json::is_list) { "[]" } else { "{}" });
    let mut result = Walker::new(rules, rest.unwrap_or(&empty));
    for pair in members.pairs {
        let member = path.child(pair.step.clone());
        if !pair.is_beyond((rules.scope)(&member)) {
            let taken = take_guarded(rules, &member, pair.old, pair.new);
            if taken.as_ref() != pair.new {
                result.set(&[pair.step], taken);
            }
        }
    }
    Some(result.finish()).filter(|result| rest.is_some() || *result != empty)
}
