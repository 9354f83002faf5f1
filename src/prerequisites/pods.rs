//! The pod specs of an object: a Pod's own, its templates', or an InferenceService's components.

use std::borrow::Cow;

use wire::Object;

use crate::{json::Json, workload::Workload};

/// KServe inlines a pod spec in each of these.
const KSERVE_COMPONENTS: [&[&str]; 4] =
    [&["predictor"], &["predictor", "workerSpec"], &["transformer"], &["explainer"]];

pub struct PodSpec {
    pub spec: Json,
    /// Whether containers also stand in fields of their own, like KServe's `model`.
    has_inline_containers: bool,
}

pub fn of(workload: &Workload) -> Vec<PodSpec> {
    let object = workload.write.object;
    let has_inline_containers = is_inference_service(workload);
    let specs = if workload.is_pod() {
        object.spec.map(Json::from_raw).into_iter().collect()
    } else if has_inline_containers {
        kserve_components(object)
    } else {
        let templates = workload.templates().found.iter();
        templates
            .map(|template| template.value.get("spec").cloned().unwrap_or_else(Json::empty_object))
            .collect()
    };
    let pod_spec = |spec| PodSpec { spec, has_inline_containers };
    specs.into_iter().map(pod_spec).collect()
}

/// Whether the write creates the object, or changes what its Pods will be.
pub fn are_new(workload: &Workload) -> bool {
    let Some(old) = workload.write.old else {
        return true;
    };
    if is_inference_service(workload) {
        let [old, new] = [old, workload.write.object].map(kserve_components);
        let is_same = |(old, new): (&Json, &Json)| without_scale(old).is_like(&without_scale(new));
        return old.len() != new.len() || !old.iter().zip(&new).all(is_same);
    }
    workload.templates().any_changed()
}

fn is_inference_service(workload: &Workload) -> bool {
    workload.write.request.kind.is("serving.kserve.io", "InferenceService")
}

fn kserve_components(object: &Object) -> Vec<Json> {
    let spec = object.spec.map(Json::from_raw);
    let components = KSERVE_COMPONENTS.iter().filter_map(|path| spec.as_ref()?.at(path));
    components.filter(|component| component.is_object()).cloned().collect()
}

/// Scaling is no change to the Pods, though KServe keeps it beside their spec.
fn without_scale(component: &Json) -> Json {
    let mut component = component.clone();
    for field in
        ["minReplicas", "maxReplicas", "scaleTarget", "scaleMetric", "canaryTrafficPercent"]
    {
        component.set_at(&[field], None);
    }
    component
}

impl PodSpec {
    /// The service account, where the spec names one.
    pub fn service_account(&self) -> Option<Cow<'_, str>> {
        let names = ["serviceAccountName", "serviceAccount"].into_iter();
        names.filter_map(|field| self.spec.get_str(field)).find(|name| !name.is_empty())
    }

    pub fn containers(&self) -> impl Iterator<Item = Json> {
        let lists = ["initContainers", "containers", "ephemeralContainers"].into_iter();
        let inline = self.spec.fields().filter(|_| self.has_inline_containers);
        lists
            .flat_map(|list| self.spec.get_items(list))
            .chain(inline.map(|(_, field)| field.clone()))
    }
}
