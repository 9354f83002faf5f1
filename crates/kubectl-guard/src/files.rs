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

use crate::cluster::ObjectName;

/// One object as somebody ships it.
pub struct Manifest {
    pub api_version: String,
    pub kind: String,
    pub namespace: Option<String>,
    /// Empty where the server is to generate one.
    pub name: String,
    pub content: Value,
}

/// The documents of all the files, each made a `T`.
pub fn read<T>(paths: &[PathBuf], convert: fn(Value) -> Result<T>) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for path in paths {
        let is_input = path == Path::new("-");
        let name = if is_input { "standard input".to_owned() } else { path.display().to_string() };
        let text = if is_input { decode(io::stdin()) } else { File::open(path).and_then(decode) };
        let documents = text.map_err(anyhow::Error::new).and_then(|text| parse(&text, convert));
        let documents = documents.with_context(|| format!("cannot read {name}"))?;
        // A `helm template` that fails leaves its pipe empty, and that must not pass for a clean preview.
        ensure!(!documents.is_empty(), "{name} is empty");
        all.extend(documents);
    }
    Ok(all)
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
    numbered.map(|(it, number)| convert(it).with_context(|| format!("document {number}"))).collect()
}

fn items_of(mut document: Value) -> Vec<Value> {
    let is_list =
        document.get("kind").and_then(Value::as_str).is_some_and(|it| it.ends_with("List"));
    match document.get_mut("items").filter(|_| is_list).map(Value::take).unwrap_or(document) {
        Value::Array(items) => items.into_iter().flat_map(items_of).collect(),
        Value::Null => Vec::new(),
        document => vec![document],
    }
}

impl Manifest {
    pub fn read(content: Value) -> Result<Self> {
        let text = |pointer| {
            let text = content.pointer(pointer).and_then(Value::as_str);
            text.filter(|it| !it.is_empty()).map(String::from)
        };
        let required = |pointer| {
            text(pointer).context("it is no Kubernetes object: it needs apiVersion and kind")
        };
        let (api_version, kind) = (required("/apiVersion")?, required("/kind")?);
        let name = text("/metadata/name").or(text("/metadata/generateName").map(|_| String::new()));
        let name = name.with_context(|| format!("the {kind} needs metadata.name, as a string"))?;
        Ok(Self { api_version, kind, namespace: text("/metadata/namespace"), name, content })
    }

    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// Whether it describes that object, if it is applied in that object's namespace.
    pub fn describes(&self, object: &ObjectName) -> bool {
        object.kind.is(self.group(), &self.kind)
            && self.name == object.name
            && self
                .namespace
                .as_ref()
                .is_none_or(|it| *it == object.namespace || !object.kind.is_namespaced)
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
