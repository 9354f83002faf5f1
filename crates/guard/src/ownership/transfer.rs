//! Who owns what once a write is stored.

use json::{Json, Substr};
use merge::{Change, Edit, Edits, path::Path, value_at};

use super::{
    appliers::Appliers,
    entry::Entry,
    field_set::{FieldSet, Place},
    managers::Managers,
};
use crate::{
    context::{Context, Freeze},
    record_source::RecordSource,
    write::metadata,
};

/// With no entry at all, the API server would give every field to `before-first-apply`, with which
/// any applier conflicts. This one owns an annotation that nobody writes.
const PLACEHOLDER: &str = r#"{"manager":"operator-guard","operation":"Update","fieldsType":"FieldsV1","fieldsV1":{"f:metadata":{"f:annotations":{"f:operator-guard/ownership":{}}}}}"#;

/// What the merge has made of a write.
pub struct Transfer<'a> {
    pub source: &'a RecordSource<'a>,
    pub edits: &'a Edits,
    pub document: &'a Json,
    /// Where the document differs from the stored one, and where from an operator's.
    pub changed: &'a [Path],
    pub undone: &'a [Path],
    /// Where an edit has ended, and the operator's value is back.
    pub put_back: &'a [Path],
    /// The additions that are kept no more, and are still there.
    pub left_over: &'a [Path],
}

type ItemAt<'a> = &'a dyn Fn(&Path, usize) -> Option<Json>;

