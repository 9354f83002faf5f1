//! `make demo`: plays scenarios/stories.yaml through the built module, and shows what happened.

use anyhow::Result;
use e2e_tests::{
    engine::EMBEDDED,
    project_path,
    scenario::{self, Played, value_at},
};
use serde_json::Value;

fn main() -> Result<()> {
    for scenario in scenario::load(&project_path("e2e-tests/scenarios/stories.yaml"))? {
        println!("\n== {}", scenario.name);
        scenario.play(&*EMBEDDED)?.iter().for_each(show);
    }
    Ok(())
}

fn show(played: &Played) {
    println!("\n{}", played.step.story);
    for pointer in played.step.expect.stored.keys() {
        let at = |object: &Value| {
            value_at(object, pointer).map_or("nothing".to_owned(), |value| value.to_string())
        };
        let stored = played.stored.as_ref().map(at).unwrap_or_default();
        println!("  {pointer:<36} sent {:<18} stored {stored}", at(&played.sent));
    }
    if let Some(message) = &played.outcome.message {
        println!("  Denied: {message}");
    }
    for warning in &played.outcome.warnings {
        println!("  Warning: {warning}");
    }
}
