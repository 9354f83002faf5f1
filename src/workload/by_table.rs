//! Putting together the Pods of a kind from the places that the table of kinds gives for it.

use json::Json;

use super::{
    budget::Budget,
    template::{self, LabelLayer, Obstacle, Template},
};
use crate::{
    kinds::{Kind, Layer, Pod},
    settings::Field,
    wording,
};

/// What handling one item or one label counts as, beside its text.
const BYTES_PER_ITEM: usize = 128;

/// A value, and its path for messages.
#[derive(Clone)]
pub struct Found {
    pub path: String,
    pub value: Json,
}

/// The two places at which a path of the table can start.
struct Starts<'a> {
    root: &'a Found,
    node: &'a Found,
}

impl<'a> Starts<'a> {
    fn of(&self, path: &'static str) -> (&'a Found, &'static str) {
        match path.strip_prefix('.') {
            Some(below_node) => (self.node, below_node),
            None => (self.root, path),
        }
    }
}

pub struct Reader<'a> {
    pub kind: &'static Kind,
    pub field: Field,
    pub spec: &'a Json,
    pub own_label_count: usize,
    pub budget: &'a mut Budget,
}

impl Reader<'_> {
    /// The spec of one run.
    pub fn root(&mut self) -> Option<Found> {
        self.below_spec(self.kind.root)
    }

    pub fn add_pods(&mut self, root: &Found) {
        for &(path, part) in self.kind.beside_templates {
            let values = self.follow(root, path);
            // They are checked once for the whole workload, so any one of its Pods may hold them.
            if let Some(template) = self.budget.found.first_mut() {
                template.parts.extend(values.into_iter().map(|found| (part, found.value)));
            }
        }
        let runs = self.kind.metadata_of_runs.and_then(|path| self.below_spec(path));
        for (sort, pod) in self.kind.pods.iter().enumerate() {
            for at in pod.at {
                for node in self.follow(root, at) {
                    let has = |field: &&str| node.value.get(field).is_some_and(Json::is_object);
                    let is_pod = node.value.is_object()
                        && (pod.having.is_empty() || pod.having.iter().any(has));
                    if !is_pod {
                        continue;
                    }
                    let mut template = self.template(pod, root, &node);
                    // One that was read only in part would seem to lack what it has.
                    if self.budget.is_exceeded {
                        return;
                    }
                    template.place = format!("{sort} {at}");
                    if at.contains('*') {
                        template.place += &template::name_of(&node.value);
                    }
                    template.owners.extend(runs.iter().map(|run| run.value.clone()));
                    self.budget.add(template);
                }
            }
        }
    }

    fn template(&mut self, pod: &Pod, root: &Found, node: &Found) -> Template {
        let starts = Starts { root, node };
        let mut template = Template {
            path: node.path.clone(),
            may_inherit_account: pod.may_inherit_account,
            ..Template::default()
        };
        template.add_labels_to = match (pod.add_labels_to, self.field) {
            (Some(Layer::Own), _) | (Some(Layer::OwnLabels), Field::Labels) => {
                self.field.own_path().to_owned()
            }
            (Some(Layer::In(path)), _) => {
                let (from, path) = starts.of(path);
                let steps = steps(path).chain([self.field.name()]);
                steps.fold(from.path.clone(), |path, step| path + "." + step)
            }
            (Some(_), _) => format!("{}.{}", node.path, self.field.name()),
            (None, _) => {
                template.obstacle = Some(Obstacle::NoPlace);
                format!("the Pods of {}", node.path)
            }
        };
        for layer in pod.labels {
            self.add_layer(*layer, &starts, &mut template);
        }
        for &(path, part) in pod.parts.iter().copied().flatten() {
            let (from, path) = starts.of(path);
            for Found { value, .. } in self.follow(from, path) {
                template.inputs.push(value.clone());
                template.parts.push((part, value));
            }
        }
        template
    }

    fn add_layer(&mut self, layer: Layer, starts: &Starts, template: &mut Template) {
        let field = self.field;
        let mut reach = |path: &'static str, last_step: &str| {
            let (from, path) = starts.of(path);
            self.follow(from, &format!("{path}{last_step}"))
        };
        let (maps, prefix) = match layer {
            Layer::OwnLabels | Layer::Stamped(_) if field == Field::Annotations => return,
            Layer::Stamped(stamps) => return template.labels.push(LabelLayer::Stamped(stamps)),
            Layer::Own | Layer::OwnLabels => {
                self.budget.allows(self.own_label_count * BYTES_PER_ITEM, 0);
                return template.labels.push(LabelLayer::Own);
            }
            Layer::Listed(path) => {
                for Found { path, value } in reach(path, field.name()) {
                    let text = value.as_str().unwrap_or_default().into_owned();
                    self.budget.allows(text.matches(',').count() * BYTES_PER_ITEM, 0);
                    template.labels.push(LabelLayer::Listed { path, text });
                }
                return;
            }
            Layer::In(path) => (reach(path, &format!("/{}", field.name())), String::new()),
            Layer::Prefixed(path, prefix) => {
                (reach(path, ""), format!("{prefix}{}.", field.noun()))
            }
        };
        for Found { path, value } in maps {
            self.budget.allows(value.fields().count() * BYTES_PER_ITEM, 0);
            template.lay_labels_over(path, value, prefix.clone());
        }
    }

    fn below_spec(&mut self, path: &str) -> Option<Found> {
        self.follow(&Found { path: "spec".to_owned(), value: self.spec.clone() }, path).pop()
    }

    fn follow(&mut self, from: &Found, path: &str) -> Vec<Found> {
        let mut reached = vec![from.clone()];
        for step in steps(path) {
            let mut next = Vec::new();
            reached.iter().for_each(|parent| self.take_step(parent, step, &mut next));
            reached = next;
        }
        reached
    }

    fn take_step(&mut self, Found { path, value }: &Found, step: &str, next: &mut Vec<Found>) {
        let field = |name: &str, value: &Json| Found {
            path: format!("{path}.{}", wording::item(name)),
            value: value.clone(),
        };
        if step != "*" {
            next.extend(value.get(step).map(|value| field(step, value)));
            return;
        }
        if !self.budget.allows(value.text().len(), 0) {
            return;
        }
        let items = value.items().unwrap_or_default().iter().cloned().enumerate();
        let items = items.map(|(index, value)| Found { path: format!("{path}[{index}]"), value });
        let fields = value.fields().filter(|(name, _)| !self.kind.scaling.contains(&&***name));
        let members = items.chain(fields.map(|(name, value)| field(name, value)));
        next.extend(members.take_while(|_| self.budget.allows(BYTES_PER_ITEM, 0)));
    }
}

fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|step| !step.is_empty())
}
