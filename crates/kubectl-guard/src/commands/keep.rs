//! `keep`: the policy's command of that name, and a check of what it did.

use anyhow::{Result, anyhow};
use guard::inspect::State;

use crate::{
    cli::Keep,
    commanding::{self, Commander, Order},
    guards::Guards,
    output::{
        edits::{self, EditRow},
        text::counted,
    },
    session::Session,
    targets,
};

/// Gives the command, and lists what is then kept at those paths.
pub fn run(session: &Session, Keep { paths, reason }: &Keep) -> Result<()> {
    let (guards, console) = (&Guards::read(session)?, session.console);
    let (object, typed) = targets::first_object(session, guards, &paths.words)?;
    let patterns = commanding::patterns(typed)?;
    let commander = Commander { session, guards, writing: &paths.writing };
    let result =
        commander.give(&object, &Order::new(guard::KEEP, typed.join(",")).because(reason))?;

    let mut kept = guards.standings(&result)?;
    kept.retain(|standing| {
        standing.state != State::Pending
            && patterns.iter().any(|pattern| pattern.overlaps(&standing.path))
    });
    for pattern in &patterns {
        if !kept.iter().any(|standing| pattern.overlaps(&standing.path)) {
            console.leave_out(pattern, anyhow!("the policy keeps nothing there"));
        }
    }
    commander.report(&object.name, &format!("keeps {}", counted(kept.len(), "edit")));
    edits::print_table(console, &EditRow::all(&object.name, &kept)?)
}
