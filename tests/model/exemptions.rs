//! All that the model leaves unchecked or undrawn. Each use is counted, and each count has a cap.

use std::{collections::BTreeMap, sync::Mutex};

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
pub enum Exemption {
    /// After a release in doubt or a freeze, the operator's value may come at once or with its next
    /// write. The place is checked again then.
    ValueMayWait,
    /// A flag is neither demanded nor forbidden, since the operator's value has changed and hides
    /// nothing now, or is unknown.
    FlagMayStand,
    /// A list's order is not compared with the twin's, since it has another controller's item, or
    /// its operator never sends an order of its own.
    OrderOfItems,
    /// Not drawn: a person changes a place that is held for the sake of an edit elsewhere.
    EditOfHeldPlace,
    /// Not drawn: a person takes back an edit while the operator's value is in doubt.
    ReturnInDoubt,
    /// Not drawn: a release leaves dependent fields that do not go together, or half of an addition.
    PartialRelease,
    /// Not drawn: a change of the operator's that no request shows decides the result.
    UnseenChange,
}

/// The most uses in 1,000 steps. An exemption without a cap may not be used.
pub type Caps = BTreeMap<Exemption, usize>;

#[derive(Default)]
pub struct Tally {
    steps: usize,
    uses: BTreeMap<Exemption, usize>,
}

pub static TALLY: Mutex<Tally> = Mutex::new(Tally { steps: 0, uses: BTreeMap::new() });

impl Exemption {
    pub fn count(self) {
        *TALLY.lock().unwrap().uses.entry(self).or_default() += 1;
    }
}

impl Tally {
    pub fn count_step(&mut self) {
        self.steps += 1;
    }

    /// Prints the counts, and returns whether all are within their caps.
    pub fn report(&self, caps: &Caps) -> bool {
        println!("Exemptions in {} steps:", self.steps);
        let mut is_within_caps = true;
        for (exemption, uses) in &self.uses {
            let most = caps.get(exemption).unwrap_or(&0) * self.steps / 1000;
            let verdict = if *uses > most { "FAILED, since the cap is" } else { "of at most" };
            println!("  {exemption:?}: {uses} {verdict} {most}");
            is_within_caps &= *uses <= most;
        }
        is_within_caps
    }
}
