//! Who writes: an editor, whose changes are kept, or an operator, whose writes are merged.

use std::borrow::Cow;

use json::{Cursor, Json};

use crate::{
    ownership::Entry,
    write::{Guard, RECORD, annotation, last_applied, metadata},
};

/// A write by this field manager is an edit, whoever sends it.
pub const EDIT_MANAGER: &str = "operator-guard-edit";
/// A write by this field manager is an operator's, whoever sends it.
pub const UPGRADE_MANAGER: &str = "operator-guard-upgrade";

/// The name under which kubectl's `apply`, `create` and `replace` count as one tool.
pub const KUBECTL: &str = "kubectl";
const KUBECTL_MANIFESTS: [&str; 4] =
    ["kubectl-client-side-apply", "kubectl-create", "kubectl-replace", "kubectl-last-applied"];

/// `scale` and `rollout undo` send no field manager, and so are named after their program.
const COMMAND_LINES: [&str; 9] = [
    KUBECTL,
    "oc",
    "kubectl-edit",
    "kubectl-patch",
    "kubectl-set",
    "kubectl-label",
    "kubectl-annotate",
    "kubectl-scale",
    "kubectl-rollout",
];

/// A browser that names no field manager, such as OpenShift's console, is `Mozilla`.
///
/// Lens is left out on purpose. It writes as `node-fetch`, and so does every operator on version 1 of
/// Kubernetes' JavaScript client, whose upgrades would be kept as edits. A person in Lens is an editor
/// by the last rule.
const CONSOLES: [&str; 6] =
    ["k9s", "headlamp", "Headlamp", "dashboard", "Mozilla", "argocd-server"];

const INSTALLERS: [&str; 13] = [
    "helm",
    "kubeadm",
    "istio-operator",
    "eksctl",
    "Terraform",
    "HashiCorp",
    "argocd-controller",
    "argocd-application-controller",
    "kustomize-controller",
    "helm-controller",
    "kapp",
    "talos",
    "vcluster",
];

/// These put their version, or a random suffix, after the name.
const INSTALLER_PREFIXES: [&str; 3] =
    ["terraform-provider-", "pulumi-kubernetes", "pulumi-resource-"];

/// What the policy makes of a writer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Its changes are kept.
    Editor,
    /// Its writes are merged.
    Operator,
    /// It asks whether a stored object is in order, and writes nothing.
    Auditor,
}

/// The rule that has given a writer its role. The first that fits decides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// It sends one of the policy's own field managers.
    OwnManager,
    /// The guard's `editors` or `operators` names it.
    Named,
    /// It uses a tool that people edit with.
    HandTool,
    /// It is a service account, or an add-on manager.
    DefaultUser,
    /// It uses a tool that ships releases.
    Installer,
    /// It uses the tool that shipped the object.
    Shipper,
    /// No other rule fits.
    Anyone,
}

/// What a request and the guard's settings say of a writer.
pub struct Client<'a, 'b> {
    /// The user's name.
    pub user: &'a str,
    /// The field manager that the request names, if any.
    pub field_manager: &'a str,
    /// The role that the settings give to this user under a field manager.
    pub named: &'b dyn Fn(&str) -> Option<Role>,
    /// Whether it is one of the users who are operators by default.
    pub is_default_operator: bool,
    /// Whether its token is bound to a Pod.
    pub is_in_pod: &'b dyn Fn() -> bool,
}

/// The sender of one write.
#[derive(Clone)]
pub struct Writer<'a> {
    /// Its role.
    pub role: Role,
    /// Why it has that.
    pub rule: Rule,
    /// The user's name.
    pub user: &'a str,
    /// Its name in `managedFields`, as far as that can be told.
    pub manager: Cow<'a, str>,
    /// Whether the request itself names that manager.
    pub names_manager: bool,
    /// Whether it is a script in a Pod that uses a tool for people, as a Helm hook does.
    pub is_script: bool,
    /// When an editor wrote, if the API server says so. The module has no clock.
    pub time: Option<Cow<'a, str>>,
}

impl<'a> Writer<'a> {
    /// Kubewarden's audit scanner, or the plugin.
    pub fn auditor() -> Self {
        let (role, rule, manager) = (Role::Auditor, Rule::Anyone, "".into());
        Self { role, rule, user: "", manager, names_manager: false, is_script: false, time: None }
    }

    /// Sorts the writer of `sent` over `stored`.
    pub fn sort(
        client: &Client<'a, '_>,
        guard: &Guard,
        stored: Option<&'a Json>,
        sent: &'a Json,
    ) -> Self {
        let names_manager = !client.field_manager.is_empty();
        let manager = match names_manager {
            true => client.field_manager.into(),
            false => unnamed_manager(stored, sent).unwrap_or_default(),
        };
        // kubectl names itself only in a server-side apply.
        let is_by_hand = is_hand_tool(&manager) && !(names_manager && manager == KUBECTL);
        let is_frozen = || stored.into_iter().chain([sent]).any(|object| guard.freezes(object));
        let is_script = is_by_hand
            && (client.is_in_pod)()
            && COMMAND_LINES.contains(&&*manager)
            && !is_frozen();

        let (role, rule) = if manager == EDIT_MANAGER {
            (Role::Editor, Rule::OwnManager)
        } else if manager == UPGRADE_MANAGER {
            (Role::Operator, Rule::OwnManager)
        } else if let Some(role) = (client.named)(&manager) {
            (role, Rule::Named)
        } else if is_by_hand && !is_script {
            (Role::Editor, Rule::HandTool)
        } else if client.is_default_operator {
            (Role::Operator, Rule::DefaultUser)
        } else if is_installer(&manager) {
            (Role::Operator, Rule::Installer)
        } else if !is_by_hand && stored.is_some_and(|stored| ships_again(&manager, stored, sent)) {
            (Role::Operator, Rule::Shipper)
        } else {
            (Role::Editor, Rule::Anyone)
        };
        let time = match role {
            Role::Editor => {
                stamped_entry(stored, sent).and_then(|entry| entry.get("time")?.as_str())
            }
            _ => None,
        };
        Self { role, rule, user: client.user, manager, names_manager, is_script, time }
    }

