//! `object + its bases → the changes that nothing protects, and whether each can be kept`

mod sweep;
mod writers;

use anyhow::Result;
use guard::inspect::{HandEdit, Inspection, Side, State};
use merge::path::Path;
use serde::{Serialize, Serializer};

pub use self::sweep::{Found, sweep};
use self::writers::Writers;
use crate::{
    bases::{Base, Source},
    cli::Managers,
    cluster::Object,
    guards::{Guards, unreadable},
};

/// One change that the record lacks, or that no guard would keep.
pub struct Finding {
    pub path: Path,
    pub verdict: Verdict,
    /// The field manager that made it. A removal has none.
    pub manager: Option<String>,
    pub yours: Side,
    pub shipped: Side,
}

/// What can be done about a finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Keepable,
    /// The guard's `follow` or `fields` leaves it to the operator.
    Excluded,
    /// No guard can keep it, as in an RBAC object.
    Unkeepable,
    /// A release has the object, and the cluster does not.
    Deleted,
    /// It is not known whether a person or a program made it.
    Unplaced,
}

/// The findings in one object.
pub struct Examination {
    /// Without one, the findings are what people's tools wrote last.
    pub base: Option<Base>,
    pub findings: Vec<Finding>,
}

/// Looks for changes that the policy never saw.
#[derive(Clone, Copy)]
pub struct Examiner<'a> {
    pub guards: &'a Guards,
    pub managers: &'a Managers,
}

impl Verdict {
    /// As tables and JSON have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Keepable => "keepable",
            Self::Excluded => "excluded",
            Self::Unkeepable => "unkeepable",
            Self::Deleted => "deleted",
            Self::Unplaced => "unplaced",
        }
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Examination {
    /// The paths that `adopt` would record.
    pub fn keepable(&self) -> Vec<Path> {
        let keepable = self.findings.iter().filter(|finding| finding.verdict == Verdict::Keepable);
        keepable.map(|finding| finding.path.clone()).collect()
    }
}

impl Examiner<'_> {
    /// Whether a person may have written some field last. This needs only the metadata.
    pub fn suspects_a_person_in(self, object: &Object) -> bool {
        Writers::new(self.guards.cover(object), self.managers, object, None).may_include_a_person()
    }

    /// Any of the `bases` may be the one that was written, as after an upgrade that timed out. The
    /// nearest counts, and a value that another of them ships is no edit either.
    pub fn examine(self, object: &Object, bases: Vec<Base>) -> Result<Examination> {
        let inspection = self.guards.cover(object).inspect_all(object);
        let mut candidates = Vec::new();
        let has_several = bases.len() > 1;
        for base in bases {
            let mut differences = Vec::new();
            if has_several {
                differences = inspection.differences(&base.manifest).map_err(unreadable)?;
            }
            candidates.push((base, differences));
        }
        candidates.sort_by_key(|(_, differences)| differences.len());

        let mut candidates = candidates.into_iter();
        let base = candidates.next().map(|(base, _)| base);
        let mut findings = self.findings(object, base.as_ref())?;
        for (_, differences) in candidates {
            findings.retain(|finding| {
                differences.iter().any(|difference| difference.path.overlaps(&finding.path))
            });
        }
        Ok(Examination { base, findings })
    }

    fn findings(self, object: &Object, base: Option<&Base>) -> Result<Vec<Finding>> {
        let cover = self.guards.cover(object);
        let writers = Writers::new(cover, self.managers, object, base.map(|base| &base.source));
        let edits_under = |inspection: Inspection| {
            let edits = match base {
                Some(base) => {
                    inspection.hand_edits(&base.manifest, &|manager| writers.behind(manager))
                }
                None => writers.hand_edits_in(inspection),
            };
            edits.map_err(unreadable)
        };
        let guarded = edits_under(cover.inspect(object))?;
        let mut excluded = Vec::new();
        if cover.has_exclusions() {
            excluded = edits_under(cover.inspect_all(object))?;
            excluded.retain(|edit| !guarded.iter().any(|other| other.path.overlaps(&edit.path)));
        }

        // A text that the policy adopted without a base stays a conflict until somebody gives it one.
        let mut reopened = Vec::new();
        if base.is_some_and(|base| base.source == Source::File) {
            reopened = self.guards.standings(object)?;
            reopened.retain(|standing| standing.state == State::Conflict);
        }

        let mut findings = Vec::new();
        for edit in guarded {
            let is_reopened = reopened.iter().any(|conflict| conflict.path.overlaps(&edit.path));
            if edit.is_recorded && cover.may_be_guarded() && !is_reopened {
                continue;
            }
            // Without an import, `keep` can name only what is there.
            let is_out_of_reach = object.kind().is_secret() && edit.editors == Side::Nothing;
            let can_be_kept = !is_out_of_reach && self.guards.can_guard(&object.name);
            let verdict = if can_be_kept { Verdict::Keepable } else { Verdict::Unkeepable };
            findings.push(Finding::new(edit, verdict));
        }
        findings.extend(excluded.into_iter().map(|edit| Finding::new(edit, Verdict::Excluded)));
        if base.is_none() && writers.have_lost_the_base() {
            findings.push(Finding {
                path: Path::default(),
                verdict: Verdict::Unplaced,
                manager: Some(crate::managers::CLIENT_SIDE_APPLY.to_owned()),
                yours: Side::Unknown,
                shipped: Side::Unknown,
            });
        }
        findings.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(findings)
    }
}

impl Finding {
    fn new(edit: HandEdit, verdict: Verdict) -> Self {
        Self {
            verdict: if edit.is_unplaced { Verdict::Unplaced } else { verdict },
            path: edit.path,
            manager: edit.manager,
            yours: edit.editors,
            shipped: edit.operators,
        }
    }
}
