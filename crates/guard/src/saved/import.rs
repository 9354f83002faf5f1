//! `document + saved edits → document + edits`: the same merge as an upgrade's, in which the
//! document is theirs. Only what the result shows is recorded.

use json::{Json, Map, Set};
use merge::{
    Author, Base, Before, Edits, Finding, Mine, Notes, Scope, Versions, Walker, comments,
    path::{Path, Step},
    texts,
};

use super::SavedEdits;
use crate::{
    context::{Context, Draft, Freeze},
    decision::{Decision, End, Event, Omission},
    editor, repair,
};

/// Each try leaves out what the last had no place for, which may take the place of another away.
const MAX_TRIES: usize = 4;

/// One try at importing some of the edits.
struct Attempt {
    /// The document, with the edits that stay and those that are imported.
    draft: Draft,
    imported: Vec<Path>,
    replaced: Edits,
    /// The saved edits that the result does not show.
    unshown: Vec<Path>,
}

impl SavedEdits {
    /// Records what the result shows, under the name of the `editor` who imports. With none, the
    /// document is the operator's own. Returns the paths of the edits that this makes.
    pub(crate) fn import(
        mut self,
        context: &Context,
        draft: &mut Draft,
        editor: Option<&Author>,
        decision: &mut Decision,
    ) -> Vec<Path> {
        let rules = &context.rules;
        let barred = self.edits.take_where(&mut |path, _| {
            (rules.scope)(path) != Scope::All || rules.is_followed(path) || rules.is_pinned(path)
        });
        decision
            .tell(std::mem::take(&mut self.incomplete), Event::NotImported(Omission::Incomplete));
        decision.tell(barred.paths().cloned(), Event::NotImported(Omission::NotEditable));

        // No edit that stands may give way to one that has no place.
        for _ in 0..MAX_TRIES {
            let attempt = self.attempt(context, draft, editor);
            if attempt.unshown.is_empty() {
                *draft = attempt.draft;
                decision.tell_ended(&attempt.replaced, End::Replaced);
                for (path, edit) in
                    attempt.imported.iter().filter_map(|path| Some((path, draft.edits.get(path)?)))
                {
                    let flags = [
                        (edit.notes.has_moved, Event::Moved),
                        (edit.notes.has_conflict, Event::Conflict),
                    ];
                    decision.events.extend(
                        flags
                            .into_iter()
                            .filter(|(is_set, _)| *is_set)
                            .map(|(_, event)| (path.clone(), event)),
                    );
                }
                return attempt.imported;
            }
            for path in &attempt.unshown {
                self.edits.take_below(path);
            }
            decision.tell(attempt.unshown, Event::NotImported(Omission::NoPlace));
        }
        decision.tell(self.edits.paths().cloned(), Event::NotImported(Omission::NoPlace));
        Vec::new()
    }

    /// Those of `paths` at which a new object, restored from these edits, would differ from `draft`.
    pub(crate) fn differing(
        &self,
        context: &Context,
        draft: &Draft,
        mut paths: Vec<Path>,
    ) -> Vec<Path> {
        let rules = &context.rules;
        let shipped = without(context, &draft.document, &draft.edits, &Edits::default());
        let mut restored = Draft { document: shipped, edits: Edits::default() };
        self.clone().import(context, &mut restored, None, &mut Decision::default());
        let (mut present, mut result) =
            (Walker::new(rules, &draft.document), Walker::new(rules, &restored.document));
        paths.retain(|path| {
            draft.edits.any_overlaps(path) != self.edits.any_overlaps(path)
                || present.get(path) != result.get(path)
        });
        paths
    }

