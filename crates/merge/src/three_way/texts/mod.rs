//! `operator's last text + stored text + operator's new text → text`, for a text that one edit holds.
//!
//! That is any text inside an object or a document, and a ConfigMap's key that no path enters. It
//! is merged by its fields where all versions have some, and otherwise by its lines.

mod fields;

use std::cell::LazyCell;

use json::Json;

use crate::{
    edits::{Edit, Flags},
    formats::{
        self, Format,
        lines::{self, Unmerged},
        parses, recognise,
    },
    path::Path,
    rules::Rules,
    three_way::Findings,
};

/// The three versions of a text, in one syntax that it may have.
type Reading = (Format, [Json; 3]);

#[derive(Clone)]
pub struct MergedText {
    pub text: Json,
    /// The operator's text, without those of the editor's changes that it only carries.
    pub operators: Json,
    pub findings: Findings,
}

/// Why a text is not merged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// The result would have unbalanced brackets, or would not mean what it should.
    WrongResult,
    PastLimits,
    /// The write has more to merge than [`crate::Work`] allows.
    TooMuchAtOnce,
}

/// Whether `mine`, which `edit` holds, is merged as a text, or will be once the operator's is known.
pub fn is_merged_as_text(rules: &Rules, path: &Path, edit: &Edit, mine: &Json) -> bool {
    match rules.format_of_text(path) {
        Format::Unstated | Format::Script if edit.is_short_text => formats::is_text(mine),
        // The text that the operator has put under a plain value is not what that was made from.
        Format::Unstated | Format::Script if edit.flags.has_moved && is_one_line(mine) => false,
        _ => are_texts(&rules.for_edit(edit), path, edit.operators.value(), mine),
    }
}

/// Whether `value` is a string that has no parts to merge.
pub fn is_one_line(value: &Json) -> bool {
    value.as_str().is_some_and(|text| !text.trim_ascii().contains('\n')) && !value.is_container()
}

/// Whether the operator's version of the value at `path` and the editor's can be merged as texts.
pub fn are_texts(rules: &Rules, path: &Path, base: Option<&Json>, mine: &Json) -> bool {
    let versions = || base.into_iter().chain([mine]);
    if !versions().all(formats::is_text) {
        return false;
    }
    let decoded = LazyCell::new(|| Vec::from_iter(versions().filter_map(Json::as_str)));
    let (texts, format) = (|| decoded.iter(), rules.format_of_text(path));
    let is_key = rules.format(path).is_some();
    let has_parts = || match format {
        // A plain value that has become a document, or the reverse, has no lines in common with it.
        _ if versions().any(|it| format.is_json(it)) && versions().any(is_one_line) => false,
        _ if texts().any(|text| recognise::is_made_of_lines(text)) => true,
        Format::Json | Format::Yaml => versions().all(|it| parses(&format.embed(it))),
        _ => versions().all(|it| format.is_json(it)),
    };
    let is_within_limits = || {
        texts().all(|text| lines::is_within_limits(text))
            && !(is_key && versions().any(|it| format.is_past_limits(it)))
    };
    match format {
        Format::Whole => false,
        Format::Lines | Format::Unopened => true,
        // YAML that was shipped empty has no fields to compare the editor's with.
        Format::Yaml if base.is_some_and(formats::is_blank_yaml) => true,
        Format::Json | Format::Yaml => has_parts() && is_within_limits(),
        Format::Unstated | Format::Script => {
            rules.text_levels > 0
                && has_parts()
                && is_within_limits()
                && !texts().any(|text| recognise::is_encoded(text))
        }
    }
}

pub fn merge(rules: &Rules, path: &Path, versions: [&Json; 3]) -> Result<MergedText, Obstacle> {
    let ([base, mine, theirs], mut merged) = (versions, merge_once(rules, path, versions)?);
    let stays = |[base, mine]: [&Json; 2], it: &MergedText| {
        it.operators.is_spelled_like(base) && it.text.is_spelled_like(mine)
    };
    if merged.operators.is_spelled_like(theirs)
        || stays([base, mine], &merged)
        || rules.format_of_text(path) == Format::Lines
    {
        return Ok(merged);
    }
    // The operator's text was inferred. If the same write would not confirm it, the operator loops.
    let again = merge_once(rules, path, [&merged.operators, &merged.text, theirs])?;
    merged.findings.flags = merged.findings.flags.or(again.findings.flags);
    stays([&merged.operators, &merged.text], &again).then_some(merged).ok_or(Obstacle::WrongResult)
}

