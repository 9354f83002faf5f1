//! `status`: each edit, and how it stands.

use anyhow::Result;

use crate::{
    cli::{Format, Status},
    cluster::Object,
    guards::Guards,
    output::edits::{self, EditRow},
    session::Session,
    targets::Targets,
};

pub fn run(session: &Session, options: &Status) -> Result<()> {
    let (guards, console) = (Guards::read(session)?, session.console);
    let has_pins = |object: &Object| !guards.cover(object).entry.core().policy.pins.is_empty();
    let mut rows = Vec::new();
    let targets = Targets::read(session, &guards, &options.objects, Vec::new())?;
    targets.visit(session, &|it| it.has_record() || has_pins(it), &mut |object| {
        rows.extend(EditRow::all(&object.name, &guards.standings(object)?)?);
        Ok(())
    })?;

    edits::judge(console, &rows, &options.fail_on);
    match options.listing.output {
        Format::Json => console.json(&rows)?,
        _ if rows.is_empty() => {
            console.found_nothing(&format!("No edits found in {}.", targets.in_words(session)))
        }
        format => edits::print_table(console, &rows, format)?,
    }
    Ok(())
}
