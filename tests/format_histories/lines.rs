//! Texts of like sections, in which the operator is free to change what the editor changed.

#[path = "../../crates/merge/tests/lines/model.rs"]
#[expect(dead_code, reason = "these histories do not avoid collisions")]
mod model;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use model::{Change, Config, Setting, Syntax};

use crate::{Home, Key, seeds};

/// A section's first name, a setting's name, and which of the setting's values. The section's own
/// name is the value of a setting without a name.
type Place = (String, String, usize);
type Words = BTreeMap<Place, String>;

fn words(config: &Config) -> Words {
    let mut words = Words::new();
    for (title, settings) in config.meaning() {
        let section = model::id(&title).to_owned();
        let twin = words.insert((section.clone(), String::new(), 0), title);
        assert_eq!(twin, None, "{section} is there twice in {config:?}");
        for setting in settings {
            for (at, word) in setting.values.into_iter().enumerate() {
                let twin = words.insert((section.clone(), setting.name.clone(), at), word);
                assert_eq!(twin, None, "{section} has {} twice in {config:?}", setting.name);
            }
        }
    }
    words
}

/// Each place where `new` differs, with what it has there.
fn changes(old: &Words, new: &Words) -> BTreeMap<Place, Option<String>> {
    let places = old.keys().chain(new.keys()).filter(|place| old.get(place) != new.get(place));
    places.map(|place| (place.clone(), new.get(place).cloned())).collect()
}

/// For a section of `release` whose name is gone from `stored`, the sections there that have most
/// of its lines under a new name. The text does not show which of them it became, if any.
fn lookalikes(section: &str, release: &Config, stored: &Config) -> Vec<String> {
    let (release, stored) = (release.meaning(), stored.meaning());
    let original = release.iter().find(|(title, _)| title == section);
    let Some((_, lines)) = original.filter(|_| stored.iter().all(|(title, _)| title != section))
    else {
        return Vec::new();
    };
    let is_alike = |(title, others): &&(String, Vec<Setting>)| {
        let shared = lines.iter().filter(|line| others.contains(line)).count();
        shared * 2 > lines.len().max(others.len()) && release.iter().all(|(old, _)| old != title)
    };
    stored.iter().filter(is_alike).map(|(title, _)| model::id(title).to_owned()).collect()
}

struct History {
    rng: Rng,
    syntax: Syntax,
    key: Key,
    /// What the operator would install afresh.
    release: Config,
    /// What the editor last did at each place.
    edits: BTreeMap<Place, Option<String>>,
    written: BTreeSet<(Place, String)>,
    /// Sections that the editor added, and that read as the renamed versions of others.
    mistakable: BTreeSet<String>,
    /// The operator's changes to sections that the editor replaced, or did not clearly rename.
    /// Made in the text that the operator read, they show as its own only in a later write.
    strays: BTreeSet<Place>,
    /// Sections with a line that both removed. The operator's text keeps it, in case it was an echo.
    blurred: BTreeSet<String>,
    past_releases: Vec<Config>,
    conflicts: usize,
    /// Whether the editor also renames and replaces sections.
    edits_blocks: bool,
}

impl History {
    fn new(seed: u64, more_sections: usize) -> Self {
        Self::at(Home::StatedKey("lines"), seed, more_sections)
    }

    fn at(home: Home, seed: u64, more_sections: usize) -> Self {
        let mut rng = Rng::with_seed(seed);
        let syntax = rng.choice([Syntax::Braces, Syntax::Sections, Syntax::Indented]).unwrap();
        let mut release = Config::new(&mut rng);
        for n in 0..more_sections {
            release.apply(&Change::AddSection { before: None, section: format!("section-{n}") });
        }
        let key = Key::new(home, seed, &release.text(syntax));
        let written = words(&release).into_iter().collect();
        Self {
            rng,
            syntax,
            key,
            release,
            edits: BTreeMap::new(),
            written,
            mistakable: BTreeSet::new(),
            strays: BTreeSet::new(),
            blurred: BTreeSet::new(),
            past_releases: Vec::new(),
            conflicts: 0,
            edits_blocks: false,
        }
    }

