//! Blocks, names and scripts: no line comes to mean what neither side wrote.

use merge::{Meter, formats::lines::merge_within};

use crate::Key;
use crate::cases::{echo, text, upgrade};

/// The whole stored text stays, and the operator's last text with it.
#[track_caller]
pub fn stays_whole(texts: [&str; 3], conflicts: &[usize]) {
    let [base, stored, sent] = texts.map(text);
    let merged = Key::edited(&base, &stored).write(&sent);
    assert_eq!((merged.text, merged.operators), (stored, base));
    assert_eq!(merged.conflicts, conflicts);
}

#[test]
fn a_new_section_does_not_take_the_lines_of_a_renamed_one() {
    upgrade(
        ["[a b]|x=1|[z]|v=1", "[a new]|y=1|[a c]|x=1|[z]|v=1", "[a b]|x=1|[z]|v=2"],
        "[a new]|y=1|[a c]|x=1|[z]|v=2",
        &[],
    );
    upgrade(
        ["[a b]|x=1", "[a new]|y=1|[a c]|x=1", "[a b]|x=2|w=1"],
        "[a new]|y=1|[a c]|x=2|w=1",
        &[],
    );
}

#[test]
fn a_new_first_branch_does_not_take_the_body_of_the_old_one() {
    let base = "if [ -n $A ]; then|  x 1|fi|v=1";
    let branched = "if [ -n $B ]; then|  y|elif [ -n $A ]; then|  x 1|fi|v=1";
    let changed = "if [ -n $A ]; then|  w|  x 2|fi|v=2";
    let both = "if [ -n $B ]; then|  y|elif [ -n $A ]; then|  w|  x 2|fi|v=2";
    upgrade([base, branched, changed], both, &[]);
    upgrade([base, changed, branched], both, &[]);
}

#[test]
fn new_branches_of_both_sides_keep_else_last() {
    upgrade(
        ["if a; then|  x|fi", "if a; then|  x|else|  y|fi", "if a; then|  x|elif b; then|  z|fi"],
        "if a; then|  x|elif b; then|  z|else|  y|fi",
        &[],
    );
}

#[test]
fn blocks_that_both_add_at_one_place_each_keep_their_closing_line() {
    for [mine, theirs] in [
        ["if a; then|  x|fi", "if b; then|  y|fi"],
        ["if a; then|x|fi", "if a; then|y|fi"],
        ["for a in b; do|  x|done", "for c in d; do|  x|done"],
        ["<match a>|  type x|</match>", "<match b>|  type x|</match>"],
        ["<match **>|  type x|</match>", "<match **>|  type y|</match>"],
        ["<% if a %>|x|<% end %>", "<% if b %>|y|<% end %>"],
        ["cd a|x|make", "cd b|y|make"],
    ] {
        let between = |lines: &str| format!("top|{lines}|bottom");
        let both = between(&format!("{mine}|{theirs}"));
        upgrade(["top|bottom", &between(mine), &between(theirs)], &both, &[]);
    }
}

#[test]
fn what_both_add_stays_once_wherever_each_put_it() {
    let base = ". {|  a|}|x {|  b|}";
    let [mine, theirs] = [format!("{base}|corp {{|  c|}}"), format!("corp {{|  c|}}|{base}")];
    echo([base, &mine, &theirs], &mine, base);
    echo(["a|b|c", "a|b|c|# why|x 1|y", "# why|x 1|y|a|b|C"], "a|b|C|# why|x 1|y", "a|b|C");
    upgrade(["[a]|x|[b]|y", "[a]|x|log|[b]|y", "[a]|x|[b]|y|log"], "[a]|x|log|[b]|y|log", &[]);
}

#[test]
fn two_added_values_of_one_name_are_a_conflict() {
    upgrade(["a=1|b=1", "a=1|b=1|n=1", "n=2|a=1|b=2"], "a=1|b=2|n=1", &[3]);
    upgrade(["a: 1", "a: 1|n: 1", "a: 1|n: 2"], "a: 1|n: 1", &[2]);
    upgrade(["a", "a|export N=1", "a|export N=2"], "a|export N=1", &[2]);
    upgrade(["n=1|n=2", "n=1|n=2|n=3", "n=1|n=2|n=4"], "n=1|n=2|n=3|n=4", &[]);
    upgrade(["[a]|x=1|[b]", "[a]|x=1|n=1|[b]", "[a]|x=1|[b]|n=2"], "[a]|x=1|n=1|[b]|n=2", &[]);
}

