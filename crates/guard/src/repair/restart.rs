//! The time that `kubectl rollout restart` writes into a pod template.

use chrono::{DateTime, FixedOffset};
use json::Json;
use merge::{Rules, Scope, path::Path};

const RESTARTED_AT: [&str; 5] =
    ["spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"];

/// Dropping the time, or going back to an earlier one, would restart the Pods again. It is not
/// recorded, because an operator that sets a later one must be able to restart them too.
pub fn keep_restart(rules: &Rules, document: &mut Json, stored: &Json) -> Option<()> {
    let is_guarded = || (rules.scope)(&Path::from_iter(RESTARTED_AT)) == Scope::All;
    let last = stored.at(&RESTARTED_AT).filter(|_| is_guarded())?;
    let [template @ .., _, _, _] = &RESTARTED_AT;
    let is_stale = match document.at(&RESTARTED_AT) {
        Some(sent) => time(sent)? < time(last)?,
        None => document.at(template)?.is_object(),
    };
    if is_stale {
        document.set_at(&RESTARTED_AT, Some(last.clone()));
    }
    Some(())
}

/// kubectl writes its user's time zone.
fn time(value: &Json) -> Option<DateTime<FixedOffset>> {
    DateTime::parse_from_rfc3339(&value.as_str()?).ok()
}
