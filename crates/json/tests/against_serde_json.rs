//! The scanner accepts what serde_json accepts, and reads and edits it to the same values.
#![cfg(test)]

use fastrand::Rng;
use json::{Fault, Json, MAX_DEPTH};
use serde_json::Value;

const SEEDS: u64 = 3000;

/// Long enough for each of the scanner's strides, with escapes on their borders.
fn string(rng: &mut Rng) -> String {
    let plain = ["a", " ", "n", "é", "{", "abcdefghij", "\\n", "\\\""];
    let rare = ["\\\\", "\\\\\\\"", "\\/", "\\t", "\\u00e9", "\\ud83d\\ude00", "\\\\n"];
    let (len, rarity) = (rng.choice([0, 2, 8, 40, 400]).unwrap(), rng.choice([3, 100]).unwrap());
    let part = |_| if rng.usize(..rarity) == 0 { rng.choice(rare) } else { rng.choice(plain) };
    format!("\"{}\"", (0..len).filter_map(part).collect::<String>())
}

fn space(rng: &mut Rng) -> &'static str {
    rng.choice(["", "", "", " ", "\r\n\t"]).unwrap()
}

/// Half are as the engine writes them, which the scanner has a shorter way for.
fn text(rng: &mut Rng, depth: usize) -> String {
    if rng.bool() { laid_out(rng, depth, space) } else { laid_out(rng, depth, |_| "") }
}

fn laid_out(rng: &mut Rng, depth: usize, space: fn(&mut Rng) -> &'static str) -> String {
    let members = |rng: &mut Rng, has_names: bool| {
        let member = |rng: &mut Rng| {
            let name = format!("{}{}{}:", space(rng), string(rng), space(rng));
            format!("{}{}", if has_names { &name } else { "" }, laid_out(rng, depth - 1, space))
        };
        (0..rng.usize(..4)).map(|_| member(rng)).collect::<Vec<_>>().join(",") + space(rng)
    };
    let value = match rng.usize(..if depth == 0 { 2 } else { 5 }) {
        0 => rng
            .choice(["true", "false", "null", "0", "-12", "0.50", "1E+2", "2e-1"])
            .unwrap()
            .into(),
        1 => string(rng),
        2 => format!("[{}]", members(rng, false)),
        _ => format!("{{{}}}", members(rng, true)),
    };
    format!("{}{value}{}", space(rng), space(rng))
}

fn value_of(json: &Json) -> Value {
    if let Some(items) = json.items() {
        items.iter().map(value_of).collect()
    } else if json.is_object() {
        json.fields().map(|(name, value)| (name.as_str(), value_of(value))).collect()
    } else {
        json.as_str().map_or_else(|| json.text().parse().unwrap(), Value::from)
    }
}

fn assert_agrees(text: &str) {
    match (Json::parse(text), text.parse::<Value>()) {
        (Ok(ours), Ok(theirs)) => assert_eq!(value_of(&ours), theirs, "{text}"),
        (Ok(_), Err(error)) => assert!(error.to_string().contains("out of range"), "{text}"),
        (Err(error), Ok(_)) => panic!("{error:?} in {text}"),
        (Err(_), Err(_)) => {}
    }
}

#[test]
fn reads_valid_texts_alike() {
    for seed in 0..SEEDS {
        let text = text(&mut Rng::with_seed(seed), 3);
        assert_eq!(value_of(&Json::parse(&text).unwrap()), text.parse::<Value>().unwrap());
    }
}

#[test]
fn judges_damaged_texts_alike() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let whole = text(rng, 2);
        for _ in 0..12 {
            let mut damaged = whole.clone();
            let start = whole.floor_char_boundary(rng.usize(..=whole.len()));
            let end = whole.ceil_char_boundary((start + rng.usize(..2)).min(whole.len()));
            let insert =
                rng.choice(*b"\"\\\n\0\x1f{}[],:-.0eux ").filter(|_| rng.bool()).map(char::from);
            damaged.replace_range(start..end, &insert.map(String::from).unwrap_or_default());
            assert_agrees(&damaged);
        }
    }
}

