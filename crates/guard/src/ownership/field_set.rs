//! Sets of fields, in the form that `managedFields` gives them: `{"f:data": {"f:logger": {}}}`.
//!
//! `f:` names a field, `k:` an item by its keys, `v:` an item by its value, and `.` the parent
//! itself. A member without members of its own is owned whole.

use json::{Json, Substr};
use merge::path::{Path, Step};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldSet(Option<Json>);

/// A place in an object, to be found in sets.
pub struct Place<'a> {
    pub path: Path,
    /// An item of the list at `path`, where only that is meant.
    pub item: Option<Json>,
    /// The item at a depth of the path, for lists that the API server keys by other fields.
    pub item_at: &'a dyn Fn(&Path, usize) -> Option<Json>,
}

impl FieldSet {
    pub fn new(fields: Option<&Json>) -> Self {
        Self(fields.filter(|fields| fields.is_object() && !is_leaf(fields)).cloned())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn to_json(&self) -> Json {
        self.0.clone().unwrap_or_else(Json::empty_object)
    }

    /// The depth at which the set has `place`: its own, or that of a parent which is owned whole.
    pub fn depth_of(&self, place: &Place) -> Option<usize> {
        self.route(place, false).map(|route| route.len())
    }

    /// Removes and returns what the set has at `place`.
    pub fn take(&mut self, place: &Place) -> Self {
        self.route(place, false).map_or_else(Self::default, |route| self.take_route(&route))
    }

    /// [`FieldSet::take`], and a whole list where the item that is meant can no longer be told.
    pub fn take_widely(&mut self, place: &Place) -> Self {
        self.route(place, true).map_or_else(Self::default, |route| self.take_route(&route))
    }

    pub fn add(&mut self, other: &Self) {
        match (&mut self.0, &other.0) {
            (Some(ours), Some(theirs)) => add(ours, theirs),
            (ours @ None, theirs) => ours.clone_from(theirs),
            (Some(_), None) => {}
        }
    }

    pub fn without(&self, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Some(ours), Some(theirs)) => Self(without(ours, theirs)),
            _ => self.clone(),
        }
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }

    /// Without the items that `object` lacks.
    pub fn within(&self, object: &Json) -> Self {
        Self(self.0.as_ref().and_then(|fields| within(fields, object)))
    }

    /// The set with all of `part`, which is at `place`. `None` if that lies in something owned whole.
    pub fn with_part(&self, place: &Place, part: &Json) -> Option<Self> {
        let (mut path, mut members) = (place.path.clone(), members_of(part));
        loop {
            let parent = Place { path: path.parent(), item: None, item_at: place.item_at };
            let (mut fields, route) = (self.0.clone()?, self.route(&parent, false));
            let siblings = route.as_ref().and_then(|route| fields.at(route));
            let name = match path.last().filter(|_| !siblings.is_some_and(is_leaf))? {
                step if step.is_item() => {
                    members.set_at(&["."], Some(Json::empty_object()));
                    name_of_item(step, &(place.item_at)(&path, path.depth())?, siblings)?
                }
                step => format!("f:{}", step.text()),
            };
            if let Some(mut route) = route {
                route.push(name.as_str().into());
                fields.set(&route, Some(members));
                return Some(Self(Some(fields)));
            }
            let inner = std::mem::replace(&mut members, Json::empty_object());
            members.set_at(&[&name], Some(inner));
            path = parent.path;
        }
    }

    fn route(&self, place: &Place, is_wide: bool) -> Option<Vec<Substr>> {
        let (mut node, mut route) = (self.0.as_ref()?, Vec::with_capacity(place.path.depth() + 1));
        for (step, depth) in place.path.iter().zip(1..) {
            if is_leaf(node) {
                return Some(route);
            }
            let named = |wanted: &[&str]| node.fields().find(|(name, _)| is_made_of(name, wanted));
            let found = match step.keys().next() {
                None => named(&["f:", step.text()]),
                Some((field, key)) => {
                    named(&[r#"k:{""#, field, r#"":""#, key, r#""}"#]).or_else(|| {
                        // Where the set knows items by this very field, it has no other name for this one.
                        let keys = node.fields().find_map(|(name, _)| keys_in(name))?;
                        let is_sole_key = keys.fields().count() == 1
                            && keys.get_str(field).is_some()
                            && !key.contains(['"', '\\', '<', '>', '&']);
                        let item = (!is_sole_key).then(|| (place.item_at)(&place.path, depth))?;
                        node.fields().find(|(name, _)| match &item {
                            Some(item) => names_item(name, item),
                            None => keys_in(name).is_some_and(|keys| step.names(&keys)),
                        })
                    })
                }
            };
            let is_untold = || {
                let keys = node.fields().find_map(|(name, _)| keys_in(name));
                !keys.is_some_and(|keys| {
                    step.key_fields().iter().all(|field| keys.get(field).is_some())
                }) && (place.item_at)(&place.path, depth).is_none()
            };
            if found.is_none() && is_wide && step.is_item() && is_untold() {
                return Some(route);
            }
            let (name, member) = found?;
            route.push(name.clone());
            node = member;
        }
        if let Some(item) = place.item.as_ref().filter(|_| !is_leaf(node)) {
            route.push(node.fields().find(|(name, _)| names_item(name, item))?.0.clone());
        }
        Some(route)
    }

    fn take_route(&mut self, route: &[Substr]) -> Self {
        let Some(fields) = &mut self.0 else { return Self::default() };
        // A parent that was left without members, or with `.` alone, would read as owned whole.
        let has_others = |depth: &usize| {
            let parent = route.get(..*depth).and_then(|parent| fields.at(parent));
            let members = parent.into_iter().flat_map(Json::fields);
            members.filter(|(name, _)| *name != ".").nth(1).is_some()
        };
        let branch = (0..route.len()).rev().find(has_others).and_then(|depth| route.get(..=depth));
        let Some(branch) = branch else { return std::mem::take(self) };
        let mut taken = Json::empty_object();
        taken.set(branch, fields.at(branch).cloned());
        fields.set(branch, None);
        Self(Some(taken))
    }
}

