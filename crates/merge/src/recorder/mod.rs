//! `edits + (stored → edited) → edits`: recording what an editor changed.

mod parts;

use json::{Json, Set};

use self::parts::Parts;
use crate::{
    diff::Diff,
    edits::{Author, Change, Doubt, Edit, Edits, ItemEdits, OperatorValue},
    gather,
    lists::{self, arguments},
    path::{Path, Step},
    rules::Rules,
    schema::Schema,
    undo,
    walker::{Held, Walker, value_at},
};

pub struct Recorder<'a> {
    rules: &'a Rules<'a>,
    author: &'a Author,
    /// How far the stored values can be taken for the operator's. In doubt, no edit ends.
    doubt: Doubt,
    edited: Walker,
    edits: Edits,
    parts: Parts,
    ended: Vec<Path>,
}

pub struct Recorded {
    pub edits: Edits,
    /// The paths that the editor changed, apart from pinned ones.
    pub changed: Vec<Path>,
}

/// What the editor's version is compared with: the stored document, or the operator's part of it.
struct Base {
    tree: Result<Walker, Held>,
    doubt: Doubt,
    /// The depth of a part that is the editor's, whatever the operator may have there.
    added: Option<usize>,
}

impl Base {
    fn new(depth: usize, held: &Held, doubt: Doubt) -> Self {
        let tree = held.value().map(|part| Walker::at(depth, part)).ok_or_else(|| held.clone());
        Self { tree, doubt, added: None }
    }

    fn held(&mut self, path: &[Step]) -> Held {
        self.tree.as_mut().map_or_else(|absent| absent.clone(), |tree| tree.held(path))
    }
}

impl<'a> Recorder<'a> {
    pub fn new(
        rules: &'a Rules,
        edits: Edits,
        edited: &Json,
        author: &'a Author,
        doubt: Doubt,
    ) -> Self {
        let (parts, edited, ended) = (Parts::of(&edits), Walker::new(edited), Vec::new());
        Self { rules, author, doubt, edited, edits, parts, ended }
    }

    /// Records each difference between `stored` and the editor's document.
    pub fn record_changes(mut self, stored: &Json) -> Recorded {
        let (rules, mut base) =
            (self.rules, Base::new(0, &Held::Value(stored.clone()), self.doubt));
        let mut changed = self.changes(&Path::default(), Some(stored));
        // Whatever a part comes back with, it is no longer removed.
        let is_removed = |path: &Path| {
            self.edits.covering(path).is_some_and(|(_, it)| it.change == Change::Removed)
        };
        let is_reserved =
            |path: &Path| (rules.is_followed(path) && !is_removed(path)) || rules.is_pinned(path);
        let (reserved, others): (Vec<&Path>, Vec<&Path>) =
            changed.iter().partition(|path| is_reserved(path));
        let mut targets: Vec<Path> =
            others.into_iter().map(|path| self.target_of(path, stored)).collect();
        targets.dedup();
        targets.into_iter().for_each(|path| self.record(path, &mut base));
        reserved.into_iter().for_each(|path| self.hold_parent(path, &mut base));
        changed.retain(|path| !rules.is_pinned(path) && !self.is_no_edit(path, &base.held(path)));
        self.end_superseded(stored);
        Recorded { edits: self.finish(), changed }
    }

    /// Records how the editor's version of the part at `path` differs from the operator's.
    pub fn record_part(mut self, path: &Path, operators: &Json) -> Edits {
        let mut base = Base::new(path.depth(), &Held::Value(operators.clone()), self.doubt);
        self.changes(path, Some(operators))
            .into_iter()
            .for_each(|path| self.record(path, &mut base));
        self.finish()
    }

    fn changes(&mut self, path: &Path, from: Option<&Json>) -> Vec<Path> {
        let edited = self.edited.get(path);
        Diff { rules: self.rules, edits: &self.edits }.below(path, from, edited.as_ref())
    }

    /// A change below an edit updates that edit, unless it only asks for an object or a list.
    fn target_of(&mut self, change: &Path, stored: &Json) -> Path {
        // No path could hold the comments of a new key.
        let key = change.ancestor(1);
        if self.rules.format(&key).is_some()
            && value_at(stored, &key).is_none()
            && self.rules.is_one_change(&key, None, self.edited.get(&key).as_ref())
        {
            return key;
        }
        let holds_values = |edit: &Edit| match &edit.change {
            Change::Items(items) => !items.is_empty(),
            change => !change.is_any_object() || edit.operators.value().is_some(),
        };
        let covering = self.edits.covering(change).filter(|(_, edit)| holds_values(edit));
        covering.map_or(change, |(path, _)| path).clone()
    }

