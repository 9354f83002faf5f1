//! Reads a scalar in each of its styles: plain, quoted, or as a block after `|` or `>`.

use std::borrow::Cow;

use super::scanner::{
    END, Indent, Result, Scanner, Stop, TAB, is_blank, is_line_end, is_printable, is_punctuation,
    is_space,
};

/// A scalar that may yet turn out to be a key or a value.
pub struct Scalar<'a> {
    pub value: Cow<'a, str>,
    pub style: Style,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Nothing is written, as after `a:`.
    Omitted,
    Plain,
    Quoted,
    Block {
        header_end: usize,
    },
}

impl Scalar<'_> {
    pub fn omitted(at: usize) -> Self {
        Self { value: "".into(), style: Style::Omitted, start: at, end: at }
    }
}

impl<'a> Scanner<'a> {
    /// A scalar without quotes. It goes on over the lines that are indented more than `parent`, and
    /// between brackets over any.
    pub fn plain(&mut self, parent: Indent, is_in_flow: bool) -> Result<Scalar<'a>> {
        let start = self.at;
        let is_reserved = match self.peek() {
            b'-' | b'?' | b':' => self.is_lone(is_in_flow),
            b'#' | b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' => true,
            byte => is_punctuation(byte) || !is_printable(byte) || byte == END,
        };
        if is_reserved {
            return self.fail("no value can start with this character");
        }
        let mut value = Cow::Borrowed(self.plain_line(is_in_flow));
        loop {
            let end = self.at;
            self.skip_spaces();
            let breaks = self.skip_breaks();
            let goes_on = breaks > 0
                && (is_in_flow || self.indent > parent)
                && !self.is_past_document()
                && !self.is_at_comment();
            let line = if goes_on { self.plain_line(is_in_flow) } else { "" };
            if line.is_empty() {
                return Ok(Scalar { value, style: Style::Plain, start, end });
            }
            fold(value.to_mut(), breaks);
            value.to_mut().push_str(line);
        }
    }

    /// Whether the next character stands alone, so that it is an indicator and no part of a word.
    #[inline(always)]
    pub fn is_lone(&self, is_in_flow: bool) -> bool {
        let next = self.byte(self.at + 1);
        is_blank(next) || (is_in_flow && is_punctuation(next))
    }

    /// The part of a plain scalar that is on this line.
    fn plain_line(&mut self, is_in_flow: bool) -> &'a str {
        let start = self.at;
        loop {
            let before_spaces = self.at;
            self.skip_spaces();
            let ends = match self.peek() {
                b':' => self.is_lone(is_in_flow),
                b'#' => self.at > before_spaces,
                END | 0..b' ' | 0x7f => true,
                byte => is_in_flow && is_punctuation(byte),
            };
            if ends {
                self.at = before_spaces;
                return self.since(start);
            }
            self.at += 1;
            self.skip_while(|byte| IS_WORD.get(usize::from(byte)) == Some(&true));
        }
    }

    /// Moves over line breaks and blank lines to the next token, and counts the breaks.
    #[inline(always)]
    fn skip_breaks(&mut self) -> usize {
        let mut breaks = 0;
        while matches!(self.peek(), b'\n' | b'\r') {
            self.next_line();
            breaks += 1;
        }
        breaks
    }

    /// A scalar between single or double quotes.
    pub fn quoted(&mut self) -> Result<Scalar<'a>> {
        const UNCLOSED: &str = "a quote is not closed";
        let (start, quote) = (self.at, self.peek());
        let escape = if quote == b'"' { b'\\' } else { quote };
        let mut value = String::new();
        self.at += 1;
        loop {
            let run = self.at;
            self.skip_while(|byte| byte != quote && byte != escape && is_printable(byte));
            let (text, byte) = (self.since(run), self.peek());
            if byte == b'\'' && self.byte(self.at + 1) == b'\'' {
                value.extend([text, "'"]);
                self.at += 2;
            } else if byte == quote {
                self.at += 1;
                let value = if value.is_empty() { text.into() } else { (value + text).into() };
                return Ok(Scalar { value, style: Style::Quoted, start, end: self.at });
            } else if byte == b'\\' && !is_line_end(self.byte(self.at + 1)) {
                value.push_str(text);
                value.push(self.escape()?);
            } else if byte == b'\\' {
                // An escaped line break joins its lines without a space.
                self.at += 1;
                value.push_str(text);
                value.extend((1..self.skip_breaks()).map(|_| '\n'));
                self.check_continuation(UNCLOSED)?;
            } else if is_line_end(byte) {
                value.push_str(text.trim_ascii_end());
                fold(&mut value, self.skip_breaks());
                self.check_continuation(UNCLOSED)?;
            } else {
                return self.fail("a control character");
            }
        }
    }

    /// The character that a backslash and what follows it stand for.
    fn escape(&mut self) -> Result<char> {
        let fault = Stop::Invalid("an unknown escape", self.at);
        self.at += 2;
        let code = match self.byte(self.at - 1) {
            b'0' => Some(0),
            b'a' => Some(0x07),
            b'b' => Some(0x08),
            b't' => Some(0x09),
            b'n' => Some(0x0a),
            b'v' => Some(0x0b),
            b'f' => Some(0x0c),
            b'r' => Some(0x0d),
            b'e' => Some(0x1b),
            b'N' => Some(0x85),
            b'_' => Some(0xa0),
            b'L' => Some(0x2028),
            b'P' => Some(0x2029),
            same @ (b'\t' | b' ' | b'"' | b'/' | b'\\') => Some(same.into()),
            b'x' => self.hexadecimal(2),
            b'u' => self.utf16(),
            b'U' => self.hexadecimal(8),
            _ => None,
        };
        code.and_then(char::from_u32).ok_or(fault)
    }

    /// As in JSON, a character past U+FFFF may be written as two escapes.
    fn utf16(&mut self) -> Option<u32> {
        let first = self.hexadecimal(4)?;
        if !(0xd800..0xdc00).contains(&first) || !self.text.get(self.at..)?.starts_with("\\u") {
            return Some(first);
        }
        self.at += 2;
        let second = self.hexadecimal(4).filter(|second| (0xdc00..0xe000).contains(second))?;
        Some(0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00))
    }

    fn hexadecimal(&mut self, digits: usize) -> Option<u32> {
        self.at += digits;
        (self.at - digits..self.at)
            .try_fold(0, |code, at| Some(code * 16 + char::from(self.byte(at)).to_digit(16)?))
    }

    /// A block scalar, from its `|` or `>`. It ends with the last line that is part of its value.
    pub fn block(&mut self, parent: Indent) -> Result<Scalar<'a>> {
        let start = self.at;
        let header = self.block_header(parent);
        let header_end = self.at;
        if !self.ends_line()? {
            return self.fail("a block's text must start on the next line");
        }
        let (mut value, mut end, mut indent) = (String::new(), self.at, header.indent);
        // The blank lines since the last line of text, and the end of the last one.
        let (mut blanks, mut blanks_end, mut widest_blank) = (0, end, 0);
        let mut was_foldable = false;
        while self.peek() != END {
            self.next_line();
            let is_spaces = is_line_end(self.peek()) && self.column() == self.indent;
            if is_spaces && indent.is_none_or(|indent| self.indent <= indent) {
                if self.peek() != END {
                    (blanks, blanks_end) = (blanks + 1, self.at);
                    widest_blank = self.indent.max(widest_blank);
                }
                continue;
            }
            let column = *indent.get_or_insert(self.indent.max(parent + 1));
            if self.indent < column.max(1) && self.is_indented_by_tab() {
                return self.fail(TAB);
            } else if self.indent < column || self.is_at_marker(b'-') || self.is_at_marker(b'.') {
                break;
            } else if widest_blank > column {
                return self.fail("a block starts with a blank line that is indented too much");
            }
            let line_start = self.line_start + column.cast_unsigned();
            let is_foldable = header.folds && !is_space(self.byte(line_start));
            if was_foldable && is_foldable {
                fold(&mut value, blanks + 1);
            } else {
                let breaks = blanks + usize::from(!value.is_empty());
                value.extend((0..breaks).map(|_| '\n'));
            }
            self.skip_line()?;
            value.push_str(self.since(line_start));
            (end, blanks_end, blanks, was_foldable) = (self.at, self.at, 0, is_foldable);
        }
        if !value.is_empty() && header.chomping != Some(b'-') {
            value.push('\n');
        }
        if header.chomping == Some(b'+') {
            value.extend((0..blanks).map(|_| '\n'));
            end = blanks_end;
        }
        Ok(Scalar { value: value.into(), style: Style::Block { header_end }, start, end })
    }

    fn block_header(&mut self, parent: Indent) -> Header {
        let mut header = Header { folds: self.peek() == b'>', chomping: None, indent: None };
        loop {
            self.at += 1;
            match self.peek() {
                sign @ (b'+' | b'-') if header.chomping.is_none() => header.chomping = Some(sign),
                digit @ b'1'..=b'9' if header.indent.is_none() => {
                    header.indent = Some(parent.max(0) + Indent::from(digit - b'0'));
                }
                _ => return header,
            }
        }
    }
}

/// What the first line of a block scalar says, as in `>2-`.
struct Header {
    folds: bool,
    /// `-` drops the final line break, and `+` keeps the blank lines after it too.
    chomping: Option<u8>,
    indent: Option<Indent>,
}

/// One line break between two lines is a space, and each further one is kept.
fn fold(value: &mut String, breaks: usize) {
    if breaks == 1 {
        value.push(' ');
    }
    value.extend((1..breaks).map(|_| '\n'));
}

/// The bytes that never end a plain scalar. Most bytes of a text are looked up here.
#[expect(clippy::indexing_slicing, reason = "it runs in the compiler")]
static IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = b'!';
    while byte < END {
        table[byte as usize] = !matches!(byte, b':' | b',' | b'[' | b']' | b'{' | b'}' | 0x7f);
        byte += 1;
    }
    table
};
