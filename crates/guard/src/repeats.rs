//! The first rule of the merge: where the operator's text is the base, the stored one stands.
//!
//! Edits inside a key hold only their own parts of the base. So the record has a digest of each
//! edited key's base, and what operators send all day is answered without opening a text.

use json::{Json, Map, Set, Substr};
use merge::{Cause, Change, Edit, Edits, Obstacle, path::Path};
use xxhash_rust::xxh64::Xxh64;

use crate::{
    context::{Context, Draft},
    decision::{Decision, End, Event},
    intent::{Intent, Provenance},
    texts,
};

/// For each key, the digest of the operator's text that the stored one was made from.
#[derive(Default)]
pub struct Bases(Map<Substr, Json>);

/// Whether a record's `bases` have `text` as the base of `key`.
pub fn is_noted_base(noted: Option<&Json>, key: &str, text: &Json) -> bool {
    digests(noted, key).is_some_and(|[base, _]| base.is_spelled_like(&digest(text, [])))
}

/// The second covers the stored text and all else that it depended on. So a write that bypassed the
/// policy, or a change of settings, only makes the next repeat a full merge.
fn digests<'a>(noted: Option<&'a Json>, key: &str) -> Option<&'a [Json; 2]> {
    noted?.get(key)?.items()?.try_into().ok()
}

impl Bases {
    /// Those of a record that still hold for the stored document, which shows `edits`.
    pub fn read(context: &Context, noted: Option<&Json>, edits: &Edits) -> Self {
        let still_holding = |key: Substr| {
            let [base, result] = digests(noted, &key)?;
            let present = result_digest(context, &key, &context.stored, edits)?;
            result.is_spelled_like(&present).then(|| (key, base.clone()))
        };
        Self(edited_keys(context, edits).filter_map(still_holding).collect())
    }

    pub fn to_note(&self, context: &Context, Draft { document, edits }: &Draft) -> Option<Json> {
        let mut note = Json::empty_object();
        for (key, base) in self.0.iter().filter(|(key, _)| edits.any_overlaps(&texts::path_of(key)))
        {
            let result = result_digest(context, key, document, edits);
            note.set_field(key, result.map(|result| Json::list([base.clone(), result])));
        }
        Some(note).filter(|note| !note.is_empty_object())
    }

    /// Takes out the edits of each key in which an operator's write brings nothing new, and tells what a
    /// merge would. Such a key has its stored text in `sent` afterwards.
    pub fn take_repeats(
        &self,
        context: &Context,
        intent: &Intent,
        edits: &mut Edits,
        sent: &mut Json,
        decision: &mut Decision,
    ) -> Edits {
        let mut standing = Edits::default();
        for (key, base) in &self.0 {
            let (path, stored) = (texts::path_of(key), context.stored.get(key));
            let Some((theirs, mine)) = context.sent.get(key).zip(stored) else { continue };
            let (mut inside, is_echo) = (edits.below(&path), theirs.is_spelled_like(mine));
            let stands = if is_echo {
                // Otherwise the operator may have made the edits its own, or have dropped the key.
                !inside.any(|(path, edit)| intent.is_own(path, edit)) && !intent.is_news()
            } else {
                let may_yield =
                    |edit: &Edit| edit.since.is_some() && context.write.writer.is_installer;
                base.is_spelled_like(&digest(theirs, []))
                    && !inside.any(|(_, edit)| may_yield(edit))
            };
            drop(inside);
            if !stands {
                continue;
            }
            let taken = edits.take_below(&path);
            for (path, edit) in taken.iter().filter(|_| !context.was_frozen()) {
                let events = [
                    (!is_echo && !edit.flags.is_dormant).then_some(Event::Applied),
                    edit.flags.is_dormant.then_some(Event::Dormant),
                    (!is_echo && edit.flags.has_conflict && is_held_back(edit))
                        .then_some(Event::Conflict),
                ];
                decision.events.extend(events.into_iter().flatten().map(|it| (path.clone(), it)));
            }
            standing.extend(taken);
            (!is_echo).then(|| sent.set_field(key, Some(mine.clone())));
        }
        standing
    }

