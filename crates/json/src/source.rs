//! The text under a document: its own copy, or the caller's for the length of one call.
//!
//! The engine gives every request new memory, and the first write to each page of it is a fault in
//! the kernel. Copying a payload therefore takes longer than checking every byte of it.

#![allow(unsafe_code)]

use std::{
    ops::{Deref, Range},
    ptr::NonNull,
    rc::Rc,
};

use arcstr::{ArcStr, Substr};

use crate::{Error, Json, MAX_DEPTH, scan::scan, spans::Document};

#[derive(Debug)]
pub(crate) struct Source {
    text: NonNull<str>,
    /// What keeps `text` alive, unless a [`Loan`] does.
    copy: Option<ArcStr>,
}

impl Source {
    pub fn copy_of(text: &str) -> Self {
        let copy = ArcStr::from(text);
        Self { text: copy.as_str().into(), copy: Some(copy) }
    }

    /// A part that may outlive the document, so it shares only a text that is the document's own.
    pub fn part(&self, range: Range<usize>) -> Substr {
        match &self.copy {
            Some(copy) => copy.substr(range),
            None => self.get(range).unwrap_or_default().into(),
        }
    }
}

impl Deref for Source {
    type Target = str;

    #[inline(always)]
    fn deref(&self) -> &str {
        // SAFETY: an `ArcStr`'s bytes neither move nor change. A lent text is borrowed until its
        // `Loan` has seen that nothing else holds this source, and has dropped it.
        unsafe { self.text.as_ref() }
    }
}

struct Loan(Rc<Document>);

impl Drop for Loan {
    fn drop(&mut self) {
        // A panic could be caught, and the value that was kept would then read freed memory.
        if Rc::strong_count(&self.0) != 1 {
            std::process::abort();
        }
    }
}

impl Json {
    /// [`Json::parse`] without a copy of `text`. No value of the document may outlive `read`, or
    /// the program aborts. That `read` returns bytes keeps one from leaving by accident.
    pub fn with_borrowed(text: &str, read: impl FnOnce(Result<Json, Error>) -> Vec<u8>) -> Vec<u8> {
        let mut extents = match scan(text, MAX_DEPTH) {
            Ok(extents) => extents,
            Err(error) => return read(Err(error)),
        };
        extents.shrink_to_fit();
        let loan =
            Loan(Rc::new(Document { text: Source { text: text.into(), copy: None }, extents }));
        read(Ok(Json::root_of(&loan.0)))
    }
}
