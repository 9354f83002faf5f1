//! A configuration as sections of settings, so that a test knows what a merge should hold.

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone, Copy, Debug)]
pub enum Syntax {
    Braces,
    BraceBelow,
    Sections,
    Indented,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    pub name: String,
    pub values: [String; 2],
}

/// Sections by name. They start alike, so that most lines of the text have twins. A renamed one
/// has a suffix after a dot, which tells the model, and not the merge, which section it was.
#[derive(Clone, Debug)]
pub struct Config(Vec<(String, Vec<Setting>)>);

#[derive(Clone, Debug)]
pub enum Change {
    Set { section: String, name: String, word: usize, value: String },
    Remove { section: String, name: String },
    Insert { section: String, before: Option<String>, setting: Setting },
    AddSection { before: Option<String>, section: String },
    RenameSection { section: String, suffix: String },
    ReplaceSection { section: String, with: (String, Vec<Setting>) },
}

fn word(rng: &mut Rng) -> String {
    (0..8).map(|_| rng.lowercase()).collect()
}

pub fn id(section: &str) -> &str {
    section.split('.').next().unwrap()
}

fn usual_settings() -> Vec<Setting> {
    let setting = |name: &str, first: &str| Setting {
        name: name.into(),
        values: [first.into(), "on".into()],
    };
    vec![
        setting("listen", "any"),
        setting("retries", "3"),
        setting("buffer", "5MB"),
        setting("match", "*"),
    ]
}

impl Config {
    pub fn new(rng: &mut Rng) -> Self {
        Self((0..rng.usize(1..4)).map(|_| (word(rng), usual_settings())).collect())
    }

    pub fn any_change(&self, rng: &mut Rng) -> Change {
        let (section, settings) = rng.choice(&self.0).unwrap().clone();
        let section = id(&section).to_owned();
        let name = rng.choice(&settings).map(|setting| setting.name.clone());
        match (rng.u8(..8), name) {
            (0..4, Some(name)) => {
                Change::Set { section, name, word: rng.usize(..2), value: word(rng) }
            }
            (4, Some(name)) if settings.len() > 3 => Change::Remove { section, name },
            (5, _) => {
                Change::AddSection { before: rng.bool().then_some(section), section: word(rng) }
            }
            (_, name) => {
                let setting = Setting { name: word(rng), values: [word(rng), "on".into()] };
                Change::Insert { section, before: name.filter(|_| rng.u8(..4) > 0), setting }
            }
        }
    }

    /// Renames a section, or writes another in its place, which may have one of the usual lines.
    pub fn any_block_change(&self, rng: &mut Rng) -> Change {
        let section = id(&rng.choice(&self.0).unwrap().0).to_owned();
        if rng.bool() {
            return Change::RenameSection { section, suffix: word(rng) };
        }
        let own = |_| Setting { name: word(rng), values: [word(rng), "on".into()] };
        let mut settings: Vec<Setting> = (0..2).map(own).collect();
        settings.extend(rng.choice(usual_settings()).filter(|_| rng.bool()));
        Change::ReplaceSection { section, with: (word(rng), settings) }
    }

    fn find(&self, section: &str) -> Option<usize> {
        self.0.iter().position(|(name, _)| id(name) == section)
    }

    /// Whether the line that `change` concerns is there.
    pub fn has(&self, change: &Change) -> bool {
        let (section, name) = change.place();
        self.find(section).is_some_and(|at| self.0[at].1.iter().any(|it| it.name == name))
    }

    /// Whether `change` finds its section, and an insertion the line that it is to stand before.
    pub fn has_anchor(&self, change: &Change) -> bool {
        match change {
            Change::AddSection { .. } => true,
            Change::Insert { section, before: Some(name), .. } => {
                self.has(&Change::Remove { section: section.clone(), name: name.clone() })
            }
            _ => self.find(change.place().0).is_some(),
        }
    }

