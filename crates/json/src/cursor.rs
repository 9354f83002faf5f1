//! Reading a scanned text in place, for the parts of a request that every call looks at.

use std::{borrow::Cow, rc::Rc};

use crate::{
    Json, Substr,
    same_text::{same_bytes, same_text},
    spans::{Document, Piece, Span},
    strings::unescape,
};

/// One value, as its text has it. Unlike a [`Json`] it costs nothing to copy or to enter.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub(crate) document: &'a Rc<Document>,
    pub(crate) span: &'a Span,
}

impl<'a> Cursor<'a> {
    #[inline(never)]
    pub fn text(self) -> &'a str {
        self.slice(self.span.value.start, self.span.value.end)
    }

    /// Whether both have the same text.
    #[inline(never)]
    pub fn is_spelled_like(self, other: Cursor) -> bool {
        self.len() == other.len() && same_bytes(self.bytes(), other.bytes())
    }

    #[inline(always)]
    fn len(self) -> usize {
        self.span.value.end - self.span.value.start
    }

    /// [`Cursor::text`], without a look at the borders of its characters.
    #[inline(always)]
    fn bytes(self) -> &'a [u8] {
        self.document
            .text
            .as_bytes()
            .get(self.span.value.start..self.span.value.end)
            .unwrap_or_default()
    }

    pub fn is_object(self) -> bool {
        self.first_byte() == b'{'
    }

    pub fn is_list(self) -> bool {
        self.first_byte() == b'['
    }

    pub fn is_string(self) -> bool {
        self.first_byte() == b'"'
    }

    pub fn is_null(self) -> bool {
        self.first_byte() == b'n'
    }

    pub fn is_true(self) -> bool {
        self.first_byte() == b't'
    }

    #[inline(never)]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.is_string().then(|| self.unquote(self.span.value))
    }

    /// [`Cursor::as_str`], for keeping without a copy.
    pub fn shared_str(self) -> Option<Substr> {
        self.is_string().then(|| self.shared(self.span.value))
    }

    /// The name of the field that holds this value. Any other value has an empty one.
    #[inline(never)]
    pub fn name(self) -> Cow<'a, str> {
        self.unquote(self.span.name)
    }

    /// [`Cursor::name`] at half the cost, for a `match`. Bytes need no look at characters' borders.
    #[inline(always)]
    pub fn name_bytes(self) -> Cow<'a, [u8]> {
        match self.span.name {
            Piece { has_escapes: true, .. } => self.name().into_owned().into_bytes().into(),
            Piece { start, end, .. } => {
                let text = self.document.text.as_bytes();
                text.get(start + 1..end.wrapping_sub(1)).unwrap_or_default().into()
            }
        }
    }

    /// Whether [`Cursor::name`] is `name`. Most names differ in length, which is quick to see.
    #[inline(always)]
    pub fn is_named(self, name: &str) -> bool {
        let Piece { start, end, has_escapes } = self.span.name;
        (end - start == name.len() + 2 || has_escapes) && self.has_same_name(name)
    }

    /// The fields of an object, or the items of a list.
    pub fn members(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        self.document.members(self.span).iter().map(move |span| Self { span, ..self })
    }

    /// The last field of that name, which is the one that counts in Go.
    #[inline(never)]
    pub fn get(self, name: &str) -> Option<Cursor<'a>> {
        self.members().rfind(|member| member.is_named(name))
    }

    pub fn to_json(self) -> Json {
        Json::at_cursor(self)
    }

    pub(crate) fn first_byte(self) -> u8 {
        self.span.first_byte
    }

    #[inline(never)]
    fn has_same_name(self, name: &str) -> bool {
        match self.span.name {
            Piece { has_escapes: true, .. } => same_text(&self.name(), name),
            Piece { start, end, .. } => {
                let own = self.document.text.as_bytes().get(start + 1..end - 1);
                own.is_some_and(|own| same_bytes(own, name.as_bytes()))
            }
        }
    }

    #[inline(always)]
    pub(crate) fn slice(self, start: usize, end: usize) -> &'a str {
        self.document.text.get(start..end).unwrap_or_default()
    }

    /// [`Cursor::name`], sharing the document's memory where it can.
    pub(crate) fn shared_name(self) -> Substr {
        self.shared(self.span.name)
    }

    fn shared(self, piece: Piece) -> Substr {
        match piece {
            Piece { start, end: end @ 1.., has_escapes: false } => {
                self.document.text.slice(start + 1..end - 1)
            }
            _ => self.unquote(piece).into_owned().into(),
        }
    }

    #[inline(always)]
    fn unquote(self, piece: Piece) -> Cow<'a, str> {
        if piece.has_escapes {
            unescape(self.slice(piece.start, piece.end)).into()
        } else {
            self.slice(piece.start + 1, piece.end.wrapping_sub(1)).into()
        }
    }
}
