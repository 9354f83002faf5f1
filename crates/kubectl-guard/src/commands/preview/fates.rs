//! What an upgrade leaves of an object's edits, whether or not the record has them.

use anyhow::Result;
use guard::inspect::{Standing, State};
use merge::Author;

use super::plan::Step;
use crate::{
    cluster::Object,
    findings::{Examiner, Verdict},
    guards::unreadable,
    standings,
};

/// Tells how edits would stand.
pub struct Fates<'a> {
    pub examiner: Examiner<'a>,
}

impl Fates<'_> {
    /// `result` is what the step would store, and `None` where it leaves no object.
    pub fn of(&self, step: &Step, result: Option<&Object>) -> Result<Vec<Standing>> {
        let guards = self.examiner.guards;
        let mut fates = result.map_or(Ok(Vec::new()), |result| guards.standings(result))?;
        let Some(stored) = &step.stored else { return Ok(fates) };

        let mut unrecorded = self.edits_in(stored, step)?;
        unrecorded.retain(|edit| !fates.iter().any(|fate| fate.path.overlaps(&edit.path)));
        let Some(result) = result else {
            return Ok(unrecorded
                .into_iter()
                .map(|edit| Standing { state: State::Lost, ..edit })
                .collect());
        };
        if unrecorded.is_empty() {
            return Ok(fates);
        }
        let inspection = guards.cover(stored).inspect_all(stored);
        let changes = inspection.differences(&result.json).map_err(unreadable)?;
        for mut edit in unrecorded {
            match changes.iter().find(|change| change.path.overlaps(&edit.path)) {
                Some(change) => {
                    edit.state = State::Lost;
                    if change.path == edit.path {
                        edit.operators = change.operators.clone();
                    }
                }
                // The policy has ended an edit and left its value, as it does for one that is shipped.
                None if edit.state != State::Unguarded => edit.state = State::Shipped,
                None => {}
            }
            fates.push(edit);
        }
        fates.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(fates)
    }

    /// Those that the stored object shows. The API server rewrites too much of a CRD to tell any there.
    fn edits_in(&self, stored: &Object, step: &Step) -> Result<Vec<Standing>> {
        let mut edits = self.examiner.guards.standings(stored)?;
        edits.retain(standings::is_shown);
        if stored.kind().is_definition() {
            return Ok(edits);
        }
        for finding in self.examiner.examine(stored, step.bases.clone())?.findings {
            let is_known = edits.iter().any(|edit| edit.path.overlaps(&finding.path));
            if finding.verdict != Verdict::Unplaced && !is_known {
                edits.push(Standing {
                    path: finding.path,
                    state: State::Unguarded,
                    editors: finding.yours,
                    operators: finding.shipped,
                    author: Author::default(),
                });
            }
        }
        Ok(edits)
    }
}
