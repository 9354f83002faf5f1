//! All the Pods that one object will make, each paired with its earlier self on an UPDATE.

use json::Json;

use super::{
    budget::{Budget, MAX_DEPTH, MAX_TEMPLATES},
    by_shape,
    by_table::Reader,
    others,
    template::Template,
};
use crate::{
    kinds,
    request::{Kind, Object},
    settings::Field,
};

/// What one version of an object makes.
#[derive(Debug, Default)]
pub struct Templates {
    /// Its Pods.
    pub found: Vec<Template>,
    /// Its objects of the kind that [`others::made_by`] names.
    pub others: Vec<Template>,
    /// Whether the search stopped at a limit.
    pub is_incomplete: bool,
    /// On an UPDATE of something that makes Pods, the same of the stored object.
    pub stored: Option<Box<Templates>>,
}

impl Templates {
    pub(super) fn find(kind: &Kind, field: Field, object: &Object) -> Self {
        let Some(spec) = object.spec.map(json::Cursor::to_json) else {
            return Self::default();
        };
        let known = kinds::find(&kind.group, &kind.kind);
        let mut budget = Budget::default();
        if known.is_none_or(|known| known.pods.is_empty()) {
            by_shape::find(&kind.group, field, &spec, &mut budget);
        }
        if let Some(kind) = known {
            let own_label_count = field.of(&object.metadata).members().count();
            let mut reader =
                Reader { kind, field, spec: &spec, own_label_count, budget: &mut budget };
            if let Some(root) = reader.root() {
                reader.add_pods(&root);
                if kind.has_submitter {
                    by_shape::account_for_submitter(field, &root, &mut budget.found);
                }
            }
        }
        Self {
            found: budget.found,
            others: others::find(kind, field, &spec),
            is_incomplete: budget.is_exceeded,
            stored: None,
        }
    }

    /// The finding for a search that stopped at a limit.
    pub fn incomplete_finding() -> String {
        format!(
            "could not be checked in full: its spec is nested more than {MAX_DEPTH} deep, is too large \
             for its depth, or has more than {MAX_TEMPLATES} pod templates. Split it, or exempt it."
        )
    }

    /// Whether it has a Pod, or may have one beyond the limits.
    pub fn makes_pods(&self) -> bool {
        !self.found.is_empty() || self.is_incomplete
    }

    /// Whether the search of the stored object stopped at a limit too.
    pub fn was_incomplete(&self) -> bool {
        self.stored.as_ref().is_some_and(|stored| stored.is_incomplete)
    }

    /// Each Pod, with the stored object's Pod at the same place.
    pub fn pods(&self) -> impl Iterator<Item = (&Template, Option<&Template>)> {
        with_earlier(&self.found, self.stored.as_ref().map(|stored| &*stored.found))
    }

    /// The same for [`Self::others`].
    pub fn other_objects(&self) -> impl Iterator<Item = (&Template, Option<&Template>)> {
        with_earlier(&self.others, self.stored.as_ref().map(|stored| &*stored.others))
    }

    /// Whether some Pod is new, or differs in more than the fields in `scaling`.
    pub(super) fn any_changed(&self, scaling: &[&str]) -> bool {
        let is_alike = |a: &Json, b: &Json| is_like_but_for(scaling, a, b);
        self.pods().any(|(now, before)| {
            before.is_none_or(|before| !have_same_inputs(now, before, &is_alike))
        })
    }

    pub(super) fn pair_with(&mut self, stored: Self) {
        pair(&mut self.found, &stored.found);
        pair(&mut self.others, &stored.others);
        self.stored = Some(Box::new(stored));
    }
}

fn with_earlier<'a>(
    templates: &'a [Template],
    stored: Option<&'a [Template]>,
) -> impl Iterator<Item = (&'a Template, Option<&'a Template>)> {
    templates.iter().map(move |now| (now, now.earlier.and_then(|index| stored?.get(index))))
}

/// Several share a place only in a list without names. There the text decides, and then the index.
fn pair(templates: &mut [Template], stored: &[Template]) {
    type Test = fn(&Template, &Template) -> bool;
    let tests: [Test; 3] = [
        |a, b| have_same_inputs(a, b, &Json::is_spelled_like),
        |a, b| a.path == b.path,
        |_, _| true,
    ];
    let mut unpaired = Vec::from_iter(stored.iter().enumerate());
    for is_same in tests {
        for template in templates.iter_mut().filter(|template| template.earlier.is_none()) {
            let position = unpaired.iter().position(|(_, earlier)| {
                earlier.place == template.place && is_same(earlier, template)
            });
            template.earlier = position.map(|position| unpaired.remove(position).0);
        }
    }
}

fn have_same_inputs(a: &Template, b: &Template, is_same: &dyn Fn(&Json, &Json) -> bool) -> bool {
    a.inputs.len() == b.inputs.len() && a.inputs.iter().zip(&b.inputs).all(|(a, b)| is_same(a, b))
}

fn is_like_but_for(ignored: &[&str], a: &Json, b: &Json) -> bool {
    if ignored.is_empty() || !a.is_object() || !b.is_object() {
        return a.eq(b);
    }
    let is_within = |a: &Json, b: &Json| {
        let mut compared = a.fields().filter(|(name, _)| !ignored.contains(&&***name));
        compared.all(|(name, value)| b.get(name).is_some_and(|other| value.eq(other)))
    };
    is_within(a, b) && is_within(b, a)
}
