//! `base + mine → edits`: member by member where members have names, leaf by leaf in what the
//! editor added, and else as one value.

use std::cell::LazyCell;

use json::{Json, Set};

use crate::{
    edits::{Base, Edit, Edits, Mine},
    formats::{Format, json_text},
    marks,
    members::{self, Members, Pair},
    path::{MAX_STEPS, Path, Step, key_of},
    rules::{Rules, Scope},
    texts,
};

/// A part whose edits have more bytes of paths is one edit, since no record would hold them all.
const MAX_PATH_BYTES: usize = 256 * 1024;

/// What an edit takes in a record beside its path, at the least.
const EDIT_BYTES: usize = 16;

/// What it takes to find one edit and to record it, in wasm instructions.
const EDIT_COST: u64 = 100_000;

/// So many members are still compared after the meter has run out. Otherwise the edits of ten large
/// texts would become one of the whole `spec`.
const GRACE: usize = 1000;

/// So many items are still paired then, in lists that have edits. Each of those would otherwise
/// become an edit of its whole list, which takes more room in the record and more work in each write.
const SPARE_ITEMS: usize = 10_000;

/// The guarded differences of two documents. Each takes over the notes of the `earlier` edits that
/// it stands for, and an item keeps the name that they have for it.
pub fn diff(rules: &Rules, base: &Json, mine: &Json, earlier: &Edits) -> Edits {
    diff_at(rules, &Path::default(), Some(base), mine, earlier)
}

/// [`diff()`] for the part at `path`.
pub fn diff_at(
    rules: &Rules,
    path: &Path,
    base: Option<&Json>,
    mine: &Json,
    earlier: &Edits,
) -> Edits {
    let mut differ = Differ {
        earlier,
        found: Vec::new(),
        found_bytes: 0,
        grace: GRACE,
        spare_items: SPARE_ITEMS,
    };
    let root = Place { path: path.clone(), lacked: None, position: None };
    differ.compare(rules, &root, base, Some(mine));

    // An edit whose item has got another name takes the notes of one whose path is gone.
    let paths = Set::from_iter(differ.found.iter().map(|(path, _)| path.clone()));
    let gone = LazyCell::new(|| earlier.clone().take_where(&mut |path, _| !paths.contains(path)));
    let mut edits = Edits::default();
    for (path, mut edit) in differ.found {
        let is_renamed =
            !earlier.any_overlaps(&path) && !earlier.is_empty() && gone.is_beside(&path);
        edit.notes = if is_renamed { gone.notes_for(&path) } else { earlier.notes_for(&path) };
        // A field is put into its object in any case. Only a parent, an item or a list needs an owner.
        let is_part = path.last().is_some_and(|step| step.is_item())
            || edit.mine.value().is_some_and(Json::is_list);
        let own = edit.notes.own.into_iter().chain(edit.base.lacked_depth()).min();
        edit.notes.own = own.filter(|&own| own < path.depth() || is_part);
        edits.insert(path, edit);
    }
    edits
}

/// Whether two documents say the same in all that is guarded, however their texts are laid out.
pub fn is_same(rules: &Rules, a: &Json, b: &Json) -> bool {
    is_same_at(rules, &Path::default(), Some(a), Some(b))
}

