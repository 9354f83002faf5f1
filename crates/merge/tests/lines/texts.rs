//! Texts as people save them, texts past the limits, and the differences of two texts.

use merge::formats::lines::{
    Hunk, MAX_BYTES, MAX_LINES, Unmerged, changed_lines, hunks, is_same, is_within_limits, merge,
    patch,
};

use crate::Key;

fn ways_to_save(text: &str) -> [String; 5] {
    let crlf = text.replace('\n', "\r\n");
    [
        text.into(),
        text.trim_end().into(),
        format!("\u{feff}{text}"),
        format!("\u{feff}{}", crlf.trim_end()),
        crlf,
    ]
}

#[test]
fn the_way_of_saving_is_no_change() {
    for saved in ways_to_save("a\nb\n") {
        assert!(is_same("a\nb\n", &saved), "{saved:?}");
        assert_eq!(changed_lines("a\nb\n", &saved), [0; 0]);
    }
    for other in ["a\nb\n\n", "a \nb\n", "a\n", "ab\n"] {
        assert!(!is_same("a\nb\n", other), "{other:?}");
    }
}

#[test]
fn the_result_is_saved_the_operators_way() {
    for base in ways_to_save("a 1\nb 1\n") {
        for stored in ways_to_save("a 2\nb 1\nc\n") {
            for (sent, expected) in
                ways_to_save("a 1\nb 3\n").iter().zip(ways_to_save("a 2\nb 3\nc\n"))
            {
                let merged = Key::edited(&base, &stored).write(sent);
                assert_eq!((merged.text, merged.is_echo), (expected, false));
            }
        }
    }
}

#[test]
fn the_limits_are_exact() {
    assert!(is_within_limits(&"x".repeat(MAX_BYTES)));
    assert!(!is_within_limits(&"x".repeat(MAX_BYTES + 1)));
    assert!(is_within_limits(&"x\n".repeat(MAX_LINES)));
    let long = "x\n".repeat(MAX_LINES) + "x";
    assert!(!is_within_limits(&long));
    assert_eq!(merge("a", &long, "b"), Err(Unmerged::PastLimits));
    assert_eq!(hunks("a", &long), None);
    assert_eq!(changed_lines("x\nx\ny", &long), [3]);
}

#[test]
fn a_result_that_could_not_be_merged_again_is_refused() {
    let half = |line: &str| line.repeat(MAX_LINES / 2 + 1);
    assert_eq!(merge("", &half("a\n"), &half("b\n")), Err(Unmerged::PastLimits));
}

#[test]
fn long_texts_merge_whether_or_not_their_lines_repeat() {
    let forms: [fn(usize) -> String; 3] = [
        |at| format!("host-{at} on\n"),
        |at| format!("host-{} on\n", at % 7),
        |_| "host on\n".into(),
    ];
    for line in forms {
        let text = |edited: bool, upgraded: bool| -> String {
            let version = |at: usize| match at % 500 {
                100 if edited => line(at).replace("on", "edited"),
                301 if upgraded => line(at).replace("on", "upgraded"),
                _ => line(at),
            };
            (0..MAX_LINES).map(version).collect()
        };
        let merged = Key::edited(&text(false, false), &text(true, false)).write(&text(false, true));
        assert!(merged.text == text(true, true) && merged.conflicts.is_empty(), "{}", line(9));
    }
}

#[test]
fn changed_lines_are_numbered_in_the_new_text() {
    assert_eq!(changed_lines("a\nb\nc\n", "x\ny\na\nB\nc\n"), [1, 2, 4]);
    assert_eq!(changed_lines("a\nb\nc\n", "a\nc\n"), [2]);
    assert_eq!(changed_lines("a\nb\n", "a\n"), [1]);
    assert_eq!(changed_lines("a\n", ""), [1]);
}

#[test]
fn hunks_hold_only_what_differs() {
    let hunk = Hunk { line: 2, removed: 1, text: "B\r\n".into() };
    assert_eq!(hunks("a\nb\nc\n", "a\nB\r\nc\n"), Some(vec![hunk]));
}

#[test]
fn hunks_that_do_not_fit_are_refused() {
    let hunk = |line, removed| Hunk { line, removed, text: "x\n".into() };
    assert_eq!(patch("a\nb\n", &[hunk(3, 0)]).as_deref(), Some("a\nb\nx\n"));
    for unfit in [
        vec![hunk(0, 0)],
        vec![hunk(4, 0)],
        vec![hunk(2, 2)],
        vec![hunk(1, 2), hunk(2, 0)],
        vec![hunk(usize::MAX, usize::MAX)],
    ] {
        assert_eq!(patch("a\nb\n", &unfit), None, "{unfit:?}");
    }
}
