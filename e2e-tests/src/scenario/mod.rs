//! A scenario is the history of one object, kept as data. e2e-tests/README.md has the format.

mod expect;
mod objects;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

pub use self::{
    expect::{Expect, OVERRIDES},
    objects::{request, spelling, value_at},
};
use crate::{
    canned::CannedCluster,
    engine::{Engine, Outcome, Responder},
};

const OPERATOR: &str = "system:serviceaccount:operators:controller";

/// A file of scenarios. `shared` is only a home for YAML anchors.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "shared")]
    _shared: Value,
    scenarios: Vec<Scenario>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    pub settings: Value,
    #[serde(default)]
    pub cluster: CannedCluster,
    /// The object as it is stored before the first step.
    pub stored: Option<Value>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// What happens, in words, for `make demo` and for failures.
    pub story: String,
    /// `operator`, or a user's name. The default is a person.
    pub by: Option<String>,
    /// The request's `options.fieldManager`.
    pub manager: Option<String>,
    pub create: Option<Value>,
    /// An UPDATE that sends this whole object.
    pub replace: Option<Value>,
    /// An UPDATE that sends the stored object with this merge patch applied.
    pub edit: Option<Value>,
    /// A merge patch that is stored while the policy is down.
    pub bypass: Option<Value>,
    pub audit: bool,
    /// Merge patches of the request, and of the settings from this step on.
    pub request: Option<Value>,
    pub settings: Option<Value>,
    pub expect: Expect,
}

/// What one step sent and what came of it.
pub struct Played {
    pub step: Step,
    pub sent: Value,
    pub outcome: Outcome,
    /// Whether an instance that may patch has answered.
    pub is_mutating: bool,
    pub before: Option<Value>,
    /// What the API server would hold afterwards.
    pub stored: Option<Value>,
}

pub fn load(path: &std::path::Path) -> Result<Vec<Scenario>> {
    Ok(crate::read_document::<File>(path)?.scenarios)
}

impl Scenario {
    /// Plays every step, failing at the first whose expectations do not hold.
    pub fn play(&self, engine: &dyn Engine) -> Result<Vec<Played>> {
        let mut settings = self.settings.clone();
        let mut stored = self.stored.as_ref().map(objects::complete);
        let mut played = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            if let Some(patch) = &step.settings {
                json_patch::merge(&mut settings, patch);
            }
            if let Some(patch) = &step.bypass {
                stored =
                    Some(objects::edited(stored.as_ref().context("nothing is stored")?, patch));
                continue;
            }
            let result = self.play_step(step, &settings, stored, engine);
            let result = result.with_context(|| format!("step {} {}", index + 1, step.story))?;
            stored = result.stored.clone();
            played.push(result);
        }
        Ok(played)
    }

    fn play_step(
        &self,
        step: &Step,
        settings: &Value,
        before: Option<Value>,
        engine: &dyn Engine,
    ) -> Result<Played> {
        let request = step.request(before.as_ref())?;
        let cluster = self.cluster.responder();
        let outcome = engine.validate(&request, settings, &cluster)?;
        let sent = request["object"].clone();
        let result = outcome.mutated_object.clone().unwrap_or_else(|| sent.clone());
        let stored = if outcome.accepted { Some(result) } else { before.clone() };
        let is_mutating = settings["mutate"] != false && !step.audit;
        let played = Played { step: step.clone(), sent, outcome, is_mutating, before, stored };
        step.expect
            .check(&played)
            .with_context(|| format!("the policy said: {}", played.outcome.told()))?;

        if played.outcome.accepted && !step.audit {
            let mut request = request;
            request["object"] = played.stored.clone().into();
            accepts_own_output(engine.in_process(), &request, settings, &cluster)?;
        }
        Ok(played)
    }
}

/// The API server may call a mutating instance again with its own result, and may have a validating
/// instance behind it. Neither may refuse that result or change it.
fn accepts_own_output(
    engine: &dyn Engine,
    request: &Value,
    settings: &Value,
    cluster: &Responder,
) -> Result<()> {
    let mut validating = settings.clone();
    validating["mutate"] = false.into();
    for (pass, settings) in [("a second pass", settings), ("mutate: false", &validating)] {
        let outcome = engine.validate(request, settings, cluster)?;
        ensure!(outcome.accepted, "{pass} refused the result: {}", outcome.told());
        if let Some(patched) = &outcome.mutated_object {
            bail!("{pass} made a patch: {}", json_patch::diff(&request["object"], patched));
        }
    }
    Ok(())
}

impl Step {
    fn request(&self, stored: Option<&Value>) -> Result<Value> {
        let user = match self.by.as_deref() {
            Some("operator") => OPERATOR,
            other => other.unwrap_or("alice"),
        };
        let mut request = match (&self.create, &self.replace, &self.edit, self.audit, stored) {
            (Some(object), None, None, false, _) => request(&objects::complete(object), None, user),
            (None, Some(object), None, false, Some(_)) => {
                request(&objects::complete(object), stored, user)
            }
            (None, None, Some(patch), false, Some(old)) => {
                request(&objects::edited(old, patch), stored, user)
            }
            (None, None, None, true, Some(object)) => objects::audit_request(object),
            _ => bail!(
                "a step needs one of create, replace, edit, bypass and audit; all but create need a stored object"
            ),
        };
        if let Some(manager) = &self.manager {
            request["options"]["fieldManager"] = manager.as_str().into();
        }
        if let Some(patch) = &self.request {
            json_patch::merge(&mut request, patch);
        }
        Ok(request)
    }
}
