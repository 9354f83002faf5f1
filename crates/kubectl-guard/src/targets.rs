//! `cm/coredns`, `deploy app` or `cm,deploy` → objects.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::{
    cluster::{Detail, Kind, Object, ObjectName, Query, Refusal},
    guards::Guards,
    helm::ReleaseName,
    session::Session,
};

/// Looked at beside the guarded kinds, so that an edit shows even where no guard is left for its
/// kind. The role `view` may list them all.
const USUAL_KINDS: [(&str, &str); 10] = [
    ("", "ConfigMap"),
    ("", "Service"),
    ("apps", "DaemonSet"),
    ("apps", "Deployment"),
    ("apps", "StatefulSet"),
    ("autoscaling", "HorizontalPodAutoscaler"),
    ("batch", "CronJob"),
    ("networking.k8s.io", "Ingress"),
    ("networking.k8s.io", "NetworkPolicy"),
    ("policy", "PodDisruptionBudget"),
];

/// Whole objects are held this many at a time.
const BATCH_SIZE: usize = 32;

/// The objects that a command is about.
pub enum Targets {
    /// With a label selector, which may be empty.
    Kinds(Vec<Kind>, String),
    Objects(Vec<ObjectName>),
}

/// The chosen objects of one Helm release, or those of none.
pub struct Group {
    /// The metadata of one of them, which says where the release is.
    pub member: Object,
    pub names: Vec<ObjectName>,
}

impl Targets {
    /// Without words, they are the guarded kinds and the usual ones.
    pub fn read(session: &Session, guards: &Guards, words: &[String]) -> Result<Self> {
        session.check_namespace()?;
        match words {
            [] => Ok(Self::Kinds(default_kinds(session, guards), String::new())),
            [kinds] if !kinds.contains('/') => {
                let kinds = kinds.split(',').map(|kind| {
                    Ok(guards.in_guarded_version(session, session.cluster.kinds.typed(kind)?))
                });
                Ok(Self::Kinds(kinds.collect::<Result<_>>()?, String::new()))
            }
            _ => Ok(Self::Objects(names(session, guards, words)?)),
        }
    }

    /// Narrows them by `-l`.
    pub fn with_labels(self, selector: Option<&String>) -> Result<Self> {
        match (self, selector) {
            (Self::Kinds(kinds, _), Some(selector)) => Ok(Self::Kinds(kinds, selector.clone())),
            (Self::Objects(_), Some(_)) => bail!("give either an object's name or -l"),
            (targets, None) => Ok(targets),
        }
    }

    /// Whether they are all the objects of this kind.
    pub fn include(&self, kind: &Kind) -> bool {
        matches!(self, Self::Kinds(kinds, _) if kinds.iter().any(|own| own.is(&kind.group, &kind.name)))
    }

    /// Where the command looked, for a message.
    pub fn in_words(&self, session: &Session) -> String {
        match (self, session.scope()) {
            (Self::Objects(names), _) => {
                Vec::from_iter(names.iter().map(ToString::to_string)).join(", ")
            }
            (Self::Kinds(..), Some(namespace)) => format!("the namespace {namespace}"),
            (Self::Kinds(..), None) => "any namespace".to_owned(),
        }
    }

    /// Each object that is named, and each of a kind whose metadata `is_wanted`.
    pub fn choose(
        &self,
        session: &Session,
        is_wanted: &mut dyn FnMut(&Object) -> bool,
    ) -> Result<Vec<Group>> {
        let mut groups = BTreeMap::new();
        let mut add = |object: &Object| {
            let new = || Group { member: object.detached(), names: Vec::new() };
            let group = groups.entry(ReleaseName::of(object)).or_insert_with(new);
            group.names.push(object.name.clone());
        };
        match self {
            Self::Objects(names) => {
                for name in names {
                    match session.cluster.find(name, Detail::Metadata) {
                        Ok(Some(object)) => add(&object),
                        Ok(None) => session.console.error(&anyhow!("there is no {name}")),
                        Err(error) => session.console.error(&error),
                    }
                }
            }
            Self::Kinds(kinds, labels) => {
                for kind in kinds {
                    let namespace = session.scope();
                    let query = Query { kind, namespace, labels, detail: Detail::Metadata };
                    list(session, query, &mut |page| {
                        page.iter().filter(|object| is_wanted(object)).for_each(&mut add);
                        Ok(())
                    })?;
                }
            }
        }
        Ok(groups.into_values().collect())
    }

    /// Gives `work` each chosen object, release by release. What fails is reported, and the rest goes on.
    pub fn visit(
        &self,
        session: &Session,
        is_wanted: &mut dyn FnMut(&Object) -> bool,
        work: &mut dyn FnMut(&Object) -> Result<()>,
    ) -> Result<()> {
        let groups = self.choose(session, is_wanted)?;
        let names = Vec::from_iter(groups.into_iter().flat_map(|group| group.names));
        fetch(session, &names, &mut |_, object| object.map_or(Ok(()), &mut *work))
    }
}

