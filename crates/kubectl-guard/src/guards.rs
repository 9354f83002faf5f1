//! `the cluster's ClusterAdmissionPolicies → the guard that covers an object`

use std::rc::Rc;

use anyhow::{Result, anyhow};
use guard::{
    ExportFault,
    inspect::{Inspection, Standing, State, Unreadable},
};
use http::StatusCode;
use json::Json;
use operator_guard::GuardEntry;
use serde_json::json;

use crate::{
    cluster::{Detail, Kind, Object, ObjectName, Query, is_refusal},
    helm::Release,
    session::Session,
    standings,
};

/// The label by which the chart's `optIn` selects objects.
pub const OPT_IN_LABEL: &str = "operator-guard/enabled";

/// The settings that leave a part of an object to its operator.
const EXCLUSIONS: [&str; 2] = ["follow", "fields"];

/// The guards that are installed on the cluster.
pub struct Guards {
    /// `None` where the policies may not be read.
    installed: Option<Vec<Installed>>,
    /// The ClusterAdmissionPolicies that are operator-guard's, with guards or without.
    pub instances: Vec<Rc<Object>>,
    /// A guard with no settings, by which to read an object that has none.
    plain: GuardEntry,
}

/// One guard in the settings of one instance.
pub struct Installed {
    pub entry: GuardEntry,
    pub policy: Rc<Object>,
    /// The same without its [`EXCLUSIONS`], if it has any.
    widened: Option<GuardEntry>,
}

/// The guard by which one object is read.
#[derive(Clone, Copy)]
pub struct Cover<'a> {
    pub entry: &'a GuardEntry,
    pub protection: Protection,
    /// The ClusterAdmissionPolicy that has the entry.
    pub policy: Option<&'a Object>,
    widened: Option<&'a GuardEntry>,
}

/// Whether a guard applies to an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Protection {
    Guarded,
    /// The guard would apply if the object had [`OPT_IN_LABEL`].
    OnceOptedIn,
    None,
    Unknown,
}

impl Guards {
    /// Warns where no guard is installed, or none may be read.
    pub fn read(session: &Session) -> Result<Self> {
        let guards = Self::read_quietly(session)?;
        match &guards.installed {
            None => session.console.warn(
                "You may not list ClusterAdmissionPolicies, so each object counts as guarded with \
                 the default settings, and no edit shows as unguarded or pending.",
            ),
            Some(installed) if installed.is_empty() => {
                session
                    .console
                    .warn("operator-guard has no guard on this cluster, so no edit is kept.");
            }
            Some(_) => {}
        }
        Ok(guards)
    }

    /// For a command that says itself what is missing.
    pub fn read_quietly(session: &Session) -> Result<Self> {
        let plain = plain_guard()?;
        let policies = match policies(session) {
            Err(error) if is_refusal(&error, StatusCode::FORBIDDEN) => {
                return Ok(Self { installed: None, instances: Vec::new(), plain });
            }
            policies => policies?,
        };
        let (mut installed, mut instances) = (Vec::new(), Vec::new());
        for policy in policies.into_iter().map(Rc::new) {
            let entries = entries_of(session, &policy);
            if is_from_chart(&policy) || !entries.is_empty() {
                instances.push(policy.clone());
            }
            for entry in entries {
                let widened = without_exclusions(&entry);
                installed.push(Installed { entry, policy: policy.clone(), widened });
            }
        }
        Ok(Self { installed: Some(installed), instances, plain })
    }

    /// `None` where the policies may not be read.
    pub fn installed(&self) -> Option<&[Installed]> {
        self.installed.as_deref()
    }

    /// Whether a guard could cover the object. None reaches RBAC, or the policy server's own namespace.
    pub fn can_guard(&self, name: &ObjectName) -> bool {
        let is_spared =
            self.installed.iter().flatten().any(|guard| guard.excludes(&name.namespace));
        !is_spared && guard_for(name).is_ok()
    }

