//! Work is bounded for the request, however many texts it has. `validate` holds each write to that.

use anyhow::{Result, ensure};
use e2e_tests::{
    costs::texts::ScrapeJobs,
    scenario::{OVERRIDES, request, value_at},
    workloads::{self, OPERATOR, config_map},
};
use serde_json::{Value, json};

use super::validate;
use crate::Suite;

const TEN_LARGE: ScrapeJobs = ScrapeJobs { keys: 10, jobs: 900, format: None };

/// A text whose parts all hold this digit.
type Text = fn(u8) -> String;

/// The texts that cost the most for their size, with as many keys as a ConfigMap can have of them.
const COSTLY: [(&str, usize, Text); 6] = [
    ("YAML fields", 40, |v| repeat(2000, |n| format!("k{n}: {v}\n"))),
    ("commented YAML", 40, |v| format!("# {v}\n{}", repeat(2000, |n| format!("k{n}: {v}\n")))),
    ("YAML items", 40, |v| repeat(2000, |n| format!("- a{n}x{v}\n"))),
    ("JSON items", 12, |v| format!("[{}0]", repeat(9000, |n| format!("\"{n}x{v}\",")))),
    ("lines of like words", 35, |v| {
        repeat(2000, |n| {
            format!("{} {} {}\n", n % 2, n * usize::from(v) % 7, n * 7919 % 997 + v as usize)
        })
    }),
    ("long lines", 18, |v| {
        repeat(6000, |n| format!("w{n}={v}{}", if n % 60 == 0 { '\n' } else { ' ' }))
    }),
];

/// As many keys as fit of texts whose comments cost the most. Version 2 is the editor's, and has "ours".
const COMMENTED: [(&str, usize, Text); 4] = [
    ("comments that repeat", 8, |v| {
        let pair = ["# a\n", "# ours\n# a\n# a\n", "# b\n# a\n"][usize::from(v) - 1];
        format!("a: 1\n{}b: 1\n", pair.repeat(4000))
    }),
    ("a comment in place of thousands", 8, |v| {
        let lines =
            if v == 2 { "# ours\n".to_owned() } else { repeat(6000, |n| format!("# {n}\n")) };
        format!("a: 1\n{lines}b: 1\n")
    }),
    ("a comment on each field", 20, |v| {
        repeat(1000, |n| format!("# {n}\n# {}\nk{n}: 1\n", if v == 2 { "ours" } else { "a" }))
    }),
    ("one comment among thousands", 40, |v| {
        let head = if v == 2 { "# ours\n" } else { "" };
        head.to_owned()
            + &repeat(2000, |n| format!("# {}\n", n + usize::from(v / 3) * (n % 2)))
            + "a: 1\n"
    }),
];

