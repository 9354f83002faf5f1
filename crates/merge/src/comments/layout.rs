//! In a text with comments, the order of the lines matters to a reader too.
//!
//! A merge by fields puts an added key last, away from the paragraph that it belongs to, and leaves
//! the comment of a removed key behind. So the lines are put back as the editor had them, as long as
//! the text then means the same.

use json::{Json, Map};

use super::change::Change;
use crate::{
    edits::{Base, Edit, Mine},
    formats::{
        self,
        lines::{self, ByFields},
    },
    path::Path,
    rules::Rules,
    texts,
    walker::Walker,
};

/// `merged`, with the lines of each text in the order that they have in the documents `mine` and
/// `theirs`. A text whose format is stated keeps the operator's layout.
pub fn keep_layout<'e>(
    rules: &Rules,
    merged: &Json,
    mine: &Json,
    theirs: &Json,
    edits: impl Iterator<Item = (&'e Path, &'e Edit)>,
) -> Json {
    let mut mine = Walker::new(rules, mine);
    let mut by_text = Map::<Path, Change>::default();
    for (path, edit) in edits {
        let moves_lines = path.is_comment()
            || edit.mine == Mine::Removed
            || matches!(edit.base, Base::Absent { .. });
        if moves_lines && let Some(depth) = mine.text_around(path) {
            let all = by_text.entry(path.ancestor(depth)).or_default();
            if path.is_comment() {
                let Change { added, removed, is_stored } = Change::of(edit);
                all.is_stored |= is_stored;
                all.added.extend(added);
                all.removed.extend(removed);
            }
        }
    }
    if by_text.is_empty() {
        return merged.clone();
    }
    let (mut tree, mut theirs) = (Walker::new(rules, merged), Walker::new(rules, theirs));
    for (path, Change { added, removed, is_stored }) in by_text.iter().rev() {
        let outer = tree.rules_at(path);
        let text_in = |tree: &mut Walker| Some(texts::close(rules, &tree.get(path)?));
        if !is_stored
            && outer.stated_format(path).is_none()
            && let Some(merged) = text_in(&mut tree)
            && let Some((mine, theirs)) = text_in(&mut mine).zip(text_in(&mut theirs))
            && !merged.is_spelled_like(&mine)
            && !merged.is_spelled_like(&theirs)
            && (mine.text().contains('#') || theirs.text().contains('#'))
            && !formats::is_json(&merged)
            && let (Some(text), Some(mine), Some(theirs)) =
                (merged.as_str(), mine.as_str(), theirs.as_str())
            && let Some(text) = lines::reordered(
                rules.meter,
                &ByFields { merged: &text, mine: &mine, theirs: &theirs, added, removed },
            )
        {
            let text = Json::string(&text);
            let both = texts::open_alike(&outer, path, [&merged, &text]);
            if both.is_some_and(|[before, after]| before.content() == after.content()) {
                tree.set(path, Some(text));
            }
        }
    }
    texts::close(rules, &tree.finish())
}
