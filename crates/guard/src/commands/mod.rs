//! The commands: annotations that one write consumes. `keep` adopts present values as edits or marks
//! flagged ones as seen, `release` gives paths back to the operator, `import` brings saved edits, and
//! `reason` says why.

mod paths;

use json::{Cursor, Json, Substr};
use merge::{
    Author, Change, Diff, Edit, Edits, ItemEdits, OperatorValue, Rules, Schema, Scope, Walker,
    lists,
    path::{self, Path, Pattern, Step},
};

use self::paths::Target;
pub use self::paths::{MAX_PATHS, nearest};
use crate::{
    adapt, conflicts,
    context::{Context, Draft, Freeze},
    decision::{CommandFault, Notice},
    ownership::Managers,
    saved::SavedEdits,
    write::{IMPORT, KEEP, REASON, RELEASE, annotation},
};

/// Finding the nearest path is slow, and a message has room for few.
const MAX_SUGGESTIONS: usize = 3;

pub const MAX_REASON_BYTES: usize = 256;

pub struct Commands {
    keep: Vec<Pattern>,
    release: Vec<Pattern>,
    pub import: Option<SavedEdits>,
    pub reason: Option<Substr>,
}

impl Commands {
    pub fn read(context: &Context, draft: &Draft, notices: &mut Vec<Notice>) -> Self {
        let text = |command| annotation(&context.write.sent, command).and_then(Cursor::as_str);
        let [keep, release] = [KEEP, RELEASE].map(|command| {
            let patterns = text(command).map(|text| paths::parse(&context.rules, draft, &text));
            or_refuse(command, patterns, notices).unwrap_or_default()
        });
        let import =
            text(IMPORT).map(|text| SavedEdits::read(context, &text).map_err(CommandFault::Saved));
        let reason = text(REASON).map(|text| match text.trim() {
            reason if (1..=MAX_REASON_BYTES).contains(&reason.len()) => Ok(reason.into()),
            reason => Err(CommandFault::ReasonLength(reason.len())),
        });
        let import = or_refuse(IMPORT, import, notices);
        Self { keep, release, import, reason: or_refuse(REASON, reason, notices) }
    }

    pub fn is_empty(&self) -> bool {
        self.keep.is_empty() && self.release.is_empty() && self.import.is_none()
    }

    pub fn releases_everything(&self) -> bool {
        self.release.iter().any(Pattern::is_everything)
    }

    pub fn check_paths(&self, rules: &Rules, draft: &Draft, notices: &mut Vec<Notice>) {
        let mut suggestions = 0..MAX_SUGGESTIONS;
        for (command, patterns) in [(KEEP, &self.keep), (RELEASE, &self.release)] {
            for pattern in patterns {
                let (named, recorded) =
                    (pattern.clone(), draft.edits.paths().filter(|_| command == RELEASE));
                let fault = match paths::target_of(rules, draft, pattern) {
                    Target::Nothing => {
                        let nearest = suggestions
                            .next()
                            .and_then(|_| paths::nearest_path(rules, draft, pattern, recorded));
                        CommandFault::NamesNothing { named, nearest }
                    }
                    Target::PartOf(whole) if command == RELEASE => {
                        CommandFault::NamesPart { named, whole }
                    }
                    Target::Value if command == RELEASE => CommandFault::NothingToRelease(named),
                    _ => continue,
                };
                notices.push(Notice::Command(command, fault));
            }
        }
    }

    /// Takes out the edits that `release` covers and `keep` does not.
    pub fn take_released(&self, edits: &mut Edits) -> Edits {
        edits.take_where(&mut |path, _| {
            path::any_covers(&self.release, path) && !path::any_covers(&self.keep, path)
        })
    }

