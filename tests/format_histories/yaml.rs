//! Random YAML documents. libyaml, which shares no code with the policy, says what each text means.

#[path = "../../crates/merge/tests/yaml/documents.rs"]
mod documents;

use documents::{Value as Document, libyaml};
use fastrand::Rng;
use yaml_serde::Value as Yaml;

use crate::{Home, Key, seeds};

const STATED: Home = Home::StatedKey("yaml");

/// libyaml reads `on` as `'on'`, where the policy keeps the two apart for the readers that do not.
fn meaning(text: &str) -> Yaml {
    let words = text.split_inclusive([' ', '\r', '\n', ',', '[', ']', '}']);
    let is_on = |word: &str| word.trim_end_matches([' ', '\r', '\n', ',', ']', '}']) == "on";
    libyaml(&String::from_iter(
        words.map(|word| if is_on(word) { format!("plain-{word}") } else { word.to_owned() }),
    ))
}

/// What a program writes that has decoded `document` as YAML 1.1.
fn reencoded(document: &Document) -> String {
    let mut resolve = |spellings: &[&'static str]| match spellings[0] {
        "on" => "true",
        "0644" => "420",
        spelling => spelling,
    };
    // This writer would leave the string `on` without its quotes.
    yaml_serde::to_string(&libyaml(&document.flow(&mut resolve, ", ")))
        .unwrap()
        .replace(": on\n", ": 'on'\n")
        .replace("- on\n", "- 'on'\n")
}

struct History {
    rng: Rng,
    key: Key,
}

impl History {
    fn new(home: Home, seed: u64) -> (Self, Document) {
        let mut rng = Rng::with_seed(seed);
        let shipped = Document::mapping(&mut rng, 3);
        let mut text = shipped.written(&mut rng);
        // An edit that makes YAML of a key's JSON object is denied.
        if matches!(home, Home::Key)
            && text.trim_start_matches('\u{feff}').parse::<serde_json::Value>().is_ok()
        {
            text += "\n# No JSON.\n";
        }
        let key = Key::new(home, seed, &text);
        (Self { rng, key }, shipped)
    }

    fn changed(&mut self, document: &Document) -> Document {
        let mut changed = document.clone();
        (0..self.rng.u8(1..4)).for_each(|_| changed.change(&mut self.rng));
        changed
    }

    fn edit(&mut self, document: &Document) {
        self.key.edit(&document.written(&mut self.rng));
    }

    /// Returns the text that the operator sent.
    fn ship(&mut self, document: &Document) -> String {
        let text = document.written(&mut self.rng);
        self.key.replace(&text);
        text
    }

    fn meaning(&self) -> Yaml {
        meaning(self.key.text())
    }
}

/// Each scalar with the keys that lead to it. The items of a list all stand at one place.
fn leaves(value: &Yaml) -> Vec<(Vec<Yaml>, Yaml)> {
    let below = |key: &Yaml, value| {
        let key = key.clone();
        leaves(value)
            .into_iter()
            .map(move |(path, leaf)| ([vec![key.clone()], path].concat(), leaf))
    };
    match value {
        Yaml::Mapping(fields) => fields.iter().flat_map(|(key, value)| below(key, value)).collect(),
        Yaml::Sequence(items) => items.iter().flat_map(|item| below(&Yaml::Null, item)).collect(),
        scalar => vec![(Vec::new(), scalar.clone())],
    }
}

/// Where only one side changed a value, the result has that side's. Where both did, an edited scalar stays.
fn assert_merged([base, mine, theirs, result]: [Option<&Yaml>; 4], log: &str) {
    if mine == base || theirs == base {
        assert_eq!(result, if mine == base { theirs } else { mine }, "{log}");
    } else if let [Some(a), Some(b), Some(c)] = [base, mine, theirs].map(|it| it?.as_mapping()) {
        for key in a.keys().chain(b.keys()).chain(c.keys()) {
            assert_merged([base, mine, theirs, result].map(|it| it?.get(key)), log);
        }
    } else if !mine.is_some_and(|mine| mine.is_mapping() || mine.is_sequence()) {
        assert_eq!(result, mine, "{log}");
    }
}

