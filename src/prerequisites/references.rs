//! `references`: the ServiceAccounts, ConfigMaps and Secrets that a pod spec names must exist.

use k8s_openapi::{
    Resource,
    api::core::v1::{ConfigMap, Secret, ServiceAccount},
};

use super::{Context, Outcome, pods::PodSpec};
use crate::{
    cluster::ObjectId,
    json::{Json, Set},
    settings::ReferenceKind::{self, ConfigMap as ConfigMapRef, Secret as SecretRef},
    wording::{self, by_count},
};

/// The path from an item of some list to a reference, the field that holds its name, and its kind.
type Site = (&'static [&'static str], &'static str, ReferenceKind);

const IN_PULL_SECRETS: &[Site] = &[(&[], "name", SecretRef)];
const IN_ENV: &[Site] = &[
    (&["valueFrom", "configMapKeyRef"], "name", ConfigMapRef),
    (&["valueFrom", "secretKeyRef"], "name", SecretRef),
];
const IN_ENV_FROM: &[Site] =
    &[(&["configMapRef"], "name", ConfigMapRef), (&["secretRef"], "name", SecretRef)];
const IN_PROJECTIONS: &[Site] =
    &[(&["configMap"], "name", ConfigMapRef), (&["secret"], "name", SecretRef)];
const IN_VOLUMES: &[Site] = &[
    (&["configMap"], "name", ConfigMapRef),
    (&["secret"], "secretName", SecretRef),
    (&["csi", "nodePublishSecretRef"], "name", SecretRef),
    (&["azureFile"], "secretName", SecretRef),
    (&["cephfs", "secretRef"], "name", SecretRef),
    (&["cinder", "secretRef"], "name", SecretRef),
    (&["flexVolume", "secretRef"], "name", SecretRef),
    (&["iscsi", "secretRef"], "name", SecretRef),
    (&["rbd", "secretRef"], "name", SecretRef),
    (&["scaleIO", "secretRef"], "name", SecretRef),
    (&["storageos", "secretRef"], "name", SecretRef),
];

pub(super) fn check(kinds: &[ReferenceKind], context: &Context, outcome: &mut Outcome) {
    let mut named = Named::default();
    for pod in context.pods.iter().filter(|_| !kinds.is_empty()) {
        named.add_all_in(pod);
    }
    let mut missing = Vec::new();
    for (kind, name) in named.0.iter().filter(|(kind, _)| kinds.contains(kind)) {
        let kind = match kind {
            ReferenceKind::ServiceAccount => ServiceAccount::KIND,
            ReferenceKind::ConfigMap => ConfigMap::KIND,
            ReferenceKind::Secret => Secret::KIND,
        };
        let id = ObjectId::new(Secret::API_VERSION, kind, context.namespace, name);
        match context.lookups.get(&id) {
            Ok(Some(_)) => {}
            Ok(None) => missing.push(id.to_string()),
            Err(failure) => outcome.could_not_check(id.to_string(), failure),
        }
    }
    if !missing.is_empty() {
        let cause =
            by_count(missing.len(), "does not exist. Create it", "do not exist. Create them");
        outcome
            .findings
            .push(format!("needs {}, which {cause}, or correct the name.", wording::list(missing)));
    }
}

/// The objects that are named somewhere without `optional`, in the order of first mention.
#[derive(Default)]
struct Named(Set<(ReferenceKind, String)>);

impl Named {
    fn add_all_in(&mut self, pod: &PodSpec) {
        let account = pod.service_account();
        self.0.extend(account.map(|name| (ReferenceKind::ServiceAccount, name.into_owned())));
        self.add(pod.spec.get_items("imagePullSecrets"), IN_PULL_SECRETS);
        for container in pod.containers() {
            self.add(container.get_items("env"), IN_ENV);
            self.add(container.get_items("envFrom"), IN_ENV_FROM);
        }
        for volume in pod.spec.get_items("volumes") {
            let projections =
                volume.get("projected").map(|projected| projected.get_items("sources"));
            self.add(vec![volume], IN_VOLUMES);
            self.add(projections.unwrap_or_default(), IN_PROJECTIONS);
        }
    }

    fn add(&mut self, items: Vec<Json>, sites: &[Site]) {
        for item in items {
            for (path, name_field, kind) in sites {
                let reference =
                    item.at(path).filter(|r| !r.get("optional").is_some_and(Json::is_true));
                let name = reference.and_then(|reference| reference.get_str(name_field));
                self.0.extend(
                    name.filter(|name| !name.is_empty()).map(|name| (*kind, name.into_owned())),
                );
            }
        }
    }
}
