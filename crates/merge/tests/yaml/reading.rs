use json::Json;
use merge::formats::yaml::{MAX_BYTES, MAX_DEPTH, MAX_VALUES, Unread, VERBATIM, read};

fn value(spelling: &str) -> Json {
    read(&format!("a: {spelling}\n")).unwrap().get("a").unwrap().clone()
}

#[test]
fn reads_what_every_reader_agrees_on_as_json() {
    for (spellings, json) in [
        (&["a", "'a'", "\"a\"", "\"\\x61\"", "|-\n  a", ">-\n    a"][..], r#""a""#),
        (&["", "~", "null"], "null"),
        (&["true"], "true"),
        (&["-12"], "-12"),
        (&["0.25"], "0.25"),
        (&["'on'", "\"on\""], r#""on""#),
        (&["[1, {b: c}]", "\n- 1\n- b: c", "[1, b: c]"], r#"[1,{"b":"c"}]"#),
        (&["{80: a, on: b}"], r#"{"80":"a","on":"b"}"#),
    ] {
        for spelling in spellings {
            assert_eq!(value(spelling).text(), json, "{spelling}");
        }
    }
    for text in
        ["10s", "100Mi", "10.0.0.1", "1.2.3", "8080:80", "0.0.0.0:53", "e3", ".", "-x", "2-1-1"]
    {
        assert_eq!(value(text).as_str().unwrap(), text);
    }
}

#[test]
fn keeps_the_spelling_of_what_readers_disagree_on() {
    let plain = "on Off yes NO y n True Null 0644 0o17 0x1F 0b11 1_000 1.10 1.0 1. .5 +1 -0 1e3 \
        1.5E-3 12:30 1:02:03.5 2024-01-02 2024-01-02T03:04:05Z .inf -.Inf .NaN = <<";
    for spelling in plain.split(' ').chain(["!!str 1", "!secret \"a b\"", "!!null"]) {
        assert_eq!(value(spelling).as_str().unwrap(), format!("{VERBATIM}{spelling}"));
    }
    assert_eq!(value("!!binary |\n  YQ==\n"), value("!!binary |\n      YQ==\n"));
    assert_ne!(value("'!yaml on'"), value("on"));
}

#[test]
fn reads_a_text_alike_however_it_was_saved() {
    let clean = "a:\n  - b # c\n  - |\n    d\n    e\n";
    for saved in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        clean.trim_end().to_owned(),
        clean.replace(" # c", "\t# c"),
        format!("---\n{clean}...\n"),
    ] {
        assert_eq!(read(&saved), read(clean), "{saved:?}");
    }
}

#[test]
fn says_why_a_valid_text_is_no_tree() {
    for text in ["", "# a\n", "a", "|\n a\n", "---\n", "'{}'"] {
        assert_eq!(read(text), Err(Unread::NoCollection), "{text:?}");
    }
    for text in [
        "a: &x 1\nb: *x",
        "<<: {a: 1}",
        "a: 1\n---\nb",
        "[a]: 1",
        "a: !set {b}",
        "? |\n  a\n",
        "%TAG !e! tag:e,2000:\n---\na: !e!b c",
        "1: a\n'1': b",
    ] {
        assert_eq!(read(text), Err(Unread::NeedsLines), "{text:?}");
    }
}

#[test]
fn places_a_fault_without_quoting_the_text() {
    for (text, place) in [
        ("secret: 1\n'secret': 2\n", (2, 1)),
        ("a:\n\tsecret: 1\n", (2, 2)),
        ("a: @secret\n", (1, 4)),
        ("a: *secret\n", (1, 4)),
        ("a: !secret!b c\n", (1, 4)),
        ("a: &x 1\nb: *x\nsecret: b: c\n", (3, 10)),
        ("a: 1\n---\nsecret: 1\nsecret: 2\n", (4, 1)),
    ] {
        let Err(Unread::Invalid { reason, line, column }) = read(text) else { panic!("{text:?}") };
        assert_eq!((line, column), place, "{text:?}");
        assert!(
            !reason.is_empty() && !reason.contains("secret") && !reason.contains('@'),
            "{reason}"
        );
    }
}

#[test]
fn stops_exactly_at_each_limit() {
    type Text = fn(usize) -> String;
    let texts: [(Text, usize); 4] = [
        (|depth| "[".repeat(depth) + &"]".repeat(depth), MAX_DEPTH),
        (|depth| "- ".repeat(depth) + "a", MAX_DEPTH),
        (|values| "- a\n".repeat(values - 1), MAX_VALUES),
        (|bytes| "- ".to_owned() + &"a".repeat(bytes - 2), MAX_BYTES),
    ];
    for (text, limit) in texts {
        assert!(read(&text(limit)).is_ok());
        assert_eq!(read(&text(limit + 1)), Err(Unread::PastLimits));
        assert_eq!(read(&text(1_000_000)), Err(Unread::PastLimits));
    }
    assert_eq!(read(&"[".repeat(MAX_BYTES)), Err(Unread::PastLimits));
}

#[test]
fn never_expands_an_alias() {
    let levels = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    assert_eq!(
        read(&format!("a0: &a0 x\n{}", levels.collect::<String>())),
        Err(Unread::NeedsLines)
    );
}