impl Managers<'_> {
    /// Sets the `managedFields` of `object`. Returns the record's `appliers`, and whether any field
    /// has another owner than it had.
    pub fn transfer(&self, transfer: &Transfer, object: &mut Json) -> (Option<Json>, bool) {
        let (context, record) = (self.context, transfer.source.record.as_ref());
        // Nothing is tracked, unless an editor has just removed the last field that had an owner.
        if self.sent.is_empty() && (self.before.is_empty() || context.is_operators()) {
            let is_needed = !transfer.edits.is_empty() || context.ends_frozen();
            return (self.appliers.to_note().filter(|_| is_needed), false);
        }
        let (mut entries, mut appliers) = (self.sent.clone(), self.appliers.clone());
        // Naming the appliers would change a record that an older policy can still read.
        if !(record.is_some_and(|it| it.stays_version_1(transfer.edits))
            && have_same_fields(&self.sent, &self.before))
        {
            let documents = [transfer.document, &context.sent, &context.stored];
            let item_at = &|path: &Path, depth| {
                let present = documents.iter().find_map(|tree| value_at(tree, path.prefix(depth)));
                present.or_else(|| self.removed_item(&path.ancestor(depth)))
            };
            self.move_fields(transfer, item_at, &mut entries, &mut appliers);
        }
        // A command is not stored, and its owner would conflict with the next apply of one.
        for command in context.write.commands() {
            let path = ["metadata", "annotations", command].into_iter().collect();
            let place = Place { path, item: None, item_at: &|_, _| None };
            entries.iter_mut().for_each(|entry| drop(entry.fields.take(&place)));
        }
        (appliers.to_note(), self.write(entries, transfer, object))
    }

    fn move_fields(
        &self,
        transfer: &Transfer,
        item_at: ItemAt,
        entries: &mut Vec<Entry>,
        appliers: &mut Appliers,
    ) {
        let context = self.context;
        let is_operators_own =
            context.is_operators() && (self.is_apply() || !transfer.source.restores_edits());
        let holds_all =
            is_operators_own && (context.was_frozen() || transfer.source.record.is_none());

        let mut held = self.held(transfer, item_at);
        if holds_all {
            held.extend(self.places(transfer.undone.iter(), item_at));
            held.extend(self.rekeyed_items(transfer, item_at));
        } else {
            let undone = transfer.undone.iter().filter(|path| {
                !transfer.edits.any_overlaps(path) && !context.rules.overlaps_pin(path)
            });
            for place in self.places(undone, item_at) {
                self.put_back(&place, &held, entries);
            }
        }
        if is_operators_own && self.applying.is_none() {
            self.disown_rekeyed_items(transfer.undone, entries);
        }
        // What an editor changes goes to nobody, or an applier would have to force its way back.
        let mut edited = Vec::new();
        if !is_operators_own {
            // With another key it is another item, all of which would be hers.
            let rekeyed = transfer.changed.iter().filter(|it| context.rules.schema.is_key(it));
            let items = Vec::from_iter(rekeyed.map(Path::parent));
            edited = self.places(items.iter().chain(transfer.changed), item_at);
            edited.extend(
                self.freeze_annotation(item_at).filter(|_| context.freeze == Freeze::Dropped),
            );
            self.disown_editor(entries);
        }

        let mut before = self.before.clone();
        for entry in entries.iter_mut() {
            let taken = take_all(&mut entry.fields, held.iter().chain(&edited));
            if entry.is_applier && context.is_operators() {
                appliers.name(entry, taken);
                // As on most reconciles, it had none of them before, which spares a second search.
                before.retain(|old| !(old.is_like(entry) && old.fields == entry.fields));
            }
        }
        if let Some(applier) = self.applier().filter(|_| holds_all) {
            give(entries, applier, &self.applied_empty(transfer.undone, item_at));
        }
        for mut entry in before.into_iter().filter(|entry| entry.is_applier) {
            let taken = take_all(&mut entry.fields, held.iter().chain(&edited));
            appliers.name(&entry, taken);
        }
        if !context.ends_frozen() && transfer.source.record.is_some() {
            self.give_back(transfer, &held, item_at, entries, appliers);
        }
        for place in self.places(transfer.left_over.iter(), item_at) {
            value_at(transfer.document, &place.path)
                .inspect(|part| hand_over(&place, part, entries));
        }
    }

    /// The places whose values are the policy's doing.
    fn held<'p>(&self, transfer: &Transfer<'p>, item_at: ItemAt<'p>) -> Vec<Place<'p>> {
        let context = self.context;
        let mut held = self.places(context.guard.policy.pins.iter().map(|pin| &pin.path), item_at);
        for (path, edit) in transfer.edits.iter() {
            // The API server may know the operator's port by the key of the editor's that gave way.
            if edit.flags.is_dormant && edit.own.is_some() && edit.operators.value().is_none() {
                continue;
            }
            held.extend(self.under_operators_key(path, edit, item_at));
            for field in context.fields_of(path) {
                // The other items of a set stay with whoever has them.
                match edit.change.items().filter(|_| field == *path) {
                    Some(items) => held.extend(items.items().map(|item| Place {
                        path: field.clone(),
                        item: Some(item.clone()),
                        item_at,
                    })),
                    None if held.iter().rev().take(2).any(|last| last.path == field) => {}
                    None => held.push(Place { path: field, item: None, item_at }),
                }
            }
        }
        // An applier that sets the freeze alone keeps the annotation, to lift it by leaving it out.
        let freeze = self.freeze_annotation(item_at).filter(|_| context.ends_frozen());
        held.extend(freeze.filter(|place| {
            let owns = |entry: &&Entry| entry.fields.depth_of(place).is_some();
            let is_displaced =
                |old: &Entry| !self.sent.iter().filter(owns).any(|entry| entry.is_like(old));
            context.freeze == Freeze::Dropped
                || self.sent.iter().filter(owns).any(|entry| !entry.is_applier)
                || self.before.iter().filter(owns).any(is_displaced)
        }));
        held
    }

    /// The operator's item, where the edit at `path` has removed it or given it another key.
    fn under_operators_key<'p>(
        &self,
        path: &Path,
        edit: &Edit,
        item_at: ItemAt<'p>,
    ) -> Option<Place<'p>> {
        let (schema, theirs) = (self.context.rules.schema, edit.operators.value()?.clone());
        if edit.change == Change::Removed && schema.key(&path.parent()).is_some() {
            return Some(Place { path: path.parent(), item: Some(theirs), item_at });
        }
        let mut item = schema.is_key(path).then(|| item_at(path, path.depth() - 1))??;
        item.set_field(path.last()?.text(), Some(theirs));
        Some(Place { path: path.parent().parent(), item: Some(item), item_at })
    }

    /// Both versions of each item whose new key is undone. Whoever got back no more than the old key
    /// would drop just that with the next apply, and be refused.
    fn rekeyed_items<'p>(&self, transfer: &Transfer, item_at: ItemAt<'p>) -> Vec<Place<'p>> {
        let Context { rules, sent, .. } = self.context;
        let items = transfer.undone.iter().filter(|it| rules.schema.is_key(it)).map(Path::parent);
        let versions = |path: Path| {
            [transfer.document, sent].map(|tree| {
                Some(Place { path: path.parent(), item: Some(value_at(tree, &path)?), item_at })
            })
        };
        items.flat_map(versions).flatten().collect()
    }

    /// The objects that the writer has applied empty, and in which a freeze keeps members. Its next
    /// apply undoes nothing there, so if it lost them now, getting them back would be a change.
    fn applied_empty(&self, undone: &[Path], item_at: ItemAt) -> FieldSet {
        let Some(applier) = self.applier() else { return FieldSet::default() };
        let Context { rules, sent, .. } = self.context;
        let is_empty = |path: &Path| {
            let Some(part) = value_at(sent, path) else { return true };
            let is_filled_in = |(name, value): (&Substr, &Json)| {
                let field = path.child(name.clone());
                rules.schema.is_default(&field, value, Some(&part))
                    && self.leaves_out(&field) == Some(true)
            };
            part.is_object() && part.fields().all(is_filled_in)
        };
        let parents = Vec::from_iter(undone.iter().map(Path::parent).filter(is_empty));
        take_all(&mut applier.fields.clone(), self.places(parents.iter(), item_at).iter())
    }

    fn places<'p, 'q>(
        &self,
        paths: impl Iterator<Item = &'q Path>,
        item_at: ItemAt<'p>,
    ) -> Vec<Place<'p>> {
        let fields = paths.flat_map(|path| self.context.fields_of(path));
        fields.map(|path| Place { path, item: None, item_at }).collect()
    }

    fn freeze_annotation<'p>(&self, item_at: ItemAt<'p>) -> Option<Place<'p>> {
        let Context { guard, freeze, .. } = self.context;
        let path = || ["metadata", "annotations", &guard.managed_annotation].into_iter().collect();
        (*freeze != Freeze::None).then(|| Place { path: path(), item: None, item_at })
    }

    /// A change that the policy undoes moves no ownership. What is `held` there, under another name
    /// for the item, stays listed, so that the record can name its applier.
    fn put_back(&self, place: &Place, held: &[Place], entries: &mut Vec<Entry>) {
        for entry in entries.iter_mut() {
            let mut taken = entry.fields.take(place);
            entry.fields.add(&take_all(&mut taken, held.iter()));
        }
        for old in &self.before {
            // An object that was applied empty, and is now applied with members, is owned through those.
            let parent = old.fields.depth_of(place).filter(|&depth| depth < place.path.depth());
            let parent = parent.map(|depth| Place {
                path: place.path.ancestor(depth),
                item: None,
                ..*place
            });
            let has = |it: &Entry, parent| it.is_like(old) && it.fields.depth_of(parent).is_some();
            if !parent.as_ref().is_some_and(|parent| entries.iter().any(|it| has(it, parent))) {
                give(entries, old, &old.fields.clone().take(place));
            }
        }
    }

    /// The API server knows an item by its key, so an update that is undone there has added one.
    fn disown_rekeyed_items(&self, undone: &[Path], entries: &mut Vec<Entry>) {
        let Context { rules, sent, .. } = self.context;
        let item_at = &|path: &Path, depth| value_at(sent, path.prefix(depth));
        for path in undone.iter().filter(|path| rules.schema.is_key(path)) {
            self.put_back(&Place { path: path.parent(), item: None, item_at }, &[], entries);
        }
    }

    /// An editor who creates the object, or applies all of it, would own what the operator ships.
    fn disown_editor(&self, entries: &mut [Entry]) {
        let mut others = FieldSet::default();
        for (_, entry) in entries
            .iter()
            .enumerate()
            .filter(|(at, entry)| entry.is_applier && Some(*at) != self.applying)
        {
            others.add(&entry.fields);
        }
        for (position, entry) in entries.iter_mut().enumerate() {
            if Some(position) == self.applying {
                entry.fields = entry.fields.without(&others);
            } else if self.context.is_create() && !entry.is_applier {
                entry.fields = FieldSet::default();
            }
        }
    }

    /// Appliers get back what is no longer held, so that it leaves once they stop shipping it.
    fn give_back(
        &self,
        transfer: &Transfer,
        held: &[Place],
        item_at: ItemAt,
        entries: &mut Vec<Entry>,
        appliers: &mut Appliers,
    ) {
        let writer = self.applier().filter(|_| self.context.is_operators());
        let mut free = Vec::new();
        for applier in appliers.all_mut() {
            let (mut rest, mut still_held) = (applier.fields.clone(), FieldSet::default());
            let taken: Vec<FieldSet> = held.iter().map(|place| rest.take_widely(place)).collect();
            if !rest.is_empty() {
                taken.iter().for_each(|taken| still_held.add(taken));
                applier.fields = still_held;
            }
            // What the writer has just applied is its own again, and the others' once they apply.
            // An item that is gone already needs no owner, whose next apply would be a change.
            free.push(match writer {
                Some(writer) => rest.without(&writer.fields).within(transfer.document),
                None => rest,
            });
        }
        // What the writer no longer ships is left to the others, so that it can leave with the last.
        let is_writer = |(name, _): (&str, _)| writer.is_some_and(|writer| writer.manager == name);
        if let Some(position) = appliers.iter().position(is_writer) {
            let own = free.remove(position);
            free.insert(position, free.iter().fold(own, |own, other| own.without(other)));
        }
        for (position, (applier, fields)) in appliers.all_mut().iter_mut().zip(&free).enumerate() {
            // Two owners of a value that is neither's would conflict with each other for ever, so
            // each gets it with its own next apply.
            let mut contested = FieldSet::default();
            if writer.is_none_or(|writer| writer.manager != applier.manager) {
                let others = free.iter().enumerate().filter(|(other, _)| *other != position);
                others.for_each(|(_, other)| contested.add(&fields.shared_with(other)));
                take_all(&mut contested, self.places(transfer.put_back.iter(), item_at).iter());
            }
            applier.fields.add(&contested);
            if !fields.is_empty() {
                give(entries, &applier.new_entry(), &fields.without(&contested));
            }
        }
    }

    /// Returns whether any field has another owner than it had.
    fn write(&self, mut entries: Vec<Entry>, transfer: &Transfer, object: &mut Json) -> bool {
        let write = self.context.write;
        entries.retain(|entry| !entry.fields.is_empty());
        if entries.is_empty() {
            let mut placeholder = Json::from_valid(PLACEHOLDER);
            placeholder.set_at(&["apiVersion"], write.sent.get("apiVersion").cloned());
            entries.push(Entry::read(placeholder));
        }
        let (is_as_before, is_as_sent) =
            (have_same_fields(&entries, &self.before), || have_same_fields(&entries, &self.sent));
        let list = match write.stored.as_ref().and_then(|stored| metadata(stored, "managedFields"))
        {
            // The API server has stamped and reordered the list for a change that is now undone. Left
            // so, the write would count as a change, and wake the operator again.
            Some(before)
                if is_as_before
                    && transfer.changed.is_empty()
                    && (object.is_edited() || !is_as_sent()) =>
            {
                before.to_json()
            }
            _ if is_as_sent() => return !is_as_before,
            _ => Json::list(entries.into_iter().map(|mut entry| {
                entry.source.set_at(&["fieldsV1"], Some(entry.fields.to_json()));
                entry.source
            })),
        };
        if metadata(&write.sent, "managedFields")
            .is_none_or(|sent| !json::same_text(sent.text(), &list.text()))
        {
            object.set_at(&["metadata", "managedFields"], Some(list));
        }
        !is_as_before
    }
}

