//! Payloads that no engine should send get a denial that quotes none of them, and never a trap.

use anyhow::{Result, ensure};
use e2e_tests::{
    engine::{EMBEDDED, Outcome, no_cluster, payload},
    scenario::request,
    workloads,
};
use serde_json::{Value, json};

use crate::Suite;

const SECRET: &str = "hunter2";

pub fn register(suite: &mut Suite) {
    suite.add("bad input: a payload cut at any byte", None, || {
        let whole = payload(&edit(), &workloads::settings());
        (0..whole.len()).try_for_each(|len| is_unreadable(&whole[..len]))
    });
    suite.add("bad input: a byte that is not UTF-8, anywhere", None, || {
        let whole = payload(&edit(), &workloads::settings());
        (0..whole.len())
            .try_for_each(|at| is_unreadable(&[&whole[..at], &[0xff], &whole[at..]].concat()))
    });
    suite.add("bad input: payloads of the wrong shape", None, || {
        let deep = "[".repeat(100_000);
        let payloads = ["null", "[]", "{}", r#""hunter2""#, r#"{"request": "hunter2"}"#, &deep];
        payloads.iter().try_for_each(|payload| is_unreadable(payload.as_bytes()))
    });
    suite.add("bad input: fields of the wrong type, or missing", None, wrong_fields);
    suite.add("bad input: settings that are unreadable or invalid", None, bad_settings);
}

fn edit() -> Value {
    request(&workloads::config_map(SECRET), Some(&workloads::config_map("before")), "alice")
}

fn is_unreadable(payload: &[u8]) -> Result<()> {
    let (response, _) = EMBEDDED.call("validate", payload, &no_cluster())?;
    let outcome: Outcome = serde_json::from_slice(&response)?;
    let told = outcome.told();
    ensure!(
        !outcome.accepted && outcome.code == Some(400),
        "not denied: {}",
        String::from_utf8_lossy(payload)
    );
    ensure!(told.contains("cannot read this request") && !told.contains(SECRET), "{told}");
    Ok(())
}

fn wrong_fields() -> Result<()> {
    for (pointer, value) in [
        ("/operation", json!(SECRET)),
        ("/kind", json!(SECRET)),
        ("/userInfo/groups", json!(SECRET)),
        ("/object", json!(SECRET)),
        ("/object", json!(null)),
        ("/oldObject", json!(null)),
        ("/object/metadata", json!(SECRET)),
        ("/object/metadata/name", json!([SECRET])),
        ("/object/metadata/labels", json!([SECRET])),
        ("/object/data", json!(SECRET)),
        ("/object/data/config", json!([SECRET])),
    ] {
        let mut request = edit();
        *request.pointer_mut(pointer).unwrap() = value;
        is_unreadable(&payload(&request, &workloads::settings()))?;
    }
    Ok(())
}

fn bad_settings() -> Result<()> {
    for settings in [&b""[..], b"{\"hunter2", b"\xff", b"null", b"[]", b"\"hunter2\""] {
        let (response, _) = EMBEDDED.call("validate_settings", settings, &no_cluster())?;
        let response: Value = serde_json::from_slice(&response)?;
        ensure!(response["valid"] == false && !response.to_string().contains(SECRET), "{response}");
    }
    let (response, _) =
        EMBEDDED.call("validate", &payload(&edit(), &json!({"label": {}})), &no_cluster())?;
    let outcome: Outcome = serde_json::from_slice(&response)?;
    ensure!(
        !outcome.accepted && outcome.told().contains("settings are invalid: label:"),
        "{outcome:?}"
    );
    Ok(())
}
