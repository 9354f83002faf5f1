//! `scan`: the changes that nothing protects, and the commands that would adopt them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use guard::inspect::Side;

use serde::Serialize;

use crate::{
    cli::{Scan, ScanFormat},
    cluster::ObjectName,
    findings::{self, Examiner, Found, Verdict},
    guards::{Guards, Protection, guard_for, named_guards},
    helm::Releases,
    output::{
        edits::Values,
        table::{self, Cell},
        values,
    },
    session::Session,
};

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    object: ObjectName,
    /// Empty for the object as a whole.
    path: String,
    finding: Verdict,
    base: Option<String>,
    manager: Option<String>,
    #[serde(flatten)]
    values: Values,
    /// What adopts it, once a guard covers the object.
    command: Option<String>,
}

/// Prints the findings, and then what was not looked at.
pub fn run(session: &Session, options: &Scan) -> Result<()> {
    let (guards, console) = (&Guards::read(session)?, session.console);
    let examiner = Examiner { guards, managers: &options.managers };
    let (mut rows, mut unguarded) = (Vec::new(), BTreeSet::new());
    let coverage = findings::sweep(session, examiner, &options.objects, &mut |found| {
        if let Found::Object(object, examination) = &found
            && !examination.keepable().is_empty()
            && matches!(guards.cover(object).protection, Protection::None | Protection::Unknown)
        {
            unguarded.insert(object.name.clone());
        }
        rows.extend(rows_of(session, options, found)?);
        Ok(())
    })?;
    rows.sort_by(|a, b| a.object.cmp(&b.object));

    options.fail_on.judge(console, rows.len());
    match options.output {
        ScanFormat::Json => console.json(&rows)?,
        ScanFormat::Values => console.print(&needed_guards(session, guards, &unguarded)?),
        _ if rows.is_empty() => {
            console.found_nothing(&format!("No unprotected edits found in {}.", coverage.place));
        }
        ScanFormat::Table | ScanFormat::Wide => {
            let head =
                ["NAMESPACE", "OBJECT", "PATH", "FINDING", "BASE", "MANAGER", "YOURS", "SHIPPED"];
            table::print(console, head, rows.iter().map(Row::cells))?;
            advise(session, options, &rows, !unguarded.is_empty());
        }
    }
    console.note(&coverage.in_words());
    Ok(())
}

fn rows_of(session: &Session, options: &Scan, found: Found) -> Result<Vec<Row>> {
    let (object, examination) = match found {
        Found::Object(object, examination) => (&object.name, examination),
        Found::Deleted(object, source) => {
            return Ok(vec![Row {
                object: object.clone(),
                path: String::new(),
                finding: Verdict::Deleted,
                base: Some(source.to_string()),
                manager: None,
                values: Values::new(&Side::Nothing, &Side::Unknown)?,
                command: None,
            }]);
        }
    };
    let command = match examination.base {
        Some(_) => session.suggestion("adopt", object, &options.managers.as_flags()),
        None => {
            let paths = Vec::from_iter(examination.keepable().iter().map(|path| path.pointer()));
            session.suggestion("keep", object, &Vec::from_iter(paths.iter().map(String::as_str)))
        }
    };
    let mut rows = Vec::new();
    for finding in examination.findings {
        rows.push(Row {
            object: object.clone(),
            path: finding.path.pointer(),
            finding: finding.verdict,
            base: examination.base.as_ref().map(|base| base.source.to_string()),
            manager: finding.manager,
            values: Values::new(&finding.yours, &finding.shipped)?,
            command: Some(command.clone()).filter(|_| finding.verdict == Verdict::Keepable),
        });
    }
    Ok(rows)
}

impl Row {
    fn cells(&self) -> [Cell; 8] {
        let [yours, shipped] = self.values.cells();
        [
            Cell::plain(&self.object.namespace),
            Cell::tail(self.object.short()),
            Cell::tail(&self.path),
            Cell::plain(self.finding.name()),
            Cell::plain(self.base.as_deref().unwrap_or_default()).optional(),
            Cell::plain(self.manager.as_deref().unwrap_or_default()).optional(),
            yours,
            shipped,
        ]
    }
}

/// Says what each kind of finding means, and what to run.
fn advise(session: &Session, options: &Scan, rows: &[Row], needs_guards: bool) {
    let console = session.console;
    let command = |name: &str, rest: &[&str]| {
        let objects = Vec::from_iter(options.objects.iter().map(String::as_str));
        session.suggestion_in_scope(name, &[&objects, &options.managers.as_flags(), rest].concat())
    };
    for verdict in BTreeSet::from_iter(rows.iter().map(|row| row.finding)) {
        let advice = match verdict {
            Verdict::Keepable => "To protect these, run:",
            Verdict::Excluded => "The guard's `follow` or `fields` leaves these to the operator.",
            Verdict::Unkeepable => "No guard can keep these. Move them into what is shipped.",
            Verdict::Deleted => "The next upgrade brings these objects back.",
            Verdict::Unplaced => {
                "Say who made these, with --editor or --operator MANAGER, or give `adopt` a --base."
            }
        };
        console.print(&format!("\n{}: {advice}\n", verdict.name()));
        if verdict != Verdict::Keepable {
            continue;
        }
        if needs_guards {
            console.line(&format!("  {} > guards.yaml", command("scan", &["-o", "values"])));
            console.line("  # Add guards.yaml to the values of operator-guard's chart, and then:");
        }
        if options.objects.is_empty() {
            console.line(&format!("  {}", command("adopt", &[])));
        } else {
            let mut commands = Vec::from_iter(rows.iter().filter_map(|row| row.command.as_ref()));
            commands.dedup();
            for command in commands {
                console.line(&format!("  {command}"));
            }
        }
    }
    if rows.iter().any(|row| row.base.is_none()) {
        console.warn(
            "Without a base, a finding is a whole field, which may hold more than was edited. \
             `adopt OBJECT --base FILE` records the exact edits.",
        );
    }
}

/// With the guards that an earlier scan printed, since this file may take the place of that one.
fn needed_guards(
    session: &Session,
    guards: &Guards,
    unguarded: &BTreeSet<ObjectName>,
) -> Result<String> {
    let mut entries = BTreeMap::new();
    let releases = Releases::new(session);
    for policy in &guards.instances {
        let release = releases.of(policy).unwrap_or_else(|error| {
            let loss = "The guards of earlier scans are not repeated, since the plugin";
            session.console.warn(&format!("{loss} {error:#}"));
            None
        });
        let Some(release) = release else { continue };
        entries.extend(named_guards(&release).filter(|(name, _)| values::is_generated(name)));
    }
    for object in unguarded {
        entries.insert(values::name_for(object), guard_for(object)?.written().clone());
    }
    Ok(values::guards(&Vec::from_iter(entries)))
}
