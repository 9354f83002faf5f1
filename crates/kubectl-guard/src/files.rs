//! `a file, or a Helm release's manifest → documents`, read as kubectl and Helm read YAML.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::Value;
use serde_saphyr::options::DuplicateKeyPolicy;

use crate::cluster::{Kind, Kinds, ObjectName};

/// One object as somebody ships it.
pub struct Manifest {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    /// Empty where the server is to generate one.
    pub name: String,
    pub content: Value,
}

/// The text of a file, or of standard input.
pub struct Input {
    /// For messages.
    name: String,
    pub text: String,
}

impl Input {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let is_input = path == Path::new("-");
        let name = if is_input { "standard input".to_owned() } else { path.display().to_string() };
        let text = if is_input { decode(io::stdin()) } else { File::open(path).and_then(decode) };
        Ok(Self { text: text.with_context(|| format!("cannot read {name}"))?, name })
    }

    /// Its documents, each made a `T`. There may be none.
    pub fn parse<T>(&self, convert: fn(Value) -> Result<T>) -> Result<Vec<T>> {
        parse(&self.text, convert).with_context(|| format!("cannot read {}", self.name))
    }

    /// A `helm template` that fails leaves its pipe empty, and that must not pass for a clean preview.
    pub fn parse_some<T>(&self, convert: fn(Value) -> Result<T>) -> Result<Vec<T>> {
        let documents = self.parse(convert)?;
        ensure!(!documents.is_empty(), "{} is empty", self.name);
        Ok(documents)
    }
}

/// The documents of all the files, each made a `T`.
pub fn read<T>(paths: &[PathBuf], convert: fn(Value) -> Result<T>) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for path in paths {
        all.extend(Input::read(path)?.parse_some(convert)?);
    }
    Ok(all)
}

/// The text of each document, from its `---` on. No scalar can hold such a line.
pub fn split(text: &str) -> Vec<&str> {
    let (mut documents, mut rest, mut taken) = (Vec::new(), text, 0);
    for (line_end, _) in text.match_indices("\n---") {
        let (document, next) = rest.split_at(line_end + 1 - taken);
        if next.chars().nth("---".len()).is_none_or(char::is_whitespace) {
            documents.push(document);
            (rest, taken) = (next, line_end + 1);
        }
    }
    documents.push(rest);
    documents
}

fn decode(bytes: impl Read) -> io::Result<String> {
    io::read_to_string(
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes),
    )
}

/// The items of an array or a `List` count as documents.
pub fn parse<T>(text: &str, convert: fn(Value) -> Result<T>) -> Result<Vec<T>> {
    let options = serde_saphyr::options! {
        budget: None,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        legacy_octal_numbers: true,
        // The lines around a mistake may be a Secret's.
        with_snippet: false,
    };
    let documents = serde_saphyr::from_multiple_with_options(text, options);
    let documents = documents.map_err(|error| anyhow!("it is not valid YAML: {error}"))?;
    let numbered = documents.into_iter().flat_map(items_of).zip(1..);
    numbered
        .map(|(document, number)| convert(document).with_context(|| format!("document {number}")))
        .collect()
}

fn items_of(mut document: Value) -> Vec<Value> {
    let is_list =
        document.get("kind").and_then(Value::as_str).is_some_and(|kind| kind.ends_with("List"));
    match document.get_mut("items").filter(|_| is_list).map(Value::take).unwrap_or(document) {
        Value::Array(items) => items.into_iter().flat_map(items_of).collect(),
        Value::Null => Vec::new(),
        document => vec![document],
    }
}

impl Manifest {
    /// Fails for a document that is no Kubernetes object.
    pub fn read(content: Value) -> Result<Self> {
        let text = |pointer| {
            let text = content.pointer(pointer).and_then(Value::as_str);
            text.filter(|text| !text.is_empty()).map(String::from)
        };
        let required = |pointer| {
            text(pointer).context("it is no Kubernetes object: it needs apiVersion and kind")
        };
        let (api_version, kind) = (required("/apiVersion")?, required("/kind")?);
        let name = text("/metadata/name").or(text("/metadata/generateName").map(|_| String::new()));
        let name = name.with_context(|| format!("the {kind} needs metadata.name, as a string"))?;
        Ok(Self { api_version, kind, namespace: text("/metadata/namespace"), name, content })
    }

    /// The API group, which is empty for the core one.
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// Its kind in its own version, or in the preferred one if the server no longer has that.
    pub fn kind_in(&self, kinds: &Kinds) -> Option<Kind> {
        let exact = kinds.exact(&self.api_version, &self.kind);
        exact.or_else(|| kinds.preferred(self.group(), &self.kind))
    }

    /// Whether it describes that object, if it is applied in that object's namespace.
    pub fn describes(&self, object: &ObjectName) -> bool {
        object.kind.is(self.group(), &self.kind)
            && self.name == object.name
            && self.namespace.as_ref().is_none_or(|namespace| {
                *namespace == object.namespace || !object.kind.is_namespaced
            })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const CLEAN: &str =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  text: |\n    é\n    b\n";

    fn documents(bytes: &[u8]) -> Vec<Value> {
        parse(&decode(bytes).unwrap(), Ok).unwrap()
    }

    #[test]
    fn reads_a_file_alike_however_it_was_saved() {
        let expected = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"text": "é\nb\n"}});
        let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            CLEAN.to_owned(),
            format!("\u{feff}{CLEAN}"),
            CLEAN.replace('\n', "\r\n"),
            format!("---\n# Source: empty.yaml\n---\n# Source: a.yaml\n{CLEAN}---\n"),
            json!({"apiVersion": "v1", "kind": "List", "items": [expected]}).to_string(),
        ];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(documents(&bytes), std::slice::from_ref(&expected), "{bytes:?}");
        }
    }

    #[test]
    fn splits_at_separators_alone() {
        let documents = ["a: |\n  ---\n----: 1\n", "--- # b\nb: 1\r\n", "---\r\n", "---"];
        assert_eq!(split(&documents.concat()), documents);
    }

    #[test]
    fn reads_scalars_as_kubectl_does() {
        let read = documents(b"{mode: 0644, flag: yes, quoted: 'yes', cpu: 0.5, 9000: tcp, a: 1, a: 2, none: , size: 1Gi}");
        let expected = json!({"mode": 420, "flag": true, "quoted": "yes", "cpu": 0.5, "9000": "tcp", "a": 2, "none": null, "size": "1Gi"});
        assert_eq!(read, [expected]);
    }

    #[test]
    fn names_the_place_of_a_mistake_and_quotes_nothing() {
        let message = |text: &str| format!("{:#}", parse(text, Manifest::read).err().unwrap());
        let broken = message("kind: Secret\nstringData:\n  password: hunter2\n b: [");
        assert!(broken.contains("line 4") && !broken.contains("hunter2"), "{broken}");
        assert_eq!(
            message(&format!("{CLEAN}---\nreplicas: 2\n")),
            "document 2: it is no Kubernetes object: it needs apiVersion and kind"
        );
    }
}
