use json::{Json, quote};
use merge::formats::yaml::{MAX_BYTES, read, write};

use crate::edits::{write_from, write_json};

/// The operator's text, the stored text, and the result, which must be its own donor's result too.
#[track_caller]
fn check(cases: &[[&str; 3]]) {
    for &[text, donor, expected] in cases {
        assert_eq!(write_from(text, donor).as_deref(), Some(expected), "{text:?} {donor:?}");
        assert_eq!(write_from(text, expected).as_deref(), Some(expected), "again: {text:?}");
    }
}

#[test]
fn changes_only_the_bytes_of_a_changed_scalar() {
    check(&[
        ["# h\na:   1   # c\n\nb: 'x'\n", "{b: x, a: 0644}", "# h\na:   0644   # c\n\nb: 'x'\n"],
        ["a: on\n", "a: \"on\" # mine\n", "a: \"on\"\n"],
        ["- a # c\n- b\n", "['z', b]", "- 'z' # c\n- b\n"],
        ["a: { b: 1 , c: [ x,y ] }", "a: {b: 2, c: [x, w]}", "a: { b: 2 , c: [ x,w ] }"],
        ["\u{feff}é: 1\r\nb: 2", "é: ü\nb: 3\n", "\u{feff}é: ü\r\nb: 3"],
        ["a: # c\nb: 1\n", "a: 1\nb:\n", "a: 1 # c\nb:\n"],
        ["a: {b, c: }\n", "a: {b: 1, c: 2}", "a: {b: 1, c: 2 }\n"],
        ["a:\n  x\nb: !!str 1\n", "a: z\nb: 1", "a:\n  z\nb: 1\n"],
        ["a: [x]\n", "a:\n- b, c\n", "a: [\"b, c\"]\n"],
    ]);
}

#[test]
fn moves_a_block_scalar_to_the_indentation_of_its_place() {
    check(&[
        [
            "a:\n  b: 1 # c\nd: 2\n",
            "d: 2\na:\n      b: |\n        x\n\n         y\n",
            "a:\n  b: | # c\n    x\n\n     y\nd: 2\n",
        ],
        ["a: | # c\n  x\n\nb: 1\n", "a: 1\nb: 1", "a: 1 # c\n\nb: 1\n"],
        ["a: 1\r\n", "a: >2-\n   x\n  y\n", "a: >2-\r\n   x\r\n  y\r\n"],
        ["a: |+\n  x\n\n", "a: \"x\\n\\n\"\nb: 1", "a: |+\n  x\n\nb: 1\n"],
        ["- |\n   ", "- |+\n   \n", "- |+\n   \n   "],
        ["a: 1\n", "a: |+\r  x\r\r\r", "a: |+\n  x\n\n\n"],
        // As a block, it would swallow the comment.
        ["a: 1\n   # c\n", "a: |\n  x\n", "a: \"x\\n\"\n   # c\n"],
    ]);
}

#[test]
fn adds_a_member_as_the_donor_has_it() {
    check(&[
        [
            "a:\n    b: 1\n# c\nd: 1",
            "a:\n  80: [x,  y] # mine\n  b: 1\nd: 1",
            "a:\n    b: 1\n    80: [x,  y] # mine\n# c\nd: 1",
        ],
        ["a: 1", "b: 2\na: 1\n", "a: 1\nb: 2"],
        ["a: 1\n", "a: 1\rb:\r\r\n- c\r", "a: 1\nb:\n\n- c\n"],
        [
            "l:\n  - name: a\n",
            "l:\n- name: b\n  # why\n  c: 1\n- name: a\n",
            "l:\n  - name: b\n    # why\n    c: 1\n  - name: a\n",
        ],
        ["a: {b: 1}\n", "a:\n  b: 1\n  c:\n  - 'x'\n", "a: {b: 1, c: ['x']}\n"],
        ["{\n  \"a\": 1\n}\n", "{\"a\": 1, \"b\": \"c\"}", "{\n  \"a\": 1,\n  \"b\": \"c\"\n}\n"],
        ["a: [] # c\n", "a:\n- x\n", "a: # c\n  - x\n"],
        ["a: []\n", "a: [x]\n", "a: [x]\n"],
        ["{}\n", "a: 1\n", "a: 1\n"],
    ]);
}

