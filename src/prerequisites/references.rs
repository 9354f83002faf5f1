//! `references`: the objects that are named must exist, and have the keys that they need.

use k8s_openapi::{
    Resource,
    api::{core::v1 as core, scheduling::v1 as scheduling, storage::v1 as storage},
};

use json::Json;

use super::{
    context::{Context, Outcome},
    named,
};
use crate::{
    cluster::{Detail, ObjectId},
    settings::{
        Prerequisite,
        ReferenceKind::{
            self, Claim, ConfigMap, ConfigMapKey, PriorityClass, Secret, SecretKey, Service,
            ServiceAccount, StorageClass,
        },
    },
    wording::{self, by_count, quoted},
};

pub(super) fn check(entry: &Prerequisite, context: &Context, outcome: &mut Outcome) {
    if entry.references.is_empty() {
        return;
    }
    let stored = context.stored.as_ref().map(|stored| named::by(stored, context.workload));
    let (mut newly_missing, mut still_missing) = (Vec::new(), Vec::new());
    let mut lacking_keys = Vec::new();
    for (reference @ (kind, name), keys) in &named::by(&context.sent, context.workload) {
        let checks_keys = !keys.is_empty()
            && match kind {
                ConfigMap => entry.references.contains(&ConfigMapKey),
                Secret => entry.references.contains(&SecretKey),
                _ => false,
            };
        if !(checks_keys || entry.references.contains(kind)) || entry.ignore.matches(name) {
            continue;
        }
        let stored_keys = stored.as_ref().and_then(|stored| stored.get(reference));
        let is_old = stored_keys.is_some();
        let id = id(*kind, context.namespace(), name);
        match context.lookups.get(&id, if checks_keys { Detail::Data } else { Detail::Metadata }) {
            Ok(Some(object)) if checks_keys => {
                let was_needed = |key: &&String| stored_keys.is_some_and(|old| old.contains(*key));
                let (old, new): (Vec<_>, Vec<_>) = keys.iter().partition(was_needed);
                lacking_keys.extend(absent_keys(&id, &object, &old).map(|text| (text, true)));
                lacking_keys.extend(absent_keys(&id, &object, &new).map(|text| (text, false)));
            }
            Ok(Some(_)) => {}
            Ok(None) if is_old => still_missing.push(id.to_string()),
            Ok(None) => newly_missing.push(id.to_string()),
            Err(failure) => outcome.could_not_check(id.to_string(), failure, is_old),
        }
    }
    for (ids, is_old) in [(newly_missing, false), (still_missing, true)] {
        if ids.is_empty() {
            continue;
        }
        let cause = by_count(ids.len(), "does not exist. Create it", "do not exist. Create them");
        let text = format!("needs {}, which {cause}, or correct the name.", wording::list(ids));
        outcome.add(text, is_old);
    }
    for (text, is_old) in lacking_keys {
        outcome.add(text, is_old);
    }
}

fn id(kind: ReferenceKind, namespace: &str, name: &str) -> ObjectId {
    fn of<R: Resource>(namespace: &str, name: &str) -> ObjectId {
        ObjectId::new(R::API_VERSION, R::KIND, namespace, name)
    }
    match kind {
        ServiceAccount => of::<core::ServiceAccount>(namespace, name),
        ConfigMap | ConfigMapKey => of::<core::ConfigMap>(namespace, name),
        Secret | SecretKey => of::<core::Secret>(namespace, name),
        Claim => of::<core::PersistentVolumeClaim>(namespace, name),
        PriorityClass => of::<scheduling::PriorityClass>("", name),
        StorageClass => of::<storage::StorageClass>("", name),
        Service => of::<core::Service>(namespace, name),
    }
}

/// Names only keys that the workload asked for, since its author may not be allowed to see others.
fn absent_keys(id: &ObjectId, object: &Json, keys: &[&String]) -> Option<String> {
    let has = |key: &str| ["data", "binaryData"].iter().any(|map| object.at(&[map, key]).is_some());
    let absent: Vec<String> = keys.iter().filter(|key| !has(key)).map(|key| quoted(key)).collect();
    let (key, it) = (by_count(absent.len(), "key", "keys"), by_count(absent.len(), "it", "them"));
    (!absent.is_empty()).then(|| {
        let absent = wording::list(absent);
        format!(
            "needs the {key} {absent}, which {id} does not have. Add {it}, or correct the name."
        )
    })
}
