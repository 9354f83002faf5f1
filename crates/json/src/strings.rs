//! Finding the end of a JSON string, 16 or 128 bytes at a step. Most of a payload is strings.

use wide::u8x16;

use crate::tokens::Step;

const LANES: usize = 16;
const BLOCK: usize = 8 * LANES;

/// `content` follows the opening quote.
#[inline(always)]
pub fn after_string(content: &[u8]) -> Step<'_> {
    match skip_plain(content) {
        [b'"', past @ ..] => Ok(past),
        rest => after_escaped(rest),
    }
}

/// Whether a string that is known to be valid has an escape.
pub fn has_escapes(content: &[u8]) -> bool {
    let rest = skip_plain(content);
    rest.iter().find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'\\')
}

/// What a valid string says. One that holds a document has an escape every few bytes, and serde_json
/// takes nearly twice the instructions for those, so it gets only the texts with rarer escapes.
#[inline(never)]
pub fn unescape(quoted: &str) -> String {
    let (mut text, mut len) = (vec![0; quoted.len() + LANES], 0);
    let mut rest = quoted.as_bytes().get(1..).unwrap_or_default();
    loop {
        // A whole vector is copied, and what follows its plain bytes is written over.
        if let Some(lanes) = rest.first_chunk::<LANES>()
            && let Some(room) = text.get_mut(len..).and_then(<[u8]>::first_chunk_mut)
        {
            *room = *lanes;
            let plain = (special_bytes(lanes) | 1 << LANES).trailing_zeros() as usize;
            (len, rest) = (len + plain, rest.get(plain..).unwrap_or_default());
            if plain == LANES {
                continue;
            }
        }
        let (byte, past) = match rest {
            [b'\\', b'n', past @ ..] => (b'\n', past),
            [b'\\', byte @ (b'"' | b'\\'), past @ ..] => (*byte, past),
            [b'\\', ..] | [] => return serde_json::from_str(quoted).unwrap_or_default(),
            [b'"'] => break,
            [byte, past @ ..] => (*byte, past),
        };
        if let Some(place) = text.get_mut(len) {
            *place = byte;
        }
        (len, rest) = (len + 1, past);
    }
    text.truncate(len);
    String::from_utf8(text).unwrap_or_default()
}

/// Steps to the first quote, backslash or control character, or to the last few bytes of the text.
#[inline(always)]
pub fn skip_plain(mut rest: &[u8]) -> &[u8] {
    while let Some(lanes) = rest.first_chunk::<LANES>() {
        let special = special_bytes(lanes);
        if special != 0 {
            return rest.get(special.trailing_zeros() as usize..).unwrap_or_default();
        }
        rest = rest.get(LANES..).unwrap_or_default();
    }
    rest
}

/// How many bytes [`skip_plain`] would step over, up to 32.
#[inline(always)]
pub fn plain_len(content: &[u8]) -> usize {
    let special = |at| content.get(at..).and_then(<[u8]>::first_chunk).map_or(1, special_bytes);
    match special(0) {
        0 => (special(LANES) << LANES).trailing_zeros() as usize,
        special => special.trailing_zeros() as usize,
    }
}

#[inline(always)]
fn special_bytes(lanes: &[u8; LANES]) -> u32 {
    let vector = u8x16::from_array(*lanes);
    // Flipping this bit moves the quote next to the control characters.
    let is_quote_or_control = (vector ^ u8x16::splat(0x02)).simd_lt(u8x16::splat(0x21));
    (is_quote_or_control | is(vector, b'\\')).cast_signed().to_bitmask()
}

#[inline(never)]
fn after_escaped(mut rest: &[u8]) -> Step<'_> {
    loop {
        let past = match rest {
            [b'"', past @ ..] => return Ok(past),
            [b'\\', b'"' | b'n', ..] => {
                rest = skip_prose(rest.get(1..).unwrap_or_default());
                continue;
            }
            [b'\\', b'\\' | b'/' | b'b' | b'f' | b'r' | b't', past @ ..] => past,
            [b'\\', ..] => after_unicode_escape(rest)?,
            [0x20..=0xFF, past @ ..] => past,
            _ => return Err(rest),
        };
        rest = skip_plain(past);
    }
}

