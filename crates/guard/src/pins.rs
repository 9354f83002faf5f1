//! `pins`: values from the settings that hold on every write.

use json::Json;
use merge::{
    Pin, Rules, Walker, empty_parent,
    formats::{
        self,
        yaml::{self, VERBATIM},
    },
    lists::Identity,
    path::{Path, Step},
    texts,
};

use crate::decision::{Notice, PinState};

/// Makes the pins hold in `document`, and returns those that did not. The operator's document has
/// the types that the program expects, and the stored one the API server's spellings.
pub fn enforce(
    rules: &Rules,
    document: &mut Json,
    operators: &Json,
    stored: &Json,
) -> Vec<(Path, PinState)> {
    let mut states = Vec::new();
    for pin in &rules.policy.pins {
        let mut tree = Walker::by_formats(rules, document);
        let path = typed(rules, pin.path.clone(), &mut tree);
        let theirs = value_at(rules, operators, &path);
        let (value, own_rules) =
            (value_for(rules, pin, theirs.as_ref(), &mut tree), tree.rules_at(&path));
        let holds = |present: &Option<Json>| is_same(&own_rules, &path, present.as_ref(), &value);
        let is_retyped =
            theirs.is_some_and(|theirs| !theirs.is_null() && !is_same_type(&theirs, &value));
        let state = match tree.get(&path) {
            present if holds(&present) => continue,
            _ if !make_place(rules, &path, &value, &mut tree) => PinState::NoPlace,
            _ if is_retyped => PinState::Retyped,
            _ => PinState::Set,
        };
        if state != PinState::NoPlace {
            let stored = Some(value_at(rules, stored, &path)).filter(holds);
            tree.set(&path, stored.unwrap_or_else(|| Some(value.clone())));
            *document = texts::close(rules, &tree.finish());
        }
        states.push((path, state));
    }
    states
}

/// `document` with the pins.
pub fn applied(rules: &Rules, document: &Json) -> Json {
    let mut pinned = document.clone();
    enforce(rules, &mut pinned, document, document);
    pinned
}

/// A pin is reported where the operator's write lacks it, whatever an edit or a freeze has there.
pub fn unmet(rules: &Rules, sent: &Json) -> Vec<(Path, PinState)> {
    let mut states = enforce(rules, &mut sent.clone(), sent, sent);
    states.retain(|(_, state)| *state != PinState::NoPlace);
    states
}

/// Only a change is refused: a pin that is newer than the stored value must not block other edits.
pub fn changed(rules: &Rules, stored: &Json, edited: &Json) -> Vec<(Path, PinState)> {
    let changed = |pin: &Pin| {
        let path = typed(rules, pin.path.clone(), &mut Walker::by_formats(rules, stored));
        let [old, new] = [stored, edited].map(|tree| value_at(rules, tree, &path));
        let holds = |present: Option<&Json>| {
            let mut tree = Walker::by_formats(rules, edited);
            is_same(
                &tree.rules_at(&path),
                &path,
                present,
                &value_for(rules, pin, present, &mut tree),
            )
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
    (!unmet(rules, document).is_empty()).then_some(Notice::PinsOnImmutable)
}

/// A typed path does not say whether `a=b` is an item. The document does, or else the list's keys.
pub fn typed(rules: &Rules, path: Path, document: &mut Walker) -> Path {
    path.with_fields(&mut |parent, step| {
        let as_field = Path::of(parent).child(step.text().clone());
        let as_item = Path::of(parent).child(step.clone());
        document.obstacle(&as_field).is_none()
            || (document.obstacle(&as_item).is_some() && !Identity::of(rules, parent).is_name(step))
    })
}

fn value_at(rules: &Rules, document: &Json, path: &Path) -> Option<Json> {
    Walker::by_formats(rules, document).get(path)
}

/// A pinned text holds however its JSON or YAML is laid out.
fn is_same(rules: &Rules, path: &Path, present: Option<&Json>, pinned: &Json) -> bool {
    let meaning = |text: &Json| Some(texts::open(rules, path, text)?.content().clone());
    texts::is_same(rules, path, present, Some(pinned))
        || present.and_then(meaning).is_some_and(|present| Some(present) == meaning(pinned))
}

/// YAML settings make a number of `2`, and the program may stop on anything but `"2"`.
fn value_for(rules: &Rules, pin: &Pin, theirs: Option<&Json>, document: &mut Walker) -> Json {
    let wants_text = theirs.and_then(Json::as_str).is_some_and(|text| !text.starts_with(VERBATIM));
    if wants_text && !pin.value.is_string() && !pin.value.is_container() {
        return Json::string(&pin.value.text());
    }
    let text = document.text_around(&pin.path).map(|depth| pin.path.prefix(depth));
    let text = text.and_then(|path| texts::open(rules, path, &document.get(path)?));
    if text.is_some_and(|text| !formats::is_json(&text)) {
        yaml::once_written(&pin.value)
    } else {
        pin.value.clone()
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
        let is_document = rules.schema.has_only_texts && depth == 1;
        !part.last().is_some_and(Step::is_item) && !is_document && tree.get(part).is_none()
    };
    // An item that lacked its own key would be added again by every write.
    let fits = path.last().is_some_and(|step| matches!(step, Step::Field(_)) || step.names(value));
    let has_place = fits && missing.clone().all(can_make);
    for depth in missing.filter(|_| has_place) {
        tree.set(path.prefix(depth), path.get(depth).map(empty_parent));
    }
    has_place
}
