//! Lines that both sides add under one name. In these texts, `|` ends a line.

use merge::{Meter, formats::lines::merge_within};

use crate::Key;
use crate::blocks::stays_whole;
use crate::cases::{echo, text, upgrade};

/// Two lines of one name in each syntax.
const RIVALS: [(&str, &str); 14] = [
    ("client_max_body_size 50m;", "client_max_body_size 8m;"),
    ("Log_Level\tdebug", "Log_Level   info"),
    ("cache", "cache 30"),
    ("listen 80 backlog=9;", "listen 8080;"),
    ("export LEVEL=1", "export LEVEL=2"),
    ("export LEVEL=1", "LEVEL=2"),
    ("max log size = 1", "max log size = 2"),
    (r#""log level" = 1;"#, r#""log level" = 2;"#),
    (r#""level" = 1"#, "level: 2"),
    (r#""level":1"#, r#""level":2"#),
    (r#"OPTIONS["mail"] = 1"#, r#"OPTIONS["mail"] = 2"#),
    ("<debug>on</debug>", "<debug>all</debug>"),
    (r#"<root level="debug"/>"#, r#"<root level="info"/>"#),
    (r#"<logger name="a" level="debug"/>"#, r#"<logger name="a" level="info"/>"#),
];

#[test]
fn two_added_lines_of_one_name_are_a_conflict_wherever_in_the_block_they_stand() {
    for (mine, theirs) in RIVALS {
        let stored = format!("s {{|  a 1;|  {mine}|  b 1;|}}");
        for sent in [
            format!("s {{|  {theirs}|  a 1;|  b 2;|}}"),
            format!("s {{|  a 1;|  {theirs}|  b 2;|}}"),
            format!("s {{|  a 1;|  b 2;|  {theirs}|}}"),
        ] {
            upgrade(["s {|  a 1;|  b 1;|}", &stored, &sent], &stored.replace("b 1", "b 2"), &[3]);
        }
    }
}

#[test]
fn a_removed_line_does_not_return_with_another_value() {
    for (old, new) in RIVALS {
        let base = format!("a 1|{old}|b 1|c 1");
        for sent in [format!("a 1|{new}|b 1|c 2"), format!("a 1|b 1|c 2|{new}")] {
            let merged = Key::edited(&text(&base), &text("a 1|b 1|c 1")).write(&text(&sent));
            assert_eq!((merged.text, merged.conflicts.len()), (text("a 1|b 1|c 2"), 1), "{sent}");
        }
    }
}

#[test]
fn an_equal_line_that_both_add_stays_once_though_their_runs_differ() {
    echo(["a|b", "gzip on;|x|a|b", "a|b|y|gzip on;"], "gzip on;|x|a|b|y", "a|b|y");
}

#[test]
fn lines_of_different_names_both_stay() {
    for (mine, theirs) in [
        (r#"<logger name="a" level="x"/>"#, r#"<logger name="b" level="x"/>"#),
        (r#"OPTIONS["mail"] = 1"#, r#"OPTIONS["web"] = 1"#),
        ("location = /a {|  x|}", "location = /b {|  x|}"),
        ("location /a { return 200; }", "location /b { return 204; }"),
        ("backend a|  x 1", "backend b|  x 2"),
        ("import os", "import sys"),
        ("include a.conf;", "include b.conf;"),
        ("modules += a", "modules += b"),
        ("try:|  a = 1|except E:|  pass", "try:|  b = 1|except E:|  pass"),
    ] {
        let both = format!("v|{mine}|{theirs}");
        upgrade(["v", &format!("v|{mine}"), &format!("v|{theirs}")], &both, &[]);
    }
}

#[test]
fn a_name_that_any_block_repeats_may_be_added_twice() {
    let other = "a {|  allow 1;|  allow 2;|}";
    let [base, stored, sent, both] = ["", "|  allow 3;", "|  allow 4;", "|  allow 3;|  allow 4;"]
        .map(|added| format!("{other}|b {{|  x{added}|}}"));
    upgrade([&base, &stored, &sent], &both, &[]);
}

#[test]
fn a_scripts_commands_may_be_added_twice_and_its_variables_not() {
    for top in ["#!/bin/sh", "set -eu"] {
        let script = |lines| format!("{top}|{lines}");
        let [base, stored, sent] = ["z", "touch a|z", "touch b|z"].map(script);
        upgrade([&base, &stored, &sent], &script("touch a|touch b|z"), &[]);
        stays_whole([&base, &script("export A=1|z"), &script("z|export A=2")], &[2]);
    }
    let [base, stored, sent] = ["z", "touch a|z", "touch b|z"].map(text);
    let merged = merge_within(&Meter::unlimited(), [&base, &stored, &sent], true).unwrap();
    assert_eq!(merged.text, text("touch a|touch b|z"));
}

#[test]
fn two_added_blocks_of_one_name_are_a_conflict() {
    for (mine, theirs) in [
        ("<buffer>|  flush 1|</buffer>", "<buffer>|  flush 2|</buffer>"),
        ("backend a|  x 1", "backend a|  x 2"),
        ("def f():|  return 1", "def f():|  return 2"),
        ("<key>N</key>|<true/>", "<key>N</key>|<false/>"),
    ] {
        let stored = format!("v|{mine}");
        let merged = Key::edited("v\n", &text(&stored)).write(&text(&format!("{theirs}|v")));
        assert_eq!((merged.text, merged.conflicts), (text(&stored), vec![2]));
    }
    stays_whole(["v", "v|cache 60", "cache 30 {|  x|}|v"], &[1]);
}

#[test]
fn a_mapping_that_both_add_is_one() {
    upgrade(
        ["v = 1", "v = 1|a {|  x = 1|}", "v = 1|a {|  y = 1|}"],
        "v = 1|a {|  x = 1|  y = 1|}",
        &[],
    );
}

#[test]
fn a_value_of_a_property_list_goes_with_its_key() {
    let entry = |key, value| format!("<key>{key}</key>|<{value}/>");
    let list = |entries: [String; 3]| format!("<dict>|{}|</dict>", entries.join("|"));
    upgrade(
        [
            &list([entry("A", true), entry("B", true), entry("C", true)]),
            &list([entry("A", false), entry("B", true), entry("C", true)]),
            &list([entry("B", true), entry("C", false), entry("A", true)]),
        ],
        &list([entry("B", true), entry("C", false), entry("A", false)]),
        &[],
    );
}

#[test]
fn a_comment_or_a_space_does_not_make_two_added_lines_differ() {
    echo(["a|b", "a|n=1 # why|b", "n = 1|a|B"], "a|n=1 # why|B", "a|B");
}

#[test]
fn a_property_is_known_by_the_name_in_it() {
    let property = |name, value| format!("<p>|  <name>{name}</name>|  <value>{value}</value>|</p>");
    let base = [property("a", 1), property("b", 1)].join("|");
    let stored = format!("{base}|{}", property("c", 1));
    let sent = format!("{}|{base}", property("c", 2));
    let merged = Key::edited(&text(&base), &text(&stored)).write(&text(&sent));
    assert_eq!((merged.text, merged.conflicts), (text(&stored), vec![9]));
}

#[test]
fn an_edit_does_not_pass_to_a_block_with_another_name_in_it() {
    for item in [
        "[[user]]|name = NAME|team = x|on = 1|role = ROLE",
        "- name: NAME|  team: x|  on: 1|  role: ROLE",
        "<user>|<name>NAME</name>|<team>x</team>|<on>1</on>|<role>ROLE</role>|</user>",
    ] {
        let user = |name, role| text(&item.replace("NAME", name).replace("ROLE", role));
        let stored = user("ann", "admin");
        let merged = Key::edited(&user("ann", "view"), &stored).write(&user("bob", "view"));
        assert_eq!(merged.text, stored);
        assert!(!merged.conflicts.is_empty(), "{item}");
    }
}