fn is_same_at(rules: &Rules, path: &Path, a: Option<&Json>, b: Option<&Json>) -> bool {
    let scope = (rules.scope)(path);
    if scope == Scope::Nothing || a.zip(b).is_some_and(|(a, b)| a.is_spelled_like(b)) {
        return true;
    }
    if let Some((a, b)) = a.zip(b).filter(|(a, b)| a.is_string() && b.is_string()) {
        if a == b {
            return true;
        }
        // YAML without an edit has not been read, and is too dear to read only for this.
        let is_at_hand = |text: &Json| {
            text.original_content().is_some()
                || json_text::may_be_json(text)
                || rules.shelf.has(text)
        };
        let may_open = rules.text_levels > 0 && (is_at_hand(a) || is_at_hand(b));
        if !may_open && rules.format_of(path) == Format::Yaml {
            return false;
        }
        let documents = if may_open { texts::open_alike(rules, path, [a, b]) } else { None };
        return match documents {
            Some([a, b]) => {
                is_same_at(&rules.in_text(), path, Some(a.content()), Some(b.content()))
            }
            None => texts::is_same(rules, path, Some(a), Some(b)),
        };
    }
    let is_object = |value: Option<&Json>| value.map_or(scope == Scope::Part, Json::is_object);
    if is_object(a) && is_object(b) && path.depth() < MAX_STEPS {
        let members = members::pair(rules, &Edits::default(), path, a, b).unwrap_or_default();
        let is_same = |pair: Pair| is_same_at(rules, &path.child(pair.step), pair.old, pair.new);
        return members.pairs.into_iter().all(is_same);
    }
    match a.and_then(Json::items).zip(b.and_then(Json::items)) {
        Some((a, b)) if a.len() == b.len() && path.depth() < MAX_STEPS => {
            let item = path.child(Step::any_item());
            let rules = &Rules { scope: &|_| Scope::All, ..*rules };
            a.iter().zip(b).all(|(a, b)| is_same_at(rules, &item, Some(a), Some(b)))
        }
        _ => rules.schema.is_same(path, a, b),
    }
}

struct Differ<'a> {
    earlier: &'a Edits,
    found: Vec<(Path, Edit)>,
    found_bytes: usize,
    /// What is left of [`GRACE`].
    grace: usize,
    /// What is left of [`SPARE_ITEMS`].
    spare_items: usize,
}

struct Place {
    path: Path,
    /// The depth of the outermost part around it that the base lacks.
    lacked: Option<usize>,
    /// Its index in the base, if it is a removed item.
    position: Option<usize>,
}

