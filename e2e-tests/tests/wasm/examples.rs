//! Each folder of examples/ gives the answer in its expected.txt.

use std::{fs, path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use e2e_tests::{
    canned,
    engine::{Engine, Responder, text},
    files_in, project_path, read_document,
};
use serde_json::Value;

use crate::{Suite, settings::SCHEMA};

pub fn register(suite: &mut Suite) -> Result<()> {
    for folder in files_in(&project_path("examples"))?.into_iter().filter(|path| path.is_dir()) {
        let name = format!("examples: {}", folder.file_name().unwrap().display());
        suite.on_both_engines(&name, None, move |engine| run(engine, &folder));
    }
    Ok(())
}

fn run(engine: &dyn Engine, folder: &Path) -> Result<()> {
    let settings = read_document(&folder.join("settings.yaml"))?;
    ensure!(SCHEMA.is_valid(&settings), "the schema rejects the settings");
    let session = folder.join("session.yaml");
    let session: Vec<Value> = if session.exists() { read_document(&session)? } else { Vec::new() };
    let recorded = session.iter().map(exchange).collect::<Result<Vec<_>>>()?;

    let answers = recorded.clone();
    let cluster: Responder = Arc::new(move |operation, request| {
        let asked = canned::describe(operation, request);
        let answer = answers.iter().find(|(recorded, _)| *recorded == asked);
        answer.map_or(Err(format!("{asked} is not in the session")), |(_, answer)| answer.clone())
    });
    let outcome =
        engine.validate(&read_document(&folder.join("request.json"))?, &settings, &cluster)?;

    // kwctl replays strictly in order.
    let asked =
        outcome.exchanges.iter().map(|call| canned::describe(&call.operation, &call.request));
    ensure!(asked.eq(recorded.into_iter().map(|(asked, _)| asked)), "the session is out of order");
    let verdict = match (outcome.accepted, &outcome.mutated_object) {
        (false, _) => "denied",
        (true, None) => "allowed",
        (true, Some(_)) => "allowed with a patch",
    };
    let expected = fs::read_to_string(folder.join("expected.txt"))?;
    assert_eq!(format!("{verdict}\n{}", outcome.told()).trim_end(), expected.trim_end());
    Ok(())
}

fn exchange(recorded: &Value) -> Result<(String, Result<Value, String>)> {
    let (tag, fields) = text(&recorded["request"]).split_once('\n').context("no tag")?;
    let mut request: Value = yaml_serde::from_str(fields)?;
    request["subject_access_review"] = request["request"].take();
    let operation = if tag == "!KubernetesCanI" { "can_i" } else { "get_resource" };
    let answer = match recorded["response"]["payload"].as_str() {
        Some(payload) => Ok(serde_json::from_str(payload)?),
        None => Err(text(&recorded["response"]["message"]).to_owned()),
    };
    Ok((canned::describe(operation, &request), answer))
}