    /// The group and name of each guarded kind.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        self.installed.iter().flatten().map(|guard| guard.entry.kind())
    }

    /// The policy is sent one version of a kind, and the paths of its record are that version's.
    pub fn in_guarded_version(&self, session: &Session, kind: Kind) -> Kind {
        let mut entries = self.installed.iter().flatten().map(|guard| &guard.entry);
        let entry = entries.find(|entry| entry.kind() == (&kind.group, &kind.name));
        let version = entry.and_then(|entry| entry.written().get_str("apiVersion"));
        version
            .and_then(|version| session.cluster.kinds.exact(&version, &kind.name))
            .unwrap_or(kind)
    }

    /// The first guard that applies, or that would once the object is opted in.
    pub fn cover(&self, object: &Object) -> Cover<'_> {
        let without_guard =
            |protection| Cover { entry: &self.plain, protection, policy: None, widened: None };
        let Some(installed) = &self.installed else { return without_guard(Protection::Unknown) };
        let mut metadata = object.json.get("metadata").cloned().unwrap_or_else(Json::empty_object);
        for protection in [Protection::Guarded, Protection::OnceOptedIn] {
            if let Some(guard) =
                installed.iter().find(|guard| guard.covers(&object.name, &metadata))
            {
                return Cover {
                    entry: &guard.entry,
                    protection,
                    policy: Some(&guard.policy),
                    widened: guard.widened.as_ref(),
                };
            }
            metadata.set_at(&["labels", OPT_IN_LABEL], Some(Json::string("true")));
        }
        without_guard(Protection::None)
    }

    /// How each edit of the object stands.
    pub fn standings(&self, object: &Object) -> Result<Vec<Standing>> {
        let cover = self.cover(object);
        let mut standings = cover.inspect(object).standings().map_err(unreadable)?;
        if !cover.may_be_guarded() {
            standings.retain(|standing| standing.state != State::Pending);
            for standing in &mut standings {
                if standings::is_shown(standing) {
                    standing.state = State::Unguarded;
                }
            }
        }
        Ok(standings)
    }
}

impl<'a> Cover<'a> {
    /// Whether a guard applies, or the user may not see that none does.
    pub fn may_be_guarded(self) -> bool {
        matches!(self.protection, Protection::Guarded | Protection::Unknown)
    }

    /// Whether the guard has `follow` or `fields`.
    pub fn has_exclusions(self) -> bool {
        self.widened.is_some()
    }