#[test]
fn judges_each_short_tail_alike_at_each_offset_of_a_long_string() {
    let bytes = ["\\", "\"", "n", "x", "\n"];
    for padding in 0..140 {
        for n in 0..bytes.len().pow(3) {
            let tail: String = (0..3).map(|digit| bytes[n / 5usize.pow(digit) % 5]).collect();
            let (start, middle, end) = ("a\\n".repeat(30), "b".repeat(padding), "c".repeat(70));
            assert_agrees(&format!("\"{start}{middle}{tail}{end}\""));
        }
    }
}

#[test]
fn judges_each_change_of_one_byte_in_short_fields_alike() {
    for len in [0, 1, 15, 16, 17, 31, 32, 33] {
        let (word, padding) = ("w".repeat(len), "p".repeat(80));
        let fields = format!(
            r#""{word}":"{word}","b":{{}},"c":{{"d\"":{{"e":{{}}}},"k\"x\"":{{"e":{{}}}},"f":["g"]}},"h":1"#
        );
        for at in 0..fields.len() {
            for other in ["", "\"", "\\", "{", "}", "[", "]", ",", ":", " ", "\n", "\0", "x"] {
                let mut damaged = fields.clone();
                damaged.replace_range(at..=at, other);
                assert_agrees(&format!(r#"{{{damaged},"{padding}":0}}"#));
            }
        }
    }
}

#[test]
fn says_that_a_cut_text_is_cut() {
    for seed in 0..100 {
        let whole = format!("[{}]", text(&mut Rng::with_seed(seed), 2));
        for len in (0..whole.len()).filter(|&len| whole.is_char_boundary(len)) {
            assert_eq!(
                Json::parse(whole.split_at(len).0).unwrap_err().fault,
                Fault::CutShort,
                "{len} {whole}"
            );
        }
    }
}

#[test]
fn names_the_place_of_a_fault_and_limits_nesting() {
    let error = Json::parse("{\n  \"a\": 1,\n}").unwrap_err();
    assert_eq!((error.fault, error.line, error.column), (Fault::Malformed, 3, 1));
    let nested = |depth| Json::parse(&("[".repeat(depth) + &"]".repeat(depth)));
    assert!(nested(MAX_DEPTH).is_ok());
    assert_eq!(nested(MAX_DEPTH + 1).unwrap_err().fault, Fault::TooDeep);
    let fields = format!(r#"{{"a":{{"b":{{}}}},"{}":0}}"#, "p".repeat(80));
    let faults = [1, 2, 3]
        .map(|depth| Json::parse_within(fields.as_str().into(), depth).err().map(|it| it.fault));
    assert_eq!(faults, [Some(Fault::TooDeep), Some(Fault::TooDeep), None]);
}

fn edit(rng: &mut Rng, json: &mut Json) {
    let new = Json::from_valid(text(rng, 1));
    if let Some(mut items) = json.items().map(<[Json]>::to_vec) {
        items.retain(|_| rng.u8(..4) > 0);
        items.iter_mut().for_each(|item| edit(rng, item));
        items.insert(rng.usize(..=items.len()), new);
        items.rotate_left(rng.usize(..2));
        json.set_items(items);
    } else if json.is_object() {
        for (name, value) in json.clone().fields() {
            let mut value = value.clone();
            edit(rng, &mut value);
            json.set_field(name, Some(value).filter(|_| rng.u8(..4) > 0));
        }
        json.set_field(&"ne\"w".into(), Some(new).filter(|_| rng.bool()));
    }
}

#[test]
fn a_spliced_text_means_what_the_edited_tree_does() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let mut json = Json::parse(&text(rng, 3)).unwrap();
        edit(rng, &mut json);
        assert_eq!(json.text().parse::<Value>().unwrap(), value_of(&json), "seed {seed}");
        assert_eq!(json.compact().parse::<Value>().unwrap(), value_of(&json), "seed {seed}");
    }
}
