//! `Json → text`: what nobody changed is copied, and what is new is laid out like its neighbours.

use std::{borrow::Cow, rc::Rc};

use crate::{Cursor, Json, quote, tree::Kind};

/// Longer indentation is not repeated for new members, or each would multiply it.
const MAX_INDENT: usize = 64;

impl Json {
    pub fn text(&self) -> Cow<'_, str> {
        if !self.is_edited() {
            return self.cursor().text().into();
        }
        let mut text = String::with_capacity(self.cursor().text().len() + 256);
        self.write(&mut text);
        text.into()
    }

    /// Appends [`Json::text`].
    pub fn write(&self, text: &mut String) {
        if let Some(content) = self.edited_content() {
            return text.push_str(&quote(&content.text()));
        }
        if !self.is_edited {
            return text.push_str(self.cursor().text());
        }
        let mut container = Container::open(self.cursor(), text);
        let mut own = self.cursor().members();
        for field in self.opened_fields().into_iter().flat_map(|fields| &fields.all) {
            let own = if field.is_added { None } else { own.next() };
            if let Some(value) = &field.value {
                container.member(Some(&field.name), own, value);
            }
        }
        let Some(items) = self.items() else { return container.close() };
        let Cursor { document, span } = self.cursor();
        for item in items {
            let place = item.cursor();
            let is_own = Rc::ptr_eq(place.document, document)
                && (document.members(span))
                    .binary_search_by_key(&place.span.value.start, |own| own.value.start)
                    .is_ok();
            container.member(None, is_own.then_some(place), item);
        }
        container.close();
    }

    /// The text without white space between tokens.
    pub fn compact(&self) -> Cow<'_, str> {
        if !matches!(self.kind, Kind::Object | Kind::List) {
            return self.text();
        }
        let (mut is_in_string, mut is_escaped) = (false, false);
        let mut text = self.text().into_owned();
        text.retain(|character| {
            is_in_string ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            is_in_string || !character.is_ascii_whitespace()
        });
        text.into()
    }
}

/// `[ space name : value space , … closing`
struct Container<'a> {
    source: Cursor<'a>,
    first: Option<Cursor<'a>>,
    last: Option<Cursor<'a>>,
    text: &'a mut String,
    is_empty: bool,
    /// The white space between the last member that was written and its comma.
    before_comma: &'a str,
}

impl<'a> Container<'a> {
    fn open(source: Cursor<'a>, text: &'a mut String) -> Self {
        text.push(source.first_byte().into());
        let (first, last) = (source.members().next(), source.members().next_back());
        Self { source, first, last, text, is_empty: true, before_comma: "" }
    }

    /// `own` is the member's place in this container's text, if it has one.
    fn member(&mut self, name: Option<&str>, own: Option<Cursor<'a>>, value: &Json) {
        let start = |place: Option<Cursor>| place.map(|place| place.span.value.start);
        let is_at = |place| start(place) == start(own);
        if self.is_empty {
            self.text.push_str(self.first.map_or("", space_before));
        } else {
            self.text.push_str(self.before_comma);
            self.text.push(',');
            let own = own.filter(|_| !is_at(self.first));
            self.text.push_str(own.map_or_else(|| self.last.map_or("", indent_of), space_before));
        }
        match (name, own) {
            (None, _) => {}
            (_, Some(own)) => {
                self.text.push_str(own.slice(own.span.name.start, own.span.value.start));
            }
            (Some(name), None) => {
                let colon =
                    |last: Cursor<'a>| last.slice(last.span.name.end, last.span.value.start);
                let colon = self.last.map(colon).filter(|colon| colon.len() <= MAX_INDENT);
                self.text.extend([&quote(name), colon.unwrap_or(":")]);
            }
        }
        value.write(self.text);
        self.is_empty = false;
        self.before_comma = own.filter(|_| !is_at(self.last)).map_or("", space_after);
    }

    fn close(self) {
        let whole = self.source.span.value;
        let members_end = match self.last {
            Some(_) if self.is_empty => whole.end - 1,
            Some(last) => last.span.value.end,
            None => whole.start + 1,
        };
        self.text.push_str(self.source.slice(members_end, whole.end));
    }
}

fn space_before(member: Cursor<'_>) -> &str {
    let before = member.slice(0, member.span.start());
    before.get(before.trim_ascii_end().len()..).unwrap_or_default()
}

fn space_after(member: Cursor<'_>) -> &str {
    let after = member.slice(member.span.value.end, member.document.text.len());
    after.get(..after.len() - after.trim_ascii_start().len()).unwrap_or_default()
}

/// The space before a member, without its blank lines.
fn indent_of(member: Cursor<'_>) -> &str {
    let space = space_before(member);
    let line_break = space.rfind("\r\n").or_else(|| space.rfind('\n'));
    let indent = space.get(line_break.unwrap_or(0)..).unwrap_or_default();
    if indent.len() > MAX_INDENT { "" } else { indent }
}
