//! What the merge did, in words.

use std::mem::discriminant;

use ::guard::{End, Event, KEEP, Kept, Omission, PinState, RELEASE, Repair, Role};
use merge::{Obstacle, formats::Fault, path::Path};

use super::audience::{Audience, Instance, describe};
use crate::{
    report::{Report, Severity},
    wording,
};

/// Events of one kind share a sentence, in the place of the first.
pub fn word(events: &[(Path, Event)], audience: Audience, report: &mut Report) {
    let mut groups: Vec<(&Event, Vec<&(Path, Event)>)> = Vec::new();
    for member @ (_, event) in events {
        match groups.iter_mut().find(|(first, _)| share_a_sentence(first, event)) {
            Some((_, group)) => group.push(member),
            None => groups.push((event, vec![member])),
        }
    }
    for (event, group) in groups {
        let paths = wording::list(group.into_iter().map(with_detail));
        let sentence = of_any_instance(event, &paths).or_else(|| match audience.instance {
            Instance::Mutating => Some(of_mutating(event, &paths)),
            Instance::Validating => of_validating(event, &paths, audience),
        });
        sentence.into_iter().for_each(|(severity, text)| report.add(severity, text));
    }
    if audience.instance == Instance::Mutating {
        for key in ["kept", "operator-changed", "dormant", "conflict", "unmerged", "mended"] {
            let members =
                Vec::from_iter(events.iter().filter(|(_, event)| audit_key(event) == key));
            let paths =
                (!members.is_empty()).then(|| wording::list(members.into_iter().map(with_detail)));
            report.audit_annotations.extend(paths.map(|paths| (key, paths)));
        }
    }
}

fn share_a_sentence(a: &Event, b: &Event) -> bool {
    match (a, b) {
        (Event::Recorded(a), Event::Recorded(b)) => discriminant(a) == discriminant(b),
        (Event::Broken(_), Event::Broken(_)) | (Event::LineConflict(_), Event::LineConflict(_)) => {
            true
        }
        _ => a == b,
    }
}

fn audit_key(event: &Event) -> &'static str {
    match event {
        Event::Applied | Event::Restored => "kept",
        Event::Moved | Event::Adopted => "operator-changed",
        Event::Dormant => "dormant",
        Event::LineConflict(_) | Event::ItemConflict | Event::Conflict | Event::AdoptedWhole => {
            "conflict"
        }
        Event::Unmerged(_) => "unmerged",
        Event::Repaired(_) => "mended",
        _ => "",
    }
}

fn with_detail((path, event): &(Path, Event)) -> String {
    let path = describe(path);
    match event {
        Event::Recorded(Kept::Lines(lines)) | Event::LineConflict(lines) if !lines.is_empty() => {
            let numbers = wording::join(&mut lines.iter().map(usize::to_string), ", ", 60);
            format!("{path} ({} {numbers})", wording::by_count(lines.len(), "line", "lines"))
        }
        Event::Broken(fault) => {
            let fault = match fault {
                Fault::Syntax { reason, line, column } => {
                    format!("{reason} at line {line} column {column}")
                }
                Fault::NoMembers => "expected fields, as it had before".to_owned(),
                Fault::ByteOrderMark => "a byte-order mark at line 1 column 1".to_owned(),
            };
            format!("{} ({fault})", path.trim_start_matches('/'))
        }
        _ => path,
    }
}

fn of_any_instance(event: &Event, paths: &str) -> Option<(Severity, String)> {
    Some(match event {
        Event::Broken(_) => (
            Severity::Deny,
            format!("would no longer hold a valid document in {paths}. Correct the text there."),
        ),
        Event::Pin(PinState::Changed) => (
            Severity::Deny,
            format!(
                "has {paths} pinned by the policy. Undo this change, or change pins in its settings."
            ),
        ),
        Event::Pin(PinState::NoPlace) => (
            Severity::Warn,
            format!(
                "has no place for the pin of {paths}: a key or list item is missing, or a parent has no fields. Correct the pin, or pin the whole parent."
            ),
        ),
        _ => return None,
    })
}

fn of_validating(event: &Event, paths: &str, audience: Audience) -> Option<(Severity, String)> {
    let text = match event {
        Event::Pin(_) => format!(
            "differs from the pin of {paths}. Use the pinned value, or change the policy's pins."
        ),
        Event::Applied if !audience.is_create => format!(
            "would lose its edits at {paths}. Run the policy with mutate: true to merge them, or end them with {RELEASE}."
        ),
        Event::Bypassed if audience.role == Role::Auditor => bypassed(paths),
        Event::Conflict if audience.role == Role::Auditor => conflict(paths),
        Event::Moved | Event::Dormant if audience.role == Role::Auditor => {
            format!(
                "{} Once you have looked, set {KEEP} to that path.",
                of_mutating(event, paths).1
            )
        }
        _ => return None,
    };
    Some((Severity::Deny, text))
}

