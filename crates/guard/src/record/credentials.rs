//! A password that an editor removes must not live on in the record. So the base gets a mark in its
//! place, and the operator's next write tells what that stands for.

use json::{Json, Map};
use merge::{
    Base, Edits, Walker,
    marks::{self, WITHHELD},
    path::Path,
};

use crate::context::Context;

const ENDINGS: [&str; 5] = ["password", "secret", "token", "apikey", "accesskey"];

/// Takes out of each base the credentials that the editor's value lacks.
pub fn withhold(edits: &mut Edits) {
    for (path, edit) in edits.iter_mut() {
        let is_plain = |base: &Json| !may_name_credential(&base.text());
        if !is_credential_at(path)
            && edit.notes.before.is_none()
            && edit.base.value().is_none_or(is_plain)
        {
            continue;
        }
        let redactor = Redactor::new(edit.mine.value());
        if let Base::Value(base) = &mut edit.base {
            *base = redactor.redact(is_credential_at(path), base);
        }
        // A conflict then ends only when somebody has looked.
        let has_credential =
            |value: &Json| redactor.redact(is_credential_at(path), value) != *value;
        edit.notes
            .before
            .take_if(|before| before.base.iter().chain([&before.mine]).any(has_credential));
    }
}

/// Gives each base the values of `theirs` that its marks stand for. No value of a Secret's is ever
/// recorded. Returns whether there were any.
pub fn recall(context: &Context, edits: &mut Edits, theirs: &Json) -> bool {
    let (mut theirs, mut has_recalled) = (Walker::new(&context.rules, theirs), false);
    for (path, edit) in edits.iter_mut() {
        let is_secrets = context.profile.is_secret && edit.base == Base::Unknown;
        if !is_secrets && !edit.base.value().is_some_and(marks::has_mark) {
            continue;
        }
        let Some(sent) = theirs.get(path) else { continue };
        edit.base = Base::Value(match edit.base.value() {
            Some(base) => {
                Redactor::new(edit.mine.value()).fill(is_credential_at(path), base, &sent)
            }
            None => sent,
        });
        has_recalled = true;
    }
    has_recalled
}

/// `DB_PASSWORD`, `client-secret` and `apiKey` are credentials' names.
fn is_credential(name: &str) -> bool {
    let letters = || {
        name.bytes()
            .rev()
            .filter(u8::is_ascii_alphanumeric)
            .map(|letter| letter.to_ascii_lowercase())
    };
    ENDINGS.iter().any(|ending| letters().take(ending.len()).eq(ending.bytes().rev()))
}

fn is_credential_at(path: &Path) -> bool {
    match &**path {
        [.., variable, field] if variable.is_item() && field == "value" => {
            is_credential(variable.text())
        }
        [.., name] => !name.is_item() && is_credential(name.text()),
        [] => false,
    }
}

/// Whether the field `name` of `object` holds a credential, as the `value` of a variable may.
fn holds_credential(object: &Json, name: &str) -> bool {
    is_credential(name)
        || (name == "value" && object.get_str("name").is_some_and(|name| is_credential(&name)))
}

struct Redactor {
    /// The editor's value as JSON. What that has is in the object anyway.
    mine: String,
}

impl Redactor {
    fn new(mine: Option<&Json>) -> Self {
        Self { mine: mine.map(|mine| mine.text().into_owned()).unwrap_or_default() }
    }

    fn redact(&self, is_credential: bool, value: &Json) -> Json {
        let mut redacted = value.clone();
        if let Some(items) = value.items() {
            let mut follows_flag = false;
            let redact_item = |item: &Json| {
                let is_flag = item
                    .as_str()
                    .is_some_and(|word| word.starts_with('-') && self::is_credential(&word));
                self.redact(std::mem::replace(&mut follows_flag, is_flag), item)
            };
            let new: Vec<Json> = items.iter().map(redact_item).collect();
            if new != items {
                redacted.set_items(new);
            }
        } else if value.is_object() {
            for (name, field) in value.fields() {
                let new = self.redact(holds_credential(value, name), field);
                if !new.is_spelled_like(field) {
                    redacted.set_field(name, Some(new));
                }
            }
        } else if is_credential {
            let is_switch = matches!(
                &*value.text(),
                "true" | "false" | "null" | "\"\"" | "\"true\"" | "\"false\""
            );
            if !is_switch && !self.mine.contains(&*value.text()) {
                redacted = Json::string(WITHHELD);
            }
        } else if let Some(text) = value.as_str().filter(|text| may_name_credential(text)) {
            let new: String =
                text.split_inclusive('\n').map(|line| self.redact_line(line)).collect();
            if new != text {
                redacted = Json::string(&new);
            }
        }
        redacted
    }

    /// `password = x`, `"token": "x"`, `<secret>x</secret>` and `password x` lose all after the name.
    fn redact_line(&self, line: &str) -> String {
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-.".contains(letter);
        let mut end = 0;
        for word in line.split_inclusive(|letter| !is_in_name(letter)) {
            let name = word.trim_end_matches(|letter| !is_in_name(letter));
            let Some((start, rest)) = line.split_at_checked(end + name.len()) else { break };
            end += word.len();
            let after_name = rest.trim_start_matches(['"', '\'', ' ', '\t']);
            let is_set =
                after_name.starts_with(['=', ':', '>']) || line.split_whitespace().count() == 2;
            if !is_credential(name)
                || !is_set
                || !rest.contains(|letter: char| letter.is_alphanumeric())
            {
                continue;
            }
            if line.contains(WITHHELD)
                || self.mine.contains(json::quote(line.trim()).trim_matches('"'))
            {
                break;
            }
            return [start, " ", WITHHELD, if line.ends_with('\n') { "\n" } else { "" }].concat();
        }
        line.to_owned()
    }

    /// `base`, with each part of `theirs` that would be redacted to a part of it.
    fn fill(&self, is_credential: bool, base: &Json, theirs: &Json) -> Json {
        if self.redact(is_credential, theirs) == *base {
            return theirs.clone();
        }
        let mut filled = base.clone();
        if let Some((items, sent)) = base.items().zip(theirs.items()) {
            let redacted = self.redact(false, theirs);
            let originals: Map<String, &Json> = redacted
                .items()
                .unwrap_or_default()
                .iter()
                .map(Json::canonical)
                .zip(sent)
                .collect();
            filled.set_items(
                items
                    .iter()
                    .map(|item| originals.get(&item.canonical()).map_or(item, |own| own).clone())
                    .collect(),
            );
        } else if let Some((text, sent)) = base.as_str().zip(theirs.as_str()) {
            // Several blocks may each have a `token`, with a value of its own.
            let mut originals = Map::<String, Vec<&str>>::default();
            for line in sent.split_inclusive('\n').rev() {
                originals.entry(self.redact_line(line)).or_default().push(line);
            }
            let lines = text
                .split_inclusive('\n')
                .map(|line| originals.get_mut(line).and_then(Vec::pop).unwrap_or(line));
            filled = Json::string(&lines.collect::<String>());
        }
        for (name, field) in base.fields() {
            if let Some(sent) = theirs.get(name).filter(|_| marks::has_mark(field)) {
                filled.set_field(name, Some(self.fill(holds_credential(base, name), field, sent)));
            }
        }
        filled
    }
}

/// Spares most values a look at each field and line. An escape may hide a letter.
fn may_name_credential(text: &str) -> bool {
    ["word", "secret", "token", "key", "\\u"].iter().any(|part| json::contains_caseless(text, part))
}
