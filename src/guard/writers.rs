//! Who writes: an editor, whose changes are kept, or an operator, whose writes are merged.

use std::borrow::Cow;

use ::guard::{FROZEN, RELEASE, Role};
use json::Cursor;

use crate::{request::Object, selector::Writers, settings::Guard, write::Write};

/// A write by this field manager is an edit, whoever sends it.
pub const EDIT_MANAGER: &str = "operator-guard-edit";
/// A write by this field manager is an operator's, whoever sends it.
pub const UPGRADE_MANAGER: &str = "operator-guard-upgrade";

/// What a script uses to freeze an object, edit it and lift the freeze.
const FREEZE_MANAGERS: [&str; 3] = ["kubectl-edit", "kubectl-patch", "kubectl-annotate"];
const EDITING_MANAGERS: [&str; 3] = ["kubectl-edit", "kubectl-patch", "kubectl-set"];
/// They ship releases under the name of the person who runs them.
const INSTALLERS: [&str; 4] = ["helm", "kubeadm", "istio-operator", "eksctl"];

/// The writer's role, and whether it is an installer that the settings do not name.
pub fn sort(write: &Write, guard: &Guard) -> (Role, bool) {
    let sent_manager = write.field_manager();
    let names_manager =
        |it: &Writers| !it.field_managers.is_empty() && it.names_field_manager(&manager_of(write));
    let is_among = |writers: &Writers| writers.includes(write) || names_manager(writers);
    let is_installer = || INSTALLERS.contains(&&*manager_of(write));
    let freezes = |it: &Object| {
        it.metadata.annotations.get(&guard.core.managed_annotation).as_deref() == Some(FROZEN)
    };
    let edits_under_freeze = || {
        FREEZE_MANAGERS.contains(&sent_manager)
            && !guard.operators.names_field_manager(sent_manager)
            && write.old.into_iter().chain([write.object]).any(freezes)
    };
    match sent_manager {
        _ if write.is_audit() => (Role::Auditor, false),
        EDIT_MANAGER => (Role::Editor, false),
        UPGRADE_MANAGER => (Role::Operator, false),
        _ if is_among(&guard.editors) => {
            (Role::Editor, is_installer() && !names_manager(&guard.editors))
        }
        _ if edits_under_freeze() => (Role::Editor, false),
        _ if is_among(&guard.operators) => (Role::Operator, false),
        _ if is_installer() => (Role::Operator, true),
        _ => (Role::Editor, false),
    }
}

/// For a write that changes something, and whose field manager suggests the other role.
pub fn warning(write: &Write, guard: &Guard, role: Role, is_installer: bool) -> Option<String> {
    let manager = manager_of(write);
    match role {
        Role::Editor if is_installer => Some(format!(
            "took this write by {manager} for an edit, because editors lists the writer, so later upgrades cannot change these values. Run {manager} as another user, and set {RELEASE} for what its upgrades recorded."
        )),
        Role::Operator
            if EDITING_MANAGERS.contains(&&*manager)
                && !guard.operators.names_field_manager(&manager) =>
        {
            Some(format!(
                "took this {manager} for an operator's write, so the change is not kept. If it is an edit, add --field-manager={EDIT_MANAGER}, or list the writer under editors."
            ))
        }
        _ => None,
    }
}

/// A client that sends no field manager, such as kubeadm, is named after its User-Agent, and only
/// in `managedFields`.
fn manager_of<'a>(write: &Write<'a>) -> Cow<'a, str> {
    match write.field_manager() {
        "" => entry_of(write).and_then(name).or_else(|| replacer(write)).unwrap_or_default(),
        manager => manager.into(),
    }
}

/// A write that only removes fields stamps no entry. If it was not even made from the stored object,
/// it is taken for that of the installer which has written there before.
fn replacer<'a>(write: &Write<'a>) -> Option<Cow<'a, str>> {
    let old = write.old.filter(|old| !old.metadata.uid.is_empty())?;
    let mut managers = old.metadata.managers().filter_map(name);
    write.object.metadata.uid.is_empty().then(|| managers.find(|it| INSTALLERS.contains(&&**it)))?
}

fn name(entry: Cursor<'_>) -> Option<Cow<'_, str>> {
    entry.get("manager")?.as_str()
}

/// When the API server took the write, if it says so. The module has no clock.
pub fn time_of<'a>(write: &Write<'a>) -> Option<Cow<'a, str>> {
    entry_of(write)?.get("time")?.as_str()
}

/// The entry of `managedFields` that this write made or stamped.
fn entry_of<'a>(write: &Write<'a>) -> Option<Cursor<'a>> {
    let entries = |object: &Object<'a>| object.metadata.managers();
    let text = |entry: Cursor<'a>, name| entry.get(name).map(Cursor::text);
    let stamp = |entry: Cursor<'a>| ["manager", "operation", "time"].map(|name| text(entry, name));
    let is_new = |entry: &Cursor<'a>| {
        write.old.into_iter().flat_map(entries).all(|old| stamp(old) != stamp(*entry))
    };
    entries(write.object).filter(is_new).max_by_key(|&entry| text(entry, "time"))
}
