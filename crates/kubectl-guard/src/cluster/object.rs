//! One object of the cluster, and its name.

use std::{borrow::Cow, cmp::Ordering, fmt};

use anyhow::Result;
use json::Json;
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::Value;

use super::{Kind, transport::encoded};

/// Two names are equal if they are of one object, in whichever version of its kind.
#[derive(Clone, Debug)]
pub struct ObjectName {
    pub kind: Kind,
    /// Empty for a cluster-scoped kind.
    pub namespace: String,
    pub name: String,
}

/// An object as the API server sent it, whole or with its metadata alone.
#[derive(Clone)]
pub struct Object {
    pub name: ObjectName,
    pub json: Json,
}

impl ObjectName {
    /// A cluster-scoped kind ignores `namespace`.
    pub fn new(kind: Kind, namespace: &str, name: &str) -> Self {
        let namespace = if kind.is_namespaced { namespace } else { "" };
        Self { kind, namespace: namespace.to_owned(), name: name.to_owned() }
    }

    /// `deployment.apps/app`
    pub fn short(&self) -> String {
        format!("{}/{}", self.kind.singular(), self.name)
    }

    /// Its path on the API server.
    pub(super) fn url(&self) -> String {
        format!("{}/{}", self.kind.url(Some(&self.namespace)), encoded(&self.name))
    }
}

impl Ord for ObjectName {
    fn cmp(&self, other: &Self) -> Ordering {
        let kind =
            self.kind.name.cmp(&other.kind.name).then(self.kind.group.cmp(&other.kind.group));
        kind.then(self.namespace.cmp(&other.namespace)).then(self.name.cmp(&other.name))
    }
}

impl PartialOrd for ObjectName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ObjectName {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ObjectName {}

impl fmt::Display for ObjectName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.namespace.as_str() {
            "" => formatter.write_str(&self.short()),
            namespace => write!(formatter, "{} in {namespace}", self.short()),
        }
    }
}

impl Serialize for ObjectName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("apiVersion", &self.kind.api_version())?;
        fields.serialize_entry("kind", &self.kind.name)?;
        fields.serialize_entry("namespace", &self.namespace)?;
        fields.serialize_entry("name", &self.name)?;
        fields.end()
    }
}

impl Object {
    /// The items of a list do not name their kind, so the caller does.
    pub fn new(kind: &Kind, json: Json) -> Self {
        let [namespace, name] = ["namespace", "name"]
            .map(|field| text_at(&json, &["metadata", field]).unwrap_or_default());
        Self { name: ObjectName::new(kind.clone(), &namespace, &name), json }
    }

    /// Its kind, in the version that it was read in.
    pub fn kind(&self) -> &Kind {
        &self.name.kind
    }

    /// The string at that path, if it is one.
    pub fn text_at(&self, path: &[&str]) -> Option<Cow<'_, str>> {
        text_at(&self.json, path)
    }

    /// The value of one label.
    pub fn label(&self, key: &str) -> Option<Cow<'_, str>> {
        self.text_at(&["metadata", "labels", key])
    }

    /// The value of one annotation.
    pub fn annotation(&self, key: &str) -> Option<Cow<'_, str>> {
        self.text_at(&["metadata", "annotations", key])
    }

    /// Whether it has the policy's record, readable or not.
    pub fn has_record(&self) -> bool {
        self.json.at(&["metadata", "annotations", guard::RECORD]).is_some()
    }

    /// The items of a list in its metadata.
    pub fn metadata_items(&self, list: &str) -> &[Json] {
        self.json.at(&["metadata", list]).and_then(Json::items).unwrap_or_default()
    }

    /// The owner that controls it.
    pub fn controller(&self) -> Option<&Json> {
        let mut owners = self.metadata_items("ownerReferences").iter();
        owners.find(|owner| owner.get("controller").is_some_and(Json::is_true))
    }

    /// A copy that does not keep the whole page of a list in memory.
    pub fn detached(&self) -> Self {
        Self { name: self.name.clone(), json: Json::from_valid(self.json.text()) }
    }

    /// A copy for the libraries that work on serde's values.
    pub fn to_value(&self) -> Result<Value> {
        Ok(serde_json::from_str(&self.json.text())?)
    }
}

fn text_at<'a>(json: &'a Json, path: &[&str]) -> Option<Cow<'a, str>> {
    json.at(path)?.as_str()
}
