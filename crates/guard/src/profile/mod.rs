//! What the policy knows of each kind, as data.

mod constraints;
mod containers;
mod defaults;
mod images;
mod layout;
mod quantity;

use merge::{Schema, Tail, path::Step};

pub(crate) use self::{
    constraints::{Constraint, Fault, Rule},
    defaults::ALLOCATED,
    layout::Layout,
};

/// What is known of one kind.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// What the merge needs to know.
    pub schema: Schema,
    pub(crate) layout: Layout,
    /// The members of the document's root that are never guarded.
    pub(crate) unguarded: &'static [&'static str],
    /// Whether the record names the kind, since a controller may copy it to an object of another.
    pub(crate) is_named_in_record: bool,
    /// Whether `immutable: true` ends all changes of the data.
    pub(crate) may_be_immutable: bool,
    pub(crate) constraints: &'static [&'static [Constraint]],
    /// Values that the API server never lets go back.
    pub(crate) irreversible: &'static [Tail],
    /// Whether `spec/type` decides which other fields there may be.
    pub(crate) is_service: bool,
    /// Whether the values under `data` must stay out of all that the policy writes or says.
    pub(crate) is_secret: bool,
}

type Keys = &'static [(Tail, &'static [&'static str])];

/// Those of Kubernetes' own schema, where they are not the first of the usual fields. They hold for
/// a pod template wherever it lies.
const POD_KEYS: Keys = &[
    ("*ontainers/*/ports", &["containerPort", "protocol"]),
    ("*ontainers/*/volumeMounts", &["mountPath"]),
    ("*ontainers/*/volumeDevices", &["devicePath"]),
    ("hostAliases", &["ip"]),
    ("topologySpreadConstraints", &["topologyKey", "whenUnsatisfiable"]),
];
const SERVICE_KEYS: Keys = &[("/spec/ports", &["port", "protocol"])];

/// Kubernetes gives these lists no key.
const INGRESS_KEYS: Keys = &[("/spec/rules", &["host"]), ("http/paths", &["path"])];
const NETWORK_POLICY_KEYS: Keys = &[("*gress/*/ports", &["port", "protocol"])];

const KEYLESS: Keys = &[
    ("tolerations", &["key"]),
    ("matchExpressions", &["key"]),
    ("nodeSelectorTerms", &[]),
    ("*DuringSchedulingIgnoredDuringExecution", &[]),
    ("envFrom", &["configMapRef", "secretRef"]),
];

const ARGUMENT_LISTS: &[&str] = &["command", "args"];

/// Missing, each of these allows every node, peer or port.
const ALTERNATIVES: &[Tail] =
    &["nodeSelectorTerms", "ingress/*/from", "egress/*/to", "*gress/*/ports"];

/// Empty, each of these matches every Pod or node.
const SELECTORS: &[Tail] = &["*elector", "matchLabels"];

/// `managedFields` lists these without members, as it does an object that was written empty.
const ATOMIC: &[Tail] =
    &["*elector", "*Ref", "requiredDuringSchedulingIgnoredDuringExecution", "service/port"];

/// What holds in any JSON or YAML that a string has.
const TEXT: Schema = Schema {
    is_text: true,
    argument_lists: ARGUMENT_LISTS,
    alternatives: ALTERNATIVES,
    selectors: SELECTORS,
    hotfixes: images::FIELDS,
    rebase: Some(images::in_mirror),
    ..Schema::PLAIN
};

const CONFIG_MAP: Profile = Profile {
    schema: Schema {
        has_only_texts: true,
        is_text: false,
        of_texts: Some(&TEXT),
        vanishing: &["labels", "annotations"],
        ..TEXT
    },
    layout: Layout::Keys,
    unguarded: &[],
    is_named_in_record: false,
    may_be_immutable: true,
    constraints: &[],
    ..CUSTOM
};

/// A custom resource mostly passes such parts on to a workload, so they are known by their names.
const CUSTOM: Profile = Profile {
    schema: Schema {
        of_texts: Some(&TEXT),
        is_text: false,
        keys: &[POD_KEYS],
        keyless: KEYLESS,
        // An `env` entry has a value or a source, and a volume has one source.
        whole: &["env/*", "volumes/*"],
        vanishing: &[
            "labels",
            "annotations",
            "nodeSelector",
            "resources/limits",
            "resources/requests",
        ],
        // `kubectl scale` and autoscalers write through a subresource, where no record can follow.
        kept_by_path: &["/spec/replicas"],
        never_edits: &[RESTARTED_AT],
        count_faults: Some(constraints::count_faults),
        defaults: &[defaults::POD],
        ..TEXT
    },
    layout: Layout::Object,
    unguarded: &["apiVersion", "kind", "status"],
    is_named_in_record: true,
    may_be_immutable: false,
    constraints: &[constraints::COMMON, constraints::ROLLOUT],
    irreversible: &[],
    is_service: false,
    is_secret: false,
};

/// The time that `kubectl rollout restart` writes.
const RESTARTED_AT: Tail = "/spec/template/metadata/annotations/*restartedAt";

const BUILT_IN: Schema = Schema {
    is_normalised: true,
    aliases: &[("spec/serviceAccount", "serviceAccountName")],
    numbers: Some(defaults::QUANTITIES),
    ..CUSTOM.schema
};

/// The groups with a dot in their name that are not served from a custom resource definition.
const BUILT_IN_GROUPS: [&str; 5] =
    ["networking.k8s.io", "storage.k8s.io", "scheduling.k8s.io", "node.k8s.io", "discovery.k8s.io"];

impl Profile {
    /// The profile of a kind.
    pub fn of(group: &str, kind: &str) -> Self {
        let with = |schema| Self { schema, ..CUSTOM };
        match kind {
            _ if group.contains('.') && !BUILT_IN_GROUPS.contains(&group) => CUSTOM,
            "ConfigMap" if group.is_empty() => CONFIG_MAP,
            "Secret" if group.is_empty() => Self {
                is_secret: true,
                may_be_immutable: true,
                ..with(Schema {
                    vanishing: &["/data", "labels", "annotations"],
                    kept_by_path: &["/data/*"],
                    ..Schema::PLAIN
                })
            },
            "Deployment" => {
                with(Schema { defaults: &[defaults::POD, defaults::DEPLOYMENT], ..BUILT_IN })
            }
            "StatefulSet" => {
                with(Schema { defaults: &[defaults::POD, defaults::OTHER_WORKLOADS], ..BUILT_IN })
            }
            "DaemonSet" => Self {
                constraints: &[constraints::COMMON, constraints::DAEMON_SET],
                ..with(Schema { defaults: &[defaults::POD, defaults::OTHER_WORKLOADS], ..BUILT_IN })
            },
            "Service" => Self {
                is_service: true,
                ..with(Schema {
                    keys: &[SERVICE_KEYS],
                    defaults: &[defaults::SERVICE],
                    allocated: ALLOCATED,
                    ..BUILT_IN
                })
            },
            "Ingress" => with(Schema { keys: &[INGRESS_KEYS], ..BUILT_IN }),
            "NetworkPolicy" => with(Schema { keys: &[NETWORK_POLICY_KEYS], ..BUILT_IN }),
            "HorizontalPodAutoscaler" => {
                with(Schema { defaults: &[defaults::AUTOSCALER], ..BUILT_IN })
            }
            "PersistentVolumeClaim" => {
                Self { irreversible: &["/spec/resources/requests/storage"], ..with(BUILT_IN) }
            }
            _ => with(BUILT_IN),
        }
    }

    /// Whether the API server lets the value at `path` never go back.
    pub fn is_irreversible(&self, path: &[Step]) -> bool {
        Schema::ends_in_any(path, self.irreversible)
    }

    /// Whether the `scale` subresource writes the value at `path`.
    pub(crate) fn is_scaled(&self, path: &[Step]) -> bool {
        Schema::ends_in(path, "/spec/replicas")
    }

    /// Whether these are a pod template's annotations, which operators change to start a rollout.
    pub fn is_stamp(&self, path: &[Step]) -> bool {
        Schema::ends_in(path, "*emplate/metadata/annotations")
    }

    /// Whether `path` is that of a volume, or of the name in a mount.
    pub fn is_of_volumes(&self, path: &[Step]) -> bool {
        Schema::ends_in_any(path, &["volumes/*", "volumeMounts/*/name"])
    }

    /// Whether field managers own the object at `path` as one value.
    pub(crate) fn is_atomic(&self, path: &[Step]) -> bool {
        Schema::ends_in_any(path, ATOMIC)
    }

    /// Whether a part is gone once nobody applies anything in it. The API server makes the others.
    pub fn may_be_dropped(&self, part: &[Step]) -> bool {
        let is_made =
            self.schema.is_normalised && Schema::ends_in_any(part, defaults::ALWAYS_THERE);
        part.len() > 1 && !is_made && !Schema::ends_in_any(part, self.schema.vanishing)
    }
}
