//! A probe may name a port that its container lacks. The API server accepts that, and the container
//! is then never ready, or restarts without end. So the edit that has led to it gives way.

use json::Json;
use merge::{
    Edit, marks,
    path::{Path, Step},
};

use super::repairer::Repairer;
use crate::decision::Repair;

const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];
const HANDLERS_WITH_NAMED_PORTS: [&str; 2] = ["httpGet", "tcpSocket"];

impl Repairer<'_> {
    pub(super) fn check_probes(&mut self, container: &Path) {
        for probe in PROBES.map(|probe| container.child(probe)) {
            for handler in HANDLERS_WITH_NAMED_PORTS {
                self.check_port(&probe, &probe.child(handler).child("port"));
            }
        }
    }

    fn check_port(&mut self, probe: &Path, port: &Path) -> Option<()> {
        let (name, ports) = (self.merged(port)?, probe.parent().child("ports"));
        let named = ports.child(Step::item("name", &name.as_str()?));
        // The operator of a custom resource may supply the port itself.
        let was_missing = self.stored(port) == Some(name.clone()) && self.stored(&named).is_none();
        if was_missing || self.merged(&named).is_some() {
            return None;
        }
        let hides_port = |base: &Json| *base == name || base.get("name") == Some(&name);
        match self.draft.edits.get(port).map(|edit| edit.base.value()) {
            Some(Some(_)) => self.give_way(port, &|_| true),
            Some(None) => self.give_way(probe, &|_| true),
            None => self.give_way(&ports, &|edit| edit.base.value().is_some_and(hides_port)),
        }
    }

    /// Undoes some of the edits in `part`, unless nobody knows what the operator has there.
    fn give_way(&mut self, part: &Path, is_chosen: &dyn Fn(&Edit) -> bool) -> Option<()> {
        let (rules, mut staying) = (&self.context.rules, self.draft.edits.clone());
        let undone = staying.take_where(&mut |path, edit| part.covers(path) && is_chosen(edit));
        let document = merge::undo(rules, &self.draft.document, &undone, &staying);
        let value = merge::value_at(rules, &document, part);
        if undone.is_empty() || self.is_pinned(part) || value.iter().any(marks::has_mark) {
            return None;
        }
        self.set(part, value);
        for path in undone.paths() {
            self.draft.withdraw(path);
            self.warn(Repair::Clash, path);
        }
        Some(())
    }
}
