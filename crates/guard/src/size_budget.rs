//! How large data and record may be: the API server limits annotations, and the engine requests.

use json::Json;
use merge::path::Path;

use crate::{
    context::{Context, Draft},
    record::{MAX_BYTES, Room},
    write::{RECORD, Write},
};

/// policy-server refuses a larger request, and an UPDATE holds the object twice.
const REQUEST_BYTES: usize = 2 << 20;

/// The next request may come from a user with a longer name, or more groups.
const SLACK_BYTES: usize = 1024;

/// Data of this size leaves room for metadata and a small record, twice.
const DATA_BYTES: usize = REQUEST_BYTES / 2 - 4 * SLACK_BYTES;

/// Where the operator's own write is past the engine's limit, a small record does no more harm.
const SMALL_RECORD_BYTES: usize = 4096;

/// The length of JSON as Go writes it, with six bytes for each of `<`, `>`, `&`, U+2028 and U+2029.
fn encoded_len(json: &str) -> usize {
    let for_html = json::count_bytes(json, b"<>&");
    // Both start with this byte, and few texts have it.
    let separators = match json::count_bytes(json, b"\xe2") {
        0 => 0,
        _ => json.matches(['\u{2028}', '\u{2029}']).count(),
    };
    json.len() + 5 * for_html + 3 * separators
}

/// Whether the request's text and a record as long would fit, even if all of it were escaped.
pub fn is_far_from_limits(write: &Write) -> bool {
    write.request_bytes < REQUEST_BYTES / 16
}

/// The limits on the record of `object`, which is all else that will be stored.
pub fn rooms(write: &Write, object: &Json) -> [Room; 2] {
    let annotations = object.at(&["metadata", "annotations"]).into_iter().flat_map(Json::fields);
    let others = annotations.filter(|(key, _)| *key != RECORD);
    let others: usize =
        others.map(|(key, value)| key.len() + value.as_str().map_or(0, |value| value.len())).sum();
    let in_annotations = MAX_BYTES.saturating_sub(others + RECORD.len());

    let objects = || write.stored.iter().chain([&write.sent]);
    let envelope =
        write.request_bytes.saturating_sub(objects().map(|object| object.text().len()).sum());
    let without_record = |object: &Json| {
        let record = object.at(&["metadata", "annotations", RECORD]);
        encoded_len(&object.text()) - record.map_or(0, |record| encoded_len(&record.text()))
    };
    // The next request holds what is stored now, and that again or the operator's version.
    let stored = without_record(object);
    let next = objects().map(without_record).fold(stored, usize::max);
    let in_request = match REQUEST_BYTES.checked_sub(envelope + stored + next) {
        Some(left) => (left.saturating_sub(SLACK_BYTES) / 2).saturating_sub(RECORD.len()),
        None => SMALL_RECORD_BYTES,
    };
    let as_string = |text: &str| encoded_len(text) + json::count_bytes(text, b"\"\\");
    [
        Room { limit: in_annotations, measure: str::len },
        Room { limit: in_request, measure: as_string },
    ]
}

/// What is kept must not push a ConfigMap past a limit that the operator's own data would meet.
/// Returns the keys that are the operator's for that reason.
pub fn shed_keys(context: &Context, draft: &mut Draft, theirs: &Json) -> Vec<Path> {
    if !context.rules.schema.has_only_texts || is_far_from_limits(context.write) {
        return Vec::new();
    }
    let size = |value: Option<&Json>| {
        value.filter(|value| value.is_string()).map_or(0, |text| encoded_len(&text.text()))
    };
    let total =
        |tree: &Json| tree.fields().map(|(key, text)| key.len() + size(Some(text))).sum::<usize>();
    let allowed = DATA_BYTES.max(total(theirs)).max(total(&context.stored));
    let (merged, mut shed) = (draft.document.clone(), Vec::new());
    let mut excess = total(&merged).saturating_sub(allowed);
    if excess == 0 {
        return shed;
    }
    let growth = |(key, theirs, ours)| (size(ours).saturating_sub(size(theirs)), key, theirs);
    let mut grown: Vec<_> = theirs.paired_fields(&merged).map(growth).collect();
    json::sort_by(&mut grown, |a, b| a.0.cmp(&b.0));
    while let Some((growth, key, theirs)) =
        grown.pop().filter(|(growth, ..)| excess > 0 && *growth > 0)
    {
        let path = Path::default().child(key.clone());
        draft.document.set_field(key, theirs.cloned());
        draft.withdraw(&path);
        shed.push(path);
        excess = excess.saturating_sub(growth);
    }
    shed
}
