//! What the policy knows of each kind, as data.

mod constraints;
mod defaults;
mod quantity;

use merge::{Schema, Tail, path::Step};

pub use self::{
    constraints::{Constraint, Fault, Rule},
    defaults::ALLOCATED,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Profile {
    pub schema: Schema,
    pub constraints: &'static [&'static [Constraint]],
    /// Values that the API server never lets go back.
    pub irreversible: &'static [Tail],
    /// Whether `spec/type` decides which other fields there may be.
    pub is_service: bool,
    /// Whether the values under `data` must stay out of all that the policy writes or says.
    pub is_secret: bool,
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

/// A custom resource mostly passes such parts on to a workload, so they are known by their names.
const CUSTOM: Profile = Profile {
    schema: Schema {
        holds_texts: false,
        is_normalised: false,
        keys: &[POD_KEYS],
        keyless: KEYLESS,
        argument_lists: ARGUMENT_LISTS,
        // An `env` entry has a value or a source, and a volume has one source.
        whole: &["env/*", "volumes/*"],
        vanishing: &["labels", "annotations", "nodeSelector"],
        // `kubectl scale` and autoscalers write through a subresource, where no record can follow.
        kept_by_path: &["/spec/replicas"],
        never_edits: &[RESTARTED_AT],
        allocated: &[],
        defaults: &[defaults::POD],
        numbers: None,
    },
    constraints: &[constraints::COMMON, constraints::ROLLOUT],
    irreversible: &[],
    is_service: false,
    is_secret: false,
};

/// The time that `kubectl rollout restart` writes.
const RESTARTED_AT: Tail = "/spec/template/metadata/annotations/*restartedAt";

const BUILT_IN: Schema = Schema {
    is_normalised: true,
    // The server copies `serviceAccountName` into this older name for it.
    never_edits: &[RESTARTED_AT, "spec/serviceAccount"],
    numbers: Some(defaults::QUANTITIES),
    ..CUSTOM.schema
};

/// The groups with a dot in their name that are not served from a custom resource definition.
const BUILT_IN_GROUPS: [&str; 5] =
    ["networking.k8s.io", "storage.k8s.io", "scheduling.k8s.io", "node.k8s.io", "discovery.k8s.io"];

impl Profile {
    pub fn of(group: &str, kind: &str) -> Self {
        let with = |schema| Self { schema, ..CUSTOM };
        match kind {
            _ if group.contains('.') && !BUILT_IN_GROUPS.contains(&group) => CUSTOM,
            "ConfigMap" if group.is_empty() => Self {
                schema: Schema {
                    holds_texts: true,
                    argument_lists: ARGUMENT_LISTS,
                    ..Schema::default()
                },
                ..Self::default()
            },
            "Secret" if group.is_empty() => Self {
                is_secret: true,
                ..with(Schema {
                    vanishing: &["/data", "labels", "annotations"],
                    kept_by_path: &["/data/*"],
                    ..Schema::default()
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

    pub fn is_irreversible(&self, path: &[Step]) -> bool {
        Schema::ends_in_any(path, self.irreversible)
    }

    /// Whether these are a pod template's annotations, which operators change to start a rollout.
    pub fn is_stamp(&self, path: &[Step]) -> bool {
        !self.schema.holds_texts && Schema::ends_in(path, "*emplate/metadata/annotations")
    }

    /// Whether an apply replaces all of this part of an `env` entry or a volume, and lists no field in it.
    pub fn is_applied_whole(&self, part: &[Step]) -> bool {
        Schema::ends_in_any(part, &["*Ref", "selector", "dataSource"])
    }

    /// Whether `path` is that of a volume, or of the name in a mount.
    pub fn is_of_volumes(&self, path: &[Step]) -> bool {
        !self.schema.holds_texts && Schema::ends_in_any(path, &["volumes/*", "volumeMounts/*/name"])
    }

    /// Whether a part is gone once nobody applies anything in it. The API server makes the others.
    pub fn may_be_dropped(&self, part: &[Step]) -> bool {
        let is_made =
            self.schema.is_normalised && Schema::ends_in_any(part, defaults::ALWAYS_THERE);
        !self.schema.holds_texts && part.len() > 1 && !is_made
    }
}
