//! Tags, anchors and aliases, and the directives before a document. They are checked, but only a
//! scalar's tag has a place in a tree.

use std::ops::Range;

use super::{
    Reader,
    scanner::{Result, Stop, is_blank, is_printable, is_punctuation},
};

/// What stands before a value, as in `&name !!str 1`.
#[derive(Default)]
pub struct Properties {
    pub tag: Option<Range<usize>>,
    has_anchor: bool,
}

impl Properties {
    pub fn is_empty(&self) -> bool {
        self.tag.is_none() && !self.has_anchor
    }

    /// Adds `more`, which end at `at`.
    #[inline(always)]
    pub fn add(&mut self, more: Self, at: usize) -> Result<()> {
        if (self.tag.is_some() && more.tag.is_some()) || (self.has_anchor && more.has_anchor) {
            return Err(Stop::Invalid("a value has two tags or two anchors", at));
        }
        self.tag = more.tag.or(self.tag.take());
        self.has_anchor |= more.has_anchor;
        Ok(())
    }
}

impl<'a> Reader<'a> {
    /// The tag and the anchor that come next on this line, if any do.
    #[inline(always)]
    pub(super) fn properties(&mut self, is_in_flow: bool) -> Result<Properties> {
        match self.scanner.peek() {
            b'!' | b'&' => self.some_properties(is_in_flow),
            _ => Ok(Properties::default()),
        }
    }

    fn some_properties(&mut self, is_in_flow: bool) -> Result<Properties> {
        let mut properties = Properties::default();
        while let sign @ (b'!' | b'&') = self.scanner.peek() {
            let start = self.scanner.at;
            let mut one = Properties::default();
            if sign == b'!' {
                self.tag()?;
                one.tag = Some(start..self.scanner.at);
            } else {
                let name = self.anchor_name()?;
                self.anchors.insert(name);
                one.has_anchor = true;
            }
            let next = self.scanner.peek();
            let is_ended = is_blank(next) || (is_in_flow && matches!(next, b',' | b']' | b'}'));
            if sign == b'!' && !is_ended {
                return self.scanner.fail("a tag needs a space after it");
            }
            properties.add(one, start)?;
            self.scanner.skip_spaces();
        }
        Ok(properties)
    }

    pub(super) fn alias(&mut self) -> Result<()> {
        let start = self.scanner.at;
        let name = self.anchor_name()?;
        if !self.anchors.contains(name) {
            return Err(Stop::Invalid("an alias names no anchor", start));
        }
        Ok(())
    }

    fn anchor_name(&mut self) -> Result<&'a str> {
        self.needs_lines = true;
        self.scanner.at += 1;
        let start = self.scanner.at;
        self.scanner
            .skip_while(|byte| is_printable(byte) && !is_blank(byte) && !is_punctuation(byte));
        match self.scanner.since(start) {
            "" => self.scanner.fail("an anchor or an alias has no name"),
            name => Ok(name),
        }
    }

    fn tag(&mut self) -> Result<()> {
        let is_uri = |byte: u8| byte.is_ascii_graphic() && !b"\"<>\\^`{|}".contains(&byte);
        let (start, scanner) = (self.scanner.at, &mut self.scanner);
        let is_whole = if scanner.byte(start + 1) == b'<' {
            scanner.at += 2;
            scanner.skip_while(is_uri);
            scanner.at += 1;
            scanner.at > start + 3 && scanner.byte(scanner.at - 1) == b'>'
        } else {
            scanner.skip_while(|byte| is_uri(byte) && !is_punctuation(byte));
            // In `!e!name`, a directive must have declared `!e!`.
            let tag = scanner.since(start);
            let (handle, name) = tag.split_at(tag.rfind('!').map_or(0, |last| last + 1));
            handle == "!" || (!name.is_empty() && (handle == "!!" || self.handles.contains(handle)))
        };
        let is_escape =
            |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
        let is_whole = is_whole && scanner.since(start).split('%').skip(1).all(is_escape);
        if is_whole { Ok(()) } else { Err(Stop::Invalid("an unknown tag", start)) }
    }

    /// The lines that start with `%`. Tells whether there were any.
    pub(super) fn directives(&mut self) -> Result<bool> {
        let (start, mut has_version) = (self.scanner.at, false);
        while self.scanner.peek() == b'%' && self.scanner.column() == 0 {
            self.scanner.skip_line()?;
            let line = self.scanner.since(self.scanner.line_start);
            let words = line.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
            let is_valid = match *words.collect::<Vec<_>>() {
                ["%YAML", version] => {
                    let is_version = matches!(version.as_bytes(), [b'1', b'.', b'0'..=b'9']);
                    is_version && !std::mem::replace(&mut has_version, true)
                }
                // A tag would mean something else in a text that does not declare its handle.
                ["%TAG", handle, _] => {
                    self.needs_lines = true;
                    handle.starts_with('!') && handle.ends_with('!') && self.handles.insert(handle)
                }
                ["%" | "%YAML" | "%TAG", ..] => false,
                _ => true,
            };
            if !is_valid {
                return Err(Stop::Invalid("a malformed directive", self.scanner.line_start));
            }
            self.scanner.skip_blank()?;
        }
        Ok(self.scanner.at > start)
    }
}
