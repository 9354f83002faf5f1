//! `pins`: values from the settings that hold on every write.

use json::Json;
use merge::{
    Pin, Rules, Walker, empty_parent,
    formats::yaml::{self, VERBATIM},
    lists::Identity,
    path::{Path, Step},
    value_at,
};

use crate::decision::{Notice, PinState};

/// Makes the pins hold in `document`, and returns those that did not. The operator's document has
/// the types that the program expects, and the stored one the API server's spellings.
pub fn enforce(
    rules: &Rules,
    document: &mut Json,
    [operators, stored]: [&Json; 2],
) -> Vec<(Path, PinState)> {
    let mut states = Vec::new();
    for pin in &rules.policy.pins {
        let (path, mut tree) = (place_of(rules, pin, document), Walker::new(document));
        let theirs = value_at(operators, &path);
        let value = value_for(rules, pin, theirs.as_ref(), document);
        let holds =
            |present: &Option<Json>| rules.schema.is_same(&path, present.as_ref(), Some(&value));
        let is_retyped =
            theirs.is_some_and(|theirs| !theirs.is_null() && !is_same_type(&theirs, &value));
        let state = match tree.get(&path) {
            present if holds(&present) => continue,
            _ if !make_place(rules, &path, &value, &mut tree) => PinState::NoPlace,
            _ if is_retyped => PinState::Retyped,
            _ => PinState::Set,
        };
        if state != PinState::NoPlace {
            let stored =
                Some(value_at(stored, &path)).filter(|it| rules.schema.is_normalised && holds(it));
            tree.set(&path, stored.unwrap_or_else(|| Some(value.clone())));
            *document = tree.finish();
        }
        states.push((path, state));
    }
    states
}

pub fn applied(rules: &Rules, document: &Json) -> Json {
    let mut pinned = document.clone();
    enforce(rules, &mut pinned, [document, document]);
    pinned
}

/// Only a change is refused: a pin that is newer than the stored value must not block other edits.
pub fn changed(rules: &Rules, stored: &Json, edited: &Json) -> Vec<(Path, PinState)> {
    let changed = |pin: &Pin| {
        let path = place_of(rules, pin, stored);
        let [old, new] = [stored, edited].map(|tree| value_at(tree, &path));
        let holds = |it: Option<&Json>| {
            rules.schema.is_same(&path, it, Some(&value_for(rules, pin, it, edited)))
        };
        let is_retyped =
            new.as_ref().zip(old.as_ref()).is_some_and(|(new, old)| !is_same_type(new, old));
        let is_refused =
            old != new && (!holds(new.as_ref()) || (is_retyped && holds(old.as_ref())));
        is_refused.then_some((path, PinState::Changed))
    };
    rules.policy.pins.iter().filter_map(changed).collect()
}

/// No write can mend an immutable object, so all that is left to say is that its pins do not hold.
pub fn about_immutable(rules: &Rules, document: &Json) -> Option<Notice> {
    let states = enforce(rules, &mut document.clone(), [document, document]);
    states.iter().any(|(_, state)| *state != PinState::NoPlace).then_some(Notice::PinsOnImmutable)
}

/// A typed path does not say whether `a=b` is an item. The document does, or else the list's keys.
pub fn typed(rules: &Rules, path: Path, document: &mut Walker) -> Path {
    path.with_fields(&mut |parent, step| match document.get(parent).filter(Json::is_container) {
        Some(container) => container.is_object(),
        None => !Identity::of(rules, parent).is_name(step),
    })
}

fn place_of(rules: &Rules, pin: &Pin, document: &Json) -> Path {
    typed(rules, pin.path.clone(), &mut Walker::new(document))
}

/// YAML settings make a number of `2`, and the program may stop on anything but `"2"`.
fn value_for(rules: &Rules, pin: &Pin, theirs: Option<&Json>, document: &Json) -> Json {
    let wants_text = theirs.and_then(Json::as_str).is_some_and(|text| !text.starts_with(VERBATIM));
    match wants_text && !pin.value.is_string() && !pin.value.is_container() {
        true => Json::string(&pin.value.text()),
        false if rules.is_in_yaml(&pin.path.parent(), document) => yaml::once_written(&pin.value),
        false => rules.embed(&pin.path, &pin.value),
    }
}

fn is_same_type(a: &Json, b: &Json) -> bool {
    let is_verbatim = |value: &Json| value.as_str().is_some_and(|text| text.starts_with(VERBATIM));
    let type_of = |value: &Json| match value.cursor().text().bytes().next() {
        Some(b't' | b'f') => b't',
        Some(b'-' | b'0'..=b'9') | None => b'0',
        Some(first) => first,
    };
    type_of(a) == type_of(b) || is_verbatim(a) || is_verbatim(b)
}

/// A pin makes the objects that lead to it, but no document, no item around it, and overwrites no
/// other kind of parent.
fn make_place(rules: &Rules, path: &Path, value: &Json, tree: &mut Walker) -> bool {
    let missing = tree.obstacle(path).unwrap_or(path.depth())..path.depth();
    let can_make = |depth: usize| {
        let part = path.prefix(depth);
        !part.last().is_some_and(Step::is_item)
            && rules.format(part).is_none()
            && tree.get(part).is_none()
    };
    // An item that lacked its own key would be added again by every write.
    let fits = path.last().is_some_and(|step| matches!(step, Step::Field(_)) || step.names(value));
    let has_place = fits && missing.clone().all(can_make);
    for depth in missing.filter(|_| has_place) {
        tree.set(path.prefix(depth), path.get(depth).map(empty_parent));
    }
    has_place
}
