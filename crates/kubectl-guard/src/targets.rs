//! `cm/coredns`, `deploy app` or `cm,deploy` → objects.

use anyhow::{Context, Result, bail, ensure};

use crate::{
    cluster::{Detail, Kind, Object, ObjectName, Query, Refusal},
    guards::Guards,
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

pub enum Targets {
    Kinds(Vec<Kind>),
    Objects(Vec<ObjectName>),
}

impl Targets {
    /// Without words, they are the guarded kinds, the usual ones and `more`.
    pub fn read(
        session: &Session,
        guards: &Guards,
        words: &[String],
        more: Vec<Kind>,
    ) -> Result<Self> {
        match words {
            [] => Ok(Self::Kinds(default_kinds(session, guards, more))),
            [kinds] if !kinds.contains('/') => {
                let kinds = kinds.split(',').map(|it| {
                    Ok(guards.in_guarded_version(session, session.cluster.kinds.typed(it)?))
                });
                kinds.collect::<Result<_>>().map(Self::Kinds)
            }
            _ => Ok(Self::Objects(names(session, guards, words)?)),
        }
    }

    /// Where the command looked, for a message.
    pub fn in_words(&self, session: &Session) -> String {
        match (self, session.scope()) {
            (Self::Objects(names), _) => {
                Vec::from_iter(names.iter().map(ToString::to_string)).join(", ")
            }
            (Self::Kinds(_), Some(namespace)) => format!("the namespace {namespace}"),
            (Self::Kinds(_), None) => "any namespace".to_owned(),
        }
    }

    /// Gives `work` each object that is named, and each of a kind whose metadata `is_wanted`.
    /// What fails is reported, and the rest goes on.
    pub fn visit(
        &self,
        session: &Session,
        is_wanted: &dyn Fn(&Object) -> bool,
        work: &mut dyn FnMut(&Object) -> Result<()>,
    ) -> Result<()> {
        let Session { cluster, console, .. } = session;
        let mut work = |object: &Object| console.or_leave_out(&object.name, work(object));
        match self {
            Self::Objects(names) => {
                for name in names {
                    cluster
                        .get(name)
                        .map(|it| _ = work(&it))
                        .unwrap_or_else(|it| console.error(&it));
                }
            }
            Self::Kinds(kinds) => {
                for kind in kinds {
                    let query = Query {
                        kind,
                        namespace: session.scope(),
                        labels: "",
                        detail: Detail::Metadata,
                    };
                    list(session, query, &mut |page| {
                        let names =
                            Vec::from_iter(page.into_iter().filter(is_wanted).map(|it| it.name));
                        for batch in names.chunks(BATCH_SIZE) {
                            cluster.find_all(batch)?.iter().for_each(|it| _ = work(it));
                            console.progress(kind, 0);
                        }
                        Ok(())
                    })?;
                }
            }
        }
        Ok(())
    }
}

/// Lists with progress. A kind that the server refuses is reported, and is no reason to stop.
pub fn list(
    session: &Session,
    query: Query,
    visit: &mut dyn FnMut(Vec<Object>) -> Result<()>,
) -> Result<()> {
    let listed = session.cluster.list(query, &mut |page| {
        session.console.progress(query.kind, page.len());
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
    let count = if words.first().is_some_and(|it| it.contains('/')) { 1 } else { 2 };
    let (named, rest) = words.split_at_checked(count).unwrap_or((words, &[]));
    let name = names(session, guards, named)?.pop();
    let name = name.context("name an object, as in cm/coredns or deploy app")?;
    Ok((session.cluster.get(&name)?, rest))
}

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
        Some(pairs) if pairs.iter().all(|(_, it)| !it.is_empty() && !it.contains('/')) => Ok(pairs),
        _ => bail!("\"{}\" names no objects; write KIND/NAME or KIND NAME", words.join(" ")),
    }
}

fn default_kinds(session: &Session, guards: &Guards, more: Vec<Kind>) -> Vec<Kind> {
    let named = USUAL_KINDS.into_iter().chain(guards.kinds());
    let served = named.filter_map(|(group, name)| session.cluster.kinds.preferred(group, name));
    let mut kinds =
        Vec::from_iter(served.chain(more).map(|it| guards.in_guarded_version(session, it)));
    kinds.retain(|kind| kind.is_namespaced || session.options.all_namespaces);
    kinds.sort_by_key(Kind::singular);
    kinds.dedup_by_key(|kind| kind.singular());
    kinds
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