/// Gives `work` each object, or `None` for one that is gone. Only a cluster that does not answer ends it.
pub fn fetch(
    session: &Session,
    names: &[ObjectName],
    work: &mut dyn FnMut(&ObjectName, Option<&Object>) -> Result<()>,
) -> Result<()> {
    for batch in names.chunks(BATCH_SIZE) {
        for (name, found) in batch.iter().zip(session.cluster.find_all(batch)) {
            let done = match found {
                Ok(object) => work(name, object.as_ref()),
                Err(error) if error.is::<Refusal>() => Err(error),
                Err(error) => return Err(error),
            };
            session.console.or_leave_out(name, done);
            session.console.progress(&name.kind);
        }
    }
    Ok(())
}

/// Lists with progress. A kind that the server refuses is reported, and is no reason to stop.
pub fn list(
    session: &Session,
    query: Query,
    visit: &mut dyn FnMut(Vec<Object>) -> Result<()>,
) -> Result<()> {
    let listed = session.cluster.list(query, &mut |page| {
        session.console.progress(query.kind);
        visit(page)
    });
    match listed {
        Err(error) if !error.is::<Refusal>() => Err(error),
        listed => {
            session.console.or_leave_out(&query.kind.plural(), listed);
            Ok(())
        }
    }
}

/// The one object that the words start with, and the words after it.
pub fn first_object<'a>(
    session: &Session,
    guards: &Guards,
    words: &'a [String],
) -> Result<(Object, &'a [String])> {
    let count = if words.first().is_some_and(|word| word.contains('/')) { 1 } else { 2 };
    let (named, rest) = words.split_at_checked(count).unwrap_or((words, &[]));
    let name = names(session, guards, named)?.pop();
    let name = name.context("name an object, as in cm/coredns or deploy app")?;
    Ok((session.cluster.get(&name)?, rest))
}

/// The one object that the words name.
pub fn only_object(session: &Session, guards: &Guards, words: &[String]) -> Result<Object> {
    let (object, rest) = first_object(session, guards, words)?;
    ensure!(rest.is_empty(), "name one object, as in cm/coredns or deploy app");
    Ok(object)
}

fn names(session: &Session, guards: &Guards, words: &[String]) -> Result<Vec<ObjectName>> {
    let name = |(kind, name): (&str, &str)| {
        let kind = guards.in_guarded_version(session, session.cluster.kinds.typed(kind)?);
        ensure!(
            !(kind.is_namespaced && session.options.all_namespaces),
            "-A cannot find an object by its name; give its namespace with -n"
        );
        Ok(ObjectName::new(kind, session.namespace(), name))
    };
    kinds_and_names(words)?.into_iter().map(name).collect()
}

fn kinds_and_names(words: &[String]) -> Result<Vec<(&str, &str)>> {
    let pairs: Option<Vec<_>> = match words.split_first() {
        Some((kind, names)) if !kind.contains('/') => {
            Some(names.iter().map(|name| (kind.as_str(), name.as_str())).collect())
        }
        _ => words.iter().map(|word| word.split_once('/')).collect(),
    };
    match pairs {
        Some(pairs) if pairs.iter().all(|(_, name)| !name.is_empty() && !name.contains('/')) => {
            Ok(pairs)
        }
        _ => bail!("\"{}\" names no objects; write KIND/NAME or KIND NAME", words.join(" ")),
    }
}

fn default_kinds(session: &Session, guards: &Guards) -> Vec<Kind> {
    let named = USUAL_KINDS.into_iter().chain(guards.kinds());
    let served = named.filter_map(|(group, name)| session.cluster.kinds.preferred(group, name));
    let in_scope = served.filter(|kind| kind.is_namespaced || session.options.all_namespaces);
    Kind::each_once(in_scope.map(|kind| guards.in_guarded_version(session, kind)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<String> {
        let words = Vec::from_iter(line.split(' ').map(String::from));
        kinds_and_names(&words).ok().map(|pairs| format!("{pairs:?}"))
    }

    #[test]
    fn accepts_both_of_kubectls_ways_to_name_objects() {
        assert_eq!(read("cm a b").unwrap(), r#"[("cm", "a"), ("cm", "b")]"#);
        assert_eq!(read("cm/a deploy/b").unwrap(), r#"[("cm", "a"), ("deploy", "b")]"#);
    }

    #[test]
    fn rejects_a_mix_of_them_and_an_empty_name() {
        for line in ["cm/a b", "cm deploy/b", "cm/", "cm/a/b"] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
