//! What is wrong with labels, as data: `(key, rule, problem) → places`.

use json::{Map, Set};

use crate::{
    report::Severity,
    settings::{Action, Rule, Source},
    workload::Obstacle,
};

/// Each `value` is quoted for a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Problem {
    /// Required, and no source has it.
    Missing,
    /// A source that decides it could not be read just now.
    Unknown,
    /// Required, and only a patch is lacking.
    NotPatched,
    /// Required, and absent from the stored object too.
    NeverHad,
    /// Set on a workload after its controller copied its labels for good.
    NotCopied,
    Invalid {
        value: String,
        cure: String,
    },
    Mismatch {
        value: String,
        expected: String,
        source: Source,
    },
    /// Immutable, and no longer this value.
    Changed {
        value: String,
    },
    Denied,
    NotAString,
}

/// A problem, and all that decides what follows from it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Finding {
    pub problem: Problem,
    pub action: Action,
    /// Whether the stored object had the same problem, so that this write makes nothing worse.
    pub is_old: bool,
    /// Whether the workload's controller, and no person, sets the label.
    pub is_stamped: bool,
}

/// A finding for one key.
#[derive(PartialEq, Eq, Hash)]
pub struct Keyed {
    pub key: String,
    /// The position of its rule.
    pub rule: Option<usize>,
    pub finding: Finding,
}

#[derive(Default)]
pub struct Findings<'a> {
    /// Positions in `paths`, which keeps each long path once however many keys fail there.
    pub places: Map<Keyed, Vec<usize>>,
    pub paths: Set<String>,
    /// The paths at which a label cannot simply be added.
    pub obstacles: Vec<(String, Obstacle)>,
    /// Set where the search for templates stopped at a limit.
    pub incomplete: Option<Severity>,
    /// Rules that an earlier one keeps from applying.
    pub hidden: Vec<&'a Rule>,
    /// Whether a rule that applied may read owners.
    pub reads_owners: bool,
}

impl Findings<'_> {
    pub fn add(&mut self, key: &str, rule: Option<&Rule>, finding: Finding, path: &str) {
        let known = self.paths.get_index_of(path);
        let path = known.unwrap_or_else(|| self.paths.insert_full(path.to_owned()).0);
        let keyed = Keyed { key: key.to_owned(), rule: rule.map(|rule| rule.position), finding };
        let places = self.places.entry(keyed).or_default();
        if !places.contains(&path) {
            places.push(path);
        }
    }
}

impl Finding {
    pub fn severity(&self) -> Severity {
        match self.problem {
            _ if self.is_old => Severity::Warn,
            Problem::NotCopied => Severity::Warn,
            Problem::Unknown => Severity::from(self.action).retrying(),
            _ => self.action.into(),
        }
    }
}
