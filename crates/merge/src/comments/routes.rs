//! Leads from a comment's place in one version of a text to its path, and to its place in another.
//!
//! A *route* is the position of each member on the way from the root to a value.

use json::{Json, Map};

use crate::{
    edits::Edits,
    lists::{Identity, Pairing},
    members::{self, members_of},
    path::{Path, Step},
    rules::Rules,
    texts,
};

/// The routes of one text. Each collection is named, and paired, at most once.
pub struct Routes<'a> {
    rules: &'a Rules<'a>,
    text: &'a Path,
    /// The members of each collection, by its address.
    members: Map<usize, Vec<Member<'a>>>,
    /// For two collections, the position in the second of each member of the first.
    partners: Map<(usize, usize), Vec<Option<usize>>>,
}

#[derive(Clone)]
struct Member<'a> {
    /// An item may have no name.
    name: Option<Step>,
    value: &'a Json,
}

impl<'a> Routes<'a> {
    pub fn new(rules: &'a Rules, text: &'a Path) -> Self {
        Self { rules, text, members: Map::default(), partners: Map::default() }
    }

    /// The path for the comments of a value: its own, or that of the nearest parent that has one.
    pub fn path_of(&mut self, tree: &'a Json, route: &[usize]) -> Path {
        let (mut path, mut value) = (self.text.clone(), tree);
        for &position in route {
            let Some(Member { name: Some(name), value: member }) =
                self.member(&path, value, position)
            else {
                break;
            };
            // The path of a member that is a text is for the comments inside that.
            let is_blank = member.as_str().is_some_and(|text| text.trim().is_empty());
            if is_blank || member.is_string() && texts::open_any(self.rules, member).is_some() {
                break;
            }
            (path, value) = (path.child(name), member);
        }
        path.child(Step::comment())
    }

    /// The route in `tree` of the value whose comments have `path`.
    pub fn route_of(&self, tree: &Json, path: &Path) -> Option<Vec<usize>> {
        let (mut route, mut value) = (Vec::new(), tree);
        for step in path.parent().suffix(self.text.depth()) {
            let (position, member) = match value.items() {
                Some(items) => items.iter().enumerate().find(|(_, item)| step.names(item))?,
                None => (
                    value.fields().position(|(name, _)| name == step.text())?,
                    value.get(step.text())?,
                ),
            };
            self.rules.meter.count(position, members::ITEM_COST);
            route.push(position);
            value = member;
        }
        Some(route)
    }

    /// The route in `new` of the value that has `route` in `old`.
    pub fn follow(
        &mut self,
        mut old: &'a Json,
        mut new: &'a Json,
        route: &[usize],
    ) -> Option<Vec<usize>> {
        let (mut path, mut followed) = (self.text.clone(), Vec::new());
        for &position in route {
            let pair = || partners(self.rules, &path, old, new);
            let partners = self.partners.entry((address(old), address(new))).or_insert_with(pair);
            let partner = (*partners.get(position)?)?;
            let member = self.member(&path, old, position)?;
            (old, new) = (member.value, self.member(&path, new, partner)?.value);
            path = path.child(member.name.unwrap_or_else(Step::any_item));
            followed.push(partner);
        }
        Some(followed)
    }

    fn member(&mut self, path: &Path, parent: &'a Json, position: usize) -> Option<Member<'a>> {
        let list = || members(self.rules, path, parent);
        self.members.entry(address(parent)).or_insert_with(list).get(position).cloned()
    }
}

fn members<'a>(rules: &Rules, path: &Path, parent: &'a Json) -> Vec<Member<'a>> {
    let Some(items) = parent.items() else {
        return parent
            .fields()
            .map(|(name, value)| Member { name: Some(name.clone().into()), value })
            .collect();
    };
    let named = members_of(rules, &Edits::default(), path, parent);
    let names: Map<usize, Step> =
        named.into_iter().map(|(name, item)| (address(item), name)).collect();
    items.iter().map(|value| Member { name: names.get(&address(value)).cloned(), value }).collect()
}

fn partners(rules: &Rules, path: &Path, old: &Json, new: &Json) -> Vec<Option<usize>> {
    let Some((old, new)) = old.items().zip(new.items()) else {
        let positions: Map<_, _> = new.fields().map(|(name, _)| name.clone()).zip(0..).collect();
        return old.fields().map(|(name, _)| positions.get(name).copied()).collect();
    };
    let is_unmoved = |position| old.get(position) == new.get(position);
    if (0..old.len()).all(is_unmoved) || rules.meter.has_run_out() {
        return (0..old.len())
            .map(|position| Some(position).filter(|&at| is_unmoved(at)))
            .collect();
    }
    rules.meter.count(old.len() + new.len(), members::ITEM_COST);
    let identity = Identity::of(rules, path);
    let pairing = Pairing::of(&identity, old, new);
    let partner = |position| {
        pairing.certain_partner(position).or(Some(position).filter(|&at| is_unmoved(at)))
    };
    (0..old.len()).map(partner).collect()
}

/// Tells the values of a tree apart, for each is a slice of the tree's own text.
fn address(value: &Json) -> usize {
    value.cursor().text().as_ptr().addr()
}
