//! What holds for any texts at all: these are made of a few lines that repeat and collide.

use fastrand::Rng;
use merge::formats::lines::{Unmerged, hunks, is_same, merge, patch};

use crate::Key;

const LINES: [&str; 16] = [
    "a",
    "b",
    "",
    "  a",
    "\ta 1",
    "a 1",
    "a 2",
    "b 1, 2",
    "k {",
    "  k 1 {",
    "}",
    "  }",
    "[s]",
    "é=ü",
    "x\r",
    "\u{feff}a",
];

fn changed(rng: &mut Rng, text: &str, changes: usize) -> String {
    let mut lines: Vec<&str> = text.split('\n').collect();
    for _ in 0..rng.usize(..=changes) {
        let at = rng.usize(..=lines.len());
        let end = lines.len().min(at + rng.usize(..3));
        let added: Vec<&str> =
            (0..rng.usize(..3)).map(|_| LINES[rng.usize(..LINES.len())]).collect();
        lines.splice(at..end, added);
    }
    lines.join("\n")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '\t', '\r', '\n', ',', '=', '\u{feff}', '{', '}', '[', ']'])
        .filter(|word| !word.is_empty())
}

/// Most texts are short. A few are longer than the pieces that the diff works on.
fn size(seed: u64) -> usize {
    if seed.is_multiple_of(200) { 2_000 } else { 12 }
}

#[test]
fn a_merge_invents_nothing_and_comes_to_rest() {
    let mut merges = 0;
    for seed in 0..3_000 {
        let rng = &mut Rng::with_seed(seed);
        let base = changed(rng, "", size(seed));
        let mut key = Key::edited(&base, &base);
        for _ in 0..3 {
            key.stored = changed(rng, &key.stored, 3);
            let source = if rng.bool() { &key.stored } else { &key.operators };
            let (sent, stored) = (changed(rng, source, 3), key.stored.clone());
            if merge(&key.operators, &stored, &sent) == Err(Unmerged::Unbalanced) {
                continue;
            }
            let merged = key.write(&sent);
            let written: Vec<&str> = words(&stored).chain(words(&sent)).collect();
            assert!(words(&merged.text).all(|word| written.contains(&word)), "seed {seed}");
            let lines = merged.text.lines().count().max(1);
            assert!(merged.conflicts.iter().all(|line| (1..=lines).contains(line)), "seed {seed}");
            assert!(
                is_same(&key.clone().write(&merged.operators).text, &merged.text),
                "seed {seed}"
            );
            merges += 1;
        }
    }
    assert!(merges > 8_500, "{merges}");
}

#[test]
fn hunks_give_back_every_byte() {
    for seed in 0..2_000 {
        let rng = &mut Rng::with_seed(seed);
        let from = changed(rng, "", size(seed));
        let to = changed(rng, &from, size(seed) / 4);
        assert_eq!(patch(&from, &hunks(&from, &to).unwrap()), Some(to), "seed {seed}");
    }
}
