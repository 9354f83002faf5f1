//! Edits change the bytes that they concern, and no others.
#![cfg(test)]

use json::Json;

fn edited(source: &str, path: &[&str], value: Option<&str>) -> String {
    let mut json = Json::parse(source).unwrap();
    json.set_at(path, value.map(Json::from_valid));
    json.text().into_owned()
}

#[test]
fn a_changed_value_leaves_blank_lines_colons_and_numbers_alone() {
    let source = "{ \r\n  \"z\" : 1.10 ,\r\n\r\n  \"\\u0061\":{ \"n\"\t:  1E3 }\r\n}";
    assert_eq!(edited(source, &["a", "n"], Some("2")), source.replace("1E3", "2"));
}

#[test]
fn a_new_field_is_laid_out_like_the_last() {
    let source = "{\r\n  \"a\": 1,\r\n\r\n  \"b\" : 2\r\n}";
    let expected = "{\r\n  \"a\": 1,\r\n\r\n  \"b\" : 2,\r\n  \"c\" : 3\r\n}";
    assert_eq!(edited(source, &["c"], Some("3")), expected);
    assert_eq!(edited("{}", &["c", "d"], Some("3")), r#"{"c":{"d":3}}"#);
}

#[test]
fn a_removed_field_takes_only_its_own_space_along() {
    let source = r#"{"a": 1, "b": 2,  "c": 3}"#;
    assert_eq!(edited(source, &["a"], None), r#"{"b": 2,  "c": 3}"#);
    assert_eq!(edited(source, &["b"], None), r#"{"a": 1,  "c": 3}"#);
    assert_eq!(edited(source, &["c"], None), r#"{"a": 1, "b": 2}"#);
    assert_eq!(edited("{\n \"a\": 1\n}", &["a"], None), "{}");
    assert_eq!(edited(source, &["absent", "field"], None), source);
}

#[test]
fn a_list_keeps_its_layout() {
    let mut list = Json::parse("[\n  1.0,\n\n  2\n ]").unwrap();
    let mut items = list.items().unwrap().to_vec();
    items.insert(1, Json::string("new"));
    list.set_items(items);
    assert_eq!(list.text(), "[\n  1.0,\n  \"new\",\n\n  2\n ]");
}

#[test]
fn the_last_of_a_repeated_field_counts_and_a_removal_takes_both() {
    for others in [0, 40] {
        let others: String = (0..others).map(|n| format!("\"f{n}\":0,")).collect();
        let source = format!(r#"{{"a\/b":1,{others}"a/b":"x\ny"}}"#);
        let json = Json::parse(&source).unwrap();
        assert_eq!(json.get_str("a/b").unwrap(), "x\ny");
        assert_eq!(json.cursor().get("a/b").unwrap().as_str().unwrap(), "x\ny");
        assert_eq!(json.repeated_field().unwrap(), "a/b");
        assert!(!edited(&source, &["a/b"], None).contains('b'));
    }
}

#[test]
fn editing_a_clone_leaves_the_original() {
    let original = Json::from_valid(r#"{"a":{"b":1},"n":null}"#);
    assert!(original.get("a").is_some());
    let mut edited = original.clone();
    edited.set_at(&["a", "b"], None);
    edited.set_at(&["n", "m"], Some(Json::string("x")));
    assert_eq!(edited.text(), r#"{"a":{},"n":{"m":"x"}}"#);
    assert_eq!(original.at(&["a", "b"]).unwrap().text(), "1");
}

#[test]
fn compact_text_keeps_the_space_inside_strings() {
    let json = Json::from_valid(r#"{ "a\\": [ 1.0, "c \" d" ] }"#);
    assert_eq!(json.compact(), r#"{"a\\":[1.0,"c \" d"]}"#);
}

#[test]
fn an_embedded_document_is_compared_by_its_text_and_edited_by_its_meaning() {
    let document = |text| Json::string(text).with_content(Json::parse(text).unwrap());
    let original = document("{\"a\": 1}");
    assert_eq!(original, Json::string("{\"a\": 1}"));
    assert_ne!(original, document("{ \"a\":1.0 }"));
    assert_eq!(original.content(), document("{ \"a\":1.0 }").content());
    assert_ne!(original, Json::from_valid("{\"a\": 1}"));
    assert_ne!(Json::string("AAAA").to_bytes(), Json::string("AAAA"));

    let mut edited = original.clone();
    edited.set_at(&["a"], Some(Json::from_valid("2")));
    assert_ne!(edited, original);
    assert_eq!(edited.edited_content().unwrap().text(), "{\"a\": 2}");
    assert_eq!(edited.original_content().unwrap().text(), "{\"a\": 1}");
    assert!(!original.is_edited());
}
