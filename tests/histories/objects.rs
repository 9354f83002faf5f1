//! Histories of an object's lists, in which a model that knows each item predicts the result.
//!
//! The policy never sees which item is which. Ports share numbers and change their names, and routes
//! have no key at all.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    Checked, check, restoring, seeds,
    support::{EDITOR, OPERATOR, RECORD, update},
};

const LISTS: [&str; 4] = ["ports", "env", "args", "routes"];
const PORTS: [(u16, &str); 4] = [(53, "TCP"), (53, "UDP"), (443, "TCP"), (443, "UDP")];
const STEPS: usize = 30;

type Id = (&'static str, usize);

/// Each item, in order, with its two values. Only a port and a route show the second.
type Items = Vec<(Id, [u8; 2])>;

#[derive(Clone, Copy, Debug)]
enum Claim {
    Added([u8; 2]),
    Removed,
    Changed([Option<u8>; 2]),
}

struct Model {
    shipped: Items,
    claims: BTreeMap<Id, Claim>,
    stored: Value,
    log: String,
}

#[test]
fn each_edit_stays_on_its_own_item_and_all_else_is_the_operators() {
    for seed in seeds() {
        let mut model = Model::new(&mut Rng::with_seed(seed));
        let played = model.play(&mut Rng::with_seed(!seed));
        assert!(played.is_ok(), "seed {seed}\n{}FAULT: {played:?}", model.log);
    }
}

impl Model {
    fn new(rng: &mut Rng) -> Self {
        let mut shipped = Items::new();
        (0..8).for_each(|_| change(rng, &mut shipped));
        let stored = object(&shipped);
        Self { shipped, claims: BTreeMap::new(), log: format!("{stored}\n"), stored }
    }

    fn play(&mut self, rng: &mut Rng) -> Checked {
        for _ in 0..STEPS {
            match rng.u8(..12) {
                0..=4 => self.edit(rng)?,
                5 => {
                    let mut sent = self.stored.clone();
                    sent["metadata"]["annotations"]["operator-guard/release"] = "*".into();
                    self.write(&sent, EDITOR)?;
                    self.claims.clear();
                    self.reconcile()?;
                    check!(
                        self.stored["spec"] == object(&self.shipped)["spec"],
                        "it is not its twin"
                    );
                }
                6 => self.write(&self.stored.clone(), OPERATOR)?,
                _ => {
                    change(rng, &mut self.shipped);
                    self.reconcile()?;
                }
            }
            let [stored, predicted] = [self.stored.clone(), object(&self.predicted())].map(sorted);
            check!(stored == predicted, "expected {predicted:?}");
        }
        Ok(())
    }

    fn predicted(&self) -> Items {
        let mut items = self.shipped.clone();
        for (&id, claim) in &self.claims {
            match (*claim, items.iter_mut().find(|(other, _)| *other == id)) {
                (Claim::Removed, _) => items.retain(|(other, _)| *other != id),
                (Claim::Added(values), Some((_, theirs))) => *theirs = values,
                (Claim::Added(values), None) => items.push((id, values)),
                (Claim::Changed(values), Some((_, theirs))) => {
                    *theirs = [0, 1].map(|at| values[at].unwrap_or(theirs[at]));
                }
                // A flag is a value, which stays. An edit of any other item lies dormant without it.
                (Claim::Changed([Some(value), _]), None) if id.0 == "args" => {
                    items.push((id, [value, 0]));
                }
                (Claim::Changed(_), None) => {}
            }
        }
        items
    }

    /// The editor's values are her own, so no edit ends by being changed back.
    fn edit(&mut self, rng: &mut Rng) -> Checked {
        let mut items = self.predicted();
        let (id, field, value) =
            ((rng.choice(LISTS).unwrap(), rng.usize(..6)), rng.usize(..2), rng.u8(5..9));
        let field = if matches!(id.0, "env" | "args") { 0 } else { field };
        let position = items.iter().position(|(other, _)| *other == id);
        let claim = match (position, self.claims.get(&id).copied()) {
            (Some(at), None | Some(Claim::Changed(_))) if rng.u8(..3) == 0 && self.ships(id) => {
                items.remove(at);
                Claim::Removed
            }
            (Some(at), earlier) => {
                items[at].1[field] = value;
                let mut values =
                    if let Some(Claim::Changed(values)) = earlier { values } else { [None; 2] };
                values[field] = Some(value);
                if matches!(earlier, Some(Claim::Added(_))) {
                    Claim::Added(items[at].1)
                } else {
                    Claim::Changed(values)
                }
            }
            // Two routes that each side adds are two, and of two ports with one number the operator's wins.
            (None, None) if id.1 >= 4 || matches!(id.0, "env" | "args") => {
                items.push((id, [value, value]));
                Claim::Added([value, value])
            }
            _ => return Ok(()),
        };
        self.claims.insert(id, claim);
        let mut sent = self.stored.clone();
        sent["spec"] = object(&items)["spec"].take();
        self.write(&sent, EDITOR)
    }

    fn ships(&self, id: Id) -> bool {
        self.shipped.iter().any(|(other, _)| *other == id)
    }

    fn reconcile(&mut self) -> Checked {
        self.write(&object(&self.shipped), OPERATOR)?;
        let once = self.stored.clone();
        let twice = update(&settings(), &once, &object(&self.shipped), OPERATOR);
        check!(twice.as_ref() == Ok(&once), "repeating the write gives {twice:?}");
        restoring::check_round_trip(&once, &object(&self.shipped))
    }

    fn write(&mut self, sent: &Value, user: &str) -> Checked {
        let result = update(&settings(), &self.stored, sent, user).map_err(|it| it.to_string())?;
        let (spec, record) = (&result["spec"], &result["metadata"]["annotations"][RECORD]);
        let entry = format!("{user}: {}\n  -> {spec}\n     {record}\n", sent["spec"]);
        self.log += &entry.replace(['\\', '"'], "");
        let again = update(&settings(), &self.stored, &result, user);
        check!(again.as_ref() == Ok(&result), "a second pass gives {again:?}");
        self.stored = result;
        Ok(())
    }
}

fn settings() -> Value {
    json!({"objects": [{"apiVersion": "v1", "kind": "Widget", "name": "demo"}]})
}

/// Adds, drops, moves or changes one item.
fn change(rng: &mut Rng, items: &mut Items) {
    let id = (rng.choice(LISTS).unwrap(), rng.usize(..4));
    match (items.iter().position(|(other, _)| *other == id), rng.u8(..4)) {
        (None, _) => items.insert(rng.usize(..=items.len()), (id, [rng.u8(1..4), rng.u8(1..4)])),
        (Some(at), 0) => drop(items.remove(at)),
        (Some(at), 1) => items[..=at].rotate_right(1),
        (Some(at), _) => items[at].1[rng.usize(..2)] = rng.u8(1..4),
    }
}

fn object(items: &Items) -> Value {
    let mut container = json!({"name": "main", "args": ["--always"]});
    for &((list, n), [first, second]) in items {
        let item = match list {
            "ports" => {
                let (number, protocol) = [PORTS[n % 4], (53 + 390 * (n as u16 % 2), "SCTP")][n / 4];
                json!({"containerPort": number, "protocol": protocol, "name": format!("p{n}-{first}"), "hostIP": second})
            }
            "env" => json!({"name": format!("V{n}"), "value": first.to_string()}),
            "args" => json!(format!("--flag{n}={first}")),
            _ => {
                json!({"from": format!("a{n}"), "to": format!("b{n}"), "via": [format!("c{n}")], "wait": first, "tries": second})
            }
        };
        let mut listed = container[list].as_array().cloned().unwrap_or_default();
        listed.push(item);
        container[list] = listed.into();
    }
    json!({"kind": "Widget", "metadata": {"name": "demo"}, "spec": {"containers": [container]}})
}

/// Each list's items, in an order of their own.
fn sorted(object: Value) -> [Vec<String>; 4] {
    LISTS.map(|list| {
        let items = object["spec"]["containers"][0][list].as_array().cloned().unwrap_or_default();
        let mut items = Vec::from_iter(items.iter().map(Value::to_string));
        items.sort();
        items
    })
}
