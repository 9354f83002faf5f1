//! `labels`: the rules for label keys and values, and where missing labels may come from.

use json::Cursor;

use super::{
    Action, ActionName,
    form::{AnyGlob, List, form, section},
    names::{LabelKeyGlob, NameGlob},
    reader::{self, Error, Result, Section},
    rule::{ConstrainedRule, RequiredRule, Rule},
    source::{BareSource, Source},
};
use crate::{
    glob::{Glob, Globs},
    selector::{Selector, Writers},
    wording::quoted,
};

#[derive(Debug)]
pub struct Labels {
    pub scope: Scope,
    pub inherit: Vec<Source>,
    pub action: Action,
    pub exempt: Exempt,
    pub required: Vec<Rule>,
    pub constrained: Vec<Rule>,
    pub denied: Vec<Glob>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    All,
    Pods,
    Objects,
}

#[derive(Debug)]
pub struct Exempt {
    pub objects: Selector,
    pub writers: Writers,
}

/// The namespaces that are exempt by default.
pub(super) const PLATFORM: &[Glob] = &[Glob::fixed("kube-system"), Glob::fixed("openshift-*")];

const SCOPES: [(&str, Scope); 3] =
    [("all", Scope::All), ("pods", Scope::Pods), ("objects", Scope::Objects)];

section! {
    /// The keys of `labels`.
    struct LabelKeys {
        /// Whose labels are checked. The default is all.
        "scope" => optional scope: ScopeName,
        /// Where a missing label may come from, in order.
        "inherit" => list inherit: BareSource,
        /// What a finding does. The default is deny.
        "action" => optional action: ActionName,
        /// What is never checked.
        "exempt" => optional exempt: Exemptions,
        /// Labels that must be present.
        "required" => list required: RequiredRule,
        /// Labels that are checked only where present.
        "constrained" => list constrained: ConstrainedRule,
        /// Globs of keys that must be absent.
        "denied" => list denied: LabelKeyGlob,
    }
}

section! {
    /// The keys of `labels.exempt`.
    struct ExemptKeys {
        /// Globs of namespaces. The default is kube-system and openshift-*.
        "namespaces" => optional namespaces: List<NameGlob>,
        /// Globs of users.
        "users" => list users: AnyGlob,
        /// Globs of groups.
        "groups" => list groups: AnyGlob,
    }
}

form! {
    /// `labels`, which counts as absent while it has no rule.
    pub LabelSection -> Option<Labels> {
        read: Labels::read,
        schema: LabelKeys::schema(),
    }

    /// `labels.scope`.
    ScopeName -> Scope {
        read: |value| reader::choice(value, &SCOPES),
        schema: one_of(&SCOPES),
    }

    /// `labels.exempt`.
    Exemptions -> Exempt {
        read: Exempt::read,
        schema: ExemptKeys::schema(),
    }
}

impl Labels {
    fn read(value: Cursor) -> Result<Option<Self>> {
        let keys = LabelKeys::open(value)?;
        let mut labels = Self {
            scope: keys.scope()?.unwrap_or(Scope::All),
            inherit: keys.inherit()?,
            action: keys.action()?.unwrap_or(Action::Deny),
            exempt: keys.exempt()?.unwrap_or_default(),
            required: keys.required()?,
            constrained: keys.constrained()?,
            denied: keys.denied()?,
        };
        for rule in labels.required.iter_mut().chain(&mut labels.constrained) {
            rule.default_to(labels.action);
        }
        labels.refuse_contradictions(&keys.0)?;
        let has_rules = labels.rules().next().is_some() || !labels.denied.is_empty();
        Ok(has_rules.then_some(labels))
    }

    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.required.iter().chain(&self.constrained)
    }

    fn refuse_contradictions(&self, section: &Section) -> Result<()> {
        for (position, rule) in self.rules().enumerate() {
            let (list, nth) = match position.checked_sub(self.required.len()) {
                None => ("required", position),
                Some(nth) => ("constrained", nth),
            };
            // One that an earlier rule only hides stays valid, and is warned of.
            let repeats = |other: &Rule| {
                other.key == rule.key && other.selector.namespaces == rule.selector.namespaces
            };
            let error = if self.rules().take(position).any(repeats) {
                Error::new(format!(
                    "{} is a duplicate; remove one of the two, or give them different namespaces",
                    quoted(&rule.key)
                ))
            } else if let Some(denied) = self.denied.iter().find(|glob| glob.matches(&rule.key)) {
                Error::new(format!(
                    "{} is both {list} and denied by {} in labels.denied; remove one of the two",
                    quoted(&rule.key),
                    quoted(denied.as_str()),
                ))
            } else {
                continue;
            };
            return Err(error.at(reader::typed_index(section.get(list), nth)).under(list));
        }
        Ok(())
    }
}

impl Default for Exempt {
    fn default() -> Self {
        Self {
            objects: Selector::in_namespaces(Globs::fixed(PLATFORM)),
            writers: Writers::default(),
        }
    }
}

impl Exempt {
    fn read(value: Cursor) -> Result<Self> {
        let keys = ExemptKeys::open(value)?;
        let mut exempt = Self::default();
        if let Some(namespaces) = keys.namespaces()? {
            exempt.objects.namespaces = namespaces.into();
        }
        exempt.writers.users = keys.users()?.into();
        exempt.writers.groups = keys.groups()?.into();
        Ok(exempt)
    }
}
