//! What is wrong around one edited object: edits without effect, an owner in trouble, or a re-creation ahead.

use anyhow::Result;
use guard::inspect::{Inspection, State};
use json::Json;

use super::{Check, Symptom};
use crate::{
    cluster::{Detail, Object, ObjectName},
    guards::{Guards, unreadable},
    output::text::counted,
    session::Session,
};

/// The conditions by which an operator says that its resource is not as it should be.
const BAD_CONDITIONS: [(&str, &str); 4] =
    [("Ready", "False"), ("Available", "False"), ("Degraded", "True"), ("Stalled", "True")];

/// Annotations that have a tool delete an object and create it again, with a part of their value.
const RECREATING_MARKS: [(&str, &str, &str); 3] = [
    ("helm.sh/hook", "", "Helm"),
    ("argocd.argoproj.io/sync-options", "force=true", "Argo CD"),
    ("kustomize.toolkit.fluxcd.io/force", "enabled", "Flux"),
];

/// The symptoms of one edited object.
pub fn check(session: &Session, guards: &Guards, object: &Object) -> Result<Vec<Symptom>> {
    let (name, standings) = (&object.name, guards.standings(object)?);
    let mut symptoms = Vec::new();
    for (state, cure) in [
        (State::Unguarded, "Add the guard that `kubectl guard scan -A -o values` prints."),
        (State::Lost, "Make each edit again, or release it."),
    ] {
        let count = standings.iter().filter(|standing| standing.state == state).count();
        if count > 0 {
            let finding =
                format!("{name} has {}.", counted(count, &format!("{} edit", state.name())));
            symptoms.push(Symptom { check: Check::Edit, finding, cure: cure.to_owned() });
        }
    }
    if let Some((owner, trouble)) = owner_in_trouble(session, object)? {
        symptoms.push(Symptom {
            check: Check::Owner,
            finding: format!("{}, which owns the edited {name}, {trouble}.", owner.short()),
            cure: format!(
                "Read its operator's log. If that waits for its own values, run `{}`.",
                session.suggestion("release", name, &["*"])
            ),
        });
    }
    if let Some(tool) = recreator(object)
        && !is_restored(guards, object)?
    {
        let export = session.suggestion("export", name, &["-o", "values"]);
        let cure = if object.kind().is_secret() || !object.kind().is_namespaced {
            "Move the edits into what is shipped, since no guard can restore this object."
                .to_owned()
        } else {
            format!("Add what `{export}` prints to the chart's values.")
        };
        let finding = format!("{tool} re-creates {name}, which would lose its edits.");
        symptoms.push(Symptom { check: Check::Recreation, finding, cure });
    }
    Ok(symptoms)
}

fn owner_in_trouble(session: &Session, object: &Object) -> Result<Option<(ObjectName, String)>> {
    let cluster = &session.cluster;
    let reference = object.controller().or(object.metadata_items("ownerReferences").first());
    let name = reference.and_then(|owner| {
        let kind = cluster.kinds.exact(&owner.get_str("apiVersion")?, &owner.get_str("kind")?)?;
        Some(ObjectName::new(kind, &object.name.namespace, &owner.get_str("name")?))
    });
    let Some(name) = name else { return Ok(None) };
    Ok(cluster.find(&name, Detail::Whole)?.and_then(|owner| Some((name, trouble_of(&owner.json)?))))
}

fn trouble_of(owner: &Json) -> Option<String> {
    let number = |path| owner.at(path).and_then(|number| number.text().parse::<u64>().ok());
    if let Some(generation) = number(&["metadata", "generation"])
        && let Some(observed) = number(&["status", "observedGeneration"])
        && observed < generation
    {
        return Some(format!(
            "is at generation {generation}, and its operator still at {observed}"
        ));
    }
    for condition in owner.get("status")?.get_items("conditions") {
        let text = |field| condition.get_str(field).unwrap_or_default();
        if BAD_CONDITIONS.contains(&(&text("type"), &text("status"))) {
            return Some(format!("has the condition {}={}", text("type"), text("status")));
        }
    }
    None
}

fn recreator(object: &Object) -> Option<&'static str> {
    if let Some(operator) = guard::operators::known(&object.json).filter(|known| known.recreates) {
        return Some(operator.name);
    }
    let mark = RECREATING_MARKS.iter().find(|(key, part, _)| {
        object.annotation(key).is_some_and(|value| value.to_lowercase().contains(part))
    });
    mark.map(|(_, _, tool)| *tool)
}

/// Whether the guard's `restore`, laid over the operator's version, gives the object as it is.
fn is_restored(guards: &Guards, object: &Object) -> Result<bool> {
    let cover = guards.cover(object);
    let inspection = cover.inspect(object);
    let Some(saved) = cover.entry.written().get_str("restore") else { return Ok(false) };
    let Some(mut shipped) = inspection.operators_version().map_err(unreadable)? else {
        return Ok(false);
    };
    shipped.object.set_at(&["metadata", "annotations", guard::RECORD], None);
    let unedited = Inspection { object: &shipped.object, ..inspection };
    let Ok(restored) = unedited.rendered(&saved) else {
        return Ok(false);
    };
    Ok(inspection.differences(&restored.object).map_err(unreadable)?.is_empty())
}
