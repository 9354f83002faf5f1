//! Telling people from programs among the field managers of one object.

use guard::inspect::{HandEdit, Inspection, Unreadable, Writer};

use crate::{
    bases::{self, Source},
    cli::Managers,
    cluster::Object,
    guards::Cover,
    helm,
    managers::{self, CLIENT_SIDE_APPLY, Manager},
};

/// Who is behind each field manager of an object.
pub struct Writers<'a> {
    cover: Cover<'a>,
    named: &'a Managers,
    managers: Vec<Manager<'a>>,
    /// The one that owns most of the object.
    shipper: Option<String>,
    source: Option<Source>,
    /// Whether somebody ran `kubectl get`, an editor and `kubectl apply`.
    was_applied_from_a_copy: bool,
}

impl<'a> Writers<'a> {
    /// `source` is that of the base, where there is one.
    pub fn new(
        cover: Cover<'a>,
        named: &'a Managers,
        object: &'a Object,
        source: Option<&Source>,
    ) -> Self {
        let is_copy = |manifest| bases::is_copy_of_stored(&manifest);
        let was_applied_from_a_copy = source != Some(&Source::LastApplied)
            && bases::last_applied(object).ok().flatten().is_some_and(is_copy);
        let originals = Manager::all_of(object)
            .filter(|manager| !(was_applied_from_a_copy && manager.name == CLIENT_SIDE_APPLY));
        Self {
            cover,
            named,
            managers: Manager::all_of(object).collect(),
            shipper: Manager::shipper_among(originals).map(|shipper| shipper.name),
            source: source.cloned(),
            was_applied_from_a_copy,
        }
    }

    /// Whether any of them is a person, or may be one.
    pub fn may_include_a_person(&self) -> bool {
        self.managers.iter().any(|manager| self.may_be_a_person(&manager.name))
    }

    /// An unknown field manager that wrote most of the object is its operator. One that wrote a few
    /// fields could be another controller, or somebody in Lens.
    pub fn may_be_a_person(&self, manager: &str) -> bool {
        match self.behind(manager) {
            Writer::Person => true,
            Writer::Unknown => self.shipper.as_deref() != Some(manager),
            Writer::Manifest | Writer::Program => false,
        }
    }

    /// The fields that a person may have written last, for an object without a base.
    pub fn hand_edits_in(&self, inspection: Inspection) -> Result<Vec<HandEdit>, Unreadable> {
        let mut edits = inspection.written_by_hand(&|manager| self.behind(manager))?;
        let suspected = inspection.written_by_hand(&|manager| {
            if self.may_be_a_person(manager) { Writer::Person } else { Writer::Program }
        })?;
        for edit in suspected {
            if !edits.iter().any(|known| known.path == edit.path) {
                edits.push(HandEdit { is_unplaced: !edit.is_recorded, ..edit });
            }
        }
        Ok(edits)
    }

    /// Whether a copy was applied over what the same command had shipped, so that nothing is left
    /// to tell the two apart by.
    pub fn have_lost_the_base(&self) -> bool {
        self.was_applied_from_a_copy && !self.has_another_shipper()
    }

    /// What is known of one field manager.
    pub fn behind(&self, manager: &str) -> Writer {
        let is_among = |names: &[String]| names.iter().any(|name| name == manager);
        if is_among(&self.named.editors) || self.cover.entry.names_editor(manager) {
            return Writer::Person;
        }
        if is_among(&self.named.operators) || self.cover.entry.names_operator(manager) {
            return Writer::Program;
        }
        // It sent the base. Where its fields differ from that, the API server has dropped or respelled
        // them, as it does with one behind a feature gate.
        if manager == CLIENT_SIDE_APPLY && self.source == Some(Source::LastApplied) {
            return Writer::Program;
        }
        if managers::sends_manifests(manager) {
            // Where another tool made the object, that one owns the defaults, and kubectl only its changes.
            let is_of_copy = manager == CLIENT_SIDE_APPLY && self.was_applied_from_a_copy;
            let owns_only_changes = matches!(self.source, Some(Source::Helm(_)))
                || (is_of_copy && self.has_another_shipper())
                || self.has_only_scaled(manager);
            return if owns_only_changes { Writer::Person } else { Writer::Manifest };
        }
        if managers::is_by_hand(manager) {
            return Writer::Person;
        }
        if managers::is_program(manager) || self.has_left_the_base(manager) {
            return Writer::Program;
        }
        Writer::Unknown
    }

    fn entries_of(&self, name: &str) -> impl Iterator<Item = &Manager<'a>> {
        self.managers.iter().filter(move |manager| manager.name == name)
    }

    /// `kubectl scale` writes under the same name as a server-side apply.
    fn has_only_scaled(&self, name: &str) -> bool {
        self.entries_of(name).all(|manager| manager.is_of_subresource)
    }

    /// A program on Helm's library, or on kubectl's, writes under a name of its own.
    fn has_left_the_base(&self, name: &str) -> bool {
        self.entries_of(name).any(|manager| {
            manager.owns_annotation(helm::NAME_ANNOTATION)
                || manager.owns_annotation(guard::LAST_APPLIED)
        })
    }

    fn has_another_shipper(&self) -> bool {
        self.managers.iter().any(|manager| {
            manager.name != CLIENT_SIDE_APPLY && manager.may_ship() && manager.owns_content()
        })
    }
}
