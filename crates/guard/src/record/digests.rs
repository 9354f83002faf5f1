//! Digests, which only tell apart texts that differ by accident.
//!
//! The base of a YAML text is known by its values, and reading them is most of what a write costs.
//! So the record notes the digest of the operator's last text, and of what was stored for it. A
//! write that has the one over the other has nothing new in that text.

use std::hash::Hasher;

use json::{Json, Map, Set, Substr};
use merge::{Edits, Rules, Walker, marks, path::Path};
use xxhash_rust::xxh64::Xxh64;

use crate::{
    context::{Context, Draft},
    write::{RECORD, annotation},
};

/// It is stored, so it must never change.
pub fn digest(texts: &[&str]) -> Substr {
    let mut hasher = fnv::FnvHasher::default();
    texts.iter().for_each(|text| hasher.write(text.as_bytes()));
    format!("{:016x}", hasher.finish()).into()
}

/// The digest of what some values mean.
pub fn digest_of<'a>(values: impl IntoIterator<Item = &'a Json>) -> Substr {
    digest(&[&values.into_iter().map(Json::canonical).collect::<String>()])
}

/// For each text that has edits inside it, the digest of the operator's last version.
#[derive(Default)]
pub struct Digests {
    bases: Map<Path, Json>,
    /// The texts in which the write has nothing new, and whether that is because it has the stored one.
    settled: Map<Path, bool>,
    /// The texts that are no longer what the policy stored.
    outdated: Vec<Path>,
    /// Those of them that are the operator's own, as when it wrote while the policy was down.
    reverted: Vec<Path>,
}

impl Digests {
    pub fn read(context: &Context, note: Option<&Json>, edits: &Edits) -> Self {
        let Context { rules, write, .. } = context;
        let mut digests = Self::default();
        for (pointer, pair) in note.into_iter().flat_map(Json::fields) {
            let (Ok(path), Some([base, result])) = (Path::parse(pointer), pair.items()) else {
                continue;
            };
            let Some(stored) = merge::value_at(rules, &context.stored, &path) else { continue };
            let sent =
                merge::value_at(rules, &context.sent, &path).filter(|_| context.is_operators());
            // Without the record, or with another manifest, the operator may have made the edits its own.
            let may_echo =
                || annotation(&write.sent, RECORD).is_some() && !write.changes_manifest();
            if of_result(rules, &path, &stored, edits).as_ref() != Some(result) {
                if of_text(&stored, []) == *base || (sent == Some(stored) && !may_echo()) {
                    digests.reverted.push(path.clone());
                }
                digests.outdated.push(path);
                continue;
            }
            match sent {
                Some(sent) if sent.is_spelled_like(&stored) => {
                    if may_echo() {
                        digests.settled.insert(path.clone(), true);
                    }
                }
                Some(sent) if of_text(&sent, []) == *base => {
                    digests.settled.insert(path.clone(), false);
                }
                _ => {}
            }
            digests.bases.insert(path, base.clone());
        }
        digests
    }

    /// Each text in which an operator's write has nothing new, and whether it is an echo.
    pub fn settled(&self) -> impl Iterator<Item = (&Path, bool)> {
        self.settled.iter().map(|(path, is_echo)| (path, *is_echo))
    }

    /// The settled text that `path` lies in.
    pub fn settled_around(&self, path: &Path) -> Option<&Path> {
        if self.settled.is_empty() {
            return None;
        }
        path.prefixes().find_map(|prefix| Some(self.settled.get_key_value(prefix)?.0))
    }

    /// Whether a write that the policy did not see has changed the text at `path`.
    pub fn is_outdated(&self, path: &Path) -> bool {
        self.outdated.contains(path)
    }

    /// Whether `path` lies in a text that such a write has made the operator's own again.
    pub fn is_reverted(&self, path: &Path) -> bool {
        self.reverted.iter().any(|text| text.covers(path))
    }

