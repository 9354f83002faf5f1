//! Seeded histories of one key, in which editor and operator never change the same line.

use fastrand::Rng;
use merge::formats::lines::is_same;

use crate::Key;
use crate::model::{Change, Config, Syntax};

struct History {
    rng: Rng,
    syntax: Syntax,
    /// What the operator would install afresh.
    release: Config,
    /// The release with every edit: what must be stored.
    expected: Config,
    edits: Vec<Change>,
    key: Key,
    seed: u64,
}

impl History {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let syntax = rng
            .choice([Syntax::Braces, Syntax::BraceBelow, Syntax::Sections, Syntax::Indented])
            .unwrap();
        let release = Config::new(&mut rng);
        let key = Key::edited(&release.text(syntax), &release.text(syntax));
        Self { rng, syntax, expected: release.clone(), release, edits: Vec::new(), key, seed }
    }

    fn edit(&mut self) {
        let mut stored = Config::read(&self.key.stored);
        let change = stored.any_change(&mut self.rng);
        stored.apply(&change);
        self.expected.apply(&change);
        self.edits.push(change);
        self.key.stored = self.saved(&stored);
    }

    /// Changes the release, and `sent` with it.
    fn upgrade(&mut self, sent: &mut Config) {
        for _ in 0..self.rng.usize(..4) {
            let change = self.release.any_change(&mut self.rng);
            if sent.has_anchor(&change)
                && !self.edits.iter().any(|edit| edit.collides_with(&change))
            {
                [&mut self.release, &mut self.expected, sent]
                    .into_iter()
                    .for_each(|it| it.apply(&change));
            }
        }
    }

    /// The text as one of several editors would save it.
    fn saved(&mut self, config: &Config) -> String {
        let text = config.text(self.syntax);
        match self.rng.u8(..8) {
            0 => text.replace('\n', "\r\n"),
            1 => format!("\u{feff}{text}"),
            2 if !text.ends_with("\n\n") => text.trim_end().to_owned(),
            _ => text,
        }
    }

    fn write(&mut self, sent: &Config) {
        let sent = self.saved(sent);
        let Key { operators, stored } = self.key.clone();
        let merged = self.key.write(&sent);
        let log = format!(
            "seed {}\n--- base\n{operators}--- stored\n{stored}--- sent\n{sent}--- text\n{}--- operators\n{}",
            self.seed, merged.text, merged.operators
        );
        assert!(Config::read(&merged.text).meaning() == self.expected.meaning(), "{log}");
        assert!(Config::read(&merged.operators).meaning() == self.release.meaning(), "{log}");
        assert!(merged.conflicts.is_empty(), "{log}");
        assert_eq!(merged.text.contains('\r'), sent.contains('\r'), "{log}");
        assert!(is_same(&merged.text, &Config::read(&merged.text).text(self.syntax)), "{log}");
    }
}

fn play(writes: fn(&mut History) -> Config) {
    for seed in 0..400 {
        let mut history = History::new(seed);
        for _ in 0..5 {
            for _ in 0..history.rng.usize(..3) {
                history.edit();
            }
            let mut sent = writes(&mut history);
            history.upgrade(&mut sent);
            history.write(&sent);
        }
    }
}

#[test]
fn edits_and_upgrades_to_different_lines_all_arrive() {
    play(|history| history.release.clone());
}

#[test]
fn an_operator_that_reads_before_it_writes_ends_no_edit() {
    play(|history| match history.rng.bool() {
        true => Config::read(&history.key.stored),
        false => history.release.clone(),
    });
}

#[test]
fn an_operator_that_ships_some_edits_and_drops_them_again_ends_none() {
    play(|history| {
        let mut sent = history.release.clone();
        let edits = &history.edits;
        // An edit that a later one changed would be a collision.
        let is_final =
            |edit: &&Change| edits.iter().filter(|other| other.collides_with(edit)).count() == 1;
        // A removal beside an insertion reads as a changed line, and its removal is a conflict.
        let inserts = edits.iter().any(|edit| matches!(edit, Change::Insert { .. }));
        for edit in edits.iter().filter(is_final) {
            if (matches!(edit, Change::Set { .. })
                || matches!(edit, Change::Remove { .. }) && !inserts)
                && sent.has(edit)
                && history.rng.bool()
            {
                sent.apply(edit);
            }
        }
        sent
    });
}
