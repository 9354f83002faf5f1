//! What the chart derives from its values: instances, rules, selectors and grants. The cluster tests
//! show what these do on an API server.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::{
    Suite,
    helm::{self, Release},
};

pub fn register(suite: &mut Suite) {
    let mut add = |name: &str, test: fn() -> Result<()>| {
        suite.add(&format!("chart: {name}"), helm::absence(), test);
    };
    add("one owner kind gives the rule, the grant and RBAC", owner_kind);
    add("a rule's own sources are granted, and no others", sources);
    add("grants nothing where nothing is looked up", no_grants);
    add("grants each reference where its objects live", references);
    add("grants Secrets only in namespaces that are named", secrets);
    add("sends a rule the kinds that it names, and refuses an unknown one", named_kinds);
    add("each integration adds its whole chain", integrations);
    add("audits the custom kinds that the cluster has, and never Secrets", audited_kinds);
    add("labels fail closed only while a rule denies", labels_failure_policy);
    add("selectors and skipped namespaces narrow checks, never guards", narrowing);
    add("refuses a selector that no webhook can have", bad_selectors);
    add("guards get a namespace selector if all their namespaces are literal", guard_selectors);
    add("each guarded kind has an instance, and one more for its scale", objects);
    add("names stay distinct and short enough for Kubewarden", long_names);
}

fn holds(list: &Value, item: &Value) -> bool {
    list.as_array().unwrap().contains(item)
}

fn grant(group: &str, resources: &[&str], verb: &str) -> Value {
    json!({"apiGroups": [group], "resources": resources, "verbs": [verb]})
}

fn rule(group: &str, version: &str, resource: &str, operations: &[&str]) -> Value {
    json!({"apiGroups": [group], "apiVersions": [version], "resources": [resource], "operations": operations})
}

/// What the selector says beside sparing Kubewarden's own namespace.
fn namespace_expressions(spec: &Value) -> &[Value] {
    let expressions = spec["namespaceSelector"]["matchExpressions"].as_array().unwrap();
    assert_eq!(expressions[0], by_name("NotIn", &["kubewarden"]));
    &expressions[1..]
}

fn by_name(operator: &str, names: &[&str]) -> Value {
    json!({"key": "kubernetes.io/metadata.name", "operator": operator, "values": names})
}

fn owner_kind() -> Result<()> {
    let kind = json!({"apiVersion": "example.com/v2", "kind": "Factory"});
    let labels = json!({"required": ["team"], "inherit": ["owner"]});
    let release = Release::of(&json!({"labels": labels, "extraOwnerKinds": [kind]}))?;
    for (name, mutates) in [("labels-mutating", true), ("labels-validating", false)] {
        let spec = release.spec(name);
        assert_eq!(spec["mutating"], mutates);
        assert_eq!(spec["settings"]["mutate"], mutates);
        assert_eq!(spec["settings"]["labels"]["labelledKinds"], json!(["Factory"]));
        assert_eq!(spec["timeoutEvalSeconds"], 10);
        let rule = rule("example.com", "*", "factories", &["CREATE", "UPDATE"]);
        ensure!(holds(&spec["rules"], &rule), "{spec}");
        ensure!(holds(&spec["contextAwareResources"], &kind), "{spec}");
    }
    let rules = &release.named("ClusterRole", "look-ups")["rules"];
    ensure!(holds(rules, &grant("example.com", &["factories"], "get")), "{rules}");
    ensure!(rules.as_array().unwrap().iter().all(|rule| rule["verbs"] == json!(["get"])));
    Ok(())
}

fn sources() -> Result<()> {
    let (namespace, job) = (
        json!({"apiVersion": "v1", "kind": "Namespace"}),
        json!({"apiVersion": "batch/v1", "kind": "Job"}),
    );
    for (source, read, unread) in [
        (json!({"namespaceAnnotation": "a"}), &namespace, &job),
        (json!({"namespaceLabel": "a"}), &namespace, &job),
        (json!({"ownerLabel": "a"}), &job, &namespace),
        (json!("owner"), &job, &namespace),
    ] {
        let labels = json!({"constrained": [{"key": "a", "from": [source]}]});
        let release = Release::of(&json!({"labels": labels}))?;
        let readable = &release.spec("labels-mutating")["contextAwareResources"];
        ensure!(holds(readable, read) && !holds(readable, unread), "{source}: {readable}");
    }
    Ok(())
}

fn no_grants() -> Result<()> {
    let release = Release::of(&json!({
        "configMaps": [{"name": "a"}],
        "objects": [{"apiVersion": "apps/v1", "kind": "Deployment", "name": "a"}],
        "labels": {"required": ["a"]},
        "audit": {"labels": false},
    }))?;
    assert_eq!((release.policies().count(), release.0.len()), (7, 7));
    for spec in release.policies().map(|policy| &policy["spec"]) {
        ensure!(spec["contextAwareResources"].is_null() && spec["timeoutEvalSeconds"].is_null());
    }
    Ok(())
}

