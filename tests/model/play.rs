//! Takes a scenario's steps on a server, and compares the object with the model after each.
//!
//! The operator also writes a twin that nobody guards or edits. While no edit stands the two must be
//! equal, even in what the model does not predict: defaults, and the position of every item.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    catalogue::CATALOGUE,
    document::{
        Change, at, changed, covers, differences, of_object, overlap, parent, predictable, put,
        tree, without_defaults,
    },
    exemptions::{Exemption, TALLY},
    history::{Scenario, Source, Step, Way},
    oracle::Model,
    programs, record,
    server::{Client, Server, Verb},
    texts::Style,
    writer::{OPERATOR, Writer, clean_up_as_flux, only},
};

const EDITOR: Client = Client { user: "alice", manager: "kubectl-edit" };
const INJECTOR: Client =
    Client { user: "system:serviceaccount:mesh:injector", manager: "injector" };
const FREEZE: &str = "opendatahub.io/managed";

/// Every value of the catalogue's Secret starts with `secret-`, here also in base64.
pub fn holds_a_secret(text: &str) -> bool {
    text.contains("c2VjcmV0LT") || text.contains("secret-0")
}

struct Player<'a> {
    server: &'a dyn Server,
    model: Model,
    style: Style,
    /// The two objects, with nothing but their kinds and names.
    guarded: Value,
    twin: Value,
    folder: TempDir,
}

/// Counts each step in `taken`.
pub fn play(server: &dyn Server, scenario: &Scenario, taken: &AtomicUsize) -> Result<()> {
    static HISTORIES: AtomicUsize = AtomicUsize::new(0);
    let number = HISTORIES.fetch_add(1, Ordering::Relaxed);
    let kind = CATALOGUE.kinds.iter().find(|kind| kind.name() == scenario.kind);
    let kind = kind.context("the catalogue lacks this kind")?;
    let named = |namespace: &str, name: &str| {
        let metadata = json!({"namespace": namespace, "name": name});
        json!({"apiVersion": kind.object["apiVersion"], "kind": kind.name(), "metadata": metadata})
    };
    let mut player = Player {
        server,
        model: Model::new(kind, scenario.writer),
        style: scenario.style,
        guarded: match scenario.writer {
            Writer::Kubeadm => named("kube-system", "coredns"),
            _ => named("model", &format!("guarded-{number}")),
        },
        twin: named("model", &format!("twin-{number}")),
        folder: TempDir::new()?,
    };
    let result = player.play(&scenario.steps, taken);
    let last = server.get(&player.guarded)?;
    player.delete()?;
    result.map_err(|error| {
        let (record, owners) = (record::text_in(&last), &last["metadata"]["managedFields"]);
        anyhow!("{error:#}\nThe record: {record:.3000}\nmanagedFields: {owners}")
    })
}

