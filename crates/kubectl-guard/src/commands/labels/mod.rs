//! `labels`: `the chart's values + what runs now → what to add in each namespace`

mod lineage;
mod summary;
mod values;

use std::collections::BTreeMap;

use anyhow::Result;
use json::Json;

use self::{lineage::Lineage, summary::Summary, values::ChartValues};
use crate::{
    cli::{Format, Labels},
    cluster::{Detail, Object, ObjectName, Query},
    session::Session,
    targets,
};

/// Tries the rules on every living object, and prints what would mend it.
pub fn run(session: &Session, options: &Labels) -> Result<()> {
    let values = ChartValues::read(&options.files.names, &session.cluster.kinds)?;
    let scope = session.options.namespace.as_deref().filter(|_| !session.options.all_namespaces);
    let mut namespaces = namespaces(session, scope)?;
    namespaces.retain(|_, namespace| values.checks_in(namespace));
    let lineage = Lineage::new(&session.cluster, &values.owner_kinds, &namespaces);

    let mut summary = Summary::default();
    let mut awaiting = 0;
    for kind in values.labelled_kinds.iter().filter(|kind| kind.is_namespaced || scope.is_none()) {
        let query = Query {
            kind,
            namespace: scope,
            labels: &values.object_selector,
            detail: Detail::Whole,
        };
        targets::list(session, query, &mut |page| {
            for object in page.iter().filter(|object| is_alive(object)) {
                let home = if kind.is("", "Namespace") {
                    &object.name.name
                } else {
                    &object.name.namespace
                };
                let namespace = namespaces.get(home);
                if namespace.is_none() && !home.is_empty() {
                    continue;
                }
                let trial = values.rules.try_on(&kind.group, &kind.name, &object.json, &lineage);
                let trial = trial.map_err(anyhow::Error::msg);
                let Some(trial) = session.console.or_leave_out(&object.name, trial) else {
                    continue;
                };
                awaiting += usize::from(trial.awaits_replacement);
                for finding in &trial.findings {
                    summary.add(finding, &lineage.root_of(object), namespace);
                }
            }
            Ok(())
        })?;
    }
    for (kind, error) in lineage.failures() {
        session.console.leave_out(&format!("owners among {kind}"), error);
    }

    let mends = summary.mends(session);
    match options.listing.output {
        Format::Json => session.console.json(&mends)?,
        _ if mends.is_empty() && awaiting == 0 => {
            session.console.found_nothing("Everything that runs now meets the rules.")
        }
        _ if mends.is_empty() => {
            session.console.found_nothing("Everything would meet the rules if it were created now.")
        }
        format => summary::print(session.console, &mends, format)?,
    }
    if mends.is_empty() && awaiting > 0 {
        session.console.note(&format!(
            "Stored objects that lack what a new one would inherit: {awaiting}. \
             They fail the audit until they are replaced or mended by hand."
        ));
    }
    options.fail_on.judge(session.console, mends.len());
    Ok(())
}

fn namespaces(session: &Session, only: Option<&str>) -> Result<BTreeMap<String, Object>> {
    let (cluster, kind) = (&session.cluster, &session.cluster.kinds.typed("namespaces")?);
    let all = match only {
        Some(name) => vec![cluster.get(&ObjectName::new(kind.clone(), "", name))?],
        None => cluster.list_all(Query {
            kind,
            namespace: None,
            labels: "",
            detail: Detail::Metadata,
        })?,
    };
    Ok(all.into_iter().map(|namespace| (namespace.name.name.clone(), namespace)).collect())
}

/// Whether it runs, or may yet make a Pod. The policy never checks a mirror Pod.
fn is_alive(object: &Object) -> bool {
    let is_old_revision = !object.metadata_items("ownerReferences").is_empty()
        && object.json.at(&["spec", "replicas"]).is_some_and(|it| it.text() == "0");
    let has_ended = match object.kind().name.as_str() {
        "Pod" => {
            matches!(object.text_at(&["status", "phase"]).as_deref(), Some("Succeeded" | "Failed"))
        }
        "Job" => object.json.at(&["status", "completionTime"]).is_some_and(Json::is_string),
        _ => false,
    };
    let is_being_deleted = object.text_at(&["metadata", "deletionTimestamp"]).is_some();
    !(is_old_revision
        || has_ended
        || is_being_deleted
        || object.annotation("kubernetes.io/config.mirror").is_some())
}
