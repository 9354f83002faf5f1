//! Remembers what the editor changed, and judges how the guarded object differs from its twin.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    dependent,
    difference::{Difference, differences},
    ending::Failure,
    place::{Names, Place, Step},
    record,
};

#[derive(Default)]
pub struct Oracle {
    edits: Vec<Edit>,
    /// Differences that are no edit, and of which the policy warned when they arose.
    warned_of: Vec<Place>,
    /// Whether an upgrade has left the guarded object as it was, which no webhook can tell from a repeat.
    pub has_unseen_upgrade: bool,
    /// Whether the API server has dropped a field that an editor sent, after the policy recorded it.
    pub has_dropped_edit: bool,
    has_edited_pull_policy: bool,
    /// The cases of dependent fields that the history has brought about.
    pub cases: BTreeSet<&'static str>,
}

/// One leaf that an editor's write changed.
struct Edit {
    place: Place,
    value: Value,
    /// False for what the API server filled in, for a return to the operator's value, and once a later
    /// write has changed the leaf again. The objects may differ there, and need not.
    must_hold: bool,
    /// The release's value and the twin's when the edit was made, where the policy could know them.
    base: Option<[Vec<Value>; 2]>,
}

/// All in comparable form.
pub struct Scene<'a> {
    pub release: &'a Value,
    pub twin: &'a Value,
    pub guarded: &'a Value,
}

pub struct EditorsWrite<'a> {
    pub sent: &'a Value,
    pub stored: &'a Value,
    /// The twin as it was when an operator's write last got through to the guarded object.
    pub last_merged: &'a Value,
    /// Whether no freeze and no release has come since.
    pub is_settled: bool,
}

impl Oracle {
    pub fn note_edit(&mut self, before: &Scene, write: &EditorsWrite) {
        let [changes, from_twin] =
            [before.guarded, before.twin].map(|it| differences(it, write.stored));
        self.has_dropped_edit |=
            differences(write.sent, write.stored).iter().any(|it| it.right.is_null());
        self.has_edited_pull_policy |=
            changes.iter().any(|it| it.place.last_field() == "imagePullPolicy");
        for edit in &mut self.edits {
            let is_overwritten = changes.iter().any(|change| {
                change.place.may_be(&edit.place)
                    || change.place.covers(&edit.place) && change.unpaired.is_some()
            });
            let was_undone = edit.is_shown(before.guarded) && !edit.is_shown(write.stored);
            // A dormant edit ends when an editor brings its place back without it.
            let has_place = |object| edit.place.parent().values_in(object) != [Value::Null];
            let is_superseded = !has_place(before.guarded) && has_place(write.stored);
            let is_changed_back = [edit.place.clone(), edit.place.parent()].iter().any(|part| {
                let is_inside = |it: &Difference| part.covers(&it.place);
                changes.iter().any(is_inside) && !from_twin.iter().any(is_inside)
            });
            edit.must_hold &= !(is_overwritten || was_undone || is_superseded || is_changed_back);
            edit.place.follow(write.stored);
            // A list of arguments is one edit, so whoever edits it again has seen its flag.
            let list = edit.place.parent();
            if ["args", "command"].contains(&list.last_field())
                && changes.iter().any(|change| list.covers(&change.place))
            {
                let now = [before.release, before.twin].map(|it| edit.place.values_in(it));
                edit.base = edit.base.take().and(Some(now));
            }
        }
        for Difference { mut place, right: value, .. } in changes {
            // The operator's value was the editor's, which the policy cannot tell from an echo.
            let was_adopted = self.edits.iter().any(|edit| {
                (edit.place.covers(&place)
                    || place.covers(&edit.place)
                    || edit.place.may_be(&place))
                    && edit.is_shown(before.twin)
            });
            let earlier = self.edits.iter().map(|edit| &edit.place);
            place.learn_names(earlier);
            place.follow(before.twin);
            let has = |object| place.values_in(object).contains(&value);
            let must_hold = has(write.sent)
                && has(write.stored)
                && !has(before.twin)
                && !has(write.last_merged)
                && !self.has_unseen_upgrade;
            let base = [before.release, before.twin].map(|object| place.values_in(object));
            self.edits.push(Edit {
                place,
                value,
                must_hold,
                base: (write.is_settled && !was_adopted).then_some(base),
            });
        }
    }

    pub fn note_upgrade(&mut self, twin: &Value) {
        self.edits.iter_mut().for_each(|edit| edit.place.follow(twin));
    }

