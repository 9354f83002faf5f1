//! `(key, problem, place)… → sentences`: one for all the keys that share a problem and its places.

use super::{own, sources::Sources};
use crate::{
    json::{Map, Set},
    report::{Report, Severity},
    settings::{Action, Labels, Source},
    wording::{self, by_count, quoted},
    workload::Templates,
};

/// No response has room for more.
const MAX_SENTENCES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Problem {
    /// Required, and no source has it.
    Missing,
    /// Required, and a source could not be read just now.
    Unknown,
    /// Required, and only a patch is lacking.
    NotPatched,
    /// Required, and absent from the stored object too.
    NeverHad,
    Invalid {
        value: String,
        cure: String,
    },
    Denied,
    NotAString,
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub path: &'a str,
    pub is_default_submitter: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Verdict {
    problem: Problem,
    action: Action,
    /// Whether the stored object had the same problem, so that this write makes nothing worse.
    is_old: bool,
}

#[derive(Default)]
pub struct Findings {
    /// Positions in `paths`, which keeps each long path once however many keys fail there.
    places: Map<(String, Verdict), Vec<usize>>,
    paths: Set<String>,
    default_submitter: Option<usize>,
    pub put_back: Vec<String>,
    /// Set where the search for templates stopped at a limit, to whether that is no news.
    pub incomplete: Option<bool>,
}

impl Findings {
    pub fn add(&mut self, key: &str, problem: Problem, action: Action, is_old: bool, place: Place) {
        let path = self.paths.get_index_of(place.path);
        let path = path.unwrap_or_else(|| self.paths.insert_full(place.path.to_owned()).0);
        if place.is_default_submitter {
            self.default_submitter = Some(path);
        }
        let verdict = Verdict { problem, action, is_old };
        let places = self.places.entry((key.to_owned(), verdict)).or_default();
        if places.last() != Some(&path) {
            places.push(path);
        }
    }

    pub fn report(&self, settings: &Labels, sources: &Sources, report: &mut Report) {
        let mut groups = Map::<(&Verdict, &[usize]), Vec<&str>>::default();
        for ((key, verdict), places) in &self.places {
            groups.entry((verdict, places)).or_default().push(key);
        }
        let mut groups = groups.iter();
        for ((verdict, places), keys) in groups.by_ref().take(MAX_SENTENCES) {
            report.add(verdict.severity(), self.sentence(verdict, keys, places, settings, sources));
        }
        if groups.len() > 0 {
            let refuses = groups.clone().any(|((verdict, _), _)| verdict.severity().refuses());
            let severity = if refuses { Severity::Deny } else { Severity::Warn };
            report.add(severity, format!("has wrong labels as above, and {} more.", groups.len()));
        }

        if let Some(is_old) = self.incomplete {
            let denies = settings.action == Action::Deny
                || settings.rules().any(|rule| rule.action == Action::Deny);
            let severity = if denies && !is_old { Severity::Deny } else { Severity::Warn };
            report.add(severity, Templates::incomplete_finding());
        }
        if !self.put_back.is_empty() {
            let keys = wording::list(self.put_back.iter().map(|key| quoted(key)));
            report.add(
                Severity::Done,
                format!("got back {keys}: a required label can be changed, but not removed."),
            );
        }
        for (id, failure) in sources.failures().iter().filter(|(_, failure)| !failure.may_pass()) {
            report.add(Severity::Remark, format!("inherits nothing from {id}: {failure}."));
        }
    }

    fn sentence(
        &self,
        verdict: &Verdict,
        keys: &[&str],
        places: &[usize],
        settings: &Labels,
        sources: &Sources,
    ) -> String {
        let names = wording::list(keys.iter().map(|key| quoted(key)));
        let (label, it) =
            (by_count(keys.len(), "label", "labels"), by_count(keys.len(), "it", "them"));
        let paths: Vec<&String> =
            places.iter().filter_map(|&index| self.paths.get_index(index)).collect();
        let is_own_only = paths == [own::PLACE.path];
        let paths = wording::list(paths);
        let lacks = format!("lacks the required {label} {names} in {paths}");
        let unread = |may_pass| {
            let failures = sources.failures().into_iter().filter(|(_, f)| f.may_pass() == may_pass);
            failures
                .map(|(id, failure)| format!(" Could not read {id}: {failure}."))
                .collect::<String>()
        };

        let mut text = match &verdict.problem {
            Problem::Missing => {
                let cures = other_cures(settings, sources, is_own_only);
                format!("{lacks}.{} Add {it} there, {cures}.", unread(false))
            }
            Problem::Unknown => {
                format!("could not be checked for the {label} {names} in {paths}.{}", unread(true))
            }
            Problem::NotPatched => format!(
                "{lacks}. Add {it}: only an instance with mutate: true does, as the object is written."
            ),
            Problem::NeverHad => format!("{lacks}. Add {it} there."),
            Problem::Invalid { value, cure } => {
                format!("has the value {value} for the {label} {names} in {paths}: {cure}.")
            }
            Problem::Denied => format!("has the denied {label} {names} in {paths}. Remove {it}."),
            Problem::NotAString => format!(
                "has a value that is not a string for the {label} {names} in {paths}. Quote it."
            ),
        };
        if self.default_submitter.is_some_and(|path| places.contains(&path)) {
            text.push_str(" KubeRay makes a submitter Pod even without a template; one that you add needs a container too.");
        }
        let rules = settings.rules().filter(|rule| keys.contains(&rule.key.as_str()));
        for message in rules.filter_map(|rule| rule.message.as_ref()).collect::<Set<_>>() {
            text.extend([" ", message]);
        }
        text
    }
}

impl Verdict {
    fn severity(&self) -> Severity {
        match self.problem {
            _ if self.is_old => Severity::Warn,
            Problem::Unknown => Severity::from(self.action).retrying(),
            _ => self.action.into(),
        }
    }
}

fn other_cures(settings: &Labels, sources: &Sources, is_own_only: bool) -> String {
    let inherits = |source| settings.inherit.contains(&source);
    let mut cures = Vec::new();
    if inherits(Source::Owner) {
        cures.push(
            if is_own_only { "label its owner" } else { "label the workload itself" }.to_owned(),
        );
    }
    if let Some(namespace) = sources.namespace_name().map(wording::item) {
        cures.push(match inherits(Source::Namespace) {
            true => format!("label the namespace {namespace}"),
            false => format!("label the namespace {namespace} and add namespace to labels.inherit"),
        });
    }
    if !inherits(Source::Owner) {
        cures.push("add owner to labels.inherit".to_owned());
    }
    format!("{}, or set a default in the policy", cures.join(", "))
}