fn merge_once(rules: &Rules, path: &Path, versions: [&Json; 3]) -> Result<MergedText, Obstacle> {
    let ([base, mine, theirs], format) = (versions, rules.format_of_text(path));
    // A text that is no key pays on a repeat too, so that the same ones are left over.
    let is_key = rules.format(path).is_some();
    let is_paid = !is_key && rules.work.pay_to_merge(format, &versions);
    let is_repeat = theirs.is_spelled_like(base);
    let stands = || {
        let findings = Findings { carries_edits: !is_repeat, ..Findings::default() };
        Ok(MergedText { text: mine.clone(), operators: base.clone(), findings })
    };
    if is_repeat || theirs.is_spelled_like(mine) {
        return stands();
    }
    let is_paid = is_paid || (is_key && rules.work.pay_to_merge(format, &versions));
    is_paid.then_some(()).ok_or(Obstacle::TooMuchAtOnce)?;
    let readings = [Format::Json, Format::Yaml].into_iter().filter(|&it| format.may_be(it));
    let readings = Vec::from_iter(readings.map(|it| (it, versions.map(|text| it.embed(text)))));
    let reading = fields::structure(format, &readings);
    // Lines would not see that the operator has only encoded the editor's document again.
    let is_echo = |(_, [_, mine, theirs]): &Reading| mine.is_container() && mine == theirs;
    if reading.is_none() && readings.iter().any(is_echo) {
        return stands();
    }
    let by_lines = LazyCell::new(|| by_lines(rules, path, versions, &readings));
    let by_fields = reading.and_then(|it @ (syntax, _)| {
        // JSON has no comments, so its lines have nothing to add to its fields.
        let by_lines = (*syntax != Format::Json).then(|| by_lines.as_ref().ok()).flatten();
        fields::merge(rules, format, it, by_lines)
    });
    let MergedText { text, operators, findings } =
        by_fields.map_or_else(|| by_lines.clone(), Ok)?;
    let carries_edits = findings.carries_edits || text.is_spelled_like(theirs);
    let [text, operators] = [text, operators].map(|it| rules.embed(path, &it.cursor().to_json()));
    Ok(MergedText { text, operators, findings: Findings { carries_edits, ..findings } })
}

fn by_lines(
    rules: &Rules,
    path: &Path,
    versions: [&Json; 3],
    readings: &[Reading],
) -> Result<MergedText, Obstacle> {
    let texts = versions.map(|text| text.as_str().unwrap_or_default());
    let is_indivisible = path.last().is_some_and(|name| recognise::names_script(name.text()))
        || texts.iter().any(|text| recognise::is_indivisible(text))
        // What a conflict would leave of a document that the operator has broken is of no use.
        || readings.iter().any(|(_, [base, _, theirs])| parses(base) && !parses(theirs));
    let texts = texts.each_ref().map(|text| &**text);
    let merged = lines::merge_within(rules.work, texts, is_indivisible).map_err(|it| match it {
        Unmerged::Unbalanced => Obstacle::WrongResult,
        Unmerged::PastLimits => Obstacle::PastLimits,
    })?;
    let [text, operators] = [&merged.text, &merged.operators].map(|it| Json::string(it));
    let is_broken = |(syntax, [_, mine, theirs]): &Reading| {
        parses(mine) && parses(theirs) && !parses(&syntax.embed(&text))
    };
    if readings.iter().any(is_broken) {
        return Err(Obstacle::WrongResult);
    }
    let flags = Flags { has_conflict: !merged.conflicts.is_empty(), ..Flags::default() };
    let findings = Findings { flags, carries_edits: merged.is_echo, lines: merged.conflicts };
    Ok(MergedText { text, operators, findings })
}
