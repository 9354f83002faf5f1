//! `text → extents`, in one pass that accepts exactly what RFC 8259 does.
//!
//! It notes only where the large values end. Most of them are never opened, and the others can then
//! be split into their members without reading those.

use std::{cell::OnceCell, num::NonZeroUsize};

use crate::{
    same_text::same_bytes,
    spans::Extent,
    strings::{after_string, plain_len, prose_len},
    tokens::{Step, after, after_literal, closing_of, skip_space},
};

/// Whatever walks a value may recurse this deep. The engine itself stops at 128.
pub const MAX_DEPTH: usize = 256;

/// Reading a shorter string a second time is cheaper than noting it.
const LONG_STRING: usize = 96;

/// Why a text is no JSON. It quotes none of the text, which may be a Secret.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Error {
    pub fault: Fault,
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    CutShort,
    Malformed,
    TooDeep,
}

pub(crate) fn scan(text: &str, max_depth: usize) -> Result<Vec<Extent>, Error> {
    // Most of a large text is strings, and room that stays unused spreads the heap over more pages.
    let (text, extents) = (text.as_bytes(), Vec::with_capacity((text.len() / 48).min(32)));
    let mut scanner = Scanner { text, extents, stop: None };
    scanner.run(max_depth);
    let Some((fault, rest)) = scanner.stop else { return Ok(scanner.extents) };
    let lines =
        text.get(..text.len() - rest.len()).unwrap_or_default().split(|&byte| byte == b'\n');
    let column = lines.clone().next_back().map_or(0, <[u8]>::len) + 1;
    Err(Error { fault, line: lines.count(), column })
}

struct Scanner<'a> {
    text: &'a [u8],
    extents: Vec<Extent>,
    /// The fault, and the text from there on.
    stop: Option<(Fault, &'a [u8])>,
}

/// Where to go on, or `None` to stop. On wasm only a result of one word is returned cheaply.
type Next = Option<NonZeroUsize>;

/// How far a step has come in a member.
enum Reached {
    Value(usize),
    /// The opening bracket of a container that has members.
    Object(usize),
    List(usize),
    End(usize),
}

impl<'a> Scanner<'a> {
    #[inline(never)]
    fn run(&mut self, mut depth_left: usize) -> Option<()> {
        let text = self.text;
        // While a container is open, its `next` holds the index of the one around it, and its `end`
        // the bracket that closes that one.
        let (mut at, mut open, mut closing) = (0, usize::MAX, 0);
        loop {
            let mut reached = Reached::Value(at);
            if closing == usize::from(b'}') {
                reached = self.fields(text, at, depth_left)?;
            }
            if let Reached::Value(at) = reached {
                reached = self.value(text, at, depth_left)?;
            }
            match reached {
                Reached::Value(end) | Reached::End(end) => at = end,
                Reached::Object(start) | Reached::List(start) if depth_left == 0 => {
                    self.stop = Some((Fault::TooDeep, text.get(start..)?));
                    return None;
                }
                Reached::Object(start) | Reached::List(start) => {
                    let bracket = if let Reached::Object(_) = reached { b'}' } else { b']' };
                    let (end, next) = (closing, open);
                    (open, closing) = (self.extents.len(), bracket.into());
                    self.extents.push(Extent { start, end, next, members: OnceCell::new() });
                    (at, depth_left) = (start + 1, depth_left - 1);
                    continue;
                }
            }
            loop {
                let Some(&token) = text.get(at) else {
                    return if closing == 0 { None } else { self.go_on(Err(&[])).and(None) };
                };
                at += 1;
                if token == b',' && closing != 0 {
                    break;
                }
                let next = self.extents.len();
                match self.extents.get_mut(open) {
                    Some(container) if usize::from(token) == closing => {
                        closing = std::mem::replace(&mut container.end, at);
                        open = std::mem::replace(&mut container.next, next);
                        depth_left += 1;
                    }
                    _ if matches!(token, b' ' | b'\t' | b'\r' | b'\n') => {}
                    _ => return self.go_on(Err(text.get(at - 1..)?)).and(None),
                }
            }
        }
    }

