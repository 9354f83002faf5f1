//! Character classes, reduced to ASCII because no label value holds anything else.
//! In an annotation, DEL stands for all other characters.

/// Bit `n` stands for the character with the code `n`.
#[derive(Clone, Copy, Default)]
pub struct AsciiSet(u128);

impl AsciiSet {
    pub fn range(first: char, last: char) -> Self {
        Self::of(|byte| (first..=last).contains(&char::from(*byte)))
    }

    /// The `d` of `\d`, or the `digit` of `[:digit:]`.
    pub fn named(name: &str) -> Option<Self> {
        Some(Self::of(match name {
            "alnum" => u8::is_ascii_alphanumeric,
            "alpha" => u8::is_ascii_alphabetic,
            "ascii" => u8::is_ascii,
            "blank" => |byte: &u8| matches!(byte, b' ' | b'\t'),
            "space" | "s" => u8::is_ascii_whitespace,
            "cntrl" => u8::is_ascii_control,
            "digit" | "d" => u8::is_ascii_digit,
            "graph" => u8::is_ascii_graphic,
            "print" => |byte: &u8| !byte.is_ascii_control(),
            "lower" => u8::is_ascii_lowercase,
            "punct" => u8::is_ascii_punctuation,
            "upper" => u8::is_ascii_uppercase,
            "word" | "w" => |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_',
            "xdigit" => u8::is_ascii_hexdigit,
            _ => return None,
        }))
    }

    /// The characters of label values in a Unicode category or script. Most have none.
    pub fn unicode(name: &str) -> Self {
        Self::of(match name.to_ascii_lowercase().replace(['_', '-', ' '], "").as_str() {
            "any" | "ascii" | "assigned" => u8::is_ascii,
            "l" | "lc" | "letter" | "casedletter" | "latin" => {
                |byte: &u8| byte.is_ascii_alphabetic() || *byte == 0x7f
            }
            "ll" | "lowercaseletter" => u8::is_ascii_lowercase,
            "lu" | "uppercaseletter" => u8::is_ascii_uppercase,
            "n" | "nd" | "number" | "decimalnumber" | "digit" => u8::is_ascii_digit,
            "p" | "punct" | "punctuation" => u8::is_ascii_punctuation,
            "pc" | "connectorpunctuation" => |byte: &u8| *byte == b'_',
            "pd" | "dashpunctuation" => |byte: &u8| *byte == b'-',
            "po" | "otherpunctuation" => |byte: &u8| *byte == b'.',
            "common" => |byte: &u8| !byte.is_ascii_alphabetic(),
            _ => |_: &u8| false,
        })
    }

    fn of(has: impl Fn(&u8) -> bool) -> Self {
        Self((0..128).filter(has).fold(0, |bits, byte| bits | 1 << byte))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self(!self.0) } else { self }
    }

    pub fn in_both_cases_if(self, ignores_case: bool) -> Self {
        const UPPER: u128 = ((1 << 26) - 1) << b'A';
        let other_case = (self.0 & UPPER) << 32 | (self.0 >> 32) & UPPER;
        if ignores_case { Self(self.0 | other_case) } else { self }
    }

    /// Appends a class of regex-lite's that has the same characters.
    pub fn write(self, pattern: &mut String) {
        // A class cannot be empty, and no text is matched with a character beyond ASCII in it.
        pattern.push_str(r"[\x80");
        let mut rest = self.0;
        while rest != 0 {
            let first = rest.trailing_zeros();
            let end = first + (rest >> first).trailing_ones();
            pattern.push_str(&format!(r"\x{first:02x}-\x{:02x}", end - 1));
            rest &= u128::MAX.checked_shl(end).unwrap_or(0);
        }
        pattern.push(']');
    }

    /// Appends a smaller one, which has the same characters of label values.
    pub fn write_for_labels(self, pattern: &mut String) {
        // A class cannot be empty, and no label value has a "!".
        pattern.push_str("[!");
        let runs = [b'.'..=b'.', b'0'..=b'9', b'A'..=b'Z', b'_'..=b'_', b'a'..=b'z', b'-'..=b'-'];
        for run in runs {
            let mask = ((1 << run.len()) - 1) << run.start();
            if run.len() > 1 && self.0 & mask == mask {
                pattern.extend([char::from(*run.start()), '-', char::from(*run.end())]);
            } else {
                pattern.extend(run.filter(|byte| self.0 >> byte & 1 == 1).map(char::from));
            }
        }
        pattern.push(']');
    }
}
