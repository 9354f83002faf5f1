//! Saved edits over a manifest that no cluster has seen, and how each of them fares.

use json::Json;
use merge::{Edits, path::Path};

use super::{Inspection, Result, State, Unreadable};
use crate::{
    decision::Event,
    record::{Beside, Record},
    saved,
};

/// A manifest with saved edits in it.
pub struct Rendered {
    /// The manifest, which has no record.
    pub object: Json,
    /// The path of each saved edit, and how it stands in the result.
    pub states: Vec<(Path, State)>,
}

impl Inspection<'_> {
    /// Takes the object for a manifest, and lays the `saved` edits over it as the policy would.
    pub fn rendered(&self, saved: &str) -> Result<Rendered> {
        let decision = saved::render(self.guard, self.group, self.kind, self.object, saved);
        let decision = decision.map_err(|_| Unreadable::SavedEdits)?;
        let object = decision.object.clone().unwrap_or_else(|| self.object.clone());
        let changes =
            Inspection { object: &object, ..*self }.compare(self.object, &|_, edits| Ok(edits))?;
        let wanted = self.saved_edits(saved)?;

        let state_at = |path: &Path| {
            let has = |is_wanted: fn(&Event) -> bool| {
                decision
                    .events
                    .iter()
                    .any(|(place, event)| place.overlaps(path) && is_wanted(event))
            };
            if has(|event| matches!(event, Event::NotImported(_))) {
                State::Lost
            } else if !changes.any_overlaps(path) {
                State::Shipped
            } else if has(|event| *event == Event::Conflict) {
                State::Conflict
            } else if has(|event| *event == Event::Moved) {
                State::Moved
            } else {
                State::Steady
            }
        };
        let states = wanted.paths().map(|path| (path.clone(), state_at(path))).collect();
        Ok(Rendered { object, states })
    }

    pub(super) fn saved_edits(&self, text: &str) -> Result<Edits> {
        self.with_context(&|context| {
            let record =
                Record::read(&context.rules, text.into(), Beside::Another(&context.stored));
            Ok(record.ok_or(Unreadable::SavedEdits)?.edits)
        })
    }
}
