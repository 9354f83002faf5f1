//! `release`: gives paths back to the operator.
//!
//! The policy puts back the value that its record has. Where Helm's release knows better, the plugin
//! first writes that value itself, and has the policy forget the edit in the same write.

use anyhow::{Result, ensure};
use guard::inspect::{Standing, State};
use merge::path::{self, Path, Pattern};

use crate::{
    cli::Paths,
    cluster::Object,
    commanding::{self, ChangedMeanwhile, Commander, Order},
    guards::{Guards, unreadable},
    helm::Releases,
    output::text::counted,
    session::Session,
    standings::Standings,
    targets, upgrade,
};

/// Releases the paths, and checks that the record no longer has them.
pub fn run(session: &Session, options: &Paths) -> Result<()> {
    let guards = &Guards::read(session)?;
    let (object, typed) = targets::first_object(session, guards, &options.words)?;
    let patterns = &commanding::patterns(typed)?;
    let commander = Commander { session, guards, writing: &options.writing };
    let release =
        |paths: &[String]| commander.give(&object, &Order::new(guard::RELEASE, paths.join(",")));

    // A record that cannot be read is one of the things to release.
    let Ok(standings) = Standings::read(session.console, guards, &Releases::new(session), &object)
    else {
        guards.standings(&release(typed)?)?;
        commander.report(&object.name, "released its record");
        return Ok(());
    };
    let all = named(&standings.all, patterns);
    let mut ended = all.clone();
    ended.retain(|path| standings.corrected.contains(path));
    match put_helms_values(commander, &object, &standings, &ended) {
        Err(error)
            if error.is::<ChangedMeanwhile>() && patterns.iter().any(Pattern::is_everything) =>
        {
            session.console.warn(
                "The object keeps changing, so the record's values come back, and not Helm's.",
            );
            ended.clear();
        }
        result => result?,
    }

    // The policy refuses a path that has no edit, which is right unless its edits have just ended.
    let mut rest = Vec::new();
    for (text, pattern) in typed.iter().zip(patterns) {
        let mut edits = all.iter().filter(|path| pattern.covers(path)).peekable();
        if edits.peek().is_none() || edits.any(|path| !ended.contains(path)) {
            rest.push(text.clone());
        }
    }
    if !rest.is_empty() {
        let mut left = named(&guards.standings(&release(&rest)?)?, patterns);
        // After a dry run, the record still has those that the first write ends.
        left.retain(|path| !ended.contains(path));
        ensure!(left.is_empty(), "the policy still keeps {} there", counted(left.len(), "edit"));
    }
    commander.report(&object.name, &format!("released {}", counted(all.len(), "edit")));
    Ok(())
}

/// The paths of the edits that the patterns cover.
pub fn named(standings: &[Standing], patterns: &[Pattern]) -> Vec<Path> {
    let edits = standings.iter().filter(|standing| standing.state != State::Pending);
    let paths = edits.map(|standing| standing.path.clone());
    paths.filter(|path| path::any_covers(patterns, path)).collect()
}

fn put_helms_values(
    commander: Commander,
    object: &Object,
    standings: &Standings,
    paths: &[Path],
) -> Result<()> {
    let Some(base) = standings.base.as_ref().filter(|_| !paths.is_empty()) else { return Ok(()) };
    let inspection = commander.guards.cover(object).inspect_all(object);
    let restored = inspection.restored(&base.manifest, paths).map_err(unreadable)?;
    let mut order = Order::on_paths(guard::FORGET, paths);
    if restored != object.json {
        let restored = serde_json::from_str(&restored.text())?;
        order = order.changing(upgrade::merge_patch(&object.to_value()?, &restored));
    }
    commander.give(object, &order)?;
    Ok(())
}