    /// Sorts the edits that are `released` now, and those that are `waiting` from earlier writes, into
    /// those that wait for the end of a freeze and those to undo now. The value of any other stays
    /// until the operator writes over it.
    pub fn sort_released(
        &self,
        context: &Context,
        managers: &Managers,
        [waiting, released]: [&Edits; 2],
        remaining: &Edits,
    ) -> (Edits, Edits) {
        let (is_frozen, mut all) = (context.freeze == Freeze::Lasts, waiting.clone());
        // In an earlier release, what Helm shipped when a person ran it was recorded in this way.
        let may_be_upgrade = |edit: &Edit| edit.since.is_some() && edit.operators.doubt.is_assumed;
        all.extend(released.clone().take_where(&mut |_, edit| !may_be_upgrade(edit)));
        all.iter_mut()
            .filter(|_| is_frozen)
            .for_each(|(_, edit)| edit.operators = edit.operators.assumed());
        let mut candidates = all.take_where(&mut |path, edit| {
            !remaining.any_overlaps(path)
                && !path::any_covers(&self.keep, path)
                && can_undo(context, path, edit)
        });
        let Context { rules, profile, .. } = context;
        // An added volume cannot leave while a mount names it, nor can that name one which is removed.
        let drops_volume = (candidates.iter())
            .any(|(path, edit)| profile.is_of_volumes(path) && edit.operators.value().is_none());
        let mut undone = candidates.take_where(&mut |path, edit| {
            edit.operators.certain().is_some()
                || (would_stay(rules.schema, path, edit)
                    && !may_be_applied(rules.schema, managers, path, edit))
                || (drops_volume && profile.is_of_volumes(path))
        });
        if is_frozen {
            return (undone, Edits::default());
        }
        undone.iter_mut().for_each(|(path, edit)| _ = undo_additions_only(context, path, edit));
        (Edits::default(), undone)
    }

