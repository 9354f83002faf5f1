//! `adopt`: records how an object differs from its base.

use anyhow::{Context, Result, anyhow};
use guard::inspect::{HandEdit, HandEdits, Side};

use super::review::print_edits_at;
use crate::{
    bases::Base, cli::Adopt, commanding::Commander, guards::Guards, hand_edits::Finder,
    helm::Releases, output::text::counted, session::Session, targets,
};

pub fn run(session: &Session, options: &Adopt) -> Result<()> {
    let (guards, console) = (&Guards::read(session)?, session.console);
    let object = &targets::only_object(session, guards, &options.object)?;
    let base = match &options.base {
        Some(path) => Base::from_file(path, object)?,
        None => Base::from_cluster(&Releases::new(session), object)?.with_context(|| {
            format!(
                "neither Helm nor a last-applied annotation says what was shipped as {}; give that \
                 manifest with --base, or name the paths to `keep`",
                object.name
            )
        })?,
    };
    let finder = Finder { cover: guards.cover(object), editors: &options.editors };
    let HandEdits { mut found, saved, changed_by_programs } = finder.find(object, Some(&base))?;
    for (path, manager) in changed_by_programs {
        console.warn(&format!(
            "{} differs from the base, but {manager} wrote it. If that was a person, add --editor with that name.",
            path.pointer()
        ));
    }

    // A Secret takes no import, and `keep` can name only what is there.
    let is_unreachable = |edit: &mut HandEdit| saved.is_none() && edit.editors == Side::Nothing;
    for removal in found.extract_if(.., is_unreachable) {
        console.leave_out(
            &removal.path.pointer(),
            anyhow!("a removal from a Secret cannot be adopted"),
        );
    }
    if found.is_empty() {
        console.found_nothing(&format!("{} has no edits to adopt.", object.name));
        return Ok(());
    }
    let paths = Vec::from_iter(found.iter().map(|it| it.path.pointer())).join(",");
    let command =
        saved.as_deref().map_or((guard::KEEP, Some(&*paths)), |it| (guard::IMPORT, Some(it)));
    let commander = Commander { session, guards, writing: &options.writing, may_opt_in: true };
    let result = commander.give(object, &[command, (guard::REASON, options.reason.as_deref())])?;

    let standings = guards.standings(&result)?;
    let (adopted, missed): (Vec<_>, Vec<_>) = (found.into_iter().map(|it| it.path))
        .partition(|path| standings.iter().any(|it| it.path.overlaps(path)));
    commander.report(object, &format!("adopted {}", counted(adopted.len(), "edit")));
    missed
        .iter()
        .for_each(|it| console.leave_out(&it.pointer(), anyhow!("the policy did not record it")));
    print_edits_at(console, &result, standings, &|path| adopted.iter().any(|it| it.overlaps(path)))
}
