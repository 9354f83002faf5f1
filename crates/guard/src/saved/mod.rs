//! Saved edits: a document in the record's form that needs no object beside it.
//!
//! The command `import` and the setting `restore` both come down to [`SavedEdits::import`].

mod export;
mod import;
mod lists;

use json::Json;
use merge::{Change, Edits, path::Path};

pub use self::export::export;
use self::lists::Lists;
use crate::{
    adapt,
    context::Context,
    decision::SavedFault,
    record::{MAX_BYTES, Record, VERSION},
};

#[derive(Clone)]
pub struct SavedEdits {
    edits: Edits,
    lists: Lists,
    /// The entries that mean nothing, or less than they did, without the object that they were beside.
    incomplete: Vec<Path>,
}

impl SavedEdits {
    pub(crate) fn read(context: &Context, text: &str) -> Result<Self, SavedFault> {
        let Context { rules, sent, write, .. } = context;
        if context.profile.is_secret {
            return Err(SavedFault::ForSecret);
        }
        if text.len() > MAX_BYTES {
            return Err(SavedFault::TooLarge);
        }
        let text = text.trim_start_matches('\u{feff}');
        let json = Json::parse(text).map_err(SavedFault::NoJson)?;
        let version = json.get("version").and_then(|it| it.text().parse::<u64>().ok());
        if let Some(version) = version.filter(|&version| version > VERSION.into()) {
            return Err(SavedFault::Newer(version));
        }
        if let Some(kind) = json.get_str("kind").filter(|kind| kind != write.kind) {
            return Err(SavedFault::OtherKind(kind.into_owned()));
        }
        let mut edits = Record::read(rules, text, sent).ok_or(SavedFault::Unreadable)?.edits;
        // A ConfigMap's record names no kind, and its paths start with its keys.
        let is_key = |path: &Path| path.first().is_some_and(|it| sent.get(it.text()).is_none());
        if json.get("kind").is_none() && !context.is_config_map() && edits.paths().any(is_key) {
            return Err(SavedFault::OtherKind("ConfigMap".to_owned()));
        }
        let lists = Lists::read(rules, json.get("lists"), sent).ok_or(SavedFault::Unreadable)?;

        let mut incomplete = Vec::new();
        for (path, edit) in edits.iter_mut() {
            (edit.since, edit.cause) = (None, None);
            if let Change::Items(items) = &mut edit.change
                && !(items.moved.is_empty() || lists.tells_order_at(path))
            {
                items.moved.clear();
                edit.change = if items.is_empty() { Change::Stored } else { edit.change.clone() };
                incomplete.push(path.clone());
            } else if edit.change == Change::Stored {
                incomplete.push(path.clone());
            }
        }
        edits.take_where(&mut |_, edit| edit.change == Change::Stored);
        adapt::split_texts(rules, &mut edits, sent);
        adapt::split_recognised(rules, &mut edits, sent);
        Ok(Self { edits, lists, incomplete })
    }

    /// Those of the guard's `restore`.
    pub(crate) fn to_restore(context: &Context) -> Option<Result<Self, SavedFault>> {
        let saved = context.guard.restore.as_ref()?;
        Some(Self::read(context, &saved.as_str().unwrap_or_else(|| saved.compact())))
    }
}