impl Player<'_> {
    fn play(&mut self, steps: &[Step], taken: &AtomicUsize) -> Result<()> {
        self.ship().and_then(|()| self.check()).context("at the install")?;
        for (index, step) in steps.iter().enumerate() {
            TALLY.lock().unwrap().count_step();
            taken.fetch_add(1, Ordering::SeqCst);
            let before = self.server.get(&self.guarded)?;
            self.take(step).map_err(|error| {
                let record = record::text_in(&before);
                anyhow!("at step {}: {error:#}\nThe record before: {record:.3000}", index + 1)
            })?;
        }
        Ok(())
    }

    fn take(&mut self, step: &Step) -> Result<()> {
        if matches!(step, Step::Upgrade(_)) && self.model.writer == Writer::Flux {
            let person = Client { manager: "kubectl-annotate", ..EDITOR };
            clean_up_as_flux(self.server, person, &self.guarded)?;
            self.check().context("after Flux's clean-up")?;
        }
        self.model =
            self.model.after(step).map_err(|skip| anyhow!("the model skips it: {skip:?}"))?;
        let scalar = &self.model.kind.scalar.path;
        match step {
            Step::Upgrade(_) => self.ship(),
            Step::Repeat => self.repeat(),
            Step::Patch(change) => self.patch(change),
            Step::Edit(change) => self.update(EDITOR, &self.guarded, change),
            Step::Set(way, value) => self.set(*way, scalar, value),
            Step::Keep => {
                self.annotate("operator-guard/keep", record::spelled(&self.model, scalar).into())
            }
            Step::Release(path) if path.is_empty() => {
                self.annotate("operator-guard/release", "*".into())
            }
            Step::Release(path) => {
                self.annotate("operator-guard/release", record::spelled(&self.model, path).into())
            }
            Step::Forget => self.annotate("operator-guard/forget", "*".into()),
            Step::Freeze => self.annotate(FREEZE, "false".into()),
            Step::Lift => self.annotate(FREEZE, Value::Null),
            Step::Recreate(source) => self.recreate(*source),
            Step::Expect(values) => self.expect(values),
        }?;
        self.check()?;
        if matches!(step, Step::Upgrade(_)) && self.model.edits.is_empty() && !self.model.is_frozen
        {
            self.check_twin()?;
        }
        Ok(())
    }

    fn manifest(&self, object: &Value) -> Value {
        changed(object, &Change::from([(String::new(), self.model.release.clone())]), self.style)
    }

    fn ship(&self) -> Result<()> {
        let [guarded, twin] = [&self.guarded, &self.twin].map(|object| self.manifest(object));
        let reconcile = |writer: Writer, manifest| {
            writer.reconcile(self.server, &self.model, manifest, self.style)
        };
        match self.model.writer {
            // It has one name for what it writes, so the twin gets the same PUT from here.
            Writer::Kubeadm => {
                reconcile(Writer::Put, &twin)?;
                programs::ship(Writer::Kubeadm, &[guarded], self.folder.path())
            }
            writer if writer.is_program() => {
                programs::ship(writer, &[guarded, twin], self.folder.path())
            }
            writer => {
                reconcile(writer, &twin).context("on the twin")?;
                reconcile(writer, &guarded)
            }
        }
    }

    /// A write that stores nothing wakes no operator that watches, so this is also how they go quiet.
    fn repeat(&self) -> Result<()> {
        let before = self.server.get(&self.guarded)?;
        // `managedFields` holds times in whole seconds, so a quick repeat could hide a loop.
        if before["metadata"]["managedFields"].is_array() {
            thread::sleep(Duration::from_secs(1));
        }
        self.ship()?;
        let after = self.server.get(&self.guarded)?;
        ensure!(before == after, "a repeat makes a change: {}", json_patch::diff(&before, &after));
        Ok(())
    }

    fn patch(&self, change: &Change) -> Result<()> {
        if change.iter().all(|(path, value)| self.model.patches.get(path) == Some(value)) {
            self.update(INJECTOR, &self.twin, change)?;
        }
        self.update(INJECTOR, &self.guarded, change)
    }

    fn update(&self, client: Client, object: &Value, change: &Change) -> Result<()> {
        let trees = change.iter().map(|(path, value)| (path.clone(), tree(value))).collect();
        // A person's comments are not the operator's.
        let style = Style { comments: self.style.comments / 2, ..self.style };
        self.server.send(client, Verb::Put, &changed(&self.server.get(object)?, &trees, style))
    }

    fn set(&self, way: Way, path: &str, value: &Value) -> Result<()> {
        let kubectl = Client { manager: "kubectl", ..EDITOR };
        match way {
            Way::Apply => {
                let mut manifest = only(&self.guarded, path);
                put(&mut manifest, path, value.clone());
                self.server.send(kubectl, Verb::Apply { force: true }, &manifest)
            }
            Way::Scale => self.server.send(kubectl, Verb::Scale(value), &self.guarded),
            // The story's webhooks pass this user over.
            Way::Away => {
                let change = Change::from([(path.to_owned(), value.clone())]);
                self.update(Client { user: "unseen", ..EDITOR }, &self.guarded, &change)
            }
        }
    }

    fn annotate(&self, key: &str, value: Value) -> Result<()> {
        let mut object = self.server.get(&self.guarded)?;
        json_patch::merge(&mut object, &json!({"metadata": {"annotations": {key: value}}}));
        self.server.send(Client { manager: "kubectl-annotate", ..EDITOR }, Verb::Put, &object)
    }

    fn recreate(&self, source: Source) -> Result<()> {
        let mut old = self.server.get(&self.guarded)?;
        self.server.send(EDITOR, Verb::Delete, &old)?;
        match source {
            Source::Import => {
                self.ship()?;
                self.annotate(
                    "operator-guard/import",
                    record::saved_edits(&self.model, &old)?.into(),
                )
            }
            Source::Restore => self.server.send(
                OPERATOR,
                Verb::Restore(&record::saved_edits(&self.model, &old)?),
                &self.manifest(&self.guarded),
            ),
            Source::Backup => {
                for field in ["managedFields", "resourceVersion", "uid"] {
                    put(&mut old["metadata"], &format!("/{field}"), Value::Null);
                }
                self.server.send(Client { manager: "velero", ..EDITOR }, Verb::Create, &old)
            }
        }
    }

    fn delete(&self) -> Result<()> {
        self.server.send(EDITOR, Verb::Delete, &self.guarded)?;
        self.server.send(EDITOR, Verb::Delete, &self.twin)
    }

    fn expect(&self, values: &Change) -> Result<()> {
        let stored = of_object(&self.server.get(&self.guarded)?);
        for (path, value) in values {
            // An API server puts its default in the place of what is gone.
            let stored = if value.is_null() { without_defaults(&stored) } else { stored.clone() };
            ensure!(
                *at(&stored, path) == tree(value),
                "{path} is {}, not {value}",
                at(&stored, path)
            );
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let (object, model) = (self.server.get(&self.guarded)?, &self.model);
        let stored = predictable(&of_object(&object));
        for path in differences(&model.shown, &stored, "") {
            if !model.waiting.iter().any(|part| overlap(part, &path)) {
                bail!(
                    "{path} is {}, and should be {}",
                    at(&stored, &path),
                    at(&model.shown, &path)
                );
            }
            Exemption::ValueMayWait.count();
        }
        let is_frozen = object["metadata"]["annotations"][FREEZE] == "false";
        ensure!(is_frozen == model.is_frozen, "the freeze is lost");
        ensure!(!holds_a_secret(record::text_in(&object)), "the record holds a Secret's value");
        record::check(model, &object)
    }

    fn check_twin(&self) -> Result<()> {
        let guarded = of_object(&self.server.get(&self.guarded)?);
        let twin = of_object(&self.server.get(&self.twin)?);
        for path in differences(&guarded, &twin, "") {
            let is_patched = self.model.patches.keys().any(|item| covers(parent(&path), item));
            if !(path.ends_with("/~items") && (is_patched || self.model.writer == Writer::Echo)) {
                bail!("{path} is {}, and in the twin {}", at(&guarded, &path), at(&twin, &path));
            }
            Exemption::OrderOfItems.count();
        }
        Ok(())
    }
}
