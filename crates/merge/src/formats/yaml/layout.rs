//! `parser's events → where each value lies + the JSON text of what it means`

use std::borrow::Cow;

use granit_parser::{
    ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, Span, StrInput, StructureStyle,
};
use json::{Set, quote};

use super::{MAX_BYTES, MAX_DEPTH, MAX_VALUES, Unread, scalar};

pub struct Layout<'a> {
    pub text: &'a str,
    /// The first is the list of documents. A collection's members follow it.
    pub nodes: Cow<'a, [Node]>,
}

/// One value, as byte offsets: `entry` key `key_end` colon `lead` space `start` value `end`.
#[derive(Clone, Default)]
pub struct Node {
    pub form: Form,
    /// The key, in a mapping.
    pub name: Option<String>,
    /// Where its key, its dash or its `---` starts.
    pub entry: usize,
    pub key_end: usize,
    /// Just past its colon, dash or `---`. A key without a value, or a document, may have none.
    pub lead: Option<usize>,
    pub start: usize,
    /// Where a comment could follow: past a block scalar's header, or else at `end`.
    pub head_end: usize,
    /// A block scalar or collection ends with its last line, before the line break.
    pub end: usize,
    /// Where it starts in the JSON text.
    pub json_start: usize,
    pub parent: usize,
    /// The index of the first node past its own members.
    pub next: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Form {
    #[default]
    Scalar,
    BlockScalar,
    Block,
    Flow,
    /// A mapping without braces in a flow sequence: `[a: b]`.
    Pair,
    /// The whole text, as the list of its documents.
    Documents,
    /// The mapping that a text of nothing but comments stands for.
    Blank,
}

impl<'a> Layout<'a> {
    /// The layout of `text`, and the JSON list of its documents that are not empty.
    pub fn of(text: &'a str) -> Result<(Self, String), Unread> {
        if text.len() > MAX_BYTES {
            return Err(Unread::PastLimits);
        }
        let mut reader = Reader {
            parser: Parser::new_from_str(text),
            layout: Self { text, nodes: vec![Node::default()].into() },
            json: String::new(),
            at: 0,
            needs_lines: false,
        };
        reader.documents()?;
        Ok((reader.layout, reader.json))
    }

    /// Where the first line starts, past a byte-order mark.
    pub fn first_line(&self) -> usize {
        if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
    }

    /// The start of the line after the one that holds `at`, or the end of the text.
    pub fn next_line(&self, at: usize) -> usize {
        let end = self.line_end(at);
        let width = if self.slice(end, end + 2) == "\r\n" { 2 } else { 1 };
        self.text.len().min(end + width)
    }

    /// The line break that the text uses.
    pub fn line_break(&self) -> &'static str {
        if self.slice(self.line_end(0), self.text.len()).starts_with("\r\n") {
            "\r\n"
        } else {
            "\n"
        }
    }

    pub fn slice(&self, start: usize, end: usize) -> &'a str {
        self.text.get(start..end).unwrap_or_default()
    }

    pub fn line_end(&self, at: usize) -> usize {
        let rest = self.slice(at, self.text.len());
        at + rest.bytes().position(is_break).unwrap_or(rest.len())
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.slice(0, at).bytes().rposition(is_break).map_or(self.first_line(), |index| index + 1)
    }

    pub fn column(&self, at: usize) -> usize {
        at.saturating_sub(self.line_start(at))
    }

    /// The parser gives no place for a dash or a colon: each is the next token after `at`.
    fn next_token(&self, mut at: usize) -> usize {
        loop {
            match self.text.as_bytes().get(at) {
                Some(b' ' | b'\t' | b'\r' | b'\n' | b',') => at += 1,
                Some(b'#') => at = self.line_end(at),
                _ => return at,
            }
        }
    }

    /// The parser's span takes in all blank lines after a block scalar, of which it owns `kept`.
    fn block_scalar_end(
        &self,
        header_end: usize,
        mut end: usize,
        indent: usize,
        kept: usize,
    ) -> usize {
        while self.line_start(end) > header_end {
            let start = self.line_start(end);
            if end - start > indent || self.slice(start, end).bytes().any(|c| c != b' ') {
                break;
            }
            end = start - if self.slice(0, start).ends_with("\r\n") { 2 } else { 1 };
        }
        (0..kept)
            .fold(self.line_end(end.max(header_end)), |end, _| self.line_end(self.next_line(end)))
    }
}

