//! `a history that fails → a shorter one that fails in the same way`

use anyhow::Result;

use crate::{
    catalogue::{History, Step},
    change::Change,
    play::Played,
};

pub fn shrunk(
    mut history: History,
    mut played: Played,
    play: impl Fn(&History) -> Result<Played>,
) -> Result<Played> {
    let kind = |played: &Played| played.failure.as_ref().map(|failure| failure.kind.clone());
    history.steps.truncate(played.steps);
    let mut tried = 0;
    while let Some(mut shorter) = shorter_ones(&history).into_iter().nth(tried) {
        let again = play(&shorter)?;
        if kind(&again) == kind(&played) {
            shorter.steps.truncate(again.steps);
            (history, played) = (shorter, again);
        } else {
            tried += 1;
        }
    }
    Ok(played)
}

/// Each lacks one step, or one change of a step.
fn shorter_ones(history: &History) -> Vec<History> {
    let mut all = Vec::new();
    for index in 0..history.steps.len().saturating_sub(1) {
        let mut shorter = history.clone();
        shorter.steps.remove(index);
        all.push(shorter);
    }
    for (list, changes) in lists_of_changes(&mut history.clone()).iter().enumerate() {
        for index in 0..changes.len() {
            let mut shorter = history.clone();
            lists_of_changes(&mut shorter)[list].remove(index);
            all.push(shorter);
        }
    }
    all
}

fn lists_of_changes(history: &mut History) -> Vec<&mut Vec<Change>> {
    let of_steps = history.steps.iter_mut().filter_map(|step| match step {
        Step::Upgrade(changes) | Step::Rewrite(changes) | Step::Edit(changes) => Some(changes),
        _ => None,
    });
    [&mut history.first_release].into_iter().chain(of_steps).collect()
}