    /// Reads at least a name. Most fields of a Kubernetes object are `"short":"short"` or
    /// `"short":{}`, so a run of those is read with one bounds check each, and punctuation by the word.
    #[inline(always)]
    fn fields(&mut self, text: &'a [u8], mut at: usize, depth_left: usize) -> Option<Reached> {
        let word = |bytes: &[u8; 4]| u32::from_le_bytes(*bytes);
        let starts_with_quote = text.get(at) == Some(&b'"');
        while starts_with_quote && let Some([_, name @ ..]) = text.get(at..)?.first_chunk::<72>() {
            let len = plain_len(name);
            let (rest, value_at) = (name.get(len..)?, at + len + 3);
            let value_len = match word(rest.first_chunk()?) {
                next if next == word(b"\":{}") && depth_left > 0 => 2,
                next if next == word(b"\":{\"") => return Some(Reached::Object(value_at)),
                next if next << 8 == word(b"\0\":\"") => match plain_len(rest.get(3..)?) {
                    len if rest.get(3 + len) == Some(&b'"') => len + 2,
                    _ => return Some(Reached::End(self.leaf(value_at)?.get())),
                },
                next if next << 16 == word(b"\0\0\":") => match rest.get(2..)? {
                    [b'0'..=b'9', b',' | b'}', ..] => 1,
                    [b'1'..=b'9', b'0'..=b'9', b',' | b'}', ..] => 2,
                    [b't', b'r', b'u', b'e', ..] => 4,
                    _ => return Some(Reached::Value(value_at)),
                },
                next if next << 16 == word(b"\0\0\\\"") => match prose_len(rest) {
                    more @ ..=32 if word(rest.get(more..)?.first_chunk()?) == word(b"\":{\"") => {
                        let start = value_at + more;
                        return Some(
                            self.repeat(at, start).map_or(Reached::Object(start), Reached::End),
                        );
                    }
                    _ => break,
                },
                _ => break,
            };
            if rest.get(2 + value_len..)?.first_chunk() != Some(b",\"") {
                return Some(Reached::End(value_at + value_len));
            }
            at = value_at + value_len + 1;
        }
        Some(Reached::Value(self.name(at)?.get()))
    }

    /// In `managedFields` most items have the same set as the one before them. Reads the value at
    /// `start` if it repeats the one that ends before the field `at`, which has no extents inside.
    #[inline(always)]
    fn repeat(&mut self, at: usize, start: usize) -> Option<usize> {
        let len = self.extents.len();
        let last = self.extents.last().filter(|last| last.next == len && last.end + 1 == at)?;
        let earlier = self.text.get(last.start..last.end)?;
        let end = start + earlier.len();
        same_bytes(earlier, self.text.get(start..end)?).then_some(())?;
        self.extents.push(Extent { start, end, next: len + 1, members: OnceCell::new() });
        Some(end)
    }

    /// Reads a name and its colon.
    #[inline(never)]
    fn name(&mut self, at: usize) -> Next {
        let name = after(self.text.get(at..)?, b'"').and_then(after_string);
        self.go_on(name.and_then(|rest| after(rest, b':')))
    }

    #[inline(always)]
    fn value(&mut self, text: &[u8], at: usize, depth_left: usize) -> Option<Reached> {
        let rest = match text.get(at..)? {
            [b'{', b'"', ..] => return Some(Reached::Object(at)),
            rest => skip_space(rest),
        };
        match *rest {
            [bracket @ (b'{' | b'['), ref content @ ..]
                if depth_left == 0 || after(content, closing_of(bracket)).is_err() =>
            {
                Some(if bracket == b'{' { Reached::Object } else { Reached::List }(
                    self.offset(rest),
                ))
            }
            _ => Some(Reached::End(self.leaf(self.offset(rest))?.get())),
        }
    }

    /// Reads a scalar or an empty container.
    #[inline(never)]
    fn leaf(&mut self, at: usize) -> Next {
        let rest = self.text.get(at..)?;
        let step = match rest {
            [b'"', content @ ..] => after_string(content).inspect(|past| {
                let (start, end, next) =
                    (self.offset(rest), self.offset(past), self.extents.len() + 1);
                if end - start > LONG_STRING {
                    self.extents.push(Extent { start, end, next, members: OnceCell::new() });
                }
            }),
            [bracket @ (b'{' | b'['), content @ ..] => after(content, closing_of(*bracket)),
            _ => after_literal(rest),
        };
        self.go_on(step)
    }

    #[inline(always)]
    fn go_on(&mut self, step: Step<'a>) -> Next {
        self.stop = match step {
            Ok(rest) => return NonZeroUsize::new(self.offset(rest)),
            Err(rest @ []) => Some((Fault::CutShort, rest)),
            Err(rest) => Some((Fault::Malformed, rest)),
        };
        None
    }

    fn offset(&self, rest: &[u8]) -> usize {
        self.text.len() - rest.len()
    }
}
