//! `JSON as typed → Settings`, or the path of the first mistake and its cure.

mod guards;
mod labels;
mod names;
mod paths;
mod pattern;
mod prerequisites;
mod reader;
mod rule;
mod source;

use json::Cursor;

use self::reader::{Result, Section};
pub use self::{
    guards::Guard,
    labels::{Labels, Scope},
    prerequisites::{Permission, Prerequisite, ReferenceKind, Resource},
    reader::Error,
    rule::Rule,
    source::{Origin, Source},
};

#[derive(Debug)]
pub struct Settings {
    pub mutate: bool,
    /// The entries of `configMaps` or of `objects`, whichever the request could be about.
    pub guards: Vec<Guard>,
    /// `None` where no label has a rule.
    pub labels: Option<Labels>,
    pub prerequisites: Vec<Prerequisite>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Deny,
    Warn,
}

impl Settings {
    /// Finds any mistake in the settings. The engine asks once, when it loads the policy.
    pub fn validate(value: Cursor) -> Result<()> {
        let mut checks_something = false;
        for (key, is_config_map) in [("configMaps", true), ("objects", false)] {
            let settings = Self::read(value, is_config_map)?;
            guards::refuse_repeats(&settings.guards).map_err(|error| error.under(key))?;
            checks_something |= !settings.guards.is_empty()
                || settings.labels.is_some()
                || !settings.prerequisites.is_empty();
        }
        checks_something.then_some(()).ok_or_else(nothing_to_check)
    }

    /// Runs on every request, so it reads only the guards that could apply.
    pub fn read(value: Cursor, is_config_map: bool) -> Result<Self> {
        if value.is_null() || (value.is_object() && value.members().len() == 0) {
            return Err(nothing_to_check());
        }
        let section =
            Section::open(value, &["mutate", "configMaps", "objects", "labels", "prerequisites"])?;
        Ok(Self {
            mutate: section.optional("mutate", reader::boolean)?.unwrap_or(true),
            guards: match is_config_map {
                true => section.list("configMaps", Guard::read_config_map)?,
                false => section.list("objects", Guard::read_object)?,
            },
            labels: section.optional("labels", Labels::read)?.flatten(),
            prerequisites: section.list("prerequisites", Prerequisite::read)?,
        })
    }
}

impl Action {
    fn read(value: Cursor) -> Result<Self> {
        reader::choice(value, &[("deny", Self::Deny), ("warn", Self::Warn)])
    }
}

pub fn nothing_to_check() -> Error {
    Error::new(
        "these settings check nothing; the smallest that do are \
         {\"configMaps\": [{\"name\": \"inferenceservice-config\"}]}, \
         {\"labels\": {\"required\": [\"team\"]}} or \
         {\"prerequisites\": [{\"references\": [\"serviceAccounts\"]}]}",
    )
}
