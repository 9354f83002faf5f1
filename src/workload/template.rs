//! One sort of object that a workload will make, in the same form whatever the workload's kind.

use json::Json;

use crate::{
    kinds::{self, Part, Stamp},
    settings::Field,
};

/// A Pod, unless it stands in [`super::Templates::others`]. It is read for one [`Field`], so its
/// labels may be annotations.
#[derive(Debug, Default)]
pub struct Template {
    /// Such as `spec.workerGroupSpecs[1].template`.
    pub(super) path: String,
    /// The path with names for list indexes, which shift when a neighbour is removed.
    pub(super) place: String,
    /// All that the Pods are made from. If any of it changes, there are new Pods.
    pub(super) inputs: Vec<Json>,
    /// A later layer wins.
    pub labels: Vec<LabelLayer>,
    /// Where a person best adds a label that the Pods lack.
    pub add_labels_to: String,
    /// What stands in the way of that.
    pub obstacle: Option<Obstacle>,
    /// The metadata of objects that will stand between the workload and its Pods, nearest last.
    pub owners: Vec<Json>,
    pub parts: Vec<(Part, Json)>,
    /// Whether an object that the policy does not read may name the service account.
    pub may_inherit_account: bool,
    /// On an UPDATE, the position of its earlier self among the stored object's templates.
    pub(super) earlier: Option<usize>,
}

/// Why a label cannot simply be added to a template.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// KubeRay makes a RayJob's submitter even without a template.
    DefaultSubmitter,
    /// The controller passes no label on, as with KServe's tokenizer.
    NoPlace,
}

/// One of the places from which a controller takes labels.
#[derive(Debug)]
pub enum LabelLayer {
    /// The workload's own.
    Own,
    /// The fields of `map` that start with `prefix`, without it.
    Map { path: String, map: Json, prefix: String },
    /// A text such as `team:a,tier:b`.
    Listed { path: String, text: String },
    /// Those that the controller sets itself.
    Stamped(&'static [(&'static str, Stamp)]),
}

impl Template {
    /// A pod template as Kubernetes defines it, or the place where one could be.
    pub(super) fn standard(field: Field, path: &str, place: &str, value: Option<&Json>) -> Self {
        let mut template = Self {
            path: path.to_owned(),
            place: place.to_owned(),
            inputs: value.into_iter().cloned().collect(),
            add_labels_to: format!("{path}.{}", field.own_path()),
            ..Self::default()
        };
        if let Some(map) = value.and_then(|value| value.at(&["metadata", field.name()])) {
            let path = template.add_labels_to.clone();
            template.labels.push(LabelLayer::Map { path, map: map.clone(), prefix: String::new() });
        }
        if let Some(spec) = value.and_then(|value| value.get("spec")) {
            template.parts.push((Part::Spec, spec.clone()));
        }
        template
    }

    pub(super) fn lay_labels_over(&mut self, path: String, map: Json, prefix: String) {
        self.inputs.push(map.clone());
        self.labels.push(LabelLayer::Map { path, map, prefix });
    }

    /// Adds what KubeRay sets on the Pods of the template that has this name.
    pub(super) fn stamp_as_ray(&mut self, field: Field, name: &str) {
        match field {
            Field::Annotations => {}
            Field::Labels if name == kinds::SUBMITTER_TEMPLATE => {
                self.labels.push(LabelLayer::Stamped(kinds::RAY_SUBMITTER_STAMPS));
            }
            Field::Labels => self.labels.insert(0, LabelLayer::Stamped(kinds::RAY_NODE_STAMPS)),
        }
    }
}

/// What tells an item of a list from its neighbours, wherever it stands. It is empty if nothing does.
pub(super) fn name_of(item: &Json) -> String {
    let name = item.get_str("groupName").or_else(|| item.get_str("name"));
    crate::wording::item(&name.unwrap_or_default())
}