    pub fn apply(&mut self, change: &Change) {
        if let Change::AddSection { before, section } = change {
            let at = before.as_ref().and_then(|before| self.find(before));
            return self.0.insert(at.unwrap_or(self.0.len()), (section.clone(), usual_settings()));
        }
        let (section, name) = change.place();
        let at = self.find(section).unwrap();
        let (title, settings) = &mut self.0[at];
        let find = |name: &str| settings.iter().position(|setting| setting.name == name);
        match (change, find(name)) {
            (Change::Set { word, value, .. }, Some(at)) => {
                settings[at].values[*word].clone_from(value)
            }
            (Change::Remove { .. }, Some(at)) => drop(settings.remove(at)),
            (Change::Insert { before, setting, .. }, _) => {
                let at = before.as_deref().and_then(find).unwrap_or(settings.len());
                settings.insert(at, setting.clone());
            }
            (Change::RenameSection { suffix, .. }, _) => *title = format!("{section}.{suffix}"),
            (Change::ReplaceSection { with, .. }, _) => self.0[at] = with.clone(),
            _ => panic!("{change:?} has no place"),
        }
    }

    /// What an operator that makes sure of a line of `release` does where this text lacks it: it
    /// puts it anywhere in its section. Without that section, it appends all of it.
    pub fn make_sure_of_a_line(&mut self, release: &Self, rng: &mut Rng) {
        let mut missed = Vec::new();
        for section @ (name, lines) in &release.0 {
            let at = self.0.iter().position(|(other, _)| other == name);
            let is_missed = |line: &&Setting| at.is_none_or(|at| !self.0[at].1.contains(line));
            missed.extend(lines.iter().filter(is_missed).map(|line| (section, at, line)));
        }
        match rng.choice(missed) {
            Some((_, Some(at), line)) => {
                let lines = &mut self.0[at].1;
                lines.insert(rng.usize(..=lines.len()), line.clone());
            }
            Some((section, None, _)) => self.0.push(section.clone()),
            None => {}
        }
    }

    pub fn text(&self, syntax: Syntax) -> String {
        let mut text = String::new();
        for (section, settings) in &self.0 {
            let (head, indent, foot) = match syntax {
                Syntax::Braces => (format!("{section} {{"), "    ", "}\n"),
                Syntax::BraceBelow => (format!("{section}\n{{"), "    ", "}\n"),
                Syntax::Sections => (format!("[{section}]"), "", "\n"),
                Syntax::Indented => (format!("{section}:"), "\t", ""),
            };
            writeln!(text, "{head}").unwrap();
            for Setting { name, values: [first, second] } in settings {
                writeln!(text, "{indent}{name} {first} {second}").unwrap();
            }
            text.push_str(foot);
        }
        text
    }

    /// Reads what [`Config::text`] writes.
    pub fn read(text: &str) -> Self {
        let mut sections: Vec<(String, Vec<Setting>)> = Vec::new();
        for line in text.trim_start_matches('\u{feff}').lines() {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [] | ["{" | "}"] => {}
                [head] | [head, "{"] => {
                    sections.push((head.trim_matches(['[', ']', ':']).into(), vec![]))
                }
                [name, first, second] => {
                    let setting =
                        Setting { name: name.into(), values: [first.into(), second.into()] };
                    sections.last_mut().unwrap().1.push(setting);
                }
                _ => panic!("nobody wrote {line:?} in\n{text}"),
            }
        }
        Self(sections)
    }

    /// The settings, whatever the order of two insertions at one place.
    pub fn meaning(&self) -> Vec<(String, Vec<Setting>)> {
        let mut sections = self.0.clone();
        sections.iter_mut().for_each(|(_, settings)| settings.sort());
        sections.sort();
        sections
    }
}

impl Change {
    fn place(&self) -> (&str, &str) {
        match self {
            Self::Set { section, name, .. } | Self::Remove { section, name } => (section, name),
            Self::Insert { section, setting, .. } => (section, &setting.name),
            Self::AddSection { section, .. }
            | Self::RenameSection { section, .. }
            | Self::ReplaceSection { section, .. } => (section, ""),
        }
    }

    /// Whether both concern one line, or one replaces the section that the other concerns.
    pub fn collides_with(&self, other: &Self) -> bool {
        let replaces = [self, other].iter().any(|it| matches!(it, Self::ReplaceSection { .. }));
        self.place() == other.place() || replaces && self.place().0 == other.place().0
    }
}
