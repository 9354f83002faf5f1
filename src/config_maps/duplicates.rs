//! Typing a field a second time, above the first, is an edit that has no effect.

use arcstr::Substr;

use crate::{
    json::Json,
    path::Path,
    report::{Report, Severity},
    wording,
};

/// The remark helps somebody who types, and nobody types changes to more objects than this.
const MAX_OBJECTS: usize = 1000;

pub fn report(stored: &Json, sent: &Json, report: &mut Report) {
    let mut objects_left = MAX_OBJECTS;
    if let Some(tokens) = first(Some(stored), sent, &mut objects_left) {
        let path = wording::item(&Path::from_tokens(&tokens).to_string());
        report.add(
            Severity::Remark,
            format!("has the duplicate field {path}. The last value counts; remove the other."),
        );
    }
}

fn first(old: Option<&Json>, new: &Json, objects_left: &mut usize) -> Option<Vec<Substr>> {
    if old.is_some_and(|old| old.is_spelled_like(new)) {
        return None;
    }
    *objects_left = objects_left.checked_sub(1)?;
    new.repeated_field().map(|name| vec![name.clone()]).or_else(|| {
        new.fields().filter(|(_, value)| value.is_object()).find_map(|(name, value)| {
            let mut tokens = first(old.and_then(|old| old.get(name)), value, objects_left)?;
            tokens.insert(0, name.clone());
            Some(tokens)
        })
    })
}
