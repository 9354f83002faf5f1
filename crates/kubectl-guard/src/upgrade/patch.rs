//! The patch of Helm 3 and of a client-side apply: it sets what the stored object lacks of the new
//! manifest, and deletes what only the old manifest has. Kubernetes has it as a Go library alone.

use serde_json::{Map, Value, json};

use super::shape::Shape;

type Fields = Map<String, Value>;

/// The old manifest, the new one, and the stored object.
type Versions<'a> = [&'a Value; 3];

pub fn three_way(versions: Versions, shape: Shape) -> Value {
    object_patch(versions, shape, false).into()
}

fn object_patch(versions @ [old, new, live]: Versions, shape: Shape, retains_keys: bool) -> Fields {
    let dropped = names(old).filter(|name| new.get(name).is_none());
    let mut patch = Fields::from_iter(dropped.map(|name| (name.clone(), Value::Null)));
    for name in names(new) {
        let (shape, values) =
            (shape.field(name), versions.map(|it| it.get(name).unwrap_or(&Value::Null)));
        match values {
            [_, Value::Object(_), Value::Object(_)] => {
                let inner = object_patch(values, shape, shape.retains_keys());
                patch.extend((!inner.is_empty()).then(|| (name.clone(), inner.into())));
            }
            [_, Value::Array(_), Value::Array(_)] if shape.merges() => {
                patch.extend(list_patch(name, values, shape));
            }
            [_, new, live] if new != live => _ = patch.insert(name.clone(), new.clone()),
            _ => {}
        }
    }
    if retains_keys && (!patch.is_empty() || names(live).any(|name| new.get(name).is_none())) {
        let retained = names(new).filter(|name| new.get(name).is_some_and(|it| !it.is_null()));
        patch.insert("$retainKeys".to_owned(), retained.cloned().collect());
    }
    patch
}

/// The fields that patch the list called `name`.
fn list_patch(name: &str, versions: Versions, shape: Shape) -> Fields {
    let [old, new, live] = versions.map(|it| it.as_array().map_or(&[][..], Vec::as_slice));
    let key = shape.merge_key();
    let identity = |item: &Value| {
        key.as_deref().map_or_else(|| item.clone(), |key| json!({key: item.get(key)}))
    };
    let [old_order, order, live_order] =
        [old, new, live].map(|it| Vec::from_iter(it.iter().map(identity)));

    let mut changes = Vec::new();
    for (index, (item, id)) in new.iter().zip(&order).enumerate() {
        // A port for TCP and one for UDP have one key, and pair up in their order.
        let twins_before = order.iter().take(index).filter(|it| *it == id).count();
        let [old, live] =
            [old, live].map(|it| it.iter().filter(|it| identity(it) == *id).nth(twins_before));
        let Some(live) = live else {
            changes.push(item.clone());
            continue;
        };
        let mut inner = object_patch(
            [old.unwrap_or(&Value::Null), item, live],
            shape.item(),
            shape.retains_keys(),
        );
        if !inner.is_empty() {
            inner.extend(id.as_object().cloned().unwrap_or_default());
            changes.push(inner.into());
        }
    }

    let mut patch = Fields::new();
    let mut dropped = Vec::from_iter(old_order.into_iter().filter(|id| !order.contains(id)));
    if key.is_some() {
        dropped.iter_mut().for_each(|id| json_patch::merge(id, &json!({"$patch": "delete"})));
        changes.extend(dropped);
    } else if !dropped.is_empty() {
        patch.insert(format!("$deleteFromPrimitiveList/{name}"), dropped.into());
    }
    patch.extend((!changes.is_empty()).then(|| (name.to_owned(), changes.into())));
    if !order.is_empty() && (!patch.is_empty() || order != live_order) {
        patch.insert(format!("$setElementOrder/{name}"), order.into());
    }
    patch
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
        three_way([&old, &new, &live], Shape::new(schemas.get("Root").unwrap(), &schemas))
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
