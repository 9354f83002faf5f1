//! `findings → the few changes that would end them`, those that mend the most first.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use anyhow::Result;
use operator_guard::{Field, LabelFault, LabelFinding, LabelSource};
use serde::Serialize;

use crate::{
    cli::Format,
    cluster::{Object, ObjectName},
    output::{
        Console,
        table::{self, Cell},
    },
    session::Session,
};

const NAMES_IN_A_CELL: usize = 3;

/// The workloads that each change would mend.
#[derive(Default)]
pub struct Summary(BTreeMap<Change, BTreeSet<String>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    namespace: String,
    field: Field,
    label: String,
    cure: Cure,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cure {
    /// `verb` is kubectl's. The namespace may have the key, with a value that the rule passes over.
    OnNamespace {
        verb: &'static str,
        key: String,
        is_present: bool,
    },
    OnWorkload(String),
}

/// One change, as it is printed.
#[derive(Serialize)]
pub struct Mend {
    namespace: String,
    /// `labels` or `annotations`.
    section: &'static str,
    label: String,
    cure: String,
    /// Where one command on the namespace is the cure.
    command: Option<String>,
    workloads: Vec<String>,
}

impl Cure {
    fn in_words(&self) -> String {
        match self {
            Self::OnWorkload(cure) => cure.clone(),
            Self::OnNamespace { key, is_present: true, .. } => {
                format!("give the namespace's {key} a value that the rule allows")
            }
            Self::OnNamespace { verb, key, .. } => format!("{verb} the namespace with {key}"),
        }
    }

    fn command(&self, session: &Session, namespace: &str) -> Option<String> {
        let Self::OnNamespace { verb, key, is_present } = self else { return None };
        let label = format!("{key}=<value>");
        let mut words = vec![*verb, "namespace", namespace, &label];
        if *is_present {
            words.push("--overwrite");
        }
        Some(session.kubectl(&words))
    }
}

impl Summary {
    /// Notes the change that would end this finding.
    pub fn add(
        &mut self,
        finding: &LabelFinding,
        workload: &ObjectName,
        namespace: Option<&Object>,
    ) {
        let on_namespace = |source: &LabelSource| {
            let LabelSource::Namespace(field, key) = source else { return None };
            let is_present = namespace?.json.at(&["metadata", field.name(), key]).is_some();
            Some(Cure::OnNamespace { verb: field.verb(), key: key.clone(), is_present })
        };
        let cure = match &finding.fault {
            LabelFault::Missing(sources) => {
                let cure =
                    sources.iter().find_map(on_namespace).filter(|_| workload.kind.is_namespaced);
                cure.unwrap_or(Cure::OnWorkload(match sources.first() {
                    Some(LabelSource::Owner(field, key)) => {
                        format!("{} each workload with {key}", field.verb())
                    }
                    _ => format!(
                        "add it to each workload's {}, or its pod templates'",
                        finding.field.name()
                    ),
                }))
            }
            LabelFault::NeedsIntegration(name) => {
                Cure::OnWorkload(format!("add {name} to integrations, so that its owner is read"))
            }
            LabelFault::Wrong(reason) => Cure::OnWorkload(format!("it {reason}")),
            LabelFault::Unchecked => {
                Cure::OnWorkload("unknown, since an owner cannot be read".to_owned())
            }
        };
        let change = Change {
            namespace: workload.namespace.clone(),
            field: finding.field,
            label: finding.key.clone(),
            cure,
        };
        self.0.entry(change).or_default().insert(workload.short());
    }

    /// Those that mend the most workloads come first.
    pub fn mends(self, session: &Session) -> Vec<Mend> {
        let mut mends = Vec::new();
        for (Change { namespace, field, label, cure }, workloads) in self.0 {
            let (command, cure) = (cure.command(session, &namespace), cure.in_words());
            let (section, workloads) = (field.name(), Vec::from_iter(workloads));
            mends.push(Mend { namespace, section, label, cure, command, workloads });
        }
        mends.sort_by_key(|mend| Reverse(mend.workloads.len()));
        mends
    }
}

/// The table, and below it the commands.
pub fn print(console: &Console, mends: &[Mend], format: Format) -> Result<()> {
    let cells = |Mend { namespace, label, cure, workloads, .. }: &Mend| {
        let names = match workloads.split_at_checked(NAMES_IN_A_CELL) {
            Some((first, rest)) if format == Format::Table && !rest.is_empty() => {
                format!("{} and {} more", first.join(", "), rest.len())
            }
            _ => workloads.join(", "),
        };
        [namespace, label, &workloads.len().to_string(), cure, &names].map(Cell::plain)
    };
    table::print(
        console,
        ["NAMESPACE", "LABEL", "MENDS", "CURE", "WORKLOADS"],
        mends.iter().map(cells),
    )?;

    let commands = Vec::from_iter(mends.iter().filter_map(|mend| mend.command.as_ref()));
    if !commands.is_empty() {
        console.print("\nTo mend the namespaces, fill in the values:\n");
        for command in commands {
            console.line(&format!("  {command}"));
        }
    }
    Ok(())
}
