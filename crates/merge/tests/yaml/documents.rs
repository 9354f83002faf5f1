//! Texts of several documents, and of none.

use json::Json;
use merge::formats::yaml::{is_documents, read, read_documents, read_or_empty, write};

use crate::edits::edit_towards;

#[test]
fn reads_several_documents_as_a_list_without_the_empty_ones() {
    for (text, json, is_several) in [
        ("a: 1\n---\n- b\n", r#"[{"a":1},["b"]]"#, true),
        ("---\n# c\n---\na: 1\n...\n--- {b: 2}\n---\n", r#"[{"a":1},{"b":2}]"#, true),
        ("---\na: 1\n---\n", r#"{"a":1}"#, false),
        ("- a: 1\n- b: 2\n", r#"[{"a":1},{"b":2}]"#, false),
    ] {
        let tree = read(text).unwrap();
        assert_eq!((&*tree.text(), is_documents(&tree)), (json, is_several), "{text:?}");
    }
    assert_eq!(read_documents("a: 1").unwrap().text(), r#"[{"a":1}]"#);
    assert_eq!(read_documents("# c").unwrap().text(), "[]");
    assert!(!is_documents(&Json::from_valid("[{}]")));
}

#[test]
fn adds_removes_moves_and_changes_documents() {
    let two = "# on a\nname: a\n---\n# on b\nname: b\n";
    for (text, donor, expected) in [
        (two, "name: b\n", "# on b\nname: b\n"),
        (two, "name: a\n", "# on a\nname: a\n"),
        (two, "name: b\n---\nname: a", "# on b\nname: b\n---\n# on a\nname: a\n"),
        (two, "name: a\nx: on\n---\nname: b", "# on a\nname: a\nx: on\n---\n# on b\nname: b\n"),
        ("a: 1", "a: 1\n---\nb:   2 # c\n", "a: 1\n---\nb:   2 # c\n"),
        ("a: 1\r\n", "b: 2\n---\na: 1\n", "b: 2\r\n---\r\na: 1\r\n"),
        ("# top\n---\na: 1\n---\nb: 2\n", "b: 2\n", "# top\n---\nb: 2\n"),
        ("# top\n", "a: 1\n---\nb: 2\n", "# top\na: 1\n---\nb: 2\n"),
        ("a: 1\n", "", ""),
    ] {
        let (original, wanted) = (read_documents(text).unwrap(), read_documents(donor).unwrap());
        let edited = edit_towards(&original, &wanted);
        let (result, tree) = write(text, &original, &edited, Some((donor, &wanted))).unwrap();
        assert_eq!(result, expected);
        assert!(is_documents(&tree) && tree == wanted, "{result:?}");
    }
}

#[test]
fn takes_a_value_from_a_donor_of_the_other_kind() {
    let (one, two) = ("a: 1\n", "b: 2\n---\na: 'x'\n");
    let (single, several) = (read(one).unwrap(), read(two).unwrap());
    let edited = edit_towards(&single, &several.items().unwrap()[1]);
    assert_eq!(write(one, &single, &edited, Some((two, &several))).unwrap().0, "a: 'x'\n");
    let mut edited = several.clone();
    edited.set_items(vec![single.clone()]);
    let (result, tree) = write(two, &several, &edited, Some((one, &single))).unwrap();
    assert_eq!((result.as_str(), is_documents(&tree)), (one, true));
}

#[test]
fn fills_an_empty_text_in_block_style() {
    let wanted = Json::from_valid(r#"{"a":{"b":[1]}}"#);
    for (text, head) in [
        ("", ""),
        ("{}", ""),
        ("{} \n", ""),
        ("# c", "# c\n"),
        ("---\n", "---\n"),
        ("# c\n{}\n", "# c\n"),
    ] {
        let original = read_or_empty(text).unwrap();
        assert_eq!(write(text, &original, &original, None).unwrap().0, text);
        let (result, _) = write(text, &original, &edit_towards(&original, &wanted), None).unwrap();
        assert_eq!(result, format!("{head}a:\n  b:\n    - 1\n"));
    }
}
