//! The object of a write, seen as something that makes Pods: its owner, and the Pods it will make.

mod budget;
mod by_shape;
mod by_table;
mod others;
mod owner;
mod template;
mod templates;

use std::cell::OnceCell;

pub use self::{
    others::{CLAIM, made_by},
    owner::Owner,
    template::{LabelLayer, Obstacle, Template},
    templates::Templates,
};
use crate::{
    kinds::{self, Kind},
    settings::Field,
    write::Write,
};

/// The users as whom Kubernetes' own controllers write Pods, claims, ReplicaSets and Jobs.
pub const CONTROLLERS: [&str; 10] = [
    "system:kube-controller-manager",
    "system:serviceaccount:kube-system:cronjob-controller",
    "system:serviceaccount:kube-system:daemon-set-controller",
    "system:serviceaccount:kube-system:deployment-controller",
    "system:serviceaccount:kube-system:ephemeral-volume-controller",
    "system:serviceaccount:kube-system:job-controller",
    "system:serviceaccount:kube-system:persistent-volume-binder",
    "system:serviceaccount:kube-system:replicaset-controller",
    "system:serviceaccount:kube-system:replication-controller",
    "system:serviceaccount:kube-system:statefulset-controller",
];

/// A write, with what has been found out about its object.
pub struct Workload<'a> {
    pub write: &'a Write<'a>,
    with_labels: OnceCell<Templates>,
    with_annotations: OnceCell<Templates>,
}

impl<'a> Workload<'a> {
    pub fn new(write: &'a Write<'a>) -> Self {
        Self { write, with_labels: OnceCell::new(), with_annotations: OnceCell::new() }
    }

    pub fn is_pod(&self) -> bool {
        self.write.is_core("Pod")
    }

    /// Whether one of [`CONTROLLERS`] writes it, so that a denial would reach nobody. An owner
    /// reference cannot tell that, because anybody can write one.
    pub fn is_written_by_kubernetes(&self) -> bool {
        CONTROLLERS.contains(&&*self.write.request.user_info.username)
    }

    /// Its entry in the table of kinds.
    pub fn known_kind(&self) -> Option<&'static Kind> {
        let kind = &self.write.request.kind;
        kinds::find(&kind.group, &kind.kind)
    }

    /// Whether a controller replaces some of this text before a Pod gets it.
    pub fn has_variable(&self, text: &str) -> bool {
        self.known_kind().and_then(|kind| kind.variable).is_some_and(|start| text.contains(start))
    }

    /// Searched for on first use, because most requests need none.
    pub fn templates(&self, field: Field) -> &Templates {
        let found = match field {
            Field::Labels => &self.with_labels,
            Field::Annotations => &self.with_annotations,
        };
        found.get_or_init(|| {
            let kind = &self.write.request.kind;
            if self.is_pod() || kinds::only_describes_pods(&kind.group) {
                return Templates::default();
            }
            let mut templates = Templates::find(kind, field, self.write.object);
            if let Some(old) = self.write.old.filter(|_| templates.makes_pods()) {
                templates.pair_with(Templates::find(kind, field, old));
            }
            templates
        })
    }

    /// Whether the write changes what its Pods will be, and not only how many.
    pub fn changes_pods(&self) -> bool {
        let scaling = self.known_kind().map_or(&[][..], |kind| kind.scaling);
        self.templates(Field::Labels).any_changed(scaling)
    }

    /// The controlling owner, or else the first.
    pub fn owner(&self) -> Option<Owner> {
        Owner::among(&self.write.object.metadata.owner_references?.to_json())
    }

    pub fn controller(&self) -> Option<Owner> {
        self.owner().filter(Owner::is_controller)
    }
}