#[test]
fn removes_a_member_and_leaves_the_comments_around_it() {
    check(&[
        ["a: 1\n# c\nb: # d\n  - x\n\nc: 3\n", "{a: 1, c: 3}", "a: 1\n# c\n\nc: 3\n"],
        ["m:\n  a: 1\n\n  # c\n  b: 2\n", "m: {b: 2}", "m:\n\n  # c\n  b: 2\n"],
        ["- name: a\n  b: 1\n- x\n", "[x]", "- x\n"],
        ["a: 1\nb: 2", "a: 1", "a: 1"],
        ["a: # c\n  b: 1\nd:\n- 1\n", "{a: {}, d: []}", "a: {} # c\nd: []\n"],
        ["# c\na: 1\n", "{}", "# c\n{}\n"],
        ["[a, b, c]", "[b]", "[b]"],
        // The lines below `b` must not become part of `a`.
        ["- |\n a\n- b\n  # c\n", "- |\n  x\n", "- |\n  x\n#\n  # c\n"],
        ["a: |+\n  x\nb: 1\n\nc: 2\n", "{a: \"x\\n\", c: 2}", "a: |+\n  x\n#\n\nc: 2\n"],
        ["a: |-\n  x\nb:\n  c: 1\n  # d: 2\n", "a: x", "a: |-\n  x\n#\n  # d: 2\n"],
        ["- a\n# on b\n- b\n", "[b, a]", "# on b\n- b\n- a\n"],
    ]);
}

#[test]
fn writes_a_new_collection_like_its_neighbours() {
    let text = "a:\n    l:\n    - x\n";
    let wanted = r#"{"a":{"l":["x"]},"b":{"m":[{"c":1,"d":[]},["e"]]}}"#;
    let expected = "a:\n    l:\n    - x\nb:\n    m:\n    - c: 1\n      d: []\n    - - e\n";
    assert_eq!(write_json(text, wanted).unwrap(), expected);

    let donor = "{80: {on: 'x'}}";
    let (original, stored) = (read(text).unwrap(), read(donor).unwrap());
    let mut edited = original.clone();
    edited.set_at(&["80", "on"], stored.at(&["80", "on"]).cloned());
    let result = write(text, &original, &edited, Some((donor, &stored))).map(|it| it.0);
    assert_eq!(result.unwrap(), format!("{text}80:\n    on: 'x'\n"));
}

#[test]
fn adds_keys_before_and_after_those_of_the_text() {
    let (text, donor) = ("a: 1\n", "z: {y: 1, x: 2}\na: 1\nb: 3\n");
    let (original, stored) = (read(text).unwrap(), read(donor).unwrap());
    let mut edited = original.clone();
    edited.set_at(&["pinned"], Some(Json::from_valid("4")));
    for path in [&["b"][..], &["z", "x"], &["z", "y"]] {
        edited.set_at(path, stored.at(path).cloned());
    }
    edited.place_added_like(&stored);
    let result = write(text, &original, &edited, Some((donor, &stored))).map(|it| it.0);
    assert_eq!(result.unwrap(), "z:\n  x: 2\n  y: 1\na: 1\nb: 3\npinned: 4\n");
}

#[test]
fn spells_a_value_of_the_record_so_that_no_reader_mistakes_it() {
    for (string, spelling) in [
        ("quay.io/a:v1", "quay.io/a:v1"),
        ("--v=2", "--v=2"),
        ("on", "\"on\""),
        ("0644", "\"0644\""),
        ("12:30", "\"12:30\""),
        ("1", "\"1\""),
        ("", "\"\""),
        ("a: b # c", "\"a: b # c\""),
        ("a\nb: c", "|-\n  a\n  b: c"),
        ("\u{85}\u{2028}", r#""\u0085\u2028""#),
        ("!yaml on", "on"),
        ("!yaml 5", "5"),
        ("!yaml !!str 1", "!!str 1"),
        ("!yaml \"!yaml on\"", "\"!yaml on\""),
        ("!yaml 1\nb: 2", r#""!yaml 1\nb: 2""#),
        ("!yaml b: 2", "\"!yaml b: 2\""),
        ("!yaml [1]", "\"!yaml [1]\""),
        ("!yaml 1 # c", "\"!yaml 1 # c\""),
        ("!yaml &x 1", "\"!yaml &x 1\""),
        ("!yaml |", "\"!yaml |\""),
    ] {
        let result = write_json("a: x\n", &format!(r#"{{"a":{}}}"#, quote(string)));
        assert_eq!(result, Some(format!("a: {spelling}\n")), "{string:?}");
    }
    assert_eq!(
        write_json("a: x\n", r#"{"a":1.0,"on":1,"<<":2}"#).unwrap(),
        "a: 1.0\n\"on\": 1\n\"<<\": 2\n"
    );
}

#[test]
fn refuses_a_result_that_would_mean_something_else() {
    // A key that has no question mark may be 1,024 characters long.
    assert_eq!(write_json("a: 1\n", &format!(r#"{{"{}":1}}"#, "k".repeat(1025))), None);
    let original = read("a: 1\n").unwrap();
    assert_eq!(write("a: 1\n", &original, &Json::string("b"), None), None);
}

#[test]
fn refuses_a_result_past_the_size_limit() {
    let text = format!("a:\n{}b: 1\n", " ".repeat(MAX_BYTES / 2));
    let donor = format!("a:\n b: 1\n c:\n{}", " - x\n".repeat(19_000));
    assert_eq!(write_from(&text, &donor), None);
}
