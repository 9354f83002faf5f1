//! `configMaps[]` and `objects[]`: what is guarded, from whom, and what is followed or pinned.

use std::borrow::Cow;

use json::{Cursor, Json};
use merge::{Policy, formats::Format, path::Pattern};

use super::{
    names, paths,
    reader::{self, Error, Result, Section},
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

const SHARED_KEYS: [&str; 12] = [
    "name",
    "namespaces",
    "matchLabels",
    "operators",
    "editors",
    "managedAnnotation",
    "follow",
    "untilUpgrade",
    "pins",
    "listKeys",
    "formats",
    "restore",
];

/// These would put a Secret's values into the settings or the record.
const NOT_FOR_SECRETS: [&str; 4] = ["pins", "formats", "untilUpgrade", "restore"];

#[derive(Debug)]
pub struct Guard {
    pub selector: Selector,
    /// Sorted by key.
    pub match_labels: Vec<(String, String)>,
    pub operators: Writers,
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

    pub(super) fn read_config_map(value: Cursor) -> Result<Self> {
        Self::read(&Section::open(value, &SHARED_KEYS)?, Selector::default(), true)
    }

    pub(super) fn read_object(value: Cursor) -> Result<Self> {
        let section =
            Section::open(value, &[&["apiVersion", "kind", "fields"], &SHARED_KEYS[..]].concat())?;
        let group = section.required("apiVersion", group)?;
        let kind = section.required("kind", one_kind)?;
        if let Some((key, reason)) = refusal(&group, &kind) {
            return Err(Error::new(reason).under(key));
        }
        let is_secret = group.is_empty() && kind == "Secret";
        if let Some(key) = NOT_FOR_SECRETS.iter().find(|key| {
            is_secret && section.get(key).is_some_and(|it| it.is_string() || it.members().len() > 0)
        }) {
            let problem = "cannot be set for a Secret, whose keys are kept whole and by path alone; remove it";
            return Err(Error::new(problem).under(key));
        }
        let only = |name| Globs::from(vec![Glob::new(name)]);
        let kinds = Selector { groups: only(group), kinds: only(kind), ..Selector::default() };
        let fields = section.filled_list("fields", paths::guarded_field)?;
        let mut guard = Self::read(&section, kinds, false)?;
        guard.core.fields = fields;
        Ok(guard)
    }

    fn read(section: &Section, kinds: Selector, is_config_map: bool) -> Result<Self> {
        let operators = Writers { users: Globs::fixed(DEFAULT_OPERATORS), ..Writers::default() };
        let match_labels = section.optional("matchLabels", match_labels)?.unwrap_or_default();
        let names = match section.get("name") {
            None if !match_labels.is_empty() => Globs::ALL,
            _ => vec![section.required("name", names::name_glob)?].into(),
        };
        let namespaces =
            section.filled_list("namespaces", names::name_glob)?.map_or(Globs::ALL, Globs::from);
        let restore = section.get("restore").map(|saved| restore(saved, &namespaces));
        let restore = restore.transpose().map_err(|error| error.under("restore"))?;
        Ok(Self {
            selector: Selector { names, namespaces, ..kinds },
            match_labels,
            operators: section
                .optional("operators", |value| writers(value, &operators))?
                .unwrap_or(operators),
            editors: section
                .optional("editors", |value| writers(value, &Writers::default()))?
                .unwrap_or_default(),
            core: ::guard::Guard {
                fields: None,
                restore,
                managed_annotation: (section.optional("managedAnnotation", managed_annotation)?)
                    .map_or("opendatahub.io/managed".into(), Cow::Owned),
                policy: Policy {
                    follow: section.list("follow", paths::pattern)?,
                    until_upgrade: section.list("untilUpgrade", paths::pattern)?,
                    pins: section
                        .optional("pins", |value| paths::pins(value, is_config_map))?
                        .unwrap_or_default(),
                    list_keys: section.optional("listKeys", paths::list_keys)?.unwrap_or_default(),
                    formats: section
                        .optional(
                            "formats",
                            if is_config_map { formats_of_keys } else { formats_of_fields },
                        )?
                        .unwrap_or_default(),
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

fn writers(value: Cursor, default: &Writers) -> Result<Writers> {
    let section = Section::open(value, &["users", "groups", "fieldManagers"])?;
    let users = section.optional("users", |value| reader::list(value, reader::glob))?;
    Ok(Writers {
        users: users.map_or_else(|| default.users.clone(), Globs::from),
        groups: section.list("groups", reader::glob)?.into(),
        field_managers: section.list("fieldManagers", reader::glob)?.into(),
    })
}

fn match_labels(value: Cursor) -> Result<Vec<(String, String)>> {
    let mut labels = reader::map(value, "label to value, such as {team: search}", |key, value| {
        Ok((names::label_key(Json::string(key).cursor())?, names::label_value(value)?))
    })?;
    json::sort_by(&mut labels, Ord::cmp);
    Ok(labels)
}

/// What is in them is read when an object is created: a fault there must not stop the policy server.
fn restore(value: Cursor, namespaces: &Globs) -> Result<Json> {
    if !value.is_string() && !value.is_object() {
        return Err(reader::wrong_type(value, "saved edits, as a map or as its JSON in a string"));
    }
    if namespaces.iter().any(|namespace| namespace.as_str().contains('*')) {
        return Err(Error::new(
            "needs namespaces without a *, or anybody who may create this name would be given the values; list the namespaces",
        ));
    }
    Ok(value.to_json())
}

fn managed_annotation(value: Cursor) -> Result<String> {
    match names::annotation_key(value)? {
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
        Ok((paths::pattern(Json::string(path).cursor())?, reader::choice(format, &FORMATS)?))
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

fn one_kind(value: Cursor) -> Result<String> {
    match names::kind(value)? {
        kind if kind.contains('*') => Err(Error::new("cannot be a glob; give each kind an entry")),
        kind if kind.starts_with(|first: char| first.is_ascii_uppercase()) => Ok(kind),
        _ => Err(Error::new("must start with a capital, as in a manifest, such as Deployment")),
    }
}

fn refusal(group: &str, kind: &str) -> Option<(&'static str, &'static str)> {
    Some(match (group, kind) {
        ("", "ConfigMap") => {
            ("kind", "a ConfigMap is not guarded here; move this entry to configMaps")
        }
        ("rbac.authorization.k8s.io", _) => (
            "apiVersion",
            "RBAC objects cannot be guarded, since the merged write could be refused as an escalation; grant more in a Role of your own",
        ),
        ("admissionregistration.k8s.io", _) => (
            "apiVersion",
            "admissionregistration.k8s.io cannot be guarded, since no webhook sees its objects; remove this entry",
        ),
        _ => return None,
    })
}
