//! `configMaps[]` and `objects[]`: what is guarded, from whom, and what is followed or pinned.

use std::borrow::Cow;

use json::{Cursor, Json};
use merge::{Pin, Policy, formats::Format, path::Pattern};

use super::{
    form::{AnyGlob, Form, List, form, section},
    names::{self, AnnotationKey, Kind, LabelKey, LabelValue, NameGlob},
    paths::{ConfigMapPins, GuardedField, ListKeys, ObjectPins, PathPattern},
    reader::{self, Error, Result},
};
use crate::{
    glob::{Glob, Globs},
    request::Pairs,
    selector::{Selector, Writers},
    wording::quoted,
};

/// Service accounts, and the add-on managers of distributions that use none.
const DEFAULT_OPERATORS: &[Glob] = &[
    Glob::fixed("system:serviceaccount:*"),
    Glob::fixed("system:kube-controller-manager"),
    Glob::fixed("system:addon-manager"),
    Glob::fixed("system:k3s-*"),
    Glob::fixed("system:rke2-*"),
    Glob::fixed("eks:addon-manager"),
    Glob::fixed("aksService"),
];

section! {
    /// The keys that every guard has.
    struct GuardKeys {
        /// A glob of the object's name. It is required without matchLabels.
        "name" => optional name: NameGlob,
        /// Globs of namespaces. The default is all of them.
        "namespaces" => filled_list namespaces: NameGlob,
        /// Labels that the stored or the sent object must have.
        "matchLabels" => optional match_labels: MatchLabels,
        /// Whose writes are merged. users defaults to service accounts and add-on managers.
        "operators" => optional operators: Operators,
        /// Whose writes are recorded, even if they match operators.
        "editors" => optional editors: Editors,
        /// The annotation that freezes the object while it is "false". The default is
        /// opendatahub.io/managed.
        "managedAnnotation" => optional managed_annotation: ManagedAnnotation,
        /// Paths, with globs, that always take the operator's value.
        "follow" => list follow: PathPattern,
        /// Paths, with globs, where an edit is kept until the operator's own value changes.
        "untilUpgrade" => list until_upgrade: PathPattern,
        /// For the lists at these paths, the field or fields that tell their items apart.
        "listKeys" => optional list_keys: ListKeys,
        /// Saved edits, as JSON in a string, for each object that an operator creates.
        "restore" => optional restore: SavedEdits,
    }
}

section! {
    /// The keys of an item of `configMaps`.
    struct ConfigMapKeys: GuardKeys {
        /// Values by path that hold on every write.
        "pins" => optional pins: ConfigMapPins,
        /// The formats of the keys that match these globs, where the recognised one will not do.
        /// The longest glob wins.
        "formats" => optional formats: FormatsOfKeys,
    }
}

section! {
    /// The keys of an item of `objects`.
    struct ObjectKeys: GuardKeys {
        /// As in a manifest. Every version of the kind is guarded.
        "apiVersion" => required group: ApiVersion,
        /// As in a manifest.
        "kind" => required kind: Kind,
        /// Paths, with globs, of the only fields where edits are kept.
        "fields" => filled_list fields: GuardedField,
        /// Values by path, from the object's root, that hold on every write.
        "pins" => optional pins: ObjectPins,
        /// The formats of the strings at or below these paths, with globs, where the recognised
        /// one will not do. The longest path wins.
        "formats" => optional formats: FormatsOfFields,
    }
}

section! {
    /// The keys of `operators` and of `editors`.
    struct WriterKeys {
        /// Globs of users.
        "users" => optional users: List<AnyGlob>,
        /// Globs of groups.
        "groups" => list groups: AnyGlob,
        /// Globs of field managers.
        "fieldManagers" => list field_managers: AnyGlob,
    }
}

