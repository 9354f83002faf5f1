//! A large value as its difference from another, line by line.

use std::borrow::Cow;

use json::{Json, quote};
use merge::formats::lines::{self, Hunk};

use super::digests::digest;

/// They stand for the start and the end of a text, so that an excerpt can be anchored there.
const START: &str = "\u{2}\n";
const END: &str = "\u{3}";

/// `{"of": the stored value's digest, "hunks": [[line, lines removed, text inserted]]}`
pub fn write(stored: &Json, base: &Json) -> Option<String> {
    if stored.is_string() != base.is_string() {
        return None;
    }
    let (stored, base) = (as_lines(stored)?, as_lines(base)?);
    let hunk = |hunk: &Hunk| format!("[{},{},{}]", hunk.line, hunk.removed, quote(&hunk.text));
    let hunks: Vec<String> = lines::hunks(&stored, &base)?.iter().map(hunk).collect();
    Some(format!(r#"{{"of":"{}","hunks":[{}]}}"#, digest(&[&stored]), hunks.join(",")))
}

/// The base, unless `stored` is no longer the value that the difference was taken from.
pub fn read(difference: &Json, stored: &Json) -> Option<Json> {
    let hunk = |hunk: &Json| {
        let [line, removed, text] = hunk.items()? else { return None };
        let (line, removed) = (line.text().parse().ok()?, removed.text().parse().ok()?);
        Some(Hunk { line, removed, text: text.as_str()?.into_owned() })
    };
    let hunks: Vec<Hunk> =
        difference.get("hunks")?.items()?.iter().map(hunk).collect::<Option<_>>()?;
    let text = as_lines(stored)
        .filter(|text| difference.get_str("of").is_some_and(|of| *of == *digest(&[text])))?;
    from_lines(&lines::patch(&text, &hunks)?, stored)
}

/// `[[before, after], …]`: replacements that make `mine` of `base`, one after the other. Each has
/// just enough lines around it to occur once, so it needs no copy of either value.
#[cfg(not(target_arch = "wasm32"))]
pub fn excerpts(base: &Json, mine: &Json) -> Option<Json> {
    if base.is_string() != mine.is_string() {
        return None;
    }
    let [mut text, mine] =
        [as_lines(base)?, as_lines(mine)?].map(|text| [START, &text, END].concat());
    let mut pairs = Vec::new();
    for hunk in lines::hunks(&text, &mine)?.into_iter().rev() {
        let all: Vec<&str> = text.split_inclusive('\n').collect();
        let (start, end) = (hunk.line - 1, hunk.line - 1 + hunk.removed);
        let next =
            [all.get(..start)?.concat(), hunk.text.clone(), all.get(end..)?.concat()].concat();
        let with_context = |lines: usize| {
            let above = all.get(start.saturating_sub(lines)..start)?.concat();
            let below = all.get(end..all.len().min(end + lines))?.concat();
            let before = [&*above, &all.get(start..end)?.concat(), &below].concat();
            let after = [&*above, &hunk.text, &below].concat();
            let tells =
                occurs_once(&text, &before) && occurs_once(&next, &after) && !text.contains(&after);
            tells.then(|| Json::list([Json::string(&before), Json::string(&after)]))
        };
        pairs.push([0, 1, 2, 4, 8, 16, 32, 64].into_iter().find_map(with_context)?);
        text = next;
    }
    Some(Json::list(pairs))
}

/// Base and mine, one of which is `present`: it has the excerpts' edits already, or is given them.
pub fn from_excerpts(excerpts: &Json, present: &Json) -> Option<(Json, Json)> {
    let pair = |pair: &Json| match pair.items()? {
        [before, after] => Some((before.as_str()?.into_owned(), after.as_str()?.into_owned())),
        _ => None,
    };
    let pairs: Vec<(String, String)> = excerpts.items()?.iter().map(pair).collect::<Option<_>>()?;
    let text = [START, &as_lines(present)?, END].concat();
    let replace = |text: String, from: &str, to: &str| {
        occurs_once(&text, from).then(|| text.replacen(from, to, 1))
    };
    let value = |text: String| from_lines(text.strip_prefix(START)?.strip_suffix(END)?, present);
    if let Some(base) = pairs
        .iter()
        .rev()
        .try_fold(text.clone(), |text, (before, after)| replace(text, after, before))
    {
        return Some((value(base)?, present.clone()));
    }
    let mine = pairs.iter().try_fold(text, |text, (before, after)| replace(text, before, after))?;
    Some((present.clone(), value(mine)?))
}

fn occurs_once(text: &str, part: &str) -> bool {
    !part.is_empty() && text.find(part).is_some_and(|first| text.rfind(part) == Some(first))
}

/// A string's own text. Any other value is JSON with sorted fields, broken after each member and
/// after each line of a string, so that a script in a list of arguments has lines too.
fn as_lines(value: &Json) -> Option<String> {
    if value.is_string() {
        return Some(value.as_str()?.into_owned());
    }
    let mut text = String::new();
    write_broken(value, &mut text);
    Some(text)
}

fn write_broken(value: &Json, text: &mut String) {
    if let Some(string) = value.as_str() {
        match string {
            // It has no escape.
            Cow::Borrowed(_) => text.push_str(value.cursor().text()),
            Cow::Owned(string) => text.push_str(&quote(&string).replace("\\n", "\\n\n")),
        }
    } else if let Some(items) = value.items() {
        text.push('[');
        for (at, item) in items.iter().enumerate() {
            text.push_str(if at == 0 { "\n" } else { ",\n" });
            write_broken(item, text);
        }
        text.push(']');
    } else if value.is_object() {
        let mut fields = Vec::from_iter(value.fields());
        json::sort_by(&mut fields, |a, b| a.0.cmp(b.0));
        text.push('{');
        for (at, (name, field)) in fields.into_iter().enumerate() {
            text.extend([if at == 0 { "" } else { "," }, &quote(name), ":"]);
            write_broken(field, text);
        }
        text.push('}');
    } else {
        text.push_str(&value.text());
    }
}

/// The inverse of [`as_lines`], for a value of the same type as `model`.
fn from_lines(text: &str, model: &Json) -> Option<Json> {
    if model.is_string() {
        Some(Json::string(text))
    } else {
        Json::parse(&text.replace('\n', "")).ok()
    }
}
