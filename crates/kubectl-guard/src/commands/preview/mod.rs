//! `preview`: what an upgrade would store, by the server's dry run of each write.
//!
//! 1. Find the stored object of each manifest, and through those the Helm releases.
//! 2. Try each write as the object's own tool would make it, and see what is left of the edits.
//! 3. Add the objects that those releases have and the manifests lack, which Helm would delete.

mod fates;
mod plan;

use anyhow::{Context, Result};
use guard::inspect::State;
use json::Json;
use serde::Serialize;
use serde_json::value::RawValue;

use self::{
    fates::Fates,
    plan::{Action, Step},
};
use crate::{
    cli::{Format, Preview},
    cluster::{ObjectName, Written},
    findings::Examiner,
    guards::Guards,
    output::{
        Console, diff,
        edits::{self, EditRow},
        text::counted,
    },
    session::Session,
};

/// The results of this many dry runs are held at a time.
const BATCH_SIZE: usize = 32;

/// What would become of one object.
#[derive(Serialize)]
struct Forecast {
    #[serde(flatten)]
    name: ObjectName,
    write: String,
    edits: Vec<EditRow>,
    /// `None` for one that would be deleted.
    object: Option<Box<RawValue>>,
    #[serde(skip)]
    diff: String,
}

/// Sends only dry runs.
pub fn run(session: &Session, options: &Preview) -> Result<()> {
    let Session { cluster, console, .. } = session;
    let steps = plan::steps(session, options)?;
    let guards = &Guards::read(session)?;
    let fates = Fates { console, examiner: Examiner { guards, managers: &options.managers } };

    let mut forecasts = Vec::new();
    for batch in steps.chunks(BATCH_SIZE) {
        let writes = Vec::from_iter(batch.iter().filter_map(|step| match &step.action {
            Action::Write(upgrade) => Some((&step.name, &upgrade.write)),
            Action::Create(_) | Action::Delete => None,
        }));
        let mut results = cluster.try_all(&writes).into_iter();
        for step in batch {
            let result =
                if matches!(step.action, Action::Write(_)) { results.next() } else { None };
            let written = result.transpose().context("the upgrade would fail");
            let forecast = written.and_then(|written| forecast(console, &fates, step, written));
            forecasts.extend(console.or_leave_out(&step.name, forecast));
        }
    }

    let mut lost = 0;
    for Forecast { edits: rows, .. } in &forecasts {
        edits::judge(console, rows, &options.fail_on);
        lost += rows.iter().filter(|row| row.state == State::Lost).count();
    }
    match options.listing.output {
        Format::Json => console.json(&forecasts)?,
        Format::Table | Format::Wide => print(console, forecasts, options.summary)?,
    }
    if lost > 0 {
        console.warn(&format!("The upgrade would lose {}.", counted(lost, "edit")));
    }
    Ok(())
}

fn forecast(
    console: &Console,
    fates: &Fates,
    step: &Step,
    written: Option<Written>,
) -> Result<Forecast> {
    let Step { name, action, stored, .. } = step;
    for warning in written.iter().flat_map(|written| &written.warnings) {
        console.relay(warning);
    }
    let result = written.map(|written| written.object);
    let (write, after) = match action {
        Action::Write(upgrade) => {
            (upgrade.manner.as_str(), result.as_ref().map(|object| &object.json))
        }
        Action::Create(manifest) => ("created", Some(manifest)),
        Action::Delete => ("deleted", None),
    };
    let nothing = &Json::empty_object();
    let versions =
        [stored.as_ref().map_or(nothing, |object| &object.json), after.unwrap_or(nothing)];
    let [_, shown] = diff::presentable(name, versions);
    Ok(Forecast {
        name: name.clone(),
        write: write.to_owned(),
        edits: EditRow::all(name, &fates.of(step, result.as_ref())?)?,
        object: after.map(|_| RawValue::from_string(shown.compact().into())).transpose()?,
        diff: diff::between(name, ["stored", "upgraded"], versions)?,
    })
}

fn print(console: &Console, forecasts: Vec<Forecast>, is_summary: bool) -> Result<()> {
    let (mut rows, mut unchanged) = (Vec::new(), 0);
    for Forecast { name, write, diff, edits, .. } in forecasts {
        rows.extend(edits);
        if diff.is_empty() {
            unchanged += 1;
            continue;
        }
        console.line(&format!("# {name} would be {write}"));
        if !is_summary {
            console.print(&format!("{diff}\n"));
        }
    }
    if unchanged > 0 {
        console.line(&format!("# {} would be unchanged", counted(unchanged, "object")));
    }
    edits::print_table(console, &rows)
}
