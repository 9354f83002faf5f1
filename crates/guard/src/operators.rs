//! The table of operators: what is known of each, and how to tell its objects.

use json::{Cursor, Json};

use crate::write::{annotation, metadata};

/// What is known of one operator.
#[derive(Clone, Copy, Debug)]
pub struct Operator {
    /// Its name in a sentence.
    pub name: &'static str,
    marks: &'static [Mark],
    /// The paths that it restarts something over while they differ. They follow it, and are not kept.
    pub restarts_over: &'static [&'static [&'static str]],
    /// Whether it takes the record for a difference that it must mend, so that nothing is kept.
    pub refuses_record: bool,
    /// Whether it deletes its objects and creates them again at an upgrade.
    pub recreates: bool,
    /// The annotation that it compares with its own hash, in order to write only if they differ.
    pub hash: Option<&'static str>,
    /// What an editor should know or set, as whole sentences.
    pub advice: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
enum Mark {
    /// An owner has this API group and kind.
    Owner(&'static str, &'static str),
    /// The object has this annotation.
    Annotation(&'static str),
    /// An object of this kind has this label and value.
    Label(&'static str, &'static str, &'static str),
    /// This field manager owns something in it.
    Manager(&'static str),
}

const NVIDIA_HASH: &str = "nvidia.com/last-applied-hash";
const TEKTON_HASH: &str = "operator.tekton.dev/last-applied-hash";

const PLAIN: Operator = Operator {
    name: "",
    marks: &[],
    restarts_over: &[],
    refuses_record: false,
    recreates: false,
    hash: None,
    advice: None,
};

/// The first that fits an object counts.
const TABLE: &[Operator] = &[
    Operator {
        name: "NVIDIA's GPU operator",
        marks: &[Mark::Annotation(NVIDIA_HASH)],
        hash: Some(NVIDIA_HASH),
        ..PLAIN
    },
    Operator {
        name: "Tekton's operator",
        marks: &[
            Mark::Owner("operator.tekton.dev", "TektonInstallerSet"),
            Mark::Annotation(TEKTON_HASH),
        ],
        recreates: true,
        hash: Some(TEKTON_HASH),
        ..PLAIN
    },
    Operator {
        name: "Zalando's Postgres operator",
        marks: &[Mark::Label("StatefulSet", "application", "spilo")],
        refuses_record: true,
        ..PLAIN
    },
    Operator {
        name: "Argo CD's operator",
        marks: &[Mark::Owner("argoproj.io", "ArgoCD")],
        restarts_over: &[&["dex.config"], &["exec.enabled"]],
        ..PLAIN
    },
    Operator {
        name: "OLM",
        marks: &[Mark::Owner("operators.coreos.com", "ClusterServiceVersion")],
        restarts_over: &[&["spec", "template", "metadata", "annotations"]],
        ..PLAIN
    },
    Operator {
        name: "Kong's operator",
        marks: &[
            Mark::Owner("gateway-operator.konghq.com", "DataPlane"),
            Mark::Owner("gateway-operator.konghq.com", "ControlPlane"),
        ],
        advice: Some(
            "It never reports Ready while an edit stands. Make the change in the owner's podTemplateSpec instead.",
        ),
        ..PLAIN
    },
    Operator {
        name: "OpenShift's DNS operator",
        marks: &[Mark::Owner("operator.openshift.io", "DNS")],
        advice: Some(
            "It stays Progressing while the Pods' tolerations or node selector differ from its own. Set those under nodePlacement in the DNS resource.",
        ),
        ..PLAIN
    },
    Operator {
        name: "Argo CD",
        marks: &[
            Mark::Annotation("argocd.argoproj.io/tracking-id"),
            Mark::Manager("argocd-controller"),
            Mark::Manager("argocd-application-controller"),
        ],
        // Each of the three is needed. Without ServerSideApply the edit stays OutOfSync, and without
        // IncludeMutationWebhook the diff drops the record, which alone shows such a commit.
        advice: Some(
            "It shows an edit as OutOfSync for good, or with ServerSideDiff alone misses a commit to that field. Give the Application the sync option ServerSideApply=true, and the annotation argocd.argoproj.io/compare-options: ServerSideDiff=true,IncludeMutationWebhook=true.",
        ),
        ..PLAIN
    },
];

/// Annotations that ask a controller to do something once. Kept, they would ask for ever.
const REQUESTS: [&str; 16] = [
    "argocd.argoproj.io/refresh",
    "argocd.argoproj.io/hydrate",
    "reconcile.fluxcd.io/requestedAt",
    "reconcile.fluxcd.io/forceAt",
    "reconcile.fluxcd.io/resetAt",
    "strimzi.io/manual-rolling-update",
    "strimzi.io/delete-pod-and-pvc",
    "strimzi.io/force-renew",
    "strimzi.io/force-replace",
    "strimzi.io/restart",
    "strimzi.io/restart-task",
    "strimzi.io/rebalance",
    "cnpg.io/reloadedAt",
    "gardener.cloud/operation",
    "reboot.metal3.io",
    "force-sync",
];

/// The operator of `object`, if the table has it.
pub fn known(object: &Json) -> Option<&'static Operator> {
    TABLE.iter().find(|operator| operator.marks.iter().any(|mark| mark.is_on(object)))
}

/// Whether this annotation is a known request to a controller.
pub fn is_request(key: &str) -> bool {
    REQUESTS.contains(&key)
}

impl Mark {
    fn is_on(self, object: &Json) -> bool {
        let members = |list| metadata(object, list).into_iter().flat_map(Cursor::members);
        match self {
            Self::Annotation(key) => annotation(object, key).is_some(),
            Self::Manager(name) => {
                members("managedFields").any(|entry| has(entry, "manager", name))
            }
            Self::Label(kind, key, value) => {
                has(object.cursor(), "kind", kind)
                    && metadata(object, "labels").is_some_and(|labels| has(labels, key, value))
            }
            Self::Owner(group, kind) => members("ownerReferences").any(|owner| {
                let version =
                    || owner.get("apiVersion").and_then(Cursor::as_str).unwrap_or_default();
                has(owner, "kind", kind) && version().split('/').next() == Some(group)
            }),
        }
    }
}

fn has(object: Cursor, field: &str, value: &str) -> bool {
    object.get(field).and_then(Cursor::as_str).is_some_and(|text| text == value)
}
