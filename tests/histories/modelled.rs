//! Histories of a ConfigMap with a fixed shape, in which a [`Ledger`] judges every place.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    Checked, History, check,
    ledger::{Change, Ledger},
    places::{self, HOTFIX, IMAGE},
    run,
    server::{KEEP, MANAGED, Manner, RELEASE, Server},
};

#[test]
fn every_edit_stays_until_the_editor_is_told_and_all_else_follows_the_operator() {
    run::<Modelled>(&[260, 297, 333, 378, 400]);
}

struct Modelled {
    shipped: Value,
    ledger: Ledger,
    /// Most changes are made here, so that the writers get in each other's way.
    contested: &'static str,
}

impl History for Modelled {
    fn start(rng: &mut Rng, server: &mut Server) -> Checked<Self> {
        let shipped = places::first_release(rng);
        server.guard = json!({"follow": [IMAGE], "untilUpgrade": [HOTFIX]});
        server.bypass(&shipped);
        Ok(Self { ledger: Ledger::new(&shipped)?, shipped, contested: places::subject(rng) })
    }

    fn step(&mut self, rng: &mut Rng, server: &mut Server) -> Checked {
        match rng.u8(..20) {
            0..=7 => self.edit(rng, server),
            8..=10 => self.command(rng, server),
            11 => server.annotate(MANAGED, (!server.is_frozen()).then_some("false")).map(drop),
            12 if server.is_frozen() => server.annotate(MANAGED, None).map(drop),
            12 => {
                let mut tree = self.changed(rng, server.tree());
                places::normalise_hosts(&mut tree);
                server.bypass(&tree);
                self.operate(rng, server)
            }
            _ => self.operate(rng, server),
        }
    }
}

impl Modelled {
    fn subject(&self, rng: &mut Rng) -> &'static str {
        if rng.u8(..3) > 0 { self.contested } else { places::subject(rng) }
    }

    fn changed(&self, rng: &mut Rng, mut tree: Value) -> Value {
        for _ in 0..rng.choice([1, 1, 1, 2]).unwrap() {
            let subject = self.subject(rng);
            places::change(rng, &mut tree, subject);
        }
        tree
    }

    fn edit(&mut self, rng: &mut Rng, server: &mut Server) -> Checked {
        let before = &server.tree();
        let mut after = self.changed(rng, before.clone());
        let changes_image = rng.u8(..8) == 0;
        if changes_image {
            after["app"]["image"] = format!("{}+", after["app"]["image"]).replace('"', "").into();
        }
        let told = &server.edit(&after)?.ok_or("the edit was denied")?;
        check!(
            told.says("does not keep /app/image") == changes_image,
            "the warning about follow is wrong"
        );
        self.ledger.edited(Change { before, after: &after, told })
    }

    fn command(&mut self, rng: &mut Rng, server: &mut Server) -> Checked {
        let before = &server.tree();
        let path = match self.subject(rng) {
            _ if rng.u8(..6) == 0 => "*".to_owned(),
            "/app/keyed" if rng.bool() => {
                format!("/app/keyed/name={}", rng.choice(["p", "q"]).unwrap())
            }
            path => path.to_owned(),
        };
        let command = rng.choice([KEEP, RELEASE]).unwrap();
        // A path that names nothing, or a part of what is kept whole, is denied.
        let Some(told) = &server.annotate(command, Some(&path))? else { return Ok(()) };
        let change = Change { before, after: &server.tree(), told };
        match command {
            KEEP if told.says("as seen") => Ok(()),
            KEEP => self.ledger.kept(&path, change),
            _ if told.says("nothing to release") => Ok(()),
            _ => self.ledger.released(&path, change),
        }
    }

    /// One operator writes its release. The other reads the ConfigMap, and writes it back changed.
    fn operate(&mut self, rng: &mut Rng, server: &mut Server) -> Checked {
        let (before, is_frozen) = (&server.tree(), server.is_frozen());
        let manner = rng.choice([Manner::Replaces, Manner::Updates, Manner::Patches]).unwrap();
        let is_echo = manner == Manner::Patches;
        if !is_echo && rng.bool() {
            self.shipped = self.changed(rng, self.shipped.clone());
            places::normalise_hosts(&mut self.shipped);
            self.shipped["app"]["image"] =
                (self.shipped["app"]["image"].as_u64().unwrap() + rng.u64(..2)).into();
        }
        let mut sent = if is_echo { before.clone() } else { self.shipped.clone() };
        if is_echo && rng.bool() {
            sent = self.changed(rng, sent);
            places::normalise_hosts(&mut sent);
        }
        if is_echo && rng.bool() {
            places::normalise(&mut sent);
        }
        let is_echo = is_echo || (manner == Manner::Updates && sent == *before);
        let told = &server.reconcile(&sent, manner)?;
        self.ledger.reconciled(
            &sent,
            is_echo,
            is_frozen,
            Change { before, after: &server.tree(), told },
        )
    }
}
