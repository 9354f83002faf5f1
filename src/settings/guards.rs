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

const SHARED_KEYS: [&str; 10] = [
    "name",
    "namespaces",
    "operators",
    "editors",
    "managedAnnotation",
    "follow",
    "untilUpgrade",
    "pins",
    "listKeys",
    "formats",
];

#[derive(Debug)]
pub struct Guard {
    pub selector: Selector,
    pub operators: Writers,
    pub editors: Writers,
    pub core: ::guard::Guard,
}

impl Guard {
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
        let only = |name| Globs::from(vec![Glob::new(name)]);
        let kinds = Selector { groups: only(group), kinds: only(kind), ..Selector::default() };
        let fields = section.filled_list("fields", paths::guarded_field)?;
        let mut guard = Self::read(&section, kinds, false)?;
        guard.core.fields = fields;
        Ok(guard)
    }

    fn read(section: &Section, kinds: Selector, is_config_map: bool) -> Result<Self> {
        let operators = Writers { users: Globs::fixed(DEFAULT_OPERATORS), ..Writers::default() };
        Ok(Self {
            selector: Selector {
                names: vec![section.required("name", names::name_glob)?].into(),
                namespaces: (section.filled_list("namespaces", names::name_glob)?)
                    .map_or(Globs::ALL, Globs::from),
                ..kinds
            },
            operators: section
                .optional("operators", |value| writers(value, &operators))?
                .unwrap_or(operators),
            editors: section
                .optional("editors", |value| writers(value, &Writers::default()))?
                .unwrap_or_default(),
            core: ::guard::Guard {
                fields: None,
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
        if guards.iter().take(index).any(|other| other.selector == guard.selector) {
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

fn managed_annotation(value: Cursor) -> Result<String> {
    match names::annotation_key(value)? {
        key if key.starts_with("operator-guard/") => Err(Error::new(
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
        ("", "Secret") => (
            "kind",
            "a Secret cannot be guarded, since the record would publish its values in an annotation; remove this entry",
        ),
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
