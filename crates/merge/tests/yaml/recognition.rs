//! What counts as YAML where no setting says so.

use merge::formats::{
    recognise::{Named, by_name, is_yaml},
    yaml::read,
};

#[test]
fn knows_a_format_by_its_extension() {
    for (name, format) in [
        ("a.yaml", Named::Yaml),
        ("A.YML", Named::Yaml),
        ("a.yaml.json", Named::Json),
        ("run.sh", Named::Script),
        ("a.py", Named::Lines),
        ("a.properties", Named::Lines),
        ("config.conf", Named::Unknown),
        ("yaml", Named::Unknown),
        ("a.", Named::Unknown),
    ] {
        assert_eq!(by_name(name), format, "{name}");
    }
}

#[test]
fn accepts_yaml() {
    for text in [
        "a: 1\nb: some words in a row\n",
        "- a\n- b\n",
        "rules:\n- expr:\n    a == b\n  Team A: [x,\n    y]\n  note: a long\n    sentence,\n",
        "'a b': {c: 1}\nurl: http://a/b?c=d\n",
        "a: 1\n---\nb: 2\n",
        "---\n{\n  a: 1,\n}\n",
    ] {
        assert!(is_yaml(text, &read(text).unwrap()), "{text:?}");
    }
}

#[test]
fn rejects_other_languages_that_parse() {
    for text in [
        "{\n  Workers = 1;\n  Alarms = NO;\n}\n",
        "{\n  // why\n  \"a\": 1\n}\n",
        "{\n  \"a\": 1,\n}\n",
        "{\n  'a': True\n}\n",
        "a: {\n  b = 1\n  c = 2\n}\n",
        "a: [\n  x\n  y\n]\n",
        "a: 1,\nb: 2\n",
        "// note: why\na: 1\n",
        "a: 1 // why\nb: 2\n",
        "def f(x):\n    return x\n",
        "class A:\n    x: int\n",
        "try:\n    import a\nexcept:\n    pass\n",
        "x: int = 1\ny: int = 2\n",
        "Note: this cluster is shared.\nContact: ask the platform team.\n",
        "# Rules\n\n- Be kind to others.\n- Clean up after yourself.\n",
    ] {
        assert!(!is_yaml(text, &read(text).expect(text)), "{text:?}");
    }
}
