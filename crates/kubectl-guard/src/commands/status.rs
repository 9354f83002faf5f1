//! `status`: each edit, and how it stands.

use anyhow::Result;

use crate::{
    cli::{Format, Status},
    cluster::Object,
    guards::Guards,
    helm::Releases,
    output::edits::{self, EditRow},
    session::Session,
    standings::Standings,
    targets::Targets,
};

/// Reads only the objects that have a record or a pin.
pub fn run(session: &Session, options: &Status) -> Result<()> {
    let (guards, releases, console) =
        (Guards::read(session)?, Releases::new(session), session.console);
    let has_pins = |object: &Object| !guards.cover(object).entry.core().policy.pins.is_empty();
    let targets = Targets::read(session, &guards, &options.objects)?;
    let targets = targets.with_labels(options.selector.as_ref())?;
    let mut rows = Vec::new();
    targets.visit(
        session,
        &mut |object| object.has_record() || has_pins(object),
        &mut |object| {
            let standings = Standings::read(console, &guards, &releases, object)?;
            rows.extend(EditRow::all(&object.name, &standings.all)?);
            Ok(())
        },
    )?;
    rows.sort_by(|a, b| a.object.cmp(&b.object));

    // `--state` chooses what is printed, and hides nothing from `--fail-on`.
    edits::judge(console, &rows, &options.fail_on);
    let count = rows.len();
    rows.retain(|row| options.only.is_empty() || options.only.contains(&row.state));
    match options.listing.output {
        Format::Json => console.json(&rows)?,
        _ if rows.is_empty() => {
            let edits = if count == 0 { "edits" } else { "edits in such a state" };
            console.found_nothing(&format!("No {edits} found in {}.", targets.in_words(session)));
        }
        _ => edits::print_table(console, &rows)?,
    }
    Ok(())
}
