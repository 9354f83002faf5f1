//! Comparing the long texts of an object and its stored self.

use wide::u8x64;

type Block = [[u8; 64]; 4];

/// `a == b`, in vectors. wasm has no `memcmp`, and Rust's stand-in goes byte by byte.
#[inline(never)]
pub fn same_text(a: &str, b: &str) -> bool {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (split(a), split(b));
    let same_block = |([a0, a1, a2, a3], [b0, b1, b2, b3]): (&Block, &Block)| {
        xor(a0, b0) | xor(a1, b1) | xor(a2, b2) | xor(a3, b3) == u8x64::ZERO
    };
    a.len() == b.len() && a_blocks.iter().zip(b_blocks).all(same_block) && a_rest == b_rest
}

fn split(text: &str) -> (&[Block], &[u8]) {
    let (blocks, _) = text.as_bytes().as_chunks().0.as_chunks();
    (blocks, text.as_bytes().get(size_of_val(blocks)..).unwrap_or_default())
}

fn xor(a: &[u8; 64], b: &[u8; 64]) -> u8x64 {
    u8x64::from_array(*a) ^ u8x64::from_array(*b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_a_difference_at_every_offset() {
        let text = "a".repeat(600);
        assert!(same_text(&text, &text.clone()));
        assert!(!same_text(&text, &"a".repeat(344)));
        for offset in 0..text.len() {
            let mut other = text.clone();
            other.replace_range(offset..=offset, "b");
            assert!(!same_text(&text, &other), "{offset}");
        }
    }
}