    /// Whether what it ships is written down somewhere that a person can change, such as in Git.
    pub fn ships_manifests(&self) -> bool {
        is_installer(&self.manager)
            || tool_of(&self.manager) == KUBECTL
            || self.manager == UPGRADE_MANAGER
    }

    /// Whether this may be `kubectl rollout undo`, which leaves no other trace.
    pub(crate) fn may_roll_back(&self) -> bool {
        !self.names_manager && matches!(&*self.manager, KUBECTL | "oc")
    }
}

/// Whether people edit with this field manager. `kubectl` is one only outside a server-side apply.
pub fn is_hand_tool(manager: &str) -> bool {
    COMMAND_LINES.contains(&manager) || CONSOLES.contains(&manager) || manager == EDIT_MANAGER
}

/// Whether this field manager ships releases, under the name of whoever runs it.
pub fn is_installer(manager: &str) -> bool {
    INSTALLERS.contains(&manager) || INSTALLER_PREFIXES.iter().any(|name| manager.starts_with(name))
}

/// The one name of all field managers of a tool.
pub(crate) fn tool_of(manager: &str) -> &str {
    if KUBECTL_MANIFESTS.contains(&manager) {
        return KUBECTL;
    }
    INSTALLER_PREFIXES.into_iter().find(|name| manager.starts_with(name)).unwrap_or(manager)
}

/// The tool that shipped `object`: the one that its record names, or else the one that owns most of it.
pub(crate) fn shipper_of(object: &Json) -> Option<String> {
    let record = annotation(object, RECORD).and_then(|record| Json::parse(&record.as_str()?).ok());
    match record.as_ref().and_then(|record| record.get_str("shipper")) {
        Some(shipper) => Some(shipper.into_owned()),
        None => largest_owner(object),
    }
}

/// The tool that owns most of `object`.
pub(crate) fn largest_owner(object: &Json) -> Option<String> {
    let mut shares = json::Map::<String, usize>::default();
    for entry in Entry::all_of(object).iter().filter(|entry| entry.may_ship()) {
        *shares.entry(tool_of(&entry.manager).to_owned()).or_default() +=
            entry.fields.content_size();
    }
    // A ServiceAccount or a Namespace is all metadata. It is kubectl's if no other tool has written to
    // it, unless that write was an edit, which leaves a record.
    if shares.len() == 1 && shares.contains_key(KUBECTL) && annotation(object, RECORD).is_none() {
        return Some(KUBECTL.to_owned());
    }
    // An operator that has taken over what a person created owns as much as she still does.
    let largest = shares.into_iter().max_by_key(|(tool, share)| (*share, tool != KUBECTL));
    largest.filter(|(_, share)| *share > 0).map(|(tool, _)| tool)
}

fn ships_again(manager: &str, stored: &Json, sent: &Json) -> bool {
    let tool = tool_of(manager);
    shipper_of(stored).is_some_and(|shipper| shipper == tool)
        && !(tool == KUBECTL && is_made_from_stored(manager, sent))
}

/// Whether kubectl's manifest came from `kubectl get`. A patch shows that only in what it keeps of it.
pub(crate) fn is_made_from_stored(manager: &str, sent: &Json) -> bool {
    let has_traces = |manifest: &Json| {
        metadata(manifest, "uid").is_some() || annotation(manifest, RECORD).is_some()
    };
    match manager {
        "kubectl-replace" => has_traces(sent),
        KUBECTL => Entry::all_of(sent).iter().any(|entry| {
            entry.manager == KUBECTL && entry.is_applier && entry.fields.has_annotation(RECORD)
        }),
        _ => last_applied(sent).is_some_and(|manifest| has_traces(&manifest)),
    }
}

/// A client that sends no field manager, such as kubeadm, is named after its User-Agent, and only
/// in `managedFields`.
fn unnamed_manager<'a>(stored: Option<&'a Json>, sent: &'a Json) -> Option<Cow<'a, str>> {
    let name = |entry: Cursor<'a>| entry.get("manager")?.as_str();
    if let Some(entry) = stamped_entry(stored, sent) {
        return name(entry);
    }
    // A write that only removes fields stamps no entry. If it was not even made from the stored
    // object, it is taken for that of the installer which has written there before.
    let stored = stored
        .filter(|stored| metadata(stored, "uid").is_some() && metadata(sent, "uid").is_none())?;
    entries(stored).filter_map(name).find(|manager| is_installer(manager))
}

/// The entry of `managedFields` that this write made or stamped.
fn stamped_entry<'a>(stored: Option<&'a Json>, sent: &'a Json) -> Option<Cursor<'a>> {
    let text = |entry: Cursor<'a>, name| entry.get(name).map(Cursor::text);
    let stamp = |entry: Cursor<'a>| ["manager", "operation", "time"].map(|name| text(entry, name));
    let is_new = |entry: &Cursor<'a>| {
        stored.into_iter().flat_map(entries).all(|old| stamp(old) != stamp(*entry))
    };
    entries(sent).filter(is_new).max_by_key(|&entry| text(entry, "time"))
}

fn entries(object: &Json) -> impl Iterator<Item = Cursor<'_>> {
    metadata(object, "managedFields").into_iter().flat_map(Cursor::members)
}