    fn is_no_edit(&mut self, path: &Path, old: &Held) -> bool {
        let (new, parent) = (self.edited.get(path), self.edited.get(&path.parent()));
        // A stored part has its defaults already, unless its `type` decides which those are.
        let has_type = path.last().is_some_and(|it| it != "type")
            && parent.as_ref().is_some_and(|it| it.get("type").is_some());
        let is_filled_in = has_type || old.lacked_depth().is_some_and(|it| it < path.depth());
        let schema = Schema {
            is_normalised: self.rules.schema.is_normalised && is_filled_in,
            ..*self.rules.schema
        };
        schema.is_no_edit(path, [old.value(), new.as_ref()], parent.as_ref())
    }

    fn record(&mut self, path: Path, base: &mut Base) {
        if self.rules.is_pinned(&path) || self.rules.is_followed(&path) {
            return self.hold_parent(&path, base);
        }
        let (before, new) = (base.held(&path), self.edited.get(&path));
        let has_edited_items = self.edits.below(&path).any(|(below, _)| *below != path);
        let is_list =
            |it: &&Json| it.is_list() && !self.rules.is_one_change(&path, Some(it), new.as_ref());
        if let Some(list) = before.value().filter(|_| has_edited_items).filter(is_list) {
            gather::gather_items(self.rules, &mut self.edits, &path, list);
        }
        let replaced = self.edits.take_below(&path);
        if replaced.is_empty() && self.is_no_edit(&path, &before) {
            return;
        }
        let earlier = replaced.get(&path);
        let mut operators = match earlier {
            Some(earlier) => earlier.operators.clone(),
            None if replaced.is_empty() => {
                OperatorValue::new(self.widened(&path, &before), base.doubt)
            }
            None => undo::operators_version(self.rules, &path, before.value(), &replaced),
        };
        // Once the editor has changed the value, the operator's next write shows what its own is.
        if operators.doubt != Doubt::NONE || self.doubt != Doubt::NONE {
            operators = operators.assumed();
        }
        self.ended.extend((!replaced.is_empty()).then(|| path.clone()));
        let is_one_text = self.rules.is_one_change(&path, operators.value(), new.as_ref());
        let earlier_parts = earlier.filter(|_| !is_one_text);
        if earlier_parts
            .is_some_and(|earlier| self.splits(&path, earlier, &operators, new.as_ref()))
        {
            return;
        }

        let (certain, fresh) = (operators.certain(), &ItemEdits::default());
        let items = match earlier {
            Some(Edit { change: Change::Items(items), .. }) => Some((items, &before)),
            // A list that has moved may be the editor's own, as an operator rewrote it.
            Some(earlier) => certain.filter(|_| !earlier.flags.has_moved).map(|held| (fresh, held)),
            None => Some((
                fresh,
                if replaced.is_empty() { &before } else { certain.unwrap_or(&before) },
            )),
        };
        let items = items
            .filter(|_| !is_one_text)
            .and_then(|(items, old)| self.item_edits(&path, items, old, new.as_ref(), &operators));
        // A list that the editor added is still theirs when they have emptied it.
        let is_added = new.is_some() && certain.is_some_and(|held| held.value().is_none());
        let items = items.filter(|items| !(is_added && items.is_empty()));
        let is_undone = certain.is_some_and(|held| held.value() == new.as_ref());
        if is_undone || items.as_ref().is_some_and(ItemEdits::is_empty) {
            return;
        }

        let change = match items {
            _ if new.is_some() && self.rules.schema.is_kept_by_path(&path) => Change::Stored,
            Some(items) => Change::Items(items),
            None => Change::to(new.as_ref()),
        };
        let mut edit = Edit::new(change, operators, self.author.clone());
        if edit.change == Change::Removed {
            let position = base.tree.as_mut().ok().and_then(|tree| tree.position(&path));
            edit.position = earlier.and_then(|earlier| earlier.position).or(position);
        } else {
            let lacked = edit.change.items().and(edit.operators.lacked_depth());
            edit.own = self.parts.own(&path, base.added.or(before.lacked_depth())).or(lacked);
        }
        self.edits.insert(path, edit);
    }

    /// A part that was kept whole is compared by member again, once the editor's version allows it.
    fn splits(
        &mut self,
        path: &Path,
        earlier: &Edit,
        operators: &OperatorValue,
        new: Option<&Json>,
    ) -> bool {
        let certain = operators.certain();
        let may_split = match &earlier.change {
            Change::Value(value) if value.is_container() => {
                value.is_list() && certain.is_some() && !earlier.flags.has_moved
            }
            Change::Value(_) | Change::Removed => true,
            Change::Items(_) | Change::Stored => false,
        };
        let Some((held, new)) = operators.held.as_ref().zip(new) else { return false };
        let is_like_new =
            |value: &Json| new.is_object() == value.is_object() && value.is_container();
        if !may_split || !new.is_container() || !held.value().is_none_or(is_like_new) {
            return false;
        }
        // Against a value that is not certain, each field that the editor gives is an edit.
        let from = certain.and_then(Held::value);
        let changes = self.changes(path, from);
        if changes.first() == Some(path) {
            return false;
        }
        let mut base = Base::new(path.depth(), held, operators.doubt);
        base.added = held.value().filter(|_| from.is_none()).map(|_| path.depth());
        changes.into_iter().for_each(|change| self.record(change, &mut base));
        true
    }