fn references() -> Result<()> {
    let references = ["secretKeys", "persistentVolumeClaims", "priorityClasses"];
    let entry = json!({"match": {"namespaces": ["a"]}, "references": references});
    let release = Release::of(&json!({"prerequisites": [entry]}))?;
    let role = release.named("Role", "look-ups");
    assert_eq!(role["metadata"]["namespace"], "a");
    assert_eq!(role["rules"], json!([grant("", &["secrets", "persistentvolumeclaims"], "get")]));
    assert_eq!(
        release.named("ClusterRole", "look-ups")["rules"],
        json!([grant("scheduling.k8s.io", &["priorityclasses"], "get")])
    );
    Ok(())
}

fn secrets() -> Result<()> {
    let resources = json!([{"apiVersion": "v1", "kind": "Secret", "name": "a"}]);
    for entry in [
        json!({"references": ["secrets"]}),
        json!({"references": ["secretKeys"], "match": {"namespaces": ["a", "b-*"]}}),
        json!({"resources": resources}),
    ] {
        let refusal = Release::of(&json!({"prerequisites": [entry]})).unwrap_err().to_string();
        ensure!(refusal.contains("prerequisites[0]: checking Secrets"), "{refusal}");
    }
    let entry = json!({"resources": resources, "match": {"namespaces": ["b"]}});
    let release = Release::of(&json!({"prerequisites": [entry]}))?;
    assert_eq!(release.named("Role", "look-ups")["metadata"]["namespace"], "b");
    Ok(())
}

fn named_kinds() -> Result<()> {
    let sent = |kind: &str| -> Result<Value> {
        let values = json!({"annotations": {"required": [{"key": "a", "kinds": [kind]}]}});
        Ok(Release::of(&values)?.spec("annotations-mutating")["rules"].clone())
    };
    assert_eq!(sent("Namespace")?, json!([rule("", "*", "namespaces", &["CREATE", "UPDATE"])]));
    assert_eq!(sent("Job")?[0]["resources"], json!(["jobs", "cronjobs"]));
    ensure!(sent("Pod")?.to_string().contains("rayjobs"));
    let refusal = sent("Widget").unwrap_err().to_string();
    ensure!(
        refusal.contains("annotations.required[0].kinds: the chart does not know"),
        "{refusal}"
    );
    Ok(())
}

fn integrations() -> Result<()> {
    let labels = json!({"required": ["team"], "inherit": ["owner"]});
    for (name, group, resources) in [
        ("argo", "argoproj.io", &["cronworkflows", "workflows"][..]),
        ("flink", "flink.apache.org", &["flinkdeployments"]),
        ("kserve", "serving.knative.dev", &["services", "configurations", "revisions"]),
        ("spark", "sparkoperator.k8s.io", &["scheduledsparkapplications", "sparkapplications"]),
        ("tekton", "tekton.dev", &["pipelineruns", "taskruns"]),
    ] {
        let release = Release::of(&json!({"labels": labels, "integrations": [name]}))?;
        let rules = &release.named("ClusterRole", "look-ups")["rules"];
        ensure!(holds(rules, &grant(group, resources, "get")), "{rules}");
    }
    Ok(())
}

fn audited_kinds() -> Result<()> {
    let secret = json!({"apiVersion": "v1", "kind": "Secret"});
    let values = json!({"labels": {"required": ["team"]}, "labelledKinds": [secret]});
    let served = "apps/v1/Deployment,v1/Secret,ray.io/v1alpha1/RayJob";
    let release = Release::with_options(&values, &["--api-versions", served])?;
    assert_eq!(release.policies().count(), 5);
    assert_eq!(
        release.spec("labels-audit-rayjobs.ray.io")["rules"],
        json!([rule("ray.io", "v1alpha1", "rayjobs", &["CREATE"])])
    );
    assert_eq!(
        release.named("ClusterRole", "audit")["rules"],
        json!([grant("ray.io", &["rayjobs"], "list")])
    );

    // Without a cluster to ask, none of Ray's four kinds is left out.
    assert_eq!(Release::of(&values)?.policies().count(), 4 + 4);
    Ok(())
}

fn labels_failure_policy() -> Result<()> {
    let (denies, warns) =
        (json!({"key": "b", "action": "deny"}), json!({"key": "b", "action": "warn"}));
    for (values, expected) in [
        (json!({"labels": {"required": ["a"]}}), "Fail"),
        (json!({"labels": {"required": ["a"]}, "mode": "monitor"}), "Ignore"),
        (json!({"labels": {"required": ["a"], "denied": ["b"], "action": "warn"}}), "Ignore"),
        (json!({"labels": {"constrained": [denies], "action": "warn"}}), "Fail"),
        (json!({"labels": {"required": [warns]}}), "Ignore"),
        (json!({"labels": {"required": [warns], "denied": ["c"]}}), "Fail"),
        (json!({"labels": {"required": [warns]}, "failurePolicy": {"labels": "Fail"}}), "Fail"),
    ] {
        let release = Release::of(&values)?;
        for name in ["labels-mutating", "labels-validating"] {
            assert_eq!(release.spec(name)["failurePolicy"], expected, "{values}");
        }
    }
    Ok(())
}

