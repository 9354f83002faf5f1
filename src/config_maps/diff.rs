//! Where two trees differ: field by field in objects, leaf by leaf in added ones, else whole.

use arcstr::Substr;

use super::record::{ANNOTATIONS_BYTES, BARE_ENTRY_BYTES};
use crate::{json::Json, path::Path};

/// Past this many bytes of paths in all, most would be collapsed again, so objects count whole.
const MAX_PATH_BYTES: usize = 2 * ANNOTATIONS_BYTES;

/// The same for one key, counting the paths that were found and given up again.
const MAX_TRIED_BYTES: usize = 2 * MAX_PATH_BYTES;

/// The paths at or below `at` where `old` and `new`, the values there, differ.
/// No path covers another.
pub fn changed_paths(at: &Path, old: Option<&Json>, new: Option<&Json>) -> Vec<Path> {
    Walk::run(at, old, new, &|_| true)
}

/// The leaves of `tree`, entering only what `enter` accepts.
pub fn leaves(tree: &Json, enter: &dyn Fn(&[Substr]) -> bool) -> Vec<Path> {
    Walk::run(&Path::default(), Some(&Json::empty_object()), Some(tree), enter)
}

struct Walk<'a> {
    enter: &'a dyn Fn(&[Substr]) -> bool,
    position: Vec<Substr>,
    found: Vec<Path>,
    found_bytes: usize,
    tried_bytes: usize,
}

impl Walk<'_> {
    fn run(
        at: &Path,
        old: Option<&Json>,
        new: Option<&Json>,
        enter: &dyn Fn(&[Substr]) -> bool,
    ) -> Vec<Path> {
        let mut walk = Walk {
            enter,
            position: at.tokens().to_vec(),
            found: Vec::new(),
            found_bytes: 0,
            tried_bytes: 0,
        };
        walk.compare(old, new, BARE_ENTRY_BYTES + at.to_string().len(), true);
        walk.found
    }

    /// `bytes` is the size of the smallest record entry for this position.
    fn compare(&mut self, old: Option<&Json>, new: Option<&Json>, bytes: usize, may_open: bool) {
        let by_field = match (old, new) {
            (Some(old), Some(new)) if old.is_spelled_like(new) => return,
            (Some(old), Some(new)) => (old.is_object() && new.is_object()).then_some(new),
            (None, Some(new)) => (new.fields().next()).map(|_| new),
            (_, None) => None,
        };
        let (count, found_bytes) = (self.found.len(), self.found_bytes);
        if self.position.len() == 1 {
            self.tried_bytes = 0;
        }
        let has_room = found_bytes <= MAX_PATH_BYTES && self.tried_bytes <= MAX_TRIED_BYTES;
        if let Some(new) = by_field.filter(|_| may_open && has_room) {
            // Leaf by leaf if a record could hold that, else field by field, else whole.
            for opens_fields in [true, false] {
                if self.compare_fields(old, new, bytes, opens_fields) {
                    return;
                }
                self.found.truncate(count);
                self.found_bytes = found_bytes;
            }
        } else if old == new {
            return;
        }
        self.found.push(Path::from_tokens(&self.position));
        self.found_bytes += bytes;
        self.tried_bytes += bytes;
    }

    /// Gives up, with `false`, once no record could name all that it has found.
    fn compare_fields(
        &mut self,
        old: Option<&Json>,
        new: &Json,
        bytes: usize,
        opens_fields: bool,
    ) -> bool {
        let old_fields = old.into_iter().flat_map(Json::fields);
        let removed = old_fields.filter(|(name, _)| new.get(name).is_none());
        let removed = removed.map(|(name, value)| (name, Some(value), None));
        let present = new.fields();
        let present =
            present.map(|(name, value)| (name, old.and_then(|o| o.get(name)), Some(value)));

        // The data as a whole gets more, so that one crowded key does not make the others count whole.
        let is_all_data = self.position.is_empty();
        let allowance =
            if is_all_data && opens_fields { 2 * MAX_PATH_BYTES } else { ANNOTATIONS_BYTES };
        let limit = self.found_bytes + allowance;
        for (name, old, new) in present.chain(removed) {
            self.position.push(name.clone());
            if (self.enter)(&self.position) {
                self.compare(old, new, bytes + 1 + name.len(), opens_fields);
            }
            self.position.pop();
            if self.found_bytes > limit {
                return false;
            }
        }
        true
    }
}