    pub fn note_release(&mut self, part: &Place) {
        self.edits.retain(|edit| !part.covers(&edit.place));
        self.warned_of.retain(|place| !part.covers(place));
        // With no edit, the operator owns all that it ships again.
        self.has_unseen_upgrade &= !self.edits.is_empty();
    }

    /// A part around the edit of this number that can be named without knowing how items are paired.
    pub fn part_to_release(&self, number: usize) -> Option<Place> {
        let edits: Vec<&Edit> = self.edits.iter().filter(|edit| edit.must_hold).collect();
        let place = &edits.get(number.checked_rem(edits.len())?)?.place;
        let depth = match place.to_string() {
            path if path.starts_with("/spec/template/spec/containers/name=main/") => 6,
            path if path.starts_with("/spec/template/") => 4,
            _ => 2,
        };
        Some(place.prefix(depth))
    }

    pub fn judge(
        &mut self,
        scene: &Scene,
        record: &Value,
        was_warned: bool,
    ) -> Result<(), Failure> {
        let mut warned_of = Vec::new();
        let is_comparable = !self.has_unseen_upgrade;
        for difference in
            differences(scene.twin, scene.guarded).into_iter().filter(|_| is_comparable)
        {
            let Difference { place, left, right, .. } = &difference;
            if self.edits.iter().any(|edit| edit.reaches(&difference))
                || self.is_servers(place, scene)
                || is_order_of_strangers(place, scene)
                || is_hollow(place, scene)
            {
                continue;
            }
            let fail = |what| {
                Failure::at(
                    what,
                    place,
                    format!("the twin has {left}, and the guarded object {right}"),
                )
            };
            let case = |edit: &Edit| {
                dependent::case_of(&difference, &edit.place, scene.twin, scene.guarded)
            };
            match self.edits.iter().find_map(case) {
                None if self.edits.is_empty() => {
                    return Err(fail("no edit stands, and they differ"));
                }
                None => return Err(fail("they differ where nobody edited")),
                Some(case)
                    if was_warned
                        || self.warned_of.iter().any(|it| it.may_be(place))
                        || record::flags(record, place) =>
                {
                    self.cases.insert(case);
                    warned_of.push(place.clone());
                }
                Some(_) => return Err(fail("a dependent field differs without a warning")),
            }
        }
        self.warned_of = warned_of;
        if let ([], [entry, ..]) = (&self.edits[..], record::entries(record))
            && !self.has_dropped_edit
        {
            return Err(Failure::new("no edit stands, and the record has one", entry));
        }
        let unflagged = |edit: &&Edit| edit.must_hold && !record::flags(record, &edit.place);
        self.edits.iter().filter(unflagged).try_for_each(|edit| {
            edit.check_shown(scene)?;
            if is_comparable { edit.check_hides_nothing(scene) } else { Ok(()) }
        })
    }

    /// An apply that empties an object removes it, and only the next one stores it empty. After a
    /// freeze, the guarded object is one apply behind its twin in that.
    pub fn awaits_empty_object(&self, scene: &Scene) -> bool {
        differences(scene.twin, scene.guarded).iter().any(|difference| {
            is_hollow(&difference.place, scene)
                && !self.edits.iter().any(|edit| edit.reaches(difference))
        })
    }

    /// Whether the API server chose the value, which it may do differently for the two.
    fn is_servers(&self, place: &Place, scene: &Scene) -> bool {
        let is_in_addition = place.parent().values_in(scene.twin) == [Value::Null];
        let is_default = self.edits.iter().any(|edit| {
            dependent::is_default_of(place, &edit.place)
                || is_in_addition && dependent::is_default_of_probe(place, &edit.place)
        });
        // A node port that was once asked for stays allocated, and an account comes back from its
        // older name. A StatefulSet gets a `partition` only if it is given no strategy at all.
        let is_sticky = ["nodePort", "serviceAccount", "serviceAccountName"]
            .contains(&place.last_field())
            || (scene.twin["kind"] == "StatefulSet" && is_partition_of_zero(place, scene))
            // These stay as an earlier release left them, which a freeze may have held back.
            || (place.last_field() == "imagePullPolicy" && !self.has_edited_pull_policy);
        // A node port that a release has in vain is dropped only by the write that changes the type.
        let is_in_vain = place.last_field() == "nodePort"
            && scene.twin["spec"]["type"] == "ExternalName"
            && place.values_in(scene.guarded) == place.values_in(scene.release);
        is_in_vain || (is_default || is_sticky) && place.values_in(scene.release) == [Value::Null]
    }
}

