//! Where an edit may make a difference beside its own place: the API server's defaults, and the
//! manual's table of fields that depend on each other.

use serde_json::Value;

use crate::{
    difference::Difference,
    place::{Place, Step},
};

/// A field, and those beside it whose defaults go by it.
const DEFAULTS: [(&str, &[&str]); 5] = [
    ("image", &["imagePullPolicy"]),
    ("port", &["targetPort"]),
    ("serviceAccountName", &["serviceAccount"]),
    ("sessionAffinity", &["sessionAffinityConfig"]),
    (
        "type",
        &[
            "rollingUpdate",
            "externalTrafficPolicy",
            "internalTrafficPolicy",
            "allocateLoadBalancerNodePorts",
            "ipFamilies",
            "ipFamilyPolicy",
        ],
    ),
];

/// Lists whose items hold together.
const WHOLE_ITEMS: [&str; 3] = ["env", "volumes", "topologySpreadConstraints"];

/// Fields of one object that hold together.
const SIBLINGS: [&[&str]; 11] = [
    &["limits", "requests"],
    &["httpGet", "tcpSocket", "exec", "grpc", "sleep"],
    &["strategy"],
    &["updateStrategy"],
    &["privileged", "allowPrivilegeEscalation"],
    &["seccompProfile"],
    &["hostPID", "shareProcessNamespace"],
    &["dnsPolicy", "dnsConfig"],
    &["subPath", "subPathExpr"],
    &["minReadySeconds", "progressDeadlineSeconds"],
    &["serviceAccountName", "serviceAccount"],
];

const OF_A_SERVICES_TYPE: [&str; 10] = [
    "type",
    "nodePort",
    "externalName",
    "externalTrafficPolicy",
    "internalTrafficPolicy",
    "allocateLoadBalancerNodePorts",
    "loadBalancerSourceRanges",
    "ipFamilies",
    "ipFamilyPolicy",
    "sessionAffinityConfig",
];

pub fn is_default_of(place: &Place, edit: &Place) -> bool {
    let defaults = DEFAULTS.iter().filter(|(field, _)| *field == edit.last_field());
    let mut fields = defaults.flat_map(|(_, fields)| *fields);
    fields.any(|field| edit.parent().child(Step::Field((*field).to_owned())).covers(place))
}

/// Whether the API server fills in `place` for a probe that holds the edit.
pub fn is_default_of_probe(place: &Place, edit: &Place) -> bool {
    ["failureThreshold", "periodSeconds", "successThreshold", "timeoutSeconds"]
        .contains(&place.last_field())
        && place.parent().covers(edit)
}

/// The case by which the policy may hold or drop what differs, for the sake of the edit. The twin is
/// on the difference's left.
pub fn case_of(
    difference: &Difference,
    edit: &Place,
    twin: &Value,
    guarded: &Value,
) -> Option<&'static str> {
    let place = &difference.place;
    let shared = place.0.iter().zip(&edit.0).take_while(|(a, b)| a.may_be(b)).count();
    let has =
        |place: &Place, fields: &[&str]| place.0.iter().any(|it| fields.contains(&it.field()));
    // The depth at which a place enters one of the fields, if the other place gets as far.
    let entry = |place: &Place, fields: &[&str]| {
        place.0.iter().position(|it| fields.contains(&it.field())).filter(|depth| *depth <= shared)
    };
    let unpaired = difference.unpaired.as_ref();
    let is_around_the_edit = unpaired.is_some_and(|part| part.covers(edit));

    if place.is_in_data() && is_around_the_edit && difference.left.is_null() {
        return Some("a dropped key or object");
    }
    if [place, edit].iter().all(|it| it.0.get(shared).is_some_and(Step::is_keyless_item)) {
        return Some("an item that may be a replaced one");
    }
    if twin["kind"] == "Service" && [place, edit].iter().all(|it| has(it, &OF_A_SERVICES_TYPE)) {
        return Some("a Service's type");
    }
    if edit.identified_port().is_some_and(|it| it.covers(place) && it.values_in(twin).len() > 1) {
        return Some("a port with the number of another");
    }
    // The API server wants a name on each port of a Service that has several.
    let ports = guarded["spec"]["ports"].as_array().map_or(&[][..], Vec::as_slice);
    if matches!(ports, [only] if only["name"].is_null())
        && has(place, &["ports"])
        && has(edit, &["ports"])
    {
        return Some("a Service's unnamed port");
    }
    if let Some(mount) = unpaired.filter(|part| part.parent().last_field() == "volumeMounts") {
        let volume = &mount.child(Step::Field("name".to_owned())).values_in(twin)[0];
        let mut volumes =
            guarded["spec"]["template"]["spec"]["volumes"].as_array().into_iter().flatten();
        let is_gone = has(edit, &["volumes"]) && !volumes.any(|it| it["name"] == *volume);
        if is_gone || is_around_the_edit {
            return Some("a mount without its volume");
        }
    }
    let is_in_item = |list: &&str| entry(place, &[list]).is_some_and(|depth| shared > depth + 1);
    let are_siblings =
        |fields: &&[&str]| entry(place, fields).is_some_and(|it| entry(edit, fields) == Some(it));
    let siblings = SIBLINGS.into_iter().find(are_siblings).map(|fields| fields[0]);
    WHOLE_ITEMS.into_iter().find(is_in_item).or(siblings)
}
