//! `keep`: marks a flagged edit as seen, and records any other value that it names as an edit.

use json::Json;
use merge::{
    Author, Base, Edit, Edits, Mine, Rules, Schema, Scope, Walker,
    path::{Path, Pattern, Step},
    texts,
};

use super::Commands;
use crate::{
    context::{Context, Draft},
    decision::{CommandFault, Notice},
    write::KEEP,
};

/// What it takes to keep one value, beside finding it, in wasm instructions.
const KEEP_COST: u64 = 200_000;

impl Commands {
    /// Marks each flagged edit as seen whose very path `keep` names, and returns those paths.
    pub fn review(&self, edits: &mut Edits) -> Vec<Path> {
        let mut reviewed = Vec::new();
        for (path, Edit { notes, .. }) in
            edits.iter_mut().filter(|(_, edit)| edit.notes.is_flagged())
        {
            if self.keep.contains(&Pattern::literal(path)) {
                (notes.has_moved, notes.has_conflict, notes.before) = (false, false, None);
                notes.is_seen = notes.is_dormant;
                reviewed.push(path.clone());
            }
        }
        reviewed
    }

    /// Records the present values that `keep` covers, and returns their paths.
    pub fn keep(
        &self,
        context: &Context,
        draft: &mut Draft,
        author: &Author,
        reviewed: &[Path],
        notices: &mut Vec<Notice>,
    ) -> Vec<Path> {
        let is_review =
            |pattern: &Pattern| reviewed.iter().any(|path| Pattern::literal(path) == *pattern);
        let patterns = Vec::from_iter(self.keep.iter().filter(|pattern| !is_review(pattern)));
        if patterns.is_empty() {
            return Vec::new();
        }
        let mut keeper = Keeper { context, patterns, author, kept: Vec::new() };
        keeper.keep_bypassed(draft);
        let document = draft.document.clone();
        keeper.keep_inside(&context.rules, &Path::default(), &document, &mut draft.edits);
        if keeper.kept.is_empty() {
            notices.push(Notice::Command(KEEP, CommandFault::NothingToKeep));
        }
        keeper.kept
    }
}

struct Keeper<'a> {
    context: &'a Context<'a>,
    patterns: Vec<&'a Pattern>,
    author: &'a Author,
    kept: Vec<Path>,
}