    /// An operator's write has been merged into `draft`.
    pub fn note_merge(&mut self, context: &Context, draft: &Draft) {
        let unsettled = draft.edits.paths().filter(|path| self.settled_around(path).is_none());
        for path in Self::texts_around(&context.rules, unsettled, &draft.document) {
            let [stored, sent] = [&context.stored, &context.sent]
                .map(|tree| merge::value_at(&context.rules, tree, &path));
            match sent {
                Some(sent) if Some(&sent) != stored.as_ref() => {
                    self.bases.insert(path, of_text(&sent, []))
                }
                _ => self.bases.swap_remove(&path),
            };
        }
    }

    /// An editor has made `after` of `before`. A text keeps its base as long as all that it differs by
    /// is edits, which is no longer so at the `unrecorded` paths.
    pub fn note_edit(
        &mut self,
        context: &Context,
        before: &Edits,
        after: &Edits,
        unrecorded: &[Path],
    ) {
        for path in Self::texts_around(&context.rules, after.paths(), &context.stored) {
            let is_exact = before.below(&path).chain(after.below(&path)).all(|(_, edit)| {
                edit.base != merge::Base::Unknown
                    && !edit.notes.is_assumed
                    && !edit.notes.is_carried
                    && !edit.notes.is_claimed
            });
            // The operator's last text may have had the value of an edit, and wants it when that ends.
            let is_only_added_to = before
                .below(&path)
                .all(|(path, old)| after.get(path).is_some_and(|new| new.mine == old.mine));
            if !is_exact
                || !is_only_added_to
                || unrecorded.iter().any(|other| other.overlaps(&path))
            {
                self.bases.swap_remove(&path);
            } else if !before.any_overlaps(&path)
                && let Some(base) = merge::value_at(&context.rules, &context.stored, &path)
            {
                self.bases.insert(path, of_text(&base, []));
            }
        }
    }

    /// What the record notes beside `edits` and `document`.
    pub fn to_note(&self, context: &Context, edits: &Edits, document: &Json) -> Option<Json> {
        let mut note = Json::empty_object();
        for (path, base) in &self.bases {
            let text = merge::value_at(&context.rules, document, path);
            if let Some(result) =
                text.and_then(|text| of_result(&context.rules, path, &text, edits))
            {
                note.set_at(&[&path.pointer()], Some(Json::list([base.clone(), result])));
            }
        }
        Some(note).filter(|note| !note.is_empty_object())
    }

    /// The outermost text around each of `paths` that lies in one.
    pub fn texts_around<'p>(
        rules: &Rules,
        paths: impl Iterator<Item = &'p Path>,
        document: &Json,
    ) -> Set<Path> {
        let mut tree = Walker::by_formats(&Rules { text_levels: 0, ..*rules }, document);
        let mut texts = Set::default();
        for path in paths {
            let part = tree.obstacle(path).map(|depth| path.ancestor(depth));
            texts.extend(part.filter(|part| tree.get(part).is_some_and(|part| part.is_string())));
        }
        texts
    }
}

/// It covers all else that the merge of the text went by. `None` for a text without edits, with a
/// pin, which is in no edit, or with a credential, which the digest would let somebody guess.
fn of_result(rules: &Rules, path: &Path, text: &Json, edits: &Edits) -> Option<Json> {
    let is_withheld =
        edits.below(path).any(|(_, edit)| edit.base.value().is_some_and(marks::has_mark));
    if is_withheld || rules.overlaps_pin(path) || edits.below(path).next().is_none() {
        return None;
    }
    let followed = rules.policy.follow.iter().filter(|pattern| pattern.overlaps(path));
    let followed = followed.flat_map(|pattern| pattern.globs()).map(|glob| glob.as_str());
    let steps =
        edits.below(path).flat_map(|(path, _)| path.iter().map(|step| step.text().as_str()));
    Some(of_text(text, followed.chain(steps)))
}

fn of_text<'a>(text: &'a Json, more: impl IntoIterator<Item = &'a str>) -> Json {
    quick_digest(text.is_bytes().into(), [text.cursor().text()].into_iter().chain(more))
}

/// For the long texts that every write digests, at a tenth of the cost of [`digest`].
pub(super) fn quick_digest<'a>(seed: u64, parts: impl IntoIterator<Item = &'a str>) -> Json {
    let mut hasher = Xxh64::new(seed);
    for part in parts {
        hasher.update(part.as_bytes());
    }
    Json::string(&format!("{:016x}", hasher.digest()))
}