/// Returns whether the result was checked. One that is flagged need only parse, if `may_flag`.
fn edit_and_upgrade(home: Home, seed: u64, may_flag: bool) -> bool {
    let (mut history, shipped) = History::new(home, seed);
    let [edited, upgraded] = [(); 2].map(|()| history.changed(&shipped));
    history.edit(&edited);
    history.ship(&upgraded);
    let [base, mine, theirs] = [&shipped, &edited, &upgraded].map(|it| meaning(&it.plainly()));
    let result = history.meaning();
    if may_flag && history.key.is_flagged() {
        return false;
    }
    assert_merged([&base, &mine, &theirs, &result].map(Some), &history.key.log);
    let written = [leaves(&mine), leaves(&theirs)].concat();
    for leaf in leaves(&result) {
        assert!(written.contains(&leaf), "{leaf:?} is invented: {}", history.key.log);
    }
    true
}

#[test]
fn an_edit_and_an_upgrade_both_arrive_and_nothing_is_invented() {
    seeds().for_each(|seed| _ = edit_and_upgrade(STATED, seed, false));
}

#[test]
fn quoting_on_is_an_edit() {
    edit_and_upgrade(STATED, 1157, false);
}

/// Each version has comments and a layout of its own, which is the worst case for a merge of lines.
#[test]
fn with_no_format_that_holds_or_is_flagged() {
    for home in [Home::Key, Home::Field] {
        let checked = seeds().filter(|&seed| edit_and_upgrade(home, seed, true)).count();
        // Both sides mostly change comments, which is a conflict. Enough must be left to check.
        assert!(checked > seeds().count() / 8, "only {checked} have no flag in {home:?}");
    }
}

#[test]
fn an_operator_that_decodes_and_reencodes_ends_no_edit_and_passes_none_off_as_its_own() {
    for (seed, home) in
        seeds().flat_map(|seed| [STATED, Home::Key, Home::Field].map(|it| (seed, it)))
    {
        let (mut history, shipped) = History::new(home, seed);
        let (edited, first_text) = (history.changed(&shipped), history.key.text().to_owned());
        history.edit(&edited);
        history.key.update(&reencoded(&edited));
        history.key.replace(&first_text);
        assert_eq!(history.meaning(), meaning(&edited.plainly()), "{}", history.key.log);
    }
}

#[test]
fn no_reconcile_undoes_what_was_kept_and_a_release_gives_everything_back() {
    for seed in seeds() {
        let (mut history, shipped) = History::new(STATED, seed);
        let mut edited = shipped.clone();
        for _ in 0..3 {
            edited = history.changed(&edited);
            history.edit(&edited);
            history.ship(&shipped);
            assert_eq!(history.meaning(), meaning(&edited.plainly()), "{}", history.key.log);
        }
        history.key.release();
        let upgraded = history.changed(&shipped);
        let text = history.ship(&upgraded);
        assert_eq!(history.key.text(), text, "{}", history.key.log);
    }
}

#[test]
fn an_operator_that_reads_the_document_and_writes_it_in_its_own_style_ends_no_edit() {
    for seed in seeds() {
        let (mut history, shipped) = History::new(STATED, seed);
        let edited = history.changed(&shipped);
        history.edit(&edited);
        history.key.update(&edited.written(&mut history.rng));
        history.ship(&shipped);
        assert_eq!(history.meaning(), meaning(&edited.plainly()), "{}", history.key.log);
    }
}

#[test]
fn another_way_of_writing_the_same_document_is_no_edit() {
    for seed in seeds() {
        let (mut history, shipped) = History::new(STATED, seed);
        history.edit(&shipped);
        assert!(history.key.entries().is_empty(), "{}", history.key.log);
    }
}