pub fn is_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    layout: Layout<'a>,
    json: String,
    /// The end of the last token.
    at: usize,
    /// Once this is set, reading goes on only to find faults.
    needs_lines: bool,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), Unread> {
        let (event, span) =
            self.parser.next_event().ok_or(Unread::NoCollection)?.map_err(unread)?;
        // A tag like `!e!name` means nothing outside the text that declares its handle.
        let has_own_handle = event.tag().is_some_and(|tag| tag.original_handle().len() > 2);
        self.needs_lines |= event.is_alias() || event.anchor_id().is_some() || has_own_handle;
        Ok((event, span))
    }

    fn documents(&mut self) -> Result<(), Unread> {
        let (mut collections, mut scalars) = (0, 0);
        self.json.push('[');
        loop {
            let (is_marked, span) = match self.next()? {
                (Event::StreamEnd { .. }, _) => break,
                (Event::DocumentStart { explicit, .. }, span) => (explicit, span),
                _ => continue,
            };
            let root = self.next()?;
            match &root.0 {
                Event::Scalar { style, tag: None, .. } if style.is_omitted() => continue,
                Event::Scalar { .. } => scalars += 1,
                _ => collections += 1,
            }
            self.at = offset(if is_marked { span.end } else { span.start });
            let mut node = Node { entry: self.layout.line_start(self.at), ..Node::default() };
            if is_marked {
                node.lead = Some(self.at);
            } else if collections + scalars == 1 {
                node.entry = self.layout.first_line();
            }
            if collections + scalars > 1 {
                self.json.push(',');
            }
            self.value(root, node, 0)?;
        }
        self.json.push(']');
        let (end, next) = (self.layout.text.len(), self.layout.nodes.len());
        if let Some(whole) = self.layout.nodes.to_mut().first_mut() {
            *whole = Node { form: Form::Documents, end, next, ..Node::default() };
        }
        match (collections, scalars) {
            (0, 1) => Err(Unread::NoCollection),
            (_, 0) if !self.needs_lines => Ok(()),
            _ => Err(Unread::NeedsLines),
        }
    }

    /// `node` holds what is known from the value's parent.
    fn value(
        &mut self,
        (event, span): (Event<'a>, Span),
        mut node: Node,
        depth: usize,
    ) -> Result<(), Unread> {
        let index = self.layout.nodes.len();
        if index > MAX_VALUES {
            return Err(Unread::PastLimits);
        }
        self.layout.nodes.to_mut().push(Node::default());
        node.json_start = self.json.len();
        match &event {
            Event::Scalar { value, style, .. } => self.scalar(value, style, &span, &mut node),
            Event::MappingStart { style, tag, .. } | Event::SequenceStart { style, tag, .. } => {
                self.needs_lines |= tag.is_some();
                node.start = self.layout.next_token(self.at);
                node.form = match span.slice(self.layout.text) {
                    _ if *style == StructureStyle::Block => Form::Block,
                    Some(token) if token.starts_with(['{', '[']) => Form::Flow,
                    _ => Form::Pair,
                };
                self.at = node.start + usize::from(node.form == Form::Flow);
                let is_mapping = matches!(event, Event::MappingStart { .. });
                self.members(index, node.form, is_mapping, depth + 1)?;
                node.head_end = self.at;
            }
            _ => {}
        }
        (node.end, node.next) = (self.at, self.layout.nodes.len());
        if let Some(place) = self.layout.nodes.to_mut().get_mut(index) {
            *place = node;
        }
        Ok(())
    }

    fn members(
        &mut self,
        parent: usize,
        form: Form,
        is_mapping: bool,
        depth: usize,
    ) -> Result<(), Unread> {
        if depth > MAX_DEPTH {
            return Err(Unread::PastLimits);
        }
        self.json.push(if is_mapping { '{' } else { '[' });
        let mut names = Set::default();
        loop {
            let mut next = self.next()?;
            if matches!(next.0, Event::MappingEnd { .. } | Event::SequenceEnd { .. }) {
                match form {
                    Form::Flow => self.at = offset(next.1.start) + 1,
                    Form::Block if !self.needs_lines => self.at = self.layout.line_end(self.at),
                    _ => {}
                }
                self.json.push(if is_mapping { '}' } else { ']' });
                return Ok(());
            }
            if self.layout.nodes.len() > parent + 1 {
                self.json.push(',');
            }
            let entry = self.layout.next_token(self.at);
            let mut node = Node { parent, entry, ..Node::default() };
            if is_mapping {
                self.key(next, &mut node, &mut names, depth)?;
                next = self.next()?;
            } else {
                node.lead = Some(entry + usize::from(form == Form::Block));
            }
            self.at = node.lead.unwrap_or(node.key_end);
            self.value(next, node, depth)?;
        }
    }

    /// `names` tells `"1"` from `1`: both may be keys of one mapping, though not of one tree.
    fn key(
        &mut self,
        (event, span): (Event<'a>, Span),
        node: &mut Node,
        names: &mut Set<(Cow<'a, str>, bool)>,
        depth: usize,
    ) -> Result<(), Unread> {
        node.key_end = offset(span.end);
        let Event::Scalar { value, style, tag, .. } = event else {
            self.needs_lines = true;
            return self.value((event, span), Node::default(), depth);
        };
        if style.is_omitted()
            || style.block_syntax().is_some()
            || (style.is_plain() && value == "<<")
        {
            self.needs_lines = true;
            return Ok(());
        }
        // Of `{a:, b: 1}`, libyaml makes an error and Go a key with a colon in it.
        let after = self.layout.slice(node.key_end, node.key_end + 2);
        self.needs_lines |= style.is_plain() && matches!(after, ":," | ":}" | ":]");
        let is_typed = tag.is_some() || (style.is_plain() && scalar::may_be_no_string(&value));
        if !names.insert((value.clone(), is_typed)) {
            return Err(invalid("a key is repeated".to_owned(), &span.start));
        }
        self.needs_lines |= names.contains(&(value.clone(), !is_typed));
        let colon = self.layout.next_token(node.key_end);
        node.lead = (self.layout.slice(colon, colon + 1) == ":").then_some(colon + 1);
        self.json.extend([&quote(&value), ":"]);
        node.name = Some(value.into_owned());
        Ok(())
    }

    fn scalar(&mut self, value: &str, style: &ScalarStyle, span: &Span, node: &mut Node) {
        let layout = &self.layout;
        let tag = span.tag_span().and_then(|tag| tag.byte_range());
        let value = if style.is_omitted() { "" } else { value };
        let (start, mut end) = match &tag {
            _ if !style.is_omitted() => (offset(span.start), offset(span.end)),
            Some(tag) => (tag.start, tag.end),
            None => (self.at, self.at),
        };
        (node.start, node.head_end) = (start, end);
        if let Some(syntax) = style.block_syntax() {
            let header = syntax.header_byte_range(span).unwrap_or_default();
            // The first line break after any content ends that content's own line.
            let content = value.trim_end_matches('\n');
            let kept = (value.len() - content.len()).saturating_sub((!content.is_empty()).into());
            end = layout.block_scalar_end(header.end, end, syntax.content_indent as usize, kept);
            (node.form, node.start, node.head_end) = (Form::BlockScalar, header.start, header.end);
        }
        self.at = end;
        self.json.push_str(&match tag {
            None if style.is_plain() => scalar::plain_to_json(value),
            None => scalar::string_to_json(value),
            Some(tag) => {
                node.start = tag.start;
                // The spelling must not depend on the indentation of its place.
                let is_bare = style.is_omitted()
                    || (style.is_plain() && !value.contains(['\n', ',', '[', ']', '{', '}']));
                let value = if is_bare { value.to_owned() } else { scalar::double_quoted(value) };
                let spelling = [layout.slice(tag.start, tag.end), " ", &value].concat();
                scalar::verbatim_to_json(spelling.trim_ascii_end())
            }
        });
    }
}

fn offset(marker: Marker) -> usize {
    marker.byte_offset().unwrap_or_default()
}

fn unread(error: ScanError) -> Unread {
    let reason = match error.kind() {
        ErrorKind::RecursionLimitExceeded => return Unread::PastLimits,
        // The parser's own words would quote it.
        ErrorKind::UnexpectedCharacter { .. } => "unexpected character".to_owned(),
        kind => kind.to_string(),
    };
    invalid(reason, error.marker())
}

fn invalid(reason: String, at: &Marker) -> Unread {
    Unread::Invalid { reason, line: at.line(), column: at.col() + 1 }
}
