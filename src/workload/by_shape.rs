//! Finding pod templates by their shape, `{spec: {containers: […]}}`, anywhere below `spec`.

use json::Json;

use super::{
    budget::Budget,
    by_table::Found,
    template::{self, Obstacle, Template},
};
use crate::{kinds, settings::Field, wording};

pub fn find(group: &str, field: Field, spec: &Json, budget: &mut Budget) {
    let mut search = Search {
        field,
        template_fields: kinds::template_fields(group),
        is_ray: group == kinds::RAY,
        owners: Vec::new(),
        budget,
    };
    if search.enters(spec, 0) {
        search.visit(spec, "spec", "spec", 0);
    }
}

/// Makes the templates that were found agree with whether a RayJob has a submitter.
pub fn account_for_submitter(field: Field, job: &Found, found: &mut Vec<Template>) {
    let path = format!("{}.{}", job.path, kinds::SUBMITTER_TEMPLATE);
    let mode = job.value.get_str("submissionMode").unwrap_or_default();
    if !matches!(mode.as_ref(), "" | "K8sJobMode") {
        found.retain(|template| template.path != path);
    } else if found.iter().all(|template| template.path != path) {
        let mut template = Template::standard(field, &path, &path, None);
        template.obstacle = Some(Obstacle::DefaultSubmitter);
        template.stamp_as_ray(field, kinds::SUBMITTER_TEMPLATE);
        found.push(template);
    }
}

struct Search<'a> {
    field: Field,
    template_fields: &'static [&'static str],
    is_ray: bool,
    owners: Vec<Json>,
    budget: &'a mut Budget,
}

impl Search<'_> {
    /// Whether `value` could hold a template, and the limits allow opening it.
    fn enters(&mut self, value: &Json, depth: usize) -> bool {
        if !value.is_object() && !value.is_list() {
            return false;
        }
        let text = value.text();
        let may_hold_template = text.contains("containers")
            || (!self.template_fields.is_empty() && text.contains("emplate"));
        may_hold_template && self.budget.allows(text.len(), depth)
    }

    /// Looks through the members of a value that [`Search::enters`] has accepted.
    fn visit(&mut self, value: &Json, path: &str, place: &str, depth: usize) {
        let outer_owners = self.owners.len();
        if value.get("spec").is_some() {
            self.owners.extend(value.get("metadata").cloned());
        }
        for (index, item) in value.items().unwrap_or_default().iter().enumerate() {
            if self.enters(item, depth) {
                let place = format!("{place}[{}]", template::name_of(item));
                self.examine(item, &format!("{path}[{index}]"), &place, depth);
            }
        }
        for (name, field) in value.fields() {
            let is_named_template = self.template_fields.contains(&&**name) && field.is_object();
            if !is_named_template && !self.enters(field, depth) {
                continue;
            }
            let name = wording::item(name);
            let (field_path, place) = (format!("{path}.{name}"), format!("{place}.{name}"));
            if !is_named_template {
                self.examine(field, &field_path, &place, depth);
                continue;
            }
            let mut template = Template::standard(self.field, &field_path, &place, Some(field));
            if self.is_ray && self.field == Field::Labels {
                template.stamp_as_ray(self.field, &name);
                // A group's `labels` are laid over those of its template.
                if let Some(labels) = value.get("labels").filter(|labels| labels.is_object()) {
                    template.lay_labels_over(
                        format!("{path}.labels"),
                        labels.clone(),
                        String::new(),
                    );
                }
            }
            self.add(template);
        }
        self.owners.truncate(outer_owners);
    }

    fn examine(&mut self, value: &Json, path: &str, place: &str, depth: usize) {
        if value.at(&["spec", "containers"]).is_some_and(Json::is_list) {
            self.add(Template::standard(self.field, path, place, Some(value)));
        } else {
            self.visit(value, path, place, depth + 1);
        }
    }

    fn add(&mut self, template: Template) {
        self.budget.add(Template { owners: self.owners.clone(), ..template });
    }
}
