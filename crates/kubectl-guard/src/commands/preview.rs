//! `preview`: what an upgrade would store, by the server's dry run of each write.

use anyhow::{Context, Result};
use json::Json;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{
    cli::{Format, Preview},
    cluster::{Detail, Object, ObjectName},
    files::{self, Manifest},
    guards::Guards,
    helm::{ReleaseName, Releases},
    output::{
        diff,
        edits::{self, EditRow},
        text::counted,
    },
    session::Session,
    upgrade::{Upgrade, Upgrader},
};

/// What would become of one object.
#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    name: ObjectName,
    write: &'static str,
    edits: Vec<EditRow>,
    object: Box<RawValue>,
    #[serde(skip)]
    diff: String,
    #[serde(skip)]
    release: Option<ReleaseName>,
}

struct Previewer<'a> {
    session: &'a Session<'a>,
    guards: &'a Guards,
    releases: &'a Releases<'a>,
    upgrader: Upgrader<'a>,
}

pub fn run(session: &Session, options: &Preview) -> Result<()> {
    let manifests = files::read(&options.files.names, Manifest::read)?;
    let (guards, releases, console) =
        (&Guards::read(session)?, &Releases::new(session), session.console);
    let previewer = Previewer {
        session,
        guards,
        releases,
        upgrader: Upgrader::new(&session.cluster, releases),
    };

    let (mut outcomes, mut unguarded) = (Vec::new(), 0);
    for manifest in &manifests {
        let what = format!("{} {}", manifest.kind, manifest.name);
        match console.or_leave_out(&what, previewer.preview(manifest)) {
            Some(Some(outcome)) => outcomes.push(outcome),
            Some(None) => unguarded += 1,
            None => {}
        }
    }
    previewer.warn_of_deletions(&manifests, &outcomes)?;
    if unguarded > 0 {
        let count = counted(unguarded, "object");
        console.note(&format!(
            "Not shown: {count} that no guard covers. `scan` finds hand edits in those."
        ));
    }

    outcomes.iter().for_each(|it| edits::judge(console, &it.edits, &options.fail_on));
    if options.listing.output == Format::Json {
        return console.json(&outcomes);
    }
    for Outcome { name, write, diff, .. } in &outcomes {
        console.line(&format!(
            "# {name} would be {}",
            if diff.is_empty() { "unchanged" } else { write }
        ));
        console.print(&format!("{diff}\n"));
    }
    let rows = Vec::from_iter(outcomes.into_iter().flat_map(|it| it.edits));
    edits::print_table(console, &rows, options.listing.output)
}

impl Previewer<'_> {
    /// `None` for an object that has neither a guard nor edits.
    fn preview(&self, manifest: &Manifest) -> Result<Option<Outcome>> {
        let Session { cluster, console, .. } = self.session;
        let (kinds, Manifest { api_version, kind, namespace, name, content }) =
            (&cluster.kinds, manifest);
        // The release may bring the definition of a kind along with its first objects.
        if name.is_empty() || kinds.preferred(manifest.group(), kind).is_none() {
            return Ok(None);
        }
        let kind = kinds
            .exact(api_version, kind)
            .with_context(|| format!("the server does not have it in {api_version}"))?;
        let name = self.session.name_in_file(kind, namespace.as_deref(), name)?;
        let mut shipped =
            Object { name: name.clone(), json: Json::from_valid(content.to_string()) };
        shipped.json.set_at(&["metadata", "namespace"], Some(Json::string(&name.namespace)));
        let stored = cluster.find(&name, Detail::Whole)?;
        let matters = |it: &Object| it.has_record() || self.guards.cover(it).may_be_guarded();
        if !stored.iter().chain([&shipped]).any(matters) {
            return Ok(None);
        }
        // Helm deletes a hook before it runs it again, so that is no upgrade of the stored object.
        if shipped.annotation("helm.sh/hook").is_some() {
            console.note(&format!("Not shown: {name}, which is a Helm hook."));
            return Ok(None);
        }

        let Upgrade { write, manner } = self.upgrader.upgrade(content, stored.as_ref())?;
        let written = cluster.write(&name, &write, true).context("the upgrade would fail")?;
        written.warnings.iter().for_each(|warning| console.warn(warning));
        let before = stored.as_ref().map_or_else(Json::empty_object, |it| it.json.clone());
        let versions = [&before, &written.object.json];
        let [_, shown] = diff::presentable(&name, versions);
        Ok(Some(Outcome {
            write: manner,
            edits: EditRow::all(&name, &self.guards.standings(&written.object)?)?,
            object: RawValue::from_string(shown.compact().into())?,
            diff: diff::between(&name, ["stored", "upgraded"], versions)?,
            release: stored.as_ref().and_then(ReleaseName::of),
            name,
        }))
    }

    /// An object that a release drops is deleted, and its edits with it.
    fn warn_of_deletions(&self, manifests: &[Manifest], outcomes: &[Outcome]) -> Result<()> {
        let Session { cluster, console, .. } = self.session;
        let mut names = Vec::from_iter(outcomes.iter().filter_map(|it| it.release.as_ref()));
        names.sort();
        names.dedup();
        for name in names {
            let release = self.releases.named(name)?;
            for old in release.iter().flat_map(|it| &it.manifests) {
                let Some(kind) = cluster.kinds.preferred(old.group(), &old.kind) else { continue };
                let object = ObjectName::new(
                    kind,
                    old.namespace.as_ref().unwrap_or(&name.namespace),
                    &old.name,
                );
                if !manifests.iter().any(|it| it.describes(&object))
                    && cluster.find(&object, Detail::Metadata)?.is_some_and(|it| it.has_record())
                {
                    console.warn(&format!(
                        "{object} has edits and is not in the file. If the release drops it, they are deleted with it; `export` saves them."
                    ));
                }
            }
        }
        Ok(())
    }
}
