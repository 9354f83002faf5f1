//! Histories in which any value may turn into any other. No model predicts these: [`Server`] checks
//! each write, and this file what holds whatever the shapes are.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    Checked, History, check, run,
    server::{KEEP, MANAGED, Manner, PADDING, RELEASE, Server},
};

const NAMES: [&str; 4] = ["a", "b", "c", "image"];

#[test]
fn no_write_fails_loops_or_invents_with_pins_bypasses_and_little_room() {
    run::<Unruly>(&[225, 294, 536, 1513, 2663]);
}

#[test]
fn one_release_undoes_no_edit_and_comes_back_whole_on_release() {
    run::<OneRelease>(&[371, 405]);
}

#[test]
fn two_operators_that_agree_leave_each_other_at_rest() {
    run::<TwoOperators>(&[569]);
}

struct Unruly {
    shipped: Value,
    is_crowded: bool,
    /// Each scalar that anybody has written, with its place.
    written: BTreeSet<String>,
}

impl History for Unruly {
    fn start(rng: &mut Rng, server: &mut Server) -> Checked<Self> {
        let shipped = object(rng, 2);
        let mut written = leaves(&shipped);
        server.guard =
            json!({"follow": ["*/image"], "untilUpgrade": ["c/a"], "formats": {"c": "json"}});
        server.bypass(&shipped);
        if rng.u8(..4) == 0 {
            server.guard["pins"] = json!({"a/b": 1, "b/a/c": {"a": 1}});
            written.extend(leaves(&json!({"a": {"b": 1}, "b": {"a": {"c": {"a": 1}}}})));
            server.reconcile(&shipped, Manner::Replaces)?;
        }
        Ok(Self { shipped, is_crowded: rng.u8(..10) == 0, written })
    }

    fn step(&mut self, rng: &mut Rng, server: &mut Server) -> Checked {
        let mut tree = server.tree();
        let path = change(rng, &mut tree, 2);
        let (turn, manner) =
            (rng.u8(..15), rng.choice([Manner::Replaces, Manner::Updates]).unwrap());
        if turn <= 6 {
            self.written.extend(leaves(&tree));
        }
        match turn {
            0..=4 => drop(server.edit(&tree)?),
            5 => drop(server.reconcile(&tree, Manner::Patches)?),
            6 => server.bypass(&tree),
            7 => drop(server.annotate(KEEP, Some(&path))?),
            8 => drop(server.annotate(RELEASE, Some(&path))?),
            9 => drop(server.annotate(MANAGED, (rng.u8(..3) == 0).then_some("false"))?),
            // It leaves room for the record's digests, without which a second pass is not recognised.
            10 if self.is_crowded => {
                server.annotate(PADDING, Some(&"x".repeat(rng.usize(261_500..261_920))))?;
            }
            _ => {
                change(rng, &mut self.shipped, 2);
                self.written.extend(leaves(&self.shipped));
                server.reconcile(&self.shipped, manner)?;
            }
        }
        let stored = leaves(&server.tree());
        let invented: Vec<_> = stored.difference(&self.written).collect();
        check!(invented.is_empty(), "nobody wrote {invented:?}");
        Ok(())
    }
}

/// The weakest form of the promise: until the operator ships something new, it undoes nothing.
struct OneRelease {
    shipped: Value,
    /// An item of the operator's that is removed and added again returns to its own place.
    has_removed: bool,
    /// While the operator's value is unknown, `{}` asks only that an object be there.
    has_kept: bool,
}

impl History for OneRelease {
    fn start(rng: &mut Rng, server: &mut Server) -> Checked<Self> {
        let shipped = object(rng, 2);
        server.bypass(&shipped);
        Ok(Self { shipped, has_removed: false, has_kept: false })
    }

    fn step(&mut self, rng: &mut Rng, server: &mut Server) -> Checked {
        let mut tree = server.tree();
        match rng.u8(..12) {
            0..=6 => {
                (0..rng.u8(1..3)).for_each(|_| drop(change(rng, &mut tree, 2)));
                self.has_removed |= server.edit(&tree)?.is_some_and(|told| told.says("removal"));
            }
            7 => {
                self.has_kept |= server.annotate(KEEP, Some(&change(rng, &mut tree, 2)))?.is_some()
            }
            8 => {
                let told = server.annotate(RELEASE, Some("*"))?.ok_or("release was denied")?;
                check!(
                    told.says("to follow the operator") || server.tree() == self.shipped,
                    "release left something"
                );
                server.reconcile(&self.shipped, Manner::Updates)?;
                check!(server.tree() == self.shipped, "something is still kept");
            }
            _ => {
                server.reconcile(
                    &self.shipped,
                    rng.choice([Manner::Replaces, Manner::Updates]).unwrap(),
                )?;
                check!(self.is_as_edited(&server.tree(), &tree), "the reconcile undid an edit");
            }
        }
        Ok(())
    }
}

