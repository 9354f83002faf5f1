//! How the chart makes one list of `guards`, `optIn` and the lists, and what it refuses of them.

use std::fs;

use anyhow::{Result, ensure};
use e2e_tests::engine::{EMBEDDED, Engine, text};
use serde_json::{Value, json};

use crate::{
    Suite,
    helm::{self, Release},
};

pub fn register(suite: &mut Suite) {
    let mut add = |name: &str, test: fn() -> Result<()>| {
        suite.add(&format!("chart: {name}"), helm::absence(), test);
    };
    add("named guards go first, by name, and replace a list's for the same objects", order);
    add("the guards of several values files add up, and null removes one", several_files);
    add("an opted-in kind is guarded last, by the label and with its settings", opt_in);
    add("the labels that all guards of a kind ask for become its selector", label_selectors);
    add("a guarded Secret is neither audited nor granted", secrets);
    add("saved edits arrive byte for byte", saved_text);
    add("a request is measured only where Kubernetes can do so", measuring);
    add("a refused guard is named, with the cause and the cure", refusals);
}

/// The guards that an instance is given, which the module must accept.
fn guards_of<'a>(release: &'a Release, instance: &str) -> Result<&'a Value> {
    let settings = &release.spec(instance)["settings"];
    assert_eq!(EMBEDDED.settings_error(settings)?, None);
    Ok(&settings[if instance == "config-maps" { "configMaps" } else { "objects" }])
}

/// A guard of a built-in kind, with these settings.
fn of_kind(kind: &str, mut guard: Value) -> Value {
    guard["apiVersion"] = if kind == "Deployment" { "apps/v1" } else { "v1" }.into();
    guard["kind"] = kind.into();
    guard
}

fn order() -> Result<()> {
    let (first, second) = (json!({"name": "z"}), json!({"name": "a", "namespaces": ["x", "y"]}));
    let (extra, labelled) = (json!({"name": "e"}), json!({"name": "z", "matchLabels": {"a": "b"}}));
    let service = of_kind("Service", json!({"name": "a", "follow": ["spec/ports"]}));
    let other_service = of_kind("Service", json!({"name": "z"}));
    let release = Release::of(&json!({
        "guards": {"2": second, "10": first, "service": service},
        "configMaps": [
            extra,
            {"name": "z", "namespaces": ["*"]},
            {"name": "a", "namespaces": ["y", "x"], "follow": ["b"]},
            labelled,
        ],
        // As `--reuse-values` brings it from 0.3.0.
        "extraConfigMaps": [],
        "objects": [other_service, of_kind("Service", json!({"name": "a"}))],
    }))?;
    assert_eq!(*guards_of(&release, "config-maps")?, json!([first, second, extra, labelled]));
    assert_eq!(*guards_of(&release, "objects-services")?, json!([service, other_service]));
    Ok(())
}

fn several_files() -> Result<()> {
    let later = tempfile::NamedTempFile::new()?;
    fs::write(&later, "guards: {a: {follow: [x]}, b: null, c: {name: c}}")?;
    let values = json!({"guards": {"a": {"name": "a"}, "b": {"name": "b"}}});
    let release = Release::with_options(&values, &["--values", &later.path().to_string_lossy()])?;
    let expected = json!([{"name": "a", "follow": ["x"]}, {"name": "c"}]);
    assert_eq!(*guards_of(&release, "config-maps")?, expected);
    Ok(())
}

fn opt_in() -> Result<()> {
    let enabled = json!({"operator-guard/enabled": "true"});
    let release = Release::of(&json!({
        "configMaps": [{"name": "a"}],
        "optIn": [
            of_kind("ConfigMap", json!({"formats": {"a": "lines"}})),
            of_kind("Deployment", json!({"matchLabels": {"team": 7}})),
        ],
    }))?;
    assert_eq!(
        *guards_of(&release, "config-maps")?,
        json!([{"name": "a"}, {"formats": {"a": "lines"}, "matchLabels": enabled}])
    );
    let labels = json!({"operator-guard/enabled": "true", "team": 7});
    assert_eq!(
        *guards_of(&release, "objects-deployments.apps")?,
        json!([of_kind("Deployment", json!({"matchLabels": labels}))])
    );
    // A Scale has no labels, so it gets no instance.
    assert_eq!(release.policies().count(), 2);

    let own = json!({"matchLabels": {"operator-guard/enabled": true}, "follow": ["a"]});
    let values = json!({"guards": {"own": own}, "optIn": [of_kind("ConfigMap", json!({}))]});
    assert_eq!(*guards_of(&Release::of(&values)?, "config-maps")?, json!([own]));
    Ok(())
}

fn label_selectors() -> Result<()> {
    for (second, expected) in [
        (json!({"a": "1", "b": "y", "c": ""}), json!({"matchLabels": {"a": "1", "c": ""}})),
        (json!({"a": 1}), json!({"matchLabels": {"a": "1"}})),
        (json!({"a": null}), Value::Null),
    ] {
        let first = json!({"matchLabels": {"a": 1, "b": "x", "c": ""}});
        let guards = json!([first, {"name": "a", "matchLabels": second}]);
        let release = Release::of(&json!({"configMaps": guards}))?;
        assert_eq!(release.spec("config-maps")["objectSelector"], expected);
    }
    Ok(())
}

