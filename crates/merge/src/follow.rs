//! `follow`: paths that take the operator's value, even inside a part that is kept whole.

use json::Json;

use crate::{
    edits::Edits,
    formats::Format,
    members::{self, Pair},
    path::Path,
    rules::Rules,
    walker::Walker,
};

/// `kept`, the value at `path`, with the followed parts of the operator's. `None` if that is `kept`.
pub fn take_from_operator(
    rules: &Rules,
    path: &Path,
    kept: &Json,
    operators: &Json,
) -> Option<Json> {
    let mut follow = rules.policy.follow.iter();
    let leads_on =
        follow.any(|pattern| pattern.globs().len() > path.depth() && pattern.overlaps(path));
    // An earlier release read no other text without being told its format.
    let was_unread = || {
        rules.text_levels == 0
            && rules
                .format(path)
                .is_some_and(|it| it == Format::Unstated && !(it.is_json(kept) && kept.is_object()))
    };
    if !leads_on || was_unread() || kept.is_spelled_like(operators) {
        return None;
    }
    let mut result = None;
    for Pair { step, old, new } in
        members::pair(rules, path, Some(kept), Some(operators), &Edits::default())?.pairs
    {
        let path = path.child(step.clone());
        let taken = match rules.is_followed(&path) {
            true => (old != new).then(|| new.cloned()),
            false => old
                .zip(new)
                .and_then(|(old, new)| take_from_operator(rules, &path, old, new))
                .map(Some),
        };
        if let Some(value) = taken {
            result.get_or_insert_with(|| Walker::new(kept)).set(&[step], value);
        }
    }
    result.map(Walker::finish)
}
