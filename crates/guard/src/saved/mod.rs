//! Saved edits: a document in the record's form that needs no object beside it.
//!
//! The command `import`, the setting `restore` and the plugin's `render` all come down to
//! [`SavedEdits::import`].

#[cfg(not(target_arch = "wasm32"))]
mod export;
mod import;
mod lists;

use json::Json;
use merge::{Edits, Mine, path::Path};

#[cfg(not(target_arch = "wasm32"))]
pub use self::export::{ExportFault, export, render, text_of};
use self::lists::Lists;
use crate::{
    context::Context,
    decision::SavedFault,
    record::{Beside, MAX_BYTES, Record, VERSION},
};

#[derive(Clone)]
pub struct SavedEdits {
    edits: Edits,
    lists: Lists,
    /// The entries that mean nothing without the object that they were beside.
    incomplete: Vec<Path>,
}

impl SavedEdits {
    pub(crate) fn read(context: &Context, text: &str) -> Result<Self, SavedFault> {
        let Context { rules, sent, write, profile, .. } = context;
        if profile.is_secret {
            return Err(SavedFault::ForSecret);
        }
        if text.len() > MAX_BYTES {
            return Err(SavedFault::TooLarge);
        }
        let text = text.trim_start_matches('\u{feff}');
        let json = Json::parse(text).map_err(SavedFault::NoJson)?;
        let version = json.get("version").and_then(|version| version.text().parse::<u64>().ok());
        if let Some(version) = version.filter(|&version| version > VERSION.into()) {
            return Err(SavedFault::Newer(version));
        }
        if let Some(kind) = json.get_str("kind").filter(|kind| kind != write.kind) {
            return Err(SavedFault::OtherKind(kind.into_owned()));
        }
        let mut edits = Record::read(rules, text.into(), Beside::Another(sent))
            .ok_or(SavedFault::Unreadable)?
            .edits;
        edits.take_where(&mut |_, edit| edit.notes.is_released);
        // A rollback would store the value from before a conflict, which the import never showed.
        for (_, edit) in edits.iter_mut() {
            edit.notes.before = None;
        }
        // A ConfigMap's record names no kind, and its paths start with its keys.
        let is_key =
            |path: &Path| path.first().is_some_and(|first| sent.get(first.text()).is_none());
        if json.get("kind").is_none() && profile.is_named_in_record && edits.paths().any(is_key) {
            return Err(SavedFault::OtherKind("ConfigMap".to_owned()));
        }
        let lists = Lists::read(rules, json.get("lists"), sent).ok_or(SavedFault::Unreadable)?;
        let incomplete = edits.take_where(&mut |_, edit| edit.mine == Mine::Stored);
        Ok(Self { edits, lists, incomplete: incomplete.paths().cloned().collect() })
    }

    /// Those of the guard's `restore`.
    pub(crate) fn to_restore(context: &Context) -> Option<Result<Self, SavedFault>> {
        let saved = context.guard.restore.as_ref()?;
        Some(Self::read(context, &saved.as_str()?))
    }
}
