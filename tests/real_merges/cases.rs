//! The cases in a folder of histories, and how a result is compared with the answer.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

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

/// The folder that `REAL_MERGES` names in place of the public histories.
pub fn other_folder() -> Option<PathBuf> {
    env::var_os("REAL_MERGES").map(PathBuf::from)
}

/// Each pair both ways, or `None` where the public histories are absent.
pub fn all() -> Option<Vec<Case>> {
    let public = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/histories");
    if other_folder().is_none() && !public.exists() {
        crate::report("Skipped the merges of public histories: ../shared/data is absent.");
        return None;
    }
    let mut cases = Vec::new();
    for entry in fs::read_dir(other_folder().unwrap_or(public)).unwrap() {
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
    assert!(!cases.is_empty(), "the folder has no cases");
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

    /// Writes the versions and the `result` into `folder`, as files that `diff` can compare.
    pub fn save(&self, folder: &Path, result: &str) {
        fs::create_dir_all(folder).unwrap();
        for (name, text) in [
            ("base", self.base.as_str()),
            ("mine", &self.mine),
            ("theirs", &self.theirs),
            ("answer", &self.answer),
            ("result", result),
        ] {
            fs::write(folder.join(name), self.as_file(text)).unwrap();
        }
    }

    /// An object is written as kubectl prints it: as YAML, with sorted fields.
    fn as_file(&self, text: &str) -> String {
        match text.parse::<Value>() {
            Ok(object) if self.syntax == Syntax::Object => yaml_serde::to_string(&object).unwrap(),
            _ => text.to_owned(),
        }
    }

    /// Whether a text's answer has a comment that neither side has.
    pub fn has_invented_answer(&self) -> bool {
        let is_new = |line: &str| !self.mine.contains(line) && !self.theirs.contains(line);
        let mut comments = filled_lines(&self.answer).filter(|line| line.starts_with('#'));
        self.syntax == Syntax::Text && comments.any(is_new)
    }

    /// Data is compared by meaning, and text by its lines that are not blank, less their margins.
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
    let read = |text| yaml_serde::from_str::<yaml_serde::Value>(text).ok();
    read(a).is_some_and(|a| Some(a) == read(b))
}
