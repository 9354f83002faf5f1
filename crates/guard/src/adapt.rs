//! Fitting recorded edits to the settings and the documents of today, which may have changed since.

use json::Json;
use merge::{
    Change, Doubt, Edit, Edits, Flags, OperatorValue, Placement, Recorder, Rules, Scope, Walker,
    formats::{self, Format},
    path::Path,
    value_at,
};

use crate::{
    decision::{Decision, End},
    pins, record,
};

/// Ends what `follow` has come to cover or `fields` to leave out.
pub fn to_scope(rules: &Rules, edits: &mut Edits, decision: &mut Decision) {
    decision.tell_ended(&edits.take_where(&mut |path, _| rules.is_followed(path)), End::Followed);
    let mut is_outside = |path: &Path, edit: &Edit| match (rules.scope)(path) {
        // A record that had no room for each path may name a parent of what is guarded.
        Scope::Part => edit.change != Change::Stored,
        scope => scope == Scope::Nothing,
    };
    decision.tell_ended(&edits.take_where(&mut is_outside), End::OutsideFields);
}

/// Goes by the format that each text has today.
pub fn to_formats(rules: &Rules, edits: &mut Edits, stored: &Json) {
    split_texts(rules, edits, stored);
    gather_texts(rules, edits, stored, &|_, _, format| {
        matches!(format, Format::Script | Format::Lines | Format::Whole)
    });
}

/// Where no paths lead into the operator's new text as into the stored one, the edits in it become
/// one text. That a JSON key is broken is no reason, since it would not be mended by lines.
pub fn to_operators_texts(rules: &Rules, edits: &mut Edits, stored: &Json, sent: &Json) {
    gather_texts(rules, edits, stored, &|_, path, format| {
        let Some((mine, theirs)) = value_at(stored, path).zip(value_at(sent, path)) else {
            return false;
        };
        match format {
            Format::Yaml => formats::needs_lines(&theirs),
            _ => matches!(
                [&mine, &theirs].map(|text| format.syntax_of(text)),
                [Format::Yaml, Format::Json | Format::Lines] | [Format::Json, Format::Yaml]
            ),
        }
    });
}

/// The edits of a key become one text where its items are too large for the record, as the rows of
/// a dashboard can be. The record can hold any text, as a difference from the stored one.
pub fn to_record(rules: &Rules, edits: &mut Edits, document: &Json) {
    split_texts(rules, edits, document);
    gather_texts(rules, edits, document, &|edits, key, format| {
        let is_large = |text: Json| text.text().len() > record::MAX_VALUE_BYTES / 2;
        format != Format::Unopened
            && value_at(document, key).is_some_and(is_large)
            && edits.below(key).all(|(_, it)| it.operators.held.is_some() && !it.flags.is_dormant)
            && edits.below(key).any(|(path, edit)| record::is_oversized(path, edit))
    });
}

/// A document that is kept whole becomes the editor's changes to the operator's, once both are known.
/// So does a list of an earlier release, once `listKeys` has a key for it.
pub fn split_texts(rules: &Rules, edits: &mut Edits, document: &Json) {
    let has_key = |path: &Path| rules.policy.list_keys.iter().any(|(list, _)| list.overlaps(path));
    let is_structured = |(path, edit): &(&Path, &Edit)| {
        matches!(rules.format(path), Some(Format::Json | Format::Yaml))
            || (edit.since.is_some()
                && matches!(&edit.change, Change::Value(kept) if kept.is_list())
                && has_key(path))
    };
    for path in Vec::from_iter(edits.iter().filter(is_structured).map(|(path, _)| path.clone())) {
        split(rules, edits, &path, document);
    }
}

