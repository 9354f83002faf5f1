//! What an operator's write says of its own wishes. The object that it sends is not that: an apply
//! and a patch are merged into the stored object first, so the editor's values show through.

use std::cell::OnceCell;

use json::{Cursor, Json};
use merge::{
    Change, Diff, Edit, Edits, Walker,
    path::{Path, Step},
    value_at,
};

use crate::{
    context::Context,
    ownership::{Listing, Managers},
    profile::Constraint,
    record_source::{Origin, RecordSource},
    texts,
    write::{LAST_APPLIED, RECORD, annotation},
};

/// Whose value a write has at a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provenance {
    /// The writer did not start from the stored object.
    Own,
    MayEcho,
    /// The writer left the path out, and the stored value shows through.
    Silent,
    /// The writer does not speak for the operator there.
    Bystander,
}

pub struct Intent<'a> {
    context: &'a Context<'a>,
    pub managers: &'a Managers<'a>,
    is_backup: bool,
    is_version_1: bool,
    is_news: OnceCell<bool>,
}

impl<'a> Intent<'a> {
    pub fn new(context: &'a Context, managers: &'a Managers, source: &RecordSource) -> Self {
        let is_backup = matches!(source.origin, Origin::Backup(_)) && !context.is_create();
        let is_version_1 = source.record.as_ref().is_some_and(|record| record.version == 1);
        Self { context, managers, is_backup, is_version_1, is_news: OnceCell::new() }
    }

    /// Whether the write changes anything that is guarded. One that does not is no new release.
    pub fn is_news(&self) -> bool {
        let Context { write, stored, sent, freeze_rules, .. } = self.context;
        // It changes when the manifest drops a field that the editor has removed too.
        let manifest = |object| annotation(object, LAST_APPLIED).map(Cursor::text);
        // A record of version 1 cannot be sealed without changing, so this may be a second pass.
        let may_be_own_output = self.is_version_1 && annotation(&write.sent, RECORD).is_some();
        let has_changes = || match self.context.is_config_map() {
            true => texts::differing_keys(stored, sent)
                .any(|(key, a, b)| texts::differ(freeze_rules, &texts::path_of(key), [a, b])),
            false => !Diff::between(freeze_rules, stored, sent).is_empty(),
        };
        *self.is_news.get_or_init(|| {
            !may_be_own_output
                && (self.managers.applies_other_fields()
                    || write
                        .stored
                        .as_ref()
                        .is_some_and(|stored| manifest(stored) != manifest(&write.sent))
                    || has_changes())
        })
    }

    pub fn provenance(&self, path: &Path, edit: &Edit) -> Provenance {
        let Context { write, stored, sent, .. } = self.context;
        match self.managers.listing(path) {
            _ if self.is_backup => Provenance::Bystander,
            Some(_) if self.managers.passes_over_items(path, edit) => Provenance::Silent,
            Some(Listing::New) => Provenance::Own,
            Some(Listing::Again) if self.managers.lists_item_anew(path, edit) => Provenance::Own,
            Some(Listing::Again) => Provenance::MayEcho,
            Some(Listing::Unlisted) if self.dropped_part(path).is_some() => Provenance::Own,
            Some(Listing::Unlisted) => Provenance::Silent,
            None if annotation(&write.sent, RECORD).is_none() => Provenance::Own,
            // Where a field manager applies a part, only its applies say what the operator wants.
            None if self.managers.is_applied_by_another(path) => Provenance::Bystander,
            None if edit.operators.lacked_depth().is_some()
                && self.managers.has_another_applier()
                && value_at(sent, path) == value_at(stored, path) =>
            {
                Provenance::Silent
            }
            None => Provenance::MayEcho,
        }
    }

    pub fn is_own(&self, path: &Path, edit: &Edit) -> bool {
        self.provenance(path, edit) == Provenance::Own
    }

