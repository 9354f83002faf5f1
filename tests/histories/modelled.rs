//! Histories of a ConfigMap with a fixed shape, against a model that predicts every field.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{MANAGED, Server, for_each_seed};

const FIELDS: [&str; 6] = ["/a/x", "/a/y", "/a/in/x", "/a/in/y", "/b/x", "/text"];
const IMAGE: &str = "/a/image";
const LIST: &str = "/b/list";

#[derive(Default)]
struct Model {
    /// What the editor set, with `None` for a removal.
    edits: BTreeMap<&'static str, Option<Value>>,
    appended: Vec<Value>,
    serial: u32,
}

impl Model {
    /// Nobody uses a value twice, so that it always tells who wrote it.
    fn fresh(&mut self, writer: &str) -> Value {
        self.serial += 1;
        format!("{writer}{}", self.serial).into()
    }

    fn release(&mut self, rng: &mut Rng) -> Value {
        let list: Vec<Value> =
            ["p", "q", "r"].into_iter().filter(|_| rng.bool()).map(Value::from).collect();
        let mut tree = json!({"a": {"in": {}}, "b": {"list": list}});
        for path in FIELDS.into_iter().chain([IMAGE]) {
            set(&mut tree, path, Some(self.fresh("operator")));
        }
        if rng.bool() {
            tree["extra"] = json!({"x": self.fresh("operator")});
        }
        tree
    }

    fn merged(&self, operators: &Value) -> Value {
        let mut tree = operators.clone();
        for (path, value) in &self.edits {
            set(&mut tree, path, value.clone());
        }
        list(&mut tree).extend(self.appended.clone());
        tree
    }
}

fn set(tree: &mut Value, path: &str, value: Option<Value>) {
    let (parent, name) = path.rsplit_once('/').unwrap();
    let parent = tree.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    match value {
        Some(value) => parent.insert(name.to_owned(), value),
        None => parent.remove(name),
    };
}

fn list(tree: &mut Value) -> &mut Vec<Value> {
    tree.pointer_mut(LIST).unwrap().as_array_mut().unwrap()
}

#[test]
fn every_edit_stays_until_it_is_released_and_all_else_follows_the_operator() {
    for_each_seed(|rng, server| {
        let mut model = Model::default();
        let mut shipped = model.release(rng);
        server.stored = server.with_tree(&shipped);
        for _ in 0..25 {
            match rng.u8(..10) {
                0..=5 => editors_turn(rng, server, &mut model),
                6 => read_modify_write(rng, server, &mut model),
                _ => {
                    if rng.bool() {
                        shipped = model.release(rng);
                    }
                    server.reconcile(&shipped);
                    let is_as_predicted =
                        server.is_frozen() || server.tree() == model.merged(&shipped);
                    assert!(is_as_predicted, "expected {}\n{server}", model.merged(&shipped));
                }
            }
        }
    });
}

fn editors_turn(rng: &mut Rng, server: &mut Server, model: &mut Model) {
    let (mut tree, path) = (server.tree(), rng.choice(FIELDS).unwrap());
    let present = tree.pointer(path).cloned();
    let allowed = match rng.u8(..8) {
        0 | 1 => {
            let value = model.fresh("editor");
            model.edits.insert(path, Some(value.clone()));
            set(&mut tree, path, Some(value));
            let mut with_image = tree.clone();
            set(&mut with_image, IMAGE, Some(model.fresh("editor")));
            server.edit(&with_image) && server.tree() == tree
        }
        // Only a field of the operator's: removing one that the editor added ends its override.
        2 if present.as_ref().is_some_and(|value| value.to_string().contains("operator")) => {
            model.edits.insert(path, None);
            set(&mut tree, path, None);
            server.edit(&tree)
        }
        3 => {
            let item = model.fresh("editor");
            model.appended.push(item.clone());
            list(&mut tree).push(item);
            server.edit(&tree)
        }
        4 if present.is_some() => {
            model.edits.insert(path, present);
            server.annotate("operator-guard/keep", Some(path))
        }
        5 if model.edits.remove(path).is_some() => {
            server.annotate("operator-guard/release", Some(path))
        }
        6 if rng.u8(..3) == 0 => {
            (model.edits, model.appended) = Default::default();
            server.annotate("operator-guard/release", Some("*"))
        }
        _ => server.annotate(MANAGED, (rng.u8(..3) == 0).then_some("false")),
    };
    assert!(allowed, "the edit was denied or altered\n{server}");
}

fn read_modify_write(rng: &mut Rng, server: &mut Server, model: &mut Model) {
    let (mut tree, path) = (server.tree(), rng.choice(FIELDS).unwrap());
    list(&mut tree).push(model.fresh("operator"));
    let mut expected = tree.clone();
    set(&mut tree, path, Some(model.fresh("operator")));
    if !model.edits.contains_key(path) {
        expected = tree.clone();
    }
    server.reconcile(&tree);
    assert!(server.is_frozen() || server.tree() == expected, "expected {expected}\n{server}");
}
