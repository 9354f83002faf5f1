//! The merge of a bundle of certificates, as a list of those. Their lines must never be mixed.

use json::Json;

use super::{Merged, Merger, Versions};
use crate::{path::Path, rules::Rules};

const END: &str = "-----END CERTIFICATE-----\n";

impl Merger<'_> {
    /// `None` unless each version is a bundle.
    pub(super) fn merge_bundle(
        &mut self,
        rules: &Rules,
        path: &Path,
        texts: Versions<&Json>,
    ) -> Option<Merged> {
        let (base, mine) = edited(texts.base, texts.mine)?;
        let theirs = certificates(texts.theirs)?;
        let lists = Versions { base: &base, mine: &mine, theirs: &theirs }.map(Some);
        let merged = self.merge_list(&rules.in_text(), path, lists)?;
        let text_of = |list: Json| match list == theirs {
            true => texts.theirs.clone(),
            false => {
                let items = list.items().unwrap_or_default().iter();
                Json::string(&items.filter_map(Json::as_str).collect::<String>())
            }
        };
        Some(Merged { result: merged.result.map(text_of), base: merged.base.map(text_of) })
    }
}

/// The certificates of a bundle before and after an edit. Whoever has replaced them all wants none of
/// the operator's, so that is one value.
pub fn edited(base: &Json, mine: &Json) -> Option<(Json, Json)> {
    let (base, mine) = (certificates(base)?, certificates(mine)?);
    let has_kept_any =
        base.items()?.iter().any(|old| mine.items().is_some_and(|new| new.contains(old)));
    has_kept_any.then_some((base, mine))
}

/// Each with the remarks that stand before it. `None` for a text that has anything else, such as a key.
fn certificates(text: &Json) -> Option<Json> {
    let text = text.as_str()?;
    if !text.trim_end().ends_with(END.trim_end()) {
        return None;
    }
    let text = text.trim_end().replace("\r\n", "\n") + "\n";
    let is_one = |part: &str| part.matches("-----BEGIN ").count() == 1 && part.ends_with(END);
    let parts = text.split_inclusive(END);
    parts.clone().all(is_one).then(|| Json::list(parts.map(Json::string)))
}
