//! Histories in which any value may turn into any other, with pins, bypasses and little room.
//! No model predicts these; [`Server`] checks each write, and this file that no edit is lost.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{MANAGED, for_each_seed};

const NAMES: [&str; 4] = ["a", "b", "c", "image"];

fn value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..8) {
        0..=3 if depth > 0 => object(rng, depth - 1),
        4 | 5 => (0..rng.u8(..4)).map(|_| rng.u8(..4)).collect(),
        6 => Value::Null,
        _ => rng.u8(..3).into(),
    }
}

fn object(rng: &mut Rng, depth: u8) -> Value {
    let names: Vec<&str> = NAMES.into_iter().filter(|_| rng.bool()).collect();
    names.into_iter().map(|name| (name, value(rng, depth))).collect()
}

/// Changes one place, and returns its pointer.
fn mutate(rng: &mut Rng, tree: &mut Value, depth: u8) -> String {
    let name = rng.choice(NAMES).unwrap();
    let fields = tree.as_object_mut().unwrap();
    match (fields.get_mut(name), rng.u8(..5)) {
        (Some(child @ Value::Object(_)), 0..=3) => {
            return format!("/{name}{}", mutate(rng, child, depth.saturating_sub(1)));
        }
        (Some(Value::Array(items)), 0 | 1) => items.push(rng.u8(..6).into()),
        (Some(Value::Array(items)), 2) if !items.is_empty() => {
            drop(items.remove(rng.usize(..items.len())))
        }
        (Some(_), _) if rng.bool() => drop(fields.remove(name)),
        _ => drop(fields.insert(name.to_owned(), value(rng, depth))),
    }
    format!("/{name}")
}

#[test]
fn writes_repeat_exactly_and_pass_a_validating_instance_whatever_the_shapes() {
    for_each_seed(|rng, server| {
        let mut shipped = object(rng, 2);
        server.stored = server.with_tree(&shipped);
        if rng.u8(..3) == 0 {
            server.settings["configMaps"][0]["pins"] = json!({"a/b": 1, "b/a/c": {"a": 1}});
            server.reconcile(&shipped);
        }
        let is_crowded = rng.u8(..10) == 0;
        for _ in 0..25 {
            let mut tree = server.tree();
            let pointer = mutate(rng, &mut tree, 2);
            match rng.u8(..14) {
                0..=4 => drop(server.edit(&tree)),
                5 => server.reconcile(&tree),
                6 if !server.is_frozen() => {
                    server.stored = server.with_tree(&tree);
                    server.log.push(format!("bypass {tree}"));
                    server.reconcile(&shipped);
                }
                7 => drop(server.annotate("operator-guard/keep", Some(&pointer))),
                8 => drop(server.annotate("operator-guard/release", Some(&pointer))),
                9 => drop(server.annotate(MANAGED, (rng.u8(..3) == 0).then_some("false"))),
                10 if is_crowded => {
                    server.annotate("padding", Some(&"x".repeat(rng.usize(261_700..262_020))));
                }
                _ => {
                    mutate(rng, &mut shipped, 2);
                    server.reconcile(&shipped);
                }
            }
        }
    });
}

/// The weakest form of the promise: until the operator ships something new, it undoes nothing.
#[test]
fn a_reconcile_of_the_same_release_undoes_no_edit() {
    for_each_seed(|rng, server| {
        let shipped = object(rng, 2);
        server.stored = server.with_tree(&shipped);
        for _ in 0..25 {
            let mut tree = server.tree();
            for _ in 0..rng.u8(1..3) {
                mutate(rng, &mut tree, 2);
            }
            server.edit(&tree);
            if rng.bool() {
                let edited = server.tree();
                server.reconcile(&shipped);
                assert!(server.tree() == edited, "shipped {shipped}\n{server}");
            }
        }
    });
}
