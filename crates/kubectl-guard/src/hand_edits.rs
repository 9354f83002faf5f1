//! Telling people from programs by their field managers, to find the edits that the policy never saw.

use anyhow::Result;
use guard::inspect::{HandEdits, Writer};
use merge::glob::Glob;
use operator_guard::EDIT_MANAGER;

use crate::{
    bases::{Base, Source},
    cli::Editors,
    cluster::Object,
    guards::{Cover, unreadable},
};

/// They send a whole manifest. `kubectl` alone is a server-side apply, or a scale.
const MANIFEST_MANAGERS: [&str; 6] = [
    "kubectl",
    "kubectl-client-side-apply",
    "kubectl-create",
    "kubectl-expose",
    "kubectl-last-applied",
    "kubectl-run",
];

/// A web console is named after the browser's User-Agent, and Lens after its HTTP library.
const PEOPLES_MANAGERS: [Glob; 8] = [
    Glob::fixed("kubectl-*"),
    Glob::fixed(EDIT_MANAGER),
    Glob::fixed("oc"),
    Glob::fixed("k9s"),
    Glob::fixed("dashboard"),
    Glob::fixed("headlamp"),
    Glob::fixed("Mozilla"),
    Glob::fixed("node-fetch"),
];

pub struct Finder<'a> {
    pub cover: Cover<'a>,
    pub editors: &'a Editors,
}

impl Finder<'_> {
    /// Whether a person's tool wrote some field last. This needs only the metadata.
    pub fn sees_a_person_in(&self, object: &Object) -> bool {
        let mut managers =
            object.metadata_items("managedFields").iter().filter_map(|it| it.get_str("manager"));
        managers.any(|manager| self.writer(&manager) == Writer::Person)
    }

    /// Those that nothing protects: the record lacks them, or no guard would read it.
    pub fn find(&self, object: &Object, base: Option<&Base>) -> Result<HandEdits> {
        let inspection = self.cover.inspect(object);
        let edits = match base {
            Some(base) => inspection.hand_edits(&base.for_comparing(object), &|manager| {
                match (self.writer(manager), &base.source) {
                    // Helm made the object and owns its defaults, so all that kubectl owns is a change.
                    (Writer::Manifest, Source::Helm(_)) => Writer::Person,
                    (writer, _) => writer,
                }
            }),
            None => (inspection.written_by_hand(&|manager| self.writer(manager)))
                .map(|found| HandEdits { found, saved: None, changed_by_programs: Vec::new() }),
        };
        let mut edits = edits.map_err(unreadable)?;
        edits.found.retain(|edit| !(edit.is_recorded && self.cover.may_be_guarded()));
        Ok(edits)
    }

    fn writer(&self, manager: &str) -> Writer {
        let is_named = self.editors.managers.iter().any(|it| it == manager);
        match manager {
            _ if is_named || self.cover.entry.names_editor(manager) => Writer::Person,
            _ if MANIFEST_MANAGERS.contains(&manager) => Writer::Manifest,
            _ if merge::glob::any_matches(&PEOPLES_MANAGERS, manager) => Writer::Person,
            _ => Writer::Program,
        }
    }
}
