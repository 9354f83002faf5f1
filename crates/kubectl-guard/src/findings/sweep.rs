//! Examining every object that a command is about.
//!
//! 1. List the metadata of the usual and the guarded kinds, and note the objects that may be edited.
//! 2. Take them release by release, each with all the other objects that its release ships. So a
//!    release is fetched once, and no two are held.
//! 3. Do the same for the releases that none of those objects belongs to.
//! 4. List every other kind, for the objects that kubectl or a program ships.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Examination, Examiner};
use crate::{
    bases::{Base, Source},
    cluster::{Detail, Kind, Object, ObjectName, Query, Refusal},
    files::Manifest,
    helm::{Release, ReleaseName, Releases},
    managers::{self, Manager},
    output::text::counted,
    session::Session,
    targets::{self, Targets},
};

/// The API server rewrites much of these, and nobody tunes them by hand.
const UNSCANNED_GROUPS: [&str; 2] = ["apiextensions.k8s.io", "apiregistration.k8s.io"];

/// Kubernetes makes these as it runs, and in numbers. They are listed only if named or guarded.
const RUNTIME_KINDS: [(&str, &str); 9] = [
    ("", "Endpoints"),
    ("", "Event"),
    ("", "Node"),
    ("", "Pod"),
    ("apps", "ControllerRevision"),
    ("apps", "ReplicaSet"),
    ("coordination.k8s.io", "Lease"),
    ("discovery.k8s.io", "EndpointSlice"),
    ("events.k8s.io", "Event"),
];

/// What a sweep comes upon.
pub enum Found<'a> {
    Object(&'a Object, Examination),
    /// An object that the release ships is gone.
    Deleted(&'a ObjectName, Source),
}

/// How far a sweep reached.
#[derive(Default)]
pub struct Coverage {
    /// Where it looked, for a message.
    pub place: String,
    is_of_all_kinds: bool,
    with_base: usize,
    without_base: usize,
    outside_the_namespace: usize,
    /// The kinds beyond the usual ones that the server did not list.
    refused_kinds: Vec<String>,
}

struct Sweep<'a> {
    session: &'a Session<'a>,
    examiner: Examiner<'a>,
    releases: &'a Releases<'a>,
    work: &'a mut dyn FnMut(Found) -> Result<()>,
    visited: BTreeSet<ObjectName>,
    coverage: Coverage,
}

/// Gives `work` what there is to know of each object that the `words` name, or else of all.
pub fn sweep(
    session: &Session,
    examiner: Examiner,
    words: &[String],
    work: &mut dyn FnMut(Found) -> Result<()>,
) -> Result<Coverage> {
    let targets = Targets::read(session, examiner.guards, words)?;
    let place = targets.in_words(session);
    let mut coverage = Coverage { place, is_of_all_kinds: words.is_empty(), ..Coverage::default() };
    let groups = targets.choose(session, &mut |object| {
        let is_wanted = may_be_edited(examiner, object);
        coverage.without_base += usize::from(!is_wanted);
        is_wanted
    })?;

    let releases = &Releases::new(session);
    let mut sweep = Sweep { session, examiner, releases, work, visited: BTreeSet::new(), coverage };
    for group in groups {
        if words.is_empty()
            && let Ok(Some(release)) = releases.of(&group.member)
        {
            sweep.visit_release(&release)?;
        }
        sweep.visit(group.names, None)?;
    }
    if words.is_empty() {
        let listed = releases.visit_the_rest(&mut |release| {
            session.console.or_leave_out(&release.name.name, sweep.visit_release(release));
        });
        session.console.or_leave_out(&"a base", listed);
        for kind in other_kinds(session, &targets) {
            sweep.visit_kind(&kind)?;
        }
    }
    Ok(sweep.coverage)
}

/// A removal leaves no field manager behind, so each object that has a base is compared with it.
fn may_be_edited(examiner: Examiner, object: &Object) -> bool {
    has_base(object) || object.has_record() || examiner.suspects_a_person_in(object)
}

fn has_base(object: &Object) -> bool {
    ReleaseName::of(object).is_some() || object.annotation(guard::LAST_APPLIED).is_some()
}

/// Nothing will overwrite a Namespace or a Secret that somebody made with `kubectl create`.
fn is_shipped(object: &Object) -> bool {
    has_base(object)
        || Manager::shipper_of(object).is_some_and(|tool| !managers::sends_manifests(&tool.name))
}

