//! `two objects → each leaf at which they differ`

use std::collections::BTreeSet;

use serde_json::Value;

use crate::place::{Names, Place, Step, names_of_items, united};

/// The API server stores these maps only while they have members, as it does with lists.
const MAPS: [&str; 7] =
    ["data", "labels", "annotations", "limits", "requests", "nodeSelector", "selector"];

/// `null` stands for nothing, and an empty object for one that is there.
pub struct Difference {
    pub place: Place,
    pub left: Value,
    pub right: Value,
    /// The outermost part around the place that one side lacks.
    pub unpaired: Option<Place>,
}

pub fn differences(left: &Value, right: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    compare(&Place::default(), left, right, None, &mut found);
    found
}

fn compare(
    place: &Place,
    left: &Value,
    right: &Value,
    unpaired: Option<&Place>,
    found: &mut Vec<Difference>,
) {
    if left == right {
        return;
    }
    let leaves = [left, right].map(|part| place.leaf(part));
    let is_list = left.is_array() || right.is_array();
    let is_in_document = place.is_in_data() && place.0.len() > 1;
    let is_only_its_members = !is_in_document && (is_list || MAPS.contains(&place.last_field()));
    let is_one_sided = !is_only_its_members && (left.is_null() || right.is_null());
    let unpaired = unpaired.or(is_one_sided.then_some(place));
    if leaves[0] != leaves[1] && !is_only_its_members {
        let [left, right] = leaves;
        found.push(Difference { place: place.clone(), left, right, unpaired: unpaired.cloned() });
    }
    if is_list {
        compare_lists(place, left, right, unpaired, found);
    } else if !place.0.last().is_some_and(Step::is_keyless_item) {
        let fields =
            [left, right].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
        for field in fields.collect::<BTreeSet<_>>() {
            let place = place.child(Step::Field(field.clone()));
            compare(&place, &left[field], &right[field], unpaired, found);
        }
    }
}

fn compare_lists(
    list: &Place,
    left: &Value,
    right: &Value,
    unpaired: Option<&Place>,
    found: &mut Vec<Difference>,
) {
    let [left, right] = [left, right].map(|it| it.as_array().map_or(&[][..], Vec::as_slice));
    let [left_names, right_names] = [left, right].map(|it| names_of_items(list.last_field(), it));
    let partners = partners(&left_names, &right_names);
    let mut paired: Vec<(Names, usize)> = Vec::new();
    for ((item, names), partner) in left.iter().zip(&left_names).zip(&partners) {
        let names = partner.map_or(names.clone(), |index| united(names, &right_names[index]));
        let other = partner.map_or(&Value::Null, |index| &right[index]);
        compare(&list.child(Step::Item(names.clone())), item, other, unpaired, found);
        let Some(index) = *partner else { continue };
        for (earlier, _) in paired.iter().filter(|(_, position)| *position > index) {
            let place = list.child(Step::Order(earlier.clone(), names.clone()));
            found.push(Difference {
                place,
                left: true.into(),
                right: false.into(),
                unpaired: None,
            });
        }
        paired.push((names, index));
    }
    for index in (0..right.len()).filter(|index| !partners.contains(&Some(*index))) {
        let place = list.child(Step::Item(right_names[index].clone()));
        compare(&place, &Value::Null, &right[index], unpaired, found);
    }
}

/// For each item on the left, its position on the right: by all its names, or else by each in turn.
fn partners(left: &[Names], right: &[Names]) -> Vec<Option<usize>> {
    let tests: [fn(&Names, &Names) -> bool; 3] =
        [|a, b| a == b, |a, b| a[0] == b[0], |a, b| a.len() > 1 && a.get(1) == b.get(1)];
    let mut partners = vec![None; left.len()];
    for is_same in tests {
        for (index, names) in left.iter().enumerate() {
            let is_free = |other: &usize| !partners.contains(&Some(*other));
            let partner = (0..right.len()).filter(is_free).find(|it| is_same(names, &right[*it]));
            partners[index] = partners[index].or(partner);
        }
    }
    partners
}
