//! A manifest, spelled as the API server has stored it: with the known defaults, without empty values,
//! and with the server's quantities. What then still differs from the object, somebody has changed.

use json::Json;
use merge::{
    Schema, Tail,
    path::{Path, Step},
};

/// The API server drops most values that are zero. These it keeps, so only a writer takes them away.
const KEPT_ZEROS: &[Tail] = &[
    "securityContext/*",
    "automountServiceAccountToken",
    "enableServiceLinks",
    "/spec/replicas",
    "labels/*",
    "annotations/*",
    "nodeSelector/*",
];

/// The API server adds these, and without them a claim would not pair with the stored one.
const TYPE_NAMES: &[Tail] = &["volumeClaimTemplates/*/apiVersion", "volumeClaimTemplates/*/kind"];

/// `manifest` as the API server would have stored it, in the spellings of `stored`.
pub fn align(schema: &Schema, manifest: &Json, stored: &Json) -> Json {
    Json::from_valid(aligned(schema, &Path::default(), manifest, Some(stored)).text())
}

fn aligned(schema: &Schema, path: &Path, shipped: &Json, stored: Option<&Json>) -> Json {
    match stored {
        _ if shipped.is_object() => with_fields(schema, path, shipped, stored),
        _ if shipped.is_list() => with_items(schema, path, shipped, stored),
        Some(stored) if schema.is_same(path, Some(shipped), Some(stored)) => stored.clone(),
        _ => shipped.clone(),
    }
}

fn with_fields(schema: &Schema, path: &Path, shipped: &Json, stored: Option<&Json>) -> Json {
    let mut object = shipped.clone();
    for (name, value) in shipped.fields() {
        let (path, partner) =
            (path.child(name.clone()), stored.and_then(|stored| stored.get(name)));
        let value = aligned(schema, &path, value, partner);
        let is_dropped = value.is_null() || (partner.is_none() && is_empty(schema, &path, &value));
        object.set_field(name, (!is_dropped).then_some(value));
    }
    for (name, value) in stored.into_iter().flat_map(Json::fields) {
        let path = path.child(name.clone());
        let is_filled_in = schema.is_default(&path, value, Some(shipped))
            || Schema::ends_in_any(&path, TYPE_NAMES);
        if object.get(name).is_none() && is_filled_in {
            object.set_field(name, Some(value.clone()));
        }
    }
    object
}

/// The merge pairs the items afterwards. A partner here only lends its spellings, so a guess will do.
fn with_items(schema: &Schema, path: &Path, shipped: &Json, stored: Option<&Json>) -> Json {
    let stored = stored.and_then(Json::items).unwrap_or_default();
    let place = path.child(Step::item("", ""));
    let align_item = |(index, item): (usize, &Json)| {
        let name = item.get("name");
        let namesake = stored.iter().find(|other| name.is_some() && other.get("name") == name);
        let mut item = aligned(schema, &place, item, namesake.or(stored.get(index)));
        // A port without its protocol has another key than the stored one, and would pair with none.
        for &field in schema.key(path).unwrap_or_default() {
            let mut values = stored.iter().filter_map(|other| other.get(field));
            let default = values.find(|value| schema.is_default(&place.child(field), value, None));
            if item.is_object() && item.get(field).is_none() {
                item.set_at(&[field], default.cloned());
            }
        }
        item
    };
    Json::list(shipped.items().unwrap_or_default().iter().enumerate().map(align_item))
}

fn is_empty(schema: &Schema, path: &Path, value: &Json) -> bool {
    let is_zero = || matches!(&*value.text(), "false" | "0" | "\"\"");
    // `emptyDir: {}` says what a volume is.
    let says_something = || Schema::ends_in(path, "volumes/*/*");
    (value.is_empty_object() && !says_something())
        || value.items().is_some_and(<[_]>::is_empty)
        || (schema.is_normalised && is_zero() && !Schema::ends_in_any(path, KEPT_ZEROS))
}
