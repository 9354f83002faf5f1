//! Lines whose meaning depends on what stands around them: in a here-document, a long string, a
//! comment or a stanza, and after `&&` or a decorator.

use crate::blocks::stays_whole;
use crate::cases::upgrade;

#[test]
fn a_line_of_a_removed_here_document_does_not_become_a_command() {
    let base = "#!/bin/sh|cat <<'END' >help|x|y|END|run";
    let [removed, longer] =
        ["#!/bin/sh|run", "#!/bin/sh|cat <<'END' >help|x|rm -r /data|y|END|run"];
    stays_whole([base, removed, longer], &[2]);
    stays_whole([base, longer, removed], &[2]);
}

#[test]
fn added_here_documents_and_long_strings_share_no_line() {
    upgrade(
        ["#!/bin/sh", "#!/bin/sh|cat <<E >m|x|E", "#!/bin/sh|cat <<E >t|x|E"],
        "#!/bin/sh|cat <<E >m|x|E|cat <<E >t|x|E",
        &[],
    );
    upgrade(
        ["v = 1", "v = 1|m = '''|x|'''", "v = 1|t = '''|x|'''"],
        "v = 1|m = '''|x|'''|t = '''|x|'''",
        &[],
    );
}

#[test]
fn an_added_line_stays_out_of_the_other_sides_comment() {
    for [open, close] in [["<!--", "-->"], ["/*", "*/"]] {
        let commented = format!("{open}|a = 1|b = 1|{close}|z = 1");
        let [base, added] = ["a = 1|b = 1|z = 1", "a = 1|new = 1|b = 1|z = 1"];
        let both = format!("{open}|a = 1|b = 1|{close}|new = 1|z = 1");
        upgrade([base, &commented, added], &both, &[]);
        upgrade([base, added, &commented], &both, &[]);
    }
}

#[test]
fn a_changed_line_is_not_commented_out_in_silence() {
    upgrade(
        ["<a>1</a>|<z>1</z>", "<a>2</a>|<z>1</z>", "<!--|<a>1</a>|-->|<z>2</z>"],
        "<a>2</a>|<!--|<a>1</a>|-->|<z>2</z>",
        &[1],
    );
}

#[test]
fn a_line_stays_with_its_host() {
    let [one, two] = ["Host a|User x", "Host a|User x|Host b|User y"];
    upgrade([one, two, "Host a|User x|Port 2"], "Host a|User x|Port 2|Host b|User y", &[]);
    let forwarding = "Host a|User x|Host b|User y|ForwardAgent yes";
    upgrade([two, forwarding, one], forwarding, &[3]);
    upgrade(
        ["Port 22", "Port 22|Match User b|  X11 yes", "Port 22|PermitRootLogin no"],
        "Port 22|PermitRootLogin no|Match User b|  X11 yes",
        &[],
    );
}

#[test]
fn each_added_script_of_logrotate_keeps_its_end() {
    upgrade(
        ["v 1", "v 1|postrotate|  m|endscript", "v 1|prerotate|  t|endscript"],
        "v 1|postrotate|  m|endscript|prerotate|  t|endscript",
        &[],
    );
}

#[test]
fn a_command_is_not_chained_to_another_one() {
    stays_whole(["set -e|a &&|b|z", "set -e|a &&|m &&|b|z", "set -e|t|z"], &[3]);
}

#[test]
fn a_decorator_stays_with_its_function() {
    upgrade(
        ["import a", "import a|@hook|def m():|  pass", "import a|@hook|def t():|  pass"],
        "import a|@hook|def m():|  pass|@hook|def t():|  pass",
        &[],
    );
    let two = "@hook|def m():|  x()|@hook|def f():|  pass";
    stays_whole(["@hook|def f():|  pass", two, "def f():|  pass"], &[2]);
}

#[test]
fn a_line_of_a_removed_string_does_not_become_a_command() {
    for [open, close] in [["echo \"a", "c\""], ["awk '{", "}'"]] {
        let base = format!("set -e|{open}|b|{close}|run");
        let longer = format!("set -e|{open}|b|reboot|{close}|run");
        stays_whole([&base, "set -e|run", &longer], &[2]);
    }
}

#[test]
fn a_part_of_a_statement_is_not_left_without_its_start() {
    stays_whole(
        ["x {|  types a|  b;|  y 1;|}", "x {|  y 1;|}", "x {|  types a|  t|  b;|  y 1;|}"],
        &[1],
    );
    stays_whole(["v 1;|log a|  b;", "v 1;|log a|  b|  m;", "v 1;|log a|  b|  t;"], &[4]);
}
