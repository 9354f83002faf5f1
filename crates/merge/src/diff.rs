//! Where two trees differ: member by member where members have names, leaf by leaf in added ones,
//! and else whole.

use json::Json;

use crate::{
    edits::Edits,
    members::{self, Members},
    path::{MAX_STEPS, Path, Step},
    rules::{Rules, Scope},
};

/// No record holds more bytes of paths.
const RECORD_BYTES: usize = 256 * 1024;

/// What the smallest entry of a record takes beside its path.
const ENTRY_BYTES: usize = r#"{"path":""},"#.len();

/// Past this many bytes of paths in all, most would be collapsed again, so objects count whole.
const MAX_PATH_BYTES: usize = 2 * RECORD_BYTES;

/// The same for one top-level member, counting the paths that were found and given up again.
const MAX_TRIED_BYTES: usize = 2 * MAX_PATH_BYTES;

pub struct Diff<'a> {
    pub rules: &'a Rules<'a>,
    /// They tell the names that items have so far.
    pub edits: &'a Edits,
}

struct Walk<'a> {
    diff: &'a Diff<'a>,
    position: Vec<Step>,
    found: Vec<Path>,
    found_bytes: usize,
    tried_bytes: usize,
}

impl Diff<'_> {
    /// The guarded paths at which two documents differ, sorted. No path covers another.
    pub fn between(rules: &Rules, old: &Json, new: &Json) -> Vec<Path> {
        Diff { rules, edits: &Edits::default() }.below(&Path::default(), Some(old), Some(new))
    }

    /// `old` and `new` are the values at `at`.
    pub fn below(&self, at: &Path, old: Option<&Json>, new: Option<&Json>) -> Vec<Path> {
        let mut walk = Walk {
            diff: self,
            position: at.to_vec(),
            found: Vec::new(),
            found_bytes: 0,
            tried_bytes: 0,
        };
        walk.compare(old, new, ENTRY_BYTES + at.pointer().len(), true);
        json::sort_by(&mut walk.found, Path::cmp);
        walk.found
    }
}

/// Comparing by meaning opens every object on the way. Where there are too many changes to name
/// each, that takes more memory than there is, so then only white space does not count.
fn is_same(old: Option<&Json>, new: Option<&Json>, may_open: bool) -> bool {
    match old.zip(new) {
        Some((old, new)) if !may_open && !old.is_string() && old.is_container() => {
            old.compact() == new.compact()
        }
        _ => old == new,
    }
}

impl Walk<'_> {
    /// `bytes` is the size of the smallest record entry for this position.
    fn compare(&mut self, old: Option<&Json>, new: Option<&Json>, bytes: usize, may_open: bool) {
        if old.zip(new).is_some_and(|(old, new)| old.is_spelled_like(new)) {
            return;
        }
        let scope = (self.diff.rules.scope)(&self.position);
        if scope == Scope::Nothing {
            return;
        }
        let (count, found_bytes) = (self.found.len(), self.found_bytes);
        if self.position.len() == 1 {
            self.tried_bytes = 0;
        }
        let has_room = found_bytes <= MAX_PATH_BYTES
            && self.tried_bytes <= MAX_TRIED_BYTES
            && self.diff.rules.work.can_record(count, found_bytes);
        // Comparing two lists is far cheaper than pairing their items.
        if may_open && has_room && new.is_some_and(Json::is_list) && old == new {
            return;
        }
        let members =
            (scope == Scope::Part || (may_open && has_room)).then(|| self.members(old, new, scope));
        if let Some(members) = members.flatten() {
            // Leaf by leaf if a record could hold that, else member by member, else whole.
            for opens_members in [true, false] {
                if self.compare_members(&members, bytes, opens_members, scope) {
                    let order = members.order.filter(|_| scope == Scope::All);
                    return self.found.extend(order.map(|it| Path::of(&self.position).child(it)));
                }
                self.found.truncate(count);
                self.found_bytes = found_bytes;
            }
        } else if scope == Scope::Part || is_same(old, new, may_open) {
            return;
        }
        self.found.push(Path::of(&self.position));
        self.found_bytes += bytes;
        self.tried_bytes += bytes;
    }

    fn members<'j>(
        &self,
        old: Option<&'j Json>,
        new: Option<&'j Json>,
        scope: Scope,
    ) -> Option<Members<'j>> {
        let (rules, path) = (self.diff.rules, self.position.as_slice());
        let is_removed = new.is_none() && !rules.schema.vanishes_when_empty(path, old?);
        if path.len() == MAX_STEPS
            || (scope == Scope::All && (is_removed || rules.schema.is_whole(path)))
            || (scope == Scope::All && old.is_some() && rules.is_one_change(path, old, new))
        {
            return None;
        }
        let members = members::pair(rules, path, old, new, self.diff.edits)?;
        let is_one_change =
            members.has_nameless_change || (old.is_none() && members.pairs.is_empty());
        (scope == Scope::Part || !is_one_change).then_some(members)
    }

    /// Gives up, with `false`, once no record could name all that it has found, or no request pay for it.
    fn compare_members(
        &mut self,
        members: &Members,
        bytes: usize,
        opens: bool,
        scope: Scope,
    ) -> bool {
        // The whole document gets more, so that one crowded member does not make the others count whole.
        let allowance = match scope {
            Scope::Part => usize::MAX,
            _ if self.position.is_empty() && opens => 2 * MAX_PATH_BYTES,
            _ => RECORD_BYTES,
        };
        let (limit, work) = (self.found_bytes.saturating_add(allowance), self.diff.rules.work);
        let must_name_members = scope == Scope::Part || self.position.is_empty();
        members.pairs.iter().all(|pair| {
            self.position.push(pair.step.clone());
            if scope == Scope::All || !pair.is_beyond((self.diff.rules.scope)(&self.position)) {
                self.compare(pair.old, pair.new, bytes + 1 + pair.step.text().len(), opens);
            }
            self.position.pop();
            self.found_bytes <= limit
                && (must_name_members || work.can_record(self.found.len(), self.found_bytes))
        })
    }
}
