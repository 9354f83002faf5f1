//! One side removes lines that the other wraps or indents. In these texts, `|` ends a line.

use merge::formats::lines::{Unmerged, merge};

use crate::Key;
use crate::blocks::stays_whole;
use crate::cases::{text, upgrade};

/// Ways to put `clean all` under a condition.
const WRAPPED: [&str; 7] = [
    "if [ -d x ]; then|  clean all|fi",
    "if [ -d x ]; then|clean all|fi",
    "if [ -d x ]; then|  clean all -v|fi",
    "if [ -d x ]; then clean all; fi",
    "[ -d x ] && clean all",
    "if x:|    clean all",
    "when x {|  log|  clean all|}",
];

#[test]
fn a_script_stays_whole_where_the_operator_wraps_a_removed_line() {
    for wrapped in WRAPPED {
        let sent = format!("#!/bin/sh|a|{wrapped}|z");
        let base = text("#!/bin/sh|a|clean all|z");
        let merged = Key::edited(&base, &text("#!/bin/sh|a|z")).write(&text(&sent));
        assert_eq!(merged.text, text("#!/bin/sh|a|z"), "{sent}");
        assert!(!merged.conflicts.is_empty(), "{sent}");
    }
}

#[test]
fn in_another_text_only_the_wrapper_is_held_back() {
    upgrade(["a 1|b|x = 1|z", "a 1|b|z", "a 2|b|if c:|    x = 1|z"], "a 2|b|z", &[2]);
    upgrade(["a|x 1|y 1|z", "a|y 1|z", "a|k {|  x 1|  y 2|}|z"], "a|y 1|z", &[1, 2]);
}

#[test]
fn a_line_that_the_editor_wrapped_stays_where_the_operator_removes_it() {
    for wrapped in WRAPPED {
        let stored = text(&format!("a|{wrapped}|z"));
        let merged = Key::edited(&text("a|clean all|z"), &stored).write(&text("a|z"));
        assert_eq!(merged.text, stored);
        assert!(!merged.conflicts.is_empty(), "{wrapped}");
    }
}

#[test]
fn a_wrapper_arrives_without_the_removed_one_of_its_lines() {
    upgrade(["a|x|y|z", "a|y|z", "a|k {|  x|  y|}|z"], "a|k {|  y|}|z", &[3]);
    upgrade(["a|x|y|z", "a|y|z", "a|k {|x|y|}|z"], "a|k {|y|}|z", &[3]);
}

#[test]
fn indenting_a_removed_line_is_a_conflict() {
    upgrade(["if a:|  x|y|z", "if a:|  x|z", "if a:|  x|  y|z"], "if a:|  x|z", &[3]);
    upgrade(["a {|  x|  y|}", "a {|  y|}", "a {|\tx|\ty|}"], "a {|\ty|}", &[2]);
}

#[test]
fn two_removals_leave_no_block_empty() {
    upgrade(["if a:|  x|  y|z 1", "if a:|  y|z 1", "if a:|  x|z 2"], "if a:|  y|z 2", &[1]);
    let [base, stored, sent] = ["x|y", "y", "x"].map(|body| format!("if [ a ]; then|{body}|fi"));
    stays_whole([&base, &stored, &sent], &[1]);
}

#[test]
fn wrappers_of_both_sides_each_keep_their_closing_line() {
    upgrade(
        ["a|x|m|y|z", "a|x|m|if d; then|y|fi|z", "a|if c; then|x|fi|m|y|z"],
        "a|if c; then|x|fi|m|if d; then|y|fi|z",
        &[],
    );
}

#[test]
fn keywords_that_would_not_balance_are_refused() {
    let [base, stored, sent] = ["if a; then|x|fi|y|z", "x|y|z", "if a; then|x|y|z|fi"].map(text);
    assert_eq!(merge(&base, &stored, &sent).map(|merged| merged.text), Err(Unmerged::Unbalanced));
}
