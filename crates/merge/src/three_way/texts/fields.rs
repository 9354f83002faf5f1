//! The merge of a text by what it means, where every version is JSON or YAML.

use json::Json;

use super::{MergedText, Reading};
use crate::{
    edits::Flags,
    formats::{Format, parses, recognise},
    path::Path,
    rules::{Policy, Rules, Scope},
    three_way::{Findings, ThreeWay},
    undo::laid_out_like,
};

/// The reading in which every version has fields.
pub fn structure(format: Format, readings: &[Reading]) -> Option<&Reading> {
    let is_script = |text: &Json| text.as_str().is_some_and(|text| recognise::is_script(&text));
    // Almost any JSON with a slip in it is still YAML, in which mending it would be no change.
    let mut same_syntax =
        readings.iter().take_while(|(_, [base, mine, _])| parses(base) == parses(mine));
    same_syntax.find(|(syntax, documents @ [_, mine, _])| {
        documents.iter().all(Json::is_container) && (*syntax == format || !is_script(mine))
    })
}

/// `by_lines` is the same merge by lines. Only that keeps the layout and comments of both sides, so
/// it is taken where it means the same. `None` where fields have nothing better to offer.
pub fn merge(
    rules: &Rules,
    format: Format,
    reading: &Reading,
    by_lines: Option<&MergedText>,
) -> Option<MergedText> {
    let (syntax, [base, mine, theirs]) = reading;
    let mut by_fields = by_fields(rules, reading)?;
    let agrees = by_lines.is_some_and(|it| {
        syntax.embed(&it.text) == by_fields.text
            && syntax.embed(&it.operators) == by_fields.operators
    });
    let is_plain = |it: &Findings| !it.carries_edits && it.flags == Flags::default();
    let is_bare = |text| syntax.has_same_comments(text, &Json::string(""));
    // A program that encodes what it has decoded has no lines or comments of its own.
    let is_reencoded = by_fields.findings.carries_edits && is_bare(theirs);
    if *syntax == format || syntax.has_same_comments(base, mine) || (is_reencoded && is_bare(mine))
    {
        let is_same = agrees
            && is_plain(&by_fields.findings)
            && by_lines.is_some_and(|it| is_plain(&it.findings));
        return (!is_same).then_some(by_fields);
    }
    if agrees && !is_reencoded {
        return None;
    }
    // The editor's comments are edits, so the operator's values go into the editor's text.
    let content = laid_out_like(by_fields.text.content(), Some(mine.content()));
    by_fields.text = syntax.rewrite(mine, &content, Some(&by_fields.text))?;
    let has_new_comments =
        !is_bare(theirs) && ![base, mine].iter().any(|it| syntax.has_same_comments(it, theirs));
    by_fields.findings.flags.has_conflict |= has_new_comments;
    Some(by_fields)
}

fn by_fields(rules: &Rules, (syntax, documents): &Reading) -> Option<MergedText> {
    let [base, mine, theirs] = documents;
    let (policy, text_levels) = (&Policy::default(), rules.text_levels.saturating_sub(1));
    let schema = &rules.schema.inside_texts();
    let mut three_way =
        ThreeWay::new(Rules { policy, schema, scope: &|_| Scope::All, text_levels, ..*rules });
    let contents = documents.each_ref().map(|document| Some(document.content()));
    let [result, operators, wanted] = three_way.merge(&Path::from_iter([""]), contents);
    let write = |content: Option<Json>, donor| syntax.rewrite(theirs, &content?, Some(donor));
    // No entry could remember a change that lay dormant, so what held it stays.
    let Findings { flags, .. } = &mut three_way.findings;
    let is_dormant = std::mem::take(&mut flags.is_dormant);
    flags.has_conflict |= is_dormant;
    let text = write(if is_dormant { wanted } else { result }, mine)?;
    Some(MergedText { text, operators: write(operators, base)?, findings: three_way.findings })
}
