//! The rules applied to the labels that are present. Absent ones depend on where they could come from.

use std::borrow::Cow;

use wire::Object;

use super::findings::Problem;
use crate::{
    glob,
    json::{Json, Map},
    settings::{Action, Labels},
    wording::quoted,
};

/// Keys and values, with `None` for a value that is not a string.
#[derive(Clone, Default)]
pub struct LabelSet<'a>(Vec<(&'a str, Option<Cow<'a, str>>)>);

pub fn labels_of<'a>(object: &'a Object<'a>) -> LabelSet<'a> {
    LabelSet(object.metadata.labels.iter().collect())
}

impl<'a> LabelSet<'a> {
    /// Adds the labels in a JSON map, over those of the same key.
    pub fn overlay(&mut self, labels: Option<&'a Json>) {
        let Some(labels) = labels else { return };
        self.0.retain(|(key, _)| labels.get(key).is_none());
        self.0.extend(labels.fields().map(|(key, value)| (key.as_str(), value.as_str())));
    }

    pub fn insert(&mut self, key: &'a str, value: String) {
        self.0.push((key, Some(value.into())));
    }

    pub fn contains(&self, key: &str) -> bool {
        self.0.iter().any(|(candidate, _)| *candidate == key)
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(candidate, _)| *candidate == key)?.1.as_deref()
    }

    /// Calls `found` with each label that is present and wrong, and whether `before` has it too.
    pub fn judge(
        &self,
        settings: &Labels,
        before: Option<&Self>,
        found: &mut dyn FnMut(&str, Problem, Action, bool),
    ) {
        let mut earlier = None;
        for (key, value) in &self.0 {
            let rule = settings.rules().find(|rule| rule.key == *key);
            let problem = if glob::any_matches(&settings.denied, key) {
                Problem::Denied
            } else if let Some(value) = value {
                match rule.and_then(|rule| rule.violation(value)) {
                    Some(violation) => {
                        Problem::Invalid { value: quoted(value), cure: violation.cure() }
                    }
                    None => continue,
                }
            } else {
                Problem::NotAString
            };
            let earlier: &Map<_, _> = earlier.get_or_insert_with(|| {
                before
                    .iter()
                    .flat_map(|before| &before.0)
                    .map(|(key, value)| (*key, value))
                    .collect()
            });
            // A denied key is no worse for having another value.
            let is_old =
                earlier.get(key).is_some_and(|old| problem == Problem::Denied || *old == value);
            found(key, problem, rule.map_or(settings.action, |rule| rule.action), is_old);
        }
    }
}
