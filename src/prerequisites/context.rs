//! What each check of an entry is given, and what it gives back.

use json::{Json, Map};

use super::pods::{self, Pod};
use crate::{
    cluster::{Failure, Lookups},
    report::{Report, Severity},
    request::Object,
    settings::Prerequisite,
    wording,
    workload::{Templates, Workload},
};

pub struct Context<'a> {
    pub workload: &'a Workload<'a>,
    pub sent: Version<'a>,
    /// On an UPDATE. What this needed too is an old finding, which only warns.
    pub stored: Option<Version<'a>>,
    pub lookups: &'a Lookups<'a>,
}

/// The object as it is sent, or as it is stored.
pub struct Version<'a> {
    pub spec: Option<Json>,
    pub pods: Vec<Pod<'a>>,
}

impl<'a> Version<'a> {
    pub fn of(workload: &Workload, object: &Object, templates: Option<&'a Templates>) -> Self {
        let spec = object.spec.map(json::Cursor::to_json);
        let pods = match templates {
            _ if workload.is_pod() => spec.iter().cloned().map(pods::with_spec).collect(),
            Some(templates) => templates.found.iter().map(pods::made_by).collect(),
            None => Vec::new(),
        };
        Self { spec, pods }
    }
}

impl Context<'_> {
    pub fn namespace(&self) -> &str {
        self.workload.write.namespace()
    }
}

/// What one entry found. Each `is_old` tells whether the stored object had the same finding.
#[derive(Default)]
pub struct Outcome {
    findings: Vec<(String, bool)>,
    unknowable: Vec<(String, bool)>,
    unchecked: Map<(Failure, bool), Vec<String>>,
}

impl Outcome {
    /// Something is missing.
    pub fn add(&mut self, text: String, is_old: bool) {
        self.findings.push((text, is_old));
    }

    /// The object does not say enough for a check.
    pub fn cannot_know(&mut self, text: String, is_old: bool) {
        self.unknowable.push((text, is_old));
    }

    /// A look-up failed.
    pub fn could_not_check(&mut self, what: String, failure: Failure, is_old: bool) {
        self.unchecked.entry((failure, is_old)).or_default().push(what);
    }

    pub fn report(mut self, entry: &Prerequisite, report: &mut Report) {
        let severity = |is_old| if is_old { Severity::Warn } else { Severity::from(entry.action) };
        // The hint is about what is missing, and would mislead where nothing is known to be.
        let last_new = self.findings.iter_mut().max_by_key(|(_, is_old)| !is_old);
        if let (Some((text, _)), Some(hint)) = (last_new, &entry.hint) {
            text.extend([" ", hint]);
        }
        for (text, is_old) in self.findings.into_iter().chain(self.unknowable) {
            report.add(severity(is_old), text);
        }
        for ((failure, is_old), what) in self.unchecked {
            let severity = severity(is_old);
            let severity = if failure.may_pass() { severity.retrying() } else { severity };
            report
                .add(severity, format!("was not checked for {}: {failure}.", wording::list(what)));
        }
    }
}
