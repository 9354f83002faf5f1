//! What becomes of a value when a program decodes YAML and encodes it again.

use json::Json;

use super::VERBATIM;

/// Whether `sent` is `typed` with some scalars as a reader has resolved them, as `false` is `off`.
pub fn is_reencoded(typed: &Json, sent: &Json) -> bool {
    may_be_reencoded(typed) && typed != sent && resolves_to(typed, sent)
}

/// Whether it has a scalar that readers disagree on.
pub fn may_be_reencoded(typed: &Json) -> bool {
    typed.text().contains(VERBATIM)
}

fn resolves_to(typed: &Json, sent: &Json) -> bool {
    if typed.is_object() && sent.is_object() {
        let is_alike =
            |(_, a, b): (_, Option<_>, _)| a.zip(b).is_some_and(|(a, b)| resolves_to(a, b));
        return typed.paired_fields(sent).all(is_alike);
    }
    if let Some((typed, sent)) = typed.items().zip(sent.items()) {
        return typed.len() == sent.len() && typed.iter().zip(sent).all(|(a, b)| resolves_to(a, b));
    }
    let (text, other) = (typed.as_str(), sent.as_str().unwrap_or_else(|| sent.text()));
    let Some(spelling) = text.as_deref().and_then(|text| text.strip_prefix(VERBATIM)) else {
        return typed == sent;
    };
    let verbatim = other.strip_prefix(VERBATIM);
    let (is_string, other) = (sent.is_string() && verbatim.is_none(), verbatim.unwrap_or(&other));
    // A reader that takes it for a string quotes it, and one that takes it for a date adds a time.
    [spelling, spelling.trim_start_matches("!!str ")].contains(&other)
        || other.strip_suffix("T00:00:00Z") == Some(spelling)
        || (!is_string && resolved(spelling).is_some_and(|value| Some(value) == resolved(other)))
}

/// The value of a plain scalar in YAML 1.1, which most programs read.
fn resolved(spelling: &str) -> Option<Json> {
    let text = spelling.to_ascii_lowercase().replace('_', "");
    let (sign, unsigned) = match text.strip_prefix('-') {
        Some(unsigned) => ("-", unsigned),
        None => ("", text.trim_start_matches('+')),
    };
    let whole = |digits, radix| Some(u64::from_str_radix(digits, radix).ok()?.to_string());
    let json = match (unsigned, unsigned.split_at_checked(2)) {
        ("y" | "yes" | "on", _) => "true".to_owned(),
        ("n" | "no" | "off", _) => "false".to_owned(),
        (_, Some(("0x", digits))) => whole(digits, 16)?,
        (_, Some(("0o", digits))) => whole(digits, 8)?,
        (_, Some(("0b", digits))) => whole(digits, 2)?,
        _ if unsigned.contains(':') => {
            let add = |sum: u64, place: &str| sum.checked_mul(60)?.checked_add(place.parse().ok()?);
            unsigned.split(':').try_fold(0, add)?.to_string()
        }
        _ if unsigned.starts_with('.') => ["0", unsigned].concat(),
        _ if unsigned.starts_with('0') => whole(unsigned, 8).unwrap_or_else(|| unsigned.to_owned()),
        _ => unsigned.trim_end_matches('.').to_owned(),
    };
    Json::parse(&[sign, &json].concat()).ok()
}
