//! The record's `appliers`: who gets which fields back once they are no longer kept.

use json::Json;

use super::{entry::Entry, field_set::FieldSet};

#[derive(Clone)]
pub struct Appliers(Vec<Applier>);

#[derive(Clone)]
pub struct Applier {
    pub manager: String,
    api_version: Option<Json>,
    pub fields: FieldSet,
}

impl Appliers {
    pub fn read(note: Option<&Json>) -> Self {
        let applier = |source: &Json| Applier {
            manager: source.get_str("manager").unwrap_or_default().into_owned(),
            api_version: source.get("apiVersion").cloned(),
            fields: FieldSet::new(source.get("fieldsV1")),
        };
        Self(note.and_then(Json::items).unwrap_or_default().iter().map(applier).collect())
    }

    pub fn to_note(&self) -> Option<Json> {
        let named = self.0.iter().filter(|applier| !applier.fields.is_empty());
        let named: Vec<Json> = named.map(|applier| applier.with_fields(&applier.fields)).collect();
        (!named.is_empty()).then(|| Json::list(named))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &FieldSet)> {
        self.0.iter().map(|applier| (applier.manager.as_str(), &applier.fields))
    }

    pub fn all_mut(&mut self) -> &mut [Applier] {
        &mut self.0
    }

    pub fn name(&mut self, entry: &Entry, fields: FieldSet) {
        match self.0.iter_mut().find(|applier| applier.manager == entry.manager) {
            _ if fields.is_empty() => {}
            Some(applier) => applier.fields.add(&fields),
            None => {
                let api_version = entry.source.get("apiVersion").cloned();
                self.0.push(Applier { manager: entry.manager.clone(), api_version, fields });
            }
        }
    }
}

impl Applier {
    /// Its entry in `managedFields`, for when the API server has dropped that as empty.
    pub fn new_entry(&self) -> Entry {
        let mut source = self.with_fields(&FieldSet::default());
        source.set_at(&["operation"], Some(Json::string("Apply")));
        source.set_at(&["fieldsType"], Some(Json::string("FieldsV1")));
        Entry::read(source)
    }

    fn with_fields(&self, fields: &FieldSet) -> Json {
        let mut json = Json::empty_object();
        json.set_at(&["manager"], Some(Json::string(&self.manager)));
        json.set_at(&["apiVersion"], self.api_version.clone());
        json.set_at(&["fieldsV1"], Some(fields.to_json()));
        json
    }
}