    /// An operator's write has been merged into `edits`, with these `events`.
    pub fn note_merge(
        &mut self,
        context: &Context,
        intent: &Intent,
        edits: &Edits,
        events: &[(Path, Event)],
    ) {
        // What `take_repeats` cannot tell again, or what another attempt might mend.
        let unsettled = keys_with(events, |event| match event {
            Event::Unmerged(obstacle) => *obstacle != Obstacle::TooMuchAtOnce,
            event => matches!(event, Event::CarriedOver | Event::TooLarge),
        });
        let is_kept = |event: &Event| matches!(event, Event::Applied | Event::Unmerged(_));
        let kept = Set::from_iter(events.iter().filter(|it| is_kept(&it.1)).map(|(path, _)| path));
        for key in edited_keys(context, edits) {
            let (path, theirs) = (texts::path_of(&key), context.sent.get(&key));
            let is_as_stored =
                theirs.zip(context.stored.get(&key)).is_some_and(|(a, b)| a.is_spelled_like(b));
            // After an echo, the operator's own last text is still the one that will come again.
            if is_as_stored && !edits.below(&path).any(|(path, edit)| intent.is_own(path, edit)) {
                continue;
            }
            let is_settled = |(path, edit): (&Path, &Edit)| {
                (kept.contains(path) || edit.flags.is_dormant)
                    && intent.provenance(path, edit) != Provenance::Bystander
            };
            let is_base = !unsettled.contains(&key) && edits.below(&path).all(is_settled);
            match theirs.filter(|_| is_base && !context.was_frozen()) {
                Some(theirs) => self.0.insert(key, digest(theirs, [])),
                None => self.0.swap_remove(&key),
            };
        }
    }

    /// An editor has made `after` of `before`. A key keeps its base as long as all that it
    /// differs by is edits.
    pub fn note_edit(
        &mut self,
        context: &Context,
        [before, after]: [&Edits; 2],
        events: &[(Path, Event)],
    ) {
        let unrecorded = keys_with(events, |event| match event {
            Event::Ended(end) => !matches!(end, End::ChangedBack | End::PutBack),
            event => matches!(event, Event::Followed | Event::Bypassed | Event::Unmerged(_)),
        });
        for key in edited_keys(context, after) {
            let path = texts::path_of(&key);
            let is_exact = |(_, edit): (&Path, &Edit)| {
                edit.operators.held.is_some()
                    && !edit.operators.doubt.is_assumed
                    && edit.change != Change::Stored
            };
            if unrecorded.contains(&key)
                || !after.below(&path).all(is_exact)
                || before.below(&path).any(|(_, edit)| is_held_back(edit))
            {
                self.0.swap_remove(&key);
            } else if let Some(base) =
                context.stored.get(&key).filter(|_| !before.any_overlaps(&path))
            {
                self.0.insert(key, digest(base, []));
            }
        }
    }
}

fn is_held_back(edit: &Edit) -> bool {
    matches!(edit.cause, Some(Cause::HeldBack(_)))
}

fn keys_with(events: &[(Path, Event)], is_meant: fn(&Event) -> bool) -> Set<&Substr> {
    let paths = events.iter().filter(|(_, event)| is_meant(event));
    paths.filter_map(|(path, _)| Some(path.first()?.text())).collect()
}

fn edited_keys(context: &Context, edits: &Edits) -> impl Iterator<Item = Substr> + use<> {
    let paths = edits.paths().take_while(|_| context.is_config_map());
    Set::from_iter(paths.filter_map(|path| Some(path.first()?.text().clone()))).into_iter()
}

/// `None` for a key with a pin, which is in the stored text and in no edit.
fn result_digest(context: &Context, key: &Substr, document: &Json, edits: &Edits) -> Option<Json> {
    let (path, policy) = (texts::path_of(key), context.rules.policy);
    let text = document.get(key).filter(|_| !context.rules.overlaps_pin(&path))?;
    let followed = policy.follow.iter().filter(|it| it.overlaps(&path)).flat_map(|it| it.globs());
    let steps = edits.below(&path).flat_map(|(path, _)| path.iter().map(|it| it.text().as_str()));
    let format = [policy.format_of(&path).name()];
    Some(digest(text, followed.map(|glob| glob.as_str()).chain(steps).chain(format)))
}

fn digest<'a>(text: &'a Json, more: impl IntoIterator<Item = &'a str>) -> Json {
    let mut hasher = Xxh64::new(text.is_bytes().into());
    for part in [text.cursor().text()].into_iter().chain(more) {
        hasher.update(part.as_bytes());
    }
    Json::string(&format!("{:016x}", hasher.digest()))
}
