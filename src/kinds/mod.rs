//! What controllers are known to do beyond making Pods from pod templates, as data.
//!
//! A path is steps joined by `/`, where `*` is each item of a list or each field of a map. It starts
//! at [`Kind::root`], or with `./` at the place that [`Pod::at`] found.

mod table;

pub use self::table::{RAY, RAY_NODE_STAMPS, RAY_SUBMITTER_STAMPS};
use crate::settings::ReferenceKind;

type Path = &'static str;

pub struct Kind {
    group: &'static str,
    kind: &'static str,
    /// The item of the chart's `integrations` that adds it.
    pub integration: Option<&'static str>,
    /// The spec of one run, from the object's `spec`.
    pub root: Path,
    /// The Pods that it makes. With none, they are found as pod templates, by their shape.
    pub pods: &'static [Pod],
    /// What its controller adds to the Pods of its templates.
    pub beside_templates: &'static [(Path, Part)],
    /// Whether a run is a RayJob, which gets a submitter Pod even without a template for it.
    pub has_submitter: bool,
    /// The metadata that it gives to each run that it starts, from the object's `spec`.
    pub metadata_of_runs: Option<Path>,
    /// Whether a later change of its own labels never reaches its Pods.
    pub copies_labels_once: bool,
    /// Whether the API server refuses a change to its template.
    pub has_fixed_template: bool,
    /// What starts a variable, which the controller fills in after admission.
    pub variable: Option<&'static str>,
    /// The name of a claim that is not to be found, but made.
    pub claim_on_demand: Option<&'static str>,
    /// Fields that stand beside a Pod's own, and only say how many Pods there are.
    pub scaling: &'static [&'static str],
}

/// One sort of Pod that a kind makes.
pub struct Pod {
    /// There is a Pod for each map at these paths.
    pub at: &'static [Path],
    /// Unless this is empty, only for a map that has one of these fields.
    pub having: &'static [&'static str],
    /// Where its labels come from. A later layer wins.
    pub labels: &'static [Layer],
    /// Where a person best adds a label that it lacks, if there is such a place.
    pub add_labels_to: Option<Layer>,
    /// Where its spec comes from. Of several service accounts or priority classes, the first wins.
    pub parts: &'static [&'static [(Path, Part)]],
    /// Whether an object that the policy does not read may name its service account.
    pub may_inherit_account: bool,
}

/// A place from which a Pod takes its labels, and in the same way its annotations.
#[derive(Clone, Copy)]
pub enum Layer {
    /// The object's own `metadata`.
    Own,
    /// The object's own labels, and none of its annotations.
    OwnLabels,
    /// The fields `labels` and `annotations` of the map at this path.
    In(Path),
    /// The fields of a map that start with a prefix and then `label.` or `annotation.`.
    Prefixed(Path, &'static str),
    /// A text such as `team:a,tier:b`, in the field whose name goes on with `labels` or `annotations`.
    Listed(Path),
    /// Labels that the controller sets itself.
    Stamped(&'static [(&'static str, Stamp)]),
}

/// The value of a label that a controller sets itself.
#[derive(Clone, Copy, Debug)]
pub enum Stamp {
    Text(&'static str),
    /// The workload's name.
    OwnName,
    /// One that is known only once the Pod is made.
    Undecided,
}

/// What the value at a path becomes in the Pod.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// A pod spec, or a map that spells its fields as one does.
    Spec,
    Container,
    /// An item of `env`.
    Variable,
    Volume,
    /// The name of an object.
    Name(ReferenceKind),
    /// A map with the `name` and `key` of a Secret.
    SecretKey,
    /// A URI that names a claim if it starts with `pvc://`.
    StorageUri,
}

/// What is known of a kind. Any other makes Pods from its templates, if it has some.
pub fn find(group: &str, kind: &str) -> Option<&'static Kind> {
    table::KINDS.iter().find(|known| known.kind == kind && known.group == group)
}

/// Whether a group's objects describe Pods, in schemas, rules and settings, and create none.
pub fn only_describes_pods(group: &str) -> bool {
    table::DESCRIBING_GROUPS.contains(&group)
}

/// The fields that are pod templates in a group even before they have containers.
pub fn template_fields(group: &str) -> &'static [&'static str] {
    match group {
        "" | "apps" | "batch" => &["template"],
        RAY => &["template", SUBMITTER_TEMPLATE],
        _ => &[],
    }
}

/// The field of a RayJob that holds the template of its submitter.
pub const SUBMITTER_TEMPLATE: &str = "submitterPodTemplate";