fn is_leaf(node: &Json) -> bool {
    if node.is_edited() { node.is_empty_object() } else { node.cursor().members().next().is_none() }
}

fn is_made_of(name: &str, parts: &[&str]) -> bool {
    name.len() == parts.iter().map(|part| part.len()).sum::<usize>()
        && parts.iter().try_fold(name, |rest, part| rest.strip_prefix(part)).is_some()
}

fn keys_in(name: &str) -> Option<Json> {
    Json::parse(name.strip_prefix("k:").or(name.strip_prefix("v:"))?).ok()
}

fn names_item(name: &str, item: &Json) -> bool {
    match (name.get(..2), keys_in(name)) {
        (Some("k:"), Some(keys)) => keys.fields().all(|(field, key)| item.get(field) == Some(key)),
        (Some("v:"), Some(value)) => value == *item,
        _ => false,
    }
}

/// By the keys of its siblings, which the API server has chosen, or else by those of `step`.
fn name_of_item(step: &Step, item: &Json, siblings: Option<&Json>) -> Option<String> {
    let named = siblings.into_iter().flat_map(Json::fields).find_map(|(name, _)| keys_in(name));
    let fields = match &named {
        Some(keys) => keys.fields().map(|(field, _)| field.as_str()).collect(),
        None => step.key_fields(),
    };
    let mut keys = Json::empty_object();
    for field in fields {
        keys.set_at(&[field], Some(item.get(field)?.clone()));
    }
    Some(format!("k:{}", keys.text()))
}

fn members_of(value: &Json) -> Json {
    let mut members = Json::empty_object();
    for (name, field) in value.fields() {
        members.set_at(&[&format!("f:{name}")], Some(members_of(field)));
    }
    members
}

fn add(ours: &mut Json, theirs: &Json) {
    for (name, member) in theirs.fields() {
        let own = ours.get(name);
        let mut merged = own.unwrap_or(member).clone();
        if let Some(own) = own {
            if own.is_spelled_like(member) {
                continue;
            }
            // Beside members, the field itself is written as `.`.
            if is_leaf(own) != is_leaf(member) {
                merged.set_at(&["."], Some(Json::empty_object()));
            }
            add(&mut merged, member);
        }
        ours.set_field(name, Some(merged));
    }
}

