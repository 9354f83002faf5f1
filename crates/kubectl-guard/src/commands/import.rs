//! `import`: lays what `export` printed over the objects that it names.

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use super::export::Exported;
use crate::{
    cli::Import,
    commanding::Commander,
    files,
    guards::{Guards, unreadable},
    session::Session,
};

pub fn run(session: &Session, options: &Import) -> Result<()> {
    let all = files::read(&options.files.names, read)?;
    let guards = &Guards::read(session)?;
    let commander = Commander { session, guards, writing: &options.writing, may_opt_in: true };
    for exported in &all {
        let what = format!("{} {}", exported.kind, exported.name);
        session.console.or_leave_out(&what, import(&commander, exported));
    }
    Ok(())
}

fn read(document: Value) -> Result<Exported> {
    ensure!(
        document.get("guards").is_none(),
        "these are values for the chart; export without `-o values`"
    );
    ensure!(
        document.get("savedEdits").is_some(),
        "it has no savedEdits, so `export` did not print it"
    );
    let exported: Exported = serde_json::from_value(document)?;
    ensure!(!exported.name.is_empty(), "its name is empty");
    Ok(exported)
}

fn import(commander: &Commander, exported: &Exported) -> Result<()> {
    let Commander { session, guards, .. } = commander;
    let Exported { api_version, kind, namespace, name, saved_edits } = exported;
    let kind = session.cluster.kinds.exact(api_version, kind);
    let kind =
        kind.with_context(|| format!("the server does not have that kind in {api_version}"))?;
    let object = session.cluster.get(&session.name_in_file(kind, namespace.as_deref(), name)?)?;

    let result = commander.give(&object, &[(guard::IMPORT, Some(saved_edits))])?;
    let missed =
        guards.cover(&result).inspect(&result).unrecorded(saved_edits).map_err(unreadable)?;
    commander.report(&object, if missed.is_empty() { "imported" } else { "imported in part" });
    for path in missed {
        let what = format!("{} of {}", path.pointer(), object.name);
        session.console.leave_out(&what, anyhow!("the policy did not record it"));
    }
    Ok(())
}
