//! Which texts are safe to open: the recursion over a [`Json`](super::Json) relies on this check.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, SeqAccess, Visitor},
};

/// The deepest nesting of objects and lists that is handled field by field.
pub const MAX_DEPTH: usize = 100;

/// Opening a level reads its text again, so the work is at most depth times size.
const MAX_DEPTH_TIMES_BYTES: usize = 16 << 20;

/// Whether `text` is JSON that can be opened to the bottom in little time and stack.
pub fn is_within_limits(text: &str) -> bool {
    serde_json::from_str(text).is_ok_and(|Depth(depth)| {
        depth <= MAX_DEPTH && depth.saturating_mul(text.len()) <= MAX_DEPTH_TIMES_BYTES
    })
}

struct Depth(usize);

impl<'de> Deserialize<'de> for Depth {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Depth(0))
    }
}

macro_rules! scalars_have_no_depth {
    ($($visit:ident($($scalar:ty)?))*) => {
        $(fn $visit<E>(self $(, _: $scalar)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for Depth {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    scalars_have_no_depth! {
        visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let mut deepest = 0;
        while let Some(Depth(depth)) = items.next_element()? {
            deepest = depth.max(deepest);
        }
        Ok(Depth(deepest + 1))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut deepest = 0;
        while let Some((IgnoredAny, Depth(depth))) = fields.next_entry()? {
            deepest = depth.max(deepest);
        }
        Ok(Depth(deepest + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nested(depth: usize, padding: usize) -> String {
        let core = format!("\"{}\"", "x".repeat(padding));
        "[".repeat(depth) + &core + &"]".repeat(depth)
    }

    #[test]
    fn accepts_up_to_each_limit_and_rejects_past_it() {
        assert!(is_within_limits(&nested(100, 0)));
        assert!(!is_within_limits(&nested(101, 0)));
        assert!(!is_within_limits(&nested(50_000, 0)));
        assert!(is_within_limits(&nested(16, 1_000_000)));
        assert!(!is_within_limits(&nested(17, 1_000_000)));
    }

    #[test]
    fn rejects_a_name_that_could_not_be_opened() {
        assert!(!is_within_limits(r#"{"\ud800": 1}"#));
    }
}
