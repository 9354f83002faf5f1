//! The objects and changes of `catalogue.yaml`.

use std::{
    collections::BTreeMap,
    sync::{LazyLock, OnceLock},
};

use e2e_tests::{engine::text, project_path, read_document};
use serde::Deserialize;
use serde_json::Value;

use crate::document::{Change, at};

pub static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| read_document(&project_path("tests/model/catalogue.yaml")).unwrap());

#[derive(Deserialize)]
pub struct Catalogue {
    pub kinds: Vec<Kind>,
    topics: BTreeMap<String, Vec<Change>>,
    wholes: Vec<String>,
    maps: Vec<String>,
    clashes: Vec<Clash>,
    pub defaults: BTreeMap<String, Value>,
    pub allocated: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Kind {
    /// The operator's first release.
    pub object: Value,
    /// How many histories it gets, in relation to the other kinds.
    pub share: u32,
    /// A field that every release has, for the steps that can only name one.
    pub scalar: Scalar,
    /// What another controller adds.
    pub patches: Vec<Change>,
    topics: BTreeMap<String, Vec<String>>,
    #[serde(skip)]
    changes: OnceLock<Vec<Vec<Change>>>,
}

#[derive(Debug, Deserialize)]
pub struct Scalar {
    pub path: String,
    pub values: Vec<Value>,
}

/// Values that the API server refuses together.
#[derive(Deserialize)]
pub struct Clash {
    at: String,
    when: BTreeMap<String, Vec<Value>>,
    without: Option<String>,
}

impl Catalogue {
    pub fn is_whole(&self, path: &str) -> bool {
        self.wholes.iter().any(|end| path.ends_with(end))
    }

    pub fn is_map(&self, path: &str) -> bool {
        self.maps.iter().any(|end| path.ends_with(end))
    }

    pub fn clash_in(&self, document: &Value) -> Option<&Clash> {
        self.clashes.iter().find(|clash| {
            let part = at(document, &clash.at);
            clash.when.iter().all(|(path, values)| values.contains(at(part, path)))
        })
    }
}

impl Kind {
    pub fn name(&self) -> &str {
        text(&self.object["kind"])
    }

    /// The changes of each topic, with whole paths.
    pub fn topics(&self) -> &[Vec<Change>] {
        self.changes.get_or_init(|| self.spell_out_topics())
    }

    fn spell_out_topics(&self) -> Vec<Vec<Change>> {
        let set_scalar = |value: &Value| Change::from([(self.scalar.path.clone(), value.clone())]);
        let mut topics = vec![self.scalar.values.iter().map(set_scalar).collect()];
        for (root, names) in &self.topics {
            let below_root = |change: &Change| -> Change {
                change
                    .iter()
                    .map(|(path, value)| (format!("{root}{path}"), value.clone()))
                    .collect()
            };
            for name in names {
                topics.push(CATALOGUE.topics[name].iter().map(below_root).collect());
            }
        }
        topics
    }
}

impl Clash {
    pub fn paths(&self) -> Vec<String> {
        self.when.keys().map(|path| format!("{}{path}", self.at)).collect()
    }

    pub fn left_out(&self) -> Option<String> {
        self.without.as_ref().map(|path| format!("{}{path}", self.at))
    }
}
