//! The records of release 0.3.0.

use serde_json::{Value, json};

use crate::{
    parse,
    support::{EDITOR, RECORD, update},
    upgraded,
};

const VERSION_3: &str = include_str!("../fixtures/record-v3.json");
/// These two are what the module of 0.3.0, run by kwctl, made of an edit.
const CONFIG_MAP: &str = include_str!("../fixtures/stored-by-0.3.0-config-map.json");
const DEPLOYMENT: &str = include_str!("../fixtures/stored-by-0.3.0-deployment.json");
const FREEZE: &str = "opendatahub.io/managed";

fn settings() -> Value {
    json!({"configMaps": [{"name": "demo", "listKeys": {"config/ports": ["port", "protocol"]}}]})
}

fn frozen() -> Value {
    let config = json!({
        "args": ["sh", "-c", "agent"], "by": {"cn=admins": 2}, "earlier": 2, "extra": 1,
        "keyed": [{"name": "b"}, {"name": "a"}], "ports": [{"port": 53, "protocol": "UDP", "to": 2}],
        "routes": [{"from": "a", "to": "b", "wait": 2}],
    });
    let annotations = json!({RECORD: VERSION_3, FREEZE: "false"});
    json!({"metadata": {"annotations": annotations}, "data": {"config": config.to_string()}})
}

#[test]
fn it_holds_every_kind_of_edit_through_an_upgrade() {
    let mut lifted = frozen();
    lifted["metadata"]["annotations"] = json!({RECORD: VERSION_3});
    let lifted = update(&settings(), &frozen(), &lifted, EDITOR).unwrap();
    assert_eq!(parse(&lifted["data"]["config"]).get("extra"), None);

    let tcp = json!({"port": 53, "protocol": "TCP", "to": 1});
    let config = json!({
        "args": ["agent", "--new"], "by": {"cn=admins": 3}, "earlier": 3,
        "keyed": [{"name": "a"}, {"name": "b"}, {"name": "c"}],
        "ports": [tcp, {"port": 53, "protocol": "UDP", "to": 1}],
        "routes": [{"from": "a", "to": "b", "wait": 1, "new": 1}],
    });
    let upgrade = json!({"data": {"config": config.to_string()}});
    let expected = json!({
        "args": ["agent", "--debug", "--v", "2", "--new"], "by": {"cn=admins": 2}, "earlier": 2,
        "keyed": [{"name": "b"}, {"name": "a"}, {"name": "c"}],
        "ports": [tcp, {"port": 53, "protocol": "UDP", "to": 2}],
        "routes": [{"from": "a", "to": "b", "wait": 2, "new": 1}],
    });
    let result = upgraded(&settings(), &lifted, &upgrade);
    assert_eq!(parse(&result["data"]["config"]), expected);
}

#[test]
fn a_config_map_of_0_3_0_keeps_its_edits_and_takes_an_upgrade() {
    let upgrade = json!({"data": {
        "app.json": r#"{"hosts":["b","c"],"limit":2,"tag":2}"#,
        "app.yaml": "# Release 2\nlevel: warn\nport: 81\n",
        "commented.yaml": "timeout: 30\nretries: 1\nmode: b\n",
        "Corefile": "errors\ncache 30\nloop\nreload\nready\n",
        "notes": "two",
    }});
    let expected = json!({
        "app.json": r#"{"hosts":["mine","b","c"],"limit":4,"tag":2}"#,
        "app.yaml": "# Release 2\nlevel: debug\nport: 81\n",
        "commented.yaml": "timeout: 90 # slow link\nretries: 1\nmode: b\n",
        "Corefile": "errors\ncache 99\nloop\nreload\nready\n",
        "notes": "two",
        "added": "mine",
    });
    assert_eq!(upgraded(&settings(), &parse(&CONFIG_MAP.into()), &upgrade)["data"], expected);
}

#[test]
fn its_applier_gets_the_edited_keys_back() {
    let stored = parse(&CONFIG_MAP.into());
    let mut edited = stored.clone();
    edited["data"]["z"] = "mine".into();
    let result = update(&settings(), &stored, &edited, EDITOR).unwrap();
    let owned = &result["metadata"]["managedFields"][0]["fieldsV1"]["f:data"];
    let expected = json!({"f:Corefile": {}, "f:app.json": {}, "f:app.yaml": {}, "f:commented.yaml": {}, "f:notes": {}});
    assert_eq!(*owned, expected);
}

#[test]
fn a_deployment_of_0_3_0_keeps_its_edits_and_its_image() {
    let settings =
        json!({"objects": [{"apiVersion": "apps/v1", "kind": "Deployment", "name": "demo"}]});
    let [a, b, gpu] = ["a", "b", "gpu"].map(|key| json!({"key": key, "operator": "Exists"}));
    let (shipped, mine) =
        (json!({"name": "A", "value": "2"}), json!({"name": "MINE", "value": "1"}));
    let container =
        json!({"name": "a", "image": "a:2", "args": ["--v=1", "--old", "--new"], "env": [shipped]});
    let pod = json!({"containers": [container], "tolerations": [a, b]});
    let upgrade =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"template": {"spec": pod}}});

    let result = upgraded(&settings, &parse(&DEPLOYMENT.into()), &upgrade);
    let container =
        json!({"name": "a", "image": "a:fix", "args": ["--v=4", "--new"], "env": [shipped, mine]});
    assert_eq!(
        result["spec"]["template"]["spec"],
        json!({"containers": [container], "tolerations": [a, gpu, b]})
    );
}