/// A recognised key that is kept as one text gets paths again, once they can hold all that differs.
/// That changes the layout of the next result, so no write of the operator's may do it.
pub fn split_recognised(rules: &Rules, edits: &mut Edits, document: &Json) {
    let has_only_fields = |(path, edit): &(&Path, &Edit)| {
        let (Change::Value(mine), Some(base)) = (&edit.change, edit.operators.value()) else {
            return false;
        };
        rules.format(path) == Some(Format::Unstated)
            && (edit.since, edit.flags) == (None, Flags::default())
            && !edit.change.is_any_object()
            && !rules.is_one_change(path, Some(base), Some(mine))
    };
    for path in Vec::from_iter(edits.iter().filter(has_only_fields).map(|(path, _)| path.clone())) {
        split(rules, edits, &path, document);
    }
}

fn split(rules: &Rules, edits: &mut Edits, path: &Path, document: &Json) -> Option<()> {
    let Edit { change, operators, author, since, flags, .. } = edits.get(path)?.clone();
    let kept = match change {
        Change::Value(kept) => kept,
        Change::Stored => value_at(document, path)?,
        _ => return None,
    };
    let theirs = operators.value().filter(|theirs| theirs.is_container() && kept.is_container())?;
    let mut edited = Walker::new(document);
    edited.set(path, Some(kept.clone()));
    let recorder = Recorder::new(rules, Edits::default(), &edited.finish(), &author, Doubt::NONE);
    let mut parts = recorder.record_part(path, theirs);
    if parts.get(path).is_none_or(|part| part.change != Change::Value(kept))
        && !parts.iter().any(|(path, part)| record::is_oversized(path, part))
    {
        for (_, part) in parts.iter_mut() {
            (part.operators.doubt, part.since) = (operators.doubt, since);
            // Nobody knows which of the parts a flag was about.
            (part.flags.has_moved, part.flags.has_conflict) = (flags.has_moved, flags.has_conflict);
        }
        edits.take_below(path);
        edits.extend(parts);
    }
    Some(())
}

/// The edits inside each text that `is_whole` chooses become one for all of that text.
fn gather_texts(
    rules: &Rules,
    edits: &mut Edits,
    stored: &Json,
    is_whole: &dyn Fn(&Edits, &Path, Format) -> bool,
) {
    let is_inside =
        |(path, edit): &(&Path, &Edit)| path.depth() > 1 || edit.change.items().is_some();
    let inside =
        edits.iter().filter(|it| rules.schema.holds_texts && is_inside(it)).map(|(path, _)| path);
    let mut texts: Vec<Path> = inside.map(|path| path.ancestor(1)).collect();
    texts.dedup();
    for path in texts {
        let is_chosen = rules.format(&path).is_some_and(|format| is_whole(edits, &path, format));
        if let Some(text) = is_chosen.then(|| value_at(stored, &path)).flatten() {
            let below = edits.take_below(&path);
            let operators: OperatorValue =
                merge::operators_version(rules, &path, Some(&text), &below);
            let flags =
                below.iter().fold(Flags::default(), |flags, (_, edit)| flags.or(edit.flags));
            let edit = Edit::new(Change::Value(text), operators.assumed(), below.last_author());
            edits.insert(path, Edit { flags: Flags { is_dormant: false, ..flags }, ..edit });
        }
    }
}

/// `document` as it would be with every edit in effect.
pub fn with_edits(rules: &Rules, edits: &Edits, document: &Json) -> Json {
    merge::apply_edits(rules, edits, [document; 2], &|_| false).document
}

/// The edits that `document` does not show, though nothing that the merge did explains that.
pub fn not_in_effect(rules: &Rules, edits: &Edits, document: &Json) -> Vec<Path> {
    let applied = merge::apply_edits(rules, edits, [document; 2], &|_| false);
    let [mut shown, mut wanted] =
        [document, &applied.document].map(|it| Walker::new(&pins::applied(rules, it)));
    let mut paths = Vec::new();
    for ((path, edit), placement) in edits.iter().zip(&applied.placements) {
        let has_no_place = match placement {
            Placement::Merged(merged) => merged.findings.flags.is_dormant,
            placement => matches!(placement, Placement::Dormant) && edit.change != Change::Removed,
        };
        if !edit.flags.is_dormant && (has_no_place || shown.get(path) != wanted.get(path)) {
            paths.push(path.clone());
        }
    }
    paths
}
