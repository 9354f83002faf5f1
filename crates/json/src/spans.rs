//! Splitting a scanned container into its members, the first time that somebody looks inside.

use std::{any::Any, cell::OnceCell};

use crate::{
    Substr,
    strings::{after_string, has_escapes, plain_len, skip_plain},
    tokens::{after, after_literal, closing_of, skip_space},
};

#[derive(Debug)]
pub(crate) struct Document {
    pub text: Substr,
    pub extents: Vec<Extent>,
    pub note: OnceCell<Box<dyn Any>>,
}

/// A long string, or a container with members. They are listed in the order of the text.
#[derive(Debug)]
pub(crate) struct Extent {
    pub start: usize,
    pub end: usize,
    /// The index of the first extent past those inside this one.
    pub next: usize,
    pub members: OnceCell<Vec<Span>>,
}

/// Where one value lies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    /// The quoted name of a field. Any other value has an empty one.
    pub name: Piece,
    pub value: Piece,
    /// The index of its extent, or of none.
    extent: usize,
    pub first_byte: u8,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Piece {
    pub start: usize,
    pub end: usize,
    pub has_escapes: bool,
}

const NO_EXTENT: usize = usize::MAX;

impl Span {
    /// Where the member starts, which for a field is at its name.
    pub fn start(&self) -> usize {
        if self.name.end == 0 { self.value.start } else { self.name.start }
    }
}

impl Document {
    pub fn root(&self) -> Span {
        self.value(Piece::default(), self.text.as_bytes(), &mut 0).0
    }

    pub fn members(&self, container: &Span) -> &[Span] {
        let Some(extent) = self.extents.get(container.extent) else { return &[] };
        extent.members.get_or_init(|| self.split(container))
    }

    #[inline(never)]
    fn split(&self, container: &Span) -> Vec<Span> {
        if container.first_byte == b'"' {
            return Vec::new();
        }
        let (mut members, mut next_extent) = (Vec::with_capacity(12), container.extent + 1);
        let mut rest = self.text.as_bytes().get(container.value.start + 1..).unwrap_or_default();
        loop {
            let mut name = Piece::default();
            if let Some([b'"', window @ ..]) = rest.first_chunk::<36>()
                && let len = plain_len(window)
                && let Some([b'"', b':', ..]) = window.get(len..)
            {
                let start = self.offset(rest);
                name = Piece { start, end: start + len + 2, has_escapes: false };
                rest = rest.get(len + 3..).unwrap_or_default();
            } else if container.first_byte == b'{' {
                (name, rest) = self.string(past(rest, b'"'));
                rest = past(rest, b':');
            }
            let (member, after_member) = self.value(name, rest, &mut next_extent);
            members.push(member);
            rest = past(after_member, b',');
            if rest.is_empty() {
                return members;
            }
        }
    }

    #[inline(always)]
    fn value<'a>(&'a self, name: Piece, rest: &'a [u8], next: &mut usize) -> (Span, &'a [u8]) {
        if let Some([b'"', content @ ..]) = rest.first_chunk::<36>()
            && let len = plain_len(content)
            && content.get(len) == Some(&b'"')
        {
            let start = self.offset(rest);
            let value = Piece { start, end: start + len + 2, has_escapes: false };
            let span = Span { name, value, extent: NO_EXTENT, first_byte: b'"' };
            return (span, rest.get(len + 2..).unwrap_or_default());
        }
        let rest = if let [0x21..=0xFF, ..] = rest { rest } else { skip_space(rest) };
        let (start, (&first_byte, content)) =
            (self.offset(rest), rest.split_first().unwrap_or((&b'n', &[])));
        let span = |value, extent| Span { name, value, extent, first_byte };
        if let Some(extent) = self.extents.get(*next).filter(|extent| extent.start == start) {
            let has_escapes = first_byte == b'"' && has_escapes(content);
            let span = span(Piece { start, end: extent.end, has_escapes }, *next);
            *next = extent.next;
            return (span, self.text.as_bytes().get(extent.end..).unwrap_or_default());
        }
        let step = match first_byte {
            b'"' => {
                let (value, past) = self.string(content);
                return (span(value, NO_EXTENT), past);
            }
            b'{' | b'[' => Ok(past(content, closing_of(first_byte))),
            _ => after_literal(rest),
        };
        let past = step.unwrap_or_default();
        (span(Piece { start, end: self.offset(past), has_escapes: false }, NO_EXTENT), past)
    }

    #[inline(always)]
    fn string<'a>(&self, content: &'a [u8]) -> (Piece, &'a [u8]) {
        let (past, has_escapes) = match skip_plain(content) {
            [b'"', past @ ..] => (past, false),
            rest => rest_of_string(rest),
        };
        (Piece { start: self.offset(content) - 1, end: self.offset(past), has_escapes }, past)
    }

    fn offset(&self, rest: &[u8]) -> usize {
        self.text.len() - rest.len()
    }
}

/// [`after`], with nothing left where another token comes.
#[inline(always)]
fn past(rest: &[u8], byte: u8) -> &[u8] {
    #[cold]
    #[inline(never)]
    fn past_space(rest: &[u8], byte: u8) -> &[u8] {
        after(rest, byte).unwrap_or_default()
    }
    match rest {
        [first, past @ ..] if *first == byte => past,
        _ => past_space(rest, byte),
    }
}

#[inline(never)]
fn rest_of_string(rest: &[u8]) -> (&[u8], bool) {
    (after_string(rest).unwrap_or_default(), has_escapes(rest))
}
