//! `JSON as typed → Settings`, or the path of the first mistake and its cure.

mod config_maps;
mod labels;
mod names;
mod prerequisites;
mod reader;

use serde_json::Value;

use self::reader::{Result, Section};
pub use self::{
    config_maps::{Guard, Pin, Writers},
    labels::{Labels, Rule, Scope, Source},
    prerequisites::{Permission, Prerequisite, ReferenceKind, Resource},
    reader::Error,
};

#[derive(Debug)]
pub struct Settings {
    pub mutate: bool,
    pub config_maps: Vec<Guard>,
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
    pub fn read(value: &Value) -> Result<Self> {
        if value.is_null() {
            return Err(nothing_to_check());
        }
        let section = Section::open(value, &["mutate", "configMaps", "labels", "prerequisites"])?;
        let settings = Self {
            mutate: section.optional("mutate", reader::boolean)?.unwrap_or(true),
            config_maps: section.list("configMaps", Guard::read)?,
            labels: section.optional("labels", Labels::read)?.flatten(),
            prerequisites: section.list("prerequisites", Prerequisite::read)?,
        };
        config_maps::refuse_unreachable(&settings.config_maps)
            .map_err(|e| e.under("configMaps"))?;
        let checks_something = !settings.config_maps.is_empty()
            || settings.labels.is_some()
            || !settings.prerequisites.is_empty();
        checks_something.then_some(settings).ok_or_else(nothing_to_check)
    }
}

impl Action {
    fn read(value: &Value) -> Result<Self> {
        reader::choice(value, &[("deny", Self::Deny), ("warn", Self::Warn)])
    }
}

fn nothing_to_check() -> Error {
    Error::new(
        "these settings check nothing; the smallest that do are \
         {\"configMaps\": [{\"name\": \"inferenceservice-config\"}]}, \
         {\"labels\": {\"required\": [\"team\"]}} or \
         {\"prerequisites\": [{\"references\": [\"serviceAccounts\"]}]}",
    )
}
