//! The merge of a string: by its fields where each version is JSON or YAML, and else by its lines.

use json::Json;

use super::{Finding, Merged, Merger, Obstacle, Values, Versions, bundle};
use crate::{
    formats::{
        self, Format,
        lines::{self, Unmerged},
        recognise::{self, Named},
    },
    marks::is_unknown,
    members,
    path::{Path, Step},
    rules::{Rules, Scope},
    texts,
};

/// What it takes to merge one line, beside the search for differences, in wasm instructions.
const LINE_COST: u64 = 40_000;

impl Merger<'_> {
    /// `None` where the string counts as one value.
    pub(super) fn merge_text(
        &mut self,
        rules: &Rules,
        path: &Path,
        values: Values,
    ) -> Option<Merged> {
        let (base, mine) = (values.base, values.mine?);
        let is_text = |value: &Json| value.is_string() && !value.is_bytes();
        if !is_text(mine) || base.is_some_and(|base| !is_text(base) || is_unknown(base)) {
            return None;
        }
        let has_fields = base.is_some_and(|base| base.edited_content().is_some());
        let Some(theirs) = values.theirs.filter(|theirs| is_text(theirs)) else {
            return has_fields.then(|| self.merge_dropped(&rules.in_text(), path, values));
        };
        if rules.meter.has_run_out() && (has_fields || has_lines(rules, path, base, mine)) {
            return Some(self.hold_back(path, values, Obstacle::TooMuchAtOnce));
        }
        if let Some([mine, theirs, opened_base]) =
            texts::open_alike(rules, path, [mine, theirs, base.unwrap_or(theirs)])
        {
            let documents = Versions {
                base: base.and(Some(&opened_base)),
                mine: Some(&mine),
                theirs: Some(&theirs),
            };
            return self.merge_documents(rules, path, documents);
        }
        // Lines would not mend JSON that the operator has broken.
        let is_json = rules.stated_format(path).is_none_or(|format| format == Format::Json);
        if has_fields && is_json && base.is_some_and(formats::is_json) {
            return Some(self.merge_dropped(&rules.in_text(), path, values));
        }
        let base = texts::close(rules, base?);
        if texts::is_same(rules, path, Some(&base), Some(mine)) {
            return Some(Merged::theirs(values));
        }
        if !has_lines(rules, path, Some(&base), mine) {
            return None;
        }
        let strings = Versions { base: &base, mine, theirs };
        if bundle::edited(&base, mine).is_some() {
            return self.merge_bundle(rules, path, strings);
        }
        Some(match self.merge_lines(rules, path, strings) {
            Ok(merged) => merged,
            Err(obstacle) => self.hold_back(path, strings.map(Some), obstacle),
        })
    }

    fn merge_documents(&mut self, rules: &Rules, path: &Path, documents: Values) -> Option<Merged> {
        let (mine, theirs) = (documents.mine?, documents.theirs?);
        let found_before = self.findings.len();
        let contents = documents.map(|document| document.map(Json::content));
        let merged = self.merge(&rules.in_text(), path, contents);

        let content = texts::close(rules, &merged.result?);
        // JSON's layout is nobody's, and a repeat must change no byte.
        let result = if formats::is_json(theirs) && content == *mine.content() {
            Some(texts::close(rules, mine))
        } else {
            texts::write(rules, rules.format_of(path), theirs, &content, Some(mine))
        };
        if result.is_none() {
            self.findings.truncate(found_before);
            let strings = Versions { mine: Some(&texts::close(rules, mine)), ..documents };
            return Some(self.hold_back(path, strings, Obstacle::WrongResult));
        }
        let base = merged.base.map(|content| {
            // For a second applier, theirs is the stored text with the edits taken out of its content.
            if theirs.original_content().is_some_and(|original| content.is_spelled_like(original)) {
                return theirs.cursor().to_json();
            }
            let mut base = theirs.clone();
            base.set_content(content);
            base
        });
        Some(Merged { result, base })
    }

    fn merge_lines(
        &mut self,
        rules: &Rules,
        path: &Path,
        strings: Versions<&Json>,
    ) -> Result<Merged, Obstacle> {
        let decoded = strings.map(|string| string.as_str().unwrap_or_default());
        let Versions { base, mine, theirs } = &decoded;
        let texts = [&**base, &**mine, &**theirs];
        if lines::is_same(base, theirs) {
            return Ok(Merged::new(Some(strings.mine), Some(strings.theirs)));
        }
        rules.meter.count(json::count_bytes(mine, b"\n"), LINE_COST);
        let may_be_yaml = match rules.format_of(path) {
            Format::Yaml => true,
            Format::Unstated => recognise::may_be_yaml(base),
            _ => false,
        };
        let is_yaml = may_be_yaml && Format::Yaml.takes(mine);
        let stays_yaml = is_yaml && Format::Yaml.takes(theirs);
        // What a conflict would leave of a document that the operator has broken is of no use.
        let is_indivisible = is_script(rules, path) || (is_yaml && !stays_yaml);

        let merged = match lines::merge_within(rules.meter, texts, is_indivisible) {
            Ok(merged) => merged,
            Err(Unmerged::Unbalanced) => return Err(Obstacle::WrongResult),
            Err(Unmerged::PastLimits) if rules.meter.has_run_out() => {
                return Err(Obstacle::TooMuchAtOnce);
            }
            Err(Unmerged::PastLimits) => return Err(Obstacle::PastLimits),
        };
        if stays_yaml && !Format::Yaml.takes(&merged.text) {
            return Err(Obstacle::WrongResult);
        }
        if !merged.conflicts.is_empty() {
            self.note(path, Finding::Conflict(merged.conflicts));
        } else if merged.is_echo {
            self.note(path, Finding::Carried);
        }
        let [result, base] = [merged.text, merged.operators].map(|text| Some(Json::string(&text)));
        Ok(Merged { result, base })
    }
}