/// An object that is applied empty is stored or not, by what the applier owned in it before.
fn is_hollow(place: &Place, scene: &Scene) -> bool {
    let all = differences(scene.twin, scene.guarded);
    place.values_in(scene.guarded) == [Value::Null]
        && place.values_in(scene.twin) == [json!({})]
        && !place.last_field().is_empty()
        && all.iter().filter(|it| place.covers(&it.place)).count() == 1
}

fn is_partition_of_zero(place: &Place, scene: &Scene) -> bool {
    let partition = |object: &Value| {
        object["spec"]["updateStrategy"]["rollingUpdate"]["partition"].as_u64().unwrap_or(0)
    };
    ["rollingUpdate", "partition"].contains(&place.last_field())
        && (partition(scene.twin), partition(scene.guarded)) == (0, 0)
}

/// Where another controller's patch put its item depends on those that an editor had left in the list.
fn is_order_of_strangers(place: &Place, scene: &Scene) -> bool {
    let Some(Step::Order(first, second)) = place.0.last() else { return false };
    let item = |names: &Names| place.parent().child(Step::Item(names.clone()));
    [first, second].into_iter().any(|names| {
        let is_in = |object| item(names).values_in(object) != [Value::Null];
        is_in(scene.twin) && !is_in(scene.release)
    })
}

/// A release of all edits brings back nothing that the operator has dropped, even until its next write.
pub fn check_release(before: &Value, after: &Value, twin: &Value) -> Result<(), Failure> {
    let is_stale = |change: &Difference| {
        change.left.is_null() && change.place.values_in(twin) == [Value::Null]
    };
    let Some(change) = differences(before, after).into_iter().find(is_stale) else { return Ok(()) };
    let detail = format!("it is {} again", change.right);
    Err(Failure::at("a release brings back what the twin lacks", &change.place, detail))
}

impl Edit {
    fn is_shown(&self, object: &Value) -> bool {
        let values = self.place.values_in(object);
        values.contains(&self.value) || self.place.is_order() && values == [Value::Null]
    }

    fn check_shown(&self, scene: &Scene) -> Result<(), Failure> {
        let Self { place, value, .. } = self;
        if !self.is_shown(scene.guarded) {
            let detail = format!(
                "the editor wants {value}, and it is {}",
                place.values_in(scene.guarded)[0]
            );
            return Err(Failure::at("an edit is neither shown nor flagged", place, detail));
        }
        Ok(())
    }

    fn check_hides_nothing(&self, scene: &Scene) -> Result<(), Failure> {
        let Self { place, value, .. } = self;
        let now = [scene.release, scene.twin].map(|object| place.values_in(object));
        let has_moved =
            |(then, now): (&Vec<Value>, &Vec<Value>)| then != now && !now.contains(value);
        // Of two ports with one number, the other may be the operator's.
        let is_hidden = !place.values_in(scene.guarded).contains(&now[1][0]);
        if is_hidden
            && !place.is_order()
            && self.base.as_ref().is_some_and(|base| base.iter().zip(&now).all(has_moved))
        {
            let detail = format!("the editor wants {value}, and the operator now {}", now[1][0]);
            return Err(Failure::at("an edit hides an upgrade, and is not flagged", place, detail));
        }
        Ok(())
    }

    /// Whether the edit itself accounts for the difference.
    fn reaches(&self, difference: &Difference) -> bool {
        let (place, port) = (&difference.place, self.place.identified_port());
        if let Some(Step::Order(first, second)) = place.0.last() {
            // An item that was added has no place among those that the operator adds.
            let items =
                [first, second].map(|names| place.parent().child(Step::Item(names.clone())));
            return items.iter().any(|item| item.may_be(port.as_ref().unwrap_or(&self.place)))
                || self.place.is_order() && self.place.parent().may_be(&place.parent());
        }
        let is_in_removal = self.value.is_null() && self.place.covers(place);
        let only_holds_it = difference.left.is_null()
            && !place.last_field().is_empty()
            && place.covers(&self.place);
        // With a new name and a new number, the port cannot be paired with the twin's.
        let is_renamed_port =
            port.zip(difference.unpaired.as_ref()).is_some_and(|(a, b)| a.may_be(b));
        self.place.may_be(place) || is_in_removal || only_holds_it || is_renamed_port
    }
}