    /// Reads the object as the policy does.
    pub fn inspect(self, object: &'a Object) -> Inspection<'a> {
        let kind = object.kind();
        Inspection {
            guard: self.entry.core(),
            group: &kind.group,
            kind: &kind.name,
            object: &object.json,
        }
    }

    /// Reads also the parts that the guard leaves to the operator.
    pub fn inspect_all(self, object: &'a Object) -> Inspection<'a> {
        Inspection { guard: self.widened.unwrap_or(self.entry).core(), ..self.inspect(object) }
    }
}

impl Installed {
    /// Whether it applies to the object, if no earlier guard does.
    pub fn covers(&self, name: &ObjectName, metadata: &Json) -> bool {
        self.entry.covers(&name.kind.group, &name.kind.name, metadata)
            && !self.spares(&name.namespace)
    }

    /// The namespaces that the chart keeps from the policy, whatever its settings say.
    fn spares(&self, namespace: &str) -> bool {
        let is_by_glob = !(self.entry.has_exact_name() || self.entry.lists_namespace(namespace));
        self.excludes(namespace)
            || (namespace == "kube-system" && is_by_glob && is_from_chart(&self.policy))
    }

    fn excludes(&self, namespace: &str) -> bool {
        let expressions = self.policy.json.at(&["spec", "namespaceSelector", "matchExpressions"]);
        expressions.and_then(Json::items).unwrap_or_default().iter().any(|expression| {
            expression.get_str("key").as_deref() == Some("kubernetes.io/metadata.name")
                && expression.get_str("operator").as_deref() == Some("NotIn")
                && expression.get_items("values").contains(&Json::string(namespace))
        })
    }
}

fn plain_guard() -> Result<GuardEntry> {
    GuardEntry::read(&Json::from_valid(r#"{"name":"*"}"#)).map_err(anyhow::Error::msg)
}

fn without_exclusions(entry: &GuardEntry) -> Option<GuardEntry> {
    let mut written = entry.written().clone();
    EXCLUSIONS.iter().find(|setting| written.get(setting).is_some())?;
    for setting in EXCLUSIONS {
        written.set_at(&[setting], None);
    }
    GuardEntry::read(&written).ok()
}

fn policies(session: &Session) -> Result<Vec<Object>> {
    let cluster = &session.cluster;
    let Some(kind) = &cluster.kinds.preferred("policies.kubewarden.io", "ClusterAdmissionPolicy")
    else {
        return Ok(Vec::new());
    };
    cluster.list_all(Query { kind, namespace: None, labels: "", detail: Detail::Whole })
}

fn is_from_chart(policy: &Object) -> bool {
    policy.label("app.kubernetes.io/name").as_deref() == Some("operator-guard")
}

/// A module's address can be anything, so a policy is known by its settings.
fn entries_of(session: &Session, policy: &Object) -> Vec<GuardEntry> {
    let spec = |field| policy.json.at(&["spec", field]);
    let entries = spec("settings").filter(|_| spec("mutating").is_some_and(Json::is_true));
    let entries = match entries.map(GuardEntry::all_of) {
        Some(Ok(entries)) => entries,
        Some(Err(mistake)) if is_from_chart(policy) => {
            let error =
                anyhow!("its settings may be those of a newer release than this plugin: {mistake}");
            session.console.leave_out(&policy.name, error);
            Vec::new()
        }
        _ => Vec::new(),
    };
    if !entries.is_empty() && policy.text_at(&["spec", "mode"]).as_deref() == Some("monitor") {
        session
            .console
            .warn(&format!("{} is in monitor mode, so it keeps no edit.", policy.name.name));
        return Vec::new();
    }
    entries
}

/// The `guards` among the values that somebody gave to the policy's chart, with their names.
pub fn named_guards(release: &Release) -> impl Iterator<Item = (String, Json)> {
    let named = release.current.values.get("guards").and_then(serde_json::Value::as_object);
    let guards = named.into_iter().flatten().filter(|(_, guard)| guard.is_object());
    guards.map(|(name, guard)| (name.clone(), Json::from_valid(guard.to_string())))
}

/// The smallest guard for one object. An error says why its kind cannot be guarded.
pub fn guard_for(name: &ObjectName) -> Result<GuardEntry> {
    let mut guard = Json::empty_object();
    let mut set = |field, value: serde_json::Value| {
        guard.set_at(&[field], Some(Json::from_valid(value.to_string())))
    };
    if !name.kind.is("", "ConfigMap") {
        set("apiVersion", json!(name.kind.api_version()));
        set("kind", json!(name.kind.name));
    }
    set("name", json!(name.name));
    if name.kind.is_namespaced {
        set("namespaces", json!([name.namespace]));
    }
    GuardEntry::read(&guard).map_err(anyhow::Error::msg)
}

/// Why edits cannot be saved, in words.
pub fn unsaved(fault: ExportFault) -> anyhow::Error {
    match fault {
        ExportFault::Secret => anyhow!("a Secret's values are never saved"),
        ExportFault::Unreadable => unreadable(Unreadable::Record),
        ExportFault::TooLarge(bytes) => {
            anyhow!(
                "its saved edits would have {bytes} bytes, and no more than 256 KiB can be imported"
            )
        }
    }
}

/// Why an object cannot be inspected, in words.
pub fn unreadable(cause: Unreadable) -> anyhow::Error {
    anyhow!(match cause {
        Unreadable::Record => {
            "its record is damaged, or of a newer release than this plugin; `release '*'` drops a damaged one"
        }
        Unreadable::Data => "its data is not a map of strings",
        Unreadable::SavedEdits => "the saved edits cannot be read",
    })
}
