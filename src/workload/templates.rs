//! Finding pod templates by their shape, `{spec: {containers: […]}}`, anywhere below `spec`.

use wire::{Kind, Object};

use crate::{json::Json, wording};

const MAX_TEMPLATES: usize = 500;
const MAX_DEPTH: usize = 48;
/// Each level that is opened is read again.
const MAX_BYTES_READ: usize = 24 << 20;

/// In these groups a field of one of these names is a template even before it has containers.
const KNOWN_GROUPS: [&str; 4] = ["", "apps", "batch", "ray.io"];
const KNOWN_FIELDS: [&str; 2] = ["template", SUBMITTER];
const SUBMITTER: &str = "submitterPodTemplate";

/// These groups describe Pods, in schemas, rules and settings, and create none.
const DESCRIBING_GROUPS: [&str; 5] = [
    "apiextensions.k8s.io",
    "kyverno.io",
    "policies.kubewarden.io",
    "constraints.gatekeeper.sh",
    "mutations.gatekeeper.sh",
];

#[derive(Debug, Default)]
pub struct Templates {
    pub found: Vec<Template>,
    /// Whether the search stopped at a limit.
    pub is_incomplete: bool,
    /// Whether this is an UPDATE that leaves `spec` as it was.
    pub is_spec_unchanged: bool,
    spec: Option<Json>,
}

#[derive(Clone, Debug)]
pub struct Template {
    /// Such as `spec.workerGroupSpecs[1].template`.
    pub path: String,
    /// The path without list indexes, which shift when a neighbour is removed.
    place: String,
    pub value: Json,
    pub origin: LabelOrigin,
    /// The labels of objects that will stand between the workload and its Pods, nearest last.
    pub owners_labels: Vec<Json>,
    /// On an UPDATE that leaves this template as it was, its earlier self.
    pub unchanged_from: Option<Box<Template>>,
}

/// Where a template's controller takes its Pods' labels from.
#[derive(Clone, Debug, PartialEq)]
pub enum LabelOrigin {
    Template,
    /// KubeRay lays a group's `labels` over those of its template.
    TemplateAndGroup(Json),
    /// KubeRay makes a RayJob's submitter even without a template, and gives it no labels.
    DefaultSubmitter,
    /// Kubeflow copies a Notebook's own labels.
    Workload,
}

pub(super) fn find(kind: &Kind, object: &Object) -> Templates {
    let is_searched = !kind.is("", "Pod") && !DESCRIBING_GROUPS.contains(&&*kind.group);
    let Some(spec) = object.spec.filter(|_| is_searched).map(Json::from_raw) else {
        return Templates::default();
    };
    let mut search = Search {
        is_known_group: KNOWN_GROUPS.contains(&&*kind.group),
        is_ray: &*kind.group == "ray.io",
        bytes_left: MAX_BYTES_READ,
        owners_labels: Vec::new(),
        templates: Templates::default(),
    };
    if search.enters(&spec, 0) {
        search.visit(&spec, "spec", "spec", 0);
    }
    let mut templates = search.templates;

    if kind.is("ray.io", "RayJob") {
        templates.account_for_submitter(&spec);
    } else if kind.is("kubeflow.org", "Notebook") {
        for template in &mut templates.found {
            template.origin = LabelOrigin::Workload;
        }
    }
    templates.spec = Some(spec);
    templates
}

impl Templates {
    /// The finding for a search that stopped at a limit.
    pub fn incomplete_finding() -> String {
        format!(
            "could not be checked in full: its spec is nested more than {MAX_DEPTH} deep, is too large \
             for its depth, or has more than {MAX_TEMPLATES} pod templates. Split it, or exempt it."
        )
    }

    pub fn makes_pods(&self) -> bool {
        !self.found.is_empty() || self.is_incomplete
    }

    pub fn any_changed(&self) -> bool {
        self.found.iter().any(|template| template.unchanged_from.is_none())
    }

