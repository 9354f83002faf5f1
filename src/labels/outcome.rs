//! What the check came to, from which a mutating, a validating and an audit verdict follow.

use json::Json;

use super::{
    findings::{Finding, Findings, Problem},
    own::Addition,
    sentences,
    sources::Sources,
};
use crate::{patch::Patch, report::Report, settings::Labels, workload::Workload};

/// The labels to add, and what is wrong even once they are added.
pub struct Outcome<'a> {
    pub(super) workload: &'a Workload<'a>,
    pub(super) settings: &'a Labels,
    pub(super) sources: Sources<'a>,
    pub(super) additions: Vec<Addition<'a>>,
    pub(super) findings: Findings<'a>,
}

impl Outcome<'_> {
    /// The verdict of an instance that adds the labels.
    pub fn mutating(self, patch: &mut Patch) -> Report {
        for Addition { key, value, .. } in &self.additions {
            patch.set(&["metadata", self.settings.field.name(), key], Some(Json::string(value)));
        }
        let mut report = self.verdict();
        if self.workload.write.old.is_some() {
            sentences::put_back(&self, &mut report);
        }
        report
    }

    /// The verdict of an instance that may not, or of an audit: a label to add is one that lacks.
    pub fn validating(mut self) -> Report {
        for Addition { rule, key, action, .. } in &self.additions {
            let Some(action) = *action else { continue };
            let finding =
                Finding { problem: Problem::NotPatched, action, is_old: false, is_stamped: false };
            self.findings.add(key, Some(rule), finding, self.settings.field.own_path());
        }
        self.verdict()
    }

    fn verdict(&self) -> Report {
        let mut report = sentences::report(self);
        if report.refuses() && self.is_spared() {
            report.soften();
        }
        report
    }

    fn is_spared(&self) -> bool {
        // Its workload was judged when it was applied, or is older than the rule.
        if self.workload.is_written_by_kubernetes() && !self.settings.is_strict {
            return true;
        }
        // An owner that is being deleted may need this object, such as a Job, in order to go. The
        // answer must not depend on which labels had to be fetched, or a later pass over the labelled
        // object would refuse what the first let through. A warning fails an audit too.
        !self.workload.write.is_audit()
            && self.findings.reads_owners
            && self.sources.has_owner_being_deleted()
    }
}