    /// Marks each flagged edit as seen whose very path `keep` names, and returns those paths.
    pub fn review(&self, edits: &mut Edits) -> Vec<Path> {
        let mut reviewed = Vec::new();
        for (path, edit) in edits.iter_mut().filter(|(_, edit)| edit.flags.any()) {
            if self.keep.iter().any(|pattern| spells_out(pattern, path)) {
                conflicts::review(edit);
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
        let adopts = |pattern: &&Pattern| !reviewed.iter().any(|path| spells_out(pattern, path));
        let keep = Vec::from_iter(self.keep.iter().filter(adopts));
        if keep.is_empty() {
            return Vec::new();
        }
        let (rules, Draft { document, edits }) = (&context.rules, draft);
        let mut tree = Walker::new(document);
        let mut paths = adapt::not_in_effect(rules, edits, document);
        paths.retain(|path| keep.iter().any(|pattern| pattern.overlaps(path)));
        for path in &paths {
            if let Some(edit) = edits.get_mut(path) {
                (edit.change, edit.author) =
                    (adopted(rules, path, tree.get(path).as_ref()), author.clone());
            }
        }

        let scope = &|path: &[Step]| {
            // A star leaves out the labels that `fields` does not name, and an operator's stamps.
            let is_for_star = || {
                (context.freeze_rules.scope)(path) != Scope::Nothing
                    && !context.profile.is_stamp(path)
            };
            let is_named =
                keep.iter().any(|it| it.overlaps(path) && (!it.is_everything() || is_for_star()));
            let is_open = is_named && !rules.is_followed(path) && !rules.is_until_upgrade(path);
            if is_open { (rules.scope)(path) } else { Scope::Nothing }
        };
        let diff = Diff { rules: &Rules { scope, ..*rules }, edits };
        for path in diff.below(&Path::default(), Some(&Json::empty_object()), Some(document)) {
            let Some(value) = tree.get(&path).filter(|_| !rules.is_pinned(&path)) else { continue };
            let naming = keep.iter().filter(|pattern| pattern.covers(&path));
            let named_depth = naming.map(|pattern| pattern.globs().len()).min();
            // An object or a list that is empty because of kept removals must not take their place.
            let holds_edits = edits.below(&path).any(|(below, _)| *below != path);
            if !holds_edits && (named_depth.is_some() || value.fields().next().is_some()) {
                // What the command names is the editor's, though the operator may never have shipped it.
                let own = named_depth
                    .filter(|_| !context.is_config_map() || path.iter().any(Step::is_item));
                paths.push(adopt(rules, edits, path, &value, own, author));
            }
        }
        notices
            .extend(paths.is_empty().then_some(Notice::Command(KEEP, CommandFault::NothingToKeep)));
        paths
    }
}

fn or_refuse<T>(
    command: &'static str,
    read: Option<Result<T, CommandFault>>,
    notices: &mut Vec<Notice>,
) -> Option<T> {
    read?.map_err(|fault| notices.push(Notice::Command(command, fault))).ok()
}

/// Whether `pattern` is that very path, and no glob that only matches it.
fn spells_out(pattern: &Pattern, path: &Path) -> bool {
    pattern.globs().iter().map(|glob| glob.as_str()).eq(path.iter().map(|it| it.text().as_str()))
}

fn can_undo(context: &Context, path: &Path, edit: &Edit) -> bool {
    let (Context { rules, profile, .. }, operators) = (context, &edit.operators);
    // The operator's value might have no place for a pin, and a pin must hold.
    let part = path.ancestor(operators.lacked_depth().unwrap_or(path.depth()));
    operators.held.is_some()
        && !rules.overlaps_pin(&part)
        && !rules.is_out_of_reach(path, edit)
        && !profile.is_irreversible(path)
}

/// Whether no later write of the operator's would take an edit away, or say what belongs there.
fn would_stay(schema: &Schema, path: &Path, edit: &Edit) -> bool {
    match (edit.operators.value(), &edit.change) {
        (None, _) | (_, Change::Items(_)) => true,
        (Some(_), Change::Value(_)) if schema.is_whole(path) => true,
        (Some(value), _) => schema.may_be_default(path, value) || schema.is_key(path),
    }
}

/// Whether an applier may have made the editor's value its own. It gets the fields back, so its next
/// apply settles them, and undoing the edit could bring back an earlier release's value.
fn may_be_applied(schema: &Schema, managers: &Managers, path: &Path, edit: &Edit) -> bool {
    matches!((&edit.change, edit.operators.value()), (Change::Value(mine), Some(theirs)) if have_same_fields(mine, theirs))
        && edit.operators.doubt.is_carried
        && !schema.is_key(path)
        && managers.has_applier(path)
}

fn have_same_fields(a: &Json, b: &Json) -> bool {
    a.paired_fields(b).all(|(_, a, b)| a.zip(b).is_some_and(|(a, b)| have_same_fields(a, b)))
}

/// Where the operator's list is in doubt, the other edits of its items wait for its next write.
fn undo_additions_only(context: &Context, path: &Path, edit: &mut Edit) -> Option<()> {
    let (items, theirs) = (edit.change.items()?, edit.operators.value()?);
    edit.operators.certain().is_none().then_some(())?;
    let (mut others, mut document) = (Edits::default(), Walker::new(&context.sent));
    let mut waiting = ItemEdits { added: Vec::new(), ..items.clone() };
    // To the API server, an item with another key is an added one.
    let key = context.rules.schema.key(path).unwrap_or_default();
    waiting.changed.retain(|[from, to]| key.iter().all(|field| from.get(field) == to.get(field)));
    others.insert(path.clone(), Edit { change: Change::Items(waiting), ..edit.clone() });
    document.set(path, Some(theirs.clone()));
    let applied =
        merge::apply_edits(&context.rules, &others, [&context.sent, &document.finish()], &|_| true);
    edit.operators.held = Some(Walker::new(&applied.document).held(path));
    Some(())
}

/// Returns the path of the edit that holds `value` now.
fn adopt(
    rules: &Rules,
    edits: &mut Edits,
    path: Path,
    value: &Json,
    own: Option<usize>,
    author: &Author,
) -> Path {
    let mut edit = match edits.covering(&path) {
        Some((above, edit)) if *above == path => edit.clone(),
        Some((above, edit)) if !edit.change.is_any_object() => return above.clone(),
        _ => {
            Edit::new(adopted(rules, &path, Some(value)), OperatorValue::default(), author.clone())
        }
    };
    (edit.own, edit.since) = (edit.own.into_iter().chain(own).min(), None);
    if let Change::Items(earlier) = &edit.change {
        let items = lists::items_of(value).and_then(|items| earlier.adopting(rules, &path, items));
        edit.change = items.map_or_else(|| Change::Value(value.clone()), Change::Items);
    }
    // A text is merged against the operator's, which must not have edits from before the record.
    if (rules.format(&path).is_some() || merge::is_merged_as_text(rules, &path, &edit, value))
        && edit.operators.doubt.is_assumed
    {
        edit.operators = OperatorValue::default();
    }
    edits.insert(path.clone(), edit);
    path
}

fn adopted(rules: &Rules, path: &Path, value: Option<&Json>) -> Change {
    if value.is_some() && rules.schema.is_kept_by_path(path) {
        return Change::Stored;
    }
    let items = value
        .and_then(lists::items_of)
        .and_then(|it| ItemEdits::default().adopting(rules, path, it));
    items.map_or_else(|| Change::to(value), Change::Items)
}
