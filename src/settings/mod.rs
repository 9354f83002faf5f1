//! `JSON as typed → Settings`, or the path of the first mistake and its cure.
//!
//! Each file declares its keys and forms as [`form`] describes, and both schemas are made from those.

mod field;
mod form;
mod guards;
mod labels;
mod names;
mod paths;
mod pattern;
mod prerequisites;
mod reader;
mod rule;
#[cfg(not(target_arch = "wasm32"))]
mod schema;
mod source;

use json::Cursor;

#[cfg(not(target_arch = "wasm32"))]
pub use self::schema::settings_grammar;
pub use self::{
    field::Field,
    guards::Guard,
    labels::{Labels, Scope},
    prerequisites::{Permission, Prerequisite, ReferenceKind, Resource},
    reader::Error,
    rule::Rule,
    source::{Origin, Source},
};
use self::{
    form::{Boolean, form, section},
    reader::Result,
};

#[derive(Debug)]
pub struct Settings {
    pub mutate: bool,
    /// The entries of `configMaps` or of `objects`, whichever the request could be about.
    pub guards: Vec<Guard>,
    /// The ClusterAdmissionPolicy whose work this instance checks.
    pub mutated_by: Option<String>,
    /// `None` where no label has a rule.
    pub labels: Option<Labels>,
    /// `None` where no annotation has a rule.
    pub annotations: Option<Labels>,
    pub prerequisites: Vec<Prerequisite>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Deny,
    Warn,
}

section! {
    /// The top of the settings.
    struct SettingsKeys {
        /// When false, the policy never patches, and denies where a patch would have been needed.
        "mutate" => optional mutate: Boolean,
        /// The ClusterAdmissionPolicy that adds labels for this one. While it rolls out, this one only warns.
        "mutatedBy" => optional mutated_by: form::Name,
        /// Guarded ConfigMaps. The first entry that matches applies.
        "configMaps" => list config_maps: guards::ConfigMapGuard,
        /// Guarded objects of other kinds. The first entry that matches applies.
        "objects" => list objects: guards::ObjectGuard,
        /// Rules for labels.
        "labels" => optional labels: labels::LabelSection,
        /// Rules for annotations.
        "annotations" => optional annotations: labels::AnnotationSection,
        /// What must be in place when a workload is applied.
        "prerequisites" => list prerequisites: prerequisites::PrerequisiteEntry,
    }
}

const ACTIONS: [(&str, Action); 2] = [("deny", Action::Deny), ("warn", Action::Warn)];

form! {
    /// What a finding does.
    ActionName -> Action {
        read: |value| reader::choice(value, &ACTIONS),
        schema: one_of(&ACTIONS),
    }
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
                || settings.annotations.is_some()
                || !settings.prerequisites.is_empty();
        }
        checks_something.then_some(()).ok_or_else(nothing_to_check)
    }

    /// Runs on every request, so it reads only the guards that could apply.
    pub fn read(value: Cursor, is_config_map: bool) -> Result<Self> {
        if value.is_null() || (value.is_object() && value.members().len() == 0) {
            return Err(nothing_to_check());
        }
        let keys = SettingsKeys::open(value)?;
        Ok(Self {
            mutate: keys.mutate()?.unwrap_or(true),
            guards: if is_config_map { keys.config_maps()? } else { keys.objects()? },
            mutated_by: keys.mutated_by()?,
            labels: keys.labels()?.flatten(),
            annotations: keys.annotations()?.flatten(),
            prerequisites: keys.prerequisites()?,
        })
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
