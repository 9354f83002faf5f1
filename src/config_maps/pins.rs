//! `pins`: values from the settings that hold on every write.

use super::{data, describe};
use crate::{
    json::Json,
    path::Path,
    report::{Report, Severity},
    settings::Pin,
};

pub fn cover(pins: &[Pin], path: &Path) -> bool {
    pins.iter().any(|pin| pin.path.covers(path))
}

pub fn applied(pins: &[Pin], tree: &Json) -> Json {
    let mut tree = tree.clone();
    for pin in pins {
        if has_place(pin, &tree) && !is_met(pin, &tree) {
            tree.set(pin.path.tokens(), Some(value(pin)));
        }
    }
    tree
}

/// Makes the pins hold in `tree`. Where no patch may be made, one that does not hold is a denial.
pub fn enforce(pins: &[Pin], tree: &mut Json, may_patch: bool, report: &mut Report) {
    let paths = |is_listed: &dyn Fn(&Pin) -> bool| {
        describe(pins.iter().filter(|pin| is_listed(pin)).map(|pin| &pin.path))
    };
    if let Some(paths) = paths(&|pin| !has_place(pin, tree)) {
        report.add(Severity::Warn, format!(
            "has no place for the pin of {paths}: the key is missing, or a parent is not a JSON \
             object. Correct the pin, or pin the whole key."
        ));
    }
    let Some(paths) = paths(&|pin| has_place(pin, tree) && !is_met(pin, tree)) else {
        return;
    };
    if may_patch {
        report.add(Severity::Done, format!("has {paths} set by the policy's pins."));
    } else {
        report.add(Severity::Deny, format!(
            "differs from the pin of {paths}. Use the pinned value, or change the policy's pins."
        ));
    }
    *tree = applied(pins, tree);
}

/// Only a change is refused: a pin that is newer than the stored value must not block other edits.
pub fn refuse_changes(pins: &[Pin], stored: &Json, edited: &Json, report: &mut Report) {
    let changed = pins.iter().filter(|pin| {
        stored.at(pin.path.tokens()) != edited.at(pin.path.tokens()) && !is_met(pin, edited)
    });
    if let Some(paths) = describe(changed.map(|pin| &pin.path)) {
        report.add(Severity::Deny, format!(
            "has {paths} pinned by the policy. Undo this change, or change pins in its settings."
        ));
    }
}

fn value(pin: &Pin) -> Json {
    let whole_key = (pin.path.depth() == 1).then(|| data::key_value(&pin.value, false));
    whole_key.flatten().unwrap_or_else(|| pin.value.clone())
}

fn is_met(pin: &Pin, tree: &Json) -> bool {
    tree.at(pin.path.tokens()) == Some(&value(pin))
}

/// A pin makes the objects that lead to it, but no key, and overwrites no other kind of parent.
fn has_place(pin: &Pin, tree: &Json) -> bool {
    (1..pin.path.depth()).all(|depth| {
        let parent = tree.at(pin.path.ancestor(depth).tokens());
        parent.map_or(depth > 1, Json::is_object)
    })
}
