//! Lists whose last item has no comma. In these texts, `|` ends a line.

use fastrand::Rng;
use serde_json::{Map, Value};

use crate::Key;
use crate::cases::upgrade;

#[test]
fn each_side_can_append_an_item() {
    upgrade(["a = [|  1|]", "a = [|  1,|  2|]", "a = [|  1,|  3|]"], "a = [|  1,|  2,|  3|]", &[]);
    upgrade(
        ["a = (|  x|);", "a = (|  x,|  y // mine|);", "a = (|  x,|  z|);"],
        "a = (|  x,|  y, // mine|  z|);",
        &[],
    );
}

#[test]
fn a_list_with_a_last_comma_keeps_it() {
    upgrade(["a = [|1,|]", "a = [|1,|2,|]", "a = [|1,|3,|]"], "a = [|1,|2,|3,|]", &[]);
}

#[test]
fn a_block_without_commas_gets_none() {
    upgrade(
        ["a {|x = 1|}", "a {|x = 1|y = 1|}", "a {|x = 1|z = 1|}"],
        "a {|x = 1|y = 1|z = 1|}",
        &[],
    );
}

/// Each member is on a line of its own, and those that end in `0` have comments.
fn with_comments(members: &Map<String, Value>) -> String {
    let document = serde_json::json!({"first": members, "second": {"url": "http://a // b"}});
    let lines = serde_json::to_string_pretty(&document).unwrap();
    let comment = |line: &str| match line.contains("0\":") {
        true => format!("    /* above */\n{line} // beside\n"),
        false => format!("{line}\n"),
    };
    lines.lines().map(comment).collect()
}

#[test]
fn json_with_comments_stays_json_and_has_the_changes_of_both() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let base: Map<String, Value> = (0..4).map(|n| (format!("key{n}"), n.into())).collect();
        let (mut mine, mut theirs, mut both) = (base.clone(), base.clone(), base.clone());
        for n in 1..7 {
            let side = if rng.bool() { &mut mine } else { &mut theirs };
            let (name, value) = (format!("key{n}"), rng.choice([None, Some(n), Some(9)]).unwrap());
            for members in [side, &mut both] {
                match value {
                    Some(value) => members.insert(name.clone(), value.into()),
                    None => members.remove(&name),
                };
            }
        }
        let mut key = Key::edited(&with_comments(&base), &with_comments(&mine));
        let merged = key.write(&with_comments(&theirs));
        let bare = merged.text.replace("/* above */", "").replace("// beside", "");
        let result: Value = bare.parse().unwrap_or_else(|_| panic!("{}", merged.text));
        assert_eq!(result["first"].as_object(), Some(&both), "seed {seed}");
        assert!(merged.conflicts.is_empty() && !merged.is_echo, "seed {seed}");
    }
}
