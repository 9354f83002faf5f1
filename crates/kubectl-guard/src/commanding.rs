//! Giving the policy a command: an editor's write of an annotation that the policy consumes.

use std::fmt;

use anyhow::{Result, anyhow, bail, ensure};
use http::StatusCode;
use json::Json;
use merge::path::{Path, Pattern};
use operator_guard::EDIT_MANAGER;
use serde_json::{Value, json};

use crate::{
    cli::Writing,
    cluster::{Object, ObjectName, Verb, Write, Written, is_refusal},
    guards::{Guards, OPT_IN_LABEL, Protection, guard_for},
    output::values,
    session::Session,
};

/// How often a write follows an object whose status keeps changing.
pub const MAX_TRIES: usize = 5;

/// Writes as an editor, and says what came of it.
#[derive(Clone, Copy)]
pub struct Commander<'a> {
    pub session: &'a Session<'a>,
    pub guards: &'a Guards,
    pub writing: &'a Writing,
}

/// One write that carries a command.
#[derive(Clone)]
pub struct Order {
    command: &'static str,
    /// A JSON merge patch.
    patch: Value,
    /// Whether it rests on values that were read, and so must find the object unchanged.
    rests_on_values: bool,
}

impl Order {
    /// `command` is the annotation. Giving edits up rests on no value, so that it gets through while
    /// an operator rewrites the object many times a second.
    pub fn new(command: &'static str, argument: String) -> Self {
        let patch = json!({"metadata": {"annotations": {command: argument}}});
        Self { command, patch, rests_on_values: records_edits(command) }
    }

    /// A command that takes paths.
    pub fn on_paths(command: &'static str, paths: &[Path]) -> Self {
        Self::new(command, Vec::from_iter(paths.iter().map(Path::pointer)).join(","))
    }

    /// Adds the reason, if there is one.
    pub fn because(self, reason: &Option<String>) -> Self {
        match reason {
            Some(reason) => self.and(json!({"metadata": {"annotations": {guard::REASON: reason}}})),
            None => self,
        }
    }

    /// Changes values in the same write.
    pub fn changing(self, mut patch: Value) -> Self {
        json_patch::merge(&mut patch, &self.patch);
        Self { patch, rests_on_values: true, ..self }
    }

    fn and(mut self, more: Value) -> Self {
        json_patch::merge(&mut self.patch, &more);
        self
    }

    fn is_consumed_in(&self, written: &Written) -> bool {
        written.object.annotation(self.command).is_none()
    }
}

fn records_edits(command: &str) -> bool {
    command == guard::KEEP || command == guard::IMPORT
}