impl Differ<'_> {
    fn compare(&mut self, rules: &Rules, place: &Place, base: Option<&Json>, mine: Option<&Json>) {
        let (path, scope) = (&place.path, (rules.scope)(&place.path));
        if scope == Scope::Nothing || base.zip(mine).is_some_and(|(a, b)| a.is_spelled_like(b)) {
            return;
        }
        // The merge that a conflict may be undone by needs both sides as they are here.
        let is_in_conflict = self.earlier.get(path).is_some_and(|edit| edit.notes.has_conflict);
        let is_one_value =
            is_in_conflict || path.depth() >= MAX_STEPS || base.is_some_and(marks::is_unknown);
        let may_enter = scope == Scope::Part || !is_one_value;
        if may_enter && self.compare_inside(rules, place, base, mine) {
            return;
        }
        let base = base.map(|base| texts::close(rules, base));
        if scope == Scope::All && !texts::is_same(rules, path, base.as_ref(), mine) {
            self.add(rules, place, base, mine);
        }
    }

    /// Returns whether it has found all differences, as edits of members.
    fn compare_inside(
        &mut self,
        rules: &Rules,
        place: &Place,
        base: Option<&Json>,
        mine: Option<&Json>,
    ) -> bool {
        let (path, scope) = (&place.path, (rules.scope)(&place.path));
        if base.into_iter().chain(mine).any(Json::is_string) {
            // An added text is one edit, or nothing would hold its layout.
            let Some((base, mine)) = base.zip(mine) else { return false };
            if rules.meter.has_run_out() && !rules.shelf.has(mine) {
                return false;
            }
            let Some([base, mine]) = texts::open_alike(rules, path, [base, mine]) else {
                return false;
            };
            let (base, mine) = (Some(base.content()), Some(mine.content()));
            return base == mine || self.compare_inside(&rules.in_text(), place, base, mine);
        }
        if scope == Scope::All {
            let is_removed = mine.is_none()
                && !base.is_some_and(|base| rules.schema.vanishes_when_empty(path, base));
            let is_list = mine.is_some_and(Json::is_list);
            // Comparing two lists is far cheaper than pairing their items.
            if is_list && base == mine {
                return true;
            }
            if is_removed || rules.schema.is_whole(path) {
                return false;
            }
            if is_list && rules.meter.has_run_out() {
                let has_edits = self.earlier.below(path).any(|(below, _)| below != path);
                match self.spare_items.checked_sub(mine.map_or(0, Json::item_count)) {
                    Some(left) if has_edits => self.spare_items = left,
                    _ => return false,
                }
            }
        }
        let Some(members) = members::pair(rules, self.earlier, path, base, mine) else {
            return false;
        };
        let is_one_change =
            members.has_nameless_change || (base.is_none() && members.pairs.is_empty());
        if is_one_change && scope == Scope::All {
            return false;
        }

        let (count, bytes) = (self.found.len(), self.found_bytes);
        let may_give_up = scope == Scope::All && path.depth() > 0;
        let lacked = place.lacked.or(base.is_none().then_some(path.depth()));
        // The server fills in the defaults of an added part, and those of a Service's new `type`.
        let is_new_choice = |pair: &Pair| pair.step == *"type" && pair.old != pair.new;
        let brings_defaults = lacked.is_some() || members.pairs.iter().any(is_new_choice);
        for pair in &members.pairs {
            let place =
                Place { path: path.child(pair.step.clone()), lacked, position: pair.position };
            self.compare_member(rules, &place, pair, mine, brings_defaults);
            self.grace = self.grace.saturating_sub(rules.meter.has_run_out().into());
            let is_too_much = self.found_bytes - bytes > MAX_PATH_BYTES
                || (self.grace == 0 && self.found.len() > count && members.pairs.len() > 1);
            if may_give_up && is_too_much {
                self.found.truncate(count);
                self.found_bytes = bytes;
                return false;
            }
        }
        if scope == Scope::All {
            self.add_order(rules, path, &members, base, mine);
        }
        true
    }

    /// `brings_defaults` tells whether a default may have come or gone with another change.
    fn compare_member(
        &mut self,
        rules: &Rules,
        place: &Place,
        pair: &Pair,
        parent: Option<&Json>,
        brings_defaults: bool,
    ) {
        let (path, schema, scope) = (&place.path, rules.schema, (rules.scope)(&place.path));
        if schema.is_no_edit(path, [pair.old, pair.new], parent) || pair.is_beyond(scope) {
            return;
        }
        let only = pair.old.xor(pair.new).filter(|_| schema.is_normalised);
        let is_default = |value| {
            schema.is_default(path, value, parent) || schema.is_same(path, pair.old, pair.new)
        };
        if !only.is_some_and(is_default) {
            self.compare(rules, place, pair.old, pair.new);
        } else if !brings_defaults && scope == Scope::All && !self.is_in_added_part(path) {
            self.add(rules, place, pair.old.cloned(), pair.new);
        }
    }

    /// Such a part has brought its defaults, also where the operator has come to ship it since.
    fn is_in_added_part(&self, path: &Path) -> bool {
        self.earlier.notes_for(path).own.is_some_and(|own| own < path.depth())
    }

    fn add_order(
        &mut self,
        rules: &Rules,
        list: &Path,
        members: &Members,
        base: Option<&Json>,
        mine: Option<&Json>,
    ) {
        let Some(step) = &members.order else { return };
        let keys = |list: Option<&Json>| {
            let items = list.and_then(Json::items).unwrap_or_default().iter();
            let keys = items.filter_map(|item| key_of(item, step.ordered_by()?));
            Json::list(keys.map(|key| Json::string(&key)))
        };
        let place = Place { path: list.child(step.clone()), lacked: None, position: None };
        self.add(rules, &place, Some(keys(base)), Some(&keys(mine)));
    }

    fn add(&mut self, rules: &Rules, place: &Place, base: Option<Json>, mine: Option<&Json>) {
        let path = &place.path;
        let base = match base {
            // The mark stands for what the earlier edit had, which may equal the editor's value.
            Some(mark)
                if marks::is_unknown(&mark)
                    && mark.as_str().is_none_or(|mark| mark == marks::UNKNOWN) =>
            {
                self.earlier.get(path).map_or(Base::Unknown, |edit| edit.base.clone())
            }
            Some(value) => Base::Value(value),
            None => Base::Absent { depth: place.lacked.unwrap_or(path.depth()) },
        };
        let mine = match mine {
            Some(_) if rules.schema.is_kept_by_path(path) => Mine::Stored,
            mine => Mine::of(mine.map(|mine| texts::close(rules, mine)).as_ref()),
        };
        rules.meter.count(1, EDIT_COST);
        self.found_bytes += EDIT_BYTES + path.iter().map(|step| step.text().len()).sum::<usize>();
        self.found.push((path.clone(), Edit { position: place.position, ..Edit::new(mine, base) }));
    }
}
