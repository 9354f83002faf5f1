//! `diff`: the operator's version of an object against the stored one.

use anyhow::{Context, Result};
use guard::inspect::{OperatorsVersion, State};

use crate::{
    cli::Diff,
    guards::{Guards, unreadable},
    output::diff,
    session::Session,
    targets,
};

/// Prints the diff, after a note on each edit that is not steady.
pub fn run(session: &Session, options: &Diff) -> Result<()> {
    let (guards, console) = (Guards::read(session)?, session.console);
    let stored = targets::only_object(session, &guards, &options.object)?;
    let version = guards.cover(&stored).inspect(&stored).operators_version().map_err(unreadable)?;
    let OperatorsVersion { object: operators, unknown } =
        version.context("a Secret's values are never shown; `status` lists its kept keys")?;

    let standings = guards.standings(&stored)?;
    for standing in &standings {
        let path = standing.path.pointer();
        if unknown.iter().any(|other| other.overlaps(&standing.path)) {
            console.warn(&format!(
                "The operator's value at {path} is unknown, so the diff leaves it out."
            ));
        }
        if standing.state != State::Steady {
            console.note(&format!("{path}: {}", standing.state.name()));
        }
    }
    if standings.is_empty() {
        console.note(&format!("{} has no recorded edits.", stored.name));
    }
    console.print(&diff::between(
        &stored.name,
        ["operator", "stored"],
        [&operators, &stored.json],
    )?);
    Ok(())
}
