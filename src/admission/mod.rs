//! `payload → early exits → checks → one response`

mod response;
mod rollout;

use json::{Json, MAX_DEPTH, Substr};
use kubewarden_policy_sdk::settings::SettingsValidationResponse;

use self::response::Response;
use crate::{
    cluster::{Cluster, Lookups},
    guard, labels,
    patch::Patch,
    prerequisites,
    report::Report,
    request::{Operation, Payload, WrongField},
    settings::{self, Settings},
    wording,
    workload::Workload,
    write::Write,
};

/// Answers Kubewarden's `validate` call. Whatever the payload holds, the answer is a response.
pub fn validate(payload: &[u8], cluster: &dyn Cluster) -> Vec<u8> {
    answer(payload, &|payload| {
        let payload = payload.map_err(|cause| unreadable(&cause));
        let response = payload.and_then(|payload| decide(&payload, cluster));
        response.unwrap_or_else(|reason| Response::denied(&reason)).to_json()
    })
}

/// Answers Kubewarden's `validate_settings` call.
pub fn validate_settings(payload: &[u8]) -> Vec<u8> {
    answer(payload, &|payload| {
        let message = match payload {
            Ok(settings) => {
                Settings::validate(settings.cursor()).err().map(|error| error.to_string())
            }
            Err(cause) => Some(format!("settings: {cause}; pass one JSON object")),
        };
        let valid = message.is_none();
        serde_json::to_vec(&SettingsValidationResponse { valid, message }).unwrap_or_default()
    })
}

fn decide(payload: &Json, cluster: &dyn Cluster) -> Result<Response, String> {
    let Payload { request, settings } = &Payload::read(payload.cursor()).map_err(wrong_field)?;

    let is_scale = request.sub_resource == "scale" && request.operation == Operation::Update;
    if request.operation == Operation::Unchecked || !(request.sub_resource.is_empty() || is_scale) {
        return Ok(Response::allowed());
    }
    let old = match (request.operation, &request.old_object) {
        (Operation::Update, None) if is_scale => return Ok(Response::allowed()),
        (Operation::Update, None) => return Err(unreadable("it is an UPDATE without oldObject")),
        (Operation::Update, old) => old.as_ref(),
        _ => None,
    };
    let object = (request.object.as_ref()).ok_or_else(|| unreadable("it has no object"))?;
    let write = Write { request, object, old };
    if write.is_being_deleted() || is_mirror_pod(&write) {
        return Ok(Response::allowed());
    }
    let settings = (settings.ok_or_else(settings::nothing_to_check))
        .and_then(|settings| Settings::read(settings, write.is_core("ConfigMap")))
        .map_err(|error| format!("operator-guard's settings are invalid: {error}"))?;
    if is_scale {
        return Ok(Response::from_report(guard::check_scale(&write, &settings.guards), &write));
    }

    let (report, patch) = run_checks(&write, &settings, cluster)?;
    let mut response = Response::from_report(report, &write);
    if response.is_allowed() && !patch.is_empty() {
        response.mutate(patch.object().clone());
    }
    Ok(response)
}

fn run_checks(
    write: &Write,
    settings: &Settings,
    cluster: &dyn Cluster,
) -> Result<(Report, Patch), String> {
    let guarded = guard::check(write, &settings.guards).map_err(wrong_field)?;
    let is_operators = guarded.as_ref().is_some_and(guard::Verdict::is_operators);
    let workload = Workload::new(write);
    let lookups = Lookups::new(cluster);
    let may_patch = settings.mutate && !write.is_audit();

    let mut patch = Patch::of(write.object);
    let mut report = match guarded {
        Some(verdict) if may_patch => verdict.mutating(&mut patch),
        Some(verdict) => verdict.validating(),
        None => Report::default(),
    };
    let mut others = Report::default();
    for section in [&settings.labels, &settings.annotations].into_iter().flatten() {
        match labels::check(&workload, section, &lookups, may_patch) {
            Some(outcome) if may_patch => others.append(outcome.mutating(&mut patch)),
            Some(outcome) => others.append(outcome.validating()),
            None => {}
        }
        labels::warn_of_lost_sources(write, section, &mut others);
    }
    // The mutating instance has judged the whole object, by the settings that it added labels for.
    if let Some(policy) = &settings.mutated_by
        && others.refuses()
        && !write.is_audit()
        && rollout::is_under_way(policy, &lookups)
    {
        others.soften();
    }
    others.append(prerequisites::check(&workload, &settings.prerequisites, &lookups));
    // Denying an operator would leave it failed, and its upgrade half applied.
    if is_operators {
        others.soften();
    }
    report.append(others);
    Ok((report, patch))
}

/// `respond` gets the payload, or the cause why it cannot be read.
fn answer(payload: &[u8], respond: &dyn Fn(Result<Json, String>) -> Vec<u8>) -> Vec<u8> {
    let Ok(text) = simdutf8::basic::from_utf8(payload) else {
        return respond(Err("it is not UTF-8".to_owned()));
    };
    // Each request runs in fresh memory, where a copy would cost a page fault for every 4 KiB.
    // SAFETY: `respond` returns plain bytes, and shows a `Cluster` nothing but plain strings. No static
    // can hold a `Substr`, which is not `Send`, and clippy.toml forbids `thread_local!`. So all that
    // borrows the text is dropped before the payload is.
    #[allow(unsafe_code)]
    let text = Substr::borrowed(unsafe { &*std::ptr::from_ref(text) });
    respond(Json::parse_within(text, MAX_DEPTH).map_err(|error| wording::no_json(&error)))
}

/// A kubelet's copy of a static Pod, which runs whether or not the copy is admitted.
fn is_mirror_pod(write: &Write) -> bool {
    (write.request.user_info.username.starts_with("system:node:") || write.is_audit())
        && write.is_core("Pod")
        && (write.object.metadata.annotations.get("kubernetes.io/config.mirror")).is_some()
}

fn unreadable(cause: &str) -> String {
    format!(
        "operator-guard cannot read this request: {cause}. \
         Send a Kubernetes AdmissionRequest, as in the project's examples."
    )
}

fn wrong_field(WrongField(name): WrongField) -> String {
    unreadable(&format!("its {name} is missing or of the wrong type"))
}