form! {
    /// An item of `configMaps`.
    pub ConfigMapGuard -> Guard {
        read: Guard::read_config_map,
        schema: guard_schema(named("ConfigMapKeys", with(ConfigMapKeys::schema(), [restore_schema()]))),
    }

    /// An item of `objects`.
    pub ObjectGuard -> Guard {
        read: Guard::read_object,
        schema: guard_schema(named("ObjectKeys", object_schema())),
    }

    /// `operators`.
    Operators -> (Writers, Globs) {
        read: operators,
        schema: WriterKeys::schema(),
    }

    /// `editors`.
    Editors -> Writers {
        read: |value| writers(&WriterKeys::open(value)?),
        schema: Operators::schema(),
    }

    /// `matchLabels`.
    MatchLabels -> Vec<(String, String)> {
        read: match_labels,
        schema: map_of(LabelKey::schema(), LabelValue::schema()),
    }

    /// `restore`.
    SavedEdits -> Json {
        read: saved_edits,
        schema: json!({"type": "string", "mustBe": SAVED_EDITS_FORM}),
    }

    /// `managedAnnotation`.
    ManagedAnnotation -> String {
        read: managed_annotation,
        schema: with(AnnotationKey::schema(), [unlike(
            &format!("^{}", ::guard::PREFIX),
            "an annotation of the operator, since those under operator-guard/ belong to the policy",
        )]),
    }

    /// `formats` of a ConfigMap.
    FormatsOfKeys -> Vec<(Pattern, Format)> {
        read: formats_of_keys,
        schema: map_of(
            text_like(
                "^[-A-Za-z0-9_.*]{1,253}$",
                "a ConfigMap key of letters, digits, hyphens, underscores and dots, in which * stands for any text",
            ),
            one_of(&FORMATS),
        ),
    }

    /// `formats` of any other kind.
    FormatsOfFields -> Vec<(Pattern, Format)> {
        read: formats_of_fields,
        schema: map_of(PathPattern::schema(), one_of(&FORMATS)),
    }

    /// `apiVersion`, of which only the group is kept.
    ApiVersion -> String {
        read: group,
        schema: json!({
            "type": "string",
            "pattern": r"^(v1|[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[a-z]([-a-z0-9]*[a-z0-9])?)$",
            "not": {"pattern": "[^/]{254}"},
            "mustBe": "written as in a manifest, such as apps/v1 or v1",
        }),
    }
}

/// The groups whose objects cannot be guarded, each with the reason and the cure.
const UNGUARDABLE_GROUPS: [(&str, &str); 2] = [
    (
        "rbac.authorization.k8s.io",
        "RBAC objects cannot be guarded, since the merged write could be refused as an escalation; grant more in a Role of your own",
    ),
    (
        "admissionregistration.k8s.io",
        "admissionregistration.k8s.io cannot be guarded, since no webhook sees its objects; remove this entry",
    ),
];

const SAVED_EDITS_FORM: &str = "saved edits as JSON in a string; put the JSON in quotes, or give its file to Helm's --set-file";

/// These would put a Secret's values into the settings or the record.
const NOT_FOR_SECRETS: [&str; 4] = ["pins", "formats", "untilUpgrade", "restore"];

#[derive(Debug)]
pub struct Guard {
    pub selector: Selector,
    /// Sorted by key.
    pub match_labels: Vec<(String, String)>,
    pub operators: Writers,
    /// The users who are operators unless they use a hand tool. `operators.users` replaces them.
    pub default_operators: Globs,
    pub editors: Writers,
    pub core: ::guard::Guard,
}

impl Guard {
    /// Whether an object with these labels is one that `matchLabels` asks for.
    pub fn matches_labels(&self, labels: Pairs) -> bool {
        self.match_labels.iter().all(|(key, value)| labels.get(key).as_deref() == Some(value))
    }

    /// Whether this applies to all that `other` does, so that `other` never applies after it.
    pub fn hides(&self, other: &Self) -> bool {
        self.selector.hides(&other.selector)
            && self.match_labels.iter().all(|label| other.match_labels.contains(label))
    }

    fn read_config_map(value: Cursor) -> Result<Self> {
        let keys = ConfigMapKeys::open(value)?;
        Self::read(&keys.shared(), Selector::default(), keys.pins()?, keys.formats()?)
    }

    fn read_object(value: Cursor) -> Result<Self> {
        let keys = ObjectKeys::open(value)?;
        let (group, kind) = (keys.group()?, keys.kind()?);
        names::check_spelling(&group, &kind)?;
        if let Some((key, reason)) = refusal(&group, &kind) {
            return Err(Error::new(reason).under(key));
        }
        let is_set = |value: Cursor| value.is_string() || value.members().len() > 0;
        if group.is_empty()
            && kind == "Secret"
            && let Some(key) = NOT_FOR_SECRETS.iter().find(|key| value.get(key).is_some_and(is_set))
        {
            let problem = "cannot be set for a Secret, whose keys are kept whole and by path alone; remove it";
            return Err(Error::new(problem).under(key));
        }
        let only = |name| Globs::from(vec![Glob::new(name)]);
        let kinds = Selector { groups: only(group), kinds: only(kind), ..Selector::default() };
        let mut guard = Self::read(&keys.shared(), kinds, keys.pins()?, keys.formats()?)?;
        guard.core.fields = keys.fields()?;
        Ok(guard)
    }

