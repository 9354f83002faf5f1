//! Sets of fields, in the form that `managedFields` gives them: `{"f:data": {"f:logger": {}}}`.
//!
//! `f:` names a field, `k:` an item by its keys, `v:` an item by its value, and `.` the parent
//! itself. A member without members of its own is owned whole.

use json::{Json, Map};
use merge::path::{Path, Step};

use super::indexed::Indexed;

/// Among this many items, looking at each name is cheaper than spelling out the one that is sought.
const FEW_ITEMS: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldSet(Option<Json>);

impl FieldSet {
    pub fn new(fields: Option<Json>) -> Self {
        Self(fields.filter(|fields| fields.is_object() && !is_leaf(fields)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn to_json(&self) -> Json {
        self.0.clone().unwrap_or_else(Json::empty_object)
    }

    /// How many fields it has outside the metadata and the status.
    pub fn content_size(&self) -> usize {
        let parts = self.0.iter().flat_map(Json::fields);
        let content = parts.filter(|(name, _)| !matches!(name.as_str(), "f:metadata" | "f:status"));
        content.map(|(_, part)| part.text().matches("{}").count()).sum()
    }

    pub fn has_annotation(&self, key: &str) -> bool {
        let route = ["f:metadata", "f:annotations", &["f:", key].concat()];
        self.0.as_ref().is_some_and(|fields| fields.at(&route).is_some())
    }

    /// The names that lead to `path` in the set, or to a parent that it has whole. `objects` tell the
    /// keys of an item that the path names by another field.
    pub fn route(&self, path: &Path, objects: &[Indexed]) -> Option<Vec<String>> {
        let (mut node, mut route) = (self.0.as_ref()?, Vec::new());
        for (step, depth) in path.iter().zip(1..) {
            let name = match step {
                _ if is_leaf(node) => break,
                Step::Field(field) => ["f:", field].concat(),
                Step::Item(_) => {
                    let items =
                        objects.iter().flat_map(|object| object.namesakes(path.prefix(depth)));
                    let mut items = items.peekable();
                    match items.peek() {
                        None => listed_name(node, step, None)?,
                        Some(_) => items.find_map(|item| listed_name(node, step, Some(item)))?,
                    }
                }
                // Whoever has a list says in which order its items go.
                Step::Order(_) | Step::Comment(_) => break,
            };
            node = node.get(&name)?;
            route.push(name);
        }
        Some(route)
    }

    /// Removes what the set has at `path`, and returns whether that was anything.
    pub fn remove(&mut self, path: &Path, object: &Indexed) -> bool {
        let Some((route, fields)) =
            self.route(path, std::slice::from_ref(object)).zip(self.0.as_mut())
        else {
            return false;
        };
        // A parent that was left without members, or with `.` alone, would read as owned whole.
        let has_others = |depth: &usize| {
            let parent = route.get(..*depth).and_then(|parent| fields.at(parent));
            let members = parent.into_iter().flat_map(Json::fields);
            members.filter(|(name, _)| *name != ".").nth(1).is_some()
        };
        match (0..route.len()).rev().find(has_others).and_then(|depth| route.get(..=depth)) {
            Some(branch) => fields.set_at(&Vec::from_iter(branch.iter().map(String::as_str)), None),
            None => self.0 = None,
        }
        true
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

    /// The fields in which two objects differ.
    pub fn where_differ(&self, a: &Json, b: &Json) -> Self {
        Self(self.0.as_ref().and_then(|fields| where_differ(fields, Some(a), Some(b))))
    }

    /// The part of the set that lies in the metadata, less the labels and the annotations for which
    /// `is_guarded` holds.
    pub fn unguarded_metadata(&self, is_guarded: &dyn Fn(&str) -> bool) -> Self {
        let Some(mut metadata) =
            self.0.as_ref().and_then(|fields| fields.get("f:metadata")).cloned()
        else {
            return Self::default();
        };
        let mut annotations = Json::empty_object();
        for (name, member) in metadata.get("f:annotations").into_iter().flat_map(Json::fields) {
            if name.as_str().strip_prefix("f:").is_some_and(|key| !is_guarded(key)) {
                annotations.set_field(name, Some(member.clone()));
            }
        }
        metadata.set_at(&["f:labels"], None);
        metadata.set_at(
            &["f:annotations"],
            Some(annotations).filter(|annotations| !is_leaf(annotations)),
        );
        let mut fields = Json::empty_object();
        fields.set_at(&["f:metadata"], Some(metadata).filter(|metadata| !is_leaf(metadata)));
        Self::new(Some(fields))
    }

    /// Adds all that `object` has at `path`, unless that lies in something that the set has whole.
    pub fn add_part(&mut self, path: &Path, object: &Indexed) -> Option<()> {
        let (mut node, mut value, mut route) = (self.0.as_ref(), object.at(&[])?, Vec::new());
        let mut added = Json::empty_object();
        for (step, depth) in path.iter().zip(1..) {
            if value.is_string() || node.is_some_and(|node| is_leaf(node) && value.is_list()) {
                return None;
            }
            value = object.at(path.prefix(depth))?;
            let name = match step {
                Step::Field(field) => format!("f:{field}"),
                _ => name_of_item(step, value, node)?,
            };
            node = node.and_then(|node| node.get(&name));
            route.push(name.into());
            if step.is_item() && node.is_none() {
                added.set(&[route.as_slice(), &[".".into()]].concat(), Some(Json::empty_object()));
            }
        }
        let mut members = members_of(value);
        if let Some(own) = added.at(&route).and_then(|part| part.get(".")) {
            members.set_at(&["."], Some(own.clone()));
        }
        added.set(&route, Some(members));
        self.add(&Self::new(Some(added)));
        Some(())
    }
}

pub fn is_leaf(node: &Json) -> bool {
    if node.is_edited() { node.is_empty_object() } else { node.cursor().members().next().is_none() }
}

/// The keys in the name of an item.
pub fn keys_in(name: &str) -> Option<Json> {
    Json::parse(name.strip_prefix("k:")?).ok()
}

/// A text that an item shares with the keys in its name, which has the fields of `model`.
pub fn key_text(item: &Json, model: &Json) -> String {
    model
        .fields()
        .map(|(field, _)| item.get(field).map(Json::canonical).unwrap_or_default() + " ")
        .collect()
}

/// The items of `list` by their [`key_text`].
pub fn by_key<'a>(list: Option<&'a Json>, model: &Json) -> Map<String, &'a Json> {
    let items = list.and_then(Json::items).unwrap_or_default();
    items.iter().map(|item| (key_text(item, model), item)).collect()
}

/// The name under which `list` has the item that `step` names, if it has that at all.
fn listed_name(list: &Json, step: &Step, item: Option<&Json>) -> Option<String> {
    // Only the spelling of a key with an escape in it is in doubt.
    let is_plain = |name: &String| name.is_ascii() && !name.contains(['\\', '<', '>', '&']);
    let is_long = list.fields().nth(FEW_ITEMS).is_some();
    let spelled = item.filter(|_| is_long).and_then(|item| name_of_item(step, item, Some(list)));
    if let Some(name) = spelled.filter(is_plain) {
        return list.get(&name).and(Some(name));
    }
    let (name, _) = list.fields().find(|(name, _)| names_item(name, step, item))?;
    Some(name.to_string())
}

/// Whether `name` is that of the item that `step` names, which is `item` if the object has it.
fn names_item(name: &str, step: &Step, item: Option<&Json>) -> bool {
    // Most names are plain, and tell without being parsed.
    if let [(field, key)] = Vec::from_iter(step.keys())[..]
        && let Some(rest) = name.strip_prefix("k:{\"").and_then(|rest| rest.strip_prefix(field))
        && let Some(own) = rest.strip_prefix("\":\"").and_then(|rest| rest.strip_suffix("\"}"))
        && !own.contains(['"', '\\'])
    {
        return own == key;
    }
    keys_in(name).is_some_and(|keys| match item {
        Some(item) => key_text(item, &keys) == key_text(&keys, &keys),
        None => step.names(&keys),
    })
}

fn where_differ(node: &Json, a: Option<&Json>, b: Option<&Json>) -> Option<Json> {
    if a == b {
        return None;
    }
    // An object that is owned without members is owned for being there.
    if is_leaf(node) {
        let are_objects = a.is_some_and(Json::is_object) && b.is_some_and(Json::is_object);
        return (!are_objects || a.is_some_and(|a| !a.is_empty_object())).then(|| node.clone());
    }
    let model =
        node.fields().find_map(|(name, _)| keys_in(name)).unwrap_or_else(Json::empty_object);
    let (items_a, items_b) = (by_key(a, &model), by_key(b, &model));
    let mut differing = Json::empty_object();
    for (name, member) in node.fields() {
        let part = if let Some(field) = name.as_str().strip_prefix("f:") {
            where_differ(member, a.and_then(|a| a.get(field)), b.and_then(|b| b.get(field)))
        } else if let Some(keys) = keys_in(name) {
            let key = key_text(&keys, &model);
            where_differ(member, items_a.get(&key).copied(), items_b.get(&key).copied())
        } else if let Some(value) =
            name.as_str().strip_prefix("v:").and_then(|value| Json::parse(value).ok())
        {
            let has = |list: Option<&Json>| {
                list.and_then(Json::items).is_some_and(|items| items.contains(&value))
            };
            (has(a) != has(b)).then(|| member.clone())
        } else {
            (a.is_some() != b.is_some()).then(|| member.clone())
        };
        differing.set_field(name, part);
    }
    Some(differing).filter(|differing| !is_leaf(differing))
}

/// By the keys of its siblings, which the API server has chosen, or else by those of `step`.
fn name_of_item(step: &Step, item: &Json, siblings: Option<&Json>) -> Option<String> {
    let named = siblings.into_iter().flat_map(Json::fields).find_map(|(name, _)| keys_in(name));
    let fields = match &named {
        Some(keys) => keys.fields().map(|(field, _)| field.as_str()).collect(),
        None => step.key_fields(),
    };
    let mut keys = Vec::new();
    for field in fields {
        keys.push([&json::quote(field), ":", &item.get(field)?.text()].concat());
    }
    Some(["k:{", &keys.join(","), "}"].concat())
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
        let Some(mut merged) = ours.get(name).cloned() else {
            ours.set_field(name, Some(member.clone()));
            continue;
        };
        if merged.is_spelled_like(member) {
            continue;
        }
        // Taken out first, or each change to a long list would copy all of it.
        ours.set_field(name, None);
        // Beside members, the field itself is written as `.`.
        if is_leaf(&merged) != is_leaf(member) {
            merged.set_at(&["."], Some(Json::empty_object()));
        }
        add(&mut merged, member);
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

#[cfg(test)]
mod tests {
    use super::*;

    fn set(text: &str) -> FieldSet {
        FieldSet::new(Some(Json::from_valid(text.replace('\'', "\\\""))))
    }

    fn object() -> Indexed {
        let port = r#"[{"name":"http","port":80}]"#;
        Indexed::new(&Json::from_valid(format!(
            r#"{{"a":{{"b":{{"x":[1]}}}},"p":{port},"l":{port},"whole":{port}}}"#
        )))
    }

    fn without_path(fields: &str, path: &str) -> FieldSet {
        let mut fields = set(fields);
        fields.remove(&Path::parse(path).unwrap(), &object());
        fields
    }

    #[test]
    fn removes_a_field_and_the_parents_that_it_leaves_empty() {
        let rest = set(r#"{"f:d":{}}"#);
        assert_eq!(without_path(r#"{"f:a":{"f:b":{"f:c":{}}},"f:d":{}}"#, "a/b/c/inside"), rest);
        assert_eq!(without_path(r#"{"f:a":{".":{},"f:b":{}},"f:d":{}}"#, "a/b"), rest);
        assert_eq!(without_path(r#"{"f:d":{}}"#, "a"), rest);
    }

    #[test]
    fn finds_an_item_by_other_keys_than_its_name_in_a_path() {
        let ports = r#"{"f:p":{"k:{'port':80}":{},"k:{'port':81}":{}}}"#;
        assert_eq!(without_path(ports, "p/name=http"), set(r#"{"f:p":{"k:{'port':81}":{}}}"#));
        assert_eq!(without_path(ports, "p/name=other"), set(ports));
    }

    #[test]
    fn adds_a_part_with_its_members_and_parents() {
        let fields = set(r#"{"f:p":{"k:{'port':81}":{}},"f:whole":{}}"#);
        let added = |path| {
            let mut more = fields.clone();
            more.add_part(&Path::parse(path).unwrap(), &object());
            more.without(&fields)
        };
        assert_eq!(added("a/b"), set(r#"{"f:a":{"f:b":{"f:x":{}}}}"#));
        assert_eq!(
            added("p/name=http"),
            set(r#"{"f:p":{"k:{'port':80}":{".":{},"f:name":{},"f:port":{}}}}"#)
        );
        assert_eq!(
            added("l/name=http/port"),
            set(r#"{"f:l":{"k:{'name':'http'}":{".":{},"f:port":{}}}}"#)
        );
        assert!(added("whole/name=http").is_empty());
    }
}
