//! `prerequisites[]`: what must be in place for the objects that an entry matches.

use json::Cursor;

use super::{
    Action, ActionName,
    form::{AnyGlob, Boolean, Name, Prose, form, section},
    names::{self, Kind, KindGlob, NameGlob, RbacGroup, RbacWord},
    reader::{self, Error, Result},
};
use crate::{
    glob::{Glob, Globs},
    selector::Selector,
};

#[derive(Debug)]
pub struct Prerequisite {
    pub selector: Selector,
    /// Without `match.kinds`, an entry is about the workloads that no controller owns.
    pub names_kinds: bool,
    pub references: Vec<ReferenceKind>,
    /// Referenced names that something else creates later.
    pub ignore: Globs,
    pub resources: Vec<Resource>,
    pub permissions: Vec<Permission>,
    pub hint: Option<String>,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReferenceKind {
    ServiceAccount,
    ConfigMap,
    Secret,
    Claim,
    PriorityClass,
    StorageClass,
    Service,
    ConfigMapKey,
    SecretKey,
}

#[derive(Debug)]
pub struct Resource {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub namespace: Option<String>,
    pub condition: Option<String>,
}

#[derive(Debug)]
pub struct Permission {
    pub group: String,
    /// `pods`, or `pods/log` for a subresource.
    pub resource: String,
    pub verbs: Vec<String>,
    pub cluster_wide: bool,
}

const REFERENCE_KINDS: [(&str, ReferenceKind); 9] = [
    ("serviceAccounts", ReferenceKind::ServiceAccount),
    ("configMaps", ReferenceKind::ConfigMap),
    ("secrets", ReferenceKind::Secret),
    ("persistentVolumeClaims", ReferenceKind::Claim),
    ("priorityClasses", ReferenceKind::PriorityClass),
    ("storageClasses", ReferenceKind::StorageClass),
    ("services", ReferenceKind::Service),
    ("configMapKeys", ReferenceKind::ConfigMapKey),
    ("secretKeys", ReferenceKind::SecretKey),
];

section! {
    /// The keys of an entry.
    struct PrerequisiteKeys {
        /// Which objects to check.
        "match" => optional selector: Match,
        /// What Pods, claims and Ingresses name of these kinds must exist.
        "references" => list references: ReferenceName,
        /// Globs of referenced names that something else creates later.
        "ignore" => list ignore: AnyGlob,
        /// Objects that must exist.
        "resources" => list resources: ResourceEntry,
        /// What the Pods' service account must be allowed.
        "permissions" => list permissions: PermissionEntry,
        /// Added to the findings.
        "hint" => optional hint: Prose,
        /// What a finding does. The default is warn.
        "action" => optional action: ActionName,
    }
}

section! {
    /// The keys of `match`.
    struct MatchKeys {
        /// Globs of kinds. The default is the workloads and Pods that no controller owns.
        "kinds" => filled_list kinds: KindGlob,
        /// Globs of namespaces. The default is all of them.
        "namespaces" => filled_list namespaces: NameGlob,
        /// Globs of names. The default is all of them.
        "names" => filled_list names: AnyGlob,
    }
}

section! {
    /// The keys of an item of `resources`.
    struct ResourceKeys {
        /// As in the object's manifest.
        "apiVersion" => required api_version: ExactName,
        /// As in the object's manifest.
        "kind" => required kind: Kind,
        /// The object's name.
        "name" => required name: ExactName,
        /// The default is the request's.
        "namespace" => optional namespace: ExactName,
        /// A condition that must be True.
        "condition" => optional condition: Name,
    }
}

section! {
    /// The keys of an item of `permissions`.
    struct PermissionKeys {
        /// Empty for the core group, which is the default.
        "group" => optional group: RbacGroup,
        /// As in a Role, such as pods or pods/log.
        "resource" => required resource: RbacWord,
        /// Required. Each is checked.
        "verbs" => filled_list verbs: RbacWord,
        /// Across the cluster, and not only in the workload's namespace.
        "clusterWide" => optional cluster_wide: Boolean,
    }
}

form! {
    /// An item of `prerequisites`.
    pub PrerequisiteEntry -> Prerequisite {
        read: Prerequisite::read,
        schema: with(PrerequisiteKeys::schema(), [json!({
            "anyOf": [has("references", filled()), has("resources", filled()), has("permissions", filled())],
            "mustBe": "an entry that checks something; add references, resources or permissions",
        })]),
    }

    /// `match`.
    Match -> Selector {
        read: selector,
        schema: MatchKeys::schema(),
    }

    /// An item of `references`.
    ReferenceName -> ReferenceKind {
        read: |value| reader::choice(value, &REFERENCE_KINDS),
        schema: one_of(&REFERENCE_KINDS),
    }

    /// An item of `resources`.
    ResourceEntry -> Resource {
        read: Resource::read,
        schema: with(ResourceKeys::schema(), [names::spelling_schema()]),
    }

    /// A name that is looked up, and so cannot be a glob.
    ExactName -> String {
        read: exact,
        schema: with(Name::schema(), [unlike(r"\*", "one exact name, without a *")]),
    }

    /// An item of `permissions`.
    PermissionEntry -> Permission {
        read: Permission::read,
        schema: with(PermissionKeys::schema(), [has("verbs", filled())]),
    }
}

impl Prerequisite {
    fn read(value: Cursor) -> Result<Self> {
        let keys = PrerequisiteKeys::open(value)?;
        let entry = Self {
            selector: keys.selector()?.unwrap_or_default(),
            names_kinds: (value.get("match").and_then(|given| given.get("kinds")))
                .is_some_and(|kinds| !kinds.is_null()),
            references: keys.references()?,
            ignore: keys.ignore()?.into(),
            resources: keys.resources()?,
            permissions: keys.permissions()?,
            hint: keys.hint()?.flatten(),
            action: keys.action()?.unwrap_or(Action::Warn),
        };
        if entry.references.is_empty() && entry.resources.is_empty() && entry.permissions.is_empty()
        {
            return Err(Error::new(
                "this entry checks nothing; add references, resources or permissions, \
                 such as {\"references\": [\"serviceAccounts\"]}",
            ));
        }
        Ok(entry)
    }
}

fn selector(value: Cursor) -> Result<Selector> {
    let keys = MatchKeys::open(value)?;
    let or_all = |globs: Option<Vec<Glob>>| globs.map_or(Globs::ALL, Globs::from);
    Ok(Selector {
        kinds: or_all(keys.kinds()?),
        namespaces: or_all(keys.namespaces()?),
        names: or_all(keys.names()?),
        ..Selector::default()
    })
}

impl Resource {
    fn read(value: Cursor) -> Result<Self> {
        let keys = ResourceKeys::open(value)?;
        let resource = Self {
            api_version: keys.api_version()?,
            kind: keys.kind()?,
            name: keys.name()?,
            namespace: keys.namespace()?,
            condition: keys.condition()?,
        };
        let (group, _) = resource.api_version.split_once('/').unwrap_or_default();
        names::check_spelling(group, &resource.kind)?;
        Ok(resource)
    }
}

fn exact(value: Cursor) -> Result<String> {
    match reader::name(value)? {
        name if name.contains('*') => Err(Error::new("cannot be a glob; name one object exactly")),
        name => Ok(name),
    }
}

impl Permission {
    fn read(value: Cursor) -> Result<Self> {
        let keys = PermissionKeys::open(value)?;
        let no_verbs = || Error::new("is required; add it, such as [get, list]").under("verbs");
        Ok(Self {
            group: keys.group()?.unwrap_or_default(),
            resource: keys.resource()?,
            verbs: keys.verbs()?.ok_or_else(no_verbs)?,
            cluster_wide: keys.cluster_wide()?.unwrap_or(false),
        })
    }
}