    fn read(
        keys: &GuardKeys,
        kinds: Selector,
        pins: Option<Vec<Pin>>,
        formats: Option<Vec<(Pattern, Format)>>,
    ) -> Result<Self> {
        let (operators, default_operators) =
            keys.operators()?.unwrap_or((Writers::default(), Globs::fixed(DEFAULT_OPERATORS)));
        let match_labels = keys.match_labels()?.unwrap_or_default();
        let names = match keys.name()? {
            Some(name) => vec![name].into(),
            None if match_labels.is_empty() => return Err(reader::missing("name")),
            None => Globs::ALL,
        };
        let namespaces = keys.namespaces()?.map_or(Globs::ALL, Globs::from);
        let restore = keys.restore()?;
        if restore.is_some() {
            confine_restore(&namespaces)?;
        }
        Ok(Self {
            selector: Selector { names, namespaces, ..kinds },
            match_labels,
            operators,
            default_operators,
            editors: keys.editors()?.unwrap_or_default(),
            core: ::guard::Guard {
                fields: None,
                restore,
                managed_annotation: (keys.managed_annotation()?)
                    .map_or("opendatahub.io/managed".into(), Cow::Owned),
                policy: Policy {
                    follow: keys.follow()?,
                    until_upgrade: keys.until_upgrade()?,
                    pins: pins.unwrap_or_default(),
                    list_keys: keys.list_keys()?.unwrap_or_default(),
                    formats: formats.unwrap_or_default(),
                },
            },
        })
    }
}

/// The first entry that matches applies, so a repeat of an earlier one would be ignored.
pub(super) fn refuse_repeats(guards: &[Guard]) -> Result<()> {
    for (index, guard) in guards.iter().enumerate() {
        if guards.iter().take(index).any(|other| {
            other.selector == guard.selector && other.match_labels == guard.match_labels
        }) {
            let name = guard.selector.names.iter().next().map_or("", Glob::as_str);
            return Err(reader::duplicate(name).under("name").at(index));
        }
    }
    Ok(())
}

fn operators(value: Cursor) -> Result<(Writers, Globs)> {
    let keys = WriterKeys::open(value)?;
    let defaults = if keys.users()?.is_some() { &[] } else { DEFAULT_OPERATORS };
    Ok((writers(&keys)?, Globs::fixed(defaults)))
}

fn writers(keys: &WriterKeys) -> Result<Writers> {
    Ok(Writers {
        users: keys.users()?.unwrap_or_default().into(),
        groups: keys.groups()?.into(),
        field_managers: keys.field_managers()?.into(),
    })
}

fn match_labels(value: Cursor) -> Result<Vec<(String, String)>> {
    let mut labels = reader::map(value, "label to value, such as {team: search}", |key, value| {
        Ok((LabelKey::read(Json::string(key).cursor())?, LabelValue::read(value)?))
    })?;
    json::sort_by(&mut labels, Ord::cmp);
    Ok(labels)
}

/// What is in them is read when an object is created: a fault there must not stop the policy server.
fn saved_edits(value: Cursor) -> Result<Json> {
    if !value.is_string() {
        return Err(reader::wrong_type(value, SAVED_EDITS_FORM));
    }
    Ok(value.to_json())
}

fn confine_restore(namespaces: &Globs) -> Result<()> {
    if namespaces.iter().any(|namespace| namespace.as_str().contains('*')) {
        let problem = "needs namespaces without a *, or anybody who may create this name would be given the values; list the namespaces";
        return Err(Error::new(problem).under("restore"));
    }
    Ok(())
}

fn managed_annotation(value: Cursor) -> Result<String> {
    match AnnotationKey::read(value)? {
        key if key.starts_with(::guard::PREFIX) => Err(Error::new(
            "operator-guard/ annotations belong to the policy; name the operator's own",
        )),
        key => Ok(key),
    }
}

const FORMATS: [(&str, Format); 4] = [
    ("json", Format::Json),
    ("yaml", Format::Yaml),
    ("lines", Format::Lines),
    ("whole", Format::Whole),
];

