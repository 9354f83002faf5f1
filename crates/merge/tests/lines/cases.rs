//! One rule at a time. In these texts, `|` ends a line.

use merge::formats::lines::{Unmerged, merge};

use crate::Key;

pub fn text(lines: &str) -> String {
    lines.replace('|', "\n") + "\n"
}

/// The operator sends a text that owes nothing to the editor.
#[track_caller]
pub fn upgrade([base, stored, sent]: [&str; 3], expected: &str, conflicts: &[usize]) {
    let merged = Key::edited(&text(base), &text(stored)).write(&text(sent));
    assert_eq!(merged.text, text(expected));
    assert_eq!(merged.conflicts, conflicts);
    assert_eq!(merged.operators, text(sent));
}

/// The operator sends some of the editor's changes, and then `own`, its text without them.
#[track_caller]
pub fn echo([base, stored, sent]: [&str; 3], expected: &str, own: &str) {
    let mut key = Key::edited(&text(base), &text(stored));
    let merged = key.write(&text(sent));
    assert_eq!((merged.text, merged.operators), (text(expected), text(own)));
    assert!(merged.is_echo);
    assert_eq!(key.write(&text(own)).text, text(expected));
}

#[test]
fn changes_to_neighbouring_lines_both_arrive() {
    upgrade(["a|b|c", "A|b|c", "a|B|c"], "A|B|c", &[]);
    upgrade(["a|b|c", "a|c", "A|b|C"], "A|C", &[]);
    upgrade(["a|b|c", "a|B|c", "b|x"], "B|x", &[]);
    upgrade(["a|b|c", "a|x|b|c", "c"], "x|c", &[]);
}

#[test]
fn insertions_at_one_place_both_stay() {
    upgrade(["a|z", "a|x|z", "a|y|z"], "a|x|y|z", &[]);
    upgrade(["a", "a|p, dev, get", "a|p, ops, get"], "a|p, dev, get|p, ops, get", &[]);
}

#[test]
fn the_same_insertion_stays_once() {
    echo(["a|z", "a|x|z", "a|x|z"], "a|x|z", "a|z");
    echo(["a|z", "a|log|x|z", "a|y|log|x|z"], "a|y|log|x|z", "a|y|z");
    echo(["a|z", "a|log|x|z", "a|log|z|y"], "a|log|x|z|y", "a|z|y");
}

#[test]
fn two_added_runs_of_commands_share_no_line() {
    upgrade(["cd a|z", "cd a|make|x|z", "cd a|y|make|z"], "cd a|y|make|make|x|z", &[]);
}

#[test]
fn added_blocks_do_not_share_their_common_lines() {
    upgrade(["a", "a|x {|  log|}", "a|y {|  log|}"], "a|x {|  log|}|y {|  log|}", &[]);
    upgrade(
        ["a", "a||[OUT]|  Name s3|  Match *", "a||[OUT]|  Name es|  Match *"],
        "a||[OUT]|  Name s3|  Match *||[OUT]|  Name es|  Match *",
        &[],
    );
    upgrade(["a", "a|[x]|on=1", "a|[y]|on=1"], "a|[x]|on=1|[y]|on=1", &[]);
}

#[test]
fn an_insertion_stays_out_of_the_other_sides_new_block() {
    upgrade(["health|z", "health|log|z", "health {|  x|}|z"], "health {|  x|}|log|z", &[]);
    upgrade(["health|z", "health {|  x|}|z", "health|log|z"], "health {|  x|}|log|z", &[]);
    upgrade(["a|z", "a {|  x|}|z", "a|b {|  y|}|z"], "a {|  x|}|b {|  y|}|z", &[]);
    upgrade(["[a]|x=1", "[a]|x=1|[b]|y=1", "[a]|x=1|z=1"], "[a]|x=1|z=1|[b]|y=1", &[]);
}

