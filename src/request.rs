//! `{"request", "settings"}`, read in one pass that keeps only what some check needs.
//!
//! Every Pod in the cluster pays for this pass. Large or rarely needed parts stay as text.

use std::{borrow::Cow, fmt, ops::Deref};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::{
    glob::{self, Glob},
    json::{Json, Str},
    wording,
};

#[derive(Deserialize)]
pub struct Payload<'a> {
    #[serde(borrow)]
    pub request: Request<'a>,
    #[serde(default)]
    pub settings: serde_json::Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Request<'a> {
    #[serde(default)]
    uid: Text<'a>,
    pub kind: Kind<'a>,
    pub operation: Operation,
    #[serde(default)]
    pub sub_resource: Text<'a>,
    #[serde(default)]
    name: Text<'a>,
    #[serde(default)]
    namespace: Text<'a>,
    #[serde(default, deserialize_with = "or_default")]
    pub user_info: UserInfo<'a>,
    #[serde(default, deserialize_with = "or_default")]
    options: Options<'a>,
    pub object: Option<Object<'a>>,
    pub old_object: Option<Object<'a>>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Kind<'a> {
    #[serde(default)]
    pub group: Text<'a>,
    #[serde(borrow)]
    pub kind: Cow<'a, str>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct UserInfo<'a> {
    pub username: Text<'a>,
    groups: Option<Vec<Text<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Options<'a> {
    field_manager: Text<'a>,
}

/// Outside `metadata` a custom resource may give any field any type, so those stay as text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Object<'a> {
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Metadata<'a>,
    pub spec: Option<&'a RawValue>,
    pub data: Option<&'a RawValue>,
    pub binary_data: Option<&'a RawValue>,
    pub immutable: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Metadata<'a> {
    name: Text<'a>,
    generate_name: Text<'a>,
    namespace: Text<'a>,
    pub uid: Text<'a>,
    deletion_timestamp: Text<'a>,
    #[serde(deserialize_with = "or_default")]
    pub labels: Pairs<'a>,
    #[serde(deserialize_with = "or_default")]
    pub annotations: Pairs<'a>,
    pub owner_references: Option<&'a RawValue>,
    pub managed_fields: Option<&'a RawValue>,
}

impl Kind<'_> {
    pub fn is(&self, group: &str, kind: &str) -> bool {
        *self.group == *group && self.kind == kind
    }
}

impl UserInfo<'_> {
    pub fn is_among(&self, users: &[Glob], groups: &[Glob]) -> bool {
        glob::any_matches(users, &self.username)
            || self.groups.iter().flatten().any(|group| glob::any_matches(groups, group))
    }
}

impl Metadata<'_> {
    pub fn is_being_deleted(&self) -> bool {
        !self.deletion_timestamp.is_empty()
    }
}

/// A CREATE or UPDATE of a whole object: the only requests that are checked.
pub struct Write<'a> {
    pub request: &'a Request<'a>,
    pub object: &'a Object<'a>,
    /// The stored object of an UPDATE.
    pub old: Option<&'a Object<'a>>,
}

impl<'a> Write<'a> {
    /// The object's name, or the prefix of the name that it has yet to be given.
    pub fn name(&self) -> &'a str {
        let metadata = &self.object.metadata;
        first_given(&[&metadata.name, &self.request.name, &metadata.generate_name])
    }

    /// Empty for a cluster-scoped object.
    pub fn namespace(&self) -> &'a str {
        // The API server gives a Namespace its own name as the request's namespace.
        if self.is_core("Namespace") {
            return "";
        }
        first_given(&[&self.request.namespace, &self.object.metadata.namespace])
    }

    pub fn is_core(&self, kind: &str) -> bool {
        self.request.kind.is("", kind)
    }

    pub fn field_manager(&self) -> &'a str {
        &self.request.options.field_manager
    }

    /// Whether Kubewarden's audit scanner sent this, replaying a stored object as a CREATE.
    pub fn is_audit(&self) -> bool {
        let request = self.request;
        request.user_info.username.is_empty()
            && !request.uid.is_empty()
            && *request.uid == *self.object.metadata.uid
    }

    pub fn is_being_deleted(&self) -> bool {
        self.object.metadata.is_being_deleted()
            || self.old.is_some_and(|old| old.metadata.is_being_deleted())
    }

    /// `Pod apps/web`
    pub fn describe(&self) -> String {
        let kind = &self.request.kind.kind;
        wording::item(&match self.namespace() {
            "" => format!("{kind} {}", self.name()),
            namespace => format!("{kind} {namespace}/{}", self.name()),
        })
    }
}

fn first_given<'a>(texts: &[&'a Text]) -> &'a str {
    let given = texts.iter().find(|text| !text.is_empty());
    given.map_or("", |&text| text)
}

/// Reads the payload a second time for all of `request.object`, which only a patch needs.
pub fn whole_object(payload: &str) -> Option<Json> {
    let payload = Json::object_from_valid(payload);
    payload.at(&["request", "object"]).cloned()
}

/// A string for which absent, `null` and empty are the same, as they are to Kubernetes.
#[derive(Default, Deserialize)]
pub struct Text<'a>(#[serde(borrow)] Option<Str<'a>>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.as_ref().map_or("", |Str(text)| text)
    }
}

/// Labels or annotations. A value is unescaped only when it is asked for.
#[derive(Default)]
pub struct Pairs<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Pairs<'a> {
    /// Each key with its value, which is `None` where it is not a string.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<Cow<'a, str>>)> {
        self.0.iter().map(|(key, raw)| (key.as_ref(), unescape(raw)))
    }

    pub fn get(&self, key: &str) -> Option<Cow<'a, str>> {
        let (_, raw) = self.0.iter().rfind(|(candidate, _)| candidate == key)?;
        unescape(raw)
    }
}

fn unescape(raw: &RawValue) -> Option<Cow<'_, str>> {
    serde_json::from_str(raw.get()).ok().map(|Str(text)| text)
}

impl<'de: 'a, 'a> Deserialize<'de> for Pairs<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(8)))
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Pairs<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Str(key), value)) = map.next_entry()? {
            self.0.push((key, value));
        }
        Ok(self)
    }
}

fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Deserialize<'de>,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