/// Steps over text whose only escapes are `\n` and `\"`, as in a file that a ConfigMap holds. Each
/// byte is judged together with the one before it, so `rest` starts with the last that was read.
#[inline(always)]
fn skip_prose(mut rest: &[u8]) -> &[u8] {
    let mut vectors = 0;
    while let Some(lanes) = rest.first_chunk::<{ LANES + 1 }>() {
        let stops = stops_after(lanes, 0).cast_signed().to_bitmask();
        if stops != 0 {
            rest = rest.get(stops.trailing_zeros() as usize..).unwrap_or_default();
            break;
        }
        (rest, vectors) = (rest.get(LANES..).unwrap_or_default(), vectors + 1);
        if vectors == 2 {
            rest = skip_blocks(rest);
        }
    }
    match rest {
        [last, past @ ..] if *last != b'\\' => past,
        escape => escape,
    }
}

#[inline(never)]
fn skip_blocks(mut rest: &[u8]) -> &[u8] {
    while rest.first_chunk().is_some_and(is_prose) {
        rest = rest.get(BLOCK..).unwrap_or_default();
    }
    rest
}

/// Not inlined, because in a loop the compiler would spend two instructions on each load's offset.
#[inline(never)]
fn is_prose(block: &[u8; BLOCK + 1]) -> bool {
    let four = |start| {
        let stops = |nth| stops_after(block, start + nth * LANES);
        stops(0) | stops(1) | stops(2) | stops(3)
    };
    four(0) | four(BLOCK / 2) == u8x16::ZERO
}

/// How far it is from an escaped quote to where [`skip_prose`] would stop, if that is at most 32.
/// The names of list items in `managedFields` are such strings.
#[inline(always)]
pub fn prose_len(escape: &[u8]) -> usize {
    let stops = |at| stops_after(escape, at).cast_signed().to_bitmask();
    1 + (stops(0) | stops(LANES) << LANES).trailing_zeros() as usize
}

/// Which of the 16 bytes after `offset` end the string, break it, or belong to another escape.
#[inline(always)]
fn stops_after(bytes: &[u8], offset: usize) -> u8x16 {
    let vector = |at: usize| {
        let lanes = bytes.get(at..).and_then(<[u8]>::first_chunk);
        lanes.map_or(u8x16::ZERO, |lanes| u8x16::from_array(*lanes))
    };
    let (before, byte) = (vector(offset), vector(offset + 1));
    let is_other_escape = is(before, b'\\') & !is(byte, b'n');
    (is(byte, b'"') ^ is_other_escape) | byte.simd_lt(u8x16::splat(0x20))
}

/// Half a surrogate pair is refused, since no Rust string could hold it.
#[inline(never)]
fn after_unicode_escape(escape: &[u8]) -> Step<'_> {
    match code_unit(escape)? {
        (0xD800..0xDC00, past) => match code_unit(past)? {
            (0xDC00..0xE000, past) => Ok(past),
            _ => Err(escape),
        },
        (0xDC00..0xE000, _) => Err(escape),
        (_, past) => Ok(past),
    }
}

fn code_unit(escape: &[u8]) -> Result<(u32, &[u8]), &[u8]> {
    let digits = match escape {
        [b'\\', b'u', digits @ ..] => digits,
        [b'\\', other @ ..] | other => return Err(other),
    };
    (0..4).try_fold((0, digits), |(unit, rest), _| {
        let (digit, past) = rest.split_first().ok_or(rest)?;
        Ok((unit << 4 | char::from(*digit).to_digit(16).ok_or(rest)?, past))
    })
}

#[inline(always)]
fn is(vector: u8x16, byte: u8) -> u8x16 {
    vector.simd_eq(u8x16::splat(byte))
}
