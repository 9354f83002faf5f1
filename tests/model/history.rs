//! A history as data, and how a random one is drawn.

use proptest::{
    prelude::*,
    sample::{Index, select},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    document::{Change, parent},
    oracle::Model,
    record::entry_of,
    texts::Style,
    writer::Writer,
};

/// Each file in `scenarios/` has a list of these.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    pub kind: String,
    pub writer: Writer,
    #[serde(default)]
    pub style: Style,
    /// What happens after the operator has installed the kind's object from the catalogue.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// The operator writes its last release with this change, which may be empty.
    Upgrade(Change),
    /// The operator writes once more, which must store nothing.
    Repeat,
    /// Another controller adds something.
    Patch(Change),
    /// A person changes the stored object, as `kubectl edit` does.
    Edit(Change),
    /// A person sets the kind's scalar in another way.
    Set(Way, Value),
    /// `operator-guard/keep` for the kind's scalar.
    Keep,
    /// `operator-guard/release` for this path, or for all if it is empty.
    Release(String),
    /// `operator-guard/forget` for all paths.
    Forget,
    Freeze,
    Lift,
    /// The object is deleted, and comes back with its edits.
    Recreate(Source),
    /// The object has these values, whatever the model predicts. It is written by hand.
    Expect(Change),
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    /// `kubectl apply --server-side --force-conflicts`.
    Apply,
    /// `kubectl scale`, which no webhook of the policy's sees.
    Scale,
    /// `kubectl edit`, while the policy is away.
    Away,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// The operator creates the object, and a person imports the old record.
    Import,
    /// The operator creates the object, and the guard's `restore` has the old record.
    Restore,
    /// A person creates the object from a copy.
    Backup,
}

impl Step {
    /// These go by `managedFields`, which only a real API server keeps.
    pub fn needs_cluster(&self) -> bool {
        matches!(self, Self::Set(..))
    }

    /// This changes the settings, which all histories on a cluster share.
    pub fn needs_own_settings(&self) -> bool {
        matches!(self, Self::Recreate(Source::Restore))
    }
}

/// How every random history ends: with all given back, the object must equal its twin.
pub fn closing_steps() -> [Step; 5] {
    let reconcile = || Step::Upgrade(Change::new());
    [Step::Lift, reconcile(), Step::Release(String::new()), reconcile(), Step::Repeat]
}

/// A setting takes about 60 bytes, so the longest files are past the size that a record copies.
pub fn any_style() -> BoxedStrategy<Style> {
    let padding = prop_oneof![12 => 0..20_usize, 3 => 20..400_usize, 1 => 400..1200_usize];
    (padding, 0..6_u8).prop_map(|(padding, comments)| Style { padding, comments }).boxed()
}

/// Any step at all. The model turns down those that make no sense in its state.
pub fn any_step(model: &Model, contested: usize) -> BoxedStrategy<Step> {
    // Most changes are on one topic, so that edits and upgrades get in each other's way.
    let topics = model.kind.topics();
    let topic = prop_oneof![3 => Just(contested), 1 => 0..topics.len()];
    let one = (topic, any::<Index>()).prop_map(|(topic, index)| index.get(&topics[topic]).clone());
    let change = proptest::collection::vec(one, 1..=2)
        .prop_map(|changes| changes.into_iter().flatten().collect::<Change>())
        .boxed();
    let mut releases = vec![String::new()];
    for (path, edit) in &model.edits {
        let entry = entry_of(edit.own.as_ref().unwrap_or(path));
        releases.extend([entry.to_owned(), parent(entry).to_owned()]);
    }
    let ways = select(vec![Way::Apply, Way::Scale, Way::Away]);
    prop_oneof![
        4 => Just(Step::Upgrade(Change::new())),
        14 => change.clone().prop_map(Step::Upgrade),
        20 => change.prop_map(Step::Edit),
        3 => Just(Step::Repeat),
        2 => select(model.kind.patches.clone()).prop_map(Step::Patch),
        2 => (ways, select(model.kind.scalar.values.clone())).prop_map(|(way, value)| Step::Set(way, value)),
        1 => Just(Step::Keep),
        3 => select(releases).prop_map(Step::Release),
        1 => Just(Step::Forget),
        2 => Just(Step::Freeze),
        7 => Just(Step::Lift),
        2 => select(vec![Source::Import, Source::Restore, Source::Backup]).prop_map(Step::Recreate),
    ]
    .boxed()
}