fn narrowing() -> Result<()> {
    let opt_out = json!({"matchExpressions": [{"key": "skip", "operator": "DoesNotExist"}]});
    let mut values = json!({
        "configMaps": [{"name": "a"}],
        "objects": [{"apiVersion": "v1", "kind": "Service", "name": "a"}],
        "labels": {"required": ["a"]},
        "labelledKinds": [{"apiVersion": "v1", "kind": "ConfigMap"}],
        "prerequisites": [{"references": ["configMaps"]}],
        "skipNamespaces": ["a"],
        "extraSkipNamespaces": ["b", "c-*"],
    });
    let release = Release::of(&values)?;
    assert_eq!(
        release.spec("config-maps")["settings"]["labels"]["exempt"]["namespaces"],
        json!(["kube-system", "openshift-*", "a", "b", "c-*"])
    );

    values["namespaceSelector"] = json!({"matchLabels": {"pilot": "yes"}});
    values["objectSelector"] = opt_out.clone();
    let pilot = json!({"key": "pilot", "operator": "In", "values": ["yes"]});
    let narrowed = [by_name("NotIn", &["kube-system", "a", "b"]), pilot];
    for spec in Release::of(&values)?.policies().map(|policy| &policy["spec"]) {
        let has = |section: &str| spec["settings"].get(section).is_some();
        let is_guard = has("configMaps") || has("objects");
        assert_eq!(has("labels") || has("prerequisites"), !is_guard);
        assert_eq!(namespace_expressions(spec), if is_guard { &[][..] } else { &narrowed });
        assert_eq!(spec.get("objectSelector"), (!is_guard).then_some(&opt_out));
    }
    Ok(())
}

fn bad_selectors() -> Result<()> {
    for selector in [
        json!({"pilot": "yes"}),
        json!({"matchLabels": {"pilot": true}}),
        json!({"matchExpressions": [{"key": "a", "operator": "In"}]}),
        json!({"matchExpressions": [{"key": "a", "operator": "Exists", "values": ["b"]}]}),
    ] {
        let values = json!({"labels": {"required": ["a"]}, "namespaceSelector": selector});
        let refusal = Release::of(&values).unwrap_err().to_string();
        ensure!(refusal.contains("namespaceSelector"), "{refusal}");
    }
    Ok(())
}

fn guard_selectors() -> Result<()> {
    for (second, expected) in [
        (json!(["b", "a"]), vec![by_name("In", &["a", "b"])]),
        (json!(["b-*"]), vec![]),
        (Value::Null, vec![]),
        (json!([null]), vec![]),
    ] {
        let guards =
            json!([{"name": "x", "namespaces": ["a"]}, {"name": "y", "namespaces": second}]);
        let release = Release::of(&json!({"configMaps": guards}))?;
        assert_eq!(namespace_expressions(release.spec("config-maps")), expected);
    }
    Ok(())
}

fn objects() -> Result<()> {
    let guard =
        |version: &str, kind: &str| json!({"apiVersion": version, "kind": kind, "name": "a"});
    let widget = guard("example.com/v1beta1", "Widget");
    let release =
        Release::of(&json!({"objects": [widget, guard("v1", "Service"), guard("v1", "Pod")]}))?;
    assert_eq!(release.policies().count(), 4);

    let spec = release.spec("objects-widgets.example.com");
    assert_eq!(spec["settings"], json!({"objects": [widget]}));
    assert_eq!(
        spec["rules"],
        json!([rule("example.com", "v1beta1", "widgets", &["CREATE", "UPDATE"])])
    );
    let scale = release.spec("scale-widgets.example.com");
    assert_eq!(
        scale["rules"],
        json!([rule("example.com", "v1beta1", "widgets/scale", &["UPDATE"])])
    );
    let failure_policies = [spec, scale, release.spec("objects-pods")].map(|s| &s["failurePolicy"]);
    assert_eq!(failure_policies, ["Fail", "Ignore", "Ignore"]);

    let two_versions = json!({"objects": [widget, {"apiVersion": "example.com/v1", "kind": "Widget", "name": "b"}]});
    ensure!(Release::of(&two_versions).unwrap_err().to_string().contains("use one version"));
    Ok(())
}

fn long_names() -> Result<()> {
    let guard = |group: &str| json!({"apiVersion": format!("{}.{group}/v1", "long".repeat(9)), "kind": "Widget", "name": "a"});
    let release = Release::of(&json!({"objects": [guard("a"), guard("b")]}))?;
    let names = release.policies().filter_map(|policy| policy["metadata"]["name"].as_str());
    let names: std::collections::BTreeSet<_> = names.collect();
    assert_eq!(names.len(), 4);
    ensure!(names.iter().all(|name| format!("clusterwide-{name}").len() <= 63), "{names:?}");
    Ok(())
}
