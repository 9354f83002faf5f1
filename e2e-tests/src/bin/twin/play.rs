//! Plays one history on a guarded object and its twin, and asks the oracle after each operator's write.

use std::{
    collections::BTreeSet,
    fmt::Display,
    mem,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    api::{Api, Refusal, Verb, refusal_of},
    catalogue::{History, Step},
    change::{Change, changed},
    difference::differences,
    ending::{CutShort, Failure},
    objects::{FREEZE, Subject},
    oracle::{EditorsWrite, Oracle, Scene, check_release},
    place::Place,
    record,
    writer::{Shipment, Writer},
};

pub struct Played {
    /// The steps that took effect, in words.
    pub log: Vec<String>,
    /// How many of the history's steps were tried.
    pub steps: usize,
    pub failure: Option<Failure>,
    pub is_cut_short: bool,
    pub cases: BTreeSet<&'static str>,
}

/// An object, with what the API server last stored for it.
struct Side {
    subject: Subject,
    stored: Value,
}

impl Side {
    fn comparable(&self) -> Value {
        self.subject.comparable(&self.stored)
    }
}

struct Player<'a> {
    api: &'a Api,
    writer: Writer,
    folder: &'a Path,
    history: &'a History,
    twin: Side,
    guarded: Side,
    release: Value,
    oracle: Oracle,
    last_merged: Value,
    /// Whether the operator has written since the last freeze or release.
    is_settled: bool,
    /// Set while the last write of all is the operator's.
    shipped_at: Option<Instant>,
    /// A controller whose patch a freeze has undone tries again afterwards.
    frozen_patches: Vec<Value>,
    log: Vec<String>,
}

pub fn play(api: &Api, writer: Writer, slot: usize, history: &History) -> Result<Played> {
    let folder = tempfile::Builder::new().prefix("release").tempdir()?;
    let side = |subject| Side { subject, stored: Value::Null };
    let mut player = Player {
        api,
        writer,
        folder: folder.path(),
        history,
        twin: side(Subject::twin(slot)),
        guarded: side(writer.guarded(slot)),
        release: history.object.clone(),
        oracle: Oracle::default(),
        last_merged: Value::Null,
        is_settled: false,
        shipped_at: None,
        frozen_patches: Vec::new(),
        log: Vec::new(),
    };
    let mut steps = 0;
    let result = player.install().and_then(|()| {
        history.steps.iter().inspect(|_| steps += 1).try_for_each(|step| player.take(step))
    });
    for side in [&player.twin, &player.guarded] {
        refusal_of(api.write(Verb::Delete, &side.subject.manifest(&history.object)))?;
    }
    let is_cut_short = result.as_ref().is_err_and(|error| error.is::<CutShort>());
    let failure = result.err().filter(|_| !is_cut_short).map(|it| it.downcast()).transpose()?;
    let Player { mut log, guarded, oracle, .. } = player;
    if failure.is_some() {
        log.push(format!("(the record: {})", record::of(&guarded.stored)));
    }
    Ok(Played { log, steps, failure, is_cut_short, cases: oracle.cases })
}