#[test]
fn one_line_is_merged_word_by_word() {
    let [base, stored] = ["proxy . /etc/resolv.conf|z", "proxy . 10.0.0.2 10.0.0.3|z"];
    upgrade([base, stored, "forward . /etc/resolv.conf|z"], "forward . 10.0.0.2 10.0.0.3|z", &[]);
    upgrade(
        [base, stored, "forward . /etc/resolv.conf {|  max 9|}|z"],
        "forward . 10.0.0.2 10.0.0.3 {|  max 9|}|z",
        &[],
    );
    upgrade(["health", "health :81", "health {|  x|}"], "health :81 {|  x|}", &[]);
    upgrade(["health", "health {|  x|}", "health :81"], "health :81 {|  x|}", &[]);
    upgrade(["a=1,b=1", "a=2,b=1", "a=1,b=1,c=3"], "a=2,b=1,c=3", &[]);
    upgrade(["to: [a]", "to: [a, b]", "to: [a, c]"], "to: [a, b, c]", &[]);
    upgrade(["a b", "x a b", "b"], "x b", &[]);
}

#[test]
fn two_blocks_made_of_one_line_become_one() {
    upgrade(
        ["dns . a|z", "dns . a {|  tcp|}|z", "dns . a {|  max|}|z"],
        "dns . a {|  tcp|  max|}|z",
        &[],
    );
}

#[test]
fn the_editors_line_stays_where_both_changed_a_word() {
    upgrade(["a 1|ttl 30|b 1", "a 1|ttl 120|b 1", "a 2|ttl 60|b 2"], "a 2|ttl 120|b 2", &[2]);
    upgrade(["dns . a|z", "dns . b|z", "dns . c {|  max|}|z"], "dns . b|z", &[1]);
    upgrade(["a|ttl 30|b", "a|ttl 120|b", "a|b"], "a|ttl 120|b", &[2]);
    upgrade(["a|ttl 30|b", "a|b", "a|ttl 60|b"], "a|b", &[2]);
    upgrade(["a|health", "a", "a|health {|  x|}"], "a", &[1]);
}

#[test]
fn no_value_is_made_of_two_halves() {
    upgrade(["ip 10.0.0.1", "ip 10.0.0.2", "ip 11.0.0.1"], "ip 10.0.0.2", &[1]);
    upgrade(["cache", "cache 120", "cache 60"], "cache 120", &[1]);
    upgrade(["upstream", "upstream 10.0.0.2", "ttl 30"], "upstream 10.0.0.2", &[1]);
}

#[test]
fn a_value_does_not_pass_to_another_setting_that_took_the_lines_place() {
    upgrade(["listen any on", "log all on", "listen any off"], "log all on", &[1]);
    upgrade(["listen any on", "listen any off", "log all on"], "listen any off", &[1]);
    upgrade(["ttl 30", "ttl 120", "cache 30"], "ttl 120", &[1]);
}

#[test]
fn two_replaced_words_are_never_combined() {
    let grant = "g, alice, role:admin";
    upgrade(["g, alice, role:readonly", grant, "g, everyone, role:readonly"], grant, &[1]);
    upgrade(["deny 10.0.0.1", "deny all", "allow 10.0.0.1"], "deny all", &[1]);
    upgrade(["a=1,b=1", "a=2,b=1", "a=1,b=3"], "a=2,b=1", &[1]);
}

#[test]
fn commenting_a_line_out_or_in_combines_with_nothing() {
    upgrade(["cache 30", "cache 99", "# cache 30"], "cache 99", &[1]);
    upgrade(["cache 30", "#cache 30", "cache 30 a"], "#cache 30", &[1]);
    upgrade(["# cache 30", "cache 30", "# cache 60"], "cache 30", &[1]);
    echo(["# cache 30", "cache 99", "cache 30"], "cache 99", "# cache 30|cache 30");
    upgrade(["on 80 ssl", "on 80 # ssl", "on 80 ssl h2"], "on 80 # ssl", &[1]);
}

#[test]
fn a_line_that_both_dropped_is_no_conflict_with_the_editors_lines_in_its_place() {
    let merged =
        Key::edited(&text("a 1|tries 3 on|z"), &text("a 1|mine 1 on|z")).write(&text("a 2|z"));
    assert_eq!((merged.text, merged.conflicts), (text("a 2|mine 1 on|z"), vec![]));
}

#[test]
fn a_changed_first_line_outlives_the_rest_of_its_block() {
    upgrade(
        ["forward . a {|  max|}|z", "forward . b {|  max|}|z", "proxy . a|z"],
        "proxy . b|z",
        &[],
    );
    upgrade(["dns . a {|  max|}|z", "dns . a|z", "dns . b {|  max|}|z"], "dns . b|z", &[]);
}

#[test]
fn a_conflict_in_a_line_that_was_sent_back_ends_no_other_edit_in_it() {
    echo(["to a 1|z", "to b 2|z", "to c 2|z"], "to b 2|z", "to c 1|z");
}