fn without(ours: &Json, theirs: &Json) -> Option<Json> {
    if ours.is_spelled_like(theirs) {
        return None;
    }
    if is_leaf(ours) {
        return (!is_leaf(theirs) && theirs.get(".").is_none()).then(|| ours.clone());
    }
    let mut rest = ours.clone();
    for (name, member) in ours.fields() {
        let other = theirs.get(name).or(Some(theirs).filter(|_| name == "." && is_leaf(theirs)));
        if let Some(other) = other {
            rest.set_field(name, without(member, other));
        }
    }
    Some(rest).filter(|rest| !is_leaf(rest))
}

fn within(fields: &Json, value: &Json) -> Option<Json> {
    let (mut rest, items) = (fields.clone(), value.items().unwrap_or_default());
    for (name, member) in fields.fields().filter(|(_, member)| !is_leaf(member)) {
        let kept = match name.strip_prefix("f:") {
            Some(field) => value.get(field).map_or(Some(member.clone()), |it| within(member, it)),
            None => items.iter().find(|it| names_item(name, it)).and_then(|it| within(member, it)),
        };
        rest.set_field(name, kept);
    }
    Some(rest).filter(|rest| !is_leaf(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(text: &str) -> FieldSet {
        FieldSet::new(Some(&Json::from_valid(text.replace('\'', "\\\""))))
    }

    fn place(path: &str, item: Option<&Json>) -> Place<'static> {
        let item_at = &|_: &Path, _| Some(Json::from_valid(r#"{"name":"http","port":80}"#));
        Place { path: Path::parse(path).unwrap(), item: item.cloned(), item_at }
    }

    #[test]
    fn takes_a_field_and_the_parents_that_it_leaves_empty() {
        let whole = r#"{"f:a":{"f:b":{"f:c":{}}},"f:d":{}}"#;
        let mut fields = set(whole);
        let taken = fields.take(&place("a/b/c/inside", None));
        assert_eq!(
            (&fields, &taken),
            (&set(r#"{"f:d":{}}"#), &set(r#"{"f:a":{"f:b":{"f:c":{}}}}"#))
        );
        assert!(fields.take(&place("a", None)).is_empty());
        fields.add(&taken);
        assert_eq!(fields, set(whole));
        assert_eq!(fields.shared_with(&taken), taken);
    }

    #[test]
    fn takes_a_parent_along_with_its_last_member() {
        let mut fields = set(r#"{"f:a":{".":{},"f:b":{}},"f:d":{}}"#);
        assert_eq!(fields.take(&place("a/b", None)), set(r#"{"f:a":{".":{},"f:b":{}}}"#));
        assert_eq!(fields, set(r#"{"f:d":{}}"#));
    }

    #[test]
    fn adds_a_part_with_its_members_and_parents() {
        let fields = set(r#"{"f:p":{"k:{'port':81}":{}},"f:whole":{}}"#);
        let with = |path| {
            let added = fields.with_part(&place(path, None), &Json::from_valid(r#"{"x":[1]}"#));
            added.map(|it| it.without(&fields))
        };
        assert_eq!(with("a/b"), Some(set(r#"{"f:a":{"f:b":{"f:x":{}}}}"#)));
        assert_eq!(
            with("p/name=http"),
            Some(set(r#"{"f:p":{"k:{'port':80}":{".":{},"f:x":{}}}}"#))
        );
        assert_eq!(
            with("l/name=http"),
            Some(set(r#"{"f:l":{"k:{'name':'http'}":{".":{},"f:x":{}}}}"#))
        );
        assert_eq!(with("whole/a"), None);
    }

    #[test]
    fn finds_items_by_token_by_other_keys_and_by_value() {
        let fields = set(
            r#"{"f:l":{"k:{'name':'ab'}":{},"k:{'name':'a'}":{"f:x":{}}},"f:p":{"k:{'port':80}":{}},"f:s":{"v:'a'":{},"v:'b'":{}}}"#,
        );
        let b = Json::string("b");
        let taken = |path, item| fields.clone().take(&place(path, item));
        assert_eq!(taken("l/name=a/x", None), set(r#"{"f:l":{"k:{'name':'a'}":{"f:x":{}}}}"#));
        assert_eq!(taken("p/name=http", None), set(r#"{"f:p":{"k:{'port':80}":{}}}"#));
        assert_eq!(taken("s", Some(&b)), set(r#"{"f:s":{"v:'b'":{}}}"#));
        assert!(taken("l/name=c", None).is_empty());
    }
}