    fn path(&self) -> &str {
        if self.key.section == "data" { "/config" } else { "/spec/config" }
    }

    fn stored(&self) -> Config {
        Config::read(self.key.text())
    }

    fn saved(&mut self, config: &Config) -> String {
        let text = config.text(self.syntax);
        match self.rng.u8(..8) {
            0 => text.replace('\n', "\r\n"),
            1 => format!("\u{feff}{text}"),
            _ => text,
        }
    }

    fn edit(&mut self) {
        let mut edited = self.stored();
        edited.apply(&match self.edits_blocks && self.rng.bool() {
            true => edited.any_block_change(&mut self.rng),
            false => edited.any_change(&mut self.rng),
        });
        self.edits.extend(changes(&words(&self.stored()), &words(&edited)));
        self.written.extend(words(&edited));
        let text = self.saved(&edited);
        let told = self.key.edit(&text);
        let is_recorded = !self.key.entries().is_empty();
        assert_eq!(
            told.contains(&format!("now keeps {}", self.path())),
            is_recorded,
            "{}",
            self.key.log
        );
    }

    /// The sections that clearly have a new name. Notes those that are mistakable.
    fn renamed_sections(&mut self) -> BTreeSet<String> {
        let stored = self.stored();
        self.past_releases.push(self.release.clone());
        let mut renamed = BTreeSet::new();
        for release in &self.past_releases {
            let sections = release.meaning().into_iter();
            let all: Vec<_> =
                sections.map(|(it, _)| (lookalikes(&it, release, &stored), it)).collect();
            renamed.clear();
            for (alike, section) in &all {
                let claims = all.iter().filter(|(alike, _)| alike.contains(section)).count();
                if *alike == [section.clone()] && claims == 1 {
                    renamed.insert(section.clone());
                } else if !alike.is_empty() && !alike.contains(section) {
                    self.mistakable.extend(alike.iter().chain([section]).cloned());
                }
            }
        }
        renamed
    }

    /// The operator changes its release, and sends that or makes the same changes to what it read.
    fn upgrade(&mut self, reads_first: bool) {
        let (before, last_release) = (words(&self.stored()), words(&self.release));
        let renamed = self.renamed_sections();
        let mut sent = if reads_first { self.stored() } else { self.release.clone() };
        for _ in 0..self.rng.usize(..3) {
            let change = self.release.any_change(&mut self.rng);
            let needs_line = matches!(change, Change::Set { .. } | Change::Remove { .. });
            if sent.has_anchor(&change) && (!needs_line || sent.has(&change)) {
                self.release.apply(&change);
                sent.apply(&change);
            }
        }
        self.written.extend(words(&self.release));
        let text = self.saved(&sent);
        let told = if reads_first { self.key.update(&text) } else { self.key.replace(&text) };

        let (after, log) = (words(&self.stored()), &self.key.log);
        let is_clear = |place: &Place| !self.mistakable.contains(&place.0);
        for (place, word) in after.iter().filter(|(place, _)| is_clear(place)) {
            let pair = (place.clone(), word.clone());
            assert!(self.written.contains(&pair), "nobody wrote {pair:?}\n{log}");
        }
        for (place, word) in self.edits.iter().filter(|(place, _)| is_clear(place)) {
            assert_eq!(after.get(place), word.as_ref(), "the edit at {place:?} is lost\n{log}");
        }
        let upgrades = changes(&last_release, &words(&self.release));
        let differences = changes(&last_release, &before);
        let is_replaced = |section: &String| {
            differences.contains_key(&(section.clone(), String::new(), 0))
                && !renamed.contains(section)
        };
        self.strays.extend(upgrades.keys().filter(|place| is_replaced(&place.0)).cloned());
        let both_removed =
            upgrades.iter().filter(|(place, word)| word.is_none() && !before.contains_key(place));
        self.blurred.extend(both_removed.map(|(place, _)| place.0.clone()));
        if told.contains(&format!("has a conflict in {} (line", self.path())) {
            self.conflicts += 1;
            assert_eq!(self.key.entries()[0]["conflict"], true, "{log}");
            let is_contested = |(section, name, _): &Place| {
                differences.keys().any(|other| (&other.0, &other.1) == (section, name))
            };
            // Two insertions there read as two replacements of that line.
            let inserts = |changes: &BTreeMap<Place, _>, section: &String| {
                changes.keys().any(|place| place.0 == *section && !last_release.contains_key(place))
            };
            let is_unclear = !self.strays.is_empty()
                || self.blurred.iter().any(|section| {
                    is_replaced(section)
                        || inserts(&upgrades, section) && inserts(&differences, section)
                });
            assert!(upgrades.keys().any(is_contested) || is_unclear, "there is no conflict\n{log}");
        } else {
            for (place, word) in upgrades.into_iter().filter(|(place, _)| is_clear(place)) {
                assert_eq!(after.get(&place), word.as_ref(), "{place:?} is held back\n{log}");
            }
        }
    }

