//! A text that is only lent reads like a copied one, and nothing can read it after the loan.
#![cfg(test)]

use std::{env, process::Command};

use json::Json;

static TEXT: &str = r#"{"name": "é", "a\"b": [1, {"inner": null}]}"#;

#[test]
fn a_lent_text_is_read_in_place_and_edited_like_a_copy() {
    let edited = |mut json: Json| {
        json.set_at(&["name", "first"], json.get("a\"b").cloned());
        json.text().as_bytes().to_vec()
    };
    let lent = Json::with_borrowed(TEXT, |json| {
        let json = json.unwrap();
        assert!(std::ptr::eq(json.cursor().text(), TEXT));
        edited(json)
    });
    assert_eq!(lent, edited(Json::from_valid(TEXT)));
}

#[test]
fn a_lent_text_is_refused_like_a_copy() {
    for text in ["", "{\"a\":", "[1,\n]", &"[".repeat(300)] {
        let error = Json::with_borrowed(text, |json| format!("{:?}", json.unwrap_err()).into());
        assert_eq!(error, format!("{:?}", Json::parse(text).unwrap_err()).as_bytes());
    }
}

#[test]
fn names_outlive_the_loan() {
    let (mut text, mut names) = (TEXT.to_owned(), Vec::new());
    Json::with_borrowed(&text, |json| {
        names.extend(json.unwrap().fields().map(|(name, _)| name.clone()));
        Vec::new()
    });
    text.make_ascii_uppercase();
    assert_eq!(names, ["name", "a\"b"]);
}

/// The test runs itself again in a process that may die.
#[test]
#[cfg(unix)]
fn a_value_that_outlives_the_loan_ends_the_program() {
    use std::os::unix::process::ExitStatusExt;
    const SIGABRT: i32 = 6;

    if env::var_os("KEEP_A_LENT_VALUE").is_some() {
        let mut kept = None;
        Json::with_borrowed(TEXT, |json| {
            kept = json.unwrap().get("name").cloned();
            Vec::new()
        });
        return;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.arg("a_value_that_outlives").env("KEEP_A_LENT_VALUE", "1").current_dir(env::temp_dir());
    assert_eq!(child.output().unwrap().status.signal(), Some(SIGABRT));
}