    fn item_edits(
        &self,
        path: &Path,
        earlier: &ItemEdits,
        old: &Held,
        new: Option<&Json>,
        operators: &OperatorValue,
    ) -> Option<ItemEdits> {
        // A list of plain values that the editor has made may be a tuple, which no item can join.
        let invites_more = |new: &&[Json]| {
            !earlier.is_empty()
                || new.first().is_some_and(Json::is_object)
                || arguments::are_arguments(new.iter())
        };
        let (old, new) = match (old.value(), new) {
            (Some(old), Some(new)) => (lists::items_of(old)?, lists::items_of(new)?),
            (Some(old), None) if self.rules.schema.vanishes_when_empty(path, old) => {
                (lists::items_of(old)?, &[][..])
            }
            (None, Some(new)) => (&[][..], lists::items_of(new).filter(invites_more)?),
            _ => return None,
        };
        self.rules.work.pay_for_items(old.len().max(new.len())).then_some(())?;
        let items = earlier.then(self.rules, path, old, new, operators)?;
        // What an order adds and removes are items, which have paths of their own.
        let is_order = matches!(path.last(), Some(Step::Order(_)));
        Some(if is_order {
            ItemEdits { moved: items.moved, ..ItemEdits::default() }
        } else {
            items
        })
    }

    /// A followed or pinned field is not the editor's, but an object that they added around it is.
    fn hold_parent(&mut self, path: &Path, base: &mut Base) {
        let (rules, Some(added)) = (self.rules, base.held(path).lacked_depth()) else { return };
        // A pin makes the objects that lead to it by itself, but no document.
        let is_made = |parent: &Path| rules.is_pinned(path) && rules.format(parent).is_none();
        let is_editors = |it: &Path| !rules.is_pinned(it) && !rules.is_followed(it) && !is_made(it);
        let parent = (added..path.depth()).map(|depth| path.ancestor(depth)).rfind(is_editors);
        if let Some(parent) =
            parent.filter(|it| self.edited.get(it).is_some_and(|it| it.is_object()))
        {
            self.hold_container(parent, added, base.doubt);
        }
    }

    /// Asks for the object or list at `path`, unless another edit already does.
    fn hold_container(&mut self, path: Path, lacked: usize, doubt: Doubt) {
        let container = self.edited.get(&path).filter(Json::is_container);
        let Some(container) = container.filter(|_| !self.edits.any_overlaps(&path)) else { return };
        let change = match self.rules.format(&path) {
            _ if container.is_list() => Change::Items(ItemEdits::default()),
            Some(format) => Change::Value(format.embed(&Json::string("{}"))),
            None => Change::Value(Json::empty_object()),
        };
        let operators = OperatorValue::new(Held::Absent { depth: lacked }, doubt);
        let own = self.parts.own(&path, None).or(Some(lacked));
        self.edits.insert(path, Edit { own, ..Edit::new(change, operators, self.author.clone()) });
    }

    /// A gap or a default inside a part that the operator lacks is not the operator's.
    fn widened(&self, path: &Path, before: &Held) -> Held {
        let is_unset =
            || before.value().is_none_or(|it| self.rules.schema.may_be_default(path, it));
        let lacked = self.parts.lacked(path).filter(|_| is_unset());
        lacked.map_or_else(|| before.clone(), |depth| Held::Absent { depth })
    }

    /// A dormant edit would return with the operator's next write, over the part that the editor has
    /// just written without it.
    fn end_superseded(&mut self, stored: &Json) {
        let (mut stored, edited, schema) =
            (Walker::new(stored), &mut self.edited, self.rules.schema);
        self.edits.take_where(&mut |path, edit| {
            let Some(depth) = edit.flags.is_dormant.then(|| stored.obstacle(path)).flatten() else {
                return false;
            };
            // A list that comes and goes with its items is no part that anybody writes.
            let is_list = edited.get(path.prefix(depth)).is_some_and(|it| it.is_list());
            let part = path.prefix(depth + usize::from(is_list && !schema.holds_texts));
            stored.get(part).is_none() && edited.get(part).is_some()
        });
    }

    /// Without its last member, no edit would hold an added object or list in place.
    fn finish(mut self) -> Edits {
        for parent in self.ended.iter().map(Path::parent).collect::<Set<_>>() {
            if let Some((_, depth)) = self.parts.own(&parent, None).zip(self.parts.lacked(&parent))
            {
                self.hold_container(parent, depth, Doubt::NONE);
            }
        }
        self.edits
    }
}