    /// `sent` without the kept values that only show through. Nobody owns them, so the API server
    /// leaves them in where an applier has stopped shipping them.
    pub fn shipped(&self, edits: &Edits, sent: &Json) -> Json {
        let mut shipped = Walker::new(sent);
        for (path, edit) in edits.iter().filter(|_| !self.is_backup) {
            if let Some(part) = self.dropped_part(path) {
                shipped.set(&self.managers.dropped_with(part), None);
            } else if let Change::Value(kept) = &edit.change
                && self.context.rules.schema.is_whole(path)
                && let Some(value) = shipped.get(path)
                && (value != *kept || self.managers.leaves_out(path) == Some(false))
                && annotation(&self.context.write.sent, RECORD).is_some()
            {
                let cleaned = self.without_leftovers(path, &value, kept, edit.operators.value());
                (cleaned != value).then(|| shipped.set(path, Some(cleaned)));
            } else if let Some(items) = edit.change.items()
                && self.context.rules.schema.key(path).is_some()
                && self.managers.lists(path, None)
                && let Some(list) = shipped.get(path)
            {
                let is_shipped = |item: &&Json| {
                    !items.added.contains(item) || self.managers.lists(path, Some(item))
                };
                let own = list.items().unwrap_or_default().iter().filter(is_shipped);
                shipped.set(path, Some(Json::list(own.cloned())));
            } else if edit.change == Change::Removed && Constraint::is_strategy(&path.parent()) {
                // Under the editor's `type`, the API server fills in zeros where its defaults belong.
                for (name, _) in shipped.get(path).iter().flat_map(Json::fields) {
                    let field = path.child(name.clone());
                    (self.managers.leaves_out(&field) == Some(true))
                        .then(|| shipped.set(&field, None));
                }
            }
            for field in self.left_in_anothers_item(path, edit).unwrap_or_default() {
                shipped.set(&field, None);
            }
        }
        shipped.finish()
    }

    /// The part around `path` that the writer used to apply, and has now left out. A second pass
    /// lists no kept field either, but it changes nothing, or else is sealed.
    fn dropped_part(&self, path: &Path) -> Option<Path> {
        let part = (self.managers.part_applied_by_writer_alone(path))
            .or_else(|| self.managers.rekeyed_item_left_out(path))?;
        (part.depth() > 0 && self.is_news()).then_some(part)
    }

    /// An apply merges the operator's new port into one to which the editor has given the same
    /// number. These are the fields that hers has left in it.
    fn left_in_anothers_item(&self, path: &Path, edit: &Edit) -> Option<Vec<Path>> {
        let Context { rules, stored, sent, .. } = self.context;
        let [list @ .., name, _] = &**path else { return None };
        let may_be_left = self.managers.is_apply()
            && (edit.operators.value().is_none() || rules.schema.is_key(path));
        let key = may_be_left.then(|| rules.schema.key(list))??;
        let number = Step::naming(&value_at(stored, &path.parent())?, key)?;
        let item = Path::of(list).child(number);
        let anothers = value_at(sent, &item)
            .filter(|it| !name.names(it) && self.managers.leaves_out(&item) == Some(false))?;
        let fields = anothers.fields().map(|(field, _)| item.child(field.clone()));
        let is_left =
            |it: &Path| !rules.schema.is_key(it) && self.managers.leaves_out(it) == Some(true);
        Some(fields.filter(is_left).collect())
    }

    /// An `env` entry or a volume, without the editor's source beside the operator's.
    fn without_leftovers(
        &self,
        path: &Path,
        sent: &Json,
        kept: &Json,
        known: Option<&Json>,
    ) -> Json {
        let mut cleaned = sent.clone();
        for (name, value, mine) in sent.paired_fields(kept) {
            let (Some(value), Some(mine), field) = (value, mine, path.child(name.clone())) else {
                continue;
            };
            let known_field = known.and_then(|known| known.get(name));
            let is_key = path.last().is_some_and(|item| item.key_fields().contains(&name.as_str()));
            let is_leftover = match self.managers.leaves_out(&field) {
                Some(is_left_out) => {
                    is_left_out && !self.context.rules.schema.is_default(&field, value, None)
                }
                // A patch cannot tell. Inside a source that is new to both, equal fields are the operator's.
                None => {
                    let is_source = value.is_object() || path.last().is_some_and(|it| it.is_item());
                    value == mine && known_field.is_none() && (known.is_some() || is_source)
                }
            };
            if is_leftover && !is_key {
                cleaned.set_field(name, None);
            } else if value.is_object()
                && !(self.managers.is_apply() && self.context.profile.is_applied_whole(&field))
                && (value != mine || self.managers.leaves_out(&field).is_some())
            {
                cleaned.set_field(
                    name,
                    Some(self.without_leftovers(&field, value, mine, known_field)),
                );
            }
        }
        cleaned
    }
}
