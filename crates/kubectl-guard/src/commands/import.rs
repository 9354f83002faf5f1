//! `import`: lays what `export` printed over the objects that it names.

use anyhow::{Context, Result, anyhow};

use super::export::Exported;
use crate::{
    cli::Import,
    commanding::{Commander, Order},
    files,
    guards::{Guards, unreadable},
    session::Session,
};

/// Goes on after an object that fails.
pub fn run(session: &Session, options: &Import) -> Result<()> {
    let all = files::read(&options.files.names, Exported::read)?;
    let guards = &Guards::read(session)?;
    let commander = Commander { session, guards, writing: &options.writing };
    for exported in &all {
        let what = format!("{} {}", exported.kind, exported.name);
        session.console.or_leave_out(&what, import(&commander, exported));
    }
    Ok(())
}

fn import(commander: &Commander, exported: &Exported) -> Result<()> {
    let Commander { session, guards, .. } = commander;
    let Exported { api_version, kind, namespace, name, saved_edits, .. } = exported;
    let kind = session.cluster.kinds.exact(api_version, kind);
    let kind =
        kind.with_context(|| format!("the server does not have that kind in {api_version}"))?;
    let object = session.cluster.get(&session.name_in_file(kind, namespace.as_deref(), name)?)?;

    let result = commander.give(&object, &Order::new(guard::IMPORT, saved_edits.clone()))?;
    let missed =
        guards.cover(&result).inspect(&result).unrecorded(saved_edits).map_err(unreadable)?;
    commander.report(&object.name, if missed.is_empty() { "imported" } else { "imported in part" });
    for path in missed {
        let what = format!("{} of {}", path.pointer(), object.name);
        session.console.leave_out(&what, anyhow!("the policy did not record it"));
    }
    Ok(())
}
