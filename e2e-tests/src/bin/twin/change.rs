//! Making the catalogue's changes to an object.

use std::collections::BTreeMap;

use e2e_tests::scenario::spelling;
use serde_json::{Value, json};

use crate::place::names_of_items;

/// Values by path. `null` removes one.
pub type Change = BTreeMap<String, Value>;

/// As a path's last token, it moves the last item of a list to the front.
const ROTATE: &str = "~rotate";

pub fn changed(object: &Value, changes: &[Change]) -> Value {
    let mut object = object.clone();
    for (path, value) in changes.iter().flatten() {
        let tokens = path.split('/').skip(1).map(|token| token.replace("~1", "/"));
        set(&mut object, "", &tokens.collect::<Vec<_>>(), value);
    }
    object
}

/// Makes the parents that are missing, and drops the lists that it leaves empty.
fn set(part: &mut Value, name: &str, path: &[String], value: &Value) {
    let Some((token, rest)) = path.split_first() else { return *part = value.clone() };
    if part.is_null() && value.is_null() {
        return;
    }
    if token == ROTATE {
        let items = part.as_array_mut().filter(|items| !items.is_empty());
        return items.into_iter().for_each(|items| items.rotate_right(1));
    }
    let Some((field, key)) = token.split_once('=') else {
        set(&mut part[token], token, rest, value);
        let fields = part.as_object_mut().into_iter();
        return fields.for_each(|it| it.retain(|_, value| !value.is_null() && *value != json!([])));
    };
    let mut items = part.as_array().cloned().unwrap_or_default();
    let names = names_of_items(name, &items);
    let is_named =
        |index: &usize| spelling(&items[*index][field]) == key || names[*index].contains(token);
    match (0..items.len()).find(is_named) {
        Some(index) => set(&mut items[index], "", rest, value),
        None if value.is_null() => {}
        None => {
            let mut item = json!({field: key});
            set(&mut item, "", rest, value);
            items.push(item);
        }
    }
    *part = items.into_iter().filter(|item| !item.is_null()).collect();
}
