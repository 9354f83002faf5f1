//! The Pods that a prerequisite is about: the object itself, or those that it will make.

use std::borrow::Cow;

use json::Json;

use crate::{
    kinds::Part,
    settings::ReferenceKind::{self, PriorityClass, ServiceAccount},
    workload::{Template, Workload},
};

pub struct Pod<'a> {
    pub parts: Cow<'a, [(Part, Json)]>,
    may_inherit_account: bool,
}

/// Who a Pod runs as.
#[derive(PartialEq, Eq, Hash)]
pub enum Account {
    Named(String),
    /// A variable, or another object, decides it after admission.
    Undecided,
}

/// A Pod itself.
pub fn with_spec(spec: Json) -> Pod<'static> {
    Pod { parts: vec![(Part::Spec, spec)].into(), may_inherit_account: false }
}

/// The Pods of a template.
pub fn made_by(template: &Template) -> Pod<'_> {
    Pod {
        parts: template.parts.as_slice().into(),
        may_inherit_account: template.may_inherit_account,
    }
}

impl Pod<'_> {
    pub fn service_account(&self) -> Option<Cow<'_, str>> {
        self.first_name(ServiceAccount, &["serviceAccountName", "serviceAccount"])
    }

    pub fn priority_class(&self) -> Option<Cow<'_, str>> {
        self.first_name(PriorityClass, &["priorityClassName"])
    }

    pub fn account(&self, workload: &Workload) -> Account {
        match self.service_account() {
            Some(name) if workload.has_variable(&name) => Account::Undecided,
            Some(name) => Account::Named(name.into_owned()),
            None if self.may_inherit_account => Account::Undecided,
            None => Account::Named("default".to_owned()),
        }
    }

    /// Of something that a Pod has only one of, and that a pod spec holds in one of `fields`.
    fn first_name(&self, kind: ReferenceKind, fields: &[&str]) -> Option<Cow<'_, str>> {
        let is_given = |name: &Cow<str>| !name.is_empty();
        self.parts.iter().find_map(|(part, value)| match part {
            Part::Spec => fields.iter().filter_map(|field| value.get_str(field)).find(is_given),
            Part::Name(named) if *named == kind => value.as_str().filter(is_given),
            _ => None,
        })
    }
}
