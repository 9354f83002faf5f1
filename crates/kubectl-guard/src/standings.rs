//! How an object's edits stand, by its record and by what Helm's release has now.
//!
//! No request need tell the policy that an edit was moved into a chart's values: Helm 3 sends
//! nothing for a value that the object already has.

use anyhow::Result;
use guard::inspect::{Difference, Side, Standing, State};
use merge::path::Path;

use crate::{
    bases::Base,
    cluster::Object,
    guards::{Guards, unreadable},
    helm::Releases,
    output::Console,
};

/// The edits of one object.
pub struct Standings {
    pub all: Vec<Standing>,
    /// The edits for which Helm's release knows the operator's value better than the record.
    pub corrected: Vec<Path>,
    /// The object as that release has it.
    pub base: Option<Base>,
}

impl Standings {
    /// Without the right to read Helm's releases, this warns and goes by the record.
    pub fn read(
        console: &Console,
        guards: &Guards,
        releases: &Releases,
        object: &Object,
    ) -> Result<Self> {
        let mut standings =
            Self { all: guards.standings(object)?, corrected: Vec::new(), base: None };
        let release = releases.of(object).unwrap_or_else(|error| {
            console.warn(&format!("No edit shows as shipped, since the plugin {error:#}"));
            None
        });
        // After an upgrade that failed, only the record knows which revision reached the object.
        let Some(release) =
            release.filter(|release| release.is_deployed && release.attempts.is_empty())
        else {
            return Ok(standings);
        };
        let Some(base) = Base::from_release(&release, object)?.pop() else { return Ok(standings) };

        let inspection = guards.cover(object).inspect_all(object);
        let differences = inspection.differences(&base.manifest).map_err(unreadable)?;
        for standing in standings.all.iter_mut().filter(|standing| is_shown(standing)) {
            if correct(standing, &differences) {
                standings.corrected.push(standing.path.clone());
            }
        }
        standings.base = Some(base);
        Ok(standings)
    }
}

/// Whether the object has the editor's value.
pub fn is_shown(standing: &Standing) -> bool {
    !matches!(standing.state, State::Dormant | State::Lost | State::Pending)
}

/// Returns whether the release knew better.
fn correct(standing: &mut Standing, differences: &[Difference]) -> bool {
    if !differences.iter().any(|difference| difference.path.overlaps(&standing.path)) {
        standing.state = State::Shipped;
        standing.operators = standing.editors.clone();
        return true;
    }
    let exact = differences.iter().find(|difference| difference.path == standing.path);
    let Some(Difference { operators: shipped, .. }) = exact else { return false };
    // Helm 3's patch carries an addition along, so the policy cannot tell whether the chart has it now.
    if standing.state == State::Unknown
        && *shipped == standing.operators
        && *shipped != Side::Hidden
    {
        standing.state = State::Steady;
    }
    // Where the chart says nothing, the record may know what a controller put there, such as a count of replicas.
    let knows_better = standing.operators == Side::Unknown
        || (matches!(shipped, Side::Value(_)) && *shipped != standing.operators);
    // The record withholds a credential that was edited away, and the plugin does not print it either.
    if knows_better && standing.operators != Side::Hidden {
        standing.operators = shipped.clone();
    }
    knows_better
}
