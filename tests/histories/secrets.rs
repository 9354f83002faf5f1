//! Each history of a Secret is played twice, with other values. The two must not be told apart by
//! anything that the policy writes or says, and a model predicts each key.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    STEPS, seeds,
    server::{KEEP, MANAGED, RELEASE},
    support::{EDITOR, OPERATOR, respond},
};

const KEYS: [&str; 3] = ["password", "token", "user"];
const MANIFEST: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Which of a few values each key has.
type Data = BTreeMap<&'static str, u8>;

struct Secret {
    spell: fn(u8) -> String,
    stored: Value,
    /// The record and the messages of each write.
    trace: Vec<Value>,
}

#[test]
fn nothing_depends_on_a_value_and_each_kept_key_stays() {
    for seed in seeds() {
        let short = play(seed, |value| format!("QUFB{value}"));
        let long = play(seed, |value| "Wlpa".repeat(3000 * usize::from(9 - value)));
        assert_eq!(short, long, "seed {seed}");
    }
}

fn play(seed: u64, spell: fn(u8) -> String) -> Vec<Value> {
    let rng = &mut Rng::with_seed(seed);
    let mut secret = Secret { spell, stored: json!({"kind": "Secret"}), trace: Vec::new() };
    let (mut data, mut shipped, mut kept) = (Data::new(), Data::new(), BTreeSet::new());
    for _ in 0..STEPS {
        let (key, mut sent) = (rng.choice(KEYS).unwrap(), secret.stored.clone());
        let (turn, value) = (rng.u8(..8), (rng.u8(..4) > 0).then(|| rng.u8(..4)));
        let is_frozen = sent["metadata"]["annotations"][MANAGED] == "false";
        let annotations = &mut sent["metadata"]["annotations"];
        match turn {
            // A key that is added and removed again, or was released, may or may not be the editor's.
            0 | 1 if set(&mut data, key, value.map(|it| it + 4)) != data.get(key).copied() => {
                _ = if value.is_some() { kept.insert(key) } else { kept.remove(key) };
            }
            2 if data.contains_key(key) => {
                annotations[KEEP] = format!("data/{key}").into();
                kept.insert(key);
            }
            3 => {
                annotations[RELEASE] = "*".into();
                kept.clear();
            }
            4 => annotations[MANAGED] = if is_frozen { "true" } else { "false" }.into(),
            5.. => drop(set(&mut shipped, key, value)),
            _ => {}
        }
        if turn < 5 {
            data = secret.write(sent, &data, EDITOR);
            continue;
        }
        let before = data;
        data = secret.write(
            if rng.bool() { sent } else { json!({"kind": "Secret"}) },
            &shipped,
            OPERATOR,
        );
        let record = secret.stored["metadata"]["annotations"].to_string();
        for key in KEYS {
            let is_held = is_frozen
                || kept.contains(key)
                || record.contains(&format!(r#"\"path\":\"/data/{key}"#));
            assert_eq!(
                data.get(key),
                if is_held { &before } else { &shipped }.get(key),
                "seed {seed}: {key}"
            );
        }
    }
    secret.trace
}

fn set(data: &mut Data, key: &'static str, value: Option<u8>) -> Option<u8> {
    match value {
        Some(value) => data.insert(key, value),
        None => data.remove(key),
    }
}

impl Secret {
    fn write(&mut self, mut sent: Value, data: &Data, user: &str) -> Data {
        sent["data"] = data.iter().map(|(&key, &value)| (key, (self.spell)(value))).collect();
        sent["metadata"]["annotations"][MANIFEST] = sent["data"].to_string().into();
        let settings = json!({"objects": [{"apiVersion": "v1", "kind": "Secret", "name": "demo"}]});
        let mut response = respond(&settings, &self.stored, &sent, user);
        assert_eq!(response["accepted"], true, "{response}");
        let patched = response.as_object_mut().unwrap().remove("mutated_object");
        self.stored = patched.unwrap_or(sent.clone());

        let mut metadata = self.stored["metadata"].clone();
        assert_eq!(
            metadata["annotations"][MANIFEST].take(),
            sent["metadata"]["annotations"][MANIFEST]
        );
        self.trace.push(json!([response, metadata]));
        let value_of = |text: &Value| (0..8).find(|&value| *text == (self.spell)(value)).unwrap();
        let value = |key| Some((key, value_of(self.stored["data"].get(key)?)));
        KEYS.into_iter().filter_map(value).collect()
    }
}
