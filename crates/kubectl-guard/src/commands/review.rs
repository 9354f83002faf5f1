//! `keep` and `release`: the policy's commands of those names, and a check of what they did.

use anyhow::{Result, anyhow, ensure};
use guard::inspect::{Standing, State};
use merge::path::{Path, Pattern};

use crate::{
    cli::{Format, Keep, Paths},
    cluster::Object,
    commanding::Commander,
    guards::Guards,
    output::{
        Console,
        edits::{self, EditRow},
        text::counted,
    },
    session::Session,
    targets,
};

pub fn keep(session: &Session, Keep { paths, reason }: &Keep) -> Result<()> {
    let (guards, console) = (&Guards::read(session)?, session.console);
    let (object, typed) = targets::first_object(session, guards, &paths.words)?;
    let patterns = patterns(typed)?;
    let commander = Commander { session, guards, writing: &paths.writing, may_opt_in: true };
    let commands = [(guard::KEEP, Some(&*typed.join(","))), (guard::REASON, reason.as_deref())];
    let result = commander.give(&object, &commands)?;

    let mut standings = guards.standings(&result)?;
    standings.retain(|it| {
        it.state != State::Pending && patterns.iter().any(|pattern| pattern.overlaps(&it.path))
    });
    for pattern in &patterns {
        let is_unseen = |it: &Standing| {
            matches!(it.state, State::Moved | State::Conflict)
                && it.path.pointer() == pattern.to_string()
        };
        if !standings.iter().any(|it| pattern.overlaps(&it.path)) {
            console.leave_out(pattern, anyhow!("the policy keeps nothing there"));
        } else if standings.iter().any(is_unseen) {
            console.leave_out(
                pattern,
                anyhow!("it is still flagged, so the policy may be older than this plugin"),
            );
        }
    }
    commander.report(&object, &format!("keeps {}", counted(standings.len(), "edit")));
    print_edits_at(console, &result, standings, &|_| true)
}

pub fn release(session: &Session, paths: &Paths) -> Result<()> {
    let guards = &Guards::read(session)?;
    let (object, typed) = targets::first_object(session, guards, &paths.words)?;
    let patterns = patterns(typed)?;
    let count_named = |standings: Vec<Standing>| {
        let is_named = |it: &&Standing| merge::path::any_covers(&patterns, &it.path);
        standings.iter().filter(is_named).filter(|it| it.state != State::Pending).count()
    };
    // A record that cannot be read is one of the things to release.
    let before = guards.standings(&object).map_or(0, count_named);
    let commander = Commander { session, guards, writing: &paths.writing, may_opt_in: false };
    let result = commander.give(&object, &[(guard::RELEASE, Some(&typed.join(",")))])?;

    let left = count_named(guards.standings(&result)?);
    ensure!(left == 0, "the policy still keeps {} there", counted(left, "edit"));
    commander.report(&object, &format!("released {}", counted(before, "edit")));
    Ok(())
}

/// The table of `status`, for the edits that a command was about.
pub fn print_edits_at(
    console: &Console,
    object: &Object,
    mut standings: Vec<Standing>,
    is_wanted: &dyn Fn(&Path) -> bool,
) -> Result<()> {
    standings.retain(|it| is_wanted(&it.path));
    edits::print_table(console, &EditRow::all(&object.name, &standings)?, Format::Table)
}

fn patterns(typed: &[String]) -> Result<Vec<Pattern>> {
    ensure!(
        !typed.is_empty(),
        "name a path after the object, as `status` prints them, or '*' for all"
    );
    let pattern = |it: &String| {
        Pattern::parse(it).map_err(|_| {
            anyhow!("\"{it}\" is no path; write one as /key/field, with ~0 for ~ and ~1 for /")
        })
    };
    typed.iter().map(pattern).collect()
}
