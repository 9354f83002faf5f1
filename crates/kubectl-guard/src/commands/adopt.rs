//! `adopt`: records how objects differ from their bases.

use anyhow::{Result, anyhow, ensure};
use guard::inspect::{Standing, State};

use crate::{
    bases::Base,
    cli::Adopt,
    cluster::Object,
    commanding::{Commander, Order},
    findings::{self, Examination, Examiner, Finding, Found, Verdict},
    guards::{Guards, Protection, unsaved},
    helm::Releases,
    output::{
        edits::{self, EditRow},
        text::counted,
    },
    session::Session,
    targets,
};

struct Adopter<'a> {
    commander: Commander<'a>,
    examiner: Examiner<'a>,
    options: &'a Adopt,
}

/// Adopts the named object, or else all that a scan finds.
pub fn run(session: &Session, options: &Adopt) -> Result<()> {
    let guards = &Guards::read(session)?;
    let adopter = Adopter {
        commander: Commander { session, guards, writing: &options.writing },
        examiner: Examiner { guards, managers: &options.managers },
        options,
    };
    if options.object.is_empty() { adopter.adopt_all() } else { adopter.adopt_named() }
}

impl Adopter<'_> {
    fn adopt_named(&self) -> Result<()> {
        let Commander { session, guards, .. } = self.commander;
        let object = &targets::only_object(session, guards, &self.options.object)?;
        let bases = match &self.options.base {
            Some(path) => vec![Base::from_file(path, object)?],
            None => Base::from_cluster(&Releases::new(session), object)?,
        };
        ensure!(
            !bases.is_empty(),
            "neither Helm nor a last-applied annotation says what was shipped as {}; give that \
             manifest with --base, or name the paths to `keep`",
            object.name
        );
        let examination = self.examiner.examine(object, bases)?;
        for finding in &examination.findings {
            self.explain(finding);
        }
        if examination.keepable().is_empty() {
            session.console.found_nothing(&format!("{} has no edits to adopt.", object.name));
            if guards.standings(object)?.iter().any(|standing| standing.state == State::Conflict) {
                session.console.note(
                    "To merge a text that stayed whole, give --base the manifest from before it was \
                     edited, as `helm get manifest --revision N` prints it.",
                );
            }
            return Ok(());
        }
        let adopted = self.adopt(object, &examination)?;
        edits::print_table(session.console, &EditRow::all(&object.name, &adopted)?)
    }

    /// Says why a finding is not adopted.
    fn explain(&self, finding: &Finding) {
        let (console, path) = (self.commander.session.console, finding.path.pointer());
        match finding.verdict {
            Verdict::Keepable | Verdict::Deleted => {}
            Verdict::Unplaced => console.warn(&format!(
                "{path} differs from the base, but {} wrote it. If that was a person, add --editor with that name.",
                finding.manager.as_deref().unwrap_or_default()
            )),
            Verdict::Excluded => {
                console.warn(&format!("The guard's `follow` or `fields` leaves {path} to the operator."));
            }
            Verdict::Unkeepable => console.leave_out(
                &path,
                anyhow!("no guard can adopt a change in RBAC, in Kubewarden's namespace, or a removal from a Secret"),
            ),
        }
    }

    fn adopt_all(&self) -> Result<()> {
        let Commander { session, guards, writing } = self.commander;
        let (mut objects, mut edits, mut unguarded, mut others) = (0, 0, 0, 0);
        let coverage = findings::sweep(session, self.examiner, &[], &mut |found| {
            let Found::Object(object, examination) = found else {
                others += 1;
                return Ok(());
            };
            let keepable = examination.keepable().len();
            others += examination.findings.len() - keepable;
            if keepable == 0 {
                return Ok(());
            }
            if guards.cover(object).protection == Protection::None {
                unguarded += 1;
                return Ok(());
            }
            if examination.base.is_none() {
                session.console.warn(&format!(
                    "{} has no base, so whole fields are kept. `adopt` with --base records the exact edits.",
                    object.name
                ));
            }
            edits += self.adopt(object, &examination)?.len();
            objects += 1;
            Ok(())
        })?;

        let scan = |rest: &[&str]| {
            session.suggestion_in_scope("scan", &[&self.options.managers.as_flags(), rest].concat())
        };
        if unguarded > 0 {
            let cure = anyhow!(
                "no guard covers them; add what `{}` prints to the chart's values, and try again",
                scan(&["-o", "values"])
            );
            session
                .console
                .leave_out(&format!("the edits of {}", counted(unguarded, "object")), cure);
        }
        session.console.note(&coverage.in_words());
        let mut summary = format!(
            "Adopted {} in {}{}.",
            counted(edits, "edit"),
            counted(objects, "object"),
            writing.suffix()
        );
        if others > 0 {
            summary +=
                &format!(" `{}` shows {} that cannot be.", scan(&[]), counted(others, "finding"));
        }
        session.console.line(&summary);
        Ok(())
    }

    /// Returns the edits that the record then has for the findings.
    fn adopt(&self, object: &Object, examination: &Examination) -> Result<Vec<Standing>> {
        let Commander { session, guards, .. } = self.commander;
        let paths = examination.keepable();
        // A Secret takes no import, and without a base there is nothing to import.
        let order = match examination.base.as_ref().filter(|_| !object.kind().is_secret()) {
            Some(base) => {
                let saved = guards.cover(object).inspect(object).saved(&base.manifest, &paths);
                Order::new(guard::IMPORT, saved.map_err(unsaved)?)
            }
            None => Order::on_paths(guard::KEEP, &paths),
        };
        let result = self.commander.give(object, &order.because(&self.options.reason))?;

        let mut adopted = guards.standings(&result)?;
        adopted.retain(|standing| paths.iter().any(|path| path.overlaps(&standing.path)));
        self.commander.report(&object.name, &format!("adopted {}", counted(adopted.len(), "edit")));
        for path in &paths {
            if !adopted.iter().any(|standing| standing.path.overlaps(path)) {
                let what = format!("{} of {}", path.pointer(), object.name);
                session.console.leave_out(&what, anyhow!("the policy did not record it"));
            }
        }
        Ok(adopted)
    }
}