impl OneRelease {
    fn is_as_edited(&self, merged: &Value, edited: &Value) -> bool {
        match (merged, edited) {
            (Value::Object(_), Value::Object(edited)) if edited.is_empty() && self.has_kept => true,
            (Value::Object(merged), Value::Object(edited)) => {
                merged.keys().eq(edited.keys())
                    && merged.iter().all(|(name, value)| self.is_as_edited(value, &edited[name]))
            }
            (Value::Array(merged), Value::Array(edited)) if self.has_removed => {
                merged.len() == edited.len() && edited.iter().all(|item| merged.contains(item))
            }
            _ => merged == edited,
        }
    }
}

/// One writes its release, and the other writes back what it reads. Each write wakes the other.
struct TwoOperators(Value);

impl History for TwoOperators {
    fn start(rng: &mut Rng, server: &mut Server) -> Checked<Self> {
        server.guard = json!({"follow": ["*/image"]});
        OneRelease::start(rng, server).map(|history| Self(history.shipped))
    }

    fn step(&mut self, rng: &mut Rng, server: &mut Server) -> Checked {
        let mut tree = server.tree();
        let path = change(rng, &mut tree, 2);
        match rng.u8(..10) {
            0..=4 => drop(server.edit(&tree)?),
            5 => drop(server.annotate(KEEP, Some(&path))?),
            6 | 7 => drop(change(rng, &mut self.0, 2)),
            _ => {
                let manner = rng.choice([Manner::Replaces, Manner::Updates]).unwrap();
                server.reconcile(&self.0, manner)?;
                server.reconcile(&server.tree(), Manner::Patches)?;
                let at_rest = server.stored.clone();
                server.reconcile(&self.0, manner)?;
                check!(server.stored == at_rest, "the operators change it in turns");
            }
        }
        Ok(())
    }
}

fn value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..10) {
        0..=3 if depth > 0 => object(rng, depth - 1),
        4..=6 => {
            let kind = rng.u8(..4);
            (0..rng.u8(..4)).map(|_| item(rng, kind)).collect()
        }
        7 => Value::Null,
        _ => rng.u8(..3).into(),
    }
}

fn object(rng: &mut Rng, depth: u8) -> Value {
    let names: Vec<&str> = NAMES.into_iter().filter(|_| rng.bool()).collect();
    names.into_iter().map(|name| (name, value(rng, depth))).collect()
}

fn item(rng: &mut Rng, kind: u8) -> Value {
    match kind {
        0 => json!({"name": rng.choice(["p", "q", "r", "s"]), "a": rng.u8(..2)}),
        1 => rng.choice(["--p", "--q", "--r=1", "--r=2", "1", "2"]).into(),
        2 => json!({"a": rng.u8(..3)}),
        _ => rng.u8(..5).into(),
    }
}

fn kind_of(item: &Value) -> u8 {
    match item {
        _ if item.get("name").is_some() => 0,
        Value::String(_) => 1,
        Value::Object(_) => 2,
        _ => 3,
    }
}

/// Changes one place, and returns its path.
fn change(rng: &mut Rng, tree: &mut Value, depth: u8) -> String {
    let fields = tree.as_object_mut().unwrap();
    let has_members =
        |name: &&str| fields.get(*name).is_some_and(|value| value.is_object() || value.is_array());
    let containers = Vec::from_iter(NAMES.into_iter().filter(has_members));
    let name = rng.choice(containers).filter(|_| rng.bool()).or_else(|| rng.choice(NAMES)).unwrap();
    match (fields.get_mut(name), rng.u8(..10)) {
        (Some(child @ Value::Object(_)), 0..=8) => {
            return format!("/{name}{}", change(rng, child, depth.saturating_sub(1)));
        }
        (Some(Value::Array(items)), 0..=8) => return format!("/{name}{}", change_list(rng, items)),
        (Some(_), _) if rng.bool() => drop(fields.remove(name)),
        _ => drop(fields.insert(name.to_owned(), value(rng, depth))),
    }
    format!("/{name}")
}

fn change_list(rng: &mut Rng, items: &mut Vec<Value>) -> String {
    let index = rng.usize(..=items.len());
    let kind = items.first().filter(|_| rng.u8(..8) > 0).map_or_else(|| rng.u8(..4), kind_of);
    match (items.get_mut(index), rng.u8(..3)) {
        (Some(item @ Value::Object(_)), 0) => {
            let path = change(rng, item, 0);
            return item["name"]
                .as_str()
                .map(|name| format!("/name={name}{path}"))
                .unwrap_or_default();
        }
        (Some(_), 0 | 1) => drop(items.remove(index)),
        _ => items.insert(index, item(rng, kind)),
    }
    String::new()
}

/// `place: value` for each scalar. An item's place is its name, and [`crate::twins`] tells namesakes apart.
fn leaves(value: &Value) -> BTreeSet<String> {
    let members: Vec<(&str, &Value)> = match value {
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name.as_str(), value)).collect()
        }
        Value::Array(items) => {
            items.iter().map(|item| (item["name"].as_str().unwrap_or("#"), item)).collect()
        }
        scalar => return [format!(": {scalar}")].into(),
    };
    let below =
        |(token, member)| leaves(member).into_iter().map(move |leaf| format!("/{token}{leaf}"));
    members.into_iter().flat_map(below).collect()
}
