//! `edits + the document that shows them → saved edits`

use json::Json;
use merge::{Change, Edit, Edits, Flags, Walker, path::Path};

use super::lists::Lists;
use crate::{context::Context, record};

/// The text of the saved edits. Whose they are and why goes with them, but not how they stand.
pub fn export(context: &Context, edits: &Edits) -> String {
    let (rules, mut document) = (&context.rules, Walker::new(&context.stored));
    let mut saved = Edits::default();
    for (path, edit) in edits.iter() {
        // Written anew from its fields, a text that the editor added would lose its layout.
        let is_own_text = |depth: &usize| {
            edit.operators.lacked_depth().is_some_and(|lacked| lacked <= *depth)
                && document.get(path.prefix(*depth)).is_some_and(|it| it.is_string())
        };
        let text = (1..path.depth()).find(is_own_text).map(|depth| path.ancestor(depth));
        let is_by_path = text.is_some() || edit.change == Change::Stored;
        let path: Path = text.unwrap_or_else(|| path.clone());
        let value = document.get(&path).filter(|_| is_by_path);
        let change = value.map_or_else(|| edit.change.clone(), Change::Value);
        let (flags, since, cause) = (Flags::default(), None, None);
        saved.insert(path, Edit { change, flags, since, cause, ..edit.clone() });
    }
    let lists = Lists::of(rules, &saved, &context.stored).to_json();
    record::write_in_full(rules, &saved, &Json::string(context.write.kind), lists.as_ref())
}