    pub(super) fn compare_with(&mut self, mut old: Self) {
        self.is_spec_unchanged = self.spec.iter().zip(&old.spec).any(|(a, b)| a.is_like(b));
        // By text first: comparing every pair by meaning would be quadratic in their size.
        let comparisons: [fn(&Template, &Template) -> bool; 2] = [
            |a, b| a.place == b.place && a.value.is_spelled_like(&b.value),
            |a, b| a.path == b.path && a.value.is_like(&b.value),
        ];
        for is_unchanged in comparisons {
            for template in self.found.iter_mut().filter(|t| t.unchanged_from.is_none()) {
                let earlier = old.found.iter().position(|earlier| {
                    is_unchanged(earlier, template) && earlier.origin.is_like(&template.origin)
                });
                template.unchanged_from = earlier.map(|index| Box::new(old.found.remove(index)));
            }
        }
    }

    fn account_for_submitter(&mut self, spec: &Json) {
        let path = format!("spec.{SUBMITTER}");
        let mode = spec.get_str("submissionMode").unwrap_or_default();
        if !matches!(mode.as_ref(), "" | "K8sJobMode") {
            self.found.retain(|template| template.path != path);
        } else if self.found.iter().all(|template| template.path != path) {
            let origin = LabelOrigin::DefaultSubmitter;
            self.found.push(Template::new(&path, &path, Json::empty_object(), origin));
        }
    }
}

impl LabelOrigin {
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::TemplateAndGroup(a), Self::TemplateAndGroup(b)) => a.is_like(b),
            _ => self == other,
        }
    }
}

impl Template {
    fn new(path: &str, place: &str, value: Json, origin: LabelOrigin) -> Self {
        Self {
            path: path.to_owned(),
            place: place.to_owned(),
            value,
            origin,
            owners_labels: Vec::new(),
            unchanged_from: None,
        }
    }
}

struct Search {
    is_known_group: bool,
    is_ray: bool,
    bytes_left: usize,
    owners_labels: Vec<Json>,
    templates: Templates,
}

impl Search {
    /// Whether `value` could hold a template, and the limits allow opening it.
    fn enters(&mut self, value: &Json, depth: usize) -> bool {
        if !value.is_object() && !value.is_list() {
            return false;
        }
        let text = value.text();
        let may_hold_template =
            text.contains("containers") || (self.is_known_group && text.contains("emplate"));
        if !may_hold_template {
            return false;
        }
        let is_within_limits = depth < MAX_DEPTH && text.len() <= self.bytes_left;
        self.bytes_left = self.bytes_left.saturating_sub(text.len());
        self.templates.is_incomplete |= !is_within_limits;
        is_within_limits
    }

    /// Looks through the members of a value that [`Search::enters`] has accepted.
    fn visit(&mut self, value: &Json, path: &str, place: &str, depth: usize) {
        let outer_owners = self.owners_labels.len();
        if value.get("spec").is_some() {
            self.owners_labels.extend(value.at(&["metadata", "labels"]).cloned());
        }
        for (index, item) in value.items().unwrap_or_default().into_iter().enumerate() {
            if self.enters(&item, depth) {
                self.examine(&item, &format!("{path}[{index}]"), place, depth);
            }
        }
        for (name, field) in value.fields() {
            let is_named_template = self.is_known_group && KNOWN_FIELDS.contains(&name.as_str());
            let is_named_template = is_named_template && field.is_object();
            if !is_named_template && !self.enters(field, depth) {
                continue;
            }
            let name = wording::item(name);
            let (path, place) = (format!("{path}.{name}"), format!("{place}.{name}"));
            if !is_named_template {
                self.examine(field, &path, &place, depth);
                continue;
            }
            let group_labels =
                value.get("labels").filter(|labels| self.is_ray && labels.is_object());
            let origin =
                group_labels.cloned().map_or(LabelOrigin::Template, LabelOrigin::TemplateAndGroup);
            self.add(Template::new(&path, &place, field.clone(), origin));
        }
        self.owners_labels.truncate(outer_owners);
    }

    fn examine(&mut self, value: &Json, path: &str, place: &str, depth: usize) {
        if value.at(&["spec", "containers"]).is_some_and(Json::is_list) {
            self.add(Template::new(path, place, value.clone(), LabelOrigin::Template));
        } else {
            self.visit(value, path, place, depth + 1);
        }
    }

    fn add(&mut self, mut template: Template) {
        if self.templates.found.len() == MAX_TEMPLATES {
            self.templates.is_incomplete = true;
        } else {
            template.owners_labels.clone_from(&self.owners_labels);
            self.templates.found.push(template);
        }
    }
}
