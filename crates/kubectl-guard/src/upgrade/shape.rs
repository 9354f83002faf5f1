//! What the API server's OpenAPI document says of how a strategic patch treats each field.

use std::borrow::Cow;

use json::Json;

use crate::cluster::Kind;

/// The schema of one field, among all the schemas that it may refer to.
#[derive(Clone, Copy)]
pub struct Shape<'a>(Option<(&'a Json, &'a Json)>);

impl<'a> Shape<'a> {
    /// Every list is replaced whole, as in a JSON merge patch.
    pub const UNKNOWN: Self = Self(None);

    /// `None` for a custom resource, which takes no strategic patch.
    pub fn of_kind(document: &'a Json, kind: &Kind) -> Option<Self> {
        let is_for_kind = |named: &Json| named.get_str("kind").as_deref() == Some(&kind.name);
        let patches = document.get("paths")?.fields().filter_map(|(_, path)| path.get("patch"));
        let mut own = patches
            .filter(|patch| patch.get("x-kubernetes-group-version-kind").is_some_and(is_for_kind));
        own.find_map(|patch| {
            patch.at(&["requestBody", "content", "application/strategic-merge-patch+json"])
        })?;

        let schemas = document.at(&["components", "schemas"])?;
        let mut all = schemas.fields().map(|(_, schema)| schema);
        let schema = all.find(|schema| {
            schema.get_items("x-kubernetes-group-version-kind").iter().any(is_for_kind)
        })?;
        Some(Self::new(schema, schemas))
    }

    /// `schemas` are those that a `$ref` in `schema` can name.
    pub fn new(schema: &'a Json, schemas: &'a Json) -> Self {
        Self(Some((schema, schemas)))
    }

    /// That of one field of an object.
    pub fn field(self, name: &str) -> Self {
        self.below(&["properties", name])
    }

    /// That of a list's items.
    pub fn item(self) -> Self {
        self.below(&["items"])
    }

    /// Whether a list is merged with the stored one, instead of replacing it.
    pub fn merges(self) -> bool {
        self.has_strategy("merge")
    }

    /// Whether an object, or each item of a list, loses the fields that a patch does not name.
    pub fn retains_keys(self) -> bool {
        self.has_strategy("retainKeys")
    }

    /// The field by which a patch names an item of this list.
    pub fn merge_key(self) -> Option<Cow<'a, str>> {
        self.0?.0.get_str("x-kubernetes-patch-merge-key")
    }

    fn has_strategy(self, wanted: &str) -> bool {
        let strategies =
            self.0.and_then(|(schema, _)| schema.get_str("x-kubernetes-patch-strategy"));
        strategies.is_some_and(|all| all.split(',').any(|strategy| strategy == wanted))
    }

    fn below(self, path: &[&str]) -> Self {
        Self(self.0.and_then(|(schema, schemas)| {
            // A reference stands in `allOf` wherever the field says more than that.
            let reference = schema.get_items("allOf").first().unwrap_or(schema).get_str("$ref");
            let target = reference.and_then(|reference| schemas.get(reference.rsplit('/').next()?));
            Some((target.unwrap_or(schema).at(path)?, schemas))
        }))
    }
}