/// A document whose base is unknown stays whole, but for the fields that follow the operator.
pub(super) fn with_followed(rules: &Rules, path: &Path, values: Values) -> Option<Json> {
    if !values.base.is_some_and(is_unknown)
        || !rules.overlaps_follow(path)
        || rules.meter.has_run_out()
    {
        return None;
    }
    let [mine, theirs] = texts::open_alike(rules, path, [values.mine?, values.theirs?])?;
    let scope = &|path: &[Step]| match rules.overlaps_follow(path) {
        true if rules.is_followed(path) => Scope::All,
        true => Scope::Part,
        false => Scope::Nothing,
    };
    let inside = &Rules { scope, ..rules.in_text() };
    let content =
        members::take_guarded(inside, path, Some(theirs.content()), Some(mine.content()))?;
    texts::write(rules, rules.format_of(path), &mine, &content, Some(&theirs))
}

/// Whether its place says that a text is a script: its name, or the arguments that it is one of.
fn is_script(rules: &Rules, path: &[Step]) -> bool {
    match path {
        [.., list, item] if item.is_item() => {
            rules.schema.argument_lists.iter().any(|name| list == *name)
        }
        [.., name] => recognise::by_name(name.text()) == Named::Script,
        [] => false,
    }
}

/// Whether the editor has changed some lines of a text, and not put one value in another's place.
pub fn has_lines(rules: &Rules, path: &Path, base: Option<&Json>, mine: &Json) -> bool {
    let is_bundle = base.is_some_and(|base| bundle::edited(base, mine).is_some());
    let Some((base, mine)) = base.and_then(Json::as_str).zip(mine.as_str()) else { return false };
    match rules.format_of(path) {
        Format::Whole => false,
        Format::Lines => true,
        // One line of YAML that has no tree, as `{a: &x 1, b: *x}`, still has words.
        Format::Yaml if base.starts_with('{') && mine.starts_with('{') => true,
        _ if is_bundle => true,
        _ if recognise::is_encoded(&base) || recognise::is_encoded(&mine) => false,
        _ if recognise::is_made_of_lines(&mine) => true,
        // She has cut the text down to one of its lines.
        _ => {
            recognise::is_made_of_lines(&base)
                && base.lines().any(|line| line.trim() == mine.trim())
        }
    }
}
