//! `{"request", "settings"}`, read in one pass that keeps only what some check needs.
//!
//! Every Pod in the cluster pays for this pass. Large or rarely needed parts stay as text, and it
//! is a crate of its own so that it can be optimised for speed and the rest of the module for size.

mod same_text;

use std::{borrow::Cow, fmt, ops::Deref};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

pub use same_text::same_text;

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
    pub uid: Text<'a>,
    pub kind: Kind<'a>,
    pub operation: Operation,
    #[serde(default)]
    pub sub_resource: Text<'a>,
    #[serde(default)]
    pub name: Text<'a>,
    #[serde(default)]
    pub namespace: Text<'a>,
    #[serde(default, deserialize_with = "or_default")]
    pub user_info: UserInfo<'a>,
    #[serde(default, deserialize_with = "or_default")]
    pub options: Options<'a>,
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
    pub groups: Option<Vec<Text<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Options<'a> {
    pub field_manager: Text<'a>,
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
    pub name: Text<'a>,
    pub generate_name: Text<'a>,
    pub namespace: Text<'a>,
    pub uid: Text<'a>,
    deletion_timestamp: Text<'a>,
    #[serde(deserialize_with = "or_default")]
    pub labels: Pairs<'a>,
    #[serde(deserialize_with = "or_default")]
    pub annotations: Pairs<'a>,
    pub owner_references: Option<&'a RawValue>,
    pub managed_fields: Option<&'a RawValue>,
}

impl<'a> Payload<'a> {
    // Inlined, the generic parser would be compiled with its caller's optimisation level.
    #[inline(never)]
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }
}

impl Kind<'_> {
    pub fn is(&self, group: &str, kind: &str) -> bool {
        *self.group == *group && self.kind == kind
    }
}

impl Metadata<'_> {
    pub fn is_being_deleted(&self) -> bool {
        !self.deletion_timestamp.is_empty()
    }
}

/// A string that borrows from the input unless it holds escapes.
#[derive(Debug, Default, Deserialize)]
pub struct Str<'a>(#[serde(borrow)] pub Cow<'a, str>);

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
        self.0.iter().map(|(key, raw)| (key.as_ref(), unquote(raw.get())))
    }

    pub fn get(&self, key: &str) -> Option<Cow<'a, str>> {
        let (_, raw) = self.0.iter().rfind(|(candidate, _)| candidate == key)?;
        unquote(raw.get())
    }
}

/// What `json`, one valid JSON value, says if it is a string.
pub fn unquote(json: &str) -> Option<Cow<'_, str>> {
    let text = json.strip_prefix('"')?.strip_suffix('"')?;
    if text.as_bytes().contains(&b'\\') {
        serde_json::from_str(json).ok().map(|Str(text)| text)
    } else {
        Some(text.into())
    }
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
