//! One item of an object's `ownerReferences`.

use std::borrow::Cow;

use json::Json;

use crate::{cluster::ObjectId, kinds};

pub struct Owner(Json);

impl Owner {
    /// The controlling owner in a list of references, or else the first.
    pub fn among(references: &Json) -> Option<Self> {
        let mut owners = references.items()?.iter().cloned().map(Self);
        let first = owners.next()?;
        if first.is_controller() {
            return Some(first);
        }
        owners.find(Self::is_controller).or(Some(first))
    }

    pub fn is_controller(&self) -> bool {
        self.0.get("controller").is_some_and(Json::is_true)
    }

    pub fn uid(&self) -> Cow<'_, str> {
        self.field("uid")
    }

    /// An owner is in the namespace of what it owns, or in none.
    pub fn id(&self, namespace: &str) -> ObjectId {
        ObjectId::new(
            &self.field("apiVersion"),
            &self.field("kind"),
            namespace,
            &self.field("name"),
        )
    }

    /// How a message names it. An owner of an unknown kind may be cluster-scoped, as NVIDIA's
    /// ClusterPolicy is, so that gets no namespace.
    pub fn described(&self, namespace: &str) -> ObjectId {
        let api_version = self.field("apiVersion");
        let (group, _) = api_version.split_once('/').unwrap_or_default();
        let is_namespaced =
            matches!(group, "apps" | "batch") || kinds::find(group, &self.field("kind")).is_some();
        self.id(if is_namespaced { namespace } else { "" })
    }

    pub fn name(&self) -> Cow<'_, str> {
        self.field("name")
    }

    fn field(&self, name: &str) -> Cow<'_, str> {
        self.0.get_str(name).unwrap_or_default()
    }
}
