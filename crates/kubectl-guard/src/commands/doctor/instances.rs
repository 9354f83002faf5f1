//! Whether each instance of the policy is active, and answers a dry run.

use std::collections::BTreeMap;

use anyhow::Result;
use http::StatusCode;
use operator_guard::EDIT_MANAGER;
use serde_json::json;

use super::{Check, Samples, Symptom};
use crate::{
    cluster::{Object, ObjectName, Refusal, Verb, Write, Written, is_refusal},
    guards::Guards,
    session::Session,
};

/// What a dry run shows of an instance.
#[derive(Clone, Copy, PartialEq)]
enum Reply {
    Answer,
    /// The API server could not reach it, and refused the write.
    Outage,
    /// The write passed as if there were no policy.
    Silence,
    /// Nothing could be sent to it, or its answer would look like silence.
    Unknown,
}

/// The symptoms of the instances, with one for all that share a silent policy server.
pub fn check(session: &Session, guards: &Guards, samples: &Samples) -> Result<Vec<Symptom>> {
    let symptom =
        |finding, cure: &str| Symptom { check: Check::Instance, finding, cure: cure.to_owned() };
    if guards.instances.is_empty() {
        let cure = "Install its chart, or check --context.";
        return Ok(vec![symptom("operator-guard is not installed.".to_owned(), cure)]);
    }
    let mut symptoms = Vec::new();
    let mut servers = BTreeMap::<String, Vec<(&str, Reply)>>::new();
    for instance in &guards.instances {
        let name = instance.name.name.as_str();
        let status = instance.text_at(&["status", "policyStatus"]).unwrap_or("not deployed".into());
        if status != "active" {
            let describe = session.kubectl(&["describe", &instance.name.short()]);
            let cure = format!(
                "Wait for the policy server to roll out. If it does not, `{describe}` says why."
            );
            symptoms
                .push(symptom(format!("The instance {name} is {status}, and not active."), &cure));
        } else if instance.text_at(&["spec", "mode"]).as_deref() == Some("monitor") {
            let finding = format!(
                "The instance {name} is in monitor mode, so it changes and denies nothing."
            );
            symptoms.push(symptom(finding, "Set `mode: protect` in the chart's values."));
        } else {
            let server = instance.text_at(&["spec", "policyServer"]).unwrap_or("default".into());
            let reply = probe(session, instance, samples)?;
            servers.entry(server.into_owned()).or_default().push((name, reply));
        }
    }

    for (server, replies) in servers {
        let those = |wanted| {
            let names = replies.iter().filter(|(_, reply)| *reply == wanted).map(|(name, _)| *name);
            Some(Vec::from_iter(names).join(", ")).filter(|names| !names.is_empty())
        };
        let look = format!(
            "Look at its Pods with `{}`",
            session.kubectl(&[
                "get",
                "pods",
                "-A",
                "-l",
                &format!("kubewarden/policy-server={server}")
            ])
        );
        if let Some(names) = those(Reply::Outage) {
            let finding = format!(
                "The policy server {server} does not answer, so the writes that {names} must see are refused."
            );
            let cure = format!(
                "{look}. If writes cannot wait, set the chart's `failurePolicy` to Ignore."
            );
            symptoms.push(symptom(finding, &cure));
        }
        if let Some(names) = those(Reply::Silence) {
            let finding = format!(
                "Writes pass {names} unseen: the policy server {server} is down, or the webhook is missing."
            );
            symptoms.push(symptom(
                finding,
                &format!(
                    "{look}. Afterwards, `kubectl guard scan -A` finds the edits of this time."
                ),
            ));
        }
        if let Some(names) = those(Reply::Unknown) {
            session.console.note(&format!(
                "Not checked: whether {names} answers, since no dry run would show it."
            ));
        }
    }
    Ok(symptoms)
}

/// A guard's instance is sent a command, which it consumes or denies. Any other is sent a bare Pod.
fn probe(session: &Session, instance: &Object, samples: &Samples) -> Result<Reply> {
    let mut own = samples.iter().filter(|(guard, _)| guard.policy.name == instance.name);
    if let Some(object) = own.find_map(|(_, sample)| sample.as_ref()) {
        let body = json!({"metadata": {"annotations": {guard::FORGET: "*"}}});
        return match dry_run(session, object, Verb::MergePatch, body) {
            Ok(written) if written.object.annotation(guard::FORGET).is_some() => Ok(Reply::Silence),
            Ok(_) => Ok(Reply::Answer),
            Err(error) => reply_in(error, instance),
        };
    }
    let pod = ObjectName::new(session.cluster.kinds.typed("pods")?, session.namespace(), "");
    let spec = json!({"containers": [{"name": "probe", "image": "probe"}]});
    match dry_run(
        session,
        &pod,
        Verb::Create,
        json!({"metadata": {"generateName": "doctor-"}, "spec": spec}),
    ) {
        Ok(_) => Ok(Reply::Unknown),
        Err(error) => reply_in(error, instance),
    }
}

fn dry_run(
    session: &Session,
    object: &ObjectName,
    verb: Verb,
    body: serde_json::Value,
) -> Result<Written> {
    session.cluster.write(object, &Write { verb, manager: EDIT_MANAGER.to_owned(), body }, true)
}

/// The API server names the webhook that denied a write, or that it could not reach.
fn reply_in(error: anyhow::Error, instance: &Object) -> Result<Reply> {
    if is_refusal(&error, StatusCode::UNAUTHORIZED) {
        return Err(error);
    }
    let refusal = error.downcast::<Refusal>()?;
    if !refusal.to_string().contains(&format!("\"clusterwide-{}.", instance.name.name)) {
        return Ok(Reply::Unknown);
    }
    Ok(if refusal.is_of_outage() { Reply::Outage } else { Reply::Answer })
}