#[test]
fn nothing_is_left_outside_a_block_that_one_side_removed() {
    let base = "a|k {|  x 1|  y|}|z";
    upgrade([base, "a|k {|  x 2|  y|}|z", "A|z"], "A|k {|  x 2|  y|}|z", &[2]);
    upgrade([base, "a|k {|  x 1|  y|  n|}|z", "a|k|z"], "a|k {|  x 1|  y|  n|}|z", &[2]);
    upgrade([base, "a|z", "a|k {|  x 1|  n|  y|}|Z"], "a|Z", &[2]);
    upgrade([base, "a|k {|  x 1|}|z", "a|z"], "a|z", &[]);
    upgrade(["[A]|  x|[B]|  y", "[A]|  x|[B]|  y|  n", "[A]|  x"], "[A]|  x|[B]|  y|  n", &[3]);
}

#[test]
fn a_change_follows_a_line_that_the_other_side_moved() {
    upgrade(["n 1|a|b|c", "n 5|a|b|c", "a|b|c|n 1"], "a|b|c|n 5", &[]);
    echo(["n 1|a|b|c", "a|b|c", "A|b|c|n 1"], "A|b|c", "n 1|A|b|c");
    upgrade(["a|n 1|z", "n 1|a|z", "a|n 5|z"], "n 5|a|z", &[]);
    upgrade(["n 1|a|z", "a|n 1|z", "n 5|a|z"], "a|n 5|z", &[]);
    upgrade(["n 1|a|b|c", "a|b|c|n 1", "n 5|a|b|c"], "a|b|c|n 5", &[]);
}

#[test]
fn a_line_that_the_editor_made_equal_to_another_is_no_echo() {
    upgrade(
        ["a|n on|b|n off|z", "a|n off|b|n off|z", "a|n on|b|n off|Z"],
        "a|n off|b|n off|Z",
        &[],
    );
}

#[test]
fn an_edit_survives_a_new_indentation() {
    upgrade(
        ["a {|  x 1|  y 1|  z 1|}", "a {|  x 2|  y 1|  z 1|}", "a {|\tx 1|\ty 1|\tz 3|}"],
        "a {|\tx 2|\ty 1|\tz 3|}",
        &[],
    );
}

#[test]
fn a_new_entry_that_has_the_editors_line_is_no_echo() {
    upgrade(
        [
            "# web|#   pool: old|#   retry on|end",
            "# web|#   queue: new|#   retry on|end",
            "# web|#   pool: old|#   retry on|# db|#   queue: new|#   retry on|end",
        ],
        "# web|#   queue: new|#   retry on|# db|#   queue: new|#   retry on|end",
        &[],
    );
    upgrade(
        [
            "topic web|read shared logs|limit 5",
            "topic web|read shared audit logs|limit 5",
            "topic web|read shared logs|limit 5|topic db|read shared audit logs|limit 7",
        ],
        "topic web|read shared audit logs|limit 5|topic db|read shared audit logs|limit 7",
        &[],
    );
}

#[test]
fn an_echo_ends_no_edit() {
    echo(["a|n 1|z", "a|n 2|z", "a|n 2|z"], "a|n 2|z", "a|n 1|z");
    echo(["a|n 1|z", "a|n 2|z", "A|n 2|y|z"], "A|n 2|y|z", "A|n 1|y|z");
    echo(["a|b|z", "a|z", "A|z"], "A|z", "A|b|z");
    echo(["a|b", "a|x|b", "a|y|x|c"], "a|y|x|c", "a|y|c");
    echo(
        ["proxy . a", "proxy . b", "forward . b {|  max|}"],
        "forward . b {|  max|}",
        "forward . a {|  max|}",
    );
    echo(["a {|}", "a {|}|b {|  x|}", "a {|  n|}|b {|  x|}"], "a {|  n|}|b {|  x|}", "a {|  n|}");
    echo(["a 1|m|b 1", "a 2|m|b 2", "a 2|M|b 1"], "a 2|M|b 2", "a 1|M|b 1");
}

