//! What to do about a finding. An audit's reader has an object that is already stored, which no
//! source labels any more, and which may be a controller's copy or closed to edits.

use super::findings::Problem;
use crate::{
    settings::{Labels, Origin, Scope, Source},
    wording::{self, quoted},
    workload::Workload,
};

/// What the cures of one sentence depend on.
pub struct Cures<'a> {
    pub workload: &'a Workload<'a>,
    pub settings: &'a Labels,
    /// The pronoun for the labels.
    pub it: &'a str,
    /// Whether the finding is in the object's own metadata, and nowhere else.
    pub is_own_only: bool,
    /// Whether a label can be written at any of its places.
    pub has_place: bool,
}

impl Cures<'_> {
    /// `from` is the rules' own.
    pub fn for_missing(&self, from: Option<&[Source]>) -> String {
        let it = self.it;
        let mut others = self.by_sources(from).join(", ");
        if !others.is_empty() {
            others += ", or ";
        }
        others += "set a default in the policy";
        if !self.has_place {
            format!("Those Pods can only inherit {it}, so {others}.")
        } else if self.workload.write.is_audit() && self.is_own_only {
            format!(
                "Add {it} there, since a stored object inherits nothing. \
                 So that new objects get {it}, {others}."
            )
        } else if others.contains(", or ") {
            format!("Add {it} there, {others}.")
        } else {
            format!("Add {it} there, or {others}.")
        }
    }

    fn by_sources(&self, from: Option<&[Source]>) -> Vec<String> {
        let field = self.settings.field;
        let sources = from.unwrap_or(&self.settings.inherit);
        let namespace = wording::item(self.workload.write.namespace());
        let mut cures = Vec::new();
        for source in sources {
            let verb = source.field.unwrap_or(field).verb();
            let mut cure = match source.origin {
                Origin::Owner if self.is_own_only => format!("{verb} its owner"),
                Origin::Owner => format!("{verb} the workload itself"),
                Origin::Namespace if !namespace.is_empty() => {
                    format!("{verb} the namespace {namespace}")
                }
                Origin::Namespace | Origin::OwnerName => continue,
            };
            if let Some(key) = &source.key {
                cure += &format!(" with {}", quoted(key));
            }
            cures.push(cure);
        }
        let (verb, section) = (field.verb(), field.name());
        let could_add =
            |origin| from.is_none() && sources.iter().all(|source| source.origin != origin);
        if could_add(Origin::Namespace) && !namespace.is_empty() {
            cures.push(format!(
                "{verb} the namespace {namespace} and add namespace to {section}.inherit"
            ));
        }
        if could_add(Origin::Owner) && !namespace.is_empty() {
            cures.push(format!("add owner to {section}.inherit"));
        }
        cures
    }

    /// `pairs` are the labels that a patch would add, as `key=value`.
    pub fn for_not_patched(&self, pairs: &str) -> String {
        let Self { workload, it, .. } = self;
        if !workload.write.is_audit() {
            return format!(
                "Add {it}: only an instance with mutate: true does, as the object is written."
            );
        }
        let is_replaced = workload.is_pod() && workload.controller().is_some();
        let or_replace =
            if is_replaced { ", or delete the Pod so that it is replaced" } else { "" };
        format!("Add {pairs} there{or_replace}. Only a new object gets {it} from the policy.")
    }

    /// What else it takes to change a label, where an edit at the path that was named is not enough.
    pub fn how_to_apply(&self, problem: &Problem) -> Option<String> {
        let workload = self.workload;
        let (write, known) = (workload.write, workload.known_kind());
        if *problem == Problem::Unknown {
            return None;
        }
        let is_for_pods = self.settings.scope != Scope::Objects;
        if known.is_some_and(|kind| kind.copies_labels_once)
            && ((write.is_audit() && is_for_pods) || *problem == Problem::NotCopied)
        {
            return Some(format!(
                "Its controller copies {} only when it creates the StatefulSet. To pass a change \
                 on, delete that StatefulSet, which restarts the Pod.",
                self.settings.field.name(),
            ));
        }
        if !write.is_audit() || *problem == Problem::NotPatched {
            return None;
        }
        match workload.controller().map(|owner| owner.described(write.namespace())) {
            Some(owner) if workload.templates(self.settings.field).makes_pods() => Some(format!(
                "This object is a copy that {owner} made, so make any edit in that owner instead. \
                 Delete this object if it is an old revision or a finished run."
            )),
            Some(_) if *problem == Problem::Missing => None,
            Some(owner) => Some(format!("Correct {owner} too, or it makes the next one the same way.")),
            None if !self.is_own_only && known.is_some_and(|kind| kind.has_fixed_template) => Some(
                "Its template cannot be edited in place, so delete it and create it again to change that."
                    .to_owned(),
            ),
            None => None,
        }
    }
}
