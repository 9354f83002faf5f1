//! What an upgrade leaves of an object's edits, whether or not the record has them.

use anyhow::Result;
use guard::inspect::{Standing, State};
use merge::Author;

use super::plan::Step;
use crate::{
    cluster::Object,
    findings::{Examiner, Verdict},
    guards::unreadable,
    output::Console,
    standings,
};

/// Tells how edits would stand.
pub struct Fates<'a> {
    pub console: &'a Console,
    pub examiner: Examiner<'a>,
}

/// A change that the stored object shows.
struct Change {
    standing: Standing,
    /// Its field manager, where it is not known whether that is a person.
    stranger: Option<String>,
}

impl Fates<'_> {
    /// `result` is what the step would store, and `None` where it leaves no object.
    pub fn of(&self, step: &Step, result: Option<&Object>) -> Result<Vec<Standing>> {
        let guards = self.examiner.guards;
        let mut fates = result.map_or(Ok(Vec::new()), |result| guards.standings(result))?;
        let Some(stored) = &step.stored else { return Ok(fates) };

        let mut unrecorded = self.changes_in(stored, step)?;
        unrecorded
            .retain(|change| !fates.iter().any(|fate| fate.path.overlaps(&change.standing.path)));
        let mut overwritten = Vec::new();
        if let Some(result) = result.filter(|_| !unrecorded.is_empty()) {
            let inspection = guards.cover(stored).inspect_all(stored);
            overwritten = inspection.differences(&result.json).map_err(unreadable)?;
        }
        for Change { standing: mut edit, stranger } in unrecorded {
            let overwrite = overwritten.iter().find(|other| other.path.overlaps(&edit.path));
            if let Some(exact) = overwrite.filter(|other| other.path == edit.path) {
                edit.operators = exact.operators.clone();
            }
            if result.is_none() || overwrite.is_some() {
                edit.state = State::Lost;
            } else if stranger.is_some() {
                continue;
            } else if edit.state != State::Unguarded {
                // The policy has ended an edit and left its value, as it does for one that is shipped.
                edit.state = State::Shipped;
            }
            if let Some(manager) = stranger {
                self.console.warn(&format!("What {manager} wrote counts as an edit. If that is a program, add --operator with its name."));
            }
            fates.push(edit);
        }
        fates.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(fates)
    }

    /// The API server rewrites too much of a CRD to tell any there that the record lacks.
    fn changes_in(&self, stored: &Object, step: &Step) -> Result<Vec<Change>> {
        let recorded =
            self.examiner.guards.standings(stored)?.into_iter().filter(standings::is_shown);
        let mut changes =
            Vec::from_iter(recorded.map(|standing| Change { standing, stranger: None }));
        if stored.kind().is_definition() {
            return Ok(changes);
        }
        for finding in self.examiner.examine(stored, step.bases.clone())?.findings {
            if finding.path.is_empty() {
                self.console.warn(&format!("A copy of {} was applied over it, so only the diff shows which edits it would lose.", stored.name));
            } else if !changes.iter().any(|known| known.standing.path.overlaps(&finding.path)) {
                let standing = Standing {
                    path: finding.path,
                    state: State::Unguarded,
                    editors: finding.yours,
                    operators: finding.shipped,
                    author: Author::default(),
                };
                let stranger = finding.manager.filter(|_| finding.verdict == Verdict::Unplaced);
                changes.push(Change { standing, stranger });
            }
        }
        Ok(changes)
    }
}
