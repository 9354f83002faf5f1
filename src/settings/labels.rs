//! `labels` and `annotations`: the rules for keys and values, and where missing ones may come from.

use json::Cursor;

use super::{
    Action, ActionName, Field,
    form::{AnyGlob, Boolean, List, form, section},
    names::{Kind, LabelKeyGlob, NameGlob},
    reader::{self, Error, Result, Section},
    rule::{ConstrainedAnnotation, ConstrainedLabel, RequiredAnnotation, RequiredLabel, Rule},
    source::{BareSource, Source},
};
use crate::{
    glob::{Glob, Globs},
    selector::{Selector, Writers},
    wording::quoted,
};

/// Either section.
#[derive(Debug)]
pub struct Labels {
    pub field: Field,
    pub scope: Scope,
    pub inherit: Vec<Source>,
    pub action: Action,
    /// Whether what Kubernetes' own controllers create is denied too.
    pub is_strict: bool,
    /// The kinds without Pods that the rules without `kinds` are for. `None` stands for all.
    pub labelled_kinds: Option<Vec<String>>,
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
    /// The keys that both sections read alike.
    struct SectionKeys {
        /// What the rules without kinds check. The default is all.
        "scope" => optional scope: ScopeName,
        /// Where a missing value may come from, in order.
        "inherit" => list inherit: BareSource,
        /// What a finding does. The default is deny.
        "action" => optional action: ActionName,
        /// Whether Pods and claims that Kubernetes' own controllers create are denied too.
        "strict" => optional strict: Boolean,
        /// The only kinds without Pods that the rules without kinds check. The chart sets it.
        "labelledKinds" => optional labelled_kinds: List<Kind>,
        /// What is never checked.
        "exempt" => optional exempt: Exemptions,
        /// Globs of keys that must be absent.
        "denied" => list denied: LabelKeyGlob,
    }
}

section! {
    /// The keys of `labels`.
    struct LabelKeys: SectionKeys {
        /// Labels that must be present.
        "required" => list required: RequiredLabel,
        /// Labels that are checked only where present.
        "constrained" => list constrained: ConstrainedLabel,
    }
}

section! {
    /// The keys of `annotations`.
    struct AnnotationKeys: SectionKeys {
        /// Annotations that must be present.
        "required" => list required: RequiredAnnotation,
        /// Annotations that are checked only where present.
        "constrained" => list constrained: ConstrainedAnnotation,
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
        read: |value| {
            let keys = LabelKeys::open(value)?;
            Labels::read(Field::Labels, &keys.shared(), keys.required()?, keys.constrained()?)
        },
        schema: LabelKeys::schema(),
    }

    /// `annotations`, likewise.
    pub AnnotationSection -> Option<Labels> {
        read: |value| {
            let keys = AnnotationKeys::open(value)?;
            Labels::read(Field::Annotations, &keys.shared(), keys.required()?, keys.constrained()?)
        },
        schema: AnnotationKeys::schema(),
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
    fn read(
        field: Field,
        keys: &SectionKeys,
        required: Vec<Rule>,
        constrained: Vec<Rule>,
    ) -> Result<Option<Self>> {
        let mut labels = Self {
            field,
            scope: keys.scope()?.unwrap_or(Scope::All),
            inherit: keys.inherit()?,
            action: keys.action()?.unwrap_or(Action::Deny),
            exempt: keys.exempt()?.unwrap_or_default(),
            is_strict: keys.strict()?.unwrap_or(false),
            labelled_kinds: keys.labelled_kinds()?,
            required,
            constrained,
            denied: keys.denied()?,
        };
        for (position, rule) in
            labels.required.iter_mut().chain(&mut labels.constrained).enumerate()
        {
            rule.place_in_section(position, labels.action);
        }
        labels.refuse_contradictions(&keys.0)?;
        let has_rules = labels.rules().next().is_some() || !labels.denied.is_empty();
        Ok(has_rules.then_some(labels))
    }

    /// Whether `labelledKinds` lists a kind. `None` without that setting.
    pub fn lists(&self, kind: &str) -> Option<bool> {
        Some(self.labelled_kinds.as_ref()?.iter().any(|listed| listed == kind))
    }

    /// The rules in the order in which they are tried.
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
            let error = if self.rules().take(position).any(|earlier| rule.repeats(earlier)) {
                Error::new(format!(
                    "{} is a duplicate; remove one of the two, or give them different namespaces or kinds",
                    quoted(&rule.key)
                ))
            } else if let Some(denied) = self.denied.iter().find(|glob| glob.matches(&rule.key)) {
                Error::new(format!(
                    "{} is both {list} and denied by {} in {}.denied; remove one of the two",
                    quoted(&rule.key),
                    quoted(denied.as_str()),
                    self.field.name(),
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
