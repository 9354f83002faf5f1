//! What Kubernetes' controllers make from a template and is no Pod: claims, and a CronJob's Jobs.

use json::Json;

use super::{budget::MAX_TEMPLATES, template::Template};
use crate::{request::Kind, settings::Field, wording};

/// The kind of a claim.
pub const CLAIM: &str = "PersistentVolumeClaim";

/// The kind that a workload makes beside Pods, if it makes one.
pub fn made_by(workload: &Kind) -> Option<&'static str> {
    match (&*workload.group, &*workload.kind) {
        ("apps", "StatefulSet") => Some(CLAIM),
        ("batch", "CronJob") => Some("Job"),
        _ => None,
    }
}

/// The templates for that kind.
pub(super) fn find(workload: &Kind, field: Field, spec: &Json) -> Vec<Template> {
    match made_by(workload) {
        Some(CLAIM) => claims(field, spec),
        Some(_) => {
            let path = "spec.jobTemplate";
            vec![Template::standard(field, path, path, spec.get("jobTemplate"))]
        }
        None => Vec::new(),
    }
}

fn claims(field: Field, spec: &Json) -> Vec<Template> {
    let mut templates = Vec::new();
    for (index, claim) in spec.get_items("volumeClaimTemplates").iter().enumerate() {
        if index == MAX_TEMPLATES {
            break;
        }
        let name = claim.at(&["metadata", "name"]).and_then(Json::as_str).unwrap_or_default();
        let path = format!("spec.volumeClaimTemplates[{index}]");
        let mut template = Template::standard(field, &path, &wording::item(&name), Some(claim));
        // The StatefulSet controller adds the labels of its selector.
        if field == Field::Labels
            && let Some(selector) = spec.at(&["selector", "matchLabels"])
        {
            let path = "spec.selector.matchLabels".to_owned();
            template.lay_labels_over(path, selector.clone(), String::new());
        }
        templates.push(template);
    }
    templates
}
