//! Which node a comment belongs to, and how it is put there.

use fastrand::Rng;
use merge::formats::yaml::{
    Comment,
    Place::{self, Above, Beside, End},
    comments, read_or_empty, with_comments,
};

use crate::random::{Value, libyaml};

fn comment(route: &[usize], place: Place, text: &str) -> Comment {
    Comment { route: route.to_vec(), place, text: text.to_owned() }
}

fn comments_of(text: &str) -> Vec<Comment> {
    comments(text, &read_or_empty(text).unwrap())
}

fn changed(text: &str, removed: &[Comment], added: &[Comment]) -> Option<String> {
    let present = comments_of(text);
    let removed = (0..present.len()).filter(|&at| removed.contains(&present[at])).collect();
    let added: Vec<_> = added.iter().map(|comment| (comment.clone(), None)).collect();
    with_comments(text, &read_or_empty(text).unwrap(), &removed, &added)
}

#[test]
fn gives_a_comment_to_its_node_and_puts_it_back() {
    for (text, route, place) in [
        ("# c\na: 1\n", &[][..], Above),
        ("# c\n---\na: 1\n", &[], Above),
        ("# c\n", &[], Above),
        ("\n# c\na: 1\n", &[0], Above),
        ("a: 1\r\n# c\r\nb: 2\r\n", &[1], Above),
        ("a:\n  # c\n  b: 2\n", &[0, 0], Above),
        ("a:\n- x\n# c\n- b: 2\n", &[0, 1], Above),
        ("a:\n- x\n# c\nb: 2\n", &[1], Above),
        ("a: 1\n---\n# c\nb: 2\n", &[1], Above),
        ("'#': x#y # c\n", &[0], Beside),
        ("a: # c\n  b: 1\n", &[0], Beside),
        ("- a: 1 # c\n", &[0, 0], Beside),
        ("a: [1, [2]] # c\n", &[0], Beside),
        ("a: [\n  1, # c\n  2\n]\n", &[0, 0], Beside),
        ("a: | # c\n  # text\n", &[0], Beside),
        ("a:\n  b: 1\n  # c\nd: 2\n", &[0], End),
        ("a: [\n  1\n  # c\n]\n", &[0], End),
        ("a:\n- 1\n# c\n", &[], End),
        ("a: 1\n# c\n---\nb: 2\n", &[0], End),
    ] {
        let expected = [comment(route, place, "# c")];
        assert_eq!(comments_of(text), expected, "{text:?}");
        let bare = changed(text, &expected, &[]).unwrap();
        assert!(!bare.contains("# c"), "{bare:?}");
        assert_eq!(changed(&bare, &[], &expected).unwrap(), text);
    }
}

#[test]
fn adds_a_comment_where_it_fits() {
    for (text, route, place, expected) in [
        ("a: 1  # old\n", &[0][..], Beside, "a: 1  # c\n"),
        ("x: 1\na: [1, 2]\n", &[1, 0], Beside, "x: 1\n# c\na: [1, 2]\n"),
        ("l:\n  - a: 1\n", &[0, 0], Beside, "l:\n  # c\n  - a: 1\n"),
        ("\u{feff}# old\na: 1", &[], Above, "\u{feff}# c\n# old\na: 1"),
        ("#cloud-config\na: 1", &[], Above, "#cloud-config\n# c\na: 1"),
        ("a: 1", &[], End, "a: 1\n# c"),
    ] {
        assert_eq!(changed(text, &[], &[comment(route, place, "# c")]).unwrap(), expected);
    }
}

#[test]
fn refuses_a_change_that_would_mean_something_else() {
    let text = "a: |+\n  x\n# c\n\nb: 1\n";
    assert_eq!(changed(text, &comments_of(text), &[]), None);
    for added in ["b: 2", "# c\nb: 2", "# c\u{2028}b: 2"] {
        assert_eq!(changed("a: 1\n", &[], &[comment(&[0], Above, added)]), None);
    }
}

#[test]
fn finds_every_comment_and_carries_it_to_another_spelling() {
    let texts = |text: &str| {
        let mut texts: Vec<_> = comments_of(text).into_iter().map(|found| found.text).collect();
        texts.sort();
        texts
    };
    for seed in 0..2_000 {
        let rng = &mut Rng::with_seed(seed);
        let value = Value::mapping(rng, 3);
        let (from, to) = (value.written(rng), value.written(rng));
        assert_eq!(comments_of(&from).len(), from.matches("# ").count(), "{seed}: {from:?}");
        let about = format!("{seed}: {from:?} {to:?}");
        let result = changed(&to, &comments_of(&to), &comments_of(&from)).expect(&about);
        assert_eq!(libyaml(&result), libyaml(&to), "{about} {result:?}");
        assert_eq!(texts(&result), texts(&from), "{about} {result:?}");
    }
}
