//! `scan`: the hand edits that nothing protects, and the commands that would adopt them.

use std::collections::HashSet;

use anyhow::Result;
use guard::inspect::HandEdit;
use serde::Serialize;

use crate::{
    bases::Base,
    cli::{Format, Scan},
    cluster::{Kind, Object, ObjectName},
    guards::{Guards, guard_for},
    hand_edits::Finder,
    helm::{ReleaseName, Releases},
    output::{
        edits::Values,
        table::{self, Cell},
    },
    session::Session,
    targets::Targets,
};

/// The API server rewrites much of these, and nobody tunes them by hand.
const UNSCANNED_GROUPS: [&str; 2] = ["apiextensions.k8s.io", "apiregistration.k8s.io"];

#[derive(Serialize)]
struct Finding {
    #[serde(flatten)]
    object: ObjectName,
    path: String,
    base: Option<String>,
    manager: Option<String>,
    #[serde(flatten)]
    values: Values,
    command: String,
}

struct Scanner<'a> {
    session: &'a Session<'a>,
    options: &'a Scan,
    releases: Releases<'a>,
    /// Each is reported once.
    unreadable: HashSet<ReleaseName>,
}

pub fn run(session: &Session, options: &Scan) -> Result<()> {
    let guards = Guards::read(session)?;
    let mut scanner =
        Scanner { session, options, releases: Releases::new(session), unreadable: HashSet::new() };
    let shipped = if options.objects.is_empty() { scanner.kinds_in_releases() } else { Vec::new() };
    let finder =
        |object: &Object| Finder { cover: guards.cover(object), editors: &options.editors };
    // A removal leaves no field manager behind, so each object that has a base is compared with it.
    let may_be_edited = |it: &Object| {
        let has_base =
            ReleaseName::of(it).is_some() || it.annotation(guard::LAST_APPLIED).is_some();
        has_base || finder(it).sees_a_person_in(it)
    };

    let mut findings = Vec::new();
    let targets = Targets::read(session, &guards, &options.objects, shipped)?;
    targets.visit(session, &may_be_edited, &mut |object| {
        let base = scanner.base_of(object)?;
        let edits = finder(object).find(object, base.as_ref())?.found;
        let command = scanner.command_for(object, base.is_some(), &edits);
        for HandEdit { path, editors, operators, manager, .. } in edits {
            findings.push(Finding {
                object: object.name.clone(),
                path: path.pointer(),
                base: base.as_ref().map(|it| it.source.to_string()),
                manager,
                values: Values::new(&editors, &operators)?,
                command: command.clone(),
            });
        }
        Ok(())
    })?;

    if findings.iter().any(|it| it.base.is_none()) {
        session.console.warn(
            "Some objects have no base, so the scan went by the field managers that people use. It sees no \
             removal there, and no part of a ConfigMap's key. `adopt --base FILE` records the exact edits.",
        );
    }
    match options.listing.output {
        Format::Json => session.console.json(&findings)?,
        _ if findings.is_empty() => {
            session.console.found_nothing(&format!(
                "No unprotected edits found in {}.",
                targets.in_words(session)
            ));
        }
        format => print(session, &findings, format)?,
    }
    Ok(())
}

impl Scanner<'_> {
    /// Those that could be guarded.
    fn kinds_in_releases(&mut self) -> Vec<Kind> {
        let Session { cluster, console, .. } = self.session;
        let mut kinds = Vec::new();
        for name in
            console.or_leave_out(&"Helm's releases", self.releases.names()).unwrap_or_default()
        {
            let release = self.releases.named(&name).unwrap_or_else(|error| {
                self.report(name, error);
                None
            });
            let manifests = release.iter().flat_map(|it| &it.manifests);
            kinds.extend(manifests.filter_map(|it| cluster.kinds.exact(&it.api_version, &it.kind)));
        }
        kinds.retain(|kind| {
            !UNSCANNED_GROUPS.contains(&kind.group.as_str())
                && guard_for(&ObjectName::new(kind.clone(), "any", "any")).is_ok()
        });
        kinds
    }

    fn base_of(&mut self, object: &Object) -> Result<Option<Base>> {
        if let Some(name) = ReleaseName::of(object) {
            if !self.unreadable.contains(&name) {
                match self.releases.named(&name) {
                    Ok(_) => return Base::from_cluster(&self.releases, object),
                    Err(error) => self.report(name, error),
                }
            }
            // The annotation of a Helm object is somebody's edited copy, and would hide those edits.
            return Ok(None);
        }
        Base::last_applied(object)
    }

    fn report(&mut self, name: ReleaseName, error: anyhow::Error) {
        self.session.console.leave_out(&"a base", error);
        self.unreadable.insert(name);
    }

    fn command_for(&self, object: &Object, has_base: bool, edits: &[HandEdit]) -> String {
        if !has_base {
            let paths = Vec::from_iter(edits.iter().map(|it| it.path.pointer()));
            return self.session.suggestion("keep", object, &paths);
        }
        let editors =
            self.options.editors.managers.iter().flat_map(|it| ["--editor".to_owned(), it.clone()]);
        self.session.suggestion("adopt", object, &Vec::from_iter(editors))
    }
}

fn print(session: &Session, findings: &[Finding], format: Format) -> Result<()> {
    let cells = |Finding { object, path, base, manager, values, .. }: &Finding| {
        let [editors, operators] = values.cells(format);
        let [base, manager] =
            [base, manager].map(|it| Cell::plain(it.as_deref().unwrap_or_default()));
        [
            Cell::plain(&object.namespace),
            Cell::plain(object.short()),
            Cell::plain(path),
            base,
            manager,
            editors,
            operators,
        ]
    };
    let head = ["NAMESPACE", "OBJECT", "PATH", "BASE", "MANAGER", "EDITOR", "OPERATOR"];
    table::print(session.console, head, findings.iter().map(cells))?;

    let mut commands = Vec::from_iter(findings.iter().map(|it| &it.command));
    commands.dedup();
    session.console.print("\nTo protect them:\n");
    commands.iter().for_each(|command| session.console.line(&format!("  {command}")));
    Ok(())
}