fn secrets() -> Result<()> {
    let named = |kind| of_kind(kind, json!({"name": "a"}));
    let release = Release::of(&json!({"objects": [named("Secret"), named("Service")]}))?;
    assert_eq!(*guards_of(&release, "objects-secrets")?, json!([named("Secret")]));
    let audited =
        ["objects-secrets", "objects-services"].map(|it| &release.spec(it)["backgroundAudit"]);
    assert_eq!(audited, [false, true]);
    let grants = Vec::from_iter(release.0.iter().filter_map(|object| object.get("rules")));
    assert_eq!(
        grants,
        [&json!([{"apiGroups": [""], "resources": ["services"], "verbs": ["list"]}])]
    );
    Ok(())
}

/// What the policy is given for this `restore`.
fn restore_for(saved: &Value) -> Result<String> {
    let mut guard = of_kind("Deployment", json!({"name": "a", "namespaces": ["x"]}));
    let without_restore = json!([guard]);
    guard["restore"] = saved.clone();
    let release = Release::of(&json!({"guards": {"a": guard}}))?;
    assert_eq!(*guards_of(&release, "scale-deployments.apps")?, without_restore);
    Ok(text(&guards_of(&release, "objects-deployments.apps")?[0]["restore"]).to_owned())
}

fn saved_text() -> Result<()> {
    let saved = " {\"z\": 1.10, \"a\": [12345678901234567890, null],\r\n\n\t\"é😀\": \"<no value> {{ . }} \\u007f\"}\n\n";
    assert_eq!(restore_for(&saved.into())?, saved);
    Ok(())
}

/// An older API server would refuse the whole webhook over `format`.
fn measuring() -> Result<()> {
    for (version, is_measured) in [("1.29.9", false), ("1.30.0-eks-1", true)] {
        let values = json!({"configMaps": [{"name": "a-*"}]});
        let release = Release::with_options(&values, &["--kube-version", version])?;
        let conditions = release.spec("config-maps")["matchConditions"].to_string();
        assert_eq!(conditions.contains(".format("), is_measured, "{version}");
    }
    Ok(())
}

fn refusals() -> Result<()> {
    let named = |kind| of_kind(kind, json!({"name": "a"}));
    let restoring = |name, saved| json!({"name": name, "namespaces": ["x"], "restore": saved});
    let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role"});
    let half = json!(json!({"a": "x".repeat(400 * 1024)}).to_string());
    let long_names = (0..400).map(|number| json!({"name": format!("{number:0250}")}));
    for (values, words) in [
        (
            json!({"configMaps": Vec::from_iter(long_names)}),
            ["400 guards for the kind ConfigMap", "match condition", "a second release"],
        ),
        (
            json!({"objects": [named("ConfigMap")]}),
            ["objects", "has no apiVersion and kind", "under configMaps"],
        ),
        (
            json!({"guards": {"dns": named("ConfigMap")}}),
            ["dns", "has no apiVersion and kind", "remove both"],
        ),
        (json!({"guards": {"dns": {}}}), ["dns", "which objects it covers", "add a name"]),
        (
            json!({"guards": {"dns": {"name": "a", "restore": "{}"}}}),
            ["dns", "no *", "list the namespaces"],
        ),
        (json!({"optIn": [role]}), ["optIn", "as an escalation", "a Role of your own"]),
        (
            json!({"optIn": [of_kind("Secret", json!({"pins": {"data/a": "b"}}))]}),
            ["pins", "for a Secret", "remove it"],
        ),
        (
            json!({"optIn": [of_kind("Secret", json!({}))], "mode": "monitor"}),
            ["optIn[0]", "logs each patch", "set mode: protect"],
        ),
        (
            json!({"guards": {"a": {"name": 7}, "%s": {"name": "7"}}}),
            [r#"guards["a"]"#, r#"duplicate of guards["%s"]"#, "remove one"],
        ),
        (
            json!({"guards": {"a": named("Service")}, "objects": [named("SERVICE")]}),
            ["objects[0]", r#"guards["a"] for v1 Service"#, "use one version and spelling"],
        ),
        (
            json!({"configMaps": [restoring("a", json!({"version": 3}))]}),
            ["restore", "JSON in a string", "--set-file"],
        ),
        (
            json!({"guards": {"dns": restoring("a", json!(r#"{"version": 3, "over"#))}}),
            [r#"guards["dns"].restore"#, "is no JSON", "save the edits again"],
        ),
        (
            json!({"extraConfigMaps": [{"name": "a"}]}),
            ["extraConfigMaps", "no longer has it", "into the map guards"],
        ),
        (
            json!({"configMaps": [restoring("a", half.clone()), restoring("b", half)]}),
            ["configMaps[1].restore", "768 KiB", "save fewer"],
        ),
    ] {
        let refusal = Release::of(&values).unwrap_err().to_string();
        ensure!(words.iter().all(|part| refusal.contains(part)), "{refusal}");
        assert_eq!(helm::unworded(&refusal), None);
    }

    // No values file can hold this character as it is, and neither can the policy server's own.
    let values = json!({"guards": {"a": {"name": "a", "namespaces": ["x"]}}});
    let refusal = Release::with_options(&values, &["--set", "guards.a.pins.b=\u{7f}"]).unwrap_err();
    ensure!(refusal.to_string().contains("write it as a JSON escape"), "{refusal}");
    Ok(())
}