    fn attempt(&self, context: &Context, draft: &Draft, editor: Option<&Author>) -> Attempt {
        let (rules, mut standing, mut saved) =
            (&context.rules, draft.edits.clone(), self.edits.clone());
        let mut replaced =
            standing.take_where(&mut |path, _| !path.is_comment() && self.edits.any_overlaps(path));
        let theirs = without(context, &draft.document, &replaced, &standing);
        let mut remarks = saved.take_where(&mut |path, _| path.is_comment());

        let laid = merge::lay(rules, &theirs, &saved);
        let mut unshown: Vec<Path> = laid.unplaced.into_iter().map(|(path, _)| path).collect();
        unshown.extend(naming_twins(context, &theirs, &saved));
        let mine = self.lists.arrange(rules, &saved, &laid.document);
        let base = merge::base_of(rules, &mine, &saved);
        let values = Versions { base: &base, mine: &mine, theirs: &theirs }.map(Some);
        let (merged, findings) = merge::merge(rules, &saved, &Path::default(), values);
        for (path, finding) in &findings {
            saved.change_overlapping(path, &mut |path, edit| match finding {
                Finding::Moved | Finding::CarriedOver => edit.notes.has_moved = true,
                Finding::Conflict(_) => {
                    edit.notes.has_conflict = true;
                    let base = edit.base.value().cloned();
                    // What a person brings must not make a later write store a value that she has not written.
                    let mine = edit.mine.value().cloned().filter(|_| editor.is_none());
                    edit.notes.before = mine.map(|mine| Box::new(Before { mine, base }));
                }
                Finding::FilledIn => {}
                Finding::Carried => edit.notes.is_carried |= editor.is_none(),
                Finding::Unplaced | Finding::Upgraded | Finding::HeldBack(_) => {
                    unshown.push(path.clone())
                }
            });
        }
        let (result, next_base) =
            (merged.result.unwrap_or_else(|| theirs.clone()), merged.base.unwrap_or(base));
        let result = texts::close(rules, &result);
        let mut edits = merge::diff(rules, &next_base, &result, &saved);
        edits.take_where(&mut |path, _| rules.is_followed(path) || rules.is_pinned(path));
        let document = comments::lay(rules, &result, None, &remarks);
        remarks
            .take_where(&mut |path, _| merge::value_at(rules, &document, &path.parent()).is_none());
        edits.extend(remarks);

        let mut shipped = Walker::new(rules, &theirs);
        for (path, edit) in edits.iter_mut() {
            let Notes {
                author,
                own,
                has_moved,
                has_conflict,
                before,
                is_carried,
                is_adopted,
                is_lasting,
                ..
            } = edit.notes.clone();
            // The document has the operator's value, unless it showed the edit already.
            let is_in_document =
                edit.base.value().is_none() || shipped.get(path).as_ref() == edit.base.value();
            let is_assumed =
                if is_in_document { context.freeze != Freeze::None } else { edit.notes.is_assumed };
            let author =
                Author { reason: author.reason.clone(), ..editor.unwrap_or(&author).clone() };
            let is_claimed = !is_in_document && editor.is_some() && !path.is_comment();
            let is_carried =
                is_carried && (!is_in_document || shipped.get(path).as_ref() == edit.mine.value());
            edit.notes = Notes {
                author,
                own,
                has_moved,
                has_conflict,
                before,
                is_assumed,
                is_carried,
                is_claimed,
                is_adopted,
                is_lasting,
                ..Notes::default()
            };
        }
        let imported: Vec<Path> = edits.paths().cloned().collect();
        replaced.take_where(&mut |path, _| edits.get(path).is_some());
        standing.extend(edits);

        let broken = editor::broken_texts(context, &Edits::default(), &theirs, &document);
        let mut draft = Draft { document, edits: standing };
        repair::after_import(context, &mut draft, &theirs);
        let faulty = broken
            .into_iter()
            .filter(|(_, event)| matches!(event, Event::Broken(_)))
            .map(|(text, _)| text);
        let is_withdrawn =
            |path: &&Path| draft.edits.get(path).is_some_and(|edit| edit.notes.is_dormant);
        let missing = context.not_in_effect(&draft.edits, &draft.document).into_iter();
        for path in faulty.chain(missing).chain(imported.iter().filter(is_withdrawn).cloned()) {
            unshown.extend(self.edits.overlapping(&path).map(|(path, _)| path.clone()));
        }
        json::sort_by(&mut unshown, Path::cmp);
        unshown.dedup();
        Attempt { draft, imported, replaced, unshown }
    }
}

/// `document` with the operator's value at each of the `undone` edits that knows it for sure.
fn without(context: &Context, document: &Json, undone: &Edits, remaining: &Edits) -> Json {
    let known = undone.clone().take_where(&mut |_, edit| {
        let is_known = match &edit.base {
            Base::Value(base) => !merge::marks::has_mark(base) && !edit.notes.is_claimed,
            base => *base != Base::Unknown && edit.mine != Mine::Removed,
        };
        is_known && !edit.notes.is_dormant && !edit.notes.is_adopted
    });
    texts::close(&context.rules, &merge::undo(&context.rules, document, &known, remaining))
}

/// The paths of which some step finds two items. Only the object that they were saved from could
/// tell which is meant.
fn naming_twins(context: &Context, document: &Json, saved: &Edits) -> Vec<Path> {
    let mut document = Walker::new(&context.rules, document);
    let mut twins = Map::<(&[Step], Vec<&str>), Set<Step>>::default();
    let mut paths = Vec::new();
    for path in saved.paths() {
        let is_ambiguous = path.iter().enumerate().any(|(depth, name)| {
            let list = path.prefix(depth);
            let find = || repeated_names(document.get(list), &name.key_fields());
            name.is_item()
                && twins.entry((list, name.key_fields())).or_insert_with(find).contains(name)
        });
        if is_ambiguous {
            paths.push(path.clone());
        }
    }
    paths
}

fn repeated_names(list: Option<Json>, key: &[&str]) -> Set<Step> {
    let items = list.as_ref().and_then(Json::items).unwrap_or_default();
    let mut seen = Set::default();
    let names = items.iter().filter_map(|item| Step::naming(item, key));
    names.filter(|name| !seen.insert(name.clone())).collect()
}
