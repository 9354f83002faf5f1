use fastrand::Rng;
use merge::formats::yaml::read;

use crate::{
    edits::{write_from, write_json},
    random::{Value, libyaml},
};

const CASES: u64 = 3_000;

fn case(seed: u64) -> (Value, String, Value, String) {
    let rng = &mut Rng::with_seed(seed);
    let original = Value::mapping(rng, 3);
    let mut edited = original.clone();
    (0..rng.u8(1..4)).for_each(|_| edited.change(rng));
    let (text, donor) = (original.written(rng), edited.written(rng));
    (original, text, edited, donor)
}

#[test]
fn every_way_of_writing_a_document_reads_alike_and_is_no_change() {
    for seed in 0..CASES {
        let (original, text, ..) = case(seed);
        assert_eq!(read(&text), Ok(read(&original.plainly()).unwrap()), "{seed}: {text:?}");
        assert_eq!(write_from(&text, &original.plainly()), Some(text), "{seed}");
    }
}

#[test]
fn a_result_means_the_edit_to_another_reader_and_is_written_again_unchanged() {
    for seed in 0..CASES {
        let (_, text, edited, donor) = case(seed);
        let about = format!("{seed}: {text:?} {donor:?}");
        let result = write_from(&text, &donor).expect(&about);
        assert_eq!(libyaml(&result), libyaml(&edited.plainly()), "{about} {result:?}");
        assert_eq!(write_from(&text, &result).as_ref(), Some(&result), "{about}");
        if text.contains('\n') {
            let crlf = result.matches("\r\n").count();
            assert_eq!(
                crlf,
                if text.contains('\r') { result.matches('\n').count() } else { 0 },
                "{about}"
            );
        }
    }
}

#[test]
fn a_value_survives_the_record_and_is_then_written_again_unchanged() {
    for seed in 0..CASES {
        let (_, text, _, donor) = case(seed);
        let (wanted, about) = (read(&donor).unwrap(), format!("{seed}: {text:?} {donor:?}"));
        let result = write_json(&text, &wanted.text()).expect(&about);
        assert_eq!(read(&result), Ok(wanted), "{about}");
        assert_eq!(write_from(&text, &result), Some(result), "{about}");
    }
}

#[test]
fn an_added_key_leaves_every_other_byte_alone() {
    for seed in 0..CASES {
        let (original, text, ..) = case(seed);
        if text.contains(&original.plainly()) {
            continue;
        }
        let donor = original.plainly().replacen('{', "{new: 1, ", 1);
        let result = write_from(&text, &donor).unwrap();
        assert_eq!(result.replace("\r\nnew: 1", "").replace("\nnew: 1", ""), text, "{seed}");
    }
}
