//! `the cluster's ClusterAdmissionPolicies → the guard that covers an object`

use std::rc::Rc;

use anyhow::{Result, anyhow};
use guard::inspect::{Inspection, Standing, State, Unreadable};
use http::StatusCode;
use json::Json;
use operator_guard::GuardEntry;
use serde_json::json;

use crate::{
    cluster::{Detail, Kind, Object, ObjectName, Query, is_refusal},
    session::Session,
};

/// The label by which the chart's `optIn` selects objects.
pub const OPT_IN_LABEL: &str = "operator-guard/enabled";

pub struct Guards {
    /// `None` where the policies may not be read.
    installed: Option<Vec<Installed>>,
    /// A guard with no settings, by which to read an object that has none.
    plain: GuardEntry,
}

struct Installed {
    entry: GuardEntry,
    policy: Rc<Object>,
}

/// The guard by which one object is read.
#[derive(Clone, Copy)]
pub struct Cover<'a> {
    pub entry: &'a GuardEntry,
    pub protection: Protection,
    /// The ClusterAdmissionPolicy that has the entry.
    pub policy: Option<&'a Object>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Protection {
    Guarded,
    /// The guard would apply if the object had [`OPT_IN_LABEL`].
    OnceOptedIn,
    None,
    Unknown,
}

impl Guards {
    pub fn read(session: &Session) -> Result<Self> {
        let installed = match policies(session) {
            Err(error) if is_refusal(&error, StatusCode::FORBIDDEN) => {
                session.console.warn(
                    "You may not list ClusterAdmissionPolicies, so each object counts as guarded with \
                     the default settings, and no edit shows as unguarded or pending.",
                );
                None
            }
            policies => {
                Some(Vec::from_iter(policies?.into_iter().flat_map(|it| entries_of(session, it))))
            }
        };
        if installed.as_ref().is_some_and(Vec::is_empty) {
            session
                .console
                .warn("operator-guard has no guard on this cluster, so no edit is kept.");
        }
        let plain = GuardEntry::read(&Json::from_valid(r#"{"name":"*"}"#));
        Ok(Self { installed, plain: plain.map_err(anyhow::Error::msg)? })
    }

    /// The group and name of each guarded kind.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        self.installed.iter().flatten().map(|it| it.entry.kind())
    }

    /// The policy is sent one version of a kind, and the paths of its record are that version's.
    pub fn in_guarded_version(&self, session: &Session, kind: Kind) -> Kind {
        let mut entries = self.installed.iter().flatten().map(|it| &it.entry);
        let entry = entries.find(|it| it.kind() == (&kind.group, &kind.name));
        let version = entry.and_then(|it| it.written().get_str("apiVersion"));
        version.and_then(|it| session.cluster.kinds.exact(&it, &kind.name)).unwrap_or(kind)
    }

    pub fn cover(&self, object: &Object) -> Cover<'_> {
        let without_guard = |protection| Cover { entry: &self.plain, protection, policy: None };
        let Some(installed) = &self.installed else { return without_guard(Protection::Unknown) };
        let mut metadata = object.json.get("metadata").cloned().unwrap_or_else(Json::empty_object);
        for protection in [Protection::Guarded, Protection::OnceOptedIn] {
            if let Some(it) = installed.iter().find(|it| it.covers(&object.name, &metadata)) {
                return Cover { entry: &it.entry, protection, policy: Some(&it.policy) };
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
            standings.retain(|it| it.state != State::Pending);
            let shown = standings.iter_mut().filter(|it| it.state != State::Lost);
            shown.for_each(|it| it.state = State::Unguarded);
        }
        Ok(standings)
    }
}

impl<'a> Cover<'a> {
    pub fn may_be_guarded(self) -> bool {
        matches!(self.protection, Protection::Guarded | Protection::Unknown)
    }

    pub fn inspect(self, object: &'a Object) -> Inspection<'a> {
        let kind = object.kind();
        Inspection {
            guard: self.entry.core(),
            group: &kind.group,
            kind: &kind.name,
            object: &object.json,
        }
    }
}

impl Installed {
    fn covers(&self, name: &ObjectName, metadata: &Json) -> bool {
        self.entry.covers(&name.kind.group, &name.kind.name, metadata)
            && !self.spares(&name.namespace)
    }

    /// The namespaces that the chart keeps from the policy, whatever its settings say.
    fn spares(&self, namespace: &str) -> bool {
        let expressions = self.policy.json.at(&["spec", "namespaceSelector", "matchExpressions"]);
        let excludes = |it: &Json| {
            it.get_str("key").as_deref() == Some("kubernetes.io/metadata.name")
                && it.get_str("operator").as_deref() == Some("NotIn")
                && it.get_items("values").contains(&Json::string(namespace))
        };
        let is_by_glob = !(self.entry.has_exact_name() || self.entry.lists_namespace(namespace));
        expressions.and_then(Json::items).unwrap_or_default().iter().any(excludes)
            || (namespace == "kube-system" && is_by_glob && is_from_chart(&self.policy))
    }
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
fn entries_of(session: &Session, policy: Object) -> Vec<Installed> {
    let spec = |field| policy.json.at(&["spec", field]);
    let entries = spec("settings").filter(|_| spec("mutating").is_some_and(Json::is_true));
    let entries = match entries.map(GuardEntry::all_of) {
        Some(Ok(entries)) => entries,
        Some(Err(mistake)) if is_from_chart(&policy) => {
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
    let policy = Rc::new(policy);
    entries.into_iter().map(|entry| Installed { entry, policy: policy.clone() }).collect()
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

pub fn unreadable(cause: Unreadable) -> anyhow::Error {
    anyhow!(match cause {
        Unreadable::Record => {
            "its record is damaged, or of a newer release than this plugin; `release '*'` drops a damaged one"
        }
        Unreadable::Data => "its data is not a map of strings",
        Unreadable::SavedEdits => "the saved edits cannot be read",
    })
}