impl Keeper<'_> {
    /// An edit that a write has bypassed gets the present value.
    fn keep_bypassed(&mut self, Draft { document, edits }: &mut Draft) {
        let mut tree = Walker::new(&self.context.rules, document);
        for path in self.context.not_in_effect(edits, document) {
            if let Some(edit) = edits
                .get_mut(&path)
                .filter(|_| self.patterns.iter().any(|pattern| pattern.overlaps(&path)))
            {
                (edit.mine, edit.notes.author) =
                    (Mine::of(tree.get(&path).as_ref()), self.author.clone());
                self.kept.push(path);
            }
        }
    }

    /// The values in `part` are the edits that an editor would make by adding all of it.
    fn keep_inside(&mut self, rules: &Rules, path: &Path, part: &Json, edits: &mut Edits) {
        let scope = &|path: &[Step]| {
            if self.reaches(rules, path) { (rules.scope)(path) } else { Scope::Nothing }
        };
        let empty = Json::from_valid(if part.is_list() { "[]" } else { "{}" });
        let added = |schema| {
            merge::diff_at(&Rules { scope, schema, ..*rules }, path, Some(&empty), part, edits)
        };
        let mut values = added(rules.schema);
        // One replica is the server's default, and is kept only where the command names it.
        let literal = Schema { is_normalised: false, ..*rules.schema };
        if rules.schema.is_normalised
            && !self.patterns.iter().all(|pattern| pattern.is_everything())
        {
            let is_named = |place: &Path| self.patterns.contains(&&Pattern::literal(place));
            values.extend(added(&literal).take_where(&mut |place, _| is_named(place)));
        }
        let mut tree = Walker::new(rules, part);
        for (place, found) in values.iter() {
            let Some(value) =
                found.mine.value().cloned().or_else(|| tree.get(place.suffix(path.depth())))
            else {
                continue;
            };
            let is_one_edit = edits.covering(place).is_some();
            let may_enter = !is_one_edit && place != path && !rules.meter.has_run_out();
            rules.meter.count(1, KEEP_COST);
            match Some(&value)
                .filter(|_| may_enter)
                .and_then(|text| texts::open(rules, place, text))
            {
                Some(text) => self.keep_inside(&rules.in_text(), place, text.content(), edits),
                None => self.keep_value(rules, place, found, edits),
            }
        }
    }

    fn reaches(&self, rules: &Rules, path: &[Step]) -> bool {
        let Context { freeze_rules, profile, .. } = self.context;
        // A star leaves out the metadata that `fields` does not name, and an operator's stamps.
        let is_for_star = || {
            (freeze_rules.scope)(path) != Scope::Nothing
                && (rules.schema.is_text || !profile.is_stamp(path))
        };
        let is_named = |pattern: &&Pattern| {
            pattern.overlaps(path) && (!pattern.is_everything() || is_for_star())
        };
        let is_spelled_out = || {
            self.patterns
                .iter()
                .any(|pattern| pattern.globs().starts_with(Pattern::literal(path).globs()))
        };
        self.patterns.iter().any(is_named)
            && !rules.is_followed(path)
            && !rules.is_pinned(path)
            && (!rules.is_hotfix(path) || is_spelled_out())
    }

    fn keep_value(&mut self, rules: &Rules, path: &Path, found: &Edit, edits: &mut Edits) {
        let naming = self.patterns.iter().filter(|pattern| pattern.covers(path));
        let named_depth = naming.map(|pattern| pattern.globs().len()).min();
        let value = found.mine.value();
        // An object or a list that is empty because of kept removals must not take their place.
        let holds_edits = edits.below(path).any(|(below, _)| below != path && !below.is_comment());
        let has_fields = value.is_some_and(|value| value.fields().next().is_some());
        if holds_edits || (named_depth.is_none() && !has_fields) {
            return;
        }
        let mut edit = match edits.covering(path) {
            Some((above, _)) if above != path => return self.kept.push(above.clone()),
            Some((_, edit)) => edit.clone(),
            None => {
                let mut edit = Edit::new(found.mine.clone(), Base::Unknown);
                edit.notes.author = self.author.clone();
                edit
            }
        };
        if let Some(list) = value.filter(|value| value.is_list()) {
            adopt_items(&mut edit, list);
        } else if edit.notes.is_assumed
            && value.is_some_and(|value| merge::has_parts(rules, path, Some(value), value))
        {
            // A text is merged against the operator's, which must not have edits from before the record.
            edit.base = Base::Unknown;
        }
        // What the command names is the editor's, though the operator may never have shipped it.
        let is_item = path.iter().any(Step::is_item);
        let own = named_depth.filter(|&depth| {
            (is_item || !rules.schema.is_text)
                && depth > 1
                && (depth < path.depth() || path.last().is_some_and(Step::is_item))
        });
        edit.notes.own = edit.notes.own.into_iter().chain(own).min();
        edit.notes.is_lasting |= rules.is_hotfix(path);
        (edit.notes.may_be_upgrade, edit.notes.is_released, edit.notes.is_rollback) =
            (false, false, false);
        edits.insert(path.clone(), edit);
        self.kept.push(path.clone());
    }
}

/// All present items count as added, so that they stay and the operator's additions still arrive.
fn adopt_items(edit: &mut Edit, list: &Json) {
    let present: json::Set<String> =
        list.items().unwrap_or_default().iter().map(Json::canonical).collect();
    let known = edit.base.value().and_then(Json::items).unwrap_or_default().iter();
    edit.base =
        Base::Value(Json::list(known.filter(|item| !present.contains(&item.canonical())).cloned()));
    edit.notes.is_adopted = true;
}
