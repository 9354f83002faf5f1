//! The API server's rules that tie a container's fields to each other's, or to its Pod's.

use json::Json;
use merge::path::{Path, Step};

use super::{Fault, Rule, quantity};

struct Tie {
    of_pod: &'static [&'static str],
    of_container: &'static [&'static str],
    is_broken: fn(&Container) -> bool,
}

struct Container<'a> {
    pod: &'a Json,
    fields: &'a Json,
    is_init: bool,
}

const TIES: [Tie; 8] = [
    Tie {
        of_pod: &["hostNetwork"],
        of_container: &["ports"],
        is_broken: maps_port_on_host_network,
    },
    Tie { of_pod: &["resources"], of_container: &["resources"], is_broken: is_past_pods_resources },
    Tie { of_pod: &["resourceClaims"], of_container: &["resources"], is_broken: lacks_claim },
    Tie {
        of_pod: &["hostUsers"],
        of_container: &["securityContext"],
        is_broken: unmasks_hosts_proc,
    },
    Tie {
        of_pod: &[],
        of_container: &["securityContext", "volumeMounts"],
        is_broken: propagates_unprivileged,
    },
    Tie { of_pod: &USER_FIELDS, of_container: &USER_FIELDS, is_broken: is_forbidden_root },
    Tie { of_pod: &[], of_container: &["securityContext"], is_broken: is_admin_without_escalation },
    Tie { of_pod: &[], of_container: &SIDECAR_FIELDS, is_broken: probes_init_container },
];

const USER_FIELDS: [&str; 2] = ["securityContext/runAsNonRoot", "securityContext/runAsUser"];

/// An init container may have the others only if the first makes it a sidecar.
const SIDECAR_FIELDS: [&str; 5] =
    ["restartPolicy", "livenessProbe", "readinessProbe", "startupProbe", "lifecycle"];

/// What is wrong with the containers of `pod`. Any other part has none.
pub fn faults(path: &Path, pod: &Json) -> Vec<Fault> {
    let mut faults = Vec::new();
    for list in ["initContainers", "containers"] {
        for fields in pod.get_items(list) {
            let container = Container { pod, fields, is_init: list == "initContainers" };
            for tie in TIES.iter().filter(|tie| (tie.is_broken)(&container)) {
                let Some(name) = Step::naming(fields, &["name"]) else { continue };
                let item = path.child(list).child(name);
                let of_pod = tie.of_pod.iter().map(|field| below(path, field));
                let fields = of_pod.chain(tie.of_container.iter().map(|field| below(&item, field)));
                faults.push(Fault { rule: Rule::Agreement, fields: fields.collect() });
            }
        }
    }
    faults
}

fn below(part: &Path, field: &str) -> Path {
    part.join(&Path::from_iter(field.split('/')))
}

fn is(value: Option<&Json>, text: &str) -> bool {
    value.and_then(Json::as_str).is_some_and(|value| value == text)
}

fn is_false(value: Option<&Json>) -> bool {
    value.is_some_and(|value| !value.is_true())
}

fn maps_port_on_host_network(container: &Container) -> bool {
    let is_mapped = |port: &Json| {
        port.get("hostPort").is_some_and(|host| Some(host) != port.get("containerPort"))
    };
    container.pod.get("hostNetwork").is_some_and(Json::is_true)
        && container.fields.get_items("ports").iter().any(is_mapped)
}

/// No container's limit may pass the Pod's, nor may the sum of their requests pass its request.
fn is_past_pods_resources(Container { pod, fields, .. }: &Container) -> bool {
    let amount =
        |part: &Json, side, name| part.at(&["resources", side, name]).and_then(quantity::nanos);
    ["cpu", "memory"].into_iter().any(|name| {
        let is_past_limit = amount(fields, "limits", name)
            .zip(amount(pod, "limits", name))
            .is_some_and(|(own, all)| own > all);
        let requests = || {
            pod.get_items("containers").iter().filter_map(|other| amount(other, "requests", name))
        };
        let room =
            amount(pod, "requests", name).filter(|_| amount(fields, "requests", name).is_some());
        is_past_limit || room.is_some_and(|room| requests().fold(0, u128::saturating_add) > room)
    })
}

fn lacks_claim(Container { pod, fields, .. }: &Container) -> bool {
    let claims = fields.get("resources").map(|resources| resources.get_items("claims"));
    let is_missing = |claim: &Json| {
        pod.get_items("resourceClaims").iter().all(|other| other.get("name") != claim.get("name"))
    };
    claims.unwrap_or_default().iter().any(is_missing)
}

fn unmasks_hosts_proc(Container { pod, fields, .. }: &Container) -> bool {
    is(fields.at(&["securityContext", "procMount"]), "Unmasked") && !is_false(pod.get("hostUsers"))
}

fn propagates_unprivileged(Container { fields, .. }: &Container) -> bool {
    fields
        .get_items("volumeMounts")
        .iter()
        .any(|mount| is(mount.get("mountPropagation"), "Bidirectional"))
        && !fields.at(&["securityContext", "privileged"]).is_some_and(Json::is_true)
}

/// A container takes from its Pod what it does not say itself. The API server accepts this fault, and
/// the kubelet then refuses to start the container.
fn is_forbidden_root(Container { pod, fields, .. }: &Container) -> bool {
    let setting = |name| [fields, pod].iter().find_map(|part| part.at(&["securityContext", name]));
    setting("runAsNonRoot").is_some_and(Json::is_true)
        && setting("runAsUser").is_some_and(|user| user.text() == "0")
}

fn is_admin_without_escalation(Container { fields, .. }: &Container) -> bool {
    let added = fields.at(&["securityContext", "capabilities", "add"]).and_then(Json::items);
    is_false(fields.at(&["securityContext", "allowPrivilegeEscalation"]))
        && added.unwrap_or_default().iter().any(|capability| is(Some(capability), "CAP_SYS_ADMIN"))
}

fn probes_init_container(Container { fields, is_init, .. }: &Container) -> bool {
    let [policy, others @ ..] = SIDECAR_FIELDS;
    *is_init
        && !is(fields.get(policy), "Always")
        && others.iter().any(|field| fields.get(field).is_some())
}
