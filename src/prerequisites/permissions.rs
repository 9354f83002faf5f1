//! `permissions`: the Pods' service account must be allowed each listed verb.

use super::{Context, Outcome};
use crate::{
    cluster::{Access, Decision, Failure},
    json::{Set, quote},
    settings::Permission,
    wording,
};

pub(super) fn check(permissions: &[Permission], context: &Context, outcome: &mut Outcome) {
    if context.pods.is_empty() && !permissions.is_empty() {
        outcome.findings.push(
            "was not checked for permissions: it has no pod template to take a service account \
             from. Match the workload that runs its Pods."
                .to_owned(),
        );
    }
    let accounts = context.pods.iter().map(|pod| pod.service_account().unwrap_or("default".into()));
    for account in accounts.collect::<Set<_>>() {
        for permission in permissions {
            check_one(permission, &wording::item(&account), context, outcome);
        }
    }
}

fn check_one(permission: &Permission, account: &str, context: &Context, outcome: &mut Outcome) {
    let Permission { group, resource, .. } = permission;
    let namespace = context.namespace;
    let target = match (group.as_str(), resource.split_once('/')) {
        ("", _) => resource.clone(),
        (_, None) => format!("{resource}.{group}"),
        (_, Some((resource, subresource))) => format!("{resource}.{group}/{subresource}"),
    };
    let mut denied = Vec::new();
    for verb in &permission.verbs {
        match context
            .lookups
            .can_i(access(permission, verb, account, namespace))
            .and_then(is_allowed)
        {
            Ok(true) => {}
            Ok(false) => denied.push(verb),
            Err(failure) => {
                outcome.could_not_check(format!("permission to {verb} {target}"), failure)
            }
        }
    }
    if denied.is_empty() {
        return;
    }
    let (reach, binding) = match permission.cluster_wide {
        true => ("across the cluster", "a ClusterRole that a ClusterRoleBinding gives it"),
        false => ("in its namespace", "a Role that is bound to it"),
    };
    outcome.findings.push(format!(
        "runs as ServiceAccount {namespace}/{account}, which may not {} {target} {reach}. \
         Add {{apiGroups: [{}], resources: [{}], verbs: [{}]}} to {binding}.",
        wording::list(&denied),
        quote(group),
        quote(resource),
        wording::list(denied.iter().map(|verb| quote(verb))),
    ));
}

fn access(permission: &Permission, verb: &str, account: &str, namespace: &str) -> Access {
    let mut parts = permission.resource.splitn(2, '/').map(str::to_owned);
    Access {
        user: format!("system:serviceaccount:{namespace}:{account}"),
        groups: vec![
            "system:serviceaccounts".to_owned(),
            format!("system:serviceaccounts:{namespace}"),
            "system:authenticated".to_owned(),
        ],
        verb: verb.to_owned(),
        group: permission.group.clone(),
        resource: parts.next().unwrap_or_default(),
        subresource: parts.next(),
        namespace: (!permission.cluster_wide).then(|| namespace.to_owned()),
    }
}

/// An authorizer that failed has not said no. RBAC also reports a binding to a missing role as an
/// error, but has then weighed all the others, so its no stands.
fn is_allowed(decision: Decision) -> Result<bool, Failure> {
    let is_settled =
        |error: &str| error.is_empty() || (error.contains("rbac") && error.contains("not found"));
    match decision.evaluation_error {
        Some(error)
            if !decision.allowed && decision.denied != Some(true) && !is_settled(&error) =>
        {
            Err(Failure::Outage(wording::item(&error)))
        }
        _ => Ok(decision.allowed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_authorizer_that_failed_has_not_said_no() {
        let missing_role = r#"clusterrole.rbac.authorization.k8s.io "gone" not found"#;
        for (allowed, denied, error, expected) in [
            (false, None, "webhook timed out", None),
            (true, None, "webhook timed out", Some(true)),
            (false, Some(true), "webhook timed out", Some(false)),
            (false, None, missing_role, Some(false)),
            (false, None, "", Some(false)),
        ] {
            let decision =
                Decision { allowed, denied, evaluation_error: Some(error.into()), reason: None };
            assert_eq!(is_allowed(decision).ok(), expected, "{allowed} {denied:?} {error}");
        }
    }
}