fn of_mutating(event: &Event, paths: &str) -> (Severity, String) {
    let text = match event {
        Event::Recorded(kept) => recorded(kept, paths),
        Event::Ended(end) => ended(*end, paths),
        Event::Adopted => format!(
            "now keeps {paths}, which somebody had changed by hand without the policy, against the operator's value. To take that, set {RELEASE}."
        ),
        Event::AdoptedWhole => format!(
            "has a conflict in {paths}: somebody had changed that text by hand without the policy, so it stays whole. To merge it, run kubectl guard adopt. To take the operator's, set {RELEASE}."
        ),
        Event::Fought(operator) => format!(
            "does not keep {paths}: {operator} would restart or re-create its workload for as long as that differs. Set it in the operator's own resource."
        ),
        Event::Reviewed => format!("marked the edit at {paths} as seen, and keeps it as it is."),
        Event::Restored => {
            format!("has its saved edits at {paths}, from restore in the policy's settings.")
        }
        Event::NotImported(omission) => not_imported(*omission, paths),
        Event::Unsaved => format!(
            "now differs at {paths} from restore in the policy's settings, so this change will not outlive a deletion. To make it last, save the edits there again."
        ),
        Event::Conflict => conflict(paths),
        Event::ConflictEnded => format!("no longer has a conflict in {paths}."),
        Event::Followed => format!(
            "does not keep {paths}, which the policy lists under follow: the operator's next write replaces this change. To keep it, use untilUpgrade or pins instead of follow."
        ),
        Event::OutsideFields => format!(
            "does not keep {paths}, which lies outside the guard's fields: the operator may revert this change. To keep it, add the path to fields in the policy's settings."
        ),
        Event::NoLongerApplied => format!(
            "still has {paths}, which your manifest no longer applies: a kept addition has no owner that could drop it. To remove it, set {RELEASE}."
        ),
        Event::ItemConflict => format!(
            "has a conflict in {paths}: it is unclear how an edited item, flag or text fits what the operator now ships, and the edit stays. Check it and edit it, or set {RELEASE} to take the operator's."
        ),
        Event::Repaired(repair) => repaired(*repair, paths),
        Event::TooLarge => format!(
            "has no room for the edits at {paths} beside the operator's data, so they lie dormant. Make them again in the operator's new data, and set {RELEASE} for the old ones."
        ),
        Event::Collapsed => {
            format!("now keeps {paths} whole, because its annotations have no room for each path.")
        }
        Event::Applied => format!("kept its edits at {paths}."),
        Event::Moved => format!(
            "has a new value from the operator under the edit at {paths}. To take it, set {RELEASE}."
        ),
        Event::CarriedOver => format!(
            "kept {paths} whole: the operator's version has no place for the edits there. To drop them, set {RELEASE}."
        ),
        Event::Dormant => format!(
            "has no place for the edit at {paths}: the operator dropped what held it. The edit lies dormant until that returns. To drop it, set {RELEASE}."
        ),
        Event::LineConflict(_) => format!(
            "has a conflict in {paths}: the operator changed the same words, and the edit stays. Edit the text, or set {RELEASE} to take the operator's."
        ),
        Event::Unmerged(Obstacle::TooMuchAtOnce) => format!(
            "kept the text of {paths} unmerged: the write has more text than one request can merge. Set {KEEP} to that path, and the operator's next write tries again. Or set {RELEASE} to take the operator's."
        ),
        Event::Unmerged(obstacle) => {
            let cause = match obstacle {
                Obstacle::WrongResult => "the merged text would be malformed",
                _ => "the text is too large to merge",
            };
            format!(
                "kept the text of {paths} unmerged: {cause}. Make the change by hand, or set {RELEASE} to take the operator's."
            )
        }
        Event::Pin(PinState::Retyped) => format!(
            "has {paths} set by the policy's pins, to a value of another type than the operator's. Check that the program can read it."
        ),
        Event::Bypassed => return (Severity::Warn, bypassed(paths)),
        Event::Duplicate => {
            return (
                Severity::Remark,
                format!(
                    "has the duplicate field {paths}. The last value counts; remove the other."
                ),
            );
        }
        Event::Pin(_) | Event::Broken(_) => format!("has {paths} set by the policy's pins."),
    };
    (Severity::Done, text)
}