fn repeat(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

pub fn register(suite: &mut Suite) {
    for (name, format) in [("recognised", None), ("stated", Some("yaml"))] {
        let jobs = ScrapeJobs { format, ..TEN_LARGE };
        suite.add(
            &format!("limits: ten large keys of {name} YAML keep their edits"),
            None,
            move || crowded_history(jobs),
        );
    }
    suite.add("limits: hundreds of small YAML keys keep their edits", None, || {
        crowded_history(ScrapeJobs { keys: 800, jobs: 10, format: None })
    });
    for (name, keys, text) in COSTLY {
        let name = format!("limits: {keys} keys of {name} keep their edits");
        suite.add(&name, None, move || all_keys_change(keys, text));
    }
    for (name, keys, text) in COMMENTED {
        for keys in [1, keys] {
            let name = format!("limits: {keys} keys with {name} keep the editor's");
            suite.add(&name, None, move || comments_stay(keys, text));
        }
    }
    suite.add(
        "limits: of 40 edited keys, the one that an upgrade changes is merged",
        None,
        last_key,
    );
    suite.add("limits: ten large keys can be frozen, adopted and audited", None, other_writes);
    suite.add(
        "limits: ten large texts in a custom resource keep their edits",
        None,
        texts_in_object,
    );
}

struct Cluster {
    settings: Value,
    stored: Value,
}

impl Cluster {
    /// Returns what the writer is told.
    fn write(&mut self, object: &Value, user: &str) -> Result<String> {
        let outcome = validate(&request(object, Some(&self.stored), user), &self.settings)?;
        let told = outcome.told();
        ensure!(outcome.accepted, "{told}");
        self.stored = outcome.mutated_object.unwrap_or_else(|| object.clone());
        Ok(told)
    }

    fn annotate(&mut self, key: &str, value: &str) -> Result<String> {
        let mut object = self.stored.clone();
        object["metadata"]["annotations"][key] = value.into();
        self.write(&object, "alice")
    }

    fn repeats_unchanged(&mut self, object: &Value) -> Result<()> {
        let before = self.stored.clone();
        self.write(object, OPERATOR)?;
        ensure!(self.stored == before, "the repeat changed it");
        Ok(())
    }

    fn conflicts(&self) -> Vec<String> {
        let entries = value_at(&self.stored, OVERRIDES).unwrap_or_default();
        let flagged = entries.as_array().into_iter().flatten().filter(|it| it["conflict"] == true);
        flagged.filter_map(|entry| Some(entry["path"].as_str()?.to_owned())).collect()
    }

    /// Each text under `field` is either merged, or is the edited one and has a conflict.
    fn is_merged_or_flagged(&self, field: &str, [edited, merged]: [&Value; 2]) -> Result<()> {
        let conflicts = self.conflicts();
        for (key, text) in self.stored[field].as_object().into_iter().flatten() {
            let is_flagged = conflicts.iter().any(|path| path.contains(key));
            let expected = if is_flagged { edited } else { merged };
            ensure!(
                *text == expected[field][key],
                "{key} is wrong, with conflicts in {conflicts:?}"
            );
        }
        Ok(())
    }
}

fn edited(jobs: ScrapeJobs) -> Result<Cluster> {
    let mut cluster = Cluster { settings: jobs.settings(), stored: jobs.config_map("30s", 9090) };
    cluster.write(&jobs.config_map("90s", 9090), "alice")?;
    Ok(cluster)
}

fn crowded_history(jobs: ScrapeJobs) -> Result<()> {
    let [shipped, upgraded] = [9090, 9091].map(|port| jobs.config_map("30s", port));
    let [mine, merged] = [9090, 9091].map(|port| jobs.config_map("90s", port));
    let mut cluster = edited(jobs)?;
    cluster.write(&shipped, OPERATOR)?;
    ensure!(cluster.stored["data"] == mine["data"], "a repeat loses an edit");

    let told = cluster.write(&upgraded, OPERATOR)?;
    cluster.is_merged_or_flagged("data", [&mine, &merged])?;
    let left_over = cluster.conflicts().len();
    ensure!(0 < left_over && left_over < jobs.keys, "{left_over} keys are left over");
    ensure!(told.contains("more text than one request can merge"), "{told}");
    cluster.repeats_unchanged(&upgraded)?;

    let mut released = Cluster { settings: jobs.settings(), stored: cluster.stored.clone() };
    released.annotate("operator-guard/release", "*")?;
    released.write(&upgraded, OPERATOR)?;
    ensure!(released.stored["data"] == upgraded["data"], "a released edit stays");

    cluster.annotate("operator-guard/keep", &cluster.conflicts()[0])?;
    cluster.write(&upgraded, OPERATOR)?;
    cluster.is_merged_or_flagged("data", [&mine, &merged])?;
    ensure!(cluster.conflicts().len() < left_over, "the write after `keep` merges no more");
    Ok(())
}

fn all_keys_change(keys: usize, text: Text) -> Result<()> {
    let [shipped, mine, upgraded] = [1, 2, 3].map(|digit| {
        let mut object = config_map("");
        object["data"] = (0..keys).map(|n| (format!("key-{n}"), text(digit))).collect();
        object
    });
    let mut cluster = Cluster { settings: workloads::settings(), stored: shipped.clone() };
    cluster.annotate("operator-guard/keep", "*")?;
    cluster.stored = shipped;
    cluster.write(&mine, "alice")?;
    cluster.write(&upgraded, OPERATOR)?;
    let texts = cluster.stored["data"].as_object().into_iter().flatten();
    ensure!(
        texts.filter(|(_, it)| **it != upgraded["data"]["key-0"]).count() == keys,
        "an edit is lost"
    );
    cluster.write(&upgraded, OPERATOR)?;
    cluster.annotate("operator-guard/release", "*")?;
    cluster.write(&upgraded, OPERATOR)?;
    ensure!(cluster.stored["data"] == upgraded["data"], "a released edit stays");
    Ok(())
}

fn comments_stay(keys: usize, text: Text) -> Result<()> {
    let [shipped, mine, upgraded] = [1, 2, 3].map(|version| {
        let mut object = config_map("");
        let text = text(version) + if version == 3 { "new: 1\n" } else { "" };
        object["data"] = (0..keys).map(|n| (format!("key-{n}.yaml"), text.clone())).collect();
        object
    });
    let mut cluster = Cluster { settings: workloads::settings(), stored: shipped };
    cluster.write(&mine, "alice")?;
    cluster.write(&upgraded, OPERATOR)?;
    let [wanted, found] =
        [&mine, &cluster.stored].map(|it| it["data"].to_string().matches("# ours").count());
    ensure!(found == wanted, "it has {found} of her {wanted} comments");
    let stays_away = |comment| {
        mine["data"].to_string().contains(comment)
            || !cluster.stored["data"].to_string().contains(comment)
    };
    let conflicts = cluster.conflicts();
    for (key, text) in cluster.stored["data"].as_object().into_iter().flatten() {
        let is_flagged = conflicts.iter().any(|path| path.contains(key));
        let is_upgraded = text.as_str().is_some_and(|text| text.contains("new: 1"));
        ensure!(is_upgraded || is_flagged, "{key} has neither the upgrade nor a conflict");
    }
    ensure!(stays_away("# 5999"), "a comment that she removed is back");
    cluster.repeats_unchanged(&upgraded)
}

fn last_key() -> Result<()> {
    let with_last_upgraded = |interval| {
        let [mut object, mut next] =
            [9090, 9091].map(|it| ScrapeJobs::MANY.config_map(interval, it));
        object["data"]["scrape-39.yml"] = next["data"]["scrape-39.yml"].take();
        object
    };
    let mut cluster = edited(ScrapeJobs::MANY)?;
    cluster.write(&with_last_upgraded("30s"), OPERATOR)?;
    ensure!(cluster.stored["data"] == with_last_upgraded("90s")["data"], "it is not merged");
    ensure!(cluster.conflicts().is_empty(), "{:?} have conflicts", cluster.conflicts());
    Ok(())
}

fn other_writes() -> Result<()> {
    let mut cluster = edited(TEN_LARGE)?;
    let mine = cluster.stored["data"].clone();
    let mut audit = request(&cluster.stored, None, "");
    audit["object"]["metadata"]["uid"] = audit["uid"].clone();
    ensure!(validate(&audit, &cluster.settings)?.accepted, "it fails the audit");

    cluster.annotate("operator-guard/keep", "*")?;
    cluster.annotate("opendatahub.io/managed", "false")?;
    cluster.write(&TEN_LARGE.config_map("30s", 9091), OPERATOR)?;
    ensure!(cluster.stored["data"] == mine, "the freeze does not hold");
    Ok(())
}

fn texts_in_object() -> Result<()> {
    let version = |interval, port| {
        let spec = TEN_LARGE.config_map(interval, port)["data"].take();
        json!({"apiVersion": "example.com/v1", "kind": "Monitor", "metadata": {"name": "demo"}, "spec": spec})
    };
    let guard = json!({"apiVersion": "example.com/v1", "kind": "Monitor", "name": "demo"});
    let mut cluster =
        Cluster { settings: json!({"objects": [guard]}), stored: version("30s", 9090) };
    cluster.write(&version("90s", 9090), "alice")?;
    cluster.write(&version("30s", 9091), OPERATOR)?;
    cluster.is_merged_or_flagged("spec", [&version("90s", 9090), &version("90s", 9091)])?;
    ensure!(cluster.conflicts().len() < TEN_LARGE.keys, "none is merged");
    cluster.repeats_unchanged(&version("30s", 9091))?;
    cluster.annotate("operator-guard/release", "*")?;
    cluster.write(&version("30s", 9091), OPERATOR)?;
    ensure!(cluster.stored["spec"] == version("30s", 9091)["spec"], "a released edit stays");
    Ok(())
}
