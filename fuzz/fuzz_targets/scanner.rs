#![no_main]

use json::Json;
use serde_json::Value;

/// Past this, serde_json stops.
const DEPTH: usize = 127;

fn is_same(ours: &Json, theirs: &Value) -> bool {
    match theirs {
        Value::Object(fields) => {
            ours.is_object()
                && ours.fields().count() == fields.len()
                && fields.iter().all(|(name, b)| ours.get(name).is_some_and(|a| is_same(a, b)))
        }
        Value::Array(items) => ours.items().is_some_and(|ours| {
            ours.len() == items.len() && ours.iter().zip(items).all(|(a, b)| is_same(a, b))
        }),
        Value::String(text) => ours.as_str().is_some_and(|ours| ours == *text),
        literal => ours.text().parse::<Value>().is_ok_and(|ours| ours == *literal),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // With its `raw_value` feature, serde_json takes a field of this name for a marker.
    if text.contains("$serde_json") {
        return;
    }
    match (Json::parse_within(text.into(), DEPTH), text.parse::<Value>()) {
        (Ok(ours), Ok(theirs)) => {
            assert!(is_same(&ours, &theirs));
            assert!(is_same(&Json::parse(&ours.compact()).unwrap(), &theirs));
        }
        // JSON allows numbers and halves of surrogate pairs that no `Value` can hold.
        (Ok(_), Err(_)) => {
            assert!(serde_json::from_str::<&serde_json::value::RawValue>(text).is_ok())
        }
        (Err(error), Ok(_)) => panic!("{error:?}"),
        (Err(_), Err(_)) => {}
    }
});
