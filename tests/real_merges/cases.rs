//! The cases of `../shared/data/histories`, and how its README compares a result with the answer.

use std::{fs, path::Path};

use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    Object,
    Json,
    Yaml,
    Text,
}

#[derive(Deserialize)]
struct File {
    repository: String,
    cases: Vec<Pair>,
    texts: Vec<String>,
}

#[derive(Deserialize)]
struct Pair {
    syntax: Syntax,
    #[serde(default)]
    key: String,
    path: String,
    commit: String,
    base: usize,
    one: usize,
    other: usize,
    merged: usize,
}

/// A pair of changes, with one of them as the editor's.
pub struct Case {
    pub name: String,
    pub syntax: Syntax,
    pub key: String,
    pub base: String,
    pub mine: String,
    pub theirs: String,
    pub answer: String,
}

/// Each pair both ways, or `None` where the data is absent.
pub fn all() -> Option<Vec<Case>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/histories");
    let Ok(entries) = fs::read_dir(folder) else {
        crate::report("Skipped the merges of public histories: ../shared/data is absent.");
        return None;
    };
    let mut cases = Vec::new();
    for entry in entries {
        let file: File = serde_json::from_slice(&fs::read(entry.unwrap().path()).unwrap()).unwrap();
        for pair in &file.cases {
            for (mine, theirs) in [(pair.one, pair.other), (pair.other, pair.one)] {
                let [base, edited, upgraded, answer] =
                    [pair.base, mine, theirs, pair.merged].map(|at| file.texts[at].clone());
                let Pair { syntax, key, path, commit, .. } = pair;
                cases.push(Case {
                    name: format!("{} {path} {commit}, texts {mine} and {theirs}", file.repository),
                    syntax: *syntax,
                    key: key.clone(),
                    base,
                    mine: edited,
                    theirs: upgraded,
                    answer,
                });
            }
        }
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Some(cases)
}

impl Case {
    /// The object that holds one of the texts.
    pub fn object(&self, text: &str) -> Value {
        let mut object = match self.syntax {
            Syntax::Object => text.parse().unwrap(),
            _ => json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {&self.key: text}}),
        };
        object["metadata"] = json!({"name": "demo"});
        object
    }

    /// The inverse of [`Case::object`].
    pub fn text(&self, object: &Value) -> String {
        if self.syntax != Syntax::Object {
            return object["data"][&self.key].as_str().unwrap().to_owned();
        }
        let mut object = object.clone();
        object.as_object_mut().unwrap().remove("metadata");
        object.to_string()
    }

    pub fn is_answer(&self, text: &str) -> bool {
        match self.syntax {
            Syntax::Object | Syntax::Json => text.parse::<Value>().ok() == self.answer.parse().ok(),
            Syntax::Yaml => text == self.answer || is_same_yaml(text, &self.answer),
            Syntax::Text => filled_lines(text).eq(filled_lines(&self.answer)),
        }
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn is_same_yaml(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|text| yaml_serde::from_str::<yaml_serde::Value>(text).ok());
    a.is_some() && a == b
}
