//! What no rule is applied to.

use crate::{selector::Subject, settings::Labels, write::Write};

/// ConfigMaps that the platform publishes in every namespace, and that Pods cannot do without.
const CA_BUNDLES: [&str; 4] =
    ["kube-root-ca.crt", "openshift-service-ca.crt", "odh-trusted-ca-bundle", "istio-ca-root-cert"];
const LEADER_ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";
/// Helm's records of releases, and service accounts' tokens. Nobody can choose their labels.
const SECRET_TYPES: [&str; 2] = ["helm.sh/release.v1", "kubernetes.io/service-account-token"];

/// Whether the settings exempt the object or its writer, or the platform needs the object.
pub fn is_exempt(write: &Write, settings: &Labels) -> bool {
    let exempt = &settings.exempt;
    let subject = Subject::of(write).counting_a_namespace_as_inside_itself();
    (!subject.namespace.is_empty() && exempt.objects.selects(&subject))
        || exempt.writers.includes(write)
        || is_platforms(write)
}

fn is_platforms(write: &Write) -> bool {
    if write.is_core("Secret") {
        let given = write.object.whole.get("type").and_then(json::Cursor::as_str);
        return given.is_some_and(|given| SECRET_TYPES.contains(&&*given));
    }
    write.is_core("ConfigMap")
        && (CA_BUNDLES.contains(&write.name())
            || write.object.metadata.annotations.get(LEADER_ANNOTATION).is_some())
}
