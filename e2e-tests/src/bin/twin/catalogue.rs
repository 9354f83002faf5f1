//! `catalogue + seed → history`. A history depends on no answer of the API server's, so any of its
//! steps can be left out.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde::Deserialize;
use serde_json::Value;

use crate::change::Change;

#[derive(Deserialize)]
pub struct Catalogue {
    /// Short names for the first token of a path.
    roots: BTreeMap<String, String>,
    kinds: Vec<Kind>,
    topics: BTreeMap<String, Vec<Change>>,
}

#[derive(Deserialize)]
struct Kind {
    object: Value,
    topics: Vec<String>,
    /// What a new version changes and nothing else does, with `VERSION` for its number.
    image: Change,
    patches: Vec<Value>,
}

#[derive(Clone)]
pub struct History {
    pub object: Value,
    pub first_release: Vec<Change>,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Step {
    /// The operator writes its last release with these changes, which may be none.
    Upgrade(Vec<Change>),
    /// The operator writes a release that has nothing of the earlier ones' changes.
    Rewrite(Vec<Change>),
    /// The operator writes again, a second after its last write.
    Repeat,
    Patch(Value),
    Edit(Vec<Change>),
    Freeze,
    Lift,
    ReleaseAll,
    /// Releases the part that holds the edit of this number, counted round.
    ReleasePart(usize),
}

impl Catalogue {
    /// Successive seeds take the kinds in turn, so that a few seeds cover the first few kinds.
    pub fn draw(&self, seed: u64, salt: u64, only_kind: Option<&str>) -> History {
        let is_wanted = |kind: &&Kind| only_kind.is_none_or(|name| kind.object["kind"] == name);
        let kinds: Vec<&Kind> = self.kinds.iter().filter(is_wanted).collect();
        let kind = kinds[seed as usize % kinds.len()];
        let mut random = Rng::with_seed(seed ^ (salt << 48)).fork();
        let topic = pick(&mut random, &kind.topics);
        Drawing { catalogue: self, kind, topic, random, shipped: Vec::new() }.history()
    }
}

struct Drawing<'a> {
    catalogue: &'a Catalogue,
    kind: &'a Kind,
    /// Most changes share it, so that edits and upgrades get in each other's way.
    topic: &'a String,
    random: Rng,
    /// The paths that some release has set.
    shipped: Vec<String>,
}

impl Drawing<'_> {
    fn history(mut self) -> History {
        let first_release = self.shipped_changes(0);
        let (mut steps, mut is_frozen) = (vec![Step::Edit(self.changes(1))], false);
        let rounds = self.random.usize(2..=4);
        for round in 0..rounds {
            let mut between = self.between_writes(&mut is_frozen);
            if round == 0 {
                between.append(&mut steps);
            }
            self.random.shuffle(&mut between);
            steps.append(&mut between);
            steps.push(self.upgrade(round + 2));
            steps.extend(self.random.bool().then_some(Step::Repeat));
        }
        let mut ending = vec![Step::ReleaseAll, Step::Lift];
        ending.extend(self.patch());
        self.random.shuffle(&mut ending);
        steps.append(&mut ending);
        // The second upgrade shows whether the operator has got its fields back, to drop them.
        steps.extend([self.upgrade(rounds + 2), Step::Repeat, Step::Rewrite(Vec::new())]);
        History { object: self.kind.object.clone(), first_release, steps }
    }

    fn between_writes(&mut self, is_frozen: &mut bool) -> Vec<Step> {
        let mut steps: Vec<_> =
            (0..self.random.usize(..=2)).map(|_| Step::Edit(self.changes(1))).collect();
        steps.extend(self.patch());
        match self.random.usize(..10) {
            0 => steps.push(Step::ReleaseAll),
            1 => steps.push(Step::ReleasePart(self.random.usize(..100))),
            _ => {}
        }
        if self.random.usize(..if *is_frozen { 2 } else { 5 }) == 0 {
            steps.push(if *is_frozen { Step::Lift } else { Step::Freeze });
            *is_frozen = !*is_frozen;
        }
        steps
    }

    fn patch(&mut self) -> Option<Step> {
        let patch = pick(&mut self.random, &self.kind.patches).clone();
        (self.random.usize(..3) == 0).then_some(Step::Patch(patch))
    }

    fn upgrade(&mut self, version: usize) -> Step {
        let mut image = self.spelled_out(&self.kind.image);
        for value in image.values_mut() {
            *value = value.as_str().map(|it| it.replace("VERSION", &version.to_string())).into();
        }
        let image = self.random.bool().then_some(image);
        match self.random.usize(..8) {
            0 => Step::Upgrade(image.into_iter().collect()),
            1 | 2 => Step::Upgrade(vec![self.dropped_field()]),
            3 => Step::Rewrite(image.into_iter().chain(self.shipped_changes(0)).collect()),
            _ => Step::Upgrade(image.into_iter().chain(self.shipped_changes(1)).collect()),
        }
    }

    fn dropped_field(&mut self) -> Change {
        let mut paths = self.shipped.clone();
        paths.extend(self.change().into_keys());
        Change::from([(pick(&mut self.random, &paths).clone(), Value::Null)])
    }

    fn shipped_changes(&mut self, at_least: usize) -> Vec<Change> {
        let changes = self.changes(at_least);
        self.shipped.extend(changes.iter().flat_map(Change::keys).cloned());
        changes
    }

    fn changes(&mut self, at_least: usize) -> Vec<Change> {
        (0..self.random.usize(at_least..=at_least.max(1) + 1)).map(|_| self.change()).collect()
    }

    fn change(&mut self) -> Change {
        let other = pick(&mut self.random, &self.kind.topics);
        let topic = if self.random.usize(..3) == 0 { other } else { self.topic };
        let change = pick(&mut self.random, &self.catalogue.topics[topic]);
        self.spelled_out(change)
    }

    fn spelled_out(&self, change: &Change) -> Change {
        let spell = |(path, value): (&String, &Value)| {
            let (root, rest) = path.split_once('/').unwrap_or((path, ""));
            (format!("{}/{rest}", self.catalogue.roots[root]), value.clone())
        };
        change.iter().map(spell).collect()
    }
}

fn pick<'a, T>(random: &mut Rng, among: &'a [T]) -> &'a T {
    &among[random.usize(..among.len())]
}
