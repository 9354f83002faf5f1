//! Labels: `the object's own labels + the Pods it will make + sources → one outcome → a verdict`.

mod cures;
mod findings;
mod judge;
mod label_set;
mod namespaces;
mod outcome;
mod own;
mod rules;
mod sentences;
mod sources;
mod templates;
#[cfg(not(target_arch = "wasm32"))]
mod trial;

#[cfg(not(target_arch = "wasm32"))]
pub use self::trial::{LabelFault, LabelFinding, LabelRules, LabelSource};
use self::{findings::Findings, judge::Judge, label_set::LabelSet, rules::Rules, sources::Sources};
pub use self::{namespaces::warn_of_lost_sources, outcome::Outcome};
use crate::{
    cluster::Lookups,
    selector::Subject,
    settings::{Labels, Scope},
    workload::Workload,
    write::Write,
};

/// ConfigMaps that the platform publishes in every namespace, and that Pods cannot do without.
const CA_BUNDLES: [&str; 4] =
    ["kube-root-ca.crt", "openshift-service-ca.crt", "odh-trusted-ca-bundle", "istio-ca-root-cert"];
const LEADER_ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";

/// `None` where the object or its writer is exempt.
pub fn check<'a>(
    workload: &'a Workload<'a>,
    settings: &'a Labels,
    lookups: &'a Lookups<'a>,
) -> Option<Outcome<'a>> {
    let write = workload.write;
    let subject = Subject::of(write).counting_a_namespace_as_inside_itself();
    if is_exempt(write, &subject, settings) {
        return None;
    }
    let rules = Rules::for_subject(settings, &subject);
    let judge = Judge { workload, rules, sources: Sources::new(workload, settings, lookups) };

    let checks_pods = settings.scope != Scope::Objects && !workload.is_pod();
    let checks_own = match settings.scope {
        Scope::Objects => true,
        Scope::Pods => workload.is_pod(),
        // A controller sets its ReplicaSet's labels, and nobody who applies anything could fix them.
        Scope::All => {
            !(checks_pods && workload.templates().makes_pods() && workload.controller().is_some())
        }
    };
    let mut labels = LabelSet::of(write.object);
    let mut findings = Findings::default();
    let mut additions = Vec::new();
    if checks_own {
        additions = own::check(&judge, &mut labels, &mut findings);
    }
    if checks_pods {
        templates::check(&judge, &labels, &mut findings);
    }
    Some(Outcome { judge, additions, findings })
}

fn is_exempt(write: &Write, subject: &Subject, settings: &Labels) -> bool {
    let exempt = &settings.exempt;
    let is_platforms = || {
        CA_BUNDLES.contains(&subject.name)
            || write.object.metadata.annotations.get(LEADER_ANNOTATION).is_some()
    };
    (!subject.namespace.is_empty() && exempt.objects.selects(subject))
        || exempt.writers.includes(write)
        || (write.is_core("ConfigMap") && is_platforms())
}
