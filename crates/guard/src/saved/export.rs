//! `edits + the document that shows them → saved edits`, and the plugin's way to lay those over a manifest.

use json::Json;
use merge::{Edit, Edits, Mine, Notes, Walker};

use super::{SavedEdits, lists::Lists};
use crate::{
    context::{Context, Draft},
    decision::{Decision, SavedFault},
    profile::Profile,
    record::{self, Entry, Source, credentials, difference},
    write::{Guard, Write},
};

/// Saved edits hold both versions of a value up to this size, since those merge with any upgrade.
const MAX_COPIED_BYTES: usize = 16 * 1024;

/// Why an object's edits are not saved.
#[derive(Debug, PartialEq)]
pub enum ExportFault {
    /// A Secret's values are never saved.
    Secret,
    /// Its record or its data cannot be read.
    Unreadable,
    /// They have this many bytes, which is more than can be imported.
    TooLarge(usize),
}

/// The edits of a stored object, as the text of saved edits.
pub fn export(
    guard: &Guard,
    group: &str,
    kind: &str,
    object: &Json,
) -> Result<String, ExportFault> {
    let profile = Profile::of(group, kind);
    if profile.is_secret {
        return Err(ExportFault::Secret);
    }
    let job = |context: &Context| {
        let source = Source::open(context, &mut Decision::default());
        source.record.as_ref().ok_or(ExportFault::Unreadable)?;
        text_of(context, &source.edits(context, &mut Decision::default()))
    };
    Context::with(guard, &Write::audit(group, kind, object), &profile, &job)
        .map_err(|_| ExportFault::Unreadable)?
}

/// Lays `saved` edits over a manifest, as the policy would restore them. The object gets no record.
pub fn render(
    guard: &Guard,
    group: &str,
    kind: &str,
    manifest: &Json,
    saved: &str,
) -> Result<Decision, SavedFault> {
    let job = |context: &Context| {
        let (mut draft, mut decision) = (
            Draft { document: context.sent.clone(), edits: Edits::default() },
            Decision::default(),
        );
        SavedEdits::read(context, saved)?.import(context, &mut draft, None, &mut decision);
        let object = Json::from_valid(context.object_with(&draft.document).text());
        Ok(Decision { object: Some(object), edits: draft.edits, ..decision })
    };
    let write = Write::audit(group, kind, manifest);
    Context::with(guard, &write, &Profile::of(group, kind), &job)
        .map_err(|_| SavedFault::Unreadable)?
}

/// Whose the edits are and why goes with them, but not how they stand.
pub fn text_of(context: &Context, edits: &Edits) -> Result<String, ExportFault> {
    let (rules, mut saved) = (&context.rules, edits.clone());
    saved.take_where(&mut |_, edit| edit.notes.is_released);
    let mut document = Walker::new(rules, &context.stored);
    for (path, edit) in saved.iter_mut() {
        if edit.mine == Mine::Stored
            && let Some(value) = document.get(path)
        {
            edit.mine = Mine::Value(value);
        }
        let Notes { author, own, is_assumed, is_carried, is_adopted, is_lasting, .. } =
            edit.notes.clone();
        edit.notes = Notes {
            author,
            own,
            is_assumed,
            is_carried,
            is_adopted,
            is_lasting,
            ..Notes::default()
        };
    }
    credentials::withhold(&mut saved);

    let mut entry = |(path, edit): (_, &Edit)| {
        let mut room = usize::MAX;
        let mut entry = Entry::new(path, edit, &mut document, usize::MAX, &mut room);
        if entry.len() > 2 * MAX_COPIED_BYTES
            && let Some((base, mine)) = edit.base.value().zip(edit.mine.value())
            && let Some(excerpts) = difference::excerpts(base, mine)
        {
            (entry.mine, entry.base) =
                (String::new(), [",\"excerpts\":", &excerpts.compact()].concat());
        }
        entry
    };
    let mut text = record::head(Some(context.write.kind))
        + &Entry::list(&Vec::from_iter(saved.iter().map(&mut entry)));
    if let Some(lists) = Lists::of(rules, &saved, &context.stored).to_json() {
        text.extend([",\"lists\":", &lists.compact()]);
    }
    text.push('}');
    if text.len() > record::MAX_BYTES { Err(ExportFault::TooLarge(text.len())) } else { Ok(text) }
}