#[test]
fn a_section_that_both_add_is_one() {
    upgrade(["[a]|x=1", "[a]|x=1|[n]|y=1", "[n]|z=1|[a]|x=1"], "[a]|x=1|[n]|y=1|z=1", &[]);
}

#[test]
fn the_operators_lines_stay_out_of_a_block_that_replaced_its_own() {
    let [base, stored] = ["[old]|a=1|on=1|[z]|v=1", "[mine]|b=1|on=1|[z]|v=1"];
    let expected = "[mine]|b=1|on=1|[z]|v=2";
    upgrade([base, stored, "[old]|a=1|on=1|n=1|[z]|v=2"], expected, &[1]);
    upgrade([base, stored, "[old]|a=1|on=2|[z]|v=2"], expected, &[1]);
    upgrade(["at /a {|  x|}", "at /b {|  y|}", "at /a {|  x|  n|}"], "at /b {|  y|}", &[1]);
}

#[test]
fn a_renamed_block_takes_the_upgrades_unless_it_has_a_double() {
    let [base, sent] = ["[a]|x=1|y=1", "[a]|x=2|y=1"];
    upgrade([base, "[b]|x=1|y=1", sent], "[b]|x=2|y=1", &[]);
    upgrade([base, "[b]|x=1|y=1|[c]|x=1|y=1", sent], "[b]|x=1|y=1|[c]|x=1|y=1", &[1]);
}

#[test]
fn a_removed_line_stays_removed_when_it_comes_to_equal_a_nested_one() {
    upgrade(
        ["ttl 30|k {|  ttl 60|}", "k {|  ttl 60|}", "ttl 60|k {|  ttl 60|}"],
        "k {|  ttl 60|}",
        &[1],
    );
}

#[test]
fn a_change_follows_a_block_that_the_other_side_moved() {
    let [base, moved] = ["a:|  x: 1|b:|  y: 1|c:|  z: 1", "b:|  y: 1|c:|  z: 1|a:|  x: 1"];
    let [changed, both] = [base, moved].map(|text| text.replace("x: 1", "x: 2"));
    upgrade([base, &changed, moved], &both, &[]);
    upgrade([base, moved, &changed], &both, &[]);
}

#[test]
fn an_added_line_takes_the_new_indentation_of_its_neighbours() {
    upgrade(["a:|    x: 1", "a:|    x: 1|    y: 1", "a:|  x: 1"], "a:|  x: 1|  y: 1", &[]);
}

#[test]
fn a_side_that_indents_a_line_keeps_the_margin_of_what_it_adds() {
    upgrade(["a 1|b", "a 2|b", "  a 1|c"], "  a 2|c", &[]);
}

#[test]
fn careless_indentation_between_brackets_makes_no_block() {
    upgrade(
        [". {|    a|    b|}", ". {|\tlog|    a|    b|}", ". {|    a|    n|    b|}"],
        ". {|\tlog|    a|    n|    b|}",
        &[],
    );
}

#[test]
fn a_conflict_leaves_no_half_of_a_block_or_a_list() {
    upgrade(["a = 1|z", "a = 2|z", "a = [|  1,|]|z"], "a = 2|z", &[1]);
    upgrade(
        ["a = [|  1,|]|z", "#a = [|#  1,|#]|z", "a = [|  1,|  2,|]|z"],
        "#a = [|#  1,|#]|z",
        &[1],
    );
    upgrade(["run a|z", "run b|z", "if x; then|  go c|fi|z"], "run b|z", &[1]);
    stays_whole(["run \\|  -a|z", "run \\|  -a \\|  -b|z", "run \\|  -a \\|  -c|z"], &[3]);
}

#[test]
fn a_line_that_would_change_its_block_keeps_the_text_whole() {
    stays_whole(["[k]|a|b|c", "[k]|a|[l]|b|c", "[k]|a|b|n|c"], &[4]);
}

#[test]
fn a_script_stays_whole_at_a_conflict_and_takes_the_upgrade_once_that_is_gone() {
    let [base, stored, sent] = ["a=1|b=1", "a=2|b=1", "x|a=3|b=2"];
    let merged =
        merge_within(&Meter::unlimited(), [&text(base), &text(stored), &text(sent)], true).unwrap();
    assert_eq!((merged.text, merged.operators), (text(stored), text(base)));
    assert_eq!(merged.conflicts, [1]);

    let script = |lines| format!("#!/bin/sh|{lines}");
    stays_whole([&script(base), &script(stored), &script(sent)], &[2]);
    upgrade(
        [base, stored, "x|a=1|b=2"].map(script).each_ref().map(String::as_str),
        &script("x|a=2|b=2"),
        &[],
    );
}

