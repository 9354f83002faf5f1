//! The object of a write, seen as something that makes Pods: its owner and its pod templates.

mod templates;

use std::cell::OnceCell;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;

pub use self::templates::{LabelOrigin, Template, Templates};
use crate::{json::Json, write::Write};

pub struct Workload<'a> {
    pub write: &'a Write<'a>,
    templates: OnceCell<Templates>,
}

impl<'a> Workload<'a> {
    pub fn new(write: &'a Write<'a>) -> Self {
        let templates = OnceCell::new();
        Self { write, templates }
    }

    pub fn is_pod(&self) -> bool {
        self.write.is_core("Pod")
    }

    /// Searched for on first use, because most requests need none.
    pub fn templates(&self) -> &Templates {
        self.templates.get_or_init(|| {
            let kind = &self.write.request.kind;
            let mut templates = templates::find(kind, self.write.object);
            if let Some(old) = self.write.old.filter(|_| templates.makes_pods()) {
                templates.compare_with(templates::find(kind, old));
            }
            templates
        })
    }

    pub fn owner(&self) -> Option<OwnerReference> {
        owner_among(&Json::from_raw(self.write.object.metadata.owner_references?))
    }

    pub fn is_controlled(&self) -> bool {
        self.owner().is_some_and(|owner| owner.controller == Some(true))
    }
}

/// The controlling owner in a list of `ownerReferences`, or else the first.
pub fn owner_among(references: &Json) -> Option<OwnerReference> {
    let references = references.items()?;
    let is_controller = |reference: &&Json| reference.get("controller").is_some_and(Json::is_true);
    let chosen = references.iter().find(is_controller).or(references.first())?;
    serde_json::from_str(&chosen.text()).ok()
}