fn recorded(kept: &Kept, paths: &str) -> String {
    let to_end_it = format!("To give a path back, set {RELEASE}.");
    match kept {
        Kept::Value | Kept::Lines(_) => format!("now keeps {paths}. {to_end_it}"),
        Kept::Removal => format!("now keeps the removal at {paths}. {to_end_it}"),
        Kept::Hotfix => format!(
            "now keeps {paths} until the operator's own value there changes. To hold it for good, set {KEEP} to that path."
        ),
        Kept::WholeList => format!(
            "now keeps {paths} as a whole list, which takes no upgrade. To merge it, give each item a field that tells it apart, and name that under listKeys in the policy's settings."
        ),
        Kept::WholeText => format!(
            "now keeps {paths} as a whole text, which takes no upgrade. To merge it, give it the format lines under formats in the policy's settings."
        ),
        Kept::WholeForNow => format!(
            "now keeps {paths} as a whole text, until the operator writes a text of its own to merge against."
        ),
        Kept::Rollback => {
            format!("now keeps {paths} until the operator's next change of the pod template.")
        }
        Kept::WholePastLimits => format!(
            "now keeps {paths} as a whole text, which takes no upgrade: it is too large or too deep to merge. {to_end_it}"
        ),
    }
}

fn ended(end: End, paths: &str) -> String {
    match end {
        End::ChangedBack => format!(
            "has the operator's value again at {paths}, and follows it from now on. To hold it, set {KEEP}."
        ),
        End::PutBack => format!("released {paths}, back to the operator's value."),
        End::Released => format!(
            "released {paths}, to follow the operator from its next write. The value stays until then, and for good if the operator never sends one."
        ),
        End::ReleasedUnderFreeze => format!(
            "released {paths}, to follow the operator from its first write after the freeze."
        ),
        End::Irreversible => format!(
            "released {paths}, and the value stays, because it cannot go back. The API server refuses a smaller one, so set it in the operator's own configuration."
        ),
        End::OutsideFields => {
            format!("no longer keeps {paths}, which lies outside the guard's fields.")
        }
        End::Forgotten => format!(
            "no longer keeps {paths}, and leaves the values as they are until the operator writes others."
        ),
        End::RolledForward => {
            format!(
                "no longer keeps the rollback at {paths}: the operator has changed the pod template."
            )
        }
        End::Shipped => format!(
            "no longer keeps {paths}: the manifest now has the same value, and its next change arrives."
        ),
        End::Answered => {
            format!("no longer keeps {paths}: a controller has removed or changed that annotation.")
        }
        End::KeyPair => format!(
            "no longer keeps {paths}: the operator has changed the other half of the key pair. If you still need the edit, make it again."
        ),
        End::Followed => format!("no longer keeps {paths}, which the policy lists under follow."),
        End::Upgraded => format!(
            "no longer keeps {paths}: it was a hotfix, and the operator's value has changed."
        ),
        End::Superseded => format!(
            "no longer keeps the dormant edit at {paths}: this write brings its place back without it."
        ),
        End::Replaced => format!("no longer keeps {paths}: an imported edit has taken its place."),
        End::Lost => format!(
            "no longer keeps {paths}: its value was not in the record, and is gone from the object. Make the edit again."
        ),
    }
}

fn not_imported(omission: Omission, paths: &str) -> String {
    let cause = match omission {
        Omission::Incomplete => {
            "the entry cannot stand alone, since its value or its order was only in the old object"
        }
        Omission::NotEditable => "the guard pins that path, follows it or leaves it out",
        Omission::NoPlace => {
            "the object has no place for it, or it is a hotfix for another release"
        }
    };
    format!("left out the saved edit at {paths}: {cause}. If you still need it, make it again.")
}

fn conflict(paths: &str) -> String {
    format!(
        "has a conflict in {paths}: the edit stays, at the cost of a change of the operator's. Once you have looked, set {KEEP} to that path, or {RELEASE} to take the operator's."
    )
}

fn bypassed(paths: &str) -> String {
    format!(
        "differs from what is kept at {paths}: a write bypassed the policy. The operator's next \
         write puts the kept value back. To keep the present one instead, set {KEEP}."
    )
}

fn repaired(repair: Repair, paths: &str) -> String {
    match repair {
        Repair::Whole => format!(
            "kept {paths} whole: an env entry or a volume takes no field from the operator's."
        ),
        Repair::Tied => format!(
            "kept the editor's side of {paths} whole: the operator's fields cannot stand beside the edit. To take the operator's, set {RELEASE}."
        ),
        Repair::Limit => format!(
            "kept the stored request and limit at {paths}: merged, the request would not fit its limit. Edit both, or set {RELEASE} to take the operator's."
        ),
        Repair::NoVolume => format!(
            "has no volume for the mount at {paths}, which lies dormant until the volume returns. Add the volume, or set {RELEASE}."
        ),
        Repair::Clash => format!(
            "has no place for the edit at {paths}: it clashes with other fields, and lies dormant while it does. Edit it again, or set {RELEASE}."
        ),
        Repair::Leftover => format!(
            "dropped {paths}, which no edit keeps, and which cannot stand beside the operator's new fields."
        ),
    }
}
