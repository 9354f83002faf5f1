//! Every short path, in each place that takes one. Random settings seldom hit a rare escape.

use anyhow::Result;
use e2e_tests::engine::{EMBEDDED, Engine};
use serde_json::{Value, json};

use super::none_of;
use crate::settings::SCHEMA;

const PIECES: [&str; 14] = [
    "a",
    "/",
    "/a",
    "=",
    "~",
    "~0",
    "~1",
    "~+",
    "~*",
    "~order=",
    "~comment",
    "~metadata",
    "metadata",
    "/labels",
];
const LONGEST: usize = 3;

pub fn agree() -> Result<()> {
    let mut disagreements = Vec::new();
    let mut paths = vec![String::new()];
    for _ in 0..LONGEST {
        paths =
            paths.iter().flat_map(|path| PIECES.map(|piece| format!("{path}{piece}"))).collect();
        for settings in paths.iter().flat_map(|path| in_each_place(path)) {
            let error = EMBEDDED.settings_error(&settings)?;
            if error.is_none() != SCHEMA.is_valid(&settings) {
                disagreements.push(format!("{settings}: the module says {error:?}"));
            }
        }
    }
    none_of(disagreements)
}

fn in_each_place(path: &str) -> [Value; 4] {
    let config_map = |key: &str, value: Value| json!({"configMaps": [{"name": "a", key: value}]});
    let service = |key: &str, value: Value| json!({"objects": [{"apiVersion": "v1", "kind": "Service", "name": "a", key: value}]});
    [
        config_map("follow", json!([path])),
        config_map("pins", json!({path: "b"})),
        service("fields", json!([path])),
        service("pins", json!({path: "b"})),
    ]
}
