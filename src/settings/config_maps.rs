//! `configMaps[]`: which ConfigMaps are guarded, from whom, and what is followed or pinned.

use serde_json::Value;

use super::{
    names,
    reader::{self, Error, Result, Section},
};
use crate::{
    glob::Glob,
    json::{self, Json},
    path::{Path, PathError, PathPattern},
    wording::{self, quoted},
};

#[derive(Debug)]
pub struct Guard {
    pub name: Glob,
    pub namespaces: Vec<Glob>,
    pub operators: Writers,
    pub editors: Writers,
    pub managed_annotation: String,
    pub follow: Vec<PathPattern>,
    pub pins: Vec<Pin>,
}

#[derive(Debug, Default)]
pub struct Writers {
    pub users: Vec<Glob>,
    pub groups: Vec<Glob>,
    pub field_managers: Vec<Glob>,
}

#[derive(Debug)]
pub struct Pin {
    pub path: Path,
    /// For a whole key, its text as a JSON string.
    pub value: Json,
}

impl Guard {
    pub(super) fn read(value: &Value) -> Result<Self> {
        let keys =
            ["name", "namespaces", "operators", "editors", "managedAnnotation", "follow", "pins"];
        let section = Section::open(value, &keys)?;
        let service_accounts = || vec![Glob::new("system:serviceaccount:*")];
        let operators =
            section.optional("operators", |value| Writers::read(value, service_accounts))?;
        let editors = section.optional("editors", |value| Writers::read(value, Vec::new))?;
        Ok(Self {
            name: section.required("name", names::name_glob)?,
            namespaces: (section.filled_list("namespaces", names::name_glob)?)
                .unwrap_or_else(|| vec![Glob::new("*")]),
            operators: operators
                .unwrap_or_else(|| Writers { users: service_accounts(), ..Writers::default() }),
            editors: editors.unwrap_or_default(),
            managed_annotation: (section.optional("managedAnnotation", managed_annotation)?)
                .unwrap_or_else(|| "opendatahub.io/managed".to_owned()),
            follow: section.list("follow", follow)?,
            pins: section.optional("pins", pins)?.unwrap_or_default(),
        })
    }
}

impl Writers {
    fn read(value: &Value, default_users: fn() -> Vec<Glob>) -> Result<Self> {
        let section = Section::open(value, &["users", "groups", "fieldManagers"])?;
        let users = section.optional("users", |value| reader::list(value, reader::glob))?;
        Ok(Self {
            users: users.unwrap_or_else(default_users),
            groups: section.list("groups", reader::glob)?,
            field_managers: section.list("fieldManagers", reader::glob)?,
        })
    }
}

/// The first entry that matches applies, so a repeat of an earlier one would be ignored.
pub(super) fn refuse_unreachable(guards: &[Guard]) -> Result<()> {
    for (index, guard) in guards.iter().enumerate() {
        let repeats =
            |other: &Guard| other.name == guard.name && other.namespaces == guard.namespaces;
        if guards.iter().take(index).any(repeats) {
            return Err(reader::duplicate(guard.name.as_str()).under("name").at(index));
        }
    }
    Ok(())
}

fn managed_annotation(value: &Value) -> Result<String> {
    match names::annotation_key(value)? {
        key if key.starts_with("operator-guard/") => Err(Error::new(
            "operator-guard/ annotations belong to the policy; name the operator's own",
        )),
        key => Ok(key),
    }
}

fn follow(value: &Value) -> Result<PathPattern> {
    let text = reader::name(value)?;
    PathPattern::parse(&text).map_err(|error| bad_path(&text, error))
}

fn bad_path(text: &str, error: PathError) -> Error {
    Error::new(format!("the path {} {error}", quoted(text)))
}

fn pins(value: &Value) -> Result<Vec<Pin>> {
    let Value::Object(map) = value else {
        let expected = "a map from path to value, such as {logger/memoryLimit: 4Gi}";
        return Err(reader::wrong_type(value, expected));
    };
    let mut pins: Vec<Pin> = Vec::new();
    for (path, value) in map {
        let pin = Pin::read(path, value).map_err(|error| error.under(path))?;
        if let Some(other) = pins.iter().find(|other| other.path.overlaps(&pin.path)) {
            let other = wording::item(&other.path.to_string());
            let problem =
                format!("is a duplicate or a part of the pin {other}; keep one of the two");
            return Err(Error::new(problem).under(path));
        }
        pins.push(pin);
    }
    Ok(pins)
}

impl Pin {
    fn read(typed_path: &str, value: &Value) -> Result<Self> {
        let path = Path::parse(typed_path).map_err(|error| bad_path(typed_path, error))?;
        if !path.tokens().first().is_some_and(|key| names::is_config_map_key(key)) {
            return Err(Error::new(
                "does not start with a valid ConfigMap key; name one key, without globs",
            ));
        }
        let text = value.to_string();
        let value = match value {
            Value::Null => {
                return Err(Error::new("is null; give the value to pin, or remove the pin"));
            }
            _ if !json::is_within_limits(&text) => {
                return Err(Error::new("is nested too deeply; pin the whole key as a string"));
            }
            _ if path.depth() > 1 => Json::from_valid(text),
            Value::Object(_) | Value::Array(_) => Json::string(&text),
            _ => Json::string(&reader::text(value)?),
        };
        Ok(Self { path, value })
    }
}
