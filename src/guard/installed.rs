//! The guards in an installed policy's settings, for the plugin.

use json::Json;

use crate::{
    selector::Subject,
    settings::{self, Settings},
};

/// An entry of `configMaps` or of `objects`.
pub struct GuardEntry {
    guard: settings::Guard,
    written: Json,
}

impl GuardEntry {
    /// The entries by which an instance with these settings keeps edits, in the order in which it
    /// tries them. An error is the first mistake in the settings.
    pub fn all_of(settings: &Json) -> Result<Vec<Self>, String> {
        let mut entries = Vec::new();
        for (section, is_config_map) in [("configMaps", true), ("objects", false)] {
            let read = Settings::read(settings.cursor(), is_config_map);
            let Settings { mutate, guards, .. } = read.map_err(|error| error.to_string())?;
            let written =
                settings.get_items(section).iter().filter(|entry| !entry.is_null()).cloned();
            let guards = guards.into_iter().filter(|_| mutate).zip(written);
            entries.extend(guards.map(|(guard, written)| Self { guard, written }));
        }
        Ok(entries)
    }

    /// One entry, which is of `objects` if it has a `kind`. An error is its first mistake.
    pub fn read(written: &Json) -> Result<Self, String> {
        let section = if written.get("kind").is_some() { "objects" } else { "configMaps" };
        let settings = Json::from_valid(format!(r#"{{"{section}":[{}]}}"#, written.text()));
        Self::all_of(&settings)?.pop().ok_or_else(|| "it is empty".to_owned())
    }

    /// The entry as the settings have it.
    pub fn written(&self) -> &Json {
        &self.written
    }

    /// What the `guard` crate needs of it.
    pub fn core(&self) -> &::guard::Guard {
        &self.guard.core
    }

    /// The API group and the kind of the objects that it covers.
    pub fn kind(&self) -> (&str, &str) {
        let selector = &self.guard.selector;
        let first = [&selector.groups, &selector.kinds].map(|globs| globs.iter().next());
        match first {
            [Some(group), Some(kind)] if self.written.get("kind").is_some() => {
                (group.as_str(), kind.as_str())
            }
            _ => ("", "ConfigMap"),
        }
    }

    /// Whether it applies to the object of this group and kind that has this `metadata`.
    pub fn covers(&self, group: &str, kind: &str, metadata: &Json) -> bool {
        let [namespace, name] =
            ["namespace", "name"].map(|field| metadata.get_str(field).unwrap_or_default());
        let has_label = |(key, value): &(String, String)| {
            metadata.at(&["labels", key]).and_then(Json::as_str).as_deref() == Some(value)
        };
        let subject = Subject { group, kind, namespace: &namespace, name: &name };
        self.kind() == (group, kind)
            && self.guard.selector.selects(&subject)
            && self.guard.match_labels.iter().all(has_label)
    }

    /// Whether it gives one name, and no glob.
    pub fn has_exact_name(&self) -> bool {
        self.guard.selector.names.iter().all(|name| !name.as_str().contains('*'))
    }

    /// Whether `namespaces` spells this one out.
    pub fn lists_namespace(&self, namespace: &str) -> bool {
        self.guard.selector.namespaces.iter().any(|listed| listed.as_str() == namespace)
    }

    /// Whether `operators` lists this field manager.
    pub fn names_operator(&self, manager: &str) -> bool {
        self.guard.operators.names_field_manager(manager)
    }

    /// Whether `editors` lists this field manager.
    pub fn names_editor(&self, manager: &str) -> bool {
        self.guard.editors.names_field_manager(manager)
    }
}
