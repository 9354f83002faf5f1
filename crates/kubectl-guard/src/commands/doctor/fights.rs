//! Signs that an operator acts on an edit over and over: writes that never end, or rollouts.

use std::{collections::BTreeMap, thread, time::Duration};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use json::Json;

use super::{Check, Symptom};
use crate::{
    cluster::{Detail, Object, ObjectName, Query},
    guards::Guards,
    output::text::counted,
    session::Session,
    targets,
};

/// How often each object is read again during the watch.
const LOOKS: u32 = 5;
/// One upgrade can change an object between two looks, and then its controller does once more.
const CHANGES_OF_A_FIGHT: u32 = 3;

const ROLLOUTS_OF_A_FIGHT: usize = 3;
const ROLLOUT_WINDOW: SignedDuration = SignedDuration::from_mins(15);
/// An edit itself starts a rollout within this time.
const OWN_ROLLOUT: SignedDuration = SignedDuration::from_secs(1);

/// Watches the edited objects for as long as `watch`.
pub fn check(
    session: &Session,
    guards: &Guards,
    edited: &[Object],
    watch: Duration,
) -> Result<Vec<Symptom>> {
    if edited.is_empty() {
        return Ok(Vec::new());
    }
    let rollouts = recent_rollouts(session)?;
    let changes = count_changes(session, edited, watch)?;
    let mut symptoms = Vec::new();
    for object in edited {
        let name = &object.name;
        let mut signs = Vec::new();
        if changes.get(name).is_some_and(|&count| count >= CHANGES_OF_A_FIGHT) {
            signs.push(format!("its resourceVersion kept rising for {watch:?}"));
        }
        let since = last_edit(guards, object).map(|time| time + OWN_ROLLOUT);
        for (deployment, times) in &rollouts {
            let count = times.iter().filter(|&&time| Some(time) > since).count();
            if count >= ROLLOUTS_OF_A_FIGHT && runs_with(session, deployment, name)? {
                signs.push(format!(
                    "{} has {}",
                    deployment.short(),
                    counted(count, "new ReplicaSet")
                ));
            }
        }
        if !signs.is_empty() {
            symptoms.push(Symptom {
                check: Check::Fight,
                finding: format!(
                    "An operator may be fighting the edits of {name}: {}.",
                    signs.join(", and ")
                ),
                cure: format!(
                    "Run `{}`, and set the values in the operator's own configuration.",
                    session.suggestion("release", name, &["*"])
                ),
            });
        }
    }
    Ok(symptoms)
}

/// At how many looks each object had been written since the look before.
fn count_changes(
    session: &Session,
    edited: &[Object],
    watch: Duration,
) -> Result<BTreeMap<ObjectName, u32>> {
    let names = Vec::from_iter(edited.iter().map(|object| object.name.clone()));
    let mut latest = BTreeMap::from_iter(names.iter().cloned().zip(edited.iter().cloned()));
    let mut changes = BTreeMap::new();
    for _ in 0..LOOKS {
        thread::sleep(watch / LOOKS);
        for found in session.cluster.find_all(&names) {
            if let Some(now) = found?
                && let Some(before) = latest.insert(now.name.clone(), now.clone())
                && was_written(&before, &now)
            {
                *changes.entry(now.name).or_default() += 1;
            }
        }
    }
    Ok(changes)
}

/// A rollout or an autoscaler keeps writing the status, and that is no fight.
fn was_written(before: &Object, now: &Object) -> bool {
    let differs = |path: &[&str]| before.json.at(path) != now.json.at(path);
    let is_of_status = differs(&["status"])
        && !differs(&["metadata", "generation"])
        && !differs(&["metadata", "annotations"]);
    differs(&["metadata", "resourceVersion"]) && !is_of_status
}

/// When each Deployment's recent ReplicaSets were made.
fn recent_rollouts(session: &Session) -> Result<BTreeMap<ObjectName, Vec<Timestamp>>> {
    let kinds = &session.cluster.kinds;
    let (kind, deployments) = (&kinds.typed("replicasets.apps")?, kinds.typed("deployments.apps")?);
    let mut rollouts = BTreeMap::<_, Vec<_>>::new();
    let query = Query { kind, namespace: session.scope(), labels: "", detail: Detail::Metadata };
    targets::list(session, query, &mut |page| {
        for set in page {
            let time = set.text_at(&["metadata", "creationTimestamp"]);
            if let Some(time) = time.and_then(|time| time.parse::<Timestamp>().ok())
                && Timestamp::now().duration_since(time) < ROLLOUT_WINDOW
                && let Some(owner) = set.controller().and_then(|owner| owner.get_str("name"))
            {
                let deployment = ObjectName::new(deployments.clone(), &set.name.namespace, &owner);
                rollouts.entry(deployment).or_default().push(time);
            }
        }
        Ok(())
    })?;
    Ok(rollouts)
}

fn last_edit(guards: &Guards, object: &Object) -> Option<Timestamp> {
    let standings = guards.standings(object).ok()?;
    standings.iter().filter_map(|standing| standing.author.at.as_ref()?.parse().ok()).max()
}

/// Whether the object is that Deployment, or a ConfigMap or Secret that its Pods name.
fn runs_with(session: &Session, deployment: &ObjectName, object: &ObjectName) -> Result<bool> {
    let is_mountable = object.kind.is("", "ConfigMap") || object.kind.is_secret();
    if !is_mountable || deployment.namespace != object.namespace {
        return Ok(deployment == object);
    }
    let deployment = session.cluster.find(deployment, Detail::Whole)?;
    let pod = deployment.as_ref().and_then(|found| found.json.at(&["spec", "template", "spec"]));
    Ok(pod.is_some_and(|pod| refers_to(pod, &Json::string(&object.name))))
}

fn refers_to(part: &Json, name: &Json) -> bool {
    const REFERENCES: [&str; 6] =
        ["configMap", "configMapRef", "configMapKeyRef", "secret", "secretRef", "secretKeyRef"];
    let is_reference = |field: &str, value: &Json| {
        REFERENCES.contains(&field) && value.get("name").or(value.get("secretName")) == Some(name)
    };
    part.fields().any(|(field, value)| is_reference(field, value) || refers_to(value, name))
        || part.items().is_some_and(|items| items.iter().any(|item| refers_to(item, name)))
}
