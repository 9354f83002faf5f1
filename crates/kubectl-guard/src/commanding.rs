//! Giving the policy a command: an editor's write of annotations that the policy consumes.

use anyhow::{Result, anyhow, bail};
use http::StatusCode;
use json::Json;
use operator_guard::EDIT_MANAGER;
use serde_json::{Map, Value, json};

use crate::{
    cli::Writing,
    cluster::{Object, Verb, Write, Written, is_refusal},
    guards::{Guards, OPT_IN_LABEL, Protection, guard_for},
    output::values,
    session::Session,
};

/// How often a write follows an object whose status keeps changing.
const MAX_TRIES: usize = 5;

pub struct Commander<'a> {
    pub session: &'a Session<'a>,
    pub guards: &'a Guards,
    pub writing: &'a Writing,
    /// Whether an object that needs the label for `optIn` is given it.
    pub may_opt_in: bool,
}

/// Annotations and their values.
pub type Commands<'a> = [(&'static str, Option<&'a str>)];

impl Commander<'_> {
    /// Returns the object as it is stored afterwards, or would be.
    pub fn give(&self, object: &Object, commands: &Commands) -> Result<Object> {
        // A command that nothing consumes would stay on the object, so a dry run goes first.
        let (mut opts_in, mut written) = (false, self.write(object, commands, false, true)?);
        if self.may_opt_in && unconsumed(&written, commands).is_some() {
            (opts_in, written) = (true, self.write(object, commands, true, true)?);
        }
        if let Some(command) = unconsumed(&written, commands) {
            return Err(self.explain_silence(object, command));
        }
        if !self.writing.dry_run {
            written = self.write(object, commands, opts_in, false)?;
            if let Some(command) = unconsumed(&written, commands) {
                bail!(
                    "the policy stopped acting during the write; remove the annotation {command}, and try again"
                );
            }
        }
        written.warnings.iter().for_each(|warning| self.session.console.warn(warning));
        if opts_in {
            self.report(object, &format!("labelled {OPT_IN_LABEL}=true"));
        }
        Ok(written.object)
    }

    /// Says what was done, as kubectl does.
    pub fn report(&self, object: &Object, done: &str) {
        let suffix = if self.writing.dry_run { " (dry run)" } else { "" };
        self.session.console.line(&format!("{} {done}{suffix}", object.name.short()));
    }

    fn write(
        &self,
        object: &Object,
        commands: &Commands,
        opts_in: bool,
        is_dry_run: bool,
    ) -> Result<Written> {
        let cluster = &self.session.cluster;
        let given =
            commands.iter().filter_map(|&(name, value)| Some((name.to_owned(), value?.into())));
        let annotations = Map::from_iter(given);
        let labels: Value = if opts_in { json!({OPT_IN_LABEL: "true"}) } else { json!({}) };
        let mut latest = object.clone();
        for _ in 0..MAX_TRIES {
            let version = latest.text_at(&["metadata", "resourceVersion"]);
            let body = json!({"metadata": {"resourceVersion": version, "annotations": annotations, "labels": labels}});
            let write = Write { verb: Verb::MergePatch, manager: EDIT_MANAGER, body };
            match cluster.write(&object.name, &write, is_dry_run) {
                Err(error) if is_refusal(&error, StatusCode::CONFLICT) => {
                    latest = cluster.get(&object.name)?
                }
                written => return written,
            }
            if substance(&latest) != substance(object) {
                break;
            }
        }
        bail!(
            "{} has changed meanwhile, so nothing was written; look at it, and try again",
            object.name
        )
    }

    fn explain_silence(&self, object: &Object, command: &str) -> anyhow::Error {
        let (name, protection) = (&object.name, self.guards.cover(object).protection);
        let causes = "it is older than this plugin, is not active yet, or is kept from this object by a selector";
        match protection {
            Protection::OnceOptedIn if !self.may_opt_in => {
                anyhow!(
                    "no guard covers {name} without the label {OPT_IN_LABEL}=true, so nothing was written"
                )
            }
            Protection::Guarded | Protection::OnceOptedIn => {
                anyhow!("the policy did not act on {command}, so nothing was written: {causes}")
            }
            Protection::None | Protection::Unknown => match guard_for(name) {
                Ok(guard) => {
                    self.session.console.print(&values::guards(&[(
                        values::name_for(name),
                        guard.written().clone(),
                    )]));
                    let cause = match protection {
                        Protection::None => "no guard covers",
                        _ => "the policy is absent or older than this plugin, or no guard covers",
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

fn unconsumed(written: &Written, commands: &Commands) -> Option<&'static str> {
    let mut given = commands.iter().filter(|(_, value)| value.is_some()).map(|(name, _)| *name);
    given.find(|name| written.object.annotation(name).is_some())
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
    BOOKKEEPING.iter().for_each(|path| json.set_at(path, None));
    json
}