impl Player<'_> {
    fn install(&mut self) -> Result<()> {
        self.upgrade("install", self.history.object.clone(), &self.history.first_release)?;
        if self.twin.stored.is_null() {
            self.note("install", "[]");
            self.ship()?;
        }
        Ok(())
    }

    /// A step that makes no sense at this point, or that is invalid by itself, is passed over.
    fn take(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Upgrade(changes) => self.upgrade("upgrade", self.release.clone(), changes),
            Step::Rewrite(changes) => self.upgrade(
                "upgrade to the bare object with",
                self.history.object.clone(),
                changes,
            ),
            Step::Repeat => self.repeat(),
            Step::Patch(patch) => self.patch(patch),
            Step::Edit(changes) => self.edit(changes),
            Step::Freeze if !self.is_frozen() => self.command("freeze", FREEZE, Some("false")),
            Step::Lift if self.is_frozen() => {
                self.command("lift the freeze", FREEZE, None)?;
                mem::take(&mut self.frozen_patches).iter().try_for_each(|patch| self.patch(patch))
            }
            Step::Freeze | Step::Lift => Ok(()),
            Step::ReleaseAll => self.release(&Place::default()),
            Step::ReleasePart(number) => {
                self.oracle.part_to_release(*number).map_or(Ok(()), |part| self.release(&part))
            }
        }
    }

    fn upgrade(&mut self, words: &str, from: Value, changes: &[Change]) -> Result<()> {
        let release = changed(&from, changes);
        let verb = self.writer.verb(self.twin.stored.is_null());
        let is_invalid =
            refusal_of(self.api.dry_run(verb, &self.twin.subject.manifest(&release)))?.is_some();
        if is_invalid || self.meets_the_known_limit(&release) {
            return Ok(());
        }
        self.note(words, json!(changes));
        self.release = release;
        self.ship()
    }

    /// Helm 3 and Ansible ask only once for a field to be dropped, so what a freeze holds back then stays for good.
    fn meets_the_known_limit(&self, release: &Value) -> bool {
        let drops = differences(&self.release, release).into_iter().any(|change| {
            change.right.is_null() || matches!(change.place.last_field(), "port" | "containerPort")
        });
        matches!(self.writer, Writer::Helm3 | Writer::Ansible) && self.is_frozen() && drops
    }

    fn ship(&mut self) -> Result<()> {
        let (before, twin, stored) =
            (self.guarded.comparable(), self.twin.comparable(), self.guarded.stored.clone());
        let warnings = self.write_release()?;
        self.oracle.has_unseen_upgrade = stored == self.guarded.stored
            && self.writer.is_applier()
            && (self.oracle.has_unseen_upgrade || twin != self.twin.comparable());
        self.oracle.note_upgrade(&self.twin.comparable());
        if self.is_frozen() {
            return self.check_frozen(&before);
        }
        (self.is_settled, self.last_merged) = (true, self.twin.comparable());
        self.judge(&warnings)
    }

    fn write_release(&mut self) -> Result<Vec<String>> {
        let was_frozen = self.is_frozen();
        let [twin, guarded] =
            [&self.twin, &self.guarded].map(|it| it.subject.manifest(&self.release));
        let shipment =
            Shipment { twin, guarded, is_first: self.twin.stored.is_null(), folder: self.folder };
        let warnings = match self.writer.ship(self.api, &shipment) {
            Ok(warnings) => warnings,
            Err(error) => return Err(self.blame(&error.downcast()?, &shipment.twin)?),
        };
        self.twin.stored = self.api.get(&shipment.twin)?;
        self.guarded.stored = self.api.get(&shipment.guarded)?;
        self.shipped_at = Some(Instant::now());
        if was_frozen != self.is_frozen() {
            return Err(Failure::new("the operator's write lifts the freeze", FREEZE).into());
        }
        Ok(warnings)
    }

    /// A Service's release can be valid once, as the change of its type, and never again.
    fn blame(&self, refusal: &Refusal, twin: &Value) -> Result<anyhow::Error> {
        let repeated = refusal_of(self.api.dry_run(self.writer.verb(false), twin))?;
        if refusal.0.contains(&self.twin.subject.name)
            || repeated.is_some_and(|it| it.contains("is invalid"))
        {
            return Ok(CutShort.into());
        }
        Ok(Failure::refused("the operator's write is refused", refusal).into())
    }

    fn repeat(&mut self) -> Result<()> {
        let Some(shipped_at) = self.shipped_at else { return Ok(()) };
        // managedFields holds times in whole seconds, so a quick repeat could hide a loop.
        thread::sleep(Duration::from_secs(1).saturating_sub(shipped_at.elapsed()));
        self.note("repeat", "");
        if self.takes_a_write_to_settle() {
            self.write_release()?;
            thread::sleep(Duration::from_secs(1));
        }
        let [twin, guarded] = [&self.twin, &self.guarded].map(|side| side.stored.clone());
        self.write_release()?;
        if twin != self.twin.stored {
            return Err(CutShort.into());
        }
        if guarded != self.guarded.stored {
            let [before, after] = [&guarded, &self.guarded.stored].map(record::opened_in);
            return Err(
                Failure::new("a repeat makes a change", json_patch::diff(&before, &after)).into()
            );
        }
        Ok(())
    }

    fn takes_a_write_to_settle(&self) -> bool {
        let (twin, guarded) = (self.twin.comparable(), self.guarded.comparable());
        let scene = Scene { release: &self.release, twin: &twin, guarded: &guarded };
        // It takes one write to see that the API server does not store all that the policy returns.
        self.oracle.has_dropped_edit
            || differences(&self.release, &twin).iter().any(|it| it.right.is_null())
            || self.writer.is_applier()
                && !self.is_frozen()
                && self.oracle.awaits_empty_object(&scene)
    }

    fn patch(&mut self, patch: &Value) -> Result<()> {
        let mut body = patch.clone();
        for field in ["apiVersion", "kind"] {
            body[field] = self.release[field].clone();
        }
        let [twin, guarded] = [&self.twin, &self.guarded].map(|side| side.subject.manifest(&body));

        self.note("another controller patches", patch);
        self.twin.stored = self.api.write(Verb::Patch, &twin)?.object;
        let before = self.guarded.comparable();
        let warnings =
            self.write_guarded(Verb::Patch, &guarded, "the controller's patch is refused")?;
        if self.is_frozen() {
            self.frozen_patches.push(patch.clone());
            return self.check_frozen(&before);
        }
        if self.is_settled { self.judge(&warnings) } else { Ok(()) }
    }

    fn edit(&mut self, changes: &[Change]) -> Result<()> {
        let sent = self.guarded.subject.edited(&self.guarded.stored, changes);
        if sent == self.guarded.stored {
            return Ok(());
        }
        let (twin, before) = (self.twin.comparable(), self.guarded.comparable());
        let written = self.write_guarded(Verb::Edit, &sent, "the edit is denied");
        let failure = written.as_ref().err().and_then(|error| error.downcast_ref::<Failure>());
        if failure.is_some_and(|it| !it.detail.contains("webhook")) {
            return Ok(());
        }
        self.note("edit", json!(changes));
        written?;
        self.oracle.note_edit(
            &Scene { release: &self.release, twin: &twin, guarded: &before },
            &EditorsWrite {
                sent: &self.guarded.subject.comparable(&sent),
                stored: &self.guarded.comparable(),
                last_merged: &self.last_merged,
                is_settled: self.is_settled,
            },
        );
        Ok(())
    }

    fn release(&mut self, part: &Place) -> Result<()> {
        let path = part.to_string();
        let path = if path.is_empty() { "*" } else { path.trim_start_matches("/data") };
        let before = self.guarded.comparable();
        let is_known = self.is_settled
            && !self.oracle.has_unseen_upgrade
            && record::entries(&record::of(&self.guarded.stored))
                .iter()
                .all(|it| it["inferred"].is_null());
        self.command(&format!("release {path}"), "operator-guard/release", Some(path))?;
        self.oracle.note_release(part);
        if is_known && part.0.is_empty() {
            check_release(&before, &self.guarded.comparable(), &self.twin.comparable())?;
        }
        Ok(())
    }

    fn command(&mut self, words: &str, annotation: &str, value: Option<&str>) -> Result<()> {
        self.note(words, "");
        let mut sent = self.guarded.stored.clone();
        json_patch::merge(&mut sent, &json!({"metadata": {"annotations": {annotation: value}}}));
        self.is_settled = false;
        self.write_guarded(Verb::Edit, &sent, "the command is refused").map(drop)
    }

    fn write_guarded(&mut self, verb: Verb, sent: &Value, if_refused: &str) -> Result<Vec<String>> {
        let written = self.api.write(verb, sent).map_err(|error| match error.downcast_ref() {
            Some(refusal) => Failure::refused(if_refused, refusal).into(),
            None => error,
        })?;
        (self.guarded.stored, self.shipped_at) = (written.object, None);
        Ok(written.warnings)
    }

    fn judge(&mut self, warnings: &[String]) -> Result<()> {
        // The policy says that it kept edits at each merge, so that is no warning of anything else.
        let name = format!("/{}", self.guarded.subject.name);
        let was_warned =
            warnings.iter().any(|it| it.contains(&name) && !it.contains("kept its edits"));
        // Ansible's module shows no warning that has a comma in it.
        let was_warned = was_warned || self.writer == Writer::Ansible;
        let (twin, guarded) = (self.twin.comparable(), self.guarded.comparable());
        let scene = Scene { release: &self.release, twin: &twin, guarded: &guarded };
        Ok(self.oracle.judge(&scene, &record::of(&self.guarded.stored), was_warned)?)
    }

    fn check_frozen(&self, before: &Value) -> Result<()> {
        let mut changes = differences(before, &self.guarded.comparable()).into_iter();
        let Some(change) = changes.find(|it| it.place.0[0].field() != "metadata") else {
            return Ok(());
        };
        let detail = format!("{} becomes {}", change.left, change.right);
        Err(Failure::at("a frozen object changes", &change.place, detail).into())
    }

    fn is_frozen(&self) -> bool {
        self.guarded.stored["metadata"]["annotations"][FREEZE] == "false"
    }

    fn note(&mut self, words: &str, detail: impl Display) {
        self.log.push(format!("{words} {detail}"));
    }
}
