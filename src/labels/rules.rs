//! The rules for objects of one kind in one namespace. For each key, the first that matches applies.

use super::sources::Sources;
use crate::{
    glob,
    selector::Subject,
    settings::{Action, Labels, Rule},
    write::Write,
};

/// What `denied` and the rules without `kinds` do.
#[derive(Clone, Copy, PartialEq)]
pub enum General {
    Applying,
    Warning,
    Absent,
}

pub struct Rules<'a> {
    pub settings: &'a Labels,
    pub general: General,
    pub applying: Vec<&'a Rule>,
    /// Those among them that may not apply after all, because the namespace could not be read.
    uncertain: Vec<&'a Rule>,
    /// Rules that match the object, and that an earlier one keeps from applying to any.
    pub hidden: Vec<&'a Rule>,
}

impl General {
    pub fn applying_if(condition: bool) -> Self {
        if condition { Self::Applying } else { Self::Absent }
    }

    fn admits(self, rule: &Rule, kind: &str) -> bool {
        rule.kinds.as_ref().map_or(self != Self::Absent, |kinds| kinds.matches(kind))
    }
}

impl<'a> Rules<'a> {
    /// Whether anything is for this kind, in any namespace.
    pub fn could_apply(settings: &Labels, kind: &str, general: General) -> bool {
        general != General::Absent || settings.rules().any(|rule| general.admits(rule, kind))
    }

    /// `kind` is that of the written object, or of something that it will make.
    pub fn for_kind(
        settings: &'a Labels,
        kind: &str,
        general: General,
        write: &Write,
        sources: &Sources,
    ) -> Self {
        let namespace = Subject::of(write).counting_a_namespace_as_inside_itself().namespace;
        let applying = Vec::with_capacity(settings.required.len() + settings.constrained.len());
        let mut rules =
            Self { settings, general, applying, uncertain: Vec::new(), hidden: Vec::new() };
        for rule in settings.rules() {
            if !general.admits(rule, kind) || !rule.namespaces.matches(namespace) {
                continue;
            }
            if rules.get(&rule.key).is_some() {
                if rules.applying.iter().any(|first| first.hides(rule)) {
                    rules.hidden.push(rule);
                }
                continue;
            }
            match sources.namespace_meets(rule) {
                Some(false) => continue,
                Some(true) => {}
                None => rules.uncertain.push(rule),
            }
            rules.applying.push(rule);
        }
        rules
    }

    /// The rule for a key.
    pub fn get(&self, key: &str) -> Option<&'a Rule> {
        self.applying.iter().copied().find(|rule| rule.is_for(key))
    }

    pub fn is_uncertain(&self, rule: &Rule) -> bool {
        self.uncertain.iter().any(|uncertain| uncertain.position == rule.position)
    }

    pub fn denies(&self, key: &str) -> bool {
        self.general != General::Absent && glob::any_matches(&self.settings.denied, key)
    }

    /// What a finding does, under a rule or else under the section.
    pub fn action(&self, rule: Option<&Rule>) -> Action {
        if self.general == General::Warning && rule.is_none_or(|rule| rule.kinds.is_none()) {
            return Action::Warn;
        }
        rule.map_or(self.settings.action, |rule| rule.action)
    }

    /// The strictest action of all that applies. `None` where nothing does.
    pub fn strictest_action(&self) -> Option<Action> {
        let mut actions = Vec::from_iter(self.applying.iter().map(|rule| self.action(Some(rule))));
        if self.general != General::Absent && !self.settings.denied.is_empty() {
            actions.push(self.action(None));
        }
        actions.into_iter().max_by_key(|action| *action == Action::Deny)
    }
}