fn take_all<'a>(fields: &mut FieldSet, places: impl Iterator<Item = &'a Place<'a>>) -> FieldSet {
    let mut taken = FieldSet::default();
    places.for_each(|place| taken.add(&fields.take(place)));
    taken
}

/// No apply removes what has no owner, so that goes to the applier, if there is just one.
fn hand_over(place: &Place, part: &Json, entries: &mut [Entry]) {
    if entries.iter().any(|entry| entry.fields.depth_of(place).is_some()) {
        return;
    }
    let mut appliers = entries.iter_mut().filter(|it| it.is_applier && !it.fields.is_empty());
    if let (Some(heir), None) = (appliers.next(), appliers.next())
        && let Some(fields) = heir.fields.with_part(place, part)
    {
        heir.fields = fields;
    }
}

/// Adds `fields` to the entry of the same manager as `owner`, making one if there is none.
fn give(entries: &mut Vec<Entry>, owner: &Entry, fields: &FieldSet) {
    match entries.iter_mut().find(|entry| entry.is_like(owner)) {
        Some(entry) => entry.fields.add(fields),
        None => entries.push(Entry { fields: fields.clone(), ..owner.clone() }),
    }
}

/// Times and order do not count.
fn have_same_fields(a: &[Entry], b: &[Entry]) -> bool {
    let owners =
        |entries: &[Entry]| entries.iter().filter(|entry| !entry.fields.is_empty()).count();
    let is_in_b =
        |entry: &Entry| b.iter().any(|other| other.is_like(entry) && other.fields == entry.fields);
    owners(a) == owners(b) && a.iter().filter(|entry| !entry.fields.is_empty()).all(is_in_b)
}