fn formats_of_fields(value: Cursor) -> Result<Vec<(Pattern, Format)>> {
    reader::map(value, "path to format, such as {spec/valuesContent: yaml}", |path, format| {
        Ok((PathPattern::read(Json::string(path).cursor())?, reader::choice(format, &FORMATS)?))
    })
}

fn formats_of_keys(value: Cursor) -> Result<Vec<(Pattern, Format)>> {
    reader::map(value, "key to format, such as {Corefile: lines}", |key, format| {
        if !names::is_config_map_key(&key.replace('*', "x")) {
            let form = "letters, digits, \"-\", \"_\", \".\" and \"*\"";
            return Err(Error::new(format!(
                "{} is not a valid ConfigMap key; use {form}",
                quoted(key)
            )));
        }
        Ok((Pattern::of_name(Glob::new(key)), reader::choice(format, &FORMATS)?))
    })
}

/// Every version of a kind is guarded alike, so only the group is kept.
fn group(value: Cursor) -> Result<String> {
    let typed = reader::name(value)?;
    let (group, version) = typed.split_once('/').unwrap_or(("", &typed));
    let is_version = version.starts_with(|first: char| first.is_ascii_lowercase())
        && !version.contains('.')
        && names::is_dns_subdomain(version);
    if typed == "v1" || (names::is_dns_subdomain(group) && is_version) {
        return Ok(group.to_owned());
    }
    let typed = quoted(&typed);
    Err(Error::new(format!(
        "{typed} is not a valid apiVersion; write it as a manifest does, such as apps/v1 or v1"
    )))
}

fn refusal(group: &str, kind: &str) -> Option<(&'static str, &'static str)> {
    if group.is_empty() && kind == "ConfigMap" {
        return Some(("kind", "a ConfigMap is not guarded here; move this entry to configMaps"));
    }
    let (_, reason) = UNGUARDABLE_GROUPS.iter().find(|(name, _)| *name == group)?;
    Some(("apiVersion", reason))
}

/// A guard with `keys` that says which objects it covers. The chart's `optIn` takes the keys alone.
#[cfg(not(target_arch = "wasm32"))]
fn guard_schema(keys: serde_json::Value) -> serde_json::Value {
    use super::schema::*;
    let has_label = json!({"not": {"additionalProperties": {"type": "null"}}});
    let covers_something = json!({
        "anyOf": [has("name", given()), has("matchLabels", has_label)],
        "mustBe": "a guard that says which objects it covers; add a name, or a label under matchLabels",
    });
    with(keys, [named("NamedOrLabelled", covers_something)])
}

/// What [`confine_restore`] lets through.
#[cfg(not(target_arch = "wasm32"))]
fn restore_schema() -> serde_json::Value {
    use super::schema::*;
    let exact =
        json!({"allOf": [filled()], "items": {"not": {"type": "string", "pattern": r"\*"}}});
    let confined = json!({
        "anyOf": [has("namespaces", exact)],
        "mustBe": "a guard with namespaces that have no *, or anybody who may create this name \
                   would be given the values under restore; list the namespaces",
    });
    named("RestoreIsConfined", json!({"if": has("restore", given()), "then": confined}))
}

/// What [`Guard::read_object`] takes, but for the name.
#[cfg(not(target_arch = "wasm32"))]
fn object_schema() -> serde_json::Value {
    use super::schema::*;
    let is_core = has("apiVersion", json!({"const": "v1"}));
    let no_config_map = unlike(
        "^ConfigMap$",
        "another kind, since a guard of ConfigMaps has no apiVersion and kind; remove both, and \
         list it under configMaps or guards",
    );
    let unset = json!({
        "type": ["object", "array", "null"],
        "maxProperties": 0,
        "maxItems": 0,
        "mustBe": "left out for a Secret, whose keys are kept whole and by path alone; remove it",
    });
    let mut conditions = vec![
        names::spelling_schema(),
        json!({"if": is_core, "then": at("kind", no_config_map)}),
        json!({
            "if": {"allOf": [is_core, has("kind", json!({"const": "Secret"}))]},
            "then": {"patternProperties": {format!("^({})$", NOT_FOR_SECRETS.join("|")): unset}},
        }),
        restore_schema(),
    ];
    for (group, reason) in UNGUARDABLE_GROUPS {
        let pattern = format!("^{}/", group.replace('.', r"\."));
        conditions.push(at("apiVersion", unlike(&pattern, &format!("of another group: {reason}"))));
    }
    with(ObjectKeys::schema(), conditions)
}
