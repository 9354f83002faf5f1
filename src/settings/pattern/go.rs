//! `a pattern in Go's syntax → one in regex-lite's that matches the same ASCII texts`

use super::ascii_set::AsciiSet;

/// One more than the length of the longest label value. Higher counts match no other label.
const MAX_REPEATS: u32 = 64;

/// What a translation will be tried on. One for labels alone is smaller.
#[derive(Clone, Copy, PartialEq)]
pub enum Values {
    Labels,
    AnyText,
}

/// `None` where Go would refuse the pattern. Unbalanced groups are left for regex-lite to find.
pub fn translate(pattern: &str, values: Values) -> Option<String> {
    let mut reader = Reader { rest: pattern, ignores_case: false };
    let mut translated = String::new();
    // Flags last until the end of the group that sets them.
    let mut outer_flags = Vec::new();
    while let Some(next) = reader.next() {
        let set = match next {
            '(' => {
                let outer = reader.ignores_case;
                if reader.opens_group()? {
                    outer_flags.push(outer);
                    translated.push_str("(?:");
                } else if reader.takes("?") {
                    // With the flags gone, this would only make an earlier repeat lazy.
                    translated.push_str("{0,1}");
                }
                continue;
            }
            ')' | '|' | '^' | '$' | '*' | '+' | '?' => {
                if next == ')' {
                    reader.ignores_case = outer_flags.pop()?;
                }
                translated.push(next);
                continue;
            }
            '{' if let Some((min, max)) = reader.counts() => {
                translated.push_str(&repeat(min, max, values)?);
                continue;
            }
            '\\' if reader.rest.starts_with(['A', 'z', 'b', 'B']) => {
                translated.extend(['\\', reader.next()?]);
                continue;
            }
            '\\' if reader.takes("Q") => {
                let quoted =
                    reader.until(r"\E").unwrap_or_else(|| std::mem::take(&mut reader.rest));
                quoted.chars().for_each(|one| reader.range(one, one).write(&mut translated));
                continue;
            }
            '\\' if let Some(class) = reader.escaped_class() => class,
            '\\' => reader.escaped_character().map(|one| reader.range(one, one))?,
            '[' => reader.class()?,
            '.' => AsciiSet::default().negated_if(true),
            one => reader.range(one, one),
        };
        match values {
            Values::Labels => set.write_for_labels(&mut translated),
            Values::AnyText => set.write(&mut translated),
        }
    }
    Some(translated)
}

fn repeat(min: u32, max: Option<u32>, values: Values) -> Option<String> {
    let max_repeats = if values == Values::Labels { MAX_REPEATS } else { u32::MAX };
    match max {
        Some(max) if max < min => None,
        Some(max) if max < max_repeats => Some(format!("{{{min},{max}}}")),
        _ => Some(format!("{{{},}}", min.min(max_repeats))),
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    rest: &'a str,
    ignores_case: bool,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<char> {
        self.take(self.rest.ceil_char_boundary(1))?.chars().next()
    }

    fn take(&mut self, bytes: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(bytes)?;
        self.rest = rest;
        Some(taken)
    }

    fn takes(&mut self, prefix: &str) -> bool {
        self.rest.starts_with(prefix) && self.take(prefix.len()).is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(before)
    }

    /// Moves on only if `read` succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let value = read(&mut ahead)?;
        *self = ahead;
        Some(value)
    }

    fn range(&self, first: char, last: char) -> AsciiSet {
        AsciiSet::range(first, last).in_both_cases_if(self.ignores_case)
    }

    /// After a `(`, reads any name or flags. `false` is for `(?i)`, which only sets flags.
    fn opens_group(&mut self) -> Option<bool> {
        if self.takes("?P<") || self.takes("?<") {
            let name = self.until(">").filter(|name| !name.is_empty())?;
            let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
            return name.bytes().all(is_word).then_some(true);
        }
        if !self.takes("?") {
            return Some(true);
        }
        let mut turns_on = true;
        loop {
            match self.next()? {
                'i' => self.ignores_case = turns_on,
                // These are about line breaks, and about which of several matches is taken.
                'm' | 's' | 'U' => {}
                '-' if turns_on && !self.rest.starts_with([':', ')']) => turns_on = false,
                end @ (':' | ')') => return Some(end == ':'),
                _ => return None,
            }
        }
    }

    /// After a `{`, which is an ordinary character unless counts follow it.
    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        let count = |text: &str| {
            let is_plain = text == "0" || !text.starts_with(['0', '+']);
            text.parse().ok().filter(|_| is_plain)
        };
        self.attempt(|reader| {
            let counts = reader.until("}")?;
            let (min, max) = counts.split_once(',').unwrap_or((counts, counts));
            Some((count(min)?, if max.is_empty() { None } else { Some(count(max)?) }))
        })
    }

    /// After a `[`.
    fn class(&mut self) -> Option<AsciiSet> {
        let is_negated = self.takes("^");
        // A "]" in first place is a member.
        let mut set = self.class_member()?;
        while !self.takes("]") {
            set = set.union(self.class_member()?);
        }
        Some(set.negated_if(is_negated))
    }

    /// A named class starts no range, so the `-` in `[\w-.]` is a member of its own.
    fn class_member(&mut self) -> Option<AsciiSet> {
        if let Some(name) = self.attempt(|reader| reader.takes("[:").then(|| reader.until(":]"))?) {
            let set = AsciiSet::named(name.trim_start_matches('^'))?;
            return Some(set.in_both_cases_if(self.ignores_case).negated_if(name.starts_with('^')));
        }
        let escaped = self.attempt(|reader| reader.takes("\\").then(|| reader.escaped_class())?);
        escaped.or_else(|| {
            let first = self.class_character()?;
            let is_range = !self.rest.starts_with("-]") && self.takes("-");
            let last = if is_range { self.class_character()? } else { first };
            (first <= last).then(|| self.range(first, last))
        })
    }

    fn class_character(&mut self) -> Option<char> {
        if self.takes("\\") { self.escaped_character() } else { self.next() }
    }

    /// After a `\`: `d`, `W`, `pL` or `p{^Greek}`.
    fn escaped_class(&mut self) -> Option<AsciiSet> {
        self.attempt(|reader| {
            let letter = reader.take(1)?;
            let mut is_negated = letter.starts_with(char::is_uppercase);
            let set = if !letter.eq_ignore_ascii_case("p") {
                AsciiSet::named(&letter.to_ascii_lowercase())?
            } else if reader.takes("{") {
                is_negated ^= reader.takes("^");
                AsciiSet::unicode(reader.until("}")?)
            } else {
                AsciiSet::unicode(reader.take(1)?)
            };
            Some(set.in_both_cases_if(reader.ignores_case).negated_if(is_negated))
        })
    }

    /// After a `\`.
    fn escaped_character(&mut self) -> Option<char> {
        let octal =
            self.rest.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        // A lone digit would be a back-reference.
        let (digits, radix) = if octal > 1 || self.rest.starts_with('0') {
            (self.take(octal)?, 8)
        } else if self.takes("x{") {
            (self.until("}")?, 16)
        } else if self.takes("x") {
            (self.take(2)?, 16)
        } else {
            let controls = "a\x07f\x0ct\tn\nr\rv\x0b";
            return match self.next().filter(char::is_ascii)? {
                one if one.is_ascii_alphanumeric() => controls.split_once(one)?.1.chars().next(),
                one => Some(one),
            };
        };
        char::from_u32(u32::from_str_radix(digits, radix).ok()?)
    }
}
