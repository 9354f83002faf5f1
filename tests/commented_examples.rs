//! Charts ship examples as comments, in which every entry repeats the lines of the others. The record
//! names an editor's lines and not their places, so each must find its own entry again.
#![cfg(test)]

mod support;

use fastrand::Rng;
use serde_json::{Value, json};
use support::{EDITOR, OPERATOR, RECORD, update};

/// The lines of each entry.
type Entries = Vec<Vec<String>>;

fn entry(name: &str) -> Vec<String> {
    let fields = ["role: server", "face: front", "custom:", "  text: Description"];
    let fields = fields.map(|field| format!("#   {field}"));
    [format!("# - name: {name}")].into_iter().chain(fields).collect()
}

#[derive(Clone, Copy, Debug)]
enum Change {
    AddEntry,
    RemoveEntry,
    AddNewField,
    /// One that the other side may add to its entry too.
    AddUsualField,
    RemoveField,
    RewordField,
}

impl Change {
    const ALL: [Self; 6] = [
        Self::AddEntry,
        Self::RemoveEntry,
        Self::AddNewField,
        Self::AddUsualField,
        Self::RemoveField,
        Self::RewordField,
    ];

    /// Changes the entry `at`, and leaves the others at their positions.
    fn make(self, entries: &mut Entries, at: usize, side: &str) {
        let lines = &mut entries[at];
        match self {
            Self::AddEntry => lines.extend(entry(side)),
            Self::RemoveEntry => lines.clear(),
            Self::AddNewField => lines.push(format!("#   owner: {side}")),
            Self::AddUsualField => lines.insert(2, "#   site: west".to_owned()),
            Self::RemoveField => drop(lines.remove(1)),
            Self::RewordField => lines[2] = "#   face: rear".to_owned(),
        }
    }
}

fn config_map(around: (&str, &str), entries: &Entries) -> Value {
    let text = format!("{}{}\n{}", around.0, entries.concat().join("\n"), around.1);
    json!({"kind": "ConfigMap", "metadata": {"name": "demo"}, "data": {"devices.yaml": text}})
}

/// What is wrong with the merge of two changes to different entries, if anything is.
fn fault(around: (&str, &str), base: &Entries, changes: [(Change, usize); 2]) -> Option<String> {
    let [(hers, her_entry), (its, its_entry)] = changes;
    let (mut mine, mut theirs) = (base.clone(), base.clone());
    hers.make(&mut mine, her_entry, "editor");
    its.make(&mut theirs, its_entry, "operator");
    let mut both = mine.clone();
    its.make(&mut both, its_entry, "operator");
    let [base, mine, theirs, both] = [base, &mine, &theirs, &both].map(|it| config_map(around, it));

    let settings = &json!({"configMaps": [{"name": "demo"}]});
    let edited = update(settings, &base, &mine, EDITOR).unwrap();
    let mut read_and_changed = edited.clone();
    read_and_changed["data"] = both["data"].clone();
    for (way, sent) in [("afresh", &theirs), ("over what it read", &read_and_changed)] {
        let merged = update(settings, &edited, sent, OPERATOR).unwrap();
        let repeated = update(settings, &merged, sent, OPERATOR).unwrap();
        let is_kept =
            merged["metadata"]["annotations"][RECORD].as_str().unwrap().contains("~comment");
        if merged["data"] != both["data"] || !is_kept || repeated != merged {
            let text = repeated["data"]["devices.yaml"].as_str().unwrap();
            return Some(format!("{changes:?}, sent {way}:\n{text}"));
        }
    }
    None
}

#[test]
fn changes_to_different_entries_both_hold() {
    let surroundings = [("", ""), ("port: 1\n", "devices: []\n"), ("port: 1\ndevices: []\n", "")];
    let mut faults = Vec::new();
    for seed in 0..1_500 {
        let rng = &mut Rng::with_seed(seed);
        let mut base: Entries = (0..rng.usize(3..6)).map(|n| entry(&format!("node{n}"))).collect();
        let mut positions: Vec<usize> = (0..base.len()).collect();
        rng.shuffle(&mut positions);
        // Then the lines that the two sides add are no news to the text.
        if rng.bool() {
            Change::RewordField.make(&mut base, positions[2], "");
            Change::AddUsualField.make(&mut base, positions[2], "");
        }
        let changes = [0, 1].map(|side| (rng.choice(Change::ALL).unwrap(), positions[side]));
        let found = fault(rng.choice(surroundings).unwrap(), &base, changes);
        faults.extend(found.map(|fault| format!("Seed {seed}: {fault}")));
    }
    assert!(
        faults.is_empty(),
        "{} fail. {}",
        faults.len(),
        faults[..faults.len().min(5)].join("\n")
    );
}
