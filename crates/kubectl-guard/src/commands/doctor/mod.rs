//! `doctor`: looks for what `status` cannot see, and gives each finding its cure.

mod edits;
mod fights;
mod instances;

use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::{
    cli::{Doctor, Format},
    cluster::{Detail, Object, ObjectName, Query},
    guards::{Guards, Installed, OPT_IN_LABEL},
    output::text::counted,
    session::Session,
    targets::{self, Targets},
};

/// Something that is wrong.
#[derive(Serialize)]
struct Symptom {
    check: Check,
    finding: String,
    cure: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Check {
    Instance,
    Guard,
    Edit,
    Fight,
    Owner,
    Recreation,
}

/// The guards of the cluster, each with an object that it covers.
type Samples<'a> = Vec<(&'a Installed, Option<ObjectName>)>;

/// Runs every check, and writes nothing.
pub fn run(session: &Session, options: &Doctor) -> Result<()> {
    let (guards, console) = (&Guards::read_quietly(session)?, session.console);
    let installed =
        guards.installed().context("doctor needs the right to list ClusterAdmissionPolicies")?;
    let mut edited = Vec::new();
    Targets::read(session, guards, &[])?.visit(
        session,
        &mut Object::has_record,
        &mut |object| {
            edited.push(object.clone());
            Ok(())
        },
    )?;
    edited.sort_by(|a, b| a.name.cmp(&b.name));

    let samples = samples(session, installed)?;
    let mut symptoms = instances::check(session, guards, &samples)?;
    symptoms.extend(idle_guards(session, &samples));
    symptoms.extend(fights::check(session, guards, &edited, Duration::from_secs(options.watch))?);
    for object in &edited {
        let found = edits::check(session, guards, object);
        symptoms.extend(console.or_leave_out(&object.name, found).into_iter().flatten());
    }

    if !symptoms.is_empty() {
        console.fail();
    }
    if options.listing.output == Format::Json {
        console.json(&symptoms)?;
    } else {
        for Symptom { finding, cure, .. } in &symptoms {
            console.line(finding);
            console.line(&format!("  Cure: {cure}"));
        }
    }
    console.note(&format!(
        "Checked {}, {} and {}{}: {}.",
        counted(guards.instances.len(), "instance"),
        counted(samples.len(), "guard"),
        counted(edited.len(), "edited object"),
        session.scope().map(|namespace| format!(" in {namespace}")).unwrap_or_default(),
        counted(symptoms.len(), "finding"),
    ));
    Ok(())
}

/// Under `-n`, a guard that may be for another namespace is left out unless it matches in this one.
fn samples<'a>(session: &Session, installed: &'a [Installed]) -> Result<Samples<'a>> {
    let mut samples: Samples = installed.iter().map(|guard| (guard, None)).collect();
    let mut kinds = Vec::from_iter(installed.iter().map(|guard| guard.entry.kind()));
    kinds.sort_unstable();
    kinds.dedup();
    for (group, name) in kinds {
        let Some(kind) = &session.cluster.kinds.preferred(group, name) else { continue };
        let query =
            Query { kind, namespace: session.scope(), labels: "", detail: Detail::Metadata };
        targets::list(session, query, &mut |page| {
            for (guard, sample) in samples.iter_mut().filter(|(_, sample)| sample.is_none()) {
                let is_covered = |object: &&Object| {
                    object
                        .json
                        .get("metadata")
                        .is_some_and(|metadata| guard.covers(&object.name, metadata))
                };
                *sample = page.iter().find(is_covered).map(|object| object.name.clone());
            }
            Ok(())
        })?;
    }
    if let Some(namespace) = session.scope() {
        samples
            .retain(|(guard, sample)| sample.is_some() || guard.entry.lists_namespace(namespace));
    }
    Ok(samples)
}

fn idle_guards(session: &Session, samples: &Samples) -> Vec<Symptom> {
    let mut symptoms = Vec::new();
    for (guard, _) in samples.iter().filter(|(_, sample)| sample.is_none()) {
        let (written, (group, kind)) = (guard.entry.written(), guard.entry.kind());
        // Until somebody opts an object in, such a guard is meant to match nothing.
        if written.at(&["matchLabels", OPT_IN_LABEL]).is_some() {
            continue;
        }
        let mut selector = json::Json::empty_object();
        for field in ["name", "namespaces", "matchLabels"] {
            selector.set_at(&[field], written.get(field).cloned());
        }
        let cause = match session.cluster.kinds.preferred(group, kind) {
            Some(_) => "matches no object",
            None => "is for a kind that the cluster does not have",
        };
        symptoms.push(Symptom {
            check: Check::Guard,
            finding: format!("The guard for {kind} {} {cause}.", selector.compact()),
            cure: "Correct it in the chart's values, or take it out.".to_owned(),
        });
    }
    symptoms
}
