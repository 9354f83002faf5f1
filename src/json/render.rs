//! Writing a [`Json`] back: untouched parts verbatim, edited objects in the layout they had.

use std::borrow::Cow;

use super::{Json, Object, quote};

/// Longer indentation is dropped, or every field would multiply it.
const MAX_INDENT: usize = 64;

impl Json {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Object(object) if object.edited => {
                let mut text = String::with_capacity(object.source.len());
                self.write(&mut text);
                text.into()
            }
            Self::Object(object) => object.source.as_str().into(),
            Self::Leaf(text) | Self::Binary(text) => text.as_str().into(),
        }
    }

    /// The text without white space between tokens.
    pub fn compact(&self) -> Cow<'_, str> {
        let text = self.text();
        if !text.contains([' ', '\t', '\r', '\n']) {
            text
        } else if self.is_object() {
            let fields = self.fields();
            let fields = fields.map(|(name, value)| format!("{}:{}", quote(name), value.compact()));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(",")).into()
        } else if let Some(items) = self.items() {
            let items: Vec<_> = items.iter().map(Json::compact).collect();
            format!("[{}]", items.join(",")).into()
        } else {
            text
        }
    }

    /// A list of `items`, laid out like this one.
    pub fn relisted(&self, items: &[Json]) -> Json {
        let source = self.text();
        let layout = Layout::of(&source, '[', ']');
        let mut text = String::with_capacity(source.len());
        layout.write(&mut text, items.iter(), |text, item| item.write(text));
        Json::Leaf(text.into())
    }

    fn write(&self, text: &mut String) {
        let Some(Object { source, .. }) = self.edited_object() else {
            return text.push_str(&self.text());
        };
        let layout = Layout::of(source, '{', '}');
        let colon = if layout.indent.is_empty() { ":" } else { ": " };
        layout.write(text, self.fields(), |text, (name, value)| {
            text.push_str(&quote(name));
            text.push_str(colon);
            value.write(text);
        });
    }

    fn edited_object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) if object.edited => Some(object),
            _ => None,
        }
    }
}

/// `opening indent member , indent member closing`
struct Layout<'a> {
    opening: &'a str,
    indent: &'a str,
    closing: &'a str,
}

impl<'a> Layout<'a> {
    fn of(source: &'a str, open: char, close: char) -> Self {
        let split = |text: &'a str, at: usize| text.split_at_checked(at).unwrap_or((text, ""));
        let (opening, rest) = split(source, source.find(open).map_or(0, |at| at + 1));
        let members = split(rest, rest.rfind(close).unwrap_or(0)).0.trim_end();
        let closing = split(rest, members.len()).1;
        let space = split(members, members.len() - members.trim_start().len()).0;
        let line_break = space.rfind("\r\n").or_else(|| space.rfind('\n'));
        let indent = split(space, line_break.unwrap_or(0)).1;
        let indent = if indent.len() > MAX_INDENT { "" } else { indent };
        Self { opening, indent, closing }
    }

    fn write<T>(
        &self,
        text: &mut String,
        members: impl Iterator<Item = T>,
        write_member: impl Fn(&mut String, T),
    ) {
        text.push_str(self.opening);
        for (index, member) in members.enumerate() {
            if index > 0 {
                text.push(',');
            }
            text.push_str(self.indent);
            write_member(text, member);
        }
        text.push_str(self.closing);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_order_numbers_indentation_and_line_ends() {
        let source = "\u{feff}{ \r\n  \"z\" : 1.10,\r\n  \"a\": { \"n\" : 1E3 }\r\n}\r\n";
        let mut json = Json::object_from_valid(source);
        json.set_at(&["m"], Some(Json::string("x")));
        assert_eq!(
            json.text(),
            "\u{feff}{\r\n  \"z\": 1.10,\r\n  \"a\": { \"n\" : 1E3 },\r\n  \"m\": \"x\"\r\n}\r\n"
        );
    }

    #[test]
    fn a_list_keeps_its_layout() {
        let items = [Json::string("a"), Json::string("b")];
        let relist = |source| Json::from_valid(source).relisted(&items).text().to_string();
        assert_eq!(relist("[\n  1\n ]"), "[\n  \"a\",\n  \"b\"\n ]");
        assert_eq!(relist("[]"), r#"["a","b"]"#);
    }

    #[test]
    fn compact_text_keeps_the_space_inside_strings() {
        let json = Json::from_valid("{ \"a b\": [ 1.0, \"c d\" ] }");
        assert_eq!(json.compact(), r#"{"a b":[1.0,"c d"]}"#);
    }
}
