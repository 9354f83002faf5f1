//! Kubernetes quantities, such as `500m` and `1.5Gi`, as far as comparing them needs.

use json::Json;

/// In billionths, the finest unit that the API server keeps.
pub fn nanos(quantity: &Json) -> Option<u128> {
    let text = quantity.as_str().unwrap_or_else(|| quantity.cursor().text().into());
    let text = text.strip_prefix('+').unwrap_or(&text);
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, suffix) = text.split_at_checked(end)?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u64 = [whole, fraction].concat().parse().ok()?;

    let rank = |units: &str, unit: &str| units.find(unit).filter(|_| unit.len() == 1);
    let (twos, tens) = match suffix.strip_suffix('i') {
        Some(unit) => (10 * (rank("KMGTPE", unit)? + 1), 0),
        None if suffix.is_empty() => (0, 0),
        None => match rank("num kMGTPE", suffix) {
            Some(rank) => (0, 3 * (rank as i64 - 3)),
            None => (0, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
        },
    };
    let tens = tens.checked_add(9 - fraction.len() as i64)?;
    let scale = 10_u128.checked_pow(tens.unsigned_abs().try_into().ok()?)?;
    let value = u128::from(digits) << twos;
    if tens < 0 { Some(value.div_ceil(scale)) } else { value.checked_mul(scale) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_spelling() {
        let of = |text| nanos(&Json::string(text));
        for (a, b) in [("1Gi", "1024Mi"), ("1.5Ki", "1536"), ("0.5", "500m"), ("1e3", "1k")] {
            assert!(of(a).is_some() && of(a) == of(b), "{a} {b}");
        }
        assert!(of("1G") < of("1Gi") && of("1n") == Some(1) && of("1E") == of("1E18"));
        assert_eq!(nanos(&Json::from_valid("2")), of("2000m"));
        for text in ["", "Mi", "1Xi", "1i", "-1", "1e99", "1e-9223372036854775808"] {
            assert_eq!(of(text), None, "{text}");
        }
    }
}
