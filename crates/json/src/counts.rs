//! Counting bytes in texts of a megabyte, at about an instruction for each.

use wide::u8x16;

/// How often any of `bytes` is in `text`.
pub fn count_bytes(text: &str, bytes: &[u8]) -> usize {
    let text = text.as_bytes();
    // One pass tells for three bytes that none is there.
    let is_absent = matches!(*bytes, [a, b, c] if memchr::memchr3(a, b, c, text).is_none());
    let count = |&byte| memchr::memchr_iter(byte, text).count();
    if is_absent { 0 } else { bytes.iter().map(count).sum() }
}

/// How often `byte` comes before a space or an escape, in a string as JSON spells it.
pub fn count_word_ends(spelled: &str, byte: u8) -> usize {
    let bytes = spelled.as_bytes();
    let (blocks, _) = bytes.get(1..).unwrap_or_default().as_chunks();
    let in_block = |(firsts, seconds): (&[u8; 16], &[u8; 16])| {
        let is = |block: &[u8; 16], byte| u8x16::from_array(*block).simd_eq(u8x16::splat(byte));
        let ends = is(firsts, byte) & (is(seconds, b' ') | is(seconds, b'\\'));
        ends.cast_signed().to_bitmask().count_ones() as usize
    };
    let rest = bytes.get(16 * blocks.len()..).unwrap_or_default().windows(2);
    bytes.as_chunks().0.iter().zip(blocks).map(in_block).sum::<usize>()
        + rest.filter(|pair| matches!(pair, [first, b' ' | b'\\'] if *first == byte)).count()
}

/// Whether `text` has `word`, which is ASCII, in any letter case.
pub fn contains_caseless(text: &str, word: &str) -> bool {
    let (text, word) = (text.as_bytes(), word.as_bytes());
    let Some((first, last)) = word.first().zip(word.last()) else { return true };
    let has_word = |start: usize, places: usize| {
        let rest = text.get(start..).unwrap_or_default();
        rest.windows(word.len()).take(places).any(|part| part.eq_ignore_ascii_case(word))
    };
    // A block is searched only if it has the first letter and the last at the right distance.
    let is = |block: &[u8; 16], letter: &u8| {
        (u8x16::from_array(*block) | u8x16::splat(0x20)).simd_eq(u8x16::splat(letter | 0x20))
    };
    let (ends, _) = text.get(word.len() - 1..).unwrap_or_default().as_chunks();
    let mut blocks = text.as_chunks().0.iter().zip(ends).enumerate();
    blocks.any(|(nth, (starts, ends))| {
        is(starts, first) & is(ends, last) != u8x16::ZERO && has_word(16 * nth, 16)
    }) || has_word(16 * ends.len(), usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_word_at_every_offset() {
        for (before, after) in (0..40).flat_map(|before| [(before, 0), (before, 30)]) {
            let text = format!("{}ToKen{}", "t".repeat(before), "n".repeat(after));
            assert!(contains_caseless(&text, "token") && !contains_caseless(&text, "taken"));
        }
    }

    #[test]
    fn counts_word_ends_at_every_offset() {
        for offset in 0..40 {
            let text = format!(r"{}a: b:c:\n:", "x".repeat(offset));
            assert_eq!((count_word_ends(&text, b':'), count_bytes(&text, b":a")), (2, 5));
        }
    }
}
