//! The chart's values, as far as they say which objects the rules are tried on.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::{Context, Result, anyhow, ensure};
use json::Json;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use merge::glob::{Glob, any_matches};
use operator_guard::LabelRules;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    cluster::{Kind, Kinds, Object},
    files,
};

const DEFAULTS: &str = include_str!("../../../../../deploy/operator-guard/values.yaml");
const INTEGRATIONS: &str = include_str!("../../../../../deploy/operator-guard/integrations.yaml");

const NAMEABLE: &str = include_str!("../../../../../deploy/operator-guard/kinds.yaml");

/// The user's values over the chart's defaults.
pub struct ChartValues {
    pub rules: LabelRules,
    /// The kinds that the policy may read as owners, of those that the cluster has.
    pub owner_kinds: Vec<Kind>,
    /// The kinds that it checks, each in one version.
    pub labelled_kinds: Vec<Kind>,
    pub object_selector: String,
    namespace_selector: Selector,
    skipped_namespaces: Vec<Glob>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct KindName {
    api_version: String,
    kind: String,
}

impl ChartValues {
    /// Later files win, as with Helm.
    pub fn read(paths: &[PathBuf], kinds: &Kinds) -> Result<Self> {
        let mut values = built_in(DEFAULTS)?;
        for file in files::read(paths, as_map)? {
            json_patch::merge(&mut values, &file);
        }

        let mut owners: Vec<KindName> = setting(&values, "ownerKinds")?;
        owners.extend(setting::<Vec<KindName>>(&values, "extraOwnerKinds")?);
        let integrations: BTreeMap<String, Vec<KindName>> =
            serde_json::from_value(built_in(INTEGRATIONS)?)?;
        for name in setting::<Vec<String>>(&values, "integrations")? {
            let added = integrations
                .get(&name)
                .with_context(|| format!("integrations: the chart has none called \"{name}\""))?;
            owners.extend_from_slice(added);
        }
        let served = |names: &[KindName]| {
            Vec::from_iter(
                names.iter().filter_map(|name| kinds.exact(&name.api_version, &name.kind)),
            )
        };
        let general = [owners.clone(), setting(&values, "labelledKinds")?].concat();
        let rules = rules(&values, &general)?;
        let labelled_kinds = Kind::each_once(served(&with_named_kinds(general, &rules)?));

        let mut skipped: Vec<String> = setting(&values, "skipNamespaces")?;
        skipped.extend(setting::<Vec<String>>(&values, "extraSkipNamespaces")?);
        skipped.push("kube-system".to_owned());
        skipped.extend(
            values.pointer("/policyServer/namespace").and_then(Value::as_str).map(String::from),
        );
        Ok(Self {
            rules,
            owner_kinds: served(&owners),
            labelled_kinds,
            object_selector: selector(&values, "objectSelector")?.to_string(),
            namespace_selector: selector(&values, "namespaceSelector")?,
            skipped_namespaces: skipped.into_iter().map(Glob::new).collect(),
        })
    }

    /// Whether the chart would send this namespace's objects to the policy.
    pub fn checks_in(&self, namespace: &Object) -> bool {
        let labels = namespace.json.at(&["metadata", "labels"]).into_iter().flat_map(Json::fields);
        let labels =
            labels.filter_map(|(key, value)| Some((key.to_string(), value.as_str()?.into())));
        !any_matches(&self.skipped_namespaces, &namespace.name.name)
            && self.namespace_selector.matches(&labels.collect())
    }
}

/// Both sections, in which the rules without `kinds` are for the kinds in `general`.
fn rules(values: &Value, general: &[KindName]) -> Result<LabelRules> {
    let kinds = BTreeSet::from_iter(general.iter().map(|name| &name.kind));
    let mut settings = serde_json::Map::new();
    for name in ["labels", "annotations"] {
        let mut section = values.get(name).cloned().unwrap_or_default();
        if let Value::Object(keys) = &mut section {
            keys.insert("labelledKinds".to_owned(), json!(kinds));
        }
        settings.insert(name.to_owned(), section);
    }
    let settings = Json::from_valid(Value::Object(settings).to_string());
    let rules = LabelRules::read(&settings).map_err(anyhow::Error::msg)?;
    rules.context("the values have no rule under `labels` or `annotations`")
}

/// Adds the kinds that a rule names, and refuses one that the chart would refuse.
fn with_named_kinds(mut kinds: Vec<KindName>, rules: &LabelRules) -> Result<Vec<KindName>> {
    let nameable: BTreeMap<String, Vec<String>> = serde_json::from_value(built_in(NAMEABLE)?)?;
    for glob in rules.named_kinds() {
        for (api_version, names) in &nameable {
            for kind in names.iter().filter(|kind| glob.matches(kind)) {
                kinds.push(KindName { api_version: api_version.clone(), kind: kind.clone() });
            }
        }
        ensure!(
            kinds.iter().any(|name| glob.matches(&name.kind)),
            "kinds: the chart does not know \"{}\"; add it to labelledKinds or extraOwnerKinds, \
             or its project to integrations",
            glob.as_str(),
        );
    }
    Ok(kinds)
}

fn built_in(text: &str) -> Result<Value> {
    Ok(files::parse(text, as_map)?.pop().unwrap_or_default())
}

fn as_map(document: Value) -> Result<Value> {
    ensure!(document.is_object(), "it is not a map of the chart's values");
    Ok(document)
}

fn setting<T: DeserializeOwned + Default>(values: &Value, name: &str) -> Result<T> {
    let read = values.get(name).map(T::deserialize).transpose();
    Ok(read.with_context(|| name.to_owned())?.unwrap_or_default())
}

fn selector(values: &Value, name: &str) -> Result<Selector> {
    Selector::try_from(setting::<LabelSelector>(values, name)?)
        .map_err(|error| anyhow!("{name}: {error}"))
}
