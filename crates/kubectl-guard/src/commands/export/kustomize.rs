//! `an object's edits → a strategic merge patch`, which has the stored value of each edited field.

use anyhow::{Result, bail};
use guard::inspect::Standing;
use json::Json;
use merge::path::{Path, Step};
use serde_json::{Map, Value, json};

use crate::{
    cluster::{Object, ObjectName},
    output::{Console, yaml},
    standings,
    upgrade::{Schemas, Shape},
};

/// The patch for one object.
pub struct Patch {
    pub object: ObjectName,
    content: Value,
}

/// An edit's path as the steps that are left to walk.
type Trail<'a> = &'a [Step];

/// The places at which a patch holds more than the edits.
#[derive(Default)]
struct Wholes(Vec<Path>);

impl Patch {
    /// Warns of each file and list that the patch has to hold whole.
    pub fn new(
        console: &Console,
        schemas: &Schemas,
        object: &Object,
        edits: &[Standing],
    ) -> Result<Self> {
        let shown = edits.iter().filter(|edit| standings::is_shown(edit));
        let paths = Vec::from_iter(shown.map(|edit| in_object(object, &edit.path)));
        let document = schemas.document_of(object.kind())?;
        let shape = Shape::of_kind(&document, object.kind()).unwrap_or(Shape::UNKNOWN);
        let mut wholes = Wholes::default();
        let trails = Vec::from_iter(paths.iter().map(|path| &**path));
        let mut content = wholes.patch(&Path::default(), Some(&object.json), shape, &trails)?;
        for path in wholes.0 {
            console.warn(&format!(
                "{} of {} is patched whole, so no upgrade of it will arrive. `render` keeps only the edits.",
                path.pointer(),
                object.name
            ));
        }

        let kind = object.kind();
        let Value::Object(fields) = &mut content else { bail!("it is edited as a whole") };
        fields.insert("apiVersion".to_owned(), kind.api_version().into());
        fields.insert("kind".to_owned(), kind.name.clone().into());
        if let Value::Object(metadata) = fields.entry("metadata").or_insert(json!({})) {
            metadata.insert("name".to_owned(), object.name.name.clone().into());
        }
        Ok(Self { object: object.name.clone(), content })
    }
}

/// The `patches` of a kustomization.
pub fn kustomization(patches: &[Patch]) -> String {
    // A kustomization's own `namespace` is set after its patches, so a target has one only if it must.
    let namespaces =
        patches.iter().map(|patch| &patch.object.namespace).filter(|name| !name.is_empty());
    let needs_namespaces = namespaces.clone().min() != namespaces.max();
    let mut entries = Vec::new();
    for Patch { object, content } in patches {
        // A target's name is a regular expression.
        let mut target = json!({"kind": object.kind.name, "name": object.name.replace('.', r"\.")});
        if !object.kind.group.is_empty() {
            json_patch::merge(&mut target, &json!({"group": object.kind.group}));
        }
        if needs_namespaces && object.kind.is_namespaced {
            json_patch::merge(&mut target, &json!({"namespace": object.namespace}));
        }
        entries.push(json!({"target": target, "patch": yaml::document(content)}));
    }
    yaml::document(&json!({"patches": entries}))
}

/// A ConfigMap's paths start with its keys, or with `~metadata`.
fn in_object(object: &Object, path: &Path) -> Path {
    let Some(first) = path.first().filter(|_| object.kind().is("", "ConfigMap")) else {
        return path.clone();
    };
    if path.pointer().starts_with("/~metadata/") {
        return Path::default().child("metadata").join(path.suffix(1));
    }
    let is_binary = object.json.at(&["binaryData", first.text()]).is_some();
    Path::default().child(if is_binary { "binaryData" } else { "data" }).join(path)
}

impl Wholes {
    fn patch(
        &mut self,
        path: &Path,
        stored: Option<&Json>,
        shape: Shape,
        trails: &[Trail],
    ) -> Result<Value> {
        let Some(stored) = stored else { return Ok(Value::Null) };
        let steps = trails.iter().map(|trail| trail.first());
        let Some(mut steps) = steps.collect::<Option<Vec<&Step>>>() else {
            if stored.is_list() || stored.as_str().is_some_and(|text| text.trim().contains('\n')) {
                self.0.push(path.clone());
            }
            return whole(stored, shape);
        };
        steps.dedup();
        let below = |step: &Step| {
            let own = trails.iter().filter_map(|trail| trail.split_first());
            Vec::from_iter(own.filter(|(first, _)| *first == step).map(|(_, rest)| rest))
        };

        if stored.is_object() {
            let mut fields = Map::new();
            for step in steps {
                let (name, path) = (step.text(), path.child(step.clone()));
                fields.insert(
                    name.to_string(),
                    self.patch(&path, stored.get(name), shape.field(name), &below(step))?,
                );
            }
            return Ok(fields.into());
        }
        let key = shape.merge_key().filter(|_| shape.merges());
        let names_item = |step: &&Step| {
            step.is_item() && step.keys().any(|(field, _)| Some(field) == key.as_deref())
        };
        let Some(items) = stored.items().filter(|_| steps.iter().all(names_item)) else {
            self.0.push(path.clone());
            return whole(stored, shape);
        };
        let mut patches = Vec::new();
        for step in steps {
            let item = items.iter().find(|item| step.names(item));
            let mut patch = match item {
                Some(_) => {
                    self.patch(&path.child(step.clone()), item, shape.item(), &below(step))?
                }
                None => json!({"$patch": "delete"}),
            };
            for (field, text) in step.keys() {
                // Of the keys of Kubernetes' own lists, only a port is a number.
                let is_port = field.to_lowercase().ends_with("port");
                let number = text.parse::<u16>().ok().filter(|_| is_port);
                json_patch::merge(
                    &mut patch,
                    &json!({field: number.map_or(json!(text), Value::from)}),
                );
            }
            patches.push(patch);
        }
        Ok(patches.into())
    }
}

fn whole(stored: &Json, shape: Shape) -> Result<Value> {
    let mut value = serde_json::from_str(&stored.text())?;
    if let Value::Array(items) = &mut value
        && shape.merges()
    {
        items.push(json!({"$patch": "replace"}));
    }
    Ok(value)
}
