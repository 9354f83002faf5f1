//! Values that the API server fills in, leaves out or respells by itself. They are nobody's edit.

use json::Json;
use merge::{
    DefaultValue,
    Fill::{Computed, Json as Is},
    Tail,
};

use super::quantity;

pub const POD: &[DefaultValue] = &[
    ("*ontainers/*/terminationMessagePath", Is(r#""/dev/termination-log""#)),
    ("*ontainers/*/terminationMessagePolicy", Is(r#""File""#)),
    ("*ontainers/*/resources", Is("{}")),
    (
        "*ontainers/*/imagePullPolicy",
        Computed(|container| Some(Json::string(pull_policy_for(&container.get_str("image")?)))),
    ),
    ("ports/*/protocol", Is(r#""TCP""#)),
    ("*Probe/timeoutSeconds", Is("1")),
    ("*Probe/periodSeconds", Is("10")),
    ("*Probe/successThreshold", Is("1")),
    ("*Probe/failureThreshold", Is("3")),
    ("httpGet/path", Is(r#""/""#)),
    ("httpGet/scheme", Is(r#""HTTP""#)),
    ("grpc/service", Is(r#""""#)),
    ("volumes/*/*/defaultMode", Is("420")),
    ("hostPath/type", Is(r#""""#)),
    ("fieldRef/apiVersion", Is(r#""v1""#)),
    ("resourceFieldRef/divisor", Is(r#""0""#)),
    ("serviceAccountToken/expirationSeconds", Is("3600")),
    ("spec/dnsPolicy", Is(r#""ClusterFirst""#)),
    ("spec/restartPolicy", Is(r#""Always""#)),
    ("spec/schedulerName", Is(r#""default-scheduler""#)),
    ("spec/terminationGracePeriodSeconds", Is("30")),
    // These are left out where they are zero. Others, such as `allowPrivilegeEscalation`, are not.
    ("spec/hostNetwork", Is("false")),
    ("spec/hostPID", Is("false")),
    ("spec/hostIPC", Is("false")),
    ("spec/paused", Is("false")),
    ("spec/minReadySeconds", Is("0")),
    ("spec/priorityClassName", Is(r#""""#)),
    ("*ontainers/*/stdin", Is("false")),
    ("*ontainers/*/stdinOnce", Is("false")),
    ("*ontainers/*/tty", Is("false")),
    ("*Probe/initialDelaySeconds", Is("0")),
    ("ports/*/hostPort", Is("0")),
    ("env/*/value", Is(r#""""#)),
    ("volumeMounts/*/readOnly", Is("false")),
    ("volumeMounts/*/subPath", Is(r#""""#)),
    ("persistentVolumeClaim/readOnly", Is("false")),
];

pub const DEPLOYMENT: &[DefaultValue] = &[
    ("/spec/replicas", Is("1")),
    ("/spec/revisionHistoryLimit", Is("10")),
    ("/spec/progressDeadlineSeconds", Is("600")),
    ("strategy/type", Is(r#""RollingUpdate""#)),
    ("rollingUpdate/maxSurge", Is(r#""25%""#)),
    ("rollingUpdate/maxUnavailable", Is(r#""25%""#)),
];

pub const OTHER_WORKLOADS: &[DefaultValue] = &[
    ("/spec/replicas", Is("1")),
    ("/spec/revisionHistoryLimit", Is("10")),
    ("updateStrategy/type", Is(r#""RollingUpdate""#)),
    ("rollingUpdate/maxSurge", Is("0")),
    ("rollingUpdate/maxUnavailable", Is("1")),
    ("rollingUpdate/partition", Is("0")),
];

pub const SERVICE: &[DefaultValue] = &[
    ("ports/*/protocol", Is(r#""TCP""#)),
    ("ports/*/targetPort", Computed(|port| port.get("port").cloned())),
    ("spec/type", Is(r#""ClusterIP""#)),
    ("spec/sessionAffinity", Is(r#""None""#)),
    ("spec/externalTrafficPolicy", Is(r#""Cluster""#)),
    ("spec/internalTrafficPolicy", Is(r#""Cluster""#)),
    ("spec/allocateLoadBalancerNodePorts", Is("true")),
    ("spec/publishNotReadyAddresses", Is("false")),
    ("clientIP/timeoutSeconds", Is("10800")),
];

pub const AUTOSCALER: &[DefaultValue] = &[
    ("spec/minReplicas", Is("1")),
    ("scaleUp/selectPolicy", Is(r#""Max""#)),
    ("scaleUp/stabilizationWindowSeconds", Is("0")),
    (
        "scaleUp/policies",
        Is(
            r#"[{"type":"Pods","value":4,"periodSeconds":15},{"type":"Percent","value":100,"periodSeconds":15}]"#,
        ),
    ),
    ("scaleDown/selectPolicy", Is(r#""Max""#)),
    ("scaleDown/policies", Is(r#"[{"type":"Percent","value":100,"periodSeconds":15}]"#)),
];

/// What a Service is given after admission, and keeps where a write leaves it out.
pub const ALLOCATED: &[Tail] =
    &["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "nodePort", "healthCheckNodePort"];

/// The parts that the API server makes where a write has none.
pub const ALWAYS_THERE: &[Tail] = &[
    "spec",
    "metadata",
    "resources",
    "strategy",
    "updateStrategy",
    "rollingUpdate",
    "spec/securityContext",
];

pub const QUANTITIES: merge::Numbers = (
    &[
        "limits/*",
        "requests/*",
        "hard/*",
        "capacity/*",
        "overhead/*",
        "limits/*/*/*",
        "sizeLimit",
        "divisor",
        "target/*alue",
    ],
    quantity::nanos,
);

fn pull_policy_for(image: &str) -> &'static str {
    let (named, digest) = image.split_once('@').unwrap_or((image, ""));
    let tag = named.rsplit('/').next().and_then(|name| name.split_once(':')).map(|(_, tag)| tag);
    if tag.map_or(digest.is_empty(), |tag| tag == "latest") { "Always" } else { "IfNotPresent" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_image_is_always_pulled() {
        for image in ["a", "a:latest", "host:5000/a", "a:latest@sha256:0"] {
            assert_eq!(pull_policy_for(image), "Always", "{image}");
        }
        for image in ["a:1", "host:5000/a:1", "a@sha256:0"] {
            assert_eq!(pull_policy_for(image), "IfNotPresent", "{image}");
        }
    }
}
