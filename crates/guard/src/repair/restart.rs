//! The time that `kubectl rollout restart` writes into a pod template.

use json::Json;
use merge::{Rules, Scope, path::Path};

const RESTARTED_AT: [&str; 5] =
    ["spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt"];

/// Dropping the time, or going back to an earlier one, would restart the Pods again. It is not
/// recorded, because an operator that sets a later one must be able to restart them too.
pub fn keep_restart(rules: &Rules, document: &mut Json, stored: &Json) -> Option<()> {
    let is_guarded =
        || !rules.schema.holds_texts && (rules.scope)(&Path::from_iter(RESTARTED_AT)) == Scope::All;
    let last = stored.at(&RESTARTED_AT).filter(|_| is_guarded())?;
    let [template @ .., _, _, _] = &RESTARTED_AT;
    let is_stale = match document.at(&RESTARTED_AT) {
        Some(sent) => seconds(&sent.as_str()?)? < seconds(&last.as_str()?)?,
        None => document.at(template)?.is_object(),
    };
    is_stale.then(|| document.set_at(&RESTARTED_AT, Some(last.clone())))
}

/// Seconds since a fixed day, from RFC 3339. kubectl writes its user's time zone.
fn seconds(time: &str) -> Option<i64> {
    let number = |at: usize, digits: usize| time.get(at..at + digits)?.parse::<i64>().ok();
    let (year, month, day) = (number(0, 4)?, number(5, 2)?, number(8, 2)?);
    // A year that starts in March ends with its leap day.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
    let zone = time.len().checked_sub(6)?;
    let offset = || Some(number(zone + 1, 2)? * 60 + number(zone + 4, 2)?);
    let ahead = match time.as_bytes().get(zone)? {
        b'+' => offset()?,
        b'-' => -offset()?,
        _ => 0,
    };
    Some(((days * 24 + number(11, 2)?) * 60 + number(14, 2)? - ahead) * 60 + number(17, 2)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compares_times_across_zones_and_months() {
        let gap = |a, b| seconds(a).unwrap() - seconds(b).unwrap();
        assert_eq!(gap("2028-03-01T01:00:00+02:00", "2028-02-29T23:00:00Z"), 0);
        assert_eq!(gap("2027-01-01T00:00:01.5Z", "2026-12-31T18:30:00-05:30"), 1);
        assert_eq!(seconds("yesterday"), None);
    }
}