#[test]
fn an_operator_that_adds_its_line_again_meets_the_same_text() {
    for [base, stored, own] in [
        ["cache=30", "cache=99", "cache=30"],
        ["cache=30|a|b", "cache=99|a|b", "cache=30"],
        ["cache=30|a|b", "a|b", "cache=30"],
        ["[a]|cache=30|[b]|x=1", "[a]|cache=99|[b]|x=1", "cache=30"],
        ["# ours|cache 30|a", "# ours|cache 99|a", "|# ours|cache 30"],
        ["k {|  n 1|}|z", "k {|  n 2|}|z", "k {|  n 1|}"],
    ] {
        let mut key = Key::edited(&text(base), &text(stored));
        for sent in [format!("{stored}|{own}"), format!("{own}|{stored}")] {
            let merged = key.write(&text(&sent));
            assert_eq!((merged.text, merged.operators), (text(stored), text(base)));
            assert_eq!(merged.conflicts, [0; 0]);
        }
    }
    echo(["n=30|v=1", "n=99|v=1", "n=99|v=2|n=30"], "n=99|v=2", "n=30|v=2");
}

#[test]
fn a_new_value_that_the_operator_adds_beside_the_editors_is_a_conflict() {
    let merged = Key::edited(&text("n=30|v"), &text("n=99|v")).write(&text("n=99|v|n=60"));
    assert_eq!((merged.text, merged.operators), (text("n=99|v"), text("n=60|v")));
    assert_eq!(merged.conflicts, [1]);
}

#[test]
fn an_unclear_echo_loses_none_of_the_editors_lines() {
    stays_whole(["c|a|d|a|c", "c|b|a|d|c", "c|b|a|a|c"], &[4]);
}

#[test]
fn a_brace_on_its_own_line_belongs_to_the_title_above_it() {
    // logrotate: the editor's `rotate 9` is for a.log, and must not pass to the file that replaces it.
    let [base, longer] = ["/a.log|{|  daily|  rotate 4|}", "/a.log|{|  daily|  rotate 9|}"];
    upgrade(
        [base, longer, "/b.log|{|  daily|  rotate 4|}|/a.log|{|  weekly|  rotate 4|}"],
        "/b.log|{|  daily|  rotate 4|}|/a.log|{|  weekly|  rotate 9|}",
        &[],
    );
    upgrade(
        ["v=1", "v=1|/a.log|{|  daily|}", "v=1|/b.log|{|  daily|}"],
        "v=1|/a.log|{|  daily|}|/b.log|{|  daily|}",
        &[],
    );
}

#[test]
fn a_block_is_the_same_one_when_its_brace_changes_lines() {
    let base = "function f|{|  a 1|}|function g|{|  b 1|}";
    let restyled = "function f() {|  a 1|}|function g() {|  b 1|}";
    let changed = "function f|{|  a 1|  c|}|function g|{|  b 2|}";
    let both = "function f() {|  a 1|  c|}|function g() {|  b 2|}";
    upgrade([base, restyled, changed], both, &[]);
    upgrade([base, changed, restyled], both, &[]);
}

#[test]
fn two_changes_to_a_title_above_its_brace_keep_that_brace() {
    let [base, mine] = ["host a # x|{|  p 1|  q 1|}", "host b # x|{|  p 1|  q 1|}"];
    upgrade([base, mine, "host a # y|{|  p 1|  q 2|}"], "host b # y|{|  p 1|  q 2|}", &[]);
    let joined = "host a { # y|  p 1|  q 2|}";
    upgrade([base, mine, joined], mine, &[1]);
}

#[test]
fn a_loop_is_the_same_one_when_a_pipe_comes_to_feed_it() {
    let script = |head: &str, command: &str| {
        let test =
            format!("      if old $a; then\n        {command} $a\n        continue\n      fi");
        let inner = format!("    for a in $r; do\n      get $a\n{test}\n    done");
        format!("#!/bin/sh\nf() {{\n  {head}; do\n    log $r\n{inner}\n  done\n}}")
    };
    let (listed, piped) = ("for r in $all", "echo $all | while read r");
    let [base, mine, theirs] =
        [script(listed, "put"), script(piped, "put"), script(listed, "put -f")];
    let merged = merge::formats::lines::merge(&base, &mine, &theirs).unwrap();
    assert_eq!((merged.text, merged.conflicts), (script(piped, "put -f"), Vec::new()));
}