fn other_kinds(session: &Session, listed: &Targets) -> Vec<Kind> {
    let mut kinds = session.cluster.kinds.all_stored();
    kinds.retain(|kind| {
        (kind.is_namespaced || session.scope().is_none())
            && !listed.include(kind)
            && !UNSCANNED_GROUPS.contains(&kind.group.as_str())
            && !RUNTIME_KINDS.contains(&(&kind.group, &kind.name))
    });
    kinds
}

impl Sweep<'_> {
    /// Few users may list every kind, so a refusal is no error here, and is named in the coverage.
    fn visit_kind(&mut self, kind: &Kind) -> Result<()> {
        let mut names = Vec::new();
        let query =
            Query { kind, namespace: self.session.scope(), labels: "", detail: Detail::Metadata };
        let listed = self.session.cluster.list(query, &mut |mut page| {
            self.session.console.progress(kind);
            page.retain(|object| is_shipped(object) && may_be_edited(self.examiner, object));
            names.extend(page.into_iter().map(|object| object.name));
            Ok(())
        });
        match listed {
            Err(error) if error.is::<Refusal>() => self.coverage.refused_kinds.push(kind.plural()),
            listed => listed?,
        }
        self.visit(names, None)
    }

    fn visit_release(&mut self, release: &Release) -> Result<()> {
        let mut names = Vec::new();
        for manifest in release.revisions().flat_map(|revision| &revision.manifests) {
            let Some(name) = self.name_of(manifest, release) else { continue };
            if self.session.scope().is_none_or(|namespace| namespace == name.namespace) {
                names.push(name);
            } else if self.session.scope() == Some(&release.name.namespace) {
                self.coverage.outside_the_namespace += 1;
            }
        }
        self.visit(names, Some(release))
    }

    fn name_of(&self, manifest: &Manifest, release: &Release) -> Option<ObjectName> {
        if UNSCANNED_GROUPS.contains(&manifest.group()) || manifest.name.is_empty() {
            return None;
        }
        let kind = manifest.kind_in(&self.session.cluster.kinds)?;
        let kind = self.examiner.guards.in_guarded_version(self.session, kind);
        let namespace = manifest.namespace.as_ref().unwrap_or(&release.name.namespace);
        Some(ObjectName::new(kind, namespace, &manifest.name))
    }

    fn visit(&mut self, mut names: Vec<ObjectName>, release: Option<&Release>) -> Result<()> {
        names.retain(|name| self.visited.insert(name.clone()));
        targets::fetch(self.session, &names, &mut |name, object| match (object, release) {
            (Some(object), _) => self.examine(object),
            (None, Some(release)) if should_exist(release, name)? => {
                (self.work)(Found::Deleted(name, Source::Helm(release.name.name.clone())))
            }
            (None, _) => Ok(()),
        })
    }

    fn examine(&mut self, object: &Object) -> Result<()> {
        let bases = match self.releases.of(object) {
            Ok(_) => Base::from_cluster(self.releases, object)?,
            Err(error) => {
                self.session.console.leave_out(&"a base", error);
                Vec::new()
            }
        };
        if bases.is_empty() {
            self.coverage.without_base += 1;
        } else {
            self.coverage.with_base += 1;
        }
        (self.work)(Found::Object(object, self.examiner.examine(object, bases)?))
    }
}

/// An upgrade that failed may not have made the object, or have deleted it. A Job may delete itself.
fn should_exist(release: &Release, name: &ObjectName) -> Result<bool> {
    let stays =
        |manifest: &Manifest| manifest.content.pointer("/spec/ttlSecondsAfterFinished").is_none();
    for revision in release.revisions() {
        if !revision.manifest_of(name)?.is_some_and(stays) {
            return Ok(false);
        }
    }
    Ok(release.is_deployed)
}

impl Coverage {
    /// What was compared, and what was not looked at.
    pub fn in_words(&self) -> String {
        let mut words =
            format!("Compared {} with what was shipped.", counted(self.with_base, "object"));
        if self.without_base > 0 {
            words += &format!(
                "\nFor {} without a base, the scan went by the field managers, which show no removal.",
                counted(self.without_base, "object")
            );
        }
        if self.outside_the_namespace > 0 {
            words += &format!(
                "\nNot looked at without -A: {} of these releases outside the namespace.",
                counted(self.outside_the_namespace, "object")
            );
        }
        if !self.refused_kinds.is_empty() {
            words += &format!("\nNot listed by the server: {}.", self.refused_kinds.join(", "));
        }
        if self.is_of_all_kinds {
            words += "\nNot looked at unless named: CRDs, APIServices, Nodes, and what Kubernetes makes as it runs.";
        }
        words
    }
}
