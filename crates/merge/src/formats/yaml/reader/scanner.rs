//! A position in a text, which moves over white space and comments.

/// Why reading stopped.
pub enum Stop {
    /// What is wrong, in words that quote none of the text, and its byte offset.
    Invalid(&'static str, usize),
    PastLimits,
}

pub type Result<T> = std::result::Result<T, Stop>;

/// What [`Scanner::byte`] gives past the end of the text. No UTF-8 holds it.
pub const END: u8 = 0xff;

/// The column of a block collection's members. The text as a whole has -1.
pub type Indent = isize;

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    /// Where the line that holds `at` starts.
    pub line_start: usize,
    /// How many spaces that line starts with.
    pub indent: Indent,
    /// Where the first token of that line starts, past any tabs too.
    first_token: usize,
}

impl<'a> Scanner<'a> {
    /// Starts at the first line, which starts at `at`.
    pub fn new(text: &'a str, at: usize) -> Self {
        let mut scanner = Self { text, at, line_start: at, indent: 0, first_token: at };
        scanner.start_line(at);
        scanner
    }

    #[inline(always)]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(END)
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    /// The text from `start` to here.
    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    pub fn fail<T>(&self, reason: &'static str) -> Result<T> {
        Err(Stop::Invalid(reason, self.at))
    }

    #[inline(always)]
    pub fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) {
        let mut at = self.at;
        while self.text.as_bytes().get(at).is_some_and(|&byte| is_skipped(byte)) {
            at += 1;
        }
        self.at = at;
    }

    #[inline(always)]
    pub fn skip_spaces(&mut self) {
        self.skip_while(is_space);
    }

    /// Moves to the end of the line.
    pub fn skip_line(&mut self) -> Result<()> {
        self.skip_while(is_printable);
        if is_line_end(self.peek()) { Ok(()) } else { self.fail("a control character") }
    }

    /// Moves to the next token, or to the end of the text.
    pub fn skip_blank(&mut self) -> Result<()> {
        loop {
            match self.peek() {
                b' ' | b'\t' => self.at += 1,
                b'\n' | b'\r' => self.next_line(),
                b'#' if self.is_at_comment() => self.skip_line()?,
                _ => return Ok(()),
            }
        }
    }

    /// Moves over spaces and a comment, and tells whether the line ends there.
    pub fn ends_line(&mut self) -> Result<bool> {
        self.skip_spaces();
        if self.is_at_comment() {
            self.skip_line()?;
        }
        Ok(is_line_end(self.peek()))
    }

    /// Moves from a line break to the first token of the next line.
    pub fn next_line(&mut self) {
        let is_crlf = self.peek() == b'\r' && self.byte(self.at + 1) == b'\n';
        self.start_line(self.at + 1 + usize::from(is_crlf));
    }

    #[inline(always)]
    fn start_line(&mut self, start: usize) {
        (self.at, self.line_start) = (start, start);
        self.skip_while(|byte| byte == b' ');
        self.indent = self.column();
        self.skip_spaces();
        self.first_token = self.at;
    }

    #[inline(always)]
    pub fn column(&self) -> Indent {
        (self.at - self.line_start).cast_signed()
    }

    #[inline(always)]
    pub fn starts_line(&self) -> bool {
        self.at == self.first_token
    }

    #[inline(always)]
    pub fn is_indented_by_tab(&self) -> bool {
        self.starts_line() && self.column() > self.indent
    }

    /// In `a#b` the sign starts no comment.
    pub fn is_at_comment(&self) -> bool {
        self.peek() == b'#' && (self.starts_line() || is_space(self.byte(self.at - 1)))
    }

    /// Whether `indicator` is next, with white space after it, as in `- a` and not in `-a`.
    #[inline(always)]
    pub fn is_at(&self, indicator: u8) -> bool {
        self.peek() == indicator && is_blank(self.byte(self.at + 1))
    }

    /// Whether a line starts here with `---`, if `sign` is a dash, or with `...`.
    pub fn is_at_marker(&self, sign: u8) -> bool {
        self.at == self.line_start
            && self.text.as_bytes().get(self.at..self.at + 3) == Some(&[sign; 3])
            && is_blank(self.byte(self.at + 3))
    }

    #[inline(always)]
    pub fn is_past_document(&self) -> bool {
        match self.peek() {
            sign @ (b'-' | b'.') => self.byte(self.at + 1) == sign && self.is_at_marker(sign),
            byte => byte == END,
        }
    }

    /// Checks a line that goes on with brackets or quotes. Like libyaml, this lets it start at any
    /// column, for people often close a list with a bracket that is not indented.
    pub fn check_continuation(&self, unclosed: &'static str) -> Result<()> {
        if self.is_past_document() { self.fail(unclosed) } else { Ok(()) }
    }
}

pub const TAB: &str = "a tab is used to indent";

#[inline(always)]
pub fn is_space(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

#[inline(always)]
pub fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r' | END)
}

#[inline(always)]
pub fn is_blank(byte: u8) -> bool {
    is_space(byte) || is_line_end(byte)
}

/// Whether it can stand within a line.
#[inline(always)]
pub fn is_printable(byte: u8) -> bool {
    (byte >= b' ' && byte != 0x7f) || byte == b'\t'
}

/// Whether it parts or encloses the members of a flow collection.
#[inline(always)]
pub fn is_punctuation(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}