    /// The operator reads the text, and adds a line of its own that it misses there.
    fn make_sure(&mut self) {
        let (before, mut sent) = (self.stored(), self.stored());
        sent.make_sure_of_a_line(&self.release, &mut self.rng);
        let text = self.saved(&sent);
        self.key.update(&text);
        assert_eq!(self.stored().text(self.syntax), before.text(self.syntax), "{}", self.key.log);
    }

    /// Returns how many conflicts there were.
    fn play(mut self, reads_first: fn(&mut Rng) -> bool) -> usize {
        for _ in 0..4 {
            (0..self.rng.usize(..3)).for_each(|_| self.edit());
            let reads_first = reads_first(&mut self.rng);
            self.upgrade(reads_first);
        }
        self.key.release();
        let text = self.release.text(self.syntax);
        self.key.replace(&text);
        assert_eq!(self.key.text(), text, "{}", self.key.log);
        self.conflicts
    }
}

#[test]
fn every_edit_stays_and_every_upgrade_arrives_or_is_reported() {
    let conflicts: usize = seeds().map(|seed| History::new(seed, 0).play(|_| false)).sum();
    assert!(conflicts > seeds().count() / 10, "only {conflicts} conflicts");
}

#[test]
fn that_holds_for_an_operator_that_sends_the_editors_lines_back() {
    let conflicts: usize = seeds().map(|seed| History::new(seed, 0).play(Rng::bool)).sum();
    assert!(conflicts > seeds().count() / 10, "only {conflicts} conflicts");
}

/// In both, the operator's text as it was inferred holds a line that the operator has dropped.
#[test]
fn a_line_that_the_operator_dropped_earlier_is_no_new_conflict() {
    History::new(2127, 0).play(Rng::bool);
    History::new(3695, 0).play(|_| false);
}

#[test]
fn that_holds_for_an_editor_who_renames_and_replaces_sections() {
    for seed in seeds() {
        History { edits_blocks: true, ..History::new(seed, 0) }.play(Rng::bool);
    }
}

#[test]
fn an_operator_that_makes_sure_of_its_line_meets_the_same_text_each_time() {
    for seed in seeds() {
        let mut history = History { edits_blocks: seed % 2 == 0, ..History::new(seed, 0) };
        for _ in 0..3 {
            history.edit();
            (0..3).for_each(|_| history.make_sure());
            let reads_first = history.rng.bool();
            history.upgrade(reads_first);
        }
    }
}

#[test]
fn that_holds_with_no_format_in_a_key_and_in_a_field() {
    for (seed, home) in seeds().zip([Home::Key, Home::Field].into_iter().cycle()) {
        let history = History { edits_blocks: seed % 4 < 2, ..History::at(home, seed, 0) };
        history.play(Rng::bool);
    }
}

#[test]
fn that_holds_for_a_text_that_the_record_cannot_hold() {
    for seed in seeds().step_by(150) {
        let mut history = History::new(seed, 520);
        history.edit();
        assert!(history.key.entries()[0]["operatorDiff"].is_object(), "{}", history.key.log);
        history.play(Rng::bool);
    }
}
