//! `operator's last text + stored text + operator's new text → text`, for a text that one edit holds.
//!
//! That is any text inside an object or a document, and a ConfigMap's key that no path enters. It
//! is merged by its fields where all versions have some, and otherwise by its lines.

use json::Json;

use crate::{
    apply::Obstacle,
    edits::Flags,
    formats::{
        self, Format,
        lines::{self, Unmerged},
        parses, recognise,
    },
    path::Path,
    rules::{Policy, Rules, Scope},
    three_way::{Findings, ThreeWay},
};

/// The three versions of a text, in one syntax that it may have.
type Reading = (Format, [Json; 3]);

pub struct MergedText {
    pub text: Json,
    /// The operator's text, without those of the editor's changes that it only carries.
    pub operators: Json,
    pub findings: Findings,
}

/// Whether these versions of the value at `path`, the operator's and the editor's, are merged as a
/// text. Without the operator's, whether they would be.
pub fn is_merged_as_text(rules: &Rules, path: &Path, base: Option<&Json>, mine: &Json) -> bool {
    let versions = || base.into_iter().chain([mine]);
    if !versions().all(formats::is_text) {
        return false;
    }
    let (texts, format) = (|| versions().filter_map(Json::as_str), rules.format_of_text(path));
    let is_key = rules.format(path).is_some();
    let has_parts = || match format {
        _ if texts().any(|text| recognise::is_made_of_lines(&text)) => true,
        Format::Json | Format::Yaml => versions().all(|it| parses(&format.embed(it))),
        _ => versions().all(|it| format.is_json(it)),
    };
    let is_within_limits = || {
        texts().all(|text| lines::is_within_limits(&text))
            && !(is_key && versions().any(|it| format.is_past_limits(it)))
    };
    match format {
        Format::Whole => false,
        Format::Lines => true,
        // YAML that was shipped empty has no fields to compare the editor's with.
        Format::Yaml if base.is_some_and(formats::is_blank_yaml) => true,
        Format::Json | Format::Yaml => has_parts() && is_within_limits(),
        Format::Unstated | Format::Script => {
            rules.text_levels > 0
                && has_parts()
                && is_within_limits()
                && !texts().any(|text| recognise::is_encoded(&text))
        }
    }
}

pub fn merge(rules: &Rules, path: &Path, versions: [&Json; 3]) -> Result<MergedText, Obstacle> {
    let ([base, mine, theirs], format) = (versions, rules.format_of_text(path));
    // Most writes are repeats or echoes, which need no parse. `lines` has its own short way for them.
    let is_repeat = theirs.is_spelled_like(base);
    if format != Format::Lines && (is_repeat || theirs.is_spelled_like(mine)) {
        let findings = Findings { carries_edits: !is_repeat, ..Findings::default() };
        return Ok(MergedText { text: mine.clone(), operators: base.clone(), findings });
    }
    let readings = [Format::Json, Format::Yaml].into_iter().filter(|&it| format.may_be(it));
    let readings = Vec::from_iter(readings.map(|it| (it, versions.map(|text| it.embed(text)))));
    let by_lines = by_lines(path, versions, &readings);
    let MergedText { text, operators, findings } = match structure(format, &readings) {
        // A base that was worked out from the record can differ from the operator's in spelling.
        None if !by_lines.as_ref().is_ok_and(|it| it.findings.lines.is_empty())
            && base == theirs =>
        {
            MergedText {
                text: mine.clone(),
                operators: theirs.clone(),
                findings: Findings::default(),
            }
        }
        None => by_lines?,
        Some((syntax, documents)) => match by_fields(rules, *syntax, documents) {
            Some(merged) => with_layout(*syntax, merged, by_lines.ok()),
            None => {
                let mut merged = by_lines?;
                merged.findings.flags.has_conflict = true;
                merged
            }
        },
    };
    let carries_edits = findings.carries_edits || text.is_spelled_like(theirs);
    let [text, operators] = [text, operators].map(|it| rules.embed(path, &it.cursor().to_json()));
    Ok(MergedText { text, operators, findings: Findings { carries_edits, ..findings } })
}

/// The reading in which every version has fields, and the editor has changed nothing but those.
fn structure(format: Format, readings: &[Reading]) -> Option<&Reading> {
    let is_script = |text: &Json| text.as_str().is_some_and(|text| recognise::is_script(&text));
    // Almost any JSON with a slip in it is still YAML, in which mending it would be no change.
    let mut same_syntax =
        readings.iter().take_while(|(_, [base, mine, _])| parses(base) == parses(mine));
    same_syntax.find(|(syntax, documents @ [base, mine, _])| {
        documents.iter().all(Json::is_container)
            && (*syntax == format || (syntax.has_same_comments(base, mine) && !is_script(mine)))
    })
}

/// The merge of lines where it means the same, since only that keeps the editor's order and layout.
fn with_layout(syntax: Format, by_fields: MergedText, by_lines: Option<MergedText>) -> MergedText {
    let is_plain = |it: &Findings| !it.carries_edits && it.flags == Flags::default();
    let agrees = |by_lines: &MergedText| {
        is_plain(&by_fields.findings)
            && is_plain(&by_lines.findings)
            && syntax.embed(&by_lines.text) == by_fields.text
    };
    by_lines.filter(agrees).unwrap_or(by_fields)
}

/// `None` where a change has no place in the result. No entry could remember it while it lay dormant.
fn by_fields(rules: &Rules, syntax: Format, documents: &[Json; 3]) -> Option<MergedText> {
    let [base, mine, theirs] = documents;
    let (policy, text_levels) = (&Policy::default(), rules.text_levels.saturating_sub(1));
    let rules =
        Rules { policy, schema: &rules.schema.inside_texts(), scope: &|_| Scope::All, text_levels };
    let mut three_way = ThreeWay::new(rules);
    let contents = documents.each_ref().map(|document| Some(document.content()));
    let [result, operators, _] = three_way.merge(&Path::from_iter([""]), contents);
    let write = |content: Option<Json>, donor| syntax.rewrite(theirs, &content?, Some(donor));
    let findings = Some(three_way.findings).filter(|it| !it.flags.is_dormant)?;
    Some(MergedText { text: write(result, mine)?, operators: write(operators, base)?, findings })
}

fn by_lines(
    path: &Path,
    versions: [&Json; 3],
    readings: &[Reading],
) -> Result<MergedText, Obstacle> {
    let texts = versions.map(|text| text.as_str().unwrap_or_default());
    let is_indivisible = path.last().is_some_and(|name| recognise::names_script(name.text()))
        || texts.iter().any(|text| recognise::is_indivisible(text))
        // What a conflict would leave of a document that the operator has broken is of no use.
        || readings.iter().any(|(_, [base, _, theirs])| parses(base) && !parses(theirs));
    let merge = if is_indivisible { lines::merge_script } else { lines::merge };
    let [base, mine, theirs] = &texts;
    let merged = merge(base, mine, theirs).map_err(|unmerged| match unmerged {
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