#[test]
fn an_echo_that_changes_the_editors_block_does_not_double_it() {
    let stored = "a|corp {|  proxy . 10.0.0.2|}";
    echo(["a", stored, "A|corp {|  forward . 10.0.0.2|}"], "A|corp {|  proxy . 10.0.0.2|}", "A");
    let merged = Key::edited("a\n", &text(stored)).write(&text("A|corp {|  forward . 10.0.0.2|}"));
    assert_eq!(merged.conflicts, [2]);
}

#[test]
fn an_echo_beside_a_conflict_does_not_make_the_editors_line_the_operators() {
    let stored = text("a|listen x on|retries 3 off|z");
    let mut key = Key::edited(&text("a|retries 3 on|z"), &stored);
    let merged = key.write(&text("a|listen x on|limit 9 on|z"));
    assert_eq!((&merged.text, merged.conflicts.as_slice()), (&stored, [3].as_slice()));
    assert_eq!(key.write(&text("a|limit 9 on|z")).text, stored);
}

#[test]
fn an_edit_outlives_a_release_that_ships_it() {
    let mut key = Key::edited(&text("v 1|ttl 30"), &text("v 1|ttl 120|log"));
    key.write(&text("v 2|ttl 120|log"));
    assert_eq!(key.write(&text("v 3|ttl 30")).text, text("v 3|ttl 120|log"));
}

#[test]
fn a_result_that_would_not_balance_is_refused() {
    let [base, stored, sent] = ["# 1)|a {|x|}|b|c", "# 1)|x|b|c", "# 1)|a {|x|b|c|d|}"].map(text);
    assert_eq!(merge(&base, &stored, &sent).map(|merged| merged.text), Err(Unmerged::Unbalanced));
}

#[test]
fn a_copy_of_a_section_is_not_taken_for_the_section() {
    upgrade(
        [
            "[OUT]|  Name es|  Tag a|  Max 1",
            "[OUT]|  Name es|  Tag a|  Max 2|[OUT]|  Name es|  Tag b|  Max 1",
            "[OUT]|  Name es|  Tag a|  Tls on|  Max 1",
        ],
        "[OUT]|  Name es|  Tag a|  Tls on|  Max 2|[OUT]|  Name es|  Tag b|  Max 1",
        &[],
    );
}

#[test]
fn changes_arrive_when_the_editor_changes_the_structure() {
    upgrade(["k {|  a|  b 1|}", "k {|#  a|  b 1|}", "k {|  a|  b 2|}"], "k {|#  a|  b 2|}", &[]);
    upgrade(["[k]|a|b|c 1", "[k]|a|[l]|b|c 1", "[k]|a|b|c 2"], "[k]|a|[l]|b|c 2", &[]);
    upgrade(["[k]|a|[l]|b|c 1", "[k]|a|b|c 1", "[k]|a|[l]|b|c 2"], "[k]|a|b|c 2", &[]);
    upgrade(["x|a 1|b|y", "x|k {|  a 1|  b|}|y", "x|a 2|b|y"], "x|k {|  a 2|  b|}|y", &[]);
}

#[test]
fn an_operator_that_rewrites_the_editors_line_does_not_grow_the_text() {
    // The last line has no name, so that the two versions of it are no conflict.
    for edit in ["a|n 1|log all|z", "a|n 2|log all|z", "a|n 1|p, log all|z"] {
        let mut key = Key::edited(&text("a|n 1|z"), &text(edit));
        let mut reconcile = || key.write(&key.stored.replace("log all", "log errors")).text;
        let first = reconcile();
        assert_eq!([reconcile(), reconcile()], [first.clone(), first]);
        assert_eq!(key.write(&text("a|n 1|z")).text, text(edit));
    }
}

#[test]
fn the_operators_own_text_has_no_line_that_needs_the_editors_block() {
    echo(["a", "a|corp {|  x|}", "a|corp {|  x|  ready|}"], "a|corp {|  x|  ready|}", "a");
    echo(
        ["a", "a|corp {|  dns . b|}", "A|corp {|  dns . b {|    max|  }|}"],
        "A|corp {|  dns . b|}",
        "A",
    );
}

#[test]
fn an_addition_stays_out_of_the_paragraphs_that_the_other_side_added() {
    upgrade(["a|||z", "a|||x||z", "a||p||q||z"], "a||p||q||x||z", &[]);
}

#[test]
fn a_new_comment_and_a_new_value_in_one_line_both_arrive() {
    upgrade(["n = 1 # slow", "n = 2 # slow", "n = 1 # fast"], "n = 2 # fast", &[]);
}