impl Commander<'_> {
    /// Returns the object as it is stored afterwards, or would be.
    pub fn give(&self, object: &Object, order: &Order) -> Result<Object> {
        match self.offer(object, order)? {
            Some(result) => Ok(result),
            None => Err(self.explain_silence(object, order)),
        }
    }

    /// The same, but `None` where the policy does not act on the object, and nothing is written.
    pub fn offer(&self, object: &Object, order: &Order) -> Result<Option<Object>> {
        // A command that nothing consumes would stay on the object, so a dry run goes first.
        let mut order = order.clone();
        let mut written = self.write(object, &order, true)?;
        let opts_in = records_edits(order.command) && !order.is_consumed_in(&written);
        if opts_in {
            order = order.and(json!({"metadata": {"labels": {OPT_IN_LABEL: "true"}}}));
            written = self.write(object, &order, true)?;
        }
        if !order.is_consumed_in(&written) {
            return Ok(None);
        }
        if !self.writing.dry_run {
            written = self.write(object, &order, false)?;
            ensure!(
                order.is_consumed_in(&written),
                "the policy stopped acting during the write; remove the annotation {}, and try again",
                order.command
            );
        }
        for warning in &written.warnings {
            self.session.console.relay(warning);
        }
        if opts_in {
            self.report(&object.name, &format!("labelled {OPT_IN_LABEL}=true"));
        }
        Ok(Some(written.object))
    }

    /// Says what was done, as kubectl does.
    pub fn report(&self, object: &ObjectName, done: &str) {
        let place = match self.session.scope() {
            Some(namespace) if namespace == object.namespace => object.short(),
            _ => object.to_string(),
        };
        self.session.console.line(&format!("{place} {done}{}", self.writing.suffix()));
    }

    fn write(&self, object: &Object, order: &Order, is_dry_run: bool) -> Result<Written> {
        let cluster = &self.session.cluster;
        let send = |body| {
            let write = Write { verb: Verb::MergePatch, manager: EDIT_MANAGER.to_owned(), body };
            cluster.write(&object.name, &write, is_dry_run)
        };
        if !order.rests_on_values {
            return send(order.patch.clone());
        }
        let mut latest = object.clone();
        for _ in 0..MAX_TRIES {
            let version = latest.text_at(&["metadata", "resourceVersion"]);
            match send(order.clone().and(json!({"metadata": {"resourceVersion": version}})).patch) {
                Err(error) if is_refusal(&error, StatusCode::CONFLICT) => {
                    latest = cluster.get(&object.name)?;
                }
                written => return written,
            }
            if substance(&latest) != substance(object) {
                break;
            }
        }
        bail!(ChangedMeanwhile(object.name.to_string()))
    }

    fn explain_silence(&self, object: &Object, order: &Order) -> anyhow::Error {
        let (name, protection) = (&object.name, self.guards.cover(object).protection);
        match protection {
            Protection::OnceOptedIn | Protection::None if !records_edits(order.command) => {
                let forget = self.session.suggestion("forget", name, &[]);
                anyhow!(
                    "no guard covers {name}, so nothing was written; `{forget}` takes its record off"
                )
            }
            Protection::Guarded | Protection::OnceOptedIn => anyhow!(
                "the policy did not act on {name}, so nothing was written; `{}` looks for the cause",
                self.session.kubectl(&["guard", "doctor"])
            ),
            Protection::None | Protection::Unknown => match guard_for(name) {
                Ok(guard) => {
                    let entry = (values::name_for(name), guard.written().clone());
                    self.session.console.print(&values::guards(&[entry]));
                    let cause = match protection {
                        Protection::None => "no guard covers",
                        _ => "the policy is absent, or no guard covers",
                    };
                    anyhow!(
                        "{cause} {name}, so nothing was written; add the guard above to the chart's values, and try again"
                    )
                }
                Err(reason) => reason.context(format!("{name} cannot be guarded")),
            },
        }
    }
}

/// An order that rests on values has found others in the object of this name.
#[derive(Debug)]
pub struct ChangedMeanwhile(String);

impl fmt::Display for ChangedMeanwhile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.0;
        write!(
            formatter,
            "{name} has changed meanwhile, so nothing was written; look at it, and try again"
        )
    }
}

/// The paths that somebody typed after an object.
pub fn patterns(typed: &[String]) -> Result<Vec<Pattern>> {
    ensure!(
        !typed.is_empty(),
        "name a path after the object, as `status` prints them, or '*' for all"
    );
    let pattern = |text: &String| {
        Pattern::parse(text).map_err(|_| {
            anyhow!("\"{text}\" is no path; write one as /key/field, with ~0 for ~ and ~1 for /")
        })
    };
    typed.iter().map(pattern).collect()
}

/// The object without what its controller writes as it goes, which no command depends on.
fn substance(object: &Object) -> Json {
    const BOOKKEEPING: [&[&str]; 5] = [
        &["status"],
        &["metadata", "resourceVersion"],
        &["metadata", "generation"],
        &["metadata", "managedFields"],
        &["metadata", "annotations", "deployment.kubernetes.io/revision"],
    ];
    let mut json = object.json.clone();
    for path in BOOKKEEPING {
        json.set_at(path, None);
    }
    json
}
