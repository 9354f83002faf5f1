//! `permissions`: the Pods' service account must be allowed each listed verb.

use json::{Set, quote};

use super::{
    context::{Context, Outcome, Version},
    pods::Account,
};
use crate::{cluster::Access, settings::Permission, wording};

pub(super) fn check(permissions: &[Permission], context: &Context, outcome: &mut Outcome) {
    if permissions.is_empty() {
        return;
    }
    let accounts = |version: &Version| -> Set<Account> {
        version.pods.iter().map(|pod| pod.account(context.workload)).collect()
    };
    let stored = context.stored.as_ref().map(accounts).unwrap_or_default();
    for account in accounts(&context.sent) {
        let is_old = stored.contains(&account);
        let Account::Named(name) = account else {
            let text = "was not checked for permissions: a variable or another object decides its \
                        service account. Name the account in its spec.";
            outcome.cannot_know(text.to_owned(), is_old);
            continue;
        };
        for permission in permissions {
            check_one(permission, &wording::item(&name), is_old, context, outcome);
        }
    }
}

fn check_one(
    permission: &Permission,
    account: &str,
    is_old: bool,
    context: &Context,
    outcome: &mut Outcome,
) {
    let Permission { group, resource, .. } = permission;
    let namespace = context.namespace();
    let target = match (group.as_str(), resource.split_once('/')) {
        ("", _) => resource.clone(),
        (_, None) => format!("{resource}.{group}"),
        (_, Some((resource, subresource))) => format!("{resource}.{group}/{subresource}"),
    };
    let mut denied = Vec::new();
    for verb in &permission.verbs {
        match context.lookups.can_i(access(permission, verb, account, namespace)) {
            Ok(true) => {}
            Ok(false) => denied.push(verb),
            Err(failure) => {
                outcome.could_not_check(format!("permission to {verb} {target}"), failure, is_old)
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
    let text = format!(
        "runs as ServiceAccount {namespace}/{account}, which may not {} {target} {reach}. \
         Add {{apiGroups: [{}], resources: [{}], verbs: [{}]}} to {binding}.",
        wording::list(&denied),
        quote(group),
        quote(resource),
        wording::list(denied.iter().map(|verb| quote(verb))),
    );
    outcome.add(text, is_old);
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
