//! settings-cases.yaml, against the module and against the JSON Schema.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use e2e_tests::{engine::text, project_path, read_document};
use serde_json::Value;

use crate::Suite;

pub static SCHEMA: LazyLock<jsonschema::Validator> = LazyLock::new(|| {
    jsonschema::validator_for(&read_document(&project_path("settings.schema.json")).unwrap())
        .unwrap()
});

pub fn register(suite: &mut Suite) -> Result<()> {
    let cases: Value = read_document(&project_path("e2e-tests/settings-cases.yaml"))?;
    for settings in cases["valid"].as_array().unwrap().clone() {
        suite.on_both_engines(&format!("settings: accepts {settings}"), None, move |engine| {
            assert_eq!(engine.settings_error(&settings)?, None);
            ensure!(SCHEMA.is_valid(&settings), "the schema rejects them");
            Ok(())
        });
    }
    for case in cases["invalid"].as_array().unwrap().clone() {
        suite.on_both_engines(
            &format!("settings: rejects {}", case["settings"]),
            None,
            move |engine| {
                let error = engine.settings_error(&case["settings"])?.unwrap_or_default();
                ensure!(error.contains(text(&case["says"])), "the message is {error:?}");
                assert_eq!(
                    SCHEMA.is_valid(&case["settings"]),
                    case["schema"] == "misses",
                    "the schema"
                );
                Ok(())
            },
        );
    }
    Ok(())
}
