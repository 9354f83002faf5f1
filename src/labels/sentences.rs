//! `findings → sentences`: one for all the keys that share a problem, its places and its sources.

use json::{Map, Set};

use super::{
    cures::Cures,
    findings::{Finding, Problem},
    outcome::Outcome,
};
use crate::{
    glob::Glob,
    report::{Report, Severity},
    settings::{Field, Origin, Rule, Source},
    wording::{self, by_count, quoted},
    workload::{Obstacle, Templates},
};

/// No response has room for more.
const MAX_SENTENCES: usize = 200;

#[derive(PartialEq, Eq, Hash)]
struct Group<'a> {
    finding: &'a Finding,
    places: &'a [usize],
    /// The rules' `from`, where the cure depends on it.
    from: Option<&'a [Source]>,
}

/// The keys that one sentence is about, and their rules' own messages.
#[derive(Default)]
struct Members<'a> {
    keys: Vec<&'a str>,
    messages: Set<&'a str>,
}

/// All that there is to say of an outcome.
pub fn report(outcome: &Outcome) -> Report {
    let findings = &outcome.findings;
    let mut report = Report::default();
    if !findings.places.is_empty() {
        add_findings(outcome, &mut report);
    }
    if let Some(severity) = findings.incomplete {
        report.add(severity, Templates::incomplete_finding());
    }
    // A finding for a label that could not be checked has named the failures already.
    if !findings.places.keys().any(|keyed| keyed.finding.problem == Problem::Unknown) {
        for (id, failure) in outcome.sources.owners.failures().iter() {
            report.add(Severity::Remark, format!("inherits nothing from {id}: {failure}."));
        }
    }
    for rule in &findings.hidden {
        report.add(Severity::Remark, hidden(rule));
    }
    report
}

/// Tells of the labels that an update dropped, and that were put back.
pub fn put_back(outcome: &Outcome, report: &mut Report) {
    let noun = outcome.settings.field.noun();
    for is_immutable in [false, true] {
        let additions =
            outcome.additions.iter().filter(|added| added.rule.is_immutable == is_immutable);
        let keys = wording::list(additions.map(|added| quoted(&added.key)));
        if keys.is_empty() {
            continue;
        }
        let why = match is_immutable {
            true => format!("an immutable {noun} can be neither changed nor removed"),
            false => format!("a required {noun} can be changed, but not removed"),
        };
        report.add(Severity::Done, format!("got back {keys}: {why}."));
    }
}

fn add_findings(outcome: &Outcome, report: &mut Report) {
    let mut groups = Map::<Group, Members>::default();
    for (keyed, places) in &outcome.findings.places {
        let finding = &keyed.finding;
        let rule = keyed.rule.and_then(|position| outcome.settings.rules().nth(position));
        let from = rule.and_then(|rule| rule.from.as_deref());
        let from = from.filter(|_| finding.problem == Problem::Missing);
        let members = groups.entry(Group { finding, places, from }).or_default();
        members.keys.push(&keyed.key);
        members.messages.extend(rule.and_then(|rule| rule.message.as_deref()));
    }
    let mut groups = groups.iter();
    for (group, members) in groups.by_ref().take(MAX_SENTENCES) {
        let mut text = sentence(outcome, group, &members.keys);
        for message in &members.messages {
            text.extend([" ", message]);
        }
        report.add(group.finding.severity(), text);
    }
    if groups.len() > 0 {
        let refuses = groups.clone().any(|(group, _)| group.finding.severity().refuses());
        let severity = if refuses { Severity::Deny } else { Severity::Warn };
        let labels = outcome.settings.field.name();
        report.add(severity, format!("has wrong {labels} as above, and {} more.", groups.len()));
    }
}

