//! The patch of Helm 3 and of a client-side apply: it sets what the stored object lacks of the new
//! manifest, and deletes what only the old manifest has. Kubernetes has it as a Go library alone.

use serde_json::{Map, Value, json};

use super::shape::Shape;

type Fields = Map<String, Value>;

/// The three versions of an object, or of one field of it. What a version lacks is null.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    /// The last manifest.
    pub old: &'a Value,
    /// The one to ship.
    pub new: &'a Value,
    /// What is stored.
    pub live: &'a Value,
}

impl<'a> Versions<'a> {
    fn field(self, name: &str) -> Self {
        let of = |version: &'a Value| version.get(name).unwrap_or(&Value::Null);
        Self { old: of(self.old), new: of(self.new), live: of(self.live) }
    }
}

/// A strategic merge patch, or a JSON merge patch where the shape is unknown.
pub fn three_way(versions: Versions, shape: Shape) -> Value {
    object_patch(versions, shape, false).into()
}

fn object_patch(versions: Versions, shape: Shape, retains_keys: bool) -> Fields {
    let Versions { old, new, live } = versions;
    let dropped = names(old).filter(|name| new.get(name).is_none());
    let mut patch = Fields::from_iter(dropped.map(|name| (name.clone(), Value::Null)));
    for name in names(new) {
        let (shape, field) = (shape.field(name), versions.field(name));
        if field.new.is_object() && field.live.is_object() {
            let inner = object_patch(field, shape, shape.retains_keys());
            if !inner.is_empty() {
                patch.insert(name.clone(), inner.into());
            }
        } else if field.new.is_array() && field.live.is_array() && shape.merges() {
            patch.extend(list_patch(name, field, shape));
        } else if field.new != field.live {
            patch.insert(name.clone(), field.new.clone());
        }
    }
    if retains_keys && (!patch.is_empty() || names(live).any(|name| new.get(name).is_none())) {
        let retained = names(new).filter(|name| !versions.field(name).new.is_null());
        patch.insert("$retainKeys".to_owned(), retained.cloned().collect());
    }
    patch
}

/// The fields that patch the list called `name`.
fn list_patch(name: &str, Versions { old, new, live }: Versions, shape: Shape) -> Fields {
    let key = shape.merge_key();
    let identity = |item: &Value| {
        key.as_deref().map_or_else(|| item.clone(), |key| json!({key: item.get(key)}))
    };
    let order_of = |list| Vec::from_iter(items(list).map(identity));
    let order = order_of(new);

    let mut changes = Vec::new();
    for (index, (item, id)) in items(new).zip(&order).enumerate() {
        // A port for TCP and one for UDP have one key, and pair up in their order.
        let twins_before = order.iter().take(index).filter(|other| *other == id).count();
        let partner_in =
            |list| items(list).filter(|other| identity(other) == *id).nth(twins_before);
        let Some(live) = partner_in(live) else {
            changes.push(item.clone());
            continue;
        };
        let versions = Versions { old: partner_in(old).unwrap_or(&Value::Null), new: item, live };
        let mut inner = object_patch(versions, shape.item(), shape.retains_keys());
        if !inner.is_empty() {
            inner.extend(id.as_object().cloned().unwrap_or_default());
            changes.push(inner.into());
        }
    }

    let mut patch = Fields::new();
    let mut dropped = order_of(old);
    dropped.retain(|id| !order.contains(id));
    if key.is_some() {
        for mut id in dropped {
            json_patch::merge(&mut id, &json!({"$patch": "delete"}));
            changes.push(id);
        }
    } else if !dropped.is_empty() {
        patch.insert(format!("$deleteFromPrimitiveList/{name}"), dropped.into());
    }
    if !changes.is_empty() {
        patch.insert(name.to_owned(), changes.into());
    }
    if !order.is_empty() && (!patch.is_empty() || order != order_of(live)) {
        patch.insert(format!("$setElementOrder/{name}"), order.into());
    }
    patch
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn names(object: &Value) -> impl Iterator<Item = &String> {
    object.as_object().into_iter().flat_map(Map::keys)
}

#[cfg(test)]
mod tests {
    use json::Json;

    use super::*;

    fn patch([old, new, live]: [Value; 3]) -> Value {
        let schemas = Json::from_valid(
            r##"{"Pod": {"properties": {
                "env": {"x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "name"},
                "finalizers": {"x-kubernetes-patch-strategy": "merge"},
                "strategy": {"x-kubernetes-patch-strategy": "retainKeys"}
            }}, "Root": {"allOf": [{"$ref": "#/components/schemas/Pod"}]}}"##,
        );
        let versions = Versions { old: &old, new: &new, live: &live };
        three_way(versions, Shape::new(schemas.get("Root").unwrap(), &schemas))
    }

    #[test]
    fn reverts_a_shipped_field_deletes_a_dropped_one_and_leaves_an_added_one() {
        let versions = [
            json!({"a": {"edited": 1, "dropped": 1, "same": 1}, "args": [1]}),
            json!({"a": {"edited": 1, "same": 1}, "args": [1]}),
            json!({"a": {"edited": 2, "dropped": 1, "same": 1, "added": 1}, "args": [1, 2]}),
        ];
        assert_eq!(patch(versions), json!({"a": {"edited": 1, "dropped": null}, "args": [1]}));
    }

    #[test]
    fn names_items_by_their_merge_key() {
        let env = |items: &[(&str, u8)]| json!({"env": Value::from_iter(items.iter().map(|(name, value)| json!({"name": name, "value": value})))});
        let live = env(&[("A", 1), ("B", 1), ("MINE", 1)]);
        let expected = json!({
            "env": [{"name": "C", "value": 1}, {"name": "A", "value": 2}, {"name": "B", "$patch": "delete"}],
            "$setElementOrder/env": [{"name": "C"}, {"name": "A"}],
        });
        assert_eq!(patch([env(&[("A", 1), ("B", 1)]), env(&[("C", 1), ("A", 2)]), live]), expected);
        assert_eq!(patch([(); 3].map(|()| env(&[("TWIN", 1), ("TWIN", 2)]))), json!({}));
    }

    #[test]
    fn gives_the_directives_for_plain_lists_and_for_fields_that_exclude_each_other() {
        let live =
            json!({"finalizers": ["a", "b"], "strategy": {"type": "Rolling", "rollingUpdate": {}}});
        let new = json!({"finalizers": ["b"], "strategy": {"type": "Recreate"}});
        let expected = json!({
            "$deleteFromPrimitiveList/finalizers": ["a"],
            "$setElementOrder/finalizers": ["b"],
            "strategy": {"type": "Recreate", "$retainKeys": ["type"]},
        });
        assert_eq!(patch([json!({"finalizers": ["a", "b"]}), new, live]), expected);
    }
}
