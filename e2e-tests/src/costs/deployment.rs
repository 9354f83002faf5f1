//! An operator's forced apply of a Deployment, over three edits.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{Job, Workload, kubectl_edit};

const POD: &str = "/spec/template/spec";

/// The Deployment has `3 × scale` containers. At scale 1 it is about 10 kB, `managedFields` included.
/// The apply undoes all three edits, so the policy has to put each one back.
pub fn reconcile(scale: usize) -> Result<Workload> {
    let shipped = deployment(3 * scale);
    let tolerations = json!([toleration("infra"), toleration("gpu")]);
    let edits = [
        ("containers/0/resources/limits/memory", json!("2Gi")),
        ("containers/1/env/2/value", json!("debug")),
        ("tolerations", tolerations.clone()),
    ]
    .map(|(path, value)| (format!("{POD}/{path}"), value));
    let mut edited = shipped.clone();
    for (pointer, value) in &edits {
        *edited.pointer_mut(pointer).expect("the Deployment has this field") = value.clone();
    }

    // The API server has moved the edited fields to the editor before it calls the policy.
    let taken = |leaf: Value| {
        json!({"f:spec": {"f:template": {"f:spec": {
            "f:tolerations": leaf,
            "f:containers": {
                r#"k:{"name":"part-0"}"#: {"f:resources": {"f:limits": {"f:memory": leaf}}},
                r#"k:{"name":"part-1"}"#: {"f:env": {r#"k:{"name":"PART_SETTING_2"}"#: {"f:value": leaf}}},
            },
        }}}})
    };
    let owners = edited["metadata"]["managedFields"].as_array_mut().expect("it has owners");
    json_patch::merge(&mut owners[0]["fieldsV1"], &taken(Value::Null));
    owners.push(owner("kubectl-edit", "Update", taken(json!({}))));

    let guard = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "controller"});
    let job = Job::Patch(edits.into());
    Workload::new(kubectl_edit(&edited, &shipped), json!({"objects": [guard]}), job.clone())
        .then_applied(&shipped, job)
}

fn toleration(key: &str) -> Value {
    json!({"key": key, "operator": "Exists", "effect": "NoSchedule"})
}

/// One entry of `managedFields`.
pub fn owner(manager: &str, operation: &str, fields: Value) -> Value {
    json!({"manager": manager, "operation": operation, "apiVersion": "apps/v1", "time": "2026-01-05T09:30:00Z", "fieldsType": "FieldsV1", "fieldsV1": fields})
}

/// As the API server holds it: with its defaults, its status and its owners.
fn deployment(containers: usize) -> Value {
    let labels =
        json!({"app.kubernetes.io/name": "controller", "app.kubernetes.io/part-of": "serving"});
    let mut object = json!({
        "metadata": {"labels": labels},
        "spec": {
            "replicas": 1,
            "selector": {"matchLabels": labels},
            "template": {
                "metadata": {"labels": labels},
                "spec": {
                    "containers": (0..containers).map(container).collect::<Value>(),
                    "serviceAccountName": "controller",
                    "tolerations": [toleration("infra")],
                    "volumes": [{"name": "certificate", "secret": {"secretName": "controller-tls", "defaultMode": 420}}],
                },
            },
        },
    });
    let applied = owner("operator", "Apply", field_set(&object));
    let condition = |(kind, reason)| json!({"type": kind, "status": "True", "reason": reason, "lastUpdateTime": "2026-01-05T09:31:00Z", "lastTransitionTime": "2026-01-05T09:31:00Z"});
    let conditions =
        [("Available", "MinimumReplicasAvailable"), ("Progressing", "NewReplicaSetAvailable")];
    let observed = json!({
        "metadata": {"annotations": {"deployment.kubernetes.io/revision": "1"}},
        "status": {"observedGeneration": 1, "replicas": 1, "readyReplicas": 1, "availableReplicas": 1, "updatedReplicas": 1, "conditions": conditions.map(condition)},
    });
    let mut controller = owner("kube-controller-manager", "Update", field_set(&observed));
    controller["subresource"] = "status".into();
    let filled_in = json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "controller", "namespace": "apps", "uid": "uid-of-the-deployment", "resourceVersion": "1042", "generation": 1, "creationTimestamp": "2026-01-05T09:30:00Z", "managedFields": [applied, controller]},
        "spec": {
            "progressDeadlineSeconds": 600,
            "revisionHistoryLimit": 10,
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}},
            "template": {"spec": {"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler", "securityContext": {}, "terminationGracePeriodSeconds": 30}},
        },
    });
    json_patch::merge(&mut object, &observed);
    json_patch::merge(&mut object, &filled_in);
    object
}

fn container(n: usize) -> Value {
    let variable = |n| json!({"name": format!("PART_SETTING_{n}"), "value": "standard"});
    let probe = |path| json!({"httpGet": {"path": path, "port": 8100 + n, "scheme": "HTTP"}, "periodSeconds": 10, "timeoutSeconds": 1, "failureThreshold": 3});
    json!({
        "name": format!("part-{n}"),
        "image": format!("example.com/serving/part-{n}:1.4.0"),
        "imagePullPolicy": "IfNotPresent",
        "args": ["--leader-elect", format!("--health-port={}", 8100 + n), "--v=2"],
        "env": (0..7).map(variable).collect::<Value>(),
        "ports": [{"containerPort": 8100 + n, "name": format!("health-{n}"), "protocol": "TCP"}],
        "resources": {"limits": {"cpu": "500m", "memory": "512Mi"}, "requests": {"cpu": "100m", "memory": "256Mi"}},
        "livenessProbe": probe("/healthz"),
        "readinessProbe": probe("/readyz"),
        "securityContext": {"allowPrivilegeEscalation": false, "runAsNonRoot": true},
        "volumeMounts": [{"name": "certificate", "mountPath": "/etc/tls", "readOnly": true}],
    })
}

/// The `fieldsV1` of a manager that owns all of `value`.
pub fn field_set(value: &Value) -> Value {
    let fields = value.as_object().into_iter().flatten();
    let owned = |(name, value): (&String, &Value)| {
        let inner = match (value, list_keys(name, &value[0])) {
            (Value::Array(items), Some(keys)) => items.iter().map(|it| item(it, keys)).collect(),
            // A Deployment's selector is owned as a whole.
            _ if name == "selector" => json!({}),
            _ => field_set(value),
        };
        (format!("f:{name}"), inner)
    };
    fields.map(owned).collect()
}

fn list_keys(list: &str, first: &Value) -> Option<&'static [&'static str]> {
    match list {
        "containers" | "env" | "volumes" => Some(&["name"]),
        "conditions" => Some(&["type"]),
        "ports" if first.get("port").is_some() => Some(&["port", "protocol"]),
        "ports" => Some(&["containerPort", "protocol"]),
        "volumeMounts" => Some(&["mountPath"]),
        _ => None,
    }
}

fn item(item: &Value, keys: &[&str]) -> (String, Value) {
    let key: Map<_, _> = keys.iter().map(|&key| (key.to_owned(), item[key].clone())).collect();
    let mut fields = field_set(item);
    fields["."] = json!({});
    (format!("k:{}", Value::Object(key)), fields)
}