fn sentence(outcome: &Outcome, group: &Group, keys: &[&str]) -> String {
    let Outcome { workload, settings, findings, .. } = outcome;
    let field = settings.field;
    let paths = group.places.iter().filter_map(|&index| findings.paths.get_index(index));
    let paths: Vec<&String> = paths.collect();
    let paths_with = |wanted: Obstacle| {
        let has =
            |path: &str| findings.obstacles.iter().any(|(at, is)| at == path && *is == wanted);
        paths.iter().filter(|path| has(path)).count()
    };
    let it = by_count(keys.len(), "it", "them");
    let cures = Cures {
        workload,
        settings,
        it,
        is_own_only: paths == [field.own_path()],
        has_place: paths_with(Obstacle::NoPlace) < paths.len(),
    };
    let labels = format!(
        "{} {} in {}",
        by_count(keys.len(), field.noun(), field.name()),
        wording::list(keys.iter().map(|key| quoted(key))),
        wording::list(&paths),
    );

    let problem = &group.finding.problem;
    let mut text = match problem {
        Problem::Missing => format!(
            "lacks the required {labels}.{}{} {}",
            unread(outcome),
            passed_over(outcome, keys),
            cures.for_missing(group.from),
        ),
        Problem::Unknown => format!("could not be checked for the {labels}.{}", unread(outcome)),
        Problem::NotPatched => {
            let additions = outcome.additions.iter().filter(|added| keys.contains(&&*added.key));
            let pairs = additions.map(|added| format!("{}={}", added.key, added.value));
            format!("lacks the required {labels}. {}", cures.for_not_patched(&wording::list(pairs)))
        }
        Problem::NeverHad => format!("lacks the required {labels}. Add {it} there."),
        Problem::NotCopied => format!("sets the {labels} too late for its Pods."),
        Problem::Invalid { value, cure } => {
            format!("has the value {value} for the {labels}: {cure}.")
        }
        Problem::Mismatch { value, expected, source } => format!(
            "has the value {value} for the {labels}: use {}, to match {}.{}",
            quoted(expected),
            describe(source, field, keys),
            passed_over(outcome, keys),
        ),
        Problem::Changed { value } => format!(
            "changes the immutable {labels}. Keep the value {value}, or create a new object."
        ),
        Problem::Denied => format!("has the denied {labels}. Remove {it}."),
        Problem::NotAString => {
            format!("has a value that is not a string for the {labels}. Quote it.")
        }
    };
    if group.finding.is_stamped {
        text.push_str(
            " Its controller sets that itself, so override it there, or change the rule.",
        );
    }
    if paths_with(Obstacle::DefaultSubmitter) > 0 {
        text.push_str(" KubeRay makes a submitter Pod even without a template; one that you add needs a container too.");
    }
    if let Some(how) = cures.how_to_apply(problem) {
        text.extend([" ", &how]);
    }
    text
}

fn unread(outcome: &Outcome) -> String {
    let failures = outcome.sources.owners.failures();
    failures.iter().map(|(id, failure)| format!(" Could not read {id}: {failure}.")).collect()
}

fn passed_over(outcome: &Outcome, keys: &[&str]) -> String {
    let mut sentences = String::new();
    for noted in outcome.sources.passed_over().iter().filter(|noted| keys.contains(&&*noted.label))
    {
        sentences += &format!(
            " Passed over {}, because {} is not a valid value: {}.",
            describe(&noted.source, outcome.settings.field, &[&noted.label]),
            quoted(&noted.text),
            noted.cure,
        );
    }
    sentences
}

fn hidden(rule: &Rule) -> String {
    format!(
        "is not checked by the rule for the {noun} {} in the namespaces {}, which an earlier rule \
         for that {noun} wholly hides. Put the narrower rule first in the policy's settings.",
        quoted(&rule.key),
        wording::list(rule.namespaces.iter().map(Glob::as_str)),
        noun = rule.field.noun(),
    )
}

/// `the annotation "centre" of its namespace`, as a source of these labels.
fn describe(source: &Source, field: Field, labels: &[&str]) -> String {
    let keys: Set<_> = labels.iter().map(|label| quoted(source.key_for(label))).collect();
    let (noun, keys) = (source.field.unwrap_or(field).noun(), wording::list(keys));
    match source.origin {
        Origin::Owner => format!("the {noun} {keys} of its owner"),
        Origin::Namespace => format!("the {noun} {keys} of its namespace"),
        Origin::OwnerName => "the name of its workload".to_owned(),
    }
}
