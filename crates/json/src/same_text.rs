//! Comparing names, and the long texts of an object and its stored self.

use std::cmp::Ordering;

use wide::{u8x16, u8x32, u8x64};

/// `a == b`, in vectors. wasm has no `memcmp`, and Rust's stand-in goes byte by byte.
#[inline(always)]
pub fn same_text(a: &str, b: &str) -> bool {
    a.len() == b.len() && same_bytes(a.as_bytes(), b.as_bytes())
}

/// `a.cmp(b)`, eight bytes at a step.
#[inline(never)]
pub fn compare_texts(a: &str, b: &str) -> Ordering {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let Some(((a_word, a_rest), (b_word, b_rest))) =
        a.split_first_chunk().zip(b.split_first_chunk())
    {
        let difference = u64::from_le_bytes(*a_word) ^ u64::from_le_bytes(*b_word);
        if difference != 0 {
            let at = difference.trailing_zeros() as usize / 8;
            return a_word.get(at).cmp(&b_word.get(at));
        }
        (a, b) = (a_rest, b_rest);
    }
    a.cmp(b)
}

#[inline(never)]
pub(crate) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        len if len != b.len() => false,
        ..4 => a.iter().zip(b).all(|(a, b)| a == b),
        4..8 => have_same_halves(a, b, u32::from_ne_bytes),
        8..=16 => have_same_halves(a, b, u64::from_ne_bytes),
        17..=32 => have_same_halves(a, b, u8x16::from_array),
        33..=64 => have_same_halves(a, b, u8x32::from_array),
        _ => std::ptr::eq(a, b) || have_same_vectors(a, b),
    }
}

/// The first `N` bytes and the last, which may overlap.
#[inline(always)]
fn have_same_halves<const N: usize, T: PartialEq>(
    a: &[u8],
    b: &[u8],
    load: fn([u8; N]) -> T,
) -> bool {
    let are_same = |a: Option<&[u8; N]>, b: Option<&[u8; N]>| {
        a.zip(b).is_some_and(|(a, b)| load(*a) == load(*b))
    };
    are_same(a.first_chunk(), b.first_chunk()) && are_same(a.last_chunk(), b.last_chunk())
}

#[inline(always)]
fn same_vector(a: Option<&[u8; 16]>, b: Option<&[u8; 16]>) -> bool {
    a.zip(b).is_some_and(|(a, b)| u8x16::from_array(*a) == u8x16::from_array(*b))
}

#[inline(always)]
fn have_same_vectors(mut a: &[u8], mut b: &[u8]) -> bool {
    // The last vector covers the bytes that fill none.
    if !same_vector(a.last_chunk(), b.last_chunk()) {
        return false;
    }
    while let Some(((a_block, a_rest), (b_block, b_rest))) =
        a.split_first_chunk().zip(b.split_first_chunk())
    {
        if !same_block(a_block, b_block) {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    a.as_chunks().0.iter().zip(b.as_chunks().0).all(|(a, b)| same_vector(Some(a), Some(b)))
}

/// Not inlined, because in a loop the compiler would spend two instructions on each load's offset.
#[inline(never)]
fn same_block(a: &[u8; 256], b: &[u8; 256]) -> bool {
    let quarter = |block: &[u8; 256], nth: usize| {
        block.as_chunks().0.get(nth).map_or(u8x64::ZERO, |bytes| u8x64::from_array(*bytes))
    };
    let difference = |nth| quarter(a, nth) ^ quarter(b, nth);
    difference(0) | difference(1) | difference(2) | difference(3) == u8x64::ZERO
}

/// How many bytes both start with.
pub(crate) fn common_len(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks().0.iter().zip(b.as_chunks().0);
    let mut len = 256 * blocks.take_while(|(a, b)| same_block(a, b)).count();
    let rest = |len| [a, b].map(|bytes| bytes.get(len..).unwrap_or_default());
    let [a, b] = rest(len).map(|bytes| bytes.as_chunks().0);
    len += 16 * a.iter().zip(b).take_while(|(a, b)| same_vector(Some(a), Some(b))).count();
    let [a, b] = rest(len);
    len + a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_a_difference_at_every_offset() {
        for len in (0..90).chain([600]) {
            let text = "a".repeat(len);
            assert!(same_text(&text, &text.clone()));
            assert!(!same_text(&text, &"a".repeat(344)));
            for offset in 0..len {
                let mut other = text.clone();
                other.replace_range(offset..=offset, "b");
                assert!(!same_text(&text, &other), "{offset} of {len}");
                assert!(compare_texts(&text, &other).is_lt());
                assert_eq!(common_len(text.as_bytes(), other.as_bytes()), offset);
            }
        }
    }
}
