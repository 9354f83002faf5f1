//! Labels and annotations: `an object's own + those of what it will make + sources → one outcome`.
//!
//! The sections `labels` and `annotations` differ only in their [`Field`]. So in this module a
//! *label* is either.
//!
//! [`Field`]: crate::settings::Field

mod cures;
mod exemptions;
mod findings;
mod judge;
mod label_set;
mod namespaces;
mod outcome;
mod own;
mod owners;
mod rules;
mod sentences;
mod sources;
mod templates;
#[cfg(not(target_arch = "wasm32"))]
mod trial;

#[cfg(not(target_arch = "wasm32"))]
pub use self::trial::{LabelFault, LabelFinding, LabelRules, LabelSource, LabelTrial};
use self::{
    findings::Findings,
    judge::Judge,
    label_set::LabelSet,
    rules::{General, Rules},
    sources::Sources,
};
pub use self::{namespaces::warn_of_lost_sources, outcome::Outcome};
use crate::{
    cluster::Lookups,
    settings::{Labels, Scope},
    workload::{self, CLAIM, Workload},
};

/// Checks one section. `may_patch` is false where no label can be added, and the result is `None`
/// where the object or its writer is exempt.
pub fn check<'a>(
    workload: &'a Workload<'a>,
    settings: &'a Labels,
    lookups: &'a Lookups<'a>,
    may_patch: bool,
) -> Option<Outcome<'a>> {
    let write = workload.write;
    if exemptions::is_exempt(write, settings) {
        return None;
    }
    let sources = Sources::new(workload, settings, lookups);
    let judge = |kind: &str, general: General| Judge {
        workload,
        rules: Rules::for_kind(settings, kind, general, write, &sources),
        sources: &sources,
    };
    let mut findings = Findings::default();
    let mut labels = LabelSet::of(write.object, settings.field);

    let itself = judge(&write.request.kind.kind, for_own_labels(workload, settings));
    let additions = own::check(&itself, may_patch, &mut labels, &mut findings);
    if !workload.is_pod() {
        let templates = || workload.templates(settings.field);
        let general = General::applying_if(settings.scope != Scope::Objects);
        // Choosing the rules may take a look-up, which an object without Pods is spared.
        if Rules::could_apply(settings, "Pod", general) && templates().makes_pods() {
            templates::check_pods(&judge("Pod", general), &labels, &mut findings);
        }
        if let Some(kind) = workload::made_by(&write.request.kind) {
            let checks_claims =
                settings.lists(CLAIM) == Some(true) && settings.scope != Scope::Pods;
            let general = General::applying_if(kind == CLAIM && checks_claims);
            if Rules::could_apply(settings, kind, general) {
                let made = &mut templates().other_objects();
                templates::check(&judge(kind, general), made, &labels, &mut findings);
            }
        }
    }
    Some(Outcome { workload, settings, sources, additions, findings })
}

/// What the rules without `kinds` do about the object's own labels.
fn for_own_labels(workload: &Workload, settings: &Labels) -> General {
    let request = workload.write.request;
    let makes_pods = || workload.templates(settings.field).makes_pods();
    let is_controlled = || workload.controller().is_some();
    if !workload.is_pod() && settings.lists(&request.kind.kind) == Some(false) && !makes_pods() {
        return General::Absent;
    }
    match settings.scope {
        Scope::Pods => General::applying_if(workload.is_pod()),
        // A controller sets its ReplicaSet's labels, and nobody who applies anything could fix them.
        Scope::All => General::applying_if(!(makes_pods() && is_controlled())),
        // No template is checked under this scope, so nobody was told that KubeRay's Pod would fail.
        Scope::Objects => {
            let is_operators = request.user_info.username.starts_with("system:serviceaccount:")
                && (workload.is_pod() || makes_pods())
                && is_controlled();
            if is_operators && !settings.is_strict { General::Warning } else { General::Applying }
        }
    }
}
