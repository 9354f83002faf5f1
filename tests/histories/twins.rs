//! Histories of a list in which names repeat, come to repeat and cease to.
//!
//! Each item has a number, which is no key that the policy knows, and each value tells which item it
//! was written into. So an edit that lands on a namesake is seen.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    Checked, History, check, run,
    server::{Manner, Server},
};

#[test]
fn no_edit_moves_to_a_namesake_of_an_item_that_is_still_shipped() {
    run::<Twins>(&[]);
}

struct Twins {
    shipped: Vec<Value>,
    /// The number of each item that the editor has given a `limit`, while the operator ships it.
    edited: Vec<Value>,
    numbers: std::ops::RangeFrom<u32>,
}

impl History for Twins {
    fn start(rng: &mut Rng, server: &mut Server) -> Checked<Self> {
        let mut history = Self { shipped: Vec::new(), edited: Vec::new(), numbers: 1.. };
        (0..3).for_each(|_| history.add(rng));
        server.bypass(&tree(&history.shipped));
        Ok(history)
    }

    fn step(&mut self, rng: &mut Rng, server: &mut Server) -> Checked {
        let mut items = stored(server);
        match (rng.u8(..8), rng.choice(0..items.len()), rng.choice(0..self.shipped.len())) {
            (0..=2, Some(at), _) => {
                items[at]["limit"] = format!("mine {}", items[at]["number"]).into();
                self.edited.push(items[at]["number"].clone());
                return server.edit(&tree(&items)).map(drop);
            }
            (3, _, Some(at)) => {
                let dropped = self.shipped.remove(at);
                self.edited.retain(|number| *number != dropped["number"]);
            }
            (4, _, Some(at)) => self.shipped[..=at].rotate_right(1),
            (5, _, Some(at)) => self.shipped[at]["wait"] = rng.u32(..).into(),
            _ => self.add(rng),
        }
        let manner = rng.choice([Manner::Replaces, Manner::Updates]).unwrap();
        server.reconcile(&tree(&self.shipped), manner)?;
        self.check(&stored(server))
    }
}

impl Twins {
    fn add(&mut self, rng: &mut Rng) {
        let (name, number) = (rng.choice(["p", "q"]), self.numbers.next().unwrap());
        let item = json!({"name": name, "number": number, "to": format!("host {number}"), "wait": 1, "limit": "theirs"});
        self.shipped.insert(rng.usize(..=self.shipped.len()), item);
    }

    fn check(&self, stored: &[Value]) -> Checked {
        check!(stored.len() == self.shipped.len(), "an item is lost, or there twice");
        for (item, shipped) in stored.iter().zip(&self.shipped) {
            let mine = |item: &Value| Value::from(format!("mine {}", item["number"]));
            let mut expected = shipped.clone();
            if self.edited.contains(&shipped["number"]) {
                expected["limit"] = mine(shipped);
            } else if self.shipped.iter().all(|other| mine(other) != item["limit"]) {
                // Where a name is the only one of its kind, it is a key, and an edit passes to its next bearer.
                expected["limit"] = item["limit"].clone();
            }
            check!(*item == expected, "expected {expected}, and it is {item}");
        }
        Ok(())
    }
}

fn tree(items: &[Value]) -> Value {
    json!({"app": {"routes": items}})
}

fn stored(server: &Server) -> Vec<Value> {
    server.tree()["app"]["routes"].as_array().cloned().unwrap_or_default()
}
